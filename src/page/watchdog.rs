//! Frees a page whose script never yields. It goes on working after the caller has gone.

use super::Tabs;
use super::frame::{Broken, main_frame_of};
use crate::cdp::{SessionId, page, runtime};
use std::time::{Duration, Instant};

const PROBE_TIME: Duration = Duration::from_secs(1);
/// A page that spins again after this many interruptions loses its tab.
const MOST_INTERRUPTS: u32 = 2;

pub(super) struct Watch {
    session: SessionId,
    pub due: Instant,
    probe: Option<Probe>,
}

/// Two calls: one waits its turn on the main thread, the other is answered even from inside a
/// running script. Only the second coming back means a script that spins, rather than a long layout
/// or a slow promise.
struct Probe {
    queued: u64,
    interrupting: u64,
}

impl Tabs {
    /// How long a page may leave a call unanswered before it is examined.
    fn tolerance(&self) -> Duration {
        self.options.action_timeout + self.options.settle_timeout
    }

    pub(super) fn start_watching(&mut self, session: &SessionId) {
        if self.watch.as_ref().is_none_or(|watch| watch.session != *session) {
            self.end_watch();
            self.watch = Some(Watch {
                session: session.clone(),
                due: Instant::now() + self.tolerance(),
                probe: None,
            });
        }
    }

    pub(super) fn stop_watching(&mut self, session: &SessionId) {
        if self.watch.as_ref().is_some_and(|watch| watch.session == *session) {
            self.end_watch();
        }
    }

    /// Gives the session that was watched, and whether its probe found it spinning.
    fn end_watch(&mut self) -> Option<(SessionId, bool)> {
        let watch = self.watch.take()?;
        let mut answered = |id| {
            self.link.forget(id);
            self.replies.remove(&id).is_some()
        };
        let spinning =
            watch.probe.is_some_and(|probe| !answered(probe.queued) & answered(probe.interrupting));
        Some((watch.session, spinning))
    }

    pub(super) fn run_watchdog(&mut self) {
        let Some(watch) = self.watch.as_mut().filter(|watch| watch.due <= Instant::now()) else {
            return;
        };
        if watch.probe.is_none() {
            let session = Some(&watch.session);
            let interrupting = self.link.send(session, &runtime::GetMetrics {}).id();
            watch.probe = Some(Probe {
                queued: self.link.send(session, &page::GetFrameTree {}).id(),
                interrupting,
            });
            watch.due = Instant::now() + PROBE_TIME;
        } else if let Some((session, true)) = self.end_watch()
            && self.dialog.is_none()
            && self.awaited_url(&session).is_none()
        {
            self.interrupt(&session);
        }
    }

    fn interrupt(&mut self, session: &SessionId) {
        let Some(tab) = self.sessions.get(session).cloned() else { return };
        if self.is_through_extension() {
            // Chrome lets no extension stop a script.
            return self
                .tab_mut(&tab)
                .into_iter()
                .for_each(|tab| tab.broken = Some(Broken::Spinning));
        }
        self.link.notify(Some(session), &runtime::TerminateExecution {});
        self.following.iter_mut().for_each(|following| following.interrupted = true);
        let seconds = (self.tolerance() + PROBE_TIME).as_secs();
        self.notice(format!(
            "A script in the page ran for over {seconds} s without a pause and was interrupted."
        ));
        let Some(frame) = self.frames.get_mut(&main_frame_of(&tab)) else { return };
        frame.interrupts += 1;
        if frame.interrupts > MOST_INTERRUPTS {
            self.tab_mut(&tab).into_iter().for_each(|tab| tab.broken = Some(Broken::Spinning));
        }
    }
}
