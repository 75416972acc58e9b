//! Evaluating expressions.

use super::frame::Frame;
use super::{Function, Vm, operators, subscript};
use crate::script::error::raise;
use crate::script::library::format;
use crate::script::syntax::ast::{CompareOp, Expr, Piece};
use crate::script::value::{Dict, Iter};
use crate::script::{Outcome, Value, limits};

impl Vm<'_> {
    pub(super) fn eval(&mut self, expr: &Expr, frame: &mut Frame) -> Outcome<Value> {
        match expr {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Name(slot) => match frame.get(*slot) {
                Some(value) => Ok(value),
                None => self.unassigned(*slot, frame),
            },
            Expr::Binary(..) if let Some(number) = plain_int(expr, frame) => Ok(Value::Int(number)),
            _ => self.eval_operation(expr, frame),
        }
    }

    #[inline(never)]
    fn eval_operation(&mut self, expr: &Expr, frame: &mut Frame) -> Outcome<Value> {
        match expr {
            Expr::Binary(op, operands) => {
                let (left, right) =
                    (self.eval(&operands[0], frame)?, self.eval(&operands[1], frame)?);
                self.binary(*op, &left, &right)
            }
            Expr::Compare(first, rest) => self.compare_chain(first, rest, frame).map(Value::Bool),
            Expr::Index(parts) => {
                let (container, index) =
                    (self.eval(&parts[0], frame)?, self.eval(&parts[1], frame)?);
                self.item(&container, &index)
            }
            Expr::Call(call) => {
                self.call_expression(call, frame).map_err(|raise| raise.at(call.line))
            }
            _ => self.eval_other(expr, frame),
        }
    }

    /// Apart from the commonest operations, so that they run with a small stack frame.
    #[inline(never)]
    fn eval_other(&mut self, expr: &Expr, frame: &mut Frame) -> Outcome<Value> {
        match expr {
            Expr::HostName(name) => self.host_name(name),
            Expr::Format(pieces) => self.interpolate(pieces, frame).map(Value::from),
            Expr::List(items) => self.items(items, frame).map(Value::list),
            Expr::Tuple(items) => self.items(items, frame).map(Value::tuple),
            Expr::Set(items) => Dict::set_of(self.items(items, frame)?).map(Value::Set),
            Expr::Dict(entries) => self.dict(entries, frame),
            Expr::Star(_) => {
                raise!(TypeError, "a starred expression needs a list or tuple around it")
            }
            Expr::Unary(op, operand) => operators::unary(*op, &self.eval(operand, frame)?),
            Expr::And(operands) => self.first_that_is(false, operands, frame),
            Expr::Or(operands) => self.first_that_is(true, operands, frame),
            Expr::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let chosen = if self.test(condition, frame)? { then } else { otherwise };
                self.eval(chosen, frame)
            }
            Expr::Walrus(slot, value) => {
                self.eval(value, frame).inspect(|value| _ = frame.set(*slot, Some(value.clone())))
            }
            Expr::Attribute(owner, name) => {
                self.eval(owner, frame).and_then(|owner| self.attribute(&owner, name))
            }
            Expr::Slice(parts) => {
                let [container, bounds @ ..] = self.eval_each(parts, frame)?;
                subscript::slice(self, &container, &bounds)
            }
            Expr::Function(code) => Function::define(self, code, frame),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension, frame),
            Expr::Constant(_)
            | Expr::Name(_)
            | Expr::Binary(..)
            | Expr::Compare(..)
            | Expr::Index(_)
            | Expr::Call(_) => self.eval(expr, frame),
        }
    }

    #[inline]
    pub(super) fn test(&mut self, condition: &Expr, frame: &mut Frame) -> Outcome<bool> {
        match condition {
            Expr::Compare(first, rest) => self.compare_chain(first, rest, frame),
            other => Ok(self.eval(other, frame)?.is_truthy()),
        }
    }

    pub(super) fn iterate(&mut self, items: &Expr, frame: &mut Frame) -> Outcome<Iter> {
        let items = self.eval(items, frame)?;
        Iter::over(self, &items)
    }

    pub(super) fn eval_each<const N: usize>(
        &mut self,
        exprs: &[Expr; N],
        frame: &mut Frame,
    ) -> Outcome<[Value; N]> {
        let mut values = [const { Value::None }; N];
        for (value, expr) in values.iter_mut().zip(exprs) {
            *value = self.eval(expr, frame)?;
        }
        Ok(values)
    }

    /// Evaluates a list of expressions, spreading the starred ones.
    pub(super) fn items(&mut self, exprs: &[Expr], frame: &mut Frame) -> Outcome<Vec<Value>> {
        let mut items = Vec::with_capacity(exprs.len());
        for expr in exprs {
            if let Expr::Star(spread) = expr {
                let spread = self.eval(spread, frame)?;
                items.extend(self.collect(&spread)?);
                limits::reserve(size_of_val(items.as_slice()))?;
            } else {
                items.push(self.eval(expr, frame)?);
                limits::step()?;
            }
        }
        Ok(items)
    }

    fn dict(&mut self, entries: &[(Option<Expr>, Expr)], frame: &mut Frame) -> Outcome<Value> {
        let dict = Dict::new();
        for (key, value) in entries {
            limits::step()?;
            match (
                key.as_ref().map(|key| self.eval(key, frame)).transpose()?,
                self.eval(value, frame)?,
            ) {
                (Some(key), value) => dict.insert(key, value)?,
                (None, Value::Dict(spread)) => dict.update(&spread)?,
                (None, other) => {
                    raise!(TypeError, "'{}' object is not a mapping", other.type_name())
                }
            }
        }
        Ok(Value::Dict(dict))
    }

    /// The first operand with this truth value, or else the last.
    fn first_that_is(
        &mut self,
        truth: bool,
        operands: &[Expr],
        frame: &mut Frame,
    ) -> Outcome<Value> {
        let mut value = Value::None;
        for operand in operands {
            value = self.eval(operand, frame)?;
            if value.is_truthy() == truth {
                break;
            }
        }
        Ok(value)
    }

    fn compare_chain(
        &mut self,
        first: &Expr,
        rest: &[(CompareOp, Expr)],
        frame: &mut Frame,
    ) -> Outcome<bool> {
        if let [(op, second)] = rest
            && let Some(left) = plain_int(first, frame)
            && let Some(right) = plain_int(second, frame)
            && let Some(holds) = operators::compare_integers(*op, left, right)
        {
            return Ok(holds);
        }
        let mut left = self.eval(first, frame)?;
        for (op, right) in rest {
            let right = self.eval(right, frame)?;
            if !self.compare(*op, &left, &right)? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    fn interpolate(&mut self, pieces: &[Piece], frame: &mut Frame) -> Outcome<String> {
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(literal) => text.push_str(literal),
                Piece::Field { value, conversion, spec } => {
                    let value = format::convert(self.eval(value, frame)?, *conversion)?;
                    limits::append(
                        &mut text,
                        &format::with_spec(&value, &self.interpolate(spec, frame)?)?,
                    )?;
                }
            }
        }
        Ok(text)
    }
}

/// The value of arithmetic on names and constants, if all is in integers and nothing fails.
/// Counting loops spend their time here, where no [`Value`] is made. It has no effects, so on
/// `None` the expression can be evaluated in full.
pub(super) fn plain_int(expr: &Expr, frame: &Frame) -> Option<i64> {
    // A long chain that fails at its far end is tried again at each of its levels.
    const DEEPEST: u8 = 8;
    plain_int_within(expr, frame, DEEPEST)
}

fn plain_int_within(expr: &Expr, frame: &Frame, levels: u8) -> Option<i64> {
    match expr {
        Expr::Constant(Value::Int(number)) => Some(*number),
        Expr::Name(slot) => frame.int(*slot),
        Expr::Binary(op, operands) if levels > 0 => {
            // Chains lean left, so this gives up soonest.
            let right = plain_int_within(&operands[1], frame, levels - 1)?;
            operators::exact(*op, plain_int_within(&operands[0], frame, levels - 1)?, right)
        }
        _ => None,
    }
}
