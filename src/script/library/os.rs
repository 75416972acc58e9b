//! `os` and `os.path`. Every path that reaches the disk goes through `disk`.

use super::disk::{self, path_text};
use super::modules::Module;
use crate::script::eval::Vm;
use crate::script::{Args, Outcome, Value};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, is_separator};

pub static MODULE: Module = Module {
    name: "os",
    functions: "getcwd getenv listdir makedirs mkdir remove unlink rmdir rename replace fspath",
    call,
    constant: |name| match name {
        "path" => Some(PATH.value()),
        "sep" => Some(MAIN_SEPARATOR.into()),
        "linesep" => Some("\n".into()),
        _ => None,
    },
};

pub static PATH: Module = Module {
    name: "os.path",
    functions: "join basename dirname split splitext normpath abspath isabs expanduser exists \
        isfile isdir getsize getmtime",
    call: call_path,
    constant: |_| None,
};

/// `os.environ`, which holds what the host offers and nothing of the worker's own environment.
pub fn environ(vm: &mut Vm) -> Value {
    Value::dict(vm.host.environment().into_iter().map(|(name, value)| (name, value.into())))
}

fn call(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    Ok(match name {
        "getcwd" => args.none(name).and_then(|()| absolute(vm, "."))?.into(),
        "getenv" => {
            let environ = environ(vm);
            vm.call_method(&environ, "get", args)?
        }
        "fspath" => path_text(&args.one(name)?)?.into(),
        "listdir" => {
            let ([], [folder]) = args.take(name, [], ["path"])?;
            disk::list(vm, folder.as_ref().map_or(Ok("."), path_text)?)?.into()
        }
        "makedirs" | "mkdir" => {
            let may_exist = args.flag("exist_ok");
            let ([folder], [_]) = args.bind(name, ["name"], ["mode"])?;
            disk::make_folder(vm, path_text(&folder)?, name == "makedirs", may_exist)?.into()
        }
        "remove" | "unlink" => disk::remove_file(vm, path_text(&args.one(name)?)?)?.into(),
        "rmdir" => disk::remove_folder(vm, path_text(&args.one(name)?)?)?.into(),
        _ => {
            let ([from, to], []) = args.bind(name, ["src", "dst"], [])?;
            disk::rename(vm, path_text(&from)?, path_text(&to)?)?.into()
        }
    })
}

fn call_path(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    if name == "join" {
        let mut joined = PathBuf::new();
        for part in args.rest(name)? {
            joined.push(path_text(&part)?);
        }
        return Ok(to_text(&joined).into());
    }
    let path = args.one(name)?;
    let path = path_text(&path)?;
    Ok(match name {
        "dirname" => split(path).0.into(),
        "basename" => split(path).1.into(),
        "split" => Value::tuple(<[&str; 2]>::from(split(path))),
        "splitext" => {
            let file = split(path).1.trim_start_matches('.');
            let extension = file.rfind('.').map_or(0, |dot| file.len() - dot);
            Value::tuple(<[&str; 2]>::from(path.split_at(path.len() - extension)))
        }
        "normpath" => normalize(Path::new(path)).into(),
        "abspath" => absolute(vm, path)?.into(),
        "isabs" => Path::new(path).is_absolute().into(),
        "expanduser" => expand_user(path).into(),
        "exists" => disk::find(vm, path)?.is_some().into(),
        "isfile" => disk::find(vm, path)?.is_some_and(|found| found.is_file()).into(),
        "isdir" => disk::find(vm, path)?.is_some_and(|found| found.is_dir()).into(),
        "getsize" => disk::metadata(vm, path)?.len().into(),
        _ => disk::modified(&disk::metadata(vm, path)?).into(),
    })
}

pub fn to_text(path: &Path) -> String {
    path.to_string_lossy().into()
}

/// The folder, and what follows its last separator.
fn split(path: &str) -> (&str, &str) {
    let (folder, file) = path.split_at(path.rfind(is_separator).map_or(0, |at| at + 1));
    match folder.trim_end_matches(is_separator) {
        "" => (folder, file),
        trimmed => (trimmed, file),
    }
}

/// Resolves `.` and `..` without looking at the disk.
fn normalize(path: &Path) -> String {
    let mut kept = Vec::new();
    for part in path.components() {
        match (part, kept.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                kept.pop();
            }
            _ => kept.push(part),
        }
    }
    if kept.is_empty() { ".".into() } else { to_text(&PathBuf::from_iter(kept)) }
}

pub fn absolute(vm: &mut Vm, path: &str) -> Outcome<String> {
    Ok(normalize(&vm.host.folder()?.join(path)))
}

pub fn expand_user(path: &str) -> String {
    match (Path::new(path).starts_with("~"), std::env::home_dir()) {
        (true, Some(home)) => to_text(&home) + &path[1..],
        _ => path.into(),
    }
}
