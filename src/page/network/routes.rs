//! Taking each paused request through the session's routes, newest first, and then out.

use super::api_client::{ApiClient, ApiRequest};
use super::headers::set_header;
use super::interceptor;
use super::routed::{Decision, MockResponse, RoutedRequest, sent_headers};
use super::settings::origin_of;
use super::url_pattern::UrlPattern;
use crate::base::Result;
use crate::cdp::fetch::{
    ContinueRequest, FailRequest, FulfillRequest, Header, RequestChanges, RequestPaused,
};
use crate::cdp::network::RequestId;
use crate::cdp::{SessionId, TargetId};
use crate::page::Tabs;
use crate::page::notices::brief_url;
use data_encoding::BASE64;
use std::any::Any;
use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

const MOST_REMEMBERED: usize = 1000;

pub type Route = Rc<RouteRule>;

pub struct RouteRule {
    pub pattern: UrlPattern,
    /// `None` for all of the session's tabs.
    pub tab: std::cell::RefCell<Option<TargetId>>,
    /// The route ends after so many hits.
    pub times: Option<u32>,
    pub hits: Cell<u32>,
    pub answer: Box<dyn RouteAnswer>,
}

/// It is called while an event is applied, in the middle of any wait or between requests.
pub trait RouteAnswer: Any {
    fn fits(&self, pattern: &UrlPattern, url: &str) -> Result<bool>;

    /// It should call [`RoutedRequest::decide`]. Until something does, the request waits.
    fn answer(&self, request: &Rc<RoutedRequest>) -> Result<()>;

    /// For the list of routes.
    fn describe(&self) -> String;
}

impl RouteRule {
    pub fn answer_as<T: RouteAnswer>(&self) -> Option<&T> {
        (&*self.answer as &dyn Any).downcast_ref()
    }

    pub fn times_left(&self) -> Option<u32> {
        self.times.map(|times| times.saturating_sub(self.hits.get()))
    }
}

#[derive(Default)]
pub struct Routing {
    /// For a delay, or for a script to decide.
    waiting: Vec<Passage>,
    /// The latest requests that a route answered, which no server saw.
    mocked: VecDeque<(RequestId, String)>,
    /// The origin that each of the latest requests began with.
    first_origins: VecDeque<(RequestId, String)>,
}

/// One request's way through the routes.
struct Passage {
    session: SessionId,
    request_id: String,
    network_id: Option<RequestId>,
    has_changed_origin: bool,
    request: Rc<RoutedRequest>,
    /// The next to be asked is the last.
    routes_left: Vec<Route>,
}

impl Passage {
    fn due(&self) -> Option<Instant> {
        self.request.decision.borrow().as_ref().map(|_| self.request.not_before.get())
    }
}

impl Routing {
    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn due(&self) -> Option<Instant> {
        self.waiting.iter().filter_map(Passage::due).min()
    }

    pub fn was_mocked(&self, id: &RequestId, url: &str) -> bool {
        self.mocked.iter().any(|(known, mocked_url)| known == id && mocked_url == url)
    }

    /// Whether a redirect has led this request away from the origin that it began with.
    fn has_changed_origin(&mut self, paused: &RequestPaused) -> bool {
        let origin = origin_of(&paused.request.url);
        let first =
            self.first_origins.iter().find(|(id, _)| Some(id) == paused.network_id.as_ref());
        if paused.redirected_request_id.is_some() {
            return first.is_none_or(|(_, first)| *first != origin);
        }
        if let Some(id) = &paused.network_id {
            self.first_origins.push_front((id.clone(), origin));
            self.first_origins.truncate(MOST_REMEMBERED);
        }
        false
    }
}

pub fn on_paused(tabs: &mut Tabs, tab: &TargetId, session: &SessionId, paused: &RequestPaused) {
    let (url, request_id) = (&paused.request.url, &paused.request_id);
    let has_changed_origin = tabs.network.routing.has_changed_origin(paused);
    let mut routes_left = tabs.network.settings.routes.clone();
    routes_left.retain(|route| route.tab.borrow().as_ref().is_none_or(|own| own == tab));
    if routes_left.is_empty() {
        let added = tabs.network.settings.access.headers_for(url, has_changed_origin);
        if added.is_empty() {
            return interceptor::let_go(&tabs.link, Some(session), request_id);
        }
        let headers = with_added(sent_headers(&paused.request), added);
        let changes = RequestChanges { headers: Some(&headers), ..RequestChanges::default() };
        return tabs.link.notify(Some(session), &ContinueRequest { request_id, changes });
    }
    let (client, policy) = (ApiClient::of(tabs), tabs.url_policy.clone());
    let request =
        RoutedRequest::new(tab.clone(), paused.resource_type, &paused.request, client, policy);
    request.decision.replace(Some(Decision::Fallback));
    let passage = Passage {
        session: session.clone(),
        request_id: request_id.clone(),
        network_id: paused.network_id.clone(),
        has_changed_origin,
        request: Rc::new(request),
        routes_left,
    };
    advance(tabs, passage);
    interceptor::refresh(tabs);
}

/// Goes on with the requests whose delay is over, or that a script has decided since.
pub fn release_due(tabs: &mut Tabs) {
    let is_due = |passage: &mut Passage| passage.due().is_some_and(|due| due <= Instant::now());
    let due: Vec<_> = tabs.network.routing.waiting.extract_if(.., is_due).collect();
    if !due.is_empty() {
        due.into_iter().for_each(|passage| advance(tabs, passage));
        interceptor::refresh(tabs);
    }
}

/// For a request that the page gave up.
pub fn on_failed(tabs: &mut Tabs, id: &RequestId) {
    tabs.network.routing.waiting.retain(|passage| passage.network_id.as_ref() != Some(id));
}

/// A tab's own routes go with it, or on to the tab that replaces it.
pub fn on_tab_gone(tabs: &mut Tabs, tab: &TargetId, successor: Option<&TargetId>) {
    tabs.network.routing.waiting.retain(|passage| passage.request.tab != *tab);
    tabs.network.settings.routes.retain(|route| {
        let is_its_own = route.tab.borrow().as_ref() == Some(tab);
        if is_its_own {
            route.tab.replace(successor.cloned());
        }
        !is_its_own || successor.is_some()
    });
    interceptor::refresh(tabs);
}

fn advance(tabs: &mut Tabs, mut passage: Passage) {
    while passage.due().is_some_and(|due| due <= Instant::now()) {
        match (passage.request.decision.take(), passage.routes_left.pop()) {
            (Some(Decision::Fallback), Some(route)) => ask(tabs, &route, &passage.request),
            (decision, _) => return send(tabs, &passage, decision.unwrap_or(Decision::Continue)),
        }
    }
    let waiting = &mut tabs.network.routing.waiting;
    waiting.push(passage);
    if waiting.len() > MOST_REMEMBERED {
        let oldest = waiting.remove(0);
        send(tabs, &oldest, Decision::Abort("TimedOut"));
    }
}

/// A route that fails must not let the request through to the server that it stands in for.
fn ask(tabs: &mut Tabs, route: &Route, routed: &Rc<RoutedRequest>) {
    let ApiRequest { url, method, .. } = routed.request().clone();
    let outcome = route.answer.fits(&route.pattern, &url).and_then(|fits| {
        if !fits || route.times_left() == Some(0) {
            return routed.decide(Decision::Fallback, None);
        }
        if let Some(yes) = MockResponse::for_preflight(&routed.original) {
            return routed.decide(Decision::Fulfill(yes), None);
        }
        route.hits.set(route.hits.get().saturating_add(1));
        tabs.network.settings.routes.retain(|route| route.times_left() != Some(0));
        route.answer.answer(routed)
    });
    let (pattern, url) = (route.pattern.source(), brief_url(&url));
    let is_undecided = routed.decision.borrow().is_none();
    match outcome {
        Err(error) if is_undecided => {
            routed.decision.replace(Some(Decision::Abort("Failed")));
            tabs.notice(format!("The route {pattern} failed, so {method} {url} did too. {error}"));
        }
        Err(error) => tabs.notice(format!("The route {pattern} failed after it answered. {error}")),
        Ok(()) if is_undecided => tabs.notice(format!(
            "{method} {url} waits: its route's handler has not called fulfill, abort, continue_ \
             or fallback."
        )),
        Ok(()) => {}
    }
}

fn send(tabs: &mut Tabs, passage: &Passage, decision: Decision) {
    let (to, request_id) = (Some(&passage.session), passage.request_id.as_str());
    let (original, changed) = (&passage.request.original, passage.request.request());
    passage.request.is_over.set(true);
    match decision {
        Decision::Continue | Decision::Fallback => {
            let access = &tabs.network.settings.access;
            let added = access.headers_for(&changed.url, passage.has_changed_origin);
            let headers = with_added(changed.headers.clone(), added);
            let new_body = changed.body.as_ref().filter(|_| changed.body != original.body);
            let changes = RequestChanges {
                url: Some(changed.url.as_str()).filter(|url| *url != original.url),
                method: Some(changed.method.as_str()).filter(|method| *method != original.method),
                headers: Some(headers.as_slice()).filter(|headers| *headers != original.headers),
                post_data: new_body.map(|body| BASE64.encode(body)),
                intercept_response: false,
            };
            return tabs.link.notify(to, &ContinueRequest { request_id, changes });
        }
        Decision::Abort(error_reason) => {
            tabs.link.notify(to, &FailRequest { request_id, error_reason })
        }
        Decision::Fulfill(mut response) => {
            response.complete_for(original, passage.request.kind);
            let fulfill = FulfillRequest {
                request_id,
                response_code: response.status,
                response_phrase: status_text(response.status),
                response_headers: &response.headers,
                body: BASE64.encode(&response.body),
            };
            tabs.link.notify(to, &fulfill);
        }
    }
    if let Some(id) = &passage.network_id {
        let mocked = &mut tabs.network.routing.mocked;
        mocked.push_front((id.clone(), original.url.clone()));
        mocked.truncate(MOST_REMEMBERED);
    }
}

pub fn status_text(status: u16) -> &'static str {
    let known = ureq::http::StatusCode::from_u16(status).ok();
    known.and_then(|status| status.canonical_reason()).unwrap_or("Unknown")
}

fn with_added(mut headers: Vec<Header>, added: Vec<Header>) -> Vec<Header> {
    added.into_iter().for_each(|header| set_header(&mut headers, header));
    headers
}

/// The answer of the `route` helper, which is the same for every request.
pub struct FixedAnswer {
    pub decision: Decision,
    pub delay: Duration,
    /// What makes the same route again, in the next worker.
    pub saved: serde_json::Value,
}

impl RouteAnswer for FixedAnswer {
    fn fits(&self, pattern: &UrlPattern, url: &str) -> Result<bool> {
        Ok(pattern.matches_with_any_query(url))
    }

    fn answer(&self, request: &Rc<RoutedRequest>) -> Result<()> {
        request.delay(self.delay);
        request.decide(self.decision.clone(), None)
    }

    fn describe(&self) -> String {
        let what = match &self.decision {
            Decision::Continue | Decision::Fallback => "passed on".to_owned(),
            Decision::Abort(reason) => format!("abort ({})", reason.to_lowercase()),
            Decision::Fulfill(mock) => format!("{}, {} B", mock.status, mock.body.len()),
        };
        if self.delay.is_zero() { what } else { format!("{what} after {:?}", self.delay) }
    }
}
