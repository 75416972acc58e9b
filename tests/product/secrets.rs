//! A secret reaches the fields of its own sites, and nothing else.

use crate::harness::shop::PASSWORD;
use crate::harness::{Response, Sandbox, Shop, Started, assert_holds};
use std::fs;

/// Tells the server each value that the field takes.
const SPY: &str = "<input oninput=\"const call = new XMLHttpRequest; call.open('POST', '/typed', false); \
     call.send(value)\">";

fn typed(shop: &Shop) -> Option<String> {
    shop.server.requests("POST", "/typed").pop().map(|request| request.body)
}

fn with_secret() -> (Shop, Sandbox) {
    let (shop, sandbox) = Shop::registered();
    shop.server.page("/spy", SPY);
    shop.server.page("/typed", "");
    (shop, sandbox.with("NOVI_BROWSER_SECRET_SHOP", PASSWORD).with("NOVI_BROWSER_PROFILE", "No1"))
}

#[test]
fn a_secret_is_opaque_to_scripts() {
    let (_shop, sandbox) = with_secret();
    assert_eq!(
        sandbox.output("s = secret('shop'); f'{s} {s!r} {[s]}'"),
        "<secret shop> <secret shop> [<secret shop>]"
    );
    for misuse in ["s[0]", "len(s)", "s + ''", "import json; json.dumps(s)"] {
        sandbox.run(&["exec", "-c", misuse]).fails(1, "TypeError");
    }
    sandbox.run(&["exec", "-c", "goto(s)"]).fails(2, "not a secret");
    sandbox.run(&["exec", "-c", "secret('other')"]).fails(1, "NOVI_BROWSER_SECRET_OTHER");
}

#[test]
fn a_secret_is_typed_only_on_its_own_origins() {
    let (shop, sandbox) = with_secret();
    let other = shop.server.url_on("other.test", "/spy");
    let framing = shop.server.page("/framing", &format!("<iframe src={other}></iframe>"));
    let sandboxed =
        shop.server.page("/sandboxed", "<iframe sandbox=allow-scripts src=/spy></iframe>");
    for url in [&other, &framing, &sandboxed] {
        let field = crate::harness::ref_of(&sandbox.ok(&["goto", url]), "textbox");
        for way in [
            "fill(t, s)",
            "type_text(s, t)",
            "fill_form({t: s})",
            "click(t); type_text(s)",
            "click(t); human_type(s)",
        ] {
            let code = format!("t, s = '{field}', secret('shop'); {way}");
            sandbox.run(&["exec", "-c", &code]).fails(1, "was not typed");
        }
    }
    let fill_at = |url: &str| format!("goto({url:?}); fill('input', secret('shop'))");
    sandbox
        .run(&["exec", "-", "--session", "guest", "-c", &fill_at(&shop.url("/spy"))])
        .fails(1, "was not typed");
    assert_eq!(typed(&shop), None);
    sandbox.exec(&fill_at(&shop.url("/spy")));
    assert_eq!(typed(&shop).unwrap(), PASSWORD);

    sandbox.run_with_input(&["secret", "set", "shop", "--origin", &other], b"stored").ok();
    sandbox.run(&["exec", "-c", &fill_at(&shop.url("/spy"))]).fails(1, "was not typed");
    sandbox.exec(&fill_at(&other));
    assert_holds(
        &sandbox.ok(&["secret", "list"]),
        &["shop: in the environment, only for http://other.test:"],
    );
    sandbox.ok(&["secret", "remove", "shop"]);
    sandbox.run(&["secret", "remove", "shop"]).fails(1, "No secret");
}

#[test]
fn a_secret_is_read_from_the_callers_environment_on_each_call() {
    let (shop, sandbox) = with_secret();
    sandbox.exec(&format!("s = secret('shop'); goto({:?})", shop.url("/spy")));
    for value in ["rotated", ""] {
        let mut command = sandbox.command(&["exec", "-c", "fill('input', s)"]);
        Started::new(command.env("NOVI_BROWSER_SECRET_SHOP", value)).finish().ok();
        assert_eq!(typed(&shop).unwrap(), value);
    }
}

#[test]
fn a_secret_that_the_page_repeats_is_in_no_output_log_or_note() {
    let (shop, sandbox) = with_secret();
    let sandbox = sandbox.with("NOVI_BROWSER_LOG", "1");
    shop.server.route("/echo", |request| {
        let value = request.field("p").unwrap_or_default();
        let (json, base64) = (
            serde_json::json!(value),
            data_encoding::BASE64.encode(format!("ann:{value}").as_bytes()),
        );
        let script = format!("<script>alert({json}); throw new Error({json})</script>");
        Response::html(&format!(
            "<title>{value}</title><p>{value}<p>{json}<p>Basic {base64}{script}"
        ))
    });
    let form = shop.server.page("/form", "<form action=/echo><input name=p></form>");
    shop.server.page("/account", "signed in");
    let mut said =
        sandbox.exec(&format!("goto({form:?}); print(fill('input', secret('shop'))); snap()"));
    for code in [
        "press('Enter')",
        "t = text(); intent('k', t); done('k', t); print(t, repr(t), pages())",
        "raise ValueError(t)",
    ] {
        for json in [&[][..], &["--json"]] {
            let ran = sandbox.run(&[&["exec", "-c", code], json].concat());
            said += &(ran.stdout + &ran.stderr);
        }
    }
    sandbox
        .run(&["remember", "No1", &format!("The password is {PASSWORD}")])
        .fails(1, "holds a secret");
    for command in ["sessions", "list", "ledger", "memory", "close"] {
        said += &sandbox.ok(&[command]);
    }
    assert_eq!(shop.server.requests("GET", "/echo")[0].field("p").unwrap(), PASSWORD);
    assert_holds(
        &said,
        &[
            "/echo?p=<secret shop>] <secret shop>",
            "Basic YW5uOm<secret shop>",
            "ValueError: <secret shop>",
        ],
    );
    said.extend(sandbox.files().values().map(|bytes| String::from_utf8_lossy(bytes)));
    assert!(!said.contains("battery") && !said.contains("c0rrect"), "{said}");
}

#[test]
fn a_screenshot_is_the_same_whatever_secret_a_field_holds() {
    let (shop, sandbox) = with_secret();
    let inner = shop.server.url_on("pay.test", "/field");
    shop.server.page("/field", "<input aria-label=Inner>");
    let outer = shop.server.page(
        "/outer",
        &format!("<input aria-label=Outer><iframe src={inner}></iframe><button>Rest</button>"),
    );
    sandbox.ok(&["add", "No1", "--site", "Pay", "--check", &inner, "--signed-out", "/login"]);
    let picture = |fill_with: &str, value: &str| {
        let view = sandbox.ok(&["goto", &outer]);
        let fields = ["Outer", "Inner"].map(|name| crate::harness::ref_of(&view, name));
        let code =
            format!("for t in {fields:?}: fill(t, {fill_with})\nclick('button'); shot('page.png')");
        Started::new(
            sandbox.command(&["exec", "-c", &code]).env("NOVI_BROWSER_SECRET_SHOP", value),
        )
        .finish()
        .ok();
        fs::read(sandbox.path("page.png")).unwrap()
    };
    assert!(picture("'WWWWWWWW'", "") != picture("'iiii'", ""), "plain text is not in the picture");
    assert!(
        picture("secret('shop')", "WWWWWWWW") == picture("secret('shop')", "iiii"),
        "a secret shows"
    );
}

#[test]
fn a_screenshot_hides_a_secret_that_the_page_has_copied() {
    let (shop, sandbox) = with_secret();
    let url = shop.server.page(
        "/reveal",
        "<input id=typed type=password><input id=plain><p id=told style=height:20px></p>
        <button onclick='plain.value = told.textContent = typed.value'>Show</button>",
    );
    let picture = |value: &str| {
        let code = format!(
            "goto({url:?}); fill('#typed', secret('shop')); click('button'); shot('page.png')"
        );
        let mut command = sandbox.command(&["exec", "-c", &code]);
        Started::new(command.env("NOVI_BROWSER_SECRET_SHOP", value)).finish().ok();
        fs::read(sandbox.path("page.png")).unwrap()
    };
    assert!(picture("WWWWWWWW") == picture("zzzzzz"), "a secret shows");
}

#[test]
fn nothing_can_read_a_field_back_while_it_holds_a_secret() {
    let (shop, sandbox) = with_secret();
    sandbox
        .exec(&format!("goto({:?}); page.locator('input').fill(secret('shop'))", shop.url("/spy")));
    assert_eq!(typed(&shop).unwrap(), PASSWORD);
    for way in [
        "page.evaluate('document.body.firstChild.value.length')",
        "page.locator('input').evaluate('field => field.value.length')",
        "page.wait_for_function('document.body.firstChild.value.length')",
        "len(page.locator('input').input_value())",
        "pdf('page.pdf')",
        "press('Control+a', 'input'); press('Control+c')",
    ] {
        sandbox.run(&["exec", "-c", way]).fails(1, "secret");
    }
    assert!(!sandbox.path("page.pdf").exists());
    assert_eq!(sandbox.output("fill('input', ''); page.evaluate('1 + 1')"), "2");
}

#[test]
fn a_site_that_no_person_approved_gets_no_secret() {
    let (shop, sandbox) = with_secret();
    let path = sandbox.home().join("No1/account.json");
    fs::write(
        &path,
        fs::read_to_string(&path)
            .unwrap()
            .replace("\"check_url\"", "\"unapproved\": true, \"check_url\""),
    )
    .unwrap();
    let code = format!("goto({:?}); fill('input', secret('shop'))", shop.url("/spy"));
    sandbox.run(&["exec", "-c", &code]).fails(1, "which an agent added");
    sandbox.ok(&["add", "No1", "--site", "Shop"]);
    sandbox.exec(&code);
    assert_eq!(typed(&shop).unwrap(), PASSWORD);
}

#[test]
fn a_secret_with_a_run_of_spaces_is_hidden_in_a_snapshot() {
    let (shop, sandbox) = with_secret();
    let sandbox = sandbox.with("NOVI_BROWSER_SECRET_SHOP", "open  sesame");
    let url = shop.server.page("/echo", "<input oninput='said.textContent = value'><p id=said>");
    let shown = sandbox.exec(&format!("goto({url:?}); fill('input', secret('shop')); snap()"));
    assert!(shown.contains("<secret shop>") && !shown.contains("sesame"), "{shown}");
}
