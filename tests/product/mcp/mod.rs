//! The MCP server, through its own binary: by hand-made messages, and by the official clients.

mod approvals;
mod clients;
mod http;
mod protocol;
mod tools;

use crate::harness::{PATIENCE, Response, Sandbox, Server, Started, tool};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};

const STATELESS: &str = "2026-07-28";
const TOKEN: &str = "test-token";

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
}

pub fn tool_call(id: impl Into<Value>, name: &str, arguments: Value) -> Value {
    request(id, "tools/call", json!({ "name": name, "arguments": arguments }))
}

pub fn initialize(version: &str) -> Value {
    let client = json!({ "name": "test", "version": "1" });
    request(
        "init",
        "initialize",
        json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client }),
    )
}

fn cancellation(id: &str) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } })
}

fn stateless(version: &str, mut request: Value) -> Value {
    request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = version.into();
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request
}

/// The text of a tool's reply, which must be an error or not as stated.
#[track_caller]
fn text_of(reply: &Value, is_error: bool) -> String {
    assert_eq!(reply["result"]["isError"], is_error, "{reply}");
    reply["result"]["content"][0]["text"].as_str().unwrap().into()
}

/// A server on standard input and output.
pub struct Piped {
    process: Started,
    lines: mpsc::Receiver<String>,
}

impl Piped {
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::spawn(&mut sandbox.command(&[&["mcp"], flags].concat()))
    }

    /// The server makes its own session.
    pub fn spawn(command: &mut Command) -> Self {
        let mut process =
            Started::new(command.env_remove("NOVI_BROWSER_SESSION").stdin(Stdio::piped()));
        let (stdout, (sender, lines)) = (process.child().stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { process, lines }
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.send_bytes(format!("{line}\n").as_bytes());
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.process.child().stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    /// The next message, which must answer this one.
    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Value {
        self.send(&request);
        let reply = self.next();
        assert_eq!(reply["id"], request["id"], "{reply}");
        reply
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        text_of(&self.ask(tool_call(1, tool, arguments)), false)
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, words: &str) {
        let text = text_of(&self.ask(tool_call(1, tool, arguments)), true);
        assert!(text.contains(words), "{text}");
    }

    /// Ends the input, and gives what else the server said before it exited.
    pub fn finish(mut self) -> Vec<Value> {
        drop(self.process.child().stdin.take());
        self.process.finish().ok();
        self.lines.iter().map(|line| serde_json::from_str(&line).unwrap()).collect()
    }
}

/// A server over HTTP, with the `host:port` and the token that it printed.
fn listen(command: &mut Command) -> (Started, String, String) {
    let mut process = Started::new(command.args(["mcp", "--http", "0"]));
    let mut lines =
        BufReader::new(process.child().stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    let host = lines.next().unwrap().split('/').nth(2).unwrap().to_owned();
    let token = lines.next().unwrap().rsplit(' ').next().unwrap().to_owned();
    drop(lines);
    (process, host, token)
}

fn script(name: &str) -> String {
    format!("{}/tests/product/mcp/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn node(sandbox: &Sandbox, name: &str) -> Command {
    let mut node = sandbox.program(tool("node_modules/node/bin/node"));
    node.env("NODE_PATH", tool("node_modules")).arg(script(name));
    node
}

/// A page whose result comes after a debounce and a fetch.
fn search_page(server: &Server) -> String {
    server.route("/results", |request| {
        Response::new("text/plain", format!("3 books on {}", request.query))
    });
    server.page(
        "/search",
        "<title>Library</title><label>Title <input id=q></label><button id=go>Search</button><p id=found></p><script>
        let timer;
        go.onclick = () => {
          clearTimeout(timer);
          timer = setTimeout(async () => found.textContent = await (await fetch('/results?' + q.value)).text(), 300);
        };</script>",
    )
}

/// Serves `/held`, which answers once the returned sender is dropped.
fn hold(server: &Server) -> mpsc::Sender<()> {
    let (sender, released) = mpsc::channel();
    let released = Arc::new(Mutex::new(released));
    server.route("/held", move |_| {
        let _ = released.lock().unwrap().recv();
        Response::html("Released")
    });
    sender
}

/// A script that asks for `/began`, computes until it is stopped, and would then ask for `/after`.
fn endless_script(server: &Server) -> Value {
    let (began, after) = (server.page("/began", "Began"), server.page("/after", "After"));
    json!({ "code": format!("import time\ngoto('{began}')\nfor _ in range(2000): time.sleep(0.05)\ngoto('{after}')") })
}

/// Adopts a tab for the session `main` as an agent must: by asking, and again once a person has
/// agreed.
pub fn adopt_tab(sandbox: &Sandbox, id: &str) -> String {
    let mut server = Piped::start(sandbox, &["--session", "main"]);
    server.ask(initialize("2025-06-18"));
    assert!(server.ok("open", json!({ "tab": "?" })).contains(id));
    let refusal = text_of(&server.ask(tool_call(1, "open", json!({ "tab": id }))), true);
    assert!(sandbox.ok(&["tabs"]).contains(id), "it was adopted unasked");
    let approval = refusal
        .split_once("approve ")
        .unwrap()
        .1
        .split(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap();
    sandbox.ok(&["approve", approval]);
    server.ok("open", json!({ "tab": id }))
}

pub fn count_tokens(sandbox: &Sandbox, text: &str) -> usize {
    Started::new(node(sandbox, "count_tokens.cjs").arg(text)).finish().ok().trim().parse().unwrap()
}
