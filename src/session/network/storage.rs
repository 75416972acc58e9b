//! A session's cookies and local storage, to and from Playwright's storage state.

use crate::base::Result;
use crate::refuse;
use crate::session::identity::cookies::{for_browser, for_disk};
use crate::session::request::Request;
use crate::store::{self, CookieFile};

/// As JSON.
pub fn storage_state(request: &mut Request) -> Result<String> {
    if request.session.tabs.has_borrowed_cookies() {
        refuse!("the logins of a browser that we did not start are never written out.");
    }
    let profile = &request.worker.profile;
    let what =
        format!("read all cookies and local storage of {}, and so its logins", profile.name());
    if !profile.name().is_guest() && request.guard.policy().cookies.needs_yes("cookies", &what)? {
        request.page().wait_for_yes(&what)?;
    }
    let cookies = request.page().cookies(&[])?.into_iter().filter(|it| !it.partition_key_opaque);
    let cookies: Vec<_> = cookies.map(for_disk).collect();
    let mut origins = request.session.tabs.visited_origins().all().to_vec();
    if !request.session.tabs.has_own_jar() {
        origins.extend(profile.known_origins()?);
    }
    origins.sort();
    origins.dedup();
    let storage = request.session.tabs.local_storage().read(&origins, &request.caller.budget)?;
    Ok(request.worker.redacted(&store::storage_state(&cookies, &storage)))
}

/// Adds to what the session has. An item of local storage is data that a page's scripts trust.
pub fn add_storage_state(request: &mut Request, file: CookieFile) -> Result<()> {
    let storage = &file.origins.storage;
    if !storage.is_empty() {
        let origins: Vec<_> = storage.iter().map(|stored| &stored.origin).collect();
        super::allow_as_javascript(request, &format!("fill the local storage of {origins:?}"))?;
    }
    request.page().set_cookies(&Vec::from_iter(file.cookies.iter().map(for_browser)))?;
    let refused = request.session.tabs.local_storage().write(storage, &request.caller.budget)?;
    for stored in storage {
        request.session.tabs.visited_origins().note(&stored.origin, None);
    }
    let skipped = file.skipped.into_iter().map(|cookie| cookie.why).chain(file.origins.skipped);
    for why in skipped.map(|why| format!("Skipped: {why}.")).chain(refused).take(10) {
        request.notice(why);
    }
    Ok(())
}
