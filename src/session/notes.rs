//! Shows a site's notes to a session the first time that it names the site or goes to its host.

use crate::base::Origin;
use crate::store::{Account, Subject};

/// The profile's site on the URL's host, else that host.
pub fn subject_of(account: &Account, url: &str) -> Option<Subject> {
    let origin = Origin::of(url)?;
    let exact = account.sites.iter().find(|site| site.own_origins().any(|own| own == origin));
    let on_host = || account.sites.iter().find(|site| site.origins().any(|own| own.host() == origin.host()));
    exact.or_else(on_host).map(Subject::site).or_else(|| Subject::url(url))
}
