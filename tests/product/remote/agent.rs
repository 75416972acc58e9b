//! `agent`, with a stand-in for `claude`.

use super::with_program;
use crate::harness::{Shop, assert_holds, tool, wait_until};
use serde_json::{Value, json};
use std::fs;

#[test]
fn a_task_goes_to_claude_with_our_server_and_nothing_else() {
    let (shop, sandbox) = Shop::registered();
    let sandbox = sandbox.with("PATH", "/nowhere");
    sandbox.run(&["agent", "No1", "Look"]).fails(69, "needs claude");
    let sandbox = sandbox.with("PATH", std::env::var("PATH").unwrap());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/fixtures/claude.py");
    let sandbox = with_program(
        sandbox,
        "claude",
        &format!("exec {:?} {script:?} \"$@\"", tool("venv/bin/python")),
    );
    let record = || {
        serde_json::from_slice::<Value>(&fs::read(sandbox.path("claude.json")).unwrap()).unwrap()
    };
    let after = |flag: &str| {
        let arguments: Vec<String> = serde_json::from_value(record()["arguments"].take()).unwrap();
        arguments[arguments
            .iter()
            .position(|word| word == flag)
            .unwrap_or_else(|| panic!("no {flag}"))
            + 1]
        .clone()
    };

    let calls = json!([["exec", { "code": shop.sign_in() }], ["snap", { "profile": "-" }]]);
    let task = json!({ "calls": calls, "nest": true }).to_string();
    let answer = sandbox.ok(&["agent", "No1", "--site", "Shop", &task]);
    let conversation = after("--session-id");
    let going_on = format!(
        "(sonnet, 3 turns, $0.0125) To go on: novi-browser agent No1 --resume {conversation}"
    );
    assert_holds(
        &answer,
        &["Hello, ann", "held to one session of No1", "cannot delegate again", &going_on],
    );
    assert_eq!(record()["task"], task);
    for (flag, value) in [
        ("-p", "--output-format"),
        ("--output-format", "json"),
        ("--tools", ""),
        ("--allowedTools", "mcp__novi-browser"),
        ("--permission-mode", "dontAsk"),
        ("--strict-mcp-config", "--no-chrome"),
    ] {
        assert_eq!(after(flag), value);
    }
    assert_holds(
        &after("--append-system-prompt"),
        &["refs", "ledger", "irreversible", "captcha", "\"Shop\""],
    );
    assert_eq!(sandbox.output("text('h1')"), "Hello, ann", "it worked in the caller's session");
    let logged = sandbox.json(&["memory", "--search", "Hello, ann", "--kind", "episodic"]);
    assert_eq!(
        (&logged["notes"][0]["profile"], &logged["notes"][0]["site"]),
        (&json!("No1"), &json!("Shop"))
    );

    let task = json!({ "calls": [], "ending": { "is_error": true, "subtype": "error_max_turns" } })
        .to_string();
    let resumed = ["agent", "No1", "-", "--resume", &conversation, "--model", "opus"];
    sandbox
        .run_with_input(&resumed, format!("\u{FEFF}{task}").as_bytes())
        .fails(1, "error_max_turns");
    assert_eq!([after("--resume"), after("--model")], [conversation, "opus".into()]);
    sandbox.run(&["agent", "No1", "not a plan"]).fails(1, "claude gave no result");

    let task = json!({ "calls": [["exec", { "code": "wait(seconds=100)" }]] }).to_string();
    let stopped =
        sandbox.run(&["agent", "No1", &task, "--timeout", "1"]).fails(1, "1 s time limit");
    assert_holds(&stopped.stdout, &["--resume "]);

    let code = format!("goto({:?}); wait(seconds=1000)", shop.server.url("/begun"));
    let task = json!({ "calls": [["exec", { "code": code, "timeout": 2000 }]] }).to_string();
    let killed = sandbox.start(&["agent", "No1", &task]);
    wait_until("the script runs", || !shop.server.requests("GET", "/begun").is_empty());
    drop(killed);
    assert_eq!(sandbox.output("1 + 1"), "2", "its script ended with it");
    sandbox.run(&["agent", "No9", "Look"]).fails(78, "no profile No9");
}
