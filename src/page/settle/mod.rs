//! Waits for exactly what an action caused, in every frame.
//!
//! Timers, requests and animations are tracked inside each document (`js/tracker.js`,
//! `js/settle.js`). Navigations, code, popups and downloads are tracked here, from Chrome's events.

pub mod activity;
pub mod report;
pub mod tracking;
pub mod wait;

use self::activity::Cause;
use super::fault::{Fault, optional};
use super::notices::brief_url;
use super::runtime::calls;
use super::runtime::documents::{self, DocumentState};
use super::runtime::operations::NO_ARGS;
use super::targets::frame::main_frame_of;
use super::targets::lifecycle;
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::page::{Page, Tabs};
use crate::snapshot::{DocumentId, Key, clean};
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// A popup that has asked for no address by then is one that its opener writes into.
const POPUP_GRACE: Duration = Duration::from_millis(300);
/// How long the frames and late scripts of a page that has loaded may hold it up.
const STRAGGLER_GRACE: Duration = Duration::from_secs(2);

#[derive(Serialize)]
struct SettleOptions {
    patience: f64,
    loading: bool,
    untracked: bool,
}

#[derive(Deserialize)]
struct Settled {
    pending: Vec<String>,
    worked: bool,
}

/// Waits until Chrome and the documents have finished what the action started, or for the settle
/// timeout, and then reports.
pub fn settle(page: &mut Page, target: Option<Key>) -> Result<()> {
    let deadline = after(page.tabs.options.settle_timeout);
    let stragglers_until = after(STRAGGLER_GRACE);
    let mut pending = Vec::new();
    loop {
        calls::wait_until(page, deadline, |tabs| {
            tabs.is_frozen() || outstanding(tabs, stragglers_until).is_none()
        })?;
        if page.tabs.is_frozen() {
            return Ok(());
        }
        if Instant::now() >= deadline {
            pending.extend(outstanding(page.tabs, stragglers_until));
            break;
        }
        show_written_popups(page)?;
        let before = page.tabs.current_id();
        let calm = settle_documents(page, target, deadline, stragglers_until, &mut pending)?;
        page.tabs.drain();
        if calm
            && page.tabs.current_id() == before
            && outstanding(page.tabs, stragglers_until).is_none()
        {
            break;
        }
    }
    if !pending.is_empty() {
        let list: Vec<String> =
            pending.iter().take(3).map(|what| clip(&clean(what), 200)).collect();
        page.notice(format!(
            "Still pending: {}. The outcome may not be shown yet; wait(text=…) waits for it.",
            list.join("; ")
        ));
    }
    let is_idle = report::report(page, target)?;
    page.tabs.activity.set_settled(is_idle && pending.is_empty());
    Ok(())
}

/// What Chrome is still doing for the action. A new page's frames and late scripts count only until
/// `stragglers_until`.
fn outstanding(tabs: &Tabs, stragglers_until: Instant) -> Option<String> {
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

/// One round over the frames. Says whether it showed that nothing is left to wait for.
fn settle_documents(
    page: &mut Page,
    target: Option<Key>,
    deadline: Instant,
    stragglers_until: Instant,
    pending: &mut Vec<String>,
) -> Result<bool> {
    let documents = tracking::tracked_documents(page, target)?;
    let is_newborn = |document: &DocumentId| {
        page.tabs
            .worlds
            .get(*document)
            .and_then(|world| page.tabs.targets.frame(&world.frame))
            .is_some_and(|frame| frame.is_new)
    };
    let is_new: Vec<DocumentId> = documents.iter().copied().filter(is_newborn).collect();
    let top = documents.first().copied();
    let page_is_new = top.is_some_and(|top| is_new.contains(&top));
    let left = |until: Instant| until.min(deadline).saturating_duration_since(Instant::now());
    let untracked = page.tabs.options.untracked;
    let options = |document| {
        let until = if page_is_new && Some(document) != top { stragglers_until } else { deadline };
        [SettleOptions {
            patience: left(until).as_secs_f64() * 1000.0,
            loading: is_new.contains(&document),
            untracked,
        }]
    };
    let results =
        tracking::in_every_frame::<Settled, _>(page, "settle", options, left(deadline), target)?;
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
        calls::pause(page, deadline)?;
    }
    Ok(calm)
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
