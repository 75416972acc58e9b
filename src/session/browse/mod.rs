//! Binds the page helpers to the page: arguments in, a script value out.

mod act;
mod capture;
mod read;

pub(super) use act::button_named;

use crate::api::helpers::Group;
use crate::api::{Arg, Call};
use crate::bail;
use crate::base::{Result, Secret};
use crate::page::{Page, Pattern, Snap, Target, Text, Until};
use crate::script::Value;
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_WAIT: Duration = Duration::from_secs(10);
const DEFAULT_STABLE: Duration = Duration::from_millis(500);

/// What a helper needs to know of its caller.
pub struct Context<'a> {
    /// The helper is a whole command, whose answer is read and not computed with.
    pub as_command: bool,
    /// The value goes straight to the output, so no script can ask for its attributes.
    pub is_final: bool,
    /// The secrets that the arguments name.
    pub secrets: &'a [(String, Secret)],
    /// The files that the helper wrote.
    pub files: Vec<PathBuf>,
}

impl Context<'_> {
    fn text<'a>(&'a self, arg: &'a Arg) -> Result<Text<'a>> {
        match arg {
            Arg::Text(text) if Target::unpack(text).is_some() => {
                bail!(Usage, "A locator cannot be typed. Give its inner_text().")
            }
            Arg::Text(text) => Ok(Text::Plain(text)),
            Arg::Secret(name)
                if let Some((_, value)) = self.secrets.iter().find(|(known, _)| known == name) =>
            {
                Ok(Text::Secret { name, value })
            }
            other => bail!(Usage, "{} cannot be typed. Give text or a secret().", other.describe()),
        }
    }
}

pub fn call(page: &mut Page, call: &Call, context: &mut Context) -> Result<Value> {
    match call.helper().group {
        Group::Navigate => navigate(page, call, context),
        Group::Read => read::call(page, call, context),
        Group::Act => act::call(page, call, context).map(Value::from),
        Group::Wait => wait(page, call),
        Group::Capture => capture::call(page, call, context),
        _ => tabs(page, call, context),
    }
}

fn unbound<T>(call: &Call) -> Result<T> {
    bail!(Usage, "{}() does not work on a page.", call.helper().name)
}

fn target(call: &Call, param: &str) -> Result<Target> {
    Target::parse(call.get(param)?)
}

fn optional_target(call: &Call, param: &str) -> Result<Option<Target>> {
    call.get::<Option<&str>>(param)?.map(Target::parse).transpose()
}

/// The page matches patterns in JavaScript, which takes their flags apart and names groups without
/// the `P`.
pub(super) fn pattern(arg: &Arg) -> Result<Option<Pattern>> {
    Ok(match arg {
        Arg::None => None,
        Arg::Text(text) if text.trim().is_empty() => bail!(Usage, "The text to look for is empty."),
        Arg::Text(text) => Some(Pattern::part_or_regex(text)),
        Arg::Regex(source) => {
            let (mut source, mut flags) = (source.as_str(), String::new());
            while let Some((flag, rest)) = ['i', 'm', 's']
                .iter()
                .find_map(|flag| Some((flag, source.strip_prefix(&format!("(?{flag})"))?)))
            {
                flags.extend((!flags.contains(*flag)).then_some(flag));
                source = rest;
            }
            Some(Pattern::Regex { regex: source.replace("(?P<", "(?<"), flags })
        }
        other => bail!(Usage, "{} is neither text nor a pattern.", other.describe()),
    })
}

fn navigate(page: &mut Page, call: &Call, context: &Context) -> Result<Value> {
    let landing = match call.helper().name {
        "goto" => page.goto(call.get("url")?)?,
        "back" => page.go(-1)?,
        "forward" => page.go(1)?,
        "reload" => page.reload()?,
        _ => return unbound(call),
    };
    Ok(match call.helper().name {
        "goto" if !context.as_command => landing.url,
        "goto" => page.arrival()?,
        _ => page.outcome()?,
    }
    .into())
}

fn seconds(arg: &Arg, what: &str) -> Result<Option<Duration>> {
    let number = match arg {
        Arg::None => return Ok(None),
        Arg::Int(number) => *number as f64,
        Arg::Float(number) => *number,
        _ => f64::NAN,
    };
    match Duration::try_from_secs_f64(number) {
        Ok(span) => Ok(Some(span)),
        Err(_) => bail!(Usage, "wait(): {what} is a number of seconds, not {}.", arg.describe()),
    }
}

fn wait(page: &mut Page, call: &Call) -> Result<Value> {
    let first: &Arg = call.get("text")?;
    // wait(2) can only mean seconds.
    let is_number = matches!(first, Arg::Int(_) | Arg::Float(_));
    let exact = seconds(if is_number { first } else { call.get("seconds")? }, "seconds")?;
    let gone = match call.get::<&Arg>("gone")? {
        Arg::Text(text) if looks_like_target(text) => Some(Target::parse(text)?),
        other => pattern(other)?.map(Target::text),
    };
    let until = Until {
        text: if is_number { None } else { pattern(first)? },
        visible: optional_target(call, "selector")?,
        gone,
        url: match call.get::<&Arg>("url")? {
            // An address is full of slashes that make no pattern.
            Arg::Text(text) => Some(Pattern::part(text)),
            other => pattern(other)?,
        },
        stable: match call.get::<&Arg>("stable")? {
            Arg::Bool(on) => on.then_some(DEFAULT_STABLE),
            other => seconds(other, "stable")?,
        },
    };
    let has_condition = until.text.is_some()
        || until.visible.is_some()
        || until.gone.is_some()
        || until.url.is_some()
        || until.stable.is_some();
    // Playwright counts in milliseconds, and no request lasts for a thousand seconds unless it is
    // told to.
    let timeout = seconds(call.get("timeout")?, "timeout")?
        .map(|span| if span.as_secs() >= 1000 { span / 1000 } else { span });
    match (exact, has_condition) {
        (Some(span), false) => page.sleep(span)?,
        (None, true) => page.wait(&until, timeout.unwrap_or(DEFAULT_WAIT))?,
        _ => bail!(
            Usage,
            "wait() takes either seconds=, or conditions: text=, gone=, url=, selector=, stable=."
        ),
    }
    Ok(page.outcome()?.into())
}

/// `gone=` takes text, so only what cannot be ordinary words is a ref or a selector.
fn looks_like_target(text: &str) -> bool {
    let after_mark = text
        .trim_start_matches(|c: char| c.is_ascii_lowercase())
        .strip_prefix(['#', '['])
        .or(text.strip_prefix('.'));
    crate::snapshot::Ref::parse(text).is_some()
        || ["text=", "role=", "xpath=", "css=", "label=", "locator=", "//"]
            .iter()
            .any(|engine| text.starts_with(engine))
        || after_mark.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn tabs(page: &mut Page, call: &Call, context: &Context) -> Result<Value> {
    match call.helper().name {
        "pages" => return list_tabs(page, context.as_command),
        "use" => page.use_tab(call.get("index")?, call.get("force")?)?,
        "new_tab" => page.new_tab(call.get("url")?)?,
        "close_tab" => return page.close_tab(call.get("index")?).map(|()| Value::None),
        _ => return unbound(call),
    }
    Ok(page
        .snap(&Snap { skip_unchanged: context.as_command || context.is_final, ..Snap::default() })?
        .into())
}

fn list_tabs(page: &mut Page, as_text: bool) -> Result<Value> {
    let tabs = page.pages()?.into_iter().enumerate();
    if as_text {
        let line = |(index, tab): (usize, crate::page::TabInfo)| {
            let whose = if tab.current {
                " (current)"
            } else if tab.foreign {
                " (another session's)"
            } else {
                ""
            };
            format!("{index}{whose}: [{}] {}", tab.url, tab.title)
        };
        return Ok(tabs.map(line).collect::<Vec<_>>().join("\n").into());
    }
    Ok(Value::list(tabs.map(|(index, tab)| {
        let index = Value::Int(index as i64);
        Value::dict([
            ("index", index),
            ("url", tab.url.into()),
            ("title", tab.title.into()),
            ("current", tab.current.into()),
            ("own", (!tab.foreign).into()),
        ])
    })))
}
