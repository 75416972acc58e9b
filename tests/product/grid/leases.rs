//! A lease's life on a real Grid, and the login that goes out with it.

use super::{SESSION_TIMEOUT, assert_every_slot_is_free, kill_worker, sessions, url};
use crate::harness::{Sandbox, Shop, assert_holds, wait_until};

#[test]
#[ignore = "needs a Grid: cargo xtask grid"]
fn a_login_goes_out_and_comes_back_and_a_killed_worker_leaves_no_slot_taken() {
    let (shop, sandbox) = Shop::signed_in();
    let store = |code: &str| sandbox.exec(&format!("page.evaluate('{code}')"));
    let stored =
        || sandbox.output("page.evaluate('Object.entries(localStorage).sort().join(` `)')");
    store("localStorage.kept = `한 1`; localStorage.dropped = 2");
    let wrong = url().replace("@", "x@");
    sandbox.run(&["open", "--session", "x", "--grid", &wrong]).fails(69, "refused the credentials");
    sandbox.ok(&["add", "No1", "--grid", &url()]);

    // The login was made on this machine.
    let looked = sandbox.exec(&format!("goto({:?}); snap()", shop.url("/account")));
    assert_holds(&looked, &["Hello, ann"]);
    assert_eq!(stored(), "dropped,2 kept,한 1");
    let first = sessions();
    assert_eq!(first.len(), 1);
    let agent = shop.server.requests("GET", "/account").pop().unwrap();
    assert!(!agent.header("user-agent").contains("Headless"));

    // This one is made on the Grid, and outlives its worker.
    shop.expire_sessions();
    sandbox.exec(&shop.sign_in());
    store("delete localStorage.dropped; localStorage.added = 3");
    kill_worker(&sandbox, "No1");
    assert_holds(&sandbox.ok(&["snap"]), &["Restored: cookies", "Hello, ann"]);
    assert_eq!(stored(), "added,3 kept,한 1");
    wait_until("the first browser is given back", || !sessions().contains(&first[0]));

    kill_worker(&sandbox, "No1");
    assert_holds(&sandbox.run(&["doctor"]).stdout, &["leased from a Grid", "--repair"]);
    assert_eq!(sessions().len(), 1);
    sandbox.run(&["doctor", "--repair"]);
    assert_every_slot_is_free(&sandbox);

    sandbox.ok(&["add", "No1", "--provider", "managed"]);
    assert_holds(&sandbox.ok(&["snap"]), &["Hello, ann"]);
    assert_eq!(stored(), "added,3 kept,한 1");
    assert!(!sandbox.home().join("No1/storage.json").exists());
    assert_eq!(shop.login_attempts(), 2);
}

#[test]
#[ignore = "needs a Grid: cargo xtask grid"]
fn a_browser_is_given_back_on_close_on_a_signal_and_when_idle() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_GRID_URL", url());
    let lease = |sandbox: &Sandbox| {
        sandbox.exec("page.evaluate('1')");
        assert_eq!(sessions().len(), 1);
    };
    lease(&sandbox);
    let password = url::Url::parse(&url()).unwrap().password().unwrap().to_owned();
    assert!(!sandbox.processes().iter().any(|(_, line)| line.contains(&password)));
    assert!(!sandbox.ok(&["sessions", "--json"]).contains(&password));
    sandbox.ok(&["close"]);
    assert_every_slot_is_free(&sandbox);

    lease(&sandbox);
    let worker = sandbox.worker_pid("-");
    assert!(sandbox.program("kill").arg(worker.to_string()).status().unwrap().success());
    wait_until("the worker has ended", || sandbox.processes().is_empty());
    assert_every_slot_is_free(&sandbox);

    lease(&sandbox);
    kill_worker(&sandbox, "-");
    assert_holds(&sandbox.ok(&["close"]), &["Gave back 1 leased browser"]);
    assert_every_slot_is_free(&sandbox);

    let sandbox = sandbox.with("NOVI_BROWSER_IDLE_SECONDS", "2");
    lease(&sandbox);
    wait_until("the worker has ended", || sandbox.processes().is_empty());
    assert_every_slot_is_free(&sandbox);
}

#[test]
#[ignore = "needs a Grid: cargo xtask grid"]
fn a_lease_outlasts_the_grids_own_timeout() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_GRID_URL", url());
    sandbox.exec("page.evaluate('window.kept = 7')");
    // A node looks for unused sessions every 30 s.
    std::thread::sleep(SESSION_TIMEOUT + std::time::Duration::from_secs(35));
    assert_eq!(sandbox.output("page.evaluate('kept')"), "7");
    sandbox.ok(&["close"]);
}

#[test]
#[ignore = "needs a Grid: cargo xtask grid"]
fn a_full_grid_is_waited_for_and_then_is_75() {
    let others = Sandbox::new().with("NOVI_BROWSER_GRID_URL", url());
    for profile in ["No1", "No2", "No3", "No4"] {
        others.ok(&["add", profile, "--provider", "grid"]);
        others.run(&["open", profile]).fails(0, "");
    }
    let sandbox = Sandbox::new().with("NOVI_BROWSER_GRID_URL", url());
    let sandbox = sandbox.with("NOVI_BROWSER_GRID_WAIT_SECONDS", "4");
    let refused = sandbox.run(&["open"]).fails(75, "4 of its 4 slots for chrome are taken");
    assert_holds(&refused.stderr, &["Waiting for a browser", "had no browser free"]);

    // The request that was given up must not take the slot that is freed.
    let sandbox = sandbox.with("NOVI_BROWSER_GRID_WAIT_SECONDS", "60");
    let mut waiting = sandbox.start(&["exec", "-c", "page.evaluate('6 * 7')"]);
    let mut first_byte = [0];
    std::io::Read::read_exact(waiting.child().stderr.as_mut().unwrap(), &mut first_byte).unwrap();
    others.ok(&["close", "No1"]);
    assert_holds(&waiting.finish().fails(0, "for a browser").stdout, &["42"]);
    others.ok(&["close", "--all"]);
    sandbox.ok(&["close"]);
    assert_every_slot_is_free(&sandbox);
}
