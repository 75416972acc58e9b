//! A response that a tab received, and its body.

use crate::base::Result;
use crate::cdp::network::{GetPostData, GetResponseBody, RequestId, StreamResourceContent};
use crate::cdp::{SessionId, TargetId};
use crate::page::Page;
use crate::page::fault::optional;
use crate::page::media::image::from_base64;
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
pub struct Response {
    pub tab: TargetId,
    pub url: String,
    pub method: String,
    pub status: u16,
    /// By lower-case name. Chrome leaves cookies out.
    pub headers: BTreeMap<String, String>,
    pub(in crate::page) session: SessionId,
    pub(in crate::page) id: RequestId,
}

/// `None` until it has all arrived, and once Chrome has let go of it.
pub fn body_of(page: &mut Page, response: &Response) -> Result<Option<Vec<u8>>> {
    let Some(body) =
        optional(page.call(&response.session, &GetResponseBody { request_id: &response.id }))?
    else {
        return Ok(None);
    };
    Ok(Some(if body.base64_encoded { from_base64(&body.body)? } else { as_utf8(body.body) }))
}

/// What the request sent. `None` if it was nothing, or Chrome has let go of it.
pub fn sent_body_of(page: &mut Page, response: &Response) -> Result<Option<Vec<u8>>> {
    let call = GetPostData { request_id: &response.id };
    let Some(sent) = optional(page.call(&response.session, &call))? else { return Ok(None) };
    Ok(Some(if sent.base64_encoded {
        from_base64(&sent.post_data)?
    } else {
        sent.post_data.into()
    }))
}

/// What has arrived of a body that has not ended. Chrome never ends one that it may not cache,
/// until the page reads it.
pub fn body_so_far(page: &mut Page, response: &Response) -> Result<Option<Vec<u8>>> {
    let request = StreamResourceContent { request_id: &response.id };
    match optional(page.call(&response.session, &request))? {
        Some(buffered) if !buffered.buffered_data.is_empty() => {
            from_base64(&buffered.buffered_data).map(Some)
        }
        _ => Ok(None),
    }
}

/// Chrome reads text that names no charset as Windows-1252, though the page's `fetch` read it as
/// UTF-8.
fn as_utf8(text: String) -> Vec<u8> {
    let (sent, _, has_other_characters) = encoding_rs::WINDOWS_1252.encode(&text);
    if !has_other_characters && str::from_utf8(&sent).is_ok() {
        sent.into_owned()
    } else {
        text.into_bytes()
    }
}
