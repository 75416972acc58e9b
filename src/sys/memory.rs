//! How much memory the machine has, and how much a process uses.

pub use super::os::memory::*;

pub(super) const MB: u64 = 1024 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Memory {
    pub total_mb: u64,
    pub available_mb: u64,
}
