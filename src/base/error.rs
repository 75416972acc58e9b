//! The one error type. Callers tell errors apart by kind, never by their words.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Deref, DerefMut};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The serialised names are `error.kind` in `--json` output, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorKind {
    /// The work failed, and no other kind says more.
    Failed,
    /// A script raised an exception of its own.
    Script,
    /// A ref's node is gone or stands for something else. Nothing was sent.
    StaleRef,
    /// An action was turned down before any input was sent.
    Refused,
    /// Input was sent and its result is unknown.
    Uncertain,
    /// One wait ran out. A script may catch this.
    Timeout,
    /// The whole request ran out of time. A script may not catch this.
    Deadline,
    /// The caller cancelled or went away.
    Cancelled,
    /// A person changed the page through the live view. A script may not catch this.
    Interrupted,
    /// A ledger key has an open intent.
    UnknownOutcome,
    /// A ledger key is done.
    AlreadyDone,
    /// A step waits for a person's yes, and nothing of it was done.
    ConfirmationRequired,
    /// A file cannot be read, parsed or written.
    File,
    /// The call was malformed.
    Usage,
    /// A browser, program or host cannot be had.
    Unavailable,
    /// Others are using the profile.
    Busy,
    /// There is no room for another browser.
    NoRoom,
    /// The site's login check failed.
    AuthExpired,
    /// No such profile or site.
    NotFound,
}

impl ErrorKind {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Usage => 2,
            Self::Unavailable => 69,
            Self::Busy => 73,
            Self::NoRoom => 75,
            Self::AuthExpired => 77,
            Self::NotFound => 78,
            _ => 1,
        }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        let message = message.into();
        Error(Box::new(ErrorDetails { kind: self, message, approval: None, reason: None }))
    }

    /// An error that says, between `what` happened and the `advice`, that nothing was sent.
    pub fn before_input(self, what: &str, advice: &str) -> Error {
        let mut error = self.error(format!("{what} Nothing was sent. {advice}"));
        error.reason = Some(format!("{what} {advice}"));
        error
    }

    /// Whether the request itself is over, so that nothing more may be tried under it.
    pub fn ends_request(self) -> bool {
        matches!(self, Self::Deadline | Self::Cancelled | Self::Interrupted)
    }
}

/// Boxed, so that every `Result` stays small.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Error(Box<ErrorDetails>);

/// `message` says what happened and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorDetails {
    pub kind: ErrorKind,
    pub message: String,
    /// With `ConfirmationRequired`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Pending>,
    /// See [`Error::reason`].
    #[serde(skip)]
    reason: Option<String>,
}

/// A question for a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    pub id: String,
    pub what: String,
}

impl Error {
    /// An action was turned down before any input. The message is "Refused: " and the reason.
    pub fn refusal(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        let mut error = ErrorKind::Refused.error(format!("Refused: {reason}"));
        error.reason = Some(reason);
        error
    }

    /// The message without its claim that nothing was sent, for quoting in another error.
    pub fn reason(&self) -> &str {
        self.reason.as_deref().unwrap_or(&self.message)
    }
}

impl Deref for Error {
    type Target = ErrorDetails;

    fn deref(&self) -> &ErrorDetails {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut ErrorDetails {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns early with an error of the given kind: `bail!(Usage, "no flag {name}")`.
#[macro_export]
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::base::ErrorKind::$kind.error(format!($($message)+)).into())
    };
}

/// Returns early with an [`Error::refusal`]: `refuse!("no dialog is open.")`.
#[macro_export]
macro_rules! refuse {
    ($($reason:tt)+) => {
        return Err($crate::base::Error::refusal(format!($($reason)+)).into())
    };
}
