//! How helpers and Playwright's methods declare their parameters.

use super::playwright::locator_in;
use super::values::secret_name;
use crate::api::Arg;
use crate::script::Value;
use serde_json::Value as Json;
use std::fmt;
use std::time::Duration;

#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub omitted: Omitted,
    /// One phrase with no full stop, for `--help`, completions, `help()` and the reference.
    pub help: &'static str,
    pub is_keyword_only: bool,
    /// Words that can only be meant for this parameter. MCP's `act`, which has one unnamed value,
    /// goes by them.
    pub own_words: &'static [&'static str],
}

/// What a parameter is when the caller leaves it out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Omitted {
    Required,
    /// It gathers the remaining positional arguments into a list, as `*paths` does.
    Rest,
    /// It gathers the other keyword arguments into a dict, as `**args` does. A dict that is given
    /// under its own name is merged in.
    Keywords,
    None,
    Bool(bool),
    Int(i64),
    Text(&'static str),
}

/// What a parameter accepts. Binding checks it, so a handler need not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// The URL that the tab goes to. Its site can decide which profile is used.
    Destination,
    /// The element that is acted on: a ref, a selector or a locator.
    Target,
    /// As `Target`, for a parameter that MCP's `act` does not fill from its `target`.
    Selector,
    /// One target or a list of them. It is bound as a list.
    Targets,
    /// What can be typed: text, a number (which becomes text) or a secret.
    Typed,
    /// Text or a compiled pattern.
    Pattern,
    PatternOrTarget,
    /// One text or a list of them. It is bound as a list.
    Texts,
    Bool,
    /// A whole number, zero or more.
    Count,
    Integer,
    Number,
    Milliseconds,
    Map,
    Function,
    /// The handler looks at the value itself.
    Any,
}

impl Param {
    pub const fn required(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self {
            name,
            kind,
            omitted: Omitted::Required,
            help,
            is_keyword_only: false,
            own_words: &[],
        }
    }

    pub const fn optional(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self::required(name, kind, help).or(Omitted::None)
    }

    pub const fn rest(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self::required(name, kind, help).or(Omitted::Rest)
    }

    pub const fn keywords(name: &'static str, help: &'static str) -> Self {
        Self::required(name, Kind::Map, help).or(Omitted::Keywords).keyword_only()
    }

    pub const fn flag(name: &'static str, default: bool, help: &'static str) -> Self {
        Self::required(name, Kind::Bool, help).or(Omitted::Bool(default))
    }

    pub const fn count(name: &'static str, default: i64, help: &'static str) -> Self {
        Self::required(name, Kind::Count, help).or(Omitted::Int(default))
    }

    pub const fn text(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self::required(name, Kind::Text, help).or(Omitted::Text(default))
    }

    /// With this default.
    pub const fn or(self, omitted: Omitted) -> Self {
        Self { omitted, ..self }
    }

    /// It cannot be given by position. Such parameters come last.
    pub const fn keyword_only(self) -> Self {
        Self { is_keyword_only: true, ..self }
    }

    pub const fn own_words(self, own_words: &'static [&'static str]) -> Self {
        Self { own_words, ..self }
    }
}

/// As Python writes it in a signature.
impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        match self.omitted {
            Omitted::Required => write!(f, "{name}"),
            Omitted::Rest => write!(f, "*{name}"),
            Omitted::Keywords => write!(f, "**{name}"),
            Omitted::None => write!(f, "{name}=None"),
            Omitted::Bool(on) => write!(f, "{name}={}", if on { "True" } else { "False" }),
            Omitted::Int(number) => write!(f, "{name}={number}"),
            Omitted::Text(text) => write!(f, "{name}='{text}'"),
        }
    }
}

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Text | Self::Destination => "text",
            Self::Target => "a ref such as 'e12' or a selector",
            Self::Selector => "a selector or a locator",
            Self::Targets => "a target or a list of targets",
            Self::Typed => "text or a secret()",
            Self::Pattern => "text or a compiled pattern",
            Self::PatternOrTarget => "text, a compiled pattern or a target",
            Self::Texts => "text or a list of texts",
            Self::Bool => "True or False",
            Self::Count => "a whole number, 0 or more",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::Milliseconds => "a number of milliseconds",
            Self::Map => "a dict",
            Self::Function => "a function",
            Self::Any => "a value",
        }
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::Texts | Self::Targets)
    }

    /// The value in this kind's own form, or the part of it that does not fit.
    pub(super) fn admit(self, value: Value) -> Result<Value, Value> {
        if self.is_list() {
            let items = value.items().unwrap_or_else(|| vec![value]);
            let admitted = items.into_iter().map(|item| self.admit_one(item));
            return admitted.collect::<Result<Vec<_>, _>>().map(Value::list);
        }
        self.admit_one(value)
    }

    fn admit_one(self, value: Value) -> Result<Value, Value> {
        let is_text = value.as_str().is_some();
        let is_locator = locator_in(&value).is_some();
        let is_pattern = value.as_pattern().is_some();
        let fits = match (self, &value) {
            (Self::Typed | Self::Texts, Value::Int(_) | Value::Float(_)) => {
                return Ok(value.to_string().into());
            }
            (Self::Bool, Value::Int(number)) => return Ok(Value::Bool(*number != 0)),
            (Self::Text | Self::Destination | Self::Texts, _) => is_text,
            (Self::Target | Self::Selector | Self::Targets, _) => is_text || is_locator,
            (Self::Typed, _) => is_text || secret_name(&value).is_some(),
            (Self::Pattern, _) => is_text || is_pattern,
            (Self::PatternOrTarget, _) => is_text || is_pattern || is_locator,
            (Self::Number, Value::Float(number)) => number.is_finite(),
            (Self::Milliseconds, _) => from_milliseconds(&value).is_some(),
            (Self::Function, _) => value.is_callable(),
            (Self::Bool, Value::Bool(_))
            | (Self::Count, Value::Int(0..))
            | (Self::Integer | Self::Number, Value::Int(_))
            | (Self::Map, Value::Dict(_))
            | (Self::Any, _) => true,
            _ => false,
        };
        if fits { Ok(value) } else { Err(value) }
    }

    /// Reads a word from a command line. One that does not fit stays text, for binding to refuse.
    pub fn parse(self, word: &str) -> Arg {
        let json = || serde_json::from_str::<Json>(word).ok();
        let read = match self {
            Self::Text
            | Self::Destination
            | Self::Target
            | Self::Selector
            | Self::Typed
            | Self::Pattern
            | Self::PatternOrTarget
            | Self::Function => None,
            Self::Bool => match word.to_ascii_lowercase().as_str() {
                "true" | "on" | "yes" | "1" => Some(Json::Bool(true)),
                "false" | "off" | "no" | "0" => Some(Json::Bool(false)),
                _ => None,
            },
            Self::Texts | Self::Targets => json().filter(|list| {
                list.as_array().is_some_and(|items| items.iter().all(Json::is_string))
            }),
            Self::Count
            | Self::Integer
            | Self::Number
            | Self::Milliseconds
            | Self::Map
            | Self::Any => json().filter(|value| !value.is_string()),
        };
        read.map_or_else(|| Arg::Text(word.to_owned()), Arg::from)
    }
}

pub(super) fn from_milliseconds(value: &Value) -> Option<Duration> {
    Duration::try_from_secs_f64(value.as_float()? / 1000.0).ok()
}

/// The name and parameters of a helper or a method.
#[derive(Debug, Clone)]
pub struct Signature {
    pub name: &'static str,
    pub params: Vec<&'static Param>,
}

impl Signature {
    pub fn new(name: &'static str, params: &'static [Param]) -> Self {
        Self { name, params: params.iter().collect() }
    }

    /// A line for each parameter, each after a line break.
    pub fn params_help(&self) -> String {
        self.params.iter().map(|param| format!("\n  {}: {}", param.name, param.help)).collect()
    }
}

/// As Python writes it.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<String> = self.params.iter().map(ToString::to_string).collect();
        let has_rest = self.params.iter().any(|param| param.omitted == Omitted::Rest);
        let needs_star =
            |param: &&Param| param.is_keyword_only && param.omitted != Omitted::Keywords;
        if !has_rest && let Some(first) = self.params.iter().position(needs_star) {
            parts.insert(first, "*".into());
        }
        write!(f, "{}({})", self.name, parts.join(", "))
    }
}
