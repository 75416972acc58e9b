//! Runs the tree.

mod calls;
mod comprehension;
mod expressions;
mod frame;
pub mod operators;
mod rehearsal;
mod statements;
pub mod subscript;

pub use calls::Function;
pub use frame::{Globals, Variable};

use super::syntax::ast::Script;
use super::value::Iter;
use super::{Host, Outcome, Raise, Value, limits};
use frame::Frame;
use std::time::{Duration, Instant};

const STEPS_PER_CLOCK_READ: u32 = 256;
const TICK_INTERVAL: Duration = Duration::from_millis(5);

/// The state of one run.
pub struct Vm<'a> {
    pub host: &'a mut dyn Host,
    /// For suggesting a name. A callback has none.
    globals: Option<&'a Globals>,
    /// The loops now running, in all frames.
    loops: usize,
    /// What a bare `raise` raises: the exceptions whose handlers are running.
    handling: Vec<Raise>,
    steps: u32,
    last_tick: Instant,
}

impl<'a> Vm<'a> {
    pub fn new(host: &'a mut dyn Host) -> Self {
        Self {
            host,
            globals: None,
            loops: 0,
            handling: Vec::new(),
            steps: 0,
            last_tick: Instant::now(),
        }
    }

    pub fn run(mut self, script: &Script, globals: &'a Globals) -> Outcome<Value> {
        self.globals = Some(globals);
        let mut frame = Frame::of_script(&script.layout);
        self.block(&script.body, &mut frame)?;
        let Some((result, line)) = &script.result else { return Ok(Value::None) };
        self.step().and_then(|()| self.eval(result, &mut frame)).map_err(|raise| raise.at(*line))
    }

    /// As [`limits::step`], and lets the host have a turn. That may run script code, so hold no
    /// borrow of a value.
    #[inline]
    pub fn step(&mut self) -> Outcome<()> {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(STEPS_PER_CLOCK_READ) {
            self.tick()?;
        }
        limits::step()
    }

    #[cold]
    fn tick(&mut self) -> Outcome<()> {
        if self.last_tick.elapsed() >= TICK_INTERVAL {
            self.host.tick()?;
            self.last_tick = Instant::now();
        }
        Ok(())
    }

    /// The exception whose handler is running.
    pub fn handled(&self) -> Option<&Raise> {
        self.handling.last()
    }

    /// The collection that a library's or host's object stands for.
    pub fn contents(&mut self, value: &Value) -> Outcome<Option<Value>> {
        match value {
            Value::Native(native) => native.contents(),
            Value::Object(object) => self.host.contents(object),
            _ => Ok(None),
        }
    }

    /// Everything that iterating over `value` gives.
    pub fn collect(&mut self, value: &Value) -> Outcome<Vec<Value>> {
        match value {
            Value::List(list) | Value::Tuple(list) => {
                limits::reserve(list.len() * size_of::<Value>())?;
                return Ok(list.to_vec());
            }
            Value::Range(range) => limits::reserve(range.len().saturating_mul(size_of::<Value>()))?,
            _ => {}
        }
        let (mut iter, mut items) = (Iter::over(self, value)?, Vec::new());
        while let Some(item) = iter.next(self)? {
            limits::reserve(size_of_val(items.as_slice()))?;
            items.push(item);
        }
        Ok(items)
    }

    fn looping<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.loops += 1;
        let result = body(self);
        self.loops -= 1;
        result
    }
}
