//! `session.json`, a profile's saved cookies, and the formats that cookies are imported and
//! exported in.

use super::lenient::null_as_default;
use super::{Profile, disk};
use crate::bail;
use crate::base::{ErrorKind, Result, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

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
    -1.0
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

    /// Whether the cookie belongs to `domain` or one of its subdomains, or is sent to it by a
    /// parent domain.
    pub fn is_for(&self, domain: &str) -> bool {
        let dotted = |host: &str| format!(".{}", host.trim_start_matches('.').to_lowercase());
        let (own, asked) = (dotted(&self.domain), dotted(domain));
        own.ends_with(&asked) || (self.domain.starts_with('.') && asked.ends_with(&own))
    }
}

/// The cookies of one file. A bad one does not void the rest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CookieFile {
    pub cookies: Vec<Cookie>,
    /// Which entries were no cookies, by position and never by value.
    pub skipped: Vec<String>,
    /// Origins whose local storage a storage-state file holds. It is not imported.
    pub storage_origins: usize,
}

impl CookieFile {
    /// Reads Playwright's storage state, a bare list of its cookies, or Netscape's `cookies.txt`.
    pub fn import(bytes: &[u8], source: &Path) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            ErrorKind::File.error(format!(
                "{} cannot be imported: {cause}. It must be Playwright's storage-state JSON or a \
                 Netscape cookies.txt.",
                source.display()
            ))
        };
        let text = text::decode(bytes).map_err(|cause| unusable(&cause))?;
        let file = if text.trim_start().starts_with(['{', '[']) {
            let json = serde_json::from_str(&text).map_err(|cause| unusable(&cause))?;
            Self::from_json(&json).ok_or_else(|| unusable(&"it has no list of cookies"))?
        } else if text.trim().is_empty() {
            return Err(unusable(&"it is empty"));
        } else {
            Self::from_netscape(&text)
        };
        match file.skipped.first() {
            Some(first) if file.cookies.is_empty() => Err(unusable(first)),
            _ => Ok(file),
        }
    }

    fn from_json(json: &Value) -> Option<Self> {
        let entries = json.get("cookies").unwrap_or(json).as_array()?;
        let mut file = Self {
            storage_origins: json["origins"].as_array().map_or(0, Vec::len),
            ..Self::default()
        };
        for (number, entry) in (1..).zip(entries) {
            match Cookie::deserialize(entry) {
                Ok(cookie) => file.cookies.push(cookie),
                Err(_) => {
                    file.skipped.push(format!("cookie {number} has a missing or invalid field"))
                }
            }
        }
        Some(file)
    }

    fn from_netscape(text: &str) -> Self {
        let mut file = Self::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim_start)) {
            let http_only = line.strip_prefix("#HttpOnly_");
            if line.is_empty() || (line.starts_with('#') && http_only.is_none()) {
                continue;
            }
            match netscape_cookie(http_only.unwrap_or(line), http_only.is_some()) {
                Some(cookie) => file.cookies.push(cookie),
                None => file
                    .skipped
                    .push(format!("line {number} is not a cookie's seven tab-separated fields")),
            }
        }
        file
    }
}

fn netscape_cookie(line: &str, http_only: bool) -> Option<Cookie> {
    let fields: Vec<&str> = line.splitn(7, '\t').collect();
    // Editors strip the last tab from a cookie with no value.
    let [domain, subdomains, path, secure, expires, name, ref value @ ..] = fields[..] else {
        return None;
    };
    let flag = |field: &str| field.to_ascii_lowercase().parse::<bool>().ok();
    let expires = if expires.is_empty() {
        0.0
    } else {
        expires.parse::<f64>().ok().filter(|at| at.is_finite())?
    };
    Some(Cookie {
        name: name.into(),
        value: value.concat(),
        domain: format!(
            "{}{}",
            if flag(subdomains)? { "." } else { "" },
            domain.trim_start_matches('.')
        ),
        path: path.into(),
        expires: if expires > 0.0 { expires } else { session_only() },
        http_only,
        secure: flag(secure)?,
        same_site: None,
        partition_key: None,
        has_cross_site_ancestor: None,
    })
}

/// Playwright's storage-state JSON, which wants `sameSite` on every cookie. Lax is Chrome's
/// default.
pub fn storage_state(cookies: &[Cookie]) -> String {
    let complete = |cookie: &Cookie| Cookie {
        same_site: cookie.same_site.or(Some(SameSite::Lax)),
        ..cookie.clone()
    };
    format!(
        "{:#}\n",
        json!({ "cookies": cookies.iter().map(complete).collect::<Vec<_>>(), "origins": [] })
    )
}

impl Profile {
    fn cookies_path(&self) -> PathBuf {
        // One folder's cookies must never replace another's.
        let mark = self
            .elsewhere
            .as_ref()
            .map(|folder| super::digest::short_digest(&folder.to_string_lossy()));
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
