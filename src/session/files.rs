//! Reading and writing the files that a caller named. Their paths have passed the policy.

use crate::base::{ErrorKind, Result};
use std::path::Path;
use std::{fs, io};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| crate::store::file_error("read", path, &cause))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    put(path, &|| fs::write(path, bytes))
}

pub fn create(path: &Path) -> Result<fs::File> {
    put(path, &|| fs::File::create(path))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    // Copying a file onto itself would empty it.
    if to.canonicalize().is_ok_and(|to| from.canonicalize().is_ok_and(|from| from == to)) {
        return Ok(());
    }
    put(to, &|| fs::copy(from, to).map(drop))
}

fn put<T>(path: &Path, fill: &dyn Fn() -> io::Result<T>) -> Result<T> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fill());
    written.map_err(|cause| {
        ErrorKind::File
            .error(format!("Cannot write {}: {cause}. Give another name.", path.display()))
    })
}
