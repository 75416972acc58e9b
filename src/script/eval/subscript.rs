//! Indexing and slicing.

use super::Vm;
use crate::script::error::{Class, overflow, raise};
use crate::script::value::{DictKind, Range};
use crate::script::{Outcome, Value, limits};

/// Where `index` points in a sequence of length `len`.
#[inline]
pub fn position(sequence: &Value, len: usize, index: &Value) -> Outcome<usize> {
    let Some(index) = index.as_int() else {
        raise!(
            TypeError,
            "{} indices must be integers or slices, not {}",
            sequence.type_name(),
            index.type_name()
        );
    };
    match if index < 0 {
        len.checked_sub(index.unsigned_abs() as usize)
    } else {
        Some(index as usize)
    } {
        Some(position) if position < len => Ok(position),
        _ if let Value::Str(_) = sequence => raise!(IndexError, "string index out of range"),
        _ => raise!(IndexError, "{} index out of range", sequence.type_name()),
    }
}

/// The positions that `start:stop:step` picks.
fn span(len: usize, [start, stop, step]: &[Value; 3]) -> Outcome<Range> {
    let len = i64::try_from(len).map_err(|_| overflow())?;
    let step = if step.is_none() { 1 } else { step.int()? };
    let (lowest, highest) = match step {
        0 => raise!(ValueError, "slice step cannot be zero"),
        1.. => (0, len),
        _ => (-1, len - 1),
    };
    let bound = |bound: &Value, default: i64| match bound {
        Value::None => Ok(default),
        _ => bound
            .int()
            .map(|index| if index < 0 { (index + len).max(lowest) } else { index.min(highest) }),
    };
    let (from, to) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
    Ok(Range { start: bound(start, from)?, stop: bound(stop, to)?, step })
}

fn positions(span: Range) -> impl Iterator<Item = usize> {
    (0..span.len()).map(move |index| span.at(index) as usize)
}

impl Vm<'_> {
    pub fn item(&mut self, container: &Value, index: &Value) -> Outcome<Value> {
        match container {
            Value::List(list) | Value::Tuple(list) => {
                Ok(list.borrow()[position(container, list.len(), index)?].clone())
            }
            Value::Dict(dict) => match (dict.get(index)?, &dict.kind) {
                (Some(found), _) => Ok(found),
                (None, DictKind::Counter) => Ok(Value::Int(0)),
                (None, DictKind::Default(factory)) if !factory.is_none() => {
                    let fresh = self.apply(factory, Vec::new())?;
                    dict.insert(index.clone(), fresh.clone())?;
                    Ok(fresh)
                }
                (None, _) => Err(Class::KeyError.with(vec![index.clone()])),
            },
            Value::Str(text) => {
                position(container, text.chars_len(), index).map(|at| text.char_at(at).into())
            }
            Value::Range(range) => {
                position(container, range.len(), index).map(|at| range.at(at).into())
            }
            Value::Native(native) if let Some(item) = native.item(index) => item,
            other => self.subscripted(other).and_then(|contents| self.item(&contents, index)),
        }
    }

    fn subscripted(&mut self, value: &Value) -> Outcome<Value> {
        match self.contents(value)? {
            Some(contents) => Ok(contents),
            None => raise!(TypeError, "'{}' object is not subscriptable", value.type_name()),
        }
    }
}

pub fn slice(vm: &mut Vm, container: &Value, bounds: &[Value; 3]) -> Outcome<Value> {
    limits::step()?;
    Ok(match container {
        Value::Str(text) => match span(text.chars_len(), bounds)? {
            Range { start, stop, step: 1 } => text.between(start as usize, stop as usize).into(),
            Range { start, stop, step: -1 } => text
                .between((stop + 1) as usize, (start + 1) as usize)
                .chars()
                .rev()
                .collect::<String>()
                .into(),
            span => positions(span).map(|at| text.between(at, at + 1)).collect::<String>().into(),
        },
        Value::List(list) | Value::Tuple(list) => {
            let items = list.borrow();
            container.same_kind(
                positions(span(items.len(), bounds)?).map(|at| items[at].clone()).collect(),
            )
        }
        Value::Range(range) => {
            let span = span(range.len(), bounds)?;
            let at = |index: i64| range.step.checked_mul(index)?.checked_add(range.start);
            let sliced = || {
                Some(Range {
                    start: at(span.start)?,
                    stop: at(span.stop)?,
                    step: range.step.checked_mul(span.step)?,
                })
            };
            Value::Range(limits::Charged::shared(sliced().ok_or_else(overflow)?))
        }
        _ if let Some(bytes) = container.as_bytes() => {
            Value::bytes(positions(span(bytes.len(), bounds)?).map(|at| bytes[at]).collect())
        }
        Value::Dict(_) => {
            raise!(TypeError, "a dict cannot be sliced: slice list(the_dict.items())")
        }
        other => {
            let contents = vm.subscripted(other)?;
            slice(vm, &contents, bounds)?
        }
    })
}

pub fn set_item(container: &Value, index: Value, value: Value) -> Outcome<()> {
    match container {
        Value::List(list) => {
            position(container, list.len(), &index).map(|at| list.edit(|items| items[at] = value))
        }
        Value::Dict(dict) => dict.insert(index, value),
        other => {
            raise!(TypeError, "'{}' object does not support item assignment", other.type_name())
        }
    }
}

pub fn delete_item(container: &Value, index: &Value) -> Outcome<()> {
    match container {
        Value::List(list) => {
            limits::work(list.len());
            position(container, list.len(), index)
                .map(|at| drop(list.edit(|items| items.remove(at))))
        }
        Value::Dict(dict) => {
            dict.remove(index)?.map(drop).ok_or_else(|| Class::KeyError.with(vec![index.clone()]))
        }
        other => raise!(TypeError, "'{}' object doesn't support item deletion", other.type_name()),
    }
}

/// Replaces a slice, or with no replacement deletes it.
pub fn set_slice(
    container: &Value,
    bounds: &[Value; 3],
    replacement: Option<Vec<Value>>,
) -> Outcome<()> {
    let Value::List(list) = container else {
        raise!(TypeError, "'{}' object does not support item assignment", container.type_name());
    };
    let span = span(list.len(), bounds)?;
    limits::work(list.len());
    list.edit(|items| {
        match replacement {
            _ if span.step == 1 => {
                items.splice(
                    span.start as usize..span.stop.max(span.start) as usize,
                    replacement.unwrap_or_default(),
                );
            }
            Some(new) if new.len() != span.len() => {
                raise!(
                    ValueError,
                    "attempt to assign sequence of size {} to extended slice of size {}",
                    new.len(),
                    span.len()
                )
            }
            Some(new) => positions(span).zip(new).for_each(|(at, item)| items[at] = item),
            None => {
                let mut indices = 0..;
                items.retain(|_| !indices.next().is_some_and(|index| span.contains(index)));
            }
        }
        Ok(())
    })
}
