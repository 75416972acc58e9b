//! The `math` module.

use super::modules::Module;
use super::numbers;
use crate::script::error::{overflow, raise};
use crate::script::eval::{Vm, operators};
use crate::script::syntax::ast::BinaryOp;
use crate::script::{Args, Outcome, Value};
use std::f64::consts;

pub static MODULE: Module = Module {
    name: "math",
    functions: "floor ceil trunc sqrt isqrt pow exp log log2 log10 sin cos tan asin acos atan atan2 sinh \
         cosh tanh hypot dist degrees radians fabs fmod modf copysign isnan isinf isfinite isclose \
         gcd lcm factorial comb perm prod fsum",
    call,
    constant: |name| {
        let constants = [
            ("pi", consts::PI),
            ("e", consts::E),
            ("tau", consts::TAU),
            ("inf", f64::INFINITY),
            ("nan", f64::NAN),
        ];
        constants.into_iter().find(|(known, _)| *known == name).map(|(_, number)| number.into())
    },
};

fn call(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    let floats = |values: Vec<Value>| values.iter().map(Value::float).collect::<Outcome<Vec<_>>>();
    match name {
        "floor" | "ceil" | "trunc" if matches!(args.positional[..], [Value::Int(_)]) => {
            args.one(name)
        }
        "gcd" | "lcm" | "isqrt" | "factorial" | "comb" | "perm" => {
            let numbers = args.rest(name)?.iter().map(Value::int).collect::<Outcome<Vec<_>>>()?;
            Ok(integers(name, &numbers)?
                .and_then(|result| i64::try_from(result).ok())
                .ok_or_else(overflow)?
                .into())
        }
        "prod" => {
            let start = args.keyword("start").unwrap_or(Value::Int(1));
            vm.collect(&args.one(name)?)?
                .iter()
                .try_fold(start, |product, item| vm.binary(BinaryOp::Multiply, &product, item))
        }
        "fsum" => Ok(compensated_sum(&floats(vm.collect(&args.one(name)?)?)?).into()),
        "dist" => {
            let ([p, q], []) = args.bind(name, ["p", "q"], [])?;
            let (p, q) = (floats(vm.collect(&p)?)?, floats(vm.collect(&q)?)?);
            if p.len() != q.len() {
                raise!(ValueError, "both points must have the same number of dimensions");
            }
            Ok(p.iter().zip(q).map(|(a, b)| a - b).fold(0.0, f64::hypot).into())
        }
        "isclose" => {
            let ([a, b], [relative, absolute]) =
                args.bind(name, ["a", "b"], ["rel_tol", "abs_tol"])?;
            let (a, b) = (a.float()?, b.float()?);
            let (relative, absolute) = (
                relative.map_or(Ok(1e-9), |it| it.float())?,
                absolute.map_or(Ok(0.0), |it| it.float())?,
            );
            let gap = (a - b).abs();
            Ok((a == b
                || (gap.is_finite() && gap <= absolute.max(relative * a.abs().max(b.abs()))))
            .into())
        }
        _ => reals(name, &floats(args.rest(name)?)?),
    }
}

fn reals(name: &str, numbers: &[f64]) -> Outcome<Value> {
    let result = match (name, numbers) {
        ("floor", [x]) => return numbers::truncate(x.floor()).map(Value::Int),
        ("ceil", [x]) => return numbers::truncate(x.ceil()).map(Value::Int),
        ("trunc", [x]) => return numbers::truncate(*x).map(Value::Int),
        ("isnan", [x]) => return Ok(x.is_nan().into()),
        ("isinf", [x]) => return Ok(x.is_infinite().into()),
        ("isfinite", [x]) => return Ok(x.is_finite().into()),
        ("modf", [x]) => return Ok(Value::tuple([x.fract().copysign(*x), x.trunc()])),
        ("log" | "log2" | "log10", _) if numbers.contains(&0.0) => f64::NAN,
        ("pow", [0.0, y]) if *y < 0.0 => f64::NAN,
        ("log", [_, 1.0]) => raise!(ZeroDivisionError, "float division by zero"),
        ("log", [x]) => x.ln(),
        ("log", [x, base]) => x.ln() / base.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("pow", [x, y]) => operators::power(*x, *y)?,
        ("sqrt", [x]) => x.sqrt(),
        ("exp", [x]) => x.exp(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        ("hypot", _) => numbers.iter().copied().fold(0.0, f64::hypot),
        ("degrees", [x]) => x.to_degrees(),
        ("radians", [x]) => x.to_radians(),
        ("fabs", [x]) => x.abs(),
        ("fmod", [x, y]) => x % y,
        ("copysign", [x, y]) => x.copysign(*y),
        _ => raise!(TypeError, "math.{name}() does not take {} arguments", numbers.len()),
    };
    if result.is_nan() && !numbers.iter().any(|number| number.is_nan()) {
        raise!(ValueError, "math domain error");
    } else if result.is_infinite() && numbers.iter().all(|number| number.is_finite()) {
        raise!(OverflowError, "math range error");
    }
    Ok(result.into())
}

/// `None` on overflow.
fn integers(name: &str, numbers: &[i64]) -> Outcome<Option<u128>> {
    fn gcd(a: u128, b: u128) -> u128 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let sizes: Vec<u128> = numbers.iter().map(|number| number.unsigned_abs().into()).collect();
    Ok(match (name, sizes.as_slice()) {
        ("gcd", _) => Some(sizes.into_iter().fold(0, gcd)),
        ("lcm", _) => sizes.into_iter().try_fold(1, |a, b| (a / gcd(a, b).max(1)).checked_mul(b)),
        _ if numbers.iter().any(|number| *number < 0) => {
            raise!(ValueError, "{name}() is not defined for negative values")
        }
        ("isqrt", [n]) => Some(n.isqrt()),
        ("factorial" | "perm", [n]) => (1..=*n).try_fold(1, u128::checked_mul),
        ("comb" | "perm", [n, k]) if k > n => Some(0),
        ("perm", [n, k]) => (n - k + 1..=*n).try_fold(1, u128::checked_mul),
        ("comb", [n, k]) => (0..*k.min(&(n - k)))
            .try_fold(1u128, |ways, i| Some(ways.checked_mul(n - i)? / (i + 1))),
        _ => raise!(TypeError, "math.{name}() does not take {} arguments", numbers.len()),
    })
}

/// Carries what each addition rounds away.
fn compensated_sum(numbers: &[f64]) -> f64 {
    let (mut sum, mut lost) = (0.0f64, 0.0);
    for &number in numbers {
        let next = sum + number;
        lost +=
            if sum.abs() >= number.abs() { (sum - next) + number } else { (number - next) + sum };
        sum = next;
    }
    if sum.is_finite() { sum + lost } else { sum }
}
