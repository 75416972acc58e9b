//! A running `tools/call`: its turn, its progress and its cancellation.

use super::elicitation::{self, Decided, Decision};
use super::job::{Answer, Job};
use super::rpc::{Code, Era, Fault, Request};
use super::server::Peer;
use super::turns::Turn;
use crate::base::{ErrorKind, Pending, lock};
use crate::ops::Cancel;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

const MOST_CALLS: usize = 256;
/// How often a waiting client is looked for.
const TICK: Duration = Duration::from_millis(50);

/// One client's calls that have not been answered, by request id.
#[derive(Default)]
pub struct InFlight(Mutex<HashMap<String, Arc<CallControl>>>);

#[derive(Default)]
struct CallControl {
    cancel: Cancel,
    is_stopped: AtomicBool,
    wants_no_reply: AtomicBool,
    /// The question that the call has put to the client, with the answer once it has come.
    question: Mutex<Option<(String, Option<Decision>)>>,
}

impl CallControl {
    fn question(&self) -> MutexGuard<'_, Option<(String, Option<Decision>)>> {
        lock(&self.question)
    }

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
    fn calls(&self) -> MutexGuard<'_, HashMap<String, Arc<CallControl>>> {
        lock(&self.0)
    }

    pub fn cancel(&self, id: &Value) {
        self.calls().get(&id.to_string()).inspect(|control| control.withdraw());
    }

    /// Hands a response to the call that asked for it.
    pub fn deliver(&self, id: &Value, result: &Value) {
        for control in self.calls().values() {
            if let Some((_, decision)) =
                control.question().as_mut().filter(|(asked, _)| id == asked)
            {
                decision.get_or_insert(Decision::of(result));
            }
        }
    }

    /// Each is still answered, with what it had done.
    pub fn stop_all(&self) {
        self.calls().values().for_each(|control| control.stop());
    }
}

pub struct Call {
    request: Request,
    era: Era,
    job: Job,
    turn: Option<Turn>,
    /// The client can put questions to a person.
    elicits: bool,
    began: Instant,
    control: Arc<CallControl>,
    in_flight: Arc<InFlight>,
}

/// The client of a running call.
struct Waiting<'a> {
    peer: &'a mut dyn Peer,
    /// The second of the last progress that it was sent.
    told: u64,
}

impl Call {
    pub fn new(
        request: Request,
        era: Era,
        job: Job,
        turn: Option<Turn>,
        elicits: bool,
        in_flight: &Arc<InFlight>,
    ) -> Result<Self, Fault> {
        let (mut calls, id, control) =
            (in_flight.calls(), request.id.to_string(), Arc::<CallControl>::default());
        if calls.contains_key(&id) {
            return Err(Code::InvalidRequest.fault("A call with this id is still running."));
        }
        if calls.len() >= MOST_CALLS {
            return Err(Code::InvalidRequest
                .fault(format!("{MOST_CALLS} calls are running, which is the limit.")));
        }
        calls.insert(id, control.clone());
        Ok(Self {
            request,
            era,
            job,
            turn,
            elicits,
            began: Instant::now(),
            control,
            in_flight: in_flight.clone(),
        })
    }

    /// The reply, unless the client has withdrawn the call.
    pub fn run(self, peer: &mut dyn Peer) -> Option<Value> {
        let result = self.conclude(&mut Waiting { peer, told: 0 });
        self.in_flight.calls().remove(&self.request.id.to_string());
        (!self.control.wants_no_reply.load(Ordering::SeqCst)).then(|| match result {
            Ok(result) => self.request.reply(self.era, result),
            Err(_) => Code::Internal
                .fault("The tool crashed, and may have done a part of its work.")
                .reply(Some(&self.request.id)),
        })
    }

    /// Runs the tool, and goes on with it for as long as a person answers the questions that it
    /// brings up.
    fn conclude(&self, waiting: &mut Waiting) -> thread::Result<Value> {
        let mut decided = self.job.decided.clone();
        loop {
            let answer = self.attend(waiting, decided.as_ref())?;
            let is_new = |pending: &&Pending| {
                decided.as_ref().is_none_or(|decided| decided.id != pending.id)
            };
            let Some(pending) = answer.pending().filter(|pending| self.elicits && is_new(pending))
            else {
                return Ok(answer.into_result());
            };
            if self.era == Era::Stateless {
                return Ok(elicitation::input_required(pending, &self.job.session));
            }
            match self.ask(waiting, pending) {
                Decision::Dismissed => return Ok(answer.into_result()),
                decision => decided = Some(Decided { id: pending.id.clone(), decision }),
            }
        }
    }

    fn attend(&self, waiting: &mut Waiting, decided: Option<&Decided>) -> thread::Result<Answer> {
        let step = &Mutex::new(String::from("Waiting for the browser"));
        let (running, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let work = scope.spawn(move || {
                let _running = running;
                self.work(step, decided)
            });
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let step = lock(step).clone();
                self.keep_company(waiting, &step);
            }
            work.join()
        })
    }

    /// Notices a client that has gone, and tells one that has not of the step, once a second. Says
    /// whether it did.
    fn keep_company(&self, waiting: &mut Waiting, step: &str) -> bool {
        let elapsed = self.began.elapsed();
        if !waiting.peer.is_waiting(elapsed) {
            self.control.withdraw();
        }
        let is_due =
            elapsed.as_secs() > waiting.told && !self.control.is_stopped.load(Ordering::SeqCst);
        if is_due {
            waiting.told = elapsed.as_secs();
            self.request
                .progress(waiting.told, step)
                .inspect(|progress| waiting.peer.send(progress));
        }
        is_due
    }

    /// The person may answer with `approve` instead, or let the question lapse.
    fn ask(&self, waiting: &mut Waiting, pending: &Pending) -> Decision {
        if !waiting.peer.is_listening() {
            return Decision::Dismissed;
        }
        *self.control.question() = Some((pending.id.clone(), None));
        waiting.peer.send(&elicitation::request(pending));
        let mut elsewhere = None;
        while elsewhere.is_none() && !self.control.is_stopped.load(Ordering::SeqCst) {
            if let Some((_, Some(decision))) = *self.control.question() {
                return decision;
            }
            thread::sleep(TICK);
            if self.keep_company(waiting, "Waiting for a person's yes") {
                elsewhere = self.job.decided_elsewhere(&pending.id);
            }
        }
        waiting.peer.send(&elicitation::cancellation(pending));
        elsewhere.unwrap_or(Decision::Dismissed)
    }

    fn work(&self, step: &Mutex<String>, decided: Option<&Decided>) -> Answer {
        if let Some(turn) = &self.turn {
            turn.wait();
            if self.control.is_stopped.load(Ordering::SeqCst) {
                return ErrorKind::Cancelled
                    .error("The connection ended before this call began.")
                    .into();
            }
        }
        let note = |text: &str| *lock(step) = text.into();
        let wants_progress = self.request.progress(0, "").is_some();
        self.job.run(self.control.cancel.clone(), wants_progress.then_some(&note), decided)
    }
}
