//! The Act helpers. Each gives what changed.

use super::{Context, optional_target, target, unbound};
use crate::api::{Arg, Call, helpers::FromArg, helpers::Kind};
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
use crate::page::{
    Button, Choice, Click, FieldKind, Page, Point, Scroll, Target, Text, after_input,
};
use std::time::Duration;

pub fn call(page: &mut Page, call: &Call, context: &Context) -> Result<String> {
    match call.helper().name {
        "click" => page.click(&target(call, "t")?, &click(call)?)?,
        "human_click" => {
            page.click(&target(call, "t")?, &Click { by_hand: true, ..Click::default() })?
        }
        "fill" => page.fill(&target(call, "t")?, context.text(call.get("value")?)?)?,
        "fill_form" => fill_form(page, call, context)?,
        "type_text" => page.type_text(
            context.text(call.get("text")?)?,
            optional_target(call, "t")?.as_ref(),
            || Duration::ZERO,
        )?,
        "human_type" => page.type_text(context.text(call.get("text")?)?, None, human_pause)?,
        "press" => press(page, call)?,
        "select" => drop(page.select(&target(call, "t")?, &choices(call)?)?),
        "set_checked" => page.set_checked_aloud(&target(call, "t")?, call.get("on")?)?,
        "hover" => page.hover(&target(call, "t")?)?,
        "drag" => page.drag(&target(call, "a")?, &target(call, "b")?)?,
        "scroll" => return page.scroll(optional_target(call, "t")?.as_ref(), distance(call)?),
        "upload" => {
            let paths = call
                .get::<Vec<Vec<&str>>>("paths")?
                .concat()
                .into_iter()
                .map(|path| page.file("upload", path))
                .collect::<Result<Vec<_>>>()?;
            page.upload(&target(call, "t")?, &paths)?;
        }
        "dialog" => page.dialog(call.get("accept")?, call.get("text")?)?,
        "dismiss" => page.dismiss()?,
        _ => return unbound(call),
    }
    page.outcome().map_err(after_input)
}

fn click(call: &Call) -> Result<Click> {
    let name = call.get("button")?;
    let Some(button) = button_named(name) else {
        bail!(Usage, "button is 'left', 'right' or 'middle', not {name:?}.")
    };
    Ok(Click {
        button,
        count: u32::try_from(call.get::<usize>("count")?).unwrap_or(u32::MAX),
        modifiers: call.get::<Vec<&str>>("modifiers")?.into_iter().map(String::from).collect(),
        position: call.given("position").then(|| point(call.get("position")?)).transpose()?,
        force: call.get("force")?,
        by_hand: false,
    })
}

pub fn button_named(name: &str) -> Option<Button> {
    match name {
        "left" => Some(Button::Left),
        "right" => Some(Button::Right),
        "middle" => Some(Button::Middle),
        _ => None,
    }
}

fn number(arg: &Arg) -> Option<f64> {
    f64::from_arg(arg).filter(|number| number.is_finite())
}

/// `(x, y)` or `{'x': x, 'y': y}`.
fn point(arg: &Arg) -> Result<Point> {
    let pair = match arg {
        Arg::List(items) if let [x, y] = &items[..] => number(x).zip(number(y)),
        Arg::Map(pairs) => {
            let named = |name: &str| number(&pairs.iter().find(|(key, _)| *key == name.into())?.1);
            named("x").zip(named("y"))
        }
        _ => None,
    };
    match pair {
        Some((x, y)) => Ok(Point { x, y }),
        None => bail!(Usage, "A point is (x, y) or {{'x': x, 'y': y}}, not {}.", arg.describe()),
    }
}

/// Every other action takes its target first, so `press('e3', 'Enter')` is read as it was meant.
fn press(page: &mut Page, call: &Call) -> Result<()> {
    let (key, target): (&str, Option<&str>) = (call.get("key")?, call.get("target")?);
    match target {
        Some(swapped) if crate::snapshot::Ref::parse(key).is_some() => {
            page.press(swapped, Some(&Target::parse(key)?))
        }
        _ => page.press(key, target.map(Target::parse).transpose()?.as_ref()),
    }
}

fn choices(call: &Call) -> Result<Vec<Choice>> {
    if !call.given("value") && !call.given("label") {
        bail!(Usage, "select() needs the option to choose, as in select('e5', 'Korea').");
    }
    let by_value: bool = call.get("by_value")?;
    let named = |text: &str| {
        if by_value {
            Choice::Value { text: text.into() }
        } else {
            Choice::Either { text: text.into() }
        }
    };
    let labelled =
        call.get::<Vec<&str>>("label")?.into_iter().map(|text| Choice::Label { text: text.into() });
    Ok(call
        .get::<Vec<Vec<&str>>>("value")?
        .concat()
        .into_iter()
        .map(named)
        .chain(labelled)
        .collect())
}

fn distance(call: &Call) -> Result<Option<Scroll>> {
    let screens = |x, y| Scroll::Screens { x, y };
    Ok(Some(match (call.get::<&Arg>("by")?, call.get::<&Arg>("to")?) {
        (Arg::None, Arg::None) => return Ok(None),
        (Arg::Text(way), Arg::None) if way == "down" => screens(0.0, 1.0),
        (Arg::Text(way), Arg::None) if way == "up" => screens(0.0, -1.0),
        (Arg::Text(way), Arg::None) if way == "right" => screens(1.0, 0.0),
        (Arg::Text(way), Arg::None) if way == "left" => screens(-1.0, 0.0),
        (by, Arg::None) if let Some(y) = number(by) => Scroll::Pixels { x: 0.0, y },
        (by, Arg::None) if let Ok(Point { x, y }) = point(by) => Scroll::Pixels { x, y },
        (Arg::None, Arg::Text(end)) if end == "top" => Scroll::Place { to: 0.0 },
        (Arg::None, Arg::Text(end)) if end == "bottom" => Scroll::Place { to: f64::MAX },
        (Arg::None, to) if let Some(to) = number(to) => Scroll::Place { to },
        _ => bail!(
            Usage,
            "scroll() takes by= (pixels, (x, y), 'up', 'down', 'left' or 'right') or to= ('top', \
             'bottom' or a pixel)."
        ),
    }))
}

fn fill_form(page: &mut Page, call: &Call, context: &Context) -> Result<()> {
    let mut fields = Vec::new();
    for (key, value) in call.get::<&[(Arg, Arg)]>("fields")? {
        let Arg::Text(key) = key else {
            bail!(Usage, "fill_form(): each key is a ref or a selector, not {}.", key.describe())
        };
        fields.push((Target::parse(key)?, value));
    }
    let submit = match call.get::<&Arg>("submit")? {
        Arg::None | Arg::Bool(false) => None,
        Arg::Bool(true) => Some(None),
        Arg::Text(button) => Some(Some(Target::parse(button)?)),
        other => bail!(Usage, "fill_form(): submit is a target or True, not {}.", other.describe()),
    };
    let stopped = |at: &dyn std::fmt::Display, done: usize, error: Error| {
        // A refusal says that nothing was sent, which is no longer so once a field has been set.
        let is_refusal = matches!(error.kind, ErrorKind::Refused | ErrorKind::StaleRef);
        let kind = if is_refusal && done > 0 { ErrorKind::Failed } else { error.kind };
        let why = error.message.trim_start_matches("Refused: ");
        kind.error(format!(
            "fill_form stopped at {at}, with {done} of {} fields set. That step: {why}",
            fields.len()
        ))
    };
    let mut one_line = None;
    for (done, (target, value)) in fields.iter().enumerate() {
        if set_field(page, target, value, context).map_err(|error| stopped(target, done, error))?
            == FieldKind::Text
        {
            one_line = Some(target);
        }
    }
    let submitted = match (submit, one_line) {
        (Some(Some(button)), _) => page.click(&button, &Click::default()),
        (Some(None), Some(field)) => page.press("Enter", Some(field)),
        (Some(None), None) => Err(ErrorKind::Refused
            .error("Enter submits only from a one-line text field. Give submit= the button.")),
        (None, _) => return Ok(()),
    };
    submitted.map_err(|error| stopped(&"the submit", fields.len(), error))?;
    if page.was_rejected() {
        bail!(
            Failed,
            "The fields were set and the submit was pressed, but the form's validation turned it \
             down."
        );
    }
    Ok(())
}

/// Gives the kind of control that it was.
fn set_field(
    page: &mut Page,
    target: &Target,
    value: &Arg,
    context: &Context,
) -> Result<FieldKind> {
    let kind = page.field_kind(target)?;
    let texts = Kind::Texts.admit(value.clone()).ok();
    match (value, texts.as_ref().and_then(Vec::<&str>::from_arg).as_deref()) {
        (Arg::Bool(on), _) => page.set_checked(target, *on),
        (Arg::Secret(_), _) => page.fill(target, context.text(value)?),
        (_, None) => {
            bail!(
                Usage,
                "Its value is text, a number, True, False or a list of texts, not {}.",
                value.describe()
            )
        }
        (_, Some(paths)) if kind == FieldKind::File => {
            let paths =
                paths.iter().map(|path| page.file("upload", path)).collect::<Result<Vec<_>>>()?;
            page.upload(target, &paths)
        }
        (_, Some([text])) if !matches!(kind, FieldKind::Select | FieldKind::Picker) => {
            page.fill(target, Text::Plain(text))
        }
        (_, Some(options)) => page
            .select(
                target,
                &options
                    .iter()
                    .map(|text| Choice::Either { text: text.to_string() })
                    .collect::<Vec<_>>(),
            )
            .map(drop),
    }?;
    Ok(kind)
}

/// From 40 to about 170 ms.
fn human_pause() -> Duration {
    Duration::from_millis(40 + u64::from(getrandom::u32().unwrap_or(64) % 128))
}
