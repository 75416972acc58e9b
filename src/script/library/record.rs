//! Named tuples, such as the results of `urlparse` and `time.localtime`.

use crate::script::eval::Vm;
use crate::script::value::{Native, compare};
use crate::script::{Args, Outcome, Value};
use std::cmp::Ordering;

pub struct Shape {
    pub name: &'static str,
    pub fields: &'static [&'static str],
    /// `_replace`, and whatever `call` answers to.
    pub methods: &'static str,
    /// Computes an attribute, or the result of a method that takes no arguments.
    pub derive: fn(&Record, &str) -> Option<Value>,
}

pub struct Record {
    pub shape: &'static Shape,
    /// Strings and numbers, one for each field.
    pub values: Vec<Value>,
}

impl Native for Record {
    fn type_name(&self) -> &'static str {
        self.shape.name
    }

    fn repr(&self) -> Outcome<String> {
        let fields: Vec<String> = self
            .shape
            .fields
            .iter()
            .zip(&self.values)
            .map(|(name, value)| format!("{name}={value:?}"))
            .collect();
        Ok(format!("{}({})", self.shape.name, fields.join(", ")))
    }

    fn methods(&self) -> &'static str {
        self.shape.methods
    }

    fn call(&self, _: &Value, _: &mut Vm, name: &str, mut args: Args) -> Outcome<Value> {
        if name != "_replace" {
            return args.none(name).map(|()| (self.shape.derive)(self, name).into());
        }
        let replaced = |(field, old): (&&str, &Value)| {
            args.keyword(field).map_or(Ok(old.clone()), |new| new.text().map(Value::from))
        };
        let values =
            self.shape.fields.iter().zip(&self.values).map(replaced).collect::<Outcome<_>>()?;
        args.none(name).map(|()| Value::native(Self { shape: self.shape, values }))
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let field = self.shape.fields.iter().position(|field| *field == name);
        field.map(|index| self.values[index].clone()).or_else(|| (self.shape.derive)(self, name))
    }

    fn contents(&self) -> Outcome<Option<Value>> {
        Ok(Some(Value::tuple(self.values.clone())))
    }

    fn length(&self) -> Option<usize> {
        Some(self.values.len())
    }

    fn order(&self, other: &Value) -> Option<Ordering> {
        compare::order(&self.contents().ok()??, &other.as_native::<Self>()?.contents().ok()??, "<")
            .ok()?
    }
}
