//! Windows has no modes: a file inherits who may use it from the user's folder, and that is not
//! examined.

pub use std::os::windows::fs::symlink_file as symlink;

use std::io;
use std::path::Path;

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_private(_path: &Path) -> bool {
    true
}

pub fn make_private(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_ours(_path: &Path) -> bool {
    true
}

pub fn may_write(_path: &Path) -> bool {
    true
}
