//! Choosing options: in a `<select>`, or in a picker that a page has built of other elements.

use super::field::{self, FieldKind, quote};
use super::{click, dispatch};
use crate::bail;
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::{Attempt, after_input, optional};
use crate::page::guard::permit::{self, Delivery, Keystroke};
use crate::page::input::keys::KeyPress;
use crate::page::input::{Text, keyboard};
use crate::page::locate::selector::Target;
use crate::page::runtime::operations;
use crate::snapshot::{Key, NodeId, clean};
use crate::store::Action as PolicyAction;
use serde::{Deserialize, Serialize};

/// How an option is named.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "by", rename_all = "lowercase")]
pub enum Choice {
    /// By label or value; it is an error if the two name different options.
    Either {
        text: String,
    },
    Label {
        text: String,
    },
    Value {
        text: String,
    },
    Index {
        index: usize,
    },
}

#[derive(Deserialize)]
struct MatchedOption {
    index: usize,
    value: String,
}

#[derive(Deserialize)]
struct PickerOptions {
    option: Option<PickerOption>,
    /// The options that the picker shows, for a message.
    shown: String,
    typeable: bool,
}

#[derive(Deserialize)]
struct PickerOption {
    id: NodeId,
    label: String,
    selected: bool,
}

/// Gives the chosen options' values. A `<select>` ends with exactly these chosen; a picker has
/// them added.
pub fn select(page: &mut Page, target: &Target, choices: &[Choice]) -> Result<Vec<String>> {
    let (key, name, matched) = dispatch::with_action_target(page, target, |page, key| {
        let field = field::field_of(page, key, &["select", "picker"])?;
        let key = field.key(key);
        let matched: Option<Vec<MatchedOption>> = match field.kind {
            FieldKind::Select => {
                Some(page.js(key.document, "matchOptions", (key.node, choices))?)
            }
            FieldKind::Picker | FieldKind::Text
                if field.kind == FieldKind::Picker || field.role == "combobox" =>
            {
                page.js::<()>(key.document, "checkKeys", (key.node, false))?;
                None
            }
            kind => return field::wrong_kind(page, key, kind, "a list of options"),
        };
        permit::check_input(page, PolicyAction::Select, key, Delivery::Direct)?;
        Ok((key, operations::name_of(page, key)?, matched))
    })?;
    let Some(matched) = matched else {
        let mut labels = Vec::new();
        for choice in choices {
            let picked = pick(page, key, &name, choice);
            let label = if labels.is_empty() { picked? } else { picked.map_err(after_input)? };
            labels.push(label);
        }
        close_picker(page, key).map_err(after_input)?;
        return Ok(labels);
    };
    let mut indexes: Vec<usize> = matched.iter().map(|option| option.index).collect();
    indexes.sort_unstable();
    indexes.dedup();
    dispatch::send_input(page, Some(key), |page| {
        page.js::<()>(key.document, "chooseOptions", (key.node, &indexes))
    })?;
    match field::read_back(page, key)? {
        Some(held) if held.chosen != indexes => {
            bail!(Failed, "{name} did not keep the choice: it holds {}.", quote(&held.value))
        }
        Some(_) => {}
        None => field::note_unread(page, &name),
    }
    Ok(matched.into_iter().map(|option| option.value).collect())
}

/// Opens the picker, types to narrow it if that is needed, clicks the option, and checks that
/// it was taken.
fn pick(page: &mut Page, picker: Key, name: &str, choice: &Choice) -> Result<String> {
    let (Choice::Either { text } | Choice::Label { text } | Choice::Value { text }) = choice else {
        bail!(
            Usage,
            "{name} is not a <select>, so its options have no index. Name the option by its text."
        );
    };
    let mut offered = picker_options(page, picker, text, false)?;
    if offered.shown.is_empty() {
        open_picker(page, picker)?;
        offered =
            picker_options(page, picker, text, false).map_err(|fault| after_input(fault.into()))?;
    }
    let typed = offered.option.is_none() && offered.typeable;
    let before = std::mem::take(&mut offered.shown);
    let chosen = narrow_and_click(page, picker, text, offered, typed).map_err(after_input)?;
    let Some(option) = chosen else {
        dispatch::send_input(page, Some(picker), |page| {
            if typed {
                page.js::<()>(picker.document, "focusOn", (picker.node, "all"))?;
                keyboard::press_chord(page, &[KeyPress::named("Backspace")?])?;
            }
            Ok(())
        })?;
        close_picker(page, picker).map_err(after_input)?;
        let offers = if before.is_empty() {
            "It showed no options".into()
        } else {
            format!("It offers {}", clean(&before))
        };
        bail!(Failed, "{name} has no option {}. {offers}.", quote(text));
    };
    let holds = page.js::<Option<bool>>(
        picker.document,
        "pickerHolds",
        (picker.node, option.id, &option.label),
    );
    match optional(holds).map_err(after_input)?.flatten() {
        Some(true) => {}
        Some(false) => {
            bail!(
                Failed,
                "The option {} was clicked, but {name} does not show it as chosen.",
                quote(&option.label)
            )
        }
        None => field::note_unread(page, name),
    }
    if !option.label.eq_ignore_ascii_case(text.trim()) {
        page.notice(format!(
            "{} was taken to mean the option {}.",
            quote(text),
            quote(&option.label)
        ));
    }
    Ok(option.label)
}

/// Escape is pressed only while the list is open: otherwise it would close the dialog around
/// the picker.
fn close_picker(page: &mut Page, picker: Key) -> Result<()> {
    if optional(page.js::<bool>(picker.document, "isOpen", [picker.node]))? == Some(true) {
        dispatch::send_input(page, Some(picker), |page| {
            keyboard::press_chord(page, &[KeyPress::named("Escape")?])
        })?;
    }
    Ok(())
}

fn picker_options(
    page: &mut Page,
    picker: Key,
    text: &str,
    by_part: bool,
) -> Attempt<PickerOptions> {
    page.js(picker.document, "pickerOption", (picker.node, text, by_part))
}

fn open_picker(page: &mut Page, picker: Key) -> Result<()> {
    // The combobox itself may be a sliver of an input inside the box that is meant to be
    // clicked.
    let surface =
        Key::new(picker.document, page.js(picker.document, "pickerSurface", [picker.node])?);
    click::click_when_ready(page, surface)
}

fn narrow_and_click(
    page: &mut Page,
    picker: Key,
    text: &str,
    mut offered: PickerOptions,
    typing: bool,
) -> Result<Option<PickerOption>> {
    if typing {
        let keys = Delivery::Keys(Keystroke::inserting(Text::Plain(text)));
        permit::until_permitted(page, |page| {
            permit::check_input(page, PolicyAction::Fill, picker, keys)
        })?;
        dispatch::send_input(page, Some(picker), |page| {
            page.js::<()>(picker.document, "focusOn", (picker.node, "all"))?;
            keyboard::insert_text(page, text)
        })?;
    }
    if offered.option.is_none() {
        offered = picker_options(page, picker, text, true)?;
    }
    let Some(option) = offered.option else { return Ok(None) };
    // In a list of many choices a second click would undo the first.
    if !(option.selected && page.js::<bool>(picker.document, "takesMany", [option.id])?) {
        click::click_when_ready(page, Key::new(picker.document, option.id))?;
    }
    Ok(Some(option))
}
