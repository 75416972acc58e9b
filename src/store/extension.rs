//! `_extension/`: the extension's files, and where each running native messaging host listens.

use super::disk::{self, failure};
use super::{FileLock, Home};
use crate::base::{Result, Secret, id};
use crate::sys::files;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::PathBuf;

#[derive(Debug, Serialize, Deserialize)]
pub struct HostAddress {
    pub port: u16,
    pub token: Secret,
}

/// A host counts as running for as long as it holds this.
pub struct Announcement {
    path: PathBuf,
    _lock: FileLock,
}

impl Drop for Announcement {
    fn drop(&mut self) {
        withdraw(&self.path);
    }
}

fn withdraw(path: &std::path::Path) {
    let _ = disk::remove(path).and_then(|()| disk::remove(&path.with_extension("lock")));
}

impl Home {
    pub fn extension_dir(&self) -> PathBuf {
        self.root().join("_extension")
    }

    pub fn announce_host(&self, address: &HostAddress) -> Result<Announcement> {
        let folder = self.extension_dir().join("hosts");
        disk::create_dir(&folder)?;
        let path = folder.join(format!("{}.json", id::random_hex(8)?));
        let lock_path = path.with_extension("lock");
        let file = files::private_options().write(true).create_new(true).open(&lock_path);
        let _lock = FileLock::exclusive(
            file.map_err(|cause| failure("create", &lock_path, &cause))?,
            &lock_path,
        )?;
        disk::write_json_unsynced(&path, address)?;
        Ok(Announcement { path, _lock })
    }

    /// The files of hosts that were killed are removed.
    pub fn running_hosts(&self) -> Vec<HostAddress> {
        let paths = self
            .extension_dir()
            .join("hosts")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path());
        let read = |path: PathBuf| {
            if !FileLock::is_held(File::open(path.with_extension("lock")).ok()?) {
                withdraw(&path);
            }
            disk::read_json(&path).ok()?
        };
        paths
            .filter(|path| path.extension().is_some_and(|kind| kind == "json"))
            .filter_map(read)
            .collect()
    }
}
