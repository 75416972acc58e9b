//! Clicks and hovers: real mouse events, sent only at a point that has been checked.

use super::gesture::{self, Gesture};
use super::{dispatch, scroll, tap};
use crate::bail;
use crate::base::{Result, after};
use crate::page::Page;
use crate::page::fault::{Attempt, Fault, optional};
use crate::page::guard::permit::{self, Delivery};
use crate::page::input::aim::{self, Aim, AimOptions};
use crate::page::input::mouse::{self, Button, MouseState, Point};
use crate::page::input::{self, keys};
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::runtime::calls;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::settle::tracking;
use crate::page::targets::switch;
use crate::snapshot::Key;
use crate::store::Action as PolicyAction;
use serde::Deserialize;
use std::time::{Duration, Instant};

#[derive(Debug, Clone)]
pub struct ClickOptions {
    pub button: Button,
    pub count: u32,
    pub modifiers: Vec<String>,
    /// From the target's top left corner.
    pub position: Option<Point>,
    /// Click at the target's place even if it is disabled or covered.
    pub force: bool,
    /// Move there along a path and hold the button for a moment, as a hand does.
    pub by_hand: bool,
}

impl Default for ClickOptions {
    fn default() -> Self {
        Self {
            button: Button::Left,
            count: 1,
            modifiers: Vec::new(),
            position: None,
            force: false,
            by_hand: false,
        }
    }
}

#[derive(Deserialize)]
pub struct AfterPress {
    pub outcome: PressOutcome,
    point: Point,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PressOutcome {
    Held,
    /// Something else had taken the target's place, and the press was swallowed, though not before
    /// the page's own listeners on the window had seen it.
    Diverted,
    /// The target's frame never saw the press.
    Missed,
    /// The page answered the press by removing or hiding the target.
    Replaced,
}

pub fn click(page: &mut Page, target: &Target, click: &ClickOptions) -> Result<()> {
    if !(1..=3).contains(&click.count) {
        bail!(Usage, "count is 1, 2 or 3, not {}.", click.count);
    }
    keys::modifiers(&click.modifiers)?;
    let tab = switch::current_tab(page)?;
    dispatch::with_action_target(page, target, |page, key| {
        let is_plain =
            click.button == Button::Left && click.count == 1 && click.modifiers.is_empty();
        if click.force && is_plain && page.js(key.document, "isBeyondPointer", [key.node])? {
            return click_without_pointer(page, key);
        }
        click_on(page, key, click)
    })?;
    // The click has released any button that a script was holding.
    if let Some(tab) = page.tabs.targets.tab_mut(&tab) {
        tab.input.set_button(None, None);
    }
    if page.tabs.activity.opened_chooser() && !page.tabs.event_log.has_listeners() {
        page.notice("A file chooser opened. upload(target, path) on the same target fills it.");
    }
    Ok(())
}

/// A plain click on an element that is already found, tried again while it is not ready.
/// For an element that no pointer can get to, such as a button for screen readers alone.
fn click_without_pointer(page: &mut Page, key: Key) -> Attempt<()> {
    let nowhere = Point { x: -1.0, y: -1.0 };
    permit::check_input(page, PolicyAction::Click, key, Delivery::Pointer(nowhere))?;
    let name = operations::name_of(page, key)?;
    dispatch::send_input(page, Some(key), |page| {
        page.js::<()>(key.document, "dispatchClick", [key.node])
    })?;
    page.notice(format!("No pointer can get to {name}, so it was sent a click event."));
    Ok(())
}

pub fn click_when_ready(page: &mut Page, key: Key) -> Result<()> {
    click_with(page, key, &ClickOptions::default())
}

pub fn click_with(page: &mut Page, key: Key, click: &ClickOptions) -> Result<()> {
    let mut deadline = after(page.tabs.options.action_timeout);
    loop {
        match click_on(page, key, click) {
            Err(Fault::Again) => deadline = after(page.tabs.options.action_timeout),
            Err(Fault::NotYet(_)) if Instant::now() < deadline => calls::pause(page, deadline)?,
            clicked => return Ok(clicked?),
        }
    }
}

/// Aims, asks the guard and clicks. Fails with `Fault::NotYet` only if no press reached the page.
pub fn click_on(page: &mut Page, key: Key, click: &ClickOptions) -> Attempt<()> {
    if tap::is_tap(page, click) {
        return tap::tap_on(page, key, click);
    }
    let options = AimOptions { position: click.position, force: click.force, needs_enabled: true };
    let mouse = MouseState {
        held: Some(click.button),
        modifiers: keys::modifiers(&click.modifiers)?,
        clicks: 1,
    };
    let aim = aim::aim_at(page, key, options)?;
    permit::check_input(page, PolicyAction::Click, key, Delivery::Pointer(aim.point))?;
    tracking::begin_approach(page, key)?;
    aim::approach(page, aim, options, if click.by_hand { 12 } else { 1 })?;
    let mut pressed = 0;
    let finished = dispatch::send_input(page, Some(key), |page| {
        let mut aim = aim;
        for clicks in 1..=click.count {
            if clicks > 1 {
                // The first click may have moved the target.
                permit::spend_grant(page);
                aim = permit::until_permitted(page, |page| {
                    let aim = aim::aim_at(page, key, options)?;
                    let delivery = Delivery::Pointer(aim.point);
                    permit::check_input(page, PolicyAction::Click, key, delivery)?;
                    Ok(aim)
                })?;
                aim::approach(page, aim, options, 1)?;
            }
            pressed = clicks;
            match press_and_release(page, aim, MouseState { clicks, ..mouse }, click.by_hand)? {
                PressOutcome::Held => {}
                PressOutcome::Replaced if clicks == click.count => {}
                _ => bail!(
                    Uncertain,
                    "Click {clicks} of {} did not reach its target, as the page changed under it. \
                     Check with snap().",
                    click.count
                ),
            }
        }
        Ok(())
    })?;
    if finished.is_none() && pressed < click.count {
        bail!(
            Uncertain,
            "Only {pressed} of {} clicks were sent before the page navigated or opened a dialog.",
            click.count
        );
    }
    Ok(())
}

fn press_and_release(
    page: &mut Page,
    aim: Aim,
    mouse: MouseState,
    by_hand: bool,
) -> Attempt<PressOutcome> {
    calls::check_alive(page)?;
    let document = aim.key.document;
    let pressed = mouse::send_mouse(page, "mousePressed", aim.point, mouse).and_then(|()| {
        if by_hand {
            calls::sleep(page, Duration::from_millis(70))?;
        }
        let after: AfterPress = page.js(document, "afterPress", [aim.local])?;
        let point = if after.outcome == PressOutcome::Held {
            aim::through_frames(page, document, after.point, false)?
        } else {
            aim.point
        };
        Ok((after.outcome, point))
    });
    let (outcome, point) = pressed.inspect_err(|_| mouse::release_button(page, mouse))?;
    mouse::send_mouse(page, "mouseReleased", point, mouse)
        .inspect_err(|_| mouse::release_button(page, mouse))?;
    // A click that navigates takes this answer with it.
    let asking = operations::start_js(page, document, "endGesture", NO_ARGS)?;
    let patience = Some(after(Duration::from_millis(250)));
    let released = optional(operations::finish_js::<bool>(page, asking, patience))?;
    if released == Some(false)
        && matches!(outcome, PressOutcome::Held | PressOutcome::Replaced)
        && mouse.held == Some(Button::Left)
    {
        page.notice(
            "The press reached the target, but the page then covered or replaced it, so it got no \
             click event.",
        );
    }
    Ok(outcome)
}

pub fn hover(page: &mut Page, target: &Target) -> Result<()> {
    switch::current_tab(page)?;
    if input::input_state(page)?.held().button.is_some() {
        // This is part of a drag, and the dragged element may cover the target.
        let to = scroll::scroll_into_view(page, target)?;
        return gesture::perform_gesture(page, Gesture::Move { to, steps: 5 });
    }
    let options = AimOptions::default();
    locate::with_target(page, target, MatchRule::Only, |page, key| {
        let aim = aim::aim_at(page, key, options)?;
        page.js::<()>(key.document, "confirmAim", (key.node, aim.local, false, false))?;
        permit::check_input(page, PolicyAction::Hover, key, Delivery::Direct)?;
        Ok(dispatch::send_input(page, Some(key), |page| {
            mouse::send_mouse(page, "mouseMoved", aim.point, MouseState::default())
        })?)
    })?;
    Ok(())
}
