//! `sys` and `traceback`.

use super::modules::Module;
use crate::script::error::Class;
use crate::script::eval::Vm;
use crate::script::value::Native;
use crate::script::{Args, Outcome, Value};

pub static MODULE: Module = Module {
    name: "sys",
    functions: "exit",
    call: |_, name, args| exit(name, args),
    constant: |name| {
        Some(match name {
            "argv" => Value::list(["script"]),
            "stdout" => Value::native(Stream::Output),
            "stderr" => Value::native(Stream::Errors),
            "maxsize" => i64::MAX.into(),
            "platform" => match std::env::consts::OS {
                "macos" => "darwin".into(),
                "windows" => "win32".into(),
                other => other.into(),
            },
            _ => return None,
        })
    },
};

pub static TRACEBACK: Module = Module {
    name: "traceback",
    functions: "format_exc print_exc",
    call: |vm, name, mut args| {
        let file = args.option("file").unwrap_or_else(|| Value::native(Stream::Errors));
        args.bind(name, [], ["limit"])?;
        let text = Value::from(traceback(vm));
        if name == "format_exc" {
            return Ok(text);
        }
        vm.call_method(&file, "write", Args::new(vec![text]))?;
        Ok(Value::None)
    },
    constant: |_| None,
};

pub fn exit(name: &str, args: Args) -> Outcome<Value> {
    Err(Class::SystemExit.with(args.rest(name)?))
}

/// Of the exception that is being handled.
pub fn traceback(vm: &Vm) -> String {
    match vm.handled() {
        Some(raise) => {
            format!("Traceback (most recent call last):\n  Line {}\n{raise:?}\n", raise.line())
        }
        None => "NoneType: None\n".into(),
    }
}

pub enum Stream {
    Output,
    Errors,
}

impl Native for Stream {
    fn type_name(&self) -> &'static str {
        "TextIOWrapper"
    }

    fn methods(&self) -> &'static str {
        "write flush reconfigure"
    }

    fn call(&self, _: &Value, vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        // Output has no buffer and is always UTF-8, which is all that the other two are used for.
        if name != "write" {
            return Ok(Value::None);
        }
        let text = args.one(name)?;
        match self {
            Self::Output => vm.host.print(text.text()?),
            Self::Errors => vm.host.print_error(text.text()?),
        }
        Ok(text.length().into())
    }
}
