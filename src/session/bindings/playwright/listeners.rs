//! `page.on` for all events but dialogs. Handlers run between a script's steps, and while it waits.

use super::objects::PlaywrightObject;
use crate::bail;
use crate::base::{Result, after};
use crate::cdp::TargetId;
use crate::page::{RequestInfo, TabEvent};
use crate::script::{Outcome, USE_PYTHON, Value};
use crate::session::bindings::host;
use crate::session::request::Request;
use std::time::{Duration, Instant};

const EVENTS: [&str; 7] =
    ["console", "pageerror", "request", "response", "requestfailed", "download", "popup"];
/// A popup's handler expects it to have its address.
const POPUP_PATIENCE: Duration = Duration::from_secs(5);
const POPUP_RECHECK: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Listener {
    tab: TargetId,
    event: &'static str,
    function: Value,
    once: bool,
}

fn event_named(name: &str) -> Result<&'static str> {
    match EVENTS.into_iter().find(|event| *event == name) {
        Some(event) => Ok(event),
        None => bail!(
            Usage,
            "There is no event {name:?} here. The events are dialog, {}. {USE_PYTHON}",
            EVENTS.join(", ")
        ),
    }
}

pub fn add(
    request: &mut Request,
    tab: &TargetId,
    event: &str,
    function: &Value,
    once: bool,
) -> Result<()> {
    let listener =
        Listener { tab: tab.clone(), event: event_named(event)?, function: function.clone(), once };
    request.session.tabs.drain();
    request.session.tabs.event_feed().start();
    request.playwright.listeners.push(listener);
    Ok(())
}

pub fn remove(request: &mut Request, tab: &TargetId, event: &str, function: &Value) -> Result<()> {
    let event = event_named(event)?;
    request.playwright.listeners.retain(|listener| {
        listener.tab != *tab
            || listener.event != event
            || !super::dialogs::is_same(&listener.function, function)
    });
    Ok(())
}

/// Listeners end with their script, which has been given all that came before.
pub fn end_listeners(request: &mut Request) {
    request.playwright.listeners.clear();
    if request.session.tabs.event_feed().stop() {
        request.notice("Events came faster than page.on's handlers took them, and some were lost.");
    }
}

pub fn hand_out_events(request: &mut Request) -> Outcome<()> {
    if request.playwright.listeners.is_empty() {
        return Ok(());
    }
    // What arrives meanwhile waits for the next step, or a chatty page would never let go.
    request.session.tabs.drain();
    for (tab, event) in request.session.tabs.event_feed().take() {
        request.caller.budget.check()?;
        let name = name_of(&event);
        let hears = |listener: &Listener| listener.tab == tab && listener.event == name;
        let listeners = &mut request.playwright.listeners;
        let called: Vec<_> = listeners.iter().filter(|it| hears(it)).cloned().collect();
        listeners.retain(|listener| !(listener.once && hears(listener)));
        if called.is_empty() {
            continue;
        }
        let value = value_of(request, event)?;
        for listener in called {
            host::call_function(request, &listener.function, value.clone())?;
        }
    }
    Ok(())
}

fn name_of(event: &TabEvent) -> &'static str {
    match event {
        TabEvent::Console { .. } => "console",
        TabEvent::Error(_) => "pageerror",
        TabEvent::Request(_) => "request",
        TabEvent::RequestFailed(..) => "requestfailed",
        TabEvent::Response(_) => "response",
        TabEvent::Download(_) => "download",
        TabEvent::Popup(_) => "popup",
    }
}

fn value_of(request: &mut Request, event: TabEvent) -> Result<Value> {
    Ok(match event {
        TabEvent::Console { level, mut text } => {
            request.worker.redact(&mut text);
            Value::text_with(&text, vec![("type", level.into()), ("text", text.as_str().into())])
        }
        TabEvent::Error(mut text) => {
            request.worker.redact(&mut text);
            let thrown = text.trim_start_matches("Uncaught ").trim_start_matches("(in promise) ");
            let named = thrown.split_once(": ").filter(|(name, _)| name.ends_with("Error"));
            let (name, message) = named.unwrap_or(("", thrown));
            Value::text_with(message, vec![("name", name.into()), ("message", message.into())])
        }
        TabEvent::Request(sent) => request_value(sent, None),
        TabEvent::RequestFailed(sent, failure) => request_value(sent, Some(failure)),
        TabEvent::Response(response) => PlaywrightObject::Response(response).into(),
        TabEvent::Download(download) => PlaywrightObject::Download(download).into(),
        TabEvent::Popup(tab) => {
            let deadline = after(POPUP_PATIENCE);
            while !request.session.tabs.has_arrived(&tab) && Instant::now() < deadline {
                request.page().sleep(POPUP_RECHECK)?;
            }
            PlaywrightObject::Page(tab).into()
        }
    })
}

fn request_value(sent: RequestInfo, failure: Option<String>) -> Value {
    let attributes = vec![
        ("url", sent.url.as_str().into()),
        ("method", sent.method.into()),
        ("resource_type", format!("{:?}", sent.kind).to_lowercase().into()),
        ("failure", failure.into()),
    ];
    Value::text_with(sent.url, attributes)
}
