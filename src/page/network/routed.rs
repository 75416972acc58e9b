//! A paused request as the routes see it, and what they can make of it.

use super::api_client::{ApiClient, ApiRequest};
use super::headers::{header_value, set_header};
use super::settings::origin_of;
use super::url_policy::UrlPolicy;
use crate::base::{Result, after};
use crate::cdp::TargetId;
use crate::cdp::fetch::{Header, HeldRequest};
use crate::cdp::network::ResourceType;
use crate::page::media::image::from_base64;
use crate::{bail, refuse};
use std::cell::{Cell, Ref, RefCell};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Playwright's names for them are these in lower case.
const ABORT_REASONS: &[&str] = &[
    "Aborted",
    "AccessDenied",
    "AddressUnreachable",
    "BlockedByClient",
    "BlockedByResponse",
    "ConnectionAborted",
    "ConnectionClosed",
    "ConnectionFailed",
    "ConnectionRefused",
    "ConnectionReset",
    "Failed",
    "InternetDisconnected",
    "NameNotResolved",
    "TimedOut",
];

#[derive(Debug, Clone)]
pub enum Decision {
    Continue,
    /// Leave it to the next older route.
    Fallback,
    /// With Chrome's name for the reason.
    Abort(&'static str),
    Fulfill(MockResponse),
}

#[derive(Debug, Clone)]
pub struct MockResponse {
    pub status: u16,
    pub headers: Vec<Header>,
    pub body: Vec<u8>,
}

impl Decision {
    pub fn abort(reason: &str) -> Result<Self> {
        match ABORT_REASONS.iter().find(|known| known.eq_ignore_ascii_case(reason)) {
            Some(known) => Ok(Self::Abort(known)),
            None => bail!(
                Usage,
                "There is no failure named {reason:?}. The names are {}.",
                ABORT_REASONS.join(", ").to_lowercase()
            ),
        }
    }
}

impl MockResponse {
    /// Adds what the page needs in order to read it, where the route has not said otherwise.
    pub(super) fn complete_for(&mut self, request: &ApiRequest, kind: ResourceType) {
        // They describe the bytes on the wire, which a fetched body no longer is.
        let on_wire = ["content-length", "content-encoding", "transfer-encoding"];
        self.headers.retain(|header| !on_wire.iter().any(|name| header.is(name)));
        let media_type = match kind {
            ResourceType::Document => "text/html",
            ResourceType::Stylesheet => "text/css",
            ResourceType::Script => "text/javascript",
            ResourceType::EventSource => "text/event-stream",
            _ => "text/plain",
        };
        let mut usual = vec![Header::new("Content-Type", format!("{media_type}; charset=utf-8"))];
        if let Some(origin) = header_value(&request.headers, "origin")
            && origin != origin_of(&request.url)
        {
            usual.push(Header::new("Access-Control-Allow-Origin", origin));
            usual.push(Header::new("Access-Control-Allow-Credentials", "true"));
        }
        usual.retain(|header| header_value(&self.headers, &header.name).is_none());
        self.headers.extend(usual);
    }

    /// The yes to a CORS preflight, if the request is one.
    pub(super) fn for_preflight(request: &ApiRequest) -> Option<Self> {
        let asked = |what| header_value(&request.headers, what);
        let method = asked("access-control-request-method").filter(|_| request.method == "OPTIONS");
        let mut headers = vec![
            Header::new("Access-Control-Allow-Methods", method?),
            // The real server must be asked again once the route is gone.
            Header::new("Access-Control-Max-Age", "0"),
        ];
        if let Some(names) = asked("access-control-request-headers") {
            set_header(&mut headers, Header::new("Access-Control-Allow-Headers", names));
        }
        Some(Self { status: 204, headers, body: Vec::new() })
    }
}

/// A script may keep it, and decide after its handler has returned.
pub struct RoutedRequest {
    pub tab: TargetId,
    pub kind: ResourceType,
    pub client: ApiClient,
    /// Its body holds a file, whose bytes Chrome does not give us.
    pub has_unseen_body: bool,
    pub(super) original: ApiRequest,
    pub(super) changed: RefCell<ApiRequest>,
    pub(super) decision: RefCell<Option<Decision>>,
    pub(super) not_before: Cell<Instant>,
    pub(super) is_over: Cell<bool>,
    policy: UrlPolicy,
}

impl RoutedRequest {
    pub(super) fn new(
        tab: TargetId,
        kind: ResourceType,
        held: &HeldRequest,
        client: ApiClient,
        policy: UrlPolicy,
    ) -> Self {
        let parts = held.post_data_entries.iter();
        let parts: Option<Vec<_>> = parts.map(|it| from_base64(it.bytes.as_ref()?).ok()).collect();
        let body = parts.filter(|parts| !parts.is_empty()).map(|parts| parts.concat());
        let has_unseen_body = held.has_post_data && body.is_none();
        let original = ApiRequest {
            url: held.url.clone(),
            method: held.method.clone(),
            headers: sent_headers(held),
            body,
        };
        Self {
            tab,
            kind,
            client,
            has_unseen_body,
            changed: RefCell::new(original.clone()),
            original,
            decision: RefCell::default(),
            not_before: Cell::new(Instant::now()),
            is_over: Cell::new(false),
            policy,
        }
    }

    /// With the changes that newer routes have made.
    pub fn request(&self) -> Ref<'_, ApiRequest> {
        self.changed.borrow()
    }

    /// Holds the decision back for so much longer.
    pub fn delay(&self, span: Duration) {
        let left = self.not_before.get().saturating_duration_since(Instant::now());
        self.not_before.set(after(left.saturating_add(span)));
    }

    /// `changed` is what goes to the server or to the next route.
    pub fn decide(&self, decision: Decision, changed: Option<ApiRequest>) -> Result<()> {
        if self.is_over.get() || self.decision.borrow().is_some() {
            refuse!("this route has been handled already, or its request is gone.");
        }
        if let Some(changed) = changed {
            if changed.url != self.request().url {
                let scheme = |url: &str| url.split(':').next().map(str::to_ascii_lowercase);
                if origin_of(&changed.url).is_empty()
                    || scheme(&changed.url) != scheme(&self.original.url)
                {
                    bail!(Usage, "The new url must be whole, and keep the request's scheme.");
                }
                self.policy.check_request(&changed.url, true)?;
            }
            self.changed.replace(changed);
        }
        self.decision.replace(Some(decision));
        Ok(())
    }

    /// A file that a handler names. No person can be asked while a request waits.
    pub fn free_file(&self, name: &str) -> Result<PathBuf> {
        self.policy.free_file(name)
    }
}

/// Without the cookies, which Chrome adds again by itself.
pub(super) fn sent_headers(held: &HeldRequest) -> Vec<Header> {
    let headers = held.headers.iter().map(|(name, value)| Header::new(name, value));
    headers.filter(|it| !it.is("cookie") && !super::headers::is_set_by_chrome(&it.name)).collect()
}
