//! The routes of the `route` helper. They are plain data, so they outlive a worker.

use crate::bail;
use crate::base::Result;
use crate::cdp::fetch::Header;
use crate::page::{
    Decision, FixedAnswer, MockResponse, PatternSource, Route, RouteRule, UrlPattern, header_value,
};
use crate::script::Access;
use crate::session::request::Request;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

const MOST_ROUTES: usize = 200;
/// It goes to Chrome in one message.
const LARGEST_BODY_MB: u64 = 32;

const MEDIA_TYPES: &[(&str, &str)] = &[
    ("css", "text/css; charset=utf-8"),
    ("csv", "text/csv; charset=utf-8"),
    ("gif", "image/gif"),
    ("htm html", "text/html; charset=utf-8"),
    ("jpeg jpg", "image/jpeg"),
    ("js mjs", "text/javascript; charset=utf-8"),
    ("json", "application/json"),
    ("mp4", "video/mp4"),
    ("pdf", "application/pdf"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("wasm", "application/wasm"),
    ("webp", "image/webp"),
    ("xml", "application/xml"),
    ("zip", "application/zip"),
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FixedRoute {
    pub pattern: PatternSource,
    pub effect: RouteEffect,
    pub delay: Duration,
    pub times: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RouteEffect {
    /// To an older route, or to the server.
    PassOn,
    Abort(String),
    Answer {
        status: u16,
        headers: Vec<Header>,
        body: MockBody,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MockBody {
    Base64(String),
    /// By its whole path. It is read when the route is set.
    File(String),
}

impl FixedRoute {
    pub fn build(&self, request: &mut Request) -> Result<Route> {
        let pattern = UrlPattern::new(self.pattern.clone())?;
        let decision = match &self.effect {
            RouteEffect::PassOn => Decision::Fallback,
            RouteEffect::Abort(reason) => Decision::abort(reason)?,
            RouteEffect::Answer { status, headers, body } => {
                let mut headers = headers.clone();
                let body = match body {
                    MockBody::Base64(text) => {
                        data_encoding::BASE64.decode(text.as_bytes()).unwrap_or_default()
                    }
                    MockBody::File(path) => {
                        read_body(&request.allowed_path(path, Access::Read)?, &mut headers)?
                    }
                };
                Decision::Fulfill(MockResponse { status: *status, headers, body })
            }
        };
        let answer = FixedAnswer { decision, delay: self.delay, saved: serde_json::json!(self) };
        Ok(Rc::new(RouteRule {
            pattern,
            tab: None.into(),
            times: self.times,
            hits: 0.into(),
            answer: Box::new(answer),
        }))
    }
}

/// Gives the file's bytes, and sets their type unless the headers have one.
pub fn read_body(path: &Path, headers: &mut Vec<Header>) -> Result<Vec<u8>> {
    let unread = |cause| crate::store::file_error("read", path, &cause);
    let found = path.metadata().map_err(unread)?;
    if !found.is_file() || found.len() > LARGEST_BODY_MB << 20 {
        bail!(File, "{} must be a file of at most {LARGEST_BODY_MB} MB.", path.display());
    }
    let extension = path.extension().unwrap_or_default();
    let fits = |names: &str| names.split(' ').any(|name| extension.eq_ignore_ascii_case(name));
    if let Some((_, media_type)) = MEDIA_TYPES.iter().find(|(names, _)| fits(names))
        && header_value(headers, "content-type").is_none()
    {
        headers.push(Header::new("Content-Type", *media_type));
    }
    std::fs::read(path).map_err(unread)
}

/// `place` gives its index among the routes, which are oldest first.
pub fn add_route(request: &mut Request, route: Route, place: fn(&[Route]) -> usize) -> Result<()> {
    if request.session.tabs.network_settings().routes.len() >= MOST_ROUTES {
        bail!(Usage, "{MOST_ROUTES} routes is the limit. unroute() removes them.");
    }
    let (pattern, answer) = (route.pattern.source(), route.answer.describe());
    super::allow_as_javascript(request, &format!("route the requests for {pattern}: {answer}"))?;
    request.page().change_network(|it| it.routes.insert(place(&it.routes), route))
}

/// Says how many it removed.
pub fn remove_routes(request: &mut Request, is_meant: impl Fn(&Route) -> bool) -> Result<usize> {
    request.page().change_network(|it| it.routes.extract_if(.., |route| is_meant(route)).count())
}
