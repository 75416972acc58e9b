//! Updates from a signed feed on loopback. The releases are copies of the built binary, written
//! into as `dist` does.

use super::{CLAUDE_GUIDE, serve, user, write_program, zip_of};
use crate::harness::{BINARY, Ran, Sandbox, Server, Shop, Started, assert_holds, wait_until};
use crate::mcp::Piped;
use novi_browser::base::release::{Release, Version};
use novi_browser::setup::feed::{self, Manifest, Signer};
use novi_browser::store::sha256;
use serde_json::json;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

fn signer(digit: &str) -> Signer {
    Signer::new(&digit.repeat(64)).unwrap()
}

/// A program that is only ever asked for its version.
fn stand_in(version: &str) -> Vec<u8> {
    format!("#!/bin/sh\necho novi-browser {version}\n").into()
}

/// Release 1.0.0, installed in a sandbox, and its feed.
struct Installed {
    sandbox: Sandbox,
    feed: Server,
    program: PathBuf,
}

impl Installed {
    fn new(sandbox: Sandbox) -> Self {
        Started::new(sandbox.program("strip").args([BINARY, "-o", "stripped"])).finish().ok();
        let installed =
            Self { feed: Server::new(), program: sandbox.path("bin/novi-browser"), sandbox };
        write_program(&installed.sandbox, &installed.program, installed.release("1.0.0"));
        installed
    }

    fn release(&self, version: &str) -> Vec<u8> {
        let (version, feed) =
            (Version::parse(version).unwrap(), Some(self.feed.url("/latest.json")));
        let mut program = fs::read(self.sandbox.path("stripped")).unwrap();
        Release { version, feed, public_key: signer("1").public_key() }
            .write_into(&mut program)
            .unwrap();
        program
    }

    fn publish(&self, version: &str, program: &[u8]) -> Manifest {
        let (version, archive) =
            (Version::parse(version).unwrap(), zip_of("novi-browser", program));
        let manifest = Manifest {
            version,
            platform: feed::platform(),
            archive: "new.zip".into(),
            sha256: sha256(&archive),
        };
        serve(&self.feed, "/new.zip", archive);
        serve(&self.feed, "/latest.json", signer("1").sign(&manifest));
        manifest
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.program(&self.program);
        command.args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Started::new(&mut self.command(arguments)).finish()
    }

    #[track_caller]
    fn assert_version(&self, version: &str) {
        assert_eq!(self.run(&["--version"]).ok(), format!("novi-browser {version}\n"));
    }
}

fn await_log(sandbox: &Sandbox, words: &str) {
    wait_until(words, || {
        fs::read_to_string(sandbox.home().join("update.log")).is_ok_and(|log| log.contains(words))
    });
}

#[test]
fn the_daily_update_waits_for_the_browser_and_logins_and_a_running_server_outlast_it() {
    let (shop, sandbox) = Shop::registered();
    fs::create_dir(user(&sandbox, ".claude")).unwrap();
    sandbox.ok(&["setup"]);
    let old = Installed::new(sandbox);
    let sandbox = &old.sandbox;
    old.publish("1.1.0", &old.release("1.1.0"));
    let mut server = Piped::spawn(old.command(&["mcp"]).env("NOVI_BROWSER_NO_UPDATE_CHECK", "1"));
    server.ask(crate::mcp::initialize("2025-11-25"));
    assert!(old.feed.requests("GET", "/latest.json").is_empty());

    old.run(&["exec", "No1", "-c", &shop.sign_in()]).ok();
    await_log(sandbox, "1.1.0 will be installed when no browser runs");
    old.run(&["check", "No1"]).ok();
    old.assert_version("1.0.0");
    fs::remove_file(user(sandbox, CLAUDE_GUIDE)).unwrap();
    let mut close = sandbox.command(&["close", "No1"]);
    let early = Started::new(close.env("NOVI_BROWSER_NO_GUIDE_INSTALL", "1")).finish().stderr;
    await_log(sandbox, "was updated");
    old.assert_version("1.1.0");
    assert!(
        fs::read_to_string(user(sandbox, CLAUDE_GUIDE)).unwrap().contains("by novi-browser 1.1.0")
    );
    assert_eq!(
        early + &old.run(&["sessions"]).stderr,
        "novi-browser was updated from 1.0.0 to 1.1.0.\n"
    );
    old.run(&["sessions"]).ok();

    assert_holds(
        &server.ok("open", json!({ "profile": "No1", "url": shop.url("/account") })),
        &["Hello, ann"],
    );
    let worker = fs::metadata(format!("/proc/{}/exe", sandbox.worker_pid("No1"))).unwrap();
    assert_eq!(worker.ino(), old.program.metadata().unwrap().ino());
    assert_eq!((shop.login_attempts(), old.feed.requests("GET", "/latest.json").len()), (1, 1));
}

#[test]
fn a_bad_release_or_a_kill_leaves_the_old_program_working() {
    let old = Installed::new(Sandbox::new());
    let refused = |words| {
        old.run(&["update"]).fails(1, words);
        old.assert_version("1.0.0");
    };
    let manifest = old.publish("2.0.0", &stand_in("2.0.0"));
    for (text, words) in [
        (signer("2").sign(&manifest), "signature"),
        (signer("1").sign(&manifest).replace("2.0.0", "2.0.1"), "signature"),
        (signer("1").sign(&Manifest { sha256: sha256(b""), ..manifest.clone() }), "hash"),
        (
            signer("1").sign(&Manifest { platform: "plan9-mips".into(), ..manifest }),
            "is for \"plan9-mips\"",
        ),
        ("<html>".into(), "not a release manifest"),
    ] {
        serve(&old.feed, "/latest.json", text);
        refused(words);
    }
    for (version, program, words) in [
        ("0.9.0", stand_in("0.9.0"), "downgrade"),
        ("2.0.0", stand_in("0.9.0"), "calls itself 0.9.0"),
        ("2.0.0", b"\x7FELF".to_vec(), "does not run here"),
    ] {
        old.publish(version, &program);
        refused(words);
    }
    let beside = || old.sandbox.path("bin").read_dir().unwrap().count();
    assert_eq!(beside(), 1);
    // Its trial comes between unpacking and the swap.
    old.publish("2.0.0", b"#!/bin/sh\nkill -9 $PPID\n");
    assert_eq!((old.run(&["update"]).code, beside()), (None, 2));
    old.publish("1.0.0", &stand_in("1.0.0"));
    assert_eq!(old.run(&["update"]).ok(), "novi-browser 1.0.0 is the latest release.\n");

    old.publish("2.0.0", &stand_in("2.0.0"));
    Started::new(old.command(&["list"]).env("NOVI_BROWSER_AUTO_UPDATE", "0")).finish().ok();
    await_log(&old.sandbox, "2.0.0 is available");
    old.run(&["list"]).fails(0, "Install it: novi-browser update");
    old.assert_version("1.0.0");
    let mirror = Server::new();
    serve(&mirror, "/files/new.zip", zip_of("novi-browser", &stand_in("2.0.0")));
    let updated = Started::new(
        old.command(&["update"]).env("NOVI_BROWSER_UPDATE_SOURCE", mirror.url("/files/")),
    )
    .finish();
    assert_eq!(updated.ok(), "Updated novi-browser from 1.0.0 to 2.0.0.\n");
    old.assert_version("2.0.0");
    assert_eq!((beside(), mirror.requests("GET", "/files/new.zip").len()), (1, 1));
}

#[test]
fn a_build_from_source_only_announces() {
    let (sandbox, feed) = (Sandbox::new(), Server::new());
    sandbox.ok(&["list"]);
    sandbox.run(&["update"]).fails(1, "cargo install --path .");
    assert!(!sandbox.home().exists(), "with no feed there is no check");
    let version = Version::parse("999.0.0").unwrap();
    let manifest = Manifest {
        version,
        platform: feed::platform(),
        archive: "new.zip".into(),
        sha256: String::new(),
    };
    serve(&feed, "/latest.json", signer("1").sign(&manifest));
    let sandbox = sandbox.with("NOVI_BROWSER_VERSION_URL", feed.url("/latest.json"));
    sandbox.ok(&["list"]);
    await_log(&sandbox, "999.0.0 is available");
    sandbox.run(&["list"]).fails(0, "To rebuild it");
    sandbox.run(&["update"]).fails(1, "The latest release is 999.0.0");
    assert!(feed.requests("GET", "/new.zip").is_empty());
}

#[test]
fn the_release_script_signs_as_the_program_verifies() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/sign-release.sh");
    let run = |sandbox: &Sandbox, arguments: &[&str]| {
        Started::new(sandbox.program("sh").arg(script).args(arguments)).finish()
    };
    let sandbox = Sandbox::new();
    run(&sandbox, &["public"]).fails(2, "64 hex digits");
    let sandbox = sandbox.with("RELEASE_KEY", "c".repeat(64));
    assert_eq!(run(&sandbox, &["public"]).ok().trim_end(), signer("c").public_key());
    run(&sandbox, &["sign", "."]).fails(2, "no unsigned manifest");

    let manifest = Manifest {
        version: Version::own(),
        platform: "macos-x86_64".into(),
        archive: "a.zip".into(),
        sha256: "0".repeat(64),
    };
    let unsigned = sandbox.path("unsigned-macos-x86_64.json");
    fs::write(&unsigned, serde_json::json!(manifest).to_string()).unwrap();
    run(&sandbox, &["sign", "."]).ok();
    let signed = fs::read_to_string(sandbox.path("latest-macos-x86_64.json")).unwrap();
    assert_eq!(signed, signer("c").sign(&manifest));
    assert!(!unsigned.exists());
}
