//! The headers that a session adds to its requests, and what makes a header valid.

use super::settings::OriginScope;
use crate::bail;
use crate::base::text::clip;
use crate::base::{Result, Secret};
use crate::cdp::fetch::Header;
use ureq::http::{HeaderName, HeaderValue};

/// Chrome will not send a request that is given one of these, or one that starts with `proxy-`.
const SET_BY_CHROME: &[&str] = &[
    "connection",
    "content-length",
    "cookie2",
    "host",
    "keep-alive",
    "set-cookie",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

#[derive(Debug, Clone)]
pub struct ExtraHeader {
    pub scope: OriginScope,
    pub name: String,
    pub value: Secret,
    /// The stored secret that the value came from.
    pub secret_name: Option<String>,
}

/// The error never quotes the value, which may be a token.
pub fn check_header(name: &str, value: &str) -> Result<()> {
    if HeaderName::try_from(name).is_err() {
        bail!(
            Usage,
            "{:?} is not a header's name. A name has letters, digits and hyphens, and no colon or \
             space: {{'X-Api-Key': 'value'}}.",
            clip(name, 40)
        );
    }
    if HeaderValue::try_from(value).is_err() {
        bail!(Usage, "The value of {name} must be one line of text, with no control characters.");
    }
    Ok(())
}

pub fn check_request_header(name: &str, value: &str) -> Result<()> {
    if is_set_by_chrome(name) {
        bail!(
            Usage,
            "Only the browser can set {name}. Any header can be given but {} and proxy-*.",
            SET_BY_CHROME.join(", ")
        );
    }
    check_header(name, value)
}

pub fn is_set_by_chrome(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SET_BY_CHROME.contains(&name.as_str()) || name.starts_with("proxy-")
}

/// In place of any of the same name.
pub fn set_header(headers: &mut Vec<Header>, header: Header) {
    headers.retain(|known| !known.is(&header.name));
    headers.push(header);
}

pub fn header_value<'a>(headers: &'a [Header], name: &str) -> Option<&'a str> {
    headers.iter().find(|header| header.is(name)).map(|header| header.value.as_str())
}

/// Those for all origins come first, so that an origin's own replace them. They stop at a redirect
/// to another origin.
pub fn extra_for(all: &[ExtraHeader], origin: &str, has_changed_origin: bool) -> Vec<Header> {
    let general = all.iter().filter(|it| it.scope == OriginScope::All && !has_changed_origin);
    let own = all.iter().filter(|it| it.scope.is(origin));
    general.chain(own).map(|it| Header::new(&it.name, it.value.expose())).collect()
}
