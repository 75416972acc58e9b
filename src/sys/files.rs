//! Files and folders that only their owner can read. On Windows they inherit that from the user's folder.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};

/// Makes the folder and its missing parents, with mode 700.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Options under which a new file gets mode 600.
pub fn private_options() -> OpenOptions {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options
}

/// Makes a file's creation or renaming in this folder survive a power cut. Windows has no such step.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    match std::fs::File::open(path)?.sync_all() {
        // Some network file systems cannot sync a folder.
        Err(cause) if matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}

#[cfg(unix)]
pub fn make_executable(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700))
}

#[cfg(windows)]
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, link);
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn new_folders_and_files_are_the_owners_alone() {
        let top = std::env::temp_dir().join(format!("novi-files-{}", std::process::id()));
        let file = top.join("inner/file");
        create_private_dir(&top.join("inner")).unwrap();
        private_options().write(true).create(true).open(&file).unwrap();
        let modes = [&top, &top.join("inner"), &file].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
        std::fs::remove_dir_all(top).unwrap();
        assert_eq!(modes, [0o700, 0o700, 0o600]);
    }
}
