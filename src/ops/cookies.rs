//! `cookies export` and `cookies import`.

use super::{Context, Report, Scope, counted};
use crate::api::wire::{Reply, Request};
use crate::bail;
use crate::base::{Error, ErrorKind, Origin, Result};
use crate::client::{self, Launch};
use crate::store::{self, Cookie, CookieFile, Profile, ProfileName};
use crate::sys::clock;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// The text shows this many; `--json` has them all.
const SKIPPED_SHOWN: usize = 20;

#[derive(Debug, Serialize)]
pub struct Exported {
    pub profile: ProfileName,
    pub file: PathBuf,
    pub cookies: usize,
    /// How many origins' local storage the file holds.
    pub storage_origins: usize,
}

pub fn export_cookies(
    context: &Context,
    scope: &Scope,
    file: &str,
    domain: Option<&str>,
) -> Result<Exported> {
    let profile = registered(context, scope)?;
    // Whoever runs this command is the person who would be asked, so only `deny` stops it.
    profile.policy()?.cookies.needs_yes("cookies", "export cookies")?;
    let Reply::Cookies(mut cookies) = ask(context, &profile, &Request::GetCookies)? else {
        return Err(client::unexpected_reply());
    };
    keep_domain(&mut cookies, domain);
    let mut origins = profile.known_origins()?;
    if let Some(domain) = domain {
        let named = crate::page::complete_url(domain).ok().as_deref().and_then(Origin::of);
        origins.retain(|origin| is_of_domain(origin, domain));
        origins.extend(named.map(|it| it.to_string()).filter(|it| !origins.contains(it)));
    }
    let Reply::Storage(storage) = ask(context, &profile, &Request::GetStorage(origins))? else {
        return Err(client::unexpected_reply());
    };
    let file = context.folder.join(file);
    let state = store::storage_state(&cookies, &storage);
    // Renaming over a device or a pipe would replace it.
    if file.metadata().is_ok_and(|found| !found.is_file()) {
        std::fs::write(&file, state).map_err(|cause| store::file_error("write", &file, &cause))?;
    } else {
        store::write_atomic(&file, state.as_bytes())?;
    }
    Ok(Exported {
        profile: profile.name().clone(),
        file,
        cookies: cookies.len(),
        storage_origins: storage.len(),
    })
}

impl Report for Exported {}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, file) = (counted(self.cookies, "cookie"), self.file.display());
        let storage = and_storage(self.storage_origins);
        write!(
            f,
            "Wrote {count}{storage} of {} to {file}. Whoever has that file has those logins.",
            self.profile
        )
    }
}

#[derive(Debug, Serialize)]
pub struct Imported {
    pub profile: ProfileName,
    pub cookies: usize,
    pub expired: usize,
    /// Entries that are no cookies, and cookies that the browser refused.
    pub skipped: Vec<String>,
    /// How many origins' local storage was imported.
    pub storage_origins: usize,
    #[serde(skip)]
    failure: Option<Error>,
}

pub fn import_cookies(
    context: &Context,
    scope: &Scope,
    file: &str,
    domain: Option<&str>,
) -> Result<Imported> {
    let profile = registered(context, scope)?;
    let file = context.folder.join(file);
    let bytes = std::fs::read(&file).map_err(|cause| store::file_error("read", &file, &cause))?;
    let CookieFile { mut cookies, skipped: mut unread, origins } =
        CookieFile::import(&bytes, &file)?;
    keep_domain(&mut cookies, domain);
    if let Some(asked) = domain.map(host_of) {
        unread.retain(|entry| {
            entry.domain.as_ref().is_none_or(|own| store::is_cookie_domain_for(own, &asked))
        });
    }
    let now = clock::now();
    let is_past = |expires: f64| (0.0..=now).contains(&expires);
    let expired = cookies.extract_if(.., |cookie| cookie.is_expired(now)).count()
        + unread.extract_if(.., |entry| entry.expires.is_some_and(is_past)).count();
    let mut skipped: Vec<_> = unread.into_iter().map(|entry| entry.why).collect();
    let mut storage = origins.storage;
    storage.retain(|stored| domain.is_none_or(|domain| is_of_domain(&stored.origin, domain)));
    let offered = cookies.len();
    if offered == 0 && storage.is_empty() && skipped.is_empty() {
        let of_domain = domain.map(|domain| format!(" of {domain}")).unwrap_or_default();
        bail!(
            Failed,
            "Nothing was imported: {} holds no live cookie{of_domain} ({expired} expired).",
            file.display()
        );
    }
    let Reply::CookiesAdded(refused) = ask(context, &profile, &Request::AddCookies(cookies))?
    else {
        return Err(client::unexpected_reply());
    };
    skipped.extend(refused.iter().map(|cookie| format!("the browser refused {cookie}")));
    let lacking_cookies = skipped.len();
    skipped.extend(origins.skipped);
    let mut storage_origins = storage.len();
    if !storage.is_empty() {
        profile.note_origins(&Vec::from_iter(storage.iter().map(|it| it.origin.clone())))?;
        let Reply::StorageAdded(refused) = ask(context, &profile, &Request::AddStorage(storage))?
        else {
            return Err(client::unexpected_reply());
        };
        storage_origins -= refused.len();
        skipped.extend(refused.iter().map(|why| why.trim_end_matches('.').to_owned()));
    }
    if refused.len() == offered && storage_origins == 0 {
        bail!(Failed, "Nothing was imported: {}.", skipped[0]);
    }
    let failure = (!skipped.is_empty()).then(|| {
        let lacking = match lacking_cookies {
            0 => "some of the file's storage".into(),
            count => counted(count, "live cookie"),
        };
        ErrorKind::Failed.error(format!(
            "The import lacks {lacking}, so the login may not work. Fix {} and import it again, or run \
             `check {}` to see whether the rest is enough.",
            file.display(),
            profile.name()
        ))
    });
    Ok(Imported {
        profile: profile.name().clone(),
        cookies: offered - refused.len(),
        expired,
        skipped,
        storage_origins,
        failure,
    })
}

impl Report for Imported {
    fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }
}

impl fmt::Display for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, storage) = (counted(self.cookies, "cookie"), and_storage(self.storage_origins));
        write!(f, "Imported {count}{storage} into {}.", self.profile)?;
        if self.expired > 0 {
            write!(f, " Left out {} that had expired.", self.expired)?;
        }
        for why in self.skipped.iter().take(SKIPPED_SHOWN) {
            write!(f, "\nSkipped: {why}.")?;
        }
        match self.skipped.len().saturating_sub(SKIPPED_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\nSkipped {more} more, which --json lists."),
        }
    }
}

fn registered(context: &Context, scope: &Scope) -> Result<Profile> {
    let profile = scope.profile(context, None)?;
    if profile.name().is_guest() {
        bail!(Usage, "The guest keeps no cookies. Name a profile.");
    }
    if !profile.account()?.provider.kind.capabilities().owns_browser {
        bail!(
            Usage,
            "We did not start the browser of {}, so its cookies are never saved or replaced.",
            profile.name()
        );
    }
    Ok(profile)
}

fn ask(context: &Context, profile: &Profile, request: &Request) -> Result<Reply> {
    client::ask(profile, request, &Launch::default(), &context.conversation())
}

pub(super) fn keep_domain(cookies: &mut Vec<Cookie>, domain: Option<&str>) {
    if let Some(host) = domain.map(host_of) {
        cookies.retain(|cookie| cookie.is_for(&host));
    }
}

fn and_storage(origins: usize) -> String {
    match origins {
        0 => String::new(),
        count => format!(" and the local storage of {}", counted(count, "origin")),
    }
}

/// The domain itself, and the hosts below it.
fn is_of_domain(origin: &str, domain: &str) -> bool {
    let domain = host_of(domain).trim_start_matches('.').to_lowercase();
    format!(".{}", host_of(origin)).ends_with(&format!(".{domain}"))
}

/// `--domain` takes a host or a URL.
fn host_of(domain: &str) -> String {
    Origin::of(domain).map_or_else(|| domain.to_owned(), |origin| origin.host().to_owned())
}
