//! `statistics`.

use super::collections::sorted;
use super::containers;
use super::modules::Module;
use crate::script::error::{Class, raise};
use crate::script::eval::Vm;
use crate::script::{Args, Outcome, Value};

pub static MODULE: Module = Module {
    name: "statistics",
    functions: "mean fmean median median_low median_high mode variance pvariance stdev pstdev",
    call,
    constant: |name| (name == "StatisticsError").then_some(Value::Class(Class::StatisticsError)),
};

fn call(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    let data = vm.collect(&args.one(name)?)?;
    let count = data.len();
    let needed = if matches!(name, "variance" | "stdev") { 2 } else { 1 };
    if count < needed {
        raise!(StatisticsError, "{name} requires at least {needed} data point(s)");
    }
    if name == "mode" {
        let counts = containers::count(data)?;
        return Ok(containers::by_count(vm, &counts)?.swap_remove(0).0);
    }
    if name.starts_with("median") {
        let data = sorted(vm, data, None, false)?;
        let (low, high) = (data[(count - 1) / 2].clone(), data[count / 2].clone());
        return Ok(match name {
            "median" if count.is_multiple_of(2) => ((low.float()? + high.float()?) / 2.0).into(),
            "median_high" => high,
            _ => low,
        });
    }
    let numbers = data.iter().map(Value::float).collect::<Outcome<Vec<_>>>()?;
    let mean = quotient(numbers.iter().copied(), count);
    let variance = || quotient(numbers.iter().map(|it| (it - mean).powi(2)), count + 1 - needed);
    let result = match name {
        "fmean" => return Ok(mean.into()),
        "stdev" | "pstdev" => return Ok(variance().sqrt().into()),
        "mean" => mean,
        _ => variance(),
    };
    // Python keeps the data's type when the result fits it.
    let are_integers = data.iter().all(|item| item.as_int().is_some());
    let whole = result as i64;
    Ok(if are_integers && whole as f64 == result { whole.into() } else { result.into() })
}

/// The sum divided by `count`. Python computes it exactly, so the rounding errors are carried along.
fn quotient(terms: impl Iterator<Item = f64>, count: usize) -> f64 {
    let (mut sum, mut lost) = (0.0, 0.0);
    for term in terms {
        let next = sum + term;
        let kept = next - sum;
        lost += (sum - (next - kept)) + (term - kept);
        sum = next;
    }
    let count = count as f64;
    let rough = sum / count;
    if !rough.is_finite() {
        return rough;
    }
    rough + (rough.mul_add(-count, sum) + lost) / count
}
