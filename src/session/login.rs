//! Checking whether a site is signed in, and trying its saved login.

use super::job::Job;
use super::secrets::Bound;
use crate::api::Call;
use crate::api::wire::{LoginState, Window};
use crate::bail;
use crate::base::text::one_line;
use crate::base::{ErrorKind, Origin, Result, after, lock, text};
use crate::page::{Click, Page, Shot, Target, Text};
use crate::store::{self, Auth, Refusal, SavedLogin, Site};
use std::sync::TryLockError;
use std::time::{Duration, Instant};

const REFUSAL_CHARS: usize = 400;

/// What a check found.
struct Finding {
    auth: Auth,
    url: String,
    /// A sentence that says why.
    why: String,
}

impl Job<'_> {
    /// `open`: a failed check leaves the site on show for a person.
    pub(super) fn open(&mut self, site: Option<&Site>, then: Option<&Call>) -> Result<()> {
        let checked = match site {
            Some(site) => self.report_login(site, false),
            None if then.is_some() => Ok(()),
            None => {
                self.say("The browser is running. There is no login to check.");
                Ok(())
            }
        };
        match (then, site, &checked) {
            (_, _, Err(error)) if error.kind.ends_request() => {}
            (Some(call), ..) => self.command(call)?,
            (None, Some(site), Err(error)) if error.kind == ErrorKind::AuthExpired => {
                self.leave_on_show(site)?
            }
            (None, None, _) if self.shared.window == Window::Headed && self.is_tab_blank() => {
                self.page().goto("about:blank")?;
            }
            _ => {}
        }
        checked
    }

    fn leave_on_show(&mut self, site: &Site) -> Result<()> {
        if self.shows_sign_in(site) || self.shared.window == Window::Headed {
            self.show_sign_in(site)
        } else {
            Ok(())
        }
    }

    /// The check used the session's tab if that was blank. Otherwise a person needs a tab that
    /// holds no draft.
    pub(super) fn show_sign_in(&mut self, site: &Site) -> Result<()> {
        self.skip_reopening();
        if self.shows_sign_in(site) {
            return Ok(());
        }
        self.page().new_tab(Some(site.login.as_ref().map_or(&site.check_url, |login| &login.url)))
    }

    fn shows_sign_in(&self, site: &Site) -> bool {
        self.desk
            .tabs
            .url()
            .is_some_and(|url| site.signed_out.iter().any(|marker| url.contains(marker)))
    }

    /// Checks in a scratch tab, and tries no saved login.
    pub(super) fn require_login_as_it_is(&mut self, site: &Site) -> Result<()> {
        match self.look(site, false)? {
            Finding { auth: Auth::Ready, .. } => Ok(()),
            Finding { why, .. } => bail!(AuthExpired, "{why}"),
        }
    }

    /// The `check` and `login` commands.
    pub(super) fn report_login(&mut self, site: &Site, explicit: bool) -> Result<()> {
        let finding = self.check(site, explicit)?;
        self.outcome.login = Some(LoginState { site: site.name.clone(), auth: finding.auth });
        let said = self.describe(site, &finding);
        if finding.auth == Auth::Ready {
            self.end_sharing_for(site);
        }
        match finding.auth {
            Auth::Ready => self.say(&said),
            Auth::AuthExpired => bail!(AuthExpired, "{said}"),
            Auth::Unknown => bail!(Unavailable, "{said}"),
        }
        Ok(())
    }

    /// The `check()` and `login()` helpers.
    pub(super) fn is_signed_in(&mut self, site: &Site, explicit: bool) -> Result<bool> {
        let finding = self.check(site, explicit)?;
        if finding.auth != Auth::Ready {
            self.notice(self.describe(site, &finding));
        }
        Ok(finding.auth == Auth::Ready)
    }

    /// Work that names a site has it checked once in each life of the browser. A failure only
    /// warns.
    pub(super) fn check_once(&mut self, site: &Site) -> Result<()> {
        if self.desk.isolated || lock(&self.shared.checked).contains(&site.name) {
            return Ok(());
        }
        self.is_signed_in(site, false).map(drop)
    }

    pub(super) fn require_signed_in(&mut self, site: &Site, fresh: Duration) -> Result<()> {
        let has_passed = match self.desk.isolated {
            true => self.desk.passed.get(&site.name).is_some_and(|at| at.elapsed() <= fresh),
            false => self.shared.profile.state()?.site(&site.name).passed_within(fresh),
        };
        if !has_passed {
            let finding = self.check(site, false)?;
            if finding.auth != Auth::Ready {
                bail!(AuthExpired, "No intent was recorded. {}", self.describe(site, &finding));
            }
        }
        Ok(())
    }

    fn describe(&self, site: &Site, finding: &Finding) -> String {
        let (profile, name) = (self.shared.profile.name(), &site.name);
        let next = match finding.auth {
            Auth::AuthExpired if self.shared.window == Window::Headed => {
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
        format!("{name} is {}. {}{next}", finding.auth, finding.why).trim_end().to_owned()
    }

    /// Checks, and after a failure tries the saved login once. `explicit` is for a caller who asked
    /// for the login.
    fn check(&mut self, site: &Site, explicit: bool) -> Result<Finding> {
        if explicit && site.login.is_none() {
            bail!(
                Usage,
                "{} has no saved login. Give it one with `add --login-url URL --password-field \
                 CSS`.",
                site.name
            );
        }
        self.progress("check");
        self.desk.tabs.set_untracked(site.untracked);
        let in_own_tab = self.is_tab_blank();
        let mut finding = self.look(site, in_own_tab)?;
        if let Some(login) = site.login.as_ref().filter(|_| finding.auth == Auth::AuthExpired) {
            match self.sign_in(site, login, explicit, in_own_tab) {
                Ok(after) => finding = after,
                Err(error) if error.kind.ends_request() => return Err(error),
                Err(error) => finding.why = format!("{} {error}", finding.why),
            }
        }
        Ok(finding)
    }

    pub(super) fn is_tab_blank(&self) -> bool {
        self.desk.tabs.url().is_none_or(|url| url == "about:blank")
    }

    fn in_tab<T>(&mut self, own: bool, work: impl FnOnce(&mut Page) -> Result<T>) -> Result<T> {
        if own { work(&mut self.page()) } else { self.page().in_scratch_tab(work) }
    }

    fn look(&mut self, site: &Site, in_own_tab: bool) -> Result<Finding> {
        let examined = self.in_tab(in_own_tab, |page| examine(page, site));
        self.record(site, examined)
    }

    /// A check page that could not be loaded says nothing of the login.
    fn record(&mut self, site: &Site, examined: Result<Finding>) -> Result<Finding> {
        let finding = match examined {
            Err(error) if error.kind.ends_request() || self.desk.tabs.browser_is_gone() => {
                return Err(error);
            }
            Err(error) => {
                Finding { auth: Auth::Unknown, url: site.check_url.clone(), why: error.to_string() }
            }
            Ok(finding) => finding,
        };
        if self.desk.isolated {
            self.desk.passed.remove(&site.name);
            self.desk
                .passed
                .extend((finding.auth == Auth::Ready).then(|| (site.name.clone(), Instant::now())));
            return Ok(finding);
        }
        lock(&self.shared.checked).insert(site.name.clone());
        let mut tally = lock(&self.shared.tally);
        tally.signed_out += u64::from(finding.auth == Auth::AuthExpired);
        if finding.auth == Auth::Ready && !tally.signed_in.contains(&site.name) {
            tally.signed_in.push(site.name.clone());
        }
        drop(tally);
        if let Err(error) = self.shared.profile.record_check(
            &site.name,
            finding.auth,
            &self.shared.redacted(&finding.url),
        ) {
            self.notice(format!("The check's result was not recorded. {error}"));
        }
        Ok(finding)
    }

    /// An error means that no password was sent, or that it is unknown what became of it.
    fn sign_in(
        &mut self,
        site: &Site,
        login: &SavedLogin,
        explicit: bool,
        in_own_tab: bool,
    ) -> Result<Finding> {
        let shared = self.shared;
        let mut has_waited = false;
        let _turn = loop {
            match shared.signing_in.try_lock() {
                Ok(turn) => break turn,
                Err(TryLockError::Poisoned(turn)) => break turn.into_inner(),
                Err(TryLockError::WouldBlock) => has_waited = true,
            }
            self.caller.budget.check()?;
            self.desk.tabs.idle(after(Duration::from_millis(20)));
        };
        let last = shared.profile.state()?.site(&site.name).auto_login;
        // Another session may have signed in since our check began.
        if has_waited || last.is_some_and(|last| last.ok && last.at >= self.started_at) {
            let finding = self.look(site, in_own_tab)?;
            if finding.auth != Auth::AuthExpired {
                return Ok(finding);
            }
        }
        let secret = self.login_secret(site, login)?;
        self.progress("login");
        self.gate.only_origin = Origin::of(&login.url);
        let tried = self.in_tab(in_own_tab, |page| {
            page.goto(&login.url)?;
            shared.profile.begin_login(&site.name, explicit)?;
            let stopped_by = match submit_form(page, site, login, &secret) {
                Err(error) if error.kind.ends_request() => return Err(error),
                submitted => submitted.err(),
            };
            // In another tab, so that a refusal stays on show.
            let examined = page.in_scratch_tab(|page| examine(page, site));
            let has_passed = examined.as_ref().is_ok_and(|finding| finding.auth == Auth::Ready);
            Ok((examined, (!has_passed).then(|| Shown::capture(page, stopped_by))))
        });
        self.gate.only_origin = None;
        let (examined, refused) = tried?;
        let mut finding = self.record(site, examined)?;
        let Some(shown) = refused else {
            shared.profile.finish_login(&site.name, Ok(()))?;
            self.notice(format!("{} was signed out, and its saved login signed it in.", site.name));
            return Ok(finding);
        };
        let refusal = self.keep_refusal(site, shown);
        let shot = if refusal.shot.is_empty() {
            String::new()
        } else {
            format!(" (screenshot: {})", refusal.shot)
        };
        finding.why = format!(
            "The saved login was tried once and did not sign in: {:?}{shot}.",
            refusal.text
        );
        shared.profile.finish_login(&site.name, Err(refusal))?;
        Ok(finding)
    }

    fn login_secret(&mut self, site: &Site, login: &SavedLogin) -> Result<Bound> {
        let Some(name) = &site.secret else {
            bail!(
                Usage,
                "The saved login has no password. Name its secret with `add --secret NAME`."
            );
        };
        if login.user_field.is_some() && site.user.is_none() {
            bail!(
                Usage,
                "The saved login has a user field but no user. Name one with `add --user NAME`."
            );
        }
        let secret = self.secret(name)?;
        match Origin::of(&login.url) {
            Some(origin) if secret.origins.contains(&origin) => Ok(secret),
            _ => Err(secret.refusal(&login.url)),
        }
    }

    fn keep_refusal(&self, site: &Site, shown: Shown) -> Refusal {
        let path = self
            .shared
            .profile
            .dir()
            .join(format!("login-refused-{}.png", store::fingerprint(&[&site.name])));
        let is_kept = shown.png.is_some_and(|png| store::write_unsynced(&path, &png).is_ok());
        Refusal {
            url: self.shared.redacted(&shown.url),
            text: text::clip(&one_line(&self.shared.redacted(&shown.text)), REFUSAL_CHARS),
            shot: if is_kept { path.display().to_string() } else { String::new() },
        }
    }
}

/// The page on which a login ended without signing in.
struct Shown {
    url: String,
    text: String,
    png: Option<Vec<u8>>,
}

impl Shown {
    fn capture(page: &mut Page, stopped_by: Option<crate::base::Error>) -> Self {
        Self {
            url: page.location().map(|at| at.url).unwrap_or_default(),
            text: stopped_by
                .map_or_else(|| page_text(page).unwrap_or_default(), |error| error.to_string()),
            png: page.screenshot(&Shot::default()).ok().map(|picture| picture.png),
        }
    }
}

fn examine(page: &mut Page, site: &Site) -> Result<Finding> {
    let landing = page.goto(&site.check_url)?;
    let url = landing.url;
    let (auth, why) =
        match (landing.status, site.signed_out.iter().find(|marker| url.contains(*marker))) {
            (Some(401), _) => (Auth::AuthExpired, format!("{url} answered 401.")),
            (Some(status @ 400..), _) => (
                Auth::Unknown,
                format!("{url} answered {status}, which says nothing of the login."),
            ),
            (_, Some(marker)) => {
                (Auth::AuthExpired, format!("The check ended at {url}, which holds {marker:?}."))
            }
            // A download or a 204 leaves the tab where it was.
            (status, None) if status.is_none() || Origin::of(&url).is_none() => {
                (Auth::Unknown, format!("{} gave no page to look at.", site.check_url))
            }
            (_, None) => match &site.signed_in_text {
                Some(_) if page.is_sealed() => {
                    (Auth::Unknown, format!("Chrome keeps extensions out of {url}."))
                }
                Some(wanted) if !one_line(&page_text(page)?).contains(&one_line(wanted)) => {
                    (Auth::AuthExpired, format!("{url} does not show {wanted:?}."))
                }
                _ => (Auth::Ready, String::new()),
            },
        };
    Ok(Finding { auth, url, why })
}

fn submit_form(page: &mut Page, site: &Site, login: &SavedLogin, secret: &Bound) -> Result<()> {
    let password_field = Target::parse(&login.password_field)?;
    let button = login.submit.as_deref().map(Target::parse).transpose()?;
    if let (Some(field), Some(user)) = (&login.user_field, &site.user) {
        page.fill(&Target::parse(field)?, Text::Plain(user))?;
        // A two-step form shows the password's field only after the name has been sent.
        if !page.is_visible(&password_field)? {
            match &button {
                Some(button) if page.is_visible(button)? => {
                    page.click(button, &Click::default())?
                }
                _ => page.press("Enter", None)?,
            };
        }
    }
    page.fill(&password_field, Text::Secret { name: &secret.name, value: &secret.value })?;
    match &button {
        Some(button) => page.click(button, &Click::default())?,
        None => page.press("Enter", None)?,
    };
    Ok(())
}

fn page_text(page: &mut Page) -> Result<String> {
    page.text(&Target::parse("body")?, 0)
}
