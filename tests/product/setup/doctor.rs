//! `doctor`, before states that are broken on purpose.

use super::{CLAUDE_GUIDE, user, write};
use crate::harness::{Sandbox, Shop, assert_holds, wait_until};
use crate::launch::with_stub;
use novi_browser::sys::process;
use std::fs;
use std::os::unix::fs::PermissionsExt;

#[track_caller]
fn check(sandbox: &Sandbox, flags: &[&str], cause_and_fix: &[&str]) {
    assert_holds(
        &sandbox.run(&[&["doctor"], flags].concat()).fails(1, "problem").stdout,
        cause_and_fix,
    );
}

#[test]
fn a_broken_browser_or_setting_gets_its_cause_and_fix() {
    let with = |name, value| Sandbox::new().with(name, value);
    check(
        &with("NOVI_BROWSER_CHROME", "/gone"),
        &[],
        &["PROBLEM  browser:", "\"/gone\"", "-> Correct it"],
    );
    check(&with("NOVI_BROWSER_HEADED", "1"), &[], &["PROBLEM  display:", "DISPLAY", "-> Unset it"]);
    check(
        &with("NOVI_BROWSER_HOME", "/dev/null/a"),
        &[],
        &["PROBLEM  home:", "a file is in the way", "-> Set"],
    );
    let snap = with_stub("echo Chromium 1.0 # exec /snap/bin/chromium");
    check(&snap, &[], &["PROBLEM  browser: Chromium 1 at", "older than 150", "-> Update it"]);
    let oldest = with_stub("echo Chromium 150.0.1.2");
    assert_holds(&oldest.run(&["doctor"]).stdout, &["ok       browser: Chromium 150 at"]);
    check(&snap, &[], &["Chromium 1 at", "PROBLEM  snap:", "cannot reach", "-> Install"]);
    let home = user(&snap, "novi-browser");
    assert_holds(
        &snap.with("NOVI_BROWSER_HOME", home).run(&["doctor"]).stdout,
        &["ok       snap:", "can reach"],
    );

    let broken = with_stub("echo \"$1\" >> \"$HOME/calls\"; echo 'No usable sandbox!' >&2; exit 1");
    check(&broken, &[], &["PROBLEM  browser:", "does not say its version", "doctor --live"]);
    assert_eq!(
        fs::read_to_string(user(&broken, "calls")).unwrap(),
        "--version\n",
        "nothing else is started"
    );
    check(
        &broken,
        &["--live"],
        &["PROBLEM  live:", "No usable sandbox!", "-> Allow user namespaces"],
    );
}

#[test]
fn permissions_stale_locks_and_guides_are_repaired() {
    let (_shop, sandbox) = Shop::registered();
    fs::create_dir(user(&sandbox, ".claude")).unwrap();
    sandbox.ok(&["setup"]);
    assert_holds(
        &sandbox.ok(&["doctor", "--live"]),
        &["ok       browser:", "None is running", "ok       live:"],
    );
    sandbox.ok(&["restart", "No1"]);
    assert_holds(
        &sandbox.ok(&["doctor", "--repair"]),
        &["ok       workers: No1 is running headless"],
    );

    [sandbox.browser_pid("No1"), sandbox.worker_pid("No1")]
        .into_iter()
        .rev()
        .for_each(process::kill);
    wait_until("no process is left", || sandbox.processes().is_empty());
    fs::remove_file(user(&sandbox, CLAUDE_GUIDE)).unwrap();
    let account = sandbox.home().join("No1/account.json");
    fs::set_permissions(&account, fs::Permissions::from_mode(0o644)).unwrap();
    let fix = "-> Run: novi-browser doctor --repair";
    check(&sandbox, &[], &["account.json", fix, "stale lock", fix, "SKILL.md is missing", fix]);
    assert_holds(
        &sandbox.ok(&["doctor", "--repair"]),
        &["repaired home", "repaired workers", "repaired guides"],
    );
    assert_eq!(account.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(
        user(&sandbox, CLAUDE_GUIDE).exists() && !sandbox.home().join("No1/lock.json").exists()
    );
    let checks = sandbox.json(&["doctor"])["checks"].take();
    assert!(
        checks.as_array().unwrap().iter().all(|it| it["status"] == "ok" || it["status"] == "note"),
        "{checks}"
    );

    let no_browser = crate::harness::Server::new().url("");
    sandbox.ok(&["add", "No1", "--site", "Shop", "--provider", "cdp", "--cdp", &no_browser]);
    assert_holds(&sandbox.ok(&["doctor"]), &["note     providers: No1 uses", "not tried"]);
    check(&sandbox, &["--live"], &["PROBLEM  providers: No1:", "127.0.0.1", "-> "]);

    write(&account, "{");
    check(
        &sandbox,
        &["--repair"],
        &["PROBLEM  home:", "account.json is broken", "-> It was left as it is"],
    );
}
