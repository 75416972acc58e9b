//! Tabs in a browser that is someone else's, and tabs that a person hands over.
//!
//! There we attach only to our own tabs, so Chrome does not pause a popup for us. We wait for the
//! popup, and then ask it what we missed.

use super::frame::{BLANK, main_frame_of};
use super::tab::TabFailure;
use super::{Targets, events, front_tab, switch};
use crate::api::wire::LooseTab;
use crate::bail;
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::cdp::page::{
    FrameId, FrameNavigated, Frames, GetFrameTree, GetNavigationHistory, SetLifecycleEventsEnabled,
};
use crate::cdp::target::TargetInfo;
use crate::cdp::{Event, Link, Reply, SessionId, TargetId, Ticket};
use crate::page::navigate::complete_url;
use crate::page::runtime::calls;
use crate::page::{Page, Tabs, input};
use crate::snapshot::clean;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// A popup that has not come by then was blocked.
const POPUP_PATIENCE: Duration = Duration::from_secs(3);
const ID_CHARS: usize = 8;

#[derive(Default)]
pub struct BorrowedBrowser {
    has_adopted: bool,
    /// Set while a page has asked for a window that we are not attached to yet.
    popup_due: Option<Instant>,
    /// The top frame of the newest popup, which may start a download before we attach.
    newest_popup: Option<FrameId>,
    /// The popups that have been asked where they have got to, by the id of that call.
    catching_up: HashMap<u64, (TargetId, Ticket<Frames>)>,
}

impl BorrowedBrowser {
    pub fn has_adopted(&self) -> bool {
        self.has_adopted
    }

    pub fn is_newest_popup(&self, frame: &FrameId) -> bool {
        self.newest_popup.as_ref() == Some(frame)
    }

    pub fn on_event(&mut self, event: &Event) {
        match event {
            Event::WindowOpen(asked) if asked.user_gesture => {
                self.popup_due = Some(after(POPUP_PATIENCE))
            }
            Event::TargetCreated(new) => {
                self.newest_popup = Some(main_frame_of(&new.target_info.target_id))
            }
            Event::DownloadWillBegin(_) => self.popup_due = None,
            _ => {}
        }
    }

    pub fn awaits_popup(&self, targets: &Targets) -> bool {
        let is_due = self.popup_due.is_some_and(|due| Instant::now() < due);
        is_due || self.catching_up.values().any(|(tab, _)| targets.tab(tab).is_some())
    }

    /// Whether the reply is for [`on_reply`].
    pub fn awaits(&self, reply: &Reply) -> bool {
        self.catching_up.contains_key(&reply.id())
    }
}

/// Asks a popup where it has got to without us. Chrome holds the question back until the popup's
/// page has come.
pub fn catch_up(tabs: &mut Tabs, tab: TargetId, session: &SessionId) {
    let ticket = tabs.link.send(Some(session), &GetFrameTree {});
    // This replays how far the document has loaded.
    tabs.link.notify(Some(session), &SetLifecycleEventsEnabled { enabled: true });
    tabs.borrowed.popup_due = None;
    tabs.borrowed.catching_up.retain(|_, (tab, _)| tabs.targets.tab(tab).is_some());
    tabs.borrowed.catching_up.insert(ticket.id(), (tab, ticket));
}

/// Applies the navigation that a popup made before we were attached.
pub fn on_reply(tabs: &mut Tabs, reply: &Reply) {
    let Some((tab, ticket)) = tabs.borrowed.catching_up.remove(&reply.id()) else { return };
    front_tab::ask_after_popup(tabs);
    let (Ok(frames), Some(known)) = (ticket.read(reply), tabs.targets.main_frame(&tab)) else {
        return;
    };
    let frame = frames.frame_tree.frame;
    if known.moves == 0 && complete_url(&frame.url).is_ok_and(|url| url != BLANK) {
        let missed = Event::FrameNavigated(FrameNavigated { frame, r#type: String::new() });
        let session = known.session.clone();
        events::apply(tabs, Some(session), missed);
    }
}

/// Chrome takes a tab away from an extension when it shows a PDF or a certificate warning.
pub fn mark_if_inaccessible(targets: &mut Targets, committed: &FrameId) {
    let Some(frame) = targets.frame(committed) else { return };
    let failure = frame.load.failure.as_deref().unwrap_or_default();
    let is_certificate_warning = frame.parent.is_none() && failure.starts_with("net::ERR_CERT_");
    if frame.is_pdf() || is_certificate_warning {
        let tab = frame.tab.clone();
        targets.mark_failed(&tab, TabFailure::Inaccessible);
    }
}

/// The current tab, if it is one that we opened and that a dropped connection would leave behind.
pub fn tab_to_find_again(tabs: &Tabs) -> Option<String> {
    let tab = tabs.targets.current_id()?;
    let would_stay = tabs.has_borrowed_cookies() && !tabs.link.is_lent(tab);
    would_stay.then(|| tab.0.clone())
}

/// The tabs that no session owns. The browser's own pages, such as its settings, are not on offer.
pub fn loose_tabs(link: &Link, targets: Vec<TargetInfo>) -> Vec<LooseTab> {
    let describe = |tab: TargetInfo| LooseTab {
        id: short_id(&tab.target_id).into(),
        title: clip(&clean(&tab.title), 200),
        url: clip(&clean(&tab.url), 500),
    };
    let mut tabs: Vec<_> =
        targets.into_iter().filter(|tab| is_loose(link, tab)).map(describe).collect();
    tabs.sort_by(|a, b| (&a.url, &a.id).cmp(&(&b.url, &b.id)));
    tabs
}

fn is_loose(link: &Link, tab: &TargetInfo) -> bool {
    tab.r#type == "page" && !link.is_claimed(&tab.target_id) && complete_url(&tab.url).is_ok()
}

fn short_id(tab: &TargetId) -> &str {
    crate::base::text::prefix(&tab.0, ID_CHARS)
}

/// Whether Chrome has shut us out of the page that the current tab arrived at.
pub fn is_inaccessible(page: &Page) -> bool {
    page.tabs.targets.current().is_some_and(|tab| tab.failure == Some(TabFailure::Inaccessible))
}

/// Makes a tab that no session owns the current one. It is never closed, only given back.
pub fn adopt(page: &mut Page, id: &str) -> Result<()> {
    let mut pages = switch::all_pages(page)?;
    pages.retain(|tab| {
        is_loose(&page.tabs.link, tab) && short_id(&tab.target_id).eq_ignore_ascii_case(id.trim())
    });
    let Ok([tab]) = <[_; 1]>::try_from(pages) else {
        bail!(
            Failed,
            "There is no free tab {id:?}: it has closed, or a session has it. `tabs` lists them."
        );
    };
    page.tabs.url_policy.check_takeover(&tab.url)?;
    page.tabs.borrowed.has_adopted = true;
    page.tabs.link.mark_lent(&tab.target_id);
    resume_in(page, tab)
}

/// Takes up the tab that an earlier worker left open, and says whether it was still there.
pub fn find_tab_again(page: &mut Page, id: &str) -> Result<bool> {
    let left = switch::all_pages(page)?
        .into_iter()
        .find(|tab| tab.target_id.0 == id && is_loose(&page.tabs.link, tab));
    let Some(left) = left else { return Ok(false) };
    resume_in(page, left)?;
    Ok(true)
}

/// We did not see its page arrive, so only its history tells whether a reload would send a form
/// again.
fn resume_in(page: &mut Page, tab: TargetInfo) -> Result<()> {
    let top = main_frame_of(&tab.target_id);
    switch::take_over(page, tab)?;
    let session = input::input_session(page)?;
    let history = calls::call_browser(page, Some(&session), &GetNavigationHistory {})?;
    let entry = usize::try_from(history.current_index).ok().and_then(|at| history.entries.get(at));
    let posted = entry.is_some_and(|entry| entry.transition_type == "form_submit");
    if let Some(top) = page.tabs.targets.frame_mut(&top) {
        top.load.posted = posted;
    }
    Ok(())
}
