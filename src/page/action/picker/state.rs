//! What a picker and its list show, and the state of one `select` on it.

use crate::base::Result;
use crate::page::Page;
use crate::page::action::field;
use crate::page::action::select::IfMissing;
use crate::snapshot::{Key, NodeId};
use serde::Deserialize;

/// What a picker's list shows, with regard to one wanted text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownOptions {
    pub is_open: bool,
    pub matches: Vec<PickerOption>,
    /// The labels that hold the text among other words.
    pub part_matches: Vec<String>,
    /// The entry that would make an option of the search.
    pub creates: Option<PickerOption>,
    pub search: Option<SearchField>,
    /// The options seen so far, for a message.
    pub offered: String,
}

#[derive(Clone, Deserialize)]
pub struct SearchField {
    pub id: NodeId,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PickerOption {
    pub id: NodeId,
    /// The part of it to click.
    pub target: NodeId,
    pub label: String,
    pub mark: OptionMark,
    pub takes_many: bool,
    pub neighbour: Option<NodeId>,
    pub disabled: bool,
    /// `None` if it does not say that it has options below it.
    pub expanded: Option<bool>,
    /// What opens it without choosing it.
    pub expander: Option<NodeId>,
    /// It does something, and is not held afterwards.
    pub is_command: bool,
    /// The picker shows it in a list of chosen values.
    pub is_listed: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OptionMark {
    Checked,
    /// Chosen, or perhaps only highlighted.
    Selected,
    None,
}

/// What a picker shows as its value, with regard to one label.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownValue {
    pub texts: Vec<String>,
    pub is_exactly: bool,
    pub shows: bool,
    /// The last click made it show another of its options.
    pub shows_other: bool,
}

/// State of one `select` on a picker.
pub struct Picking {
    pub key: Key,
    pub name: String,
    pub if_missing: IfMissing,
    /// The field that was typed into, with what it held before.
    pub search: Option<SearchField>,
    /// The label in that field, if its option was marked as chosen.
    pub chosen_before: Option<String>,
    /// What is typed there now.
    pub query: String,
    /// Options are being looked for below a step of a path.
    pub is_on_path: bool,
    pub has_sent_input: bool,
    /// The list was too long to go through.
    pub gave_up: bool,
    /// The labels that the picker came to show.
    pub shown: Vec<String>,
}

impl Picking {
    pub fn node(&self, node: NodeId) -> Key {
        Key::new(self.key.document, node)
    }
}

pub fn read_list(page: &mut Page, picking: &Picking, text: &str) -> Result<ShownOptions> {
    Ok(page.js(picking.key.document, "findOption", (picking.key.node, text, &picking.query))?)
}

/// `None` if the picker is gone.
pub fn read_display(page: &mut Page, picking: &Picking, label: &str) -> Result<Option<ShownValue>> {
    field::look(page, picking.key, "pickerDisplay", (picking.key.node, label))
}
