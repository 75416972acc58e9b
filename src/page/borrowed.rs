//! Tabs in a browser that is someone else's, and tabs that a person hands over.
//!
//! There we attach only to our own tabs. So nothing pauses a popup for us: it is waited for, and
//! caught up with.

use super::frame::{BLANK, Broken, main_frame_of};
use super::{Page, Tabs, complete_url};
use crate::api::wire::LooseTab;
use crate::bail;
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::cdp::page::{
    FrameId, FrameNavigated, Frames, GetFrameTree, GetNavigationHistory, SetLifecycleEventsEnabled,
};
use crate::cdp::target::{ActivateTarget, TargetInfo};
use crate::cdp::{Event, Link, Reply, SessionId, TargetId, Ticket};
use crate::snapshot::clean;
use crate::store::ProviderKind;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// A popup that has not come by then was blocked.
const POPUP_PATIENCE: Duration = Duration::from_secs(3);
const ID_CHARS: usize = 8;

#[derive(Default)]
pub(super) struct LatePopups {
    /// A page has asked for a window, which we are not attached to yet.
    due: Option<Instant>,
    /// The top frame of the latest, which may start a download before we are.
    pub announced: Option<FrameId>,
    catching_up: HashMap<u64, (TargetId, Ticket<Frames>)>,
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

impl Tabs {
    pub(super) fn is_borrowed(&self) -> bool {
        !self.options.provider.is_managed()
    }

    /// Whether the session may reach the cookies of the browser's owner. An adopted tab's popups
    /// have them too.
    pub fn has_borrowed_cookies(&self) -> bool {
        self.is_borrowed() && (self.options.context.is_none() || self.has_adopted)
    }

    /// A network or an extension lies in between, and its delay must not pass for a frame that
    /// hangs.
    pub(super) fn frame_patience(&self) -> Duration {
        super::capture::FRAME_PATIENCE * if self.is_borrowed() { 4 } else { 1 }
    }

    /// The current tab, if it is one that we opened and that a dropped connection would leave
    /// behind.
    pub fn tab_to_find_again(&self) -> Option<String> {
        let tab = self
            .current
            .as_ref()
            .filter(|tab| self.has_borrowed_cookies() && !self.link.is_lent(tab))?;
        Some(tab.0.clone())
    }

    pub(super) fn is_through_extension(&self) -> bool {
        self.options.provider == ProviderKind::Extension
    }

    /// Chrome shows a PDF in an extension of its own, and takes a tab that holds one away from
    /// ours.
    pub(super) fn seal_if_barred(&mut self, committed: &FrameId) {
        let Some(frame) = self.frames.get(committed).filter(|_| self.is_through_extension()) else {
            return;
        };
        let failure = frame.answer.failure.as_deref().filter(|_| frame.parent.is_none());
        if frame.is_pdf() || failure.is_some_and(|failure| failure.starts_with("net::ERR_CERT_")) {
            let tab = frame.tab.clone();
            self.tab_mut(&tab).into_iter().for_each(|tab| tab.broken = Some(Broken::Sealed));
        }
    }

    pub fn bring_to_front(&self) {
        self.current
            .iter()
            .for_each(|target_id| self.link.notify(None, &ActivateTarget { target_id }));
    }

    pub(super) fn watch_for_popups(&mut self, event: &Event) {
        match event {
            _ if !self.is_borrowed() => {}
            Event::WindowOpen(asked) if asked.user_gesture => {
                self.late_popups.due = Some(after(POPUP_PATIENCE))
            }
            Event::TargetCreated(new) => {
                self.late_popups.announced = Some(main_frame_of(&new.target_info.target_id))
            }
            Event::DownloadWillBegin(_) => self.late_popups.due = None,
            _ => {}
        }
    }

    pub(super) fn awaits_popup(&self) -> bool {
        let is_due = self.late_popups.due.is_some_and(|due| Instant::now() < due);
        is_due || self.late_popups.catching_up.values().any(|(tab, _)| self.tab(tab).is_some())
    }

    /// Asks a popup where it has got to without us. Chrome holds the question back until its page
    /// has come.
    pub(super) fn catch_up(&mut self, tab: TargetId, session: &SessionId) {
        if self.is_borrowed() {
            let ticket = self.link.send(Some(session), &GetFrameTree {});
            // This replays how far the document has loaded.
            self.link.notify(Some(session), &SetLifecycleEventsEnabled { enabled: true });
            self.late_popups.due = None;
            self.late_popups
                .catching_up
                .retain(|_, (tab, _)| self.list.iter().any(|open| open.id == *tab));
            self.late_popups.catching_up.insert(ticket.id(), (tab, ticket));
        }
    }

    /// Gives back a reply that is not for [`Tabs::catch_up`].
    pub(super) fn caught_up(&mut self, reply: Reply) -> Option<Reply> {
        let Some((tab, ticket)) = self.late_popups.catching_up.remove(&reply.id()) else {
            return Some(reply);
        };
        self.check_front();
        let frame = ticket.read(&reply).ok()?.frame_tree.frame;
        let known = self.frames.get(&main_frame_of(&tab))?;
        if known.moves == 0 && complete_url(&frame.url).is_ok_and(|url| url != BLANK) {
            let missed = Event::FrameNavigated(FrameNavigated { frame, r#type: String::new() });
            self.apply(Some(known.session.clone()), missed);
        }
        None
    }
}

impl Page<'_> {
    /// Whether Chrome has shut us out of the page that the current tab arrived at.
    pub fn is_sealed(&self) -> bool {
        self.tabs.current().is_some_and(|tab| tab.broken == Some(Broken::Sealed))
    }

    /// Makes a tab that no session owns the current one. It is never closed, only given back.
    pub fn adopt(&mut self, id: &str) -> Result<()> {
        let mut pages = self.all_pages()?;
        pages.retain(|tab| {
            is_loose(&self.tabs.link, tab)
                && short_id(&tab.target_id).eq_ignore_ascii_case(id.trim())
        });
        let Ok([page]) = <[_; 1]>::try_from(pages) else {
            bail!(
                Failed,
                "There is no free tab {id:?}: it has closed, or a session has it. `tabs` lists \
                 them."
            );
        };
        self.tabs.check_taking(&page.url)?;
        self.tabs.has_adopted = true;
        self.tabs.link.mark_lent(&page.target_id);
        self.resume_in(page)
    }

    /// Takes up the tab that an earlier worker left open, and says whether it was still there.
    pub fn find_tab_again(&mut self, id: &str) -> Result<bool> {
        let left = self
            .all_pages()?
            .into_iter()
            .find(|tab| tab.target_id.0 == id && is_loose(&self.tabs.link, tab));
        left.map_or(Ok(false), |page| self.resume_in(page).map(|()| true))
    }

    /// We did not see its page arrive, so only its history tells whether a reload would send a form
    /// again.
    fn resume_in(&mut self, page: TargetInfo) -> Result<()> {
        let top = main_frame_of(&page.target_id);
        self.take_over(page)?;
        let session = self.input_session()?;
        let history = self.call_browser(Some(&session), &GetNavigationHistory {})?;
        let entry =
            usize::try_from(history.current_index).ok().and_then(|at| history.entries.get(at));
        let posted = entry.is_some_and(|entry| entry.transition_type == "form_submit");
        self.tabs.frames.get_mut(&top).into_iter().for_each(|top| top.answer.posted = posted);
        Ok(())
    }
}
