//! Keeps `session.json` level with the browser's cookies, so that a login outlives any kill.
//!
//! After a kill either copy may be the newer: a killed browser has not written its last 30 s, and
//! one that only lost its worker has written everything. So each save puts the file's version into
//! the browser as a cookie. Chrome writes its changes in order, so a store that starts with that
//! cookie holds all that the file does, and whatever happened later.

use crate::base::{Budget, ErrorKind, Origin, Result, lock};
use crate::browser::Browser;
use crate::cdp::Link;
use crate::cdp::storage::{self, ClearCookies, GetCookies, PartitionKey, SetCookies, VERSION_HOST};
use crate::store::{Cookie, CookieFile, Profile, SameSite};
use crate::sys::clock;
use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

/// Not the request's own budget: what a request that ran out of time did must be saved too.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct CookieKeeper {
    profile: Profile,
    /// The browser is not ours, so its cookies are neither saved nor replaced.
    is_borrowed: bool,
    /// Other browsers of the profile may be saving too, so only changes are written.
    is_leased: bool,
    /// Held from reading the cookies to writing them, so that an older set never lands on a newer
    /// one.
    jar: Mutex<Jar>,
}

struct Jar {
    link: Link,
    /// What this worker last saved.
    saved: Option<Contents>,
}

#[derive(PartialEq)]
struct Contents {
    cookies: Vec<Cookie>,
    /// Of the saved set that these cookies are at least as new as.
    version: Option<String>,
}

impl CookieKeeper {
    /// Leaves the newer of the saved set and its own in the browser. Returns what to tell the
    /// caller.
    pub fn restore(profile: &Profile, browser: &Browser) -> Result<(Self, Vec<String>)> {
        let is_borrowed = !browser.provider.capabilities().owns_browser;
        let mut jar = Jar { link: browser.connection.link(), saved: None };
        let mut notices = Vec::new();
        match profile.saved_cookies() {
            _ if is_borrowed => {}
            Ok(None) => {}
            Ok(Some(file)) => {
                let lost = jar.restore(profile, file)?;
                if !lost.is_empty() {
                    let (count, which) = (lost.len(), lost[..lost.len().min(5)].join("; "));
                    notices.push(format!(
                        "{count} of the saved cookies could not be restored: {which}."
                    ));
                }
            }
            Err(error) => notices.push(format!("The browser kept its own cookies. {error}")),
        }
        let is_leased = browser.provider.capabilities().is_leased;
        if is_leased {
            jar.saved = Some(jar.read()?);
        }
        Ok((
            Self { profile: profile.clone(), is_borrowed, is_leased, jar: Mutex::new(jar) },
            notices,
        ))
    }

    /// Writes the cookies if they changed.
    pub fn save(&self) -> Result<()> {
        if self.profile.name().is_guest() || self.is_borrowed {
            return Ok(());
        }
        let mut jar = lock(&self.jar);
        let mut contents = jar.read()?;
        if jar.saved.as_ref() != Some(&contents) {
            match &jar.saved {
                Some(before) if self.is_leased => {
                    self.profile.save_cookie_changes(&before.cookies, &contents.cookies)?;
                }
                _ => {
                    self.profile.save_cookies(&contents.cookies)?;
                    contents.version = jar.note_version(&self.profile)?;
                }
            }
            jar.saved = Some(contents);
        }
        Ok(())
    }

    pub fn all(&self) -> Result<Vec<Cookie>> {
        Ok(lock(&self.jar).read()?.cookies)
    }

    /// Names those that the browser did not take.
    pub fn add(&self, cookies: &[Cookie]) -> Result<Vec<String>> {
        lock(&self.jar).add(cookies)?;
        // Chrome drops some cookies without an error, so only its jar tells.
        let held = self.all()?;
        let held: HashSet<_> = held.iter().map(essence).collect();
        // Of several for one place, the last counts.
        let last: BTreeMap<_, _> = cookies.iter().map(|cookie| (place(cookie), cookie)).collect();
        let missing = last.into_values().filter(|cookie| !held.contains(&essence(cookie)));
        let refused = missing.map(Cookie::refusal).collect();
        self.save()?;
        Ok(refused)
    }
}

impl Jar {
    /// Says which of the file's cookies are lost, and why.
    fn restore(&mut self, profile: &Profile, file: CookieFile) -> Result<Vec<String>> {
        let own = self.read()?;
        let mut cookies = file.cookies;
        if profile.is_in_other_folder() {
            // Another Chrome may have signed in there since, so the saved set only fills gaps.
            let own: HashSet<_> = own.cookies.iter().map(place).collect();
            cookies.retain(|saved| !own.contains(&place(saved)));
        } else if own.version.is_some() && own.version == profile.saved_cookies_version() {
            // Chrome deletes session-only cookies that it has long not seen set, so they are set
            // again.
            cookies = own.cookies.into_iter().filter(|cookie| cookie.expires < 0.0).collect();
        } else {
            self.link.call(None, &ClearCookies {}, &Budget::new(PATIENCE))?;
        }
        let mut lost = self.add(&cookies)?;
        lost.extend(file.skipped.into_iter().map(|skipped| skipped.why));
        self.note_version(profile)?;
        Ok(lost)
    }

    fn read(&mut self) -> Result<Contents> {
        let listed = self.link.call(None, &GetCookies {}, &Budget::new(PATIENCE))?;
        let mut cookies: Vec<_> = listed
            .cookies
            .into_iter()
            .filter(|it| !it.partition_key_opaque)
            .map(for_disk)
            .collect();
        cookies.sort_by_cached_key(place);
        Ok(Contents { cookies, version: listed.version })
    }

    /// The cookie is session-only, so that a browser which keeps none of those is never trusted. A
    /// folder that is not ours gets none.
    fn note_version(&mut self, profile: &Profile) -> Result<Option<String>> {
        if profile.is_in_other_folder() {
            return Ok(None);
        }
        let Some(version) = profile.saved_cookies_version() else { return Ok(None) };
        self.set(&[storage::Cookie {
            name: "saved".into(),
            value: version.clone(),
            domain: VERSION_HOST.into(),
            path: "/".into(),
            ..storage::Cookie::default()
        }])?;
        Ok(Some(version))
    }

    /// Names those that the browser refused.
    fn add(&mut self, cookies: &[Cookie]) -> Result<Vec<String>> {
        let now = clock::now();
        let live: Vec<_> = cookies.iter().filter(|cookie| !cookie.is_expired(now)).collect();
        let mut refused = Vec::new();
        self.add_batch(&live, &mut refused)?;
        Ok(refused)
    }

    /// One bad cookie fails the whole call, so a refused batch is halved until the bad ones stand
    /// alone.
    fn add_batch(&mut self, cookies: &[&Cookie], refused: &mut Vec<String>) -> Result<()> {
        if self.set(&cookies.iter().copied().map(for_browser).collect::<Vec<_>>())? {
            return Ok(());
        }
        match cookies {
            [] => {}
            [cookie] => {
                let partition_key = cookie.partition_key.clone().map(PartitionKey::Site);
                let for_older_chrome = storage::Cookie { partition_key, ..for_browser(cookie) };
                if cookie.partition_key.is_none() || !self.set(&[for_older_chrome])? {
                    refused.push(cookie.refusal());
                }
            }
            _ => {
                let (first, second) = cookies.split_at(cookies.len() / 2);
                self.add_batch(first, refused)?;
                self.add_batch(second, refused)?;
            }
        }
        Ok(())
    }

    /// Whether the browser accepted the call.
    fn set(&mut self, cookies: &[storage::Cookie]) -> Result<bool> {
        match self.link.call(None, &SetCookies { cookies }, &Budget::new(PATIENCE)) {
            Ok(_) => Ok(true),
            Err(error) if error.kind == ErrorKind::Failed => Ok(false),
            Err(error) => Err(error),
        }
    }
}

/// A browser holds one cookie for each.
fn place(cookie: &Cookie) -> (String, String, String, Option<String>) {
    (cookie.domain.clone(), cookie.path.clone(), cookie.name.clone(), cookie.partition_key.clone())
}

/// The host, name and value: what stays the same when Chrome takes a cookie and tidies it.
fn essence(cookie: &Cookie) -> (Option<String>, &str, &str) {
    let origin = Origin::of(&format!("http://{}", cookie.domain.trim_start_matches('.')));
    (origin.map(|origin| origin.host().into()), &cookie.name, &cookie.value)
}

pub fn for_disk(cookie: storage::Cookie) -> Cookie {
    let (partition_key, has_cross_site_ancestor) = match cookie.partition_key {
        Some(PartitionKey::Whole { top_level_site, has_cross_site_ancestor }) => {
            (Some(top_level_site), Some(has_cross_site_ancestor))
        }
        Some(PartitionKey::Site(site)) => (Some(site), None),
        None => (None, None),
    };
    Cookie {
        name: cookie.name,
        value: cookie.value,
        domain: cookie.domain,
        path: cookie.path,
        expires: cookie.expires.unwrap_or(-1.0),
        http_only: cookie.http_only,
        secure: cookie.secure,
        same_site: cookie.same_site.map(|rule| match rule {
            storage::SameSite::Strict => SameSite::Strict,
            storage::SameSite::Lax => SameSite::Lax,
            storage::SameSite::None => SameSite::None,
        }),
        partition_key,
        has_cross_site_ancestor,
    }
}

pub fn for_browser(cookie: &Cookie) -> storage::Cookie {
    let cookie = cookie.clone();
    let has_cross_site_ancestor = cookie.has_cross_site_ancestor.unwrap_or(true);
    storage::Cookie {
        name: cookie.name,
        value: cookie.value,
        domain: cookie.domain,
        path: cookie.path,
        expires: Some(cookie.expires).filter(|at| *at > 0.0),
        http_only: cookie.http_only,
        secure: cookie.secure,
        // Some exports write None for "not set", and Chrome drops such a cookie unless it is
        // Secure.
        same_site: cookie.same_site.and_then(|rule| match rule {
            SameSite::Strict => Some(storage::SameSite::Strict),
            SameSite::Lax => Some(storage::SameSite::Lax),
            SameSite::None => cookie.secure.then_some(storage::SameSite::None),
        }),
        partition_key: cookie
            .partition_key
            .map(|top_level_site| PartitionKey::Whole { top_level_site, has_cross_site_ancestor }),
        partition_key_opaque: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_partition_key_is_read_as_older_and_newer_chrome_give_it() {
        let cookie = |key| {
            json!({
                "name": "chip", "value": "1", "domain": "a.test", "path": "/",
                "httpOnly": false, "secure": true, "partitionKey": key,
            })
        };
        let newer = json!({"topLevelSite": "https://c.test", "hasCrossSiteAncestor": true});
        let reply = json!({"cookies": [cookie(json!("https://b.test")), cookie(newer)]});
        let listed: storage::Cookies = serde_json::from_value(reply).unwrap();
        let keys: Vec<_> = (listed.cookies.into_iter().map(for_disk))
            .map(|cookie| (cookie.partition_key.unwrap(), cookie.has_cross_site_ancestor))
            .collect();
        assert_eq!(keys, [("https://b.test".into(), None), ("https://c.test".into(), Some(true))]);
    }
}
