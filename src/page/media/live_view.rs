//! Shows the current tab to a viewer outside the session's thread, through popups and dialogs.

use super::screencast::{self, Subscription};
use crate::base::{Error, ErrorKind, Result};
use crate::cdp::dom::BackendNodeId;
use crate::cdp::emulation::{SetDeviceMetricsOverride, SetMagnifiedMetrics, SetVisibleSize};
use crate::cdp::page::{
    FileChooserOpened, FrameId, ScreencastFrame, SetInterceptFileChooserDialog,
};
use crate::cdp::{SessionId, webauthn};
use crate::page::dialog::Dialog;
use crate::page::emulation::{self, ViewportSize};
use crate::page::network::auth::{self, Challenge, ChallengeAnswer};
use crate::page::targets::frame::Frame;
use crate::page::targets::lifecycle;
use crate::page::{Page, Tabs};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// That of the densest phones.
const HIGHEST_DENSITY: f64 = 3.0;
/// More costs too much time on the line.
const MOST_PICTURE_PIXELS: f64 = 5e6;

/// Whoever watches a session from outside its thread.
pub trait LiveViewer: Send + Sync {
    fn settings(&self) -> ViewerSettings;
    fn show_state(&self, state: ViewState);
    fn ask_for_files(&self, request: FileRequest);
    fn take_challenge_answer(&self) -> Option<ChallengeAnswer>;
    fn show_frame(&self, frame: ScreencastFrame);
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ViewerSettings {
    pub wants_frames: bool,
    /// A person works the page, so its dialogs and file choosers are theirs to answer.
    pub has_control: bool,
    /// A person has given input since the agent's step began.
    pub has_new_input: bool,
    /// The page is laid out for this while the person has control.
    pub screen: Option<Screen>,
    /// The current tab is a scratch one, so the view stays on the tab that it shows.
    pub is_paused: bool,
}

/// The room that the tab has on a person's screen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Screen {
    pub size: ViewportSize,
    /// The screen's pixels to a CSS pixel.
    pub density: f64,
}

#[derive(Debug, Clone, Default)]
pub struct ViewState {
    pub tab: Option<SessionId>,
    pub url: String,
    pub is_loading: bool,
    /// The tab waits for a server, and Chrome holds back calls to its page.
    pub is_between_pages: bool,
    pub is_popup: bool,
    /// With the tab that asks, which may be another than the current one.
    pub dialog: Option<(SessionId, Dialog)>,
    pub challenge: Option<Challenge>,
    /// The id and the file name of the session's latest download.
    pub download: Option<(String, String)>,
    pub top_frame: Option<FrameId>,
    /// The session of each of the tab's frames.
    pub frames: HashMap<FrameId, SessionId>,
    /// Names the events that our scripts in the page's world answer.
    pub channel: String,
}

/// A file chooser that the page has opened.
#[derive(Debug, Clone)]
pub struct FileRequest {
    pub session: SessionId,
    pub frame: FrameId,
    /// `None` for the File System Access API, which no protocol client can answer.
    pub input: Option<BackendNodeId>,
    pub takes_several: bool,
}

pub struct LiveView {
    viewer: Arc<dyn LiveViewer>,
    /// The tab whose frames the viewer gets.
    watched: Option<(SessionId, Subscription)>,
    /// The tabs that have been given the size of the person's screen instead of their own.
    resized: HashMap<SessionId, Screen>,
    /// In a browser with a window, the tabs and frames whose file choosers come to the viewer.
    choosers_diverted: HashSet<SessionId>,
    /// On an untracked site, the tabs and frames that open no passkey prompt.
    passkeys_muted: HashSet<SessionId>,
}

impl LiveView {
    pub fn is_controlled_by_person(&self) -> bool {
        self.viewer.settings().has_control
    }
}

pub fn set_viewer(tabs: &mut Tabs, viewer: Option<Arc<dyn LiveViewer>>) {
    watch(tabs, None);
    restore_sizes(tabs);
    divert_choosers(tabs, false);
    mute_passkeys(tabs, false);
    auth::hold_challenges(tabs, false);
    tabs.live_view = viewer.map(|viewer| LiveView {
        viewer,
        watched: None,
        resized: HashMap::new(),
        choosers_diverted: HashSet::new(),
        passkeys_muted: HashSet::new(),
    });
    update(tabs);
}

/// Applies the viewer's settings to the tabs, and tells it their state.
pub fn update(tabs: &mut Tabs) {
    let Some(view) = &tabs.live_view else { return };
    let viewer = view.viewer.clone();
    let settings = viewer.settings();
    // A login check must not wait for an answer from the person.
    auth::hold_challenges(tabs, settings.has_control && !settings.is_paused);
    if let Some(answer) = viewer.take_challenge_answer() {
        auth::answer_challenge(tabs, &answer);
    }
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
    match settings.screen {
        Some(screen) => resize_watched_tab(tabs, screen),
        None => restore_sizes(tabs),
    }
    divert_choosers(tabs, settings.has_control);
    mute_passkeys(tabs, settings.has_control && tabs.options.untracked);
    viewer.show_state(state);
}

pub fn on_chooser(tabs: &Tabs, session: &SessionId, chooser: &FileChooserOpened) {
    if let Some(view) = tabs.live_view.as_ref().filter(|view| view.is_controlled_by_person()) {
        view.viewer.ask_for_files(FileRequest {
            session: session.clone(),
            frame: chooser.frame_id.clone(),
            input: chooser.backend_node_id,
            takes_several: chooser.mode == "selectMultiple",
        });
    }
}

/// An action may wait for its target, and must not then find it in a page that a person went to.
pub fn check_undisturbed(page: &mut Page) -> Result<()> {
    match &page.tabs.live_view {
        Some(view) if view.viewer.settings().has_new_input => Err(interruption(page)),
        _ => check_seen(page),
    }
}

/// Fails if the request was written before a person changed the page.
pub fn check_seen(page: &mut Page) -> Result<()> {
    if page.tabs.is_page_unseen { Err(interruption(page)) } else { Ok(()) }
}

pub fn interruption(page: &mut Page) -> Error {
    let shown = page.changes().unwrap_or_else(|cause| format!("(The page was not read. {cause})"));
    ErrorKind::Interrupted.error(format!(
        "A person used the page through the live view, so it may not be the one that this step \
         was meant for. The step did not run, nor any after it. Since you last looked:\n{shown}"
    ))
}

fn view_state(tabs: &Tabs) -> ViewState {
    let tab = tabs.targets.current().filter(|tab| tab.failure.is_none());
    let top = tab.and_then(|tab| tabs.targets.main_frame(&tab.id));
    let frames = tab.into_iter().flat_map(|tab| tabs.targets.frames_of(&tab.id));
    let with_session = |id| Some((tabs.targets.frame(&id)?.session.clone(), id));
    ViewState {
        tab: tab.map(|tab| tab.session.clone()),
        url: tabs.url().unwrap_or_default().to_owned(),
        is_loading: top.is_some_and(Frame::is_loading),
        is_between_pages: tab.is_some_and(|tab| tabs.targets.awaited_url(&tab.session).is_some()),
        is_popup: tab.is_some_and(|tab| tab.opener.is_some()),
        dialog: tabs.dialogs.open().map(|open| (open.session.clone(), open.dialog.clone())),
        challenge: auth::held_challenge(tabs).cloned(),
        download: tabs.downloads.iter().last().map(|it| (it.guid.clone(), it.name.clone())),
        top_frame: tab.map(|tab| tab.main_frame()),
        frames: frames.filter_map(with_session).map(|(session, id)| (id, session)).collect(),
        channel: tabs.worlds.channel().to_owned(),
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

fn resize_watched_tab(tabs: &mut Tabs, screen: Screen) {
    let Some(view) = &mut tabs.live_view else { return };
    let Some((tab, _)) = &view.watched else { return };
    if view.resized.insert(tab.clone(), screen) == Some(screen) {
        return;
    }
    // A screencast ignores an emulated pixel ratio, so the page is magnified instead. A window has
    // the density of its own display.
    let ViewportSize { width, height } = screen.size;
    let affordable = (MOST_PICTURE_PIXELS / f64::from(width * height)).sqrt();
    let wanted = if tabs.options.headed { 1.0 } else { screen.density };
    let scale = wanted.min(affordable).clamp(1.0, HIGHEST_DENSITY);
    let is_magnified = scale > 1.0;
    let metrics =
        SetDeviceMetricsOverride { width, height, device_scale_factor: 0.0, mobile: false };
    let magnified = SetMagnifiedMetrics { metrics, scale, dont_set_visible_size: is_magnified };
    tabs.link.notify(Some(tab), &magnified);
    if is_magnified {
        let [width, height] = [width, height].map(|side| (f64::from(side) * scale).round() as u32);
        tabs.link.notify(Some(tab), &SetVisibleSize { width, height });
    }
    tabs.screencast.note_resize(tab);
}

/// Without a window, every file chooser comes to us already.
fn divert_choosers(tabs: &mut Tabs, enabled: bool) {
    let Some(view) = tabs.live_view.as_mut().filter(|_| tabs.options.headed) else { return };
    for session in tabs.targets.sessions() {
        if mark(&mut view.choosers_diverted, session, enabled) {
            tabs.link.notify(Some(session), &SetInterceptFileChooserDialog { enabled });
        }
    }
}

/// An untracked page has no script of ours to cancel a passkey prompt, under which it would take no
/// input.
fn mute_passkeys(tabs: &mut Tabs, is_muted: bool) {
    let Some(view) = &mut tabs.live_view else { return };
    for session in tabs.targets.sessions() {
        match mark(&mut view.passkeys_muted, session, is_muted) {
            true if is_muted => tabs.link.notify(Some(session), &webauthn::Enable {}),
            true => tabs.link.notify(Some(session), &webauthn::Disable {}),
            false => {}
        }
    }
}

/// Says whether that is a change.
fn mark(marked: &mut HashSet<SessionId>, session: &SessionId, is_on: bool) -> bool {
    if is_on { marked.insert(session.clone()) } else { marked.remove(session) }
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
