//! Starting the worker and the browser.

use crate::sys::spawn::DebugPipe;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};

/// Where Chrome's `--remote-debugging-pipe` reads and writes.
const BROWSER_READS: RawFd = 3;
const BROWSER_WRITES: RawFd = 4;

/// Starts a process that is not our child and holds none of our files, so that it outlives us and
/// whoever reads our output does not wait for it. Returns its standard output.
pub fn detached(mut command: Command) -> io::Result<ChildStdout> {
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    // SAFETY: the closure makes only async-signal-safe calls.
    unsafe {
        command.pre_exec(|| {
            if checked(libc::fork())? != 0 {
                libc::_exit(0);
            }
            checked(libc::setsid())?;
            close_on_exec_from(3);
            Ok(())
        });
    }
    let mut go_between = command.spawn()?;
    let output = go_between.stdout.take();
    go_between.wait()?;
    output.ok_or_else(|| io::Error::other("its output was not captured"))
}

/// Starts a process at the head of its own group, which `process::kill_group` ends as a whole.
pub fn in_group(mut command: Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Starts a browser in its own group, joined to us by its debugging pipe.
pub fn with_debug_pipe(mut command: Command) -> io::Result<(Child, DebugPipe)> {
    let (browser_reads, to_browser) = io::pipe()?;
    let (from_browser, browser_writes) = io::pipe()?;
    // Moved out of the way, so that placing one end cannot overwrite the other.
    let (reads, writes) = (above_fixed(browser_reads.into())?, above_fixed(browser_writes.into())?);
    // SAFETY: the closure makes only async-signal-safe calls, on descriptors that it owns.
    unsafe {
        command.pre_exec(move || {
            checked(libc::dup2(reads.as_raw_fd(), BROWSER_READS))?;
            checked(libc::dup2(writes.as_raw_fd(), BROWSER_WRITES))?;
            Ok(())
        });
    }
    // With the fixed numbers taken, the channel that reports a failed exec cannot land on them.
    let _placeholders = io::pipe()?;
    Ok((in_group(command)?, DebugPipe { from_browser, to_browser }))
}

fn above_fixed(descriptor: OwnedFd) -> io::Result<OwnedFd> {
    // SAFETY: the descriptor is open, and nothing else owns the copy.
    unsafe {
        let copy = checked(libc::fcntl(
            descriptor.as_raw_fd(),
            libc::F_DUPFD_CLOEXEC,
            BROWSER_WRITES + 1,
        ))?;
        Ok(OwnedFd::from_raw_fd(copy))
    }
}

fn close_on_exec_from(first: RawFd) {
    #[cfg(target_os = "linux")]
    // SAFETY: this only sets a flag on descriptors.
    if unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) }
        == 0
    {
        return;
    }
    for descriptor in first..1024 {
        // SAFETY: as above; a number that is not open gives a harmless error.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

fn checked(returned: libc::c_int) -> io::Result<libc::c_int> {
    if returned < 0 { Err(io::Error::last_os_error()) } else { Ok(returned) }
}
