//! Files. Reading takes in the whole file at `open`, and each write goes straight to the disk.

use super::disk::{os_error, path_text};
use super::encoding::Encoding;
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
    ReadingBytes {
        bytes: Vec<u8>,
        at: usize,
        _charge: Charge,
    },
    /// Holds no descriptor, so that a script which never closes its files cannot use up the
    /// worker's.
    Writing {
        path: PathBuf,
        /// `None` for a binary file.
        encoding: Option<Encoding>,
        errors: String,
    },
    Closed,
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::MAX_MEMORY as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file that is opened as UTF-8 may start with a byte order mark, and is then what that says.
fn decode(bytes: &[u8], encoding: Encoding, errors: &str) -> Outcome<String> {
    let encoding = match (encoding, encoding_rs::Encoding::for_bom(bytes)) {
        (Encoding::Utf8, Some((marked, _))) if marked != encoding_rs::UTF_8 => Encoding::Utf16,
        (Encoding::Utf8, _) => Encoding::Utf8Sig,
        (named, _) => named,
    };
    encoding.decode(bytes, errors)
}

impl File {
    pub(super) fn open(vm: &mut Vm, args: Args) -> Outcome<Value> {
        let ([name], [mode, _, encoding, errors, newline]) =
            args.take("open", ["file"], ["mode", "buffering", "encoding", "errors", "newline"])?;
        let (name, mode, encoding) =
            (path_text(&name)?, text_or(&mode, "r")?, Encoding::named(&encoding)?);
        let errors = text_or(&errors, "strict")?;
        let is_binary = mode.contains('b');
        let how = mode.replace(['t', 'b'], "");
        if !["r", "w", "a", "x"].contains(&how.as_str()) {
            raise!(
                ValueError,
                "mode '{mode}' is not supported: use 'r', 'w', 'a' or 'x', with 'b' for bytes"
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
            if is_binary {
                State::ReadingBytes { _charge: Charge::new(bytes.len()), bytes, at: 0 }
            } else {
                let mut text = decode(&bytes, encoding, errors)?;
                if newline.is_none() && text.contains('\r') {
                    text = text.replace("\r\n", "\n").replace('\r', "\n");
                }
                State::Reading { _charge: Charge::new(text.len()), text, at: 0 }
            }
        } else {
            let mut options = std::fs::OpenOptions::new();
            options.write(true).create(true).truncate(how == "w").create_new(how == "x");
            let mut file = options.open(&path).map_err(failed)?;
            if how != "a" || size == 0 {
                file.write_all(encoding.mark()).map_err(failed)?;
            }
            State::Writing {
                path,
                encoding: (!is_binary).then_some(encoding),
                errors: errors.into(),
            }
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

    fn write(&self, data: &Value) -> Outcome<()> {
        let State::Writing { path, encoding, errors } = &*self.state.borrow() else {
            return Err(self.state.borrow().not("writable"));
        };
        let bytes = match (encoding, data.as_bytes()) {
            (Some(encoding), _) => encoding.encode(data.text()?, errors)?,
            (None, Some(bytes)) => bytes.to_vec(),
            (None, None) => {
                raise!(TypeError, "a bytes-like object is required, not '{}'", data.type_name())
            }
        };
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

    /// Reads as many characters or bytes as are left, up to `most`.
    fn read(&mut self, most: usize) -> Outcome<Value> {
        match self {
            Self::Reading { text, at, .. } => {
                let part = crate::base::text::prefix(&text[*at..], most);
                *at += part.len();
                Ok(part.into())
            }
            Self::ReadingBytes { bytes, at, .. } => {
                let part = bytes[*at..][..most.min(bytes.len() - *at)].to_vec();
                *at += part.len();
                Ok(Value::bytes(part))
            }
            _ => Err(self.not("readable")),
        }
    }

    fn line(&mut self) -> Outcome<Value> {
        let line_end = match self {
            Self::Reading { text, at, .. } => text[*at..].chars().position(|it| it == '\n'),
            Self::ReadingBytes { bytes, at, .. } => bytes[*at..].iter().position(|it| *it == b'\n'),
            _ => None,
        };
        self.read(line_end.map_or(usize::MAX, |end| end + 1))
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
                self.state.borrow_mut().read(most)
            }
            "readline" => args.none(name).and_then(|()| self.state.borrow_mut().line()),
            "readlines" => args.none(name).and_then(|()| vm.collect(this)).map(Value::list),
            "write" => {
                args.one(name).and_then(|text| self.write(&text).map(|()| text.length().into()))
            }
            "writelines" => {
                let lines = vm.collect(&args.one(name)?)?;
                lines
                    .iter()
                    .try_for_each(|line| limits::step().and_then(|()| self.write(line)))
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
