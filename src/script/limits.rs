//! Keeps a script within its time, memory and depth.
//!
//! The counters belong to the thread, so that a value can give its memory back when it is dropped,
//! and so that code with no access to the host, such as a comparison, can still be stopped.

use super::error::{Outcome, raise};
use crate::base::Budget;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub const MAX_SOURCE: usize = 1 << 20;
/// For calls, for nesting in the source, and for nesting in values that are printed or compared.
pub const MAX_DEPTH: usize = 200;
pub const MAX_MEMORY: usize = 256 << 20;
/// The stack that an interpreter's thread needs, in a debug build too. Only the part in use takes
/// memory.
pub const STACK_SIZE: usize = 64 << 20;

/// Leaves room for the host's frames, and for one function's nested expressions.
const USABLE_STACK: usize = STACK_SIZE / 2;
/// What a script may still allocate in a full session, so that it can look at its variables and
/// delete some.
const ELBOW_ROOM: usize = 1 << 20;
const STEPS_PER_CHECK: isize = 512;
const BYTES_PER_STEP: usize = 64;

thread_local! {
    static USED: Cell<usize> = const { Cell::new(0) };
    static CEILING: Cell<usize> = const { Cell::new(MAX_MEMORY) };
    static FUEL: Cell<isize> = const { Cell::new(0) };
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static STACK_BASE: Cell<usize> = const { Cell::new(0) };
    static BUDGET: RefCell<Option<Budget>> = const { RefCell::new(None) };
    static DROP_DEPTH: Cell<usize> = const { Cell::new(0) };
    static DROP_LATER: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Puts the thread under a budget while it lives. A callback's run nests inside the script's.
pub struct Run(Option<Budget>);

impl Run {
    pub fn begin(budget: Budget) -> Self {
        let outer = BUDGET.replace(Some(budget));
        if outer.is_none() {
            STACK_BASE.set(stack_position());
            make_elbow_room();
        }
        FUEL.set(0);
        Self(outer)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if self.0.is_none() {
            // The host may want to print a value after a script has filled the memory.
            make_elbow_room();
        }
        BUDGET.set(self.0.take());
    }
}

fn make_elbow_room() {
    CEILING.set(MAX_MEMORY.max(USED.get() + ELBOW_ROOM));
}

/// Counts one unit of work. Every loop whose length a script controls calls this.
#[inline]
pub fn step() -> Outcome<()> {
    let fuel = FUEL.get() - 1;
    FUEL.set(fuel);
    if fuel < 0 { check() } else { Ok(()) }
}

/// Brings the next check nearer, for a pass over this many bytes.
#[inline]
pub fn work(bytes: usize) {
    FUEL.set(FUEL.get().saturating_sub_unsigned(bytes / BYTES_PER_STEP).max(-1));
}

#[cold]
pub fn check() -> Outcome<()> {
    BUDGET.with_borrow(|budget| budget.as_ref().map_or(Ok(()), Budget::check))?;
    reserve(0)?;
    FUEL.set(STEPS_PER_CHECK);
    Ok(())
}

/// Fails unless `bytes` more would fit. Called before anything is built that can be much larger
/// than its inputs.
pub fn reserve(bytes: usize) -> Outcome<()> {
    if USED.get().saturating_add(bytes) > CEILING.get() {
        raise!(
            MemoryError,
            "scripts are limited to {} MB of memory. Work in smaller pieces, and `del` large \
             variables.",
            MAX_MEMORY >> 20
        );
    }
    Ok(())
}

/// Appends to text that is being built, unless it would outgrow the memory limit.
pub fn append(text: &mut String, more: &str) -> Outcome<()> {
    reserve(text.len() + more.len())?;
    text.push_str(more);
    step()
}

/// Memory that counts against the limit for as long as this lives.
#[derive(Default)]
pub struct Charge(Cell<usize>);

impl Charge {
    /// What the allocator and a reference count add to a value.
    const OVERHEAD: usize = 96;

    pub fn new(bytes: usize) -> Self {
        let charge = Self::default();
        charge.set(bytes);
        charge
    }

    pub fn set(&self, bytes: usize) {
        let bytes = bytes + Self::OVERHEAD;
        let before = self.0.replace(bytes);
        USED.set(USED.get() + bytes - before);
        work(bytes.saturating_sub(before));
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        USED.set(USED.get() - self.0.get());
    }
}

/// A value of a fixed size, for behind an `Rc`.
pub struct Charged<T> {
    value: T,
    _charge: Charge,
}

impl<T> Charged<T> {
    pub fn shared(value: T) -> Rc<Self> {
        Rc::new(Self { value, _charge: Charge::new(0) })
    }
}

impl<T> std::ops::Deref for Charged<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// One call in progress.
pub struct CallDepthGuard(());

impl CallDepthGuard {
    pub fn enter() -> Outcome<Self> {
        if CALLS.get() >= MAX_DEPTH {
            raise!(
                RecursionError,
                "maximum recursion depth exceeded: calls are limited to {MAX_DEPTH}. Use a loop."
            );
        }
        check_stack()?;
        CALLS.set(CALLS.get() + 1);
        Ok(Self(()))
    }
}

impl Drop for CallDepthGuard {
    fn drop(&mut self) {
        CALLS.set(CALLS.get() - 1);
    }
}

/// Catches what counting calls does not: deep expressions in deep calls, and iterators over
/// iterators.
pub fn check_stack() -> Outcome<()> {
    if STACK_BASE.get().abs_diff(stack_position()) > USABLE_STACK {
        raise!(
            RecursionError,
            "maximum recursion depth exceeded: calls and iterators are nested too deeply"
        );
    }
    Ok(())
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// The depth one level further into a value.
pub fn deeper(depth: usize) -> Outcome<usize> {
    if depth >= MAX_DEPTH {
        raise!(RecursionError, "a value is nested more than {MAX_DEPTH} deep, or contains itself");
    }
    step()?;
    Ok(depth + 1)
}

/// Drops the contents of a container. Past some depth they are queued, so a long chain cannot
/// overflow the stack.
pub fn release<T: 'static>(contents: T) {
    let depth = DROP_DEPTH.get();
    if depth > 50 {
        // This fails only while the thread is ending, and then leaking is the safe thing.
        let mut contents = std::mem::ManuallyDrop::new(Some(contents));
        let _ = DROP_LATER.try_with(|queue| queue.borrow_mut().push(Box::new(contents.take())));
        return;
    }
    DROP_DEPTH.set(depth + 1);
    drop(contents);
    while depth == 0
        && let Ok(Some(queued)) = DROP_LATER.try_with(|queue| queue.borrow_mut().pop())
    {
        drop(queued);
    }
    DROP_DEPTH.set(depth);
}
