//! `ledger.jsonl`: what was about to be done, and how it ended, so that nothing irreversible is
//! done twice.

use super::lenient::null_as_default;
use super::lines::{self, Appender};
use super::{Profile, ProfileName, disk};
use crate::bail;
use crate::base::Result;
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyState {
    /// Open: it may or may not have happened.
    Intent,
    Done,
    Failed,
}

impl fmt::Display for KeyState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Intent => "intent",
            Self::Done => "done",
            Self::Failed => "failed",
        })
    }
}

/// One line, or a key's latest state together with the description from its intent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub state: KeyState,
    #[serde(default, deserialize_with = "null_as_default")]
    pub at: String,
    #[serde(
        default,
        deserialize_with = "null_as_default",
        skip_serializing_if = "String::is_empty"
    )]
    pub what: String,
    #[serde(
        default,
        deserialize_with = "null_as_default",
        skip_serializing_if = "String::is_empty"
    )]
    pub url: String,
    #[serde(
        default,
        deserialize_with = "null_as_default",
        skip_serializing_if = "String::is_empty"
    )]
    pub why: String,
    /// The session that wrote it.
    #[serde(default, deserialize_with = "null_as_default")]
    pub card: String,
}

impl Entry {
    fn new(key: &str, state: KeyState, session: &str) -> Self {
        let (what, url, why) = Default::default();
        Self {
            key: key.into(),
            state,
            at: clock::stamp(clock::now()),
            what,
            url,
            why,
            card: session.into(),
        }
    }

    fn follow_with(&mut self, mut next: Self) {
        if self.state == KeyState::Done {
            return;
        }
        if next.what.is_empty() {
            next.what = std::mem::take(&mut self.what);
        }
        *self = next;
    }

    fn described(&self) -> String {
        if self.what.is_empty() {
            format!("{:?}", self.key)
        } else {
            format!("{:?} ({})", self.key, self.what)
        }
    }
}

#[derive(Debug, Clone)]
pub struct Ledger {
    path: PathBuf,
    profile: ProfileName,
}

impl Profile {
    pub fn ledger(&self) -> Ledger {
        Ledger { path: self.dir().join("ledger.jsonl"), profile: self.name().clone() }
    }
}

impl Ledger {
    /// Each key's latest state, in the order in which the keys first appeared.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        self.fold(&lines::read(&self.path)?, None)
    }

    /// What marking the key as failed means, for a person who is asked about it.
    pub fn freeing(&self, key: &str) -> Result<String> {
        let entry =
            self.entries()?.into_iter().find(|entry| entry.key == key && !entry.what.is_empty());
        let what = entry.map(|entry| format!(" ({:?})", entry.what)).unwrap_or_default();
        Ok(format!(
            "mark the ledger key {key:?}{what} as failed, so that its action can be done again"
        ))
    }

    pub fn open_intents(&self) -> Result<Vec<Entry>> {
        Ok(self.entries()?.into_iter().filter(|entry| entry.state == KeyState::Intent).collect())
    }

    /// Claims the key; of callers that race, one wins. `UnknownOutcome` or `AlreadyDone` if it is
    /// blocked.
    pub fn intent(&self, key: &str, what: &str, session: &str) -> Result<()> {
        if key.trim().is_empty() {
            bail!(Usage, "An intent needs a key. Make one with fingerprint(...).");
        }
        let (file, latest) = self.hold(key)?;
        match latest {
            Some(open) if open.state == KeyState::Intent => bail!(
                UnknownOutcome,
                "UNKNOWN_OUTCOME: {} was begun at {} and never settled, so it may have happened. \
                 Do not repeat it. Look on the site, then call done(key) or failed(key), or run \
                 `resolve {} --key KEY --state done|failed`.",
                open.described(),
                open.at,
                self.profile
            ),
            Some(done) if done.state == KeyState::Done => bail!(
                AlreadyDone,
                "ALREADY_DONE: {} was done at {}{}. Do not repeat it.",
                done.described(),
                done.at,
                if done.url.is_empty() { String::new() } else { format!(" ({})", done.url) }
            ),
            _ => file
                .append(&Entry { what: what.into(), ..Entry::new(key, KeyState::Intent, session) }),
        }
    }

    /// Blocks the key for good, also one that was thought to have failed.
    pub fn done(&self, key: &str, url: &str, session: &str) -> Result<Entry> {
        self.settle(Entry { url: url.into(), ..Entry::new(key, KeyState::Done, session) })
    }

    /// Frees the key, unless it is done.
    pub fn failed(&self, key: &str, why: &str, session: &str) -> Result<Entry> {
        self.settle(Entry { why: why.into(), ..Entry::new(key, KeyState::Failed, session) })
    }

    fn settle(&self, outcome: Entry) -> Result<Entry> {
        let (file, latest) = self.hold(&outcome.key)?;
        let Some(mut latest) = latest else {
            bail!(
                Failed,
                "No intent has the key {:?}. `ledger {}` lists the keys.",
                outcome.key,
                self.profile
            );
        };
        if latest.state == outcome.state {
            return Ok(latest);
        }
        if latest.state == KeyState::Done {
            bail!(
                AlreadyDone,
                "{} was done at {}, and cannot become failed.",
                latest.described(),
                latest.at
            );
        }
        file.append(&outcome)?;
        latest.follow_with(outcome);
        Ok(latest)
    }

    fn hold(&self, key: &str) -> Result<(Appender<'_>, Option<Entry>)> {
        let file = Appender::open(&self.path)?;
        let latest = self.fold(&file.contents()?, Some(key))?.pop();
        Ok((file, latest))
    }

    fn fold(&self, bytes: &[u8], only: Option<&str>) -> Result<Vec<Entry>> {
        let (mut entries, mut places) = (Vec::<Entry>::new(), HashMap::new());
        for (number, line) in lines::split(bytes) {
            let entry: Entry = match serde_json::from_slice(line) {
                Ok(entry) => entry,
                // A write that was cut short never returned, so nobody acted on it.
                Err(_)
                    if serde_json::from_slice::<serde_json::Value>(line)
                        .is_err_and(|cause| cause.is_eof()) =>
                {
                    continue;
                }
                // Any other damage could hide a key that is blocked.
                Err(_) => {
                    return Err(disk::broken(
                        &self.path,
                        format_args!("line {number} is not a ledger entry"),
                    ));
                }
            };
            if only.is_some_and(|key| key != entry.key) {
                continue;
            }
            match *places.entry(entry.key.clone()).or_insert(entries.len()) {
                place if place == entries.len() => entries.push(entry),
                place => entries[place].follow_with(entry),
            }
        }
        Ok(entries)
    }
}
