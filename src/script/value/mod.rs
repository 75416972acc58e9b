//! The values that scripts compute with.

pub mod compare;
mod convert;
mod dict;
mod iter;
mod list;
mod native;
pub mod repr;
mod string;

pub use dict::{Dict, DictKind, Part, View};
pub use iter::{Iter, Lazy, Range};
pub use list::{Fields, List};
pub use native::Native;
pub use string::Str;

use super::Object;
use super::error::{Class, Exception};
use super::eval::Function;
use super::limits::{self, Charge, Charged};
use std::rc::Rc;

/// Cheap to clone. Clones of a list, dict or set are the same object, as in Python.
// Behind a one-byte tag, a value is moved in overlapping pieces, which stalls the processor.
#[repr(u64)]
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Rc<Str>),
    List(Rc<List>),
    Tuple(Rc<List>),
    Dict(Rc<Dict>),
    /// A dict whose values are all `None`.
    Set(Rc<Dict>),
    View(Rc<Charged<View>>),
    Range(Rc<Charged<Range>>),
    Iterator(Rc<Lazy>),
    Function(Rc<Function>),
    Method(Rc<Method>),
    Named(Rc<Named>),
    Class(Class),
    Exception(Rc<Exception>),
    /// Boxed again so that the pointer is thin and a value is two words.
    Native(Rc<Box<dyn Native>>),
    Object(Rc<Object>),
}

/// A callable that is no more than its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Named {
    Builtin(&'static str),
    Type(&'static str),
    Helper(&'static str),
}

/// `receiver.name`, not yet called.
pub struct Method {
    pub(super) receiver: Value,
    pub(super) name: Rc<str>,
    _charge: Charge,
}

impl Drop for Method {
    fn drop(&mut self) {
        limits::release(std::mem::take(&mut self.receiver));
    }
}

impl Value {
    /// A method of `receiver` as a value. For a host's object, calling it reaches
    /// `Host::call_method`.
    pub fn method(receiver: Value, name: &str) -> Self {
        Self::Method(Rc::new(Method {
            receiver,
            name: name.into(),
            _charge: Charge::new(name.len()),
        }))
    }

    pub(super) fn named(named: Named) -> Self {
        Self::Named(Rc::new(named))
    }

    pub(super) fn view(part: Part, dict: &Rc<Dict>) -> Self {
        Self::View(Charged::shared(View { part, dict: dict.clone() }))
    }

    /// Whether this is a dict's keys or items, which act as sets.
    pub(super) fn is_set_view(&self) -> bool {
        matches!(self, Self::View(view) if view.part != Part::Values)
    }

    pub(super) fn native(native: impl Native) -> Self {
        Self::Native(Rc::new(Box::new(native)))
    }

    pub(super) fn as_native<T: Native>(&self) -> Option<&T> {
        let Self::Native(native) = self else { return None };
        (&***native as &dyn std::any::Any).downcast_ref()
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dict(dict) => dict.kind.type_name(),
            Self::Set(_) => "set",
            Self::View(view) => view.part.view_name(),
            Self::Range(_) => "range",
            Self::Iterator(lazy) => lazy.type_name,
            Self::Function(_) => "function",
            Self::Named(named) if matches!(**named, Named::Type(_)) => "type",
            Self::Method(_) | Self::Named(_) => "builtin_function_or_method",
            Self::Class(_) => "type",
            Self::Exception(exception) => exception.class.name(),
            Self::Native(native) => native.type_name(),
            Self::Object(object) => object.type_name,
        }
    }

    #[inline]
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Bool(flag) => *flag,
            Self::None => false,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Native(native) => native.is_truthy(),
            other => other.length() != Some(0),
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    pub fn is_callable(&self) -> bool {
        matches!(self, Self::Function(_) | Self::Method(_) | Self::Named(_) | Self::Class(_))
            || self.type_name() == "type"
    }

    /// The value, unless it is `None`.
    pub fn given(self) -> Option<Self> {
        (!self.is_none()).then_some(self)
    }

    /// A tuple if this is one, and else a list.
    pub(super) fn same_kind(&self, items: Vec<Value>) -> Value {
        if let Value::Tuple(_) = self { Value::tuple(items) } else { Value::list(items) }
    }

    pub(super) fn length(&self) -> Option<usize> {
        match self {
            Self::Str(text) => Some(text.chars_len()),
            Self::List(list) | Self::Tuple(list) => Some(list.len()),
            Self::Dict(dict) | Self::Set(dict) => Some(dict.len()),
            Self::View(view) => Some(view.dict.len()),
            Self::Range(range) => Some(range.len()),
            Self::Native(native) => native.length(),
            _ => None,
        }
    }
}
