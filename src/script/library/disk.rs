//! What `os` and `pathlib` do on the disk. The host checks each path first.

use super::pathlib::PathValue;
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::value::repr;
use crate::script::{Access, Outcome, Raise, Value, limits};
use std::fs::{self, Metadata};
use std::io;

/// The text of a string or a `Path`.
pub fn path_text(path: &Value) -> Outcome<&str> {
    match path.as_native::<PathValue>() {
        Some(path) => Ok(path.as_str()),
        None => path.text(),
    }
}

pub fn os_error(cause: &io::Error, name: &str) -> Raise {
    let class = match cause.kind() {
        io::ErrorKind::NotFound => Class::FileNotFoundError,
        io::ErrorKind::AlreadyExists => Class::FileExistsError,
        io::ErrorKind::PermissionDenied => Class::PermissionError,
        io::ErrorKind::IsADirectory => Class::IsADirectoryError,
        io::ErrorKind::NotADirectory => Class::NotADirectoryError,
        _ => Class::OSError,
    };
    class.raise(format!("{cause}: {}", repr::quote(name)))
}

pub fn metadata(vm: &mut Vm, name: &str) -> Outcome<Metadata> {
    fs::metadata(vm.host.open(name, Access::Read)?).map_err(|cause| os_error(&cause, name))
}

/// `None` if nothing is there. A path that the host refuses is an error, and not absent.
pub fn find(vm: &mut Vm, name: &str) -> Outcome<Option<Metadata>> {
    if name.is_empty() {
        return Ok(None);
    }
    Ok(fs::metadata(vm.host.open(name, Access::Read)?).ok())
}

/// In seconds since 1970.
pub fn modified(found: &Metadata) -> f64 {
    let age =
        found.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    age.unwrap_or_default().as_secs_f64()
}

/// The names in a folder, sorted.
pub fn list(vm: &mut Vm, name: &str) -> Outcome<Vec<String>> {
    let failed = |cause| os_error(&cause, name);
    let mut names = Vec::new();
    for entry in fs::read_dir(vm.host.open(name, Access::Read)?).map_err(failed)? {
        limits::step()?;
        names.push(entry.map_err(failed)?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names)
}

pub fn make_folder(vm: &mut Vm, name: &str, with_parents: bool, may_exist: bool) -> Outcome<()> {
    let path = vm.host.open(name, Access::Arrange)?;
    let made = match (path.is_dir(), with_parents) {
        (true, _) if may_exist => Ok(()),
        (false, true) => fs::create_dir_all(path),
        _ => fs::create_dir(path),
    };
    made.map_err(|cause| os_error(&cause, name))
}

pub fn remove_file(vm: &mut Vm, name: &str) -> Outcome<()> {
    fs::remove_file(vm.host.open(name, Access::Arrange)?).map_err(|cause| os_error(&cause, name))
}

pub fn remove_folder(vm: &mut Vm, name: &str) -> Outcome<()> {
    fs::remove_dir(vm.host.open(name, Access::Arrange)?).map_err(|cause| os_error(&cause, name))
}

pub fn rename(vm: &mut Vm, from: &str, to: &str) -> Outcome<()> {
    let source = vm.host.open(from, Access::Arrange)?;
    // A folder may hold paths that the host would refuse one by one.
    if source.is_dir() {
        raise!(IsADirectoryError, "only files can be renamed, and {from} is a folder");
    }
    fs::rename(source, vm.host.open(to, Access::Write)?).map_err(|cause| os_error(&cause, from))
}
