//! The `collections` module. Its dicts and named tuples are the built-in ones, with a mark.

use super::collections::{self, call_dict, call_list};
use super::modules::{CONSTRUCTOR, Module};
use super::{has_word, int_or};
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::{Dict, DictKind, Fields, List, Named, Native, compare};
use crate::script::{Args, Outcome, Value};
use std::cmp::Ordering;
use std::rc::Rc;

pub const TYPES: [&str; 4] = ["Counter", "defaultdict", "OrderedDict", "deque"];
pub const COUNTER_METHODS: &str = "most_common total elements subtract update get items keys values setdefault pop popitem copy \
     clear";
pub const ORDERED_METHODS: &str =
    "move_to_end get items keys values setdefault update pop popitem copy clear fromkeys";
pub const NAMED_TUPLE_METHODS: &str = "index count _asdict _replace";

pub static MODULE: Module = Module {
    name: "collections",
    functions: "namedtuple",
    call: named_tuple,
    constant: |name| {
        TYPES.into_iter().find(|known| *known == name).map(|name| Value::named(Named::Type(name)))
    },
};

/// `name` is one of [`TYPES`].
pub fn construct(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    let kind = match name {
        "deque" => return Deque::construct(vm, args),
        "Counter" => DictKind::Counter,
        "OrderedDict" => DictKind::Ordered,
        _ if args.positional.is_empty() => DictKind::Default(Value::None),
        _ => match args.positional.remove(0) {
            factory if factory.is_callable() || factory.is_none() => DictKind::Default(factory),
            _ => raise!(TypeError, "first argument must be callable or None"),
        },
    };
    let dict = Value::Dict(Dict::of_kind(kind));
    vm.call_method(&dict, "update", args)?;
    Ok(dict)
}

pub fn count(items: Vec<Value>) -> Outcome<Rc<Dict>> {
    let counts = Dict::new();
    for item in items {
        limits::step()?;
        let count = int_or(counts.get(&item)?, 0)? + 1;
        counts.insert(item, count.into())?;
    }
    Ok(counts)
}

/// The commonest first, and those that tie in the order of insertion.
pub fn by_count(vm: &mut Vm, counts: &Dict) -> Outcome<Vec<(Value, Value)>> {
    let pairs = counts.pairs();
    let rank = |(place, (_, count)): (i64, &(Value, Value))| {
        Value::tuple([count.clone(), (-place).into()])
    };
    let ranks = (0..).zip(&pairs).map(rank).collect();
    let mut ordered = Vec::new();
    for rank in collections::sorted(vm, ranks, None, true)? {
        ordered.push(pairs[-vm.item(&rank, &1.into())?.int()? as usize].clone());
    }
    Ok(ordered)
}

/// `+` and `-` between counters, which keep only the counts above zero.
pub fn combine_counters(vm: &mut Vm, op: BinaryOp, left: &Dict, right: &Dict) -> Outcome<Value> {
    let result = left.copy();
    tally(vm, &result, op, right)?;
    for (key, count) in result.pairs() {
        if !compare::less(&0.into(), &count)? {
            result.remove(&key)?;
        }
    }
    Ok(Value::Dict(result))
}

fn tally(vm: &mut Vm, counter: &Dict, op: BinaryOp, changes: &Dict) -> Outcome<()> {
    for (key, change) in changes.pairs() {
        limits::step()?;
        let count = vm.binary(op, &counter.get(&key)?.unwrap_or(0.into()), &change)?;
        counter.insert(key, count)?;
    }
    Ok(())
}

/// A method of any kind of dict.
pub fn call_mapping(vm: &mut Vm, dict: &Rc<Dict>, name: &str, args: Args) -> Outcome<Value> {
    Ok(match (&dict.kind, name) {
        (DictKind::Counter, "update" | "subtract") => {
            let op = if name == "update" { BinaryOp::Add } else { BinaryOp::Subtract };
            for source in args.positional {
                let changes = match source {
                    Value::Dict(counts) => counts,
                    items => count(vm.collect(&items)?)?,
                };
                tally(vm, dict, op, &changes)?;
            }
            let named = Dict::new();
            call_dict(vm, &named, "update", Args { keywords: args.keywords, ..Args::default() })?;
            tally(vm, dict, op, &named)?.into()
        }
        (DictKind::Counter, "most_common") => {
            let ([], [most]) = args.take(name, [], ["n"])?;
            let pairs =
                by_count(vm, dict)?.into_iter().take(int_or(most, i64::MAX)?.max(0) as usize);
            Value::list(pairs.map(|(key, count)| Value::tuple([key, count])))
        }
        (DictKind::Counter, "total") => {
            let counts = call_dict(vm, dict, "values", args)?;
            super::call_builtin(vm, "sum", Args::new(vec![counts]))?
        }
        (DictKind::Counter, "elements") => {
            args.none(name)?;
            let elements = List::new(Vec::new());
            for (key, count) in dict.pairs() {
                let copies = vm.binary(BinaryOp::Multiply, &Value::list([key]), &count)?;
                call_list(vm, &elements, "extend", Args::new(vec![copies]))?;
            }
            super::call_builtin(vm, "iter", Args::new(vec![Value::List(elements)]))?
        }
        (DictKind::Ordered, "move_to_end") => {
            let key = args.one(name)?;
            let value = call_dict(vm, dict, "pop", Args::new(vec![key.clone()]))?;
            dict.insert(key, value)?.into()
        }
        (DictKind::Ordered, "popitem") => {
            let ([], [last]) = args.bind(name, [], ["last"])?;
            match dict.next_from(&mut 0, crate::script::value::Part::Keys) {
                Some(first) if last.is_some_and(|last| !last.is_truthy()) => {
                    let value = dict.remove(&first)?;
                    Value::tuple([first, value.into()])
                }
                _ => call_dict(vm, dict, name, Args::default())?,
            }
        }
        _ => call_dict(vm, dict, name, args)?,
    })
}

/// What `namedtuple` gives: a class whose instances are tuples with these fields.
struct TupleClass(Rc<Fields>);

fn named_tuple(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    let ([class, names], []) = args.bind(name, ["typename", "field_names"], [])?;
    let names: Vec<String> = match names.as_str() {
        Some(text) => text.replace(',', " ").split_whitespace().map(String::from).collect(),
        None => vm.collect(&names)?.iter().map(Value::to_str).collect::<Outcome<_>>()?,
    };
    let class = class.text()?.to_owned();
    let _charge =
        Charge::new(class.len() + names.iter().map(|name| name.len() + 24).sum::<usize>());
    Ok(Value::native(TupleClass(Rc::new(Fields { class, names, _charge }))))
}

impl Native for TupleClass {
    fn type_name(&self) -> &'static str {
        "type"
    }

    fn methods(&self) -> &'static str {
        CONSTRUCTOR
    }

    fn call(&self, _: &Value, _: &mut Vm, _: &str, mut args: Args) -> Outcome<Value> {
        let Fields { class, names, .. } = &*self.0;
        let mut values = std::mem::take(&mut args.positional);
        for name in names.iter().skip(values.len()) {
            let Some(value) = args.keyword(name) else {
                raise!(TypeError, "{class}() missing required argument '{name}'");
            };
            values.push(value);
        }
        args.none(class)?;
        if values.len() > names.len() {
            raise!(TypeError, "{class}() takes {} arguments but got {}", names.len(), values.len());
        }
        Ok(Value::Tuple(List::with_fields(values, self.0.clone())))
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        (name == "_fields").then(|| Value::tuple(self.0.names.clone()))
    }
}

/// `_asdict` and `_replace`.
pub fn call_named_tuple(
    tuple: &List,
    fields: &Rc<Fields>,
    name: &str,
    mut args: Args,
) -> Outcome<Value> {
    let pairs = fields.names.iter().zip(tuple.to_vec());
    if name == "_asdict" {
        return args.none(name).map(|()| Value::dict(pairs));
    }
    let values = pairs.map(|(field, old)| args.keyword(field).unwrap_or(old)).collect();
    args.none(name).map(|()| Value::Tuple(List::with_fields(values, fields.clone())))
}

struct Deque {
    items: Rc<List>,
    most: Option<usize>,
}

impl Deque {
    fn construct(vm: &mut Vm, args: Args) -> Outcome<Value> {
        let ([], [items, most]) = args.take("deque", [], ["iterable", "maxlen"])?;
        let most = match most {
            Some(most) if most.int()? < 0 => raise!(ValueError, "maxlen must be non-negative"),
            Some(most) => Some(most.int()? as usize),
            None => None,
        };
        let deque = Value::native(Self { items: List::new(Vec::new()), most });
        if let Some(items) = items {
            vm.call_method(&deque, "extend", Args::new(vec![items]))?;
        }
        Ok(deque)
    }
}

impl Native for Deque {
    fn type_name(&self) -> &'static str {
        "deque"
    }

    fn repr(&self) -> Outcome<String> {
        let _depth = limits::CallDepthGuard::enter()?;
        let most = self.most.map(|most| format!(", maxlen={most}")).unwrap_or_default();
        Ok(format!("deque({}{most})", Value::List(self.items.clone()).repr()?))
    }

    fn methods(&self) -> &'static str {
        "append appendleft extend pop popleft remove count index reverse clear"
    }

    fn call(&self, _: &Value, vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
        if has_word("appendleft popleft", name) {
            args.positional.insert(0, 0.into());
        }
        let on_list = match name {
            "appendleft" => "insert",
            "popleft" => "pop",
            same => same,
        };
        let result = call_list(vm, &self.items, on_list, args)?;
        let extra = self.items.len().saturating_sub(self.most.unwrap_or(usize::MAX));
        let start = if name == "appendleft" { self.items.len() - extra } else { 0 };
        self.items.edit(|items| {
            items.drain(start..start + extra);
        });
        Ok(result)
    }

    fn contents(&self) -> Outcome<Option<Value>> {
        Ok(Some(Value::List(self.items.clone())))
    }

    fn length(&self) -> Option<usize> {
        Some(self.items.len())
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        let _depth = limits::CallDepthGuard::enter().ok()?;
        let [own, other] = [self, other.as_native()?].map(|it| Value::List(it.items.clone()));
        compare::equal(&own, &other).ok()?.then_some(Ordering::Equal)
    }
}
