//! What commands read from files and standard input.

use crate::api::limits::SCRIPT_BYTES;
use crate::bail;
use crate::base::{ErrorKind, Result, Secret, text};
use crate::commands::Invocation;
use crate::sys::terminal;
use std::fs::File;
use std::io::{self, IsTerminal, Read};

/// UTF-16 takes up to twice the bytes of the same text in UTF-8, and CRLF twice those of LF.
const MOST_BYTES: u64 = 4 * SCRIPT_BYTES as u64 + 2;

pub fn script(line: &Invocation) -> Result<String> {
    match (line.value("code"), line.value("file")) {
        (Some(_), Some(_)) => Err(line.mistake("takes -c or -f, not both")),
        (Some(code), None) => Ok(code.to_owned()),
        (None, None) if io::stdin().is_terminal() => {
            Err(line.mistake("needs a script: -c CODE, -f FILE or a pipe"))
        }
        (None, None | Some("-")) => read_text(Ok(io::stdin()), "standard input"),
        (None, Some(path)) => read_text(File::open(path), path),
    }
}

pub fn task(line: &Invocation) -> Result<String> {
    match line.required("task")? {
        "-" => read_text(Ok(io::stdin()), "standard input"),
        task => Ok(task.to_owned()),
    }
}

pub fn secret(name: &str) -> Result<Secret> {
    let value = if io::stdin().is_terminal() {
        terminal::read_hidden_line(&format!("Value of {name}: ")).map_err(|cause| {
            ErrorKind::Failed
                .error(format!("Cannot read the terminal: {cause}. Pipe the value in."))
        })?
    } else {
        read_text(Ok(io::stdin()), "standard input")?
    };
    Ok(Secret::new(value.trim_end_matches(['\n', '\r'])))
}

fn read_text(source: io::Result<impl Read>, name: &str) -> Result<String> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        ErrorKind::Usage.error(format!("Cannot read {name}: {cause}."))
    };
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| unreadable(&cause))?;
    if bytes.len() as u64 > MOST_BYTES {
        bail!(Usage, "The text in {name} is longer than the limit of 1 MB.");
    }
    text::decode(&bytes).map_err(|cause| unreadable(&cause))
}
