//! Running statements.

use super::expressions::plain_int;
use super::frame::Frame;
use super::{Vm, operators, subscript};
use crate::script::error::{Class, raise};
use crate::script::library::File;
use crate::script::syntax::ast::{BinaryOp, Block, Expr, Statement, Stmt, Try};
use crate::script::value::{Iter, Str};
use crate::script::{Outcome, Raise, Value, limits};
use std::rc::Rc;

pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

impl Vm<'_> {
    pub(super) fn block(&mut self, block: &[Statement], frame: &mut Frame) -> Outcome<Flow> {
        for statement in block {
            match self.step().and_then(|()| self.statement(&statement.kind, frame)) {
                Ok(Flow::Next) => {}
                Ok(flow) => return Ok(flow),
                Err(raise) => return Err(raise.at(statement.line)),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Stmt, frame: &mut Frame) -> Outcome<Flow> {
        match statement {
            Stmt::Expr(expr) => drop(self.eval(expr, frame)?),
            Stmt::Assign(targets, value) if let [target] = &targets[..] => {
                let value = self.eval(value, frame)?;
                self.assign(target, value, frame)?;
            }
            Stmt::Assign(targets, value) => {
                let value = self.eval(value, frame)?;
                targets.iter().try_for_each(|target| self.assign(target, value.clone(), frame))?;
            }
            Stmt::Update { target, op, value, in_place } => {
                self.update(target, *op, value, *in_place, frame)?
            }
            Stmt::If(branches, otherwise) => {
                for (line, condition, body) in branches {
                    if self.test(condition, frame).map_err(|raise| raise.at(*line))? {
                        return self.block(body, frame);
                    }
                }
                return self.block(otherwise, frame);
            }
            Stmt::While(condition, body, otherwise) => {
                return self.repeat(body, otherwise, frame, |vm, frame| vm.test(condition, frame));
            }
            Stmt::For { target, items, body, otherwise } => {
                let mut items = self.iterate(items, frame)?;
                return self.repeat(body, otherwise, frame, |vm, frame| match items.next(vm)? {
                    Some(item) => vm.assign(target, item, frame).map(|()| true),
                    None => Ok(false),
                });
            }
            Stmt::Try(parts) => return self.try_statement(parts, frame),
            Stmt::With { manager, target, body } => {
                return self.with(manager, target.as_ref(), body, frame);
            }
            Stmt::Return(value) => return self.eval(value, frame).map(Flow::Return),
            Stmt::Raise(exception) => return self.raise(exception.as_ref(), frame),
            Stmt::Assert(condition, message) => {
                if !self.test(condition, frame)? {
                    return Err(Class::AssertionError.with(self.items(message.as_slice(), frame)?));
                }
            }
            Stmt::Delete(target) => self.delete(target, frame)?,
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::Pass => {}
        }
        Ok(Flow::Next)
    }

    fn repeat(
        &mut self,
        body: &Block,
        otherwise: &Block,
        frame: &mut Frame,
        mut goes_on: impl FnMut(&mut Self, &mut Frame) -> Outcome<bool>,
    ) -> Outcome<Flow> {
        let left_early = self.looping(|vm| -> Outcome<_> {
            while goes_on(vm, frame)? {
                match vm.block(body, frame)? {
                    Flow::Next | Flow::Continue => {}
                    Flow::Break => return Ok(Some(Flow::Next)),
                    returned => return Ok(Some(returned)),
                }
            }
            Ok(None)
        })?;
        left_early.map_or_else(|| self.block(otherwise, frame), Ok)
    }

    #[inline]
    pub(super) fn assign(&mut self, target: &Expr, value: Value, frame: &mut Frame) -> Outcome<()> {
        if let Expr::Name(slot) = target {
            frame.set(*slot, Some(value));
            return Ok(());
        }
        self.assign_compound(target, value, frame)
    }

    fn assign_compound(&mut self, target: &Expr, value: Value, frame: &mut Frame) -> Outcome<()> {
        match target {
            Expr::Index(parts) => {
                let [container, index] = self.eval_each(parts, frame)?;
                subscript::set_item(&container, index, value)
            }
            Expr::Slice(parts) => {
                let [container, bounds @ ..] = self.eval_each(parts, frame)?;
                subscript::set_slice(&container, &bounds, Some(self.collect(&value)?))
            }
            Expr::List(targets) | Expr::Tuple(targets) => self.unpack(targets, &value, frame),
            Expr::Star(target) => self.assign(target, value, frame),
            _ => raise!(TypeError, "this cannot be assigned to"),
        }
    }

    fn unpack(&mut self, targets: &[Expr], value: &Value, frame: &mut Frame) -> Outcome<()> {
        let star = targets.iter().position(|target| matches!(target, Expr::Star(_)));
        let wanted = targets.len() - usize::from(star.is_some());
        let mut items = Vec::with_capacity(wanted);
        if star.is_some() {
            items = self.collect(value)?;
        } else {
            let mut iter = Iter::over(self, value)?;
            while let Some(item) = iter.next(self)? {
                if items.len() == wanted {
                    raise!(ValueError, "too many values to unpack (expected {wanted})");
                }
                items.push(item);
            }
        }
        if items.len() < wanted {
            let at_least = if star.is_some() { "at least " } else { "" };
            raise!(
                ValueError,
                "not enough values to unpack (expected {at_least}{wanted}, got {})",
                items.len()
            );
        }
        if let Some(star) = star {
            let rest = Value::list(items.drain(star..star + (items.len() - wanted)));
            items.insert(star, rest);
        }
        targets.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item, frame))
    }

    fn update(
        &mut self,
        target: &Expr,
        op: BinaryOp,
        value: &Expr,
        in_place: bool,
        frame: &mut Frame,
    ) -> Outcome<()> {
        match target {
            Expr::Name(slot)
                if let Some(held) = frame.int(*slot)
                    && let Some(change) = plain_int(value, frame)
                    && let Some(number) = operators::exact(op, held, change) =>
            {
                frame.set(*slot, Some(Value::Int(number)));
                Ok(())
            }
            Expr::Index(parts) => {
                let [container, index] = self.eval_each(parts, frame)?;
                let (held, value) = (self.item(&container, &index)?, self.eval(value, frame)?);
                let let_go = || subscript::set_item(&container, index.clone(), Value::None);
                let updated = self.updated(held, op, &value, in_place, let_go)?;
                subscript::set_item(&container, index, updated)
            }
            _ => {
                let (held, value) = (self.eval(target, frame)?, self.eval(value, frame)?);
                let updated = self.updated(held, op, &value, in_place, || {
                    if let Expr::Name(slot) = target {
                        frame.set(*slot, None);
                    }
                    Ok(())
                })?;
                self.assign(target, updated, frame)
            }
        }
    }

    /// `let_go` empties the place that `held` came from, so that a string with no other owner can
    /// grow where it is.
    #[inline]
    fn updated(
        &mut self,
        held: Value,
        op: BinaryOp,
        value: &Value,
        in_place: bool,
        let_go: impl FnOnce() -> Outcome<()>,
    ) -> Outcome<Value> {
        match (held, op, value) {
            (Value::Str(mut text), BinaryOp::Add, Value::Str(more))
                if Rc::strong_count(&text) == 2 =>
            {
                limits::reserve(more.len())?;
                let_go()?;
                match Rc::get_mut(&mut text) {
                    Some(text) => text.push(more),
                    None => text = Rc::new(Str::new([text.as_str(), more].concat())),
                }
                Ok(Value::Str(text))
            }
            (held @ (Value::List(_) | Value::Set(_) | Value::Dict(_)), ..) if in_place => {
                self.mutate(held, op, value)
            }
            (held, ..) => self.binary(op, &held, value),
        }
    }

    fn delete(&mut self, target: &Expr, frame: &mut Frame) -> Outcome<()> {
        match target {
            Expr::Name(slot) => match frame.set(*slot, None) {
                Some(_) => Ok(()),
                None => raise!(NameError, "name '{}' is not defined", frame.name(*slot)),
            },
            Expr::Index(parts) => {
                let [container, index] = self.eval_each(parts, frame)?;
                subscript::delete_item(&container, &index)
            }
            Expr::Slice(parts) => {
                let [container, bounds @ ..] = self.eval_each(parts, frame)?;
                subscript::set_slice(&container, &bounds, None)
            }
            Expr::List(targets) | Expr::Tuple(targets) => {
                targets.iter().try_for_each(|each| self.delete(each, frame))
            }
            _ => raise!(TypeError, "this cannot be deleted"),
        }
    }

    #[inline(never)]
    fn raise(&mut self, exception: Option<&Expr>, frame: &mut Frame) -> Outcome<Flow> {
        match (
            exception.map(|exception| self.eval(exception, frame)).transpose()?,
            self.handling.last(),
        ) {
            (None, Some(handled)) => Err(handled.clone()),
            (None, None) => raise!(RuntimeError, "No active exception to reraise"),
            (Some(Value::Class(class)), _) => Err(class.with(Vec::new())),
            (Some(Value::Exception(exception)), _) => Err(Raise::afresh(exception)),
            _ => raise!(
                TypeError,
                "exceptions must derive from BaseException: write raise Exception('...')"
            ),
        }
    }

    #[inline(never)]
    fn try_statement(&mut self, parts: &Try, frame: &mut Frame) -> Outcome<Flow> {
        let result = match self.block(&parts.body, frame) {
            Ok(Flow::Next) => self.block(&parts.otherwise, frame),
            Err(raise) if raise.is_catchable() => self.handle(parts, raise, frame),
            other => other,
        };
        if result.as_ref().is_err_and(|raise| !raise.is_catchable()) {
            return result;
        }
        match self.block(&parts.finally, frame)? {
            Flow::Next => result,
            overriding => Ok(overriding),
        }
    }

    fn handle(&mut self, parts: &Try, raise: Raise, frame: &mut Frame) -> Outcome<Flow> {
        for handler in &parts.handlers {
            if let Some(classes) = &handler.classes
                && !catches(&self.eval(classes, frame)?, raise.0.class)?
            {
                continue;
            }
            handler.name.map(|slot| frame.set(slot, Some(Value::Exception(raise.0.clone()))));
            self.handling.push(raise);
            let result = self.block(&handler.body, frame);
            self.handling.pop();
            handler.name.map(|slot| frame.set(slot, None));
            return result;
        }
        Err(raise)
    }

    #[inline(never)]
    fn with(
        &mut self,
        manager: &Expr,
        target: Option<&Expr>,
        body: &Block,
        frame: &mut Frame,
    ) -> Outcome<Flow> {
        let manager = self.eval(manager, frame)?;
        let entered = match &manager {
            Value::Object(object) => self.host.enter(object)?,
            file if file.as_native::<File>().is_some() => file.clone(),
            other => raise!(
                TypeError,
                "'{}' object does not support the context manager protocol",
                other.type_name()
            ),
        };
        let bound = target.map_or(Ok(()), |target| self.assign(target, entered, frame));
        let result = bound.and_then(|()| self.block(body, frame));
        manager.as_native().map(File::close);
        let exited =
            manager.as_object().map_or(Ok(()), |object| self.host.exit(object, result.is_err()));
        result.and_then(|flow| exited.map(|()| flow))
    }
}

fn catches(classes: &Value, raised: Class) -> Outcome<bool> {
    let classes =
        if let Value::Tuple(classes) = classes { classes.to_vec() } else { vec![classes.clone()] };
    classes.iter().try_fold(false, |caught, class| match class {
        Value::Class(class) => Ok(caught || raised.is_a(*class)),
        _ => raise!(
            TypeError,
            "catching classes that do not inherit from BaseException is not allowed"
        ),
    })
}
