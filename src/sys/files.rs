//! Files and folders that only their owner can read. On Windows they inherit that from the user's
//! folder.

pub use super::os::files::*;

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};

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

/// Makes a file's creation or renaming in this folder survive a power cut. Windows has no such
/// step.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    match std::fs::File::open(path)?.sync_all() {
        // Some network file systems cannot sync a folder.
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Whether this system takes a lower-case name for a device, so that no folder can have it.
pub fn is_device_name(name: &str) -> bool {
    let is_port = matches!(
        name.as_bytes(),
        [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    cfg!(windows) && (is_port || ["aux", "con", "nul", "prn"].contains(&name))
}

/// Puts `new` in the place of a program that may be running.
pub fn replace_program(new: &Path, program: &Path) -> io::Result<()> {
    if cfg!(unix) {
        std::fs::rename(new, program)?;
        return program.parent().map_or(Ok(()), sync_dir);
    }
    // Windows lets a running program be renamed, but not replaced.
    let aside = new.with_extension("old");
    std::fs::rename(program, &aside)?;
    std::fs::rename(new, program).inspect_err(|_| drop(std::fs::rename(&aside, program)))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::PermissionsExt;

    #[test]
    fn new_folders_and_files_are_the_owners_alone() {
        let top = std::env::temp_dir().join(format!("novi-files-{}", std::process::id()));
        let file = top.join("inner/file");
        create_private_dir(&top.join("inner")).unwrap();
        private_options().write(true).create(true).open(&file).unwrap();
        let modes = [&top, &top.join("inner"), &file]
            .map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
        std::fs::remove_dir_all(top).unwrap();
        assert_eq!(modes, [0o700, 0o700, 0o600]);
    }
}
