//! Secrets: the environment, then the keyring, then `secrets.json`; and the origins that each is
//! bound to.

use super::{Account, FileLock, Home, Site, Totp, disk};
use crate::bail;
use crate::base::{Error, ErrorKind, Origin, Result, Secret};
use crate::sys::{clock, keyring};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

const VARIABLE_PREFIX: &str = "NOVI_BROWSER_SECRET_";
/// A code with fewer seconds left could expire on its way, so the next one is waited for.
const SHORTEST_CODE_LIFE: f64 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretKind {
    /// Typed as it is stored.
    Text,
    /// An authenticator's key, of which the current code is typed.
    Totp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SecretSource {
    Environment,
    Keyring,
    File,
}

/// A secret as `secret list` shows it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ListedSecret {
    pub name: String,
    pub source: SecretSource,
    /// From `--origin`.
    pub origins: Vec<String>,
    pub totp: bool,
}

/// An entry of `secret-index.json`. It has no value: a keyring cannot be listed, and `secrets.json`
/// holds only values.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Indexed {
    keyring: bool,
    origins: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    totp: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// Reads this process's environment, so values are looked up by the caller and not by the worker.
#[derive(Debug, Clone)]
pub struct Secrets {
    home: Home,
}

impl Home {
    pub fn secrets(&self) -> Secrets {
        Secrets { home: self.clone() }
    }
}

/// The environment variable that holds the secret of this name.
pub fn secret_variable(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    VARIABLE_PREFIX.chars().chain(name.chars().map(plain)).collect()
}

fn is_same_secret(one: &str, other: &str) -> bool {
    secret_variable(one) == secret_variable(other)
}

fn from_environment() -> impl Iterator<Item = (String, Secret)> {
    std::env::vars_os().filter_map(|(variable, value)| {
        Some((
            variable.to_str()?.strip_prefix(VARIABLE_PREFIX)?.to_owned(),
            Secret::new(value.to_str()?),
        ))
    })
}

fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.chars().count() > 200 || name.chars().any(char::is_control) {
        bail!(
            Usage,
            "A secret needs a name of 1 to 200 characters on one line, such as work-password."
        );
    }
    Ok(())
}

fn out_of_reach(name: &str, cause: &Error) -> Error {
    ErrorKind::Unavailable.error(format!("The secret {name:?} is kept in the keyring. {cause}"))
}

impl Secrets {
    fn values_path(&self) -> PathBuf {
        self.home.root().join("secrets.json")
    }

    fn index_path(&self) -> PathBuf {
        self.home.root().join("secret-index.json")
    }

    /// Parsed as any JSON, because serde's word on a wrong type would quote the value.
    fn values(&self) -> Result<Map<String, Value>> {
        match disk::read_json(&self.values_path())? {
            None => Ok(Map::new()),
            Some(Value::Object(values)) => Ok(values),
            Some(_) => {
                Err(disk::broken(&self.values_path(), "it must be an object of names and values"))
            }
        }
    }

    fn index(&self) -> Result<BTreeMap<String, Indexed>> {
        Ok(disk::read_json(&self.index_path())?.unwrap_or_default())
    }

    /// Several names reach one variable, and none of them may slip past its entry.
    fn entry(&self, name: &str) -> Result<Indexed> {
        let index = self.index()?;
        let alike = || index.iter().find(|(other, _)| is_same_secret(other, name));
        Ok(index.get_key_value(name).or_else(alike).map(|(_, it)| it.clone()).unwrap_or_default())
    }

    pub fn kind(&self, name: &str) -> Result<SecretKind> {
        Ok(if self.entry(name)?.totp { SecretKind::Totp } else { SecretKind::Text })
    }

    /// What is to be typed: the stored text, or the current code of a stored key.
    pub fn get(&self, name: &str) -> Result<Secret> {
        let stored = self.stored(name)?;
        if self.kind(name)? == SecretKind::Text {
            return Ok(stored);
        }
        let totp = Totp::parse(&stored).map_err(|cause| {
            ErrorKind::Failed.error(format!("The secret {name:?} gives no code. {cause}"))
        })?;
        let left = totp.seconds_left(clock::now());
        if left < SHORTEST_CODE_LIFE {
            std::thread::sleep(Duration::from_secs_f64(left));
        }
        Ok(totp.code_at(clock::now() as u64))
    }

    fn stored(&self, name: &str) -> Result<Secret> {
        check_name(name)?;
        let variable = secret_variable(name);
        if let Ok(value) = std::env::var(&variable) {
            return Ok(Secret::new(value));
        }
        let in_keyring = keyring::get(name);
        if let Ok(Some(value)) = in_keyring {
            return Ok(value);
        }
        match (self.values()?.get(name), in_keyring) {
            (Some(Value::String(value)), _) => Ok(Secret::new(value)),
            (Some(_), _) => Err(disk::broken(
                &self.values_path(),
                format_args!("{name:?} needs its value in quotes"),
            )),
            (None, Err(cause)) if self.index()?.get(name).is_some_and(|entry| entry.keyring) => {
                Err(out_of_reach(name, &cause))
            }
            (None, _) => bail!(
                Failed,
                "There is no secret {name:?}. A person can store it with `novi-browser secret set \
                 NAME`, or set {variable}."
            ),
        }
    }

    /// Stores it in the keyring if there is one, else in `secrets.json`. With no `origins`, earlier
    /// ones stay.
    pub fn set(
        &self,
        name: &str,
        value: &Secret,
        kind: SecretKind,
        origins: &[Origin],
    ) -> Result<SecretSource> {
        check_name(name)?;
        if kind == SecretKind::Totp {
            Totp::parse(value)?;
        }
        let _lock = FileLock::for_edit(self.home.root())?;
        let (mut values, mut index) = (self.values()?, self.index()?);
        let entry = index.entry(name.into()).or_default();
        entry.totp = kind == SecretKind::Totp;
        if !origins.is_empty() {
            entry.origins = origins.iter().map(Origin::to_string).collect();
        }
        entry.keyring = match keyring::set(name, value) {
            // The keyring's older value would win over the file's as soon as it can be reached
            // again.
            Err(cause) if entry.keyring => return Err(out_of_reach(name, &cause)),
            outcome => outcome.is_ok(),
        };
        let in_keyring = entry.keyring;
        disk::write_json(&self.index_path(), &index)?;
        if !in_keyring {
            values.insert(name.into(), value.expose().into());
        }
        if !in_keyring || values.shift_remove(name).is_some() {
            disk::write_json(&self.values_path(), &values)?;
        }
        Ok(if in_keyring { SecretSource::Keyring } else { SecretSource::File })
    }

    /// Removes it from the keyring and the file. Whether either had it.
    pub fn remove(&self, name: &str) -> Result<bool> {
        check_name(name)?;
        let _lock = FileLock::for_edit(self.home.root())?;
        let (mut values, mut index) = (self.values()?, self.index()?);
        let entry = index.remove(name);
        let in_keyring = match keyring::remove(name) {
            Err(cause) if entry.as_ref().is_some_and(|entry| entry.keyring) => {
                return Err(out_of_reach(name, &cause));
            }
            outcome => outcome.unwrap_or(false),
        };
        let in_file = values.shift_remove(name).is_some();
        if in_file {
            disk::write_json(&self.values_path(), &values)?;
        }
        if entry.is_some() {
            disk::write_json(&self.index_path(), &index)?;
        }
        Ok(in_keyring || in_file)
    }

    /// Each secret with the source that wins. Of the keyring's, only those that `set` put there.
    pub fn list(&self) -> Result<Vec<ListedSecret>> {
        let index = self.index()?;
        let mut sources: BTreeMap<_, _> =
            self.values()?.into_iter().map(|(name, _)| (name, SecretSource::File)).collect();
        let in_keyring = index.iter().filter(|(_, entry)| entry.keyring);
        sources.extend(in_keyring.map(|(name, _)| (name.clone(), SecretSource::Keyring)));
        for (suffix, _) in from_environment() {
            let stored = sources.keys().find(|name| is_same_secret(name, &suffix)).cloned();
            sources.insert(stored.unwrap_or(suffix), SecretSource::Environment);
        }
        let listed = |(name, source)| {
            let Indexed { origins, totp, .. } = index.get(&name).cloned().unwrap_or_default();
            ListedSecret { name, source, origins, totp }
        };
        Ok(sources.into_iter().map(listed).collect())
    }

    /// Where the secret may be typed: its own origins, else the sites that name it, else the
    /// profile's sites. A site that no person approved never counts.
    pub fn origins(&self, name: &str, account: &Account) -> Result<Vec<Origin>> {
        let own = self.entry(name)?.origins;
        if !own.is_empty() {
            return Ok(own.iter().filter_map(|origin| Origin::of(origin)).collect());
        }
        let names_it = |site: &&Site| site.secret_names().any(|it| is_same_secret(it, name));
        let mut sites: Vec<Site> = account.sites.iter().filter(names_it).cloned().collect();
        if sites.is_empty() {
            sites = self.all_sites()?.iter().filter(names_it).cloned().collect();
        }
        if sites.is_empty() {
            sites.clone_from(&account.sites);
        }
        let mut origins = Vec::new();
        for origin in sites.iter().filter(|site| !site.unapproved).flat_map(Site::origins) {
            if !origins.contains(&origin) {
                origins.push(origin);
            }
        }
        Ok(origins)
    }

    /// Every value that can be found, for keeping them out of notes.
    pub fn known(&self) -> Result<Vec<Secret>> {
        let mut known: Vec<Secret> = from_environment().map(|(_, value)| value).collect();
        known.extend(self.values()?.values().filter_map(Value::as_str).map(Secret::new));
        let mut names: BTreeSet<String> =
            self.all_sites()?.into_iter().filter_map(|site| site.secret).collect();
        names.extend(
            self.index()?.into_iter().filter(|(_, entry)| entry.keyring).map(|(name, _)| name),
        );
        known.extend(names.iter().map_while(|name| keyring::get(name).ok()).flatten());
        Ok(known)
    }

    fn all_sites(&self) -> Result<Vec<Site>> {
        Ok(self
            .home
            .profiles()?
            .iter()
            .flat_map(super::Profile::account)
            .flat_map(|account| account.sites)
            .collect())
    }
}
