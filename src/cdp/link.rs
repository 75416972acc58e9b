//! One thread's end of a connection: it sends calls, and blocks only on its own inbox.

use super::router::LinkId;
use super::target::{SessionId, TargetId};
use super::{Connection, Event, Method, Rejected};
use crate::base::{Budget, Error, ErrorKind, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::marker::PhantomData;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

/// A message as it came, with an event's parameters still as JSON.
pub enum Mail {
    Reply(Reply),
    Event { session: Option<SessionId>, method: String, params: String },
    Wake,
    Closed,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are events, and none is kept")]
pub enum Incoming {
    Reply(Reply),
    /// The session is `None` for an event of the browser itself.
    Event(Option<SessionId>, Event),
    /// Someone used a [`Waker`].
    Wake,
    /// The browser is gone. Said once; see [`Link::is_closed`].
    Closed,
}

/// An answer that has not been parsed yet.
pub struct Reply {
    pub(super) id: u64,
    pub(super) text: String,
}

impl Reply {
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Stands for a call in flight, and knows the type of its answer.
#[must_use]
pub struct Ticket<R> {
    id: u64,
    reply: PhantomData<R>,
}

impl<R: for<'a> Deserialize<'a>> Ticket<R> {
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn read(self, reply: &Reply) -> Result<R, Rejected> {
        #[derive(Deserialize)]
        struct Answer<R> {
            result: Option<R>,
            error: Option<Rejected>,
        }
        match serde_json::from_str::<Answer<R>>(&reply.text) {
            Ok(Answer { result: Some(result), .. }) => Ok(result),
            Ok(Answer { error: Some(error), .. }) => Err(error),
            Ok(_) => Err(Rejected { message: "the reply is empty".into() }),
            Err(cause) => Err(Rejected { message: format!("the reply cannot be read: {cause}") }),
        }
    }
}

/// Ends the wait of a link's thread, from any other thread.
#[derive(Clone)]
pub struct Waker(Sender<Mail>);

impl Waker {
    pub fn wake(&self) {
        let _ = self.0.send(Mail::Wake);
    }
}

pub struct Link {
    connection: Connection,
    id: LinkId,
    address: Sender<Mail>,
    inbox: Receiver<Mail>,
    closed: bool,
}

impl Link {
    pub(super) fn new(connection: Connection) -> Self {
        let (address, inbox) = mpsc::channel();
        let id = connection.router().join(address.clone());
        Self { connection, id, address, inbox, closed: false }
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn id(&self) -> LinkId {
        self.id
    }

    pub fn waker(&self) -> Waker {
        Waker(self.address.clone())
    }

    /// Whether this link has heard that the browser is gone.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// What a call fails with then.
    pub fn browser_gone(&self) -> Error {
        ErrorKind::Unavailable.error(&self.connection.router().farewell)
    }

    /// Also receive the browser's own events, such as downloads.
    pub fn listen_to_browser(&self) {
        self.connection.router().listen(self.id);
    }

    /// Takes the events of a page, of its frames and of the popups that it opens.
    pub fn claim(&self, target: &TargetId) -> Option<SessionId> {
        self.connection.router().claim(target, self.id)
    }

    pub fn session_of(&self, target: &TargetId) -> Option<SessionId> {
        self.connection.router().session_of(target)
    }

    pub fn pages_of(&self, owner: LinkId) -> Vec<TargetId> {
        self.connection.router().pages_of(owner)
    }

    /// Takes the events of a browser session and of all sessions below it, for a proxy's client.
    /// From now on this link is also woken whenever a page changes hands.
    pub fn pass_through(&self, session: &SessionId) {
        self.connection.router().pass_through(session, self.id);
    }

    pub fn parent_of_passed(&self, session: &SessionId) -> Option<SessionId> {
        self.connection.router().parent_of_passed(session)
    }

    /// Sends a call that we have no type for, and gives the id of its reply.
    pub fn send_raw(&self, session: &SessionId, method: &str, params: Box<RawValue>) -> u64 {
        self.connection.router().send_raw(Some(session), method, Some(params), Some(&self.address))
    }

    /// As [`Link::next`], with no event skipped or parsed.
    pub fn next_raw(&mut self, until: Instant) -> Option<Mail> {
        self.inbox.recv_timeout(until.saturating_duration_since(Instant::now())).ok()
    }

    /// Of all links, and of none.
    pub fn attached_pages(&self) -> usize {
        self.connection.router().attached_pages()
    }

    /// Whether any link has claimed the page.
    pub fn is_claimed(&self, target: &TargetId) -> bool {
        self.connection.router().is_owned(target)
    }

    /// Records that a page is nobody's tab, although the browser may list it as one.
    pub fn mark_hidden(&self, session: &SessionId) {
        self.connection.router().mark_hidden(session);
    }

    pub fn is_hidden(&self, target: &TargetId) -> bool {
        self.connection.router().is_hidden(target)
    }

    /// Records that a page is a person's, so that whichever session has it last gives it back.
    pub fn mark_lent(&self, target: &TargetId) {
        self.connection.router().lent.insert(target.clone());
    }

    pub fn is_lent(&self, target: &TargetId) -> bool {
        self.connection.router().lent.contains(target)
    }

    /// Sends a call without waiting. Its reply arrives through [`Link::next`].
    pub fn send<M: Method>(&self, session: Option<&SessionId>, method: &M) -> Ticket<M::Reply> {
        Ticket {
            id: self.connection.router().send(session, method, Some(&self.address)),
            reply: PhantomData,
        }
    }

    /// Sends a call whose reply nobody needs.
    pub fn notify<M: Method>(&self, session: Option<&SessionId>, method: &M) {
        self.connection.router().send(session, method, None);
    }

    /// Lets a paused worker run, and leaves it alone from then on.
    pub fn resume_and_detach(&self, session: &SessionId) {
        self.connection.router().resume_and_detach(session);
    }

    /// Gives up on a call, which Chrome may never answer.
    pub fn forget(&self, id: u64) {
        self.connection.router().forget(id);
    }

    /// The next message in wire order, or `None` at `until`. Events that we have no type for are
    /// skipped.
    pub fn next(&mut self, until: Instant) -> Option<Incoming> {
        loop {
            return Some(match self.next_raw(until)? {
                Mail::Reply(reply) => Incoming::Reply(reply),
                Mail::Event { session, method, params } => match Event::parse(&method, &params) {
                    Some(event) => Incoming::Event(session, event),
                    None => continue,
                },
                Mail::Wake => Incoming::Wake,
                Mail::Closed => {
                    self.closed = true;
                    Incoming::Closed
                }
            });
        }
    }

    /// Sends a call and waits for its reply, for a link that owns no page: events and wake-ups that
    /// arrive meanwhile are dropped.
    pub fn call<M: Method>(
        &mut self,
        session: Option<&SessionId>,
        method: &M,
        budget: &Budget,
    ) -> Result<M::Reply> {
        let ticket = self.send(session, method);
        let reply = self.await_reply(ticket.id, budget)?;
        ticket.read(&reply).map_err(|why| why.error(M::NAME))
    }

    fn await_reply(&mut self, id: u64, budget: &Budget) -> Result<Reply> {
        loop {
            if self.closed {
                return Err(self.browser_gone());
            }
            budget.check().inspect_err(|_| self.forget(id))?;
            if let Some(Incoming::Reply(reply)) = self.next(budget.deadline())
                && reply.id == id
            {
                return Ok(reply);
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.connection.router().leave(self.id);
    }
}
