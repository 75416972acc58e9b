//! Gives each name a slot as the parser meets it, and works out at the end of a scope which slots
//! are borrowed.

use super::ast::{Capture, Layout, Slot};
use crate::script::eval::Globals;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// Only read so far, so it comes from outside.
    Read,
    Own,
    Nonlocal,
    Global,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Script,
    Function,
    Comprehension,
}

pub struct Scope {
    pub kind: ScopeKind,
    pub loops: usize,
    slots: HashMap<Rc<str>, Slot>,
    names: Vec<(Rc<str>, Binding)>,
}

impl Scope {
    pub fn new(kind: ScopeKind) -> Self {
        Self { kind, loops: 0, slots: HashMap::new(), names: Vec::new() }
    }

    pub fn slot(&mut self, name: &Rc<str>) -> Slot {
        *self.slots.entry(name.clone()).or_insert_with(|| {
            self.names.push((name.clone(), Binding::Read));
            self.names.len() - 1
        })
    }

    pub fn name(&self, slot: Slot) -> &str {
        &self.names[slot].0
    }

    /// Gives the binding that stands, which is the first that was declared.
    pub fn bind(&mut self, slot: Slot, binding: Binding) -> Binding {
        let held = &mut self.names[slot].1;
        if *held == Binding::Read {
            *held = binding;
        }
        *held
    }

    pub fn declare(&mut self, name: &Rc<str>, binding: Binding) -> Slot {
        let slot = self.slot(name);
        self.bind(slot, binding);
        slot
    }

    pub fn finish(self, mut outer: Option<&mut Scope>, globals: &mut Globals) -> Rc<Layout> {
        let mut captures = Vec::new();
        for (slot, (name, binding)) in self.names.iter().enumerate() {
            match (&mut outer, binding) {
                (None, _) | (_, Binding::Global) => {
                    captures.push((slot, Capture::Global(globals.variable(name))))
                }
                (Some(_), Binding::Own) => {}
                (Some(outer), _) => captures.push((slot, Capture::Outer(outer.slot(name)))),
            }
        }
        Rc::new(Layout { names: self.names.into_iter().map(|(name, _)| name).collect(), captures })
    }
}
