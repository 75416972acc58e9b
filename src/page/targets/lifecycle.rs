//! Setting up a tab or a frame as it appears, and dropping all that belonged to it when it goes.

use super::frame::{BLANK, Frame, main_frame_of};
use super::tab::{Tab, TabFailure};
use crate::cdp::page::{FrameId, SetInterceptFileChooserDialog, SetLifecycleEventsEnabled};
use crate::cdp::runtime::RunIfWaitingForDebugger;
use crate::cdp::target::{CloseTarget, DetachFromTarget, SetAutoAttach};
use crate::cdp::{self, SessionId, TargetId};
use crate::page::Tabs;
use crate::page::emulation;
use crate::page::input::InputState;
use crate::page::logs::tab_log::TabLog;
use crate::page::notices::brief_url;
use crate::page::read::history::ViewHistory;
use crate::page::runtime::{page_scripts, world};
use std::time::Instant;

pub fn add_tab(tabs: &mut Tabs, id: TargetId, session: SessionId, opener: Option<TargetId>) {
    tabs.targets.frames.remove(&main_frame_of(&id));
    place_frame(tabs, &main_frame_of(&id), None, id.clone(), session.clone());
    let viewport = emulation::usual_viewport(tabs);
    if viewport.is_some() || !tabs.emulation.is_default() {
        emulation::apply_viewport(tabs, &session, viewport);
    }
    world::preload_library(tabs, &session, &main_frame_of(&id));
    set_up(tabs, &session, &id);
    tabs.targets.tabs.push(Tab {
        id,
        session,
        opening_since: opener.is_some().then(Instant::now),
        opener,
        failure: None,
        emulates_focus: false,
        viewport,
        input: InputState::default(),
        views: ViewHistory::default(),
        log: TabLog::new(tabs.options.event_entries),
    });
}

/// Prepares a page or an out-of-process frame, and lets it run. A paused target answers nothing, so
/// nothing is awaited.
pub fn set_up(tabs: &mut Tabs, session: &SessionId, tab: &TargetId) {
    tabs.targets.sessions.insert(session.clone(), tab.clone());
    let (link, to) = (&tabs.link, Some(session));
    tabs.interceptor.attach(link, session);
    link.notify(to, &cdp::page::Enable {});
    link.notify(to, &SetLifecycleEventsEnabled { enabled: true });
    let network = cdp::network::Enable {
        max_total_buffer_size: 8 << 20,
        max_resource_buffer_size: 1 << 20,
        max_post_data_size: 1,
    };
    link.notify(to, &network);
    link.notify(to, &cdp::console::Enable {});
    link.notify(to, &cdp::console::EnableLog {});
    let source = &page_scripts::early_source(tabs.worlds.channel(), tabs.options.untracked);
    link.notify(to, &cdp::page::AddScriptOnNewDocument { source });
    if !tabs.options.headed {
        link.notify(to, &SetInterceptFileChooserDialog { enabled: true });
    }
    if tabs.options.webmcp {
        link.notify(to, &cdp::webmcp::Enable {});
    }
    // Chrome pauses workers whether or not the filter names them, so they are attached in order to
    // be let go.
    let children = &["iframe", "worker", "worklet", "service_worker", "shared_worker"];
    link.notify(to, &SetAutoAttach::paused(children));
    emulation::attach(tabs, session);
    tabs.link.notify(to, &RunIfWaitingForDebugger {});
}

/// Records a frame, or that it has moved to another process.
pub fn place_frame<'a>(
    tabs: &'a mut Tabs,
    id: &FrameId,
    parent: Option<FrameId>,
    tab: TargetId,
    session: SessionId,
) -> &'a mut Frame {
    if tabs.targets.frame(id).is_some_and(|frame| frame.session != session) {
        forget_document(tabs, id);
    }
    tabs.targets.frames_seen += 1;
    let serial = tabs.targets.frames_seen;
    let entry = tabs.targets.frames.entry(id.clone());
    let frame = entry.or_insert_with(|| Frame::new(tab, parent, session.clone(), serial));
    frame.session = session;
    frame
}

/// Makes a popup current, now that it holds a page. Any other tab is left alone.
pub fn show_popup(tabs: &mut Tabs, id: &TargetId) {
    if tabs.targets.tab(id).is_none_or(|tab| tab.opening_since.is_none()) {
        return;
    }
    tabs.targets.make_current(id);
    let index = tabs.targets.index_of(id).unwrap_or_default();
    let url = brief_url(tabs.url().unwrap_or(BLANK));
    tabs.notice(format!("A new tab opened and is now current (tab {index}): {url}"));
    if tabs.is_borrowed() && (tabs.network.changes_requests() || !tabs.emulation.is_default()) {
        tabs.notice(
            "In a browser that we did not start, a popup begins to load before the session's \
             emulation, routes, headers and logins reach it. They hold from now on.",
        );
    }
}

/// Closes a tab of ours, or gives an adopted one back.
pub fn close(tabs: &mut Tabs, id: &TargetId) {
    // A tab that was lost may be another session's by now.
    if let Some(tab) = tabs.targets.tab(id)
        && tab.failure != Some(TabFailure::Lost)
    {
        if tabs.link.is_lent(id) {
            tabs.link.notify(None, &DetachFromTarget { session_id: &tab.session });
        } else {
            tabs.link.notify(None, &CloseTarget { target_id: id });
            tabs.targets.closing = Some(id.clone());
        }
    }
    forget_tab(tabs, id);
}

/// If the tab was current, its opener becomes current again, or else the newest tab.
pub fn forget_tab(tabs: &mut Tabs, id: &TargetId) {
    let Some(index) = tabs.targets.index_of(id) else { return };
    let tab = tabs.targets.tabs.remove(index);
    forget_frame(tabs, &tab.main_frame());
    tabs.dialogs.forget_in(&tab.session);
    tabs.screencast.forget_tab(&tab.session);
    crate::page::network::routes::on_tab_gone(tabs, id, None);
    let targets = &mut tabs.targets;
    targets.last_closed = Some(tab.main_frame());
    targets.sessions.retain(|_, owner| owner != id);
    if targets.is_current(id) {
        let opener = tab.opener.filter(|opener| targets.tab(opener).is_some());
        targets.current = opener.or_else(|| targets.tabs.last().map(|tab| tab.id.clone()));
    }
}

pub fn forget_frame(tabs: &mut Tabs, id: &FrameId) {
    forget_document(tabs, id);
    tabs.targets.frames.remove(id);
}

/// Drops all that belonged to a frame's document: its frames, requests, world and refs.
pub fn forget_document(tabs: &mut Tabs, id: &FrameId) {
    let children =
        tabs.targets.frames.iter().filter(|(_, frame)| frame.parent.as_ref() == Some(id));
    let children: Vec<FrameId> = children.map(|(child, _)| child.clone()).collect();
    for child in children {
        forget_frame(tabs, &child);
    }
    tabs.requests.forget_resources_of(id);
    tabs.page_tools.forget_document(id);
    forget_world(tabs, id);
}

pub fn forget_world(tabs: &mut Tabs, id: &FrameId) {
    if let Some(document) = tabs.targets.frame_mut(id).and_then(|frame| frame.document.take()) {
        tabs.worlds.remove(document);
        tabs.refs.forget(|key| key.document == document);
    }
}
