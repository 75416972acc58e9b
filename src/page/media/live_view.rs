//! Shows the current tab to a viewer outside the session's thread, through popups and dialogs.

use super::screencast::{self, Subscription};
use crate::cdp::SessionId;
use crate::cdp::page::ScreencastFrame;
use crate::page::Tabs;
use crate::page::dialog::Dialog;
use crate::page::emulation::{self, ViewportSize};
use crate::page::targets::frame::Frame;
use crate::page::targets::lifecycle;
use std::collections::HashMap;
use std::sync::Arc;

/// Whoever watches a session from outside its thread.
pub trait LiveViewer: Send + Sync {
    fn settings(&self) -> ViewerSettings;
    fn show_state(&self, state: ViewState);
    fn show_frame(&self, frame: ScreencastFrame);
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ViewerSettings {
    pub wants_frames: bool,
    /// A person works the page, so its dialogs are theirs to answer.
    pub has_control: bool,
    /// The person's screen, which the page is laid out for while they have control.
    pub size: Option<ViewportSize>,
    /// The current tab is a scratch one, so the view stays on the tab that it shows.
    pub is_paused: bool,
}

#[derive(Debug, Clone, Default)]
pub struct ViewState {
    pub tab: Option<SessionId>,
    pub url: String,
    pub is_loading: bool,
    pub is_popup: bool,
    /// With the tab that asks, which may be another than the current one.
    pub dialog: Option<(SessionId, Dialog)>,
}

pub struct LiveView {
    viewer: Arc<dyn LiveViewer>,
    /// The tab whose frames the viewer gets.
    watched: Option<(SessionId, Subscription)>,
    /// The tabs that have been given the size of the person's screen instead of their own.
    resized: HashMap<SessionId, ViewportSize>,
}

impl LiveView {
    pub fn is_controlled_by_person(&self) -> bool {
        self.viewer.settings().has_control
    }
}

pub fn set_viewer(tabs: &mut Tabs, viewer: Option<Arc<dyn LiveViewer>>) {
    watch(tabs, None);
    restore_sizes(tabs);
    tabs.live_view =
        viewer.map(|viewer| LiveView { viewer, watched: None, resized: HashMap::new() });
    update(tabs);
}

/// Applies the viewer's settings to the tabs, and tells it their state.
pub fn update(tabs: &mut Tabs) {
    let Some(view) = &tabs.live_view else { return };
    let viewer = view.viewer.clone();
    let settings = viewer.settings();
    if settings.is_paused {
        return;
    }
    if settings.has_control {
        tabs.dialogs.restart_timeout();
        if let Some(popup) = tabs.targets.idle_blank_popup().map(|tab| tab.id.clone()) {
            lifecycle::show_popup(tabs, &popup);
        }
    }
    let state = view_state(tabs);
    watch(tabs, if settings.wants_frames { state.tab.as_ref() } else { None });
    match settings.size {
        Some(size) => resize_watched_tab(tabs, size),
        None => restore_sizes(tabs),
    }
    viewer.show_state(state);
}

fn view_state(tabs: &Tabs) -> ViewState {
    let tab = tabs.targets.current().filter(|tab| tab.failure.is_none());
    let top = tab.and_then(|tab| tabs.targets.main_frame(&tab.id));
    ViewState {
        tab: tab.map(|tab| tab.session.clone()),
        url: tabs.url().unwrap_or_default().to_owned(),
        is_loading: top.is_some_and(Frame::is_loading),
        is_popup: tab.is_some_and(|tab| tab.opener.is_some()),
        dialog: tabs.dialogs.open().map(|open| (open.session.clone(), open.dialog.clone())),
    }
}

/// Moves the viewer's subscription to `tab`.
fn watch(tabs: &mut Tabs, tab: Option<&SessionId>) {
    let Some(view) = &mut tabs.live_view else { return };
    if view.watched.as_ref().map(|(watched, _)| watched) == tab {
        return;
    }
    if let Some((_, subscription)) = view.watched.take() {
        tabs.screencast.unsubscribe(&tabs.link, subscription);
    }
    if let Some(tab) = tab {
        let viewer = view.viewer.clone();
        let handler = Box::new(move |frame: &ScreencastFrame| viewer.show_frame(frame.clone()));
        view.watched = Some((tab.clone(), tabs.screencast.subscribe(&tabs.link, tab, handler)));
    }
    screencast::keep_tabs_drawing(tabs);
}

fn resize_watched_tab(tabs: &mut Tabs, size: ViewportSize) {
    let Some(view) = &mut tabs.live_view else { return };
    let Some((tab, _)) = &view.watched else { return };
    let before = view.resized.insert(tab.clone(), size);
    if before != Some(size) {
        let tab = tab.clone();
        emulation::apply_viewport(tabs, &tab, Some(size));
        tabs.screencast.note_resize(&tab);
    }
}

fn restore_sizes(tabs: &mut Tabs) {
    let Some(view) = &mut tabs.live_view else { return };
    let resized = std::mem::take(&mut view.resized);
    for tab in tabs.targets.tabs() {
        if resized.contains_key(&tab.session) {
            emulation::apply_viewport(tabs, &tab.session, tab.viewport);
        }
    }
}
