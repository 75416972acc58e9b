//! A browser's version, which its user agent needs before it starts. Asking costs 50 ms, so the
//! answer is kept.

use super::Brand;
use crate::store::{self, Home};
use crate::sys::{machine, process, spawn};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// Such as `Google Chrome`.
    product: String,
    pub major: u32,
    modified: Option<SystemTime>,
}

impl Version {
    /// The oldest major version on which the page tests are run. An older browser is still started.
    pub const OLDEST_SUPPORTED: u32 = 150;

    /// `None` if the program does not say. Starting it will then show what is wrong.
    pub fn of(program: &Path, home: &Home) -> Option<Self> {
        let modified = program.metadata().and_then(|file| file.modified()).ok();
        if let Some(kept) = kept(home).remove(program).filter(|kept| kept.modified == modified) {
            return Some(kept);
        }
        let line = machine::version_on_disk(program).or_else(|| ask(program))?;
        let (product, _) = line.split_once(|c: char| c.is_ascii_digit())?;
        let version = Self { product: product.trim().into(), major: major_in(&line)?, modified };
        version.keep(program, home);
        Some(version)
    }

    /// A launcher script stays the same when the browser behind it is updated, so the running
    /// browser has the last word.
    pub fn correct(self, running: &str, program: &Path, home: &Home) {
        if let Some(major) = major_in(running).filter(|major| *major != self.major) {
            Self { major, ..self }.keep(program, home);
        }
    }

    pub fn brand(&self, program: &Path) -> Brand {
        let file = program.file_name().unwrap_or_default().to_string_lossy();
        match self.product.as_str() {
            _ if file.contains("headless") => Brand::Shell,
            product if product.contains("Edge") => Brand::Edge,
            product if product.starts_with("Google Chrome") && !product.contains("Testing") => {
                Brand::Chrome
            }
            _ => Brand::Chromium,
        }
    }

    fn keep(&self, program: &Path, home: &Home) {
        let mut all = kept(home);
        all.insert(program.into(), self.clone());
        // Failing to keep it only means asking again.
        let _ =
            serde_json::to_vec(&all).map(|bytes| store::write_unsynced(&cache_path(home), &bytes));
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.product, self.major)
    }
}

fn cache_path(home: &Home) -> PathBuf {
    home.root().join("_browsers").join("versions.json")
}

fn kept(home: &Home) -> BTreeMap<PathBuf, Version> {
    store::read_json(&cache_path(home)).ok().flatten().unwrap_or_default()
}

fn major_in(text: &str) -> Option<u32> {
    text.split([' ', '/']).find_map(|word| word.split_once('.')?.0.parse().ok())
}

fn ask(program: &Path) -> Option<String> {
    let mut command = Command::new(program);
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = spawn::in_group(command).ok()?;
    let finished = process::wait_until_gone(child.id(), PATIENCE);
    process::kill_group(child.id());
    child.wait().ok().filter(|status| finished && status.success())?;
    BufReader::new(child.stdout?).lines().next()?.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_major_version_is_read_from_either_source() {
        assert_eq!(major_in("Google Chrome for Testing 156.0.8078.73 "), Some(156));
        assert_eq!(major_in("Chromium 156.0.8078.159 built on Debian 12.1"), Some(156));
        assert_eq!(major_in("HeadlessChrome/157.0.1.2"), Some(157));
        assert_eq!(major_in("usage: foo"), None);
    }
}
