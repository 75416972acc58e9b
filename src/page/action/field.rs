//! What kind of control an element is, and what the actions on every kind share.

use super::{date, dispatch};
use crate::base::text::clip;
use crate::base::{Error, Result};
use crate::page::Page;
use crate::page::fault::{Attempt, after_input, optional};
use crate::page::guard::permit;
use crate::page::guard::permit::{Delivery, Keystroke};
use crate::page::input::keyboard;
use crate::page::input::keys::KeyPress;
use crate::page::read::changes;
use crate::page::read::changes::NO_CHANGES;
use crate::page::runtime::operations;
use crate::refuse;
use crate::snapshot::{Item, Key, NodeId, clean};
use crate::store::Action as PolicyAction;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Text,
    /// An element that is edited in place.
    Editor,
    /// The hidden field through which a code editor takes its input.
    Code,
    /// A native date, colour or range: set, not typed into.
    Direct,
    /// An ARIA slider, rating or spin button.
    Stepper,
    /// A date or a time in segments, or one of them.
    Segments,
    /// A cell of a grid, which may open an editor.
    Cell,
    Toggle,
    Select,
    /// A combobox or listbox made of other elements.
    Picker,
    File,
    Other,
}

impl FieldKind {
    /// The kinds that keys can be typed into.
    pub const TYPED: &[Self] =
        &[Self::Text, Self::Editor, Self::Code, Self::Direct, Self::Segments];
    pub const FILLED: &[Self] = &[
        Self::Text,
        Self::Editor,
        Self::Code,
        Self::Direct,
        Self::Stepper,
        Self::Segments,
        Self::Cell,
    ];
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    id: NodeId,
    pub item: Item,
    pub kind: FieldKind,
    pub role: String,
    /// `None` for the mixed state.
    pub checked: Option<bool>,
    pub multiple: bool,
    pub takes_folder: bool,
    pub multiline: bool,
    pub readonly: bool,
    /// A text field that offers options.
    pub picks: bool,
    /// It says that its popup is a list, and so no calendar.
    pub lists_options: bool,
    /// A click on it can do no more than open a list.
    pub may_open_list: bool,
    pub declares_popup: bool,
}

impl Field {
    pub fn key(&self, beside: Key) -> Key {
        Key::new(beside.document, self.id)
    }

    pub fn named(&self, page: &mut Page, key: Key) -> NamedField {
        NamedField { key, name: operations::mention(page, key.document, &self.item) }
    }

    /// Whether `fill` would give it this text as a day, through a calendar if need be.
    pub fn takes_as_date(&self, text: &str) -> bool {
        let opens_calendar = match self.kind {
            FieldKind::Text => !self.multiline,
            FieldKind::Picker | FieldKind::Other => self.declares_popup,
            _ => false,
        };
        opens_calendar && date::days_in(text).is_some()
    }
}

/// A control that has been checked for input, with its name for messages.
pub struct NamedField {
    pub key: Key,
    pub name: String,
}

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
pub fn field_of(page: &mut Page, key: Key, wanted: &[FieldKind]) -> Attempt<Field> {
    page.js(key.document, "fieldOf", (key.node, wanted))
}

/// The error for an action that was given the wrong kind of element.
pub fn wrong_kind<T>(page: &mut Page, key: Key, field: &Field, wanted: &str) -> Attempt<T> {
    let instead = match field.kind {
        FieldKind::Toggle => "Use set_checked().",
        FieldKind::Select | FieldKind::Picker => "Use select().",
        FieldKind::File => "Use upload().",
        FieldKind::Other if field.declares_popup => "Use select(), or click() it to open it.",
        FieldKind::Other if matches!(field.role.as_str(), "button" | "link") => "Use click().",
        FieldKind::Other => "Name a control inside or beside it, or click() it.",
        _ => "Use fill().",
    };
    refuse!("{} is not {wanted}. {instead}", operations::name_of(page, key)?)
}

pub fn note_unread(page: &mut Page, name: &str) {
    page.notice(format!(
        "{name} got the input, but could not be read back: the page replaced it or opened a \
         dialog."
    ));
}

/// Reads a field back after input, and remembers that it still has the focus.
pub fn note_filled(page: &mut Page, key: Key) -> Result<Option<FieldState>> {
    page.tabs.activity.set_filled_field(Some(key));
    let state = read_back(page, key)?;
    if let Some(state) = state.as_ref().filter(|state| state.sensitive) {
        page.tabs.typed_secrets.add(&state.value);
        page.tabs.step_facts.add_password(&state.value);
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
    look(page, key, "readBack", [key.node])
}

/// Asks the page about a control after input. `None` if it is gone or the page is frozen.
pub fn look<T: DeserializeOwned>(
    page: &mut Page,
    key: Key,
    operation: &str,
    args: impl Serialize,
) -> Result<Option<T>> {
    let answer = page.js::<Option<T>>(key.document, operation, args);
    Ok(optional(answer).map_err(after_input)?.flatten())
}

pub fn press_key(page: &mut Page, name: &str) -> Attempt<()> {
    keyboard::press_chord(page, &[KeyPress::named(name)?])
}

/// Presses Enter in a field, which the policy may take for a submit.
pub fn press_enter_in(page: &mut Page, field: Key) -> Result<()> {
    let enter = KeyPress::named("Enter")?;
    let keys = Delivery::Keys(Keystroke::pressing(&enter, 0));
    permit::until_permitted(page, |page| {
        permit::check_input(page, PolicyAction::Press, field, keys)
    })?;
    dispatch::send_input(page, Some(field), |page| press_key(page, "Enter"))?;
    Ok(())
}

/// For a failure that has left the page other than it found it.
pub fn with_changes(page: &mut Page, error: Error) -> Error {
    if error.kind.ends_request() {
        return error;
    }
    match changes::changes(page) {
        Ok(changes) if changes != NO_CHANGES => {
            error.kind.error(format!("{error}\nThe page has changed:\n{changes}"))
        }
        _ => error,
    }
}

/// A field's value in a message.
pub fn quote(value: &str) -> String {
    let lines: Vec<String> = clip(value, 300).split('\n').map(clean).collect();
    format!("\"{}\"", lines.join("\\n"))
}
