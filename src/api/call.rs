//! A helper's call on its way to the worker, from a command line or an MCP tool.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// `Helper::call` makes one, and the worker binds it to the helper's parameters.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    pub helper: String,
    /// By the names of their parameters.
    pub arguments: Vec<(String, Arg)>,
}

impl Call {
    pub fn argument(&self, param: &str) -> Option<&Arg> {
        self.arguments.iter().find(|(name, _)| name == param).map(|(_, value)| value)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arg {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Arg>),
    Map(Vec<(Arg, Arg)>),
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
