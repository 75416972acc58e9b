//! A data home that version 0.1.0 wrote opens whole. `tests/store/home-0.1.0` is that home, without
//! Chrome's own folders and with invented paths. Never bring it up to date: add another beside it.

use crate::harness::{Response, Sandbox, Server, assert_holds};
use novi_browser::store::{Home, ProfileName};
use novi_browser::sys::clock;
use serde_json::{Value, json};
use std::fs;

/// Sessions and approvals lapse, so their files get the present time.
fn renew(sandbox: &Sandbox, folder: &str, field: &str) {
    for entry in fs::read_dir(sandbox.home().join(folder)).unwrap() {
        let path = entry.unwrap().path();
        let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        record[field] = clock::now().into();
        fs::write(path, record.to_string()).unwrap();
    }
}

/// The home's addresses have no port, so the browser is told where the server is.
fn earlier_home(server: &Server) -> Sandbox {
    let address = server.url("").replace("http://", "");
    let arguments = format!(
        "'--host-resolver-rules=MAP *.test {address}, MAP localhost {address}, MAP * ~NOTFOUND' {}",
        std::env::var("NOVI_BROWSER_CHROME_ARGS").unwrap_or_default()
    );
    let sandbox = Sandbox::new().with("NOVI_BROWSER_CHROME_ARGS", arguments);
    // The profiles were made with Chromium, which need not be the browser here.
    let browser = crate::data_home::browser_program(&sandbox);
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/store/home-0.1.0/.");
    let copied = sandbox.program("cp").args(["-R", fixture]).arg(sandbox.home()).status();
    assert!(copied.unwrap().success());
    renew(&sandbox, "_sessions", "at");
    renew(&sandbox, "_approvals", "asked_at");
    sandbox.with("NOVI_BROWSER_CHROME", browser)
}

#[test]
fn its_records_are_all_read() {
    let sandbox = earlier_home(&Server::new());
    let listed = sandbox.ok(&["list"]);
    assert!(!listed.contains("BROKEN"), "{listed}");
    let sites = ["No1", "가게", "Shop: READY", "Blog", "open intent 환불-2", "No2", "Grid"];
    assert_holds(&listed, &sites);
    assert_holds(&listed, &["team-wiki", "Wiki: AUTH_EXPIRED", "Forum"]);
    let ledger = sandbox.ok(&["ledger", "No1"]);
    assert_holds(&ledger, &["refund-1  done", "Refund order 1", "http://shop.test/orders/1"]);
    assert_holds(&ledger, &["환불-2  intent", "refund-3  failed", "The form was rejected"]);
    assert_holds(
        &sandbox.ok(&["memory"]),
        &["news.test: 배너를", "Blog: Preview", "Shop: Invoices"],
    );
    assert_holds(&sandbox.ok(&["memory", "No1", "--site", "Blog"]), &["Preview before saving."]);
    assert_holds(&sandbox.ok(&["secret", "list"]), &["shop-password", "wiki-key", "wiki.test"]);
    assert_holds(&sandbox.ok(&["policy", "No1"]), &["javascript", "deny", "(pay|buy|delete)"]);
    assert_holds(&sandbox.ok(&["policy", "No2"]), &["javascript", "allow"]);
    assert_holds(&sandbox.ok(&["approve"]), &["a78875597", "click button \"Pay now\""]);
    assert_holds(&sandbox.ok(&["audit", "--days", "36500"]), &["remember"]);
    let stats = sandbox.json(&["stats", "--days", "36500"])["profiles"].take();
    let shop = stats.as_array().unwrap().iter().find(|row| row["profile"] == "No1").unwrap();
    assert_eq!(["runs", "execs", "errors"].map(|count| &shop[count]), [1, 3, 1]);

    let home = Home::locate(Some(&sandbox.home())).unwrap();
    let name = |name| ProfileName::parse(name).unwrap();
    let cookies = home.profile(&name("No1")).saved_cookies().unwrap().unwrap();
    let written = fs::read(sandbox.home().join("No1/session.json")).unwrap();
    assert_eq!(json!(cookies.cookies), serde_json::from_slice::<Value>(&written).unwrap());
    assert!(home.session_memory("apart").places[&name("No1")].isolated);
    let wiki = home.profile(&name("team-wiki"));
    assert!(wiki.account().unwrap().site(Some("Forum")).unwrap().unapproved);
    assert_holds(&wiki.begin_login("Wiki", false).unwrap_err().message, &["Wrong password"]);
    assert!(!home.profile(&name("No2")).account().unwrap().provider.kind.is_managed());
}

#[test]
fn its_session_goes_on_signed_in() {
    let server = Server::new();
    server.page("/orders", "<title>Orders</title><button>Refund</button>");
    server.page("/login", "<form method=post><input id=password name=password type=password>");
    server.route("/account", |request| match request.cookie("sid") {
        Some("ann-1") => Response::html("Sign out"),
        _ => Response::redirect("/login"),
    });
    let sandbox = earlier_home(&server);

    let answer = sandbox.ok(&["snap"]);
    assert_holds(&answer, &["http://shop.test/orders, loaded afresh", "[ref=e7]", "(profile No1)"]);
    assert!(!answer.contains("Note on Shop"), "it had been shown already: {answer}");
    let opened = sandbox.ok(&["open", "No1", "--session", "new"]);
    assert_holds(&opened, &["Shop is READY", "Note on Shop: Invoices are under Billing."]);
    sandbox.run(&["exec", "-c", "intent('refund-1')"]).fails(1, "ALREADY_DONE");
    sandbox.run(&["exec", "-c", "intent('환불-2')"]).fails(1, "UNKNOWN_OUTCOME");
    sandbox.exec("intent('refund-3')");
    sandbox.run(&["exec", "-c", "page.evaluate('1')"]).fails(1, "javascript: deny");

    fs::remove_file(sandbox.home().join("No1/policy.json")).unwrap();
    sandbox.exec(
        "goto('http://shop.test/login'); fill('#password', secret('shop-password'))\n\
         press('Enter'); goto('http://localhost/orders')",
    );
    let typed = server.requests("POST", "/login")[0].field("password");
    assert_eq!(typed.as_deref(), Some("tulip-garden-7"));
    assert_eq!(server.requests("GET", "/orders").last().unwrap().cookie("chip"), Some("1"));
}
