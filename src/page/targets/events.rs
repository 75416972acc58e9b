//! Applies Chrome's events about tabs and frames, and hands every other event to its part.

use super::frame::{BLANK, LoadResult, Navigation, main_frame_of};
use super::switch::MOST_TABS;
use super::tab::TabFailure;
use super::{borrowed, lifecycle};
use crate::cdp::page::{FrameId, FrameNavigated};
use crate::cdp::runtime::RunIfWaitingForDebugger;
use crate::cdp::target::{AttachedToTarget, CloseTarget};
use crate::cdp::{self, Event, SessionId, TargetId};
use crate::page::action::tool;
use crate::page::files::downloads;
use crate::page::media::live_view;
use crate::page::network::{interceptor, requests, url_policy};
use crate::page::notices::brief_url;
use crate::page::read::pdf;
use crate::page::{Tabs, dialog, emulation};
use std::time::Instant;

pub fn apply(tabs: &mut Tabs, session: Option<SessionId>, event: Event) {
    match (event, session) {
        (Event::Attached(attached), parent) => on_attached(tabs, attached, parent),
        (Event::Detached(detached), _) => {
            on_detached(tabs, &detached.session_id);
            emulation::on_detached(tabs);
        }
        (Event::DownloadWillBegin(began), _) => downloads::on_begin(tabs, began),
        (Event::DownloadProgress(progress), _) => downloads::on_progress(tabs, &progress),
        (event, Some(session)) => {
            if let Some(tab) = tabs.targets.tab_id_of(&session).cloned() {
                apply_in_tab(tabs, tab, session, event);
            }
        }
        (_, None) => {}
    }
}

fn apply_in_tab(tabs: &mut Tabs, tab: TargetId, session: SessionId, event: Event) {
    match event {
        Event::FrameAttached(new) => {
            lifecycle::place_frame(tabs, &new.frame_id, Some(new.parent_frame_id), tab, session);
        }
        Event::FrameDetached(gone) if gone.reason == "swap" => {
            on_swapped_out(tabs, &gone.frame_id, &session)
        }
        Event::FrameDetached(gone) => lifecycle::forget_frame(tabs, &gone.frame_id),
        Event::FrameRequestedNavigation(asked) if asked.disposition == "currentTab" => {
            on_navigation_began(tabs, &asked.frame_id, asked.url, Some(Instant::now()));
        }
        Event::FrameRequestedNavigation(asked) => tabs.targets.note_new_tab_url(&asked.url),
        Event::FrameStartedNavigating(began) => {
            on_navigation_began(tabs, &began.frame_id, began.url, None)
        }
        Event::FrameNavigated(committed) => on_committed(tabs, committed, tab, session),
        // `document.open()` has wiped out our listeners.
        Event::DocumentOpened(opened) => lifecycle::forget_world(tabs, &opened.frame.id),
        Event::NavigatedWithinDocument(moved) => {
            if let Some(frame) = tabs.targets.frame_mut(&moved.frame_id) {
                frame.navigation.take_if(|navigation| navigation.url == moved.url);
                if frame.parent.is_none() && frame.url != moved.url {
                    tabs.one_time.note_visit(&moved.url);
                }
                frame.url = moved.url;
                frame.moves += 1;
            }
        }
        Event::Lifecycle(stage) if stage.name == "DOMContentLoaded" => {
            if let Some(frame) = tabs.targets.frame_mut(&stage.frame_id) {
                frame.parsing = false;
            }
        }
        Event::FrameStoppedLoading(stopped) => on_stopped_loading(tabs, &stopped.frame_id),
        Event::Crashed(_) => on_crashed(tabs, &tab, &session),
        Event::RequestPaused(paused) => interceptor::on_paused(tabs, &tab, &session, &paused),
        Event::RequestWillBeSent(request) => {
            emulation::permissions::on_request(tabs, &tab, &request);
            requests::on_begin(tabs, request);
        }
        Event::ResponseReceived(got) => {
            requests::on_response(tabs, &got.request_id, got.response.status)
        }
        Event::LoadingFinished(finished) => tabs.requests.finish(&finished.request_id),
        Event::LoadingFailed(failed) => {
            requests::on_failure(tabs, &failed.request_id, failed.error_text, failed.canceled);
        }
        Event::DialogOpening(opening) => dialog::on_opening(tabs, session, opening),
        Event::DialogClosed(_) => tabs.dialogs.forget_in(&session),
        Event::FileChooserOpened(chooser) => {
            live_view::on_chooser(tabs, &session, &chooser);
            tabs.activity.note_chooser(chooser);
        }
        Event::DragIntercepted(drag) => {
            if let Some(tab) = tabs.targets.tab_mut(&tab) {
                tab.input.begin_drag(drag.data);
            }
        }
        Event::ToolsAdded(_) | Event::ToolsRemoved(_) | Event::ToolResponded(_) => {
            tool::on_event(tabs, &tab, event)
        }
        Event::ScreencastFrame(frame) => tabs.screencast.on_frame(&tabs.link, &session, &frame),
        _ => {}
    }
}

fn on_attached(tabs: &mut Tabs, attached: AttachedToTarget, parent: Option<SessionId>) {
    let (session, info) = (attached.session_id, attached.target_info);
    let owner = parent.and_then(|parent| tabs.targets.tab_id_of(&parent).cloned());
    if let Some(tab) = owner
        && info.r#type == "iframe"
    {
        lifecycle::set_up(tabs, &session, &tab);
        let id = main_frame_of(&info.target_id);
        let frame = lifecycle::place_frame(tabs, &id, info.parent_frame_id, tab, session);
        // The frame is about to commit. A srcdoc frame does so before our set-up and we never hear
        // of it, so its navigation has to lapse by itself.
        if let Some(navigation) = &mut frame.navigation {
            navigation.requested = Some(Instant::now());
        }
    } else if info.r#type != "page" {
        tabs.link.resume_and_detach(&session);
    } else if tabs.targets.tabs().len() >= MOST_TABS {
        tabs.link.notify(Some(&session), &RunIfWaitingForDebugger {});
        tabs.link.notify(None, &CloseTarget { target_id: &info.target_id });
        tabs.notice(format!("A popup was closed: {MOST_TABS} tabs is the limit."));
    } else {
        lifecycle::add_tab(tabs, info.target_id.clone(), session.clone(), info.opener_id);
        if tabs.is_borrowed() {
            borrowed::catch_up(tabs, info.target_id, &session);
        }
    }
}

fn on_detached(tabs: &mut Tabs, session: &SessionId) {
    let Some(id) = tabs.targets.sessions.remove(session) else { return };
    let Some(tab) = tabs.targets.tab(&id).filter(|tab| tab.session == *session) else { return };
    if tab.failure == Some(TabFailure::Inaccessible) {
        return;
    }
    if tab.opener.is_none() && !tabs.activity.is_in_progress() {
        lifecycle::forget_document(tabs, &main_frame_of(&id));
        tabs.dialogs.forget_in(session);
        tabs.targets.mark_failed(&id, TabFailure::Lost);
        return;
    }
    let is_surprise =
        tabs.targets.is_current(&id) && tab.opening_since.is_none() && !tabs.activity.is_leaving();
    lifecycle::forget_tab(tabs, &id);
    if is_surprise {
        let index = tabs.targets.current_id().and_then(|current| tabs.targets.index_of(current));
        tabs.notice(match (index, tabs.url()) {
            (Some(index), Some(url)) => {
                format!("The tab closed. Tab {index} is current again: {}", brief_url(url))
            }
            _ => "The tab closed.".into(),
        });
    }
}

/// A frame has left this session's process, which may say so only after the new process has loaded
/// the next document.
fn on_swapped_out(tabs: &mut Tabs, id: &FrameId, session: &SessionId) {
    if tabs.targets.frame(id).is_some_and(|frame| frame.session == *session) {
        lifecycle::forget_document(tabs, id);
    }
}

fn on_crashed(tabs: &mut Tabs, tab: &TargetId, session: &SessionId) {
    let mut crashed = Vec::new();
    for (id, frame) in &mut tabs.targets.frames {
        if frame.session == *session {
            frame.stalled = true;
            frame.parsing = false;
            crashed.push(id.clone());
        }
    }
    for id in crashed {
        lifecycle::forget_world(tabs, &id);
    }
    if tabs.targets.tab(tab).is_some_and(|tab| tab.session == *session) {
        tabs.targets.mark_failed(tab, TabFailure::Crashed);
    }
}

/// `requested` is set when the page asks to navigate, and `None` when Chrome begins to.
fn on_navigation_began(tabs: &mut Tabs, id: &FrameId, url: String, requested: Option<Instant>) {
    let caused = tabs.activity.is_in_progress();
    let Some(frame) = tabs.targets.frame_mut(id) else { return };
    // Chrome's event may overtake the page's, and must not be overwritten by it.
    let has_begun = frame.navigation.as_ref().is_some_and(|known| known.requested.is_none());
    if url.starts_with("javascript:") || (has_begun && requested.is_some()) {
        return;
    }
    frame.navigation = Some(Navigation { url, requested, load: LoadResult::default(), caused });
}

fn on_committed(tabs: &mut Tabs, committed: FrameNavigated, tab: TargetId, session: SessionId) {
    let cdp::page::Frame { id, parent_id, name, url, url_fragment, mime_type, unreachable_url } =
        committed.frame;
    if parent_id.is_none() && unreachable_url.is_none() {
        url_policy::check_committed(tabs, &session, &url);
    }
    lifecycle::forget_document(tabs, &id);
    let is_new = tabs.activity.is_in_progress();
    let frame = lifecycle::place_frame(tabs, &id, parent_id, tab.clone(), session);
    frame.load = frame.navigation.take().map(|navigation| navigation.load).unwrap_or_default();
    frame.url = unreachable_url.unwrap_or(url + url_fragment.as_deref().unwrap_or_default());
    frame.name = name.unwrap_or_default();
    frame.mime_type = mime_type;
    frame.parsing = committed.r#type != "BackForwardCacheRestore";
    frame.moves += 1;
    frame.is_new = is_new;
    frame.stalled = false;
    frame.interrupts = 0;
    if frame.parent.is_none() {
        let is_blank = frame.url == BLANK;
        tabs.activity.touch();
        report_load(tabs, &id);
        if !is_blank {
            lifecycle::show_popup(tabs, &tab);
        }
    } else if is_worth_a_notice(tabs, &id) {
        report_load(tabs, &id);
    }
    if !tabs.capabilities.reaches_every_page {
        borrowed::mark_if_inaccessible(&mut tabs.targets, &id);
    }
}

/// A child frame's navigation counts when an action caused it, but not when it is part of a page
/// that is loading.
fn is_worth_a_notice(tabs: &Tabs, id: &FrameId) -> bool {
    let Some(frame) = tabs.targets.frame(id) else { return false };
    let page_stays = tabs.targets.main_frame(&frame.tab).is_some_and(|top| !top.is_new);
    frame.parent.is_none() || (tabs.activity.is_in_progress() && page_stays)
}

fn report_load(tabs: &mut Tabs, id: &FrameId) {
    if tabs.emulation.offline && tabs.targets.frame(id).is_some_and(|it| it.load.failure.is_some())
    {
        tabs.notice("The session is offline. emulate(offline=False) ends that.");
    }
    let Some(frame) = tabs.targets.frame(id) else { return };
    let url = brief_url(&frame.url);
    let notice = match (&frame.load.failure, frame.load.status) {
        (_, Some(401)) => format!(
            "HTTP 401 for {url}: the server wants a sign-in. http_auth(user, password) answers a \
             Basic or Digest challenge; then load it again."
        ),
        (_, Some(status @ 400..)) => format!("HTTP {status} for {url}"),
        // A navigation that we asked for fails with an error instead.
        (Some(failure), _) if !tabs.activity.is_leaving() => {
            format!("Could not load {url}: {failure}")
        }
        _ if frame.is_pdf() => {
            let is_in_viewer = !pdf::frames(tabs).contains(id) && frame.parent.is_some();
            if !is_in_viewer {
                tabs.notice(format!("{url} is a PDF."));
            }
            return;
        }
        _ => return,
    };
    tabs.notices.add_complaint(notice, true);
}

fn on_stopped_loading(tabs: &mut Tabs, id: &FrameId) {
    let Some(frame) = tabs.targets.frame_mut(id) else { return };
    frame.parsing = false;
    let Some(abandoned) = frame.navigation.take_if(|navigation| navigation.requested.is_none())
    else {
        return;
    };
    if let Some(status @ (204 | 205)) = abandoned.load.status
        && is_worth_a_notice(tabs, id)
    {
        let url = brief_url(&abandoned.url);
        tabs.notice(format!("HTTP {status} for {url}: no content, so the page stays as it was."));
    }
}
