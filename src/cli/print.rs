//! Results go to standard output and errors to standard error. With `--json`, either is one object
//! on standard output.

use crate::base::Error;
use crate::ops::Report;
use serde_json::json;
use std::cell::RefCell;

use std::io::{self, Write};
use std::process::ExitCode;

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub json: bool,
    pub printed: &'a RefCell<Printed>,
}

/// For the audit log.
#[derive(Default)]
pub struct Printed {
    pub chars: usize,
    pub error: Option<Error>,
}

impl Printer<'_> {
    pub fn report(self, report: &impl Report) -> ExitCode {
        let failure = report.failure();
        let fields = match self.json.then(|| serde_json::to_value(report)).transpose() {
            Ok(fields) => fields,
            Err(cause) => {
                let why = format!(
                    "The command ran, but JSON cannot hold its answer ({cause}). It is: {report}"
                );
                return self.error(&crate::base::ErrorKind::Failed.error(why));
            }
        };
        let printed = match (fields, failure) {
            (Some(fields), None) => json!({ "ok": true, "result": fields }).to_string(),
            (Some(fields), Some(error)) => {
                json!({ "ok": false, "error": error, "partial": fields }).to_string()
            }
            (None, _) => report.to_string(),
        };
        self.printed.replace(Printed { chars: printed.chars().count(), error: failure.cloned() });
        let code = if printed.is_empty() { ExitCode::SUCCESS } else { text(&(printed + "\n")) };
        match failure {
            Some(error) if self.json => error.kind.exit_code().into(),
            Some(error) => self.error(error),
            None => code,
        }
    }

    pub fn error(self, error: &Error) -> ExitCode {
        self.printed.replace_with(|so_far| Printed {
            chars: so_far.chars + error.message.chars().count(),
            error: Some(error.clone()),
        });
        if self.json {
            text(&format!("{}\n", json!({ "ok": false, "error": error })));
        } else {
            let _ = writeln!(io::stderr(), "error: {error}");
        }
        error.kind.exit_code().into()
    }
}

/// A line that is no part of the result.
pub fn remark(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn text(text: &str) -> ExitCode {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        // A reader such as `head` has had enough.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(
                io::stderr(),
                "error: The command ran, but its output could not be written: {cause}."
            );
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

pub fn warning(error: &Error) {
    let _ = writeln!(io::stderr(), "warning: {error}");
}
