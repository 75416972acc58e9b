//! The secrets that one request has asked for, and where each may be typed.

use super::gate::Gate;
use super::job::Job;
use crate::api::Arg;
use crate::api::wire::{Answer, Interim};
use crate::bail;
use crate::base::{Error, ErrorKind, Origin, Result, Secret, lock};
use crate::store::SiteChange;

/// A secret with the origins that it is bound to.
#[derive(Clone)]
pub(super) struct Bound {
    pub name: String,
    pub value: Secret,
    pub origins: Vec<Origin>,
}

impl Bound {
    pub fn refusal(&self, place: &str) -> Error {
        let origins: Vec<_> = self.origins.iter().map(Origin::to_string).collect();
        let bound_to =
            if origins.is_empty() { "no approved site".to_owned() } else { origins.join(", ") };
        ErrorKind::Refused.error(format!(
            "The secret {:?} was not typed: it is bound to {bound_to}, and the field is on \
             {place}. A person can bind it with `secret set NAME --origin ORIGIN`, or with `add \
             --secret NAME` for that site.",
            self.name
        ))
    }
}

impl Gate<'_> {
    /// Gives a question if all that stands in the way is that an agent added the site.
    pub(super) fn allow_secret(
        &mut self,
        name: &str,
        origin: Option<Origin>,
        is_approved: bool,
    ) -> Result<Option<String>> {
        let place = origin
            .as_ref()
            .map_or_else(|| "a frame with no web origin".to_owned(), Origin::to_string);
        if let Some(only) = self.only_origin.as_ref().filter(|only| origin.as_ref() != Some(only)) {
            bail!(
                Refused,
                "The password was not typed: its field is on {place}, and the login URL is on \
                 {only}."
            );
        }
        let Some(bound) = self.secrets.iter_mut().find(|bound| bound.name == name) else {
            bail!(Refused, "Only what secret() gave can be typed as a secret.");
        };
        let origin = origin.ok_or_else(|| bound.refusal(&place))?;
        if bound.origins.contains(&origin) {
            return Ok(None);
        }
        let (profile, mut account) = (&self.shared.profile, self.shared.profile.account()?);
        let site = account
            .sites
            .iter_mut()
            .find(|site| site.unapproved && site.origins().any(|own| own == origin));
        let site = site.ok_or_else(|| bound.refusal(&place))?;
        site.unapproved = false;
        let site = site.name.clone();
        if !profile.home().secrets().origins(name, &account)?.contains(&origin) {
            return Err(bound.refusal(&place));
        }
        if !is_approved {
            return Ok(Some(format!(
                "type the secret {name:?} on {place}, and trust the site {site:?}, which an agent \
                 added, with secrets from now on"
            )));
        }
        profile.add_site(&SiteChange { site, ..SiteChange::default() })?;
        bound.origins.push(origin);
        Ok(None)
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
    pub(super) fn secrets_in(
        &mut self,
        argument: &Arg,
        found: &mut Vec<(String, Secret)>,
    ) -> Result<()> {
        match argument {
            Arg::Secret(name) => found.push((name.clone(), self.secret(name)?.value)),
            Arg::List(items) => items.iter().try_for_each(|item| self.secrets_in(item, found))?,
            Arg::Map(pairs) => {
                pairs.iter().try_for_each(|(_, value)| self.secrets_in(value, found))?
            }
            _ => {}
        }
        Ok(())
    }
}
