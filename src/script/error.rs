//! Exceptions inside a script, and the ways in which a run can fail.

use super::Value;
use crate::base::{Error, ErrorKind, text};
use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

/// Ends each refusal of something that CPython has.
pub const USE_PYTHON: &str = "For all of Python, add --python to exec.";

pub type Outcome<T> = Result<T, Raise>;

/// Why a run gave no value. It converts to a [`crate::base::Error`] of the right kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// Nothing ran.
    Rejected(Rejection),
    Uncaught(Uncaught),
    /// The deadline passed or the caller cancelled.
    Stopped {
        error: Error,
        line: u32,
    },
}

/// Bad syntax, an unsupported feature or an unknown import. The message holds the way round.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Uncaught {
    pub type_name: &'static str,
    pub message: String,
    /// The line at the script's top level: all before it ran.
    pub line: u32,
    /// The function that raised it, and the line in the script that defined that function.
    pub within: Option<(String, u32)>,
    /// What the host failed with, if it came from there.
    pub source: Option<Error>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(Rejection { line, column, message }) => {
                write!(f, "Nothing ran. Line {line}, column {column}: {message}")
            }
            Self::Uncaught(Uncaught { type_name, message, line, within, .. }) => {
                write!(f, "Line {line}")?;
                if let Some((function, line)) = within {
                    write!(f, ", in {function}() at line {line}")?;
                }
                let message = message.strip_prefix(&format!("{type_name}: ")).unwrap_or(message);
                write!(f, ": {type_name}{}{message}", if message.is_empty() { "" } else { ": " })
            }
            Self::Stopped { error, line } => write!(f, "Line {line}: {error}"),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let kind = match &failure {
            Failure::Uncaught(Uncaught { source: Some(error), .. })
            | Failure::Stopped { error, .. } => error.kind,
            _ => ErrorKind::Script,
        };
        kind.error(failure.to_string())
    }
}

macro_rules! exception_classes {
    ($($parent:ident: $($class:ident)+;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Class { BaseException, $($($class,)+)+ }

        impl Class {
            pub const ALL: &[Self] = &[Self::BaseException, $($(Self::$class,)+)+];

            pub fn name(self) -> &'static str {
                match self { Self::BaseException => "BaseException", $($(Self::$class => stringify!($class),)+)+ }
            }

            fn parent(self) -> Option<Self> {
                match self { Self::BaseException => None, $($(Self::$class)|+ => Some(Self::$parent),)+ }
            }
        }
    };
}

exception_classes! {
    BaseException: Exception SystemExit KeyboardInterrupt;
    Exception: ArithmeticError AssertionError AttributeError BrowserError ImportError LookupError MemoryError NameError
        OSError PatternError RuntimeError StopIteration TypeError ValueError;
    ArithmeticError: OverflowError ZeroDivisionError;
    BrowserError: Refused StaleRef TimeoutError Uncertain;
    LookupError: IndexError KeyError;
    NameError: UnboundLocalError;
    OSError: ConnectionError FileExistsError FileNotFoundError NotADirectoryError IsADirectoryError PermissionError;
    RuntimeError: NotImplementedError RecursionError;
    ValueError: JSONDecodeError StatisticsError UnicodeError;
    UnicodeError: UnicodeDecodeError UnicodeEncodeError;
}

impl Class {
    pub fn is_a(self, other: Self) -> bool {
        std::iter::successors(Some(self), |class| class.parent()).any(|class| class == other)
    }

    pub fn raise(self, message: impl Into<String>) -> Raise {
        self.with(vec![message.into().into()])
    }

    pub fn with(self, args: Vec<Value>) -> Raise {
        Raise::new(self, args, None)
    }
}

pub struct Exception {
    pub(super) class: Class,
    /// A tuple.
    pub(super) args: Value,
    pub(super) source: Option<Error>,
    /// The line in the frame it is now leaving; 0 until that is known.
    line: Cell<u32>,
    within: RefCell<Option<(Rc<str>, u32)>>,
}

impl Exception {
    pub(super) fn args(&self) -> Vec<Value> {
        self.args.items().unwrap_or_default()
    }
}

/// An exception, or a stop, on its way up.
#[derive(Clone)]
pub struct Raise(pub(super) Rc<Exception>);

impl Raise {
    fn new(class: Class, args: Vec<Value>, source: Option<Error>) -> Self {
        let args = Value::tuple(args);
        Self(Rc::new(Exception {
            class,
            args,
            source,
            line: Cell::new(0),
            within: RefCell::default(),
        }))
    }

    /// Whether `except` and `finally` get to see it. They would otherwise let a script outlast its
    /// limits.
    pub(super) fn is_catchable(&self) -> bool {
        self.0.class != Class::MemoryError
            && !self.0.source.as_ref().is_some_and(|error| error.kind.ends_request())
    }

    pub(super) fn at(self, line: u32) -> Self {
        if self.0.line.get() == 0 {
            self.0.line.set(line);
        }
        self
    }

    pub(super) fn line(&self) -> u32 {
        self.0.line.get().max(1)
    }

    /// Whether this is `sys.exit()` or `sys.exit(0)`.
    pub(super) fn is_clean_exit(&self) -> bool {
        self.0.class == Class::SystemExit
            && self.0.args().first().is_none_or(|code| code.is_none() || code.as_int() == Some(0))
    }

    pub(super) fn leaving(self, function: &Rc<str>) -> Self {
        let line = self.0.line.take();
        if line != 0 {
            self.0.within.borrow_mut().get_or_insert_with(|| (function.clone(), line));
        }
        self
    }

    /// For `raise error`, which names its own line even if `error` was raised before.
    pub(super) fn afresh(exception: Rc<Exception>) -> Self {
        exception.line.take();
        exception.within.take();
        Self(exception)
    }

    pub fn class(&self) -> Class {
        self.0.class
    }

    pub fn message(&self) -> String {
        match self.0.args().as_slice() {
            // Printing is subject to the limits, and this may be the news that one was reached.
            [Value::Str(message)] if self.0.class != Class::KeyError => message.to_string(),
            _ => Value::Exception(self.0.clone()).to_string(),
        }
    }

    pub(super) fn into_failure(self) -> Failure {
        let line = self.line();
        match self.0.source.clone() {
            Some(error) if error.kind.ends_request() => Failure::Stopped { error, line },
            source => Failure::Uncaught(Uncaught {
                type_name: self.0.class.name(),
                message: self.message(),
                line,
                within: self.0.within.take().map(|(function, line)| (function.to_string(), line)),
                source,
            }),
        }
    }
}

impl fmt::Debug for Raise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.class.name(), self.message())
    }
}

impl From<Error> for Raise {
    fn from(error: Error) -> Self {
        let class = match error.kind {
            ErrorKind::StaleRef => Class::StaleRef,
            ErrorKind::Refused => Class::Refused,
            ErrorKind::Uncertain => Class::Uncertain,
            ErrorKind::Timeout => Class::TimeoutError,
            ErrorKind::Usage => Class::TypeError,
            ErrorKind::File => Class::OSError,
            ErrorKind::Script => Class::RuntimeError,
            _ => Class::BrowserError,
        };
        Self::new(class, vec![error.message.as_str().into()], Some(error))
    }
}

impl From<Raise> for Error {
    fn from(raise: Raise) -> Self {
        raise.0.source.clone().unwrap_or_else(|| ErrorKind::Script.error(format!("{raise:?}")))
    }
}

/// Returns early with an exception: `raise!(ValueError, "bad {thing}")`.
macro_rules! raise {
    ($class:ident, $($message:tt)+) => {
        return Err($crate::script::error::Class::$class.raise(format!($($message)+)))
    };
}
pub(super) use raise;

/// A sentence to append to a message, or nothing.
pub(super) fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    text::nearest(name, known).map(|near| format!(". Did you mean '{near}'?")).unwrap_or_default()
}

pub(super) fn no_attribute(owner: &str, name: &str, known: &[&str]) -> Raise {
    let mut hint = did_you_mean(name, known.iter().copied());
    if name == "length" {
        hint = ". Use len(value).".into();
    } else if hint.is_empty() && !known.is_empty() {
        hint = format!(". It has: {}", known.join(" "));
    }
    Class::AttributeError.raise(format!("{owner} has no attribute '{name}'{hint}"))
}

pub(super) fn overflow() -> Raise {
    Class::OverflowError
        .raise("integers are limited to 64 bits; use a float, or keep long numbers as text")
}
