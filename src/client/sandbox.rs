//! What an agent's sandbox does to a worker.

use crate::base::{ErrorKind, Result};
use crate::store::Home;
use crate::sys::confinement::{self, USE_MCP};
use crate::sys::process;
use crate::worker::{self, Address};
use std::io;
use std::net::{Ipv4Addr, TcpListener};

/// Fails where sockets are forbidden, so that a worker can neither listen nor be reached.
pub fn check_sockets() -> Result<()> {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, 0)) {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            Err(ErrorKind::Unavailable.error(format!(
                "A sandbox forbids listening on 127.0.0.1, where commands reach the browser. \
                 {USE_MCP}"
            )))
        }
        _ => Ok(()),
    }
}

/// What to tell an agent whose browser, started inside the sandbox, will not outlive this command.
pub fn lifetime_warning(home: &Home) -> Option<String> {
    if !confinement::ends_with_command() {
        return None;
    }
    // A worker that runs outside the sandbox is not among the processes that we can see.
    let is_inside = |profile| {
        let holder = Address::of(&profile).and_then(|address| process::inspect(address.pid));
        holder.is_some_and(|it| it.arguments.iter().any(|word| word == worker::COMMAND))
    };
    let is_doomed = super::running(home).ok()?.into_iter().any(is_inside);
    is_doomed.then(|| format!("{SHORT_LIFE} {USE_MCP}"))
}

pub const SHORT_LIFE: &str = "Codex's sandbox ends the browser with each command, so the next \
     command finds no page, refs or variables.";
