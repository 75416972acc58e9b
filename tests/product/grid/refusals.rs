//! Grids that give no browser, played by a small server.

use crate::harness::{Response, Sandbox, Server, assert_holds};
use serde_json::{Value, json};

fn answer(value: &Value) -> Response {
    Response::new("application/json", json!({ "value": value }).to_string())
}

fn list_one_slot(hub: &Server, browser: &str, session: Value) {
    let slot = json!({ "stereotype": { "browserName": browser }, "session": session });
    let status = json!({ "nodes": [{ "availability": "UP", "slots": [slot] }] });
    hub.route("/wd/hub/status", move |_| answer(&status));
}

#[test]
fn a_grid_that_gives_no_browser_says_why_and_shows_no_credentials() {
    let (sandbox, hub) = (Sandbox::new(), Server::new());
    let url = hub.url("/wd/hub").replace("//", "//ann:s3cret@");
    let mut shown = sandbox.ok(&["add", "No1", "--grid", &url]);
    let mut fails = |code, words| shown += &sandbox.run(&["open", "No1"]).fails(code, words).stderr;

    fails(69, "does not answer as a Selenium Grid does");
    assert_eq!(
        hub.requests("GET", "/wd/hub/status")[0].header("authorization"),
        "Basic YW5uOnMzY3JldA=="
    );
    hub.route("/wd/hub/status", |_| Response::html("s3cret").status(401));
    fails(69, "refused the credentials");
    hub.route("/wd/hub/status", |_| answer(&json!({ "nodes": [] })));
    fails(69, "has no chrome: no node is up");
    list_one_slot(&hub, "firefox", Value::Null);
    fails(69, "has no chrome: its nodes have only firefox");

    list_one_slot(&hub, "chrome", Value::Null);
    let refuse_with = |message: &'static str| {
        let error = json!({ "error": "session not created", "message": message });
        hub.route("/wd/hub/session", move |_| answer(&error).status(500));
    };
    refuse_with("Response code 500. Message: no Chrome binary\nfor s3cret \nHost info: x");
    fails(69, "could not start chrome: no Chrome binary for …. Its");
    refuse_with("Could not start a new session. New session request timed out");
    fails(75, "had no browser free");

    // A browser that cannot be driven is given back.
    hub.route("/wd/hub/session", |_| answer(&json!({ "sessionId": "a/b", "capabilities": {} })));
    hub.route("/wd/hub/session/a%2Fb", |_| answer(&Value::Null));
    fails(69, "no DevTools socket");
    assert_eq!(hub.requests("DELETE", "/wd/hub/session/a%2Fb").len(), 1);

    let down = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let url = format!("http://ann:s3cret@{down}");
    shown += &sandbox.run(&["open", "--grid", &url]).fails(69, "Cannot reach the Grid").stderr;
    sandbox.run(&["snap"]).fails(69, "Cannot reach the Grid");
    for bad in ["s3cret:4444", "ws://s3cret", "http://ann:s3cret#1@grid"] {
        shown += &sandbox.run(&["add", "No2", "--grid", bad]).fails(2, "A Grid's address").stderr;
    }
    sandbox.run(&["open", "--provider", "grid"]).fails(2, "needs the Grid's address");
    sandbox.run(&["open", "--provider", "cdp", "--grid", &url]).fails(2, "--grid goes with");
    shown += &(sandbox.ok(&["list", "--json"]) + &sandbox.run(&["doctor"]).stdout);
    for log in ["worker.log", "audit.jsonl"] {
        shown += &std::fs::read_to_string(sandbox.home().join(log)).unwrap_or_default();
    }
    assert!(!shown.contains("s3cret"), "{shown}");
    assert!(!["No1/profile", "-/profile"].iter().any(|it| sandbox.home().join(it).exists()));
}

#[test]
fn a_session_that_is_made_after_we_gave_up_is_ended_by_the_next_call() {
    let hub = Server::new();
    let sandbox = Sandbox::new()
        .with("NOVI_BROWSER_GRID_URL", hub.url("/wd/hub"))
        .with("NOVI_BROWSER_GRID_WAIT_SECONDS", "2")
        .with("NOVI_BROWSER_GRID_CAPABILITIES", r#"{"goog:chromeOptions": {"args": ["--x"]}}"#);
    list_one_slot(&hub, "chrome", json!({ "sessionId": "theirs" }));
    hub.route("/wd/hub/session", |_| {
        loop {
            std::thread::park();
        }
    });
    let refused = sandbox.run(&["open"]).fails(75, "1 of its 1 slots for chrome are taken");
    assert_holds(&refused.stderr, &["Waiting for a browser", "had no browser free"]);

    let asked = &hub.requests("POST", "/wd/hub/session")[0].body;
    assert_holds(asked, &["--headless", "--x"]);
    let asked: Value = serde_json::from_str(asked).unwrap();
    let capabilities = &asked["capabilities"]["alwaysMatch"];
    list_one_slot(&hub, "chrome", json!({ "sessionId": "late", "capabilities": capabilities }));
    sandbox.ok(&["close"]);
    assert_eq!(hub.requests("DELETE", "/wd/hub/session/late").len(), 1);
}
