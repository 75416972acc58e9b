//! Reads the cookie files that other programs write: Playwright, Puppeteer, Selenium, CDP, browser
//! extensions, and Netscape's `cookies.txt`.

use super::cookies::{Cookie, SESSION_ONLY, SameSite};
use super::local_storage::StoredOrigins;
use crate::base::{ErrorKind, Origin, Result, text};
use serde_json::{Map, Value};
use std::fmt;
use std::path::Path;

/// As seconds this is the year 33658, and as milliseconds 2001.
const FIRST_IN_MILLISECONDS: f64 = 1e12;
const END_OF_YEAR_9999: f64 = 253_402_300_799.0;

// Each field's names, in any case. Those that end in "raw" are Cookie Quick Manager's.
const NAME: &[&str] = &["name", "Name raw"];
const VALUE: &[&str] = &["value", "Content raw"];
const DOMAIN: &[&str] = &["domain"];
const URL: &[&str] = &["url", "Host raw"];
const HOST_ONLY: &[&str] = &["hostOnly", "This domain only raw"];
const PATH: &[&str] = &["path", "Path raw"];
const EXPIRES: &[&str] = &["Expires raw", "expires", "expirationDate", "expiry"];
const SESSION: &[&str] = &["session"];
const HTTP_ONLY: &[&str] = &["httpOnly", "isHttpOnly", "http_only", "HTTP only raw"];
const SECURE: &[&str] = &["secure", "isSecure", "Send for raw"];
const SAME_SITE: &[&str] = &["sameSite", "same_site", "SameSite raw"];
const PARTITION_KEY: &[&str] = &["partitionKey"];

/// The cookies of one file. A bad one does not void the rest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CookieFile {
    pub cookies: Vec<Cookie>,
    pub skipped: Vec<SkippedCookie>,
    /// Only a storage-state file has any.
    pub origins: StoredOrigins,
}

/// An entry that cannot be read as a cookie.
#[derive(Debug, Clone, PartialEq)]
pub struct SkippedCookie {
    /// Names the entry and its field, and never shows a cookie's value.
    pub why: String,
    pub domain: Option<String>,
    pub expires: Option<f64>,
}

impl CookieFile {
    pub fn import(bytes: &[u8], source: &Path) -> Result<Self> {
        let unusable = |cause: &dyn fmt::Display| {
            ErrorKind::File.error(format!(
                "{} cannot be imported: {cause}. It must be a cookies.txt, or JSON with a list of \
                 cookies as Playwright, Puppeteer, Selenium or a cookie extension exports it.",
                source.display()
            ))
        };
        let text = text::decode(bytes).map_err(|cause| unusable(&cause))?;
        let mut file = if text.trim_start().starts_with(['{', '[']) {
            let json = serde_json::from_str(&text).map_err(|cause| unusable(&cause))?;
            Self::from_json(&json).ok_or_else(|| unusable(&"it has no list of cookies"))?
        } else if text.trim().is_empty() {
            return Err(unusable(&"it is empty"));
        } else {
            Self::from_netscape(&text)
        };
        file.cookies.iter_mut().for_each(complete_partition);
        match file.skipped.first() {
            Some(first) if file.cookies.is_empty() && file.origins.storage.is_empty() => {
                Err(unusable(&first.why))
            }
            _ => Ok(file),
        }
    }

    /// The list may be bare, under `cookies`, or in a whole CDP or WebDriver reply.
    pub(super) fn from_json(json: &Value) -> Option<Self> {
        let places = ["", "/cookies", "/result/cookies", "/value"];
        let entries = places.iter().find_map(|place| json.pointer(place)?.as_array())?;
        let mut file =
            Self { origins: StoredOrigins::from_json(&json["origins"]), ..Self::default() };
        let no_fields = Map::new();
        for (number, entry) in (1..).zip(entries) {
            let entry = Entry(entry.as_object().unwrap_or(&no_fields));
            file.add(&entry, &format!("cookie {number}"));
        }
        Some(file)
    }

    fn from_netscape(text: &str) -> Self {
        let mut file = Self::default();
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (number, line) in (1..).zip(lines.map(str::trim_start)) {
            let http_only = line.strip_prefix("#HttpOnly_");
            if line.is_empty() || (line.starts_with('#') && http_only.is_none()) {
                continue;
            }
            match netscape_fields(http_only.unwrap_or(line), http_only.is_some()) {
                Some(fields) => file.add(&Entry(&fields), &format!("line {number}")),
                None => file.skipped.push(SkippedCookie {
                    why: format!("line {number} is not a cookie's seven tab-separated fields"),
                    domain: None,
                    expires: None,
                }),
            }
        }
        file
    }

    fn add(&mut self, entry: &Entry, position: &str) {
        match entry.cookie() {
            Ok(cookie) => self.cookies.push(cookie),
            Err(flaw) => {
                let name = match entry.text(NAME) {
                    Ok(Some(name)) => format!(" ({:?})", text::clip(name, 60)),
                    _ => String::new(),
                };
                self.skipped.push(SkippedCookie {
                    why: format!("{position}{name}: {flaw}"),
                    domain: entry.domain().ok(),
                    expires: entry.expires().ok(),
                });
            }
        }
    }
}

/// Puppeteer's `page.cookies()` gives only the site of a partition key. A cookie of that same site
/// was set outside any other site's frame, and would not be sent if it were taken for a frame's.
fn complete_partition(cookie: &mut Cookie) {
    if cookie.has_cross_site_ancestor.is_none()
        && let Some(site) = cookie.partition_key.as_deref().and_then(Origin::of)
    {
        cookie.has_cross_site_ancestor = Some(!cookie.is_for(site.host()));
    }
}

/// A line of `cookies.txt`, under the names that JSON exports use.
fn netscape_fields(line: &str, http_only: bool) -> Option<Map<String, Value>> {
    let fields: Vec<&str> = line.splitn(7, '\t').collect();
    // Editors strip the last tab from a cookie with no value.
    let [domain, subdomains, path, secure, expires, name, ref value @ ..] = fields[..] else {
        return None;
    };
    let fields: [(&str, Value); 8] = [
        ("name", name.into()),
        ("value", value.concat().trim_end_matches('\t').into()),
        ("domain", domain.into()),
        ("hostOnly", (!flag(subdomains)?).into()),
        ("path", path.into()),
        ("expiry", expires.into()),
        ("httpOnly", http_only.into()),
        ("secure", secure.into()),
    ];
    Some(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

fn flag(word: &str) -> Option<bool> {
    word.trim().to_ascii_lowercase().parse().ok()
}

/// What is wrong with one field of an entry.
enum Flaw {
    Missing(&'static str),
    Invalid { field: String, wanted: &'static str },
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(field) => write!(f, "it has no {field:?}"),
            Self::Invalid { field, wanted } => write!(f, "its {field:?} must be {wanted}"),
        }
    }
}

/// One cookie's fields, as any of the programs names them.
struct Entry<'a>(&'a Map<String, Value>);

impl<'a> Entry<'a> {
    fn cookie(&self) -> Result<Cookie, Flaw> {
        let (partition_key, has_cross_site_ancestor) = self.partition()?.unzip();
        let is_https = self.text(&["url"])?.is_some_and(|url| url.starts_with("https:"));
        Ok(Cookie {
            name: self.text(NAME)?.ok_or(Flaw::Missing("name"))?.into(),
            value: self.text(VALUE)?.ok_or(Flaw::Missing("value"))?.into(),
            domain: self.domain()?,
            path: self.text(PATH)?.filter(|path| !path.is_empty()).unwrap_or("/").into(),
            expires: self.expires()?,
            http_only: self.flag(HTTP_ONLY)?.unwrap_or(false),
            secure: self.flag(SECURE)?.unwrap_or(is_https),
            same_site: self.same_site()?,
            partition_key,
            has_cross_site_ancestor: has_cross_site_ancestor.flatten(),
        })
    }

    /// Reads the first of the names that is there and not null.
    fn field<T>(
        &self,
        names: &[&str],
        wanted: &'static str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Flaw> {
        let find = |name: &&str| {
            self.0.iter().find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_null())
        };
        let Some((key, value)) = names.iter().find_map(find) else { return Ok(None) };
        read(value).map(Some).ok_or_else(|| Flaw::Invalid { field: key.clone(), wanted })
    }

    fn text(&self, names: &[&str]) -> Result<Option<&'a str>, Flaw> {
        self.field(names, "text", Value::as_str)
    }

    fn flag(&self, names: &[&str]) -> Result<Option<bool>, Flaw> {
        self.field(names, "true or false", |value| {
            value.as_bool().or_else(|| flag(value.as_str()?))
        })
    }

    fn domain(&self) -> Result<String, Flaw> {
        let domain = match self.text(DOMAIN)? {
            Some(domain) => domain.trim().to_owned(),
            None => {
                let host = |url: &Value| Some(Origin::of(url.as_str()?)?.host().to_owned());
                self.field(URL, "a web address", host)?.ok_or(Flaw::Missing("domain"))?
            }
        };
        let host = domain.trim_start_matches(|c: char| c == '.' || c.is_whitespace());
        if host.is_empty() {
            return Err(Flaw::Missing("domain"));
        }
        let is_host_only = self.flag(HOST_ONLY)?.unwrap_or(!domain.starts_with('.'));
        Ok(if is_host_only { host.to_owned() } else { format!(".{host}") })
    }

    fn expires(&self) -> Result<f64, Flaw> {
        if self.flag(SESSION)? == Some(true) {
            return Ok(SESSION_ONLY);
        }
        let wanted = "seconds since 1970, or a time such as 2030-01-31T12:00:00Z";
        Ok(match self.field(EXPIRES, wanted, seconds)?.unwrap_or(SESSION_ONLY) {
            ..0.0 => SESSION_ONLY,
            milliseconds @ FIRST_IN_MILLISECONDS.. => (milliseconds / 1e3).min(END_OF_YEAR_9999),
            seconds => seconds,
        })
    }

    fn same_site(&self) -> Result<Option<SameSite>, Flaw> {
        let rule = |value: &Value| match value.as_str()?.trim().to_lowercase().as_str() {
            "strict" => Some(Some(SameSite::Strict)),
            "lax" => Some(Some(SameSite::Lax)),
            "none" | "no_restriction" => Some(Some(SameSite::None)),
            "" | "unspecified" | "default" => Some(None),
            _ => None,
        };
        Ok(self.field(SAME_SITE, "Strict, Lax, None or unspecified", rule)?.flatten())
    }

    /// The top-level site, and whether a frame on the way to it is of another site.
    fn partition(&self) -> Result<Option<(String, Option<bool>)>, Flaw> {
        let playwrights = self.flag(&["_crHasCrossSiteAncestor"])?;
        let read = |key: &Value| match key {
            Value::String(site) => Some((site.clone(), playwrights)),
            Value::Object(_) => {
                // Puppeteer calls the site `sourceOrigin`.
                let site = key["topLevelSite"].as_str().or(key["sourceOrigin"].as_str());
                Some((site.unwrap_or_default().into(), key["hasCrossSiteAncestor"].as_bool()))
            }
            _ => None,
        };
        let key = self.field(PARTITION_KEY, "a site such as https://shop.example", read)?;
        Ok(key.filter(|(site, _)| !site.is_empty()))
    }
}

/// The formats that write a time as text write "0" or nothing for a session-only cookie.
fn seconds(time: &Value) -> Option<f64> {
    let Value::String(time) = time else { return time.as_f64() };
    let time = time.trim();
    if time.is_empty() || time.parse::<f64>() == Ok(0.0) {
        return Some(SESSION_ONLY);
    }
    match time.parse::<jiff::Timestamp>() {
        Ok(moment) => Some(moment.as_second().max(0) as f64),
        Err(_) => time.parse::<f64>().ok().filter(|seconds| seconds.is_finite()),
    }
}
