//! The worker's end of one request's connection.

use super::lock;
use crate::api::wire::{self, Answer, FromWorker, Interim, Reply};
use crate::base::{Budget, Error};
use crate::cdp::Waker;
use std::net::{Shutdown, TcpStream};
use std::sync::Mutex;

pub struct Caller {
    pub budget: Budget,
    stream: Option<TcpStream>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Someone has taken it on to reply.
    is_taken: bool,
    answer: Option<Answer>,
    /// Wakes the session that does the work.
    waker: Option<Waker>,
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
        (state.is_taken, state.waker) = (true, waker);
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
        self.budget.cancel();
        lock(&self.state).waker.iter().for_each(Waker::wake);
    }

    pub fn tell(&self, interim: Interim) {
        if self.stream.as_ref().is_some_and(|stream| wire::send(stream, &FromWorker::Interim(interim)).is_err()) {
            self.budget.cancel();
        }
    }

    pub fn reply(&self, reply: Reply) {
        let Some(stream) = &self.stream else { return };
        // A caller that has gone needs no reply.
        let _ = wire::send(stream, &FromWorker::Reply(reply));
        let _ = stream.shutdown(Shutdown::Both);
    }

    pub fn deliver(&self, answer: Answer) {
        let mut state = lock(&self.state);
        state.answer = Some(answer);
        state.waker.iter().for_each(Waker::wake);
    }

    pub(super) fn take_answer(&self) -> Option<Answer> {
        lock(&self.state).answer.take()
    }
}
