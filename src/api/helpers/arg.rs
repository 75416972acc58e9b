//! An argument's value, whether it came from a script, a command line or an MCP tool.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arg {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// A compiled pattern, with its flags written inline, as in `(?i)save`.
    Regex(String),
    /// What `secret(name)` returns. Only the name travels.
    Secret(String),
    List(Vec<Arg>),
    Map(Vec<(Arg, Arg)>),
}

/// What a parameter accepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// A ref or a selector.
    Target,
    /// What can be typed: text, a number (which becomes text) or a secret.
    Typed,
    /// Text or a compiled pattern.
    Pattern,
    /// One text or a list of them. It is bound as a list.
    Texts,
    Bool,
    /// A whole number, zero or more.
    Count,
    Number,
    Map,
    /// The helper looks at the value itself.
    Any,
}

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Target => "a ref such as 'e12' or a selector",
            Self::Typed => "text or a secret()",
            Self::Pattern => "text or a compiled pattern",
            Self::Texts => "text or a list of texts",
            Self::Bool => "True or False",
            Self::Count => "a whole number, 0 or more",
            Self::Number => "a number",
            Self::Map => "a dict",
            Self::Any => "a value",
        }
    }

    /// The value in this kind's own form, or the value back if it does not fit.
    pub fn admit(self, value: Arg) -> Result<Arg, Arg> {
        match (self, value) {
            (Self::Typed, Arg::Int(number)) => Ok(Arg::Text(number.to_string())),
            (Self::Typed, Arg::Float(number)) => Ok(Arg::Text(format!("{number:?}"))),
            (Self::Bool, Arg::Int(number @ (0 | 1))) => Ok(Arg::Bool(number == 1)),
            (Self::Texts, Arg::List(items)) => {
                items.into_iter().map(Self::admit_item).collect::<Result<_, _>>().map(Arg::List)
            }
            (Self::Texts, one) => Ok(Arg::List(vec![Self::admit_item(one)?])),
            (Self::Number, Arg::Float(number)) if number.is_finite() => Ok(Arg::Float(number)),
            (Self::Any, value)
            | (Self::Text | Self::Target | Self::Typed | Self::Pattern, value @ Arg::Text(_))
            | (Self::Typed, value @ Arg::Secret(_))
            | (Self::Pattern, value @ Arg::Regex(_))
            | (Self::Bool, value @ Arg::Bool(_))
            | (Self::Count, value @ Arg::Int(0..))
            | (Self::Number, value @ Arg::Int(_))
            | (Self::Map, value @ Arg::Map(_)) => Ok(value),
            (_, value) => Err(value),
        }
    }

    fn admit_item(item: Arg) -> Result<Arg, Arg> {
        if matches!(item, Arg::Secret(_)) { Err(item) } else { Self::Typed.admit(item) }
    }

    /// Reads a word from a command line. One that does not fit stays text, for binding to refuse.
    pub fn parse(self, word: &str) -> Arg {
        let json = || serde_json::from_str::<Json>(word).ok();
        let read = match self {
            Self::Text | Self::Target | Self::Typed | Self::Pattern => None,
            Self::Bool => match word.to_ascii_lowercase().as_str() {
                "true" | "on" | "yes" | "1" => Some(Json::Bool(true)),
                "false" | "off" | "no" | "0" => Some(Json::Bool(false)),
                _ => None,
            },
            Self::Texts => json().filter(|list| {
                list.as_array().is_some_and(|items| items.iter().all(Json::is_string))
            }),
            Self::Count | Self::Number | Self::Map | Self::Any => {
                json().filter(|value| !value.is_string())
            }
        };
        read.map_or_else(|| Arg::Text(word.to_owned()), Arg::from)
    }
}

impl Arg {
    /// For error messages.
    pub fn describe(&self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Bool(on) => if *on { "True" } else { "False" }.into(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Text(text) => format!("{:?}", crate::base::text::clip(text, 40)),
            Self::Regex(_) => "a pattern".into(),
            Self::Secret(_) => "a secret".into(),
            Self::List(_) => "a list".into(),
            Self::Map(_) => "a dict".into(),
        }
    }
}

impl From<&str> for Arg {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Json> for Arg {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::None,
            Json::Bool(on) => Self::Bool(on),
            Json::Number(number) => number
                .as_i64()
                .map_or_else(|| Self::Float(number.as_f64().unwrap_or(f64::NAN)), Self::Int),
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(pairs) => {
                Self::Map(pairs.into_iter().map(|(k, v)| (Self::Text(k), v.into())).collect())
            }
        }
    }
}

/// A Rust type that an argument can be read as.
pub trait FromArg<'a>: Sized {
    fn from_arg(arg: &'a Arg) -> Option<Self>;
}

macro_rules! from_arg {
    ($type:ty { $($pattern:pat => $value:expr),+ }) => {
        impl<'a> FromArg<'a> for $type {
            fn from_arg(arg: &'a Arg) -> Option<Self> {
                match arg {
                    $($pattern => Some($value),)+
                    _ => None,
                }
            }
        }
    };
}

from_arg!(&'a str { Arg::Text(text) => text.as_str() });
from_arg!(bool { Arg::Bool(on) => *on });
from_arg!(i64 { Arg::Int(number) => *number });
from_arg!(usize { Arg::Int(number) => usize::try_from(*number).ok()? });
from_arg!(f64 { Arg::Int(number) => *number as f64, Arg::Float(number) => *number });
from_arg!(&'a [(Arg, Arg)] { Arg::Map(pairs) => pairs.as_slice() });

impl<'a> FromArg<'a> for &'a Arg {
    fn from_arg(arg: &'a Arg) -> Option<Self> {
        Some(arg)
    }
}

impl<'a, T: FromArg<'a>> FromArg<'a> for Option<T> {
    fn from_arg(arg: &'a Arg) -> Option<Self> {
        if *arg == Arg::None { Some(None) } else { T::from_arg(arg).map(Some) }
    }
}

/// `None` reads as an empty list.
impl<'a, T: FromArg<'a>> FromArg<'a> for Vec<T> {
    fn from_arg(arg: &'a Arg) -> Option<Self> {
        match arg {
            Arg::None => Some(Vec::new()),
            Arg::List(items) => items.iter().map(T::from_arg).collect(),
            _ => None,
        }
    }
}
