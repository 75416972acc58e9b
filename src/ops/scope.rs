//! Which profile and site a call means.

use super::Context;
use crate::api::limits::{DEFAULT_TIMEOUT, LONGEST_TIMEOUT};
use crate::api::settings;
use crate::bail;
use crate::base::{Origin, Result};
use crate::store::{Profile, ProfileName, Site};
use std::time::Duration;

/// What the caller said about where and how to work. Everything may be left out.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub profile: Option<String>,
    pub site: Option<String>,
    pub isolated: bool,
    pub headed: bool,
    pub focus: bool,
    /// For the guest.
    pub provider: super::ProviderChange,
    /// In seconds.
    pub timeout: Option<f64>,
    /// What a script's `arg()` gives.
    pub arguments: Vec<(String, String)>,
}

impl Scope {
    /// `going_to` is the origin that the call navigates to, which has the last word before the
    /// guest.
    pub(super) fn profile(&self, context: &Context, going_to: Option<&Origin>) -> Result<Profile> {
        let profile = self.find_profile(context, going_to)?;
        if self.provider.is_given() {
            self.provider.choose_for_guest(context, &profile)?;
        }
        Ok(profile)
    }

    fn find_profile(&self, context: &Context, going_to: Option<&Origin>) -> Result<Profile> {
        let home = &context.home;
        if let Some(name) = &self.profile {
            return home.existing(&ProfileName::parse(name)?);
        }
        if let Some(site) = &self.site {
            return home.profile_with_site(site);
        }
        if self.provider.is_given() {
            return Ok(home.profile(&ProfileName::guest()));
        }
        // A profile that has been removed since is no longer remembered.
        if let Some(Ok(last)) =
            home.session_memory(&context.session).profile.map(|name| home.existing(&name))
        {
            return Ok(last);
        }
        if let Some(name) = settings::PROFILE.text() {
            return home.existing(
                &ProfileName::parse(&name)
                    .map_err(|_| settings::PROFILE.invalid("a profile's name"))?,
            );
        }
        let owners = going_to
            .map(|origin| home.profiles_with_origin(origin))
            .transpose()?
            .unwrap_or_default();
        Ok(<[Profile; 1]>::try_from(owners)
            .map_or_else(|_| home.profile(&ProfileName::guest()), |[owner]| owner))
    }

    /// The site that the caller named, if it named one.
    pub(super) fn named_site(&self, profile: &Profile) -> Result<Option<Site>> {
        self.site.is_some().then(|| self.site_or_default(profile)).transpose()
    }

    pub(super) fn site_or_default(&self, profile: &Profile) -> Result<Site> {
        if profile.name().is_guest() {
            bail!(
                NotFound,
                "The guest has no sites and keeps no logins. Name a profile; `list` shows them."
            );
        }
        profile.account()?.site(self.site.as_deref()).cloned()
    }

    pub(super) fn timeout(&self) -> Result<Duration> {
        let Some(seconds) = self.timeout else { return Ok(DEFAULT_TIMEOUT) };
        match Duration::try_from_secs_f64(seconds) {
            Ok(timeout) if !timeout.is_zero() && timeout <= LONGEST_TIMEOUT => Ok(timeout),
            _ => {
                bail!(
                    Usage,
                    "The timeout must be above 0 and at most {} s, not {seconds}.",
                    LONGEST_TIMEOUT.as_secs()
                )
            }
        }
    }
}
