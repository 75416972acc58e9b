//! Built-in functions, the methods of the built-in types, and the modules.

mod base64;
mod builtins;
mod bytes;
mod calendar;
pub mod collections;
mod containers;
mod csv;
mod datetime;
mod disk;
mod encoding;
mod file;
pub mod format;
mod habits;
mod hashlib;
mod haystack;
mod itertools;
mod json;
mod logging;
mod math;
pub mod modules;
mod numbers;
mod os;
mod pathlib;
mod pattern;
mod percent;
mod random;
mod re;
mod record;
mod statistics;
mod strings;
mod strptime;
mod sys;
mod time;
mod timedelta;
mod urllib;

pub use builtins::{builtin, builtin_names, call_builtin, construct, instead_of};
pub use bytes::Bytes;
pub use containers::combine_counters;
pub use file::File;
pub use json::key as json_key;
pub use numbers::{parse_float, parse_int};
pub use os::environ;
pub use pathlib::paths_as_text;
pub use pattern::Pattern;
pub use percent::percent;

use super::error::{Class, raise};
use super::eval::Vm;
use super::value::Named;
use super::{Args, Outcome, Value};

/// The names of a value's methods, with spaces between them.
pub fn methods(value: &Value) -> &'static str {
    match value {
        Value::Native(native) => native.methods(),
        Value::Named(named) if let Named::Type(name) = **named => methods_of_type(name),
        Value::Tuple(tuple) if tuple.fields.is_some() => containers::NAMED_TUPLE_METHODS,
        other => methods_of_type(other.type_name()),
    }
}

fn methods_of_type(name: &str) -> &'static str {
    match name {
        "str" => strings::METHODS,
        "list" => collections::LIST_METHODS,
        "tuple" | "range" => "index count",
        "dict" | "defaultdict" => collections::DICT_METHODS,
        "Counter" => containers::COUNTER_METHODS,
        "OrderedDict" => containers::ORDERED_METHODS,
        "set" => collections::SET_METHODS,
        "int" => "bit_length",
        "float" => "is_integer",
        _ => "",
    }
}

pub fn has_method(value: &Value, name: &str) -> bool {
    has_word(methods(value), name)
}

fn has_word(words: &str, word: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|each| each == word.as_bytes())
        && !word.is_empty()
}

/// `name` is one of the receiver's `methods`.
pub fn call_method(vm: &mut Vm, receiver: &Value, name: &str, mut args: Args) -> Outcome<Value> {
    match receiver {
        Value::Str(text) => strings::call(vm, text, name, args),
        Value::Tuple(tuple)
            if let Some(fields) = &tuple.fields
                && name.starts_with('_') =>
        {
            containers::call_named_tuple(tuple, fields, name, args)
        }
        Value::List(list) | Value::Tuple(list) => collections::call_list(vm, list, name, args),
        Value::Dict(dict) => containers::call_mapping(vm, dict, name, args),
        Value::Set(set) => collections::call_set(vm, set, name, args),
        Value::Native(native) => native.call(receiver, vm, name, args),
        Value::Int(number) => {
            args.none(name).map(|()| (64 - number.unsigned_abs().leading_zeros()).into())
        }
        Value::Float(number) => args.none(name).map(|()| (number.fract() == 0.0).into()),
        Value::Range(_) => {
            let items = Value::tuple(vm.collect(receiver)?);
            call_method(vm, &items, name, args)
        }
        // A method reached through its type, as in `key=str.lower`.
        _ if name == "fromkeys" => {
            call_method(vm, &Value::Dict(super::value::Dict::new()), name, args)
        }
        _ if name == "maketrans" => call_method(vm, &"".into(), name, args),
        Value::Named(named)
            if args.positional.first().is_some_and(|it| Named::Type(it.type_name()) == **named) =>
        {
            let receiver = args.positional.remove(0);
            vm.call_method(&receiver, name, args)
        }
        _ => raise!(TypeError, "{name}() needs an instance of {receiver:?} as its first argument"),
    }
}

/// An attribute that is not a method.
pub fn attribute(owner: &Value, name: &str) -> Option<Value> {
    Some(match (owner, name) {
        (Value::Native(native), _) => native.attribute(name)?,
        (Value::Tuple(tuple), _) if let Some(fields) = &tuple.fields => {
            tuple.get(fields.names.iter().position(|field| field == name)?)?
        }
        (Value::Exception(exception), "code") if exception.class == Class::SystemExit => {
            exception.args().into_iter().next().into()
        }
        (Value::Str(text), _) => {
            text.attributes().iter().find(|(known, _)| *known == name)?.1.clone()
        }
        (Value::Exception(exception), "args") => exception.args.clone(),
        (Value::Exception(exception), "message") if exception.source.is_some() => {
            owner.to_string().into()
        }
        (Value::Range(range), "start") => range.start.into(),
        (Value::Range(range), "stop") => range.stop.into(),
        (Value::Range(range), "step") => range.step.into(),
        (Value::Class(class), "__name__") => class.name().into(),
        (Value::Function(function), "__name__") => function.name().into(),
        (Value::Named(named), "__name__") => {
            let (Named::Builtin(name) | Named::Type(name) | Named::Helper(name)) = **named;
            name.into()
        }
        (_, "__class__") => builtins::type_of(owner),
        _ => return None,
    })
}

/// An optional integer argument.
fn int_or(value: Option<Value>, default: i64) -> Outcome<i64> {
    value.map_or(Ok(default), |value| value.int())
}

fn text_or<'a>(value: &'a Option<Value>, default: &'a str) -> Outcome<&'a str> {
    value.as_ref().map_or(Ok(default), Value::text)
}

/// Builds a list while watching the time and the memory that it takes.
fn list_of(items: impl IntoIterator<Item = impl Into<Value>>) -> Outcome<Value> {
    let checked = items.into_iter().map(|item| super::limits::step().map(|()| item.into()));
    checked.collect::<Outcome<Vec<Value>>>().map(Value::list)
}
