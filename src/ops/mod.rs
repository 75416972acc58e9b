//! What each command does, for the command line and for MCP alike.
//!
//! An operation takes a [`Context`] and gives a [`Report`], which prints as text or as JSON. There
//! is no state besides the data home, so operations may run side by side.

mod agent;
mod audit;
mod batch;
mod browse;
mod carry;
mod cookies;
mod default_session;
mod doctor;
mod import;
mod ledger;
mod notes;
mod policy;
mod profiles;
mod providers;
mod python;
mod recipes;
mod scope;
mod secrets;
mod setup;
mod share;
mod stats;
mod update;
mod workers;

pub use crate::client::Cancel;
pub use agent::{Delegation, agent, end_with_agent, refuse_nesting};
pub use audit::{Ended, audit};
pub use batch::{Batch, Tally, run_batch};
pub use browse::{Answer, Open, call, check, exec, login, open, resume};
pub use cookies::{export_cookies, import_cookies};
pub use default_session::default_session;
pub use doctor::doctor;
pub use import::{import_profile, list_chrome_profiles};
pub use ledger::{ledger, resolve};
pub use notes::{Recall, memory, remember};
pub use policy::{approve, deny, policy, require_yes};
pub use profiles::{add, list, remove};
pub use providers::{ProviderChange, add_provider, adopt, install_extension, tabs};
pub use python::{cdp_url, exec_python, is_python_the_default};
pub use recipes::{Recording, list_recipes, remove_recipe, run_recipe, save_recipe, show_recipe};
pub use scope::Scope;
pub use secrets::{list_secrets, remove_secret, set_secret};
pub use setup::{Download, InstallOptions, completions, install, setup};
pub use share::view;
pub use stats::stats;
pub use update::{DAILY_COMMAND, daily_check, update, upkeep};
pub use workers::{Close, close, restart, sessions};

use crate::api::limits::SESSION_ID_CHARS;
use crate::api::settings;
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
use crate::client::Conversation;
use crate::store::Home;
use serde::Serialize;
use std::cell::Cell;
use std::fmt::Display;
use std::path::PathBuf;

/// The data home that the settings name.
pub fn home() -> Result<Home> {
    Home::locate(std::env::var_os(settings::HOME.variable).map(PathBuf::from).as_deref())
}

/// Who is calling, for one call.
pub struct Context<'a> {
    pub home: Home,
    pub session: String,
    /// Where relative paths start from.
    pub folder: PathBuf,
    pub cancel: Cancel,
    /// Told of each step of a script as it starts.
    pub progress: Option<&'a dyn Fn(&str)>,
    /// A worker or the remote machine has written the call's line in the audit log.
    pub is_audited: Cell<bool>,
}

impl Context<'_> {
    /// For the data home that the settings name, in this process's folder.
    pub fn new(session: String) -> Result<Self> {
        if !(1..=SESSION_ID_CHARS).contains(&session.chars().count())
            || session.chars().any(char::is_control)
        {
            bail!(Usage, "A session's id must be 1 to {SESSION_ID_CHARS} characters on one line.");
        }
        let home = home()?;
        let folder = std::env::current_dir().map_err(|cause| {
            ErrorKind::File
                .error(format!("The current folder cannot be used: {cause}. Change to another."))
        })?;
        Ok(Self {
            home,
            session,
            folder,
            cancel: Cancel::default(),
            progress: None,
            is_audited: Cell::new(false),
        })
    }

    fn conversation(&self) -> Conversation<'_> {
        Conversation { home: &self.home, cancel: Some(&self.cancel), progress: self.progress }
    }
}

/// Its text has no final line end. Its serialised fields are `--json` output, so they never change.
pub trait Report: Display + Serialize {
    /// Set when the work failed after producing something that is still worth showing.
    fn failure(&self) -> Option<&Error> {
        None
    }
}

/// "1 tab", "2 tabs".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The lines, or `otherwise` if there are none.
fn lines_or(lines: impl IntoIterator<Item = String>, otherwise: &str) -> String {
    let lines: Vec<_> = lines.into_iter().collect();
    if lines.is_empty() { otherwise.to_owned() } else { lines.join("\n") }
}
