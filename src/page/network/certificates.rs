//! Accepting the bad certificates of the origins that were named, and of no others.

use super::settings::{OriginAccess, origin_of};
use super::url_policy;
use crate::base::ErrorKind;
use crate::cdp::security::{self, AskAboutCertificates, CertificateError, HandleCertificateError};
use crate::cdp::{Link, SessionId};
use crate::page::Tabs;
use crate::page::notices::brief_url;

/// While it is on, Chrome asks us about each bad certificate that the page meets.
pub fn ask_about_certificates(link: &Link, session: &SessionId, is_on: bool) {
    if is_on {
        link.notify(Some(session), &security::Enable {});
        link.notify(Some(session), &AskAboutCertificates { r#override: true });
    } else {
        link.notify(Some(session), &security::Disable {});
    }
}

/// Says whether it was accepted.
pub fn judge(link: &Link, to: &SessionId, access: &OriginAccess, bad: &CertificateError) -> bool {
    let is_accepted = access.is_insecure(&bad.request_url);
    let action = if is_accepted { "continue" } else { "cancel" };
    link.notify(Some(to), &HandleCertificateError { event_id: bad.event_id, action });
    is_accepted
}

pub fn advice_on_certificate(url: &str) -> String {
    format!(
        "The site's certificate is not trusted, so the page was not opened. If you trust the \
         server, goto({:?}, insecure=True) accepts it.",
        origin_of(url)
    )
}

/// Chrome reports a request that we turn down as cancelled, so the cause has to come from here.
pub fn on_error(tabs: &mut Tabs, session: &SessionId, bad: &CertificateError) {
    if judge(&tabs.link, session, &tabs.network.settings.access, bad) {
        return;
    }
    let (url, failure) = (&bad.request_url, &bad.error_type);
    let advice = advice_on_certificate(url);
    let text = format!("Could not load {}: net::{failure}. {advice}", brief_url(url));
    let is_awaited = tabs.targets.awaited_url(session).map(origin_of) == Some(origin_of(url));
    if is_awaited && tabs.activity.is_leaving() {
        url_policy::fail_navigation(tabs, ErrorKind::Failed.error(text));
    } else {
        tabs.notice(text);
    }
}
