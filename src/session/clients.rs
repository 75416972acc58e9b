//! The session's side of the CDP proxy: its address, and what its clients ask of the tab list.

use super::request::Request;
use super::state::SessionState;
use super::{Caller, WorkerState, files, restore};
use crate::api::limits::DEFAULT_TIMEOUT;
use crate::api::wire::Run;
use crate::bail;
use crate::base::{Budget, ErrorKind, Result, after};
use crate::cdp::target::BrowserContextId;
use crate::cdp::{Link, LinkId, TargetId, Waker};
use crate::page::{Download, Tabs};
use crate::proxy::{Endpoint, Owner, Promise, Task};
use crate::store::{Permission, ProviderKind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// While a client is at work, and once more after it, since a page may set its cookie late.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// A download's end does not wake the session.
const DOWNLOAD_RECHECK: Duration = Duration::from_millis(20);

pub struct Clients {
    link: LinkId,
    waker: Waker,
    context: Option<BrowserContextId>,
    /// With the request that last asked for it, in whose name the tasks are done.
    endpoint: Option<(Endpoint, Run)>,
    downloads: Vec<AwaitedDownload>,
    /// The tab that a finished program was last in. It stays on show until the next one opens a
    /// tab.
    leftover_tab: Option<TargetId>,
    next_save: Option<Instant>,
}

struct AwaitedDownload {
    download: Download,
    copy: Option<PathBuf>,
    ended: Promise<bool>,
}

impl Clients {
    /// `link` holds the session's tabs, and `context` is its own cookie jar, if it has one.
    pub fn new(link: &Link, context: Option<BrowserContextId>) -> Self {
        Self {
            link: link.id(),
            waker: link.waker(),
            context,
            endpoint: None,
            downloads: Vec::new(),
            leftover_tab: None,
            next_save: None,
        }
    }

    pub fn waker(&self) -> &Waker {
        &self.waker
    }

    /// When [`attend`] is due even if nothing wakes the thread.
    pub fn next_attendance(&self) -> Instant {
        if !self.downloads.is_empty() {
            return after(DOWNLOAD_RECHECK);
        }
        let has_clients = self.endpoint.as_ref().is_some_and(|(it, _)| it.has_clients());
        self.next_save
            .unwrap_or_else(|| after(if has_clients { SAVE_EVERY } else { Duration::MAX }))
    }

    /// The agent has taken up the work in it, so it is no longer a program's leftover.
    pub fn keep_leftover_tab(&mut self) {
        self.leftover_tab = None;
    }

    /// Whether a client has made a call since this was last asked.
    pub fn take_used(&self) -> bool {
        self.endpoint.as_ref().is_some_and(|(endpoint, _)| endpoint.take_used())
    }

    fn next_task(&self) -> Option<Task> {
        self.endpoint.as_ref()?.0.next_task()
    }
}

/// Comes before each request's work.
pub fn begin_request(request: &mut Request) {
    let session = &mut *request.session;
    // What an earlier policy let in ends with it.
    if request.guard.policy().python != Permission::Allow {
        session.clients.endpoint = None;
        session.python = None;
    }
}

/// The session's address, which stays the same for as long as the session lives.
pub fn address(request: &mut Request) -> Result<String> {
    request.guard.policy().allow_python("cdp-url")?;
    let worker = request.worker;
    if worker.provider == ProviderKind::Extension {
        bail!(
            Unavailable,
            "Playwright and other CDP clients cannot connect through the extension. Use the \
             helpers, or the page of plain exec."
        );
    }
    // A client expects to find a page.
    request.page().tab_id()?;
    restore::reopen_page(request)?;
    let clients = &mut request.session.clients;
    let endpoint = match clients.endpoint.take() {
        Some((endpoint, _)) => endpoint,
        None => {
            let profile = worker.profile.clone();
            let is_throwaway = profile.name().is_guest() && worker.owns_browser();
            worker.proxy.open(Owner {
                connection: worker.connection.clone(),
                link: clients.link,
                waker: clients.waker.clone(),
                context: clients.context.clone(),
                holds_logins: clients.context.is_none() && !is_throwaway,
                may_pause_pages: worker.owns_browser(),
                is_allowed: Box::new(move || {
                    profile.policy().is_ok_and(|policy| policy.python == Permission::Allow)
                }),
            })?
        }
    };
    let url = endpoint.url().to_owned();
    clients.endpoint = Some((endpoint, request.run.clone()));
    Ok(url)
}

/// Serves the clients between requests. Says whether one was at work.
pub fn attend(worker: &WorkerState, session: &mut SessionState) -> bool {
    let mut was_used = session.clients.take_used();
    while let Some(task) = session.clients.next_task() {
        let Some((_, run)) = &session.clients.endpoint else { break };
        let (run, caller) = (run.clone(), Caller::nobody(Budget::new(DEFAULT_TIMEOUT)));
        carry_out(&mut Request::new(worker, session, None, &run, &caller), task);
        was_used = true;
    }
    finish_downloads(session);
    let next_save = &mut session.clients.next_save;
    let is_save_due = next_save.take_if(|due| *due <= Instant::now()).is_some();
    if was_used {
        next_save.get_or_insert_with(|| after(SAVE_EVERY));
    }
    if (was_used || is_save_due)
        && !session.isolated
        && let Err(error) = worker.cookies.save()
    {
        session.tabs.notice(format!("The cookies that a CDP client set were not saved. {error}"));
    }
    was_used
}

/// Serves the clients during a request that waits for one of them.
pub fn serve(request: &mut Request) {
    while let Some(task) = request.session.clients.next_task() {
        carry_out(request, task);
    }
    finish_downloads(request.session);
}

fn carry_out(request: &mut Request, task: Task) {
    match task {
        Task::OpenTab { url, is_programs_own, opened } => {
            if !is_programs_own {
                request.session.clients.keep_leftover_tab();
            }
            opened.settle(open_tab(request, url.as_deref()));
        }
        Task::CloseTab { tab, closed } => closed.settle(request.page().close_by_id(&tab)),
        Task::ReleaseTabs { tabs, released } => released.settle(release_tabs(request, tabs)),
        Task::RestoreTabs(tabs) => {
            for tab in &tabs {
                request.session.tabs.restore_emulation(tab);
            }
        }
        Task::AwaitDownload { guid, copy, ended } => {
            request.session.tabs.drain();
            let download = Download { url: String::new(), guid };
            request.session.clients.downloads.push(AwaitedDownload { download, copy, ended });
        }
        Task::Notice(text) => request.session.tabs.notice(text),
    }
}

/// Opens a tab for a program, in place of the one that the last program left.
pub fn open_tab(request: &mut Request, url: Option<&str>) -> Result<TargetId> {
    request.page().new_tab(url)?;
    let opened = request.page().tab_id()?;
    if let Some(leftover) = request.session.clients.leftover_tab.take() {
        request.page().close_by_id(&leftover)?;
    }
    Ok(opened)
}

/// Closes all but the current tab, so that the agent can see where a program ended.
pub fn release_tabs(request: &mut Request, tabs: Vec<TargetId>) -> Result<()> {
    let current = request.session.tabs.current_id();
    for tab in tabs {
        if current.as_ref() == Some(&tab) {
            request.session.clients.leftover_tab = Some(tab);
        } else {
            request.page().close_by_id(&tab)?;
        }
    }
    Ok(())
}

fn finish_downloads(session: &mut SessionState) {
    for awaited in std::mem::take(&mut session.clients.downloads) {
        match awaited.result(&session.tabs) {
            Some(result) => awaited.ended.settle(result),
            None => session.clients.downloads.push(awaited),
        }
    }
}

impl AwaitedDownload {
    /// `None` while it is under way.
    fn result(&self, tabs: &Tabs) -> Option<Result<bool>> {
        let Some((_, end)) = tabs.download_status(&self.download) else { return Some(Ok(false)) };
        Some(match (end?, &self.copy) {
            (Ok(saved), Some(copy)) => files::copy(&saved, copy).map(|()| true),
            (Ok(_), None) => Ok(true),
            (Err(why), _) => Err(ErrorKind::Failed.error(why)),
        })
    }
}
