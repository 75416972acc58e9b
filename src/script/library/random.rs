//! The `random` module. A seed repeats its sequence, but that is not CPython's sequence.

use super::modules::Module;
use super::{builtins, int_or};
use crate::script::error::{overflow, raise};
use crate::script::eval::Vm;
use crate::script::value::compare;
use crate::script::{Args, Outcome, Value, limits};
use std::cell::Cell;
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};

pub static MODULE: Module = Module {
    name: "random",
    functions: "random uniform randint randrange choice choices shuffle sample gauss seed",
    call,
    constant: |_| None,
};

thread_local! {
    static STATE: Cell<u64> = Cell::new(entropy());
}

fn entropy() -> u64 {
    RandomState::new().hash_one(())
}

/// The same in every run. Applied to a counter, it is the generator.
fn scramble(seed: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    hasher.finish()
}

fn bits() -> u64 {
    scramble(STATE.replace(STATE.get().wrapping_add(1)))
}

fn fraction() -> f64 {
    (bits() >> 11) as f64 / (1u64 << 53) as f64
}

fn below(bound: usize) -> usize {
    ((u128::from(bits()) * bound as u128) >> 64) as usize
}

fn choice(vm: &mut Vm, items: &Value) -> Outcome<Value> {
    match builtins::call_builtin(vm, "len", Args::new(vec![items.clone()]))?.int()? {
        0 => raise!(IndexError, "Cannot choose from an empty sequence"),
        len => vm.item(items, &below(len as usize).into()),
    }
}

fn shuffle(items: &mut [Value]) {
    limits::work(size_of_val(items));
    (1..items.len()).rev().for_each(|index| items.swap(index, below(index + 1)));
}

fn call(vm: &mut Vm, name: &str, args: Args) -> Outcome<Value> {
    Ok(match name {
        "random" => args.none(name).map(|()| fraction())?.into(),
        "uniform" | "gauss" => {
            let ([a, b], []) =
                args.bind(name, if name == "gauss" { ["mu", "sigma"] } else { ["a", "b"] }, [])?;
            let normal = || {
                (-2.0 * (1.0 - fraction()).ln()).sqrt() * (std::f64::consts::TAU * fraction()).cos()
            };
            let (a, b) = (a.float()?, b.float()?);
            (a + if name == "gauss" { b * normal() } else { (b - a) * fraction() }).into()
        }
        "randint" | "randrange" => {
            let mut bounds = args.rest(name)?;
            if name == "randint" {
                let [_, last] = &mut bounds[..] else {
                    raise!(TypeError, "randint() takes 2 arguments")
                };
                *last = last.int()?.checked_add(1).ok_or_else(overflow)?.into();
            }
            match builtins::range(&bounds)? {
                range if range.is_truthy() => choice(vm, &range)?,
                _ => raise!(ValueError, "empty range for {name}()"),
            }
        }
        "choice" => choice(vm, &args.one(name)?)?,
        "choices" => {
            let ([items], [weights, count]) = args.take(name, ["population"], ["weights", "k"])?;
            let (mut total, mut chosen) = (0.0, Vec::new());
            let add =
                |weight: &Value| weight.float().inspect(|weight| total += weight).map(|_| total);
            let bounds = weights
                .map_or(Ok(Vec::new()), |it| vm.collect(&it))?
                .iter()
                .map(add)
                .collect::<Outcome<Vec<_>>>()?;
            if !bounds.is_empty()
                && (Some(bounds.len()) != items.length()
                    || !compare::less(&0.into(), &total.into())?)
            {
                raise!(
                    ValueError,
                    "there must be a weight for each item, and their total must be above zero"
                );
            }
            let count = int_or(count, 1)?.max(0) as usize;
            limits::reserve(count.saturating_mul(size_of::<Value>()))?;
            for _ in 0..count {
                let point = fraction() * total;
                let weighted = bounds.partition_point(|bound| *bound <= point);
                chosen.push(if bounds.is_empty() {
                    choice(vm, &items)?
                } else {
                    vm.item(&items, &weighted.into())?
                });
                limits::step()?;
            }
            chosen.into()
        }
        "shuffle" => match args.one(name)? {
            Value::List(list) => {
                list.edit(|items| shuffle(items));
                Value::None
            }
            other => {
                raise!(TypeError, "'{}' object does not support item assignment", other.type_name())
            }
        },
        "sample" => {
            let ([items, count], []) = args.bind(name, ["population", "k"], [])?;
            let mut items = vm.collect(&items)?;
            shuffle(&mut items);
            match usize::try_from(count.int()?).ok().and_then(|count| items.get(..count)) {
                Some(sample) => sample.to_vec().into(),
                None => raise!(ValueError, "Sample larger than population or is negative"),
            }
        }
        _ => {
            let ([], [seed]) = args.take(name, [], ["a"])?;
            STATE.set(seed.map(|seed| seed.repr()).transpose()?.map_or_else(entropy, scramble));
            Value::None
        }
    })
}
