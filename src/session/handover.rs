//! Handing a session to a person, standing back while they work, and taking it back.

use super::desk::Desk;
use super::gate::Gate;
use super::job::Job;
use super::share::{Check, Ended, Share};
use super::{Caller, Shared};
use crate::api::limits::DEFAULT_TIMEOUT;
use crate::api::wire::{Handover, Run};
use crate::base::{Budget, ErrorKind, Origin, Result, after};
use crate::store::{Auth, Site};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A page may set its cookie at any time after the input that caused it.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// Some things lapse with no event, such as the control of a person whose connection dropped.
const RECHECK: Duration = Duration::from_millis(250);

/// The session's side of a share, which ends when this is dropped.
pub(super) struct Sharing {
    share: Arc<Share>,
    /// The request that began it, in whose name Done checks the login.
    run: Run,
    /// Set while there may be a person's work to save.
    next_save: Option<Instant>,
}

impl Drop for Sharing {
    fn drop(&mut self) {
        self.share.end(Ended::Closed);
    }
}

impl Desk {
    /// When [`Desk::attend_to_person`] is due even if nothing wakes the thread.
    pub(super) fn next_attendance(&self) -> Instant {
        let is_at_work = self.sharing.as_ref().is_some_and(|sharing| sharing.next_save.is_some());
        after(if is_at_work { RECHECK } else { Duration::MAX })
    }

    /// Saves what a person has done and answers their Done. Says whether they gave input.
    pub(super) fn attend_to_person(&mut self, shared: &Shared) -> bool {
        self.tabs.drain();
        let Some(sharing) = &mut self.sharing else { return false };
        let mut state = sharing.share.state();
        let (has_input, has_control) =
            (std::mem::take(&mut state.has_input), state.person_has_control());
        let is_done = state.check == Check::Wanted;
        drop(state);
        let is_due = sharing.next_save.is_some_and(|due| due <= Instant::now() || !has_control);
        if is_due
            || is_done
            || (has_control && (sharing.next_save.is_none() || self.tabs.take_touched()))
        {
            sharing.next_save = has_control.then(|| after(SAVE_EVERY));
            // The supervisor's own saves report a lasting failure.
            let _ = shared.cookies.save();
        }
        if has_input {
            self.tabs.notice("A person has used this session's page through the live view.");
        }
        if is_done {
            let (share, run) = (sharing.share.clone(), sharing.run.clone());
            share.change(|state| state.check = Check::Running);
            let caller = Caller::nobody(Budget::new(DEFAULT_TIMEOUT));
            match Job::new(self, Gate::new(shared, None, &run, &caller)).check_for_person(&share) {
                Ok(ended) => self.end_sharing(ended),
                Err(error) => share
                    .change(|state| state.check = Check::Failed(shared.redacted(&error.message))),
            }
        }
        has_input
    }

    fn end_sharing(&mut self, why: Ended) {
        if let Some(sharing) = self.sharing.take() {
            self.tabs.mirror_to(None);
            sharing.share.end(why);
        }
    }
}

impl Job<'_> {
    /// Begins a share, in place of any earlier one.
    pub(super) fn hand_over(&mut self, named: Option<Site>, handover: &Handover) -> Result<()> {
        self.desk.end_sharing(Ended::Replaced);
        match &named {
            Some(site) if handover.to_sign_in => self.show_sign_in(site)?,
            _ => self.reopen_page()?,
        }
        if self.is_tab_blank() {
            self.page().goto(named.as_ref().map_or("about:blank", Site::home_url))?;
        }
        let (account, here) = (self.account()?, self.desk.tabs.url().and_then(Origin::of));
        let on_show =
            || account.sites.iter().find(|site| site.origins().any(|own| Some(own) == here));
        let site = named
            .as_ref()
            .or_else(on_show)
            .or(account.default_site())
            .map(|site| site.name.clone());
        let Handover { note, asks_for_help, .. } = handover.clone();
        let share = Arc::new(Share::new(
            self.run.session.clone(),
            site,
            note,
            asks_for_help,
            self.desk.waker.clone(),
        )?);
        let port = self.shared.shares.port.get().filter(|_| handover.wants_link);
        self.outcome.view =
            port.map(|port| format!("http://127.0.0.1:{port}/#{}", share.token.expose()));
        self.shared.shares.add(&share);
        self.desk.tabs.mirror_to(Some(share.clone()));
        self.desk.sharing = Some(Sharing { share, run: self.run.clone(), next_save: None });
        Ok(())
    }

    /// Returns once no person has control. `kind` is that of the error if the request's time runs
    /// out first.
    pub(super) fn wait_for_person(&mut self, kind: ErrorKind) -> Result<()> {
        loop {
            let Some(share) = self.desk.sharing.as_ref().map(|sharing| sharing.share.clone())
            else {
                return Ok(());
            };
            self.desk.attend_to_person(self.shared);
            if !share.state().person_has_control() || self.desk.tabs.browser_is_gone() {
                return Ok(());
            }
            if self.caller.budget.remaining().is_zero() {
                return Err(kind.error(
                    "A person still had control through the live view when the time limit came, \
                     so this step did not run. Try again: calls go on once they press Done.",
                ));
            }
            self.caller.budget.check()?;
            self.progress("Waiting for the person");
            self.desk.tabs.idle(self.desk.next_attendance().min(self.caller.budget.deadline()));
        }
    }

    /// A check that passed leaves a person nothing to do for that site.
    pub(super) fn end_sharing_for(&mut self, site: &Site) {
        if self
            .desk
            .sharing
            .as_ref()
            .is_some_and(|sharing| sharing.share.site.as_ref() == Some(&site.name))
        {
            self.desk.end_sharing(Ended::SignedIn);
        }
    }

    fn check_for_person(&mut self, share: &Share) -> Result<Ended> {
        let mut said = String::from("The person pressed Done.");
        if share.site.is_some() {
            let site = self.site(share.site.as_deref())?;
            self.require_login_as_it_is(&site)?;
            said += &format!(" {} is {}.", site.name, Auth::Ready);
            self.shared.cookies.save()?;
        }
        self.desk.tabs.notice(said);
        Ok(if share.site.is_some() { Ended::SignedIn } else { Ended::Finished })
    }
}
