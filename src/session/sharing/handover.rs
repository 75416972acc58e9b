//! Handing a session to a person, standing back while they work, and taking it back.

use super::{DoneCheck, EndReason, Share};
use crate::api::limits::DEFAULT_TIMEOUT;
use crate::api::wire::{Handover, Run};
use crate::base::{Budget, ErrorKind, Origin, Result, after};
use crate::cdp::Waker;
use crate::session::request::Request;
use crate::session::state::SessionState;
use crate::session::{Caller, WorkerState, identity, restore};
use crate::store::{Account, Auth, Site};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A page may set its cookie at any time after the input that caused it.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// Some things lapse with no event, such as the control of a person whose connection dropped.
const RECHECK: Duration = Duration::from_millis(250);

/// Whether a session is shared, and how.
pub struct Sharing {
    active: Option<ActiveShare>,
    session_waker: Waker,
}

/// The session's side of a share, which ends when this is dropped.
struct ActiveShare {
    share: Arc<Share>,
    /// The request that began the share. The person's Done checks the login in its name.
    run: Run,
    /// Set while there may be a person's work to save.
    next_save: Option<Instant>,
}

impl Drop for ActiveShare {
    fn drop(&mut self) {
        self.share.end(EndReason::Closed);
    }
}

impl Sharing {
    pub fn new(session_waker: Waker) -> Self {
        Self { active: None, session_waker }
    }

    /// When [`attend_to_person`] is due even if nothing wakes the thread.
    pub fn next_attendance(&self) -> Instant {
        let is_at_work = self.active.as_ref().is_some_and(|active| active.next_save.is_some());
        after(if is_at_work { RECHECK } else { Duration::MAX })
    }

    fn share(&self) -> Option<Arc<Share>> {
        self.active.as_ref().map(|active| active.share.clone())
    }
}

/// Begins a share, in place of any earlier one.
pub fn hand_over(request: &mut Request, named: Option<Site>, handover: &Handover) -> Result<()> {
    end_share(request.session, EndReason::Replaced);
    match &named {
        Some(site) if handover.to_sign_in => identity::show_sign_in(request, site)?,
        _ => restore::reopen_page(request)?,
    }
    if request.is_tab_blank() {
        request.page().goto(named.as_ref().map_or("about:blank", Site::home_url))?;
    }
    let account = request.account()?;
    let site = named.as_ref().or_else(|| site_on_show(&account, request.session.tabs.url()));
    let share = Arc::new(Share::new(
        request.run.session.clone(),
        site.map(|site| site.name.clone()),
        handover.note.clone(),
        handover.asks_for_help,
        request.session.sharing.session_waker.clone(),
    )?);
    if handover.wants_link
        && let Some(port) = request.worker.shares.port.get()
    {
        request.outcome.view = Some(format!("http://127.0.0.1:{port}/#{}", share.token.expose()));
    }
    request.worker.shares.add(&share);
    request.session.tabs.set_live_viewer(Some(share.clone()));
    let active = ActiveShare { share, run: request.run.clone(), next_save: None };
    request.session.sharing.active = Some(active);
    Ok(())
}

/// The site that the tab is on, or else the profile's default.
fn site_on_show<'a>(account: &'a Account, url: Option<&str>) -> Option<&'a Site> {
    let here = url.and_then(Origin::of);
    let shown = account.sites.iter().find(|site| site.origins().any(|own| Some(own) == here));
    shown.or(account.default_site())
}

/// Returns once no person has control. If the request's time runs out first, the error is of
/// `kind`.
pub fn wait_for_person(request: &mut Request, kind: ErrorKind) -> Result<()> {
    while let Some(share) = request.session.sharing.share() {
        attend_to_person(request.worker, request.session);
        if !share.state().person_has_control() || request.session.tabs.browser_is_gone() {
            break;
        }
        let budget = &request.caller.budget;
        if budget.remaining().is_zero() {
            return Err(kind.error(
                "A person still had control through the live view when the time limit came, so \
                 this step did not run. Try again: calls go on once they press Done.",
            ));
        }
        budget.check()?;
        request.progress("Waiting for the person");
        let until = request.session.sharing.next_attendance().min(budget.deadline());
        request.session.tabs.idle(until);
    }
    Ok(())
}

/// Saves what a person has done and answers their Done. Says whether they gave input.
pub fn attend_to_person(worker: &WorkerState, session: &mut SessionState) -> bool {
    session.tabs.drain();
    let Some(active) = &mut session.sharing.active else { return false };
    let mut state = active.share.state();
    let has_input = std::mem::take(&mut state.has_input);
    let has_control = state.person_has_control();
    let pressed_done = state.check == DoneCheck::Wanted;
    drop(state);

    let is_save_due = active.next_save.is_some_and(|due| due <= Instant::now() || !has_control);
    if is_save_due
        || pressed_done
        || (has_control && (active.next_save.is_none() || session.tabs.take_touched()))
    {
        active.next_save = has_control.then(|| after(SAVE_EVERY));
        // The supervisor's own saves report a lasting failure.
        let _ = worker.cookies.save();
    }
    if has_input {
        session.tabs.notice("A person has used this session's page through the live view.");
    }
    if pressed_done {
        let share = active.share.clone();
        let run = active.run.clone();
        answer_done(worker, session, &share, &run);
    }
    has_input
}

fn answer_done(worker: &WorkerState, session: &mut SessionState, share: &Share, run: &Run) {
    share.change(|state| state.check = DoneCheck::Running);
    let caller = Caller::nobody(Budget::new(DEFAULT_TIMEOUT));
    let checked = check_for_person(&mut Request::new(worker, session, None, run, &caller), share);
    match checked {
        Ok(reason) => end_share(session, reason),
        Err(error) => {
            let why = worker.redacted(&error.message);
            share.change(|state| state.check = DoneCheck::Failed(why));
        }
    }
}

fn check_for_person(request: &mut Request, share: &Share) -> Result<EndReason> {
    let Some(name) = &share.site else {
        request.session.tabs.notice("The person pressed Done.");
        return Ok(EndReason::Finished);
    };
    let site = request.site(Some(name))?;
    identity::require_login_as_it_is(request, &site)?;
    request.worker.cookies.save()?;
    let notice = format!("The person pressed Done. {} is {}.", site.name, Auth::Ready);
    request.session.tabs.notice(notice);
    Ok(EndReason::SignedIn)
}

/// A check that passed leaves a person nothing to do for that site.
pub fn end_for_site(session: &mut SessionState, site: &Site) {
    if session.sharing.share().is_some_and(|share| share.site.as_ref() == Some(&site.name)) {
        end_share(session, EndReason::SignedIn);
    }
}

fn end_share(session: &mut SessionState, reason: EndReason) {
    if let Some(active) = session.sharing.active.take() {
        session.tabs.set_live_viewer(None);
        active.share.end(reason);
    }
}
