//! One caller's tabs, refs and variables, on a thread of their own. This is where helpers meet the
//! page and the store.

mod approval;
mod browse;
mod caller;
mod cookies;
mod debug;
mod desk;
mod files;
mod gate;
mod handover;
mod host;
mod job;
mod ledger;
mod login;
mod notes;
mod output;
mod playwright;
mod redact;
mod restore;
mod secrets;
mod share;
mod shared;
#[cfg(test)]
mod tests;
mod tokens;
mod trail;

pub use caller::Caller;
pub use cookies::CookieKeeper;
pub use desk::without_panic;
pub use share::{Check, Control, Ended, Share, ShareState};
pub use shared::{PageSettings, Shared};

use crate::api::wire::{Reply, Run, SessionStatus};
use crate::bail;
use crate::base::{ErrorKind, Result, lock};
use crate::cdp::Waker;
use crate::store::ProviderKind;
use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The supervisor's handle on a session.
pub struct Session {
    pub id: String,
    isolated: bool,
    board: Arc<Mutex<Board>>,
    waker: Waker,
    /// Nothing is sent on it: it closes when the thread ends.
    ended: Receiver<()>,
}

/// What a session's thread and the supervisor both see.
struct Board {
    queue: VecDeque<(Run, Arc<Caller>)>,
    serving: Option<Arc<Caller>>,
    /// A step waits for a person's yes, which counts as use.
    is_parked: bool,
    last_used: Instant,
    tabs: Vec<String>,
    end: Option<End>,
}

enum End {
    /// Close the tabs, then tell whoever asked.
    Release(Option<Arc<Caller>>),
    /// The worker is ending. A browser of ours closes with it, tabs and all.
    WithBrowser,
}

impl Session {
    pub fn start(run: &Run, shared: &Arc<Shared>) -> Result<Self> {
        let memory = shared.profile.home().session_memory(&run.session);
        let was_isolated =
            memory.places.get(shared.profile.name()).is_some_and(|place| place.isolated);
        let isolated = run.isolated || was_isolated;
        if isolated && shared.provider == ProviderKind::Extension {
            bail!(
                Usage,
                "An extension cannot make a cookie jar, so --isolated needs the managed or cdp \
                 provider."
            );
        }
        let board = Board {
            queue: VecDeque::new(),
            serving: None,
            is_parked: false,
            last_used: Instant::now(),
            tabs: Vec::new(),
            end: None,
        };
        let (board, link) = (Arc::new(Mutex::new(board)), shared.connection.link());
        let (alive, ended) = mpsc::channel();
        let session = Self {
            id: run.session.clone(),
            isolated,
            board: board.clone(),
            waker: link.waker(),
            ended,
        };
        let shared = shared.clone();
        let thread = std::thread::Builder::new()
            .name("session".into())
            .stack_size(crate::script::STACK_SIZE);
        let work = move || {
            let _alive = alive;
            desk::serve(&shared, &board, link, isolated, &memory);
        };
        thread.spawn(work).map_err(|cause| {
            ErrorKind::NoRoom.error(format!("Cannot start a session: {cause}."))
        })?;
        Ok(session)
    }

    /// Queues the work behind the session's earlier requests.
    pub fn submit(&self, run: Run, caller: Arc<Caller>) -> Result<()> {
        if run.isolated && !self.isolated {
            bail!(
                Usage,
                "This session is open and not isolated. Release it with `close`, or name another \
                 --session."
            );
        }
        let mut board = lock(&self.board);
        if board.end.is_some() {
            caller.turn_away(Reply::Closing);
        } else {
            board.queue.push_back((run, caller));
            self.waker.wake();
        }
        Ok(())
    }

    pub fn is_alive(&self) -> bool {
        lock(&self.board).end.is_none()
    }

    pub fn is_busy(&self) -> bool {
        lock(&self.board).is_busy()
    }

    pub fn idle_for(&self) -> Duration {
        lock(&self.board).idle_for()
    }

    pub fn status(&self) -> SessionStatus {
        let board = lock(&self.board);
        let (busy, idle_seconds, tabs) =
            (board.is_busy(), board.idle_for().as_secs(), board.tabs.clone());
        SessionStatus {
            session: self.id.clone(),
            isolated: self.isolated,
            busy,
            idle_seconds,
            tabs,
        }
    }

    /// Stops its work and closes its tabs. `waiting` hears when that is done.
    pub fn release(self, waiting: Option<Arc<Caller>>) {
        lock(&self.board).finish(End::Release(waiting));
        self.waker.wake();
    }

    /// Stops its work, because the browser is closing.
    pub fn interrupt(&self) {
        lock(&self.board).finish(End::WithBrowser);
        self.waker.wake();
    }

    pub fn await_end(self, deadline: Instant) {
        let _ = self.ended.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    }
}

impl Board {
    fn is_busy(&self) -> bool {
        self.serving.is_some() || !self.queue.is_empty()
    }

    fn idle_for(&self) -> Duration {
        if self.is_busy() || self.is_parked { Duration::ZERO } else { self.last_used.elapsed() }
    }

    fn finish(&mut self, end: End) {
        self.end = Some(end);
        self.serving.iter().for_each(|caller| caller.cancel());
        self.queue.drain(..).for_each(|(_, caller)| caller.turn_away(Reply::Closing));
    }
}
