//! What a session's tabs are told about their surroundings: the device, the place, permissions, and
//! that they have the focus.

pub mod clipboard;
pub mod devices;
pub mod init_scripts;
mod overrides;
pub mod permissions;
mod settings;
mod user_agent;

pub use settings::{Emulation, Position, ViewportSize};

use super::action::dispatch;
use super::fault::{Attempt, optional};
use super::media::screencast;
use super::runtime::operations::NO_ARGS;
use super::runtime::{calls, documents};
use super::targets::tab::Tab;
use super::{Page, Tabs, input};
use crate::bail;
use crate::base::{Result, text};
use crate::cdp::browser::GetVersion;
use crate::cdp::emulation::SetFocusEmulationEnabled;
use crate::cdp::page::GetFrameTree;
use crate::cdp::{SessionId, TargetId};

const DEFAULT_VIEWPORT: ViewportSize = ViewportSize { width: 1440, height: 900 };

/// The size of a new tab. A window has the size that a person gave it.
pub fn usual_viewport(tabs: &Tabs) -> Option<ViewportSize> {
    tabs.emulation.viewport.or((!tabs.options.headed).then_some(DEFAULT_VIEWPORT))
}

/// Resizes a tab without waiting. With no size, the tab follows its window.
pub fn apply_viewport(tabs: &Tabs, session: &SessionId, size: Option<ViewportSize>) {
    overrides::send_metrics(&tabs.link, session, size, &tabs.emulation);
}

/// For a new tab or cross-site frame, while it is paused.
pub fn attach(tabs: &mut Tabs, session: &SessionId) {
    overrides::send_changes(&tabs.link, session, &Emulation::default(), &tabs.emulation);
    init_scripts::attach(tabs, session);
}

/// A process has one locale and one time zone. They end with the tab or frame that set them first,
/// so the others set them again.
pub fn on_detached(tabs: &mut Tabs) {
    init_scripts::forget_closed(tabs);
    for session in tabs.targets.sessions() {
        overrides::send_regional(&tabs.link, session, &tabs.emulation);
    }
}

/// Chrome ignores a setting that its session has made already, so each is undone first.
pub fn restore(tabs: &mut Tabs, tab: &TargetId) {
    let Some(tab) = tabs.targets.tab(tab) else { return };
    let none = Emulation::default();
    overrides::send_metrics(&tabs.link, &tab.session, None, &none);
    apply_viewport(tabs, &tab.session, tab.viewport);
    // Undoing `offline` would let requests through.
    let before = Emulation { offline: false, network: None, ..tabs.emulation.clone() };
    overrides::send_changes(&tabs.link, &tab.session, &before, &none);
    overrides::send_changes(&tabs.link, &tab.session, &none, &tabs.emulation);
    if tab.emulates_focus {
        for enabled in [false, true] {
            tabs.link.notify(Some(&tab.session), &SetFocusEmulationEnabled { enabled });
        }
    }
}

/// Resizes the current tab, and waits for what the page does about it.
pub fn set_viewport(page: &mut Page, width: u32, height: u32) -> Result<()> {
    let size = ViewportSize { width, height };
    size.check()?;
    dispatch::send_input(page, None, |page| {
        let tab = input::input_tab(page)?;
        tab.viewport = Some(size);
        let session = tab.session.clone();
        apply_viewport(page.tabs, &session, Some(size));
        page.call(&session, &GetFrameTree {})
    })?;
    Ok(())
}

/// Makes `wanted` the session's emulation, and waits for what the current page does about it. If
/// any value is bad, nothing changes.
pub fn emulate(page: &mut Page, wanted: Emulation) -> Result<()> {
    let mut wanted = wanted.checked()?;
    let before = page.tabs.emulation.clone();
    if page.tabs.current_id().is_none() {
        if wanted.locale.is_some() || wanted.timezone.is_some() {
            page.in_scratch_tab(|page| check_regional(page, &before, &mut wanted))?;
        }
        replace(page.tabs, wanted);
        return Ok(());
    }
    check_regional(page, &before, &mut wanted)?;
    dispatch::send_input(page, None, |page| {
        replace(page.tabs, wanted);
        let session = input::input_session(page)?;
        page.call(&session, &GetFrameTree {})
    })?;
    report_if_zone_is_taken(page)
}

/// Only the browser knows which locales and time zones it has.
fn check_regional(page: &mut Page, before: &Emulation, wanted: &mut Emulation) -> Result<()> {
    let mut ask = |operation, name: &str| {
        documents::with_document(page, |page, top| {
            page.js::<Option<String>>(top, operation, [name])
        })
    };
    if let Some(locale) = wanted.locale.as_mut().filter(|it| before.locale.as_ref() != Some(it)) {
        let Some(known) = ask("knownLocale", locale)? else {
            bail!(
                Usage,
                "There is no locale {:?}. Give a language's code, with a country's if you like: \
                 de, en-GB, pt-BR, zh-Hant-TW.",
                text::clip(locale, 40)
            );
        };
        *locale = known;
    }
    if let Some(zone) = wanted.timezone.as_mut().filter(|it| before.timezone.as_ref() != Some(it)) {
        let Some(known) = ask("knownTimeZone", zone)? else {
            let hint = ask("timeZoneOfCity", zone)?.map(|near| format!(" Did you mean {near}?"));
            bail!(
                Usage,
                "There is no time zone {:?}.{} Give an IANA name: Europe/Berlin, \
                 America/New_York, UTC.",
                text::clip(zone, 40),
                hint.unwrap_or_default()
            );
        };
        *zone = known;
    }
    Ok(())
}

fn report_if_zone_is_taken(page: &mut Page) -> Result<()> {
    let Some(wanted) = page.tabs.emulation.timezone.clone() else { return Ok(()) };
    let asked = documents::top_document(page)
        .and_then(|top| page.js::<String>(top, "presentTimeZone", NO_ARGS));
    if let Some(zone) = optional(asked)?.filter(|zone| *zone != wanted) {
        page.notice(format!(
            "This tab is still in the time zone {zone}: it shares its process with a tab that has \
             set that one. A new_tab() gets {wanted}."
        ));
    }
    Ok(())
}

/// Gives an emulation that has been checked to every tab and frame, without waiting.
pub fn replace(tabs: &mut Tabs, now: Emulation) {
    let before = std::mem::replace(&mut tabs.emulation, now);
    let screen = |it: &Emulation| (it.viewport, it.pixel_ratio, it.mobile);
    if before.viewport != tabs.emulation.viewport {
        let size = usual_viewport(tabs);
        tabs.targets.tabs_mut().for_each(|tab| tab.viewport = size);
    }
    if screen(&before) != screen(&tabs.emulation) {
        tabs.targets.tabs().for_each(|tab| apply_viewport(tabs, &tab.session, tab.viewport));
    }
    for session in tabs.targets.sessions() {
        overrides::send_changes(&tabs.link, session, &before, &tabs.emulation);
    }
    if before.geolocation.is_some() != tabs.emulation.geolocation.is_some() {
        permissions::follow_position(tabs);
    }
}

/// What the browser calls itself when nothing is emulated.
pub fn own_user_agent(page: &mut Page) -> Result<String> {
    Ok(calls::call_browser(page, None, &GetVersion {})?.user_agent)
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
