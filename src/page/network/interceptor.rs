//! The only user of CDP's `Fetch` domain in a session's tabs, by which Chrome pauses a request
//! until we let it go.
//!
//! A handler takes part in two places: [`refresh`] collects the patterns that it needs paused, and
//! [`on_paused`] asks it about each paused request. The URL policy is asked first, then the routes,
//! and what still goes out gets the session's headers.

use super::certificates::ask_about_certificates;
use super::settings::NetworkSettings;
use super::{routes, url_policy};
use crate::base::{Result, after};
use crate::cdp::fetch::{self, ContinueRequest, FailRequest, RequestPattern, RequestPaused};
use crate::cdp::network::{ResourceType, SetBypassServiceWorker, SetCacheDisabled};
use crate::cdp::{Link, SessionId, TargetId};
use crate::page::runtime::calls;
use crate::page::targets::frame::main_frame_of;
use crate::page::{Page, Tabs};
use std::borrow::Cow;
use std::time::Duration;

pub const ALL_REQUESTS: RequestPattern =
    RequestPattern { url_pattern: Cow::Borrowed("*"), resource_type: None };
pub const DOCUMENT_REQUESTS: RequestPattern =
    RequestPattern { url_pattern: Cow::Borrowed("*"), resource_type: Some("Document") };
pub const FILE_REQUESTS: RequestPattern =
    RequestPattern { url_pattern: Cow::Borrowed("file:*"), resource_type: None };

/// A page behind a dialog takes new patterns only once that is answered.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn requests_to(origin: &str) -> RequestPattern {
    RequestPattern { url_pattern: format!("{origin}/*").into(), resource_type: None }
}

/// What Chrome has been told. With no patterns, `Fetch` is off and costs nothing.
#[derive(Default, PartialEq)]
pub struct Interceptor {
    patterns: Vec<RequestPattern>,
    answers_challenges: bool,
    /// What the memory cache or a service worker answers is never paused, so both are left out.
    sees_every_request: bool,
    judges_certificates: bool,
}

impl Interceptor {
    pub fn pausing(patterns: Vec<RequestPattern>) -> Self {
        Self { patterns, ..Self::default() }
    }

    /// Tells each of `sessions` what differs, where `None` is the whole browser.
    pub fn change_to<'a>(
        &mut self,
        wanted: Self,
        link: &Link,
        sessions: impl IntoIterator<Item = Option<&'a SessionId>>,
    ) {
        if *self != wanted {
            sessions.into_iter().for_each(|session| wanted.send_changes(self, link, session));
            *self = wanted;
        }
    }

    /// For a new tab or cross-site frame, before its first request.
    pub fn attach(&self, link: &Link, session: &SessionId) {
        self.send_changes(&Self::default(), link, Some(session));
    }

    fn send_changes(&self, before: &Self, link: &Link, to: Option<&SessionId>) {
        if self.enable().patterns != before.patterns
            || self.answers_challenges != before.answers_challenges
        {
            if self.patterns.is_empty() {
                link.notify(to, &fetch::Disable {});
            } else {
                link.notify(to, &self.enable());
            }
        }
        if self.sees_every_request != before.sees_every_request {
            link.notify(to, &SetCacheDisabled { cache_disabled: self.sees_every_request });
            link.notify(to, &SetBypassServiceWorker { bypass: self.sees_every_request });
        }
        if self.judges_certificates != before.judges_certificates
            && let Some(session) = to
        {
            ask_about_certificates(link, session, self.judges_certificates);
        }
    }

    fn enable(&self) -> fetch::Enable<'_> {
        fetch::Enable { patterns: &self.patterns, handle_auth_requests: self.answers_challenges }
    }
}

pub fn let_go(link: &Link, session: Option<&SessionId>, request_id: &str) {
    link.notify(session, &ContinueRequest { request_id, changes: Default::default() });
}

/// With any other reason an error page would replace the present one.
pub fn cancel(link: &Link, session: Option<&SessionId>, request_id: &str) {
    link.notify(session, &FailRequest { request_id, error_reason: "Aborted" });
}

/// Call whenever what a handler needs may have changed.
pub fn refresh(tabs: &mut Tabs) {
    let (settings, challenges) = (&tabs.network.settings, &tabs.network.challenges);
    let access = &settings.access;
    let mut patterns = tabs.url_policy.patterns();
    patterns.extend(settings.patterns());
    // Turning `Fetch` off would send the requests that still wait for their routes to the server.
    if challenges.is_holding() || tabs.network.routing.has_waiting() {
        patterns = vec![ALL_REQUESTS];
    }
    let has_login = !access.logins.is_empty() || access.proxy_login.is_some();
    let wanted = Interceptor {
        answers_challenges: has_login || challenges.is_holding(),
        sees_every_request: !settings.routes.is_empty() || !access.headers.is_empty(),
        judges_certificates: access.has_insecure(),
        patterns,
    };
    tabs.interceptor.change_to(wanted, &tabs.link, tabs.targets.sessions().map(Some));
}

/// Returns once the open pages have taken the change, so that it holds for their next request.
pub fn change_settings<T>(
    page: &mut Page,
    change: impl FnOnce(&mut NetworkSettings) -> T,
) -> Result<T> {
    let value = change(&mut page.tabs.network.settings);
    refresh(page.tabs);
    if page.tabs.interceptor.patterns.is_empty() || page.tabs.is_frozen() {
        return Ok(value);
    }
    let (tabs, deadline) = (&*page.tabs, after(PATIENCE));
    let send = |to: &SessionId| (tabs.link.send(Some(to), &tabs.interceptor.enable()), to.clone());
    for (ticket, session) in Vec::from_iter(tabs.targets.sessions().map(send)) {
        calls::reply_of_browser(page, ticket.id(), Some(&session), deadline)?;
    }
    Ok(value)
}

pub fn on_paused(tabs: &mut Tabs, tab: &TargetId, session: &SessionId, paused: &RequestPaused) {
    let is_document = paused.resource_type == ResourceType::Document;
    let is_top = is_document && paused.frame_id == Some(main_frame_of(tab));
    if let Err(refusal) = tabs.url_policy.check_request(&paused.request.url, is_top) {
        cancel(&tabs.link, Some(session), &paused.request_id);
        url_policy::on_blocked(tabs, tab, is_top, refusal);
        return;
    }
    routes::on_paused(tabs, tab, session, paused);
}
