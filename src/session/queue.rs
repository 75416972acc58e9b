//! A session's waiting requests and its status: all that its thread and the supervisor share.

use super::Caller;
use crate::api::wire::{Reply, Run, SessionStatus, Work};
use crate::base::{Error, lock};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub struct RequestQueue(Mutex<QueueState>);

struct QueueState {
    waiting: VecDeque<(Run, Arc<Caller>)>,
    /// The caller whose request is running.
    serving: Option<Arc<Caller>>,
    /// A step waits for a person's approval, which counts as use.
    is_paused: bool,
    last_used: Instant,
    tab_urls: Vec<String>,
    ending: Option<Ending>,
}

/// Why a session ends.
pub enum Ending {
    /// Close the tabs, then reply to the caller that asked.
    Released(Option<Arc<Caller>>),
    /// The worker is ending. A browser of ours closes with it, tabs and all.
    WithBrowser,
}

/// What the session's thread should do next.
pub enum Next {
    Serve(Box<Run>, Arc<Caller>),
    Wait,
    Stop,
}

impl RequestQueue {
    pub fn new() -> Self {
        Self(Mutex::new(QueueState {
            waiting: VecDeque::new(),
            serving: None,
            is_paused: false,
            last_used: Instant::now(),
            tab_urls: Vec::new(),
            ending: None,
        }))
    }

    /// A closed queue turns the caller away, so that it tries the next session or worker.
    pub fn push(&self, run: Run, caller: Arc<Caller>) {
        let mut state = lock(&self.0);
        if state.ending.is_some() {
            caller.turn_away(Reply::Closing);
        } else {
            state.waiting.push_back((run, caller));
        }
    }

    pub fn begin_next(&self) -> Next {
        let mut state = lock(&self.0);
        if state.ending.is_some() {
            return Next::Stop;
        }
        let Some((run, caller)) = state.waiting.pop_front() else { return Next::Wait };
        state.serving = Some(caller.clone());
        Next::Serve(Box::new(run), caller)
    }

    pub fn finish_current(&self, tab_urls: Vec<String>) {
        let mut state = lock(&self.0);
        state.serving = None;
        state.last_used = Instant::now();
        state.tab_urls = tab_urls;
    }

    /// The running request has been answered, but its script waits for an approval.
    pub fn pause(&self, tab_urls: Vec<String>) {
        let mut state = lock(&self.0);
        state.serving = None;
        state.is_paused = true;
        state.tab_urls = tab_urls;
    }

    /// While paused, only a `Resume` is served. Any other request ends the pause.
    pub fn next_resume(&self) -> Next {
        let mut state = lock(&self.0);
        match state.waiting.pop_front_if(|(run, _)| matches!(run.work, Work::Resume(_))) {
            Some((run, caller)) => Next::Serve(Box::new(run), caller),
            None if state.ending.is_some() || !state.waiting.is_empty() => Next::Stop,
            None => Next::Wait,
        }
    }

    /// Ends the pause, and goes on for `resumer` if there is one. False if the session is ending.
    pub fn unpause(&self, resumer: Option<&Arc<Caller>>) -> bool {
        let mut state = lock(&self.0);
        state.is_paused = false;
        state.last_used = Instant::now();
        if state.ending.is_some() {
            return false;
        }
        state.serving = resumer.cloned();
        true
    }

    pub fn mark_used(&self) {
        lock(&self.0).last_used = Instant::now();
    }

    pub fn refuse_waiting(&self, error: &Error) {
        for (_, caller) in lock(&self.0).waiting.drain(..) {
            caller.refuse(error.clone());
        }
    }

    /// Cancels the running request, and turns the waiting ones away.
    pub fn close(&self, ending: Ending) {
        lock(&self.0).close(ending);
    }

    /// The thread's last act: its tabs are closed, so a release can be answered.
    pub fn confirm_ended(&self) {
        let mut state = lock(&self.0);
        if let Some(Ending::Released(Some(waiting))) = state.ending.take() {
            waiting.turn_away(Reply::Released { was_live: true, stopped: false });
        }
        state.close(Ending::WithBrowser);
    }

    pub fn is_open(&self) -> bool {
        lock(&self.0).ending.is_none()
    }

    pub fn ends_with_browser(&self) -> bool {
        matches!(lock(&self.0).ending, Some(Ending::WithBrowser))
    }

    pub fn is_busy(&self) -> bool {
        lock(&self.0).is_busy()
    }

    pub fn idle_for(&self) -> Duration {
        lock(&self.0).idle_for()
    }

    pub fn status(&self, session: &str, isolated: bool) -> SessionStatus {
        let state = lock(&self.0);
        SessionStatus {
            session: session.to_owned(),
            isolated,
            busy: state.is_busy(),
            idle_seconds: state.idle_for().as_secs(),
            tabs: state.tab_urls.clone(),
        }
    }
}

impl QueueState {
    fn is_busy(&self) -> bool {
        self.serving.is_some() || !self.waiting.is_empty()
    }

    fn idle_for(&self) -> Duration {
        if self.is_busy() || self.is_paused { Duration::ZERO } else { self.last_used.elapsed() }
    }

    fn close(&mut self, ending: Ending) {
        self.ending = Some(ending);
        if let Some(caller) = &self.serving {
            caller.cancel();
        }
        for (_, caller) in self.waiting.drain(..) {
            caller.turn_away(Reply::Closing);
        }
    }
}
