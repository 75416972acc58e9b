//! Memory, as macOS's kernel gives it.

use crate::sys::memory::{MB, Memory};
use std::ffi::CStr;

/// What is available is the share that `memory_pressure` calls free.
pub fn measure() -> Option<Memory> {
    let total_mb = number(c"hw.memsize")? / MB;
    Some(Memory { total_mb, available_mb: total_mb * number(c"kern.memorystatus_level")? / 100 })
}

/// A process's footprint, as Activity Monitor shows it.
pub fn used_mb(pid: u32) -> Option<f64> {
    // SAFETY: all zeros is a valid record, and it is of the version that is asked for.
    unsafe {
        let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
        let outcome = libc::proc_pid_rusage(
            pid.try_into().ok()?,
            libc::RUSAGE_INFO_V0,
            (&raw mut usage).cast(),
        );
        (outcome == 0).then(|| usage.ri_phys_footprint as f64 / MB as f64)
    }
}

/// A 32-bit value fills the low half, because every Mac is little-endian.
fn number(name: &CStr) -> Option<u64> {
    let (mut value, mut size) = (0u64, size_of::<u64>());
    // SAFETY: the name ends in a zero, and `size` is that of `value`.
    let outcome = unsafe {
        libc::sysctlbyname(
            name.as_ptr(),
            (&raw mut value).cast(),
            &mut size,
            std::ptr::null_mut(),
            0,
        )
    };
    (outcome == 0).then_some(value)
}
