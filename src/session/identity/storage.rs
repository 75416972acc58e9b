//! Keeps `storage.json` level with a leased browser's local storage, which ends with the lease.

use crate::base::{Budget, Result, lock};
use crate::browser::Browser;
use crate::page::LocalStorage;
use crate::store::{OriginStorage, Profile};
use std::sync::Mutex;
use std::time::Duration;

/// Each origin takes a page load.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct StorageKeeper {
    profile: Profile,
    storage: LocalStorage,
    /// The browser's items as they were last read. Held from reading to writing, as for cookies.
    known: Mutex<Vec<OriginStorage>>,
}

impl StorageKeeper {
    /// Fills the browser from the file. `None` where the browser keeps its own, or nothing is kept.
    /// Also gives what to tell the caller.
    pub fn restore(profile: &Profile, browser: &Browser) -> Result<(Option<Self>, Vec<String>)> {
        if !browser.provider.capabilities().is_leased || profile.name().is_guest() {
            return Ok((None, Vec::new()));
        }
        let storage = LocalStorage { connection: browser.connection.clone(), context: None };
        let budget = Budget::new(PATIENCE);
        let mut known = profile.saved_storage()?;
        known.retain(|saved| !saved.local_storage.is_empty());
        let refused = storage.write(&known, &budget)?;
        if !refused.is_empty() {
            // What the browser never had must not pass for deleted.
            let origins = Vec::from_iter(known.into_iter().map(|saved| saved.origin));
            known = storage.read(&origins, &budget)?;
        }
        Ok((Some(Self { profile: profile.clone(), storage, known: Mutex::new(known) }), refused))
    }

    /// Writes what has changed in these origins.
    pub fn save(&self, origins: &[String]) -> Result<()> {
        let mut known = lock(&self.known);
        let after = self.storage.read(origins, &Budget::new(PATIENCE))?;
        let is_asked = |stored: &OriginStorage| origins.contains(&stored.origin);
        let before = Vec::from_iter(known.iter().filter(|stored| is_asked(stored)).cloned());
        self.profile.save_storage_changes(&before, &after)?;
        known.retain(|stored| !is_asked(stored));
        known.extend(after);
        Ok(())
    }
}
