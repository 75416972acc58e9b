//! A login outlives kills, idle closes and restarts, and the answer says what did not.

use crate::harness::{Response, Sandbox, Server, Shop, Started, assert_holds, wait_until};
use novi_browser::api::wire::{self, Hello, Request, StopWhen};
use novi_browser::store::FileLock;
use novi_browser::sys::process;
use serde_json::{Value, json};
use std::fs;
use std::io::BufReader;
use std::net::TcpListener;
use std::time::Duration;

fn saved_cookies(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_slice(&fs::read(sandbox.home().join("No1/session.json")).unwrap()).unwrap()
}

fn check_survives(kill: impl Fn(u32, u32)) {
    let (shop, sandbox) = Shop::registered();
    sandbox.ok(&["exec", "No1", "-c", "draft = 1"]);
    let (worker, browser) = (sandbox.worker_pid("No1"), sandbox.browser_pid("No1"));
    sandbox.exec(&shop.sign_in());
    kill(worker, browser);

    let answer = sandbox.exec("text('h1')");
    assert!(answer.starts_with("! This session had closed"), "{answer}");
    assert_holds(
        &answer,
        &["Restored: cookies", "/account", "Lost: variables", "Hello, ann", "/account] Account"],
    );
    assert_eq!(shop.login_attempts(), 1);
    sandbox.run(&["exec", "-c", "draft"]).fails(1, "NameError");
    assert!(!sandbox.exec("1").contains("had closed"));
    assert_eq!(process::group_members(browser), Vec::<u32>::new());
    wait_until("the old worker has gone", || process::inspect(worker).is_none());
    // As a kill in the middle of a write leaves them: one long ago, and one that may still have its
    // writer.
    let drafts = ["No1/.0a.tmp", "No1/.0b.tmp"].map(|name| sandbox.home().join(name));
    let [old, _] = drafts.each_ref().map(|path| fs::File::create(path).unwrap());
    old.set_modified(std::time::UNIX_EPOCH).unwrap();
    sandbox.ok(&["close", "No1"]);
    wait_until("no orphan is left", || sandbox.processes().is_empty());
    assert_eq!(
        fs::read_dir(sandbox.path("../tmp")).unwrap().flatten().map(|it| it.path()).next(),
        None
    );
    assert_eq!(drafts.map(|path| path.exists()), [false, true]);
}

#[test]
fn a_login_survives_the_worker_being_killed() {
    check_survives(|worker, _| process::kill(worker));
}

#[test]
fn a_login_survives_the_browser_being_killed() {
    check_survives(|_, browser| process::kill(browser));
}

#[test]
fn a_login_survives_both_being_killed() {
    check_survives(|worker, browser| [browser, worker].into_iter().for_each(process::kill));
}

#[test]
fn a_frozen_orphan_is_ended_before_its_lock_is_cleared() {
    check_survives(|worker, browser| {
        assert!(
            std::process::Command::new("kill")
                .args(["-STOP", &browser.to_string()])
                .status()
                .unwrap()
                .success()
        );
        process::kill(worker);
    });
}

#[test]
fn an_answer_says_so_when_the_browser_died_before_its_cookies_were_saved() {
    let (shop, sandbox) = Shop::registered();
    let script = format!("{}; open('signed-in', 'w'); wait(seconds=100)", shop.sign_in());
    let caller = sandbox.start(&["exec", "No1", "-c", &script]);
    wait_until("the script has signed in", || sandbox.path("signed-in").exists());
    process::kill(sandbox.browser_pid("No1"));
    assert_holds(
        &caller.finish().fails(69, "closed or crashed").stdout,
        &["! The cookies were not saved"],
    );
}

#[test]
fn a_sign_out_survives_a_kill() {
    let (shop, sandbox) = Shop::registered();
    let lasting = shop.clone();
    shop.server.route("/remember-me", move |_| {
        lasting.admit(Response::redirect("/account"), "; Max-Age=86400")
    });
    sandbox.ok(&["goto", &shop.url("/remember-me"), "-p", "No1"]);
    // A clean close puts the cookie in Chrome's own store, where the kill will leave it.
    sandbox.ok(&["restart", "No1"]);
    assert_holds(&sandbox.ok(&["click", "text=Sign out"]), &["/login] Sign in"]);
    // A worker that sees its browser die takes its address away.
    let (worker, browser) = (sandbox.worker_pid("No1"), sandbox.browser_pid("No1"));
    process::kill_group(browser);
    process::kill(worker);
    sandbox.run(&["check", "No1"]).fails(77, "AUTH_EXPIRED");
}

#[test]
fn a_session_cookie_outlives_the_last_tab_and_that_tab_stays_closed() {
    let (shop, sandbox) = Shop::signed_in();
    let form = shop.server.page("/order", "<form method=post><button>Order</button></form>");
    // Chrome records its tabs, and later deletes cookies, a few seconds after the fact.
    sandbox.exec(&format!(
        "goto({form:?}); click('button'); wait(seconds=3); close_tab(); wait(seconds=1)"
    ));
    assert_holds(&sandbox.ok(&["check", "No1"]), &["Shop is READY"]);
    assert_eq!(sandbox.output("wait(seconds=1); len(pages())"), "1");
    assert_eq!(["GET", "POST"].map(|method| shop.server.requests(method, "/order").len()), [1, 1]);
}

#[test]
fn a_call_whose_worker_dies_is_not_sent_again() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let url = server.page("/", "<form method=post action=/order><button>Order</button></form>");
    server.page("/order", "Ordered");
    sandbox.ok(&["goto", &url]);
    let caller = sandbox.start(&["exec", "-c", "click('button'); wait(seconds=100)"]);
    wait_until("the order has arrived", || !server.requests("POST", "/order").is_empty());
    process::kill(sandbox.worker_pid("-"));
    caller.finish().fails(1, "It was not sent again");
    assert_holds(&sandbox.exec("click('button')"), &["Lost: cookies", "/order]"]);
    sandbox.ok(&["restart", "-"]);
    sandbox.exec("text()");
    assert_eq!(server.requests("POST", "/order").len(), 2);
}

#[test]
fn after_an_idle_close_nothing_runs_the_page_comes_back_and_old_refs_are_stale() {
    let (shop, sandbox) = Shop::registered();
    let mut first = sandbox.command(&["exec", "No1", "-c", &format!("{}; snap()", shop.sign_in())]);
    let view = Started::new(first.env("NOVI_BROWSER_IDLE_SECONDS", "1")).finish().ok();
    let sign_out = crate::harness::ref_of(&view, "Sign out");
    wait_until("no process is left", || sandbox.processes().is_empty());
    assert!(!sandbox.home().join("No1/lock.json").exists());

    let clicked = sandbox.run(&["click", &sign_out, "--json"]).stdout;
    let clicked: Value = serde_json::from_str(&clicked).unwrap();
    assert_eq!(
        (&clicked["error"]["kind"], &clicked["partial"]["page"]["title"]),
        (&json!("STALE_REF"), &json!("Account"))
    );
    assert_holds(
        clicked["partial"]["restored"][0].as_str().unwrap(),
        &["/account, loaded afresh", "Lost: variables"],
    );
    assert_ne!(crate::harness::ref_of(&sandbox.ok(&["snap", "--full"]), "Sign out"), sign_out);
    assert_eq!(shop.server.requests("GET", "/logout").len(), 0);
}

#[test]
fn a_session_that_is_left_alone_loses_its_tabs_while_others_go_on() {
    let (sandbox, server) = (Sandbox::new().with("NOVI_BROWSER_IDLE_SECONDS", "2"), Server::new());
    // It keeps the browser open, however long the gaps between the other calls are.
    let _busy = sandbox.start(&[
        "exec",
        "--session",
        "other",
        "-c",
        "open('began', 'w'); wait(seconds=100)",
    ]);
    wait_until("the other session is busy", || sandbox.path("began").exists());
    sandbox.ok(&["goto", &server.page("/", "still here"), "--session", "left"]);
    wait_until("the idle session has gone", || {
        sandbox.exec("wait(seconds=0.2)");
        !sandbox.ok(&["sessions"]).contains("session left")
    });
    assert!(!sandbox.home().join("runs.jsonl").exists(), "the browser itself closed");
    assert_holds(&sandbox.ok(&["text", "--session", "left"]), &["had closed", "still here"]);
}

#[test]
fn a_call_that_goes_elsewhere_does_not_load_the_old_page() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    sandbox.ok(&["goto", &server.page("/old", "old")]);
    sandbox.ok(&["close", "--all"]);
    assert_holds(&sandbox.ok(&["goto", &server.page("/new", "new")]), &["had closed", "/new]"]);
    assert_eq!(server.requests("GET", "/old").len(), 1);
}

#[test]
fn every_kind_of_cookie_comes_back_and_a_bad_one_voids_no_other() {
    let (shop, sandbox) = Shop::registered();
    let kinds = [
        "plain=1",
        "strict=1; SameSite=Strict; HttpOnly",
        "__Host-safe=1; Secure; Path=/",
        "chip=1; Secure; Partitioned; SameSite=None",
    ];
    shop.server.route("/set", move |_| {
        kinds.iter().fold(Response::html("set"), |page, kind| page.header("Set-Cookie", kind))
    });
    sandbox.ok(&["goto", &shop.server.url_on("localhost", "/set"), "-p", "No1"]);
    let before = saved_cookies(&sandbox);
    assert_eq!(
        (before.len(), before.iter().filter(|cookie| cookie["partitionKey"].is_string()).count()),
        (4, 1)
    );
    sandbox.ok(&["close", "No1"]);

    let bad = json!({"name": "bad;name", "value": "\n", "domain": "localhost"});
    fs::write(
        sandbox.home().join("No1/session.json"),
        json!([&before[..2], &[bad], &before[2..]].concat()).to_string(),
    )
    .unwrap();
    fs::remove_dir_all(sandbox.home().join("No1/profile")).unwrap();
    let answer = sandbox.ok(&["goto", &shop.server.url_on("localhost", "/login")]);
    assert_holds(&answer, &["1 of the saved cookies could not be restored", "bad;name"]);
    let request = &shop.server.requests("GET", "/login")[0];
    assert_eq!(
        ["plain", "strict", "__Host-safe", "chip"].map(|name| request.cookie(name)),
        [Some("1"); 4]
    );
    assert_eq!(saved_cookies(&sandbox), before);
}

#[test]
fn a_broken_cookie_file_removes_nothing_and_is_left_as_it_is() {
    let (_shop, sandbox) = Shop::signed_in();
    sandbox.ok(&["close", "No1"]);
    let path = sandbox.home().join("No1/session.json");
    fs::write(&path, "[{\"name\": ").unwrap();
    assert_holds(&sandbox.ok(&["check", "No1"]), &["session.json is broken", "Shop is READY"]);
    sandbox.ok(&["close", "No1"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "[{\"name\": ");
}

#[test]
fn restart_takes_the_current_settings_and_keeps_the_login() {
    let (shop, sandbox) = Shop::signed_in();
    let worker = sandbox.worker_pid("No1");
    let mut restart = sandbox.command(&["restart", "No1"]);
    let arguments = restart
        .get_envs()
        .find(|(name, _)| *name == "NOVI_BROWSER_CHROME_ARGS")
        .unwrap()
        .1
        .unwrap();
    let arguments = format!("{} --user-agent=Changed", arguments.display());
    assert_eq!(
        Started::new(restart.env("NOVI_BROWSER_CHROME_ARGS", arguments)).finish().ok(),
        "Restarted No1 headless.\n"
    );
    assert_ne!(sandbox.worker_pid("No1"), worker);
    assert_holds(&sandbox.ok(&["check", "No1"]), &["Shop is READY"]);
    assert_eq!(
        shop.server.requests("GET", "/account").last().unwrap().header("user-agent"),
        "Changed"
    );
}

#[test]
fn a_profile_keeps_to_the_browser_that_made_it() {
    let (_shop, sandbox) = Shop::registered();
    let state = sandbox.home().join("No1/state.json");
    fs::write(&state, r#"{"browser": {"brand": "shell", "keychain": "mock"}}"#).unwrap();
    sandbox.run(&["exec", "No1", "-c", "1"]).fails(69, "made with shell");
    let program = sandbox.json(&["list"])["browser"].take();
    let sandbox = sandbox.with("NOVI_BROWSER_CHROME", program.as_str().unwrap());
    assert_holds(
        &sandbox.ok(&["exec", "No1", "-c", "1"]),
        &["moved this profile from shell", "may sign it out"],
    );
    assert!(!fs::read_to_string(state).unwrap().contains("shell"));
}

#[test]
fn admission_refuses_a_browser_too_many_and_an_unused_one_makes_room() {
    let (_shop, sandbox) = Shop::registered();
    let sandbox = sandbox.with("NOVI_BROWSER_MAX_WORKERS", "1");
    sandbox.ok(&["restart", "No1"]);
    assert_eq!(sandbox.exec("'the guest got in'"), "the guest got in\n");
    assert!(!sandbox.ok(&["sessions"]).contains("No1"));
    sandbox.run(&["exec", "No1", "-c", "1"]).fails(75, "the limit is 1");
    let sandbox =
        sandbox.with("NOVI_BROWSER_MAX_WORKERS", "4").with("NOVI_BROWSER_MIN_FREE_MB", "99999999");
    sandbox.run(&["exec", "No1", "-c", "1"]).fails(75, "MB are available");
    sandbox.ok(&["close", "-"]);
    sandbox.ok(&["exec", "No1", "-c", "1"]);
}

#[test]
fn a_worker_that_is_too_old_is_replaced_once_it_is_idle() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home().join("-");
    let lock = FileLock::take(&folder.join(".worker.lock"), Duration::ZERO).unwrap();
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = json!({"pid": 0, "port": socket.local_addr().unwrap().port(), "token": "t"});
    fs::write(folder.join("lock.json"), address.to_string()).unwrap();
    let old_worker = std::thread::spawn(move || {
        let mut lock = Some(lock);
        for reply in [json!({"failed": {"kind": "BUSY", "message": "in use"}}), json!("stopped")] {
            let stream = socket.accept().unwrap().0;
            let mut reader = BufReader::new(&stream);
            wire::receive::<Hello>(&mut reader, 1024).unwrap();
            wire::send(&stream, &json!({"protocol": 0, "window": "headless"})).unwrap();
            assert!(matches!(
                wire::receive(&mut reader, 1024).unwrap(),
                Request::Stop(StopWhen::Idle)
            ));
            lock.take_if(|_| reply == "stopped");
            wire::send(&stream, &json!({ "reply": reply })).unwrap();
        }
    });
    sandbox.run(&["exec", "-c", "1"]).fails(73, "in use");
    assert_eq!(sandbox.exec("1"), "1\n");
    old_worker.join().unwrap();
}

#[test]
fn a_cookie_that_a_page_sets_between_commands_is_saved() {
    let (shop, sandbox) = Shop::signed_in();
    let page = shop
        .server
        .page("/late", "<script>setTimeout(() => document.cookie = 'renewed=yes', 4000)</script>");
    sandbox.ok(&["goto", &page, "-p", "No1"]);
    wait_until("the cookie is on disk", || {
        saved_cookies(&sandbox).iter().any(|cookie| cookie["name"] == "renewed")
    });
}

fn signal(name: &str, pid: u32) {
    let sent = std::process::Command::new("kill").args([name, &pid.to_string()]).status();
    assert!(sent.unwrap().success());
}

/// Makes the page's own script run `change` between two calls, and returns once it has.
fn change_between_calls(shop: &Shop, sandbox: &Sandbox, change: &str, before: impl FnOnce()) {
    let (server, gate) = (&shop.server, sandbox.path("go"));
    let _ = fs::remove_file(&gate);
    server.route("/due", move |_| Response::html("").status(if gate.exists() { 200 } else { 202 }));
    let changes = server.requests("GET", "/changed").len();
    let page = format!(
        "<script>const timer = setInterval(async () => {{
           if ((await fetch('/due')).status != 200) return;
           clearInterval(timer); {change}; fetch('/changed');
         }}, 500)</script>"
    );
    sandbox.ok(&["goto", &server.page("/timer", &page), "-p", "No1"]);
    before();
    fs::write(sandbox.path("go"), "").unwrap();
    wait_until("the page has changed", || server.requests("GET", "/changed").len() > changes);
}

#[test]
fn a_renewal_or_a_sign_out_between_calls_outlives_the_worker() {
    let (shop, sandbox) = Shop::signed_in();
    let renewing = shop.clone();
    shop.server.route("/renew", move |_| {
        renewing.expire_sessions();
        renewing.admit(Response::html(""), "")
    });
    // A stopped worker saves nothing, so only Chrome's own store has the change.
    let stop_worker = || signal("-STOP", sandbox.worker_pid("No1"));
    change_between_calls(&shop, &sandbox, "await fetch('/renew')", stop_worker);
    process::kill(sandbox.worker_pid("No1"));
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY"]);
    sandbox.ok(&["cookies", "export", "No1", "all.json"]);
    assert!(!fs::read_to_string(sandbox.path("all.json")).unwrap().contains("novi-browser"));

    change_between_calls(&shop, &sandbox, "await fetch('/renew')", || {});
    signal("-TERM", sandbox.worker_pid("No1"));
    wait_until("no process is left", || sandbox.processes().is_empty());
    assert!(!sandbox.home().join("No1/lock.json").exists());
    assert_holds(&fs::read_to_string(sandbox.home().join("runs.jsonl")).unwrap(), &["signal"]);
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY"]);

    change_between_calls(&shop, &sandbox, "await fetch('/logout')", stop_worker);
    process::kill(sandbox.worker_pid("No1"));
    sandbox.run(&["check", "No1"]).fails(77, "AUTH_EXPIRED");
}

#[test]
fn tokens_that_a_timer_wrote_outlive_the_browser() {
    let (shop, sandbox) = Shop::signed_in();
    let write = "document.cookie = 'token=newer'; localStorage.token = 'newer'";
    change_between_calls(&shop, &sandbox, write, || {});
    // The promise is 3 s. The rest is for a busy machine, and far less than Chrome takes by itself.
    std::thread::sleep(Duration::from_secs(4));
    process::kill_group(sandbox.browser_pid("No1"));
    let show = "<body><script>document.body.append(document.cookie, localStorage.token)</script>";
    let show = shop.server.page("/show", show);
    assert_eq!(sandbox.output(&format!("goto({show:?}); text()")), "token=newernewer");
}
