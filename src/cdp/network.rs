//! The Network and IO domains.

use super::Empty;
use super::page::FrameId;
use serde::Deserialize;
use std::collections::HashMap;

id!(RequestId);
id!(StreamHandle);

method!("Network.enable", Enable {
    max_total_buffer_size: u32,
    max_resource_buffer_size: u32,
    max_post_data_size: u32,
} -> Empty);

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub enum ResourceType {
    Document,
    Stylesheet,
    Script,
    #[serde(rename = "XHR")]
    Xhr,
    Fetch,
    Image,
    Media,
    Font,
    EventSource,
    Ping,
    WebSocket,
    #[serde(other)]
    Other,
}

impl ResourceType {
    pub fn is_code_or_data(self) -> bool {
        matches!(self, Self::Document | Self::Stylesheet | Self::Script | Self::Xhr | Self::Fetch)
    }
}

received!(RequestWillBeSent {
    request_id: RequestId,
    loader_id: String,
    request: Request,
    r#type: Option<ResourceType>,
    frame_id: Option<FrameId>,
    /// In seconds, as in the other events.
    timestamp: f64,
    redirect_response: Option<Status>,
});
received!(Status { status: u16 });
received!(Request { url: String, method: String });
received!(ResponseReceived { request_id: RequestId, timestamp: f64, response: Response });
received!(Response { url: String, status: u16, mime_type: String, headers: HashMap<String, String> });
received!(LoadingFinished { request_id: RequestId, timestamp: f64, encoded_data_length: f64 });
received!(LoadingFailed {
    request_id: RequestId,
    timestamp: f64,
    error_text: String,
    blocked_reason: Option<String>,
    #[serde(default)]
    canceled: bool,
});

// A message or a chunk, without its content.
received!(Traffic { request_id: RequestId });
received!(SocketCreated { request_id: RequestId, url: String });
received!(SocketAnswered { request_id: RequestId, response: Status });
received!(SocketFailed { request_id: RequestId, error_message: String });

method!("Network.loadNetworkResource", LoadResource<'a> {
    frame_id: &'a FrameId,
    url: &'a str,
    options: LoadOptions,
} -> Loaded);

#[derive(Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoadOptions {
    pub disable_cache: bool,
    pub include_credentials: bool,
}
received!(Loaded { resource: Resource });
received!(Resource {
    success: bool,
    net_error_name: Option<String>,
    http_status_code: Option<u16>,
    stream: Option<StreamHandle>,
    #[serde(default)]
    headers: HashMap<String, String>,
});

method!("Network.getResponseBody", GetResponseBody<'a> { request_id: &'a RequestId } -> Body);
received!(Body { body: String, base64_encoded: bool });
method!("Network.streamResourceContent", StreamResourceContent<'a> {
    request_id: &'a RequestId
} -> Buffered);
received!(Buffered { buffered_data: String });

// Unlike the Storage domain's, these act on the jar of the tab that they are sent to.
method!("Network.getAllCookies", GetAllCookies {} -> super::storage::Cookies);
method!("Network.setCookies", SetCookies<'a> { cookies: &'a [super::storage::Cookie] } -> Empty);
method!("Network.getCookies", GetCookies<'a> { urls: &'a [String] } -> super::storage::Cookies);

method!("IO.read", ReadStream<'a> { handle: &'a StreamHandle, size: u32 } -> Chunk);
received!(Chunk {
    #[serde(default)]
    base64_encoded: bool,
    data: String,
    eof: bool,
});
method!("IO.close", CloseStream<'a> { handle: &'a StreamHandle } -> Empty);
