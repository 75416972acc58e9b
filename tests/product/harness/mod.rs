//! What every product test needs: a home of its own, a server, and a way to wait.

mod sandbox;
mod server;

pub use sandbox::{BINARY, Ran, Sandbox, Started};
pub use server::{Request, Response, Server};

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Long enough for the slowest machine. A test that passes never waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A path among the tools that `cargo xtask test` installs, such as `venv/bin/python`.
#[track_caller]
pub fn tool(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools").join(path);
    assert!(path.exists(), "{} is missing: run `cargo xtask tools`", path.display());
    path
}
