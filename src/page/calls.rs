//! Calls to Chrome from a session: send, then apply events until the reply comes or something ends
//! the wait.

use super::fault::{Attempt, Fault};
use super::{Page, Tabs};
use crate::base::Result;
use crate::cdp::{Method, Reply, SessionId, Ticket};
use serde::de::DeserializeOwned;
use std::time::{Duration, Instant};

/// Some conditions lapse with no event, so waits look again this often.
const RECHECK: Duration = Duration::from_millis(100);

/// A call in flight to a page or a frame.
#[must_use]
pub(super) struct Pending<R> {
    ticket: Ticket<R>,
    session: SessionId,
}

impl Page<'_> {
    pub(super) fn send<M: Method>(&mut self, session: &SessionId, method: &M) -> Pending<M::Reply> {
        Pending { ticket: self.tabs.link.send(Some(session), method), session: session.clone() }
    }

    pub(super) fn call<M: Method>(&mut self, session: &SessionId, method: &M) -> Attempt<M::Reply> {
        let pending = self.send(session, method);
        self.receive(pending, None)
    }

    /// Waits for a reply, for no longer than `patience` if that is given.
    pub(super) fn receive<R: DeserializeOwned>(
        &mut self,
        pending: Pending<R>,
        patience: Option<Instant>,
    ) -> Attempt<R> {
        let reply = self.reply_of_page(pending.ticket.id(), &pending.session, patience)?;
        pending.ticket.read(&reply).map_err(|rejected| Fault::Gone(rejected.message.into()))
    }

    fn reply_of_page(
        &mut self,
        id: u64,
        session: &SessionId,
        patience: Option<Instant>,
    ) -> Attempt<Reply> {
        let began = Instant::now();
        loop {
            if let Some(reply) = self.tabs.replies.remove(&id) {
                self.tabs.stop_watching(session);
                return Ok(reply);
            }
            if let Err(fault) = self
                .check_alive()
                .map_err(Fault::from)
                .and_then(|()| self.may_answer(session, began, patience))
            {
                self.tabs.link.forget(id);
                self.tabs.drain();
                self.tabs.replies.remove(&id);
                return Err(fault);
            }
            if patience.is_none() {
                self.tabs.start_watching(session);
            }
            self.tabs.pump(
                patience
                    .unwrap_or(self.budget.deadline())
                    .min(self.budget.deadline())
                    .min(Instant::now() + RECHECK),
            );
        }
    }

    /// Waits for several replies. None is left behind, whatever becomes of the others.
    pub(super) fn receive_all<R: DeserializeOwned>(
        &mut self,
        pending: Vec<Pending<R>>,
        mut patience: Option<Instant>,
    ) -> Vec<Attempt<R>> {
        let mut receive = |pending| {
            self.receive(pending, patience).inspect_err(|fault| {
                if matches!(fault, Fault::Loading(_)) {
                    patience = Some(Instant::now());
                }
            })
        };
        pending.into_iter().map(&mut receive).collect()
    }

    fn may_answer(
        &self,
        session: &SessionId,
        began: Instant,
        patience: Option<Instant>,
    ) -> Attempt<()> {
        let tabs = &*self.tabs;
        let tab =
            tabs.sessions.get(session).and_then(|tab| tabs.tab(tab)).ok_or_else(Fault::closed)?;
        if tab.broken.is_some() {
            return Err(Fault::Gone("its tab crashed or hung".into()));
        }
        if let Some(parked) = &tabs.dialog {
            return Err(Fault::Dialog(parked.dialog.to_string().into()));
        }
        if patience.is_some_and(|until| Instant::now() >= until) {
            return Err(Fault::Slow);
        }
        match tabs.awaited_url(session) {
            Some(url) if began.elapsed() >= tabs.options.settle_timeout => {
                Err(Fault::Loading(super::events::brief_url(url).into()))
            }
            _ => Ok(()),
        }
    }

    /// A call that the browser process answers, whatever state the pages are in.
    pub(super) fn call_browser<M: Method>(
        &mut self,
        session: Option<&SessionId>,
        method: &M,
    ) -> Result<M::Reply> {
        let ticket = self.tabs.link.send(session, method);
        let reply = self.reply_of_browser(ticket.id(), session, self.budget.deadline())?;
        let reply = reply.ok_or_else(Fault::closed)?;
        ticket.read(&reply).map_err(|why| why.error(M::NAME))
    }

    /// `None` if the session has closed, or at `until`.
    pub(super) fn reply_of_browser(
        &mut self,
        id: u64,
        session: Option<&SessionId>,
        until: Instant,
    ) -> Result<Option<Reply>> {
        let closed =
            |tabs: &Tabs| session.is_some_and(|session| !tabs.sessions.contains_key(session));
        let waited = self.wait_until(until, |tabs| tabs.replies.contains_key(&id) || closed(tabs));
        self.tabs.link.forget(id);
        let reply = self.tabs.replies.remove(&id);
        waited.map(|_| reply)
    }

    /// Applies events until `condition` holds, and says whether it did by `until`.
    pub(super) fn wait_until(
        &mut self,
        until: Instant,
        condition: impl Fn(&Tabs) -> bool,
    ) -> Result<bool> {
        loop {
            if condition(self.tabs) {
                return Ok(true);
            }
            self.check_alive()?;
            if Instant::now() >= until {
                return Ok(false);
            }
            self.tabs.pump(until.min(self.budget.deadline()).min(Instant::now() + RECHECK));
        }
    }

    /// Sleeps exactly as long as asked, applying events meanwhile.
    pub fn sleep(&mut self, span: Duration) -> Result<()> {
        self.wait_until(crate::base::after(span), |_| false).map(drop)
    }

    pub(super) fn check_alive(&self) -> Result<()> {
        // Losing the browser cancels the request too, and that may come before our inbox has told
        // us.
        if self.tabs.link.is_closed()
            || (self.budget.is_cancelled() && self.tabs.link.connection().is_closed())
        {
            return Err(self.tabs.link.browser_gone());
        }
        self.budget.check()
    }
}

impl Tabs {
    /// The address that a tab or a cross-site frame is on its way to. Chrome holds back calls to it
    /// until then.
    pub(super) fn awaited_url(&self, session: &SessionId) -> Option<&str> {
        let is_outside =
            |parent| self.frames.get(parent).is_none_or(|parent| parent.session != *session);
        let mut own = self.frames.values().filter(|frame| frame.session == *session);
        let top = own.find(|frame| frame.parent.as_ref().is_none_or(is_outside))?;
        top.navigation
            .as_ref()
            .filter(|navigation| navigation.requested.is_none())
            .map(|to| to.url.as_str())
    }
}
