//! The `datetime` module's spans and fixed time zones.

use super::calendar::{self, DAY, SECOND};
use super::modules::{CONSTRUCTOR, Module};
use super::numbers;
use crate::script::error::{overflow, raise};
use crate::script::eval::Vm;
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::Native;
use crate::script::{Args, Outcome, Value};
use std::cmp::Ordering;

pub static TIMEDELTA: Module = Module {
    name: "timedelta",
    functions: CONSTRUCTOR,
    call: |_, _, args| {
        let names =
            ["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"];
        let units = [DAY, SECOND, 1, 1000, 60 * SECOND, 3600 * SECOND, 7 * DAY];
        let mut total = 0i64;
        for (count, unit) in args.bind("timedelta", [], names)?.1.into_iter().zip(units) {
            total = total
                .checked_add(count.map_or(Ok(0), |count| scale(unit, &count))?)
                .ok_or_else(overflow)?;
        }
        Ok(Value::native(Span(total)))
    },
    constant: |_| None,
};

pub static TIMEZONE: Module = Module {
    name: "timezone",
    functions: CONSTRUCTOR,
    call: |_, _, args| match args.one("timezone")?.as_native() {
        Some(&Span(offset)) if (1 - DAY..DAY).contains(&offset) => Ok(Value::native(Zone(offset))),
        Some(_) => raise!(ValueError, "the offset must be less than a day"),
        None => raise!(TypeError, "timezone() takes a timedelta"),
    },
    constant: |name| (name == "utc").then(|| Value::native(Zone(0))),
};

fn scale(micros: i64, factor: &Value) -> Outcome<i64> {
    match factor.as_int() {
        Some(factor) => micros.checked_mul(factor).ok_or_else(overflow),
        None => numbers::truncate((micros as f64 * factor.float()?).round_ties_even()),
    }
}

/// In microseconds.
pub struct Span(pub i64);

impl Span {
    fn parts(&self) -> [(&'static str, i64); 3] {
        let in_day = self.0.rem_euclid(DAY);
        [
            ("days", self.0.div_euclid(DAY)),
            ("seconds", in_day / SECOND),
            ("microseconds", in_day % SECOND),
        ]
    }
}

impl Native for Span {
    fn type_name(&self) -> &'static str {
        "timedelta"
    }

    fn repr(&self) -> Outcome<String> {
        let parts: Vec<String> = self
            .parts()
            .iter()
            .filter(|part| part.1 != 0)
            .map(|(name, count)| format!("{name}={count}"))
            .collect();
        Ok(format!(
            "datetime.timedelta({})",
            if parts.is_empty() { "0".into() } else { parts.join(", ") }
        ))
    }

    fn to_str(&self) -> Outcome<String> {
        let [days, seconds, micros] = self.parts().map(|(_, count)| count);
        let days = if days == 0 {
            String::new()
        } else {
            format!("{days} day{}, ", if days.abs() == 1 { "" } else { "s" })
        };
        let fraction = if micros == 0 { String::new() } else { format!(".{micros:06}") };
        Ok(format!(
            "{days}{}:{:02}:{:02}{fraction}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        ))
    }

    fn methods(&self) -> &'static str {
        "total_seconds"
    }

    fn call(&self, _: &Value, _: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
        args.none(name).map(|()| (self.0 as f64 / SECOND as f64).into())
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        self.parts().into_iter().find(|(part, _)| *part == name).map(|(_, count)| count.into())
    }

    fn is_truthy(&self) -> bool {
        self.0 != 0
    }

    fn operate(&self, op: BinaryOp, left: &Value, right: &Value) -> Outcome<Option<Value>> {
        let micros = |value: &Value| value.as_native::<Self>().map(|span| span.0);
        let integers = |a, b| crate::script::eval::operators::integers(op, a, b);
        let result = match (micros(left), op, micros(right), right) {
            (Some(a), BinaryOp::Divide | BinaryOp::FloorDivide, Some(b), _) => {
                return integers(a, b).map(Some);
            }
            (Some(a), BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Modulo, Some(b), _)
            | (Some(a), BinaryOp::FloorDivide, _, &Value::Int(b)) => integers(a, b)?.int()?,
            (Some(_), _, None, Value::Native(date)) => return date.operate(op, left, right),
            (Some(a), BinaryOp::Multiply, None, _) => scale(a, right)?,
            (None, BinaryOp::Multiply, Some(b), _) => scale(b, left)?,
            (Some(_), BinaryOp::Divide, ..) if right.float()? == 0.0 => {
                raise!(ZeroDivisionError, "division by zero")
            }
            (Some(a), BinaryOp::Divide, ..) => {
                numbers::truncate((a as f64 / right.float()?).round_ties_even())?
            }
            _ => return Ok(None),
        };
        Ok(Some(Value::native(Self(result))))
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        Some(self.0.cmp(&other.as_native::<Self>()?.0))
    }

    fn hash(&self) -> u64 {
        self.0 as u64
    }
}

/// Microseconds ahead of UTC.
pub struct Zone(pub i64);

impl Zone {
    /// Reads a `tz` argument.
    pub fn offset(zone: Option<Value>) -> Outcome<Option<i64>> {
        match zone.and_then(Value::given) {
            None => Ok(None),
            Some(ref zone) if let Some(Self(offset)) = zone.as_native() => Ok(Some(*offset)),
            Some(other) => {
                raise!(TypeError, "tzinfo must be None or a timezone, not {}", other.type_name())
            }
        }
    }
}

impl Native for Zone {
    fn type_name(&self) -> &'static str {
        "timezone"
    }

    fn repr(&self) -> Outcome<String> {
        Ok(if self.0 == 0 {
            "datetime.timezone.utc".into()
        } else {
            format!("datetime.timezone({})", Span(self.0).repr()?)
        })
    }

    fn to_str(&self) -> Outcome<String> {
        Ok(calendar::zone_name(self.0))
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        (self.0 == other.as_native::<Self>()?.0).then_some(Ordering::Equal)
    }
}
