//! The secrets that one request has asked for, and where each may be typed.

use super::PolicyGuard;
use crate::api::wire::{Answer, Interim};
use crate::bail;
use crate::base::{Error, ErrorKind, Origin, Result, Secret};
use crate::page::Tabs;
use crate::store::{SecretKind, SiteChange};

/// A secret with the origins that it is bound to.
#[derive(Clone)]
pub struct BoundSecret {
    pub name: String,
    pub value: Secret,
    pub origins: Vec<Origin>,
}

impl BoundSecret {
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

impl PolicyGuard<'_> {
    /// Refuses to type the secret on a foreign origin. If the origin belongs to a site that an
    /// agent added and no person has approved, gives the question to ask instead.
    pub(super) fn allow_secret(
        &mut self,
        name: &str,
        origin: Option<Origin>,
        is_approved: bool,
    ) -> Result<Option<String>> {
        let place = origin
            .as_ref()
            .map_or_else(|| "a frame with no web origin".to_owned(), Origin::to_string);
        if let Some(only) = &self.sign_in_origin
            && origin.as_ref() != Some(only)
        {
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
        let profile = &self.worker.profile;
        let mut account = profile.account()?;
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

    pub fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// Asks the caller for the value: once in each request, or each time for a one-time code.
    pub fn secret(&mut self, name: &str, tabs: &mut Tabs) -> Result<BoundSecret> {
        let store = self.worker.profile.home().secrets();
        if let Some(known) = self.secrets.iter().position(|bound| bound.name == name) {
            if store.kind(name)? == SecretKind::Text {
                return Ok(self.secrets[known].clone());
            }
            self.secrets.remove(known);
        }
        self.caller.tell(Interim::SecretWanted(name.to_owned()));
        let value = loop {
            if let Some(Answer::Secret(value)) = self.caller.take_answer() {
                break value?;
            }
            self.caller.budget.check()?;
            tabs.idle(self.caller.budget.deadline());
        };
        self.worker.learn_secret(name, &value);
        let origins = store.origins(name, &self.worker.profile.account()?)?;
        let bound = BoundSecret { name: name.to_owned(), value, origins };
        self.secrets.push(bound.clone());
        Ok(bound)
    }
}
