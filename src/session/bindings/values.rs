//! Between script values and the page's types, for helpers and Playwright's methods alike.

use super::arguments::Arguments;
use super::playwright::locator_in;
use crate::api::Arg;
use crate::bail;
use crate::base::{Result, text};
use crate::page::{Button, Pattern, Point, Target, Text};
use crate::script::Value;
use crate::session::policy::{self, BoundSecret};
use crate::session::request::Request;

/// The payload of what `secret()` returns. A script never holds the secret's value.
struct SecretName(String);

pub fn secret(name: &str) -> Value {
    Value::object("Secret", policy::placeholder(name), SecretName(name.to_owned()))
}

pub fn secret_name(value: &Value) -> Option<&str> {
    value.payload::<SecretName>().map(|secret| secret.0.as_str())
}

/// An argument of the kind `Typed`, with a secret's value fetched from the caller.
pub enum TypedText {
    Plain(String),
    Secret(BoundSecret),
}

impl TypedText {
    pub fn read(request: &mut Request, value: &Value) -> Result<Self> {
        match secret_name(value) {
            Some(name) => Ok(Self::Secret(request.secret(name)?)),
            None => Ok(Self::Plain(value.to_string())),
        }
    }

    pub fn text(&self) -> Text<'_> {
        match self {
            Self::Plain(text) => Text::Plain(text),
            Self::Secret(secret) => Text::Secret { name: &secret.name, value: &secret.value },
        }
    }
}

pub fn from_wire(arg: &Arg) -> Value {
    match arg {
        Arg::None => Value::None,
        Arg::Bool(on) => Value::Bool(*on),
        Arg::Int(number) => Value::Int(*number),
        Arg::Float(number) => Value::Float(*number),
        Arg::Text(text) => text.as_str().into(),
        Arg::List(items) => Value::list(items.iter().map(from_wire)),
        Arg::Map(pairs) => Value::dict(
            pairs.iter().map(|(key, value)| (from_wire(key).to_string(), from_wire(value))),
        ),
    }
}

/// For error messages.
pub fn describe(value: &Value) -> String {
    match value {
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.to_string(),
        Value::Str(string) => format!("{:?}", text::clip(string, 40)),
        _ if value.as_pattern().is_some() => "a pattern".into(),
        _ if secret_name(value).is_some() => "a secret".into(),
        _ => format!("a {}", value.type_name()),
    }
}

/// The items of a list, or the one value, or nothing for `None`.
pub fn one_or_many(value: &Value) -> Vec<Value> {
    if value.is_none() {
        return Vec::new();
    }
    value.items().unwrap_or_else(|| vec![value.clone()])
}

/// A ref, a selector or a locator.
pub fn target(value: &Value) -> Result<Target> {
    if let Some(locator) = locator_in(value) {
        return Ok(locator.target.clone());
    }
    match value.as_str() {
        Some(text) => Target::parse(text),
        None => {
            bail!(Usage, "A target is a ref, a selector or a locator, not {}.", describe(value))
        }
    }
}

/// A part of the text, a `/pattern/` or a compiled pattern.
pub fn pattern(value: &Value) -> Result<Option<Pattern>> {
    if let Some(compiled) = value.as_pattern() {
        return Ok(Some(javascript_pattern(&compiled.portable())));
    }
    match value.as_str() {
        Some(text) if text.trim().is_empty() => bail!(Usage, "The text to look for is empty."),
        Some(text) => Ok(Some(Pattern::part_or_regex(text))),
        None if value.is_none() => Ok(None),
        None => bail!(Usage, "{} is neither text nor a pattern.", describe(value)),
    }
}

/// The page matches patterns in JavaScript, which takes flags such as `(?i)` apart from the source
/// and names groups without the `P`.
fn javascript_pattern(mut source: &str) -> Pattern {
    let mut flags = String::new();
    while let ['(', '?', flag @ ('i' | 'm' | 's'), ')'] = Vec::from_iter(source.chars().take(4))[..]
    {
        if !flags.contains(flag) {
            flags.push(flag);
        }
        source = &source[4..];
    }
    Pattern::Regex { regex: source.replace("(?P<", "(?<"), flags }
}

/// A finite number, and not a bool.
pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) if number.is_finite() => Some(*number),
        _ => None,
    }
}

/// A whole number becomes an int, as it does when it arrives from JavaScript.
pub fn whole_if_possible(number: f64) -> Value {
    if number.fract() == 0.0 { Value::Int(number as i64) } else { Value::Float(number) }
}

/// The number under `key` in a dict.
pub fn number_at(dict: &Value, key: &str) -> Option<f64> {
    let (_, value) = dict.entries()?.into_iter().find(|(name, _)| name.as_str() == Some(key))?;
    number(&value)
}

/// `(x, y)` or `{'x': x, 'y': y}`.
pub fn point(value: &Value) -> Result<Point> {
    let pair = match value.items().as_deref() {
        Some([x, y]) => number(x).zip(number(y)),
        _ => number_at(value, "x").zip(number_at(value, "y")),
    };
    match pair {
        Some((x, y)) => Ok(Point { x, y }),
        None => bail!(Usage, "A point is (x, y) or {{'x': x, 'y': y}}, not {}.", describe(value)),
    }
}

/// The argument `button`.
pub fn button(args: &Arguments) -> Result<Button> {
    match args.get("button")? {
        "left" => Ok(Button::Left),
        "right" => Ok(Button::Right),
        "middle" => Ok(Button::Middle),
        other => bail!(Usage, "button is 'left', 'right' or 'middle', not {other:?}."),
    }
}
