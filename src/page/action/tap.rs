//! Taps, which plain clicks become on an emulated touch screen.

use super::click::ClickOptions;
use super::dispatch;
use crate::bail;
use crate::cdp::input::{DispatchTouchEvent, TouchPoint};
use crate::page::fault::Attempt;
use crate::page::guard::permit::{self, Delivery};
use crate::page::input::aim::{self, AimOptions};
use crate::page::input::mouse::{self, Button};
use crate::page::runtime::operations::NO_ARGS;
use crate::page::runtime::{calls, documents};
use crate::page::settle::tracking;
use crate::page::{Page, input};
use crate::snapshot::Key;
use crate::store::Action as PolicyAction;
use serde::Deserialize;

const NO_CLICK: &str = "The frame got the touch, but no click has followed. Chromium 150 makes none \
     in a cross-site frame: there, press('Enter', target), or click after emulate('desktop').";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TapEnd {
    is_on_target: bool,
    /// No click came, and the page did not handle the touch itself.
    lacks_click: bool,
}

/// A finger has no buttons, and two taps would zoom.
pub fn is_tap(page: &Page, click: &ClickOptions) -> bool {
    page.tabs.emulation.touch
        && click.button == Button::Left
        && click.count == 1
        && click.modifiers.is_empty()
}

/// Aims, asks the guard and taps. Fails with `Fault::NotYet` only if no touch was sent.
pub fn tap_on(page: &mut Page, key: Key, click: &ClickOptions) -> Attempt<()> {
    let options = AimOptions { position: click.position, force: click.force, needs_enabled: true };
    let aim = aim::aim_at(page, key, options)?;
    permit::check_input(page, PolicyAction::Click, key, Delivery::Pointer(aim.point))?;
    tracking::begin_approach(page, key)?;
    if documents::owner_of(page, key.document)?.is_some() {
        // Only a pointer can show, harmlessly, that Chrome routes this point to the frame.
        aim::approach(page, aim, options, 1)?;
    } else if !click.force {
        let confirm = (key.node, aim.local, options.position.is_some(), false);
        page.js::<()>(key.document, "confirmAim", confirm)?;
    }
    let at = mouse::on_screen(page, aim.point)?;
    dispatch::send_input(page, Some(key), |page| {
        page.js::<()>(key.document, "beginTap", NO_ARGS)?;
        let session = input::input_session(page)?;
        let is_cross_site = page.world(key.document)?.session != session;
        let finger = [TouchPoint { x: at.x, y: at.y }];
        // Both go out at once: a wait between them would be a long press on a busy machine.
        let sent =
            [("touchStart", &finger[..]), ("touchEnd", &[])].map(|(r#type, touch_points)| {
                calls::send(page, &session, &DispatchTouchEvent { r#type, touch_points })
            });
        for reply in calls::receive_all(page, sent.into(), None) {
            reply?;
        }
        let end: TapEnd = page.js(key.document, "endTap", NO_ARGS)?;
        if !end.is_on_target && !click.force {
            bail!(
                Uncertain,
                "The tap did not reach its target, as the page changed under it. Check with snap()."
            );
        }
        if end.lacks_click && is_cross_site {
            page.tabs.remark(NO_CLICK.into());
        }
        Ok(())
    })?;
    Ok(())
}
