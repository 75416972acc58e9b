//! The Linux browser that gives the Windows executable its pages.

use super::Prefix;
use crate::browser;
use crate::trial::LOOPBACK_ONLY;
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result};
use novi_browser::sys::{machine, process, spawn};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A headless browser that keeps its data in `folder` of drive C.
pub fn command(prefix: &Prefix, folder: &str) -> Result<Command> {
    let mut command = prefix.command(browser::ensure()?.path);
    command.args(["--headless", "--no-first-run", "--disable-background-networking"]);
    command.arg(LOOPBACK_ONLY.trim_matches('\''));
    command.arg(format!("--user-data-dir={}", prefix.on_drive_c(folder).display()));
    if machine::is_root() {
        command.arg("--no-sandbox");
    }
    // It takes a Windows path for a relative one.
    command.current_dir(prefix.on_drive_c(""));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

/// A browser with a debug port.
pub struct Chromium {
    process: Child,
    pub url: String,
}

impl Chromium {
    pub fn start(prefix: &Prefix, patience: Duration) -> Result<Self> {
        let mut command = command(prefix, "chromium")?;
        command.arg("--remote-debugging-port=0");
        let process = spawn::in_group(command)
            .map_err(|cause| ErrorKind::Unavailable.error(format!("No browser ran: {cause}.")))?;
        let mut chromium = Self { process, url: String::new() };
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline {
            let written = std::fs::read_to_string(prefix.on_drive_c("chromium/DevToolsActivePort"));
            if let Some((port, _)) = written.unwrap_or_default().split_once('\n') {
                chromium.url = format!("http://127.0.0.1:{port}");
                return Ok(chromium);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        bail!(Unavailable, "The browser opened no debug port.")
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        process::kill_group(self.process.id());
        let _ = self.process.wait();
    }
}
