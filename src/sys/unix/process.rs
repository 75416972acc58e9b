//! Looking at other processes, waiting for them and ending them.

use crate::sys::process::Process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub fn parent_pid() -> u32 {
    std::os::unix::process::parent_id()
}

/// `None` when the process is gone or is a zombie.
#[cfg(target_os = "linux")]
pub fn inspect(pid: u32) -> Option<Process> {
    let stat = Stat::of(pid)?;
    let line = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let arguments =
        String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect();
    Some(Process { pid, parent: stat.parent, started: stat.started, arguments })
}

/// `None` when the process is gone or is a zombie.
#[cfg(not(target_os = "linux"))]
pub fn inspect(pid: u32) -> Option<Process> {
    let mut ps = std::process::Command::new("ps");
    let listed = ps.env("LC_ALL", "C").args([
        "-ww",
        "-o",
        "state=,ppid=,lstart=,command=",
        "-p",
        &pid.to_string(),
    ]);
    let line = String::from_utf8_lossy(&listed.output().ok()?.stdout).into_owned();
    let mut words = line.split_whitespace();
    words.next().filter(|state| !state.starts_with('Z'))?;
    let parent = words.next()?.parse().ok()?;
    let started = words
        .by_ref()
        .take(5)
        .flat_map(str::chars)
        .filter(char::is_ascii_digit)
        .collect::<String>();
    Some(Process {
        pid,
        parent,
        started: started.parse().ok()?,
        arguments: words.map(str::to_owned).collect(),
    })
}

#[cfg(target_os = "linux")]
struct Stat {
    parent: u32,
    group: u32,
    started: u64,
}

#[cfg(target_os = "linux")]
impl Stat {
    fn of(pid: u32) -> Option<Self> {
        let line = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        let line = String::from_utf8_lossy(&line);
        // The name comes first, in parentheses, and may hold anything.
        let fields: Vec<&str> = line.rsplit_once(')')?.1.split_whitespace().collect();
        // A process whose first thread has ended shows as a zombie while the others still run.
        if matches!(*fields.first()?, "Z" | "X") && *fields.get(17)? == "1" {
            return None;
        }
        Some(Self {
            parent: fields.get(1)?.parse().ok()?,
            group: fields.get(2)?.parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
        })
    }
}

/// The live processes of the group that `leader` started.
#[cfg(target_os = "linux")]
pub fn group_members(leader: u32) -> Vec<u32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|pid| Stat::of(*pid).is_some_and(|stat| stat.group == leader)).collect()
}

/// The live processes of the group that `leader` started.
#[cfg(not(target_os = "linux"))]
pub fn group_members(leader: u32) -> Vec<u32> {
    let listed = std::process::Command::new("pgrep").args(["-g", &leader.to_string()]).output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).lines().filter_map(|line| line.parse().ok()).collect()
}

/// Whether the process ended within `patience`. It need not be our child, and it is not reaped.
pub fn wait_until_gone(pid: u32, patience: Duration) -> bool {
    let deadline = Instant::now() + patience;
    await_exit(pid, patience);
    // Only systems without process descriptors get as far as sleeping.
    while inspect(pid).is_some() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

#[cfg(target_os = "linux")]
fn await_exit(pid: u32, patience: Duration) {
    let milliseconds = libc::c_int::try_from(patience.as_millis()).unwrap_or(libc::c_int::MAX);
    // SAFETY: `poll` gets one valid entry, and the descriptor is closed by its only owner.
    unsafe {
        if let Ok(fd @ 0..) = libc::c_int::try_from(libc::syscall(libc::SYS_pidfd_open, pid, 0)) {
            libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, milliseconds);
            libc::close(fd);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn await_exit(pid: u32, patience: Duration) {
    let limit =
        libc::timespec { tv_sec: patience.as_secs() as _, tv_nsec: patience.subsec_nanos().into() };
    // SAFETY: all zeros is a valid event, `kevent` gets one of each, and the queue is closed by its
    // only owner.
    unsafe {
        let mut happened: libc::kevent = std::mem::zeroed();
        let (filter, flags, fflags) = (libc::EVFILT_PROC, libc::EV_ADD, libc::NOTE_EXIT);
        let wanted = libc::kevent { ident: pid as usize, filter, flags, fflags, ..happened };
        if let queue @ 0.. = libc::kqueue() {
            libc::kevent(queue, &wanted, 1, &mut happened, 1, &limit);
            libc::close(queue);
        }
    }
}

/// Asks a browser to quit as its menu would. (On SIGTERM, Chrome drops its newest cookies.)
pub fn ask_to_quit(pid: u32) {
    signal(pid, 1, libc::SIGINT);
}

static IS_ASKED_TO_END: AtomicBool = AtomicBool::new(false);

/// From now on SIGTERM, SIGINT and SIGHUP do not end this process, but show in [`is_asked_to_end`].
pub fn catch_end_signals() {
    extern "C" fn note(_signal: libc::c_int) {
        IS_ASKED_TO_END.store(true, Ordering::Relaxed);
    }
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::signal(signal, note as extern "C" fn(libc::c_int) as libc::sighandler_t) };
    }
}

pub fn is_asked_to_end() -> bool {
    IS_ASKED_TO_END.load(Ordering::Relaxed)
}

/// Only Windows has handles for windows.
pub fn window_of_child(_parent: u32) -> Option<usize> {
    None
}

pub fn kill(pid: u32) {
    signal(pid, 1, libc::SIGKILL);
}

/// Ends every process of the group that `leader` started.
pub fn kill_group(leader: u32) {
    signal(leader, -1, libc::SIGKILL);
}

fn signal(pid: u32, sign: libc::pid_t, signal: libc::c_int) {
    // 0 and -1 would mean our own group, and everybody.
    if let Ok(pid @ 2..) = libc::pid_t::try_from(pid) {
        // SAFETY: `kill` touches no memory.
        unsafe { libc::kill(sign * pid, signal) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Command;

    #[test]
    fn a_process_is_seen_until_its_group_is_killed() {
        let mut sleep = Command::new("sleep");
        sleep.arg("60");
        let mut child = crate::sys::spawn::in_group(sleep).unwrap();
        let pid = child.id();
        assert_eq!(inspect(pid).unwrap().parent, std::process::id());
        assert_eq!(group_members(pid), [pid]);
        assert!(!wait_until_gone(pid, Duration::ZERO));
        kill_group(pid);
        assert!(wait_until_gone(pid, Duration::from_secs(30)));
        assert_eq!(inspect(pid), None);
        child.wait().unwrap();
    }
}
