//! Solves MiniWoB++ tasks through the real binary, and counts the episodes that the pages
//! themselves reward in full.

use crate::run::{root, step};
use crate::serve::{self, Response};
use crate::tools;
use crate::trial::Trial;
use novi_browser::bail;
use novi_browser::base::{Result, text};
use std::path::PathBuf;
use std::time::Instant;

const VERSION: &str = "1.1.0";
const DEFAULT_SEEDS: usize = 10;
const TARGET_PERCENT: usize = 99;
const EPISODE: &str = include_str!("episode.py");
const SOLVERS: &str = include_str!("solvers.py");

/// `arguments` are task names, all by default, and `--seeds N`.
pub fn run(arguments: &[&str]) -> Result<()> {
    let (mut tasks, seeds) = parse(arguments)?;
    let pages = install()?;
    let site = serve::start(move |request| Response::file(&pages, &request.path))?;
    let trial = Trial::new()?;
    let loaded = trial.exec(&format!("{EPISODE}\n{SOLVERS}\nprint(*SOLVERS)"))?;
    let known: Vec<&str> = loaded.lines().next().unwrap_or_default().split(' ').collect();
    if let Some(unknown) = tasks.iter().find(|task| !known.contains(task)) {
        bail!(
            Usage,
            "There is no solver for {:?}. The tasks are: {}.",
            text::clip(unknown, 40),
            known.join(" ")
        );
    }
    if tasks.is_empty() {
        tasks = known;
    }
    let mut solved = 0;
    for task in &tasks {
        let start = Instant::now();
        let play = |seed: &usize| {
            let played = trial.exec(&format!("play('{site}/miniwob', '{task}', {seed})"));
            played.inspect_err(|failure| eprintln!("--- {task}, seed {seed}\n{failure}")).is_ok()
        };
        let won = (0..seeds).filter(play).count();
        println!("{task:<26} {won:>3} of {seeds}  {:>5.1} s", start.elapsed().as_secs_f64());
        solved += won;
    }
    let all = tasks.len() * seeds;
    println!(
        "{solved} of {all} episodes in {} tasks: {:.1}%",
        tasks.len(),
        100.0 * solved as f64 / all as f64
    );
    if 100 * solved < TARGET_PERCENT * all {
        bail!(Failed, "That is below the target of {TARGET_PERCENT}%.");
    }
    Ok(())
}

fn parse<'a>(arguments: &[&'a str]) -> Result<(Vec<&'a str>, usize)> {
    let Some(at) = arguments.iter().position(|word| *word == "--seeds") else {
        return Ok((arguments.to_vec(), DEFAULT_SEEDS));
    };
    match arguments.get(at + 1).and_then(|count| count.parse().ok()) {
        Some(seeds @ 1..) => Ok(([&arguments[..at], &arguments[at + 2..]].concat(), seeds)),
        _ => bail!(Usage, "--seeds takes a whole number above 0."),
    }
}

/// Only the pages are needed, so the package's dependencies are left out.
fn install() -> Result<PathBuf> {
    let folder = root().join(format!("target/miniwob-{VERSION}"));
    let pages = folder.join("miniwob/html");
    if !pages.exists() {
        tools::install_python_packages()?;
        let mut pip = tools::python();
        pip.args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--no-deps",
            "--target",
        ]);
        step("Installing MiniWoB++", pip.arg(&folder).arg(format!("miniwob=={VERSION}")))?;
    }
    Ok(pages)
}
