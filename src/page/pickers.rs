//! Choosing options: in a `<select>`, or in a picker that a page has built of other elements.

use super::action::{after_input, quote};
use super::fault::{Attempt, Fault, optional};
use super::keys::KeyPress;
use super::permit::{Means, Stroke};
use super::{Click, FieldKind, Page, Target};
use crate::bail;
use crate::base::{Result, after};
use crate::snapshot::{Key, NodeId, clean};
use crate::store::Action;
use serde::{Deserialize, Serialize};
use std::time::Instant;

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
struct Matched {
    index: usize,
    value: String,
}

#[derive(Deserialize)]
struct Offered {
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

impl Page<'_> {
    /// Gives the chosen options' values. A `<select>` ends with exactly these chosen; a picker has
    /// them added.
    pub fn select(&mut self, target: &Target, choices: &[Choice]) -> Result<Vec<String>> {
        let (key, name, matched) = self.prepare(target, |page, key| {
            let field = page.field_of(key, &["select", "picker"])?;
            let key = field.key(key);
            let matched: Option<Vec<Matched>> = match field.kind {
                FieldKind::Select => {
                    Some(page.js(key.document, "matchOptions", (key.node, choices))?)
                }
                FieldKind::Picker | FieldKind::Text
                    if field.kind == FieldKind::Picker || field.role == "combobox" =>
                {
                    page.js::<()>(key.document, "checkKeys", (key.node, false))?;
                    None
                }
                kind => return page.wrong_kind(key, kind, "a list of options"),
            };
            page.permit(Action::Select, key, Means::Direct)?;
            Ok((key, page.name_of(key)?, matched))
        })?;
        let Some(matched) = matched else {
            let mut labels = Vec::new();
            for choice in choices {
                let picked = self.pick(key, &name, choice);
                labels.push(if labels.is_empty() { picked } else { picked.map_err(after_input) }?);
            }
            return self.close_picker(key).map(|()| labels).map_err(after_input);
        };
        let mut indexes: Vec<usize> = matched.iter().map(|option| option.index).collect();
        indexes.sort_unstable();
        indexes.dedup();
        self.act(Some(key), |page| {
            page.js::<()>(key.document, "chooseOptions", (key.node, &indexes))
        })?;
        match self.read_back(key)? {
            Some(held) if held.chosen != indexes => {
                bail!(Failed, "{name} did not keep the choice: it holds {}.", quote(&held.value))
            }
            Some(_) => {}
            None => self.note_unread(&name),
        }
        Ok(matched.into_iter().map(|option| option.value).collect())
    }

    /// Opens the picker, types to narrow it if that is needed, clicks the option, and checks that
    /// it was taken.
    fn pick(&mut self, picker: Key, name: &str, choice: &Choice) -> Result<String> {
        let (Choice::Either { text } | Choice::Label { text } | Choice::Value { text }) = choice
        else {
            bail!(
                Usage,
                "{name} is not a <select>, so its options have no index. Name the option by its \
                 text."
            );
        };
        let mut offered = self.offered(picker, text, false)?;
        if offered.shown.is_empty() {
            self.open_picker(picker)?;
            offered =
                self.offered(picker, text, false).map_err(|fault| after_input(fault.into()))?;
        }
        let typed = offered.option.is_none() && offered.typeable;
        let before = std::mem::take(&mut offered.shown);
        let chosen = self.narrow_and_click(picker, text, offered, typed).map_err(after_input)?;
        let Some(option) = chosen else {
            self.act(Some(picker), |page| {
                if typed {
                    page.js::<()>(picker.document, "focusOn", (picker.node, "all"))?;
                    page.press_chord(&[KeyPress::named("Backspace")?])?;
                }
                Ok(())
            })?;
            self.close_picker(picker).map_err(after_input)?;
            let offers = if before.is_empty() {
                "It showed no options".into()
            } else {
                format!("It offers {}", clean(&before))
            };
            bail!(Failed, "{name} has no option {}. {offers}.", quote(text));
        };
        let holds = self.js::<Option<bool>>(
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
            None => self.note_unread(name),
        }
        if !option.label.eq_ignore_ascii_case(text.trim()) {
            self.tabs.notice(format!(
                "{} was taken to mean the option {}.",
                quote(text),
                quote(&option.label)
            ));
        }
        Ok(option.label)
    }

    /// Escape is pressed only while the list is open: otherwise it would close the dialog around
    /// the picker.
    fn close_picker(&mut self, picker: Key) -> Result<()> {
        if optional(self.js::<bool>(picker.document, "isOpen", [picker.node]))? == Some(true) {
            self.act(Some(picker), |page| page.press_chord(&[KeyPress::named("Escape")?]))?;
        }
        Ok(())
    }

    fn offered(&mut self, picker: Key, text: &str, by_part: bool) -> Attempt<Offered> {
        self.js(picker.document, "pickerOption", (picker.node, text, by_part))
    }

    fn open_picker(&mut self, picker: Key) -> Result<()> {
        // The combobox itself may be a sliver of an input inside the box that is meant to be
        // clicked.
        let surface =
            Key::new(picker.document, self.js(picker.document, "pickerSurface", [picker.node])?);
        self.click_when_ready(surface)
    }

    fn narrow_and_click(
        &mut self,
        picker: Key,
        text: &str,
        mut offered: Offered,
        typing: bool,
    ) -> Result<Option<PickerOption>> {
        if typing {
            let keys = Means::Keys(Stroke::inserting(super::Text::Plain(text)));
            self.until_cleared(|page| page.permit(Action::Fill, picker, keys))?;
            self.act(Some(picker), |page| {
                page.js::<()>(picker.document, "focusOn", (picker.node, "all"))?;
                page.insert_text(text)
            })?;
        }
        if offered.option.is_none() {
            offered = self.offered(picker, text, true)?;
        }
        let Some(option) = offered.option else { return Ok(None) };
        // In a list of many choices a second click would undo the first.
        if !(option.selected && self.js::<bool>(picker.document, "takesMany", [option.id])?) {
            self.click_when_ready(Key::new(picker.document, option.id))?;
        }
        Ok(Some(option))
    }

    pub(super) fn click_when_ready(&mut self, key: Key) -> Result<()> {
        let mut deadline = after(self.tabs.options.action_timeout);
        loop {
            match self.click_on(key, &Click::default()) {
                Err(Fault::Again) => deadline = after(self.tabs.options.action_timeout),
                Err(Fault::NotYet(_)) if Instant::now() < deadline => self.pause(deadline)?,
                clicked => return Ok(clicked?),
            }
        }
    }
}
