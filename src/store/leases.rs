//! `_leases/`: a record of each browser that a Grid was asked for and has not been given back.
//!
//! Its worker holds the system's lock on a file beside it, so a record whose lock is free was left
//! by a worker that was killed.

use super::{FileLock, Home, Profile, ProfileName, disk};
use crate::bail;
use crate::base::{Result, Secret, id};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Serialize, Deserialize)]
pub struct LeaseRecord {
    pub profile: ProfileName,
    /// The Grid's URL, with its credentials.
    pub grid: Secret,
    /// What the Grid calls the session, by which it is found if its id never reached us.
    pub name: String,
    pub session: Option<String>,
}

/// A record that this process answers for. Dropping it leaves the record for the next call.
pub struct HeldLease {
    pub record: LeaseRecord,
    path: PathBuf,
    _lock: FileLock,
}

impl HeldLease {
    /// Call before the Grid is asked.
    pub fn begin(profile: &Profile, grid: &Secret) -> Result<Self> {
        let id = id::random_hex(8)?;
        let path = profile.home().leases_dir().join(format!("{id}.json"));
        let Some(_lock) = FileLock::take(&path.with_extension("lock"), Duration::ZERO)? else {
            bail!(Busy, "Another process holds {}. Try again.", path.display());
        };
        let record = LeaseRecord {
            profile: profile.name().clone(),
            grid: grid.clone(),
            name: format!("novi-browser {id}"),
            session: None,
        };
        disk::write_json(&path, &record)?;
        Ok(Self { record, path, _lock })
    }

    pub fn note_session(&mut self, session: &str) -> Result<()> {
        self.record.session = Some(session.into());
        disk::write_json(&self.path, &self.record)
    }

    pub fn age(&self) -> Duration {
        let written = self.path.metadata().and_then(|file| file.modified()).ok();
        written.and_then(|at| at.elapsed().ok()).unwrap_or_default()
    }

    /// The Grid holds nothing of it any more.
    pub fn end(self) -> Result<()> {
        disk::remove(&self.path)?;
        disk::remove(&self.path.with_extension("lock"))
    }

    fn take_over(path: PathBuf) -> Option<Self> {
        let lock = path.with_extension("lock");
        if std::fs::File::open(&lock).is_ok_and(FileLock::is_held) {
            return None;
        }
        let _lock = FileLock::take(&lock, Duration::from_millis(100)).ok()??;
        let Ok(Some(record)) = disk::read_json(&path) else {
            // Its worker has ended it meanwhile.
            let _ = disk::remove(&lock);
            return None;
        };
        Some(Self { record, path, _lock })
    }
}

impl Home {
    fn leases_dir(&self) -> PathBuf {
        self.root().join("_leases")
    }

    /// Takes over the records that no process answers for.
    pub fn abandoned_leases(&self) -> Vec<HeldLease> {
        let paths = self.leases_dir().read_dir().into_iter().flatten().flatten();
        paths
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
            .filter_map(HeldLease::take_over)
            .collect()
    }
}
