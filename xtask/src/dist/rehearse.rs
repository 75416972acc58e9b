//! Installs the program in each way that a user may, and runs the main job with it outside the
//! checkout.

use crate::demo;
use crate::run::{cargo, command, root, step, target_dir};
use crate::trial::Trial;
use novi_browser::bail;
use novi_browser::base::release::Version;
use novi_browser::base::{Result, id};
use novi_browser::store::file_error;
use std::path::{Path, PathBuf};

type Way = fn(&Path) -> Result<PathBuf>;
const WAYS: [(&str, Way); 3] =
    [("archive", from_archive), ("git", from_git), ("package", from_package)];

/// With no way named, all of them.
pub fn rehearse(only: Option<&str>) -> Result<()> {
    let ways: Vec<_> =
        WAYS.iter().filter(|(name, _)| only.is_none_or(|only| only == *name)).collect();
    if ways.is_empty() {
        bail!(Usage, "The ways to install are archive, git and package.");
    }
    for (name, install) in ways {
        let folder = std::env::temp_dir().join(format!("novi-{name}-{}", id::random_hex(4)?));
        std::fs::create_dir(&folder).map_err(|cause| file_error("create", &folder, &cause))?;
        let outcome = install(&folder).and_then(Trial::as_ordinary_user).and_then(|trial| {
            step("doctor", trial.program().args(["doctor", "--live"]))?;
            demo::main_job(trial)
        });
        let _ = std::fs::remove_dir_all(&folder);
        outcome?;
    }
    Ok(())
}

fn from_archive(folder: &Path) -> Result<PathBuf> {
    let archive = super::archive_path();
    if !archive.exists() {
        bail!(Usage, "There is no {}. Run `cargo xtask dist` first.", archive.display());
    }
    step("Unpacking", command("unzip").arg("-q").arg(archive).arg("-d").arg(folder))?;
    Ok(folder.join("novi-browser"))
}

/// Of what is committed.
fn from_git(folder: &Path) -> Result<PathBuf> {
    cargo_install(folder, &["--git", &format!("file://{}", root().display()), "novi-browser"])
}

fn from_package(folder: &Path) -> Result<PathBuf> {
    step("cargo package", cargo().args(["package", "--locked", "--no-verify", "--allow-dirty"]))?;
    let name = format!("novi-browser-{}", Version::own());
    let package = target_dir().join(format!("package/{name}.crate"));
    step("Unpacking", command("tar").arg("-xzf").arg(package).arg("-C").arg(folder))?;
    cargo_install(folder, &["--path", &folder.join(name).to_string_lossy()])
}

/// Unoptimised, and in our own target folder, where the dependencies have been compiled already.
fn cargo_install(folder: &Path, source: &[&str]) -> Result<PathBuf> {
    let mut install = cargo();
    install.args(["install", "--debug", "--locked"]).args(source).arg("--root").arg(folder);
    step("cargo install", install.arg("--target-dir").arg(target_dir()))?;
    Ok(folder.join("bin/novi-browser"))
}
