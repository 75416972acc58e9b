//! Checking whether a site is signed in, and recording the result.

use super::saved_login::sign_in;
use crate::api::wire::{LoginState, Window};
use crate::bail;
use crate::base::text::one_line;
use crate::base::{Origin, Result, lock};
use crate::page::{Page, Target};
use crate::session::request::Request;
use crate::session::sharing;
use crate::store::{Auth, Site};
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The sites that have been checked since the browser started.
#[derive(Default)]
pub struct LoginChecks(Mutex<HashSet<String>>);

impl LoginChecks {
    pub fn forget_all(&self) {
        lock(&self.0).clear();
    }

    fn includes(&self, site: &Site) -> bool {
        lock(&self.0).contains(&site.name)
    }

    fn add(&self, site: &Site) {
        lock(&self.0).insert(site.name.clone());
    }
}

/// When each site's check passed in an isolated session. The profile's own record is about other
/// cookies.
#[derive(Default)]
pub struct IsolatedChecks(HashMap<String, Instant>);

impl IsolatedChecks {
    fn record(&mut self, site: &Site, auth: Auth) {
        if auth == Auth::Ready {
            self.0.insert(site.name.clone(), Instant::now());
        } else {
            self.0.remove(&site.name);
        }
    }

    fn passed_within(&self, site: &Site, span: Duration) -> bool {
        self.0.get(&site.name).is_some_and(|at| at.elapsed() <= span)
    }
}

pub(super) struct CheckResult {
    pub auth: Auth,
    pub url: String,
    /// A sentence that says why.
    pub why: String,
}

/// Checks in a scratch tab, and tries no saved login. Gives the result, and why.
pub fn check_as_it_is(request: &mut Request, site: &Site) -> Result<(Auth, String)> {
    let CheckResult { auth, why, .. } = check_without_login(request, site, false)?;
    Ok((auth, why))
}

/// The `check` and `login` commands.
pub fn report_login(request: &mut Request, site: &Site, explicit: bool) -> Result<()> {
    let result = check(request, site, explicit)?;
    request.outcome.login = Some(LoginState { site: site.name.clone(), auth: result.auth });
    let said = describe(request, site, &result);
    if result.auth == Auth::Ready {
        sharing::end_for_site(request.session, site);
    }
    match result.auth {
        Auth::Ready => request.say(&said),
        Auth::AuthExpired => bail!(AuthExpired, "{said}"),
        Auth::Unknown => bail!(Unavailable, "{said}"),
    }
    Ok(())
}

/// The `check()` and `login()` helpers.
pub fn is_signed_in(request: &mut Request, site: &Site, explicit: bool) -> Result<bool> {
    let result = check(request, site, explicit)?;
    if result.auth != Auth::Ready {
        request.notice(describe(request, site, &result));
    }
    Ok(result.auth == Auth::Ready)
}

/// Work that names a site has it checked once in each life of the browser. A failure only
/// warns.
pub fn check_once(request: &mut Request, site: &Site) -> Result<()> {
    if request.session.isolated || request.worker.login_checks.includes(site) {
        return Ok(());
    }
    is_signed_in(request, site, false)?;
    Ok(())
}

pub fn require_signed_in(request: &mut Request, site: &Site, fresh: Duration) -> Result<()> {
    let has_passed = if request.session.isolated {
        request.session.isolated_checks.passed_within(site, fresh)
    } else {
        request.worker.profile.state()?.site(&site.name).passed_within(fresh)
    };
    if !has_passed {
        let result = check(request, site, false)?;
        if result.auth != Auth::Ready {
            bail!(AuthExpired, "No intent was recorded. {}", describe(request, site, &result));
        }
    }
    Ok(())
}

fn describe(request: &Request, site: &Site, result: &CheckResult) -> String {
    let profile = request.worker.profile.name();
    let name = &site.name;
    let next = match result.auth {
        Auth::AuthExpired if request.worker.window == Window::Headed => {
            format!(
                " A person can sign in at the browser's window; then run: check {profile} \
                     --site {name:?}"
            )
        }
        Auth::AuthExpired => {
            format!(
                " A person can sign in after: open {profile} --site {name:?} --headed (or \
                     --view, for a link)"
            )
        }
        _ => String::new(),
    };
    format!("{name} is {}. {}{next}", result.auth, result.why).trim_end().to_owned()
}

/// Checks, and after a failure tries the saved login once. `explicit` is for a caller who asked
/// for the login.
fn check(request: &mut Request, site: &Site, explicit: bool) -> Result<CheckResult> {
    if explicit && site.login.is_none() {
        bail!(
            Usage,
            "{} has no saved login. Give it one with `add --login-url URL --password-field \
                 CSS`.",
            site.name
        );
    }
    request.progress("check");
    request.session.tabs.set_untracked(site.untracked);
    let in_own_tab = request.is_tab_blank();
    let mut result = check_without_login(request, site, in_own_tab)?;
    if result.auth == Auth::AuthExpired
        && let Some(login) = &site.login
    {
        match sign_in(request, site, login, explicit, in_own_tab) {
            Ok(after) => result = after,
            Err(error) if error.kind.ends_request() => return Err(error),
            Err(error) => result.why = format!("{} {error}", result.why),
        }
    }
    Ok(result)
}

/// Works in the session's `own` tab, or else in a scratch tab.
pub(super) fn in_tab<T>(
    request: &mut Request,
    own: bool,
    work: impl FnOnce(&mut Page) -> Result<T>,
) -> Result<T> {
    if own { work(&mut request.page()) } else { request.page().in_scratch_tab(work) }
}

pub(super) fn check_without_login(
    request: &mut Request,
    site: &Site,
    in_own_tab: bool,
) -> Result<CheckResult> {
    let examined = in_tab(request, in_own_tab, |page| examine(page, site));
    record(request, site, examined)
}

/// A check page that could not be loaded says nothing of the login.
pub(super) fn record(
    request: &mut Request,
    site: &Site,
    examined: Result<CheckResult>,
) -> Result<CheckResult> {
    let result = match examined {
        Err(error) if error.kind.ends_request() || request.session.tabs.browser_is_gone() => {
            return Err(error);
        }
        Err(error) => {
            CheckResult { auth: Auth::Unknown, url: site.check_url.clone(), why: error.to_string() }
        }
        Ok(result) => result,
    };
    if request.session.isolated {
        request.session.isolated_checks.record(site, result.auth);
        return Ok(result);
    }
    request.worker.login_checks.add(site);
    request.worker.count_check(site, result.auth);
    if let Err(error) = request.worker.profile.record_check(
        &site.name,
        result.auth,
        &request.worker.redacted(&result.url),
    ) {
        request.notice(format!("The check's result was not recorded. {error}"));
    }
    Ok(result)
}

pub(super) fn examine(page: &mut Page, site: &Site) -> Result<CheckResult> {
    let landing = page.goto(&site.check_url)?;
    let url = landing.url;
    let (auth, why) = match (landing.status, site.marker_in(&url)) {
        (Some(401), _) => (Auth::AuthExpired, format!("{url} answered 401.")),
        (Some(status @ 400..), _) => {
            (Auth::Unknown, format!("{url} answered {status}, which says nothing of the login."))
        }
        (_, Some(marker)) => {
            (Auth::AuthExpired, format!("The check ended at {url}, which holds {marker:?}."))
        }
        // A download or a 204 leaves the tab where it was.
        (status, None) if status.is_none() || Origin::of(&url).is_none() => {
            (Auth::Unknown, format!("{} gave no page to look at.", site.check_url))
        }
        (_, None) if let Some(why) = site.why_always_ready() => {
            (Auth::Unknown, format!("{why} `add --signed-out` sets another."))
        }
        (_, None) => match &site.signed_in_text {
            Some(_) if page.is_inaccessible() => {
                (Auth::Unknown, format!("Chrome keeps extensions out of {url}."))
            }
            Some(wanted) if !one_line(&page_text(page)?).contains(&one_line(wanted)) => {
                (Auth::AuthExpired, format!("{url} does not show {wanted:?}."))
            }
            _ => (Auth::Ready, String::new()),
        },
    };
    Ok(CheckResult { auth, url, why })
}

pub(super) fn page_text(page: &mut Page) -> Result<String> {
    page.text(&Target::parse("body")?, 0)
}
