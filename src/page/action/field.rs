//! What kind of control an element is, and reading back what it holds.

use crate::base::Result;
use crate::base::text::clip;
use crate::page::Page;
use crate::page::fault::{Attempt, after_input, optional};
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::runtime::operations;
use crate::refuse;
use crate::snapshot::{Key, NodeId, clean};
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Text,
    Editor,
    /// A date, a colour or a range: set, not typed into.
    Direct,
    Toggle,
    Select,
    /// A combobox or listbox made of other elements.
    Picker,
    File,
    Other,
}

#[derive(Debug, Deserialize)]
pub struct Field {
    id: NodeId,
    pub kind: FieldKind,
    pub role: String,
    /// `None` for the mixed state.
    pub checked: Option<bool>,
    pub multiple: bool,
    /// A text field whose value has to be one of its options.
    picks: bool,
    multiline: bool,
}

impl Field {
    pub fn key(&self, beside: Key) -> Key {
        Key::new(beside.document, self.id)
    }
}

/// What a field holds, as it is read back after input.
#[derive(Debug, Deserialize)]
pub struct FieldState {
    pub value: String,
    pub sensitive: bool,
    #[serde(rename = "password")]
    pub is_password: bool,
    /// `None` for the mixed state.
    pub checked: Option<bool>,
    /// It is an editor, scrolled away from its start.
    pub scrolled: bool,
    /// A select's chosen options.
    pub chosen: Vec<usize>,
}

/// The control that an element is, labels or wraps, if it is of one of the wanted kinds; else
/// the element.
pub fn field_of(page: &mut Page, key: Key, wanted: &[&str]) -> Attempt<Field> {
    page.js(key.document, "fieldOf", (key.node, wanted))
}

/// What kind of control a target is, for filling a whole form.
pub fn field_kind(page: &mut Page, target: &Target) -> Result<FieldKind> {
    let any = ["text", "editor", "direct", "toggle", "select", "picker", "file"];
    locate::with_target(page, target, MatchRule::Only, |page, key| {
        let field = field_of(page, key, &any)?;
        Ok(match field.kind {
            _ if field.picks => FieldKind::Picker,
            _ if field.multiline => FieldKind::Editor,
            kind => kind,
        })
    })
}

/// The error for an action that was given the wrong kind of element.
pub fn wrong_kind<T>(page: &mut Page, key: Key, kind: FieldKind, wanted: &str) -> Attempt<T> {
    let instead = match kind {
        FieldKind::Toggle => "Use set_checked().",
        FieldKind::Select | FieldKind::Picker => "Use select().",
        FieldKind::File => "Use upload().",
        FieldKind::Other => "Name the control itself, by its ref.",
        FieldKind::Text | FieldKind::Editor | FieldKind::Direct => "Use fill().",
    };
    refuse!("{} is not {wanted}. {instead}", operations::name_of(page, key)?)
}

pub fn note_unread(page: &mut Page, name: &str) {
    page.notice(format!(
        "{name} got the input, but could not be read back: the page replaced it or opened a dialog."
    ));
}

/// Reads a field back after input, and remembers that it still has the focus.
pub fn note_filled(page: &mut Page, key: Key) -> Result<Option<FieldState>> {
    page.tabs.activity.set_filled_field(Some(key));
    let state = read_back(page, key)?;
    if let Some(state) = state.as_ref().filter(|state| state.sensitive) {
        page.tabs.typed_secrets.add(&state.value);
    }
    Ok(state)
}

/// After typing key by key, or before a key that may submit the field.
pub fn note_typed(page: &mut Page, key: Key) -> Result<()> {
    if let Some(state) = note_filled(page, key)?.filter(|state| state.sensitive) {
        page.tabs.typed_secrets.add_with_prefixes(&state.value);
    }
    Ok(())
}

/// `None` if the field is gone or the page is frozen.
pub fn read_back(page: &mut Page, key: Key) -> Result<Option<FieldState>> {
    Ok(optional(page.js::<Option<FieldState>>(key.document, "readBack", [key.node]))
        .map_err(after_input)?
        .flatten())
}

/// A field's value in a message.
pub fn quote(value: &str) -> String {
    let lines: Vec<String> = clip(value, 300).split('\n').map(clean).collect();
    format!("\"{}\"", lines.join("\\n"))
}
