//! How a worker holds its profile and is found. The system's lock says whether it lives; `lock.json` says where.

use crate::bail;
use crate::base::{ErrorKind, Result, Secret, id};
use crate::store::{self, Profile, Provider};
use crate::sys::files;
use fs4::{FileExt, TryLockError};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

/// Only callers that test the lock are in a starting worker's way, each for an instant.
const TAKE_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Serialize, Deserialize)]
pub struct Address {
    pub pid: u32,
    pub port: u16,
    pub token: Secret,
}

impl Address {
    /// It may be a dead worker's: ask [`is_running`] first.
    pub fn of(profile: &Profile) -> Option<Self> {
        store::read_json(&address_path(profile)).ok().flatten()
    }
}

pub fn address_path(profile: &Profile) -> PathBuf {
    profile.dir().join("lock.json")
}

fn lock_path(profile: &Profile) -> PathBuf {
    profile.dir().join(".worker.lock")
}

pub fn is_running(profile: &Profile) -> bool {
    File::open(lock_path(profile)).is_ok_and(|file| {
        let probe = FileLock(file);
        matches!(FileExt::try_lock_shared(&probe.0), Err(TryLockError::WouldBlock))
    })
}

/// The system's lock on a file, until it is dropped or its process ends.
pub struct FileLock(File);

impl FileLock {
    /// `None` if another holds it for all of `patience`.
    pub fn take(path: &Path, patience: Duration) -> Result<Option<Self>> {
        path.parent().map_or(Ok(()), store::create_dir)?;
        let file = files::private_options().write(true).create(true).truncate(false).open(path);
        let file = file.map_err(|cause| store::file_error("open", path, &cause))?;
        let taken = match FileExt::try_lock(&file) {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::Error(cause)) => Err(cause),
            Err(TryLockError::WouldBlock) => {
                // The system's wait has no time limit. A lock that comes too late is dropped with its message.
                let (sender, granted) = mpsc::channel();
                std::thread::spawn(move || sender.send(FileExt::lock(&file).map(|()| Self(file))).is_ok());
                let Ok(taken) = granted.recv_timeout(patience) else { return Ok(None) };
                taken
            }
        };
        taken.map(Some).map_err(|cause| store::file_error("lock", path, &cause))
    }
}

impl Drop for FileLock {
    /// Closing alone would leave the lock with a child that another thread is starting.
    fn drop(&mut self) {
        let _ = FileExt::unlock(&self.0);
    }
}

/// A worker's hold on its profile. Dropping it frees the profile for the next worker.
pub(super) struct Post {
    /// Callers wait in its backlog until the browser has started.
    pub socket: TcpListener,
    pub token: Secret,
    /// The provider's mark.
    pub provider: String,
    address_path: PathBuf,
    _lock: FileLock,
}

impl Post {
    pub fn take(profile: &Profile, provider: &Provider) -> Result<Self> {
        let Some(_lock) = FileLock::take(&lock_path(profile), TAKE_PATIENCE)? else {
            bail!(Busy, "Another worker holds {}. Try again.", profile.name());
        };
        let no_port = |cause| ErrorKind::Unavailable.error(format!("Cannot listen on 127.0.0.1: {cause}."));
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(no_port)?;
        let port = socket.local_addr().map_err(no_port)?.port();
        let address = Address { pid: std::process::id(), port, token: Secret::new(id::random_hex(24)?) };
        let address_path = address_path(profile);
        store::write_unsynced(&address_path, serde_json::json!(address).to_string().as_bytes())?;
        Ok(Self { socket, token: address.token, provider: provider.mark(), address_path, _lock })
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.address_path);
    }
}
