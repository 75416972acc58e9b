//! How the server was started, and what that means for a call's profile and session.

use crate::api::settings;
use crate::bail;
use crate::base::{Result, id};
use crate::client::relay::Remote;
use crate::commands::Invocation;
use crate::ops::Context;
use crate::store::ProfileName;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Options {
    /// For calls that name none.
    pub profile: Option<String>,
    /// For calls that name none. Without it each client gets a session of its own.
    pub session: Option<String>,
    /// Calls may name no other profile or session.
    pub locked: bool,
    /// `exec` has its argument `python`.
    #[serde(default)]
    pub allows_python: bool,
    /// Where the tools run, if not here.
    #[serde(skip)]
    pub remote: Option<Remote>,
}

impl Options {
    pub fn read(line: &Invocation) -> Result<Self> {
        let (locked, is_http) = (line.is_on("locked"), line.value("http").is_some());
        // The variable names the session of one caller, and over HTTP there are many.
        let session = line
            .value("session")
            .map(String::from)
            .or_else(|| if is_http { None } else { settings::SESSION.text() });
        if locked && line.value("profile").is_none() {
            bail!(
                Usage,
                "--locked needs --profile: the profile that the server is held to, or - for the \
                 guest."
            );
        }
        if locked && is_http && session.is_none() {
            bail!(
                Usage,
                "--locked with --http needs --session: the one session that every client uses."
            );
        }
        let allows_python = line.is_on("allow-python");
        let options =
            Self { profile: None, session, locked, allows_python, remote: Remote::configured()? };
        let home = Context::new(options.session_for_client()?)?.home;
        let profile = line.value("profile").map(ProfileName::parse).transpose()?;
        profile
            .iter()
            .filter(|_| options.remote.is_none())
            .try_for_each(|name| home.existing(name).map(drop))?;
        Ok(Self { profile: profile.map(|name| name.to_string()), ..options })
    }

    pub fn session_for_client(&self) -> Result<String> {
        self.session.clone().map_or_else(|| Ok(format!("mcp-{}", id::random_hex(6)?)), Ok)
    }

    /// Whether a call may use or see this profile.
    pub fn allows(&self, profile: &ProfileName) -> bool {
        !self.locked || self.profile.as_deref() == Some(profile.as_str())
    }
}
