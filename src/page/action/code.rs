//! Code editors that take their input through a hidden field. See `js/controls/editors.js`.

use super::field::{FieldKind, NamedField, quote};
use super::text::TextPlan;
use super::{dispatch, field, text};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::input::keyboard;
use crate::page::input::keys::chord;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::settle::tracking;
use crate::snapshot::Key;

pub fn fill_code(
    page: &mut Page,
    control: &NamedField,
    plan: &TextPlan,
    secret: bool,
) -> Result<()> {
    let NamedField { key, name } = control;
    let mut before = None;
    let stayed = dispatch::send_input(page, Some(*key), |page| {
        tracking::confine_typing(page, *key, secret)?;
        before = copy_all(page, *key)?;
        if plan.value.is_empty() {
            field::press_key(page, "Backspace")?;
        } else if !page.js::<bool>(key.document, "pasteInto", (key.node, &plan.value))? {
            keyboard::insert_text(page, &plan.value)?;
        }
        page.js::<bool>(key.document, "endTyping", NO_ARGS)
    })?;
    if stayed == Some(false) {
        bail!(Failed, "{name} was not filled: the page took the focus from it first.");
    }
    let Some(held) = read_code(page, *key)? else {
        field::note_unread(page, name);
        return Ok(());
    };
    // With nothing to select, editors copy the empty line.
    if held == plan.value || (plan.value.is_empty() && held.trim().is_empty()) {
        return Ok(());
    }
    let made = if secret { "something else".into() } else { quote(&held) };
    if before.as_ref() == Some(&held) {
        bail!(Failed, "{name} did not keep the text: it holds {made}.");
    }
    dispatch::send_input(page, Some(*key), |page| {
        keyboard::press_chord(page, &chord("ControlOrMeta+z")?)
    })?;
    let failure = format!("{name} did not keep the text: it made {made} of it.");
    if read_code(page, *key)? == before {
        bail!(Failed, "{failure} What it held was put back.");
    }
    Err(field::with_changes(page, ErrorKind::Failed.error(failure)))
}

/// Gives the editor's whole text, and leaves the caret at its end.
fn read_code(page: &mut Page, key: Key) -> Result<Option<String>> {
    if field::read_back(page, key)?.is_none() {
        return Ok(None);
    }
    let held = dispatch::send_input(page, Some(key), |page| {
        let held = copy_all(page, key)?;
        field::press_key(page, "ArrowRight")?;
        Ok(held)
    })?;
    Ok(held.flatten())
}

fn copy_all(page: &mut Page, key: Key) -> Attempt<Option<String>> {
    text::select_all_in(page, key, FieldKind::Code)?;
    page.js(key.document, "copyFrom", [key.node])
}
