//! Waits for exactly what an action caused, in every frame, and turns what went wrong into notices.
//!
//! Timers, requests and animations are followed inside each document (`js/tracker.js`,
//! `js/settle.js`). Navigations, code, popups and downloads are followed here, from Chrome's
//! events.

use super::events::brief_url;
use super::fault::{Fault, optional};
use super::frame::{Frame, main_frame_of};
use super::tabs::Following;
use super::world::{NO_ARGS, Running, World};
use super::{Page, Tabs};
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::snapshot::{DocumentId, Item, Key, clean};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// Pages with more frames than this are pages of adverts.
const MOST_FOLLOWED_FRAMES: usize = 16;
/// A popup that has asked for no address by then is one that its opener writes into.
const POPUP_GRACE: Duration = Duration::from_millis(300);
/// How long the frames and late scripts of a page that has loaded may hold it up.
const STRAGGLER_GRACE: Duration = Duration::from_secs(2);
/// Timers beyond this are session limits and the like, not outcomes on their way.
const LONGEST_NOTED_TIMER_MS: f64 = 30_000.0;

#[derive(Serialize)]
struct SettleOrder {
    patience: f64,
    loading: bool,
    untracked: bool,
}

#[derive(Deserialize)]
struct Settled {
    pending: Vec<String>,
    worked: bool,
}

#[derive(Deserialize)]
struct Report {
    alerts: Vec<String>,
    invalid: Vec<Complaint>,
    /// The browser's own validation turned a field down.
    rejected: bool,
    /// Whether the action changed anything in the document.
    changed: bool,
    /// Alerts that came and went unseen.
    missed: Vec<String>,
    restyled: bool,
    streaming: bool,
    looping: bool,
    /// The shortest timer that was too long to wait for, in milliseconds.
    later: f64,
}

#[derive(Deserialize)]
struct Complaint {
    field: Item,
    why: String,
}

impl Tabs {
    /// What Chrome is still doing for the action. Lesser things count only until
    /// `stragglers_until`.
    fn outstanding(&self, stragglers_until: Instant) -> Option<String> {
        let current = self.current.as_ref()?;
        let top = self.frames.get(&main_frame_of(current))?;
        if top.is_loading() {
            return Some(format!(
                "loading {}",
                brief_url(top.navigating().map_or(&top.url, |navigation| &navigation.url))
            ));
        }
        if self.awaits_popup() {
            return Some("a new tab".into());
        }
        for (tab, since) in self.list.iter().filter_map(|tab| Some((tab, tab.arriving?))) {
            let frame = self.frames.get(&tab.main_frame());
            if since.elapsed() < POPUP_GRACE
                || frame.is_some_and(|frame| frame.navigating().is_some_and(|to| to.caused))
            {
                return Some("a new tab".into());
            }
        }
        if let Some(download) =
            self.downloads.iter().find(|download| download.caused && download.saved.is_none())
        {
            return Some(format!("the download of {}", download.name));
        }
        if top.newborn && Instant::now() >= stragglers_until {
            return None;
        }
        let mut frames = self.frames.values().filter(|frame| frame.tab == *current);
        if frames.any(|frame| {
            frame.navigating().is_some_and(|to| to.caused) || (frame.newborn && frame.parsing)
        }) {
            return Some("a frame that is loading".into());
        }
        let blind = self.following.as_ref().is_some_and(|following| following.blind);
        let code =
            self.requests.values().find(|request| request.caused && (blind || request.is_code()));
        code.map(|request| format!("loading {}", brief_url(&request.url)))
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.dialog.is_some() || self.current().is_none_or(|tab| tab.broken.is_some())
    }

    pub(super) fn note_missed_alerts(&mut self, alerts: &[String]) {
        alerts.iter().for_each(|alert| self.notice(format!("Alert, now gone: {}", clean(alert))));
    }

    /// From here on, what Chrome reports is taken to be the action's.
    pub(super) fn follow(&mut self, leaving: bool) {
        self.drain();
        self.note_front();
        self.requests.values_mut().for_each(|request| request.caused = false);
        self.downloads.iter_mut().for_each(|download| download.caused = false);
        for frame in self.frames.values_mut() {
            frame.newborn = false;
            frame.navigation.iter_mut().for_each(|navigation| navigation.caused = false);
        }
        (self.chooser, self.restyled, self.rejected) = (None, false, false);
        self.following =
            Some(Following { leaving, tab: self.current.clone(), ..Following::default() });
    }
}

impl Page<'_> {
    /// Whether the browser's own validation turned a field down during the last action.
    pub fn was_rejected(&self) -> bool {
        self.tabs.rejected
    }

    pub(super) fn begin_following(&mut self, target: Option<Key>) -> Result<()> {
        self.top_document()?;
        self.begin_in_every_frame(target)?;
        self.forewarn_opener()?;
        self.tabs.follow(false);
        Ok(())
    }

    /// A popup may answer its opener and close. What the opener then does is the action's outcome.
    fn forewarn_opener(&mut self) -> Result<()> {
        let Some(opener) = self.tabs.current().and_then(|tab| tab.opener.clone()) else {
            return Ok(());
        };
        let mut running = Vec::new();
        for frame in self.tabs.frames_of(&opener).iter().take(1 + MOST_FOLLOWED_FRAMES) {
            let can_answer =
                |frame: &&Frame| !frame.stalled && self.tabs.awaited_url(&frame.session).is_none();
            let Some(document) =
                self.tabs.frames.get(frame).filter(can_answer).and_then(|it| it.document)
            else {
                continue;
            };
            running.extend(optional(self.start_js(document, "expectAnswer", NO_ARGS))?);
        }
        let patience = Some(after(self.tabs.frame_patience() / 4));
        for running in running {
            optional(self.finish_js::<()>(running, patience))?;
        }
        Ok(())
    }

    pub(super) fn begin_in_every_frame(&mut self, target: Option<Key>) -> Result<()> {
        let node_in =
            |document| [target.filter(|key| key.document == document).map(|key| key.node)];
        self.in_every_frame::<(), _>("beginAction", node_in, Duration::ZERO, target).map(drop)
    }

    /// Lets text into this field and into no other, in any frame, until the action ends.
    pub(super) fn confine_typing(&mut self, field: Key, secret: bool) -> Result<()> {
        let args = |document| ((document == field.document).then_some(field.node), secret);
        self.in_every_frame::<(), _>("beginTyping", args, Duration::ZERO, Some(field)).map(drop)
    }

    /// Runs an operation in the current tab's frames side by side. Only the top document and the
    /// target's are waited for without limit; the others get `allowance` and a little more.
    fn in_every_frame<T: DeserializeOwned, A: Serialize>(
        &mut self,
        operation: &str,
        args: impl Fn(DocumentId) -> A,
        allowance: Duration,
        target: Option<Key>,
    ) -> Result<Vec<(DocumentId, Result<T, Fault>)>> {
        let mut running: Vec<Running> = Vec::new();
        let documents = self.followed_documents(target)?;
        for document in &documents {
            running.extend(optional(self.start_js(*document, operation, args(*document)))?);
        }
        let patience = after(allowance + self.tabs.frame_patience() / 4);
        let mut results = Vec::new();
        for running in running {
            let document = running.document;
            let essential = documents.first() == Some(&document)
                || target.is_some_and(|key| key.document == document);
            let result = self.finish_js(running, (!essential).then_some(patience));
            let frame = self
                .tabs
                .worlds
                .get(&document)
                .and_then(|world| self.tabs.frames.get_mut(&world.frame));
            frame.into_iter().for_each(|frame| frame.stalled |= matches!(result, Err(Fault::Slow)));
            results.push((document, result));
        }
        for (_, result) in &results {
            if let Err(Fault::Error(error)) = result {
                return Err(error.clone());
            }
        }
        Ok(results)
    }

    fn followed_documents(&mut self, target: Option<Key>) -> Result<Vec<DocumentId>> {
        let Some(tab) = self.tabs.current.clone() else { return Ok(Vec::new()) };
        let Some(top) = optional(self.document_in(&main_frame_of(&tab), None))? else {
            return Ok(Vec::new());
        };
        let mut documents = vec![top];
        for frame in self.tabs.frames_of(&tab).iter().skip(1).take(MOST_FOLLOWED_FRAMES) {
            documents.extend(self.frame_document(frame)?);
        }
        let can_answer = |world: &World| self.tabs.awaited_url(&world.session).is_none();
        let targets = target
            .map(|key| key.document)
            .filter(|it| self.tabs.worlds.get(it).is_some_and(can_answer));
        documents.extend(targets.filter(|document| !documents.contains(document)));
        Ok(documents)
    }

    pub(super) fn settle(&mut self, target: Option<Key>) -> Result<()> {
        let deadline = after(self.tabs.options.settle_timeout);
        let stragglers_until = after(STRAGGLER_GRACE);
        let mut pending = Vec::new();
        loop {
            self.wait_until(deadline, |tabs| {
                tabs.is_frozen() || tabs.outstanding(stragglers_until).is_none()
            })?;
            if self.tabs.is_frozen() {
                return Ok(());
            }
            if Instant::now() >= deadline {
                pending.extend(self.tabs.outstanding(stragglers_until));
                break;
            }
            self.admit_written_popups()?;
            let before = self.tabs.current.clone();
            let calm = self.settle_documents(target, deadline, stragglers_until, &mut pending)?;
            self.tabs.drain();
            if calm
                && self.tabs.current == before
                && self.tabs.outstanding(stragglers_until).is_none()
            {
                break;
            }
        }
        if !pending.is_empty() {
            let list: Vec<String> =
                pending.iter().take(3).map(|what| clip(&clean(what), 200)).collect();
            self.tabs.notice(format!(
                "Still pending: {}. The outcome may not be shown yet; wait(text=…) waits for it.",
                list.join("; ")
            ));
        }
        self.tabs.settled = self.report(target)? && pending.is_empty();
        Ok(())
    }

    /// One round over the frames. Says whether it showed that nothing is left to wait for.
    fn settle_documents(
        &mut self,
        target: Option<Key>,
        deadline: Instant,
        stragglers_until: Instant,
        pending: &mut Vec<String>,
    ) -> Result<bool> {
        let documents = self.followed_documents(target)?;
        let is_newborn = |document: &DocumentId| {
            self.tabs
                .worlds
                .get(document)
                .and_then(|world| self.tabs.frames.get(&world.frame))
                .is_some_and(|frame| frame.newborn)
        };
        let newborn: Vec<DocumentId> = documents.iter().copied().filter(is_newborn).collect();
        let top = documents.first().copied();
        let page_is_new = top.is_some_and(|top| newborn.contains(&top));
        let left = |until: Instant| until.min(deadline).saturating_duration_since(Instant::now());
        let untracked = self.tabs.options.untracked;
        let order = |document| {
            let until =
                if page_is_new && Some(document) != top { stragglers_until } else { deadline };
            [SettleOrder {
                patience: left(until).as_secs_f64() * 1000.0,
                loading: newborn.contains(&document),
                untracked,
            }]
        };
        let results = self.in_every_frame::<Settled, _>("settle", order, left(deadline), target)?;
        let several = results.len() > 1;
        let mut calm = !results.is_empty();
        pending.clear();
        for (document, result) in results {
            match result {
                Ok(settled) if page_is_new && Some(document) != top => {
                    calm &= !settled.worked || Instant::now() >= stragglers_until
                }
                Ok(settled) => {
                    // Work in one frame may have sent a message that starts work in another.
                    calm &= !(several && settled.worked && settled.pending.is_empty());
                    pending.extend(settled.pending);
                }
                Err(Fault::Slow) => {}
                Err(_) => calm = false,
            }
        }
        if !calm && !several {
            self.pause(deadline)?;
        }
        Ok(calm)
    }

    /// A popup with no address holds a real page once its opener has written into it.
    fn admit_written_popups(&mut self) -> Result<()> {
        let waiting: Vec<_> = self
            .tabs
            .list
            .iter()
            .filter(|tab| tab.arriving.is_some())
            .map(|tab| tab.id.clone())
            .collect();
        for tab in waiting {
            let frame = main_frame_of(&tab);
            if self.tabs.downloads.iter().any(|download| download.frame == frame) {
                self.tabs.close(&tab);
            } else if let Some(document) = self.frame_document(&frame)?
                && optional(self.js::<super::navigate::State>(document, "pageState", NO_ARGS))?
                    .is_some_and(|state| !state.empty)
            {
                self.tabs.arrive(&tab);
            }
        }
        Ok(())
    }

    /// Says whether the action left nothing running.
    fn report(&mut self, target: Option<Key>) -> Result<bool> {
        let Some(tab) = self.tabs.current() else { return Ok(false) };
        if self.tabs.awaited_url(&tab.session).is_some() {
            return Ok(false);
        }
        let navigated = self.tabs.frames.get(&tab.main_frame()).is_some_and(|frame| frame.newborn);
        // What a page says on arrival is in its first view. After a click it may be the refusal of
        // a form.
        let visiting = self.tabs.is_leaving();
        let reports =
            self.in_every_frame::<Report, _>("endAction", |_| NO_ARGS, Duration::ZERO, target)?;
        let reports: Vec<_> = reports
            .into_iter()
            .filter_map(|(document, report)| Some((document, report.ok()?)))
            .collect();
        let changed = navigated || reports.iter().any(|(_, report)| report.changed);
        let idle = reports
            .iter()
            .all(|(_, report)| !report.looping && !report.streaming && report.later == 0.0);
        for (document, report) in reports {
            for alert in report.alerts.iter().filter(|_| !visiting) {
                self.tabs.notice(format!("Alert: {}", clean(alert)));
            }
            for Complaint { field, why } in report.invalid.iter().filter(|_| !visiting) {
                let field = self.mention(document, field);
                self.tabs.notice(format!(
                    "Invalid: {field}{}{}",
                    if why.is_empty() { "" } else { ": " },
                    clean(why)
                ));
            }
            self.tabs.note_missed_alerts(&report.missed);
            self.tabs.restyled |= report.restyled;
            self.tabs.rejected |= report.rejected && !navigated;
            if report.streaming && changed && !navigated {
                self.tabs.notice(
                    "What the action started is still changing the page. wait(stable=1) waits \
                         for its end.",
                );
            } else if report.looping && !changed {
                self.tabs.notice(
                    "The action started a poll or loop that is still running. wait(text=…) waits \
                     for its outcome.",
                );
            } else if !changed && report.later > 0.0 && report.later <= LONGEST_NOTED_TIMER_MS {
                self.tabs.notice(format!(
                    "The action set a {:.1} s timer, which was not waited for.",
                    report.later / 1000.0
                ));
            }
        }
        Ok(idle)
    }
}
