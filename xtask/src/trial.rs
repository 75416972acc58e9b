//! The built binary, with a temporary home and a browser that resolves only loopback.

use crate::browser;
use crate::run::{cargo, command, root, step};
use novi_browser::api::settings;
use novi_browser::base::{Result, id};
use std::path::PathBuf;
use std::process::Command;

const LOOPBACK_ONLY: &str = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Debug,
    Release,
}

pub struct Trial {
    binary: PathBuf,
    browser: PathBuf,
    home: PathBuf,
}

impl Trial {
    pub fn new(build: Build) -> Result<Self> {
        let browser = browser::ensure()?.path;
        let (profile, folder) = if build == Build::Release { ("release", "release") } else { ("dev", "debug") };
        step("Building", cargo().args(["build", "--locked", "--bin", "novi-browser", "--profile", profile]))?;
        let target = root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()));
        let home = std::env::temp_dir().join(format!("novi-trial-{}", id::random_hex(4)?));
        Ok(Self { binary: target.join(folder).join("novi-browser"), browser, home })
    }

    pub fn program(&self) -> Command {
        let arguments = format!("{LOOPBACK_ONLY} {}", settings::CHROME_ARGS.text().unwrap_or_default());
        let mut program = command(&self.binary);
        program
            .env("NOVI_BROWSER_HOME", &self.home)
            .env("NOVI_BROWSER_SESSION", "trial")
            .env("NOVI_BROWSER_CHROME", &self.browser)
            .env("NOVI_BROWSER_CHROME_ARGS", arguments);
        program
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        let _ = self.program().args(["close", "--all"]).output();
        let _ = std::fs::remove_dir_all(&self.home);
    }
}

pub fn release_binary() -> Result<PathBuf> {
    Ok(Trial::new(Build::Release)?.binary.clone())
}
