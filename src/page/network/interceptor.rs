//! The only user of CDP's `Fetch` domain, by which Chrome pauses a request until we let it go.
//!
//! A handler takes part in two places: [`refresh`] collects the patterns that it needs paused, and
//! [`on_paused`] asks it about each paused request. The URL policy is always asked first.

use super::url_policy;
use crate::cdp::fetch::{self, ContinueRequest, FailRequest, RequestPattern, RequestPaused};
use crate::cdp::{Link, SessionId, TargetId};
use crate::page::Tabs;
use crate::page::targets::frame::main_frame_of;

pub const DOCUMENT_REQUESTS: RequestPattern =
    RequestPattern { url_pattern: "*", resource_type: Some("Document") };
pub const FILE_REQUESTS: RequestPattern =
    RequestPattern { url_pattern: "file:*", resource_type: None };

/// With no patterns, `Fetch` is off and costs nothing.
#[derive(Default)]
pub struct Interceptor {
    patterns: Vec<RequestPattern>,
}

/// What becomes of a paused request.
#[derive(Debug, Clone, Copy)]
pub enum Decision {
    Continue,
    Abort,
}

impl Interceptor {
    /// Pauses what matches `patterns` in each of `sessions`, where `None` is the whole browser.
    pub fn set_patterns<'a>(
        &mut self,
        link: &Link,
        sessions: impl IntoIterator<Item = Option<&'a SessionId>>,
        patterns: Vec<RequestPattern>,
    ) {
        if self.patterns == patterns {
            return;
        }
        self.patterns = patterns;
        for session in sessions {
            if self.patterns.is_empty() {
                link.notify(session, &fetch::Disable {});
            } else {
                link.notify(session, &fetch::Enable { patterns: &self.patterns });
            }
        }
    }

    /// For a new tab or cross-site frame, before its first request.
    pub fn attach(&self, link: &Link, session: &SessionId) {
        if !self.patterns.is_empty() {
            link.notify(Some(session), &fetch::Enable { patterns: &self.patterns });
        }
    }
}

impl Decision {
    pub fn send(self, link: &Link, session: Option<&SessionId>, paused: &RequestPaused) {
        let request_id = &paused.request_id;
        match self {
            Self::Continue => link.notify(session, &ContinueRequest { request_id }),
            // With any other reason an error page would replace the present one.
            Self::Abort => {
                link.notify(session, &FailRequest { request_id, error_reason: "Aborted" })
            }
        }
    }
}

/// Call whenever the patterns that a handler needs may have changed.
pub fn refresh(tabs: &mut Tabs) {
    let patterns = tabs.url_policy.patterns();
    tabs.interceptor.set_patterns(&tabs.link, tabs.targets.sessions().map(Some), patterns);
}

pub fn on_paused(tabs: &mut Tabs, tab: &TargetId, session: &SessionId, paused: &RequestPaused) {
    let is_top = paused.resource_type == "Document" && paused.frame_id == Some(main_frame_of(tab));
    if let Err(refusal) = tabs.url_policy.check_request(&paused.request.url, is_top) {
        Decision::Abort.send(&tabs.link, Some(session), paused);
        url_policy::on_blocked(tabs, tab, is_top, refusal);
        return;
    }
    Decision::Continue.send(&tabs.link, Some(session), paused);
}
