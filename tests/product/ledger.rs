//! Nothing irreversible happens twice.

use crate::harness::{BINARY, Response, Sandbox, Shop, Started, assert_holds, wait_until};
use novi_browser::sys::machine;
use std::fs;
use std::sync::{Arc, RwLock};

const EDITOR: &str = "<form method=post action=/publish><button id=send>Publish</button><button id=off \
     disabled>Off</button></form>";

fn publishing(shop: &Shop) -> String {
    format!(
        "goto({:?}); commit('#send', 'post-1', 'Publish the greeting')",
        shop.server.page("/editor", EDITOR)
    )
}

fn posts(shop: &Shop) -> usize {
    shop.server.requests("POST", "/publish").len()
}

#[test]
fn fingerprints_are_pythons() {
    let code = "fingerprint('No1', '  Hello   WORLD\\n', '2026-01-05'), fingerprint('shop-a', '가을  신상', \
         42, True, None, 1.0)";
    assert_eq!(Sandbox::new().output(code), "('efe56699ad251c85', 'e3da0f1ecbd62c24')");
}

#[test]
fn an_open_key_blocks_a_failed_one_is_free_and_a_done_one_is_final() {
    let sandbox = Sandbox::new();
    sandbox.exec("intent('k', 'Send the invoice')");
    sandbox.run(&["exec", "-c", "intent('k')"]).fails(1, "UNKNOWN_OUTCOME");
    assert_holds(&sandbox.ok(&["list"]), &["open intent k", "Send the invoice"]);
    sandbox.exec("failed('k', 'rejected'); intent('k'); done('k', 'https://shop.test/1')");
    sandbox.run(&["exec", "-c", "intent('k')"]).fails(1, "ALREADY_DONE");
    sandbox
        .run(&["resolve", "-", "--key", "k", "--state", "failed"])
        .fails(1, "cannot become failed");
    assert_holds(
        &sandbox.ok(&["ledger", "-"]),
        &["k  done", "Send the invoice", "https://shop.test/1"],
    );
}

#[test]
fn an_intent_needs_a_check_that_passed_lately() {
    let (shop, sandbox) = Shop::signed_in();
    let checks = || shop.server.requests("GET", "/account").len();
    let before = checks();
    sandbox.exec("intent('a'); intent('b')");
    assert_eq!(checks(), before + 1);

    shop.expire_sessions();
    let state = sandbox.home().join("No1/state.json");
    fs::write(
        &state,
        r#"{"sites": {"Shop": {"auth": "READY", "checked_at": "2020-01-05 09:12:00"}}}"#,
    )
    .unwrap();
    sandbox.run(&["exec", "-c", &publishing(&shop)]).fails(77, "No intent was recorded");
    assert_eq!((posts(&shop), sandbox.ok(&["ledger", "No1"]).contains("post-1")), (0, false));
}

#[test]
fn commit_frees_its_key_only_when_nothing_was_sent() {
    let (shop, sandbox) = Shop::signed_in();
    sandbox.ok(&["goto", &shop.server.page("/editor", EDITOR)]);
    for target in ["#off", "e9999"] {
        sandbox
            .run(&["exec", "-c", &format!("commit('{target}', 'post-1')")])
            .fails(1, "the key is free again");
    }
    shop.server.page("/publish", "Published");
    assert_holds(&sandbox.exec(&publishing(&shop)), &["Published"]);
    assert_holds(&sandbox.ok(&["ledger", "No1"]), &["post-1  intent"]);
    assert_eq!(posts(&shop), 1);
}

#[test]
fn a_caller_killed_in_the_middle_of_commit_leaves_its_key_blocked() {
    let (shop, sandbox) = Shop::signed_in();
    let gate = Arc::new(RwLock::new(()));
    let (closed, waiting) = (gate.write().unwrap(), gate.clone());
    shop.server.route("/publish", move |_| {
        waiting.read().map_or(Response::html(""), |_| Response::html("Published"))
    });
    let caller = sandbox.start(&["exec", "-c", &publishing(&shop)]);
    wait_until("the post has arrived", || posts(&shop) == 1);
    drop(caller);
    wait_until("the script has stopped", || !sandbox.ok(&["sessions"]).contains("busy"));
    drop(closed);

    sandbox.run(&["exec", "-c", &publishing(&shop)]).fails(1, "UNKNOWN_OUTCOME");
    sandbox.ok(&["restart", "No1"]);
    sandbox.run(&["exec", "-c", &publishing(&shop)]).fails(1, "UNKNOWN_OUTCOME");
    sandbox.ok(&[
        "resolve",
        "No1",
        "--key",
        "post-1",
        "--state",
        "done",
        "--url",
        "https://shop.test/1",
    ]);
    sandbox.run(&["exec", "-c", &publishing(&shop)]).fails(1, "ALREADY_DONE");
    assert_eq!(posts(&shop), 1);
}

#[test]
fn of_sixteen_callers_racing_on_one_key_one_posts() {
    let (shop, sandbox) = Shop::registered();
    // Sixteen tabs at once can outlast the usual limits on a small machine.
    let sandbox = sandbox
        .with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "60000")
        .with("NOVI_BROWSER_ACTION_TIMEOUT_MS", "60000");
    sandbox.ok(&["exec", "No1", "-c", &shop.sign_in()]);
    shop.server.page("/publish", "Published");
    sandbox.ok(&["check", "No1"]);
    let editor = shop.server.page("/editor", EDITOR);
    let everyone = |code: &str| {
        let start =
            |n: u32| sandbox.start(&["exec", "No1", "--session", &n.to_string(), "-c", code]);
        (0..16).map(start).collect::<Vec<_>>().into_iter().map(Started::finish)
    };
    everyone(&format!("goto({editor:?})")).for_each(|ran| drop(ran.ok()));
    let (won, lost): (Vec<_>, Vec<_>) =
        everyone("commit('#send', 'post-1')").partition(|ran| ran.code == Some(0));
    assert_eq!((won.len(), posts(&shop)), (1, 1));
    lost.into_iter().for_each(|ran| drop(ran.fails(1, "UNKNOWN_OUTCOME")));

    sandbox.ok(&["resolve", "No1", "--key", "post-1", "--state", "failed"]);
    sandbox.exec(&publishing(&shop));
    assert_eq!(posts(&shop), 2);
}

/// `launcher` starts the worker; `block` then keeps it from writing, and `unblock` undoes that.
fn check_refused_write(launcher: &[&str], block: &str, unblock: &str) {
    let (shop, sandbox) = Shop::registered();
    shop.server.page("/publish", "Published");
    let sign_in = format!("{}; intent('earlier')", shop.sign_in());
    let mut start = sandbox.program("env");
    Started::new(start.args(launcher).args([BINARY, "exec", "No1", "-c", &sign_in])).finish().ok();
    let shell = |line: &str| {
        let mut shell = sandbox.program("sh");
        Started::new(shell.args(["-c", line]).env("WORKER", sandbox.worker_pid("No1").to_string()))
            .finish()
            .ok();
    };
    let kept = || {
        ["ledger.jsonl", "account.json", "session.json", "state.json"]
            .map(|name| fs::read(sandbox.home().join("No1").join(name)).unwrap())
    };
    let before = kept();

    shell(block);
    let refused = sandbox.run(&["exec", "-c", &publishing(&shop)]);
    shell(unblock);
    refused.fails(1, "ledger.jsonl");
    assert_eq!((posts(&shop), kept()), (0, before));
    sandbox.run(&["exec", "-c", "intent('earlier')"]).fails(1, "UNKNOWN_OUTCOME");
    sandbox.exec(&publishing(&shop));
    assert_eq!(posts(&shop), 1);
}

/// A limit on file size cuts the line short part-way, as a disk that fills up does.
#[test]
fn a_full_disk_refuses_the_intent_and_damages_nothing() {
    let room = "$(( $(wc -c < \"$NOVI_BROWSER_HOME/No1/ledger.jsonl\") + 20 ))";
    let limit = |bytes: &str| format!("prlimit --pid $WORKER --fsize={bytes}:");
    check_refused_write(&["--ignore-signal=XFSZ"], &limit(room), &limit("unlimited"));
}

#[test]
fn a_read_only_home_refuses_the_intent_and_damages_nothing() {
    // Root writes anywhere unless it gives that power up.
    let launcher: &[&str] =
        if machine::is_root() { &["setpriv", "--bounding-set=-dac_override"] } else { &[] };
    let change = |mode: &str| {
        format!("find \"$NOVI_BROWSER_HOME\" -name profile -prune -o -exec chmod {mode} {{}} +")
    };
    check_refused_write(launcher, &change("u-w"), &change("u+w"));
}
