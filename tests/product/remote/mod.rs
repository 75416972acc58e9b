//! Other hands and other machines: the live view, the share hook, the SSH relay and delegation.

mod agent;
mod line;
mod person;
mod relay;
mod sshd;
mod view;
mod view_afar;
mod view_controls;
mod view_done;
mod view_turns;

use crate::harness::Sandbox;
use std::fs;

/// Puts a shell script of this name first on the sandbox's `PATH`.
fn with_program(sandbox: Sandbox, name: &str, script: &str) -> Sandbox {
    let folder = sandbox.path("../bin");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("draft"), format!("#!/bin/sh\n{script}\n")).unwrap();
    // A file that this process wrote may still be open in another test's child, and could then not
    // be run.
    let installed =
        sandbox.program("install").args([folder.join("draft"), folder.join(name)]).status();
    assert!(installed.unwrap().success());
    sandbox.with("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
}
