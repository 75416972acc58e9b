//! Looking at other processes, waiting for them and ending them.

pub use super::job::{group_members, kill_group};

use super::{checked, owned};
use crate::base::text;
use crate::sys::process::Process;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::null_mut;
use std::time::Duration;
use windows_sys::Wdk::System::Threading::{
    NtQueryInformationProcess, ProcessCommandLineInformation,
};
use windows_sys::Win32::Foundation::{FILETIME, HWND, LPARAM, UNICODE_STRING, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, INFINITE, OpenProcess, PROCESS_ACCESS_RIGHTS,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, TerminateProcess,
    WaitForSingleObject,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    EnumWindows, GetWindowThreadProcessId, IsWindowVisible, PostMessageW, WM_CLOSE,
};
use windows_sys::core::BOOL;

pub(super) fn open(pid: u32, rights: PROCESS_ACCESS_RIGHTS) -> Option<OwnedHandle> {
    // SAFETY: the new handle is ours alone.
    unsafe { owned(OpenProcess(rights, 0, pid)).ok() }
}

pub fn parent_pid() -> u32 {
    parent_of(std::process::id()).unwrap_or(0)
}

fn parent_of(pid: u32) -> Option<u32> {
    let mut entry =
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: the snapshot is ours alone, and `entry` states its own size.
    unsafe {
        let all = owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)).ok()?;
        checked(Process32FirstW(all.as_raw_handle(), &mut entry)).ok()?;
        while entry.th32ProcessID != pid {
            checked(Process32NextW(all.as_raw_handle(), &mut entry)).ok()?;
        }
    }
    Some(entry.th32ParentProcessID)
}

/// `None` when the process is gone.
pub fn inspect(pid: u32) -> Option<Process> {
    let process = open(pid, PROCESS_QUERY_LIMITED_INFORMATION)
        .filter(|_| !wait_until_gone(pid, Duration::ZERO))?;
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the pointers are to live locals.
    checked(unsafe {
        GetProcessTimes(process.as_raw_handle(), &mut created, &mut ended, &mut kernel, &mut user)
    })
    .ok()?;
    let line = command_line(&process).unwrap_or_default();
    Some(Process {
        pid,
        parent: parent_of(pid)?,
        started: u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime),
        arguments: text::split_words(&line)
            .unwrap_or_else(|| line.split_whitespace().map(String::from).collect()),
    })
}

fn command_line(process: &OwnedHandle) -> Option<String> {
    // A header, then at most 32,767 UTF-16 units. Words keep the header aligned.
    let mut buffer = vec![0u64; 8200];
    let (class, size) = (ProcessCommandLineInformation, size_of_val(&buffer[..]) as u32);
    // SAFETY: the size is the buffer's, and after a success the header points into the buffer.
    unsafe {
        if NtQueryInformationProcess(
            process.as_raw_handle(),
            class,
            buffer.as_mut_ptr().cast(),
            size,
            null_mut(),
        ) < 0
        {
            return None;
        }
        let line = buffer.as_ptr().cast::<UNICODE_STRING>().read();
        let units = usize::from(line.Length) / 2;
        (units > 0)
            .then(|| String::from_utf16_lossy(std::slice::from_raw_parts(line.Buffer, units)))
    }
}

/// Whether the process ended within `patience`. It need not be our child.
pub fn wait_until_gone(pid: u32, patience: Duration) -> bool {
    let milliseconds = patience.as_millis().min(u128::from(INFINITE - 1)) as u32;
    // SAFETY: the handle is open.
    open(pid, PROCESS_SYNCHRONIZE)
        .is_none_or(|process| unsafe { WaitForSingleObject(process.as_raw_handle(), milliseconds) } != WAIT_TIMEOUT)
}

/// A process with no console and no window gets no such request: it is ended outright.
pub fn catch_end_signals() {}

pub fn is_asked_to_end() -> bool {
    false
}

/// Asks a browser to quit, by closing its windows as a person would.
pub fn ask_to_quit(pid: u32) {
    unsafe extern "system" fn close_if_owned(window: HWND, pid: LPARAM) -> BOOL {
        let mut owner = 0;
        // SAFETY: these calls take any window handle, also one that has just gone.
        unsafe {
            GetWindowThreadProcessId(window, &mut owner);
            if owner == pid as u32 && IsWindowVisible(window) != 0 {
                PostMessageW(window, WM_CLOSE, 0, 0);
            }
        }
        1
    }
    // SAFETY: the callback takes its argument as a number.
    unsafe { EnumWindows(Some(close_if_owned), pid as LPARAM) };
}

/// The handle of the front window that a child of this process shows.
pub fn window_of_child(parent: u32) -> Option<usize> {
    unsafe extern "system" fn note_if_shown(window: HWND, shown: LPARAM) -> BOOL {
        let mut owner = 0;
        // SAFETY: these calls take any window handle, and `shown` points at the list below, which
        // nothing else uses.
        unsafe {
            GetWindowThreadProcessId(window, &mut owner);
            if IsWindowVisible(window) != 0 {
                (*(shown as *mut Vec<(u32, usize)>)).push((owner, window as usize));
            }
        }
        1
    }
    let mut shown = Vec::<(u32, usize)>::new();
    // SAFETY: the callback runs only during this call.
    unsafe { EnumWindows(Some(note_if_shown), &raw mut shown as LPARAM) };
    shown.into_iter().find(|(owner, _)| parent_of(*owner) == Some(parent)).map(|(_, window)| window)
}

pub fn kill(pid: u32) {
    if let Some(process) = open(pid, PROCESS_TERMINATE) {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(process.as_raw_handle(), 1) };
    }
}
