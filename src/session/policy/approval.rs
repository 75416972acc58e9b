//! Pausing for a person's approval. The request is answered, but its script stays where it is, on
//! the session's thread, until the next request either resumes it or drops it. That is why no
//! earlier step can run twice.

use super::PolicyGuard;
use crate::api::wire::{Consent, Outcome, Page, Reply, Resume, Work};
use crate::base::{Result, after};
use crate::page::Tabs;
use crate::session::Caller;
use crate::session::queue::{Next, RequestQueue};
use crate::store::{APPROVAL_LIFETIME, Approval, nothing_waits};
use crate::{bail, refuse};
use std::sync::Arc;
use std::time::Instant;

/// A later request that carries on the paused step.
struct Resumption {
    resume: Resume,
    caller: Arc<Caller>,
}

impl PolicyGuard<'_> {
    /// Returns once a person has agreed to `what`.
    pub(super) fn pause_for_approval(&mut self, what: &str, tabs: &mut Tabs) -> Result<()> {
        self.caller.budget.check()?;
        let Some(queue) = self.queue else { refuse!("it takes an approval to {what}.") };
        let worker = self.worker;
        let approvals = worker.profile.home().approvals();
        let approval = approvals.ask(
            worker.profile.name(),
            &self.run.session,
            &worker.redacted(what),
            true,
        )?;
        let outcome = Outcome {
            output: self.output.so_far(|text| worker.redact(text)),
            page: tabs.url().map(|url| Page { url: worker.redacted(url), title: String::new() }),
            error: Some(approval.required(self.policy.trust_confirmed)),
            ..Outcome::default()
        };
        queue.pause(worker.redacted_urls(tabs));
        self.caller.reply_and_keep_work(Reply::Ran(Box::new(self.audit.write(outcome))));

        let resumption = self.await_resumption(queue, &approval, tabs);
        approvals.withdraw(&approval.id);
        let is_open = queue.unpause(resumption.as_ref().map(|resumption| &resumption.caller));
        let (Some(Resumption { resume, caller }), true) = (resumption, is_open) else {
            // So that no `except` or `finally` can do anything more.
            self.caller.budget.cancel();
            bail!(
                Cancelled,
                "The step that waited under {} was dropped, with the rest of its script.",
                approval.id
            );
        };
        self.caller.continue_for(caller);
        if !resume.repeats_output {
            self.output.clear();
        }
        if resume.consent == Consent::Declined {
            return Err(approval.declined());
        }
        self.read_policy(tabs)
    }

    /// `None` once the step is dropped.
    fn await_resumption(
        &mut self,
        queue: &RequestQueue,
        approval: &Approval,
        tabs: &mut Tabs,
    ) -> Option<Resumption> {
        let until = after(APPROVAL_LIFETIME);
        while Instant::now() < until
            && !tabs.browser_is_gone()
            && !self.caller.budget.is_cancelled()
        {
            // A person who takes over through the live view changes the page under the step.
            if tabs.is_controlled_by_person() {
                return None;
            }
            let (run, caller) = match queue.next_resume() {
                Next::Serve(run, caller) => (run, caller),
                Next::Stop => return None,
                Next::Wait => {
                    tabs.idle(until);
                    continue;
                }
            };
            let Work::Resume(resume) = &run.work else { continue };
            if let Err(error) = self.check_consent(approval, resume) {
                caller.refuse(error);
            } else if caller.take(self.caller.waker()) {
                self.audit.restart(&run);
                return Some(Resumption { resume: resume.clone(), caller });
            }
        }
        None
    }

    /// An error leaves the step waiting.
    fn check_consent(&self, approval: &Approval, resume: &Resume) -> Result<()> {
        let profile = &self.worker.profile;
        let trusts_agent = profile.policy()?.trust_confirmed;
        if resume.id != approval.id {
            return Err(nothing_waits(&resume.id));
        }
        match resume.consent {
            Consent::Declined => Ok(()),
            Consent::Confirmed if trusts_agent => Ok(()),
            _ if profile.home().approvals().spend(&approval.id)? => Ok(()),
            Consent::Confirmed => Err(approval.untrusted()),
            Consent::Recorded => Err(approval.required(trusts_agent)),
        }
    }
}
