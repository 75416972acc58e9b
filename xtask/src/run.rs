//! Running other programs from the top of the repository.

use novi_browser::bail;
use novi_browser::base::Result;
use novi_browser::sys::machine;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

pub fn target_dir() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root()).stdin(Stdio::null());
    // No novi-browser that a chore starts may write to the developer's own agent folders, or update
    // itself.
    command.env("NOVI_BROWSER_NO_GUIDE_INSTALL", "1").env("NOVI_BROWSER_NO_UPDATE_CHECK", "1");
    command
}

pub fn cargo() -> Command {
    cargo_at(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

pub fn cargo_at(program: impl AsRef<OsStr>) -> Command {
    let mut cargo = command(program);
    cargo.env_remove("CARGO");
    // `cargo run` sets these for xtask. Build scripts watch them, and would rebuild their crates at
    // every turn.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
        cargo.env_remove(name);
    }
    cargo
}

/// Runs a command under a heading, and fails if it does.
pub fn step(title: &str, command: &mut Command) -> Result<()> {
    eprintln!("==> {title}");
    let start = Instant::now();
    match command.status() {
        Ok(status) if status.success() => {
            eprintln!("    done in {:.1} s", start.elapsed().as_secs_f64())
        }
        Ok(status) => bail!(Failed, "{title} failed ({status})."),
        Err(cause) => {
            bail!(Unavailable, "{title} needs {}: {cause}.", command.get_program().display())
        }
    }
    Ok(())
}

/// What a command that must succeed prints, trimmed.
pub fn output(command: &mut Command) -> Result<String> {
    match command.output() {
        Ok(ran) if ran.status.success() => Ok(String::from_utf8_lossy(&ran.stdout).trim().into()),
        Ok(ran) => {
            bail!(Failed, "{command:?} failed: {}", String::from_utf8_lossy(&ran.stderr).trim())
        }
        Err(cause) => {
            bail!(Unavailable, "Cannot run {}: {cause}.", command.get_program().display())
        }
    }
}

pub fn succeeds(command: &mut Command) -> bool {
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

pub fn on_path(program: &str) -> bool {
    machine::find_program(program).is_some()
}
