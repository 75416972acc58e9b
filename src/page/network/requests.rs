//! The requests that are still open, and the notices for those that fail.

use crate::bail;
use crate::base::{Origin, Result};
use crate::cdp::network::{RequestId, RequestWillBeSent, ResourceType};
use crate::cdp::page::FrameId;
use crate::page::Tabs;
use crate::page::notices::brief_url;
use crate::page::targets::frame::LoadResult;
use crate::snapshot::clean;
use std::collections::HashMap;

const MOST_FAILED_REQUESTS: usize = 5;
const MOST_OPEN_REQUESTS: usize = 1000;
/// Chrome's names for the failures that can come after the server has read the request.
const FAILURES_AFTER_SENDING: &[&str] = &[
    "EMPTY_RESPONSE",
    "CONNECTION_RESET",
    "CONNECTION_CLOSED",
    "CONNECTION_ABORTED",
    "TIMED_OUT",
    "NETWORK_CHANGED",
    "INVALID_HTTP_RESPONSE",
    "RESPONSE_HEADERS_",
    "HTTP2_",
    "QUIC_",
];

/// A request whose end matters: a document, code, or data.
pub struct Request {
    pub frame: FrameId,
    pub url: String,
    method: String,
    kind: ResourceType,
    /// It began during the latest action.
    pub caused: bool,
    /// Its failure is worth a notice.
    watched: bool,
    /// It is a navigation, or a write to the page's own host, and no answer has begun.
    awaits_outcome: bool,
    /// It is the action's own write to the page's host, so its failure is the action's.
    is_own_write: bool,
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

#[derive(Default)]
pub struct OpenRequests {
    by_id: HashMap<RequestId, Request>,
    /// Describes a request of the latest action that may have arrived, and got no answer.
    unanswered: Option<String>,
    writes_begun: u64,
}

impl OpenRequests {
    /// How many requests that may change something the pages have made, not counting their loading.
    pub fn writes_begun(&self) -> u64 {
        self.writes_begun
    }

    pub fn iter(&self) -> impl Iterator<Item = &Request> {
        self.by_id.values()
    }

    pub fn finish(&mut self, id: &RequestId) {
        self.by_id.remove(id);
    }

    /// For a document that is gone. The request for the frame's next document stays.
    pub fn forget_resources_of(&mut self, frame: &FrameId) {
        self.by_id.retain(|_, request| request.frame != *frame || request.is_document());
    }

    /// For the start of an action: no request so far is its doing.
    pub fn clear_causes(&mut self) {
        for request in self.by_id.values_mut() {
            request.caused = false;
        }
        self.unanswered = None;
    }

    /// For the end of an action: fails if the server may have acted without saying so.
    pub fn require_answers(&mut self) -> Result<()> {
        if let Some(request) = self.unanswered.take() {
            bail!(
                Uncertain,
                "The input was sent, and {request} got no answer. The server may have acted on it: \
                 check before you repeat it."
            );
        }
        Ok(())
    }
}

pub fn on_begin(tabs: &mut Tabs, began: RequestWillBeSent) {
    // A worker's own script has no loader, and its end is reported to the worker.
    if began.loader_id.is_empty() || tabs.requests.by_id.len() >= MOST_OPEN_REQUESTS {
        return;
    }
    let Some(kind) = began.r#type.filter(|kind| kind.is_code_or_data()) else { return };
    let Some(frame_id) = began.frame_id else { return };
    let Some(frame) = tabs.targets.frame_mut(&frame_id) else { return };
    let (url, method) = (began.request.url, began.request.method);
    if kind == ResourceType::Document
        && let Some(navigation) = &mut frame.navigation
    {
        navigation.load.posted = method == "POST";
        navigation.url.clone_from(&url);
    }
    let is_tabs_document = kind == ResourceType::Document && frame.parent.is_none();
    if is_tabs_document {
        if method == "POST" {
            tabs.one_time.start_collecting();
        }
        tabs.one_time.note_visit(&url);
    }
    let caused = tabs.activity.is_in_progress();
    // While a page loads, other sites' failures are those of its adverts and analytics.
    let host = |url: &str| Origin::of(url).map(|origin| origin.host().to_owned());
    let watched = caused
        && kind != ResourceType::Stylesheet
        && (!frame.is_new || host(&url) == host(&frame.url));
    let is_write = !matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS");
    let is_own_host = host(&url) == host(&frame.url);
    let tab = frame.tab.clone();
    // What a newly loaded page asks for by itself is not the action's own request.
    let page_stays = tabs.targets.main_frame(&tab).is_some_and(|top| !top.is_new);
    let awaits_outcome = is_tabs_document
        || (page_stays && is_write && (is_own_host || kind == ResourceType::Document));
    tabs.requests.writes_begun += u64::from(is_write && (page_stays || is_tabs_document));
    let is_own_write = page_stays && is_write && is_own_host;
    let request = Request {
        frame: frame_id,
        url,
        method,
        kind,
        caused,
        watched,
        awaits_outcome,
        is_own_write,
    };
    tabs.requests.by_id.insert(began.request_id, request);
}

pub fn on_response(tabs: &mut Tabs, id: &RequestId, status: u16) {
    if let Some(request) = tabs.requests.by_id.get_mut(id) {
        request.awaits_outcome = false;
    }
    if let Some(load) = navigation_load(tabs, id) {
        load.status = Some(status);
    } else if status >= 400 {
        report_failure(tabs, id, &format!("HTTP {status}"));
    } else if tabs.requests.by_id.get(id).is_some_and(|request| !request.is_code()) {
        // A response that the page never reads is never reported as finished.
        tabs.requests.finish(id);
    }
}

pub fn on_failure(tabs: &mut Tabs, id: &RequestId, failure: String, cancelled: bool) {
    if !cancelled {
        if !was_mocked(tabs, id) {
            note_if_unanswered(&mut tabs.requests, id, &failure);
        }
        match navigation_load(tabs, id) {
            Some(load) => load.failure = Some(failure),
            None => report_failure(tabs, id, &failure),
        }
    }
    tabs.requests.finish(id);
}

pub fn may_have_arrived(failure: &str) -> bool {
    let name = failure.trim_start_matches("net::ERR_");
    FAILURES_AFTER_SENDING.iter().any(|start| name.starts_with(start))
}

fn was_mocked(tabs: &Tabs, id: &RequestId) -> bool {
    tabs.requests.by_id.get(id).is_some_and(|it| tabs.network.routing.was_mocked(id, &it.url))
}

fn note_if_unanswered(requests: &mut OpenRequests, id: &RequestId, failure: &str) {
    let Some(request) = requests.by_id.get(id) else { return };
    if request.caused && request.awaits_outcome && may_have_arrived(failure) {
        let (method, url) = (clean(&request.method), brief_url(&request.url));
        requests.unanswered = Some(format!("{method} {url} ({failure})"));
    }
}

/// Where the result goes, if the request is for a frame's navigation.
fn navigation_load<'a>(tabs: &'a mut Tabs, id: &RequestId) -> Option<&'a mut LoadResult> {
    let request = tabs.requests.by_id.get(id).filter(|request| request.is_document())?;
    let navigation = tabs.targets.frame_mut(&request.frame)?.navigation.as_mut()?;
    (navigation.url == request.url).then_some(&mut navigation.load)
}

fn report_failure(tabs: &mut Tabs, id: &RequestId, failure: &str) {
    let mocked = if was_mocked(tabs, id) { ", mocked" } else { "" };
    let Some(request) = tabs.requests.by_id.remove(id) else { return };
    if !request.watched || request.is_document() {
        return;
    }
    let (method, url) = (clean(&request.method), brief_url(&request.url));
    let notice = format!("Request failed: {method} {url} ({failure}{mocked})");
    if request.is_own_write {
        tabs.notices.complaints.add(&notice, true);
    }
    if tabs.activity.count_failed_request().is_some_and(|count| count > MOST_FAILED_REQUESTS) {
        tabs.notice("More requests failed than are listed.");
        return;
    }
    tabs.notice(notice);
}
