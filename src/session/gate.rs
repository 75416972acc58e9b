//! What the page engine must ask before it acts, and the secrets that one request may type.

use super::job::Job;
use super::lock;
use crate::api::Arg;
use crate::api::wire::{Answer, Interim};
use crate::bail;
use crate::base::{Origin, Result, Secret};
use crate::page::{Guard, Step};

#[derive(Default)]
pub(super) struct Gate {
    secrets: Vec<Bound>,
    /// During a saved login, the one origin that gets its secret.
    pub only_origin: Option<Origin>,
    /// How often input has been let through.
    pub inputs_allowed: u64,
}

#[derive(Clone)]
pub(super) struct Bound {
    pub name: String,
    pub value: Secret,
    pub origins: Vec<Origin>,
}

impl Guard for Gate {
    fn before(&mut self, step: &Step) -> Result<()> {
        if let Step::Input { origin, secret, .. } = step {
            secret.iter().try_for_each(|secret| self.allow_secret(secret, Origin::of(origin)))?;
            self.inputs_allowed += 1;
        }
        Ok(())
    }
}

impl Gate {
    fn allow_secret(&self, name: &str, origin: Option<Origin>) -> Result<()> {
        let place = origin.as_ref().map_or_else(|| "a frame with no web origin".to_owned(), Origin::to_string);
        if let Some(only) = self.only_origin.as_ref().filter(|only| origin.as_ref() != Some(only)) {
            bail!(Refused, "The password was not typed: its field is on {place}, and the login URL is on {only}.");
        }
        match self.secrets.iter().find(|bound| bound.name == name) {
            Some(bound) if origin.is_some_and(|origin| bound.origins.contains(&origin)) => Ok(()),
            Some(bound) => Err(bound.refusal(&place)),
            None => bail!(Refused, "Only what secret() gave can be typed as a secret."),
        }
    }
}

impl Bound {
    pub fn refusal(&self, place: &str) -> crate::base::Error {
        let origins: Vec<_> = self.origins.iter().map(Origin::to_string).collect();
        let bound_to = if origins.is_empty() { "no approved site".to_owned() } else { origins.join(", ") };
        crate::base::ErrorKind::Refused.error(format!(
            "The secret {:?} was not typed: it is bound to {bound_to}, and the field is on {place}. A person can \
             bind it with `secret set NAME --origin ORIGIN`, or with `add --secret NAME` for that site.",
            self.name
        ))
    }
}

impl Job<'_> {
    /// Asks the caller for the value, once in each request.
    pub(super) fn secret(&mut self, name: &str) -> Result<Bound> {
        if let Some(known) = self.gate.secrets.iter().find(|bound| bound.name == name) {
            return Ok(known.clone());
        }
        self.caller.tell(Interim::SecretWanted(name.to_owned()));
        let value = loop {
            if let Some(Answer::Secret(value)) = self.caller.take_answer() {
                break value?;
            }
            self.caller.budget.check()?;
            self.desk.tabs.idle(self.caller.budget.deadline());
        };
        lock(&self.shared.redactor).learn(name, &value);
        let origins = self.shared.profile.home().secrets().origins(name, &self.account()?)?;
        let bound = Bound { name: name.to_owned(), value, origins };
        self.gate.secrets.push(bound.clone());
        Ok(bound)
    }

    /// Every secret that the argument names, at any depth.
    pub(super) fn secrets_in(&mut self, argument: &Arg, found: &mut Vec<(String, Secret)>) -> Result<()> {
        match argument {
            Arg::Secret(name) => found.push((name.clone(), self.secret(name)?.value)),
            Arg::List(items) => items.iter().try_for_each(|item| self.secrets_in(item, found))?,
            Arg::Map(pairs) => pairs.iter().try_for_each(|(_, value)| self.secrets_in(value, found))?,
            _ => {}
        }
        Ok(())
    }
}
