//! Identity, equality, order and hashing.

use super::{Dict, Part, Value};
use crate::script::error::raise;
use crate::script::{Outcome, limits};
use std::cmp::Ordering;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::LazyLock;

fn address(value: &Value) -> Option<usize> {
    Some(match value {
        Value::Str(it) => Rc::as_ptr(it).addr(),
        Value::List(it) | Value::Tuple(it) => Rc::as_ptr(it).addr(),
        Value::Dict(it) | Value::Set(it) => Rc::as_ptr(it).addr(),
        Value::View(view) => Rc::as_ptr(&view.dict).addr() + 1 + view.part as usize,
        Value::Range(it) => Rc::as_ptr(it).addr(),
        Value::Iterator(it) => Rc::as_ptr(it).addr(),
        Value::Function(it) => Rc::as_ptr(it).addr(),
        Value::Method(it) => Rc::as_ptr(it).addr(),
        Value::Exception(it) => Rc::as_ptr(it).addr(),
        Value::Native(it) => Rc::as_ptr(it).addr(),
        Value::Object(it) => Rc::as_ptr(it).addr(),
        _ => return None,
    })
}

/// Python's `is`.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::None, Value::None) => true,
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::Named(a), Value::Named(b)) => a == b,
        (Value::Class(a), Value::Class(b)) => a == b,
        // The host makes a new value each time that it is asked for the same thing.
        (Value::Object(a), Value::Object(b)) => a.type_name == b.type_name && a.repr == b.repr,
        _ => address(a).is_some() && address(a) == address(b),
    }
}

/// How containers compare their items.
pub fn same_or_equal(a: &Value, b: &Value) -> Outcome<bool> {
    item_equal(a, b, 0)
}

pub fn equal(a: &Value, b: &Value) -> Outcome<bool> {
    equal_within(a, b, 0)
}

fn item_equal(a: &Value, b: &Value, depth: usize) -> Outcome<bool> {
    limits::step()?;
    Ok(same(a, b) || equal_within(a, b, depth)?)
}

fn equal_within(a: &Value, b: &Value, depth: usize) -> Outcome<bool> {
    Ok(match (a, b) {
        (Value::Str(a), Value::Str(b)) => {
            limits::work(a.len().min(b.len()));
            a.as_str() == b.as_str()
        }
        (Value::List(a), Value::List(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            a.len() == b.len()
                && first_difference(&a.borrow(), &b.borrow(), limits::deeper(depth)?)?.is_none()
        }
        (Value::Dict(a), Value::Dict(b)) => {
            a.len() == b.len() && is_within(a, b, limits::deeper(depth)?)?
        }
        (Value::Range(a), Value::Range(b)) => a.identity() == b.identity(),
        (Value::Native(native), _) => same(a, b) || native.order(b) == Some(Ordering::Equal),
        (Value::View(a), Value::View(b)) if (a.part, b.part) == (Part::Items, Part::Items) => {
            a.dict.len() == b.dict.len() && is_within(&a.dict, &b.dict, limits::deeper(depth)?)?
        }
        _ if a.as_float().is_some() => order_numbers(a, b) == Some(Ordering::Equal),
        _ => same(a, b) || order_sets(a, b)? == Some(Some(Ordering::Equal)),
    })
}

fn first_difference(a: &[Value], b: &[Value], depth: usize) -> Outcome<Option<usize>> {
    for (index, (a, b)) in a.iter().zip(b).enumerate() {
        if !item_equal(a, b, depth)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn is_within(part: &Dict, whole: &Dict, depth: usize) -> Outcome<bool> {
    for (key, value) in part.pairs() {
        match whole.get(&key)? {
            Some(other) if item_equal(&value, &other, depth)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// A set, or a view that acts as one.
fn as_set(value: &Value) -> Outcome<Option<Rc<Dict>>> {
    match value {
        Value::Set(set) => Ok(Some(set.clone())),
        Value::View(view) if value.is_set_view() => Dict::set_of(view.collect()).map(Some),
        _ => Ok(None),
    }
}

pub fn is_subset(part: &Dict, whole: &Dict) -> Outcome<bool> {
    is_within(part, whole, 0)
}

/// The outer `None` is for values that are not both sets.
fn order_sets(a: &Value, b: &Value) -> Outcome<Option<Option<Ordering>>> {
    if !matches!((a, b), (Value::Set(_) | Value::View(_), Value::Set(_) | Value::View(_))) {
        return Ok(None);
    }
    let (Some(a), Some(b)) = (as_set(a)?, as_set(b)?) else { return Ok(None) };
    let nested = if a.len() <= b.len() { is_subset(&a, &b)? } else { is_subset(&b, &a)? };
    Ok(Some(nested.then(|| a.len().cmp(&b.len()))))
}

/// Exact, also between an int and a float that is near it.
fn order_numbers(a: &Value, b: &Value) -> Option<Ordering> {
    let wide = |value: &Value| {
        value.as_int().map(i128::from).or(value.as_float().map(|number| number as i128))
    };
    match a.as_float()?.partial_cmp(&b.as_float()?)? {
        Ordering::Equal => Some(wide(a).cmp(&wide(b))),
        order => Some(order),
    }
}

/// `None` when neither comes first and they differ, as with NaN. `symbol` is the operator, for the
/// error.
pub fn order(a: &Value, b: &Value, symbol: &str) -> Outcome<Option<Ordering>> {
    order_within(a, b, symbol, 0)
}

fn order_within(a: &Value, b: &Value, symbol: &str, depth: usize) -> Outcome<Option<Ordering>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => return Ok(Some(a.cmp(b))),
        (Value::Str(a), Value::Str(b)) => {
            limits::work(a.len().min(b.len()));
            return Ok(Some(a.as_str().cmp(b)));
        }
        (Value::List(a), Value::List(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            let (a, b, depth) = (a.borrow(), b.borrow(), limits::deeper(depth)?);
            return match first_difference(&a, &b, depth)? {
                Some(index) => order_within(&a[index], &b[index], symbol, depth),
                None => Ok(Some(a.len().cmp(&b.len()))),
            };
        }
        (Value::Native(native), _) if native.order(b).is_some() => return Ok(native.order(b)),
        _ if a.as_float().is_some() && b.as_float().is_some() => return Ok(order_numbers(a, b)),
        _ => {}
    }
    match order_sets(a, b)? {
        Some(order) => Ok(order),
        None => {
            let (a, b) = (a.type_name(), b.type_name());
            raise!(TypeError, "'{symbol}' not supported between instances of '{a}' and '{b}'")
        }
    }
}

pub fn less(a: &Value, b: &Value) -> Outcome<bool> {
    Ok(order(a, b, "<")? == Some(Ordering::Less))
}

/// Keyed at random, as keys may come from a page.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

pub fn hash_text(text: &str) -> u64 {
    limits::work(text.len());
    HASHER.hash_one(text)
}

/// Also keyed, and far cheaper than `HASHER`.
fn hash_int(number: i64) -> u64 {
    static KEY: LazyLock<u64> = LazyLock::new(|| HASHER.hash_one(()));
    let fold = |bits: u64| {
        let product = u128::from(bits) * 0x9E37_79B9_7F4A_7C15;
        (product >> 64) as u64 ^ product as u64
    };
    fold(fold(number as u64 ^ *KEY))
}

pub fn hash(value: &Value) -> Outcome<u64> {
    hash_within(value, 0)
}

fn hash_within(value: &Value, depth: usize) -> Outcome<u64> {
    Ok(match value {
        Value::Str(text) => hash_text(text),
        Value::Int(number) => hash_int(*number),
        Value::Bool(flag) => hash_int(i64::from(*flag)),
        Value::Float(number) if (*number as i64) as f64 == *number => hash_int(*number as i64),
        Value::Float(number) => HASHER.hash_one(number.to_bits()),
        Value::Tuple(items) => {
            let depth = limits::deeper(depth)?;
            limits::work(items.len() * size_of::<Value>());
            let mix =
                |sum: u64, item| hash_within(item, depth).map(|hash| HASHER.hash_one((sum, hash)));
            items.borrow().iter().try_fold(0, mix)?
        }
        Value::List(_) | Value::Dict(_) | Value::Set(_) | Value::View(_) => {
            raise!(TypeError, "unhashable type: '{}'", value.type_name())
        }
        Value::Range(range) => HASHER.hash_one(range.identity()),
        Value::Named(named) => HASHER.hash_one(named),
        Value::Class(class) => HASHER.hash_one(class),
        Value::Native(native) => HASHER.hash_one(native.hash()),
        Value::Object(object) => hash_text(&object.repr),
        other => HASHER.hash_one(address(other)),
    })
}
