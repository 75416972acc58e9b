//! Ranges, and iteration over anything.

use super::{Dict, List, Part, Str, Value};
use crate::script::Outcome;
use crate::script::error::raise;
use crate::script::eval::Vm;
use crate::script::limits::{self, Charge};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Range {
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}

impl Range {
    pub fn len(&self) -> usize {
        let (span, step) = (i128::from(self.stop) - i128::from(self.start), i128::from(self.step));
        usize::try_from(((span + step - step.signum()) / step).max(0)).unwrap_or(usize::MAX)
    }

    pub fn at(&self, index: usize) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index as i64))
    }

    pub fn contains(&self, number: i64) -> bool {
        let (offset, step) = (i128::from(number) - i128::from(self.start), i128::from(self.step));
        offset % step == 0 && (0..self.len() as i128).contains(&(offset / step))
    }

    /// Equal for ranges that give the same numbers.
    pub fn identity(&self) -> (usize, i64, i64) {
        let len = self.len();
        (len, if len > 0 { self.start } else { 0 }, if len > 1 { self.step } else { 0 })
    }
}

type Producer = Box<dyn FnMut(&mut Vm) -> Outcome<Option<Value>>>;

/// An iterator that a script can hold: `zip(...)`, a generator expression.
pub struct Lazy {
    pub type_name: &'static str,
    /// `None` once it has ended.
    producer: RefCell<Option<Producer>>,
    _charge: Charge,
}

impl Lazy {
    pub fn value(
        type_name: &'static str,
        next: impl FnMut(&mut Vm) -> Outcome<Option<Value>> + 'static,
    ) -> Value {
        let _charge = Charge::new(size_of_val(&next) + size_of::<Self>());
        Value::Iterator(Rc::new(Self {
            type_name,
            producer: RefCell::new(Some(Box::new(next))),
            _charge,
        }))
    }

    fn next(&self, vm: &mut Vm) -> Outcome<Option<Value>> {
        limits::check_stack()?;
        let Ok(mut producer) = self.producer.try_borrow_mut() else {
            raise!(ValueError, "generator already executing")
        };
        let Some(next) = producer.as_mut() else { return Ok(None) };
        let item = next(vm)?;
        if item.is_none() {
            *producer = None;
        }
        Ok(item)
    }
}

impl Drop for Lazy {
    fn drop(&mut self) {
        limits::release(self.producer.take());
    }
}

pub enum Iter {
    Range { next: i64, step: i64, left: usize },
    List(Rc<List>, usize),
    Str(Rc<Str>, usize),
    Dict { dict: Rc<Dict>, part: Part, position: usize, len: usize },
    Lazy(Rc<Lazy>),
}

impl Iter {
    pub fn over(vm: &mut Vm, value: &Value) -> Outcome<Self> {
        let table = |dict: &Rc<Dict>, part| Self::Dict {
            dict: dict.clone(),
            part,
            position: 0,
            len: dict.len(),
        };
        Ok(match value {
            Value::Range(range) => {
                Self::Range { next: range.start, step: range.step, left: range.len() }
            }
            Value::List(list) | Value::Tuple(list) => Self::List(list.clone(), 0),
            Value::Str(text) => Self::Str(text.clone(), 0),
            Value::Dict(dict) | Value::Set(dict) => table(dict, Part::Keys),
            Value::View(view) => table(&view.dict, view.part),
            Value::Iterator(lazy) => Self::Lazy(lazy.clone()),
            other => match vm.contents(other)? {
                Some(contents) => return Self::over(vm, &contents),
                None => raise!(TypeError, "'{}' object is not iterable", other.type_name()),
            },
        })
    }

    #[inline]
    pub fn next(&mut self, vm: &mut Vm) -> Outcome<Option<Value>> {
        vm.step()?;
        Ok(match self {
            Self::Range { left: 0, .. } => None,
            Self::Range { next, step, left } => {
                *left -= 1;
                Some(Value::Int(std::mem::replace(next, next.wrapping_add(*step))))
            }
            Self::List(list, index) => list.get(*index).inspect(|_| *index += 1),
            Self::Str(text, at) => {
                text[*at..].chars().next().inspect(|c| *at += c.len_utf8()).map(Value::from)
            }
            Self::Dict { dict, len, .. } if dict.len() != *len => {
                raise!(RuntimeError, "dictionary or set changed size during iteration")
            }
            Self::Dict { dict, part, position, .. } => dict.next_from(position, *part),
            Self::Lazy(lazy) => lazy.next(vm)?,
        })
    }
}
