//! Checks and saved logins.

use crate::harness::shop::{PASSWORD, USER};
use crate::harness::{Response, Sandbox, Shop, assert_holds, wait_until};
use novi_browser::sys::process;
use serde_json::{Value, json};
use std::fs;

fn with_saved_login(password: &str) -> (Shop, Sandbox) {
    let (shop, sandbox) = Shop::registered();
    shop.save_login(&sandbox);
    (shop, sandbox.with("NOVI_BROWSER_SECRET_SHOP", password))
}

fn edit_state(sandbox: &Sandbox, edit: impl FnOnce(&mut Value)) {
    let path = sandbox.home().join("No1/state.json");
    let mut state: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut state["sites"]["Shop"]);
    fs::write(path, state.to_string()).unwrap();
}

#[test]
fn a_check_tells_ready_from_expired_from_unknown() {
    let (shop, sandbox) = Shop::registered();
    assert_holds(
        &sandbox
            .run(&["open", "No1", "--project", "x", "--no-notify"])
            .fails(77, "--headed")
            .stdout,
        &["/login] Sign in"],
    );
    assert_holds(&sandbox.ok(&["list"]), &["No1", "Shop: AUTH_EXPIRED (checked 2"]);
    sandbox.exec(&shop.sign_in());
    assert_eq!(sandbox.json(&["check", "No1"])["login"], json!({"site": "Shop", "auth": "READY"}));
    assert_eq!(sandbox.output("check(), sites()['Shop']['auth']"), "(True, 'READY')");

    sandbox.ok(&["add", "No1", "--site", "Shop", "--signed-in-text", "Hello,  ann"]);
    sandbox.ok(&["check", "No1"]);
    let challenge = Response::html("").status(401).header("WWW-Authenticate", "Basic realm=x");
    for (response, code, words) in [
        (Response::html("Hello, stranger"), 77, "does not show"),
        (
            Response::html("<script>setTimeout(() => location = '/login', 200)</script>Hello, ann"),
            77,
            "holds \"/login\"",
        ),
        (Response::html("Hello, ann").status(401), 77, "401"),
        (challenge, 77, "401"),
        (Response::html("Hello, ann").status(403), 69, "Shop is UNKNOWN"),
        (Response::new("text/plain", "").status(503), 69, "503"),
        (Response::new("text/plain", "").status(204), 69, "gave no page"),
        (Response::redirect("http://nowhere.example/"), 69, "NAME_NOT_RESOLVED"),
    ] {
        shop.server.route("/account", move |_| response.clone());
        sandbox.run(&["check", "No1"]).fails(code, words);
    }
    assert_holds(&sandbox.exec("check()"), &["False", "! Shop is UNKNOWN"]);
}

#[test]
fn a_check_leaves_a_draft_alone() {
    let (shop, sandbox) = Shop::signed_in();
    let editor = shop.server.page("/editor", "<form action=/save><input name=draft></form>");
    sandbox.exec(&format!("goto({editor:?}); fill('input', 'half a thought')"));
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY", "/editor]"]);
    assert_holds(&sandbox.ok(&["sessions"]), &["1 tab"]);
    sandbox.ok(&["press", "Enter"]);
    assert_eq!(shop.server.requests("GET", "/save")[0].field("draft").unwrap(), "half a thought");
}

#[test]
fn exec_checks_its_site_once_for_each_start_and_only_warns() {
    let (shop, sandbox) = Shop::registered();
    let line = ["exec", "--site", "Shop", "-c", "'ran'"];
    assert_holds(&sandbox.ok(&line), &["ran", "! Shop is AUTH_EXPIRED"]);
    assert!(!sandbox.ok(&line).contains("AUTH_EXPIRED"));
    assert_eq!(shop.server.requests("GET", "/account").len(), 1);
    sandbox.ok(&["restart", "No1"]);
    assert_holds(&sandbox.ok(&line), &["! Shop is AUTH_EXPIRED"]);
}

#[test]
fn sessions_that_find_a_site_signed_out_together_sign_in_once() {
    let (shop, sandbox) = with_saved_login(PASSWORD);
    let callers =
        ["a", "b", "c"].map(|session| sandbox.start(&["open", "No1", "--session", session]));
    callers.into_iter().for_each(|caller| assert_holds(&caller.finish().ok(), &["Shop is READY"]));
    assert_holds(&sandbox.ok(&["login", "No1"]), &["Shop is READY"]);
    assert_eq!(shop.login_attempts(), 1);
    shop.expire_sessions();
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY", "its saved login signed it in"]);
    assert_eq!(shop.login_attempts(), 2);
}

#[test]
fn a_two_step_form_is_signed_in_to() {
    let (shop, sandbox) = with_saved_login(PASSWORD);
    let second = shop.clone();
    shop.server.route("/login", move |request| {
        match (request.field("user"), request.field("password")) {
            (None, _) => Response::html(
                "<form method=post><input id=user name=user><button id=go>Next</button></form>",
            ),
            (Some(user), None) => Response::html(&format!(
                "<form method=post><input type=hidden name=user value={user}><input id=password \
             name=password type=password><button id=go>Sign in</button></form>"
            )),
            _ => second.login(request),
        }
    });
    assert_holds(&sandbox.ok(&["login", "No1"]), &["Shop is READY"]);
    assert_eq!(shop.server.requests("POST", "/login")[1].field("user").unwrap(), USER);
}

#[test]
fn a_refused_login_is_kept_and_retried_only_when_asked_after_two_minutes() {
    let (shop, sandbox) = with_saved_login("wrong-one");
    sandbox.run(&["check", "No1"]).fails(77, "Wrong password");
    edit_state(&sandbox, |site| {
        let refusal = &site["auto_login"]["page"];
        assert_holds(refusal["text"].as_str().unwrap(), &["Wrong password"]);
        assert!(fs::read(refusal["shot"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    });
    let sandbox = sandbox.with("NOVI_BROWSER_SECRET_SHOP", PASSWORD);
    sandbox.run(&["login", "No1"]).fails(77, "was not tried");
    edit_state(&sandbox, |site| {
        site["auto_login"]["at"] = (site["auto_login"]["at"].as_f64().unwrap() - 121.0).into()
    });
    sandbox.run(&["check", "No1"]).fails(77, "was not tried");
    assert_eq!(shop.login_attempts(), 1);
    assert_holds(&sandbox.ok(&["login", "No1"]), &["READY"]);
}

#[test]
fn a_login_that_was_cut_short_counts_until_a_check_passes() {
    let (shop, sandbox) = with_saved_login(PASSWORD);
    sandbox.ok(&["exec", "No1", "-c", "1"]);
    let (worker, form) = (sandbox.worker_pid("No1"), shop.clone());
    shop.server.route("/login", move |request| {
        if request.method == "POST" {
            process::kill(worker);
            return Response::html("");
        }
        form.login(request)
    });
    sandbox.run(&["check", "No1"]).fails(1, "ended before it answered");
    wait_until("the worker has gone", || process::inspect(worker).is_none());
    let form = shop.clone();
    shop.server.route("/login", move |request| form.login(request));
    sandbox.run(&["check", "No1"]).fails(77, "was not tried");
    assert_eq!(shop.login_attempts(), 1);

    sandbox.exec(&format!("{}; check()", shop.sign_in()));
    shop.expire_sessions();
    assert_holds(&sandbox.ok(&["check", "No1"]), &["its saved login signed it in"]);
}

#[test]
fn a_missing_secret_or_an_unreachable_page_uses_up_no_attempt() {
    let (shop, sandbox) = Shop::registered();
    shop.save_login(&sandbox);
    sandbox.run(&["login", "No1"]).fails(77, "There is no secret \"shop\"");
    let sandbox = sandbox.with("NOVI_BROWSER_SECRET_SHOP", PASSWORD);
    sandbox.ok(&["add", "No1", "--site", "Shop", "--login-url", "http://nowhere.example/login"]);
    sandbox.run(&["login", "No1"]).fails(77, "NAME_NOT_RESOLVED");
    shop.save_login(&sandbox);
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY"]);
}

#[test]
fn a_saved_login_types_its_password_only_on_the_login_urls_origin() {
    let (shop, sandbox) = with_saved_login(PASSWORD);
    // The site's own origin may take the secret from a script, but it is not where this login was
    // said to be.
    let elsewhere = shop.url("/login");
    shop.server.route("/sso", move |_| Response::redirect(&elsewhere));
    sandbox.ok(&[
        "add",
        "No1",
        "--site",
        "Shop",
        "--login-url",
        &shop.server.url_on("sso.test", "/sso"),
    ]);
    sandbox.run(&["login", "No1"]).fails(77, "The password was not typed");
    assert_eq!(shop.login_attempts(), 0);
}
