//! How long a request may run, and whether its caller still wants it.

use super::{Result, lock};
use crate::bail;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// Clones share the clock and the cancel flag.
#[derive(Debug, Clone)]
pub struct Budget {
    whole: Arc<Mutex<Span>>,
    part: Option<Span>,
    cancelled: Arc<AtomicBool>,
}

#[derive(Debug, Clone, Copy)]
struct Span {
    began: Instant,
    allowed: Duration,
}

impl Span {
    fn from_now(allowed: Duration) -> Self {
        Self { began: Instant::now(), allowed: allowed.min(LONGEST) }
    }
}

/// Spans that come from callers may be absurd.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

impl Budget {
    pub fn new(allowed: Duration) -> Self {
        Self {
            whole: Arc::new(Mutex::new(Span::from_now(allowed))),
            part: None,
            cancelled: Arc::default(),
        }
    }

    fn whole(&self) -> MutexGuard<'_, Span> {
        lock(&self.whole)
    }

    /// A part of this budget, which ends with it and is cancelled with it.
    pub fn within(&self, span: Duration) -> Self {
        Self { part: Some(Span::from_now(span.min(self.remaining()))), ..self.clone() }
    }

    /// Takes over the time of the request that carries this one's work on. Parts start again with
    /// it.
    pub fn renew(&self, next: &Self) {
        let span = *next.whole();
        *self.whole() = span;
    }

    pub fn deadline(&self) -> Instant {
        let Span { began, allowed } = *self.whole();
        self.part
            .iter()
            .map(|part| part.began.max(began) + part.allowed)
            .fold(began + allowed, Instant::min)
    }

    pub fn remaining(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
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
        if Instant::now() >= self.deadline() {
            bail!(
                Deadline,
                "Stopped at the {} s time limit. Give a longer timeout.",
                self.whole().allowed.as_secs_f64()
            );
        }
        Ok(())
    }
}

/// A length of time with its unit, such as `30m`, `90s`, `200ms` or `1h 30m`.
pub fn parse_duration(text: &str) -> Option<Duration> {
    text.trim().parse::<jiff::SignedDuration>().ok()?.try_into().ok()
}

/// The moment `span` from now, or a year from now at most.
pub fn after(span: Duration) -> Instant {
    Instant::now() + span.min(LONGEST)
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
    fn renewing_reaches_clones() {
        let budget = Budget::new(Duration::ZERO);
        budget.clone().renew(&Budget::new(Duration::MAX));
        assert_eq!(budget.check(), Ok(()));
    }

    #[test]
    fn a_spent_budget_fails() {
        assert_eq!(Budget::new(Duration::ZERO).check().unwrap_err().kind, ErrorKind::Deadline);
    }
}
