//! `ledger` and `resolve`.

use super::workers::title;
use super::{Context, Report, Scope};
use crate::bail;
use crate::base::{Result, text};
use crate::store::{Entry, KeyState, ProfileName};
use serde::Serialize;
use std::fmt;

/// The text shows this many open keys and this many settled ones; `--json` has them all.
const KEYS_SHOWN: usize = 50;
const FIELD_CHARS: usize = 200;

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
        let shown = self.newest();
        for Entry { key, state, at, what, url, why, .. } in &shown {
            write!(f, "\n{}  {state:6}  {}", field(key), field(at))?;
            for detail in [what, url, why].into_iter().filter(|detail| !detail.is_empty()) {
                write!(f, "  {}", field(detail))?;
            }
        }
        let older = self.entries.len() - shown.len();
        if older > 0 {
            let open = self.entries.iter().filter(|entry| is_open(entry)).count();
            let open = open.saturating_sub(KEYS_SHOWN);
            write!(
                f,
                "\nOlder keys that are not shown: {older}, of which {open} are open. `ledger {} \
                 --json` has them all.",
                self.profile
            )?;
        }
        Ok(())
    }
}

impl Keys {
    /// In the ledger's order. Settled keys never crowd out an open one, which needs attention.
    fn newest(&self) -> Vec<&Entry> {
        let mut shown = Vec::new();
        let (mut open, mut settled) = (0, 0);
        for entry in self.entries.iter().rev() {
            let count = if is_open(entry) { &mut open } else { &mut settled };
            *count += 1;
            if *count <= KEYS_SHOWN {
                shown.push(entry);
            }
        }
        shown.reverse();
        shown
    }
}

fn is_open(entry: &Entry) -> bool {
    entry.state == KeyState::Intent
}

fn field(value: &str) -> String {
    text::clip(value, FIELD_CHARS).replace(char::is_control, " ")
}
