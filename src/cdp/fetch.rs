//! The Fetch domain: holding a request back until we have said whether it may go.

use super::Empty;
use super::network::{Body, RequestId, ResourceType};
use super::page::FrameId;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestPattern {
    pub url_pattern: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_type: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl Header {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

method!("Fetch.enable", Enable<'a> {
    patterns: &'a [RequestPattern],
    /// Only for requests that match a pattern.
    handle_auth_requests: bool,
} -> Empty);
method!("Fetch.disable", Disable {} -> Empty);
method!("Fetch.failRequest", FailRequest<'a> { request_id: &'a str, error_reason: &'static str } -> Empty);
method!("Fetch.getResponseBody", GetHeldBody<'a> { request_id: &'a str } -> Body);

method!("Fetch.continueRequest", ContinueRequest<'a> {
    request_id: &'a str,
    #[serde(flatten)]
    changes: RequestChanges<'a>,
} -> Empty);

/// None of them carries over to a redirect's next hop.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestChanges<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<&'a [Header]>,
    /// In base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post_data: Option<String>,
    /// Pause it again once its response has begun.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub intercept_response: bool,
}

method!("Fetch.fulfillRequest", FulfillRequest<'a> {
    request_id: &'a str,
    response_code: u16,
    /// Without it Chrome refuses a status that it has no name for.
    response_phrase: &'a str,
    response_headers: &'a [Header],
    /// In base64.
    body: String,
} -> Empty);

method!("Fetch.continueWithAuth", ContinueWithAuth<'a> {
    request_id: &'a str,
    auth_challenge_response: AuthAnswer<'a>,
} -> Empty);

#[derive(Debug, Serialize)]
#[serde(tag = "response")]
pub enum AuthAnswer<'a> {
    /// Leaves it to Chrome, which asks a person if it has a window.
    Default,
    /// The 401 itself becomes the response.
    CancelAuth,
    ProvideCredentials {
        username: &'a str,
        password: &'a crate::base::Secret,
    },
}

received!(HeldRequest {
    url: String,
    method: String,
    headers: BTreeMap<String, String>,
    #[serde(default)]
    has_post_data: bool,
    #[serde(default)]
    post_data_entries: Vec<BodyPart>,
});
received!(BodyPart {
    /// In base64. Chrome leaves out the bytes of a file.
    bytes: Option<String>,
});
received!(RequestPaused {
    request_id: String,
    request: HeldRequest,
    resource_type: ResourceType,
    frame_id: Option<FrameId>,
    /// Its id in the Network domain, which all hops of a redirect share.
    network_id: Option<RequestId>,
    redirected_request_id: Option<String>,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    #[serde(default)]
    response_headers: Vec<Header>,
});
received!(AuthRequired { request_id: String, auth_challenge: AuthChallenge });
received!(AuthChallenge { source: Option<String>, origin: String, scheme: String, realm: String });

impl AuthChallenge {
    pub fn is_from_proxy(&self) -> bool {
        self.source.as_deref() == Some("Proxy")
    }
}
