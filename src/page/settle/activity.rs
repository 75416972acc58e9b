//! The state of the action in progress, and what the last one left behind.

use crate::cdp::TargetId;
use crate::cdp::page::FileChooserOpened;
use crate::page::Tabs;
use crate::page::targets::front_tab;
use crate::snapshot::Key;
use std::collections::HashSet;

/// What set off the work that is being waited for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    Input,
    /// Input that the documents are not tracking, so every request that begins is waited for.
    UntrackedInput,
    /// A navigation or a closing that we asked for. A `beforeunload` dialog yields to it.
    Leaving,
}

/// State of the action in progress, from its input until the page settles.
struct InProgress {
    cause: Cause,
    /// The tab that takes the input, whichever becomes current meanwhile.
    tab: Option<TargetId>,
    interrupted: bool,
    failed_requests: usize,
    page_errors: usize,
}

/// What came of the last action, apart from its notices.
#[derive(Default)]
struct Effects {
    chooser: Option<FileChooserOpened>,
    /// The action changed how its target looks.
    restyled: bool,
    /// The browser's own validation turned a field down.
    rejected: bool,
    /// The last thing that the action sent, in words, if no notice speaks of it.
    sent: Option<String>,
}

#[derive(Default)]
pub struct Activity {
    in_progress: Option<InProgress>,
    effects: Effects,
    last_target: Option<Key>,
    /// The field that a fill left focused.
    filled_field: Option<Key>,
    /// The tabs that the current request has sent input to.
    given_input: HashSet<TargetId>,
    touched: bool,
    settled: bool,
}

/// From here until [`Activity::end`], what Chrome reports is taken to be the action's doing.
pub fn begin(tabs: &mut Tabs, cause: Cause) {
    tabs.drain();
    front_tab::ask_before_action(tabs);
    tabs.requests.clear_causes();
    tabs.downloads.clear_causes();
    tabs.targets.clear_causes();
    tabs.activity.effects = Effects::default();
    tabs.notices.begin_action();
    tabs.activity.in_progress = Some(InProgress::new(cause, tabs.current_id()));
}

impl InProgress {
    fn new(cause: Cause, tab: Option<TargetId>) -> Self {
        Self { cause, tab, interrupted: false, failed_requests: 0, page_errors: 0 }
    }
}

impl Activity {
    /// Takes the last action up again, with all that it had caused.
    pub fn resume(&mut self, tab: Option<TargetId>) {
        self.in_progress = Some(InProgress::new(Cause::Input, tab));
    }

    /// How many failures and file choosers the action in progress has met.
    pub fn count_effects(&self) -> usize {
        let failures = self.in_progress.as_ref().map(|it| it.failed_requests + it.page_errors);
        failures.unwrap_or(0) + usize::from(self.opened_chooser())
    }

    pub fn end(&mut self) {
        self.in_progress = None;
    }

    pub fn is_in_progress(&self) -> bool {
        self.in_progress.is_some()
    }

    pub fn cause(&self) -> Option<Cause> {
        self.in_progress.as_ref().map(|action| action.cause)
    }

    pub fn is_leaving(&self) -> bool {
        self.cause() == Some(Cause::Leaving)
    }

    /// The tab in which the action in progress began.
    pub fn tab(&self) -> Option<&TargetId> {
        self.in_progress.as_ref()?.tab.as_ref()
    }

    /// The watchdog has stopped a script of the page.
    pub fn note_interruption(&mut self) {
        if let Some(action) = &mut self.in_progress {
            action.interrupted = true;
        }
    }

    pub fn was_interrupted(&self) -> bool {
        self.in_progress.as_ref().is_some_and(|action| action.interrupted)
    }

    /// Counts one more, and gives the count for the action in progress.
    pub fn count_failed_request(&mut self) -> Option<usize> {
        let action = self.in_progress.as_mut()?;
        action.failed_requests += 1;
        Some(action.failed_requests)
    }

    /// Counts one more, and gives the count for the action in progress.
    pub fn count_page_error(&mut self) -> Option<usize> {
        let action = self.in_progress.as_mut()?;
        action.page_errors += 1;
        Some(action.page_errors)
    }

    pub fn begin_request(&mut self) {
        self.given_input.clear();
    }

    pub fn note_input(&mut self, tab: &TargetId, target: Option<Key>) {
        self.touched = true;
        self.last_target = target;
        self.given_input.insert(tab.clone());
    }

    /// Whether the current request has sent input to the tab. Asking clears it.
    pub fn take_given_input(&mut self, tab: &TargetId) -> bool {
        self.given_input.remove(tab)
    }

    pub fn last_target(&self) -> Option<Key> {
        self.last_target
    }

    pub fn set_last_target(&mut self, target: Option<Key>) {
        self.last_target = target;
    }

    pub fn filled_field(&self) -> Option<Key> {
        self.filled_field
    }

    pub fn set_filled_field(&mut self, field: Option<Key>) {
        self.filled_field = field;
    }

    pub fn note_chooser(&mut self, chooser: FileChooserOpened) {
        self.effects.chooser = Some(chooser);
    }

    pub fn opened_chooser(&self) -> bool {
        self.effects.chooser.is_some()
    }

    pub fn take_chooser(&mut self) -> Option<FileChooserOpened> {
        self.effects.chooser.take()
    }

    pub fn note_restyled(&mut self) {
        self.effects.restyled = true;
    }

    pub fn take_restyled(&mut self) -> bool {
        std::mem::take(&mut self.effects.restyled)
    }

    pub fn set_sent(&mut self, sent: Option<String>) {
        self.effects.sent = sent;
    }

    pub fn take_sent(&mut self) -> Option<String> {
        self.effects.sent.take()
    }

    pub fn note_rejected(&mut self) {
        self.effects.rejected = true;
    }

    pub fn was_rejected(&self) -> bool {
        self.effects.rejected
    }

    /// Notes that cookies or storage may have changed: by input, a page load or JavaScript.
    pub fn touch(&mut self) {
        self.touched = true;
    }

    pub fn take_touched(&mut self) -> bool {
        std::mem::take(&mut self.touched)
    }

    /// Records whether the action ended with nothing left running.
    pub fn set_settled(&mut self, settled: bool) {
        self.settled = settled;
    }

    pub fn take_settled(&mut self) -> bool {
        std::mem::take(&mut self.settled)
    }
}
