//! Many callers in one browser: each has its own tabs, and none can hold another up.

use crate::harness::{Response, Sandbox, Server, Shop, assert_holds, wait_until};
use serde_json::Value;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Barrier, RwLock};

fn session_status(sandbox: &Sandbox, session: &str) -> Option<Value> {
    let browsers = sandbox.json(&["sessions"])["browsers"].take();
    let mut sessions =
        browsers.as_array()?.iter().flat_map(|browser| browser["sessions"].as_array()).flatten();
    sessions.find(|listed| listed["session"] == session).cloned()
}

#[test]
fn sixteen_callers_on_a_cold_profile_get_one_worker_and_a_tab_each() {
    let (shop, sandbox) = Shop::registered();
    let sandbox = sandbox.with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "60000");
    shop.server.route("/own", |request| {
        Response::html(&format!("<title>{0}</title>page {0}", request.query))
    });
    let start = |n: usize| {
        let code = format!("mine = {n}; goto({:?})", shop.url(&format!("/own?{n}")));
        sandbox.start(&["exec", "No1", "--session", &format!("s{n}"), "-c", &code])
    };
    for caller in (0..16).map(start).collect::<Vec<_>>() {
        caller.finish().ok();
    }
    for n in 0..16 {
        let answer =
            sandbox.json(&["exec", "--session", &format!("s{n}"), "-c", "f'{mine} {text()}'"]);
        assert_eq!(answer["output"], format!("{n} page {n}"));
    }
    assert_eq!(sandbox.processes().iter().filter(|(_, line)| line.contains("_worker")).count(), 1);
    assert_eq!(
        std::fs::read_to_string(sandbox.home().join("worker.log"))
            .unwrap()
            .matches("started")
            .count(),
        1
    );
    assert_holds(
        &sandbox.ok(&["sessions"]),
        &["No1: running headless, 16 sessions", "session s7: idle", "/own?7"],
    );
}

#[test]
fn sessions_wait_side_by_side() {
    let (sandbox, server) =
        (Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "60000"), Server::new());
    // Neither page is served until both have been asked for.
    let both = Arc::new(Barrier::new(2));
    server.route("/meet", move |_| {
        both.wait();
        Response::html("met")
    });
    let callers = ["a", "b"]
        .map(|session| sandbox.start(&["goto", &server.url("/meet"), "--session", session]));
    callers.into_iter().for_each(|caller| assert_holds(&caller.finish().ok(), &["met"]));
}

#[test]
fn each_guest_session_and_each_isolated_one_has_cookies_of_its_own() {
    let (shop, sandbox) = Shop::signed_in();
    let account = shop.url("/account");
    let title =
        |line: &[&str]| sandbox.json(&[&["goto", &account], line].concat())["page"]["title"].take();
    assert_eq!(title(&["-p", "No1", "--session", "shared"]), "Account");
    assert_eq!(title(&["-p", "No1", "--session", "alone", "--isolated"]), "Sign in");
    sandbox.run(&["check", "No1", "--session", "alone"]).fails(77, "AUTH_EXPIRED");
    assert_holds(&sandbox.ok(&["list"]), &["Shop: UNKNOWN", "session alone", "isolated"]);
    sandbox.run(&["exec", "No1", "--isolated", "-c", "1"]).fails(2, "not isolated");

    let saved = std::fs::read(sandbox.home().join("No1/session.json")).unwrap();
    sandbox.ok(&["exec", "--session", "alone", "-c", &shop.sign_in()]);
    assert_eq!(title(&["--session", "alone"]), "Account");
    sandbox.ok(&["restart", "No1"]);
    assert_eq!(std::fs::read(sandbox.home().join("No1/session.json")).unwrap(), saved);
    assert_eq!(title(&["--session", "alone"]), "Sign in");

    sandbox.ok(&["exec", "-", "--session", "guest 1", "-c", &shop.sign_in()]);
    assert_eq!(title(&["--session", "guest 1"]), "Account");
    assert_eq!(title(&["-p", "-", "--session", "guest 2"]), "Sign in");
    sandbox.ok(&["close", "-"]);
    assert_eq!(title(&["--session", "guest 1"]), "Sign in");
}

#[test]
fn closing_releases_one_session_and_the_last_one_stops_the_browser() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let url = server.page("/", "here");
    for session in ["main", "other"] {
        sandbox.ok(&["exec", "--session", session, "-c", &format!("kept = goto({url:?})")]);
    }
    assert_eq!(sandbox.ok(&["close"]), "Released the session in the guest's browser.\n");
    assert_eq!(session_status(&sandbox, "main"), None);
    assert_eq!(sandbox.json(&["exec", "--session", "other", "-c", "text()"])["output"], "here");
    assert_holds(&sandbox.ok(&["close", "--card", "other"]), &["Released", "Stopped"]);
    wait_until("no process is left", || sandbox.processes().is_empty());
    assert_eq!(sandbox.ok(&["close"]), "The session main has nothing open.\n");
    assert_eq!(sandbox.exec("'a clean start'"), "a clean start\n");
}

const CLICKER: &str = "<button onclick=\"const call = new XMLHttpRequest; call.open('POST', '/hit', false); \
     call.send()\">Hit</button>";

#[test]
fn a_script_acts_no_more_once_it_has_timed_out_or_its_caller_has_gone() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let hits = || server.route("/hit", |_| Response::html("")).requests("POST", "/hit").len();
    sandbox.ok(&["goto", &server.page("/", CLICKER)]);
    let endless = "while True:\n  try: click('button')\n  except BaseException: pass";

    let caller = sandbox.start(&["exec", "-c", endless]);
    wait_until("the script is clicking", || hits() > 1);
    sandbox.run(&["exec", "--timeout", "0.2", "-c", "queued = 1"]).fails(1, "Nothing ran");
    assert_eq!(sandbox.ok(&["exec", "--session", "other", "-c", "'free'"]), "free\n");
    drop(caller);
    // The session takes its next call only when the script has stopped.
    sandbox.run(&["exec", "-c", "queued"]).fails(1, "NameError");
    // A click that was already on its way has landed once the page answers.
    sandbox.exec("text()");
    let after_kill = hits();
    sandbox.exec("wait(seconds=0.3)");
    assert_eq!(hits(), after_kill);

    sandbox.run(&["exec", "--timeout", "1", "-c", endless]).fails(1, "1 s time limit");
    sandbox.exec("text()");
    let after_timeout = hits();
    sandbox.exec("wait(seconds=0.3)");
    assert_eq!(hits(), after_timeout);
}

#[test]
fn a_spinning_page_and_a_spinning_script_hold_up_no_other_session() {
    let (shop, sandbox) = Shop::signed_in();
    let spin = "<button onclick=\"const call = new XMLHttpRequest; call.open('GET', '/spinning', false); \
         call.send(); for (;;);\">Spin</button>";
    shop.server.page("/spin", spin);
    shop.server.page("/spinning", "");
    sandbox.ok(&[
        "goto",
        &shop.server.url_on("spin.test", "/spin"),
        "-p",
        "No1",
        "--session",
        "page",
    ]);
    let page = sandbox.start(&["click", "button", "--session", "page"]);
    let script = sandbox.start(&["exec", "No1", "--session", "script", "-c", "while True: pass"]);
    wait_until("the page spins", || !shop.server.requests("GET", "/spinning").is_empty());
    wait_until("the script spins", || {
        session_status(&sandbox, "script").is_some_and(|status| status["busy"] == true)
    });

    assert_holds(&sandbox.exec("reload(); text()"), &["Hello, ann"]);
    assert_eq!(session_status(&sandbox, "script").unwrap()["busy"], true);
    drop((page, script));
    assert_holds(
        &sandbox.ok(&["goto", &shop.url("/account"), "--session", "page"]),
        &["Hello, ann"],
    );
    assert_holds(&sandbox.ok(&["exec", "--session", "script", "-c", "'alive'"]), &["alive"]);
}

#[test]
fn closing_a_profile_stops_a_running_script_and_tells_its_caller() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let never = Arc::new(RwLock::new(()));
    let (_held, blocked) = (never.write().unwrap(), never.clone());
    server.route("/slow", move |_| {
        blocked.read().map_or(Response::html(""), |_| Response::html("late"))
    });
    let caller =
        sandbox.start(&["exec", "-c", &format!("print('began'); goto({:?})", server.url("/slow"))]);
    wait_until("the page is asked for", || !server.requests("GET", "/slow").is_empty());
    sandbox.ok(&["close", "-"]);
    assert_holds(&caller.finish().fails(1, "its browser closed").stdout, &["began"]);
}

#[test]
fn a_worker_takes_32_sessions() {
    let (_, sandbox) = Shop::registered();
    for n in 0..32 {
        sandbox.ok(&["exec", "No1", "--session", &n.to_string(), "-c", "1"]);
    }
    sandbox.run(&["exec", "No1", "-c", "1"]).fails(73, "32 sessions");
    sandbox.ok(&["close", "No1", "--session", "7"]);
    assert_eq!(sandbox.ok(&["exec", "No1", "-c", "1"]), "1\n");
}

#[test]
fn a_peer_without_the_token_is_dropped_and_a_silent_one_delays_nobody() {
    let sandbox = Sandbox::new();
    sandbox.exec("kept = 1");
    let address: Value =
        serde_json::from_slice(&std::fs::read(sandbox.home().join("-/lock.json")).unwrap())
            .unwrap();
    let connect = || TcpStream::connect(format!("127.0.0.1:{}", address["port"])).unwrap();
    let (silent, slow): (Vec<_>, _) = ((0..20).map(|_| connect()).collect(), connect());
    let mut trickle = slow.try_clone().unwrap();
    std::thread::spawn(move || {
        wait_until("the trickle is cut off", || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            trickle.write_all(b" ").is_err()
        })
    });
    for words in [
        "{\"token\":\"guess\"}\n{\"stop\":\"now\"}\n",
        "{\"token\":\"\"}\n",
        "{\"stop\":\"now\"}\n",
        "GET / HTTP/1.1\r\n\r\n",
        &"x".repeat(5000),
    ] {
        let (mut peer, mut heard) = (connect(), Vec::new());
        peer.write_all(words.as_bytes()).unwrap();
        let _ = peer.read_to_end(&mut heard);
        assert_eq!(heard, b"");
    }
    let (mut flooder, mut heard) = (connect(), String::new());
    writeln!(flooder, "{{\"token\":{}}}", address["token"]).unwrap();
    flooder.write_all(&vec![b' '; 64 << 20]).unwrap();
    flooder.read_to_string(&mut heard).unwrap();
    assert!(heard.contains("longer than 67108864 bytes"), "{heard}");
    assert_eq!(sandbox.exec("kept"), "1\n");
    for mut peer in silent.into_iter().chain([slow]) {
        peer.set_read_timeout(Some(crate::harness::PATIENCE)).unwrap();
        let ending = peer.read(&mut [0]).map_err(|cause| cause.kind());
        assert!(matches!(ending, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{ending:?}");
    }
}

#[test]
fn the_fifty_first_tab_is_refused() {
    let others = std::env::var("NOVI_BROWSER_CHROME_ARGS").unwrap_or_default();
    let arguments = format!("{} {others} --disable-popup-blocking", crate::harness::LOOPBACK_ONLY);
    let sandbox = Sandbox::new().with("NOVI_BROWSER_CHROME_ARGS", arguments);
    sandbox.exec("page.evaluate('() => { for (let n = 0; n < 50; n++) window.open() }')");
    wait_until("the popups have come", || sandbox.output("len(ctx.pages)") == "50");
    sandbox.run(&["new_tab"]).fails(1, "50 tabs open, which is the limit");
}
