//! What a caller can call: the helpers, and Playwright's objects. Both are tables whose rows hold
//! their handlers, declare [`Param`]s and read `Arguments`.

mod arguments;
pub mod helpers;
mod host;
mod http_values;
mod params;
pub mod playwright;
pub(super) mod python;
pub mod recipe;
mod recording;
#[cfg(test)]
mod reference;
mod values;

pub use params::{Kind, Omitted, Param};

use super::request::Request;
use crate::api::Call;
use crate::base::Result;
use crate::script::{Interpreter, Value};
use arguments::Arguments;

/// Runs a script, and prints the value of its last expression.
pub(super) fn run_script(
    request: &mut Request,
    interpreter: &mut Interpreter,
    code: &str,
) -> Result<()> {
    let value = interpreter.run(code, &mut host::ScriptHost(request));
    end_script(request, value.is_ok())?;
    print_value(request, &value?)
}

/// Hands the last events to the script's listeners, and ends those.
fn end_script(request: &mut Request, has_succeeded: bool) -> Result<()> {
    let has_events_left = has_succeeded && request.playwright.has_listeners();
    let handled =
        if has_events_left { playwright::run_dialog_handlers(request) } else { Ok(false) };
    playwright::end_listeners(request);
    playwright::report_held_input(request);
    handled?;
    Ok(())
}

/// Runs one helper for a command or an MCP tool, and prints its value.
pub(super) fn run_command(request: &mut Request, call: &Call) -> Result<()> {
    let helper = helpers::named(&call.helper)?;
    let args = Arguments::from_command(helper.signature(), &call.arguments)?;
    let value = helper.invoke(request, &args)?;
    print_value(request, &value)
}

fn print_value(request: &mut Request, value: &Value) -> Result<()> {
    if !value.is_none() {
        request.say(&value.to_str()?);
    }
    Ok(())
}
