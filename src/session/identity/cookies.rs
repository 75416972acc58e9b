//! Keeps `session.json` level with the browser's cookies, so that a login outlives any kill.

use crate::base::{Budget, ErrorKind, Result, lock};
use crate::browser::Browser;
use crate::cdp::Link;
use crate::cdp::storage::{self, ClearCookies, GetCookies, PartitionKey, SetCookies};
use crate::store::{Cookie, Profile, SameSite};
use crate::sys::clock;
use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

/// Not the request's own budget: what a request that ran out of time did must be saved too.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct CookieKeeper {
    profile: Profile,
    /// The browser is not ours, so its cookies are neither saved nor replaced.
    is_borrowed: bool,
    /// Held from reading the cookies to writing them, so that an older set never lands on a newer
    /// one.
    jar: Mutex<Jar>,
}

struct Jar {
    link: Link,
    saved: Option<Vec<Cookie>>,
}

impl CookieKeeper {
    /// Puts the saved set in place of the browser's own, which is stale after a kill. Returns what
    /// to tell the caller.
    pub fn restore(profile: &Profile, browser: &Browser) -> Result<(Self, Vec<String>)> {
        let is_borrowed = !browser.provider.capabilities().owns_browser;
        let (mut jar, mut notices) =
            (Jar { link: browser.connection.link(), saved: None }, Vec::new());
        match profile.saved_cookies() {
            _ if is_borrowed => {}
            Ok(None) => {}
            Ok(Some(mut file)) => {
                if profile.is_in_other_folder() {
                    // Another Chrome may have signed in there since, so the saved set only fills
                    // gaps.
                    let own: HashSet<_> = jar.all()?.iter().map(place).collect();
                    file.cookies.retain(|saved| !own.contains(&place(saved)));
                } else {
                    jar.link.call(None, &ClearCookies {}, &Budget::new(PATIENCE))?;
                }
                let refused = jar.add(&file.cookies)?;
                if let count @ 1.. = refused.len() + file.skipped.len() {
                    let which = [refused, file.skipped]
                        .concat()
                        .into_iter()
                        .take(5)
                        .collect::<Vec<_>>()
                        .join("; ");
                    notices.push(format!(
                        "{count} of the saved cookies could not be restored: {which}."
                    ));
                }
            }
            Err(error) => notices.push(format!("The browser kept its own cookies. {error}")),
        }
        Ok((Self { profile: profile.clone(), is_borrowed, jar: Mutex::new(jar) }, notices))
    }

    /// Writes the cookies if they changed.
    pub fn save(&self) -> Result<()> {
        if self.profile.name().is_guest() || self.is_borrowed {
            return Ok(());
        }
        let mut jar = lock(&self.jar);
        let cookies = jar.all()?;
        if jar.saved.as_ref() != Some(&cookies) {
            self.profile.save_cookies(&cookies)?;
            jar.saved = Some(cookies);
        }
        Ok(())
    }

    pub fn all(&self) -> Result<Vec<Cookie>> {
        lock(&self.jar).all()
    }

    /// Returns the names of those that the browser refused.
    pub fn add(&self, cookies: &[Cookie]) -> Result<Vec<String>> {
        let refused = lock(&self.jar).add(cookies)?;
        self.save().map(|()| refused)
    }
}

impl Jar {
    fn all(&mut self) -> Result<Vec<Cookie>> {
        let listed = self.link.call(None, &GetCookies {}, &Budget::new(PATIENCE))?.cookies;
        let mut cookies: Vec<_> =
            listed.into_iter().filter(|it| !it.partition_key_opaque).map(for_disk).collect();
        cookies.sort_by_cached_key(place);
        Ok(cookies)
    }

    fn add(&mut self, cookies: &[Cookie]) -> Result<Vec<String>> {
        let now = clock::now();
        let live: Vec<_> =
            cookies.iter().filter(|cookie| !cookie.is_expired(now)).map(for_browser).collect();
        let mut refused = Vec::new();
        self.add_batch(&live, &mut refused)?;
        Ok(refused)
    }

    /// One bad cookie fails the whole call, so a refused batch is halved until the bad ones stand
    /// alone.
    fn add_batch(&mut self, cookies: &[storage::Cookie], refused: &mut Vec<String>) -> Result<()> {
        match (self.link.call(None, &SetCookies { cookies }, &Budget::new(PATIENCE)), cookies) {
            (Ok(_), _) => {}
            (Err(error), [bad]) if error.kind == ErrorKind::Failed => {
                refused.push(format!("{:?} of {:?}", bad.name, bad.domain));
            }
            (Err(error), [_, _, ..]) if error.kind == ErrorKind::Failed => {
                let (first, second) = cookies.split_at(cookies.len() / 2);
                self.add_batch(first, refused)?;
                self.add_batch(second, refused)?;
            }
            (Err(error), _) => return Err(error),
        }
        Ok(())
    }
}

/// A browser holds one cookie for each.
fn place(cookie: &Cookie) -> (String, String, String, Option<String>) {
    (cookie.domain.clone(), cookie.path.clone(), cookie.name.clone(), cookie.partition_key.clone())
}

pub fn for_disk(cookie: storage::Cookie) -> Cookie {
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
        has_cross_site_ancestor: cookie
            .partition_key
            .as_ref()
            .map(|key| key.has_cross_site_ancestor),
        partition_key: cookie.partition_key.map(|key| key.top_level_site),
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
            .map(|top_level_site| PartitionKey { top_level_site, has_cross_site_ancestor }),
        partition_key_opaque: false,
    }
}
