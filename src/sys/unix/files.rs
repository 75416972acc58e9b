//! Owners, modes and links.

pub use std::os::unix::fs::symlink;

use std::ffi::CString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Whether its owner can use it, and nobody else can.
pub fn is_private(path: &Path) -> bool {
    let has_its_mode = |file: fs::Metadata| match file.mode() & 0o777 {
        mode if file.is_dir() => mode == 0o700,
        mode => mode & 0o477 == 0o400,
    };
    path.metadata().ok().is_none_or(has_its_mode)
}

pub fn make_private(path: &Path) -> io::Result<()> {
    let file = path.metadata()?;
    fs::set_permissions(
        path,
        Permissions::from_mode(if file.is_dir() { 0o700 } else { file.mode() & 0o100 | 0o600 }),
    )
}

pub fn is_ours(path: &Path) -> bool {
    // SAFETY: `geteuid` has no preconditions.
    path.metadata().ok().is_none_or(|file| file.uid() == unsafe { libc::geteuid() })
}

pub fn may_write(path: &Path) -> bool {
    // SAFETY: the path ends in a zero.
    CString::new(path.as_os_str().as_bytes())
        .is_ok_and(|path| unsafe { libc::access(path.as_ptr(), libc::W_OK) } == 0)
}
