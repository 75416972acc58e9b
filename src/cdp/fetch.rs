//! The Fetch domain: holding a request back until we have said whether it may go.

use super::Empty;
use super::page::FrameId;

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestPattern {
    pub url_pattern: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_type: Option<&'static str>,
}

method!("Fetch.enable", Enable<'a> { patterns: &'a [RequestPattern] } -> Empty);
method!("Fetch.disable", Disable {} -> Empty);
method!("Fetch.continueRequest", ContinueRequest<'a> { request_id: &'a str } -> Empty);
method!("Fetch.failRequest", FailRequest<'a> { request_id: &'a str, error_reason: &'static str } -> Empty);

received!(HeldRequest { url: String });
received!(RequestPaused { request_id: String, request: HeldRequest, resource_type: String, frame_id: Option<FrameId> });
