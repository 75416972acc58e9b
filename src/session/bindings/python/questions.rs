//! Answers what a Python script asks: helper calls go through the built-in interpreter's host, and
//! so through the same guards.

use super::values::KeptObjects;
use crate::base::{Error, id};
use crate::cdp::TargetId;
use crate::page::{EvaluateOn, Target};
use crate::python::{Answer, Call, Callee, HelperError, Question, ToPython, WireValue};
use crate::script::{self, Args, Host, Outcome, Value};
use crate::session::bindings::host::ScriptHost;
use crate::session::clients;
use crate::session::request::Request;
use serde_json::json;

const REF_ATTRIBUTE: &str = "data-novi-ref";
/// An element keeps its first mark, which earlier Locators may still use.
const MARK_ELEMENT: &str = "(element, [name, mark]) => {
  if (!element.hasAttribute(name)) element.setAttribute(name, mark);
  return element.getAttribute(name);
}";

pub fn answer(
    request: &mut Request,
    objects: &mut KeptObjects,
    question: Question,
) -> Outcome<Answer> {
    request.session.tabs.drain();
    let tab_before = request.session.tabs.current_id();
    if matches!(question, Question::CurrentTab) {
        request.session.clients.keep_leftover_tab();
    }
    let value = match question {
        Question::Call(call) => carry_out(request, objects, call)?,
        Question::Attribute { id, name } => match objects.get(id)?.as_object() {
            Some(object) => ScriptHost(request).attribute(object, &name)?,
            None => return Err(script::Class::AttributeError.raise(name)),
        },
        Question::Endpoint => clients::address(request)?.into(),
        Question::CurrentTab => request.page().tab_id()?.0.into(),
        Question::MarkRef(name) => mark(request, &name)?.into(),
    };
    let has_changed_tab = request.session.tabs.current_id() != tab_before;
    Ok(Answer { value: objects.export(&value)?, has_changed_tab })
}

/// With `is_stopping`, or for an error that ends the request, the script gets KeyboardInterrupt.
pub fn reply(answer: Outcome<Answer>, is_stopping: bool) -> ToPython<'static> {
    let raise = match answer {
        Ok(answer) => return ToPython::Answer(answer),
        Err(raise) => raise,
    };
    let (class, message) = (raise.class().name(), raise.message());
    let kind = Error::from(raise).kind;
    let class = if is_stopping || kind.ends_request() { "KeyboardInterrupt" } else { class };
    ToPython::Error(HelperError { class, message, kind })
}

fn carry_out(request: &mut Request, objects: &KeptObjects, call: Call) -> Outcome<Value> {
    let mut args = Args { is_final: call.is_final, ..Args::default() };
    for value in call.args.iter().chain(call.keywords.iter().map(|(_, value)| value)) {
        if let WireValue::Locator { tab: Some(tab), .. } = value {
            request.page().switch_to(&TargetId(tab.clone()))?;
        }
    }
    for value in call.args {
        args.positional.push(objects.to_value(value)?);
    }
    for (name, value) in call.keywords {
        args.keywords.push((name.into(), objects.to_value(value)?));
    }
    let host = &mut ScriptHost(request);
    match call.callee {
        Callee::Helper(name) => host.call(&name, args),
        Callee::Object(id) => script::call_with(objects.get(id)?, args, host),
    }
}

/// Playwright cannot be handed an element, so it gets an attribute to look for.
fn mark(request: &mut Request, name: &str) -> Outcome<String> {
    let target = Target::parse(name)?;
    let argument = json!([REF_ATTRIBUTE, id::random_hex(6)?]);
    let mark =
        request.browse(|page| page.evaluate(MARK_ELEMENT, &argument, EvaluateOn::One(&target)))?;
    Ok(format!("[{REF_ATTRIBUTE}={mark}]"))
}
