//! Calls to Chrome from a session: send, then apply events until the reply comes or something ends
//! the wait.

use super::watchdog;
use crate::base::{Result, after};
use crate::cdp::{Method, Reply, SessionId, Ticket};
use crate::page::fault::{Attempt, Fault};
use crate::page::notices::brief_url;
use crate::page::{Page, Tabs};
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Replies that have arrived and have not been picked up yet.
#[derive(Default)]
pub struct Replies {
    by_id: HashMap<u64, Reply>,
}

impl Replies {
    pub fn add(&mut self, reply: Reply) {
        self.by_id.insert(reply.id(), reply);
    }

    pub fn contains(&self, id: u64) -> bool {
        self.by_id.contains_key(&id)
    }

    pub fn take(&mut self, id: u64) -> Option<Reply> {
        self.by_id.remove(&id)
    }
}

/// Some conditions lapse with no event, so waits look again this often.
const RECHECK: Duration = Duration::from_millis(100);

/// A call in flight to a page or a frame.
#[must_use]
pub struct PendingCall<R> {
    ticket: Ticket<R>,
    session: SessionId,
    is_ours: bool,
}

impl<R> PendingCall<R> {
    /// For our own scripts, which never wait long in a page that is free. An agent's may.
    pub fn of_our_own(self) -> Self {
        Self { is_ours: true, ..self }
    }
}

pub fn send<M: Method>(page: &mut Page, session: &SessionId, method: &M) -> PendingCall<M::Reply> {
    let ticket = page.tabs.link.send(Some(session), method);
    PendingCall { ticket, session: session.clone(), is_ours: false }
}

/// Waits for a reply, for no longer than `patience` if that is given.
pub fn receive<R: DeserializeOwned>(
    page: &mut Page,
    pending: PendingCall<R>,
    patience: Option<Instant>,
) -> Attempt<R> {
    let reply = reply_of_page(page, &pending, patience)?;
    pending.ticket.read(&reply).map_err(|rejected| Fault::Gone(rejected.message))
}

fn reply_of_page<R: DeserializeOwned>(
    page: &mut Page,
    pending: &PendingCall<R>,
    patience: Option<Instant>,
) -> Attempt<Reply> {
    let (id, session) = (pending.ticket.id(), &pending.session);
    let began = Instant::now();
    page.tabs.watchdog.forget_probes();
    loop {
        if let Some(reply) = page.tabs.replies.take(id) {
            watchdog::stop_watching(page.tabs, session);
            return Ok(reply);
        }
        let is_stuck = pending.is_ours && page.tabs.watchdog.finds_page_idle();
        let patience = if is_stuck { Some(began) } else { patience };
        if let Err(fault) = check_can_answer(page, session, began, patience) {
            page.tabs.link.forget(id);
            page.tabs.drain();
            page.tabs.replies.take(id);
            return Err(fault);
        }
        if patience.is_none() {
            watchdog::start_watching(page.tabs, session);
        }
        let until = page.budget.deadline().min(Instant::now() + RECHECK);
        page.tabs.pump(patience.map_or(until, |patience| patience.min(until)));
    }
}

/// Waits for several replies. None is left behind, whatever becomes of the others.
pub fn receive_all<R: DeserializeOwned>(
    page: &mut Page,
    pending: Vec<PendingCall<R>>,
    mut patience: Option<Instant>,
) -> Vec<Attempt<R>> {
    let mut replies = Vec::new();
    for pending in pending {
        let reply = receive(page, pending, patience);
        // While the tab loads, the others will not be answered either.
        if matches!(reply, Err(Fault::Loading(_))) {
            patience = Some(Instant::now());
        }
        replies.push(reply);
    }
    replies
}

/// Fails once a reply can no longer be expected.
fn check_can_answer(
    page: &Page,
    session: &SessionId,
    began: Instant,
    patience: Option<Instant>,
) -> Attempt<()> {
    check_alive(page)?;
    let tabs = &*page.tabs;
    let tab = tabs
        .targets
        .tab_id_of(session)
        .and_then(|tab| tabs.targets.tab(tab))
        .ok_or_else(Fault::closed)?;
    if tab.failure.is_some() {
        return Err(Fault::Gone("its tab crashed or hung".into()));
    }
    tabs.dialogs.check_none_open()?;
    if patience.is_some_and(|until| Instant::now() >= until) {
        return Err(Fault::Slow);
    }
    match tabs.targets.awaited_url(session) {
        Some(url) if began.elapsed() >= tabs.options.settle_timeout => {
            Err(Fault::Loading(brief_url(url)))
        }
        _ => Ok(()),
    }
}

/// A call that the browser process answers, whatever state the pages are in.
pub fn call_browser<M: Method>(
    page: &mut Page,
    session: Option<&SessionId>,
    method: &M,
) -> Result<M::Reply> {
    let ticket = page.tabs.link.send(session, method);
    let reply = reply_of_browser(page, ticket.id(), session, page.budget.deadline())?;
    let reply = reply.ok_or_else(Fault::closed)?;
    ticket.read(&reply).map_err(|why| why.error(M::NAME))
}

/// `None` if the session has closed, or at `until`.
pub fn reply_of_browser(
    page: &mut Page,
    id: u64,
    session: Option<&SessionId>,
    until: Instant,
) -> Result<Option<Reply>> {
    let closed =
        |tabs: &Tabs| session.is_some_and(|session| tabs.targets.tab_id_of(session).is_none());
    let waited = wait_until(page, until, |tabs| tabs.replies.contains(id) || closed(tabs));
    page.tabs.link.forget(id);
    let reply = page.tabs.replies.take(id);
    waited?;
    Ok(reply)
}

/// Applies events until `condition` holds, and says whether it did by `until`.
pub fn wait_until(
    page: &mut Page,
    until: Instant,
    condition: impl Fn(&Tabs) -> bool,
) -> Result<bool> {
    loop {
        if condition(page.tabs) {
            return Ok(true);
        }
        check_alive(page)?;
        if Instant::now() >= until {
            return Ok(false);
        }
        page.tabs.pump(until.min(page.budget.deadline()).min(Instant::now() + RECHECK));
    }
}

/// Sleeps exactly as long as asked, applying events meanwhile.
pub fn sleep(page: &mut Page, span: Duration) -> Result<()> {
    wait_until(page, after(span), |_| false)?;
    Ok(())
}

pub fn check_alive(page: &Page) -> Result<()> {
    // Losing the browser cancels the request too, and that may come before our inbox has told
    // us.
    if page.tabs.link.is_closed()
        || (page.budget.is_cancelled() && page.tabs.link.connection().is_closed())
    {
        return Err(page.tabs.link.browser_gone());
    }
    page.budget.check()
}

/// Waits for about a frame before something is tried again.
pub fn pause(page: &mut Page, deadline: Instant) -> Result<()> {
    wait_until(page, deadline.min(after(Duration::from_millis(25))), |_| false)?;
    Ok(())
}
