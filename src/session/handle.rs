//! The supervisor's handle on a session and its thread.

use super::queue::{Ending, RequestQueue};
use super::{Caller, WorkerState, runner};
use crate::api::wire::{Run, SessionStatus};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::Waker;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

pub struct Session {
    pub id: String,
    isolated: bool,
    queue: Arc<RequestQueue>,
    waker: Waker,
    /// Nothing is sent on this channel: it closes when the thread ends.
    ended: Receiver<()>,
}

impl Session {
    pub fn start(run: &Run, worker: &Arc<WorkerState>) -> Result<Self> {
        let memory = worker.profile.home().session_memory(&run.session);
        let was_isolated =
            memory.places.get(worker.profile.name()).is_some_and(|place| place.isolated);
        let isolated = run.isolated || was_isolated;
        if isolated && !worker.makes_contexts() {
            bail!(
                Usage,
                "An extension cannot make a cookie jar, so --isolated needs the managed or cdp \
                 provider."
            );
        }
        let queue = Arc::new(RequestQueue::new());
        let link = worker.connection.link();
        let (alive, ended) = mpsc::channel();
        let session = Self {
            id: run.session.clone(),
            isolated,
            queue: queue.clone(),
            waker: link.waker(),
            ended,
        };
        let worker = worker.clone();
        let thread = std::thread::Builder::new()
            .name("session".into())
            .stack_size(crate::script::STACK_SIZE);
        let work = move || {
            let _alive = alive;
            runner::run(&worker, &queue, link, isolated, &memory);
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
        self.queue.push(run, caller);
        self.waker.wake();
        Ok(())
    }

    pub fn is_alive(&self) -> bool {
        self.queue.is_open()
    }

    pub fn is_busy(&self) -> bool {
        self.queue.is_busy()
    }

    pub fn idle_for(&self) -> Duration {
        self.queue.idle_for()
    }

    pub fn status(&self) -> SessionStatus {
        self.queue.status(&self.id, self.isolated)
    }

    /// Stops its work and closes its tabs. `waiting` gets a reply when that is done.
    pub fn release(self, waiting: Option<Arc<Caller>>) {
        self.queue.close(Ending::Released(waiting));
        self.waker.wake();
    }

    /// Stops its work, because the browser is closing.
    pub fn interrupt(&self) {
        self.queue.close(Ending::WithBrowser);
        self.waker.wake();
    }

    pub fn await_end(self, deadline: Instant) {
        let _ = self.ended.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    }
}
