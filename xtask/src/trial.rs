//! The built binary, with a temporary home and a browser that resolves only loopback.

use crate::browser;
use crate::run::{cargo, command, step, target_dir};
use novi_browser::api::settings;
use novi_browser::base::{ErrorKind, Result, id};
use novi_browser::sys::machine;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const LOOPBACK_ONLY: &str = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";

pub struct Trial {
    binary: PathBuf,
    browser: PathBuf,
    /// The user's folder, with the data home in it.
    home: PathBuf,
    drops_root: bool,
}

impl Trial {
    pub fn new() -> Result<Self> {
        let browser = browser::ensure()?.path;
        step("Building", cargo().args(["build", "--locked", "--bin", "novi-browser"]))?;
        Self::of(target_dir().join("debug/novi-browser"), browser, false)
    }

    /// An installed binary. Root runs it as `nobody`, who must be able to reach it.
    pub fn as_ordinary_user(binary: PathBuf) -> Result<Self> {
        Self::of(binary, browser::ensure()?.path, machine::is_root())
    }

    fn of(binary: PathBuf, browser: PathBuf, drops_root: bool) -> Result<Self> {
        let home = std::env::temp_dir().join(format!("novi-trial-{}", id::random_hex(4)?));
        Ok(Self { binary, browser, home, drops_root })
    }

    pub fn data_home(&self) -> PathBuf {
        self.home.join("data")
    }

    pub fn program(&self) -> Command {
        let arguments =
            format!("{LOOPBACK_ONLY} {}", settings::CHROME_ARGS.text().unwrap_or_default());
        let mut program =
            command(if self.drops_root { Path::new("setpriv") } else { &self.binary });
        if self.drops_root {
            program.args(["--reuid=65534", "--regid=65534", "--clear-groups"]).arg(&self.binary);
        }
        program
            .current_dir(std::env::temp_dir())
            .env("HOME", &self.home)
            .env("NOVI_BROWSER_HOME", self.data_home())
            .env("NOVI_BROWSER_SESSION", "trial")
            .env("NOVI_BROWSER_CHROME", &self.browser)
            .env("NOVI_BROWSER_CHROME_ARGS", arguments);
        program
    }

    /// What the script printed; as the error, if it failed.
    pub fn exec(&self, code: &str) -> Result<String> {
        let output = self.program().args(["exec", "-c", code]).output();
        let output = output.map_err(|cause| {
            ErrorKind::Failed.error(format!("novi-browser did not run: {cause}."))
        })?;
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(printed) } else { Err(ErrorKind::Failed.error(printed)) }
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        let _ = self.program().args(["close", "--all"]).output();
        let _ = std::fs::remove_dir_all(&self.home);
    }
}
