//! How long a request may run, and whether its caller still wants it.

use super::Result;
use crate::bail;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Clones share the cancel flag.
#[derive(Debug, Clone)]
pub struct Budget {
    allowed: Duration,
    deadline: Instant,
    cancelled: Arc<AtomicBool>,
}

impl Budget {
    pub fn new(allowed: Duration) -> Self {
        Self { allowed, deadline: after(allowed), cancelled: Arc::default() }
    }

    /// A part of this budget, which ends with it and is cancelled with it.
    pub fn within(&self, span: Duration) -> Self {
        Self { deadline: self.deadline.min(after(span)), ..self.clone() }
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Whoever cancels must also wake the thread that works under this budget.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Fails once the request is cancelled or out of time.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            bail!(Cancelled, "The call was cancelled.");
        }
        if Instant::now() >= self.deadline {
            bail!(Deadline, "Stopped at the {} s time limit. Give a longer timeout.", self.allowed.as_secs_f64());
        }
        Ok(())
    }
}

/// The moment `span` from now. Spans that come from callers may be absurd, so it is capped at a year.
pub fn after(span: Duration) -> Instant {
    Instant::now() + span.min(Duration::from_secs(365 * 24 * 3600))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ErrorKind;

    #[test]
    fn a_clone_sees_the_cancellation() {
        let budget = Budget::new(Duration::MAX);
        assert_eq!(budget.check(), Ok(()));
        budget.clone().cancel();
        assert_eq!(budget.check().unwrap_err().kind, ErrorKind::Cancelled);
    }

    #[test]
    fn a_spent_budget_fails() {
        assert_eq!(Budget::new(Duration::ZERO).check().unwrap_err().kind, ErrorKind::Deadline);
    }
}
