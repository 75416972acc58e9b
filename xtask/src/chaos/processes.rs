//! The processes of one temporary home. Workers and browsers all have its path on their command
//! line.

use std::path::Path;
use std::process::Command;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Worker,
    Browser,
    Renderer,
    /// Any other part of a browser.
    Helper,
}

pub struct Process {
    pub pid: u32,
    pub resident_kb: u64,
    pub command: String,
}

impl Process {
    pub fn role(&self) -> Role {
        let has = |word: &str| self.command.contains(word);
        match () {
            () if has(&format!(" {} ", novi_browser::worker::COMMAND)) => Role::Worker,
            () if has("--type=renderer") => Role::Renderer,
            () if has("--remote-debugging-pipe") && !has("--type=") => Role::Browser,
            () => Role::Helper,
        }
    }

    /// A worker names its profile in JSON, and a browser in a path.
    pub fn serves(&self, profile: &str) -> bool {
        [format!("\"{profile}\""), format!("/{profile}/")]
            .iter()
            .any(|mark| self.command.contains(mark))
    }
}

pub fn of_home(home: &Path) -> Vec<Process> {
    let listed = Command::new("ps")
        .args(["-A", "-ww", "-o", "pid=,rss=,command="])
        .output()
        .expect("ps runs")
        .stdout;
    let parse = |line: &str| {
        let (pid, rest) = line.trim_start().split_once(' ')?;
        let (resident, command) = rest.trim_start().split_once(' ')?;
        Some(Process {
            pid: pid.parse().ok()?,
            resident_kb: resident.parse().ok()?,
            command: command.into(),
        })
    };
    let home = home.to_string_lossy();
    String::from_utf8_lossy(&listed)
        .lines()
        .filter(|line| line.contains(&*home))
        .filter_map(parse)
        .collect()
}

pub fn worker_kb(home: &Path, profile: &str) -> Option<u64> {
    Some(
        of_home(home)
            .into_iter()
            .find(|it| it.role() == Role::Worker && it.serves(profile))?
            .resident_kb,
    )
}
