//! The host of a recipe: a script's host, with a look before and after each step.

use super::doubts::{Doubts, Passed};
use super::plan::{argument, key_opened_by, not_rehearsed};
use crate::base::{Budget, Error, Result};
use crate::script::{Access, Args, Host, Object, Outcome, Value};
use crate::session::bindings::helpers::{self, Group};
use crate::session::bindings::host::ScriptHost;
use crate::session::bindings::values;
use crate::session::request::Request;
use std::path::PathBuf;
use std::time::Duration;

/// How long a step's unfinished work may take, on a server that is slower than it was.
const SLOW_WORK: Duration = Duration::from_secs(30);
/// After an error, a check can only pass if it is for that error, which is already there.
const CHECK_AFTER_ERROR: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It has nothing to do with the page as it is now.
    Inert,
    /// It may follow an error, so that a recipe can read it and decide.
    Look,
    Check,
    Step,
}

pub struct StrictHost<'r, 'a> {
    pub request: &'r mut Request<'a>,
    /// The lines before `--from` are run for their variables only.
    pub is_rehearsing: bool,
    /// The keys that the recipe has opened.
    pub keys: Vec<String>,
    /// How many writes the pages had begun before the row's claim could open.
    pub writes_before_claim: u64,
    /// Set when the fault is not that of the line at which it was noticed.
    pub blamed: Option<(u32, Error)>,
    doubts: Doubts,
    last_step_line: u32,
}

impl<'r, 'a> StrictHost<'r, 'a> {
    pub fn new(request: &'r mut Request<'a>) -> Self {
        Self {
            is_rehearsing: false,
            keys: Vec::new(),
            writes_before_claim: request.session.tabs.writes_begun(),
            blamed: None,
            doubts: Doubts::new(request),
            last_step_line: 0,
            request,
        }
    }

    fn plain(&mut self) -> ScriptHost<'_, 'a> {
        ScriptHost(self.request)
    }

    /// Fails unless the last step has finished and left nothing in doubt.
    pub fn confirm_last_step(&mut self) -> Result<()> {
        self.await_last_step()?;
        self.doubts.verdict().map_or(Ok(()), |(line, error)| Err(self.blame(line, error)))
    }

    fn await_last_step(&mut self) -> Result<()> {
        let tabs = &self.request.session.tabs;
        if self.last_step_line == 0 {
            return Ok(());
        }
        if tabs.has_overdue_work() && tabs.open_dialog().is_none() && !self.doubts.has_error() {
            self.request.mark_waited();
            let waited = self.request.page().wait_for_last_action(SLOW_WORK);
            waited.map_err(|error| self.blame(self.last_step_line, error))?;
        }
        self.doubts.gather(self.request, self.last_step_line, None);
        Ok(())
    }

    fn blame(&mut self, line: u32, error: Error) -> Error {
        self.blamed = Some((line, error.clone()));
        error
    }

    fn before(&mut self, role: Role) -> Result<()> {
        match role {
            Role::Inert => Ok(()),
            _ if self.is_rehearsing => Err(not_rehearsed()),
            Role::Look => self.await_last_step(),
            Role::Check => Ok(()),
            Role::Step => self.confirm_last_step(),
        }
    }

    /// While the step before may still be at work, the target gets longer to appear.
    fn step(
        &mut self,
        line: u32,
        destination: Option<&str>,
        work: impl FnOnce(&mut ScriptHost) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let tabs = &mut self.request.session.tabs;
        let longer = tabs.has_outstanding_work().then_some(SLOW_WORK);
        let usual = tabs.replace_action_timeout(longer);
        let value = work(&mut self.plain());
        if longer.is_some() {
            self.request.session.tabs.replace_action_timeout(Some(usual));
        }
        self.last_step_line = line;
        self.doubts.gather(self.request, line, destination);
        value
    }

    /// `passed` is `None` for a wait that asks for nothing.
    fn after_check(&mut self, value: Outcome<Value>, passed: Option<Passed>) -> Outcome<Value> {
        if self.last_step_line != 0 {
            self.doubts.gather(self.request, self.last_step_line, None);
        }
        match (&value, self.doubts.verdict()) {
            (Ok(_), _) => passed.iter().for_each(|passed| self.doubts.settle(passed)),
            // The error says more than the check that it made fail.
            (Err(raise), Some((line, error)))
                if self.doubts.has_error() && !Error::from(raise.clone()).kind.ends_request() =>
            {
                return Err(self.blame(line, error).into());
            }
            (Err(_), _) => {}
        }
        value
    }

    fn wait(&mut self, mut args: Args) -> Outcome<Value> {
        let text = argument(&args, 0, "text").and_then(|text| values::pattern(text).ok()?);
        let url = argument(&args, 2, "url").map(Value::to_string).unwrap_or_default();
        let has_target = argument(&args, 1, "gone").or(argument(&args, 3, "selector")).is_some();
        let is_check = text.is_some() || !url.is_empty() || has_target;
        let timeout = match self.doubts.has_error() {
            true => Some(CHECK_AFTER_ERROR),
            false => self.request.session.tabs.has_outstanding_work().then_some(SLOW_WORK),
        };
        if let Some(timeout) = timeout.filter(|_| is_check)
            && argument(&args, 5, "timeout").is_none()
        {
            args.keywords.push(("timeout".into(), timeout.as_secs_f64().into()));
        }
        let value = self.plain().call("wait", args);
        self.after_check(value, is_check.then_some(Passed { text, url }))
    }

    fn helper_step(&mut self, name: &str, args: Args) -> Outcome<Value> {
        let key = key_opened_by(name, &args);
        if key.is_some()
            && let Some(claim) = self.request.guard.row_claim()
        {
            claim.open()?;
            if self.keys.is_empty() {
                self.writes_before_claim = self.request.session.tabs.writes_begun();
            }
        }
        let destination = destination(name, &args);
        let value = self.step(args.line, destination.as_deref(), |host| host.call(name, args))?;
        self.keys.extend(key);
        Ok(value)
    }
}

impl Host for StrictHost<'_, '_> {
    fn call(&mut self, name: &str, mut args: Args) -> Outcome<Value> {
        let group = helpers::find(name).map(|helper| helper.group);
        let role = role_of_function(name, group);
        self.before(role)?;
        // What changed on the page is no result.
        let gives_changes =
            name == "commit" || matches!(group, Some(Group::Act | Group::Wait | Group::Navigate));
        let is_silent = gives_changes && args.is_final;
        args.is_final &= !gives_changes;
        args.is_unused |= is_silent;
        let value = match (name, role) {
            ("tolerate", _) => {
                let text = argument(&args, 0, "text").cloned().unwrap_or_default();
                let value = self.plain().call(name, args)?;
                values::pattern(&text)?.iter().for_each(|text| self.doubts.tolerate(text));
                value
            }
            ("run_recipe" | "check" | "login", _) => {
                let value = self.plain().call(name, args);
                self.doubts.skip_complaints(self.request);
                value?
            }
            (_, Role::Check) => self.wait(args)?,
            (_, Role::Step) => self.helper_step(name, args)?,
            (_, Role::Inert | Role::Look) => self.plain().call(name, args)?,
        };
        Ok(if is_silent { Value::None } else { value })
    }

    fn call_method(&mut self, object: &Object, name: &str, args: Args) -> Outcome<Value> {
        let role = role_of_method(name);
        self.before(role)?;
        let (line, destination) = (args.line, destination(name, &args));
        let call = |host: &mut ScriptHost| host.call_method(object, name, args);
        match role {
            Role::Inert | Role::Look => call(&mut self.plain()),
            Role::Step => self.step(line, destination.as_deref(), call),
            Role::Check => {
                let value = call(&mut self.plain());
                self.after_check(value, Some(Passed::default()))
            }
        }
    }

    fn print(&mut self, text: &str) {
        if !self.is_rehearsing {
            self.plain().print(text);
        }
    }

    fn print_error(&mut self, text: &str) {
        if !self.is_rehearsing {
            self.plain().print_error(text);
        }
    }

    fn sleep(&mut self, span: Duration, in_loop: bool) -> Result<()> {
        if self.is_rehearsing { Ok(()) } else { self.plain().sleep(span, in_loop) }
    }

    fn open(&mut self, path: &str, access: Access) -> Result<PathBuf> {
        if self.is_rehearsing && access != Access::Read {
            return Err(not_rehearsed());
        }
        self.plain().open(path, access)
    }

    fn budget(&self) -> Budget {
        self.request.caller.budget.clone()
    }

    fn names(&self) -> Vec<&'static str> {
        crate::session::bindings::host::names()
    }

    fn environment(&self) -> Vec<(String, String)> {
        crate::session::bindings::host::environment(&self.request.arguments)
    }

    fn global(&mut self, name: &str) -> Outcome<Option<Value>> {
        self.plain().global(name)
    }

    fn attribute(&mut self, object: &Object, name: &str) -> Outcome<Value> {
        self.plain().attribute(object, name)
    }

    fn enter(&mut self, object: &Object) -> Outcome<Value> {
        self.plain().enter(object)
    }

    fn exit(&mut self, object: &Object, failed: bool) -> Outcome<()> {
        self.plain().exit(object, failed)
    }

    fn folder(&mut self) -> Result<PathBuf> {
        self.plain().folder()
    }

    fn tick(&mut self) -> Result<()> {
        self.plain().tick()
    }

    fn help(&mut self, topic: Option<&str>) -> Result<String> {
        self.plain().help(topic)
    }
}

/// Playwright's own functions, such as `expect`, have no group.
fn role_of_function(name: &str, group: Option<Group>) -> Role {
    match (name, group) {
        ("arg" | "escaped" | "fingerprint" | "secret" | "sites" | "recipes", _) | (_, None) => {
            Role::Inert
        }
        ("tolerate" | "failed" | "shot", _) | (_, Some(Group::Read | Group::Debug)) => Role::Look,
        (_, Some(Group::Wait)) => Role::Check,
        _ => Role::Step,
    }
}

fn role_of_method(name: &str) -> Role {
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    if starts(&["locator", "frame_locator", "get_by_", "filter", "nth", "or_", "and_"]) {
        Role::Inert
    } else if starts(&["wait_for_timeout", "wait_for_load_state", "is_", "inner_", "count", "all"])
    {
        Role::Look
    } else if starts(&["to_", "not_to_", "wait_for"]) {
        Role::Check
    } else {
        Role::Step
    }
}

fn destination(name: &str, args: &Args) -> Option<String> {
    let url = argument(args, 0, "url").filter(|_| matches!(name, "goto" | "new_tab"))?.as_str()?;
    Some(crate::page::complete_url(url).unwrap_or_else(|_| url.into()))
}
