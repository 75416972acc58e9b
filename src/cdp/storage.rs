//! The Storage domain: the cookies of the profile's own jar.

use super::Empty;
use serde::{Deserialize, Serialize};

method!("Storage.getCookies", GetCookies {} -> Cookies);
received!(Cookies { cookies: Vec<Cookie> });
method!("Storage.setCookies", SetCookies<'a> { cookies: &'a [Cookie] } -> Empty);
method!("Storage.clearCookies", ClearCookies {} -> Empty);

/// Without `sourceScheme`, with which Chrome refuses its own Secure cookies from localhost.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// Chrome reports -1 for a session-only cookie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    pub http_only: bool,
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<SameSite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<PartitionKey>,
    /// It belongs to one frame's life, and cannot be set again.
    #[serde(default, skip_serializing)]
    pub partition_key_opaque: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartitionKey {
    pub top_level_site: String,
    #[serde(default)]
    pub has_cross_site_ancestor: bool,
}
