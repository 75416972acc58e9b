//! The worker's end of one request's connection.

use crate::api::wire::{self, Answer, FromWorker, Interim, Reply};
use crate::base::{Budget, Error, lock};
use crate::cdp::Waker;
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Caller {
    pub budget: Budget,
    stream: Option<TcpStream>,
    state: Mutex<CallerState>,
}

#[derive(Default)]
struct CallerState {
    /// The session or the supervisor has claimed the right to reply.
    is_taken: bool,
    answer: Option<Answer>,
    /// Wakes the session that does the work.
    waker: Option<Waker>,
    /// The caller has its reply while the work is paused, so closing the connection cancels
    /// nothing.
    has_left: bool,
    /// The request that resumed the paused work. All messages now go to it.
    successor: Option<Arc<Caller>>,
    /// The budget of the paused work that this request resumed.
    continued: Option<Budget>,
}

impl CallerState {
    fn wake_session(&self) {
        if let Some(waker) = &self.waker {
            waker.wake();
        }
    }
}

impl Caller {
    pub fn new(stream: TcpStream, budget: Budget) -> Self {
        Self { stream: Some(stream), ..Self::nobody(budget) }
    }

    /// For work that no request asked for.
    pub(super) fn nobody(budget: Budget) -> Self {
        Self { budget, stream: None, state: Mutex::default() }
    }

    /// Claims the right to reply. False if the request was already turned away.
    pub fn take(&self, waker: Option<Waker>) -> bool {
        let mut state = lock(&self.state);
        if state.is_taken {
            return false;
        }
        state.is_taken = true;
        state.waker = waker;
        true
    }

    /// Replies at once if the work has not begun, and it never will.
    pub fn turn_away(&self, reply: Reply) {
        if self.take(None) {
            self.reply(reply);
        }
    }

    pub fn refuse(&self, error: Error) {
        self.turn_away(Reply::Failed(error));
    }

    /// Stops work that has begun.
    pub fn cancel(&self) {
        let state = lock(&self.state);
        if state.has_left {
            return;
        }
        if let Some(continued) = &state.continued {
            continued.cancel();
        }
        self.budget.cancel();
        state.wake_session();
    }

    /// Does `work` with the request that resumed this one, or else with this one.
    fn with_current<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        let successor = lock(&self.state).successor.clone();
        work(successor.as_deref().unwrap_or(self))
    }

    /// Replies, and lets the work outlive the connection.
    pub(super) fn reply_and_keep_work(&self, reply: Reply) {
        self.with_current(|current| lock(&current.state).has_left = true);
        self.reply(reply);
    }

    /// Whether nobody is left to hear the work's answer.
    pub(super) fn has_left(&self) -> bool {
        self.with_current(|current| lock(&current.state).has_left)
    }

    /// The work goes on under `next`'s time limit, for as long as `next` wants it.
    pub(super) fn continue_for(&self, next: Arc<Self>) {
        self.budget.renew(&next.budget);
        lock(&next.state).continued = Some(self.budget.clone());
        if next.budget.is_cancelled() {
            self.budget.cancel();
        }
        lock(&self.state).successor = Some(next);
    }

    pub(super) fn waker(&self) -> Option<Waker> {
        lock(&self.state).waker.clone()
    }

    pub fn tell(&self, interim: Interim) {
        let sent = self.with_current(|current| match &current.stream {
            Some(stream) => wire::send(stream, &FromWorker::Interim(interim)),
            None => Ok(()),
        });
        if sent.is_err() {
            self.budget.cancel();
        }
    }

    pub fn reply(&self, reply: Reply) {
        self.with_current(|current| {
            let Some(stream) = &current.stream else { return };
            // A caller that has gone needs no reply.
            let _ = wire::send(stream, &FromWorker::Reply(reply));
            let _ = stream.shutdown(Shutdown::Both);
        });
    }

    pub fn deliver(&self, answer: Answer) {
        let mut state = lock(&self.state);
        state.answer = Some(answer);
        state.wake_session();
    }

    pub(super) fn take_answer(&self) -> Option<Answer> {
        self.with_current(|current| lock(&current.state).answer.take())
    }
}
