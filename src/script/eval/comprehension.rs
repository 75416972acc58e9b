//! Comprehensions and generator expressions, which differ only in when they are run.

use super::Vm;
use super::frame::Frame;
use crate::script::limits::Charge;
use crate::script::syntax::ast::{Collection, Comprehension};
use crate::script::value::{Dict, Iter, Lazy, List};
use crate::script::{Outcome, Value};
use std::rc::Rc;

struct Generator {
    code: Rc<Comprehension>,
    frame: Frame,
    /// One for each `for` that has begun.
    running: Vec<Iter>,
    _charge: Charge,
}

impl Generator {
    /// Binds the next set of loop variables that passes the conditions, and gives the element.
    fn next(&mut self, vm: &mut Vm) -> Outcome<Option<Value>> {
        'items: while let Some(innermost) = self.running.last_mut() {
            let Some(item) = innermost.next(vm)? else {
                self.running.pop();
                continue;
            };
            let current = &self.code.loops[self.running.len() - 1];
            vm.assign(&current.target, item, &mut self.frame)?;
            for condition in &current.conditions {
                if !vm.test(condition, &mut self.frame)? {
                    continue 'items;
                }
            }
            match self.code.loops.get(self.running.len()) {
                Some(inner) => self.running.push(vm.iterate(&inner.items, &mut self.frame)?),
                None => return vm.eval(&self.code.element, &mut self.frame).map(Some),
            }
        }
        Ok(None)
    }

    fn list(mut self, vm: &mut Vm) -> Outcome<Value> {
        let list = List::new(Vec::new());
        while let Some(item) = self.next(vm)? {
            list.edit(|items| items.push(item));
        }
        Ok(Value::List(list))
    }

    /// A set's `dict_value` is `None`.
    fn table(mut self, vm: &mut Vm) -> Outcome<Rc<Dict>> {
        let dict = Dict::new();
        while let Some(key) = self.next(vm)? {
            dict.insert(key, vm.eval(&self.code.dict_value, &mut self.frame)?)?;
        }
        Ok(dict)
    }
}

impl Vm<'_> {
    pub(super) fn comprehension(
        &mut self,
        code: &Rc<Comprehension>,
        outer: &mut Frame,
    ) -> Outcome<Value> {
        let running = vec![self.iterate(&code.loops[0].items, outer)?];
        let frame = Frame::new(&code.layout, &outer.capture(&code.layout));
        let mut generator =
            Generator { code: code.clone(), frame, running, _charge: Frame::charge(&code.layout) };
        self.looping(|vm| match code.kind {
            Collection::List => generator.list(vm),
            Collection::Set => generator.table(vm).map(Value::Set),
            Collection::Dict => generator.table(vm).map(Value::Dict),
            Collection::Generator => Ok(Lazy::value("generator", move |vm| {
                vm.looping(|vm| generator.next(vm)).inspect_err(|_| generator.running.clear())
            })),
        })
    }
}
