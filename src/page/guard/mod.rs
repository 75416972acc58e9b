//! The [`Guard`], which is asked before anything reaches a page. The session's policy implements
//! it.

pub mod clocks;
pub mod permit;

use crate::base::Result;
use crate::page::Tabs;
use crate::snapshot::Key;
use crate::store::Action as PolicyAction;
use serde::Deserialize;
use std::fmt;

pub trait Guard {
    /// An error stops the step, and nothing is sent.
    fn before(&mut self, step: &GuardedStep) -> Result<Verdict>;

    /// Returns once a person has agreed. The tabs are kept up meanwhile, and anything in them may
    /// have changed.
    fn wait_for_yes(&mut self, what: &str, tabs: &mut Tabs) -> Result<()>;

    /// Input whose verdict had `uses_intent` has gone out.
    fn spend_intent(&mut self);

    /// Whether the session's next step may be what must not happen twice.
    fn has_open_intent(&mut self) -> bool;

    /// Whether it needs [`Input::reach`], which takes more calls to find.
    fn has_input_rules(&self) -> bool;

    /// Whether any secret has been used, so that a page may show it.
    fn has_secrets(&self) -> bool;

    fn holds_secret(&self, text: &str) -> bool;
}

#[derive(Debug)]
pub enum GuardedStep<'a> {
    Input { input: &'a PlannedInput, is_approved: bool },
    JavaScript { source: &'a str, argument: &'a serde_json::Value, page: &'a str },
    Body { url: &'a str },
}

#[derive(Debug, Default)]
pub struct Verdict {
    /// What a person has to agree to first.
    pub question: Option<String>,
    pub uses_intent: bool,
}

/// An approval holds only while all of this stays the same, apart from clocks on the page.
#[derive(Debug, Clone, PartialEq)]
pub struct PlannedInput {
    pub action: PolicyAction,
    pub(in crate::page) element: Option<Key>,
    pub target: Control,
    /// The tab's address, without its query.
    pub page: String,
    /// The name of the secret that is about to be typed, and the origin of the frame that takes it.
    pub secret: Option<(String, String)>,
    pub is_plain_text: bool,
    /// The text whose line break or space makes the click. The page does not show it yet.
    pub typed: Option<String>,
    pub files: Vec<String>,
    pub reach: Reach,
}

/// What input sets off.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reach {
    /// What gets a click: under the pointer, by Enter or Space, or as a form's submit button.
    pub clicks: Vec<Control>,
    /// It is a password, code or payment field.
    pub is_sensitive: bool,
    pub is_sign_in: bool,
    /// The text and the fields' values around what is clicked, whose place is marked `[here]`.
    pub around: String,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Control {
    pub role: String,
    pub name: String,
    /// What a button shows, if its name says something else.
    pub text: Option<String>,
    /// What tells it from others of its name, such as its row.
    pub context: String,
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.role.is_empty() { "element" } else { &self.role })?;
        if !self.name.is_empty() {
            write!(f, " {:?}", self.name)?;
        }
        if let Some(text) = &self.text {
            write!(f, " that shows {text:?}")?;
        }
        if self.context.is_empty() { Ok(()) } else { write!(f, " (in {:?})", self.context) }
    }
}
