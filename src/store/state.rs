//! `state.json`: each site's last check and login attempt, and the browser that made the profile.

use super::disk;
use super::lenient::null_as_default;
use super::{FileLock, Profile};
use crate::bail;
use crate::base::Result;
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// How long an explicit `login` waits after an attempt that did not succeed.
const RETRY_SECONDS: f64 = 120.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Auth {
    Ready,
    AuthExpired,
    #[default]
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Auth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ready => "READY",
            Self::AuthExpired => "AUTH_EXPIRED",
            Self::Unknown => "UNKNOWN",
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteState {
    #[serde(default, deserialize_with = "null_as_default")]
    pub auth: Auth,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<String>,
    /// Where the check ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto_login: Option<LoginAttempt>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl SiteState {
    pub fn passed_within(&self, span: Duration) -> bool {
        let age =
            self.checked_at.as_deref().and_then(clock::parse_stamp).map(|at| clock::now() - at);
        self.auth == Auth::Ready && age.is_some_and(|age| (0.0..=span.as_secs_f64()).contains(&age))
    }

    /// The last attempt, if it was refused or cut short and no check has passed since.
    fn failed_login(&self) -> Option<&LoginAttempt> {
        self.auto_login.as_ref().filter(|attempt| !attempt.ok)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoginAttempt {
    pub at: f64,
    pub when: String,
    #[serde(deserialize_with = "null_as_default")]
    pub ok: bool,
    /// What the site showed when it refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Refusal>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Refusal {
    pub url: String,
    pub text: String,
    /// The path of a masked screenshot, or empty.
    pub shot: String,
}

/// Which key Chrome encrypts the profile's cookies with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keychain {
    /// `--password-store=basic --use-mock-keychain`
    Mock,
    System,
}

/// What must stay the same for a profile to stay signed in. Both are `None` before its first start.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BrowserRecord {
    /// A value of `NOVI_BROWSER_ENGINE`.
    pub brand: Option<String>,
    pub keychain: Option<Keychain>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    #[serde(default)]
    sites: BTreeMap<String, SiteState>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    browser: Option<BrowserRecord>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl State {
    /// `UNKNOWN` if the site was never checked.
    pub fn site(&self, name: &str) -> SiteState {
        self.sites.get(name).cloned().unwrap_or_default()
    }

    fn site_mut(&mut self, name: &str) -> &mut SiteState {
        self.sites.entry(name.into()).or_default()
    }

    pub(super) fn forget_check(&mut self, site: &str) {
        if let Some(state) = self.sites.get_mut(site) {
            state.auth = Auth::Unknown;
            state.checked_at = None;
            state.url = None;
        }
    }

    pub(super) fn forget_site(&mut self, site: &str) {
        self.sites.remove(site);
    }
}

impl Profile {
    pub fn state(&self) -> Result<State> {
        let path = self.dir().join("state.json");
        let mut state: State = disk::read_json(&path)?.unwrap_or_default();
        // The older form keeps its one site's state at the top.
        if state.unknown.contains_key("auth")
            && let Some(site) =
                self.stored_account()?.and_then(|account| account.sites.into_iter().next())
        {
            let keys = ["auth", "checked_at", "url", "auto_login"];
            let older =
                keys.iter().filter_map(|key| state.unknown.shift_remove_entry(*key)).collect();
            let older = serde_json::from_value(Value::Object(older))
                .map_err(|cause| disk::broken(&path, cause))?;
            state.sites.entry(site.name).or_insert(older);
        }
        Ok(state)
    }

    pub(super) fn edit_state(
        &self,
        _held: &FileLock,
        edit: &dyn Fn(&mut State) -> Result<()>,
    ) -> Result<()> {
        let before = self.state()?;
        let mut state = before.clone();
        edit(&mut state)?;
        if state == before {
            Ok(())
        } else {
            disk::write_json(&self.dir().join("state.json"), &state)
        }
    }

    /// A passing check re-arms the saved login.
    pub fn record_check(&self, site: &str, auth: Auth, url: &str) -> Result<()> {
        self.edit_state(&FileLock::for_edit(self.dir())?, &|state| {
            let state = state.site_mut(site);
            state.auth = auth;
            state.checked_at = Some(clock::stamp(clock::now()));
            state.url = Some(url.into());
            state.auto_login.take_if(|attempt| auth == Auth::Ready && !attempt.ok);
            Ok(())
        })
    }

    /// Records an attempt as failed before it starts, so that one that is cut short counts.
    /// `AuthExpired` if the last one failed, unless this one is `explicit` and two minutes have
    /// passed: repeats lock accounts.
    pub fn begin_login(&self, site: &str, explicit: bool) -> Result<()> {
        self.edit_state(&FileLock::for_edit(self.dir())?, &|state| {
            let (now, state) = (clock::now(), state.site_mut(site));
            if let Some(last) = state.failed_login() {
                let wait = (RETRY_SECONDS - (now - last.at).abs()).ceil();
                if !explicit || wait > 0.0 {
                    let said = last.page.as_ref().filter(|page| !page.text.is_empty());
                    bail!(
                        AuthExpired,
                        "The saved login was not tried: its attempt at {} did not succeed{}. Sign \
                         in with `open {name} --headed`, or fix the secret and run `login \
                         {name}`{}.",
                        last.when,
                        said.map(|page| format!(
                            " ({:?})",
                            crate::base::text::clip(&page.text, 200)
                        ))
                        .unwrap_or_default(),
                        if wait > 0.0 { format!(" in {wait} s") } else { String::new() },
                        name = self.name(),
                    );
                }
            }
            state.auto_login =
                Some(LoginAttempt { at: now, when: clock::stamp(now), ..LoginAttempt::default() });
            Ok(())
        })
    }

    pub fn finish_login(&self, site: &str, outcome: Result<(), Refusal>) -> Result<()> {
        self.edit_state(&FileLock::for_edit(self.dir())?, &|state| {
            let now = clock::now();
            let fresh =
                || LoginAttempt { at: now, when: clock::stamp(now), ..LoginAttempt::default() };
            let attempt = state.site_mut(site).auto_login.get_or_insert_with(fresh);
            attempt.ok = outcome.is_ok();
            attempt.page = outcome.clone().err();
            Ok(())
        })
    }

    /// A Chrome folder with no record is the Python tool's: the mock keychain, and the brand of its
    /// last run.
    pub fn browser(&self) -> Result<BrowserRecord> {
        Ok(match self.state()?.browser {
            Some(record) => record,
            None if self
                .chrome_dir()
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_some()) =>
            {
                BrowserRecord { brand: self.last_engine(), keychain: Some(Keychain::Mock) }
            }
            None => BrowserRecord::default(),
        })
    }

    /// Call before Chrome first writes to its folder.
    pub fn record_browser(&self, brand: &str, keychain: Keychain) -> Result<()> {
        self.edit_state(&FileLock::for_edit(self.dir())?, &|state| {
            state.browser =
                Some(BrowserRecord { brand: Some(brand.into()), keychain: Some(keychain) });
            Ok(())
        })
    }
}
