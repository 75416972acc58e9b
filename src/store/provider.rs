//! Where a profile's browser comes from. A registered profile keeps this in `account.json`, the
//! guest in each session's memory.

use super::digest::short_digest;
use super::lenient::filled;
use crate::bail;
use crate::base::{Result, Secret};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProviderKind {
    #[default]
    Managed,
    Cdp,
    Extension,
    Grid,
}

impl ProviderKind {
    pub fn parse(name: &str) -> Result<Self> {
        let all = [Self::Managed, Self::Cdp, Self::Extension, Self::Grid];
        match all.into_iter().find(|kind| kind.to_string() == name.trim().to_lowercase()) {
            Some(kind) => Ok(kind),
            None => bail!(
                Usage,
                "There is no provider {name:?}. It is managed, cdp, extension or grid."
            ),
        }
    }

    /// Whether we start the browser, on this machine.
    pub fn is_managed(&self) -> bool {
        *self == Self::Managed
    }

    pub fn capabilities(self) -> Capabilities {
        match self {
            Self::Managed => Capabilities {
                owns_browser: true,
                is_leased: false,
                makes_contexts: true,
                shares_files: true,
                reports_local_downloads: true,
                allows_scripted_downloads: true,
                reaches_every_page: true,
                can_interrupt_scripts: true,
                popups_take_focus: false,
                grants_permissions: true,
            },
            Self::Cdp => Capabilities {
                owns_browser: false,
                is_leased: false,
                makes_contexts: true,
                shares_files: false,
                reports_local_downloads: false,
                allows_scripted_downloads: true,
                reaches_every_page: true,
                can_interrupt_scripts: true,
                popups_take_focus: true,
                grants_permissions: true,
            },
            Self::Grid => Capabilities {
                owns_browser: true,
                is_leased: true,
                makes_contexts: true,
                shares_files: false,
                reports_local_downloads: false,
                allows_scripted_downloads: true,
                reaches_every_page: true,
                can_interrupt_scripts: true,
                popups_take_focus: false,
                grants_permissions: true,
            },
            Self::Extension => Capabilities {
                owns_browser: false,
                is_leased: false,
                makes_contexts: false,
                shares_files: false,
                reports_local_downloads: true,
                allows_scripted_downloads: false,
                reaches_every_page: false,
                can_interrupt_scripts: false,
                popups_take_focus: false,
                grants_permissions: false,
            },
        }
    }
}

/// What a provider's browser lets us do. Other code asks this, not which provider it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capabilities {
    /// Every tab is ours, and is attached and paused as it opens. Otherwise it is borrowed.
    pub owns_browser: bool,
    /// Each browser is new and empty, and a profile may have several at once. Its logins live in
    /// the data home alone.
    pub is_leased: bool,
    /// A session can have a browser context, and so cookies, of its own.
    pub makes_contexts: bool,
    /// Uploads and downloads can use our paths. Otherwise files travel as bytes.
    pub shares_files: bool,
    /// The path that the browser gives for a finished download is on this machine.
    pub reports_local_downloads: bool,
    /// A script may start any number of downloads with no click.
    pub allows_scripted_downloads: bool,
    /// PDFs and certificate warnings can be driven too.
    pub reaches_every_page: bool,
    pub can_interrupt_scripts: bool,
    /// A popup of ours may cover a tab that a person is using, and we have to bring that back.
    pub popups_take_focus: bool,
    /// A site can be given the camera, say, without a person being asked.
    pub grants_permissions: bool,
}

impl fmt::Display for ProviderKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Managed => "managed",
            Self::Cdp => "cdp",
            Self::Extension => "extension",
            Self::Grid => "grid",
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    #[serde(rename = "provider", default, skip_serializing_if = "ProviderKind::is_managed")]
    pub kind: ProviderKind,
    /// A URL, which may hold credentials, or `auto`.
    #[serde(default, deserialize_with = "filled_secret", skip_serializing_if = "Option::is_none")]
    pub cdp: Option<Secret>,
    /// A Selenium Grid's URL, which may hold credentials.
    #[serde(default, deserialize_with = "filled_secret", skip_serializing_if = "Option::is_none")]
    pub grid: Option<Secret>,
    /// The folder that a managed browser runs in, or that `auto` looks into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_data_dir: Option<PathBuf>,
}

fn filled_secret<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Secret>, D::Error> {
    Ok(filled(from)?.map(Secret::new))
}

impl Provider {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Tells two providers apart without showing their credentials. Empty for the default.
    pub fn mark(&self) -> String {
        if self.is_default() {
            String::new()
        } else {
            short_digest(&serde_json::json!(self).to_string())
        }
    }
}
