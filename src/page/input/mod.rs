//! Raw mouse and keyboard events, and what each tab has under the pointer and held down. The checks
//! and the waiting are in `action/`.

pub mod aim;
pub mod keyboard;
pub mod keys;
pub mod mouse;

use self::keys::KeyPress;
use self::mouse::{Button, Point};
use super::fault::{Attempt, Fault};
use super::targets::tab::Tab;
use crate::base::Secret;
use crate::cdp::input::DragData;
use crate::cdp::{SessionId, TargetId};
use crate::page::{Page, Tabs};
use crate::snapshot::Key;

/// What is typed or filled.
#[derive(Debug, Clone, Copy)]
pub enum Text<'a> {
    Plain(&'a str),
    Secret { name: &'a str, value: &'a Secret },
}

impl<'a> Text<'a> {
    pub(in crate::page) fn expose(self) -> &'a str {
        match self {
            Self::Plain(text) => text,
            Self::Secret { value, .. } => value.expose(),
        }
    }

    pub(in crate::page) fn secret_name(self) -> Option<&'a str> {
        match self {
            Self::Plain(_) => None,
            Self::Secret { name, .. } => Some(name),
        }
    }
}

/// What a script is holding down.
#[derive(Debug, Clone, Default)]
pub struct HeldInput {
    pub button: Option<Button>,
    pub modifiers: Vec<String>,
    /// The element that the button went down on.
    pub(in crate::page) pressed: Option<Key>,
}

/// One tab's mouse and keyboard.
#[derive(Default)]
pub struct InputState {
    pointer: Point,
    held: HeldInput,
    /// The HTML5 drag that Chrome has handed over to us.
    drag: Option<DragData>,
    /// The page has been sent `dragEnter` for that drag.
    drag_entered: bool,
}

impl InputState {
    pub fn pointer(&self) -> Point {
        self.pointer
    }

    pub fn held(&self) -> &HeldInput {
        &self.held
    }

    pub fn set_button(&mut self, button: Option<Button>, pressed: Option<Key>) {
        self.held.button = button;
        self.held.pressed = pressed;
    }

    /// Only modifiers are remembered, since no other key changes later input.
    pub fn set_key(&mut self, key: &KeyPress, down: bool) {
        self.held.modifiers.retain(|held| *held != key.key);
        if down && key.bit != 0 {
            self.held.modifiers.push(key.key.clone());
        }
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn begin_drag(&mut self, data: DragData) {
        self.drag = Some(data);
        self.drag_entered = false;
    }

    pub fn take_drag(&mut self) -> Option<DragData> {
        self.drag.take()
    }
}

/// The tab that takes input: the one in which the action began, even if a popup has become current.
fn input_tab_id(tabs: &Tabs) -> Option<&TargetId> {
    tabs.activity.tab().or(tabs.targets.current_id())
}

pub fn input_tab<'a>(page: &'a mut Page) -> Attempt<&'a mut Tab> {
    let id = input_tab_id(page.tabs).cloned().ok_or_else(Fault::gone)?;
    page.tabs.targets.tab_mut(&id).ok_or_else(Fault::gone)
}

pub fn input_state<'a>(page: &'a mut Page) -> Attempt<&'a mut InputState> {
    Ok(&mut input_tab(page)?.input)
}

/// Input is sent to the tab's own session, and Chrome routes it to the right frame.
pub fn input_session(page: &Page) -> Attempt<SessionId> {
    let tab = input_tab_id(page.tabs).and_then(|id| page.tabs.targets.tab(id));
    Ok(tab.ok_or_else(Fault::gone)?.session.clone())
}
