//! A grid's cell: opened by a double click, filled through its editor, and closed with Enter.

use super::click::ClickOptions;
use super::field::{FieldKind, NamedField, quote};
use super::formats::is_reformatted;
use super::select::{Choice, IfMissing};
use super::{click, dispatch, field, fill, select};
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::after_input;
use crate::page::guard::permit;
use crate::page::input::Text;
use crate::refuse;
use crate::snapshot::{Key, NodeId};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CellState {
    text: String,
    is_editing: bool,
}

pub fn fill_cell(page: &mut Page, cell: &NamedField, text: Text) -> Result<()> {
    let NamedField { key, name } = cell;
    if text.secret_name().is_some() {
        refuse!("{name} shows what it holds, so it takes no secret.");
    }
    let editor = open_cell(page, cell)?;
    let read =
        |page: &mut Page| field::look::<CellState>(page, *key, "readCell", (key.node, editor.node));
    if let Err(error) = fill_cell_editor(page, editor, text) {
        if read(page)?.is_some_and(|state| state.is_editing) {
            dispatch::send_input(page, Some(editor), |page| field::press_key(page, "Escape"))?;
        }
        return Err(after_input(error));
    }
    if field::look::<bool>(page, editor, "isShown", [editor.node])? == Some(true) {
        field::press_enter_in(page, editor).map_err(after_input)?;
    }
    let failure = match read(page)? {
        None => {
            field::note_unread(page, name);
            return Ok(());
        }
        Some(state) if state.is_editing => {
            format!("{name} is still being edited after Enter: the grid may not accept the text.")
        }
        Some(state) if state.text == text.expose().trim() => return Ok(()),
        Some(state) if is_reformatted(text.expose(), &state.text) => {
            page.notice(format!("{name} reformatted the text to {}.", quote(&state.text)));
            return Ok(());
        }
        Some(state) => format!("{name} did not keep the text: it shows {}.", quote(&state.text)),
    };
    Err(field::with_changes(page, ErrorKind::Failed.error(failure)))
}

/// Gives the editor. Some grids open it on one click, and a second would then land in it.
fn open_cell(page: &mut Page, NamedField { key, name }: &NamedField) -> Result<Key> {
    for count in [1, 2] {
        let clicked =
            click::click_with(page, *key, &ClickOptions { count, ..ClickOptions::default() });
        if let Some(editor) = field::look::<NodeId>(page, *key, "cellEditor", [key.node])? {
            return Ok(Key::new(key.document, editor));
        }
        clicked.map_err(|error| if count == 1 { error } else { after_input(error) })?;
    }
    let failure = format!("{name} opened no editor on a click or a double click.");
    Err(field::with_changes(page, ErrorKind::Failed.error(failure)))
}

fn fill_cell_editor(page: &mut Page, editor: Key, text: Text) -> Result<()> {
    let field = field::field_of(page, editor, &[])?;
    if field.picks || matches!(field.kind, FieldKind::Select | FieldKind::Picker) {
        let choices = [Choice::Either { text: text.expose().into() }];
        let chosen = permit::until_permitted(page, |page| {
            select::plan_select(page, editor, &choices, IfMissing::Fail)
        })?;
        select::choose(page, chosen, &choices, IfMissing::Fail)?;
        return Ok(());
    }
    let filling = permit::until_permitted(page, |page| fill::plan_fill(page, editor, text))?;
    fill::carry_out(page, filling, text)
}
