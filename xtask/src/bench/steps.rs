//! The steps of a script, in novi-browser, in Playwright's Python library and in a bare CDP client.

use super::client::Rig;
use super::report::number;
use super::site::Site;
use super::tool::Tool;
use super::work::median;
use crate::run::{output, root};
use crate::tools;
use novi_browser::base::{ErrorKind, Result};

const STEPS: &str = include_str!("steps.py");
/// In the order of `steps.py`, each with the share of Playwright's time that it may take.
const TARGETS: [(&str, f64); 5] = [
    ("Click a button", 0.5),
    ("Click two buttons in turn", 1.0),
    ("Fill a field", 0.6),
    ("Read an element's text", 0.6),
    ("Go to a small page", 0.9),
];

/// Milliseconds for each of the targets.
type Times = [f64; TARGETS.len()];

pub fn measure(rig: &Rig, site: &Site, rounds: usize) -> Result<String> {
    tools::install_python_packages()?;
    let url = format!("{}/steps", site.url);
    let [mut ours, mut playwright, mut floor, mut answered] = [const { Vec::new() }; 4];
    for round in 1..=rounds {
        eprintln!("==> Steps, round {round} of {rounds}");
        ours.push(times_in(&in_ours(rig, &url)?)?);
        playwright.push(times_in(&in_runner(rig, "playwright", &[&url])?)?);
        floor.push(times_in(&in_runner(rig, "floor", &[&url])?)?);
        answered.push(times_in(&in_runner(rig, "answered", &[&url])?)?);
    }
    let mut lines = vec![
        "| Step (ms) | novi-browser | Playwright's library | Bare CDP | … letting the page answer | \
         Target | Reached |"
            .into(),
        format!("|{}", "---|".repeat(7)),
    ];
    for (at, (name, most)) in TARGETS.into_iter().enumerate() {
        let of = |runs: &Vec<Times>| median(runs.iter().map(|times| times[at]).collect());
        let both = [&ours, &playwright].map(|runs| of(runs).unwrap_or_default());
        lines.push(line(name, both, [&floor, &answered].map(of), most));
    }
    let [recipe, steps, checked_steps] = django_task(rig)?;
    lines.push(line("The Django task, as one recipe", [recipe, steps], [None; 2], 1.0));
    lines.push(format!(
        "\nA recipe first checks the login in another tab. With that check Playwright takes {} ms, \
         and the recipe {:.2}× as long.",
        number(checked_steps),
        recipe / checked_steps
    ));
    Ok(lines.join("\n"))
}

fn line(name: &str, [ours, playwright]: [f64; 2], floors: [Option<f64>; 2], most: f64) -> String {
    let cells = [Some(ours), Some(playwright), floors[0], floors[1]];
    let cells = cells.map(|ms| ms.map(number).unwrap_or_default());
    let ratio = ours / playwright;
    let verdict = if ratio <= most { "met" } else { "**missed**" };
    format!("| {name} | {} | {most}× Playwright's | {ratio:.2}× {verdict} |", cells.join(" | "))
}

/// Our milliseconds, Playwright's, and Playwright's with a login check.
fn django_task(rig: &Rig) -> Result<[f64; 3]> {
    eprintln!("==> The Django task");
    let client = rig.start(Tool::Novi)?;
    let mut python = client.program(&tools::dir().join("venv/bin/python"));
    python.arg("-B").arg(root().join("xtask/src/replay/race.py"));
    times_in(&output(python.arg("django").arg(&rig.ours))?)
}

/// Milliseconds from starting Chrome to a first accessibility tree, with a bare CDP client.
pub fn floor_of_start(rig: &Rig, url: &str) -> Result<f64> {
    let printed = in_runner(rig, "start", &[url])?;
    printed.parse().map_err(|_| ErrorKind::Failed.error(format!("No time was printed: {printed}")))
}

/// Milliseconds that a bare CDP client takes to load each page after the first, and to lay it out.
pub fn floor_of_loads(rig: &Rig, urls: &[&str]) -> Result<Vec<f64>> {
    times_in(&in_runner(rig, "load", urls)?)
}

fn in_ours(rig: &Rig, url: &str) -> Result<String> {
    let client = rig.start(Tool::Novi)?;
    output(client.program(&rig.ours).args(["exec", "-c", &format!("url = {url:?}\n{STEPS}")]))
}

fn in_runner(rig: &Rig, runner: &str, urls: &[&str]) -> Result<String> {
    let client = rig.start(Tool::Novi)?;
    let mut python = client.program(&tools::dir().join("venv/bin/python"));
    python.arg("-B").arg(root().join("xtask/src/bench/runners.py"));
    output(python.arg(runner).arg(&rig.launcher).args(urls))
}

fn times_in<T: TryFrom<Vec<f64>>>(printed: &str) -> Result<T> {
    let times = printed
        .lines()
        .find_map(|line| serde_json::from_str::<Vec<f64>>(line).ok()?.try_into().ok());
    times.ok_or_else(|| ErrorKind::Failed.error(format!("No times were printed: {printed}")))
}
