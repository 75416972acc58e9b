//! Why a step inside the page room did not finish. Callers recover from most of these, so they are
//! kept apart from [`Error`] until they leave the room.

use crate::base::{Error, ErrorKind};
use std::fmt;
use std::ops::Deref;

pub(super) type Attempt<T> = Result<T, Fault>;

#[derive(Debug)]
pub(super) enum Fault {
    /// The document, frame or tab went away under the call, or Chrome turned the call down.
    Gone(Why),
    /// A parked dialog has frozen the page. Says which.
    Dialog(Why),
    /// The tab waits for this address, and Chrome holds back our calls until it answers.
    Loading(Why),
    /// No answer within the caller's patience.
    Slow,
    /// The element is gone, or stands for something else.
    Stale(Why),
    /// The element is not ready, and may be soon.
    NotYet(Why),
    /// A person has agreed to the input. That took time, so the element must be found and checked
    /// anew.
    Again,
    Error(Error),
}

/// Text behind one pointer, so that a `Fault` fits in two registers.
#[derive(Debug)]
#[expect(clippy::box_collection, reason = "a thin pointer is the point")]
pub(super) struct Why(Box<String>);

impl<T: Into<String>> From<T> for Why {
    fn from(text: T) -> Self {
        Self(Box::new(text.into()))
    }
}

impl Deref for Why {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Fault {
    pub fn gone() -> Self {
        Self::Gone("its document was replaced".into())
    }

    pub fn closed() -> Self {
        Self::Gone("it closed".into())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Gone(why) => ErrorKind::Refused
                .error(format!("The page changed under the call ({why}). Look again with snap().")),
            Fault::Dialog(which) => ErrorKind::Refused.error(format!(
                "Refused, dialog open: {which}. Answer it with dialog(True) or dialog(False)."
            )),
            Fault::Loading(url) => ErrorKind::Timeout.error(format!(
                "Still loading {url}: the server has not answered. Use wait(url=…), or goto() \
                 elsewhere."
            )),
            Fault::Slow => {
                ErrorKind::Timeout.error("The page does not answer. Try again, or reload().")
            }
            Fault::Stale(why) => {
                ErrorKind::StaleRef.error(format!("Stale ref: {why}. Look again with snap()."))
            }
            Fault::NotYet(why) => Error::refusal(format!("{why}.")),
            Fault::Again => Error::refusal("the target could not be checked again."),
            Fault::Error(error) => error,
        }
    }
}

/// For steps that are not worth failing for: `None` if the page was not there to answer.
pub(super) fn optional<T>(attempt: Attempt<T>) -> Result<Option<T>, Error> {
    match attempt {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Error(error)) => Err(error),
        Err(_) => Ok(None),
    }
}
