//! The `open` command, which leaves a site's sign-in page on show if its check fails.

use super::check::report_login;
use crate::api::Call;
use crate::api::wire::Window;
use crate::base::{ErrorKind, Result};
use crate::session::request::Request;
use crate::session::{bindings, restore};
use crate::store::Site;

/// Checks the site, and then makes the call, if there is one.
pub fn open(request: &mut Request, site: Option<&Site>, then: Option<&Call>) -> Result<()> {
    let checked = match site {
        Some(site) => report_login(request, site, false),
        None if then.is_some() => Ok(()),
        None => {
            request.say("The browser is running. There is no login to check.");
            Ok(())
        }
    };
    match (then, site, &checked) {
        (_, _, Err(error)) if error.kind.ends_request() => {}
        (Some(call), ..) => bindings::run_command(request, call)?,
        (None, Some(site), Err(error)) if error.kind == ErrorKind::AuthExpired => {
            leave_on_show(request, site)?
        }
        (None, None, _) if request.worker.window == Window::Headed && request.is_tab_blank() => {
            request.page().goto("about:blank")?;
        }
        _ => {}
    }
    checked
}

fn leave_on_show(request: &mut Request, site: &Site) -> Result<()> {
    if shows_sign_in(request, site) || request.worker.window == Window::Headed {
        show_sign_in(request, site)
    } else {
        Ok(())
    }
}

/// Opens the sign-in page in a new tab, so that no draft is lost, unless the check has left the
/// current tab on it.
pub fn show_sign_in(request: &mut Request, site: &Site) -> Result<()> {
    restore::skip_reopening(request);
    if shows_sign_in(request, site) {
        return Ok(());
    }
    request.page().new_tab(Some(site.login.as_ref().map_or(&site.check_url, |login| &login.url)))
}

fn shows_sign_in(request: &Request, site: &Site) -> bool {
    request.session.tabs.url().is_some_and(|url| site.marker_in(url).is_some())
}
