//! `page.on('dialog', handler)`. Handlers run between a script's steps, and while it waits.

use super::listeners;
use super::members::{Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::tab::changes_or;
use crate::cdp::TargetId;
use crate::cdp::page::DialogKind;
use crate::page::{Action, Dialog};
use crate::refuse;
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, host};
use crate::session::request::Request;
use std::rc::Rc;

const LISTENER: &[Param] = &[
    Param::required(
        "event",
        Kind::Text,
        "dialog, console, pageerror, request, response, requestfailed, download or popup",
    ),
    Param::required("f", Kind::Function, "The function that is given each one"),
];

pub const MEMBERS: &[Member] = &[
    Member::method(
        &[ObjectKind::Page],
        "on",
        LISTENER,
        "Call f with each such event of this tab, until the script ends. A dialog handler lasts \
         longer, until a later script sets one.",
        Handler::Tab(|request, tab, args| add_handler(request, tab, args, false)),
    ),
    Member::method(
        &[ObjectKind::Page],
        "once",
        LISTENER,
        "As on, for the next event only.",
        Handler::Tab(|request, tab, args| add_handler(request, tab, args, true)),
    ),
    Member::method(
        &[ObjectKind::Page],
        "remove_listener",
        LISTENER,
        "Stop calling f.",
        Handler::Tab(remove_handler),
    ),
    Member::property(
        &[ObjectKind::Dialog],
        "type",
        "alert, confirm, prompt or beforeunload.",
        Handler::Dialog(|_, dialog, _| Ok(format!("{:?}", dialog.kind).to_lowercase().into())),
    ),
    Member::property(
        &[ObjectKind::Dialog],
        "message",
        "What it says.",
        Handler::Dialog(|_, dialog, _| Ok(dialog.message.as_str().into())),
    ),
    Member::property(
        &[ObjectKind::Dialog],
        "default_value",
        "What a prompt offers.",
        Handler::Dialog(|_, dialog, _| Ok(dialog.default_text.as_str().into())),
    ),
    Member::method(
        &[ObjectKind::Dialog],
        "accept",
        &[Param::optional("prompt_text", Kind::Text, "The answer to a prompt")],
        "Answer yes. An alert has been accepted already.",
        Handler::Dialog(|request, dialog, args| answer(request, dialog, args, true)),
    ),
    Member::method(
        &[ObjectKind::Dialog],
        "dismiss",
        &[],
        "Answer no.",
        Handler::Dialog(|request, dialog, args| answer(request, dialog, args, false)),
    ),
];

#[derive(Clone)]
pub struct DialogHandler {
    tab: TargetId,
    function: Value,
    once: bool,
    /// When the request that set it began.
    set_at: f64,
}

fn add_handler(
    request: &mut Request,
    tab: &TargetId,
    args: &Arguments,
    once: bool,
) -> Outcome<Value> {
    let (event, function): (&str, &Value) = (args.get("event")?, args.get("f")?);
    if event != "dialog" {
        return Ok(listeners::add(request, tab, event, function, once)?.into());
    }
    let function = function.clone();
    let set_at = request.started_at;
    let tabs = &request.session.tabs;
    let handlers = &mut request.session.playwright.dialog_handlers;
    // A script that is run again replaces the handlers that its first run left behind.
    handlers.retain(|handler| handler.tab != *tab || handler.set_at == set_at);
    handlers.retain(|handler| tabs.url_of(&handler.tab).is_some());
    handlers.push(DialogHandler { tab: tab.clone(), function, once, set_at });
    Ok(Value::None)
}

fn remove_handler(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let (event, function): (&str, &Value) = (args.get("event")?, args.get("f")?);
    if event != "dialog" {
        return Ok(listeners::remove(request, tab, event, function)?.into());
    }
    let handlers = &mut request.session.playwright.dialog_handlers;
    handlers.retain(|handler| handler.tab != *tab || !is_same(&handler.function, function));
    Ok(Value::None)
}

pub fn is_same(a: &Value, b: &Value) -> bool {
    matches!((a, b), (Value::Function(a), Value::Function(b)) if Rc::ptr_eq(a, b))
}

/// Hands new events to their handlers, and says whether a dialog's ran.
pub fn run_dialog_handlers(request: &mut Request) -> Outcome<bool> {
    if request.playwright.in_dialog_handler {
        return Ok(false);
    }
    request.playwright.in_dialog_handler = true;
    let ran = listeners::hand_out_events(request).and_then(|()| hand_out_dialogs(request));
    request.playwright.in_dialog_handler = false;
    ran
}

fn hand_out_dialogs(request: &mut Request) -> Outcome<bool> {
    let mut ran = false;
    // An answer may bring the next dialog.
    loop {
        let dialogs = request.session.tabs.take_dialogs();
        if dialogs.is_empty() {
            return Ok(ran);
        }
        for (tab, dialog) in dialogs {
            request.caller.budget.check()?;
            let kept = &mut request.session.playwright.dialog_handlers;
            let handlers = kept.clone();
            kept.retain(|handler| handler.tab != tab || !handler.once);
            for handler in handlers.iter().filter(|handler| handler.tab == tab) {
                let dialog = PlaywrightObject::Dialog(dialog.clone());
                host::call_function(request, &handler.function, dialog.into())?;
                ran = true;
            }
        }
    }
}

fn answer(
    request: &mut Request,
    dialog: &Dialog,
    args: &Arguments,
    accept: bool,
) -> Outcome<Value> {
    let open = request.session.tabs.open_dialog();
    let is_open = open.is_some_and(|open| open.to_string() == dialog.to_string());
    match dialog.kind {
        DialogKind::Alert => {}
        _ if is_open => {
            let text = args.get_if_declared::<&str>("prompt_text")?.map(String::from);
            request.page().perform(&Action::AnswerDialog { accept, text })?;
        }
        DialogKind::BeforeUnload if accept => {}
        _ => refuse!("this dialog has been answered already: {dialog}."),
    }
    changes_or(request, args, Value::None)
}
