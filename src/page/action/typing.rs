//! Key presses, typed text and the focus.

use super::field::FieldKind;
use super::{Pace, dispatch, field};
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::guard::permit::{self, Delivery, Keystroke};
use crate::page::input::keys::{self, KeyPress, chord};
use crate::page::input::{self, Text, aim, keyboard};
use crate::page::locate::selector::Target;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::runtime::{calls, documents};
use crate::page::settle::tracking;
use crate::page::targets::switch;
use crate::snapshot::Key;
use crate::store::Action as PolicyAction;
use crate::{bail, refuse};

/// Presses a key or a chord, on the target or else wherever the focus is.
pub fn press(page: &mut Page, keys: &str, target: Option<&Target>) -> Result<()> {
    let chord = chord(keys)?;
    let modifiers = chord.iter().fold(0, |all, key| all | key.bit);
    // The first of them may move the focus, and the second would then go where nobody has
    // looked.
    if page.guard.has_input_rules() && chord.iter().filter(|key| key.bit == 0).count() > 1 {
        refuse!("under this policy a chord is modifiers and one key. Press the keys one by one.");
    }
    let key = chord.iter().find(|key| key.bit == 0);
    let stroke = key.map(|key| Keystroke::pressing(key, modifiers)).unwrap_or_default();
    let focused = take_focus(page, target, "keep", &[stroke])?;
    dispatch::send_input(page, focused, |page| keyboard::press_chord(page, &chord))?;
    Ok(())
}

/// Types key by key after what the field holds, pausing as `pace` says. A line break is
/// Enter.
pub fn type_text(page: &mut Page, text: Text, target: Option<&Target>, pace: Pace) -> Result<()> {
    let has_rules = page.guard.has_input_rules();
    // What can be foreseen is asked for first, so that a refusal leaves the field as it was.
    let mut in_field = text.expose().chars().take_while(|c| *c != '\t');
    let first = in_field.clone().find(|c| !matches!(c, '\n' | '\r')).unwrap_or('x');
    let enter = (has_rules && in_field.any(|c| c == '\n')).then_some('\n');
    let strokes: Vec<_> =
        [first].into_iter().chain(enter).map(|c| Keystroke::typing(c, text)).collect();
    let Some(field) = take_focus(page, target, "end", &strokes)? else {
        refuse!("nothing has the focus. Name the field: type_text(text, target).");
    };
    let secret = text.secret_name().is_some();
    let typed = text.expose().replace("\r\n", "\n");
    let mut sent = 0;
    let finished = dispatch::send_input(page, Some(field), |page| {
        // Plain text may run on into the next box of a code; a secret must stay where it was
        // allowed.
        if secret {
            tracking::confine_typing(page, field, secret)?;
        }
        for c in typed.chars() {
            if secret
                && keyboard::focused_element(page)?.is_none_or(|now| now.document != field.document)
            {
                bail!(
                    Uncertain,
                    "The focus left the frame while the secret was typed, so the rest was held \
                     back."
                );
            }
            let stroke = Keystroke::typing(c, text);
            let mut clicks = false;
            if has_rules && c != '\t' {
                (_, clicks) =
                    permit::until_permitted(page, |page| check_keys_at_focus(page, &[stroke]))?;
            }
            if c == '\n' {
                field::note_typed(page, field)?;
            }
            sent += 1;
            keyboard::type_char(page, c)?;
            if clicks || matches!(c, '\n' | '\t') {
                permit::spend_grant(page);
            }
            if c == '\n' {
                // An editor may make its new line, or a tag field its chip, a moment later.
                page.js::<()>(field.document, "nextFrame", NO_ARGS)?;
            }
            calls::sleep(page, pace.next_pause())?;
        }
        page.js::<bool>(field.document, "endTyping", NO_ARGS)
    })?;
    if finished == Some(false) {
        bail!(
            Uncertain,
            "The page moved the focus while the secret was typed, so the rest was held back. Use \
             fill() on each field."
        );
    }
    if sent < typed.chars().count() {
        bail!(
            Uncertain,
            "Only {sent} of {} characters were typed before the page navigated or opened a dialog.",
            typed.chars().count()
        );
    }
    field::note_typed(page, field)
}

/// Puts one key down, or lets it up.
pub fn set_key(page: &mut Page, name: &str, down: bool) -> Result<()> {
    let key = KeyPress::named(name)?;
    switch::current_tab(page)?;
    let held = keys::modifiers(&input::input_state(page)?.held().modifiers)?;
    let stroke = if down { Keystroke::pressing(&key, held) } else { Keystroke::default() };
    let focused = take_focus(page, None, "keep", &[stroke])?;
    let state = input::input_state(page)?;
    state.set_key(&key, down);
    let modifiers = keys::modifiers(&state.held().modifiers)?;
    dispatch::send_input(page, focused, |page| {
        keyboard::key_event(page, down, &key.under(modifiers), modifiers)
    })?;
    Ok(())
}

/// Inserts text whole where the focus is.
pub fn insert(page: &mut Page, text: Text) -> Result<()> {
    let Text::Plain(plain) = text else { return type_text(page, text, None, Pace::FASTEST) };
    let Some(field) = take_focus(page, None, "keep", &[Keystroke::inserting(text)])? else {
        refuse!("nothing has the focus. Use fill() on the field.");
    };
    dispatch::send_input(page, Some(field), |page| keyboard::insert_text(page, plain))?;
    field::note_filled(page, field)?;
    Ok(())
}

pub fn set_focus(page: &mut Page, target: &Target, on: bool) -> Result<()> {
    let key = dispatch::with_action_target(page, target, |page, key| {
        page.js::<()>(key.document, "checkKeys", (key.node, false))?;
        permit::check_input(page, PolicyAction::Focus, key, Delivery::Direct)?;
        Ok(key)
    })?;
    if on {
        dispatch::send_input(page, Some(key), |page| {
            page.js::<()>(key.document, "focusOn", (key.node, "keep"))
        })?;
    } else if keyboard::focused_element(page)? == Some(key) {
        dispatch::send_input(page, Some(key), |page| {
            page.js::<()>(key.document, "blurFocused", NO_ARGS)
        })?;
    }
    Ok(())
}

/// Focuses the target if there is one, asks the guard, and gives the element that takes the
/// keys. With the `selection` "end" the target is to be typed into.
pub fn take_focus(
    page: &mut Page,
    target: Option<&Target>,
    selection: &str,
    strokes: &[Keystroke],
) -> Result<Option<Key>> {
    let Some(target) = target else {
        return documents::with_document(page, |page, _| Ok(check_keys_at_focus(page, strokes)?.0));
    };
    let types = selection == "end";
    dispatch::with_action_target(page, target, |page, key| {
        let key = if types { field::field_of(page, key, FieldKind::TYPED)?.key(key) } else { key };
        page.js::<()>(key.document, "checkKeys", (key.node, types))?;
        aim::require_frame_on_top(page, key)?;
        check_keys(page, key, strokes)?;
        page.js::<()>(key.document, "focusOn", (key.node, selection))?;
        Ok(Some(key))
    })
}

/// Gives the focused element, and whether the keys click anything.
fn check_keys_at_focus(page: &mut Page, strokes: &[Keystroke]) -> Attempt<(Option<Key>, bool)> {
    let (top, focused) = (documents::top_document(page)?, keyboard::focused_element(page)?);
    Ok((focused, check_keys(page, focused.unwrap_or(Key::new(top, 0)), strokes)?))
}

fn check_keys(page: &mut Page, key: Key, strokes: &[Keystroke]) -> Attempt<bool> {
    let mut clicks = false;
    for stroke in strokes {
        clicks |= permit::check_input(page, stroke.action(), key, Delivery::Keys(*stroke))?;
    }
    Ok(clicks)
}
