//! The table of modules.

use super::{base64, csv, datetime, has_word, json, math, random, re, time, urllib};
use crate::script::error::{Class, did_you_mean};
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
    &base64::MODULE,
    &csv::MODULE,
    &datetime::MODULE,
    &json::MODULE,
    &math::MODULE,
    &random::MODULE,
    &re::MODULE,
    &time::MODULE,
    &urllib::PACKAGE,
    &urllib::MODULE,
];

/// Scripts import these by habit. The host offers the rest of its names.
static PLAYWRIGHT: Module = Module::of_constants("playwright", |name| match name {
    "TimeoutError" => Some(Value::Class(Class::TimeoutError)),
    "Error" => Some(Value::Class(Class::BrowserError)),
    "Page" | "Locator" | "Frame" | "BrowserContext" | "ElementHandle" | "Response" | "Download"
    | "Dialog" => Some(Value::None),
    _ => None,
});

pub fn find(name: &str) -> Result<&'static Module, String> {
    if matches!(name, "playwright.sync_api" | "playwright.async_api") {
        return Ok(&PLAYWRIGHT);
    }
    MODULES.iter().copied().find(|module| module.name == name).ok_or_else(|| {
        let instead = match name.split('.').next().unwrap_or(name) {
            "playwright" => "`page` and `ctx` are ready to use. ",
            "asyncio" => "Calls are synchronous, and time.sleep waits. ",
            "os" | "pathlib" | "io" | "shutil" | "glob" => "Read and write files with open(). ",
            "requests" | "httpx" | "aiohttp" | "http" | "urllib" | "socket" => {
                "Use goto(), download() or fetch in page.evaluate(). "
            }
            "bs4" | "lxml" | "html" => "Use locators, table() or page.evaluate(). ",
            "collections" => "Use a dict, with d.get(key, 0) or d.setdefault(key, []). ",
            "itertools" | "functools" | "operator" => "Use loops, comprehensions and lambda. ",
            "pprint" => "Use print(json.dumps(value, indent=2)). ",
            "sys" | "traceback" | "logging" => "Use print(), and raise to stop. ",
            "typing" | "__future__" => "Annotations need no import. ",
            _ => "",
        };
        let known: Vec<&str> =
            MODULES.iter().map(|module| module.name).filter(|name| *name != "urllib").collect();
        format!("there is no module '{name}'. {instead}The modules are: {}.", known.join(", "))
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
            if self.is_playwright() {
                hint = ". The browser is already open: use `page` and `ctx`.".into();
            } else if hint.is_empty() && !self.functions.is_empty() {
                hint = format!(". It has: {}", self.functions);
            }
            format!("cannot import '{name}' from {}{hint}", self.name)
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
