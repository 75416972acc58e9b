//! The session's tabs and their frames, and which tab is current.

pub mod borrowed;
pub mod events;
pub mod frame;
pub mod front_tab;
pub mod lifecycle;
pub mod switch;
pub mod tab;
pub mod title;

use self::frame::{Frame, main_frame_of};
use self::tab::{Tab, TabFailure};
use crate::cdp::page::FrameId;
use crate::cdp::{SessionId, TargetId};
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

/// A popup that has shown no page by then stays blank, or is filled in by its opener.
const BLANK_POPUP_GRACE: Duration = Duration::from_millis(500);

const MOST_NEW_TAB_URLS: usize = 20;

#[derive(Default)]
pub struct Targets {
    tabs: Vec<Tab>,
    current: Option<TargetId>,
    /// The tab that each CDP session belongs to. A cross-site frame has a session of its own.
    sessions: HashMap<SessionId, TargetId>,
    frames: HashMap<FrameId, Frame>,
    frames_seen: u64,
    /// The top frame of the tab that closed last.
    last_closed: Option<FrameId>,
    /// The tab that we last asked Chrome to close. It lists it for a moment longer.
    closing: Option<TargetId>,
    /// The last few addresses that pages asked to open in a new tab or window.
    new_tab_urls: VecDeque<String>,
}

impl Targets {
    pub fn tabs(&self) -> impl ExactSizeIterator<Item = &Tab> {
        self.tabs.iter()
    }

    pub fn tabs_mut(&mut self) -> impl Iterator<Item = &mut Tab> {
        self.tabs.iter_mut()
    }

    pub fn tab(&self, id: &TargetId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == *id)
    }

    pub fn tab_mut(&mut self, id: &TargetId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == *id)
    }

    pub fn index_of(&self, id: &TargetId) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.id == *id)
    }

    pub fn current_id(&self) -> Option<&TargetId> {
        self.current.as_ref()
    }

    pub fn is_current(&self, id: &TargetId) -> bool {
        self.current.as_ref() == Some(id)
    }

    pub fn current(&self) -> Option<&Tab> {
        self.tab(self.current.as_ref()?)
    }

    pub fn current_mut(&mut self) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| Some(&tab.id) == self.current.as_ref())
    }

    fn make_current(&mut self, id: &TargetId) {
        if let Some(tab) = self.tab_mut(id) {
            tab.opening_since = None;
        }
        self.current = Some(id.clone());
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SessionId> {
        self.sessions.keys()
    }

    pub fn tab_id_of(&self, session: &SessionId) -> Option<&TargetId> {
        self.sessions.get(session)
    }

    /// The popups that hold no page yet, and so have not become current.
    pub fn opening_popups(&self) -> impl Iterator<Item = &Tab> {
        self.tabs.iter().filter(|tab| tab.opening_since.is_some())
    }

    /// Whether a new tab has got to its first page, or is going nowhere.
    pub fn has_opened(&self, id: &TargetId) -> bool {
        let Some(since) = self.tab(id).and_then(|tab| tab.opening_since) else { return true };
        let is_navigating = self.main_frame(id).is_some_and(|top| top.navigating().is_some());
        !is_navigating && since.elapsed() > BLANK_POPUP_GRACE
    }

    /// A popup that has loaded nothing for a while, and is not about to.
    pub fn idle_blank_popup(&self) -> Option<&Tab> {
        self.opening_popups().find(|tab| {
            let is_idle = self.main_frame(&tab.id).is_some_and(|top| !top.is_loading());
            is_idle && self.has_opened(&tab.id)
        })
    }

    pub fn mark_failed(&mut self, id: &TargetId, failure: TabFailure) {
        if let Some(tab) = self.tab_mut(id) {
            tab.failure = Some(failure);
        }
    }

    /// What has cut a tab's work short, in words. An inaccessible page did load, so it is not that.
    pub fn failure_of(&self, id: &TargetId) -> Option<&'static str> {
        match self.tab(id)?.failure? {
            TabFailure::Inaccessible => None,
            failure => Some(failure.what()),
        }
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.values()
    }

    pub fn frame(&self, id: &FrameId) -> Option<&Frame> {
        self.frames.get(id)
    }

    pub fn frame_mut(&mut self, id: &FrameId) -> Option<&mut Frame> {
        self.frames.get_mut(id)
    }

    pub fn main_frame(&self, tab: &TargetId) -> Option<&Frame> {
        self.frames.get(&main_frame_of(tab))
    }

    /// The current tab's main frame.
    pub fn top_frame(&self) -> Option<&Frame> {
        self.main_frame(self.current.as_ref()?)
    }

    /// A tab's frames, the top one first.
    pub fn frames_of(&self, tab: &TargetId) -> Vec<FrameId> {
        let mut frames: Vec<_> =
            self.frames.iter().filter(|(_, frame)| frame.tab == *tab).collect();
        frames.sort_by_key(|(_, frame)| frame.serial);
        frames.into_iter().map(|(id, _)| id.clone()).collect()
    }

    /// Whether the frame is ours, or was the top of the tab that closed last.
    pub fn is_recent_frame(&self, id: &FrameId) -> bool {
        self.frames.contains_key(id) || self.last_closed.as_ref() == Some(id)
    }

    /// Whether showing the current tab's address again would repeat a POST.
    pub fn was_posted(&self) -> bool {
        self.top_frame().is_some_and(|top| top.load.posted)
    }

    /// The address that a tab or a cross-site frame is on its way to. Chrome holds back calls to it
    /// until then.
    pub fn awaited_url(&self, session: &SessionId) -> Option<&str> {
        let is_outside =
            |parent| self.frame(parent).is_none_or(|parent| parent.session != *session);
        let mut own = self.frames().filter(|frame| frame.session == *session);
        let top = own.find(|frame| frame.parent.as_ref().is_none_or(is_outside))?;
        let navigation = top.navigation.as_ref()?;
        navigation.requested.is_none().then_some(&navigation.url)
    }

    /// For the start of an action: no document or navigation so far is its doing.
    pub fn clear_causes(&mut self) {
        for frame in self.frames.values_mut() {
            frame.is_new = false;
            if let Some(navigation) = &mut frame.navigation {
                navigation.caused = false;
            }
        }
    }

    fn note_new_tab_url(&mut self, url: &str) {
        let without_fragment = url.split_once('#').map_or(url, |(before, _)| before);
        self.new_tab_urls.push_front(without_fragment.into());
        self.new_tab_urls.truncate(MOST_NEW_TAB_URLS);
    }

    pub fn asked_for_new_tab(&self, url: &str) -> bool {
        self.new_tab_urls.iter().any(|asked| asked == url)
    }
}
