//! Opening, choosing, closing and rebuilding tabs.

use super::frame::{BLANK, main_frame_of};
use super::tab::TabFailure;
use super::{lifecycle, title};
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::cdp::page::GetFrameTree;
use crate::cdp::target::{AttachToTarget, CreateTarget, DetachFromTarget, GetTargets, TargetInfo};
use crate::cdp::{self, TargetId};
use crate::page::files::downloads;
use crate::page::notices::brief_url;
use crate::page::runtime::calls;
use crate::page::settle::activity::{self, Cause};
use crate::page::{Page, emulation, navigate};
use crate::snapshot::clean;
use crate::{bail, refuse};
use std::time::{Duration, Instant};

/// Makes one of the session's tabs current.
pub fn switch_to(page: &mut Page, tab: &TargetId) -> Result<()> {
    match page.tabs.targets.index_of(tab) {
        Some(_) if page.tabs.targets.is_current(tab) => Ok(()),
        Some(index) => use_tab(page, index, false),
        None => {
            refuse!("that page's tab is closed. ctx.pages lists the open ones.")
        }
    }
}

pub fn close_by_id(page: &mut Page, tab: &TargetId) -> Result<()> {
    match page.tabs.targets.index_of(tab) {
        Some(index) => close_tab(page, Some(index)),
        None => Ok(()),
    }
}

pub const MOST_TABS: usize = 50;
/// The tab that ChromeDriver opens in a leased browser, and needs for as long as the lease lasts.
const DRIVERS_TAB: &str = "data:,";

#[derive(Debug, Clone, PartialEq)]
pub struct TabInfo {
    pub url: String,
    pub title: String,
    pub current: bool,
    /// It belongs to another session, or to a person.
    pub foreign: bool,
}

/// The current tab, opened or rebuilt if need be.
pub fn current_tab(page: &mut Page) -> Result<TargetId> {
    replace_broken_tab(page, true)?;
    match page.tabs.current_id() {
        Some(tab) => Ok(tab),
        None => open_tab(page),
    }
}

pub fn replace_broken_tab(page: &mut Page, restore: bool) -> Result<()> {
    let current = page.tabs.targets.current();
    let Some((tab, failure)) = current.and_then(|tab| Some((tab.id.clone(), tab.failure?))) else {
        return Ok(());
    };
    let url = page.tabs.url().unwrap_or(BLANK).to_owned();
    let is_one_time = page.tabs.targets.was_posted() || page.tabs.is_one_time(&url);
    if is_one_time {
        page.tabs.note_skipped_page(&url);
    }
    let index = page.tabs.targets.index_of(&tab).unwrap_or_default();
    let viewport = page.tabs.targets.tab(&tab).and_then(|tab| tab.viewport);
    let successor = open_tab(page)?;
    crate::page::network::routes::on_tab_gone(page.tabs, &tab, Some(&successor));
    if let Some(replacement) = page.tabs.targets.current_mut() {
        replacement.viewport = viewport;
        let session = replacement.session.clone();
        emulation::apply_viewport(page.tabs, &session, viewport);
    }
    page.tabs.targets.tabs[index..].rotate_right(1);
    lifecycle::close(page.tabs, &tab);
    let what = failure.what();
    let reopen = restore
        && matches!(failure, TabFailure::Crashed | TabFailure::Lost)
        && !is_one_time
        && url != BLANK;
    let outcome = match (reopen, is_one_time) {
        (true, _) => "was opened again; what was typed into it is gone, and so are its refs",
        (false, true) => {
            "was replaced by a blank one: a form or a guarded click led to its page, and that is never \
             sent twice"
        }
        (false, false) => "was replaced by a blank one",
    };
    page.notice(format!("The tab at {} {what} and {outcome}.", brief_url(&url)));
    if reopen {
        navigate::goto(page, &url)?;
    }
    // The script's next step would send an empty form, or find on a blank page that what it
    // waits for has gone.
    if restore && page.tabs.activity.take_given_input(&tab) {
        bail!(
            Uncertain,
            "The tab {what} after this call had sent it input, so the call stopped. Check what \
             took effect before you repeat it."
        );
    }
    Ok(())
}

fn open_tab(page: &mut Page) -> Result<TargetId> {
    if own_pages(page)?.len() >= MOST_TABS {
        refuse!(
            "the browser has {MOST_TABS} tabs open, which is the limit. Close some with \
             close_tab()."
        );
    }
    let context = page.tabs.options.context.clone();
    let (browser_context_id, background) = (context.as_ref(), page.tabs.is_borrowed());
    downloads::set_download_folder(page.tabs);
    let id = calls::call_browser(
        page,
        None,
        &CreateTarget { url: BLANK, background, browser_context_id },
    )?
    .target_id;
    if page.tabs.is_borrowed() {
        calls::call_browser(page, None, &AttachToTarget { target_id: &id, flatten: true })?;
    }
    take_tab(page, id)
}

fn take_tab(page: &mut Page, id: TargetId) -> Result<TargetId> {
    let deadline = after(page.tabs.options.settle_timeout);
    let session = loop {
        match page.tabs.link.claim(&id) {
            Some(session) => break session,
            None if Instant::now() < deadline => calls::pause(page, deadline)?,
            None => {
                bail!(Failed, "The browser opened a tab but did not attach to it. Try again.")
            }
        }
    };
    // A tab that one of ours once opened has been added already, as a popup.
    if page.tabs.targets.tab(&id).is_none() {
        lifecycle::add_tab(page.tabs, id.clone(), session.clone(), None);
    }
    page.tabs.targets.make_current(&id);
    // A navigation that overtakes the set-up takes it to a renderer that never had it, and its
    // events are lost.
    page.call(&session, &GetFrameTree {})?;
    emulation::emulate_focus(page, &session)?;
    Ok(id)
}

pub fn all_pages(page: &mut Page) -> Result<Vec<TargetInfo>> {
    let targets = calls::call_browser(page, None, &GetTargets {})?.target_infos;
    Ok(targets.into_iter().filter(|target| target.r#type == "page").collect())
}

/// In a borrowed or leased browser, its owner's tabs are neither counted nor shown.
fn own_pages(page: &mut Page) -> Result<Vec<TargetInfo>> {
    let mut pages = all_pages(page)?;
    let is_owners = |tab: &TargetInfo| page.tabs.is_borrowed() || tab.url == DRIVERS_TAB;
    pages.retain(|tab| !is_owners(tab) || page.tabs.link.is_claimed(&tab.target_id));
    Ok(pages)
}

/// The tabs of other sessions that share this one's cookies, in a steady order.
fn foreign_pages(page: &mut Page) -> Result<Vec<TargetInfo>> {
    let own_jar = page.tabs.options.context.clone();
    let mut pages = own_pages(page)?;
    let jar = own_jar.or_else(|| {
        pages
            .iter()
            .find(|tab| page.tabs.targets.tab(&tab.target_id).is_some())?
            .browser_context_id
            .clone()
    });
    pages.retain(|tab| {
        let is_ours = page.tabs.targets.tab(&tab.target_id).is_some()
            || page.tabs.targets.closing.as_ref() == Some(&tab.target_id);
        !is_ours && tab.browser_context_id == jar && !page.tabs.link.is_hidden(&tab.target_id)
    });
    pages.sort_by(|a, b| a.target_id.0.cmp(&b.target_id.0));
    Ok(pages)
}

/// The session's own tabs, then the others'. Indexes into this list name tabs.
pub fn pages(page: &mut Page) -> Result<Vec<TabInfo>> {
    let current = current_tab(page)?;
    let own = page.tabs.ids();
    let urls = page.tabs.urls();
    let describe = |(id, url): (TargetId, String)| TabInfo {
        url,
        title: title::title_of(page, &id),
        current: id == current,
        foreign: false,
    };
    let mut pages: Vec<TabInfo> = own.into_iter().zip(urls).map(describe).collect();
    let foreign = |tab: TargetInfo| TabInfo {
        url: tab.url,
        title: clip(&clean(&tab.title), 200),
        current: false,
        foreign: true,
    };
    pages.extend(foreign_pages(page)?.into_iter().map(foreign));
    Ok(pages)
}

/// Makes a tab current. Another session's is taken from it only by `force`.
pub fn use_tab(page: &mut Page, index: usize, force: bool) -> Result<()> {
    current_tab(page)?;
    let own = page.tabs.ids();
    if let Some(tab) = own.get(index) {
        page.tabs.targets.make_current(tab);
        return Ok(());
    }
    let Some(tab) = foreign_pages(page)?.into_iter().nth(index - own.len()) else {
        bail!(Usage, "There is no tab {index}. pages() lists them.");
    };
    page.tabs.url_policy.check_takeover(&tab.url)?;
    if !force && page.tabs.link.is_claimed(&tab.target_id) {
        refuse!(
            "tab {index} belongs to another session. use({index}, force=True) takes it from them."
        );
    }
    take_over(page, tab)
}

pub fn take_over(page: &mut Page, tab: TargetInfo) -> Result<()> {
    downloads::set_download_folder(page.tabs);
    // Attaching afresh tells the old owner that its tab is gone, and has Chrome announce the
    // frames to us.
    if let Some(old) = page.tabs.link.session_of(&tab.target_id) {
        calls::call_browser(page, None, &DetachFromTarget { session_id: &old })?;
    }
    calls::call_browser(page, None, &AttachToTarget { target_id: &tab.target_id, flatten: true })?;
    let id = take_tab(page, tab.target_id)?;
    if let Some(top) = page.tabs.targets.frame_mut(&main_frame_of(&id)) {
        top.url = tab.url;
    }
    Ok(())
}

/// Opens a tab and makes it current.
pub fn new_tab(page: &mut Page, url: Option<&str>) -> Result<()> {
    open_tab(page)?;
    if let Some(url) = url {
        navigate::goto(page, url)?;
    }
    Ok(())
}

/// Closes one of the session's tabs; by default the current one.
pub fn close_tab(page: &mut Page, index: Option<usize>) -> Result<()> {
    let tab = match index {
        Some(index) => page.tabs.ids().into_iter().nth(index),
        None => page.tabs.current_id(),
    };
    let Some(tab) = tab else {
        bail!(Usage, "This session has no such tab to close. pages() lists them.")
    };
    if page.tabs.link.is_lent(&tab) {
        lifecycle::close(page.tabs, &tab);
        page.notice("The tab was adopted, so it was given back instead of being closed.");
        return Ok(());
    }
    // Asking first lets the page warn of unsaved changes, and run its last handlers.
    activity::begin(page.tabs, Cause::Leaving);
    if let Some(open) = page.tabs.targets.tab(&tab)
        && !page.tabs.dialogs.is_open()
    {
        page.tabs.link.notify(Some(&open.session), &cdp::page::Close {});
    }
    let waited = calls::wait_until(page, after(Duration::from_secs(1)), |tabs| {
        tabs.targets.tab(&tab).is_none() || tabs.is_frozen()
    });
    lifecycle::close(page.tabs, &tab);
    page.tabs.activity.end();
    page.tabs.activity.touch();
    waited?;
    Ok(())
}

/// Does `work` in a tab of its own, so that what the current one holds survives. Its notices
/// are dropped.
pub fn in_scratch_tab<T>(page: &mut Page, work: impl FnOnce(&mut Page) -> Result<T>) -> Result<T> {
    let kept = page.tabs.ids();
    let current = page.tabs.current_id();
    let dialog = page.tabs.dialogs.replace(None);
    let last_target = page.tabs.activity.last_target();
    let filled_field = page.tabs.activity.filled_field();
    let notices = page.tabs.take_notices();
    let result = open_tab(page).and_then(|_| work(page));
    for scratch in page.tabs.ids().iter().filter(|tab| !kept.contains(tab)) {
        lifecycle::close(page.tabs, scratch);
    }
    page.tabs.targets.current = current.filter(|tab| page.tabs.targets.tab(tab).is_some());
    page.tabs.dialogs.replace(dialog);
    page.tabs.activity.set_last_target(last_target);
    page.tabs.activity.set_filled_field(filled_field);
    page.tabs.take_notices();
    for notice in notices {
        page.notice(notice);
    }
    result
}
