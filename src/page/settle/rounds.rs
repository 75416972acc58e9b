//! Asking every document of the tab whether the action's work is over.

use super::tracking;
use crate::base::{Result, after};
use crate::page::fault::Fault;
use crate::page::runtime::calls;
use crate::page::{Page, Tabs};
use crate::snapshot::{DocumentId, Key};
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant, SystemTime};

/// How long the frames and late scripts of a page that has loaded may hold it up.
const STRAGGLER_GRACE: Duration = Duration::from_secs(2);

/// `SettleOrder` of `js/settle.js`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SettleOptions {
    /// In milliseconds: for this round, and for the whole wait.
    patience: f64,
    time_left: f64,
    loading: bool,
    untracked: bool,
    resumed: bool,
    pressed: bool,
    shown_at: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settled {
    /// The traced work that is not over.
    pending: Vec<String>,
    /// Traced work began since the last round.
    worked: bool,
    /// Work that cannot be traced is worth waiting for.
    awaited: bool,
    /// The document is new, and shows nothing of its own yet.
    is_shell: bool,
    pressed: bool,
    shown_at: f64,
}

/// One wait for an action's work, and what its rounds have found so far.
pub struct Rounds {
    pub target: Option<Key>,
    pub deadline: Instant,
    /// A new page's frames and late scripts count only until then.
    pub stragglers_until: Instant,
    pub pending: Vec<String>,
    /// The top document is new, and shows nothing of its own yet.
    pub is_shell: bool,
    /// It is `wait()` that goes on with the action.
    resumed: bool,
    /// Something was pressed that should have an outcome, in any frame.
    pressed: bool,
    /// When the action last showed something, in any frame, in milliseconds since 1970.
    shown_at: f64,
    /// How many results outside the documents have been seen, such as dialogs and downloads.
    events: usize,
    notices_before: usize,
}

impl Rounds {
    pub fn new(tabs: &Tabs, target: Option<Key>, timeout: Duration, resumed: bool) -> Self {
        Self {
            target,
            deadline: after(timeout),
            stragglers_until: after(if resumed { timeout } else { STRAGGLER_GRACE }),
            pending: Vec::new(),
            is_shell: false,
            resumed,
            pressed: false,
            shown_at: 0.0,
            events: 0,
            notices_before: tabs.notices.count(),
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Whether a result has come outside the documents.
    pub fn has_seen_events(&self) -> bool {
        self.events > 0
    }

    /// What each document is told.
    pub fn options(
        &self,
        tabs: &Tabs,
        documents: &[DocumentId],
    ) -> impl Fn(DocumentId) -> [SettleOptions; 1] + use<> {
        let new: Vec<DocumentId> =
            documents.iter().copied().filter(|it| is_new(tabs, *it)).collect();
        let new_top = documents.first().copied().filter(|top| new.contains(top));
        let Self { deadline, stragglers_until, resumed, pressed, shown_at, .. } = *self;
        let (untracked, longest_round) = (tabs.options.untracked, tabs.options.settle_timeout);
        move |document| {
            let is_straggler = new_top.is_some_and(|top| top != document);
            let until = if is_straggler { stragglers_until.min(deadline) } else { deadline };
            let left = until.saturating_duration_since(Instant::now());
            [SettleOptions {
                patience: left.min(longest_round).as_secs_f64() * 1000.0,
                time_left: left.as_secs_f64() * 1000.0,
                loading: new.contains(&document),
                untracked,
                resumed,
                pressed,
                shown_at,
            }]
        }
    }

    /// One round over the frames. Says whether it showed that nothing is left to wait for.
    pub fn run(&mut self, page: &mut Page) -> Result<bool> {
        self.count_events(page.tabs);
        let documents = tracking::tracked_documents(page, self.target)?;
        let new_top = documents.first().copied().filter(|top| is_new(page.tabs, *top));
        let options = self.options(page.tabs, &documents);
        let left = self.deadline.saturating_duration_since(Instant::now());
        let results =
            tracking::in_every_frame::<Settled, _>(page, "settle", options, left, self.target)?;
        let several = results.len() > 1;
        let knew_of_press = self.pressed;
        let mut calm = !results.is_empty();
        let mut awaited = false;
        self.pending.clear();
        for (document, result) in results {
            match result {
                Ok(settled) if new_top.is_some_and(|top| top != document) => {
                    let is_over = !settled.worked && !settled.awaited;
                    calm &= is_over || Instant::now() >= self.stragglers_until;
                    awaited |= settled.awaited && Instant::now() < self.stragglers_until;
                }
                Ok(settled) => {
                    // Work in one frame may have sent a message that starts work in another.
                    calm &= !(several && settled.worked && settled.pending.is_empty());
                    awaited |= settled.awaited;
                    self.take_in(settled, new_top == Some(document));
                }
                Err(Fault::Slow) => {}
                Err(_) => calm = false,
            }
        }
        // A frame that did not see the press has not waited for its outcome.
        calm &= !(several && self.pressed && !knew_of_press && self.shown_at == 0.0);
        awaited |= self.resumed && !self.pending.is_empty();
        if awaited || (!calm && !several) {
            calls::pause(page, self.deadline)?;
        }
        Ok(calm && !awaited)
    }

    fn take_in(&mut self, settled: Settled, is_new_top: bool) {
        self.pending.extend(settled.pending);
        self.pressed |= settled.pressed;
        self.shown_at = self.shown_at.max(settled.shown_at);
        if is_new_top {
            self.is_shell = settled.is_shell;
        }
        if self.is_shell {
            // The scripts that are still loading may bring all that the page will show.
            self.stragglers_until = self.stragglers_until.max(after(STRAGGLER_GRACE));
        }
    }

    /// An alert, a download, a new tab or a failure is a result too.
    pub fn count_events(&mut self, tabs: &Tabs) {
        let events = tabs.notices.count() - self.notices_before
            + tabs.activity.count_effects()
            + tabs.downloads.iter().filter(|download| download.caused).count()
            + usize::from(tabs.activity.tab() != tabs.targets.current_id());
        if events > self.events {
            self.events = events;
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            self.shown_at = now.as_secs_f64() * 1000.0;
        }
    }
}

fn is_new(tabs: &Tabs, document: DocumentId) -> bool {
    let frame = tabs.worlds.get(document).and_then(|world| tabs.targets.frame(&world.frame));
    frame.is_some_and(|frame| frame.is_new)
}
