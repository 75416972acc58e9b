//! Tells a caller whose work ended on a site's sign-in page.

use crate::base::{ErrorKind, Origin};
use crate::session::request::Request;
use crate::store::{Account, Site};

/// What a session remembers of sign-in pages.
#[derive(Default)]
pub struct SignInPages {
    /// Where this request last worked or was sent. A site may sign in on another host.
    visited: Option<Origin>,
    /// The site whose sign-in page the last call ended on. Signing in takes several calls, and
    /// only the first needs the notice.
    last_site: Option<String>,
}

impl SignInPages {
    pub fn visit(&mut self, origin: Option<Origin>) {
        self.visited = origin;
    }
}

/// Adds a notice, and turns a failure that the sign-out explains into `AUTH_EXPIRED`.
pub fn report(request: &mut Request, url: &str) {
    let Some(visited) = request.session.sign_in_pages.visited.take() else { return };
    let account = request.account().unwrap_or_default();
    let site = signed_out_site(&account, url, &visited);
    let name = site.map(|site| site.name.clone());
    let is_news =
        std::mem::replace(&mut request.session.sign_in_pages.last_site, name.clone()) != name;
    let Some(site) = site else { return };
    let said = describe(request, site);
    // A call that used a secret was signing in, and its own error says more.
    let is_signing_in = request.guard.has_secrets();
    match &mut request.outcome.error {
        Some(error) if may_come_from_sign_out(error.kind) && !is_signing_in => {
            error.kind = ErrorKind::AuthExpired;
            request.notice(said);
        }
        _ if is_news && !is_signing_in => request.notice(said),
        _ => {}
    }
}

/// A marker such as `/login` also fits other people's sites, so the page must be the site's own,
/// be on a host that the marker names, or have been reached from the site.
pub fn signed_out_site<'a>(account: &'a Account, url: &str, visited: &Origin) -> Option<&'a Site> {
    let origin = Origin::of(url)?;
    account.sites.iter().find(|site| {
        site.marker_in(url).is_some_and(|marker| {
            let names_host = marker.contains('.') && origin.to_string().contains(marker);
            names_host || site.origins().any(|own| own == origin || own == *visited)
        })
    })
}

/// The other kinds say what a caller must do next, such as look before repeating an action.
fn may_come_from_sign_out(kind: ErrorKind) -> bool {
    use ErrorKind::{Deadline, Failed, Refused, Script, StaleRef, Timeout};
    matches!(kind, Failed | Script | StaleRef | Refused | Timeout | Deadline)
}

pub fn describe(request: &Request, site: &Site) -> String {
    let (profile, name) = (request.worker.profile.name(), &site.name);
    let next = match site.login {
        Some(_) => format!("check({name:?}) tries its saved login."),
        None => format!(
            "Sign in here, or a person can after: open {profile} --site {name:?} --headed (or \
             --view, for a link)"
        ),
    };
    format!("This is the page that {name} shows when signed out. {next}")
}
