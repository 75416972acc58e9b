//! The Storage domain: the cookies of the profile's own jar.

use super::Empty;
use serde::{Deserialize, Serialize};

method!("Storage.getCookies", GetCookies {} -> Cookies);
method!("Storage.setCookies", SetCookies<'a> { cookies: &'a [Cookie] } -> Empty);
method!("Storage.clearCookies", ClearCookies {} -> Empty);

/// The host of our one cookie, which says how new the browser's own store is. No request can go
/// there.
pub const VERSION_HOST: &str = "novi-browser.invalid";

/// A jar's contents, with our own cookie set apart so that no list shows it.
#[derive(Debug, Deserialize)]
#[serde(from = "Listed")]
pub struct Cookies {
    pub cookies: Vec<Cookie>,
    /// The value of the cookie of [`VERSION_HOST`].
    pub version: Option<String>,
}

received!(Listed { cookies: Vec<Cookie> });

impl From<Listed> for Cookies {
    fn from(listed: Listed) -> Self {
        let (mut ours, cookies): (Vec<_>, _) =
            listed.cookies.into_iter().partition(|cookie| cookie.domain == VERSION_HOST);
        Self { cookies, version: ours.pop().map(|cookie| cookie.value) }
    }
}

/// Without `sourceScheme`, with which Chrome refuses its own Secure cookies from localhost.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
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
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum PartitionKey {
    Whole {
        top_level_site: String,
        #[serde(default)]
        has_cross_site_ancestor: bool,
    },
    /// An older Chrome gives and takes only the top-level site.
    Site(String),
}
