//! A session's routes, headers and HTTP logins where they meet the policy, secrets and the store.

pub mod access;
pub mod fixed_route;
pub mod handlers;
pub mod saved;
pub mod storage;

use super::request::Request;
use crate::base::Result;
use crate::store::Permission;

/// Call once the policy has been read, and the session's settings restored.
pub fn begin_request(request: &mut Request) -> Result<()> {
    handlers::begin_request(request);
    let settings = request.session.tabs.network_settings();
    let changes_requests = !settings.routes.is_empty() || !settings.access.headers.is_empty();
    if changes_requests && request.guard.policy().javascript == Permission::Deny {
        request.page().change_network(|settings| {
            settings.routes.clear();
            settings.access.headers.clear();
        })?;
        request.notice("The routes and headers were removed: the policy now has javascript: deny.");
    }
    access::apply_profile(request)
}

pub fn end_request(request: &mut Request) {
    request.session.handlers.end_request();
    let profile = &request.worker.profile;
    let is_kept = request.worker.owns_browser() && !profile.name().is_guest();
    if is_kept
        && !request.session.isolated
        && let Err(error) = profile.note_origins(request.session.tabs.visited_origins().take_new())
    {
        request.notice(format!("`cookies export` may miss this site's local storage. {error}"));
    }
}

/// What changes a page's requests can do all that a script in the page can, so it falls under the
/// same key. `what` completes "The agent wants to".
pub fn allow_as_javascript(request: &mut Request, what: &str) -> Result<()> {
    if request.guard.policy().javascript.needs_yes("javascript", what)? {
        request.page().wait_for_yes(what)?;
    }
    Ok(())
}
