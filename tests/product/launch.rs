//! Finding and starting the browser, and saying what is wrong when that fails.

use crate::harness::{Response, Sandbox, Server, assert_holds, wait_until};
use novi_browser::sys::files;
use std::fs;

/// A sandbox whose browser is this shell script.
pub fn with_stub(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let stub = sandbox.path("stub-browser");
    // Written by another process: a file that any thread of ours has had open for writing may be
    // busy.
    let mut copy = sandbox.program("sh");
    copy.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$0\" > stub-browser", script]).status().unwrap();
    files::make_executable(&stub).unwrap();
    sandbox.with("NOVI_BROWSER_CHROME", stub)
}

#[test]
fn a_missing_browser_is_named() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_CHROME", "/no/such/chrome");
    sandbox
        .run(&["open"])
        .fails(69, "NOVI_BROWSER_CHROME is \"/no/such/chrome\", which is not a program");
    assert!(sandbox.ok(&["list"]).contains("not a program"));
}

#[test]
fn a_failed_start_quotes_the_browser_and_leaves_nothing() {
    let sandbox =
        with_stub("echo 'chrome: error while loading shared libraries: libnss3.so' >&2; exit 127");
    let error = sandbox.run(&["open"]).fails(69, "libnss3.so").stderr;
    assert!(error.contains("127") && error.contains("Install the library"), "{error}");
    wait_until("the worker has gone", || sandbox.processes().is_empty());
    assert_eq!(sandbox.ok(&["sessions"]), "No browser is running.\n");
}

#[test]
fn a_bad_setting_is_named_with_its_value() {
    for (name, value) in [
        ("ENGINE", "firefox"),
        ("IDLE_SECONDS", "soon"),
        ("MAX_WORKERS", "-1"),
        ("CHROME_ARGS", "'--a"),
    ] {
        let variable = format!("NOVI_BROWSER_{name}");
        Sandbox::new()
            .with(&variable, value)
            .run(&["open"])
            .fails(2, &format!("{variable} is {value:?}"));
    }
}

#[test]
fn the_users_arguments_add_to_ours_and_secrets_stay_behind() {
    let sandbox = with_stub(
        "printf '%s\\n' \"$@\" > \"$HOME/arguments\"; env >> \"$HOME/arguments\"; exit 1",
    )
    .with("NOVI_BROWSER_CHROME_ARGS", "--disable-features=Mine '--lang=ko KR'")
    .with("NOVI_BROWSER_SECRET_BANK", "hunter2");
    sandbox.run(&["open"]).fails(69, "said nothing");
    let seen = fs::read_to_string(sandbox.path("../user/arguments")).unwrap();
    let features: Vec<_> =
        seen.lines().filter(|line| line.starts_with("--disable-features=")).collect();
    assert!(
        matches!(features[..], [one] if one.contains("Translate") && one.ends_with(",Mine")),
        "{seen}"
    );
    assert!(
        seen.contains("\n--lang=ko KR\n")
            && !seen.contains("hunter2")
            && !seen.contains("debugging-port"),
        "{seen}"
    );
}

#[test]
fn closing_leaves_no_process() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok(&["restart", "-"]), "Started - (guest) headless.\n");
    assert!(sandbox.processes().len() > 1);
    assert_eq!(sandbox.ok(&["close", "--all"]), "Stopped the guest's browser.\n");
    wait_until("no process is left", || sandbox.processes().is_empty());
    assert_eq!(sandbox.ok(&["close", "-"]), "The guest's browser is not running.\n");
}

#[test]
fn the_trace_has_calls_and_timings_but_no_typed_text_or_cookie() {
    let server = Server::new();
    server.route("/", |_| {
        Response::html("<input id=a><input id=b><button onclick='console.log(a.value)'>Go</button>")
            .header("Set-Cookie", "id=COOKIEVALUE")
    });
    let sandbox = Sandbox::new().with("NOVI_BROWSER_TRACE", "trace.log");
    let code = format!(
        "goto('{}'); fill('#a', 'FILLED'); type_text('ZQ', '#b'); click('button'); ctx.cookies()",
        server.url("/?key=QUERYVALUE")
    );
    assert_holds(&sandbox.exec(&code), &["COOKIEVALUE"]);
    let trace = std::fs::read_to_string(sandbox.path("trace.log")).unwrap();
    let click = "Input.dispatchMouseEvent type=\"mousePressed\"";
    assert_holds(&trace, &["call", "Page.navigate", "event Page.frameNavigated", click, " ms,"]);
    for private in ["COOKIEVALUE", "FILLED", "\"Z\"", "KeyZ", "QUERYVALUE"] {
        assert!(!trace.contains(private), "{private} is in the trace");
    }
}

#[test]
fn our_code_is_sent_once_for_a_tab_and_not_for_each_page() {
    let server = Server::new();
    server.page("/", "<p>Here");
    let sandbox = Sandbox::new().with("NOVI_BROWSER_TRACE", "trace.log");
    let visit = format!("goto('{}'); page.inner_text('p')", server.url("/"));
    let evaluations = || {
        assert_holds(&sandbox.exec(&visit), &["Here"]);
        let trace = std::fs::read_to_string(sandbox.path("trace.log")).unwrap();
        trace.lines().filter(|it| it.contains(" call ") && it.contains("Runtime.evaluate")).count()
    };
    // One evaluation runs the code, and a second would have to send it.
    let before = evaluations();
    assert_eq!(evaluations(), before + 1);
}

#[test]
fn a_page_is_read_only_for_steps_whose_answer_is_used() {
    let server = Server::new();
    server.page("/", "<input><button onclick=\"this.after('Pressed ')\">Go</button>");
    let sandbox = Sandbox::new().with("NOVI_BROWSER_TRACE", "trace.log");
    let was_read = || std::fs::read_to_string(sandbox.path("trace.log")).unwrap().contains(" walk");
    let steps = format!("goto('{}'); fill('input', 'a'); click('button')", server.url("/"));
    sandbox.exec(&format!("{steps}; wait(text='Pressed'); None"));
    assert!(!was_read());
    assert_holds(&sandbox.exec(&format!("{steps}; print(click('button'))")), &["Pressed Pressed"]);
    assert!(was_read());
}
