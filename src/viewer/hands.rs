//! Passes a person's input to the tab. Nothing waits for the page, which may be busy or asking a question.

use super::messages::{Input, MouseAction};
use crate::base::Budget;
use crate::cdp::input::{DispatchKeyEvent, DispatchMouseEvent, ImeSetComposition, InsertText};
use crate::cdp::page::{Close, GetNavigationHistory, HandleDialog, NavigateToHistoryEntry};
use crate::cdp::{Link, SessionId};
use crate::page::{Scene, shortcut_command};
use std::time::Duration;

const HISTORY_PATIENCE: Duration = Duration::from_secs(5);

pub fn perform(link: &mut Link, scene: &Scene, input: &Input) {
    let Some(tab) = &scene.tab else { return };
    match *input {
        Input::Dialog { accept, ref text } => {
            if let Some((asking, _)) = &scene.dialog {
                link.notify(Some(asking), &HandleDialog { accept, prompt_text: text });
            }
        }
        Input::Mouse { action, x, y, button, buttons, clicks, modifiers } => {
            let (r#type, button) = match (action, button) {
                (MouseAction::Move, _) => ("mouseMoved", if buttons & 1 == 0 { "none" } else { "left" }),
                (MouseAction::Down, _) => ("mousePressed", button_name(button)),
                (MouseAction::Up, _) => ("mouseReleased", button_name(button)),
            };
            let event = DispatchMouseEvent { r#type, button, buttons, click_count: clicks, ..wheel(x, y, modifiers) };
            link.notify(Some(tab), &event);
        }
        Input::Wheel { x, y, dx, dy, modifiers } => {
            link.notify(Some(tab), &DispatchMouseEvent { delta_x: dx, delta_y: dy, ..wheel(x, y, modifiers) });
        }
        Input::Key { down, ref key, ref code, number, ref text, modifiers } => {
            let r#type = match (down, text.is_empty()) {
                (false, _) => "keyUp",
                (true, true) => "rawKeyDown",
                (true, false) => "keyDown",
            };
            let command = shortcut_command(modifiers, key).filter(|_| down);
            let (commands, windows_virtual_key_code) = (command.as_slice(), number);
            let event = DispatchKeyEvent { r#type, modifiers, key, code, text, windows_virtual_key_code, commands };
            link.notify(Some(tab), &event);
        }
        Input::Composing { ref text } => {
            let end = text.encode_utf16().count();
            link.notify(Some(tab), &ImeSetComposition { text, selection_start: end, selection_end: end });
        }
        Input::Text { ref text } => link.notify(Some(tab), &InsertText { text }),
        Input::Back => go_back(link, tab, scene.is_popup),
    }
}

fn wheel(x: f64, y: f64, modifiers: u8) -> DispatchMouseEvent {
    let r#type = "mouseWheel";
    DispatchMouseEvent {
        r#type,
        x,
        y,
        modifiers,
        button: "none",
        buttons: 0,
        click_count: 0,
        delta_x: 0.0,
        delta_y: 0.0,
    }
}

fn button_name(number: u8) -> &'static str {
    ["left", "middle", "right"].get(usize::from(number)).unwrap_or(&"none")
}

/// From a popup's first page, back is to the tab that opened it.
fn go_back(link: &mut Link, tab: &SessionId, is_popup: bool) {
    let Ok(history) = link.call(Some(tab), &GetNavigationHistory {}, &Budget::new(HISTORY_PATIENCE)) else { return };
    let before = usize::try_from(history.current_index - 1).ok().and_then(|index| history.entries.get(index));
    match before.filter(|entry| entry.url != "about:blank") {
        Some(entry) => link.notify(Some(tab), &NavigateToHistoryEntry { entry_id: entry.id }),
        None if is_popup => link.notify(Some(tab), &Close {}),
        None => {}
    }
}
