//! What the worker and the Python process say to each other.

use crate::base::ErrorKind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ToPython<'a> {
    Run(Script<'a>),
    Answer(Answer),
    Error(HelperError),
    Interrupt,
}

#[derive(Serialize)]
pub struct Script<'a> {
    pub code: &'a str,
    pub file: Option<&'a Path>,
    pub folder: &'a Path,
    pub environment: &'a BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Answer {
    pub value: WireValue,
    pub has_changed_tab: bool,
}

#[derive(Serialize)]
pub struct HelperError {
    /// The name of the exception to raise.
    pub class: &'static str,
    pub message: String,
    pub kind: ErrorKind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromPython {
    /// The first message, on standard error.
    Started,
    Done(Ending),
    /// Follows `Done`, on the other stream.
    Flushed,
    #[serde(untagged)]
    Question(Question),
}

/// The script waits for the answer.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Call(Call),
    Attribute {
        id: usize,
        name: String,
    },
    /// The address for Playwright to connect to.
    Endpoint,
    /// The current tab's target id.
    CurrentTab,
    /// A selector by which Playwright finds a ref's element.
    MarkRef(String),
}

#[derive(Deserialize)]
pub struct Call {
    pub callee: Callee,
    pub args: Vec<WireValue>,
    pub keywords: Vec<(String, WireValue)>,
    /// The call is the script's last expression.
    #[serde(default)]
    pub is_final: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Callee {
    Helper(String),
    /// A method that an earlier answer gave.
    Object(usize),
}

#[derive(Deserialize)]
pub struct Ending {
    /// The last expression, printed.
    pub value: Option<String>,
    pub failure: Option<Failure>,
    /// An interrupt cut a Playwright call off, and its connection with it.
    pub has_disconnected: bool,
}

#[derive(Deserialize)]
pub struct Failure {
    pub traceback: String,
    /// The exception's type and message.
    pub summary: String,
    /// If a helper raised it.
    pub kind: Option<ErrorKind>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WireValue {
    None,
    /// A bool, a number or a string.
    Json(serde_json::Value),
    /// A string that also has attributes.
    Text {
        text: String,
        attributes: Vec<(String, WireValue)>,
    },
    /// In base64.
    Bytes(String),
    List(Vec<WireValue>),
    Dict(Vec<(String, WireValue)>),
    /// From `re.compile`.
    Pattern {
        source: String,
        flags: i64,
    },
    /// The element of a real Locator.
    Locator {
        selector: String,
        tab: Option<String>,
    },
    /// A value that stays in the worker.
    Object {
        id: usize,
        repr: String,
    },
}
