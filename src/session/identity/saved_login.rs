//! Trying a site's saved login, once, and keeping what the page said if it was refused.

use super::check::{CheckResult, check_without_login, examine, in_tab, page_text, record};
use crate::bail;
use crate::base::text::one_line;
use crate::base::{Origin, Result, after, text};
use crate::page::{Action, ClickOptions, Page, ScreenshotOptions, Target, Text};
use crate::session::policy::BoundSecret;
use crate::session::request::Request;
use crate::store::{self, Auth, Refusal, SavedLogin, Site};
use std::sync::{Mutex, TryLockError};
use std::time::Duration;

const REFUSAL_CHARS: usize = 400;

/// Held through a saved login, so that sessions which find a site signed out together sign in once.
#[derive(Default)]
pub struct SignInTurn(Mutex<()>);

/// An error means that no password was sent, or that it is unknown what became of it.
pub(super) fn sign_in(
    request: &mut Request,
    site: &Site,
    login: &SavedLogin,
    explicit: bool,
    in_own_tab: bool,
) -> Result<CheckResult> {
    let worker = request.worker;
    let mut has_waited = false;
    let _turn = loop {
        match worker.sign_in_turn.0.try_lock() {
            Ok(turn) => break turn,
            Err(TryLockError::Poisoned(turn)) => break turn.into_inner(),
            Err(TryLockError::WouldBlock) => has_waited = true,
        }
        request.caller.budget.check()?;
        request.session.tabs.idle(after(Duration::from_millis(20)));
    };
    let last = worker.profile.state()?.site(&site.name).auto_login;
    // Another session may have signed in since our check began.
    if has_waited || last.is_some_and(|last| last.ok && last.at >= request.started_at) {
        let result = check_without_login(request, site, in_own_tab)?;
        if result.auth != Auth::AuthExpired {
            return Ok(result);
        }
    }
    let password = password_for(request, site, login)?;
    let code =
        login.code_secret.as_ref().map(|name| secret_for(request, name, login)).transpose()?;
    request.progress("login");
    request.guard.set_sign_in_origin(Origin::of(&login.url));
    let tried = in_tab(request, in_own_tab, |page| {
        page.goto(&login.url)?;
        worker.profile.begin_login(&site.name, explicit)?;
        let stopped_by = match submit_form(page, site, login, &password, code.as_ref()) {
            Err(error) if error.kind.ends_request() => return Err(error),
            submitted => submitted.err(),
        };
        // In another tab, so that a refusal stays on show.
        let examined = page.in_scratch_tab(|page| examine(page, site));
        let has_passed = examined.as_ref().is_ok_and(|result| result.auth == Auth::Ready);
        Ok((examined, (!has_passed).then(|| RefusalPage::capture(page, stopped_by))))
    });
    request.guard.set_sign_in_origin(None);
    let (examined, refused) = tried?;
    let mut result = record(request, site, examined)?;
    let Some(shown) = refused else {
        worker.profile.finish_login(&site.name, Ok(()))?;
        request.notice(format!("{} was signed out, and its saved login signed it in.", site.name));
        return Ok(result);
    };
    let refusal = keep_refusal(request, site, shown);
    let shot = if refusal.shot.is_empty() {
        String::new()
    } else {
        format!(" (screenshot: {})", refusal.shot)
    };
    result.why =
        format!("The saved login was tried once and did not sign in: {:?}{shot}.", refusal.text);
    worker.profile.finish_login(&site.name, Err(refusal))?;
    Ok(result)
}

fn password_for(request: &mut Request, site: &Site, login: &SavedLogin) -> Result<BoundSecret> {
    let Some(name) = &site.secret else {
        bail!(Usage, "The saved login has no password. Name its secret with `add --secret NAME`.");
    };
    if login.user_field.is_some() && site.user.is_none() {
        bail!(
            Usage,
            "The saved login has a user field but no user. Name one with `add --user NAME`."
        );
    }
    secret_for(request, name, login)
}

fn secret_for(request: &mut Request, name: &str, login: &SavedLogin) -> Result<BoundSecret> {
    let secret = request.secret(name)?;
    match Origin::of(&login.url) {
        Some(origin) if secret.origins.contains(&origin) => Ok(secret),
        _ => Err(secret.refusal(&login.url)),
    }
}

fn keep_refusal(request: &Request, site: &Site, shown: RefusalPage) -> Refusal {
    let path = request
        .worker
        .profile
        .dir()
        .join(format!("login-refused-{}.png", store::fingerprint(&[&site.name])));
    let is_kept = shown.png.is_some_and(|png| store::write_unsynced(&path, &png).is_ok());
    Refusal {
        url: request.worker.redacted(&shown.url),
        text: text::clip(&one_line(&request.worker.redacted(&shown.text)), REFUSAL_CHARS),
        shot: if is_kept { path.display().to_string() } else { String::new() },
    }
}

fn submit_form(
    page: &mut Page,
    site: &Site,
    login: &SavedLogin,
    password: &BoundSecret,
    code: Option<&BoundSecret>,
) -> Result<()> {
    let code = login.code_field.as_deref().map(Target::parse).transpose()?.zip(code);
    let password_field = Target::parse(&login.password_field)?;
    let button = login.submit.as_deref().map(Target::parse).transpose()?;
    if let (Some(field), Some(user)) = (&login.user_field, &site.user) {
        page.perform(&Action::Fill { target: Target::parse(field)?, text: Text::Plain(user) })?;
        // A two-step form shows the password's field only after the name has been sent.
        if !page.is_visible(&password_field)? {
            let visible_button = match &button {
                Some(button) if page.is_visible(button)? => Some(button.clone()),
                _ => None,
            };
            page.perform(&click_or_enter(visible_button))?;
        }
    }
    fill_secret(page, password_field, password)?;
    let send = click_or_enter(button);
    let Some((code_field, code)) = code else { return page.perform(&send).map(drop) };
    if page.is_visible(&code_field)? {
        return submit_code(page, code_field, code, &send);
    }
    page.perform(&send)?;
    // A site that trusts this browser asks for no code.
    if page.is_visible(&code_field)? {
        submit_code(page, code_field, code, &click_or_enter(None))?;
    }
    Ok(())
}

/// Many forms send a complete code by themselves, and a code that is sent twice is refused.
fn submit_code(page: &mut Page, field: Target, code: &BoundSecret, send: &Action) -> Result<()> {
    let before = page.last_submission();
    fill_secret(page, field.clone(), code)?;
    if page.last_submission() == before && page.is_visible(&field)? {
        page.perform(send)?;
    }
    Ok(())
}

fn fill_secret(page: &mut Page, target: Target, secret: &BoundSecret) -> Result<()> {
    let text = Text::Secret { name: &secret.name, value: &secret.value };
    page.perform(&Action::Fill { target, text }).map(drop)
}

fn click_or_enter(button: Option<Target>) -> Action<'static> {
    match button {
        Some(target) => Action::Click { target, options: ClickOptions::default() },
        None => Action::Press { target: None, keys: "Enter".into() },
    }
}

/// The page on which a login ended without signing in.
struct RefusalPage {
    url: String,
    text: String,
    png: Option<Vec<u8>>,
}

impl RefusalPage {
    fn capture(page: &mut Page, stopped_by: Option<crate::base::Error>) -> Self {
        Self {
            url: page.location().map(|at| at.url).unwrap_or_default(),
            text: stopped_by
                .map_or_else(|| page_text(page).unwrap_or_default(), |error| error.to_string()),
            png: page.screenshot(&ScreenshotOptions::default()).ok().map(|picture| picture.png),
        }
    }
}
