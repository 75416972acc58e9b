//! Key presses and typed text.

use super::fault::{Attempt, Fault};
use super::keys::{KeyPress, chord};
use super::world::NO_ARGS;
use super::{Page, Target, Text};
use crate::bail;
use crate::base::Result;
use crate::cdp::input::{DispatchKeyEvent, InsertText};
use crate::snapshot::{Key, NodeId};
use std::time::Duration;

impl Page<'_> {
    /// Presses a key or a chord, on the target or else wherever the focus is.
    pub fn press(&mut self, keys: &str, target: Option<&Target>) -> Result<()> {
        let chord = chord(keys)?;
        let focused = self.take_focus("press", target, "keep", None)?;
        self.act(focused, |page| page.press_chord(&chord)).map(drop)
    }

    /// Types key by key after what the field holds, with `pause` between the keys. A line break is Enter.
    pub fn type_text(
        &mut self,
        text: Text,
        target: Option<&Target>,
        mut pause: impl FnMut() -> Duration,
    ) -> Result<()> {
        let Some(field) = self.take_focus("type_text", target, "end", text.secret_name())? else {
            bail!(Refused, "Refused: nothing has the focus. Name the field: type_text(text, target).");
        };
        let secret = text.secret_name().is_some();
        let typed = text.expose().replace("\r\n", "\n");
        let mut sent = 0;
        let finished = self.act(Some(field), |page| {
            // Plain text may run on into the next box of a code; a secret must stay where it was allowed.
            if secret {
                page.confine_typing(field, secret)?;
            }
            for c in typed.chars() {
                if secret && page.focused_element()?.is_none_or(|now| now.document != field.document) {
                    bail!(Uncertain, "The focus left the frame while the secret was typed, so the rest was held back.");
                }
                sent += 1;
                page.type_char(c)?;
                page.sleep(pause())?;
            }
            page.js::<bool>(field.document, "endTyping", NO_ARGS)
        })?;
        if finished == Some(false) {
            bail!(
                Uncertain,
                "The page moved the focus while the secret was typed, so the rest was held back. Use fill() on each field."
            );
        }
        if sent < typed.chars().count() {
            bail!(
                Uncertain,
                "Only {sent} of {} characters were typed before the page navigated or opened a dialog.",
                typed.chars().count()
            );
        }
        self.note_filled(field).map(drop)
    }

    /// Focuses the target if there is one, asks the guard, and gives the element that takes the keys.
    pub(super) fn take_focus(
        &mut self,
        action: &'static str,
        target: Option<&Target>,
        selection: &str,
        secret: Option<&str>,
    ) -> Result<Option<Key>> {
        let Some(target) = target else {
            return self.reading(|page, top| {
                let focused = page.focused_element()?;
                page.permit(action, focused.unwrap_or(Key::new(top, 0)), secret)?;
                Ok(focused)
            });
        };
        self.prepare(target, |page, key| {
            let key = if action == "press" { key } else { page.field_of(key, &["text", "editor", "direct"])?.key(key) };
            page.js::<()>(key.document, "checkKeys", (key.node, action != "press"))?;
            page.require_frame_on_top(key)?;
            page.permit(action, key, secret)?;
            page.js::<()>(key.document, "focusOn", (key.node, selection))?;
            Ok(Some(key))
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

    /// Inserts text whole, between key events, as an input method does: pages that listen for keys notice it.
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

fn event_for<'a>(down: bool, key: &'a KeyPress, modifiers: u8, commands: &'a [&'a str]) -> DispatchKeyEvent<'a> {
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
