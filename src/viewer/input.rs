//! Passes a person's input to the tab. It never waits long for the page, which may be busy or
//! asking a question.

use super::messages::{Input, MouseAction};
use crate::base::{Budget, after};
use crate::cdp::input::{DispatchKeyEvent, DispatchMouseEvent, ImeSetComposition, InsertText};
use crate::cdp::page::{Close, GetNavigationHistory, HandleDialog, NavigateToHistoryEntry};
use crate::cdp::{Incoming, Link, Method, SessionId};
use crate::page::{ViewState, shortcut_command};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(5);

pub struct ViewerInput {
    link: Link,
    /// The method and id of the input that went last.
    last: Option<(&'static str, u64)>,
}

impl ViewerInput {
    pub fn new(link: Link) -> Self {
        Self { link, last: None }
    }

    pub fn perform(&mut self, scene: &ViewState, input: &Input) {
        let Some(tab) = &scene.tab else { return };
        match *input {
            Input::Dialog { accept, ref text } => {
                if let Some((asking, _)) = &scene.dialog {
                    self.link.notify(Some(asking), &HandleDialog { accept, prompt_text: text });
                }
            }
            Input::Mouse { action, x, y, button, buttons, clicks, modifiers } => {
                let (r#type, button) = match (action, button) {
                    (MouseAction::Move, _) => {
                        ("mouseMoved", if buttons & 1 == 0 { "none" } else { "left" })
                    }
                    (MouseAction::Down, _) => ("mousePressed", button_name(button)),
                    (MouseAction::Up, _) => ("mouseReleased", button_name(button)),
                };
                let event = DispatchMouseEvent {
                    r#type,
                    button,
                    buttons,
                    click_count: clicks,
                    ..wheel(x, y, modifiers)
                };
                self.send(tab, &event);
            }
            Input::Wheel { x, y, dx, dy, modifiers } => {
                self.send(
                    tab,
                    &DispatchMouseEvent { delta_x: dx, delta_y: dy, ..wheel(x, y, modifiers) },
                );
            }
            Input::Key { down, ref key, ref code, number, ref text, modifiers } => {
                let r#type = match (down, text.is_empty()) {
                    (false, _) => "keyUp",
                    (true, true) => "rawKeyDown",
                    (true, false) => "keyDown",
                };
                let command = if down { shortcut_command(modifiers, key) } else { None };
                let (commands, windows_virtual_key_code) = (command.as_slice(), number);
                let event = DispatchKeyEvent {
                    r#type,
                    modifiers,
                    key,
                    code,
                    text,
                    windows_virtual_key_code,
                    commands,
                };
                self.send(tab, &event);
            }
            Input::Composing { ref text } => {
                let end = text.encode_utf16().count();
                self.send(
                    tab,
                    &ImeSetComposition { text, selection_start: end, selection_end: end },
                );
            }
            Input::Text { ref text } => self.send(tab, &InsertText { text }),
            Input::Back => {
                self.last = None;
                go_back(&mut self.link, tab, scene.is_popup);
            }
        }
    }

    /// Mouse, keys and text each take a way of their own through Chrome, so one kind has to wait
    /// for another.
    fn send<M: Method>(&mut self, tab: &SessionId, input: &M) {
        if let Some((method, id)) = self.last {
            let until = after(if method == M::NAME { Duration::ZERO } else { PATIENCE });
            while self
                .link
                .next(until)
                .is_some_and(|it| !matches!(it, Incoming::Reply(reply) if reply.id() == id))
            {
            }
            self.link.forget(id);
        }
        self.last = Some((M::NAME, self.link.send(Some(tab), input).id()));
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
    let Ok(history) = link.call(Some(tab), &GetNavigationHistory {}, &Budget::new(PATIENCE)) else {
        return;
    };
    let before = usize::try_from(history.current_index - 1)
        .ok()
        .and_then(|index| history.entries.get(index));
    match before.filter(|entry| entry.url != "about:blank") {
        Some(entry) => link.notify(Some(tab), &NavigateToHistoryEntry { entry_id: entry.id }),
        None if is_popup => link.notify(Some(tab), &Close {}),
        None => {}
    }
}
