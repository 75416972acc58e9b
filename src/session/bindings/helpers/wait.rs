//! The helper that waits.

use super::{Group, Helper};
use crate::bail;
use crate::base::{ErrorKind, Result, parse_duration};
use crate::page::{Pattern, Target, WaitCondition};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::request::Request;
use crate::session::sharing;
use crate::snapshot::Ref;
use std::time::Duration;

const DEFAULT_WAIT: Duration = Duration::from_secs(10);
const DEFAULT_WAIT_FOR_ACTION: Duration = Duration::from_secs(30);
const DEFAULT_STABLE: Duration = Duration::from_millis(500);

pub const HELPERS: &[Helper] = &[Helper {
    name: "wait",
    group: Group::Wait,
    doc: "Wait, 10 seconds at most by default, for text, for text or a ref to be gone, a URL, a \
         selector, or stable seconds of no change. With no condition, wait up to 30 \
         seconds for the last action's work.",
    params: &[
        Param::optional("text", Kind::Any, "Until this text or /pattern/ is on the page"),
        Param::optional("gone", Kind::PatternOrTarget, "Until this text, ref or selector is gone"),
        Param::optional("url", Kind::Pattern, "Until the address holds this"),
        Param::optional("selector", Kind::Target, "Until this element is visible"),
        Param::optional("stable", Kind::Any, "Until nothing has changed for so many seconds"),
        Param::optional(
            "timeout",
            Kind::Any,
            "Give up after so many seconds, or a time such as 30m. A bare 1000 or more counts as \
             milliseconds",
        ),
        Param::optional("seconds", Kind::Number, "Just sleep for so many seconds"),
    ],
    example: "wait(text='Done', timeout=30)",
    command: Some("--text Done"),
    run: wait,
}];

fn wait(request: &mut Request, args: &Arguments) -> Result<Value> {
    request.mark_waited();
    // wait(2) can only mean seconds.
    let first: &Value = args.get("text")?;
    let (text, sleep) = match first {
        Value::Int(_) | Value::Float(_) => (None, seconds(first, "seconds")?),
        _ => (values::pattern(first)?, seconds(args.get("seconds")?, "seconds")?),
    };
    let condition = WaitCondition {
        text,
        visible: args.optional_target("selector")?,
        gone: gone(args.get("gone")?)?,
        url: url_pattern(args.get("url")?)?,
        stable: stable(args)?,
    };
    let names_page = condition.text.is_some()
        || condition.visible.is_some()
        || condition.gone.is_some()
        || condition.url.is_some();
    let has_condition = names_page || condition.stable.is_some();
    if has_condition && sleep.is_some() {
        bail!(
            Usage,
            "wait() takes either seconds=, or conditions: text=, gone=, url=, selector=, stable=."
        );
    }
    let given: &Value = args.get("timeout")?;
    // So large a number was meant as milliseconds, which Playwright counts in.
    let milliseconds = values::number(given).filter(|number| *number >= 1000.0);
    let timeout = match seconds(given, "timeout")? {
        Some(span) if milliseconds.is_some() => span / 1000,
        Some(span) => span,
        None if has_condition => DEFAULT_WAIT,
        None => DEFAULT_WAIT_FOR_ACTION,
    };
    let wait_once = |request: &mut Request| {
        request.prepare_to_browse(None)?;
        match sleep {
            Some(span) => sharing::sleep(request, span)?,
            None => sharing::wait_on_page(request, &condition, timeout)?,
        }
        request.browse(|page| super::changes_if_needed(page, args, |page| page.changes()))
    };
    let waited = if names_page {
        sharing::wait_for_condition(request, args.is_printed(), wait_once)
    } else if has_condition || sleep.is_some() {
        wait_once(request)
    } else {
        request.browse(|page| {
            page.wait_for_last_action(timeout)?;
            super::changes_if_needed(page, args, |page| page.changes())
        })
    };
    match (waited, milliseconds) {
        (Err(error), Some(number)) if error.kind == ErrorKind::Timeout => bail!(
            Timeout,
            "timeout={number} counts as milliseconds, like any number from 1000 up. For seconds, \
             write '{number}s'. {error}"
        ),
        (waited, _) => waited,
    }
}

/// For a helper that reads once the page has been still for as long as its `stable` says.
pub fn until_stable(request: &mut Request, args: &Arguments) -> Result<()> {
    let Some(span) = stable(args)? else { return Ok(()) };
    request.mark_waited();
    let condition = WaitCondition { stable: Some(span), ..WaitCondition::default() };
    request.browse(|page| page.wait(&condition, DEFAULT_WAIT_FOR_ACTION.saturating_add(span)))
}

fn stable(args: &Arguments) -> Result<Option<Duration>> {
    match args.get::<&Value>("stable")? {
        Value::Bool(on) => Ok(on.then_some(DEFAULT_STABLE)),
        other => seconds(other, "stable"),
    }
}

fn seconds(value: &Value, what: &str) -> Result<Option<Duration>> {
    if value.is_none() {
        return Ok(None);
    }
    if let Some(span) = value.as_str().and_then(parse_duration) {
        return Ok(Some(span));
    }
    match values::number(value).map(Duration::try_from_secs_f64) {
        Some(Ok(span)) => Ok(Some(span)),
        _ => {
            bail!(
                Usage,
                "{what} is a number of seconds, or a time such as '30m', not {}.",
                values::describe(value)
            )
        }
    }
}

fn gone(value: &Value) -> Result<Option<Target>> {
    if value.as_object().is_some() || value.as_str().is_some_and(looks_like_target) {
        return values::target(value).map(Some);
    }
    Ok(values::pattern(value)?.map(Target::text))
}

/// An address is full of slashes, so text is never read as a `/pattern/`.
fn url_pattern(value: &Value) -> Result<Option<Pattern>> {
    match value.as_str() {
        Some(text) => Ok(Some(Pattern::part(text))),
        None => values::pattern(value),
    }
}

/// `gone=` takes text, so only what cannot be ordinary words is a ref or a selector.
pub fn looks_like_target(text: &str) -> bool {
    let after_mark = text
        .trim_start_matches(|c: char| c.is_ascii_lowercase())
        .strip_prefix(['#', '['])
        .or(text.strip_prefix('.'));
    Ref::parse(text).is_some()
        || ["text=", "role=", "xpath=", "css=", "label=", "//"]
            .iter()
            .any(|engine| text.starts_with(engine))
        || after_mark.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}
