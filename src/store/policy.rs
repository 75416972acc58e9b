//! `policy.json`: what an agent may do by itself, what needs a person's yes, and what it may not
//! do.

use super::disk::{self, broken};
use super::name_pattern::NamePattern;
use super::{Account, FileLock, Home, Profile, Site};
use crate::base::{Origin, Result, text};
use crate::{bail, refuse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

const FILE: &str = "policy.json";
/// Stands in `domains` for the hosts of the profile's sites.
const SITES: &str = "sites";

#[derive(Debug, Clone, Serialize)]
pub struct Policy {
    pub javascript: Permission,
    pub python: Permission,
    pub bodies: Permission,
    pub cookies: Permission,
    pub manage: Permission,
    pub secrets_only: bool,
    pub files: Permission,
    pub file_roots: Vec<PathBuf>,
    pub domains: Domains,
    pub confirm: Vec<Rule>,
    pub irreversible: Vec<Rule>,
    pub trust_confirmed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    Allow,
    Confirm,
    Deny,
}

impl Permission {
    /// Whether `what` needs a person's yes. `key` is this permission's name in the file.
    pub fn needs_yes(self, key: &str, what: &str) -> Result<bool> {
        if self == Self::Deny {
            let what = text::clip(what, 300);
            refuse!(
                "the policy has {key}: deny, so you may not {what}. Only a person can \
                 change it."
            );
        }
        Ok(self == Self::Confirm)
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            javascript: Permission::Allow,
            python: Permission::Allow,
            bodies: Permission::Allow,
            cookies: Permission::Confirm,
            manage: Permission::Allow,
            secrets_only: false,
            files: Permission::Confirm,
            file_roots: Vec::new(),
            domains: Domains::Any,
            confirm: Vec::new(),
            irreversible: Vec::new(),
            trust_confirmed: false,
        }
    }
}

impl Policy {
    /// The keys that a preset sets: all but `file_roots`, which are the person's own.
    fn preset(name: &str) -> Result<Map<String, Value>> {
        let Ok(Value::Object(mut keys)) = serde_json::to_value(Self::default()) else {
            return Ok(Map::new());
        };
        keys.shift_remove("file_roots");
        let strict = json!({
            "javascript": "deny", "bodies": "deny", "cookies": "deny", "manage": "confirm", "secrets_only": true,
            "python": "deny", "files": "deny", "domains": SITES,
            "confirm": [
                { "action": "click", "name_pattern": r"\b(pay|buy|delete)\b" },
                { "action": "upload" },
                { "action": "dialog" },
            ],
            "irreversible": [{ "action": "click", "name_pattern": r"\b(post|send|submit|pay|delete)\b" }],
        });
        match (name, strict) {
            ("default", _) => {}
            ("strict", Value::Object(strict)) => keys.extend(strict),
            _ => bail!(Usage, "The presets are default and strict, not {name:?}."),
        }
        Ok(keys)
    }

    fn overridden_by(mut self, path: &Path) -> Result<Self> {
        let keys = keys_in(path)?;
        // A file from before the python key must not gain a way round its limit on JavaScript.
        if keys.get("javascript").is_some_and(|permission| permission != "allow") {
            self.python = Permission::Deny;
        }
        for (key, value) in keys {
            self.set(&key, value)
                .map_err(|why| broken(path, format!("{:?}: {why}", text::clip(&key, 60))))?;
        }
        Ok(self)
    }

    fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        fn read<T: DeserializeOwned>(value: Value) -> Result<T, String> {
            serde_json::from_value(value).map_err(|cause| text::clip(&cause.to_string(), 300))
        }
        let permission =
            |value| read(value).map_err(|_| r#"it must be "allow", "confirm" or "deny""#);
        match key {
            "javascript" => self.javascript = permission(value)?,
            "python" => self.python = permission(value)?,
            "bodies" => self.bodies = permission(value)?,
            "cookies" => self.cookies = permission(value)?,
            "manage" => self.manage = permission(value)?,
            "files" => self.files = permission(value)?,
            "secrets_only" => self.secrets_only = read(value)?,
            "trust_confirmed" => self.trust_confirmed = read(value)?,
            "file_roots" => {
                self.file_roots =
                    read::<Vec<_>>(value)?.into_iter().map(root).collect::<Result<_, _>>()?
            }
            "domains" => self.domains = Domains::read(&value)?,
            "confirm" => self.confirm = read(value)?,
            "irreversible" => self.irreversible = read(value)?,
            _ => {
                let all = serde_json::to_value(Self::default()).unwrap_or_default();
                let known: Vec<_> =
                    all.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
                return Err(format!("there is no such key. The keys: {}", known.join(", ")));
            }
        }
        Ok(())
    }

    /// `what` is `--python` or `cdp-url`. Neither can ask a person before each step.
    pub fn allow_python(&self, what: &str) -> Result<()> {
        if self.python != Permission::Allow {
            refuse!(
                "the policy does not have python: allow, so you may not use {what}, which steps \
                 around the other rules. Only a person can change it. Plain exec still works."
            );
        }
        Ok(())
    }

    /// Whether input has to be looked at before it is sent.
    pub fn has_input_rules(&self) -> bool {
        self.secrets_only || !self.confirm.is_empty() || !self.irreversible.is_empty()
    }
}

/// Only a file that is not there has no keys: anything else that cannot be read would loosen the
/// policy.
fn keys_in(path: &Path) -> Result<Map<String, Value>> {
    match disk::read_text(path)? {
        Some(text) => serde_json::from_str(&text).map_err(|cause| broken(path, cause)),
        None if path.is_symlink() => Err(broken(path, "it is a link to nothing")),
        None => Ok(Map::new()),
    }
}

fn root(path: PathBuf) -> Result<PathBuf, String> {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(user)) => Ok(user.join(rest)),
        _ if path.is_absolute() => Ok(path),
        _ => Err(format!("{path:?} is not an absolute path")),
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Domains {
    Any,
    /// Hosts, each with its subdomains, and perhaps the word `sites`.
    Only(Vec<String>),
}

impl Domains {
    fn read(value: &Value) -> Result<Self, String> {
        let host = |entry: &Value| {
            let name = entry.as_str().map(|name| name.trim_start_matches("*."));
            let is_bare = |name: &&str| {
                !name.contains(['/', '@', '?', '#']) && name.ends_with(']') == name.contains(':')
            };
            let origin =
                name.filter(is_bare).and_then(|name| Origin::of(&format!("http://{name}")));
            origin
                .map(|it| it.host().to_owned())
                .ok_or_else(|| format!("{entry} is not a host such as \"example.com\""))
        };
        match value {
            Value::String(word) if word == "any" => Ok(Self::Any),
            Value::String(word) if word == SITES => Ok(Self::Only(vec![SITES.into()])),
            Value::Array(hosts) => hosts.iter().map(host).collect::<Result<_, _>>().map(Self::Only),
            _ => Err(r#"it must be "any", "sites" or a list of hosts"#.into()),
        }
    }

    /// `None` for any. A site that no person approved does not count, or an agent could widen the
    /// list.
    pub fn hosts(&self, account: impl FnOnce() -> Result<Account>) -> Result<Option<Vec<String>>> {
        let Self::Only(listed) = self else { return Ok(None) };
        let mut hosts: Vec<_> = listed.iter().filter(|host| *host != SITES).cloned().collect();
        if hosts.len() < listed.len() {
            let sites = account()?.sites;
            hosts.extend(
                sites
                    .iter()
                    .filter(|it| !it.unapproved)
                    .flat_map(Site::origins)
                    .map(|it| it.host().into()),
            );
        }
        hosts.sort();
        hosts.dedup();
        Ok(Some(hosts))
    }
}

impl Serialize for Domains {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Any => "any".serialize(to),
            Self::Only(hosts) if *hosts == [SITES] => SITES.serialize(to),
            Self::Only(hosts) => hosts.serialize(to),
        }
    }
}

/// A kind of input, whichever helper makes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Click,
    /// Any text that is entered.
    Fill,
    /// A key that enters no text.
    Press,
    Select,
    Upload,
    /// Accepting one.
    Dialog,
    Drag,
    Hover,
    Scroll,
    Focus,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    name_pattern: Option<NamePattern>,
}

impl Rule {
    pub fn covers(&self, action: Action, name: &str) -> bool {
        self.action == action && self.name_pattern.as_ref().is_none_or(|it| it.matches(name))
    }
}

impl Home {
    pub fn policy_path(&self) -> PathBuf {
        self.root().join(FILE)
    }

    pub fn policy(&self) -> Result<Policy> {
        Policy::default().overridden_by(&self.policy_path())
    }
}

impl Profile {
    pub fn policy_path(&self) -> PathBuf {
        self.dir().join(FILE)
    }

    pub fn policy(&self) -> Result<Policy> {
        self.home().policy()?.overridden_by(&self.policy_path())
    }
}

pub fn write_preset(path: &Path, name: &str) -> Result<()> {
    let mut keys = Policy::preset(name)?;
    let _lock = FileLock::for_edit(disk::folder_of(path))?;
    Policy::default().overridden_by(path)?;
    keys.extend(keys_in(path)?.remove_entry("file_roots"));
    disk::write_json(path, &keys)
}
