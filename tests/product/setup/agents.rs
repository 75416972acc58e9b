//! Real Codex and Claude Code, driven by a mock model, and real Gemini CLI and opencode, which only
//! connect. `cargo xtask clients` installs and runs them.
//!
//! They get no credentials, their telemetry and update checks are off, and their proxy is the mock,
//! which passes nothing on.

use super::{user, write};
use crate::harness::{
    BINARY, Ran, Response, Sandbox, Server, Started, assert_holds, ref_of, tool, with_display,
};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

const PAGE: &str = "<form method=post action=/sent><button>Send it</button></form>";
const NPM_ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };

/// A tool's name and arguments.
type Call = (&'static str, Value);

/// Serves the page and both model APIs. The model makes the calls of its plan, then says `Finished`.
struct Mock {
    server: Server,
    /// The tool results that the model has been shown in the latest conversation.
    results: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    fn new() -> Self {
        let server = Server::new();
        server.page("/", PAGE);
        server.page("/sent", "<h1>Thank you</h1>");
        Self { server, results: Arc::default() }
    }

    /// `plan` gives the next call from the results so far.
    fn follow(&self, plan: impl Fn(&[String]) -> Option<Call> + Send + Sync + 'static) {
        let results = self.results.clone();
        let next = Arc::new(move |so_far: Vec<String>| {
            let call = plan(&so_far);
            let id = format!("call_{}", so_far.len());
            *results.lock().unwrap() = so_far;
            (id, call)
        });
        let for_codex = next.clone();
        self.server.route("/v1/responses", move |request| {
            let request: Value = serde_json::from_str(&request.body).unwrap();
            let (id, call) = for_codex(fields(&request["input"], "function_call_output", "output"));
            codex_answer(&id, call)
        });
        self.server.route("/v1/messages", move |request| {
            let request: Value = serde_json::from_str(&request.body).unwrap();
            // Side requests, such as for a title, come with no tools.
            if request["tools"].as_array().is_none_or(Vec::is_empty) {
                return claude_answer("aside", None);
            }
            let messages = request["messages"].as_array().unwrap().iter();
            let results = messages.flat_map(|it| fields(&it["content"], "tool_result", "content"));
            let (id, call) = next(results.collect());
            claude_answer(&id, call)
        });
    }

    /// Opens the page, clicks the ref that it was shown, and closes.
    fn follow_the_click(&self, headed: bool) {
        let url = self.server.url("/");
        self.follow(move |results| match results {
            [] => Some(("open", json!({ "url": url, "headed": headed }))),
            [view] if view.contains("Send it") => {
                Some(("act", json!({ "action": "click", "target": ref_of(view, "Send it") })))
            }
            [_, _] => Some(("close", json!({}))),
            _ => None,
        });
    }

    fn results(&self) -> String {
        self.results.lock().unwrap().join("\n")
    }

    fn clicks(&self) -> usize {
        self.server.requests("POST", "/sent").len()
    }

    fn sandbox(&self) -> Sandbox {
        let proxy = self.server.url("");
        let sandbox = Sandbox::new().with("NO_PROXY", "127.0.0.1");
        sandbox.with("HTTPS_PROXY", &proxy).with("HTTP_PROXY", &proxy)
    }
}

/// The field `name` of each item of this type, as JSON text.
fn fields(items: &Value, kind: &str, name: &str) -> Vec<String> {
    let items = items.as_array().into_iter().flatten();
    items.filter(|item| item["type"] == kind).map(|item| item[name].to_string()).collect()
}

fn event_stream(events: &[Value]) -> Response {
    let event = |it: &Value| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap());
    Response::new("text/event-stream", events.iter().map(event).collect::<String>())
}

fn codex_answer(id: &str, call: Option<Call>) -> Response {
    let item = match call {
        Some((name, arguments)) => json!({
            "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string(),
            "namespace": (name != "exec_command").then_some("mcp__novi_browser"),
        }),
        None => json!({
            "type": "message", "role": "assistant",
            "content": [{ "type": "output_text", "text": "Finished" }],
        }),
    };
    event_stream(&[
        json!({ "type": "response.created", "response": { "id": id } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id } }),
    ])
}

fn claude_answer(id: &str, call: Option<Call>) -> Response {
    let (block, delta, stop) = match call {
        Some((name, arguments)) => (
            json!({ "type": "tool_use", "id": id, "name": format!("mcp__novi-browser__{name}") }),
            json!({ "type": "input_json_delta", "partial_json": arguments.to_string() }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": "Finished" }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({
        "id": id, "type": "message", "role": "assistant", "model": "mock", "content": [],
        "usage": usage,
    });
    event_stream(&[
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ])
}

/// `more` is added to its `config.toml`.
fn configure_codex(sandbox: &Sandbox, mock: &Mock, more: &str) {
    let settings = format!(
        "model = 'mock'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\n\
         analytics.enabled = false\nfeedback.enabled = false\notel.metrics_exporter = 'none'\n\
         features = {{ apps = false, plugins = false, daemon_auto_start = false, \
         daemon_updates = false, enable_request_compression = false }}\n\
         model_providers.mock = {{ name = 'mock', base_url = '{}' }}\n{more}",
        mock.server.url("/v1")
    );
    write(&user(sandbox, ".codex/config.toml"), settings);
}

#[track_caller]
fn run_codex(sandbox: &Sandbox) {
    let mut codex = sandbox.program("node");
    codex.arg(tool("clients/node_modules/@openai/codex/bin/codex.js"));
    codex.args(["exec", "--skip-git-repo-check", "--sandbox", "workspace-write", "Do it"]);
    assert_finished(&Started::new(&mut codex).finish());
}

#[track_caller]
fn assert_finished(ran: &Ran) {
    assert!(ran.code == Some(0) && ran.stdout.contains("Finished"), "{ran:#?}");
}

#[test]
#[ignore = "cargo xtask clients"]
fn codex_clicks_in_a_window_once_its_tools_are_approved() {
    let mock = Mock::new();
    let (sandbox, _display) = with_display(mock.sandbox());
    // These keep the browser on loopback. The user's own list is added to.
    let passed = "['NOVI_BROWSER_CHROME', 'NOVI_BROWSER_CHROME_ARGS', 'NOVI_BROWSER_PROXY']";
    configure_codex(&sandbox, &mock, &format!("[mcp_servers.novi-browser]\nenv_vars = {passed}\n"));
    mock.follow_the_click(true);

    assert_holds(&sandbox.ok(&["install", "codex"]), &["codex exec", "--approve-tools"]);
    run_codex(&sandbox);
    assert_holds(&mock.results(), &["approval"]);
    assert_eq!(mock.clicks(), 0);

    sandbox.ok(&["install", "codex", "--approve-tools"]);
    run_codex(&sandbox);
    assert_holds(&mock.results(), &["Send it", "Thank you"]);
    assert_eq!(mock.clicks(), 1);
}

#[test]
#[ignore = "cargo xtask clients"]
fn each_limit_of_codexs_sandbox_is_named_and_leads_to_the_server() {
    let mock = Mock::new();
    let sandbox = mock.sandbox();
    std::fs::create_dir(sandbox.home()).unwrap();
    let commands = [format!("goto {}", mock.server.url("/")), "doctor".into()];
    mock.follow(move |results| {
        let command = format!("{BINARY} {}", commands.get(results.len())?);
        Some(("exec_command", json!({ "cmd": command, "yield_time_ms": 30_000, "login": false })))
    });
    let writable = format!("writable_roots = [{:?}]\n", sandbox.home());
    let advice = "novi-browser install codex";
    for (allowed, by_goto, by_doctor) in [
        (String::new(), "sandbox forbids that", "read-only"),
        (writable.clone(), "forbids listening", "forbids listening"),
        (writable + "network_access = true\n", "ends the browser", "ends the browser"),
    ] {
        let more = format!("[sandbox_workspace_write]\nexclude_slash_tmp = true\n{allowed}");
        configure_codex(&sandbox, &mock, &more);
        run_codex(&sandbox);
        assert_holds(&mock.results(), &[by_goto, advice, "PROBLEM", by_doctor, advice]);
    }
}

#[test]
#[ignore = "cargo xtask clients"]
fn claude_code_clicks_after_install_and_under_agent() {
    let mock = Mock::new();
    let folder =
        tool(&format!("clients/node_modules/@anthropic-ai/claude-code-linux-{NPM_ARCHITECTURE}"));
    let sandbox = mock
        .sandbox()
        .with("PATH", format!("{}:/usr/bin:/bin", folder.display()))
        .with("ANTHROPIC_BASE_URL", mock.server.url(""))
        .with("ANTHROPIC_API_KEY", "mock")
        .with("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        .with("DISABLE_TELEMETRY", "1")
        .with("DISABLE_ERROR_REPORTING", "1")
        .with("DISABLE_AUTOUPDATER", "1");
    mock.follow_the_click(false);

    sandbox.ok(&["install", "claude"]);
    let mut claude = sandbox.program(folder.join("claude"));
    claude.args(["-p", "Do it", "--allowedTools", "mcp__novi-browser"]);
    assert_finished(&Started::new(&mut claude).finish());
    assert_holds(&mock.results(), &["Send it", "Thank you"]);
    assert_eq!(mock.clicks(), 1);

    assert_finished(&sandbox.run(&["agent", "-", "Do it"]));
    assert_eq!(mock.clicks(), 2);
}

#[test]
#[ignore = "cargo xtask clients"]
fn gemini_connects_in_a_trusted_folder() {
    let mock = Mock::new();
    let sandbox = mock.sandbox();
    let quiet = "{\n  // Mine\n  \"privacy\": {\"usageStatisticsEnabled\": false},\n  \
         \"telemetry\": {\"enabled\": false}\n}\n";
    write(&user(&sandbox, ".gemini/settings.json"), quiet);
    assert_holds(&sandbox.ok(&["install", "gemini"]), &["trusted"]);
    for (is_trusted, state) in [("false", "Disabled"), ("true", "Connected")] {
        let mut gemini = sandbox.program(tool("clients/node_modules/.bin/gemini"));
        gemini.args(["mcp", "list"]).env("GEMINI_CLI_TRUST_WORKSPACE", is_trusted);
        let ran = Started::new(&mut gemini).finish();
        assert_holds(&(ran.stdout + &ran.stderr), &[&format!("mcp (stdio) - {state}")]);
    }
}

#[test]
#[ignore = "cargo xtask clients"]
fn opencode_connects() {
    let mock = Mock::new();
    let sandbox = mock
        .sandbox()
        .with("OPENCODE_DISABLE_AUTOUPDATE", "1")
        .with("OPENCODE_DISABLE_MODELS_FETCH", "1")
        .with("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1");
    sandbox.ok(&["install", "opencode"]);
    let program = format!("clients/node_modules/opencode-linux-{NPM_ARCHITECTURE}/bin/opencode");
    let ran = Started::new(sandbox.program(tool(&program)).args(["mcp", "list"])).finish();
    assert_holds(&ran.stdout, &["✓ novi-browser", "connected"]);
}
