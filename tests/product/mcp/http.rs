//! Streamable HTTP, over bare sockets so that any request can be made.

use super::*;
use crate::harness::{BINARY, wait_until};
use std::io::Read;
use std::net::TcpStream;

struct Endpoint {
    _process: Started,
    host: String,
    token: String,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    /// The body, or the last event of a stream.
    fn message(&self) -> Value {
        serde_json::from_str(self.body.rsplit("\ndata: ").next().unwrap()).unwrap()
    }
}

impl Endpoint {
    /// With the token that the server makes and prints.
    fn start(sandbox: &Sandbox) -> Self {
        let (_process, host, token) = listen(&mut sandbox.program(BINARY));
        Self { _process, host, token }
    }

    fn connect(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    fn text(&self, method: &str, headers: &str, body: &Value) -> String {
        let (Self { host, token, .. }, body) = (self, body.to_string());
        format!(
            "{method} /mcp HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\n{headers}\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
    }

    fn post(&self, headers: &str, body: &Value) -> Reply {
        Reply::read(self.connect(&self.text("POST", headers, body)))
    }

    /// The header line of a new session.
    fn shake_hands(&self) -> String {
        let head = self.post("", &initialize("2025-11-25")).head;
        format!("{}\r\n", head.lines().find(|line| line.starts_with("Mcp-Session-Id")).unwrap())
    }

    fn start_stateless_exec(&self, arguments: Value) -> TcpStream {
        let headers = format!(
            "MCP-Protocol-Version: {STATELESS}\r\nMcp-Method: tools/call\r\nMcp-Name: exec\r\n"
        );
        self.connect(&self.text(
            "POST",
            &headers,
            &stateless(STATELESS, tool_call(1, "exec", arguments)),
        ))
    }
}

pub fn header_mismatch(sandbox: &Sandbox) -> Value {
    Endpoint::start(sandbox)
        .post("", &stateless(STATELESS, request(1, "tools/list", json!({}))))
        .message()
}

#[test]
fn strangers_are_refused_and_nothing_runs_for_them() {
    let sandbox = Sandbox::new();
    let mcp = Endpoint::start(&sandbox);
    let site = json!({ "profile": "No1", "site": "Shop", "check": "http://shop.test/", "signed_out": ["/in"] });
    let good = mcp.text("POST", &mcp.shake_hands(), &tool_call(1, "add_site", site));
    let with = |header: &str| good.replacen("Accept", &format!("{header}\r\nAccept"), 1);
    for (text, status) in [
        (good.replace("Authorization", "Other"), 401),
        (good.replace(&mcp.token, &mcp.token[1..]), 401),
        (good.replace(&mcp.token, ""), 401),
        (good.replace(&mcp.host, "other.test"), 403),
        (with("Origin: https://other.test"), 403),
        (with("Origin: http://127.0.0.1:1"), 403),
        (with(&format!("Cookie: {}", "c".repeat(20_000))), 431),
        (good.replace("Content-Length: ", "Content-Length: 400000"), 413),
        (good.replace("/mcp", "/other"), 404),
        (good.replace("POST", "GET"), 405),
        ("\u{1}\r\n\r\n".into(), 400),
    ] {
        assert_eq!(Reply::read(mcp.connect(&text)).status, status, "{text:.300}");
    }
    assert!(!sandbox.home().join("No1").exists());
    assert_eq!(
        Reply::read(mcp.connect(&with(&format!("Origin: http://{}", mcp.host)))).status,
        200
    );
    assert!(sandbox.home().join("No1/account.json").exists());
}

#[test]
fn silent_and_slow_peers_are_dropped_while_others_are_served() {
    let sandbox = Sandbox::new();
    let mcp = Endpoint::start(&sandbox);
    let silent: Vec<_> = (0..140).map(|_| mcp.connect("")).collect();
    let slow = mcp.connect("POST /mcp HTTP/1.1\r\nTrickle: ");
    let whole = mcp.text("POST", "", &initialize("2025-11-25"));
    let slow_body = mcp.connect(&whole[..whole.len() - 1]);
    assert_eq!(mcp.post(&mcp.shake_hands(), &request(1, "ping", json!({}))).status, 200);
    let mut trickle = slow.try_clone().unwrap();
    std::thread::spawn(move || {
        wait_until("the trickle is cut off", || trickle.write_all(b"x").is_err())
    });
    assert_eq!([slow, slow_body].map(|peer| Reply::read(peer).status), [408, 408]);
    for mut stream in silent {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn a_bad_address_is_refused_before_listening() {
    let sandbox = Sandbox::new();
    sandbox.run(&["mcp", "--http", "0.0.0.0:0"]).fails(2, "NOVI_BROWSER_HTTP_TOKEN");
    sandbox.run(&["mcp", "--http", "eighty"]).fails(2, "HOST:PORT");
    sandbox.run(&["mcp", "--http", &Endpoint::start(&sandbox).host]).fails(69, "another port");
}

#[test]
fn stateless_headers_must_mirror_the_body() {
    let sandbox = Sandbox::new();
    let mcp = Endpoint::start(&sandbox);
    let outcome = |version: &str, method: &str, name: &str, body: &Value| {
        let reply = mcp.post(
            &format!(
                "MCP-Protocol-Version: {version}\r\nMcp-Method: {method}\r\nMcp-Name: {name}\r\n"
            ),
            body,
        );
        assert!(!reply.head.contains("Mcp-Session-Id"));
        (reply.status, reply.message()["error"]["code"].as_i64())
    };
    let plain = tool_call(1, "memory", json!({}));
    let call = stateless(STATELESS, plain.clone());
    assert_eq!(outcome(STATELESS, "tools/call", "=?base64?bWVtb3J5?=", &call), (200, None));
    assert_eq!(outcome("2025-11-25", "tools/call", "memory", &call), (400, Some(-32020)));
    assert_eq!(outcome(STATELESS, "tools/list", "memory", &call), (400, Some(-32020)));
    assert_eq!(outcome(STATELESS, "tools/call", "exec", &call), (400, Some(-32020)));
    assert_eq!(outcome(STATELESS, "tools/call", "memory", &plain), (400, Some(-32602)));
    assert_eq!(
        outcome("2099", "tools/call", "memory", &stateless("2099", plain)),
        (400, Some(-32022))
    );
    assert_eq!(
        outcome(STATELESS, "ping", "", &stateless(STATELESS, request(1, "ping", json!({})))),
        (404, Some(-32601))
    );
}

#[test]
fn each_handshake_client_has_a_session_until_it_ends_it() {
    let sandbox = Sandbox::new();
    let mcp = Endpoint::start(&sandbox);
    let [first, second] = [mcp.shake_hands(), mcp.shake_hands()];
    let exec =
        |client: &str, code: &str| mcp.post(client, &tool_call(1, "exec", json!({ "code": code })));
    text_of(&exec(&first, "who = 'first'").message(), false);
    assert!(text_of(&exec(&second, "who").message(), true).contains("NameError"));
    assert!(text_of(&exec(&first, "who").message(), false).starts_with("first"));
    assert_eq!(mcp.post(&first, &cancellation("none")).status, 202);

    assert_eq!(Reply::read(mcp.connect(&mcp.text("DELETE", &first, &Value::Null))).status, 200);
    assert_eq!([exec(&first, "1").status, exec("", "1").status], [404, 400]);
    assert_eq!(sandbox.ok(&["sessions"]).matches("session mcp-").count(), 1);
}

#[test]
fn a_closed_stream_or_a_notification_cancels_the_call() {
    let (sandbox, site) = (Sandbox::new(), Server::new());
    let mcp = Endpoint::start(&sandbox);
    let mut script = endless_script(&site);
    script["session"] = "s".into();
    let stream = mcp.start_stateless_exec(script.clone());
    wait_until("the script runs", || site.requests("GET", "/began").len() == 1);
    drop(stream);

    let client = mcp.shake_hands();
    let stream = mcp.connect(&mcp.text("POST", &client, &tool_call("long", "exec", script)));
    wait_until("the session is free for the second script", || {
        site.requests("GET", "/began").len() == 2
    });
    mcp.post(&client, &cancellation("long"));
    assert!(!Reply::read(stream).body.contains("data:"));
    let next = Reply::read(mcp.start_stateless_exec(json!({ "session": "s", "code": "6 * 7" })));
    assert!(
        text_of(&next.message(), false).starts_with("42")
            && site.requests("GET", "/after").is_empty()
    );
}
