//! `recipe` and `run`, and the `--arg` of any script.

use super::print::Printer;
use super::{input, script, text};
use crate::base::Result;
use crate::commands::Invocation;
use crate::ops::{self, Batch, Context, Recording, Scope, Tally};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

/// Back to the line's start, and erase it.
const ERASE_LINE: &str = "\r\x1b[K";

pub fn arguments(line: &Invocation) -> Result<Vec<(String, String)>> {
    let mut arguments: Vec<(String, String)> = Vec::new();
    // A helper's command may have a parameter of this name.
    for word in line.values("arg").filter(|_| line.syntax.helper.is_none()) {
        let Some((name, value)) = word.split_once('=').filter(|(name, _)| !name.is_empty()) else {
            return Err(line.mistake(&format!("needs NAME=VALUE after --arg, not {word:?}")));
        };
        if arguments.iter().any(|(given, _)| given == name) {
            return Err(line.mistake(&format!("was given --arg {name} twice")));
        }
        arguments.push((name.into(), value.into()));
    }
    Ok(arguments)
}

pub fn recipe(
    line: &Invocation,
    context: &Context,
    scope: &Scope,
    out: Printer,
) -> Result<ExitCode> {
    Ok(match (line.required("save|list|show|remove")?, line.value("name")) {
        ("save", Some(name)) => {
            let recording = Recording {
                start: whole_number(line, "from")?,
                end: whole_number(line, "to")?,
                about: text(line, "about"),
                code: line.value("file").map(|_| input::script(line)).transpose()?,
            };
            out.report(&ops::save_recipe(context, scope, name, recording)?)
        }
        ("list", None) => out.report(&ops::list_recipes(context)?),
        ("show", Some(name)) => out.report(&ops::show_recipe(context, name)?),
        ("remove", Some(name)) => out.report(&ops::remove_recipe(context, name)?),
        _ => return Err(line.mistake("takes save NAME, list, show NAME or remove NAME")),
    })
}

pub fn run(line: &Invocation, context: &Context, scope: &Scope, out: Printer) -> Result<ExitCode> {
    let (recipe, from) = (line.required("recipe")?, whole_number(line, "from")?);
    let Some(file) = line.value("each") else {
        let for_rows = ["jobs", "out", "encoding", "round"];
        if let Some(flag) = for_rows.iter().find(|flag| line.value(flag).is_some()) {
            return Err(line.mistake(&format!("takes --{flag} only with --each FILE")));
        }
        return Ok(script::report(ops::run_recipe(context, scope, recipe, from)?, out));
    };
    if from.is_some() {
        return Err(line.mistake("takes --from or --each, not both"));
    }
    let show = |text: &dyn std::fmt::Display| {
        if io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "{ERASE_LINE}{text}");
        }
    };
    let batch = Batch {
        recipe,
        file,
        encoding: line.value("encoding"),
        jobs: whole_number(line, "jobs")?.map_or(1, |jobs| jobs as usize),
        out: line.value("out"),
        round: line.value("round"),
        on_progress: &|tally: &Tally| show(tally),
    };
    let report = ops::run_batch(context, scope, &batch);
    show(&"");
    Ok(out.report(&report?))
}

fn whole_number(line: &Invocation, name: &str) -> Result<Option<u32>> {
    let read = |word: &str| {
        word.parse().ok().filter(|number| *number > 0).ok_or_else(|| {
            line.mistake(&format!("needs a whole number from 1 after --{name}, not {word:?}"))
        })
    };
    line.value(name).map(read).transpose()
}
