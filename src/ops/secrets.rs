//! `secret set`, `secret list` and `secret remove`.

use super::{Context, Report, lines_or};
use crate::bail;
use crate::base::{ErrorKind, Origin, Result, Secret};
use crate::store::{ListedSecret, SecretKind, SecretSource, secret_variable};
use serde::Serialize;
use std::fmt;

#[derive(Debug, Serialize)]
pub struct Stored {
    pub name: String,
    pub source: SecretSource,
}

/// `value` is asked for only once the rest is known to be right.
pub fn set_secret(
    context: &Context,
    name: &str,
    kind: SecretKind,
    origins: &[&str],
    value: impl FnOnce() -> Result<Secret>,
) -> Result<Stored> {
    let read = |origin: &&str| {
        let not_one =
            || format!("{origin:?} is not an origin. Give one such as https://shop.example.");
        Origin::of(origin).ok_or_else(|| ErrorKind::Usage.error(not_one()))
    };
    let origins: Vec<_> = origins.iter().map(read).collect::<Result<_>>()?;
    let value = value()?;
    if value.expose().is_empty() {
        bail!(
            Usage,
            "The value is empty, so nothing was stored. Type it at the prompt, or pipe it in."
        );
    }
    Ok(Stored {
        name: name.into(),
        source: context.home.secrets().set(name, &value, kind, &origins)?,
    })
}

fn place(source: SecretSource) -> &'static str {
    match source {
        SecretSource::Environment => "the environment",
        SecretSource::Keyring => "the keyring",
        SecretSource::File => "secrets.json",
    }
}

impl Report for Stored {}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stored {} in {}.", self.name, place(self.source))?;
        let variable = secret_variable(&self.name);
        if std::env::var_os(&variable).is_some() {
            write!(f, " {variable} is set, and wins over it.")
        } else {
            Ok(())
        }
    }
}

#[derive(Debug, Serialize)]
pub struct SecretNames {
    pub secrets: Vec<ListedSecret>,
}

pub fn list_secrets(context: &Context) -> Result<SecretNames> {
    Ok(SecretNames { secrets: context.home.secrets().list()? })
}

impl Report for SecretNames {}

impl fmt::Display for SecretNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |secret: &ListedSecret| {
            let only = if secret.origins.is_empty() { "" } else { ", only for " };
            let codes = if secret.totp { "one-time codes, " } else { "" };
            format!(
                "{}: {codes}in {}{only}{}",
                secret.name,
                place(secret.source),
                secret.origins.join(" ")
            )
        };
        f.write_str(&lines_or(self.secrets.iter().map(line), "No secrets."))
    }
}

#[derive(Debug, Serialize)]
pub struct Forgotten {
    pub name: String,
}

pub fn remove_secret(context: &Context, name: &str) -> Result<Forgotten> {
    if !context.home.secrets().remove(name)? {
        bail!(Failed, "No secret named {name:?} is stored. `secret list` shows them.");
    }
    Ok(Forgotten { name: name.into() })
}

impl Report for Forgotten {}

impl fmt::Display for Forgotten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Removed the secret {}.", self.name)
    }
}
