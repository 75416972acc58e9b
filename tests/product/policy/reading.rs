//! `javascript`, `bodies` and `cookies`.

use super::*;
use crate::harness::Shop;

#[test]
fn javascript_bodies_and_cookies_are_allowed_asked_for_or_denied() {
    let (shop, sandbox) = Shop::signed_in();
    let server = &shop.server;
    server.route("/data", |_| Response::new("application/json", "[\"the body\"]"));
    sandbox.ok(&[
        "goto",
        &server.page("/", "<button onclick=\"fetch('/data').then(it => it.text())\">Load</button>"),
    ]);
    let runs = || server.requests("GET", "/ran").len();
    let scripts = [
        "page.evaluate('fetch(`/ran`).then(() => 1)')",
        "page.locator('button').evaluate('() => fetch(`/ran`).then(() => 1)')",
        "page.locator('button').evaluate_all('() => fetch(`/ran`).then(() => 1)')",
        "page.wait_for_function('(window.n = (window.n ?? 0) + 1) > 2 && fetch(`/ran`).then(() => \
         1)')",
    ];
    let response = "with page.expect_response('**/data') as info:\n    click('button')\n";
    let bodies = ["info.value.text()", "info.value.json()", "body(network('/data')[-1]['seq'])"]
        .map(|read| format!("{response}{read}"));
    let cookie = "[it['value'] for it in ctx.cookies()][0]";
    let value = server.requests("GET", "/account")[0].cookie("sid").unwrap().to_owned();

    set_policy(&sandbox, json!({ "javascript": "deny", "bodies": "deny", "cookies": "deny" }));
    scripts.iter().for_each(|way| refused(&sandbox, way, "javascript: deny"));
    refused(&sandbox, "goto('data:text/html,<script>1</script>')", "javascript: deny");
    sandbox.run(&["goto", "javascript:fetch('/ran')"]).fails(2, "not an address");
    bodies.iter().for_each(|way| refused(&sandbox, way, "bodies: deny"));
    assert_eq!(sandbox.output(cookie), "(hidden)");
    sandbox.run(&["cookies", "export", "No1", "state.json"]).fails(1, "cookies: deny");

    set_policy(&sandbox, json!({ "javascript": "confirm", "bodies": "confirm" }));
    for (ran, way) in scripts.iter().enumerate() {
        let id = asks(&sandbox, way, "fetch(`/ran`)");
        assert_eq!(runs(), ran);
        allow(&sandbox, &id);
    }
    assert_eq!(runs(), scripts.len());
    asks(
        &sandbox,
        "page.evaluate('url => fetch(url)', '/ran')",
        &format!("with \"/ran\" on {}", server.url("/")),
    );
    bodies.iter().for_each(|way| {
        assert_holds(&allow(&sandbox, &asks(&sandbox, way, "/data")), &["the body"])
    });
    assert_eq!(allow(&sandbox, &asks(&sandbox, cookie, "127.0.0.1")), value);

    fs::write(sandbox.home().join("No1/policy.json"), r#"{"cookies": "allow"}"#).unwrap();
    assert_eq!(sandbox.output(cookie), value);
    asks(&sandbox, scripts[0], "JavaScript");

    fs::write(sandbox.home().join("No1/policy.json"), r#"{"cookie": "allow"}"#).unwrap();
    sandbox.run(&["click", "button"]).fails(1, "No1/policy.json is broken");
}
