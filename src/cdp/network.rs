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
method!("Network.setCacheDisabled", SetCacheDisabled { cache_disabled: bool } -> Empty);
method!("Network.setBypassServiceWorker", SetBypassServiceWorker { bypass: bool } -> Empty);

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
    /// In seconds since 1970.
    wall_time: f64,
    redirect_response: Option<Response>,
});
received!(Status { status: u16 });
received!(Request {
    url: String,
    method: String,
    headers: HashMap<String, String>,
    #[serde(default)]
    has_post_data: bool,
});
received!(ResponseReceived { request_id: RequestId, timestamp: f64, response: Response });
received!(Response {
    url: String,
    status: u16,
    mime_type: String,
    headers: HashMap<String, String>,
    protocol: Option<String>,
    timing: Option<Timing>,
});
received!(
    /// In milliseconds after `request_time`, and -1 for a phase that did not take place.
    #[derive(Clone, Copy)]
    Timing {
        request_time: f64,
        dns_start: f64,
        dns_end: f64,
        connect_start: f64,
        connect_end: f64,
        ssl_start: f64,
        ssl_end: f64,
        send_start: f64,
        send_end: f64,
        receive_headers_end: f64,
    }
);
received!(LoadingFinished { request_id: RequestId, timestamp: f64, encoded_data_length: f64 });
received!(LoadingFailed {
    request_id: RequestId,
    timestamp: f64,
    error_text: String,
    blocked_reason: Option<String>,
    #[serde(default)]
    canceled: bool,
});

// A message, without its content.
received!(Traffic { request_id: RequestId });
received!(DataReceived { request_id: RequestId, data_length: u64 });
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
method!("Network.getRequestPostData", GetPostData<'a> { request_id: &'a RequestId } -> PostData);
received!(PostData {
    post_data: String,
    #[serde(default)]
    base64_encoded: bool,
});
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
