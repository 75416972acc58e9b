//! What outlives a worker for each session: its last profile, pages, settings and highest ref.
//!
//! This is read and written on every call, so a session has a small file of its own, and nothing
//! waits for the disk.

use super::digest::short_digest;
use super::{FileLock, Home, ProfileName, Provider, disk};
use crate::base::Result;
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

const KEPT: Duration = Duration::from_secs(24 * 3600);
const RELAY_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);
/// How stale the time of an otherwise unchanged record may get.
const REFRESH_SECONDS: f64 = 600.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionMemory {
    /// The profile that the session used last.
    pub profile: Option<ProfileName>,
    /// Over all profiles, so that an old ref never names something new.
    pub highest_ref: u64,
    /// Where it was in each profile.
    pub places: BTreeMap<ProfileName, Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guest_provider: Option<Provider>,
    at: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The page to load again.
    pub url: String,
    /// In its place, a page that must not be: a form or a guarded click led to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub one_time_url: Option<String>,
    pub isolated: bool,
    /// Its tab in a borrowed browser, which outlives a dropped connection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<String>,
    /// What the session has set, such as its emulation, each in its owner's own form.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, serde_json::Value>,
}

impl Home {
    fn sessions_dir(&self) -> PathBuf {
        self.root().join("_sessions")
    }

    /// Named by a digest, because a session's id is any text.
    fn session_path(&self, session: &str) -> PathBuf {
        self.sessions_dir().join(format!("{}.json", short_digest(session)))
    }

    /// Empty for a session that is new, a day old or unreadable.
    pub fn session_memory(&self, session: &str) -> SessionMemory {
        let stored = disk::read_json::<SessionMemory>(&self.session_path(session)).ok().flatten();
        stored.filter(|memory| clock::now() - memory.at < KEPT.as_secs_f64()).unwrap_or_default()
    }

    /// Writes only if `edit` changes something. It may be called twice.
    pub fn edit_session_memory(
        &self,
        session: &str,
        edit: impl Fn(&mut SessionMemory),
    ) -> Result<()> {
        let edited = || {
            let (before, now) = (self.session_memory(session), clock::now());
            let mut memory = before.clone();
            edit(&mut memory);
            (memory != before || now - before.at > REFRESH_SECONDS)
                .then_some(SessionMemory { at: now, ..memory })
        };
        if edited().is_none() {
            return Ok(());
        }
        let (_lock, path) = (FileLock::for_edit(&self.sessions_dir())?, self.session_path(session));
        edited().map_or(Ok(()), |memory| disk::write_json_unsynced(&path, &memory))
    }

    /// Holds a folder for each session that calls through the SSH relay.
    pub fn relay_root(&self) -> PathBuf {
        self.root().join("_remote")
    }

    /// Makes the session's, and deletes those that no call has used for a week.
    pub fn relay_folder(&self, session: &str) -> Result<PathBuf> {
        let folder = self.relay_root().join(short_digest(session));
        // Writing in a folder is the way to set its time on every system.
        disk::write_unsynced(&folder.join(".used"), b"")?;
        disk::older_than(&self.relay_root(), RELAY_KEPT)
            .for_each(|unused| drop(std::fs::remove_dir_all(unused)));
        Ok(folder)
    }

    /// Deletes the records that are over a day old.
    pub fn forget_old_sessions(&self) {
        for path in disk::older_than(&self.sessions_dir(), KEPT) {
            if path.extension().is_some_and(|kind| kind != "lock") {
                let _ = disk::remove(&path);
            }
        }
    }
}
