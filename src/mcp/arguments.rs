//! A tool's arguments, checked against its parameters.

use super::catalogue::{Kind, Tool};
use crate::api::Arg;
use crate::bail;
use crate::base::{Result, text};
use serde_json::{Map, Value};

/// Each value is of its parameter's kind.
#[derive(Debug, PartialEq, serde::Serialize)]
pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// Models send null or an empty string for what they mean to leave out, and quote numbers. Both
    /// are understood.
    pub fn check(tool: &Tool, given: &Value) -> Result<Self> {
        let (name, mut checked) = (tool.name, Map::new());
        if !given.is_object() && !given.is_null() {
            bail!(Usage, "The arguments of {name} must be an object.");
        }
        for (key, value) in
            given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
        {
            let Some(param) = tool.all_params().find(|param| param.name == key) else {
                let names: Vec<_> = tool
                    .all_params()
                    .map(|param| param.name)
                    .filter(|name| *name != super::catalogue::PYTHON)
                    .collect();
                let takes = if names.is_empty() { "none".into() } else { names.join(", ") };
                bail!(Usage, "{name} has no argument {:?}. It takes {takes}.", text::clip(key, 40));
            };
            if value == "" && !matches!(param.kind, Kind::Verbatim) {
                continue;
            }
            match admit(param.kind, value) {
                Ok(value) => checked.insert(key.clone(), value),
                Err(wanted) => {
                    bail!(
                        Usage,
                        "{name}: {key} must be {wanted}, not {}.",
                        text::clip(&value.to_string(), 40)
                    )
                }
            };
        }
        match tool
            .params
            .iter()
            .find(|param| param.is_required && !checked.contains_key(param.name))
        {
            Some(param) => bail!(Usage, "{name} needs the argument {}.", param.name),
            None => Ok(Self(checked)),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).and_then(Value::as_str)
    }

    pub fn owned(&self, name: &str) -> Option<String> {
        self.text(name).map(String::from)
    }

    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        let items = self.0.get(name).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).map(String::from).collect()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.0.get(name).and_then(Value::as_bool)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name).and_then(Value::as_f64)
    }

    /// Those of `names` that were given, for a helper whose parameters have the same names.
    pub fn keywords(&self, names: &[&str]) -> Vec<(String, Arg)> {
        names
            .iter()
            .filter_map(|&name| Some((name.to_owned(), self.0.get(name)?.clone().into())))
            .collect()
    }
}

/// The value in its kind's own form, or what was wanted.
fn admit(kind: Kind, value: &Value) -> Result<Value, String> {
    let unquoted = || {
        value
            .as_str()
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_else(|| value.clone())
    };
    let is_texts =
        |list: &Value| list.as_array().is_some_and(|items| items.iter().all(Value::is_string));
    let (admitted, wanted) = match kind {
        Kind::Text | Kind::Verbatim if value.is_string() => return Ok(value.clone()),
        Kind::Verbatim => return Ok(value.to_string().into()),
        Kind::Text => (value.is_number().then(|| value.to_string().into()), "a string"),
        Kind::Texts => (
            Some(unquoted()).filter(is_texts).or(Some(vec![value.clone()].into()).filter(is_texts)),
            "a list of strings",
        ),
        Kind::OneOf(words) if words.iter().any(|word| value == word) => return Ok(value.clone()),
        Kind::OneOf(words) => return Err(words.join(" or ")),
        Kind::Flag => (Some(unquoted()).filter(Value::is_boolean), "true or false"),
        Kind::Count => {
            let whole =
                unquoted().as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0);
            (whole.map(|number| (number as i64).into()), "a whole number, 0 or more")
        }
        Kind::Number => (Some(unquoted()).filter(Value::is_number), "a number"),
    };
    admitted.ok_or_else(|| wanted.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::catalogue::TOOLS;
    use serde_json::json;

    fn check(tool: &str, given: Value) -> Result<Value, String> {
        let tool = TOOLS.iter().find(|listed| listed.name == tool).unwrap();
        Arguments::check(tool, &given)
            .map(|checked| checked.0.into())
            .map_err(|error| error.to_string())
    }

    #[test]
    fn loose_spellings_are_understood() {
        let loose = json!({ "limit": "20", "page": 2.0, "full": "true", "ref": "", "site": null, "session": 7 });
        assert_eq!(
            check("snap", loose),
            Ok(json!({ "limit": 20, "page": 2, "full": true, "session": "7" }))
        );
        assert_eq!(check("act", json!({ "action": "fill", "value": "" })).unwrap()["value"], "");
        assert_eq!(
            check("act", json!({ "action": "select", "value": ["a"] })).unwrap()["value"],
            r#"["a"]"#
        );
        let site = json!({ "profile": "No1", "site": "S", "check": "u", "signed_out": "/login" });
        assert_eq!(check("add_site", site).unwrap()["signed_out"], json!(["/login"]));
    }

    #[test]
    fn each_mistake_is_named() {
        for (tool, given, message) in [
            (
                "snap",
                json!({ "limit": -1 }),
                "snap: limit must be a whole number, 0 or more, not -1.",
            ),
            (
                "ledger",
                json!({ "state": "open" }),
                "ledger: state must be done or failed, not \"open\".",
            ),
            (
                "exec",
                json!({ "script": "1" }),
                "exec has no argument \"script\". It takes code, timeout, resume, confirmed, \
                 profile, site, session.",
            ),
            ("act", Value::Null, "act needs the argument action."),
            ("snap", json!([]), "The arguments of snap must be an object."),
        ] {
            assert_eq!(check(tool, given), Err(message.into()));
        }
    }
}
