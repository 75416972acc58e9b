//! Dragging one element onto another.

use super::click::{AfterPress, PressOutcome};
use super::dispatch;
use crate::bail;
use crate::base::{Result, after};
use crate::cdp::input::{DispatchDragEvent, SetInterceptDrags};
use crate::page::fault::Attempt;
use crate::page::guard::permit::{self, Delivery};
use crate::page::input;
use crate::page::input::aim::{self, Aim, AimOptions};
use crate::page::input::mouse::{self, Button, MouseState, Point};
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::runtime::calls;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, Tabs};
use crate::snapshot::Key;
use crate::store::Action as PolicyAction;
use std::time::{Duration, Instant};

/// Some lists drag only what has been held still for a while.
const LONGEST_HOLD: Duration = Duration::from_millis(1100);

/// Drags with the pointer. If the page answers with an HTML5 drag, that is carried through
/// instead.
pub fn drag(page: &mut Page, source: &Target, destination: &Target) -> Result<()> {
    let anywhere = AimOptions { force: true, ..AimOptions::default() };
    let end = locate::with_target(page, destination, MatchRule::Only, |page, key| {
        aim::aim_at(page, key, anywhere)?;
        Ok(key)
    })?;
    let options = AimOptions { needs_enabled: true, ..AimOptions::default() };
    let start = dispatch::with_action_target(page, source, |page, key| {
        let aim = aim::aim_at(page, key, options)?;
        // A drag that ends where it began is a click.
        permit::check_input(page, PolicyAction::Drag, key, Delivery::Pointer(aim.point))?;
        aim::approach(page, aim, options, 1)?;
        Ok(aim)
    })?;
    let session = input::input_session(page)?;
    let held = MouseState { held: Some(Button::Left), modifiers: 0, clicks: 1 };
    input::input_state(page)?.take_drag();
    page.call(&session, &SetInterceptDrags { enabled: true })?;
    let mut arrived = false;
    let finished = dispatch::send_input(page, Some(start.key), |page| {
        let carried = drag_and_drop(page, start, end, held, &mut arrived);
        if carried.is_err()
            && let Ok(state) = input::input_state(page)
        {
            let Point { x, y } = state.pointer();
            if let Some(data) = &state.take_drag() {
                let cancel = DispatchDragEvent { r#type: "dragCancel", x, y, data };
                page.tabs.link.notify(Some(&session), &cancel);
            }
            mouse::release_button(page, held);
        }
        carried
    });
    page.tabs.link.notify(Some(&session), &SetInterceptDrags { enabled: false });
    match finished? {
        Some(false) => {
            bail!(Failed, "{destination} did not accept the drop, so the drag was cancelled.")
        }
        None if !arrived => {
            bail!(
                Uncertain,
                "The page navigated or opened a dialog before the drag reached {destination}."
            )
        }
        _ => Ok(()),
    }
}

/// Says whether the destination took the drop, as far as that can be told.
fn drag_and_drop(
    page: &mut Page,
    start: Aim,
    end: Key,
    held: MouseState,
    arrived: &mut bool,
) -> Attempt<bool> {
    /// The end of the way, in pixels before the goal. Sortable lists swap items as they are
    /// passed, so the rest is not walked; and they swap only once the pointer is beyond an
    /// item's middle.
    const LAST_STEPS: [f64; 6] = [4.0, 2.0, -1.0, -3.0, 0.0, 0.0];
    mouse::send_mouse(page, "mousePressed", start.point, held)?;
    let diverted = page.js::<AfterPress>(start.key.document, "afterPress", [start.local])?.outcome
        == PressOutcome::Diverted;
    if diverted {
        bail!(
            Uncertain,
            "The page moved the thing to drag from under the pointer. Look with snap(), and try \
             again."
        );
    }
    page.js::<bool>(start.key.document, "endGesture", NO_ARGS)?;
    let hold_until = after(LONGEST_HOLD);
    while Instant::now() < hold_until && page.js(start.key.document, "awaitsHold", NO_ARGS)? {
        calls::pause(page, hold_until)?;
    }
    // Pages start a drag only after the pointer has gone a few pixels, and set it up in a later
    // task.
    for nudge in [3.0, 8.0] {
        mouse::drag_over(
            page,
            Point { x: start.point.x + nudge, y: start.point.y + nudge / 2.0 },
            held,
        )?;
        page.js::<()>(start.key.document, "nextFrame", NO_ARGS)?;
    }
    if !input::input_state(page)?.is_dragging()
        && page.js(start.key.document, "expectsNativeDrag", [start.key.node])?
    {
        let tab = input::input_tab(page)?.id.clone();
        let has_begun =
            |tabs: &Tabs| tabs.targets.tab(&tab).is_some_and(|tab| tab.input.is_dragging());
        calls::wait_until(page, after(page.tabs.options.action_timeout), has_begun)?;
        if !input::input_state(page)?.is_dragging()
            && page.js(start.key.document, "expectsNativeDrag", [start.key.node])?
        {
            bail!(
                Failed,
                "The element is draggable, but no drag began. Nothing was dropped; try again."
            );
        }
    }
    // The dragged thing itself may be what covers the destination.
    let goal = aim::aim_at(page, end, AimOptions { force: true, ..AimOptions::default() })?.point;
    let distance = (goal.x - start.point.x).hypot(goal.y - start.point.y).max(LAST_STEPS[0]);
    for short in LAST_STEPS {
        mouse::drag_over(page, goal.towards(start.point, short / distance), held)?;
        page.js::<()>(end.document, "nextFrame", NO_ARGS)?;
    }
    *arrived = true;
    let Some(data) = input::input_state(page)?.take_drag() else {
        mouse::send_mouse(page, "mouseReleased", goal, held)?;
        return Ok(true);
    };
    let accepted = page.js::<bool>(end.document, "acceptsDrop", NO_ARGS)?;
    mouse::drag_event(page, if accepted { "drop" } else { "dragCancel" }, goal, &data)?;
    Ok(accepted)
}
