//! The arguments of one method call, bound to its row of the table.

use super::{Locator, Thing};
use crate::api::objects::Owned;
use crate::bail;
use crate::base::{Error, ErrorKind, Result, text};
use crate::page::{Pattern, Point, Target};
use crate::script::{Args, Value};
use crate::session::{browse, host};
use std::time::Duration;

pub struct Given {
    method: Owned,
    /// What was passed, but for `None`.
    values: Vec<(&'static str, Value)>,
    pub is_final: bool,
    pub in_loop: bool,
}

fn name_of(param: &'static str) -> &'static str {
    param.split('=').next().unwrap_or(param)
}

impl Given {
    pub fn bind(method: Owned, args: Args) -> Result<Self> {
        let name = method.member.name;
        let open: Vec<_> = method.params().take_while(|param| *param != "*").map(name_of).collect();
        if args.positional.len() > open.len() {
            bail!(
                Usage,
                "{name}() takes {} argument(s) by position, not {}. Use {method}.",
                open.len(),
                args.positional.len()
            );
        }
        let mut values: Vec<_> = open.into_iter().zip(args.positional).collect();
        let names = || method.params().filter(|param| *param != "*").map(name_of);
        for (keyword, value) in args.keywords {
            let Some(param) = names().find(|param| **param == *keyword) else {
                let hint =
                    text::nearest(&keyword, names()).map(|near| format!(" Did you mean {near}?"));
                let keyword = text::clip(&keyword, 40);
                bail!(
                    Usage,
                    "{name}() has no argument {keyword:?} here.{} Use {method}.",
                    hint.unwrap_or_default()
                );
            };
            if values.iter().any(|(taken, _)| *taken == param) {
                bail!(Usage, "{name}() got {param} twice. Use {method}.");
            }
            values.push((param, value));
        }
        values.retain(|(_, value)| !value.is_none());
        let mut required = method.params().filter(|param| *param != "*" && !param.contains('='));
        if let Some(missing) = required.find(|param| values.iter().all(|(taken, _)| taken != param))
        {
            bail!(Usage, "{name}() needs {missing}. Use {method}.");
        }
        Ok(Self { method, values, is_final: args.is_final, in_loop: args.in_loop })
    }

    pub fn name(&self) -> &'static str {
        self.method.member.name
    }

    pub fn takes_selector(&self) -> bool {
        self.method.takes_selector()
    }

    pub fn get(&self, param: &str) -> Option<&Value> {
        self.values.iter().find(|(name, _)| *name == param).map(|(_, value)| value)
    }

    pub fn value(&self, param: &str) -> Value {
        self.get(param).cloned().unwrap_or_default()
    }

    pub fn misfit(&self, param: &str, wanted: &str) -> Error {
        let value = self.value(param);
        let shown = match value {
            Value::Str(_) | Value::Int(_) | Value::Float(_) => {
                format!("{:?}", text::clip(&value.to_string(), 40))
            }
            _ => format!("a {}", value.type_name()),
        };
        ErrorKind::Usage.error(format!(
            "{}(): {param} must be {wanted}, not {shown}. Use {}.",
            self.name(),
            self.method
        ))
    }

    /// For a row of the table that no code answers to.
    pub fn unbound<T, E: From<Error>>(&self) -> Result<T, E> {
        bail!(Usage, "{}.{} is listed but does nothing.", self.method.owner.name(), self.name())
    }

    /// `None` if it was left out; an error if `read` cannot read it.
    pub fn read<'a, T>(
        &'a self,
        param: &str,
        wanted: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        self.get(param)
            .map(|value| read(value).ok_or_else(|| self.misfit(param, wanted)))
            .transpose()
    }

    pub fn maybe_text(&self, param: &str) -> Result<Option<&str>> {
        self.read(param, "text", Value::as_str)
    }

    pub fn text(&self, param: &str) -> Result<&str> {
        self.maybe_text(param).map(Option::unwrap_or_default)
    }

    /// One value, or the items of a list.
    pub fn each(&self, param: &str) -> Vec<Value> {
        self.get(param)
            .map(|value| value.items().unwrap_or_else(|| vec![value.clone()]))
            .unwrap_or_default()
    }

    pub fn texts(&self, param: &str) -> Result<Vec<String>> {
        let text = |item: &Value| {
            item.as_str()
                .map(String::from)
                .ok_or_else(|| self.misfit(param, "text or a list of texts"))
        };
        self.each(param).iter().map(text).collect()
    }

    pub fn maybe_flag(&self, param: &str) -> Result<Option<bool>> {
        self.read(param, "True or False", |value| value.as_int().map(|number| number != 0))
    }

    pub fn flag(&self, param: &str) -> Result<bool> {
        self.maybe_flag(param).map(Option::unwrap_or_default)
    }

    /// From 1 to `most`; 1 if it was left out.
    pub fn times(&self, param: &str, most: u32) -> Result<u32> {
        let fitting = |value: &Value| {
            u32::try_from(value.as_int()?).ok().filter(|times| (1..=most).contains(times))
        };
        Ok(self.read(param, &format!("from 1 to {most}"), fitting)?.unwrap_or(1))
    }

    pub fn point(&self, x: &str, y: &str) -> Result<Point> {
        let number = |param| {
            self.read(param, "a number", |value| value.as_float().filter(|it| it.is_finite()))
        };
        Ok(Point { x: number(x)?.unwrap_or_default(), y: number(y)?.unwrap_or_default() })
    }

    /// Two numbers of a dict, such as `x` and `y`.
    pub fn pair(&self, param: &str, keys: [&str; 2]) -> Result<Option<(f64, f64)>> {
        self.read(param, &format!("a dict with the numbers {} and {}", keys[0], keys[1]), |value| {
            let json = value.to_json().ok()?;
            json[keys[0]].as_f64().zip(json[keys[1]].as_f64())
        })
    }

    pub fn milliseconds(&self, param: &str) -> Result<Option<Duration>> {
        self.read(param, "a number of milliseconds", |value| {
            Duration::try_from_secs_f64(value.as_float()? / 1000.0).ok()
        })
    }

    pub fn timeout(&self) -> Result<Option<Duration>> {
        Ok(self
            .milliseconds("timeout")?
            .map(|span| if span.is_zero() { Duration::MAX } else { span }))
    }

    /// Text or a compiled pattern, for the page to match.
    pub fn pattern(&self, param: &str, exact: bool) -> Result<Option<Pattern>> {
        let Some(value) = self.get(param) else { return Ok(None) };
        match value.as_str() {
            Some(text) => Ok(Some(Pattern::Text { text: text.into(), exact })),
            None if value.as_pattern().is_some() => browse::pattern(&host::to_arg(value, 0)?),
            None => Err(self.misfit(param, "text or a compiled pattern")),
        }
    }

    /// A selector or a locator.
    pub fn target(&self, param: &str) -> Result<Target> {
        target_of(&self.value(param))
            .unwrap_or_else(|| Err(self.misfit(param, "a selector or a locator")))
    }
}

pub fn locator_in(value: &Value) -> Option<&Locator> {
    if let Thing::Locator(locator) = value.payload()? { Some(locator) } else { None }
}

pub fn target_of(value: &Value) -> Option<Result<Target>> {
    locator_in(value)
        .map(|locator| Ok(locator.target.clone()))
        .or_else(|| value.as_str().map(Target::parse))
}
