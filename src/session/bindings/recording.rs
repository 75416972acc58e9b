//! Which calls of helpers are steps of the history, and what each of their arguments is there.

use super::arguments::Arguments;
use super::helpers::{Group, Helper, looks_like_target};
use super::playwright::locator_in;
use super::{Kind, Omitted, Param, values};
use crate::base::Result;
use crate::page;
use crate::script::Value;
use crate::session::history::{self, Invocation, Part, Purpose, Receiver};
use crate::session::request::Request;
use crate::snapshot::Ref;
use url::Url;

/// Parameters whose text is a word of ours or code, and never one of a recipe's arguments.
const FIXED: &str = "button by expression key modifiers site state timeout to type wait_until";
const DEEPEST: usize = 6;

/// Runs the helper's handler.
pub fn record_helper(
    request: &mut Request,
    helper: &Helper,
    args: &Arguments,
    run: fn(&mut Request, &Arguments) -> Result<Value>,
) -> Result<Value> {
    let call = helper_step(request, helper, args);
    let closed = if helper.name == "close_tab" { args.get("index")? } else { None };
    let tab = closed.and_then(|index| request.session.tabs.ids().into_iter().nth(index));
    history::record(request, call, tab, |request| run(request, args))
}

fn helper_step(request: &Request, helper: &Helper, args: &Arguments) -> Option<Invocation> {
    let purpose = match (helper.group, helper.name) {
        (Group::Navigate | Group::Act, _)
        | (_, "call_tool" | "commit" | "download" | "emulate" | "pdf" | "viewport")
        | (_, "new_tab" | "close_tab") => Purpose::Act,
        // It leaves the list scrolled to what it found.
        (_, "find") if args.get("scroll") == Ok(true) => Purpose::Act,
        (_, "table" | "text" | "read") => Purpose::Look,
        (Group::Wait, _) => Purpose::Wait,
        (_, "intent" | "done" | "failed") => Purpose::Ledger,
        _ => return None,
    };
    let mut arguments = arguments_of(request, args, purpose);
    match (helper.name, &mut arguments[..]) {
        // The history knows the tab, and a recipe has other numbers for them.
        ("close_tab", _) => arguments.clear(),
        ("done", _) => arguments.truncate(1),
        ("press", [first, second])
            if let Ok(name) = args.get::<&str>("key")
                && Ref::parse(name).is_some() =>
        {
            first.1 = code(args.get("target").ok()?);
            second.1 = element(args.get("key").ok()?, purpose);
        }
        _ => {}
    }
    Some(Invocation { receiver: Receiver::Helper, name: helper.name, arguments, purpose })
}

/// The arguments that were given, as a person would write them.
pub fn arguments_of(
    request: &Request,
    args: &Arguments,
    purpose: Purpose,
) -> Vec<(Option<&'static str>, Part)> {
    let mut arguments = Vec::new();
    let mut is_in_place = true;
    for (at, (param, value)) in args.iter().enumerate() {
        if !args.given(param.name) {
            is_in_place = false;
            continue;
        }
        let is_leading = matches!(param.omitted, Omitted::Required | Omitted::Rest)
            || matches!(param.kind, Kind::Target | Kind::Selector)
            || (at == 0 && param.kind == Kind::Text);
        is_in_place &= is_leading && !param.is_keyword_only;
        match part_of(request, args, param, value, purpose) {
            Part::List(items) if is_in_place && param.omitted == Omitted::Rest => {
                arguments.extend(items.into_iter().map(|item| (None, item)));
            }
            part => arguments.push(((!is_in_place).then_some(param.name), part)),
        }
    }
    arguments
}

fn part_of(
    request: &Request,
    args: &Arguments,
    param: &Param,
    value: &Value,
    purpose: Purpose,
) -> Part {
    let text = value.as_str();
    let is_ledger = purpose == Purpose::Ledger || args.name() == "commit";
    match (param.name, param.kind, text) {
        ("key", _, Some(key)) if is_ledger => Part::Key(key.into()),
        // A password may be spelt out key by key.
        ("key", _, Some(key)) if key.chars().count() == 1 => Part::Typed(key.into()),
        ("url", Kind::Destination | Kind::Text, Some(url)) => address(request, url),
        ("t_or_url" | "t", _, Some(url)) if is_address(url) => address(request, url),
        ("paths" | "files", ..) => files(request, value),
        ("fields", ..) => {
            let field = |(key, value): (Value, Value)| {
                let value = match value {
                    Value::Str(_) | Value::Int(_) | Value::Float(_) => {
                        Part::Typed(value.to_string())
                    }
                    _ => data(&value, 0),
                };
                (element(&key, purpose), value)
            };
            Part::Dict(value.entries().unwrap_or_default().into_iter().map(field).collect())
        }
        ("submit", ..) if !matches!(value, Value::Bool(_)) => element(value, purpose),
        (_, Kind::Target | Kind::Selector, _) => element(value, purpose),
        (_, Kind::PatternOrTarget, _)
            if locator_in(value).is_some() || text.is_some_and(looks_like_target) =>
        {
            element(value, purpose)
        }
        (_, Kind::Typed, Some(text)) => Part::Typed(text.into()),
        (name, ..) if FIXED.split(' ').any(|fixed| fixed == name) => code(value),
        _ => data(value, 0),
    }
}

fn is_address(text: &str) -> bool {
    text.contains("://") && !text.contains(['"', '\''])
        || text.starts_with('/') && !text.starts_with("//")
}

/// Whole, since a recipe starts from no page.
fn address(request: &Request, given: &str) -> Part {
    let here = request.session.tabs.url().and_then(|url| Url::parse(url).ok());
    let whole = match here.filter(|_| given.starts_with('/')) {
        Some(here) => here.join(given).ok().map(String::from),
        None => page::complete_url(given).ok(),
    };
    Part::Address(whole.unwrap_or_else(|| given.into()))
}

pub fn files(request: &Request, value: &Value) -> Part {
    let file = |value: &Value| match value.as_str() {
        Some(given) => {
            let absolute = request.run.folder.join(given).to_string_lossy().into_owned();
            Part::File { given: given.into(), absolute }
        }
        None => data(value, 0),
    };
    Part::List(values::one_or_many(value).iter().map(file).collect())
}

/// A selector that is only read or waited for stays as it was written, which costs the page nothing.
fn element(value: &Value, purpose: Purpose) -> Part {
    let Ok(target) = values::target(value) else { return code(value) };
    match value.as_str().filter(|_| !target.has_ref()).map(String::from) {
        Some(written) if purpose != Purpose::Act => Part::Selector(written),
        written => Part::Target { target: Box::new(target), written },
    }
}

fn code(value: &Value) -> Part {
    match value.repr() {
        Ok(code) if !code.starts_with('<') => Part::Code(code),
        _ => Part::Unknown(values::describe(value)),
    }
}

fn data(value: &Value, depth: usize) -> Part {
    if let Some(name) = values::secret_name(value) {
        return Part::Code(format!("secret({})", Value::from(name).repr().unwrap_or_default()));
    }
    let inner = |item: &Value| data(item, depth + 1);
    match value {
        _ if depth > DEEPEST => Part::Unknown("deeply nested data".into()),
        _ if let Some(text) = value.as_str() => Part::Text(text.into()),
        Value::List(_) | Value::Tuple(_) => {
            Part::List(value.items().unwrap_or_default().iter().map(inner).collect())
        }
        _ if let Some(entries) = value.entries() => {
            Part::Dict(entries.iter().map(|(key, item)| (code(key), inner(item))).collect())
        }
        _ => code(value),
    }
}
