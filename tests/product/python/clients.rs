//! What a client of `cdp-url` can and cannot reach.

use crate::harness::{Response, Sandbox, Shop, Started, assert_holds, python, tool, wait_until};
use novi_browser::sys::process;
use serde_json::{Value, json};
use std::net::TcpStream;
use tungstenite::client::IntoClientRequest;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, WebSocket};

struct RawClient(WebSocket<MaybeTlsStream<TcpStream>>);

impl RawClient {
    /// The error is the status of the refusal.
    fn connect(url: &str, origin: Option<&str>) -> Result<Self, u16> {
        let mut request = url.into_client_request().unwrap();
        if let Some(origin) = origin {
            request.headers_mut().insert("Origin", origin.parse().unwrap());
        }
        match tungstenite::connect(request) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(tungstenite::Error::Http(response)) => Err(response.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }

    fn call(&mut self, session: Option<&Value>, method: &str, params: Value) -> Value {
        let call = json!({ "id": 1, "sessionId": session, "method": method, "params": params });
        self.0.send(Message::text(call.to_string())).unwrap();
        loop {
            let text = self.0.read().unwrap().into_text().unwrap();
            let message: Value = serde_json::from_str(&text).unwrap();
            if message["id"] == 1 {
                return message;
            }
        }
    }

    fn only_tab(&mut self, session: Option<&Value>) -> Value {
        let tabs =
            self.call(session, "Target.getTargets", json!({}))["result"]["targetInfos"].take();
        assert_eq!(tabs.as_array().unwrap().len(), 1, "{tabs}");
        tabs[0]["targetId"].clone()
    }
}

/// Signed in, with a second session whose tab has the title `Private`.
fn two_sessions() -> (Shop, Sandbox, String) {
    let (shop, sandbox) = Shop::signed_in();
    shop.server.route("/private", |_| Response::html("<title>Private</title>"));
    sandbox.ok(&["goto", &shop.url("/private"), "--profile", "No1", "--session", "other"]);
    let url = sandbox.ok(&["cdp-url"]).trim_end().to_owned();
    (shop, sandbox, url)
}

#[test]
fn real_clients_see_only_the_sessions_tabs_and_their_cookies_are_saved() {
    let (shop, sandbox, url) = two_sessions();
    shop.server.route("/file", |_| {
        Response::new("text/csv", "a,b").header("Content-Disposition", "attachment; filename=f.csv")
    });
    let playwright = python(&sandbox, "cdp_client.py", &[&url]).finish();
    assert_eq!(playwright.stdout, "['Account']\n['Account', 'Sign in']\na,b\n['Account']\n");
    assert!(sandbox.home().join("No1/downloads/f.csv").exists());

    let mut node = sandbox.program(tool("node_modules/node/bin/node"));
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/python/puppeteer.cjs"));
    let puppeteer = Started::new(node.arg(&url).env("NODE_PATH", tool("node_modules"))).finish();
    assert_eq!(puppeteer.ok(), "Account\nHello, ann\nAccount,Sign in\nAccount\n");

    // Puppeteer has called `browser.close()`.
    assert_holds(&sandbox.ok(&["snap", "--session", "other"]), &["Private"]);
    let saved = sandbox.home().join("No1/session.json");
    wait_until("both clients' cookies are saved", || {
        let saved = std::fs::read_to_string(&saved).unwrap();
        saved.contains("from-playwright") && saved.contains("from-puppeteer")
    });
    process::kill(sandbox.worker_pid("No1"));
    let cookies = format!("goto({:?}); page.evaluate('document.cookie')", shop.url("/account"));
    assert_holds(&sandbox.output(&cookies), &["from-playwright"]);
}

#[test]
fn the_address_needs_its_token_and_leads_to_nothing_else() {
    let (_shop, sandbox, url) = two_sessions();
    let (start, _) = url.rsplit_once('/').unwrap();
    for wrong in [format!("{start}/"), format!("{start}/{}", "0".repeat(64))] {
        assert_eq!(RawClient::connect(&wrong, None).err(), Some(401));
    }
    let own_origin = format!("http://{}", url.split('/').nth(2).unwrap());
    for origin in ["https://shop.test", "null", &own_origin] {
        assert_eq!(RawClient::connect(&url, Some(origin)).err(), Some(403));
    }
    let from_page = format!(
        "page.evaluate('url => new Promise(end => Object.assign(new WebSocket(url), \
         {{onopen: () => end(`open`), onerror: () => end(`refused`)}}))', {url:?})"
    );
    assert_eq!(sandbox.output(&from_page), "refused");

    let other_url = sandbox.ok(&["cdp-url", "--session", "other"]);
    let mut other = RawClient::connect(other_url.trim_end(), None).unwrap();
    let foreign = json!({ "targetId": other.only_tab(None), "flatten": true });
    let foreign_session = other.call(None, "Target.attachToTarget", foreign.clone());
    let foreign_session = &foreign_session["result"]["sessionId"];
    let mut client = RawClient::connect(&url, None).unwrap();
    let own = json!({ "targetId": client.only_tab(None), "flatten": true });
    let page = client.call(None, "Target.attachToTarget", own)["result"]["sessionId"].take();
    for session in [None, Some(&page)] {
        client.only_tab(session);
        for method in ["attachToTarget", "closeTarget", "getTargetInfo", "exposeDevToolsProtocol"] {
            let reply = client.call(session, &format!("Target.{method}"), foreign.clone());
            assert!(reply["error"].is_object(), "{method}: {reply}");
        }
    }
    let title = json!({ "expression": "document.title" });
    let read = client.call(Some(&page), "Runtime.evaluate", title.clone());
    assert_eq!(read["result"]["result"]["value"], "Account");
    assert!(client.call(Some(foreign_session), "Runtime.evaluate", title)["error"].is_object());
    assert!(client.call(None, "Fetch.enable", json!({}))["error"].is_object());
    client.0.send(Message::text("not JSON")).unwrap();
    client.only_tab(None);

    // The address ends with its session, and with the policy that allowed it.
    sandbox.ok(&["close"]);
    while client.0.read().is_ok() {}
    assert_eq!(RawClient::connect(&url, None).err(), Some(401));
    other.only_tab(None);
    std::fs::write(sandbox.home().join("policy.json"), r#"{"python": "deny"}"#).unwrap();
    assert_eq!(RawClient::connect(other_url.trim_end(), None).err(), Some(403));
    assert_holds(&sandbox.ok(&["snap", "--session", "other"]), &["Private"]);
    while other.0.read().is_ok() {}
}

#[test]
fn in_a_borrowed_browser_playwright_has_only_our_tabs_and_the_domains_policy_holds() {
    let (server, sandbox) = (crate::harness::Server::new(), super::sandbox());
    server.route("/", |_| Response::html("<title>Home</title><a href=/ target=_blank>Open</a>"));
    let outside = crate::harness::Outside::start(&sandbox, &[]);
    let owners_tabs = outside.urls().len();
    sandbox.ok(&["goto", &server.url("/"), "--cdp", &outside.http()]);
    let popup = "with page.expect_popup() as info: page.click('a')\n\
        info.value.wait_for_load_state()\n[tab.title() for tab in ctx.pages]";
    assert_eq!(super::output(&sandbox, popup), "['Home', 'Home']");

    std::fs::write(sandbox.home().join("policy.json"), r#"{"domains": ["127.0.0.1"]}"#).unwrap();
    let barred = server.url("/barred").replace("127.0.0.1", "shop.test");
    super::run(&sandbox, &format!("ctx.new_page().goto({barred:?})")).fails(1, "net::ERR_");
    assert!(server.requests("GET", "/barred").is_empty());
    sandbox.ok(&["close", "--all"]);
    assert_eq!(outside.urls().len(), owners_tabs);
}
