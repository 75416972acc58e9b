//! Windows.
#![allow(unsafe_code)]

pub mod files;
mod job;
pub mod keyring;
pub mod machine;
pub mod memory;
pub mod process;
pub mod spawn;
pub mod terminal;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

fn checked(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Takes what a call that opens something returned. Some fail with null, and others with -1.
///
/// # Safety
/// Nothing else may own the handle.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
