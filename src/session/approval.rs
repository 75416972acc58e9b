//! Waiting for a person's yes. The request is answered, but its script stays where it is, on the
//! session's thread, until the next request either resumes it or drops it. That is why no earlier
//! step can run twice.

use super::gate::Gate;
use super::{Board, Caller};
use crate::api::wire::{Consent, Outcome, Page, Reply, Resume, Run, Work};
use crate::bail;
use crate::base::{Result, after, lock};
use crate::page::Tabs;
use crate::store::{APPROVAL_LIFETIME, Approval, nothing_waits};
use std::sync::{Arc, Mutex};
use std::time::Instant;

impl Gate<'_> {
    pub(super) fn park(&mut self, what: &str, tabs: &mut Tabs) -> Result<()> {
        self.caller.budget.check()?;
        let Some(posted) = self.board else {
            bail!(Refused, "Refused: it takes an approval to {what}.")
        };
        let (shared, approvals) = (self.shared, self.shared.profile.home().approvals());
        let approval = approvals.ask(
            shared.profile.name(),
            &self.run.session,
            &shared.redacted(what),
            true,
        )?;
        let outcome = Outcome {
            output: self.output.so_far(|text| shared.redact(text)),
            page: tabs.url().map(|url| Page { url: shared.redacted(url), title: String::new() }),
            error: Some(approval.required(self.policy.trust_confirmed)),
            ..Outcome::default()
        };
        let mut board = lock(posted);
        (board.serving, board.is_parked) = (None, true);
        board.tabs = tabs.urls().iter().map(|url| shared.redacted(url)).collect();
        drop(board);
        self.caller.leave_waiting(Reply::Ran(Box::new(self.trail.record(outcome))));

        let resumed = self.await_resume(posted, &approval, tabs);
        approvals.withdraw(&approval.id);
        let mut board = lock(posted);
        (board.is_parked, board.last_used) = (false, Instant::now());
        let Some((resume, next)) = resumed.filter(|_| board.end.is_none()) else {
            // So that no `except` or `finally` can do anything more.
            self.caller.budget.cancel();
            bail!(
                Cancelled,
                "The step that waited under {} was dropped, with the rest of its script.",
                approval.id
            );
        };
        board.serving = Some(next.clone());
        drop(board);
        self.caller.continue_for(next);
        if !resume.repeats_output {
            self.output.clear();
        }
        if resume.consent == Consent::Declined {
            return Err(approval.declined());
        }
        self.read_policy(tabs)
    }

    /// `None` once the step is dropped.
    fn await_resume(
        &mut self,
        posted: &Mutex<Board>,
        approval: &Approval,
        tabs: &mut Tabs,
    ) -> Option<(Resume, Arc<Caller>)> {
        let until = after(APPROVAL_LIFETIME);
        while Instant::now() < until
            && !tabs.browser_is_gone()
            && !self.caller.budget.is_cancelled()
        {
            // A person who takes over through the live view changes the page under the step.
            if tabs.is_in_a_persons_hands() {
                break;
            }
            let mut board = lock(posted);
            let next = board.queue.pop_front_if(|(run, _)| matches!(run.work, Work::Resume(_)));
            if next.is_none() && (board.end.is_some() || !board.queue.is_empty()) {
                break;
            }
            drop(board);
            let Some((run @ Run { work: Work::Resume(resume), .. }, next)) = &next else {
                tabs.idle(until);
                continue;
            };
            match self.judge(approval, resume) {
                Ok(()) if next.take(self.caller.waker()) => {
                    self.trail.restart(run);
                    return Some((resume.clone(), next.clone()));
                }
                Ok(()) => {}
                Err(error) => next.refuse(error),
            }
        }
        None
    }

    /// An error leaves the step waiting.
    fn judge(&self, approval: &Approval, resume: &Resume) -> Result<()> {
        let profile = &self.shared.profile;
        let trusts_agent = profile.policy()?.trust_confirmed;
        match resume.consent {
            _ if resume.id != approval.id => Err(nothing_waits(&resume.id)),
            Consent::Declined => Ok(()),
            Consent::Confirmed if trusts_agent => Ok(()),
            _ if profile.home().approvals().spend(&approval.id)? => Ok(()),
            Consent::Confirmed => Err(approval.untrusted()),
            Consent::Recorded => Err(approval.required(trusts_agent)),
        }
    }
}
