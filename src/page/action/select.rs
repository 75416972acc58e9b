//! Choosing options: the way in for every kind of list, and the native `<select>`.

use super::field::{FieldKind, NamedField, quote};
use super::{dispatch, field, picker};
use crate::bail;
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::{Attempt, after_input};
use crate::page::guard::permit;
use crate::page::guard::permit::Delivery;
use crate::page::locate::selector::Target;
use crate::snapshot::{Key, NodeId};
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
pub struct Matched {
    index: usize,
    value: String,
}

/// What a picker is to do about a text that names none of its options.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum IfMissing {
    Fail,
    /// Take its "Create …" entry, or press Enter on the text.
    Create,
    /// Leave the text in its field, if it keeps free text.
    Type,
}

/// A list that has been checked for input.
pub enum CheckedList {
    Native(NamedField, Vec<Matched>),
    Picker(NamedField),
}

/// The picker that is drawn for a hidden `<select>`, and what it has to show.
#[derive(Deserialize)]
struct StandIn {
    id: NodeId,
    labels: Vec<String>,
}

/// Gives the chosen options' values. A `<select>` ends with exactly these chosen; a picker has
/// them added.
pub fn select(
    page: &mut Page,
    target: &Target,
    choices: &[Choice],
    if_missing: IfMissing,
) -> Result<Vec<String>> {
    let list = dispatch::with_action_target(page, target, |page, key| {
        plan_select(page, key, choices, if_missing)
    })?;
    choose(page, list, choices, if_missing)
}

pub fn plan_select(
    page: &mut Page,
    key: Key,
    choices: &[Choice],
    if_missing: IfMissing,
) -> Attempt<CheckedList> {
    let field = field::field_of(page, key, &[FieldKind::Select, FieldKind::Picker])?;
    let key = field.key(key);
    let takes_tags = if_missing == IfMissing::Create
        && matches!(field.kind, FieldKind::Text | FieldKind::Editor);
    let matched = if field.kind == FieldKind::Select {
        Some(page.js(key.document, "matchOptions", (key.node, choices))?)
    } else if field.kind == FieldKind::Picker || field.may_open_list || takes_tags {
        page.js::<()>(key.document, "checkKeys", (key.node, false))?;
        None
    } else {
        return field::wrong_kind(page, key, &field, "a list of options");
    };
    permit::check_input_to(page, PolicyAction::Select, key, &field.item, Delivery::Direct)?;
    let control = field.named(page, key);
    Ok(match matched {
        Some(matched) => CheckedList::Native(control, matched),
        None => CheckedList::Picker(control),
    })
}

pub fn choose(
    page: &mut Page,
    list: CheckedList,
    choices: &[Choice],
    if_missing: IfMissing,
) -> Result<Vec<String>> {
    let control = match list {
        CheckedList::Native(control, matched) => return choose_natively(page, control, matched),
        CheckedList::Picker(control) => control,
    };
    let mut texts = Vec::new();
    for choice in choices {
        let (Choice::Either { text } | Choice::Label { text } | Choice::Value { text }) = choice
        else {
            bail!(
                Usage,
                "{} is not a <select>, so its options have no index. Name the option by its \
                 text.",
                control.name
            );
        };
        texts.push(text.clone());
    }
    picker::pick_all(page, control, &texts, if_missing)
}

fn choose_natively(
    page: &mut Page,
    control: NamedField,
    matched: Vec<Matched>,
) -> Result<Vec<String>> {
    let NamedField { key, name } = control;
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
    if let Some(StandIn { id, labels }) = field::look(page, key, "deafStandIn", [key.node])? {
        let stand_in = NamedField { key: Key::new(key.document, id), name };
        picker::pick_all(page, stand_in, &labels, IfMissing::Fail).map_err(after_input)?;
    }
    Ok(matched.into_iter().map(|option| option.value).collect())
}
