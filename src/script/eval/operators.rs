//! Arithmetic, comparison and the operators of containers.

use super::Vm;
use crate::script::error::{overflow, raise};
use crate::script::library::{self, Bytes, collections};
use crate::script::syntax::ast::{BinaryOp, CompareOp, UnaryOp};
use crate::script::value::{DictKind, Iter, Part, compare};
use crate::script::{Outcome, Value, limits};
use std::cmp::Ordering;

pub fn unary(op: UnaryOp, operand: &Value) -> Outcome<Value> {
    match (op, operand, operand.as_int()) {
        (UnaryOp::Not, ..) => Ok(Value::Bool(!operand.is_truthy())),
        (UnaryOp::Minus, _, Some(number)) => {
            number.checked_neg().map(Value::Int).ok_or_else(overflow)
        }
        (UnaryOp::Plus, _, Some(number)) => Ok(Value::Int(number)),
        (UnaryOp::Invert, _, Some(number)) => Ok(Value::Int(!number)),
        (UnaryOp::Minus, Value::Float(number), _) => Ok(Value::Float(-number)),
        (UnaryOp::Plus, Value::Float(number), _) => Ok(Value::Float(*number)),
        (UnaryOp::Minus, Value::Native(native), _)
            if let Some(negated) =
                native.operate(BinaryOp::Multiply, operand, &Value::Int(-1))?
                && operand.as_bytes().is_none() =>
        {
            Ok(negated)
        }
        _ => raise!(TypeError, "bad operand type for unary operator: '{}'", operand.type_name()),
    }
}

/// `None` if the result is no integer, does not fit, or is an error.
pub(super) fn exact(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Subtract => a.checked_sub(b),
        BinaryOp::Multiply => a.checked_mul(b),
        BinaryOp::Divide => None,
        BinaryOp::FloorDivide => {
            Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)))
        }
        BinaryOp::Modulo if b == 0 => None,
        BinaryOp::Modulo => {
            let rest = a.wrapping_rem(b);
            Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
        }
        BinaryOp::Power | BinaryOp::ShiftLeft | BinaryOp::ShiftRight if b < 0 => None,
        // Past 64, only the exponent's parity matters to the bases that do not overflow.
        BinaryOp::Power => a.checked_pow(b.min(64 + b % 2) as u32),
        BinaryOp::ShiftLeft => i64::try_from(i128::from(a) << b.min(64)).ok(),
        BinaryOp::ShiftRight => Some(a >> b.min(63)),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
    }
}

pub fn integers(op: BinaryOp, a: i64, b: i64) -> Outcome<Value> {
    if let Some(number) = exact(op, a, b) {
        return Ok(Value::Int(number));
    }
    match (op, b) {
        (BinaryOp::Divide, 0) => raise!(ZeroDivisionError, "division by zero"),
        (BinaryOp::Divide, _) => Ok(Value::Float(divide(a, b))),
        (BinaryOp::FloorDivide, 0) => {
            raise!(ZeroDivisionError, "integer division or modulo by zero")
        }
        (BinaryOp::Modulo, 0) => raise!(ZeroDivisionError, "integer modulo by zero"),
        (BinaryOp::Power, ..0) => power(a as f64, b as f64).map(Value::Float),
        (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..0) => {
            raise!(ValueError, "negative shift count")
        }
        _ => Err(overflow()),
    }
}

/// `None` for `in` and `is`.
pub(super) fn compare_integers(op: CompareOp, a: i64, b: i64) -> Option<bool> {
    Some(match op {
        CompareOp::Equal => a == b,
        CompareOp::NotEqual => a != b,
        CompareOp::Less => a < b,
        CompareOp::LessOrEqual => a <= b,
        CompareOp::Greater => a > b,
        CompareOp::GreaterOrEqual => a >= b,
        CompareOp::In | CompareOp::NotIn | CompareOp::Is | CompareOp::IsNot => return None,
    })
}

/// Rounds once, also for integers that a float cannot hold.
fn divide(a: i64, b: i64) -> f64 {
    let (top, bottom) = (u128::from(a.unsigned_abs()), u128::from(b.unsigned_abs()));
    if top == 0 || top.max(bottom) < 1 << 53 {
        return a as f64 / b as f64;
    }
    let shift = top.leading_zeros();
    let quotient = ((top << shift) / bottom) | u128::from(!(top << shift).is_multiple_of(bottom));
    quotient as f64 / 2f64.powi(shift as i32) * (a.signum() * b.signum()) as f64
}

pub fn power(a: f64, b: f64) -> Outcome<f64> {
    let (result, finite) = (a.powf(b), a.is_finite() && b.is_finite());
    if finite && a == 0.0 && b < 0.0 {
        raise!(ZeroDivisionError, "0.0 cannot be raised to a negative power");
    } else if finite && result.is_nan() {
        raise!(ValueError, "the result would be a complex number, and those are not supported");
    } else if finite && result.is_infinite() {
        raise!(OverflowError, "numerical result out of range");
    }
    Ok(result)
}

fn floats(op: BinaryOp, a: f64, b: f64) -> Outcome<Option<f64>> {
    let floors = || a % b != 0.0 && (a % b < 0.0) != (b < 0.0);
    Ok(Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Modulo if b == 0.0 => {
            raise!(ZeroDivisionError, "float division by zero")
        }
        BinaryOp::Divide => a / b,
        BinaryOp::FloorDivide => {
            let near = (a - a % b) / b - f64::from(floors());
            if near == 0.0 {
                0f64.copysign(a / b)
            } else {
                near.floor() + f64::from(near - near.floor() > 0.5)
            }
        }
        BinaryOp::Modulo if floors() => a % b + b,
        BinaryOp::Modulo => (a % b).copysign(b),
        BinaryOp::Power => power(a, b)?,
        _ => return Ok(None),
    }))
}

fn repeat(sequence: &Value, times: i64) -> Outcome<Option<Value>> {
    let times = usize::try_from(times).unwrap_or(0);
    Ok(Some(match sequence {
        Value::Str(text) => {
            limits::reserve(text.len().saturating_mul(times))?;
            text.repeat(times).into()
        }
        Value::List(list) | Value::Tuple(list) => {
            let total = list.len().saturating_mul(times);
            limits::reserve(total.saturating_mul(size_of::<Value>()))?;
            sequence.same_kind(list.borrow().iter().cycle().take(total).cloned().collect())
        }
        _ => return Ok(None),
    }))
}

impl Vm<'_> {
    #[inline]
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<Value> {
        if let (Value::Int(a), Value::Int(b)) = (left, right) {
            return integers(op, *a, *b);
        }
        if let Some(result) = self.mixed(op, left, right)? {
            return Ok(result);
        }
        let (a, b) = (left.type_name(), right.type_name());
        if op == BinaryOp::Add && matches!(left, Value::Str(_) | Value::List(_) | Value::Tuple(_)) {
            raise!(TypeError, "can only concatenate {a} (not \"{b}\") to {a}");
        }
        raise!(TypeError, "unsupported operand type(s) for {}: '{a}' and '{b}'", op.symbol())
    }

    fn mixed(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<Option<Value>> {
        let is_set_op =
            matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Subtract);
        Ok(Some(match (left, op, right) {
            (Value::Bool(a), BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, Value::Bool(b)) => {
                integers(op, i64::from(*a), i64::from(*b))?.is_truthy().into()
            }
            _ if let (Some(a), Some(b)) = (left.as_int(), right.as_int()) => integers(op, a, b)?,
            _ if let (Some(a), Some(b)) = (left.as_float(), right.as_float()) => {
                return Ok(floats(op, a, b)?.map(Value::Float));
            }
            (Value::Str(a), BinaryOp::Add, Value::Str(b)) => {
                limits::reserve(a.len() + b.len())?;
                limits::step()?;
                [a.as_str(), b].concat().into()
            }
            (Value::List(a), BinaryOp::Add, Value::List(b))
            | (Value::Tuple(a), BinaryOp::Add, Value::Tuple(b)) => {
                limits::reserve((a.len() + b.len()) * size_of::<Value>())?;
                limits::step()?;
                left.same_kind([a.borrow().as_slice(), &b.borrow()].concat())
            }
            (Value::Str(template), BinaryOp::Modulo, _) => {
                library::percent(template, right)?.into()
            }
            (Value::Native(native), ..) | (.., Value::Native(native)) => {
                return native.operate(op, left, right);
            }
            (sequence, BinaryOp::Multiply, times) | (times, BinaryOp::Multiply, sequence)
                if let Some(times) = times.as_int() =>
            {
                return repeat(sequence, times);
            }
            (Value::Dict(a), _, Value::Dict(b))
                if matches!((&a.kind, &b.kind), (DictKind::Counter, DictKind::Counter)) =>
            {
                if !matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
                    return Ok(None);
                }
                library::combine_counters(self, op, a, b)?
            }
            (Value::Dict(a), BinaryOp::Or, Value::Dict(b)) => {
                let merged = a.copy();
                merged.update(b)?;
                Value::Dict(merged)
            }
            (Value::Set(a), _, Value::Set(b)) if is_set_op => {
                Value::Set(collections::combine(op, a, b)?)
            }
            _ if is_set_op && (left.is_set_view() || right.is_set_view()) => {
                let (a, b) = (collections::to_set(self, left)?, collections::to_set(self, right)?);
                Value::Set(collections::combine(op, &a, &b)?)
            }
            _ => return Ok(None),
        }))
    }

    /// `+=` and its kin, for the containers that they change in place.
    pub(super) fn mutate(&mut self, held: Value, op: BinaryOp, value: &Value) -> Outcome<Value> {
        let method = match (&held, op, value) {
            (Value::List(_), BinaryOp::Add, _) => "extend",
            (Value::Dict(_), BinaryOp::Or, _) | (Value::Set(_), BinaryOp::Or, Value::Set(_)) => {
                "update"
            }
            _ => {
                match (&held, self.binary(op, &held, value)?) {
                    (Value::List(list), Value::List(result)) => {
                        list.edit(|items| *items = result.edit(std::mem::take))
                    }
                    (Value::Set(set), Value::Set(result)) => set.replace(&result),
                    (_, result) => return Ok(result),
                }
                return Ok(held);
            }
        };
        self.call_method(&held, method, crate::script::Args::new(vec![value.clone()]))?;
        Ok(held)
    }

    #[inline]
    pub(super) fn compare(&mut self, op: CompareOp, left: &Value, right: &Value) -> Outcome<bool> {
        if let (Value::Int(a), Value::Int(b)) = (left, right)
            && let Some(holds) = compare_integers(op, *a, *b)
        {
            return Ok(holds);
        }
        let order = |symbol| compare::order(left, right, symbol);
        Ok(match op {
            CompareOp::Equal => compare::equal(left, right)?,
            CompareOp::NotEqual => !compare::equal(left, right)?,
            CompareOp::Less => order("<")?.is_some_and(Ordering::is_lt),
            CompareOp::LessOrEqual => order("<=")?.is_some_and(Ordering::is_le),
            CompareOp::Greater => order(">")?.is_some_and(Ordering::is_gt),
            CompareOp::GreaterOrEqual => order(">=")?.is_some_and(Ordering::is_ge),
            CompareOp::In => self.contains(right, left)?,
            CompareOp::NotIn => !self.contains(right, left)?,
            CompareOp::Is => compare::same(left, right),
            CompareOp::IsNot => !compare::same(left, right),
        })
    }

    fn contains(&mut self, container: &Value, wanted: &Value) -> Outcome<bool> {
        match (container, wanted) {
            (Value::Str(text), Value::Str(part)) => {
                limits::work(text.len());
                Ok(text.contains(part.as_str()))
            }
            (Value::Str(_), _) => {
                raise!(
                    TypeError,
                    "'in <string>' requires string as left operand, not {}",
                    wanted.type_name()
                )
            }
            (Value::Dict(dict) | Value::Set(dict), _) => dict.contains(wanted),
            (Value::View(view), _) if view.part == Part::Keys => view.dict.contains(wanted),
            (Value::Range(range), Value::Int(number)) => Ok(range.contains(*number)),
            _ if let (Some(bytes), Some(part)) =
                (container.as_native::<Bytes>(), wanted.as_bytes()) =>
            {
                bytes.contains(part)
            }
            _ => {
                let mut items = Iter::over(self, container)?;
                while let Some(item) = items.next(self)? {
                    if compare::same_or_equal(&item, wanted)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }
}
