//! The Read helpers.

use super::{Context, optional_target, pattern, target, unbound};
use crate::api::{Arg, Call};
use crate::bail;
use crate::base::Result;
use crate::page::{Page, Snap, Target};
use crate::script::Value;

pub fn call(page: &mut Page, call: &Call, context: &Context) -> Result<Value> {
    Ok(match call.helper().name {
        "snap" => snap(page, call, context)?,
        "diff" => page.diff()?.into(),
        "find" => match pattern(call.get("text")?)? {
            Some(pattern) => page.find(pattern, call.get("role")?)?.into(),
            None => bail!(Usage, "find() needs the text to look for."),
        },
        "text" => page.text(&target(call, "selector")?, call.get("limit")?)?.into(),
        "read" if call.get("follow")? => page.read_on(optional_target(call, "t")?.as_ref())?.into(),
        "read" => page.read(optional_target(call, "t")?.as_ref(), call.get("page")?)?.into(),
        "table" => {
            let rows = page.table(&target(call, "t")?)?;
            Value::list(
                rows.into_iter().map(|row| {
                    Value::dict(row.into_iter().map(|(name, text)| (name, text.into())))
                }),
            )
        }
        "frames" => Value::list(page.frames()?.into_iter().map(|frame| {
            Value::dict([
                ("url", frame.url.into()),
                ("name", frame.name.into()),
                ("ref", frame.element.into()),
            ])
        })),
        _ => return unbound(call),
    })
}

fn snap(page: &mut Page, call: &Call, context: &Context) -> Result<Value> {
    let (selector, limit) = match call.get::<&Arg>("selector")? {
        Arg::None => (None, call.get("limit")?),
        Arg::Text(text) => (Some(Target::parse(text)?), call.get("limit")?),
        Arg::Int(_) => (None, call.get("selector")?),
        other => {
            bail!(Usage, "snap() takes a selector or a limit first, not {}.", other.describe())
        }
    };
    let snap = Snap {
        target: optional_target(call, "ref")?.or(selector),
        interactive: call.get("interactive")?,
        limit,
        page: call.get("page")?,
        urls: call.get("urls")?,
        skip_unchanged: context.as_command && !call.get::<bool>("full")?,
    };
    if context.as_command || context.is_final {
        return Ok(page.snap(&snap)?.into());
    }
    let diff = page.has_been_seen().then(|| page.diff()).transpose()?;
    let tree = page.snap(&snap)?;
    let diff = diff.unwrap_or_else(|| tree.clone());
    Ok(Value::text_with(tree.clone(), vec![("tree", tree.into()), ("diff", diff.into())]))
}
