//! How a worker holds its profile and is found. The system's lock says whether it lives;
//! `lock.json` says where.

use crate::bail;
use crate::base::{ErrorKind, Result, Secret, id};
use crate::store::{self, FileLock, Profile, Provider};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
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
    profile.worker_dir().join("lock.json")
}

fn lock_path(profile: &Profile) -> PathBuf {
    profile.worker_dir().join(".worker.lock")
}

pub fn is_running(profile: &Profile) -> bool {
    File::open(lock_path(profile)).is_ok_and(FileLock::is_held)
}

/// A worker's hold on its profile. Dropping it frees the profile for the next worker.
pub(super) struct ProfileLease {
    /// Callers wait in its backlog until the browser has started.
    pub socket: TcpListener,
    pub token: Secret,
    /// The provider's mark.
    pub provider: String,
    address_path: PathBuf,
    _lock: FileLock,
}

impl ProfileLease {
    pub fn take(profile: &Profile, provider: &Provider) -> Result<Self> {
        let Some(_lock) = FileLock::take(&lock_path(profile), TAKE_PATIENCE)? else {
            bail!(Busy, "Another worker holds {}. Try again.", profile.name());
        };
        let no_port =
            |cause| ErrorKind::Unavailable.error(format!("Cannot listen on 127.0.0.1: {cause}."));
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(no_port)?;
        let port = socket.local_addr().map_err(no_port)?.port();
        let address =
            Address { pid: std::process::id(), port, token: Secret::new(id::random_hex(24)?) };
        let address_path = address_path(profile);
        store::write_unsynced(&address_path, serde_json::json!(address).to_string().as_bytes())?;
        Ok(Self { socket, token: address.token, provider: provider.mark(), address_path, _lock })
    }
}

impl Drop for ProfileLease {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.address_path);
    }
}
