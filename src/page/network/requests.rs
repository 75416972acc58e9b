//! The requests that are still open, and the notices for those that fail.

use crate::base::Origin;
use crate::cdp::network::{RequestId, RequestWillBeSent, ResourceType};
use crate::cdp::page::FrameId;
use crate::page::Tabs;
use crate::page::notices::brief_url;
use crate::page::targets::frame::LoadResult;
use crate::snapshot::clean;
use std::collections::HashMap;

const MOST_FAILED_REQUESTS: usize = 5;
const MOST_OPEN_REQUESTS: usize = 1000;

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
}

impl OpenRequests {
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
    let caused = tabs.activity.is_in_progress();
    // While a page loads, other sites' failures are those of its adverts and analytics.
    let host = |url: &str| Origin::of(url).map(|origin| origin.host().to_owned());
    let watched = caused
        && kind != ResourceType::Stylesheet
        && (!frame.is_new || host(&url) == host(&frame.url));
    let request = Request { frame: frame_id, url, method, kind, caused, watched };
    tabs.requests.by_id.insert(began.request_id, request);
}

pub fn on_response(tabs: &mut Tabs, id: &RequestId, status: u16) {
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
        match navigation_load(tabs, id) {
            Some(load) => load.failure = Some(failure),
            None => report_failure(tabs, id, &failure),
        }
    }
    tabs.requests.finish(id);
}

/// Where the result goes, if the request is for a frame's navigation.
fn navigation_load<'a>(tabs: &'a mut Tabs, id: &RequestId) -> Option<&'a mut LoadResult> {
    let request = tabs.requests.by_id.get(id).filter(|request| request.is_document())?;
    let navigation = tabs.targets.frame_mut(&request.frame)?.navigation.as_mut()?;
    (navigation.url == request.url).then_some(&mut navigation.load)
}

fn report_failure(tabs: &mut Tabs, id: &RequestId, failure: &str) {
    let Some(request) = tabs.requests.by_id.remove(id) else { return };
    if !request.watched || request.is_document() {
        return;
    }
    if tabs.activity.count_failed_request().is_some_and(|count| count > MOST_FAILED_REQUESTS) {
        tabs.notice("More requests failed than are listed.");
        return;
    }
    let (method, url) = (clean(&request.method), brief_url(&request.url));
    tabs.notice(format!("Request failed: {method} {url} ({failure})"));
}
