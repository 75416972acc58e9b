//! `pathlib.Path`.

use super::File;
use super::disk::{self, path_text};
use super::modules::{CONSTRUCTOR, Module};
use super::os::{self, to_text};
use super::record::{Record, Shape};
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::{Lazy, Native, compare, repr};
use crate::script::{Args, Outcome, Value};
use std::cmp::Ordering;
use std::path::{Component, Path, PathBuf};

pub static MODULE: Module =
    Module::of_constants("pathlib", |name| (name == "Path").then(|| CLASS.value()));

static CLASS: Module = Module {
    name: "Path",
    functions: "__call__ cwd home",
    call: |vm, name, args| match name {
        CONSTRUCTOR => join(PathBuf::new(), &args.rest("Path")?),
        "cwd" => Ok(new(os::absolute(vm, ".")?)),
        _ => Ok(new(os::expand_user("~"))),
    },
    constant: |_| None,
};

static STAT: Shape = Shape {
    name: "os.stat_result",
    fields: &["st_size", "st_mtime"],
    methods: "",
    derive: |_, _| None,
};

pub struct PathValue {
    /// With no `.` part and no doubled or final separator, or else just `.`.
    text: String,
    _charge: Charge,
}

fn new(path: impl AsRef<Path>) -> Value {
    let parts = path.as_ref().components().filter(|part| *part != Component::CurDir);
    let mut text = to_text(&PathBuf::from_iter(parts));
    if text.is_empty() {
        text.push('.');
    }
    Value::native(PathValue { _charge: Charge::new(text.len()), text })
}

fn join(mut path: PathBuf, parts: &[Value]) -> Outcome<Value> {
    for part in parts {
        path.push(path_text(part)?);
        limits::reserve(path.as_os_str().len())?;
    }
    Ok(new(path))
}

fn iterator(paths: Vec<PathBuf>) -> Value {
    let mut paths = paths.into_iter();
    Lazy::value("generator", move |_| Ok(paths.next().map(new)))
}

/// Browser calls take paths as text, also in a list of files.
pub fn paths_as_text(mut args: Args) -> Args {
    let as_text = |value: &Value| value.as_native::<PathValue>().map(|path| path.as_str().into());
    let keywords = args.keywords.iter_mut().map(|(_, value)| value);
    for value in args.positional.iter_mut().chain(keywords) {
        if let Some(text) = as_text(value) {
            *value = text;
        } else if let Some(items) = value.items()
            && items.iter().any(|item| as_text(item).is_some())
        {
            *value = Value::list(items.into_iter().map(|item| as_text(&item).unwrap_or(item)));
        }
    }
    args
}

impl PathValue {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    fn path(&self) -> &Path {
        Path::new(&self.text)
    }

    fn name(&self) -> &str {
        self.path().file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn stem_and_suffix(&self) -> (&str, &str) {
        let name = self.name();
        match name.rfind('.') {
            Some(dot) if dot > 0 && dot + 1 < name.len() => name.split_at(dot),
            _ => (name, ""),
        }
    }

    /// Opens the file for one call of `method`. What is left of `args` goes to `open`.
    fn with_file(this: &Value, vm: &mut Vm, mode: &str, mut args: Args) -> Outcome<Value> {
        let is_writing = mode.starts_with('w');
        if is_writing && args.positional.is_empty() {
            raise!(TypeError, "the data to write is missing");
        }
        let data: Vec<Value> = args.positional.drain(..usize::from(is_writing)).collect();
        args.positional.splice(..0, [this.clone(), mode.into(), Value::None]);
        let file = File::open(vm, args)?;
        vm.call_method(&file, if is_writing { "write" } else { "read" }, Args::new(data))
    }
}

/// Adds the paths below `folder` that match `pattern`, which has one item for each level.
fn glob(vm: &mut Vm, folder: &Path, pattern: &[&str], found: &mut Vec<PathBuf>) -> Outcome<()> {
    limits::check_stack()?;
    let Some((&first, rest)) = pattern.split_first() else {
        found.push(folder.into());
        return limits::reserve(size_of_val(found.as_slice()));
    };
    if first == "**" {
        glob(vm, folder, rest, found)?;
    }
    let matcher = wildcard(first)?;
    let here = vm.host.folder()?;
    for name in disk::list(vm, &to_text(folder))? {
        let path = folder.join(&name);
        let on_disk = here.join(&path);
        if first == "**" {
            if on_disk.is_dir() && !on_disk.is_symlink() {
                glob(vm, &path, pattern, found)?;
            }
        } else if matcher.is_match(&name).unwrap_or(false) && (rest.is_empty() || on_disk.is_dir())
        {
            glob(vm, &path, rest, found)?;
        }
    }
    Ok(())
}

fn wildcard(pattern: &str) -> Outcome<fancy_regex::Regex> {
    let escaped = fancy_regex::escape(pattern);
    let operators = [(r"\*", ".*"), (r"\?", "."), (r"\[!", "[^"), (r"\[", "["), (r"\]", "]")];
    let regex =
        operators.iter().fold(escaped.into_owned(), |so_far, (from, to)| so_far.replace(from, to));
    fancy_regex::Regex::new(&format!("(?s)^{regex}$"))
        .map_err(|_| Class::ValueError.raise(format!("unacceptable pattern: {pattern}")))
}

impl Native for PathValue {
    fn type_name(&self) -> &'static str {
        "Path"
    }

    fn repr(&self) -> Outcome<String> {
        Ok(format!("PosixPath({})", repr::quote(&self.text)))
    }

    fn to_str(&self) -> Outcome<String> {
        Ok(self.text.clone())
    }

    fn methods(&self) -> &'static str {
        "exists is_file is_dir is_absolute stat mkdir rmdir touch unlink rename replace open \
         read_text write_text read_bytes write_bytes iterdir glob rglob joinpath with_name \
         with_stem with_suffix relative_to resolve absolute expanduser as_posix as_uri"
    }

    fn call(&self, this: &Value, vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
        let (text, (stem, suffix)) = (self.as_str(), self.stem_and_suffix());
        Ok(match name {
            "open" => {
                args.positional.insert(0, this.clone());
                File::open(vm, args)?
            }
            "read_text" => Self::with_file(this, vm, "r", args)?,
            "read_bytes" => Self::with_file(this, vm, "rb", args)?,
            "write_text" => Self::with_file(this, vm, "w", args)?,
            "write_bytes" => Self::with_file(this, vm, "wb", args)?,
            "touch" => {
                let may_exist = args.keyword("exist_ok").is_none_or(|flag| flag.is_truthy());
                args.none(name)?;
                let mode = if may_exist { "a" } else { "x" };
                File::open(vm, Args::new(vec![this.clone(), mode.into()]))?;
                Value::None
            }
            "mkdir" => {
                let (with_parents, may_exist) = (args.flag("parents"), args.flag("exist_ok"));
                args.bind(name, [], ["mode"])?;
                disk::make_folder(vm, text, with_parents, may_exist)?.into()
            }
            "unlink" => {
                let ([], [missing_ok]) = args.bind(name, [], ["missing_ok"])?;
                let may_be_missing = missing_ok.is_some_and(|flag| flag.is_truthy());
                if !may_be_missing || disk::find(vm, text)?.is_some() {
                    disk::remove_file(vm, text)?;
                }
                Value::None
            }
            "rename" | "replace" => {
                let target = args.one(name)?;
                disk::rename(vm, text, path_text(&target)?)?;
                new(path_text(&target)?)
            }
            "glob" | "rglob" => {
                let pattern = args.one(name)?;
                let mut levels: Vec<&str> = pattern.text()?.split('/').collect();
                if name == "rglob" {
                    levels.insert(0, "**");
                }
                let mut found = Vec::new();
                if disk::find(vm, text)?.is_some_and(|found| found.is_dir()) {
                    glob(vm, self.path(), &levels, &mut found)?;
                }
                iterator(found)
            }
            "joinpath" => join(text.into(), &args.rest(name)?)?,
            "with_name" => new(self.path().with_file_name(args.one(name)?.text()?)),
            "with_stem" => {
                new(self.path().with_file_name([args.one(name)?.text()?, suffix].concat()))
            }
            "with_suffix" => match args.one(name)?.text()? {
                suffix if suffix.is_empty() || suffix.starts_with('.') => {
                    new(self.path().with_file_name([stem, suffix].concat()))
                }
                other => raise!(ValueError, "Invalid suffix {}", repr::quote(other)),
            },
            "relative_to" => match path_text(&args.one(name)?)? {
                "." => this.clone(),
                base => match self.path().strip_prefix(base) {
                    Ok(rest) => new(rest),
                    Err(_) => raise!(ValueError, "'{text}' is not in the subpath of '{base}'"),
                },
            },
            _ => match args.none(name).map(|()| name)? {
                "exists" => disk::find(vm, text)?.is_some().into(),
                "is_file" => disk::find(vm, text)?.is_some_and(|found| found.is_file()).into(),
                "is_dir" => disk::find(vm, text)?.is_some_and(|found| found.is_dir()).into(),
                "is_absolute" => self.path().is_absolute().into(),
                "stat" => {
                    let found = disk::metadata(vm, text)?;
                    let values = vec![found.len().into(), disk::modified(&found).into()];
                    Value::native(Record { shape: &STAT, values })
                }
                "rmdir" => disk::remove_folder(vm, text)?.into(),
                "iterdir" => {
                    iterator(disk::list(vm, text)?.iter().map(|it| self.path().join(it)).collect())
                }
                "expanduser" => new(os::expand_user(text)),
                "as_posix" => text.replace(std::path::MAIN_SEPARATOR, "/").into(),
                "as_uri" => match url::Url::from_file_path(text) {
                    Ok(url) => url.as_str().into(),
                    Err(()) => raise!(ValueError, "relative path can't be expressed as a file URI"),
                },
                _ => new(os::absolute(vm, text)?),
            },
        })
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        Some(match name {
            "name" => self.name().into(),
            "stem" => self.stem_and_suffix().0.into(),
            "suffix" => self.stem_and_suffix().1.into(),
            "parent" => new(self.path().parent().unwrap_or(self.path())),
            "parents" => Value::tuple(self.path().ancestors().skip(1).map(new)),
            "parts" => {
                let parts = self.path().iter().filter(|part| *part != ".");
                Value::tuple(parts.map(|part| to_text(part.as_ref())))
            }
            _ => return None,
        })
    }

    fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<Option<Value>> {
        if op != BinaryOp::Divide {
            return Ok(None);
        }
        join(PathBuf::new(), &[left.clone(), right.clone()]).map(Some)
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        Some(self.path().cmp(other.as_native::<Self>()?.path()))
    }

    fn hash(&self) -> u64 {
        compare::hash_text(&self.text)
    }
}
