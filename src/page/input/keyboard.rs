//! Key events.

use super::keys::KeyPress;
use crate::base::Result;
use crate::cdp::input::{DispatchKeyEvent, InsertText};
use crate::page::fault::{Attempt, Fault};
use crate::page::runtime::operations::NO_ARGS;
use crate::page::runtime::{calls, documents};
use crate::page::{Page, input};
use crate::snapshot::{Key, NodeId};

/// The element that has the focus, looking into frames.
pub fn focused_element(page: &mut Page) -> Attempt<Option<Key>> {
    let mut document = documents::top_document(page)?;
    loop {
        let Some(node) = page.js::<Option<NodeId>>(document, "focusHolder", NO_ARGS)? else {
            // Inside a frame with nothing focused, the keys go to the frame's document.
            let is_frame = documents::owner_of(page, document)?.is_some();
            return Ok(is_frame.then_some(Key::new(document, 0)));
        };
        match documents::document_inside(page, Key::new(document, node))? {
            Some(inner) => document = inner,
            None => return Ok(Some(Key::new(document, node))),
        }
    }
}

pub fn type_char(page: &mut Page, c: char) -> Attempt<()> {
    match c {
        '\n' | '\t' => press_chord(page, &[KeyPress::named(&c.to_string())?]),
        ' '..='~' => press_chord(page, &[KeyPress::of_char(c)]),
        _ => insert_text(page, &c.to_string()),
    }
}

/// Inserts text whole, between key events, as an input method does: pages that listen for keys
/// notice it.
pub fn insert_text(page: &mut Page, text: &str) -> Attempt<()> {
    let session = input::input_session(page)?;
    let key = KeyPress::unidentified();
    key_event(page, true, &key, 0)?;
    page.call(&session, &InsertText { text })?;
    key_event(page, false, &key, 0)
}

/// Every key that went down comes up again, whatever the page does in between.
pub fn press_chord(page: &mut Page, chord: &[KeyPress]) -> Attempt<()> {
    calls::check_alive(page)?;
    let mut modifiers = 0;
    let mut held = Vec::new();
    let mut outcome = Ok(());
    for key in chord {
        modifiers |= key.bit;
        let key = key.clone().under(modifiers);
        outcome = key_event(page, true, &key, modifiers);
        held.push(key);
        if outcome.is_err() {
            break;
        }
    }
    for key in held.iter().rev() {
        modifiers &= !key.bit;
        outcome = match outcome {
            Ok(()) => key_event(page, false, key, modifiers),
            cut_short => notify_key_up(page, key, modifiers).and(cut_short),
        };
    }
    outcome
}

pub fn key_event(page: &mut Page, down: bool, key: &KeyPress, modifiers: u8) -> Attempt<()> {
    let session = input::input_session(page)?;
    let commands = if down { key.editing_command(modifiers) } else { None };
    page.call(&session, &event_for(down, key, modifiers, commands.as_slice()))?;
    Ok(())
}

fn notify_key_up(page: &mut Page, key: &KeyPress, modifiers: u8) -> Result<(), Fault> {
    page.tabs
        .link
        .notify(Some(&input::input_session(page)?), &event_for(false, key, modifiers, &[]));
    Ok(())
}

fn event_for<'a>(
    down: bool,
    key: &'a KeyPress,
    modifiers: u8,
    commands: &'a [&'a str],
) -> DispatchKeyEvent<'a> {
    let (r#type, text) = match (down, key.text.as_str()) {
        (false, _) => ("keyUp", ""),
        (true, "") => ("rawKeyDown", ""),
        (true, text) => ("keyDown", text),
    };
    DispatchKeyEvent {
        r#type,
        modifiers,
        key: &key.key,
        code: &key.code,
        text,
        windows_virtual_key_code: key.key_code,
        commands,
    }
}
