//! Memory, as Windows gives it.

use super::{checked, process};
use crate::sys::memory::{MB, Memory};
use std::os::windows::io::AsRawHandle;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::PROCESS_QUERY_LIMITED_INFORMATION;

pub fn measure() -> Option<Memory> {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: `status` states its own size.
    checked(unsafe { GlobalMemoryStatusEx(&mut status) }).ok()?;
    Some(Memory { total_mb: status.ullTotalPhys / MB, available_mb: status.ullAvailPhys / MB })
}

/// The memory that a process shares with no other.
pub fn used_mb(pid: u32) -> Option<f64> {
    let process = process::open(pid, PROCESS_QUERY_LIMITED_INFORMATION)?;
    let (mut counters, size) =
        (PROCESS_MEMORY_COUNTERS::default(), size_of::<PROCESS_MEMORY_COUNTERS>() as u32);
    // SAFETY: the handle is open, and the size is that of `counters`.
    checked(unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) })
        .ok()?;
    Some(counters.PagefileUsage as f64 / MB as f64)
}
