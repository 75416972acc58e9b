//! Local storage as Playwright's files carry it, and the origins where a profile may have some.

use super::{FileLock, Profile, disk};
use crate::base::{Origin, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;

const MOST_ORIGINS: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StorageItem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StorageItem {
    pub name: String,
    pub value: String,
}

/// The `origins` of a storage-state file. A bad one does not void the rest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StoredOrigins {
    pub storage: Vec<OriginStorage>,
    /// What cannot be imported, each in words that show no value.
    pub skipped: Vec<String>,
}

impl StoredOrigins {
    pub(super) fn from_json(origins: &Value) -> Self {
        let mut read = Self::default();
        for (number, entry) in (1..).zip(origins.as_array().into_iter().flatten()) {
            let Some(origin) = entry["origin"].as_str().and_then(Origin::of) else {
                read.skipped.push(format!("origin {number} is not an http or https address"));
                continue;
            };
            if entry["indexedDB"].as_array().is_some_and(|databases| !databases.is_empty()) {
                read.skipped.push(format!("the IndexedDB of {origin}, which is never imported"));
            }
            match OriginStorage::deserialize(entry) {
                Ok(stored) if stored.local_storage.is_empty() => {}
                Ok(it) => read.storage.push(OriginStorage { origin: origin.to_string(), ..it }),
                Err(_) => read.skipped.push(format!(
                    "the localStorage of {origin} must be a list of names and values, both text"
                )),
            }
        }
        read
    }
}

impl Profile {
    fn origins_path(&self) -> PathBuf {
        self.dir().join("origins.json")
    }

    /// Those of its sites, and the latest that its sessions showed or an import filled.
    pub fn known_origins(&self) -> Result<Vec<String>> {
        let mut origins: Vec<String> = disk::read_json(&self.origins_path())?.unwrap_or_default();
        for site in self.account()?.sites {
            origins.extend(site.origins().map(|origin| origin.to_string()));
        }
        origins.sort();
        origins.dedup();
        Ok(origins)
    }

    pub fn note_origins(&self, new: &[String]) -> Result<()> {
        if new.is_empty() {
            return Ok(());
        }
        let (_lock, path) = (FileLock::for_edit(self.dir())?, self.origins_path());
        let before: Vec<String> = disk::read_json(&path)?.unwrap_or_default();
        let older = before.iter().filter(|origin| !new.contains(origin));
        let origins: Vec<_> = new.iter().chain(older).take(MOST_ORIGINS).cloned().collect();
        if origins == before { Ok(()) } else { disk::write_json_unsynced(&path, &origins) }
    }
}
