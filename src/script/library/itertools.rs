//! `itertools`.

use super::modules::{CONSTRUCTOR, Module};
use super::{call_builtin, int_or};
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::syntax::ast::BinaryOp;
use crate::script::value::{Iter, Lazy, List, compare};
use crate::script::{Args, Outcome, Value, limits};
use std::rc::Rc;

pub static MODULE: Module = Module {
    name: "itertools",
    functions: "count cycle repeat islice takewhile dropwhile accumulate groupby pairwise batched \
        zip_longest product combinations permutations",
    call,
    constant: |name| (name == "chain").then(|| CHAIN.value()),
};

static CHAIN: Module = Module {
    name: "itertools.chain",
    functions: "__call__ from_iterable",
    call: |vm, name, args| {
        let parts = if name == CONSTRUCTOR { args.rest("chain")?.into() } else { args.one(name)? };
        let mut parts = Iter::over(vm, &parts)?;
        let mut current = Iter::over(vm, &"".into())?;
        Ok(Lazy::value("chain", move |vm| {
            loop {
                if let Some(item) = current.next(vm)? {
                    return Ok(Some(item));
                }
                let Some(part) = parts.next(vm)? else { return Ok(None) };
                current = Iter::over(vm, &part)?;
            }
        }))
    },
    constant: |_| None,
};

fn call(vm: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
    Ok(match name {
        "count" => {
            let ([], [start, step]) = args.bind(name, [], ["start", "step"])?;
            let (mut next, step) = (start.unwrap_or(0.into()), step.unwrap_or(1.into()));
            Lazy::value("count", move |vm| {
                let after = vm.binary(BinaryOp::Add, &next, &step)?;
                Ok(Some(std::mem::replace(&mut next, after)))
            })
        }
        "cycle" => {
            let items = List::new(vm.collect(&args.one(name)?)?);
            let mut places = (0..items.len()).cycle();
            Lazy::value("cycle", move |_| Ok(places.next().and_then(|at| items.get(at))))
        }
        "repeat" => {
            let ([item], [times]) = args.bind(name, ["object"], ["times"])?;
            let mut turns = 0..int_or(times, i64::MAX)?;
            Lazy::value("repeat", move |_| Ok(turns.next().map(|_| item.clone())))
        }
        "islice" => slice(vm, &args.rest(name)?)?,
        "takewhile" => {
            let ([test, items], []) = args.bind(name, ["predicate", "iterable"], [])?;
            let mut items = Iter::over(vm, &items)?;
            Lazy::value("takewhile", move |vm| {
                let Some(item) = items.next(vm)? else { return Ok(None) };
                Ok(vm.apply(&test, vec![item.clone()])?.is_truthy().then_some(item))
            })
        }
        "dropwhile" => {
            let ([test, items], []) = args.bind(name, ["predicate", "iterable"], [])?;
            let (mut items, mut is_dropping) = (Iter::over(vm, &items)?, true);
            Lazy::value("dropwhile", move |vm| {
                while let Some(item) = items.next(vm)? {
                    is_dropping = is_dropping && vm.apply(&test, vec![item.clone()])?.is_truthy();
                    if !is_dropping {
                        return Ok(Some(item));
                    }
                }
                Ok(None)
            })
        }
        "accumulate" => {
            let ([items], [function]) = args.take(name, ["iterable"], ["func"])?;
            let (mut items, mut total) = (Iter::over(vm, &items)?, None::<Value>);
            Lazy::value("accumulate", move |vm| {
                let Some(item) = items.next(vm)? else { return Ok(None) };
                total = Some(match (total.take(), &function) {
                    (None, _) => item,
                    (Some(total), Some(function)) => vm.apply(function, vec![total, item])?,
                    (Some(total), None) => vm.binary(BinaryOp::Add, &total, &item)?,
                });
                Ok(total.clone())
            })
        }
        "groupby" => {
            let ([items], [key]) = args.take(name, ["iterable"], ["key"])?;
            group(Iter::over(vm, &items)?, key)
        }
        "pairwise" => {
            let mut items = Iter::over(vm, &args.one(name)?)?;
            let mut last = items.next(vm)?;
            Lazy::value("pairwise", move |vm| {
                let before = std::mem::replace(&mut last, items.next(vm)?);
                Ok(before.zip(last.clone()).map(|pair| Value::tuple(<[Value; 2]>::from(pair))))
            })
        }
        "batched" => {
            let ([items, size], []) = args.bind(name, ["iterable", "n"], [])?;
            if size.int()? < 1 {
                raise!(ValueError, "n must be at least one");
            }
            let items = call_builtin(vm, "iter", Args::new(vec![items]))?;
            Lazy::value("batched", move |vm| {
                let batch = slice(vm, &[items.clone(), size.clone()])?;
                let batch = vm.collect(&batch)?;
                Ok((!batch.is_empty()).then(|| Value::tuple(batch)))
            })
        }
        "zip_longest" => {
            let filler = args.keyword("fillvalue").unwrap_or_default();
            let columns = args.rest(name)?;
            let mut columns: Vec<Iter> =
                columns.iter().map(|column| Iter::over(vm, column)).collect::<Outcome<_>>()?;
            Lazy::value("zip_longest", move |vm| {
                let row: Vec<Option<Value>> =
                    columns.iter_mut().map(|column| column.next(vm)).collect::<Outcome<_>>()?;
                if row.iter().all(Option::is_none) {
                    return Ok(None);
                }
                Ok(Some(Value::tuple(row.into_iter().map(|it| it.unwrap_or(filler.clone())))))
            })
        }
        "product" => {
            let times = usize::try_from(int_or(args.keyword("repeat"), 1)?).unwrap_or(0);
            let mut pools = Vec::new();
            for pool in args.rest(name)? {
                pools.push(List::new(vm.collect(&pool)?));
            }
            let length = pools.len().saturating_mul(times);
            limits::reserve(length.saturating_mul(size_of::<Value>()))?;
            choices(pools.into_iter().cycle().take(length).collect(), |_, _| true)
        }
        _ => {
            let ([items], [length]) = args.take(name, ["iterable"], ["r"])?;
            let pool = List::new(vm.collect(&items)?);
            let Ok(length) = usize::try_from(int_or(length, pool.len() as i64)?) else {
                raise!(ValueError, "r must be non-negative");
            };
            let pools = vec![pool.clone(); length.min(pool.len() + 1)];
            match name {
                "combinations" => choices(pools, |chosen, next| chosen.last() < Some(&next)),
                _ => choices(pools, |chosen, next| !chosen.contains(&next)),
            }
        }
    })
}

fn slice(vm: &mut Vm, arguments: &[Value]) -> Outcome<Value> {
    let bound = |value: &Value, default| int_or(value.clone().given(), default);
    let (items, mut wanted, stop, step) = match arguments {
        [items, stop] => (items, 0, bound(stop, i64::MAX)?, 1),
        [items, start, stop] => (items, bound(start, 0)?, bound(stop, i64::MAX)?, 1),
        [items, start, stop, step] => {
            (items, bound(start, 0)?, bound(stop, i64::MAX)?, bound(step, 1)?)
        }
        _ => raise!(TypeError, "islice expected 2 to 4 arguments, got {}", arguments.len()),
    };
    if wanted < 0 || stop < 0 || step < 1 {
        raise!(ValueError, "islice() takes no negative index, and a step of 1 or more");
    }
    let (mut items, mut places) = (Iter::over(vm, items)?, 0..stop);
    Ok(Lazy::value("islice", move |vm| {
        for place in places.by_ref() {
            let Some(item) = items.next(vm)? else { break };
            if place == wanted {
                wanted = wanted.saturating_add(step);
                return Ok(Some(item));
            }
        }
        Ok(None)
    }))
}

/// Each group is read whole before it is given.
fn group(mut items: Iter, key: Option<Value>) -> Value {
    let mut open: Option<(Value, Rc<List>)> = None;
    Lazy::value("groupby", move |vm| {
        let finished = loop {
            let Some(item) = items.next(vm)? else { break open.take() };
            let label = match &key {
                Some(key) => vm.apply(key, vec![item.clone()])?,
                None => item.clone(),
            };
            match &open {
                Some((current, members)) if compare::equal(current, &label)? => {
                    members.edit(|members| members.push(item));
                }
                Some(_) => break open.replace((label, List::new(vec![item]))),
                None => open = Some((label, List::new(vec![item]))),
            }
        };
        let Some((label, members)) = finished else { return Ok(None) };
        let members = call_builtin(vm, "iter", Args::new(vec![Value::List(members)]))?;
        Ok(Some(Value::tuple([label, members])))
    })
}

/// Every way to pick one item from each pool, in order, where `may_follow` accepts each position
/// after those chosen before it.
fn choices(pools: Vec<Rc<List>>, may_follow: fn(&[usize], usize) -> bool) -> Value {
    let mut chosen: Vec<usize> = Vec::new();
    // The next position to try after `chosen`, or `None` when all have been tried.
    let mut candidate = Some(0);
    Lazy::value("iterator", move |vm| {
        while let Some(position) = candidate {
            vm.step()?;
            match pools.get(chosen.len()) {
                None => {
                    let picks = pools.iter().zip(&chosen).map(|(pool, at)| pool.get(*at));
                    let picks = Value::tuple(picks);
                    candidate = chosen.pop().map(|last| last + 1);
                    return Ok(Some(picks));
                }
                Some(pool) if position >= pool.len() => {
                    candidate = chosen.pop().map(|last| last + 1);
                }
                Some(_) if may_follow(&chosen, position) => {
                    chosen.push(position);
                    candidate = Some(0);
                }
                Some(_) => candidate = Some(position + 1),
            }
        }
        Ok(None)
    })
}
