//! `cargo xtask replay`: does a task in a real application with refs, saves it as a recipe, and
//! replays it with other values after a restart of browser and server. `drive.py` does the work.

use crate::run::{command, root, step};
use crate::tools;
use crate::trial::Trial;
use novi_browser::bail;
use novi_browser::base::Result;
use std::path::PathBuf;

const APPS: [&str; 3] = ["django", "gitea", "wagtail"];
const GITEA: &str = "1.25.5";

pub fn run(names: &[&str]) -> Result<()> {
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
        let mut create = command("micromamba");
        create.args([
            "create",
            "--quiet",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        step(
            "Gitea from conda-forge",
            create.arg("--prefix").arg(&folder).arg(format!("gitea={GITEA}")),
        )?;
    }
    Ok(folder.join("bin"))
}
