//! `ledger` and `resolve`.

use super::workers::title;
use super::{Context, Report, Scope};
use crate::bail;
use crate::base::Result;
use crate::store::{Entry, ProfileName};
use serde::Serialize;
use std::fmt;

#[derive(Debug, Serialize)]
pub struct Keys {
    pub profile: ProfileName,
    pub entries: Vec<Entry>,
}

pub fn ledger(context: &Context, scope: &Scope) -> Result<Keys> {
    let profile = scope.profile(context, None)?;
    Ok(Keys { entries: profile.ledger().entries()?, profile: profile.name().clone() })
}

/// `state` is `done` or `failed`.
pub fn resolve(
    context: &Context,
    scope: &Scope,
    key: &str,
    state: &str,
    url: Option<&str>,
) -> Result<Keys> {
    let profile = scope.profile(context, None)?;
    let entry = match state {
        "done" => profile.ledger().done(key, url.unwrap_or_default(), &context.session)?,
        "failed" => {
            super::policy::may_manage(context, profile.name(), &profile.ledger().freeing(key)?)?;
            profile.ledger().failed(key, "resolved by hand", &context.session)?
        }
        _ => bail!(Usage, "The state must be done or failed, not {state:?}."),
    };
    Ok(Keys { entries: vec![entry], profile: profile.name().clone() })
}

impl Report for Keys {}

impl fmt::Display for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Ledger of {}:{}",
            title(&self.profile),
            if self.entries.is_empty() { " empty." } else { "" }
        )?;
        for Entry { key, state, at, what, url, why, .. } in &self.entries {
            write!(f, "\n{key}  {state:6}  {at}")?;
            for detail in [what, url, why].into_iter().filter(|detail| !detail.is_empty()) {
                write!(f, "  {}", detail.replace(char::is_control, " "))?;
            }
        }
        Ok(())
    }
}
