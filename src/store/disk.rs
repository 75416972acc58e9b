//! Reading and replacing single files. Every error names its file.

use crate::base::{Error, ErrorKind, Result, id, text};
use crate::sys::{confinement, files};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// No write takes this long, so an older draft has no writer.
const DRAFT_LIFE: Duration = Duration::from_secs(120);

pub fn failure(verb: &str, path: &Path, cause: &io::Error) -> Error {
    use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    let advice = match cause.kind() {
        StorageFull | QuotaExceeded => " Free some disk space.",
        PermissionDenied | ReadOnlyFilesystem if confinement::in_codex_sandbox() => {
            &format!(" Codex's sandbox forbids that. {}", confinement::USE_MCP)
        }
        PermissionDenied | ReadOnlyFilesystem => {
            " Check its owner and permissions, and those of its folder."
        }
        _ => "",
    };
    ErrorKind::File.error(format!("Cannot {verb} {}: {cause}.{advice}", path.display()))
}

pub fn broken(path: &Path, cause: impl Display) -> Error {
    ErrorKind::File.error(format!(
        "{} is broken: {cause}. It was left as it is; fix it or move it away.",
        path.display()
    ))
}

pub fn create_dir(path: &Path) -> Result<()> {
    files::create_private_dir(path).map_err(|cause| failure("create", path, &cause))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(failure("read", path, &cause)),
    }
}

/// `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    read(path)?.map(|bytes| text::decode(&bytes).map_err(|cause| broken(path, cause))).transpose()
}

/// `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(text) = read_text(path)? else { return Ok(None) };
    serde_json::from_str(&text).map_err(|cause| broken(path, cause))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomic(path, &pretty(path, value)?)
}

pub fn write_json_unsynced(path: &Path, value: &impl Serialize) -> Result<()> {
    write_unsynced(path, &pretty(path, value)?)
}

fn pretty(path: &Path, value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes =
        serde_json::to_vec_pretty(value).map_err(|cause| failure("write", path, &cause.into()))?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Readers see the old content or the new, and so does the next boot.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, true)
}

/// As [`write_atomic`] without waiting for the disk, for what a power cut may take.
pub fn write_unsynced(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, false)
}

fn replace(path: &Path, bytes: &[u8], sync: bool) -> Result<()> {
    // A link to a file kept elsewhere stays a link.
    let target = if path.is_symlink() {
        path.canonicalize().unwrap_or_else(|_| path.into())
    } else {
        path.into()
    };
    let folder = folder_of(&target);
    create_dir(folder)?;
    let draft = folder.join(format!(".{}.tmp", id::random_hex(8)?));
    let write = || {
        let mut file = files::private_options().write(true).create_new(true).open(&draft)?;
        file.write_all(bytes)?;
        if sync {
            file.sync_all()?;
        }
        fs::rename(&draft, &target)?;
        if sync { files::sync_dir(folder) } else { Ok(()) }
    };
    write().map_err(|cause| {
        let _ = fs::remove_file(&draft);
        failure("write", path, &cause)
    })
}

/// Deletes the drafts that killed writers left. They may hold cookies or secrets that have since
/// been removed.
pub fn remove_old_drafts(folder: &Path) {
    let is_draft = |name: &str| {
        let id = name.strip_prefix('.').and_then(|name| name.strip_suffix(".tmp"));
        id.is_some_and(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    for path in older_than(folder, DRAFT_LIFE) {
        if path.file_name().is_some_and(|name| is_draft(&name.to_string_lossy())) {
            let _ = remove(&path);
        }
    }
}

pub fn older_than(folder: &Path, limit: Duration) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().filter_map(move |entry| {
        let age = entry.metadata().and_then(|file| file.modified()).ok()?.elapsed().ok()?;
        (age > limit).then(|| entry.path())
    })
}

/// A file that is already gone is no error.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(failure("remove", path, &cause))
        }
        _ => Ok(()),
    }
}
