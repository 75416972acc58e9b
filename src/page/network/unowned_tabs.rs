//! The policy's `domains` for tabs that no session owns. A Control-click or a middle click opens
//! one: Chrome names no opener for it.

use super::interceptor::{self, DOCUMENT_REQUESTS, Interceptor};
use super::url_policy;
use crate::bail;
use crate::base::{Result, after, lock};
use crate::cdp::fetch::RequestPaused;
use crate::cdp::target::CloseTarget;
use crate::cdp::{Connection, Event, Incoming, Link, TargetId};
use crate::page::Tabs;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const MOST_NOTICES: usize = 20;

/// One for a browser, with a thread of its own. It does nothing until the domains are first
/// restricted.
#[derive(Clone, Default)]
pub struct UnownedTabFilter(Arc<Mutex<FilterState>>);

#[derive(Default)]
struct FilterState {
    hosts: Option<Vec<String>>,
    interceptor: Interceptor,
    is_running: bool,
    /// The first address of each unowned tab, which tells whose page opened it.
    first_urls: HashMap<TargetId, String>,
    blocked: VecDeque<BlockedTab>,
}

struct BlockedTab {
    first_url: String,
    notice: String,
}

impl UnownedTabFilter {
    /// `None` allows any host.
    pub fn confine(&self, connection: &Connection, hosts: Option<Vec<String>>) -> Result<()> {
        let mut state = lock(&self.0);
        if hosts.is_some() && !state.is_running {
            self.start_thread(connection.link())?;
            state.is_running = true;
        }
        if hosts.is_some() != state.hosts.is_some() {
            let patterns = if hosts.is_some() { vec![DOCUMENT_REQUESTS] } else { Vec::new() };
            state.interceptor.change_to(Interceptor::pausing(patterns), &connection.link(), [None]);
        }
        state.hosts = hosts;
        Ok(())
    }

    /// The notices for the tabs that this session's pages opened.
    pub fn take_notices(&self, tabs: &Tabs) -> Vec<String> {
        let mut state = lock(&self.0);
        let (own, others): (VecDeque<_>, _) =
            state.blocked.drain(..).partition(|tab| tabs.asked_for_new_tab(&tab.first_url));
        state.blocked = others;
        own.into_iter().map(|tab| tab.notice).collect()
    }

    fn start_thread(&self, link: Link) -> Result<()> {
        link.listen_to_browser();
        let filter = self.clone();
        let thread = std::thread::Builder::new().name("unowned-tabs".into());
        if let Err(cause) = thread.spawn(move || filter.serve(link)) {
            bail!(NoRoom, "Cannot watch the policy's domains: {cause}. Close other programs.");
        }
        Ok(())
    }

    fn serve(&self, mut link: Link) {
        while !link.is_closed() {
            if let Some(Incoming::Event(None, Event::RequestPaused(paused))) =
                link.next(after(Duration::MAX))
            {
                self.on_paused(&link, &paused);
            }
        }
    }

    /// A session checks the requests of its own tabs, so those are let through.
    fn on_paused(&self, link: &Link, paused: &RequestPaused) {
        let mut state = lock(&self.0);
        // A tab's top frame has the tab's id.
        let tab = paused.frame_id.as_ref().map(|frame| TargetId(frame.0.clone()));
        let unowned = tab.filter(|tab| link.session_of(tab).is_some() && !link.is_claimed(tab));
        let Some(tab) = unowned else { return interceptor::let_go(link, None, &paused.request_id) };
        let url = &paused.request.url;
        state.first_urls.retain(|tab, _| link.session_of(tab).is_some());
        let first_url = state.first_urls.entry(tab.clone()).or_insert_with(|| url.clone()).clone();
        let Err(refusal) = url_policy::check_host(state.hosts.as_deref(), url) else {
            return interceptor::let_go(link, None, &paused.request_id);
        };
        interceptor::cancel(link, None, &paused.request_id);
        link.notify(None, &CloseTarget { target_id: &tab });
        if state.blocked.len() == MOST_NOTICES {
            state.blocked.pop_front();
        }
        let notice = url_policy::blocked_notice(&refusal);
        state.blocked.push_back(BlockedTab { first_url, notice });
    }
}
