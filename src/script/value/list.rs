//! The storage of lists and tuples.

use super::Value;
use crate::script::limits::{self, Charge};
use std::cell::{Ref, RefCell};
use std::rc::Rc;

/// No borrow may be held while script code runs, as that code could edit the list.
pub struct List {
    items: RefCell<Vec<Value>>,
    /// Only a named tuple has them.
    pub fields: Option<Rc<Fields>>,
    charge: Charge,
}

pub struct Fields {
    pub class: String,
    pub names: Vec<String>,
    pub _charge: Charge,
}

impl List {
    pub fn new(items: Vec<Value>) -> Rc<Self> {
        Self::build(items, None)
    }

    pub fn with_fields(items: Vec<Value>, fields: Rc<Fields>) -> Rc<Self> {
        Self::build(items, Some(fields))
    }

    fn build(items: Vec<Value>, fields: Option<Rc<Fields>>) -> Rc<Self> {
        let charge = Charge::new(size_of_val(&*items));
        Rc::new(Self { charge, fields, items: RefCell::new(items) })
    }

    pub fn len(&self) -> usize {
        self.borrow().len()
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        self.borrow().get(index).cloned()
    }

    pub fn borrow(&self) -> Ref<'_, Vec<Value>> {
        self.items.borrow()
    }

    pub fn to_vec(&self) -> Vec<Value> {
        limits::work(self.len() * size_of::<Value>());
        self.borrow().clone()
    }

    pub fn edit<T>(&self, change: impl FnOnce(&mut Vec<Value>) -> T) -> T {
        let mut items = self.items.borrow_mut();
        let result = change(&mut items);
        if items.capacity() > 4 * items.len() + 64 {
            items.shrink_to_fit();
        }
        self.charge.set(size_of_val(items.as_slice()));
        result
    }
}

impl Drop for List {
    fn drop(&mut self) {
        limits::release(self.items.take());
    }
}
