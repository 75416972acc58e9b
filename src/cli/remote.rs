//! A command that runs on another machine. What it would read here is read here, and travels with
//! it.

use super::{input, print};
use crate::base::Result;
use crate::client::relay::payload::RelayRequest;
use crate::client::relay::{self, Files, Relayed, Remote};
use crate::commands::Invocation;
use crate::ops::Context;
use serde_json::{Map, Value, json};
use std::io::{self, Write};
use std::process::ExitCode;

/// These are about the programs on the caller's own machine.
const STAY_HERE: [&str; 2] = ["install", "completions"];

pub fn destination(line: &Invocation) -> Result<Option<Remote>> {
    let remote = Remote::configured()?;
    Ok(if STAY_HERE.contains(&line.syntax.name) { None } else { remote })
}

pub fn run(remote: &Remote, line: &Invocation, context: &Context) -> Result<ExitCode> {
    let (stdin, read_from): (_, &[&str]) = match (line.syntax.name, line.value("name")) {
        ("exec", _) if line.value("resume").is_none() => {
            (input::script(line)?, &["put", "code", "file"])
        }
        ("secret", Some(name)) if line.value("set|list|remove") == Some("set") => {
            (input::secret(name)?.expose().to_owned(), &["put"])
        }
        ("agent", _) => {
            crate::ops::refuse_nesting()?;
            (input::task(line)?, &["put"])
        }
        _ => (String::new(), &["put"]),
    };
    let (session, files) = (context.session.clone(), relay::parcels(line.values("put"))?);
    let order = RelayRequest { arguments: line.words_without(read_from), stdin, session, files };
    let Relayed { code, stdout, stderr, files } =
        remote.run(&order, &context.folder, &context.cancel)?;
    // The log that counts is the remote machine's.
    context.is_audited.set(true);
    let printed = print::text(&match serde_json::from_str::<Map<String, Value>>(&stdout) {
        _ if files == Files::default() => stdout,
        Ok(mut object) if line.is_on("json") => {
            object.insert("remote_files".into(), json!(files));
            format!("{}\n", Value::from(object))
        }
        _ => files.notices() + &stdout,
    });
    let _ = io::stderr().write_all(stderr.as_bytes());
    Ok(if code == 0 { printed } else { code.into() })
}
