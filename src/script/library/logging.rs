//! `logging`. A logger's only parent is the root.

use super::calendar::Moment;
use super::modules::Module;
use super::sys::{self, Stream};
use super::{File, percent, text_or};
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::limits::Charge;
use crate::script::value::Native;
use crate::script::{Args, Outcome, Value};
use crate::sys::clock;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

const LEVELS: [(&str, i64); 6] =
    [("NOTSET", 0), ("DEBUG", 10), ("INFO", 20), ("WARNING", 30), ("ERROR", 40), ("CRITICAL", 50)];
const WARNING: i64 = 30;
const ROOT: &str = "root";
const BASIC_FORMAT: &str = "%(levelname)s:%(name)s:%(message)s";
const BARE_FORMAT: &str = "%(message)s";

pub static MODULE: Module = Module {
    name: "logging",
    functions: "basicConfig getLogger debug info warning error exception critical StreamHandler \
        FileHandler Formatter",
    call,
    constant: |name| level_named(name).map(Value::from),
};

thread_local! {
    /// Each interpreter has a thread of its own.
    static LOGGERS: RefCell<HashMap<String, Value>> = RefCell::default();
}

struct Logger {
    name: String,
    level: Cell<i64>,
    handlers: RefCell<Vec<Value>>,
    charge: Charge,
}

struct Handler {
    stream: Value,
    level: Cell<i64>,
    formatter: RefCell<Option<Formatter>>,
}

#[derive(Clone)]
struct Formatter {
    format: Value,
    date_format: Option<Value>,
}

fn level_named(name: &str) -> Option<i64> {
    LEVELS.iter().find(|(known, _)| *known == name).map(|(_, level)| *level)
}

fn level(value: &Value) -> Outcome<i64> {
    match value.as_str().map(level_named) {
        Some(Some(level)) => Ok(level),
        Some(None) => raise!(ValueError, "Unknown level: {value:?}"),
        None => value.int(),
    }
}

fn logger(name: &str) -> Value {
    let fresh = || {
        Value::native(Logger {
            name: name.into(),
            level: Cell::new(if name == ROOT { WARNING } else { 0 }),
            handlers: RefCell::default(),
            charge: Charge::new(name.len()),
        })
    };
    LOGGERS.with_borrow_mut(|loggers| loggers.entry(name.into()).or_insert_with(fresh).clone())
}

fn with_root<T>(work: impl FnOnce(&Logger) -> T) -> T {
    work(logger(ROOT).as_native().expect("`logger` gives a Logger"))
}

fn handler(stream: Option<Value>) -> Value {
    let stream = stream.unwrap_or_else(|| Value::native(Stream::Errors));
    Value::native(Handler { stream, level: Cell::new(0), formatter: RefCell::default() })
}

fn file_handler(vm: &mut Vm, args: Args) -> Outcome<Value> {
    let ([file], [mode, encoding]) =
        args.take("FileHandler", ["filename"], ["mode", "encoding"])?;
    let opening = vec![file, text_or(&mode, "a")?.into(), Value::None, encoding.into()];
    Ok(handler(Some(File::open(vm, Args::new(opening))?)))
}

fn as_handler(value: &Value) -> Outcome<&Handler> {
    match value.as_native() {
        Some(handler) => Ok(handler),
        None => raise!(TypeError, "must be a logging handler, not {}", value.type_name()),
    }
}

fn call(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    match name {
        "basicConfig" => configure(vm, args).map(Value::from),
        "getLogger" => Ok(logger(text_or(&args.take(name, [], ["name"])?.1[0], ROOT)?)),
        "StreamHandler" => Ok(handler(args.take(name, [], ["stream"])?.1[0].take())),
        "FileHandler" => file_handler(vm, args),
        "Formatter" => {
            let ([], [format, date_format]) = args.take(name, [], ["fmt", "datefmt"])?;
            let format = text_or(&format, BARE_FORMAT)?.into();
            Ok(Value::native(Formatter { format, date_format }))
        }
        _ => {
            if with_root(|root| root.handlers.borrow().is_empty()) {
                configure(vm, Args::default())?;
            }
            vm.call_method(&logger(ROOT), name, args)
        }
    }
}

/// Always acts as with `force=True`, because a session runs many scripts.
fn configure(vm: &mut Vm, args: Args) -> Outcome<()> {
    let names = [
        "level", "format", "datefmt", "stream", "handlers", "filename", "filemode", "encoding",
        "force",
    ];
    let ([], [threshold, format, date_format, stream, handlers, file, mode, encoding, _]) =
        args.take("basicConfig", [], names)?;
    let handlers = match (handlers, file) {
        (Some(handlers), _) => vm.collect(&handlers)?,
        (None, Some(file)) => {
            vec![file_handler(vm, Args::new(vec![file, mode.into(), encoding.into()]))?]
        }
        (None, None) => vec![handler(stream)],
    };
    let formatter = Formatter { format: text_or(&format, BASIC_FORMAT)?.into(), date_format };
    for handler in &handlers {
        as_handler(handler)?.formatter.borrow_mut().get_or_insert_with(|| formatter.clone());
    }
    let threshold = threshold.as_ref().map_or(Ok(WARNING), level)?;
    with_root(|root| {
        root.level.set(threshold);
        root.handlers.replace(handlers);
    });
    Ok(())
}

impl Logger {
    fn log(&self, vm: &mut Vm, method: &str, mut args: Args) -> Outcome<()> {
        let level_name = method.replace("exception", "error").to_uppercase();
        let level = level_named(&level_name).unwrap_or(WARNING);
        let has_traceback = args.flag("exc_info") || method == "exception";
        let threshold = match self.level.get() {
            0 => with_root(|root| root.level.get()),
            own => own,
        };
        let message = match args.rest(method)?.as_slice() {
            [] => raise!(TypeError, "{method}() missing required argument 'msg'"),
            _ if level < threshold => return Ok(()),
            [message] => message.to_str()?,
            [template, values @ ..] => {
                percent(&template.to_str()?, &Value::tuple(values.to_vec()))?
            }
        };
        let traceback = if has_traceback { sys::traceback(vm) } else { String::new() };
        let mut handlers = self.handlers.borrow().clone();
        if self.name != ROOT {
            with_root(|root| handlers.extend_from_slice(&root.handlers.borrow()));
        }
        if handlers.is_empty() && level >= WARNING {
            handlers.push(handler(None));
        }
        for handler in &handlers {
            let handler = as_handler(handler)?;
            if level < handler.level.get() {
                continue;
            }
            let line = match &*handler.formatter.borrow() {
                Some(formatter) => formatter.line(&self.name, &level_name, &message)?,
                None => message.clone(),
            };
            let text = format!("{line}\n{traceback}");
            vm.call_method(&handler.stream, "write", Args::new(vec![text.into()]))?;
        }
        Ok(())
    }
}

impl Formatter {
    fn line(&self, logger: &str, level: &str, message: &str) -> Outcome<String> {
        let now = Moment::at_seconds(clock::now(), None)?;
        let time = match &self.date_format {
            Some(format) => now.strftime(format.text()?),
            None => now.strftime("%Y-%m-%d %H:%M:%S,%3f"),
        };
        let fields = [
            ("asctime", time.into()),
            ("name", logger.into()),
            ("levelname", level.into()),
            ("levelno", level_named(level).into()),
            ("message", message.into()),
        ];
        percent(self.format.text()?, &Value::dict(fields))
    }
}

impl Native for Logger {
    fn type_name(&self) -> &'static str {
        "Logger"
    }

    fn methods(&self) -> &'static str {
        "debug info warning error exception critical setLevel addHandler"
    }

    fn call(&self, _: &Value, vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        match name {
            "setLevel" => self.level.set(level(&args.one(name)?)?),
            "addHandler" => {
                let handler = args.one(name)?;
                as_handler(&handler)?;
                self.handlers.borrow_mut().push(handler);
                self.charge.set(self.name.len() + size_of_val(self.handlers.borrow().as_slice()));
            }
            _ => self.log(vm, name, args)?,
        }
        Ok(Value::None)
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        match name {
            "name" => Some(self.name.as_str().into()),
            "handlers" => Some(self.handlers.borrow().clone().into()),
            _ => None,
        }
    }
}

impl Native for Handler {
    fn type_name(&self) -> &'static str {
        "Handler"
    }

    fn methods(&self) -> &'static str {
        "setLevel setFormatter"
    }

    fn call(&self, _: &Value, _: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        let value = args.one(name)?;
        if name == "setLevel" {
            self.level.set(level(&value)?);
        } else {
            self.formatter.replace(value.as_native().cloned());
        }
        Ok(Value::None)
    }
}

impl Native for Formatter {
    fn type_name(&self) -> &'static str {
        "Formatter"
    }
}
