//! Saves the steps of a case that has just passed, and runs them on a fresh load of its page.

use super::{Bench, Case, state_of};
use std::io::Write;
use std::path::PathBuf;

/// The file to which each outcome is added. `cargo xtask replay widgets` sets it, and counts them.
pub fn outcomes_file() -> Option<PathBuf> {
    std::env::var_os("NOVI_BROWSER_TEST_REPLAYS").map(PathBuf::from)
}

/// Before anything else is done in the page. The case's steps start at the last `goto`.
pub fn save(bench: &Bench) -> Result<(), String> {
    let history = bench.ok(&["history"]);
    let visit = history.lines().rfind(|line| line.contains("  goto(")).unwrap();
    let start = visit.split_whitespace().next().unwrap();
    let saved = bench.run(&["recipe", "save", "case", "--from", start]);
    if saved.code == Some(0) { Ok(()) } else { Err(saved.stderr) }
}

pub fn run(bench: &Bench, case: &Case, saved: Result<(), String>, outcomes: PathBuf) {
    let ran = saved.map(|()| bench.sandbox.run(&["run", "case"]));
    let (outcome, why) = match ran {
        Err(why) => ("stopped", why),
        Ok(ran) if ran.code != Some(0) => ("stopped", ran.stderr),
        Ok(_) => match state_of(bench) {
            state if case.state.as_ref() == Some(&state) => ("replayed", String::new()),
            state => ("wrong", format!("the application holds {state}")),
        },
    };
    if outcome != "replayed" {
        let recipe = bench.run(&["recipe", "show", "case"]).stdout;
        // The test passes, so what `eprintln!` took would not be shown.
        let words = format!("--- {}: {outcome}\n{recipe}{why}\n", case.name);
        std::io::stderr().write_all(words.as_bytes()).unwrap();
    }
    let mut file = std::fs::File::options().append(true).create(true).open(outcomes).unwrap();
    file.write_all(format!("{outcome} {}\n", case.name).as_bytes()).unwrap();
}
