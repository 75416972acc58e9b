//! The interpreter's way out: it sends a script's names and calls to the helpers and objects.

use super::arguments::Arguments;
use super::helpers::{self, Group, Helper};
use super::playwright;
use crate::bail;
use crate::base::{Budget, Result};
use crate::script::{self, Access, Args, Host, Object, Outcome, Value};
use crate::session::request::Request;
use crate::session::sharing;
use std::path::PathBuf;
use std::time::Duration;

/// No page helper takes data that is nested deeper, and a list may contain itself.
const DEEPEST_ARGUMENT: usize = 4;

/// A sleep up to this long, straight after an action, is a guess at how long the action takes.
const LONGEST_NEEDLESS_SLEEP: Duration = Duration::from_secs(5);

pub struct ScriptHost<'r, 'a>(pub &'r mut Request<'a>);

impl Host for ScriptHost<'_, '_> {
    fn budget(&self) -> Budget {
        self.0.caller.budget.clone()
    }

    fn names(&self) -> Vec<&'static str> {
        names()
    }

    fn environment(&self) -> Vec<(String, String)> {
        environment(&self.0.arguments)
    }

    fn global(&mut self, name: &str) -> Outcome<Option<Value>> {
        match playwright::find_global(name) {
            Some(global) => Ok(global.value(self.0)?),
            None => Ok(None),
        }
    }

    fn call(&mut self, name: &str, args: Args) -> Outcome<Value> {
        self.0.session.tabs.set_script_line(args.line);
        match playwright::find_global(name) {
            Some(global) => Ok(global.call(self.0, args)?),
            None => call_helper(self.0, helpers::named(name)?, args),
        }
    }

    fn attribute(&mut self, object: &Object, name: &str) -> Outcome<Value> {
        playwright::attribute(self.0, object, name)
    }

    fn call_method(&mut self, object: &Object, name: &str, args: Args) -> Outcome<Value> {
        let _step = sharing::begin_step(self.0, sharing::StepKind::of(name, false))?;
        self.0.session.tabs.set_script_line(args.line);
        playwright::call_member(self.0, object, name, args)
    }

    fn enter(&mut self, object: &Object) -> Outcome<Value> {
        playwright::enter_block(self.0, object)
    }

    fn exit(&mut self, object: &Object, failed: bool) -> Outcome<()> {
        playwright::exit_block(self.0, object, failed)
    }

    fn print(&mut self, text: &str) {
        #[cfg(test)]
        assert_ne!(text, crate::session::tests::FAULT);
        self.0.session.tabs.mark_shown(text);
        self.0.output.push(text);
    }

    fn print_error(&mut self, text: &str) {
        self.0.error_output.push(text);
    }

    fn folder(&mut self) -> Result<PathBuf> {
        Ok(self.0.run.folder.clone())
    }

    fn sleep(&mut self, span: Duration, in_loop: bool) -> Result<()> {
        sleep_if_needed(self.0, span, in_loop)?;
        if self.0.playwright.has_listeners() {
            playwright::run_dialog_handlers(self.0)?;
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        self.0.session.tabs.drain();
        Ok(())
    }

    fn open(&mut self, path: &str, access: Access) -> Result<PathBuf> {
        self.0.allowed_path(path, access)
    }

    fn help(&mut self, topic: Option<&str>) -> Result<String> {
        helpers::help_text(topic)
    }
}

pub fn names() -> Vec<&'static str> {
    // `help` is the interpreter's own, and comes back through `Host::help`.
    let helpers = helpers::all().map(|helper| helper.name).filter(|name| *name != "help");
    helpers.chain(playwright::GLOBALS.iter().map(|global| global.name)).collect()
}

/// `os.environ` holds a script's arguments, and nothing of the worker's own environment.
pub fn environment(arguments: &[(String, Value)]) -> Vec<(String, String)> {
    arguments
        .iter()
        .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into())))
        .collect()
}

/// Calls one of the script's own functions.
pub fn call_function(request: &mut Request, function: &Value, argument: Value) -> Outcome<Value> {
    script::call(function, vec![argument], &mut ScriptHost(request))
}

pub fn sleep_if_needed(request: &mut Request, span: Duration, in_loop: bool) -> Result<()> {
    let had_settled = std::mem::take(&mut request.just_settled);
    if had_settled
        && !in_loop
        && !request.playwright.has_listeners()
        && span <= LONGEST_NEEDLESS_SLEEP
    {
        request.notice(
            "A sleep was skipped: the action before it had already waited. wait(seconds=…) \
             always sleeps.",
        );
        return Ok(());
    }
    request.mark_waited();
    sharing::sleep(request, span)
}

/// In a script, a helper works in the tab of its locators, and dialogs reach their handlers.
fn call_helper(request: &mut Request, helper: &Helper, args: Args) -> Outcome<Value> {
    if helper.group.works_on_page() {
        for value in args.positional.iter().chain(args.keywords.iter().map(|(_, value)| value)) {
            check_depth(value, 0)?;
        }
    }
    let args = Arguments::from_script(helper.signature(), args)?;
    let tab = playwright::tab_of_locators(&args)?;
    playwright::run_dialog_handlers(request)?;
    if let Some(tab) = &tab {
        request.page().switch_to(tab)?;
    }
    let value = helper.invoke(request, &args)?;
    let had_dialog = request.session.tabs.open_dialog().is_some();
    let ran_handler = playwright::run_dialog_handlers(request)?;
    if had_dialog && ran_handler && helper.group == Group::Act {
        // The action's answer was about the dialog, which is now gone.
        return Ok(request.page().changes()?.into());
    }
    Ok(value)
}

fn check_depth(value: &Value, depth: usize) -> Result<()> {
    if depth > DEEPEST_ARGUMENT {
        bail!(Usage, "A helper cannot take data that is nested so deeply.");
    }
    for item in value.items().unwrap_or_default() {
        check_depth(&item, depth + 1)?;
    }
    for (_, item) in value.entries().unwrap_or_default() {
        check_depth(&item, depth + 1)?;
    }
    Ok(())
}
