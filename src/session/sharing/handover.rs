//! Handing a session to a person, keeping up with what they do, and taking it back.

use super::share::{LinkPurpose, Visit};
use super::{DoneCheck, EndReason, Share, done};
use crate::api::wire::{Handover, Run};
use crate::base::{Origin, Result, after};
use crate::cdp::Waker;
use crate::session::request::Request;
use crate::session::state::SessionState;
use crate::session::{WorkerState, identity, restore};
use crate::store::{Account, Auth, Site};
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A page may set its cookie at any time after the input that caused it.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// Some things lapse with no event, such as the control of a person whose connection dropped.
pub(super) const RECHECK: Duration = Duration::from_millis(250);

/// Whether a session is shared, and what the agent has yet to hear of it.
pub struct Sharing {
    active: Option<ActiveShare>,
    session_waker: Waker,
    /// What the next answer tells of the person, and of their last Done.
    untold: Visit,
    untold_done: Option<String>,
    /// Grows whenever input is heard of.
    inputs: u64,
    /// What `inputs` was when the running request last knew which page it was on.
    accepted_inputs: u64,
    /// A person has changed the page unasked since the last answer, so the request was written for
    /// another page.
    was_written_before_input: bool,
}

/// The session's side of a share, which ends when this is dropped.
struct ActiveShare {
    share: Arc<Share>,
    /// The request that began the share. The person's Done checks the login in its name.
    run: Run,
    /// Set while there may be a person's work to save.
    next_save: Option<Instant>,
    errand: Errand,
}

/// What the link asked of the person. The agent expects the input that it takes, and no other.
#[derive(Clone, Copy, PartialEq)]
enum Errand {
    Open,
    Begun,
    /// The agent has gone on after it, or never asked for anything.
    Over,
}

impl Drop for ActiveShare {
    fn drop(&mut self) {
        self.share.end(EndReason::Closed);
    }
}

impl Sharing {
    pub fn new(session_waker: Waker) -> Self {
        Self {
            active: None,
            session_waker,
            untold: Visit::default(),
            untold_done: None,
            inputs: 0,
            accepted_inputs: 0,
            was_written_before_input: false,
        }
    }

    /// When [`attend_to_person`] is due even if nothing wakes the thread.
    pub fn next_attendance(&self) -> Instant {
        let is_at_work = self.active.as_ref().is_some_and(|active| active.next_save.is_some());
        after(if is_at_work { RECHECK } else { Duration::MAX })
    }

    pub(super) fn share(&self) -> Option<Arc<Share>> {
        self.active.as_ref().map(|active| active.share.clone())
    }

    pub(super) fn inputs(&self) -> u64 {
        self.inputs
    }

    pub(super) fn accept_inputs(&mut self) {
        self.accepted_inputs = self.inputs;
    }

    /// Whether a person has given input under the running request.
    pub(super) fn is_disturbed(&self) -> bool {
        self.inputs != self.accepted_inputs
    }

    /// Whether the request may only look, until it says which page it means.
    pub(super) fn is_blind(&self) -> bool {
        self.was_written_before_input
    }

    /// The request goes to a page of its own choice, or has found the one that it waited for.
    pub(super) fn note_page_known(&mut self) {
        self.was_written_before_input = false;
    }

    /// The agent is about to take a step.
    pub(super) fn close_errand(&mut self) {
        if let Some(active) = self.active.as_mut().filter(|it| it.errand == Errand::Begun) {
            active.errand = Errand::Over;
        }
    }

    /// Takes what the person has done since this was last asked. Says whether they gave input.
    fn hear(&mut self) -> bool {
        let Some(active) = &mut self.active else { return false };
        let visit = take(&mut active.share.state().visit);
        self.untold = self.untold.max(visit);
        let gave_input = visit == Visit::GaveInput;
        if gave_input {
            self.inputs += 1;
            match active.errand {
                Errand::Over => self.was_written_before_input = true,
                _ => active.errand = Errand::Begun,
            }
        }
        gave_input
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
        purpose(request, site, handover)?,
        request.session.sharing.session_waker.clone(),
    )?);
    if handover.wants_link
        && let Some(port) = request.worker.shares.port.get()
    {
        request.outcome.view = Some(format!("http://127.0.0.1:{port}/#{}", share.token.expose()));
    }
    request.worker.shares.add(&share);
    request.session.tabs.set_live_viewer(Some(share.clone()));
    let errand = if handover.asks_for_help { Errand::Open } else { Errand::Over };
    let active = ActiveShare { share, run: request.run.clone(), next_save: None, errand };
    request.session.sharing.active = Some(active);
    Ok(())
}

fn site_on_show<'a>(account: &'a Account, url: Option<&str>) -> Option<&'a Site> {
    let here = url.and_then(Origin::of);
    account.sites.iter().find(|site| site.origins().any(|own| Some(own) == here))
}

fn purpose(request: &Request, site: Option<&Site>, handover: &Handover) -> Result<LinkPurpose> {
    if !handover.asks_for_help {
        return Ok(LinkPurpose::Watch);
    }
    // The record alone may be older than a sign-in by the agent.
    let url = request.session.tabs.url().unwrap_or_default();
    let is_signed_out = match site.filter(|site| site.marker_in(url).is_some()) {
        Some(site) => request.worker.profile.state()?.site(&site.name).auth == Auth::AuthExpired,
        None => false,
    };
    Ok(if handover.to_sign_in || is_signed_out { LinkPurpose::SignIn } else { LinkPurpose::Help })
}

/// Saves what a person has done and answers their Done. Says whether they gave input. The caller
/// is not about to act, so the tab may now be laid out for the person.
pub fn attend_to_person(worker: &WorkerState, session: &mut SessionState) -> bool {
    if let Some(share) = session.sharing.share() {
        share.state().is_agent_in_step = false;
    }
    session.tabs.drain();
    let gave_input = session.sharing.hear();
    let Some(active) = &mut session.sharing.active else { return false };
    let state = active.share.state();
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
    if pressed_done {
        let share = active.share.clone();
        let run = active.run.clone();
        session.sharing.untold_done = Some(done::answer(worker, session, &share, &run));
    }
    gave_input
}

/// Adds to the answer what a person has done since the last one.
pub fn report_visit(request: &mut Request) {
    request.session.tabs.set_page_unseen(false);
    let sharing = &mut request.session.sharing;
    sharing.hear();
    sharing.was_written_before_input = false;
    let is_there = sharing.share().is_some_and(|share| share.state().person_has_control());
    let still = if is_there { " They still have control." } else { "" };
    let visit = match take(&mut sharing.untold) {
        Visit::None => None,
        Visit::TookControl => Some("A person took control in the live view, and gave no input."),
        Visit::GaveInput => Some("A person has used this session's page through the live view."),
    };
    let done = sharing.untold_done.take();
    for notice in visit.map(|visit| format!("{visit}{still}")).into_iter().chain(done) {
        request.notice(notice);
    }
}

/// A check that passed leaves nothing to do for a person who was asked to sign in to that site.
pub fn end_for_site(session: &mut SessionState, site: &Site) {
    let is_for_it = |share: Arc<Share>| {
        share.purpose == LinkPurpose::SignIn && share.site.as_ref() == Some(&site.name)
    };
    if session.sharing.share().is_some_and(is_for_it) {
        end_share(session, EndReason::SignedIn);
    }
}

pub(super) fn end_share(session: &mut SessionState, reason: EndReason) {
    let Some(share) = session.sharing.share() else { return };
    // No input is taken from here on, so none goes unheard.
    share.end(reason);
    session.sharing.hear();
    session.sharing.active = None;
    session.tabs.set_live_viewer(None);
}
