//! Text files. Reading takes in the whole file at `open`, and each write goes straight to the disk.

use super::bytes::{BOM, Encoding};
use super::{int_or, text_or};
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use crate::script::value::{Lazy, Native, repr};
use crate::script::{Access, Args, Outcome, Raise, Value};
use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct File {
    name: String,
    mode: String,
    state: Rc<RefCell<State>>,
}

enum State {
    Reading {
        text: String,
        at: usize,
        _charge: Charge,
    },
    /// Holds no descriptor, so that a script which never closes its files cannot use up the
    /// worker's.
    Writing(PathBuf, Encoding),
    Closed,
}

fn os_error(cause: &io::Error, name: &str) -> Raise {
    let class = match cause.kind() {
        io::ErrorKind::NotFound => Class::FileNotFoundError,
        io::ErrorKind::AlreadyExists => Class::FileExistsError,
        io::ErrorKind::PermissionDenied => Class::PermissionError,
        io::ErrorKind::IsADirectory => Class::IsADirectoryError,
        _ => Class::OSError,
    };
    class.raise(format!("{cause}: {}", repr::quote(name)))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::MAX_MEMORY as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl File {
    pub(super) fn open(vm: &mut Vm, args: Args) -> Outcome<Value> {
        let ([name], [mode, _, encoding, errors, newline]) =
            args.take("open", ["file"], ["mode", "buffering", "encoding", "errors", "newline"])?;
        let (name, mode, encoding) =
            (name.text()?, text_or(&mode, "r")?, Encoding::named(&encoding)?);
        let how = mode.replace('t', "");
        if !["r", "w", "a", "x"].contains(&how.as_str()) {
            raise!(
                ValueError,
                "mode '{mode}' is not supported: files are text, opened with 'r', 'w', 'a' or 'x'"
            );
        }
        let path = vm.host.open(name, if how == "r" { Access::Read } else { Access::Write })?;
        let failed = |cause: io::Error| os_error(&cause, name);
        let size = match std::fs::metadata(&path) {
            // A pipe or a device could block past any deadline.
            Ok(found) if !found.is_file() && !found.is_dir() => {
                raise!(OSError, "{name} is not an ordinary file")
            }
            found => found.map_or(0, |found| found.len()),
        };
        let state = if how == "r" {
            limits::reserve(size as usize)?;
            let bytes = read_bytes(&path).map_err(failed)?;
            let mut text = match encoding {
                Encoding::Utf8
                    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") =>
                {
                    crate::base::text::decode(&bytes)
                        .or_else(|why| raise!(UnicodeDecodeError, "{name}: {why}"))?
                }
                Encoding::Utf8 => Encoding::Utf8Sig.decode(&bytes, text_or(&errors, "strict")?)?,
                _ => encoding.decode(&bytes, text_or(&errors, "strict")?)?,
            };
            if newline.is_none() && text.contains('\r') {
                text = text.replace("\r\n", "\n").replace('\r', "\n");
            }
            State::Reading { _charge: Charge::new(text.len()), text, at: 0 }
        } else {
            let mut options = std::fs::OpenOptions::new();
            options.write(true).create(true).truncate(how == "w").create_new(how == "x");
            let mut file = options.open(&path).map_err(failed)?;
            if encoding == Encoding::Utf8Sig && (how != "a" || size == 0) {
                file.write_all(BOM).map_err(failed)?;
            }
            State::Writing(path, encoding)
        };
        Ok(Value::native(Self {
            name: name.into(),
            mode: mode.into(),
            state: Rc::new(RefCell::new(state)),
        }))
    }

    pub fn close(&self) {
        self.state.replace(State::Closed);
    }

    fn write(&self, text: &str) -> Outcome<()> {
        let State::Writing(path, encoding) = &*self.state.borrow() else {
            return Err(self.state.borrow().not("writable"));
        };
        let bytes = encoding.encode(text, "strict")?;
        let written = std::fs::OpenOptions::new()
            .append(true)
            .open(path)
            .and_then(|mut file| file.write_all(&bytes));
        limits::work(bytes.len());
        written.map_err(|cause| os_error(&cause, &self.name))
    }
}

impl State {
    fn not(&self, able: &str) -> Raise {
        match self {
            Self::Closed => Class::ValueError.raise("I/O operation on closed file."),
            _ => Class::OSError.raise(format!("not {able}")),
        }
    }

    /// Reads the start of what is left, as much as `part` picks.
    fn read(&mut self, part: impl FnOnce(&str) -> &str) -> Outcome<Value> {
        let Self::Reading { text, at, .. } = self else { return Err(self.not("readable")) };
        let part = part(&text[*at..]);
        *at += part.len();
        Ok(part.into())
    }

    fn line(&mut self) -> Outcome<Value> {
        self.read(|rest| rest.split_inclusive('\n').next().unwrap_or_default())
    }
}

impl Native for File {
    fn type_name(&self) -> &'static str {
        "TextIOWrapper"
    }

    fn repr(&self) -> Outcome<String> {
        Ok(format!("<file name={} mode={}>", repr::quote(&self.name), repr::quote(&self.mode)))
    }

    fn methods(&self) -> &'static str {
        "read readline readlines write writelines flush close"
    }

    fn call(&self, this: &Value, vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        match name {
            "read" => {
                let most = usize::try_from(int_or(args.take(name, [], ["size"])?.1[0].take(), -1)?)
                    .unwrap_or(usize::MAX);
                self.state.borrow_mut().read(|rest| crate::base::text::prefix(rest, most))
            }
            "readline" => args.none(name).and_then(|()| self.state.borrow_mut().line()),
            "readlines" => args.none(name).and_then(|()| vm.collect(this)).map(Value::list),
            "write" => args
                .one(name)
                .and_then(|text| self.write(text.text()?).map(|()| text.length().into())),
            "writelines" => {
                let lines = vm.collect(&args.one(name)?)?;
                lines
                    .iter()
                    .try_for_each(|line| limits::step().and_then(|()| self.write(line.text()?)))
                    .map(Value::from)
            }
            "close" => args.none(name).map(|()| self.close()).map(Value::from),
            _ => args.none(name).map(Value::from),
        }
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        match name {
            "name" => Some(self.name.as_str().into()),
            "mode" => Some(self.mode.as_str().into()),
            "closed" => Some(matches!(*self.state.borrow(), State::Closed).into()),
            _ => None,
        }
    }

    fn contents(&self) -> Outcome<Option<Value>> {
        let state = self.state.clone();
        Ok(Some(Lazy::value("TextIOWrapper", move |_| {
            Ok(Some(state.borrow_mut().line()?).filter(Value::is_truthy))
        })))
    }
}
