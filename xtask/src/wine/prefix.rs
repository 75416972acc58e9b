//! A temporary Windows installation. Dropping it ends all of its processes.

use super::build;
use crate::run::{command, step};
use novi_browser::base::{Result, id};
use novi_browser::store::{create_dir, file_error};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Prefix {
    root: PathBuf,
}

impl Prefix {
    pub fn new() -> Result<Self> {
        let root = std::env::temp_dir().join(format!("novi-wine-{}", id::random_hex(4)?));
        create_dir(&root.join("prefix"))?;
        let prefix = Self { root };
        // Started apart, so that the server and Wine's services hold no later command's pipes.
        step("wineserver", prefix.silent("wineserver").arg("--persistent"))?;
        step("A new Wine prefix", prefix.silent("wine").args(["wineboot", "--init"]))?;
        let library = prefix.on_drive_c("windows/system32/bcryptprimitives.dll");
        if !library.exists() {
            std::fs::copy(build::libraries().join("bcryptprimitives.dll"), &library)
                .map_err(|cause| file_error("write", &library, &cause))?;
        }
        Ok(prefix)
    }

    pub fn variables(&self) -> [(&'static str, OsString); 4] {
        [
            ("WINEPREFIX", self.root.join("prefix").into()),
            ("WINEDEBUG", "-all".into()),
            // No download of Mono or Gecko, and no entries in the user's menus.
            ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=".into()),
            ("LC_ALL", "C.UTF-8".into()),
        ]
    }

    /// A Linux program, with none of the user's variables or folders.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = command(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", &self.root).envs(self.variables());
        command
    }

    fn silent(&self, program: &str) -> Command {
        let mut command = self.command(program);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// Where Linux has this path of `C:\`.
    pub fn on_drive_c(&self, path: &str) -> PathBuf {
        self.root.join("prefix/drive_c").join(path)
    }
}

impl Drop for Prefix {
    fn drop(&mut self) {
        for flag in ["--kill", "--wait"] {
            let _ = self.silent("wineserver").arg(flag).status();
        }
        let _ = std::fs::remove_dir_all(&self.root);
    }
}
