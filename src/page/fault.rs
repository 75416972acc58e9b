//! Why a step inside the page room did not finish. Callers recover from most of these, so they are
//! kept apart from [`Error`] until they leave the room.

use crate::base::{Error, ErrorKind, Result};

pub type Attempt<T> = Result<T, Fault>;

#[derive(Debug)]
pub enum Fault {
    /// The document, frame or tab went away under the call, or Chrome turned the call down.
    Gone(String),
    /// An open dialog has frozen the page. Says which.
    Dialog(String),
    /// The tab waits for this address, and Chrome holds back our calls until it answers.
    Loading(String),
    /// No answer within the caller's patience.
    Slow,
    /// The element is gone, or stands for something else.
    Stale(String),
    /// The element is not ready, and may be soon.
    NotYet(String),
    /// A person has agreed to the input. That took time, so the element must be found and checked
    /// anew.
    Again,
    Error(Error),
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
pub fn optional<T>(attempt: Attempt<T>) -> Result<Option<T>, Error> {
    match attempt {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Error(error)) => Err(error),
        Err(_) => Ok(None),
    }
}

/// Turns an error that came after input into one that does not claim that nothing was sent.
pub fn after_input(error: Error) -> Error {
    match error.kind {
        ErrorKind::Failed | ErrorKind::Uncertain => error,
        ErrorKind::Deadline | ErrorKind::Cancelled => {
            error.kind.error(format!("{error} The last action's input had been sent."))
        }
        _ => ErrorKind::Uncertain.error(format!(
            "Input was sent, but the action could not be finished: {}",
            error.reason()
        )),
    }
}
