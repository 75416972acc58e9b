//! Which processes a tool has, and what they weigh. Linux only.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Process {
    pub pid: u32,
    parent: u32,
    pub is_browser: bool,
}

impl Process {
    /// Its proportional set size: a shared page counts for its share.
    pub fn mb(&self) -> f64 {
        field(self.pid, "smaps_rollup", "Pss:").unwrap_or(0.0) / 1024.0
    }

    pub fn threads(&self) -> f64 {
        field(self.pid, "status", "Threads:").unwrap_or(0.0)
    }

    /// In user and system mode together, in steps of 10 ms.
    pub fn cpu_ms(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid)).unwrap_or_default();
        let after_name = stat.rsplit(") ").next().unwrap_or_default().split(' ');
        after_name.skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>()
            * 10.0
    }

    pub fn is_our_worker(&self) -> bool {
        let line = fs::read_to_string(format!("/proc/{}/cmdline", self.pid)).unwrap_or_default();
        line.split('\0').nth(1) == Some(novi_browser::worker::COMMAND)
    }

    /// The most that it has had resident.
    pub fn peak_mb(&self) -> f64 {
        field(self.pid, "status", "VmHWM:").unwrap_or(0.0) / 1024.0
    }
}

fn link(pid: u32, name: &str) -> PathBuf {
    fs::read_link(format!("/proc/{pid}/{name}")).unwrap_or_default()
}

fn field(pid: u32, file: &str, name: &str) -> Option<f64> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// The processes whose working folder lies in `home`, which finds detached ones too, and their
/// descendants.
pub fn started_in(home: &Path) -> Vec<Process> {
    let pids = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let describe = |pid| {
        let program = link(pid, "exe").file_name()?.to_string_lossy().into_owned();
        Some(Process {
            pid,
            parent: field(pid, "status", "PPid:")? as u32,
            is_browser: program.starts_with("chrom"),
        })
    };
    let (mut found, mut rest): (Vec<_>, Vec<_>) =
        pids.filter_map(describe).partition(|process| link(process.pid, "cwd").starts_with(home));
    while let Some(at) =
        rest.iter().position(|other| found.iter().any(|known| known.pid == other.parent))
    {
        found.push(rest.swap_remove(at));
    }
    found
}
