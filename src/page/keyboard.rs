//! Key presses and typed text.

use super::fault::{Attempt, Fault};
use super::keys::{KeyPress, chord};
use super::permit::{Means, Stroke};
use super::world::NO_ARGS;
use super::{Page, Target, Text};
use crate::base::Result;
use crate::cdp::input::{DispatchKeyEvent, InsertText};
use crate::snapshot::{Key, NodeId};
use crate::{bail, refuse};
use std::time::Duration;

impl Page<'_> {
    /// Presses a key or a chord, on the target or else wherever the focus is.
    pub fn press(&mut self, keys: &str, target: Option<&Target>) -> Result<()> {
        let chord = chord(keys)?;
        let modifiers = chord.iter().fold(0, |all, key| all | key.bit);
        // The first of them may move the focus, and the second would then go where nobody has
        // looked.
        if self.guard.has_input_rules() && chord.iter().filter(|key| key.bit == 0).count() > 1 {
            refuse!(
                "under this policy a chord is modifiers and one key. Press the keys one \
                 by one."
            );
        }
        let key = chord.iter().find(|key| key.bit == 0);
        let stroke = key.map(|key| Stroke::pressing(key, modifiers)).unwrap_or_default();
        let focused = self.take_focus(target, "keep", &[stroke])?;
        self.act(focused, |page| page.press_chord(&chord)).map(drop)
    }

    /// Types key by key after what the field holds, with `pause` between the keys. A line break is
    /// Enter.
    pub fn type_text(
        &mut self,
        text: Text,
        target: Option<&Target>,
        mut pause: impl FnMut() -> Duration,
    ) -> Result<()> {
        let has_rules = self.guard.has_input_rules();
        // What can be foreseen is asked for first, so that a refusal leaves the field as it was.
        let mut in_field = text.expose().chars().take_while(|c| *c != '\t');
        let first = in_field.clone().find(|c| !matches!(c, '\n' | '\r')).unwrap_or('x');
        let enter = (has_rules && in_field.any(|c| c == '\n')).then_some('\n');
        let strokes: Vec<_> =
            [first].into_iter().chain(enter).map(|c| Stroke::typing(c, text)).collect();
        let Some(field) = self.take_focus(target, "end", &strokes)? else {
            refuse!("nothing has the focus. Name the field: type_text(text, target).");
        };
        let secret = text.secret_name().is_some();
        let typed = text.expose().replace("\r\n", "\n");
        let mut sent = 0;
        let finished = self.act(Some(field), |page| {
            // Plain text may run on into the next box of a code; a secret must stay where it was
            // allowed.
            if secret {
                page.confine_typing(field, secret)?;
            }
            for c in typed.chars() {
                if secret
                    && page.focused_element()?.is_none_or(|now| now.document != field.document)
                {
                    bail!(
                        Uncertain,
                        "The focus left the frame while the secret was typed, so the rest was \
                         held back."
                    );
                }
                let stroke = Stroke::typing(c, text);
                let clicks = has_rules
                    && c != '\t'
                    && page.until_cleared(|page| page.permit_at_focus(&[stroke]))?.1;
                sent += 1;
                page.type_char(c)?;
                if clicks || matches!(c, '\n' | '\t') {
                    page.spend_clearance();
                }
                page.sleep(pause())?;
            }
            page.js::<bool>(field.document, "endTyping", NO_ARGS)
        })?;
        if finished == Some(false) {
            bail!(
                Uncertain,
                "The page moved the focus while the secret was typed, so the rest was held back. \
                 Use fill() on each field."
            );
        }
        if sent < typed.chars().count() {
            bail!(
                Uncertain,
                "Only {sent} of {} characters were typed before the page navigated or opened a \
                 dialog.",
                typed.chars().count()
            );
        }
        self.note_filled(field).map(drop)
    }

    /// Focuses the target if there is one, asks the guard, and gives the element that takes the
    /// keys. With the `selection` "end" the target is to be typed into.
    pub(super) fn take_focus(
        &mut self,
        target: Option<&Target>,
        selection: &str,
        strokes: &[Stroke],
    ) -> Result<Option<Key>> {
        let Some(target) = target else {
            return self.reading(|page, _| Ok(page.permit_at_focus(strokes)?.0));
        };
        let types = selection == "end";
        self.prepare(target, |page, key| {
            let key = if types {
                page.field_of(key, &["text", "editor", "direct"])?.key(key)
            } else {
                key
            };
            page.js::<()>(key.document, "checkKeys", (key.node, types))?;
            page.require_frame_on_top(key)?;
            page.permit_keys(key, strokes)?;
            page.js::<()>(key.document, "focusOn", (key.node, selection))?;
            Ok(Some(key))
        })
    }

    /// Gives the focused element, and whether the keys click anything.
    fn permit_at_focus(&mut self, strokes: &[Stroke]) -> Attempt<(Option<Key>, bool)> {
        let (top, focused) = (self.top_document()?, self.focused_element()?);
        Ok((focused, self.permit_keys(focused.unwrap_or(Key::new(top, 0)), strokes)?))
    }

    fn permit_keys(&mut self, key: Key, strokes: &[Stroke]) -> Attempt<bool> {
        strokes.iter().try_fold(false, |any, stroke| {
            Ok(self.permit(stroke.action(), key, Means::Keys(*stroke))? || any)
        })
    }

    /// Through frames, down to the element itself.
    pub(super) fn focused_element(&mut self) -> Attempt<Option<Key>> {
        let mut document = self.top_document()?;
        loop {
            let Some(node) = self.js::<Option<NodeId>>(document, "focusHolder", NO_ARGS)? else {
                return self.owner_of(document).map(|owner| owner.map(|_| Key::new(document, 0)));
            };
            match self.document_inside(Key::new(document, node))? {
                Some(inner) => document = inner,
                None => return Ok(Some(Key::new(document, node))),
            }
        }
    }

    fn type_char(&mut self, c: char) -> Attempt<()> {
        match c {
            '\n' | '\t' => self.press_chord(&[KeyPress::named(&c.to_string())?]),
            ' '..='~' => self.press_chord(&[KeyPress::of_char(c)]),
            _ => self.insert_text(&c.to_string()),
        }
    }

    /// Inserts text whole, between key events, as an input method does: pages that listen for keys
    /// notice it.
    pub(super) fn insert_text(&mut self, text: &str) -> Attempt<()> {
        let session = self.input_session()?;
        let key = KeyPress::unidentified();
        self.key_event(true, &key, 0)?;
        self.call(&session, &InsertText { text })?;
        self.key_event(false, &key, 0)
    }

    /// Every key that went down comes up again, whatever the page does in between.
    pub(super) fn press_chord(&mut self, chord: &[KeyPress]) -> Attempt<()> {
        self.check_alive()?;
        let (mut modifiers, mut held, mut outcome) = (0, Vec::new(), Ok(()));
        for key in chord {
            if outcome.is_ok() {
                modifiers |= key.bit;
                held.push(key.clone().under(modifiers));
                outcome = self.key_event(true, &held[held.len() - 1], modifiers);
            }
        }
        for key in held.iter().rev() {
            modifiers &= !key.bit;
            outcome = match outcome {
                Ok(()) => self.key_event(false, key, modifiers),
                cut_short => self.notify_key_up(key, modifiers).and(cut_short),
            };
        }
        outcome
    }

    pub(super) fn key_event(&mut self, down: bool, key: &KeyPress, modifiers: u8) -> Attempt<()> {
        let session = self.input_session()?;
        let commands = key.editing_command(modifiers).filter(|_| down);
        self.call(&session, &event_for(down, key, modifiers, commands.as_slice())).map(drop)
    }

    fn notify_key_up(&mut self, key: &KeyPress, modifiers: u8) -> Result<(), Fault> {
        self.tabs.link.notify(Some(&self.input_session()?), &event_for(false, key, modifiers, &[]));
        Ok(())
    }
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
