//! Solves MiniWoB++ tasks through the real binary, and counts the episodes that the pages
//! themselves reward in full.

use crate::replay::{Replay, Share};
use crate::run::{output, root, step};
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

/// The tasks that were asked for, and a session that knows their solvers.
struct Course {
    trial: Trial,
    site: String,
    tasks: Vec<String>,
    seeds: usize,
}

impl Course {
    /// `arguments` are task names, all by default, and `--seeds N`.
    fn new(arguments: &[&str]) -> Result<Self> {
        let (tasks, seeds) = parse(arguments)?;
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
        let tasks = if tasks.is_empty() { known } else { tasks };
        Ok(Self { trial, site, tasks: tasks.into_iter().map(String::from).collect(), seeds })
    }

    fn play(&self, task: &str, seed: usize) -> Result<String> {
        let played = self.trial.exec(&format!("play('{}/miniwob', '{task}', {seed})", self.site));
        played.inspect_err(|failure| eprintln!("--- {task}, seed {seed}\n{failure}"))
    }

    fn save_and_run(&self) -> Result<()> {
        self.trial.exec("save_episode()")?;
        output(self.trial.program().args(["run", "episode"])).map(drop)
    }
}

/// Saves each solution as a recipe, and runs that on the same episode.
pub fn replay(arguments: &[&str]) -> Result<()> {
    let course = Course::new(arguments)?;
    let mut share = Share::default();
    for task in &course.tasks {
        for seed in 0..course.seeds {
            course.play(task, seed)?;
            let name = format!("{task}, seed {seed}");
            let (replay, why) = match course.save_and_run() {
                Err(stop) => (Replay::Stopped, stop.to_string()),
                Ok(()) => match course.trial.exec("check_reward()") {
                    Ok(_) => (Replay::Same, String::new()),
                    Err(loss) => (Replay::Wrong, loss.to_string()),
                },
            };
            if replay != Replay::Same {
                let recipe = output(course.trial.program().args(["recipe", "show", "episode"]));
                eprintln!("--- {name}\n{}\n{why}", recipe.unwrap_or_default());
            }
            share.add(&name, replay);
        }
    }
    share.judge()
}

pub fn run(arguments: &[&str]) -> Result<()> {
    let course = Course::new(arguments)?;
    let Course { tasks, seeds, .. } = &course;
    let mut solved = 0;
    for task in tasks {
        let start = Instant::now();
        let won = (0..*seeds).filter(|seed| course.play(task, *seed).is_ok()).count();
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
