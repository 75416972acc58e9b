//! The methods of lists, dicts and sets.

use super::int_or;
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::{Dict, Iter, List, Part, compare};
use crate::script::{Args, Outcome, Value, limits};
use std::rc::Rc;

pub const LIST_METHODS: &str =
    "append pop extend insert remove index count sort reverse copy clear";
pub const DICT_METHODS: &str =
    "get items keys values setdefault update pop popitem copy clear fromkeys";
pub const SET_METHODS: &str = "add discard remove pop copy clear update union intersection difference symmetric_difference \
     intersection_update difference_update symmetric_difference_update issubset issuperset \
     isdisjoint";

/// An index that counts from the end if negative, and stays within `0..=len`.
pub fn clamped(index: i64, len: usize) -> usize {
    if index < 0 {
        len.saturating_sub(index.unsigned_abs() as usize)
    } else {
        (index as usize).min(len)
    }
}

pub fn call_list(vm: &mut Vm, list: &List, name: &str, mut args: Args) -> Outcome<Value> {
    match name {
        "append" => args.one(name).map(|item| list.edit(|items| items.push(item)))?,
        "extend" => {
            vm.collect(&args.one(name)?).map(|more| list.edit(|items| items.extend(more)))?
        }
        "insert" => {
            let ([index, item], []) = args.bind(name, ["index", "object"], [])?;
            let at = clamped(index.int()?, list.len());
            limits::work(list.len() - at);
            list.edit(|items| items.insert(at, item));
        }
        "pop" => {
            let ([], [index]) = args.bind(name, [], ["index"])?;
            let (index, len) = (int_or(index, -1)?, list.len() as i64);
            if !(-len..len).contains(&index) {
                raise!(
                    IndexError,
                    "pop {}",
                    if len == 0 { "from empty list" } else { "index out of range" }
                );
            }
            let at = index.rem_euclid(len) as usize;
            limits::work(list.len() - at);
            return Ok(list.edit(|items| items.remove(at)));
        }
        "remove" => {
            let Some(at) = find(list, &args.one(name)?, 0..list.len())? else {
                raise!(ValueError, "list.remove(x): x not in list");
            };
            limits::work(list.len() - at);
            list.edit(|items| items.remove(at));
        }
        "index" => {
            let ([wanted], [start, stop]) = args.bind(name, ["value"], ["start", "stop"])?;
            let within = clamped(int_or(start, 0)?, list.len())
                ..clamped(int_or(stop, i64::MAX)?, list.len());
            let Some(at) = find(list, &wanted, within)? else {
                raise!(ValueError, "{} is not in list", wanted.repr()?)
            };
            return Ok(at.into());
        }
        "count" => {
            let wanted = args.one(name)?;
            let tally = |count, item| {
                compare::same_or_equal(item, &wanted).map(|equal| count + i64::from(equal))
            };
            return list.borrow().iter().try_fold(0, tally).map(Value::Int);
        }
        "sort" => {
            let (key, reverse) = (args.option("key"), args.flag("reverse"));
            args.none(name)?;
            sorted(vm, list.to_vec(), key, reverse)
                .map(|sorted| list.edit(|items| *items = sorted))?;
        }
        "reverse" => {
            limits::work(list.len() * size_of::<Value>());
            args.none(name).map(|()| list.edit(|items| items.reverse()))?;
        }
        "copy" => return args.none(name).map(|()| list.to_vec().into()),
        _ => args.none(name).map(|()| list.edit(Vec::clear))?,
    }
    Ok(Value::None)
}

fn find(list: &List, wanted: &Value, within: std::ops::Range<usize>) -> Outcome<Option<usize>> {
    for at in within {
        if compare::same_or_equal(&list.borrow()[at], wanted)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

pub fn sorted(
    vm: &mut Vm,
    items: Vec<Value>,
    key: Option<Value>,
    reverse: bool,
) -> Outcome<Vec<Value>> {
    let rank = |key| {
        items.iter().map(|item| vm.apply(&key, vec![item.clone()])).collect::<Outcome<Vec<_>>>()
    };
    let ranks = key.map(rank).transpose()?;
    let ranks = ranks.as_ref().unwrap_or(&items);
    let before = |a: u32, b: u32| {
        limits::step()?;
        let (a, b) = if reverse { (b, a) } else { (a, b) };
        compare::less(&ranks[a as usize], &ranks[b as usize])
    };
    // The standard sorts cannot stop on an error, and may panic on an order that is not total, as
    // with NaN.
    let mut order: Vec<u32> = (0..items.len() as u32).collect();
    let mut width = 1;
    while width < order.len() {
        let mut merged = Vec::with_capacity(order.len());
        for pair in order.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
                merged.extend(if before(second, first)? {
                    right.split_off_first()
                } else {
                    left.split_off_first()
                });
            }
            merged.extend(left.iter().chain(right));
        }
        (order, width) = (merged, 2 * width);
    }
    Ok(order.into_iter().map(|at| items[at as usize].clone()).collect())
}

pub fn call_dict(vm: &mut Vm, dict: &Rc<Dict>, name: &str, args: Args) -> Outcome<Value> {
    Ok(match name {
        "get" | "setdefault" | "pop" => {
            let ([key], [default]) = args.bind(name, ["key"], ["default"])?;
            match (name, if name == "pop" { dict.remove(&key)? } else { dict.get(&key)? }) {
                (_, Some(found)) => found,
                ("get", None) => default.into(),
                ("pop", None) => default.ok_or_else(|| Class::KeyError.with(vec![key]))?,
                _ => dict.insert(key, default.clone().into()).map(|()| default.into())?,
            }
        }
        "update" => {
            let Args { positional, keywords, .. } = args;
            if let ([], [Some(source)]) = Args::new(positional).bind(name, [], ["other"])? {
                pairs(vm, &source)?
                    .into_iter()
                    .try_for_each(|(key, value)| dict.insert(key, value))?;
            }
            keywords.into_iter().for_each(|(key, value)| dict.insert_text(key.to_string(), value));
            Value::None
        }
        "fromkeys" => {
            let (([keys], [value]), fresh) =
                (args.bind(name, ["iterable"], ["value"])?, Dict::new());
            let mut keys = Iter::over(vm, &keys)?;
            while let Some(key) = keys.next(vm)? {
                fresh.insert(key, value.clone().into())?;
            }
            Value::Dict(fresh)
        }
        _ => match args.none(name).map(|()| name)? {
            "keys" => Value::view(Part::Keys, dict),
            "values" => Value::view(Part::Values, dict),
            "items" => Value::view(Part::Items, dict),
            "copy" => Value::Dict(dict.copy()),
            "popitem" => {
                let Some(key) = dict.last_key() else {
                    raise!(KeyError, "popitem(): dictionary is empty")
                };
                let value = dict.remove(&key)?;
                Value::tuple([key, value.into()])
            }
            _ => {
                dict.replace(&Dict::new());
                Value::None
            }
        },
    })
}

/// The entries of a dict, or the items of a sequence of pairs.
pub fn pairs(vm: &mut Vm, source: &Value) -> Outcome<Vec<(Value, Value)>> {
    if let Some(entries) = vm.contents(source)?.as_ref().unwrap_or(source).entries() {
        limits::work(size_of_val(&*entries));
        return Ok(entries);
    }
    let items = vm.collect(source)?;
    let pair = |item| match <[Value; 2]>::try_from(vm.collect(&item)?) {
        Ok([key, value]) => vm.step().map(|()| (key, value)),
        Err(other) => {
            raise!(
                ValueError,
                "dictionary update sequence element has length {}; 2 is required",
                other.len()
            )
        }
    };
    items.into_iter().map(pair).collect()
}

pub fn to_set(vm: &mut Vm, value: &Value) -> Outcome<Rc<Dict>> {
    if let Value::Set(set) = value { Ok(set.clone()) } else { Dict::set_of(vm.collect(value)?) }
}

/// `op` is one of `| & - ^`.
pub fn combine(op: BinaryOp, a: &Dict, b: &Dict) -> Outcome<Rc<Dict>> {
    let combined = Dict::new();
    let add = |from: &Dict, other: &Dict, if_shared: bool, if_not: bool| {
        from.collect(Part::Keys).into_iter().try_for_each(|item| {
            limits::step()?;
            let wanted = if other.contains(&item)? { if_shared } else { if_not };
            if wanted { combined.insert(item, Value::None) } else { Ok(()) }
        })
    };
    add(a, b, matches!(op, BinaryOp::Or | BinaryOp::And), op != BinaryOp::And)?;
    if matches!(op, BinaryOp::Or | BinaryOp::Xor) {
        add(b, a, false, true)?;
    }
    Ok(combined)
}

pub fn call_set(vm: &mut Vm, set: &Rc<Dict>, name: &str, args: Args) -> Outcome<Value> {
    match name {
        "add" => set.insert(args.one(name)?, Value::None)?,
        "discard" => drop(set.remove(&args.one(name)?)?),
        "remove" => {
            let item = args.one(name)?;
            set.remove(&item)?.ok_or_else(|| Class::KeyError.with(vec![item]))?;
        }
        "pop" => {
            args.none(name)?;
            let Some(item) = set.next_from(&mut 0, Part::Keys) else {
                raise!(KeyError, "pop from an empty set")
            };
            return set.remove(&item).map(|_| item);
        }
        "copy" => return args.none(name).map(|()| Value::Set(set.copy())),
        "clear" => args.none(name).map(|()| set.replace(&Dict::new()))?,
        "update" => {
            args.rest(name)?.iter().try_for_each(|other| set.update(&*to_set(vm, other)?))?
        }
        "issubset" | "issuperset" | "isdisjoint" => {
            let other = to_set(vm, &args.one(name)?)?;
            return Ok(Value::Bool(match name {
                "issubset" => compare::is_subset(set, &other)?,
                "issuperset" => compare::is_subset(&other, set)?,
                _ => combine(BinaryOp::And, set, &other)?.len() == 0,
            }));
        }
        _ => {
            let op = match name.trim_end_matches("_update") {
                "union" => BinaryOp::Or,
                "intersection" => BinaryOp::And,
                "difference" => BinaryOp::Subtract,
                _ => BinaryOp::Xor,
            };
            let result = args
                .rest(name)?
                .iter()
                .try_fold(set.copy(), |so_far, other| combine(op, &so_far, &*to_set(vm, other)?))?;
            if !name.ends_with("_update") {
                return Ok(Value::Set(result));
            }
            set.replace(&result);
        }
    }
    Ok(Value::None)
}
