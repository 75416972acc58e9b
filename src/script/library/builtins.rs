//! The functions and types that need no import.

use super::{
    Bytes, File, collections, containers, datetime, format, int_or, modules, numbers, sys, text_or,
};
use crate::script::error::{Class, overflow, raise};
use crate::script::eval::{Vm, operators};
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::{Dict, Iter, Lazy, Named, Range, compare};
use crate::script::{Args, Outcome, Value, limits};

const FUNCTIONS: &str = "abs all any bin callable chr divmod enumerate exit filter format getattr hasattr help hex \
     isinstance iter len map max min next oct open ord pow print quit repr reversed round sorted sum \
     zip";
const TYPES: &str = "bool bytes dict float int list range set str tuple type";
/// Models forget to import these more often than they mean something else by the names.
const PRELOADED: [&str; 4] = ["json", "math", "re", "time"];

pub fn builtin(name: &str) -> Option<Value> {
    let among = |names: &'static str| names.split(' ').find(|known| *known == name);
    Some(match name {
        "__name__" => "__main__".into(),
        "IOError" => Value::Class(Class::OSError),
        _ if let Some(name) = among(FUNCTIONS) => Value::named(Named::Builtin(name)),
        _ if let Some(name) = among(TYPES) => Value::named(Named::Type(name)),
        _ if PRELOADED.contains(&name) => modules::find(name).ok()?.value(),
        _ => Value::Class(*Class::ALL.iter().find(|class| class.name() == name)?),
    })
}

pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.split(' ').chain(TYPES.split(' ')).chain(Class::ALL.iter().map(|class| class.name()))
}

/// The way round a name that other languages, or a full Python, would have.
pub fn instead_of(name: &str) -> Option<String> {
    let advice = match name {
        "true" | "false" | "null" | "undefined" | "none" => "Python writes True, False and None.",
        "document" | "window" | "localStorage" | "fetch" => {
            "To run JavaScript, use page.evaluate('...')."
        }
        "input" => "A script has no input: put the value in the script.",
        "eval" | "exec" | "compile" => "Scripts cannot run text as code. For data, use json.loads.",
        "__file__" => "A script is not a file here. Paths start from the caller's folder.",
        "frozenset" => "Use a set, or as a key tuple(sorted(items)).",
        "bytearray" => "Use bytes or a list.",
        "dir" | "vars" | "globals" | "locals" => "Use help() to see what there is.",
        "id" | "hash" => "Compare with `is` or ==.",
        _ if modules::find(name).is_ok() => return Some(format!("Import it first: import {name}")),
        _ => return None,
    };
    Some(advice.into())
}

pub fn type_of(value: &Value) -> Value {
    match value {
        Value::Exception(exception) => Value::Class(exception.class),
        Value::Native(_) if let Some(class) = (datetime::MODULE.constant)(value.type_name()) => {
            class
        }
        other => Value::named(Named::Type(other.type_name())),
    }
}

pub fn call_builtin(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    // One built-in can call another without end: `map(next, ...)`.
    limits::check_stack()?;
    Ok(match name {
        "len" => length(vm, &args.one(name)?)?,
        "print" => print(vm, args)?,
        "repr" => args.one(name)?.repr()?.into(),
        "abs" => match args.one(name)? {
            Value::Float(number) => number.abs().into(),
            span @ Value::Native(_) => {
                let negated = operators::unary(crate::script::syntax::ast::UnaryOp::Minus, &span)?;
                if compare::less(&span, &negated)? { negated } else { span }
            }
            number => number.int()?.checked_abs().ok_or_else(overflow)?.into(),
        },
        "all" | "any" => {
            let mut items = Iter::over(vm, &args.one(name)?)?;
            while let Some(item) = items.next(vm)? {
                if item.is_truthy() == (name == "any") {
                    return Ok((name == "any").into());
                }
            }
            (name == "all").into()
        }
        "bin" => format::with_spec(&args.one(name)?.int()?.into(), "#b")?.into(),
        "oct" => format::with_spec(&args.one(name)?.int()?.into(), "#o")?.into(),
        "hex" => format::with_spec(&args.one(name)?.int()?.into(), "#x")?.into(),
        "callable" => args.one(name)?.is_callable().into(),
        "chr" => match u32::try_from(args.one(name)?.int()?).ok().and_then(char::from_u32) {
            Some(letter) => letter.into(),
            None => {
                raise!(ValueError, "chr() arg not in range(0x110000), or half of a surrogate pair")
            }
        },
        "ord" => match args.one(name)?.text()?.parse::<char>() {
            Ok(letter) => u32::from(letter).into(),
            Err(_) => raise!(TypeError, "ord() expected one character"),
        },
        "divmod" => {
            let ([a, b], []) = args.bind(name, ["a", "b"], [])?;
            Value::tuple([
                vm.binary(BinaryOp::FloorDivide, &a, &b)?,
                vm.binary(BinaryOp::Modulo, &a, &b)?,
            ])
        }
        "pow" => match args.take(name, ["base", "exp"], ["mod"])? {
            ([base, exponent], [None]) => vm.binary(BinaryOp::Power, &base, &exponent)?,
            ([base, exponent], [Some(modulus)]) => {
                numbers::power_modulo(base.int()?, exponent.int()?, modulus.int()?)?
            }
        },
        "round" => args
            .take(name, ["number"], ["ndigits"])
            .and_then(|([it], [digits])| numbers::round(&it, digits))?,
        "format" => {
            let ([value], [spec]) = args.bind(name, ["value"], ["format_spec"])?;
            format::with_spec(&value, text_or(&spec, "")?)?.into()
        }
        "getattr" | "hasattr" => {
            let ([owner, attribute], [default]) =
                args.bind(name, ["object", "name"], ["default"])?;
            match vm.attribute(&owner, attribute.text()?) {
                Ok(_) if name == "hasattr" => true.into(),
                Err(raise) if raise.0.class == Class::AttributeError => {
                    if name == "hasattr" {
                        false.into()
                    } else {
                        default.ok_or(raise)?
                    }
                }
                found => found?,
            }
        }
        "isinstance" => {
            let ([value, class], []) = args.bind(name, ["object", "class"], [])?;
            is_instance(&value, &class, 0)?.into()
        }
        "exit" | "quit" => sys::exit(name, args)?,
        "help" => help(vm, args)?,
        "open" => File::open(vm, args)?,
        "min" | "max" => extreme(vm, name, args)?,
        "next" => {
            let ([iterator], [default]) = args.bind(name, ["iterator"], ["default"])?;
            if !matches!(vm.contents(&iterator)?.as_ref().unwrap_or(&iterator), Value::Iterator(_))
            {
                raise!(TypeError, "'{}' object is not an iterator", iterator.type_name());
            }
            Iter::over(vm, &iterator)?
                .next(vm)?
                .or(default)
                .ok_or_else(|| Class::StopIteration.with(Vec::new()))?
        }
        "sorted" => {
            let mut args = args;
            let (key, reverse) = (args.option("key"), args.flag("reverse"));
            let items = vm.collect(&args.one(name)?)?;
            collections::sorted(vm, items, key, reverse)?.into()
        }
        "sum" => {
            let ([items], [start]) = args.bind(name, ["iterable"], ["start"])?;
            let (mut items, mut total) = (Iter::over(vm, &items)?, start.unwrap_or(Value::Int(0)));
            if let Value::Str(_) = total {
                raise!(TypeError, "sum() can't sum strings [use ''.join(seq) instead]");
            }
            while let Some(item) = items.next(vm)? {
                total = vm.binary(BinaryOp::Add, &total, &item)?;
            }
            total
        }
        _ => adapt(vm, name, args)?,
    })
}

/// The built-ins that make one iterator from others.
fn adapt(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    Ok(match name {
        "iter" => match Iter::over(vm, &args.one(name)?)? {
            Iter::Lazy(lazy) => Value::Iterator(lazy),
            mut items => Lazy::value("iterator", move |vm| items.next(vm)),
        },
        "enumerate" => {
            let ([items], [start]) = args.bind(name, ["iterable"], ["start"])?;
            let (mut items, mut index) = (Iter::over(vm, &items)?, int_or(start, 0)?);
            Lazy::value("enumerate", move |vm| {
                let Some(item) = items.next(vm)? else { return Ok(None) };
                index = index.checked_add(1).ok_or_else(overflow)?;
                Ok(Some(Value::tuple([Value::Int(index - 1), item])))
            })
        }
        "filter" => {
            let ([test, items], []) = args.bind(name, ["function", "iterable"], [])?;
            let mut items = Iter::over(vm, &items)?;
            Lazy::value("filter", move |vm| {
                while let Some(item) = items.next(vm)? {
                    if if test.is_none() {
                        item.is_truthy()
                    } else {
                        vm.apply(&test, vec![item.clone()])?.is_truthy()
                    } {
                        return Ok(Some(item));
                    }
                }
                Ok(None)
            })
        }
        "map" => {
            let arguments = args.rest(name)?;
            let [function, _, ..] = arguments.as_slice() else {
                raise!(TypeError, "map() must have at least two arguments")
            };
            let (function, mut rows) = (function.clone(), Rows::new(vm, &arguments[1..], false)?);
            Lazy::value("map", move |vm| {
                rows.next(vm)?.map(|row| vm.apply(&function, row)).transpose()
            })
        }
        "zip" => {
            let strict = args.flag("strict");
            let mut rows = Rows::new(vm, &args.rest(name)?, strict)?;
            Lazy::value("zip", move |vm| Ok(rows.next(vm)?.map(Value::tuple)))
        }
        // `reversed`
        _ => {
            let sequence = match args.one(name)? {
                it @ (Value::Set(_) | Value::Iterator(_)) => {
                    raise!(TypeError, "'{}' object is not reversible", it.type_name())
                }
                it @ (Value::List(_) | Value::Range(_) | Value::Str(_)) => it,
                other => vm.collect(&other)?.into(),
            };
            let mut left = length(vm, &sequence)?.int()?;
            Lazy::value("reversed", move |vm| {
                left -= 1;
                let remains =
                    usize::try_from(left).is_ok_and(|index| Some(index) < sequence.length());
                remains.then(|| vm.item(&sequence, &left.into())).transpose()
            })
        }
    })
}

/// Several iterators in step.
struct Rows {
    columns: Vec<Iter>,
    strict: bool,
    _charge: limits::Charge,
}

impl Rows {
    fn new(vm: &mut Vm, columns: &[Value], strict: bool) -> Outcome<Self> {
        let columns: Vec<Iter> =
            columns.iter().map(|column| Iter::over(vm, column)).collect::<Outcome<_>>()?;
        Ok(Self { _charge: limits::Charge::new(size_of_val(&*columns)), columns, strict })
    }

    fn next(&mut self, vm: &mut Vm) -> Outcome<Option<Vec<Value>>> {
        let mut row = Vec::with_capacity(self.columns.len());
        for column in &mut self.columns {
            match column.next(vm)? {
                Some(item) => row.push(item),
                None if self.strict => {}
                None => return Ok(None),
            }
        }
        if !row.is_empty() && row.len() < self.columns.len() {
            raise!(ValueError, "zip() arguments have different lengths");
        }
        Ok((!row.is_empty()).then_some(row))
    }
}

pub fn construct(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    match name {
        "dict" => {
            let dict = Dict::new();
            return collections::call_dict(vm, &dict, "update", args).map(|_| Value::Dict(dict));
        }
        "range" => return range(&args.rest(name)?),
        "type" => return Ok(type_of(&args.one(name)?)),
        "bytes" => return Bytes::construct(vm, args),
        _ if containers::TYPES.contains(&name) => return containers::construct(vm, name, args),
        _ => {}
    }
    let ([], [value, how]) =
        args.bind(name, [], ["value", if name == "int" { "base" } else { "encoding" }])?;
    Ok(match (name, value, how) {
        ("int", value, base) => numbers::to_int(&value.unwrap_or(Value::Int(0)), base)?,
        ("str", Some(bytes @ Value::Native(_)), Some(how)) => {
            vm.call_method(&bytes, "decode", Args::new(vec![how]))?
        }
        (_, _, Some(_)) => raise!(TypeError, "{name}() takes at most 1 argument"),
        ("str", Some(Value::Str(text)), _) if text.attributes().is_empty() => Value::Str(text),
        ("str", value, _) => value.map_or(Ok(String::new()), |value| value.to_str())?.into(),
        ("bool", value, _) => value.is_some_and(|value| value.is_truthy()).into(),
        ("float", value, _) => numbers::to_float(&value.unwrap_or(Value::Int(0)))?.into(),
        ("list" | "tuple" | "set", value, _) => {
            let items = value.map_or(Ok(Vec::new()), |value| vm.collect(&value))?;
            match name {
                "list" => Value::list(items),
                "tuple" => Value::tuple(items),
                _ => Value::Set(Dict::set_of(items)?),
            }
        }
        _ => raise!(TypeError, "cannot create '{name}' instances"),
    })
}

pub fn range(bounds: &[Value]) -> Outcome<Value> {
    let (start, stop, step) = match bounds {
        [stop] => (0, stop.int()?, 1),
        [start, stop] => (start.int()?, stop.int()?, 1),
        [start, stop, step] => (start.int()?, stop.int()?, step.int()?),
        _ => raise!(TypeError, "range expected 1 to 3 arguments, got {}", bounds.len()),
    };
    if step == 0 {
        raise!(ValueError, "range() arg 3 must not be zero");
    }
    Ok(Value::Range(limits::Charged::shared(Range { start, stop, step })))
}

fn length(vm: &mut Vm, value: &Value) -> Outcome<Value> {
    let len = if let Value::Object(_) = value {
        vm.contents(value)?.and_then(|it| it.length())
    } else {
        value.length()
    };
    match len {
        Some(len) => i64::try_from(len).map(Value::Int).map_err(|_| overflow()),
        None => raise!(TypeError, "object of type '{}' has no len()", value.type_name()),
    }
}

fn print(vm: &mut Vm, mut args: Args) -> Outcome<Value> {
    let [separator, end, file, _] = ["sep", "end", "file", "flush"].map(|name| args.option(name));
    let mut line = String::new();
    for (index, value) in args.rest("print")?.iter().enumerate() {
        if index > 0 {
            limits::append(&mut line, text_or(&separator, " ")?)?;
        }
        line.push_str(&value.to_str()?);
    }
    line.push_str(text_or(&end, "\n")?);
    limits::work(line.len());
    match file {
        Some(file) => drop(vm.call_method(&file, "write", Args::new(vec![line.into()]))?),
        None => vm.host.print(&line),
    }
    Ok(Value::None)
}

fn help(vm: &mut Vm, args: Args) -> Outcome<Value> {
    let topic = match args.take("help", [], ["topic"])?.1 {
        [None] => None,
        [Some(Value::Str(topic))] => Some(topic.to_string()),
        [Some(Value::Object(object))] => Some(object.type_name.to_owned()),
        [Some(Value::Named(named))] if let Named::Helper(name) = *named => Some(name.to_owned()),
        [Some(Value::Method(ref method))] if let Value::Object(object) = &method.receiver => {
            Some(format!("{}.{}", object.type_name, method.name))
        }
        [Some(other)] => {
            let methods = Some(super::methods(&other)).filter(|methods| !methods.is_empty());
            let listed = methods.map(|methods| format!(" It has: {methods}")).unwrap_or_default();
            vm.host.print(&format!(
                "{} works as in Python.{listed}\n",
                crate::base::text::clip(&other.repr()?, 60)
            ));
            return Ok(Value::None);
        }
    };
    let text = vm.host.help(topic.as_deref())?;
    vm.host.print(&format!("{}\n", text.trim_end()));
    Ok(Value::None)
}

fn is_instance(value: &Value, class: &Value, depth: usize) -> Outcome<bool> {
    let actual = value.type_name();
    Ok(match class {
        Value::Named(named) if let Named::Type(name) = **named => {
            name == actual
                || matches!((name, value), ("int", Value::Bool(_)) | ("dict", Value::Dict(_)))
        }
        Value::Class(class) => {
            matches!(value, Value::Exception(exception) if exception.class.is_a(*class))
        }
        Value::Tuple(classes) => {
            let depth = limits::deeper(depth)?;
            classes.borrow().iter().try_fold(false, |found, class| {
                Outcome::Ok(found || is_instance(value, class, depth)?)
            })?
        }
        _ if let Some(module) = modules::Module::of(class)
            && module.is_class() =>
        {
            module.has_instance(actual)
        }
        _ => raise!(TypeError, "isinstance() arg 2 must be a type or a tuple of types"),
    })
}

fn extreme(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    let (key, default) = (args.option("key"), args.keyword("default"));
    let mut arguments = args.rest(name)?;
    let candidates = match arguments.len() {
        0 => raise!(TypeError, "{name} expected at least 1 argument, got 0"),
        1 => arguments.remove(0),
        _ => arguments.into(),
    };
    let (mut candidates, mut best) = (Iter::over(vm, &candidates)?, None::<(Value, Value)>);
    while let Some(item) = candidates.next(vm)? {
        let rank = key
            .as_ref()
            .map_or_else(|| Ok(item.clone()), |key| vm.apply(key, vec![item.clone()]))?;
        let beats = |(best, _): &(Value, Value)| {
            if name == "min" { compare::less(&rank, best) } else { compare::less(best, &rank) }
        };
        if best.as_ref().map_or(Ok(true), beats)? {
            best = Some((rank, item));
        }
    }
    best.map(|(_, item)| item)
        .or(default)
        .ok_or_else(|| Class::ValueError.raise(format!("{name}() arg is an empty sequence")))
}
