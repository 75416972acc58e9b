//! One-time codes, and calls that end signed out.

use crate::harness::shop::PASSWORD;
use crate::harness::{Request, Response, Sandbox, Server, Shop, assert_holds};
use novi_browser::base::Secret;
use novi_browser::store::Totp;
use novi_browser::sys::clock;

const KEY: &str = "gezd gnbv gy3t qojq gezd gnbv gy3t qojq";
const CODE_FIELD: &str = "<input id=code name=code autocomplete=one-time-code>";

/// As servers do, this takes the code of this period and of the one before.
fn has_code(request: &Request) -> bool {
    let (totp, now) = (Totp::parse(&Secret::new(KEY)).unwrap(), clock::now() as u64);
    let given = request.field("code").unwrap_or_default();
    [now, now - 30].iter().any(|time| totp.code_at(*time).expose() == given)
}

fn with_code_secret() -> (Shop, Sandbox) {
    let (shop, sandbox) = Shop::registered();
    shop.save_login(&sandbox);
    sandbox.run_with_input(&["secret", "set", "code", "--totp"], KEY.as_bytes()).ok();
    sandbox.ok(&["add", "No1", "--site", "Shop", "--code-field", "#code", "--code-secret", "code"]);
    (shop, sandbox.with("NOVI_BROWSER_SECRET_SHOP", PASSWORD))
}

#[test]
fn a_key_types_its_current_code_and_is_never_shown() {
    let (shop, sandbox) = with_code_secret();
    sandbox.run_with_input(&["secret", "set", "code", "--totp"], b"123456").fails(2, "QR code");
    assert_holds(&sandbox.ok(&["secret", "list"]), &["code: one-time codes, in secrets.json"]);
    let form = shop.server.page("/form", &format!("<form action=/sent>{CODE_FIELD}</form>"));
    let answer =
        sandbox.exec(&format!("goto({form:?}); fill('#code', secret('code')); press('Enter')"));
    let sent = &shop.server.requests("GET", "/sent")[0];
    assert!(has_code(sent));
    assert!(!answer.contains(&sent.field("code").unwrap()), "{answer}");

    // Stored again without --totp, it is an ordinary secret.
    sandbox.run_with_input(&["secret", "set", "code"], b"plain").ok();
    sandbox.exec(&format!("goto({form:?}); fill('#code', secret('code')); press('Enter')"));
    assert_eq!(shop.server.requests("GET", "/sent")[1].field("code").unwrap(), "plain");
}

#[test]
fn a_saved_login_gives_its_code_once_wherever_the_site_asks() {
    let (shop, sandbox) = with_code_secret();
    sandbox.run(&["add", "No1", "--site", "Shop", "--code-secret", ""]).fails(2, "both");
    let verifier = shop.clone();
    shop.server.route("/verify", move |request| match has_code(request) {
        true => verifier.admit(Response::redirect("/account"), ""),
        false => Response::html("Wrong code"),
    });
    let login = "<input id=user name=user><input id=password name=password type=password>";
    let form = |action: &str, fields: &str| {
        format!("<form method=post action={action}>{fields}<button id=go>Go</button></form>")
    };
    // It stays on show after it has sent the code by itself.
    let sends_itself = "<script>code.oninput = () => code.value.length == 6 && fetch('/verify', \
                        {method: 'POST', body: new URLSearchParams({code: code.value})})</script>";
    for (sent_before, (first, second)) in [
        (form("/second", login), form("/verify", CODE_FIELD)),
        (form("/second", login), form("/verify", CODE_FIELD) + sends_itself),
        (form("/verify", &format!("{login}{CODE_FIELD}")), String::new()),
    ]
    .into_iter()
    .enumerate()
    {
        shop.expire_sessions();
        shop.server.page("/login", &first);
        shop.server.page("/second", &second);
        assert_holds(&sandbox.ok(&["check", "No1"]), &["its saved login signed it in"]);
        assert_eq!(shop.server.requests("POST", "/verify").len(), sent_before + 1);
    }

    // A site that trusts the device asks for no code.
    let (trusting, sandbox) = with_code_secret();
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY"]);
    assert_eq!(trusting.login_attempts(), 1);
}

#[test]
fn a_call_that_ends_signed_out_says_so_and_fails_with_77() {
    let (shop, sandbox) = Shop::signed_in();
    let notice = "! This is the page that Shop shows when signed out.";
    shop.expire_sessions();
    assert_holds(&sandbox.exec("reload()"), &[notice, "open No1 --site \"Shop\""]);
    assert!(!sandbox.exec("fill('#user', 'ann')").contains(notice));
    let failed = sandbox.run(&["exec", "-c", "wait(text='Hello', timeout=0.2)"]).fails(77, "Hello");
    assert_holds(&(failed.stdout + &failed.stderr), &[notice]);
    sandbox.run(&["exec", "-c", "1 +"]).fails(1, "invalid syntax");

    let other = Server::new();
    let elsewhere = other.page("/login", "<h1>Another site</h1>");
    assert!(!sandbox.exec(&format!("goto({elsewhere:?})")).contains(notice));
    shop.server.route("/account", move |_| Response::redirect(&elsewhere));
    assert_holds(&sandbox.exec(&format!("goto({:?})", shop.url("/account"))), &[notice]);
}
