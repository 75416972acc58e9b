//! Scrolling a box that has no scroll bar of the browser's, and answers only the wheel.

use super::dispatch;
use super::scroll::Scroll;
use crate::base::Result;
use crate::cdp::input::DispatchMouseEvent;
use crate::page::fault::{Attempt, optional};
use crate::page::input::aim::{self, AimOptions};
use crate::page::input::mouse::{self, MouseState, Point};
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, input};
use crate::snapshot::{Key, NodeId};
use serde::Deserialize;

/// Some boxes move only so far for one turn of the wheel.
const MOST_TURNS: usize = 100;

#[derive(Deserialize)]
struct WheelBox {
    id: NodeId,
    width: f64,
    height: f64,
    /// The length of its content.
    range: f64,
}

/// Says whether there was such a box, and the wheel moved it.
pub fn scroll_by_wheel(page: &mut Page, key: Key, how: Option<Scroll>) -> Result<bool> {
    let axis = match how {
        Some(Scroll::Pixels { y: 0.0, .. } | Scroll::Screens { y: 0.0, .. }) => "x",
        _ => "y",
    };
    let found = optional(page.js::<Option<WheelBox>>(key.document, "wheelBox", (key.node, axis)))?;
    let Some(found) = found.flatten() else { return Ok(false) };
    // With no distance, what lies in such a box is to be brought into view.
    if how.is_none() && key.node != 0 && key.node != found.id {
        return Ok(false);
    }
    let key = Key::new(key.document, found.id);
    let anywhere = AimOptions { force: true, ..AimOptions::default() };
    let Some(aim) = optional(aim::aim_at(page, key, anywhere))? else { return Ok(false) };
    let moved = dispatch::send_input(page, Some(key), |page| {
        mouse::send_mouse(page, "mouseMoved", aim.point, MouseState::default())?;
        let start: String = page.js(key.document, "wheelPosition", NO_ARGS)?;
        let mut position = start.clone();
        for (delta, times) in turns(how, &found) {
            for _ in 0..times {
                let now = turn_wheel(page, key, aim.point, delta)?;
                if now == position {
                    break;
                }
                position = now;
            }
        }
        Ok(position != start)
    })?;
    Ok(moved != Some(false))
}

/// Each turn of the wheel, and how often it is repeated while it moves the box.
fn turns(how: Option<Scroll>, found: &WheelBox) -> Vec<(Point, usize)> {
    let down = |y| Point { x: 0.0, y };
    match how.unwrap_or(Scroll::Screens { x: 0.0, y: 1.0 }) {
        Scroll::Pixels { x, y } => vec![(Point { x, y }, 1)],
        Scroll::Screens { x, y } => {
            vec![(Point { x: x * found.width * 0.9, y: y * found.height * 0.9 }, 1)]
        }
        Scroll::Place { to } if to >= found.range => vec![(down(found.range), MOST_TURNS)],
        Scroll::Place { to } => vec![(down(-found.range), MOST_TURNS), (down(to), 1)],
    }
}

/// Gives where the box's content then lies.
fn turn_wheel(page: &mut Page, key: Key, at: Point, delta: Point) -> Attempt<String> {
    let session = input::input_session(page)?;
    let event = mouse::mouse_event("mouseWheel", at, MouseState::default());
    page.call(&session, &DispatchMouseEvent { delta_x: delta.x, delta_y: delta.y, ..event })?;
    page.js(key.document, "wheelPosition", NO_ARGS)
}
