//! The live view's own link to the tab. It keeps a person's input in order, and stops waiting for a
//! page that cannot answer.

use crate::base::after;
use crate::cdp::{Incoming, Link, Method, Reply, SessionId};
use crate::session::Share;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(5);
/// This link gets no events, so it asks the share this often whether the page is held.
const RECHECK: Duration = Duration::from_millis(25);

pub struct TabLink<'a> {
    link: Link,
    share: &'a Share,
    /// The method and id of the input that went last.
    last_input: Option<(&'static str, u64)>,
}

impl<'a> TabLink<'a> {
    pub fn new(link: Link, share: &'a Share) -> Self {
        Self { link, share, last_input: None }
    }

    pub fn notify<M: Method>(&self, session: &SessionId, method: &M) {
        self.link.notify(Some(session), method);
    }

    /// Mouse, keys and text each take a way of their own through Chrome, so one kind has to wait
    /// for another.
    pub fn send_input<M: Method>(&mut self, tab: &SessionId, input: &M) {
        if let Some((_, id)) = self.last_input.take_if(|(method, _)| *method == M::NAME) {
            self.link.forget(id);
            while self.link.next(Instant::now()).is_some() {}
        }
        self.finish_input();
        self.last_input = Some((M::NAME, self.link.send(Some(tab), input).id()));
    }

    pub fn finish_input(&mut self) {
        if let Some((_, id)) = self.last_input.take() {
            self.await_reply(id, Self::is_page_held);
        }
    }

    /// Calls the page once it has taken the input so far. `None` if it refuses or does not answer.
    pub fn ask_page<M: Method>(&mut self, session: &SessionId, method: &M) -> Option<M::Reply> {
        self.finish_input();
        if self.is_page_held() {
            return None;
        }
        let ticket = self.link.send(Some(session), method);
        let reply = self.await_reply(ticket.id(), Self::is_page_held)?;
        ticket.read(&reply).ok()
    }

    /// For a method that Chrome answers whatever the page is doing.
    pub fn ask_browser<M: Method>(&mut self, session: &SessionId, method: &M) -> Option<M::Reply> {
        self.finish_input();
        let ticket = self.link.send(Some(session), method);
        let reply = self.await_reply(ticket.id(), |_| false)?;
        ticket.read(&reply).ok()
    }

    /// Whether a dialog or a navigation keeps the page from answering.
    pub fn is_page_held(&self) -> bool {
        let scene = &self.share.state().scene;
        scene.dialog.is_some() || scene.is_between_pages
    }

    fn await_reply(&mut self, id: u64, is_hopeless: fn(&Self) -> bool) -> Option<Reply> {
        let deadline = after(PATIENCE);
        while Instant::now() < deadline && !self.link.is_closed() {
            match self.link.next(after(RECHECK)) {
                Some(Incoming::Reply(reply)) if reply.id() == id => return Some(reply),
                None if is_hopeless(self) => break,
                _ => {}
            }
        }
        self.link.forget(id);
        None
    }
}
