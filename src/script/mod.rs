//! The Python subset that scripts are written in. It knows no browser: helpers arrive through
//! [`Host`].
//!
//! `syntax` turns source into a tree whose names are already slots, `eval` walks that tree, `value`
//! is what it computes with, and `library` holds the built-ins, methods and modules.

mod args;
mod error;
mod eval;
mod host;
mod library;
mod limits;
mod syntax;
mod value;

pub use args::Args;
pub use error::{Class, Failure, Outcome, Raise, Rejection, USE_PYTHON, Uncaught};
pub use host::{Access, Host, Object};
pub use library::Pattern;
pub use limits::{MAX_SOURCE, STACK_SIZE};
pub use syntax::{CallSite, Outline};
pub use value::Value;

use eval::{Globals, Vm};

/// Keeps a session's variables and functions between runs.
///
/// Memory is counted by thread, so give each interpreter a thread of its own, with a stack of
/// [`STACK_SIZE`].
#[derive(Default)]
pub struct Interpreter {
    globals: Globals,
}

impl Interpreter {
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs a script. Gives the value of its final expression, or `None` if it ends in a statement.
    pub fn run(&mut self, source: &str, host: &mut dyn Host) -> Result<Value, Failure> {
        self.run_from(source, 0, host)
    }

    /// As [`Interpreter::run`], without the top-level statements that start before `line`.
    pub fn run_from(
        &mut self,
        source: &str,
        line: u32,
        host: &mut dyn Host,
    ) -> Result<Value, Failure> {
        self.globals.forget_unused();
        let _run = limits::Run::begin(host.budget());
        let mut script =
            syntax::parse(source, &mut self.globals, &host.names()).map_err(Failure::Rejected)?;
        script.body.retain(|statement| statement.line >= line);
        script.result.take_if(|(_, start)| *start < line);
        match Vm::new(host).run(&script, &self.globals) {
            Err(raise) if raise.is_clean_exit() => Ok(Value::None),
            ended => ended.map_err(Raise::into_failure),
        }
    }

    /// Runs the top-level assignments and expressions that start before `line`, and passes over
    /// those that fail. It is for a host that refuses whatever has an effect.
    pub fn rehearse(&mut self, source: &str, line: u32, host: &mut dyn Host) {
        let _run = limits::Run::begin(host.budget());
        if let Ok(script) = syntax::parse(source, &mut self.globals, &host.names()) {
            Vm::new(host).rehearse(&script, &self.globals, line);
        }
    }

    /// The variables that scripts have set, by name.
    pub fn variables(&self) -> Vec<(String, Value)> {
        self.globals.assigned()
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.globals.variable(name).set(Some(value));
    }

    /// Forgets every variable and function.
    pub fn clear(&mut self) {
        self.globals = Globals::default();
    }
}

/// `host_names` are those of the [`Host`] that would run it.
pub fn outline(source: &str, host_names: &[&'static str]) -> Result<Outline, Failure> {
    let _run = limits::Run::begin(crate::base::Budget::new(std::time::Duration::MAX));
    syntax::outline(source, host_names).map_err(Failure::Rejected)
}

/// Whether the source would be accepted. Nothing of it runs.
pub fn check(source: &str, host_names: &[&'static str]) -> Result<(), Rejection> {
    syntax::parse(source, &mut Globals::default(), host_names).map(drop)
}

/// Calls a function that a script handed to the host. Works inside a host call, and between runs.
pub fn call(function: &Value, arguments: Vec<Value>, host: &mut dyn Host) -> Outcome<Value> {
    call_with(function, Args::new(arguments), host)
}

/// As [`call`], with keyword arguments too.
pub fn call_with(function: &Value, args: Args, host: &mut dyn Host) -> Outcome<Value> {
    let _run = limits::Run::begin(host.budget());
    Vm::new(host).call(function, args)
}
