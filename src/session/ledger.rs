//! The helpers that keep anything irreversible from being done twice.

use super::host::CalledAs;
use super::job::Job;
use crate::api::{Arg, Call, helpers};
use crate::base::{ErrorKind, Result};
use crate::script::Value;
use std::time::Duration;

/// An intent needs a check that passed this lately.
const FRESH_CHECK: Duration = Duration::from_secs(10 * 60);

impl Job<'_> {
    pub(super) fn intent(&mut self, call: &Call) -> Result<()> {
        let (profile, site) = (&self.shared.profile, call.get::<Option<&str>>("site")?);
        if !profile.name().is_guest() || site.is_some() {
            self.require_signed_in(&self.site(site)?, FRESH_CHECK)?;
        }
        self.caller.budget.check()?;
        let key = call.get("key")?;
        profile.ledger().intent(
            key,
            &self.shared.redacted(call.get("what")?),
            &self.run.session,
        )?;
        self.gate.unspent_intents.retain(|earlier| earlier != key);
        self.gate.unspent_intents.push(key.into());
        Ok(())
    }

    pub(super) fn done(&self, call: &Call) -> Result<()> {
        let url = self.shared.redacted(call.get("url")?);
        self.shared.profile.ledger().done(call.get("key")?, &url, &self.run.session).map(drop)
    }

    /// A script's `failed()`, which lets the action be done again.
    pub(super) fn free_key(&mut self, call: &Call) -> Result<()> {
        let key = call.get("key")?;
        let what = self.shared.profile.ledger().freeing(key)?;
        if self.gate.policy.manage.needs_yes("manage", &what)? {
            self.page().wait_for_yes(&what)?;
        }
        self.failed(key, call.get("why")?)
    }

    fn failed(&self, key: &str, why: &str) -> Result<()> {
        self.shared
            .profile
            .ledger()
            .failed(key, &self.shared.redacted(why), &self.run.session)
            .map(drop)
    }

    /// The key is freed only when it is certain that no input was sent.
    pub(super) fn commit(&mut self, call: &Call, called_as: CalledAs) -> Result<Value> {
        let click =
            Call::bind(helpers::named("click")?, vec![call.get::<&Arg>("t")?.clone()], Vec::new())?;
        let key = call.get("key")?;
        self.intent(call)?;
        let inputs_before = self.gate.inputs_allowed;
        self.helper(&click, called_as).or_else(|mut error| {
            let is_unsent = matches!(error.kind, ErrorKind::Refused | ErrorKind::StaleRef);
            if is_unsent || self.gate.inputs_allowed == inputs_before {
                self.failed(key, &format!("nothing was sent: {error}"))?;
                error.message += " Nothing was sent, so the key is free again.";
            } else {
                error.message += " The click may have been sent, so the key stays open.";
            }
            Err(error)
        })
    }
}
