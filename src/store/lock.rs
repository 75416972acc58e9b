//! The system's locks on files.

use super::disk::{self, failure};
use crate::bail;
use crate::base::Result;
use crate::sys::files;
use fs4::{FileExt, TryLockError};
use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Data is locked for one read and one write, so a longer wait means that the holder is stuck.
const EDIT_PATIENCE: Duration = Duration::from_secs(30);

/// An open file under the system's lock, until it is dropped or its process ends.
pub struct FileLock(pub(super) File);

impl FileLock {
    /// Locks a file that is there only for that. `None` if another holds it for all of `patience`.
    pub fn take(path: &Path, patience: Duration) -> Result<Option<Self>> {
        let file = open(path)?;
        let taken = match FileExt::try_lock(&file) {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::Error(cause)) => Err(cause),
            Err(TryLockError::WouldBlock) => {
                // The system's wait has no time limit. A lock that comes too late is dropped with
                // its message.
                let (sender, granted) = mpsc::channel();
                std::thread::spawn(move || {
                    sender.send(FileExt::lock(&file).map(|()| Self(file))).is_ok()
                });
                let Ok(taken) = granted.recv_timeout(patience) else { return Ok(None) };
                taken
            }
        };
        taken.map(Some).map_err(|cause| failure("lock", path, &cause))
    }

    /// Whether someone holds the file for themselves alone.
    pub fn is_held(file: File) -> bool {
        let probe = Self(file);
        matches!(FileExt::try_lock_shared(&probe.0), Err(TryLockError::WouldBlock))
    }

    /// Held while a JSON file in this folder is read, changed and replaced.
    pub(super) fn for_edit(folder: &Path) -> Result<Self> {
        let path = folder.join(".edit.lock");
        Self::exclusive(open(&path)?, &path)
    }

    pub(super) fn exclusive(file: File, path: &Path) -> Result<Self> {
        Self::wait(file, path, FileExt::try_lock)
    }

    pub(super) fn shared(file: File, path: &Path) -> Result<Self> {
        Self::wait(file, path, FileExt::try_lock_shared)
    }

    fn wait(
        file: File,
        path: &Path,
        attempt: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self> {
        let start = Instant::now();
        loop {
            match attempt(&file) {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(cause)) => return Err(failure("lock", path, &cause)),
                Err(_) if start.elapsed() < EDIT_PATIENCE => {
                    std::thread::sleep(Duration::from_millis(2))
                }
                Err(_) => bail!(
                    Busy,
                    "Another process keeps {} locked. End it, then try again.",
                    path.display()
                ),
            }
        }
    }
}

impl Drop for FileLock {
    /// Closing alone would leave the lock with a child that another thread is starting.
    fn drop(&mut self) {
        let _ = FileExt::unlock(&self.0);
    }
}

fn open(path: &Path) -> Result<File> {
    disk::create_dir(disk::folder_of(path))?;
    let file = files::private_options().write(true).create(true).truncate(false).open(path);
    file.map_err(|cause| failure("open", path, &cause))
}
