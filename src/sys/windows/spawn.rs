//! Starting the worker and the browser.

use super::{checked, job, owned};
use crate::sys::spawn::DebugPipe;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Once;
use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
    OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

/// Starts a process that holds none of our handles and is not on our console, so that it outlives
/// us and whoever reads our output does not wait for it. Returns its standard output.
pub fn detached(mut command: Command) -> io::Result<ChildStdout> {
    keep_our_handles();
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    let apart = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // An agent may run us in a job that ends with its call. Not every job lets a process leave.
    let started = command.creation_flags(apart | CREATE_BREAKAWAY_FROM_JOB).spawn();
    let child = started.or_else(|_| command.creation_flags(apart).spawn())?;
    child.stdout.ok_or_else(|| io::Error::other("its output was not captured"))
}

/// What we inherited would pass on to each child. Nothing lists a process's handles, but they are
/// small multiples of 4.
fn keep_our_handles() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        for number in (4..16_384usize).step_by(4) {
            // SAFETY: this only clears a flag; a number that is not open gives a harmless error.
            unsafe { SetHandleInformation(number as HANDLE, HANDLE_FLAG_INHERIT, 0) };
        }
    });
}

/// Starts a process at the head of its own group, which `process::kill_group` ends as a whole.
pub fn in_group(mut command: Command) -> io::Result<Child> {
    // Suspended, so that it starts nothing before it is in the job.
    let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
    job::enclose(&child).and_then(|()| resume(child.id())).inspect_err(|_| drop(child.kill()))?;
    Ok(child)
}

/// Lets the one thread of a new process run.
fn resume(pid: u32) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: both handles are ours alone, and `entry` states its own size.
    unsafe {
        let all = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        checked(Thread32First(all.as_raw_handle(), &mut entry))?;
        while entry.th32OwnerProcessID != pid {
            checked(Thread32Next(all.as_raw_handle(), &mut entry))?;
        }
        let thread = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        checked((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

/// Starts a browser in its own group, joined to us by its debugging pipe.
pub fn with_debug_pipe(mut command: Command) -> io::Result<(Child, DebugPipe)> {
    keep_our_handles();
    let (browser_reads, to_browser) = io::pipe()?;
    let (from_browser, browser_writes) = io::pipe()?;
    let ends = [browser_reads.as_raw_handle(), browser_writes.as_raw_handle()];
    for end in ends {
        // SAFETY: the handle is open.
        checked(unsafe { SetHandleInformation(end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    }
    // An inherited handle keeps its number.
    command.arg(format!("--remote-debugging-io-pipes={},{}", ends[0].addr(), ends[1].addr()));
    Ok((in_group(command)?, DebugPipe { from_browser, to_browser }))
}
