//! What a tab is told about its surroundings: the size of its viewport, and that it has the focus.

use super::action::dispatch;
use super::fault::Attempt;
use super::media::screencast;
use super::targets::tab::Tab;
use super::{Page, input};
use crate::bail;
use crate::base::Result;
use crate::cdp::emulation::{
    ClearDeviceMetricsOverride, SetDeviceMetricsOverride, SetFocusEmulationEnabled,
};
use crate::cdp::{Link, SessionId};

pub const DEFAULT_VIEWPORT: ViewportSize = ViewportSize { width: 1440, height: 900 };

/// In CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ViewportSize {
    pub width: u32,
    pub height: u32,
}

fn metrics_for(size: ViewportSize) -> SetDeviceMetricsOverride {
    let ViewportSize { width, height } = size;
    SetDeviceMetricsOverride { width, height, device_scale_factor: 0.0, mobile: false }
}

/// Resizes a tab without waiting. With no size, the tab follows its window.
pub fn apply_viewport(link: &Link, session: &SessionId, size: Option<ViewportSize>) {
    match size {
        Some(size) => link.notify(Some(session), &metrics_for(size)),
        None => link.notify(Some(session), &ClearDeviceMetricsOverride {}),
    }
}

/// Chrome ignores a setting that its session has made already, so each is undone first.
pub fn restore(tabs: &mut super::Tabs, tab: &crate::cdp::TargetId) {
    let Some(tab) = tabs.targets.tab(tab) else { return };
    apply_viewport(&tabs.link, &tab.session, None);
    apply_viewport(&tabs.link, &tab.session, tab.viewport);
    if tab.emulates_focus {
        for enabled in [false, true] {
            tabs.link.notify(Some(&tab.session), &SetFocusEmulationEnabled { enabled });
        }
    }
}

/// Resizes the current tab, and waits for what the page does about it.
pub fn set_viewport(page: &mut Page, width: u32, height: u32) -> Result<()> {
    if !(100..=10_000).contains(&width) || !(100..=10_000).contains(&height) {
        bail!(Usage, "A viewport is 100 to 10,000 pixels a side, not {width} by {height}.");
    }
    let size = ViewportSize { width, height };
    dispatch::send_input(page, None, |page| {
        let tab = input::input_tab(page)?;
        tab.viewport = Some(size);
        let session = tab.session.clone();
        page.call(&session, &metrics_for(size))
    })?;
    Ok(())
}

/// A tab behind another gets no frames without this. It is sent only to a renderer that has just
/// answered: one that gets it before its first document crashes.
pub fn emulate_focus(page: &mut Page, session: &SessionId) -> Attempt<()> {
    let needs_it = |tab: &&mut Tab| tab.session == *session && !tab.emulates_focus;
    let Some(tab) = page.tabs.targets.tabs_mut().find(needs_it) else { return Ok(()) };
    tab.emulates_focus = true;
    screencast::keep_tabs_drawing(page.tabs);
    page.call(session, &SetFocusEmulationEnabled { enabled: true })?;
    Ok(())
}
