//! `cargo xtask replay`: does a task in a real application with refs, saves it as a recipe, and
//! replays it with other values after a restart of browser and server. `drive.py` does the work.
//! `widgets` and `miniwob` replay many small tasks instead, each on a fresh load of its page.

mod share;

pub use share::{Replay, Share};

use crate::packages;
use crate::run::{cargo, command, root, step, target_dir};
use crate::trial::Trial;
use crate::{browser, miniwob, tools};
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result};
use std::path::PathBuf;

const APPS: [&str; 3] = ["django", "gitea", "wagtail"];
const GITEA: &str = "1.25.5";

pub fn run(names: &[&str]) -> Result<()> {
    match names {
        ["widgets", filters @ ..] => widgets(filters),
        ["miniwob", arguments @ ..] => miniwob::replay(arguments),
        _ => applications(names),
    }
}

/// The page tests of the component libraries do the replaying. `libraries` are all by default.
fn widgets(libraries: &[&str]) -> Result<()> {
    let browser = browser::ensure()?;
    tools::install()?;
    let outcomes = target_dir().join("replays.txt");
    let unusable = |cause| ErrorKind::Failed.error(format!("{}: {cause}.", outcomes.display()));
    std::fs::write(&outcomes, "").map_err(unusable)?;
    let mut tests = cargo();
    tests.args(["test", "--locked", "--test", "product", "--"]);
    let libraries = if libraries.is_empty() { &[""] } else { libraries };
    tests.args(libraries.iter().map(|library| format!("page::libraries::{library}")));
    tests.env("NOVI_BROWSER_CHROME", &browser.path).env("NOVI_BROWSER_TEST_REPLAYS", &outcomes);
    step("Cases on component libraries", &mut tests)?;
    let mut share = Share::default();
    for line in std::fs::read_to_string(&outcomes).map_err(unusable)?.lines() {
        match line.split_once(' ').unwrap_or_default() {
            ("replayed", name) => share.add(name, Replay::Same),
            ("stopped", name) => share.add(name, Replay::Stopped),
            (_, name) => share.add(name, Replay::Wrong),
        }
    }
    share.judge()
}

fn applications(names: &[&str]) -> Result<()> {
    if let Some(unknown) = names.iter().find(|name| !APPS.contains(name)) {
        bail!(Usage, "There is no application {unknown}. Name any of: {}.", APPS.join(", "));
    }
    let python = tools::install_wagtail()?;
    for app in if names.is_empty() { &APPS } else { names } {
        let trial = Trial::new()?;
        let (program, mut driver) = (trial.program(), command(&python));
        driver.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
        driver.arg("-B").arg(root().join("xtask/src/replay/drive.py"));
        driver.arg(app).arg(program.get_program());
        if *app == "gitea" {
            driver.env("GITEA_BIN", install_gitea()?);
        }
        step(app, &mut driver)?;
    }
    Ok(())
}

/// Gives the folder of its program, and of the git that it needs.
fn install_gitea() -> Result<PathBuf> {
    let folder = tools::dir().join(format!("gitea-{GITEA}"));
    if !folder.join("bin/gitea").exists() {
        packages::from_conda_forge(&folder, &[format!("gitea={GITEA}")])?;
    }
    Ok(folder.join("bin"))
}
