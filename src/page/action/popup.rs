//! Opening and closing the popup of a picker or a date field.

use super::click::ClickOptions;
use super::{click, dispatch, field};
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::optional;
use crate::page::input::keyboard;
use crate::page::input::keys::chord;
use crate::page::input::mouse::Point;
use crate::page::runtime::operations::NO_ARGS;
use crate::snapshot::{Key, NodeId};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PopupState {
    pub shown: bool,
    /// The control says that it is open, whether or not anything is on show.
    expanded: bool,
    in_dialog: bool,
    /// The popup's OK or Apply button.
    pub confirm: Option<NodeId>,
}

/// A bare part of a control's box.
#[derive(Deserialize)]
struct Opening {
    id: NodeId,
    position: Option<Point>,
}

#[derive(Clone, Copy, PartialEq)]
enum WayToClose {
    Escape,
    PressOutside,
    Blur,
    Click,
}

pub fn popup_state(page: &mut Page, control: Key) -> Result<PopupState> {
    Ok(field::look(page, control, "popupState", [control.node])?.unwrap_or_default())
}

pub fn click_to_open(page: &mut Page, control: Key) -> Result<()> {
    let Opening { id, position } = page.js(control.document, "openingPoint", [control.node])?;
    click::click_with(
        page,
        Key::new(control.document, id),
        &ClickOptions { position, ..ClickOptions::default() },
    )
}

/// With Alt, the arrow opens a list without moving in it.
pub fn press_to_open(page: &mut Page, control: Key) -> Result<()> {
    dispatch::send_input(page, Some(control), |page| {
        if page.js::<()>(control.document, "focusOn", (control.node, "keep")).is_err() {
            return Ok(());
        }
        keyboard::press_chord(page, &chord("Alt+ArrowDown")?)
    })?;
    Ok(())
}

/// Tries one way after another while the popup is open. Inside a dialog Escape comes last,
/// because it often closes the dialog too.
pub fn close_popup(page: &mut Page, control: Key) -> Result<()> {
    use WayToClose::{Blur, Click, Escape, PressOutside};
    let mut state = popup_state(page, control)?;
    let ways = if state.in_dialog {
        [PressOutside, Blur, Click, Escape]
    } else {
        [Escape, PressOutside, Blur, Click]
    };
    for (tried, way) in ways.into_iter().enumerate() {
        if !(state.shown || (state.expanded && tried == 0)) {
            break;
        }
        close_by(page, control, way)?;
        state = popup_state(page, control)?;
    }
    Ok(())
}

fn close_by(page: &mut Page, control: Key, way: WayToClose) -> Result<()> {
    let document = control.document;
    match way {
        WayToClose::Escape => {
            dispatch::send_input(page, Some(control), |page| field::press_key(page, "Escape"))?
        }
        WayToClose::PressOutside => dispatch::send_input(page, Some(control), |page| {
            page.js(document, "pressOutside", [control.node])
        })?,
        WayToClose::Blur => dispatch::send_input(page, Some(control), |page| {
            page.js(document, "blurFocused", NO_ARGS)
        })?,
        WayToClose::Click => {
            let Opening { id, position } = page.js(document, "openingPoint", [control.node])?;
            let click = ClickOptions { position, ..ClickOptions::default() };
            // A popup with a backdrop covers its control.
            optional(click::click_on(page, Key::new(document, id), &click))?
        }
    };
    Ok(())
}

/// Clicks the OK or Apply button of a popup that is still open.
pub fn confirm_popup(page: &mut Page, control: Key) -> Result<()> {
    match popup_state(page, control)?.confirm {
        Some(button) => click::click_when_ready(page, Key::new(control.document, button)),
        None => Ok(()),
    }
}
