//! What a script's route handler can reach. It runs inside whatever waits for the page, or between
//! requests, so it cannot have the `Request`.

use crate::base::lock;
use crate::session::WorkerState;
use crate::session::output::Output;
use crate::session::policy::Redactor;
use crate::session::request::Request;
use crate::store::Permission;
use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex};

const MOST_UNSHOWN_BYTES: usize = 2000;

pub struct HandlerSurroundings {
    redactor: Arc<Mutex<Redactor>>,
    /// As the latest request's policy had it.
    bodies: Cell<Permission>,
    /// `None` between requests.
    output: RefCell<Option<Output>>,
    unshown: RefCell<String>,
}

impl HandlerSurroundings {
    pub fn new(worker: &WorkerState) -> Self {
        Self {
            redactor: worker.redactor(),
            bodies: Permission::Deny.into(),
            output: None.into(),
            unshown: RefCell::default(),
        }
    }

    pub fn bodies(&self) -> Permission {
        self.bodies.get()
    }

    pub fn redacted(&self, text: &str) -> String {
        let mut text = text.to_owned();
        lock(&self.redactor).redact(&mut text);
        text
    }

    /// Bytes that hold no secret stay as they are, text or not.
    pub fn redacted_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let text = String::from_utf8_lossy(bytes);
        let redacted = self.redacted(&text);
        if redacted == text { bytes.into() } else { redacted.into() }
    }

    pub fn print(&self, text: &str) {
        let mut unshown = self.unshown.borrow_mut();
        match &*self.output.borrow() {
            Some(output) => output.push(text),
            None if unshown.len() < MOST_UNSHOWN_BYTES => unshown.push_str(&self.redacted(text)),
            None => {}
        }
    }

    pub fn end_request(&self) {
        self.output.take();
    }
}

pub fn begin_request(request: &mut Request) {
    let surroundings = &request.session.handlers;
    surroundings.bodies.set(request.guard.policy().bodies);
    surroundings.output.replace(Some(request.output.clone()));
    let printed = crate::base::text::one_line(&surroundings.unshown.take());
    if !printed.is_empty() {
        let printed = crate::base::text::clip(&printed, MOST_UNSHOWN_BYTES / 2);
        request.notice(format!("A route's handler printed between calls: {printed}"));
    }
}
