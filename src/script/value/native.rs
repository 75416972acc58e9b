//! The library's own types: modules, files, patterns, dates.

use super::Value;
use crate::script::error::no_attribute;
use crate::script::eval::Vm;
use crate::script::syntax::ast::BinaryOp;
use crate::script::{Args, Outcome};
use std::any::Any;
use std::cmp::Ordering;

pub trait Native: Any {
    fn type_name(&self) -> &'static str;

    fn repr(&self) -> Outcome<String> {
        Ok(format!("<{} object>", self.type_name()))
    }

    fn to_str(&self) -> Outcome<String> {
        self.repr()
    }

    /// For a type with its own language of format specs.
    fn format(&self, _spec: &str) -> Option<String> {
        None
    }

    /// The names that `call` answers to, with spaces between them.
    fn methods(&self) -> &'static str {
        ""
    }

    /// `this` is the value that holds `self`, and `name` is one of `methods`.
    fn call(&self, _this: &Value, _vm: &mut Vm, name: &str, _args: Args) -> Outcome<Value> {
        Err(no_attribute(self.type_name(), name, &[]))
    }

    fn attribute(&self, _name: &str) -> Option<Value> {
        None
    }

    /// What iteration and subscripts see.
    fn contents(&self) -> Outcome<Option<Value>> {
        Ok(None)
    }

    /// Overrides `contents` for subscripts.
    fn item(&self, _index: &Value) -> Option<Outcome<Value>> {
        None
    }

    fn length(&self) -> Option<usize> {
        None
    }

    fn is_truthy(&self) -> bool {
        self.length() != Some(0)
    }

    /// Tried for either operand, where one of the two is `self`.
    fn operate(&self, _op: BinaryOp, _left: &Value, _right: &Value) -> Outcome<Option<Value>> {
        Ok(None)
    }

    /// Values that this does not order are equal only to themselves.
    fn order(&self, _other: &Value) -> Option<Ordering> {
        None
    }

    /// The same for values that `order` finds equal.
    fn hash(&self) -> u64 {
        0
    }
}
