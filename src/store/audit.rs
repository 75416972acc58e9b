//! `audit.jsonl`: a line for each call. It has no field that could hold a typed value, a body or an
//! address.

use super::lines::{self, Appender};
use super::{FileLock, Home, disk};
use crate::base::{Error, ErrorKind, Result};
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Past this the log replaces the one before it.
const LOG_LIMIT: u64 = 5 << 20;
pub const OK: &str = "ok";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AuditLine {
    pub at: String,
    pub profile: Option<String>,
    pub session: String,
    pub call: String,
    pub helpers: Vec<String>,
    /// `ok`, or the error's kind.
    pub outcome: String,
    pub duration_ms: u64,
    pub chars_in: u64,
    pub chars_out: u64,
}

impl AuditLine {
    /// Fills in the time, the duration and the outcome.
    pub fn ended(self, began: Instant, error: Option<&Error>) -> Self {
        let name = |kind: ErrorKind| serde_json::to_value(kind).ok()?.as_str().map(String::from);
        let outcome = error.and_then(|error| name(error.kind)).unwrap_or_else(|| OK.into());
        Self {
            at: clock::stamp(clock::now()),
            outcome,
            duration_ms: began.elapsed().as_millis() as u64,
            ..self
        }
    }

    pub fn append_to(&self, path: &Path) -> Result<()> {
        self.write(path).map_err(|error| {
            error.kind.error(format!("This call is missing from the audit log. {error}"))
        })
    }

    fn write(&self, path: &Path) -> Result<()> {
        let is_full = || path.metadata().is_ok_and(|file| file.is_file() && file.len() > LOG_LIMIT);
        if is_full() {
            let _lock = FileLock::for_edit(disk::folder_of(path))?;
            // Another process may have been quicker.
            if is_full() {
                std::fs::rename(path, older(path))
                    .map_err(|cause| disk::failure("rotate", path, &cause))?;
            }
        }
        Appender::open(path)?.append_unsynced(self)
    }

    /// The lines of the last `days`, oldest first, from the log and the one before it.
    pub fn read(path: &Path, days: f64) -> Result<Vec<Self>> {
        let (since, mut found) = (clock::now() - days * 86_400.0, Vec::<Self>::new());
        for bytes in [lines::read(&older(path))?, lines::read(path)?] {
            found.extend(lines::split(&bytes).flat_map(|(_, line)| serde_json::from_slice(line)));
        }
        found.retain(|line| clock::parse_stamp(&line.at).is_some_and(|at| at >= since));
        Ok(found)
    }
}

pub(super) fn older(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

impl Home {
    pub fn default_audit_path(&self) -> PathBuf {
        self.root().join("audit.jsonl")
    }
}
