//! A running `tools/call`: its turn, its progress and its cancellation.

use super::job::{Answer, Job};
use super::rpc::{Code, Era, Fault, Request};
use super::server::Peer;
use super::turns::Turn;
use crate::base::ErrorKind;
use crate::ops::Cancel;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const MOST_CALLS: usize = 256;
/// How often a waiting client is looked for.
const TICK: Duration = Duration::from_millis(50);

/// One client's calls that have not been answered, by request id.
#[derive(Default)]
pub struct InFlight(Mutex<HashMap<String, Arc<Switch>>>);

#[derive(Default)]
struct Switch {
    cancel: Cancel,
    is_stopped: AtomicBool,
    wants_no_reply: AtomicBool,
}

impl Switch {
    fn stop(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        self.cancel.cancel();
    }

    fn withdraw(&self) {
        self.wants_no_reply.store(true, Ordering::SeqCst);
        self.stop();
    }
}

impl InFlight {
    fn calls(&self) -> MutexGuard<'_, HashMap<String, Arc<Switch>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cancel(&self, id: &Value) {
        self.calls().get(&id.to_string()).inspect(|switch| switch.withdraw());
    }

    /// Each is still answered, with what it had done.
    pub fn stop_all(&self) {
        self.calls().values().for_each(|switch| switch.stop());
    }
}

pub struct Call {
    request: Request,
    era: Era,
    job: Job,
    turn: Option<Turn>,
    switch: Arc<Switch>,
    in_flight: Arc<InFlight>,
}

impl Call {
    pub fn new(
        request: Request,
        era: Era,
        job: Job,
        turn: Option<Turn>,
        in_flight: &Arc<InFlight>,
    ) -> Result<Self, Fault> {
        let (mut calls, id, switch) = (in_flight.calls(), request.id.to_string(), Arc::<Switch>::default());
        if calls.contains_key(&id) {
            return Err(Code::InvalidRequest.fault("A call with this id is still running."));
        }
        if calls.len() >= MOST_CALLS {
            return Err(Code::InvalidRequest.fault(format!("{MOST_CALLS} calls are running, which is the limit.")));
        }
        calls.insert(id, switch.clone());
        Ok(Self { request, era, job, turn, switch, in_flight: in_flight.clone() })
    }

    /// The reply, unless the client has withdrawn the call.
    pub fn run(self, peer: &mut dyn Peer) -> Option<Value> {
        let (call, step) = (&self, &Mutex::new(String::from("Waiting for the browser")));
        let (running, ended) = mpsc::channel::<()>();
        let answer = thread::scope(|scope| {
            let work = scope.spawn(move || {
                let _running = running;
                call.work(step)
            });
            let (start, mut told) = (Instant::now(), 0);
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let seconds = start.elapsed().as_secs();
                if !peer.is_waiting(start.elapsed()) {
                    self.switch.withdraw();
                } else if seconds > told && !self.switch.is_stopped.load(Ordering::SeqCst) {
                    told = seconds;
                    let step = step.lock().unwrap_or_else(PoisonError::into_inner).clone();
                    self.request.progress(seconds, &step).inspect(|progress| peer.send(progress));
                }
            }
            work.join()
        });
        self.in_flight.calls().remove(&self.request.id.to_string());
        (!self.switch.wants_no_reply.load(Ordering::SeqCst)).then(|| match answer {
            Ok(answer) => self.request.reply(self.era, answer.into_result()),
            Err(_) => Code::Internal
                .fault("The tool crashed, and may have done a part of its work.")
                .reply(Some(&self.request.id)),
        })
    }

    fn work(&self, step: &Mutex<String>) -> Answer {
        if let Some(turn) = &self.turn {
            turn.wait();
            if self.switch.is_stopped.load(Ordering::SeqCst) {
                return ErrorKind::Cancelled.error("The connection ended before this call began.").into();
            }
        }
        let note = |text: &str| *step.lock().unwrap_or_else(PoisonError::into_inner) = text.into();
        let wants_progress = self.request.progress(0, "").is_some();
        self.job.run(self.switch.cancel.clone(), wants_progress.then_some(&note))
    }
}
