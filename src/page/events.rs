//! Keeps the picture of tabs, frames and requests true as Chrome's events arrive.

use super::Tabs;
use super::frame::{Answer, BLANK, Broken, Frame, Navigation, main_frame_of};
use super::switch::MOST_TABS;
use crate::base::Origin;
use crate::base::text::clip;
use crate::cdp::network::{RequestId, RequestWillBeSent, ResourceType};
use crate::cdp::page::{self, FrameId};
use crate::cdp::runtime::RunIfWaitingForDebugger;
use crate::cdp::target::{AttachedToTarget, CloseTarget};
use crate::cdp::{Event, SessionId, TargetId};
use crate::snapshot::clean;
use std::time::Instant;

const MOST_FAILED_REQUESTS: usize = 5;
const MOST_OPEN_REQUESTS: usize = 1000;

/// A request whose end matters: a document, code, or data.
pub(super) struct Request {
    pub frame: FrameId,
    pub url: String,
    method: String,
    kind: ResourceType,
    /// It began while the present action was followed.
    pub caused: bool,
    /// Its failure is worth a notice.
    watched: bool,
}

impl Request {
    pub fn is_document(&self) -> bool {
        self.kind == ResourceType::Document
    }

    /// The tracker cannot see these load, and they may bring the code that finishes an action.
    pub fn is_code(&self) -> bool {
        matches!(self.kind, ResourceType::Script | ResourceType::Stylesheet)
    }
}

/// An address fit for a notice: no query, which may hold tokens.
pub(super) fn brief_url(url: &str) -> String {
    clip(&clean(url.split(['?', '#']).next().unwrap_or(url)), 150)
}

impl Tabs {
    pub(super) fn apply(&mut self, session: Option<SessionId>, event: Event) {
        match (event, session) {
            (Event::Attached(attached), parent) => self.attached(attached, parent),
            (Event::Detached(detached), _) => self.detached(&detached.session_id),
            (Event::DownloadWillBegin(download), _) => self.download_began(download),
            (Event::DownloadProgress(progress), _) => self.download_progressed(&progress),
            (event, Some(session)) => {
                if let Some(tab) = self.sessions.get(&session).cloned() {
                    self.apply_in_tab(tab, session, event);
                }
            }
            (_, None) => {}
        }
    }

    fn apply_in_tab(&mut self, tab: TargetId, session: SessionId, event: Event) {
        match event {
            Event::FrameAttached(new) => {
                _ = self.place_frame(&new.frame_id, Some(new.parent_frame_id), tab, session)
            }
            Event::FrameDetached(gone) if gone.reason == "swap" => {
                self.forget_document(&gone.frame_id)
            }
            Event::FrameDetached(gone) => self.forget_frame(&gone.frame_id),
            Event::FrameRequestedNavigation(asked) if asked.disposition == "currentTab" => {
                self.navigation_began(&asked.frame_id, asked.url, Some(Instant::now()));
            }
            Event::FrameStartedNavigating(began) => {
                self.navigation_began(&began.frame_id, began.url, None)
            }
            Event::FrameNavigated(committed) => self.committed(committed, tab, session),
            // `document.open()` has wiped out our listeners.
            Event::DocumentOpened(opened) => self.forget_world(&opened.frame.id),
            Event::NavigatedWithinDocument(moved) => {
                if let Some(frame) = self.frames.get_mut(&moved.frame_id) {
                    frame.navigation.take_if(|navigation| navigation.url == moved.url);
                    frame.url = moved.url;
                    frame.moves += 1;
                }
            }
            Event::Lifecycle(stage) if stage.name == "DOMContentLoaded" => {
                self.frames
                    .get_mut(&stage.frame_id)
                    .into_iter()
                    .for_each(|frame| frame.parsing = false);
            }
            Event::FrameStoppedLoading(stopped) => self.stopped_loading(&stopped.frame_id),
            Event::RequestPaused(paused) => self.request_paused(&tab, &session, &paused),
            Event::RequestWillBeSent(request) => self.request_began(request),
            Event::ResponseReceived(answer) => {
                self.request_answered(&answer.request_id, answer.response.status)
            }
            Event::LoadingFinished(finished) => _ = self.requests.remove(&finished.request_id),
            Event::LoadingFailed(failed) => {
                self.request_failed(&failed.request_id, failed.error_text, failed.canceled)
            }
            Event::DialogOpening(dialog) => self.dialog_opened(session, dialog),
            Event::DialogClosed(_) => _ = self.dialog.take_if(|parked| parked.session == session),
            Event::FileChooserOpened(chooser) => self.chooser = Some(chooser),
            Event::DragIntercepted(drag) => {
                (self.dragged, self.drag_entered) = (Some(drag.data), false)
            }
            Event::ScreencastFrame(frame) => self.pictured(session, frame),
            Event::Crashed(_) => self.crashed(&tab, &session),
            _ => {}
        }
    }

    fn attached(&mut self, attached: AttachedToTarget, parent: Option<SessionId>) {
        let (session, info) = (attached.session_id, attached.target_info);
        match parent.as_ref().and_then(|parent| self.sessions.get(parent).cloned()) {
            Some(tab) if info.r#type == "iframe" => {
                self.set_up(&session, &tab);
                let frame = self.place_frame(
                    &main_frame_of(&info.target_id),
                    info.parent_frame_id,
                    tab,
                    session,
                );
                // It is about to commit. A srcdoc frame does so before our set-up, and we would
                // never hear of it.
                frame
                    .navigation
                    .iter_mut()
                    .for_each(|navigation| navigation.requested = Some(Instant::now()));
            }
            _ if info.r#type != "page" => self.link.resume_and_detach(&session),
            _ if self.list.len() >= MOST_TABS => {
                self.link.notify(Some(&session), &RunIfWaitingForDebugger {});
                self.link.notify(None, &CloseTarget { target_id: &info.target_id });
                self.notice(format!("A popup was closed: {MOST_TABS} tabs is the limit."));
            }
            _ => {
                self.add_tab(info.target_id.clone(), session.clone(), info.opener_id);
                self.catch_up(info.target_id, &session);
            }
        }
    }

    fn detached(&mut self, session: &SessionId) {
        let Some(owner) = self.sessions.remove(session) else { return };
        let Some(tab) = self.tab(&owner).filter(|tab| tab.session == *session) else { return };
        if tab.broken == Some(Broken::Sealed) {
            return;
        }
        if tab.opener.is_none() && self.following.is_none() {
            self.forget_document(&main_frame_of(&owner));
            self.dialog.take_if(|parked| parked.session == *session);
            return self
                .tab_mut(&owner)
                .into_iter()
                .for_each(|tab| tab.broken = Some(Broken::Lost));
        }
        let asked_for = self.is_leaving();
        let was_current =
            self.current.as_ref() == Some(&owner) && tab.arriving.is_none() && !asked_for;
        self.forget_tab(&owner);
        if was_current {
            let index = self.current.as_ref().and_then(|current| self.index_of(current));
            self.notice(match (index, self.url()) {
                (Some(index), Some(url)) => {
                    format!("The tab closed. Tab {index} is current again: {}", brief_url(url))
                }
                _ => "The tab closed.".into(),
            });
        }
    }

    fn crashed(&mut self, tab: &TargetId, session: &SessionId) {
        let frames = self.frames.iter().filter(|(_, frame)| frame.session == *session);
        for id in frames.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.forget_world(&id);
            self.frames
                .get_mut(&id)
                .into_iter()
                .for_each(|frame| (frame.stalled, frame.parsing) = (true, false));
        }
        if let Some(tab) = self.tab_mut(tab).filter(|tab| tab.session == *session) {
            tab.broken = Some(Broken::Crashed);
        }
    }

    /// Records a frame, or that it has moved to another process.
    pub(super) fn place_frame(
        &mut self,
        id: &FrameId,
        parent: Option<FrameId>,
        tab: TargetId,
        session: SessionId,
    ) -> &mut Frame {
        if self.frames.get(id).is_some_and(|frame| frame.session != session) {
            self.forget_document(id);
        }
        let serial = self.next_serial();
        let frame = self
            .frames
            .entry(id.clone())
            .or_insert_with(|| Frame::new(tab, parent, session.clone(), serial));
        frame.session = session;
        frame
    }

    fn navigation_began(&mut self, id: &FrameId, url: String, requested: Option<Instant>) {
        let caused = self.following.is_some();
        if let Some(frame) = self.frames.get_mut(id).filter(|_| !url.starts_with("javascript:")) {
            // The browser's word that it has begun may overtake the page's request.
            if requested.is_none()
                || frame.navigation.as_ref().is_none_or(|under_way| under_way.requested.is_some())
            {
                frame.navigation =
                    Some(Navigation { url, requested, answer: Answer::default(), caused });
            }
        }
    }

    fn committed(&mut self, committed: page::FrameNavigated, tab: TargetId, session: SessionId) {
        let page::Frame { id, parent_id, name, url, url_fragment, mime_type, unreachable_url } =
            committed.frame;
        if parent_id.is_none() && unreachable_url.is_none() {
            self.check_arrival(&session, &url);
        }
        self.forget_document(&id);
        let newborn = self.following.is_some();
        let frame = self.place_frame(&id, parent_id, tab.clone(), session);
        frame.answer =
            frame.navigation.take().map(|navigation| navigation.answer).unwrap_or_default();
        frame.url = unreachable_url.unwrap_or(url + url_fragment.as_deref().unwrap_or_default());
        frame.name = name.unwrap_or_default();
        frame.mime_type = mime_type;
        frame.parsing = committed.r#type != "BackForwardCacheRestore";
        frame.moves += 1;
        (frame.newborn, frame.stalled, frame.interrupts) = (newborn, false, 0);
        if frame.parent.is_none() {
            let is_real = frame.url != BLANK;
            self.touched = true;
            self.report_landing(&id);
            if is_real {
                self.arrive(&tab);
            }
        } else if self.is_worth_a_notice(&id) {
            self.report_landing(&id);
        }
        self.seal_if_barred(&id);
    }

    /// A frame's navigation counts when an action caused it, but not when it is part of a page that
    /// is arriving.
    fn is_worth_a_notice(&self, id: &FrameId) -> bool {
        let Some(frame) = self.frames.get(id) else { return false };
        let page_stays =
            self.frames.get(&main_frame_of(&frame.tab)).is_some_and(|top| !top.newborn);
        frame.parent.is_none() || (self.following.is_some() && page_stays)
    }

    /// Makes a popup current, now that it holds a page.
    pub(super) fn arrive(&mut self, id: &TargetId) {
        if self.tab_mut(id).and_then(|tab| tab.arriving.take()).is_some() {
            self.current = Some(id.clone());
            let (index, url) =
                (self.index_of(id).unwrap_or_default(), brief_url(self.url().unwrap_or(BLANK)));
            self.notice(format!("A new tab opened and is now current (tab {index}): {url}"));
        }
    }

    fn report_landing(&mut self, id: &FrameId) {
        let Some(frame) = self.frames.get(id) else { return };
        let url = brief_url(&frame.url);
        let asked_for = self.is_leaving();
        let notice = match (&frame.answer.failure, frame.answer.status) {
            (_, Some(401)) => format!("HTTP 401 for {url}: the server wants a sign-in."),
            (_, Some(status @ 400..)) => format!("HTTP {status} for {url}"),
            (Some(failure), _) if !asked_for => format!("Could not load {url}: {failure}"),
            _ if frame.is_pdf() => {
                format!("{url} is a PDF, which has no snapshot. download(url) saves it.")
            }
            _ => return,
        };
        self.notice(notice);
    }

    fn stopped_loading(&mut self, id: &FrameId) {
        let Some(frame) = self.frames.get_mut(id) else { return };
        frame.parsing = false;
        let Some(abandoned) = frame.navigation.take_if(|navigation| navigation.requested.is_none())
        else {
            return;
        };
        if let Some(status @ (204 | 205)) =
            abandoned.answer.status.filter(|_| self.is_worth_a_notice(id))
        {
            self.notice(format!(
                "HTTP {status} for {}: no content, so the page stays as it was.",
                brief_url(&abandoned.url)
            ));
        }
    }

    fn request_began(&mut self, began: RequestWillBeSent) {
        // A worker's own script: its end is reported to the worker.
        if began.loader_id.is_empty() {
            return;
        }
        let (Some(kind), Some(id)) =
            (began.r#type.filter(|kind| kind.is_code_or_data()), began.frame_id)
        else {
            return;
        };
        let Some(frame) =
            self.frames.get_mut(&id).filter(|_| self.requests.len() < MOST_OPEN_REQUESTS)
        else {
            return;
        };
        let (url, method) = (began.request.url, began.request.method);
        if let Some(navigation) =
            frame.navigation.as_mut().filter(|_| kind == ResourceType::Document)
        {
            navigation.answer.posted = method == "POST";
            navigation.url.clone_from(&url);
        }
        let caused = self.following.is_some();
        // While a page loads, other sites' failures are those of its adverts and analytics.
        let host = |url: &str| Origin::of(url).map(|origin| origin.host().to_owned());
        let watched = caused
            && kind != ResourceType::Stylesheet
            && (!frame.newborn || host(&url) == host(&frame.url));
        self.requests
            .insert(began.request_id, Request { frame: id, url, method, kind, caused, watched });
    }

    fn navigation_answer(&mut self, id: &RequestId) -> Option<&mut Answer> {
        let request = self.requests.get(id).filter(|request| request.is_document())?;
        let navigation = self.frames.get_mut(&request.frame)?.navigation.as_mut()?;
        (navigation.url == request.url).then_some(&mut navigation.answer)
    }

    fn request_answered(&mut self, id: &RequestId, status: u16) {
        if let Some(answer) = self.navigation_answer(id) {
            answer.status = Some(status);
        } else if status >= 400 {
            self.report_failure(id, &format!("HTTP {status}"));
        } else if self.requests.get(id).is_some_and(|request| !request.is_code()) {
            // A response that the page never reads is never reported as finished.
            self.requests.remove(id);
        }
    }

    fn request_failed(&mut self, id: &RequestId, failure: String, cancelled: bool) {
        match self.navigation_answer(id) {
            _ if cancelled => {}
            Some(answer) => answer.failure = Some(failure),
            None => self.report_failure(id, &failure),
        }
        self.requests.remove(id);
    }

    fn report_failure(&mut self, id: &RequestId, failure: &str) {
        let Some(request) =
            self.requests.remove(id).filter(|request| request.watched && !request.is_document())
        else {
            return;
        };
        if let Some(following) = &mut self.following {
            following.failed_requests += 1;
            if following.failed_requests > MOST_FAILED_REQUESTS {
                return self.notice("More requests failed than are listed.");
            }
        }
        self.notice(format!(
            "Request failed: {} {} ({failure})",
            clean(&request.method),
            brief_url(&request.url)
        ));
    }
}
