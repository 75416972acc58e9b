//! Calls for one session run in the order in which they arrived, though each has a thread of its
//! own.

use crate::base::lock;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

#[derive(Default)]
pub struct Turns {
    queue: Mutex<Queue>,
    moved: Condvar,
}

#[derive(Default)]
struct Queue {
    issued: u64,
    /// Oldest first, with the running ones.
    waiting: Vec<(String, u64)>,
}

/// A place in a session's line, given up when it is dropped.
pub struct Turn {
    turns: Arc<Turns>,
    session: String,
    number: u64,
}

impl Turns {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.queue)
    }

    pub fn take(self: &Arc<Self>, session: &str) -> Turn {
        let mut queue = self.queue();
        let number = queue.issued;
        queue.issued += 1;
        queue.waiting.push((session.into(), number));
        Turn { turns: self.clone(), session: session.into(), number }
    }
}

impl Turn {
    /// Returns once the session's earlier calls have ended.
    pub fn wait(&self) {
        let is_behind = |queue: &mut Queue| {
            queue
                .waiting
                .iter()
                .any(|(session, number)| *session == self.session && *number < self.number)
        };
        drop(self.turns.moved.wait_while(self.turns.queue(), is_behind));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.turns.queue().waiting.retain(|(_, number)| *number != self.number);
        self.turns.moved.notify_all();
    }
}
