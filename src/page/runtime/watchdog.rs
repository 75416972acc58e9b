//! Frees a page whose script never yields. It goes on working after the caller has gone.

use crate::cdp::page::GetFrameTree;
use crate::cdp::{self, SessionId};
use crate::page::Tabs;
use crate::page::targets::frame::main_frame_of;
use crate::page::targets::tab::TabFailure;
use std::time::{Duration, Instant};

const PROBE_TIME: Duration = Duration::from_secs(1);
/// A page that spins again after this many interruptions loses its tab.
const MOST_INTERRUPTS: u32 = 2;

#[derive(Default)]
pub struct Watchdog {
    watch: Option<Watch>,
    /// How many probes in a row have found the page free, although the call is unanswered.
    idle_probes: u32,
}

/// A page that has left a call unanswered.
struct Watch {
    session: SessionId,
    due: Instant,
    probe: Option<Probe>,
}

/// Two calls: one waits its turn on the main thread, the other is answered even from inside a
/// running script. Only the second coming back means a script that spins, rather than a long layout
/// or a slow promise.
struct Probe {
    queued: u64,
    interrupting: u64,
}

impl Watchdog {
    pub fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    pub fn due(&self) -> Option<Instant> {
        self.watch.as_ref().map(|watch| watch.due)
    }

    /// Whether the call waits for something in the page that does not come.
    pub fn finds_page_idle(&self) -> bool {
        self.idle_probes >= 2
    }

    /// A wait for another reply begins.
    pub fn forget_probes(&mut self) {
        self.idle_probes = 0;
    }

    fn watches(&self, session: &SessionId) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.session == *session)
    }
}

/// How long a page may leave a call unanswered before it is examined.
fn tolerance(tabs: &Tabs) -> Duration {
    tabs.options.action_timeout + tabs.options.settle_timeout
}

pub fn start_watching(tabs: &mut Tabs, session: &SessionId) {
    if !tabs.watchdog.watches(session) {
        end_watch(tabs);
        let due = Instant::now() + tolerance(tabs);
        tabs.watchdog.watch = Some(Watch { session: session.clone(), due, probe: None });
    }
}

pub fn stop_watching(tabs: &mut Tabs, session: &SessionId) {
    if tabs.watchdog.watches(session) {
        end_watch(tabs);
    }
}

/// Gives the session that was watched, if its probe found a script spinning.
fn end_watch(tabs: &mut Tabs) -> Option<SessionId> {
    let watch = tabs.watchdog.watch.take()?;
    let probe = watch.probe?;
    let mut was_answered = |id| {
        tabs.link.forget(id);
        tabs.replies.take(id).is_some()
    };
    let main_thread_is_free = was_answered(probe.queued);
    let renderer_is_alive = was_answered(probe.interrupting);
    let idle_probes = &mut tabs.watchdog.idle_probes;
    *idle_probes = if main_thread_is_free { *idle_probes + 1 } else { 0 };
    (renderer_is_alive && !main_thread_is_free).then_some(watch.session)
}

pub fn run_if_due(tabs: &mut Tabs) {
    let Some(watch) = &mut tabs.watchdog.watch else { return };
    if watch.due > Instant::now() {
        return;
    }
    if watch.probe.is_none() {
        let session = Some(&watch.session);
        let interrupting = tabs.link.send(session, &cdp::runtime::GetMetrics {}).id();
        let queued = tabs.link.send(session, &GetFrameTree {}).id();
        watch.probe = Some(Probe { queued, interrupting });
        watch.due = Instant::now() + PROBE_TIME;
    } else if let Some(session) = end_watch(tabs)
        && !tabs.dialogs.is_open()
        && tabs.targets.awaited_url(&session).is_none()
    {
        interrupt(tabs, &session);
    }
}

fn interrupt(tabs: &mut Tabs, session: &SessionId) {
    let Some(tab) = tabs.targets.tab_id_of(session).cloned() else { return };
    if !tabs.capabilities.can_interrupt_scripts {
        tabs.targets.mark_failed(&tab, TabFailure::Hung);
        return;
    }
    tabs.link.notify(Some(session), &cdp::runtime::TerminateExecution {});
    tabs.activity.note_interruption();
    let seconds = (tolerance(tabs) + PROBE_TIME).as_secs();
    tabs.notice(format!(
        "A script in the page ran for over {seconds} s without a pause and was interrupted."
    ));
    let Some(frame) = tabs.targets.frame_mut(&main_frame_of(&tab)) else { return };
    frame.interrupts += 1;
    if frame.interrupts > MOST_INTERRUPTS {
        tabs.targets.mark_failed(&tab, TabFailure::Hung);
    }
}
