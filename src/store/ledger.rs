//! `ledger.jsonl`: what was about to be done, and how it ended, so that nothing irreversible is
//! done twice.

use super::ledger_index::Index;
use super::lenient::null_as_default;
use super::lines::{self, Appender};
use super::{Profile, ProfileName};
use crate::bail;
use crate::base::Result;
use crate::sys::clock;
use serde::{Deserialize, Serialize};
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

    pub(super) fn follow_with(&mut self, mut next: Self) {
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
        self.consult(Index::entries)
    }

    pub fn latest(&self, key: &str) -> Result<Option<Entry>> {
        self.consult(|index| index.latest(key))
    }

    /// What marking the key as failed means, for a person who is asked about it.
    pub fn freeing(&self, key: &str) -> Result<String> {
        let entry = self.latest(key)?.filter(|entry| !entry.what.is_empty());
        let what = entry.map(|entry| format!(" ({:?})", entry.what)).unwrap_or_default();
        Ok(format!(
            "mark the ledger key {key:?}{what} as failed, so that its action can be done again"
        ))
    }

    pub fn open_intents(&self) -> Result<Vec<Entry>> {
        self.consult(Index::open_intents)
    }

    /// Claims the key; of callers that race, one wins. `UnknownOutcome` or `AlreadyDone` if it is
    /// blocked.
    pub fn intent(&self, key: &str, what: &str, session: &str) -> Result<()> {
        if key.trim().is_empty() {
            bail!(Usage, "An intent needs a key. Make one with fingerprint(...).");
        }
        let (file, latest) = self.hold(key)?;
        self.refuse_blocked(latest)?;
        file.append(&Entry { what: what.into(), ..Entry::new(key, KeyState::Intent, session) })
    }

    /// Fails as an intent would, but claims nothing.
    pub fn require_free(&self, key: &str) -> Result<()> {
        self.refuse_blocked(self.latest(key)?)
    }

    fn refuse_blocked(&self, latest: Option<Entry>) -> Result<()> {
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
            _ => Ok(()),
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
        let latest = Index::consult(file.file(), &self.path, |index| index.latest(key))?;
        Ok((file, latest))
    }

    fn consult<T: Default>(&self, read: impl FnOnce(&Index) -> T) -> Result<T> {
        match lines::open_shared(&self.path)? {
            Some(locked) => Index::consult(&locked.0, &self.path, read),
            None => Ok(T::default()),
        }
    }
}
