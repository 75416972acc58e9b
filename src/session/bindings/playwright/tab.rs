//! How a member reaches its tab, and how it ends.

use super::dialogs::run_dialog_handlers;
use super::params::{self};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::TargetId;
use crate::page::{Action, Page, Performed};
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::request::Request;
use crate::session::{notes, restore};
use std::time::Instant;

/// The tab that the global `page` stands for.
pub fn page_tab(request: &mut Request) -> Result<TargetId> {
    let tabs = &request.session.tabs;
    let still_open = request.playwright.page_tab.take().filter(|tab| tabs.url_of(tab).is_some());
    let tab = match still_open.or_else(|| tabs.current_id()) {
        Some(tab) => tab,
        None => request.page().tab_id()?,
    };
    request.playwright.page_tab = Some(tab.clone());
    Ok(tab)
}

/// Unlike all else, this leaves the current tab as it is.
pub fn url_of_tab(request: &mut Request, tab: &TargetId) -> Result<String> {
    restore::reopen_page(request)?;
    request.session.tabs.drain();
    if let Some(url) = request.session.tabs.url_of(tab) {
        return Ok(url.into());
    }
    // The tab is closed, and switching to it gives the error that says so.
    request.page().switch_to(tab)?;
    Ok(String::new())
}

/// Does `work` in a tab, which becomes the current one.
pub fn on_tab<T>(
    request: &mut Request,
    tab: &TargetId,
    work: impl FnOnce(&mut Page) -> Result<T>,
) -> Result<T> {
    request.page().switch_to(tab)?;
    restore::reopen_page(request)?;
    let value = work(&mut request.page());
    request.just_settled = request.session.tabs.take_settled();
    value
}

/// As `on_tab`, for work that waits for an element. Scripts expect a `TimeoutError` when that wait
/// runs out.
pub fn on_element<T>(
    request: &mut Request,
    tab: &TargetId,
    args: &Arguments,
    work: impl FnOnce(&mut Page) -> Result<T>,
) -> Result<T> {
    let wanted = params::timeout(args)?.or(request.session.playwright.default_timeout);
    let usual = request.session.tabs.replace_action_timeout(wanted);
    let began = Instant::now();
    let value = on_tab(request, tab, work);
    let allowed = request.session.tabs.replace_action_timeout(Some(usual));
    match value {
        // A refusal that took all the time allowed is a wait that ran out.
        Err(error) if error.kind == ErrorKind::Refused && began.elapsed() >= allowed => {
            bail!(Timeout, "Timeout {}ms exceeded. {error}", allowed.as_millis())
        }
        value => value,
    }
}

pub fn perform(
    request: &mut Request,
    tab: &TargetId,
    args: &Arguments,
    action: &Action,
) -> Result<Performed> {
    request.progress(args.name());
    request.page().switch_to(tab)?;
    request.prepare_to_browse(None)?;
    on_element(request, tab, args, |page| page.perform(action))
}

/// Performs an action for which Playwright returns `None`.
pub fn act(
    request: &mut Request,
    tab: &TargetId,
    args: &Arguments,
    action: &Action,
) -> Outcome<Value> {
    perform(request, tab, args, action)?;
    changes_or(request, args, Value::None)
}

/// Ends an action: with what changed if that will be printed, and else with Playwright's `value`.
pub fn changes_or(
    request: &mut Request,
    args: &Arguments,
    value: impl Into<Value>,
) -> Outcome<Value> {
    run_dialog_handlers(request)?;
    notes::show_for_current_tab(request);
    Ok(if args.is_printed() { request.page().changes()?.into() } else { value.into() })
}
