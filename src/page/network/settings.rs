//! What a session has set for its requests: routes, headers, HTTP logins and accepted certificates.

use super::auth::HttpLogin;
use super::headers::{self, ExtraHeader};
use super::interceptor::{ALL_REQUESTS, requests_to};
use super::routes::Route;
use crate::base::Origin;
use crate::cdp::fetch::{Header, RequestPattern};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Which origins a header or a login is for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OriginScope {
    One(String),
    /// It was set on a blank tab, and becomes the origin that the tab is next sent to.
    NextPage,
    All,
}

impl OriginScope {
    pub fn is(&self, origin: &str) -> bool {
        matches!(self, Self::One(own) if own == origin)
    }

    fn pattern(&self) -> Option<RequestPattern> {
        match self {
            Self::One(origin) => Some(requests_to(origin)),
            Self::NextPage => None,
            Self::All => Some(ALL_REQUESTS),
        }
    }
}

impl fmt::Display for OriginScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::One(origin) => origin,
            Self::NextPage => "the origin of the next goto()",
            Self::All => "every origin",
        })
    }
}

#[derive(Default)]
pub struct NetworkSettings {
    /// Oldest first.
    pub routes: Vec<Route>,
    pub access: OriginAccess,
}

/// What it takes to get into an origin. `fetch` has it too.
#[derive(Clone, Default)]
pub struct OriginAccess {
    pub headers: Vec<ExtraHeader>,
    pub logins: Vec<(OriginScope, HttpLogin)>,
    pub proxy_login: Option<HttpLogin>,
    /// The origins whose bad certificates are accepted.
    pub insecure: Vec<String>,
    /// As `insecure`, by the profile's sites.
    pub insecure_sites: Vec<String>,
    /// The origins that were given a Basic login. Chrome remembers it, and cannot be made to forget.
    pub(super) basic_logins_given: Vec<(String, HttpLogin)>,
}

impl NetworkSettings {
    pub(super) fn patterns(&self) -> Vec<RequestPattern> {
        let OriginAccess { headers, logins, proxy_login, .. } = &self.access;
        if !self.routes.is_empty() || proxy_login.is_some() {
            return vec![ALL_REQUESTS];
        }
        let scopes = headers.iter().map(|it| &it.scope).chain(logins.iter().map(|(it, _)| it));
        let mut patterns: Vec<_> = scopes.filter_map(OriginScope::pattern).collect();
        patterns.dedup();
        patterns
    }
}

impl OriginAccess {
    /// In place of any other for the same origins.
    pub fn set_login(&mut self, scope: OriginScope, login: HttpLogin) {
        self.logins.retain(|(known, _)| *known != scope);
        self.logins.push((scope, login));
    }

    pub fn login_for(&self, origin: &str) -> Option<&HttpLogin> {
        let own = self.logins.iter().rfind(|(scope, _)| scope.is(origin));
        own.map(|(_, login)| login)
    }

    pub fn accept_certificate(&mut self, origin: String) {
        if !self.insecure.contains(&origin) {
            self.insecure.push(origin);
        }
    }

    pub(super) fn has_insecure(&self) -> bool {
        !self.insecure.is_empty() || !self.insecure_sites.is_empty()
    }

    pub(super) fn is_insecure(&self, url: &str) -> bool {
        let origin = origin_of(&url.replacen("wss:", "https:", 1));
        self.insecure.contains(&origin) || self.insecure_sites.contains(&origin)
    }

    /// Says whether anything waited for the next page's origin.
    pub(super) fn bind_to_next_page(&mut self, origin: &Origin) -> bool {
        let headers = self.headers.iter_mut().map(|header| &mut header.scope);
        let scopes = headers.chain(self.logins.iter_mut().map(|(scope, _)| scope));
        let waiting = scopes.filter(|scope| **scope == OriginScope::NextPage);
        waiting.map(|scope| *scope = OriginScope::One(origin.to_string())).count() > 0
    }

    /// What to add to a request for `url`.
    pub(super) fn headers_for(&self, url: &str, has_changed_origin: bool) -> Vec<Header> {
        if self.headers.is_empty() && self.basic_logins_given.is_empty() {
            return Vec::new();
        }
        let origin = origin_of(url);
        let given = self.basic_logins_given.iter().find(|(known, _)| *known == origin);
        // Chrome would go on sending the login that it remembers, and never ask for the new one.
        let replaced = given.zip(self.login_for(&origin)).filter(|((_, old), new)| !old.is(new));
        let mut added = Vec::from_iter(replaced.map(|(_, new)| new.basic_header()));
        added.extend(headers::extra_for(&self.headers, &origin, has_changed_origin));
        added
    }
}

/// Empty for an address that has none.
pub(super) fn origin_of(url: &str) -> String {
    Origin::of(url).map(|origin| origin.to_string()).unwrap_or_default()
}
