//! What every product test needs: a home of its own, a server, and a way to wait.

mod outside;
mod sandbox;
mod server;
pub mod shop;

pub use outside::{Gateway, Outside, PROVIDER_VARIABLE};
pub use sandbox::{BINARY, LOOPBACK_ONLY, Ran, Sandbox, Started};
pub use server::{Request, Response, Server};
pub use shop::Shop;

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

/// The text must hold each of the parts, in this order.
#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("{part:?} is missing or out of order in:\n{text}"))
            .1;
    }
}

/// A path among the tools that `cargo xtask test` installs, such as `venv/bin/python`.
#[track_caller]
pub fn tool(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools").join(path);
    assert!(path.exists(), "{} is missing: run `cargo xtask tools`", path.display());
    path
}

/// The ref that follows the last `label` in a view.
#[track_caller]
pub fn ref_of(view: &str, label: &str) -> String {
    let found =
        view.rsplit_once(label).and_then(|(_, rest)| rest.split_once("[ref=")?.1.split_once(']'));
    found.unwrap_or_else(|| panic!("no ref follows {label:?} in:\n{view}")).0.to_owned()
}

/// Runs a script from `tests/product/fixtures` with the Python that has Django and Playwright.
pub fn python(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> Started {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/fixtures").join(script);
    Started::new(
        sandbox
            .program(tool("venv/bin/python"))
            .arg(script)
            .args(arguments)
            .stderr(std::process::Stdio::inherit()),
    )
}

/// With a screen of its own, whose pixels are in the file `Xvfb_screen0`. It lasts as long as the
/// process.
pub fn with_display(sandbox: Sandbox) -> (Sandbox, Started) {
    let flags =
        ["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-fbdir", "."];
    let mut display = Started::new(sandbox.program("Xvfb").args(flags));
    (sandbox.with("DISPLAY", format!(":{}", display.first_line())), display)
}

/// Writes `NAME.pem` and `NAME.key` for `localhost`, signed by nobody else.
pub fn make_certificate(sandbox: &Sandbox, name: &str) {
    let make = format!(
        "req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.pem -subj /CN=localhost \
         -days 1 -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE"
    );
    assert!(sandbox.program("openssl").args(make.split(' ')).output().unwrap().status.success());
}
