//! Looking at other processes, waiting for them and ending them.

pub use super::os::process::*;

/// A live process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    /// In the system's own unit. With the pid, it names one process for good.
    pub started: u64,
    pub arguments: Vec<String>,
}
