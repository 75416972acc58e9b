//! `setup.json`, which `setup` leaves, and the files of the daily update check.

use super::disk;
use super::{FileLock, Home};
use crate::base::Result;
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fs::{self, File};
use std::path::PathBuf;

const DAY_SECONDS: f64 = 86_400.0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Setup {
    /// The brand that new profiles get.
    #[serde(default)]
    pub browser: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct UpdateCheck {
    checked_at: f64,
}

impl Home {
    fn setup_path(&self) -> PathBuf {
        self.root().join("setup.json")
    }

    pub fn is_set_up(&self) -> bool {
        self.setup_path().exists()
    }

    pub fn setup(&self) -> Result<Setup> {
        Ok(disk::read_json(&self.setup_path())?.unwrap_or_default())
    }

    /// With no `browser`, an earlier choice stays.
    pub fn record_setup(&self, browser: Option<&str>) -> Result<()> {
        let _lock = FileLock::for_edit(self.root())?;
        let earlier = self.setup()?;
        disk::write_json(
            &self.setup_path(),
            &Setup { browser: browser.map(String::from).or(earlier.browser), ..earlier },
        )
    }

    /// Whether it is a day since the last check. If so, the next is due a day from now.
    pub fn claim_update_check(&self) -> bool {
        let (path, now) = (self.root().join("update.json"), clock::now());
        let last: Option<UpdateCheck> = disk::read_json(&path).ok().flatten();
        // A time in the future was written by a wrong clock.
        last.is_none_or(|last| (now - last.checked_at).abs() >= DAY_SECONDS)
            && disk::write_json(&path, &UpdateCheck { checked_at: now }).is_ok()
    }

    pub fn update_log(&self) -> Result<File> {
        self.capped_log(self.root().join("update.log"))
    }

    fn update_notice_path(&self) -> PathBuf {
        self.root().join("update-notice.txt")
    }

    /// Leaves a line for the next command to show.
    pub fn leave_update_notice(&self, line: &str) -> Result<()> {
        disk::write_unsynced(&self.update_notice_path(), line.as_bytes())
    }

    /// Of commands that ask at the same moment, one gets it.
    pub fn take_update_notice(&self) -> Option<String> {
        let path = self.update_notice_path();
        let notice = fs::read_to_string(&path).ok()?;
        fs::remove_file(&path).ok()?;
        Some(notice)
    }
}
