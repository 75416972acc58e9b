//! Text fields and editors, masked or not; tag fields; and codes that are split over boxes.

use super::field::{Field, FieldKind, FieldState, NamedField, quote};
use super::formats::is_reformatted;
use super::{dispatch, field};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::input::keyboard;
use crate::page::input::keys::chord;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::settle::tracking;
use crate::snapshot::{Key, NodeId, clean};
use serde::Deserialize;

/// A mask that turns down a whole text is offered one up to this long key by key.
const LONGEST_RETYPED_TEXT: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CheckedText {
    value: String,
    before: String,
    boxes: Vec<NodeId>,
    takes_one_character: bool,
    is_one_line: bool,
}

pub struct TextPlan {
    kind: FieldKind,
    /// The text as the field would hold it.
    pub value: String,
    pub before: String,
    /// The boxes of a code, one for each character, if the field is the first of them.
    boxes: Vec<NodeId>,
    takes_one_character: bool,
    is_one_line: bool,
    picks: bool,
}

/// How text gets into a field.
#[derive(Clone, Copy, PartialEq)]
pub enum TextEntry {
    Whole,
    KeyByKey,
}

pub fn plan_text(page: &mut Page, key: Key, field: &Field, text: &str) -> Attempt<TextPlan> {
    let CheckedText { value, before, boxes, takes_one_character, is_one_line } =
        page.js(key.document, "planFill", (key.node, text))?;
    let (kind, picks) = (field.kind, field.picks);
    Ok(TextPlan { kind, value, before, boxes, takes_one_character, is_one_line, picks })
}

pub fn fill_text(
    page: &mut Page,
    control: &NamedField,
    plan: &TextPlan,
    secret: bool,
) -> Result<()> {
    let NamedField { key, name } = control;
    if plan.takes_one_character && !plan.boxes.is_empty() {
        return fill_boxes(page, control, plan, secret);
    }
    enter_text(page, control, plan.kind, &plan.value, TextEntry::Whole, secret)?;
    let Some(mut held) = field::note_filled(page, *key)? else {
        // A search box may well navigate, and a code box be replaced, as soon as it is full.
        field::note_unread(page, name);
        return Ok(());
    };
    if has_kept(page, control, plan, &held)? {
        return Ok(());
    }
    // A page may empty a field once it has acted on the text, which must not then get it twice.
    if held.value.is_empty() && field::look(page, *key, "usedFill", [key.node])? == Some(true) {
        let failure =
            format!("{name} did not keep the text: it holds \"\". The page may have used it.");
        return Err(field::with_changes(page, ErrorKind::Failed.error(failure)));
    }
    if !plan.boxes.is_empty() && held.value.chars().count() <= 1 {
        return fill_boxes(page, control, plan, secret);
    }
    for text in retypings(plan, secret) {
        enter_text(page, control, plan.kind, &text, TextEntry::KeyByKey, secret)?;
        let Some(now) = field::note_filled(page, *key)? else { break };
        if has_kept(page, control, plan, &now)? {
            return Ok(());
        }
        if text == plan.value {
            held = now;
        }
    }
    undo_fill(page, control, plan, &held)
}

/// Whether the field has the text, in one form or another. A notice says which.
fn has_kept(
    page: &mut Page,
    control: &NamedField,
    plan: &TextPlan,
    held: &FieldState,
) -> Result<bool> {
    let NamedField { key, name } = control;
    if held.value == plan.value {
        if plan.picks && !plan.value.is_empty() {
            note_suggestions(page, control)?;
        }
        return Ok(true);
    }
    let ends_as_wanted = held.value.lines().count() > 5
        && held.value.split_once('\n').is_some_and(|(_, end)| plan.value.ends_with(end));
    let notice = if held.scrolled && ends_as_wanted {
        format!("{name} draws only the lines in view, so only the end of the text was read back.")
    } else if is_reformatted(&plan.value, &held.value) && !held.is_password {
        format!("{name} reformatted the text to {}.", shown(held))
    } else if field::look(page, *key, "showsAsChips", (key.node, &plan.value))? == Some(true) {
        format!("{name} turned the text into chips.")
    } else {
        return Ok(false);
    };
    page.notice(notice);
    Ok(true)
}

fn note_suggestions(page: &mut Page, NamedField { key, name }: &NamedField) -> Result<()> {
    let suggestions: Option<String> = field::look(page, *key, "suggestionsOf", [key.node])?;
    let offer = match suggestions.filter(|labels| !labels.is_empty()) {
        Some(labels) => format!("It suggests {}; select() chooses one", clean(&labels)),
        None => "It suggests nothing".into(),
    };
    page.notice(format!(
        "The text in {name} is not a choice yet, and may be dropped with the focus. {offer}."
    ));
    Ok(())
}

/// Puts back what the field held, and fails.
pub fn undo_fill(
    page: &mut Page,
    control: &NamedField,
    plan: &TextPlan,
    held: &FieldState,
) -> Result<()> {
    let NamedField { key, name } = control;
    let holds_as_before = |page: &mut Page| -> Result<bool> {
        Ok(field::read_back(page, *key)?.is_some_and(|now| now.value == plan.before))
    };
    if held.value == plan.before && holds_as_before(page)? {
        bail!(Failed, "{name} did not keep the text: it holds {}.", shown(held));
    }
    // An editor's formatting cannot be typed back, but the editor can undo.
    if plan.kind == FieldKind::Editor {
        dispatch::send_input(page, Some(*key), |page| {
            keyboard::press_chord(page, &chord("ControlOrMeta+z")?)
        })?;
    } else {
        for entry in [TextEntry::Whole, TextEntry::KeyByKey] {
            if !holds_as_before(page)? && (entry == TextEntry::Whole || plan.is_one_line) {
                enter_text(page, control, plan.kind, &plan.before, entry, held.sensitive)?;
            }
        }
    }
    if holds_as_before(page)? {
        bail!(
            Failed,
            "{name} did not keep the text: it made {} of it. What it held was put back.",
            shown(held)
        );
    }
    let now = field::read_back(page, *key)?;
    let now = shown(now.as_ref().unwrap_or(held));
    let error = ErrorKind::Failed.error(format!("{name} did not keep the text: it holds {now}."));
    Err(field::with_changes(page, error))
}

/// Replaces what a field holds, as one action.
pub fn enter_text(
    page: &mut Page,
    NamedField { key, name }: &NamedField,
    kind: FieldKind,
    text: &str,
    entry: TextEntry,
    secret: bool,
) -> Result<()> {
    let mut typed = false;
    let stayed = dispatch::send_input(page, Some(*key), |page| {
        tracking::confine_typing(page, *key, secret)?;
        if kind == FieldKind::Direct {
            typed = true;
            page.js::<()>(key.document, "setValue", (key.node, text))?;
        } else {
            select_all_in(page, *key, kind)?;
            typed = true;
            replace_selection(page, text, entry)?;
        }
        page.js::<bool>(key.document, "endTyping", NO_ARGS)
    });
    if stayed? == Some(false) || !typed {
        bail!(
            Failed,
            "{name} was not filled: the page took the focus from it first. No other field was \
             changed."
        );
    }
    Ok(())
}

pub fn select_all_in(page: &mut Page, key: Key, kind: FieldKind) -> Attempt<()> {
    let is_drawn_by_page = matches!(kind, FieldKind::Editor | FieldKind::Code);
    let selection = if kind == FieldKind::Code { "keep" } else { "all" };
    page.js::<()>(key.document, "focusOn", (key.node, selection))?;
    if is_drawn_by_page {
        // A code editor draws only the lines in view, so it has to do the selecting itself.
        keyboard::press_chord(page, &chord("ControlOrMeta+a")?)?;
        page.js::<()>(key.document, "nextFrame", NO_ARGS)?;
    }
    Ok(())
}

fn replace_selection(page: &mut Page, text: &str, entry: TextEntry) -> Attempt<()> {
    if text.is_empty() {
        return field::press_key(page, "Backspace");
    }
    match entry {
        TextEntry::Whole => keyboard::insert_text(page, text),
        TextEntry::KeyByKey => text.chars().try_for_each(|c| keyboard::type_char(page, c)),
    }
}

/// Gives each box of a code its character, unless the page has spread the code by itself.
fn fill_boxes(page: &mut Page, control: &NamedField, plan: &TextPlan, secret: bool) -> Result<()> {
    let NamedField { key, name } = control;
    for (index, (node, character)) in plan.boxes.iter().zip(plan.value.chars()).enumerate() {
        let Some(held) = field::look::<Vec<String>>(page, *key, "readBoxes", [&plan.boxes])? else {
            bail!(Uncertain, "The page replaced the boxes of {name} before the code was whole.");
        };
        let text = character.to_string();
        let field = NamedField { key: Key::new(key.document, *node), name: name.clone() };
        if held.get(index) != Some(&text) {
            enter_text(page, &field, FieldKind::Text, &text, TextEntry::KeyByKey, secret)?;
        } else if secret {
            page.js::<()>(key.document, "beginTyping", (node, true))?;
            page.js::<bool>(key.document, "endTyping", NO_ARGS)?;
        }
    }
    match field::look::<Vec<String>>(page, *key, "readBoxes", [&plan.boxes])?
        .map(|held| held.concat())
    {
        Some(code) if code.eq_ignore_ascii_case(&plan.value) => {}
        // A code is checked as soon as it is whole, and a wrong one is wiped.
        Some(code) if code.is_empty() => {
            let error = ErrorKind::Failed.error(format!(
                "The boxes of {name} are empty after the code was typed: the page did not \
                 take it, or has used it already."
            ));
            return Err(field::with_changes(page, error));
        }
        Some(_) => {
            let error =
                ErrorKind::Failed.error(format!("The boxes of {name} did not keep the code."));
            return Err(field::with_changes(page, error));
        }
        None => field::note_unread(page, name),
    }
    Ok(())
}

/// What to type key by key into a field that turned down the whole text: the text, and an amount
/// with a decimal comma.
fn retypings(plan: &TextPlan, secret: bool) -> Vec<String> {
    let text = &plan.value;
    let is_typeable = plan.kind == FieldKind::Text && plan.is_one_line && !text.contains('\t');
    if secret || !is_typeable || text.is_empty() || text.len() > LONGEST_RETYPED_TEXT {
        return Vec::new();
    }
    let mut texts = vec![text.clone()];
    if text.contains('.') && text.parse::<f64>().is_ok() {
        texts.push(text.replace('.', ","));
    }
    texts
}

/// What a field holds, for a message.
fn shown(held: &FieldState) -> String {
    if held.sensitive {
        format!("{} other characters", held.value.chars().count())
    } else {
        quote(&held.value)
    }
}
