//! Passes a person's input to the tab. It never waits long for the page, which may be busy or
//! asking a question.

use super::element::Element;
use super::messages::{File, Input, MouseAction, Problem, ToPerson};
use super::tab_link::TabLink;
use crate::cdp::input::{DispatchKeyEvent, DispatchMouseEvent, ImeSetComposition, InsertText};
use crate::cdp::page::{Close, GetNavigationHistory, HandleDialog, NavigateToHistoryEntry};
use crate::cdp::{Link, SessionId};
use crate::page::{ViewState, shortcut_command};
use crate::session::Share;
use serde::Deserialize;
use serde_json::value::RawValue;

const ESCAPE: DispatchKeyEvent = DispatchKeyEvent {
    r#type: "rawKeyDown",
    modifiers: 0,
    key: "Escape",
    code: "Escape",
    text: "",
    windows_virtual_key_code: 27,
    commands: &[],
};

pub struct ViewerInput<'a> {
    link: TabLink<'a>,
    share: &'a Share,
    /// The field whose picker the person was last shown.
    picking: Option<Element>,
}

/// What the `look` operation says.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sight {
    has_open_popup: bool,
    field: Option<Box<RawValue>>,
    is_pressed_text_field: bool,
    suggestions: Vec<String>,
}

impl<'a> ViewerInput<'a> {
    pub fn new(link: Link, share: &'a Share) -> Self {
        Self { link: TabLink::new(link, share), share, picking: None }
    }

    /// Returns once the page has taken all input so far.
    pub fn finish(&mut self) {
        self.link.finish_input();
    }

    /// Closes what Chrome has opened outside the page, and gives what to show in its place.
    pub fn look(&mut self, has_clicked: bool) -> Option<ToPerson<'static>> {
        let scene = self.scene();
        let focused = Element::focused(&mut self.link, &scene)?;
        let opened = focused.open_field_nearby(&mut self.link, &scene.channel);
        let given = (has_clicked, opened.is_some());
        let element = opened.unwrap_or(focused);
        let sight: Sight = element.call(&mut self.link, "look", &given)?;
        if sight.has_open_popup {
            // The popup takes this key, so the page does not see it.
            self.link.send_input(scene.tab.as_ref()?, &ESCAPE);
        }
        let Some(field) = sight.field else {
            let suggestions = sight.suggestions;
            return sight.is_pressed_text_field.then_some(ToPerson::TextField { suggestions });
        };
        self.picking = Some(element);
        Some(ToPerson::Picker { field })
    }

    pub fn reveal_field(&mut self) {
        let scene = self.scene();
        if let Some(focused) = Element::focused(&mut self.link, &scene) {
            focused.call::<bool>(&mut self.link, "reveal", &());
        }
    }

    pub fn copy(&mut self, or_all: bool) -> String {
        let scene = self.scene();
        let focused = Element::focused(&mut self.link, &scene);
        focused.and_then(|it| it.call(&mut self.link, "copy", &or_all)).unwrap_or_default()
    }

    pub fn perform(&mut self, input: &Input) -> Result<(), Problem> {
        let scene = &self.scene();
        let Some(tab) = &scene.tab else { return Ok(()) };
        match *input {
            Input::Login { id, ref typed } => {
                let answer = crate::page::ChallengeAnswer { id, typed: typed.clone() };
                self.share.change(|state| state.challenge_answer = Some(answer));
            }
            Input::Dialog { accept, ref text } => {
                if let Some((asking, _)) = &scene.dialog {
                    self.link.notify(asking, &HandleDialog { accept, prompt_text: text });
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
                self.link.send_input(tab, &event);
            }
            Input::Wheel { x, y, dx, dy, modifiers } => {
                self.link.send_input(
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
                self.link.send_input(tab, &event);
            }
            Input::Composing { ref text } => {
                let end = text.encode_utf16().count();
                self.link.send_input(
                    tab,
                    &ImeSetComposition { text, selection_start: end, selection_end: end },
                );
            }
            Input::Text { ref text } => self.link.send_input(tab, &InsertText { text }),
            Input::Paste { ref text } => self.paste(scene, tab, text)?,
            Input::Pick { ref value } => {
                let field = self.picking.take();
                let is_set = field.and_then(|field| field.call(&mut self.link, "pick", value));
                self.require(is_set)?;
            }
            Input::Files(ref files) => self.give_files(files)?,
            Input::Back => go_back(&mut self.link, tab, scene.is_popup),
        }
        Ok(())
    }

    fn scene(&self) -> ViewState {
        self.share.state().scene.clone()
    }

    /// The browser's own clipboard is left alone: other sessions and its owner share it, and the
    /// text is often a password.
    fn paste(&mut self, scene: &ViewState, tab: &SessionId, text: &str) -> Result<(), Problem> {
        let is_handled = match Element::focused(&mut self.link, scene) {
            Some(focused) => focused.call(&mut self.link, "paste", &text),
            None => Some(false),
        };
        match is_handled {
            Some(false) => {
                self.link.send_input(tab, &InsertText { text });
                Ok(())
            }
            _ => self.require(is_handled),
        }
    }

    fn give_files(&mut self, files: &[File]) -> Result<(), Problem> {
        let request = self.share.change(|state| state.file_request.take());
        let input = request.and_then(|request| Element::of_chooser(&mut self.link, &request));
        let is_given = input.and_then(|input| input.call(&mut self.link, "giveFiles", &files));
        if files.is_empty() { Ok(()) } else { self.require(is_given) }
    }

    /// A page that asks a question or moves on in answer has taken the input, but gives no reply.
    fn require(&self, is_taken: Option<bool>) -> Result<(), Problem> {
        if is_taken.unwrap_or_else(|| self.link.is_page_held()) {
            Ok(())
        } else {
            Err(Problem::NotTaken)
        }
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
fn go_back(link: &mut TabLink, tab: &SessionId, is_popup: bool) {
    let Some(history) = link.ask_browser(tab, &GetNavigationHistory {}) else { return };
    let before = usize::try_from(history.current_index - 1)
        .ok()
        .and_then(|index| history.entries.get(index));
    match before.filter(|entry| entry.url != "about:blank") {
        Some(entry) => link.notify(tab, &NavigateToHistoryEntry { entry_id: entry.id }),
        None if is_popup => link.notify(tab, &Close {}),
        None => {}
    }
}
