//! A cookie, and `session.json`, where a profile's are saved.

use super::digest::short_digest;
use super::lenient::null_as_default;
use super::{CookieFile, Profile, disk};
use crate::bail;
use crate::base::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::PathBuf;

/// The `expires` of a cookie that has none.
pub(super) const SESSION_ONLY: f64 = -1.0;
/// Chrome's limit for a name and its value together.
const MOST_BYTES: usize = 4096;

/// In the shape that Playwright uses.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot if subdomains get the cookie too.
    pub domain: String,
    #[serde(default = "root_path")]
    pub path: String,
    /// Seconds since 1970, or -1 for a session-only cookie.
    #[serde(default = "session_only")]
    pub expires: f64,
    #[serde(default, deserialize_with = "null_as_default")]
    pub http_only: bool,
    #[serde(default, deserialize_with = "null_as_default")]
    pub secure: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<SameSite>,
    /// The top-level site of a partitioned cookie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    /// The other half of the partition key.
    #[serde(default, rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
}

fn root_path() -> String {
    "/".into()
}

fn session_only() -> f64 {
    SESSION_ONLY
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

impl Cookie {
    pub fn is_expired(&self, now: f64) -> bool {
        (0.0..=now).contains(&self.expires)
    }

    pub fn is_for(&self, domain: &str) -> bool {
        is_cookie_domain_for(&self.domain, domain)
    }

    /// Names the cookie, and the field for which a browser refuses it. Chrome itself does not say.
    pub fn refusal(&self) -> String {
        let Self { name, value, domain, path, secure, .. } = self;
        let is_malformed =
            |text: &str| text.trim() != text || text.contains(|c: char| c == ';' || c.is_control());
        let why = if is_malformed(name) || name.contains('=') {
            r#"its "name" has a character that no cookie may have"#
        } else if is_malformed(value) {
            r#"its "value" has a semicolon, a control character or a space at an end"#
        } else if name.len() + value.len() > MOST_BYTES {
            r#"its "value" is over 4 KB"#
        } else if !path.starts_with('/') {
            r#"its "path" must start with a slash"#
        } else if !secure && (name.starts_with("__Secure-") || name.starts_with("__Host-")) {
            r#"with that name, its "secure" must be true"#
        } else if !secure && self.partition_key.is_some() {
            r#"with a "partitionKey", its "secure" must be true"#
        } else if name.starts_with("__Host-") && (domain.starts_with('.') || path != "/") {
            r#"with that name, its "domain" must have no leading dot and its "path" must be /"#
        } else {
            r#"its "domain" or "partitionKey" is no site, or that site has too many cookies"#
        };
        format!("{name:?} of {domain:?}: {why}")
    }
}

/// Whether a cookie of the domain `own` belongs to `asked` or one of its subdomains, or is sent to
/// it by a parent domain.
pub fn is_cookie_domain_for(own: &str, asked: &str) -> bool {
    let dotted = |host: &str| format!(".{}", host.trim_start_matches('.').to_lowercase());
    dotted(own).ends_with(&dotted(asked))
        || (own.starts_with('.') && dotted(asked).ends_with(&dotted(own)))
}

/// Playwright's storage-state JSON, which wants `sameSite` on every cookie. Lax is Chrome's
/// default.
pub fn storage_state(cookies: &[Cookie], origins: &[super::OriginStorage]) -> String {
    let complete = |cookie: &Cookie| Cookie {
        same_site: cookie.same_site.or(Some(SameSite::Lax)),
        ..cookie.clone()
    };
    format!(
        "{:#}\n",
        json!({ "cookies": cookies.iter().map(complete).collect::<Vec<_>>(), "origins": origins })
    )
}

impl Profile {
    fn cookies_path(&self) -> PathBuf {
        // One folder's cookies must never replace another's.
        let mark = self.elsewhere.as_ref().map(|folder| short_digest(&folder.to_string_lossy()));
        self.dir()
            .join(mark.map_or_else(|| "session.json".into(), |mark| format!("session-{mark}.json")))
    }

    /// `None` if nothing was ever saved; an error if the file is broken. Expired cookies are still
    /// in it.
    pub fn saved_cookies(&self) -> Result<Option<CookieFile>> {
        let path = self.cookies_path();
        let parse = |json| {
            CookieFile::from_json(&json)
                .ok_or_else(|| disk::broken(&path, "it is no list of cookies"))
        };
        disk::read_json(&path)?.map(parse).transpose()
    }

    /// Differs after every write of the saved set, whoever made it. `None` if there is no such set.
    pub fn saved_cookies_version(&self) -> Option<String> {
        let path = self.cookies_path();
        let written = path.metadata().and_then(|file| file.modified()).ok()?;
        Some(short_digest(&format!("{written:?}{}", disk::read_text(&path).ok()??)))
    }

    /// Writes nothing if the file already holds these, and never overwrites a broken one.
    pub fn save_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        if self.name().is_guest() {
            bail!(Usage, "The guest keeps no cookies. Name a profile.");
        }
        if self.saved_cookies()?.is_some_and(|saved| saved.cookies == cookies) {
            return Ok(());
        }
        disk::write_json(&self.cookies_path(), &cookies)
    }

    /// Drops the saved set, so that Chrome's own stands at the next start. A broken file is left
    /// for its owner.
    pub fn discard_saved_cookies(&self) -> Result<()> {
        if self.saved_cookies().is_ok() { disk::remove(&self.cookies_path()) } else { Ok(()) }
    }
}
