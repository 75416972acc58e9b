//! Browsers with a window, on a display of their own.

use crate::harness::{Response, Sandbox, Shop, Started, assert_holds, wait_until, with_display};
use novi_browser::sys::process;

/// As a person does, from outside the browser. It takes a quarter of a second.
fn click_the_window(sandbox: &Sandbox) {
    let click = ["mousemove", "700", "500", "click", "1", "sleep", "0.25"];
    Started::new(sandbox.program("xdotool").args(click)).finish().ok();
}

fn browser_line(sandbox: &Sandbox) -> String {
    process::inspect(sandbox.browser_pid("No1")).unwrap().arguments.join(" ")
}

#[test]
fn with_no_display_it_says_so_and_the_headless_browser_stays() {
    let (_shop, sandbox) = Shop::signed_in();
    sandbox.exec("kept = 1");
    for command in ["open", "restart"] {
        sandbox.run(&[command, "No1", "--headed"]).fails(69, "needs a display");
    }
    assert_eq!(sandbox.output("kept"), "1");
}

#[test]
fn a_window_takes_over_from_a_headless_browser_unless_another_session_is_using_it() {
    let (shop, sandbox) = Shop::signed_in();
    let (sandbox, _display) = with_display(sandbox);
    sandbox.ok(&["exec", "No1", "--session", "other", "-c", "1"]);
    sandbox.run(&["open", "No1", "--headed"]).fails(73, "the session \"other\"");
    assert!(browser_line(&sandbox).contains("--headless"));

    sandbox.ok(&["close", "--session", "other"]);
    assert_holds(
        &sandbox.ok(&["open", "No1", "--headed"]),
        &["Restored: cookies", "Shop is READY"],
    );
    assert!(!browser_line(&sandbox).contains("--headless"));
    // A call that asks for no window uses the one that is there.
    let worker = sandbox.worker_pid("No1");
    assert_holds(
        &sandbox.ok(&["goto", &shop.url("/account"), "-p", "No1", "--session", "other"]),
        &["Hello, ann"],
    );
    assert_eq!(sandbox.worker_pid("No1"), worker);
    sandbox.ok(&["close", "No1"]);
    wait_until("no process is left", || sandbox.processes().is_empty());
}

#[test]
fn a_site_that_needs_a_window_gets_one_which_stays_open_on_its_login_page() {
    let (shop, sandbox) = Shop::registered();
    let (sandbox, _display) = with_display(sandbox);
    sandbox.ok(&["add", "No1", "--site", "Shop", "--window"]);
    let answer = sandbox
        .run(&["open", "No1", "--note", "Please sign in"])
        .fails(77, "at the browser's window")
        .stdout;
    assert_holds(&answer, &["Please sign in", "/login] Sign in"]);
    assert_holds(&sandbox.ok(&["sessions"]), &["No1: running with a window", "1 tab", "/login"]);
    assert_eq!(sandbox.output("len(pages())"), "1");

    sandbox.ok(&["goto", &shop.server.page("/draft", "a draft")]);
    sandbox.run(&["open", "No1"]).fails(77, "AUTH_EXPIRED");
    assert_holds(&sandbox.ok(&["sessions"]), &["2 tabs", "/draft", "/login"]);
    sandbox.exec(&shop.sign_in());
    sandbox.ok(&["check", "No1"]);
}

#[test]
fn a_persons_input_keeps_a_window_from_closing_as_idle() {
    let (shop, sandbox) = Shop::registered();
    let (sandbox, _display) = with_display(sandbox.with("NOVI_BROWSER_IDLE_SECONDS", "2"));
    let url =
        shop.server.page("/pad", "<html style=height:100% onpointerdown=\"fetch('/pressed')\">Pad");
    sandbox.ok(&["exec", "No1", "--headed", "-c", &format!("goto({url:?})")]);
    // Together these outlast the idle time three times over.
    wait_until("the person has clicked 25 times", || {
        assert!(
            !sandbox.home().join("runs.jsonl").exists(),
            "the window closed under the person's hands"
        );
        click_the_window(&sandbox);
        shop.server.requests("GET", "/pressed").len() >= 25
    });
    wait_until("the unused window has closed", || sandbox.processes().is_empty());
}

#[test]
fn a_persons_sign_in_is_saved_with_no_command_and_outlives_their_closing_the_window() {
    let (shop, sandbox) = Shop::registered();
    let (sandbox, _display) = with_display(sandbox);
    let person = shop.clone();
    shop.server.route("/enter", move |_| person.admit(Response::html("Welcome"), ""));
    shop.server.page("/login", "<html style=height:100% onclick=\"location = '/enter'\">Sign in");
    sandbox.run(&["open", "No1", "--headed"]).fails(77, "AUTH_EXPIRED");
    let saved = || std::fs::read_to_string(sandbox.home().join("No1/session.json")).unwrap();
    wait_until("the person's sign-in has been saved", || {
        click_the_window(&sandbox);
        saved().contains("sid")
    });
    sandbox.exec("close_tab(); wait(seconds=1)");
    assert_holds(&sandbox.ok(&["check", "No1"]), &["Shop is READY"]);
    process::ask_to_quit(sandbox.browser_pid("No1"));
    wait_until("the browser has quit", || sandbox.processes().is_empty());
    assert_holds(&sandbox.ok(&["check", "No1"]), &["Shop is READY"]);
}

#[test]
fn a_session_cookie_made_in_a_plain_window_survives_and_the_saved_set_does_not_undo_it() {
    let (shop, sandbox) = Shop::signed_in();
    let (sandbox, _display) = with_display(sandbox);
    shop.server.route("/other", |_| Response::html("").header("Set-Cookie", "other=kept"));
    sandbox.ok(&["goto", &shop.url("/other")]);
    shop.expire_sessions();
    // The page plays the person, who signs in as soon as the window shows it.
    let person = shop.clone();
    shop.server.route("/login", move |_| {
        person.admit(Response::html("<script>location.replace('/thanks')</script>"), "")
    });

    shop.server.page("/thanks", "<html style=height:100% onclick=window.close()>Click to close");
    assert_holds(&sandbox.ok(&["open", "No1", "--headed", "--plain"]), &["plain window"]);
    wait_until("the person has signed in", || !shop.server.requests("GET", "/thanks").is_empty());
    assert!(!browser_line(&sandbox).contains("remote-debugging"));
    assert_eq!(shop.server.requests("GET", "/thanks")[0].cookie("other"), Some("kept"));
    shop.server.page("/login", "Sign in");
    sandbox.run(&["exec", "No1", "-c", "1"]).fails(73, "plain window");
    assert_holds(&sandbox.ok(&["list"]), &["open in a plain window"]);

    wait_until("the person has closed the window", || {
        click_the_window(&sandbox);
        sandbox.processes().is_empty()
    });
    assert_holds(&sandbox.ok(&["check", "No1"]), &["Shop is READY"]);
    assert_eq!(shop.server.requests("GET", "/thanks").len(), 1, "the window's tab was reopened");
    process::kill_group(sandbox.browser_pid("No1"));
    assert_holds(&sandbox.ok(&["check", "No1"]), &["Shop is READY"]);

    sandbox.ok(&["open", "No1", "--headed", "--plain"]);
    assert_eq!(sandbox.ok(&["close", "No1"]), "Stopped No1.\n");
    assert_holds(&sandbox.ok(&["check", "No1"]), &["Shop is READY"]);
}
