//! Waits for exactly what an action caused, in every frame.
//!
//! Timers, requests, messages and animations are tracked inside each document (`js/main/tracker.js`,
//! `js/settle.js`). Navigations, code, popups and downloads are tracked here, from Chrome's events.

pub mod activity;
pub mod outstanding;
pub mod report;
mod rounds;
pub mod tracking;
pub mod wait;

use self::activity::Cause;
use self::rounds::Rounds;
use super::fault::optional;
use super::notices::brief_url;
use super::read::changes;
use super::runtime::calls;
use super::runtime::documents::{self, DocumentState};
use super::runtime::operations::NO_ARGS;
use super::targets::frame::main_frame_of;
use super::targets::{lifecycle, switch};
use crate::bail;
use crate::base::Result;
use crate::page::{Page, Tabs};
use crate::snapshot::Key;
use std::time::{Duration, Instant};

/// A popup that has asked for no address by then is one that its opener writes into.
const POPUP_GRACE: Duration = Duration::from_millis(300);

/// Waits until Chrome and the documents have finished what the action started, or for the settle
/// timeout, and then reports.
pub fn settle(page: &mut Page, target: Option<Key>) -> Result<()> {
    let timeout = page.tabs.options.settle_timeout;
    let mut rounds = Rounds::new(page.tabs, target, timeout, false);
    run_rounds(page, &mut rounds)?;
    report::report(page, &mut rounds, timeout)
}

/// Goes on waiting for the work that the last action left outstanding.
pub fn resume(page: &mut Page, timeout: Duration) -> Result<()> {
    switch::current_tab(page)?;
    page.tabs.dialogs.check_none_open()?;
    page.tabs.notices.withdraw_outstanding();
    let target = page.tabs.activity.last_target();
    page.tabs.activity.resume(page.tabs.current_id());
    let mut rounds = Rounds::new(page.tabs, target, timeout, true);
    let waited = tracking::resume_in_every_frame(page, target)
        .and_then(|()| run_rounds(page, &mut rounds))
        .and_then(|()| report::report(page, &mut rounds, timeout));
    page.tabs.activity.end();
    waited?;
    if rounds.is_out_of_time() && page.tabs.notices.has_outstanding() {
        let shown = changes::changes(page)?;
        let seconds = timeout.as_secs_f64();
        bail!(
            Timeout,
            "Waited {seconds} s for the last action's work. Since you last looked:\n{shown}"
        );
    }
    Ok(())
}

fn run_rounds(page: &mut Page, rounds: &mut Rounds) -> Result<()> {
    loop {
        calls::wait_until(page, rounds.deadline, |tabs| {
            tabs.is_frozen() || browser_work(tabs, rounds.stragglers_until).is_none()
        })?;
        if page.tabs.is_frozen() {
            return Ok(());
        }
        if rounds.is_out_of_time() {
            rounds.pending.extend(browser_work(page.tabs, rounds.stragglers_until));
            return Ok(());
        }
        show_written_popups(page)?;
        let before = page.tabs.current_id();
        let calm = rounds.run(page)?;
        page.tabs.drain();
        if calm
            && page.tabs.current_id() == before
            && browser_work(page.tabs, rounds.stragglers_until).is_none()
        {
            return Ok(());
        }
    }
}

/// What Chrome is still doing for the action. A new page's frames and late scripts count only until
/// `stragglers_until`.
fn browser_work(tabs: &Tabs, stragglers_until: Instant) -> Option<String> {
    let current = tabs.targets.current_id()?;
    let top = tabs.targets.main_frame(current)?;
    if top.is_loading() {
        return Some(format!(
            "loading {}",
            brief_url(top.navigating().map_or(&top.url, |navigation| &navigation.url))
        ));
    }
    if tabs.borrowed.awaits_popup(&tabs.targets) {
        return Some("a new tab".into());
    }
    for (tab, since) in tabs.targets.tabs().filter_map(|tab| Some((tab, tab.opening_since?))) {
        let frame = tabs.targets.frame(&tab.main_frame());
        if since.elapsed() < POPUP_GRACE
            || frame.is_some_and(|frame| frame.navigating().is_some_and(|to| to.caused))
        {
            return Some("a new tab".into());
        }
    }
    if let Some(download) =
        tabs.downloads.iter().find(|download| download.caused && download.saved.is_none())
    {
        return Some(format!("the download of {}", download.name));
    }
    if top.is_new && Instant::now() >= stragglers_until {
        return None;
    }
    let mut frames = tabs.targets.frames().filter(|frame| frame.tab == *current);
    if frames.any(|frame| {
        frame.navigating().is_some_and(|to| to.caused) || (frame.is_new && frame.parsing)
    }) {
        return Some("a frame that is loading".into());
    }
    let untracked = tabs.activity.cause() == Some(Cause::UntrackedInput);
    let code =
        tabs.requests.iter().find(|request| request.caused && (untracked || request.is_code()));
    code.map(|request| format!("loading {}", brief_url(&request.url)))
}

/// A popup with no address holds a real page once its opener has written into it.
fn show_written_popups(page: &mut Page) -> Result<()> {
    let waiting: Vec<_> = page.tabs.targets.opening_popups().map(|tab| tab.id.clone()).collect();
    for tab in waiting {
        let frame = main_frame_of(&tab);
        if page.tabs.downloads.iter().any(|download| download.frame == frame) {
            lifecycle::close(page.tabs, &tab);
        } else if let Some(document) = documents::frame_document(page, &frame)?
            && optional(page.js::<DocumentState>(document, "pageState", NO_ARGS))?
                .is_some_and(|state| !state.empty)
        {
            lifecycle::show_popup(page.tabs, &tab);
        }
    }
    Ok(())
}
