//! The table of modules.

use super::habits::{self, PLAYWRIGHT};
use super::{
    base64, containers, csv, datetime, has_word, hashlib, itertools, json, logging, math, os,
    pathlib, random, re, statistics, sys, time, urllib,
};
use crate::script::error::{USE_PYTHON, did_you_mean};
use crate::script::eval::Vm;
use crate::script::value::Native;
use crate::script::{Args, Outcome, Value};
use std::cmp::Ordering;

/// Also serves for a class such as `datetime`, which is a module of its class methods that can be
/// called.
pub struct Module {
    pub name: &'static str,
    /// With spaces between them. A class has [`CONSTRUCTOR`] among them.
    pub functions: &'static str,
    pub call: fn(&mut Vm, &str, Args) -> Outcome<Value>,
    pub constant: fn(&str) -> Option<Value>,
}

pub const CONSTRUCTOR: &str = "__call__";

static MODULES: &[&Module] = &[
    &habits::ASYNCIO,
    &base64::MODULE,
    &containers::MODULE,
    &csv::MODULE,
    &datetime::MODULE,
    &hashlib::MODULE,
    &itertools::MODULE,
    &json::MODULE,
    &logging::MODULE,
    &math::MODULE,
    &os::MODULE,
    &os::PATH,
    &pathlib::MODULE,
    &random::MODULE,
    &re::MODULE,
    &statistics::MODULE,
    &sys::MODULE,
    &time::MODULE,
    &sys::TRACEBACK,
    &habits::TYPING,
    &urllib::PACKAGE,
    &urllib::MODULE,
];

pub fn find(name: &str) -> Result<&'static Module, String> {
    if matches!(name, "playwright.sync_api" | "playwright.async_api") {
        return Ok(&PLAYWRIGHT);
    }
    if name == habits::FUTURE.name {
        return Ok(&habits::FUTURE);
    }
    MODULES.iter().copied().find(|module| module.name == name).ok_or_else(|| {
        let instead = match name.split('.').next().unwrap_or(name) {
            "io" | "shutil" | "glob" => "Use open() and pathlib. ",
            "requests" | "httpx" | "aiohttp" | "http" | "urllib" | "socket" => {
                "Use goto(), download() or fetch in page.evaluate(). "
            }
            "bs4" | "lxml" | "html" => "Use locators, table() or page.evaluate(). ",
            "functools" | "operator" => "Use loops, comprehensions and lambda. ",
            "pprint" => "Use print(json.dumps(value, indent=2)). ",
            _ => "",
        };
        let known: Vec<&str> =
            MODULES.iter().map(|module| module.name).filter(|name| *name != "urllib").collect();
        format!(
            "there is no module '{name}'. {instead}The modules are: {}. {USE_PYTHON}",
            known.join(", ")
        )
    })
}

impl Module {
    pub const fn of_constants(name: &'static str, constant: fn(&str) -> Option<Value>) -> Self {
        Self { name, functions: "", call: |_, _, _| Ok(Value::None), constant }
    }

    pub fn of(value: &Value) -> Option<&'static Self> {
        value.as_native::<&'static Self>().copied()
    }

    pub fn value(&'static self) -> Value {
        Value::native(self)
    }

    pub fn is_playwright(&self) -> bool {
        self.name == PLAYWRIGHT.name
    }

    /// Whether this attribute is `os.environ`, which only a run can give.
    pub fn is_environ(&self, attribute: &str) -> bool {
        self.name == os::MODULE.name && attribute == "environ"
    }

    pub fn is_class(&self) -> bool {
        has_word(self.functions, CONSTRUCTOR)
    }

    pub fn has_instance(&self, type_name: &str) -> bool {
        self.name == type_name || (self.name, type_name) == ("date", "datetime")
    }

    /// For `from module import name`.
    pub fn import(&'static self, name: &str) -> Result<Value, String> {
        if has_word(self.functions, name) {
            return Ok(Value::method(self.value(), name));
        }
        (self.constant)(name).ok_or_else(|| {
            let mut hint = did_you_mean(name, self.functions.split(' '));
            if hint.is_empty() && !self.functions.is_empty() {
                hint = format!(". It has: {}", self.functions);
            }
            format!("cannot import '{name}' from {}{hint}\n{USE_PYTHON}", self.name)
        })
    }
}

impl Native for &'static Module {
    fn type_name(&self) -> &'static str {
        if self.is_class() { "type" } else { "module" }
    }

    fn repr(&self) -> Outcome<String> {
        Ok(format!("<{} '{}'>", if self.is_class() { "class" } else { "module" }, self.name))
    }

    fn methods(&self) -> &'static str {
        self.functions
    }

    fn call(&self, _: &Value, vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        (self.call)(vm, name, args)
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        if name == "__name__" { Some(self.name.into()) } else { (self.constant)(name) }
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        std::ptr::eq(*self, Module::of(other)?).then_some(Ordering::Equal)
    }
}
