//! Where variables live.

use super::Vm;
use crate::script::error::{did_you_mean, raise};
use crate::script::limits::Charge;
use crate::script::syntax::ast::{Capture, Layout, Slot};
use crate::script::value::Named;
use crate::script::{Outcome, Value, library};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// A variable that more than one frame can see: a global, or a local that a closure uses.
#[derive(Default)]
pub struct Variable {
    value: RefCell<Option<Value>>,
    is_global: bool,
    /// What a global is while no script has assigned to it.
    builtin: Option<Value>,
}

impl Variable {
    pub fn set(&self, value: Option<Value>) -> Option<Value> {
        self.value.replace(value)
    }
}

#[derive(Default)]
pub struct Globals(HashMap<String, Rc<Variable>>);

impl Globals {
    pub fn variable(&mut self, name: &str) -> Rc<Variable> {
        let fresh = || {
            Rc::new(Variable {
                value: RefCell::default(),
                is_global: true,
                builtin: library::builtin(name),
            })
        };
        self.0.entry(name.to_owned()).or_insert_with(fresh).clone()
    }

    pub fn assigned(&self) -> Vec<(String, Value)> {
        let held = |(name, variable): (&String, &Rc<Variable>)| {
            Some((name.clone(), variable.value.borrow().clone()?))
        };
        let mut assigned: Vec<_> = self.0.iter().filter_map(held).collect();
        assigned.sort_by(|a, b| a.0.cmp(&b.0));
        assigned
    }

    /// Drops the names that earlier scripts only mentioned.
    pub fn forget_unused(&mut self) {
        self.0.retain(|_, variable| {
            Rc::strong_count(variable) > 1 || variable.value.borrow().is_some()
        });
    }
}

impl Drop for Globals {
    /// A function and the globals that it uses hold each other.
    fn drop(&mut self) {
        self.0.values().for_each(|variable| drop(variable.set(None)));
    }
}

enum Place {
    Own(Option<Value>),
    Shared(Rc<Variable>),
}

pub struct Frame {
    places: Vec<Place>,
    layout: Rc<Layout>,
}

/// The variables that a function or comprehension takes from where it was made, in the order of its
/// layout.
pub type Captured = Vec<Rc<Variable>>;

impl Frame {
    pub fn new(layout: &Rc<Layout>, captured: &Captured) -> Self {
        let mut places: Vec<Place> = layout.names.iter().map(|_| Place::Own(None)).collect();
        for ((slot, _), variable) in layout.captures.iter().zip(captured) {
            places[*slot] = Place::Shared(variable.clone());
        }
        Self { places, layout: layout.clone() }
    }

    pub fn of_script(layout: &Rc<Layout>) -> Self {
        Self::new(layout, &Self { places: Vec::new(), layout: layout.clone() }.capture(layout))
    }

    /// For a frame, or what it captures, that outlives the statement that made it.
    pub fn charge(layout: &Layout) -> Charge {
        Charge::new(layout.names.len() * size_of::<Variable>())
    }

    pub fn capture(&mut self, inner: &Layout) -> Captured {
        let share = |(_, capture): &(Slot, Capture)| match capture {
            Capture::Global(variable) => variable.clone(),
            Capture::Outer(slot) => {
                let variable = match &mut self.places[*slot] {
                    Place::Shared(variable) => variable.clone(),
                    Place::Own(value) => Rc::new(Variable {
                        value: RefCell::new(value.take()),
                        ..Variable::default()
                    }),
                };
                self.places[*slot] = Place::Shared(variable.clone());
                variable
            }
        };
        inner.captures.iter().map(share).collect()
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<Value> {
        match &self.places[slot] {
            Place::Own(value) => value.clone(),
            Place::Shared(variable) => {
                variable.value.borrow().as_ref().or(variable.builtin.as_ref()).cloned()
            }
        }
    }

    /// What the slot holds, if that is an integer.
    pub fn int(&self, slot: Slot) -> Option<i64> {
        match &self.places[slot] {
            Place::Own(Some(Value::Int(number))) => Some(*number),
            Place::Shared(variable) if let Some(Value::Int(number)) = *variable.value.borrow() => {
                Some(number)
            }
            _ => None,
        }
    }

    /// Gives what was there before.
    #[inline]
    pub fn set(&mut self, slot: Slot, value: Option<Value>) -> Option<Value> {
        match &mut self.places[slot] {
            Place::Own(held) => std::mem::replace(held, value),
            Place::Shared(variable) => variable.set(value),
        }
    }

    pub fn name(&self, slot: Slot) -> &str {
        &self.layout.names[slot]
    }
}

impl Vm<'_> {
    pub(super) fn host_name(&mut self, name: &'static str) -> Outcome<Value> {
        Ok(self.host.global(name)?.unwrap_or_else(|| Value::named(Named::Helper(name))))
    }

    /// Reads a name that holds no value: it is the host's, or an error.
    #[cold]
    pub(super) fn unassigned(&mut self, slot: Slot, frame: &Frame) -> Outcome<Value> {
        let name = frame.name(slot);
        if !matches!(&frame.places[slot], Place::Shared(variable) if variable.is_global) {
            raise!(
                UnboundLocalError,
                "cannot access local variable '{name}' where it is not associated with a value"
            );
        }
        let offered = self.host.names();
        if let Some(name) = offered.iter().find(|offered| **offered == name) {
            return self.host_name(name);
        }
        let hint =
            library::instead_of(name).map(|instead| format!(". {instead}")).unwrap_or_else(|| {
                let globals = self.globals.map(Globals::assigned).unwrap_or_default();
                let locals = (0..frame.places.len())
                    .filter(|&slot| frame.get(slot).is_some())
                    .map(|slot| frame.name(slot));
                let assigned = locals.chain(globals.iter().map(|(name, _)| name.as_str()));
                did_you_mean(
                    name,
                    offered
                        .into_iter()
                        .chain(library::builtin_names())
                        .map(|name| name as &str)
                        .chain(assigned),
                )
            });
        raise!(NameError, "name '{name}' is not defined{hint}")
    }
}
