//! Mouse input at a position, as Playwright's `page.mouse` sends it. There is no target to check.

use super::dispatch;
use crate::base::Result;
use crate::cdp::input::{DispatchMouseEvent, SetInterceptDrags};
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::guard::permit::{self, Delivery};
use crate::page::input::mouse::{self, Button, MouseState, Point, mouse_event};
use crate::page::input::{self, aim, keys};
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::targets::switch;
use crate::refuse;
use crate::snapshot::{DocumentId, Key};
use crate::store::Action as PolicyAction;

#[derive(Debug, Clone, Copy)]
pub enum Gesture {
    Move { to: Point, steps: u32 },
    Down(Button),
    Up(Button),
    Click { at: Point, button: Button, count: u32 },
    Wheel(Point),
}

pub fn perform_gesture(page: &mut Page, gesture: Gesture) -> Result<()> {
    switch::current_tab(page)?;
    let state = input::input_state(page)?;
    let held = state.held().clone();
    let at = match gesture {
        Gesture::Move { to, .. } => to,
        Gesture::Click { at, .. } => at,
        Gesture::Down(_) | Gesture::Up(_) | Gesture::Wheel(_) => state.pointer(),
    };
    let modifiers = keys::modifiers(&held.modifiers)?;
    let under = documents::with_document(page, |page, top| {
        check_gesture(page, gesture, top, at, held.pressed)
    })?;
    match gesture {
        Gesture::Down(button) => input::input_state(page)?.set_button(Some(button), Some(under)),
        Gesture::Up(_) | Gesture::Click { .. } => input::input_state(page)?.set_button(None, None),
        Gesture::Move { .. } | Gesture::Wheel(_) => {}
    }
    let moving = MouseState { held: held.button, modifiers, clicks: 0 };
    dispatch::send_input(page, Some(under), |page| send_gesture(page, gesture, under, at, moving))?;
    Ok(())
}

/// Asks the guard, and gives the element under the pointer. `pressed` is where the button went
/// down.
fn check_gesture(
    page: &mut Page,
    gesture: Gesture,
    top: DocumentId,
    at: Point,
    pressed: Option<Key>,
) -> Attempt<Key> {
    let document = Key::new(top, 0);
    let key = aim::control_at(page, document, at)?;
    if key == document && matches!(gesture, Gesture::Click { .. } | Gesture::Down(_)) {
        refuse!(
            "({}, {}) is outside the view. Scroll there first, or click an element.",
            at.x,
            at.y
        );
    }
    let (action, delivery) = match gesture {
        Gesture::Move { .. } => (PolicyAction::Hover, Delivery::Direct),
        Gesture::Wheel(_) => (PolicyAction::Scroll, Delivery::Direct),
        // The click was allowed when the button went down.
        Gesture::Up(_) if pressed == Some(key) => (PolicyAction::Hover, Delivery::Direct),
        Gesture::Up(_) | Gesture::Down(_) | Gesture::Click { .. } => {
            (PolicyAction::Click, Delivery::Pointer(at))
        }
    };
    permit::check_input(page, action, key, delivery)?;
    Ok(key)
}

fn send_gesture(
    page: &mut Page,
    gesture: Gesture,
    under: Key,
    at: Point,
    moving: MouseState,
) -> Attempt<()> {
    let session = input::input_session(page)?;
    let pressing = |button, clicks| MouseState { held: Some(button), clicks, ..moving };
    match gesture {
        Gesture::Move { to, steps } => {
            let from = input::input_state(page)?.pointer();
            for step in 1..=steps {
                mouse::drag_over(
                    page,
                    from.towards(to, f64::from(step) / f64::from(steps)),
                    moving,
                )?;
            }
        }
        Gesture::Down(button) => {
            input::input_state(page)?.take_drag();
            page.call(&session, &SetInterceptDrags { enabled: true })?;
            mouse::send_mouse(page, "mousePressed", at, pressing(button, 1))?;
        }
        Gesture::Up(button) => {
            page.tabs.link.notify(Some(&session), &SetInterceptDrags { enabled: false });
            if let Some(data) = input::input_state(page)?.take_drag() {
                mouse::drag_event(page, "dragOver", at, &data)?;
                mouse::drag_event(page, "drop", at, &data)?;
            } else {
                mouse::send_mouse(page, "mouseReleased", at, pressing(button, 1))?;
            }
        }
        Gesture::Click { button, count, .. } => {
            mouse::send_mouse(page, "mouseMoved", at, moving)?;
            for clicks in 1..=count {
                if clicks > 1 && page.guard.has_input_rules() {
                    permit::spend_grant(page);
                    permit::until_permitted(page, |page| {
                        permit::check_input(page, PolicyAction::Click, under, Delivery::Pointer(at))
                    })?;
                }
                // The button comes up again even if the press was cut short.
                let pressed = mouse::send_mouse(page, "mousePressed", at, pressing(button, clicks));
                let released =
                    mouse::send_mouse(page, "mouseReleased", at, pressing(button, clicks));
                pressed.and(released)?;
            }
        }
        Gesture::Wheel(Point { x, y }) => {
            let wheel = mouse_event("mouseWheel", at, moving);
            page.call(&session, &DispatchMouseEvent { delta_x: x, delta_y: y, ..wheel })?;
            // The compositor scrolls first, and tells the page a frame later.
            for _ in 0..2 {
                page.js::<()>(under.document, "nextFrame", NO_ARGS)?;
            }
        }
    }
    Ok(())
}
