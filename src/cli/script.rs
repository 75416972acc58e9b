//! `exec` and `cdp-url`.

use super::input;
use super::print::{self, Printer};
use crate::base::Result;
use crate::commands::Invocation;
use crate::ops::{self, Answer, Context, Scope};
use std::process::ExitCode;

pub fn exec(line: &Invocation, context: &Context, scope: &Scope) -> Result<Answer> {
    let code = input::script(line)?;
    if line.is_on("python") || ops::is_python_the_default()? {
        let file = line.value("file").filter(|file| *file != "-");
        return ops::exec_python(context, scope, code, file);
    }
    ops::exec(context, scope, code)
}

/// What the script wrote to standard error goes there, unless the answer is JSON.
pub fn report(mut answer: Answer, out: Printer) -> ExitCode {
    if !out.json && !answer.outcome.stderr.is_empty() {
        print::remark(&std::mem::take(&mut answer.outcome.stderr));
    }
    out.report(&answer)
}

pub fn cdp_url(context: &Context, scope: &Scope, out: Printer) -> Result<ExitCode> {
    let address = ops::cdp_url(context, scope)?;
    if !out.json {
        for notice in &address.notices {
            print::remark(&format!("! {notice}"));
        }
    }
    Ok(out.report(&address))
}
