//! The SSH relay, through a real `sshd`.

use super::sshd::connected_to;
use super::with_program;
use crate::harness::{BINARY, Sandbox, Server, assert_holds, wait_until};
use crate::mcp::Piped;
use serde_json::{Value, json};
use std::fs;

const FORM: &str = "<title>Send</title><form method=post enctype=multipart/form-data action=/files>\
    <input id=file name=file type=file><button>Send</button></form>";

#[test]
fn commands_and_tools_run_on_the_far_side_and_their_files_come_back() {
    let far = with_program(
        Sandbox::new(),
        "novi-browser",
        &format!("echo Last login; exec {BINARY:?} \"$@\""),
    );
    let ((near, _sshd), server) = (connected_to(&far), Server::new());
    let form = server.page("/form", FORM);
    server.page("/files", "<title>Received</title>");

    fs::create_dir(near.path("outbox")).unwrap();
    fs::write(near.path("outbox/가을 $(x).txt"), "autumn's goods").unwrap();
    fs::write(
        near.path("job.py"),
        format!("goto({form:?}); upload('#file', '가을 $(x).txt'); click('button')"),
    )
    .unwrap();
    assert_holds(
        &near.ok(&["exec", "-f", "job.py", "--put", "outbox/가을 $(x).txt"]),
        &["/files] Received"],
    );
    assert_holds(&server.requests("POST", "/files")[0].body, &["가을 $(x).txt", "autumn's goods"]);
    assert!(!near.path("가을 $(x).txt").exists(), "what was put does not come back");
    assert_holds(&far.ok(&["sessions"]), &["main", "/files"]);

    // A link of the same name is replaced, and not written through.
    novi_browser::sys::files::symlink(near.path("job.py"), near.path("page.png")).unwrap();
    assert_holds(
        &near.ok(&["shot", "page.png"]),
        &["! Copied to this folder: page.png", "] Received"],
    );
    assert!(fs::read(near.path("page.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(fs::read(near.path("job.py")).unwrap().starts_with(b"goto"));

    let script = "for name, size in [('big.txt', 21), ('-rf', 0), ('small.txt', 0)]:\n  \
        with open(name, 'w') as file: file.write('x' * (size * 1024 * 1024 + 1))\n1 / 0";
    let failed = near.run_with_input(&["exec", "--json"], script.as_bytes());
    let answer: Value = serde_json::from_str(&failed.stdout).unwrap();
    assert_eq!((failed.code, &answer["error"]["kind"]), (Some(1), &json!("SCRIPT")));
    assert_eq!(answer["remote_files"]["copied"], json!(["small.txt"]));
    assert_holds(
        &answer["remote_files"]["not_copied"].to_string(),
        &["-rf", "plain", "big.txt", "20 MB"],
    );
    assert!(near.path("small.txt").exists() && !near.path("big.txt").exists());

    near.run(&["check", "No7"]).fails(78, "no profile No7");
    near.ok(&["add", "No7", "--site", "Form", "--check", &form, "--signed-out", "/form"]);
    near.run(&["exec", "--put", "missing.txt", "-c", "1"]).fails(2, "Cannot put missing.txt");
    near.run(&["exec", "-c", "open('../../No7/account.json')"]).fails(1, "data home");

    // A caller that dies takes its command with it.
    let caller = near.start(&[
        "exec",
        "-c",
        &format!("goto({:?}); wait(seconds=100)", server.page("/began", "")),
    ]);
    wait_until("the script has begun", || !server.requests("GET", "/began").is_empty());
    drop(caller);
    assert_eq!(near.json(&["exec", "-c", "1 + 1", "--timeout", "60"])["output"], "2");

    let mut mcp = Piped::start(&near, &[]);
    assert_holds(&mcp.ok("open", json!({ "url": form, "profile": "-" })), &["button \"Send\""]);
    assert_holds(
        &mcp.ok("exec", json!({ "code": "shot('tool.png')" })),
        &["Copied to this folder: tool.png"],
    );
    assert!(near.path("tool.png").exists());
    let image = mcp.ask(crate::mcp::tool_call(1, "screenshot", json!({})));
    assert!(
        image["result"]["content"][1]["data"].as_str().unwrap().starts_with("iVBOR"),
        "{image}"
    );
    assert_holds(
        &mcp.ok("open", json!({ "view": true, "note": "Look" })),
        &["Live view: http://127.0.0.1:"],
    );
    mcp.fails("act", json!({ "action": "click", "target": "e999" }), "e999");
    assert_holds(&far.ok(&["sessions"]), &["mcp-"]);
    mcp.finish();
    assert!(!far.ok(&["sessions"]).contains("mcp-"));
    fs::write(far.home().join("policy.json"), r#"{"javascript": "confirm"}"#).unwrap();
    let mut asking = Piped::start(&near, &[]);
    let client = json!({ "protocolVersion": "2025-11-25", "capabilities": { "elicitation": {} } });
    asking.ask(json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }));
    asking.send(crate::mcp::tool_call(1, "exec", json!({ "code": "page.evaluate('6 * 7')" })));
    let (question, yes) =
        (asking.next(), json!({ "action": "accept", "content": { "approve": true } }));
    asking.send(json!({ "jsonrpc": "2.0", "id": question["id"], "result": yes }));
    assert!(
        asking.next()["result"]["content"][0]["text"].as_str().unwrap().starts_with("42"),
        "{question}"
    );
    let mut held = Piped::start(&near, &["--profile", "No7", "--locked"]);
    assert_holds(&held.ok("list_profiles", json!({})), &["No7"]);
    held.fails("snap", json!({ "profile": "-" }), "held to one session of No7");

    let near = near.with("NOVI_BROWSER_REMOTE", "gone");
    near.run(&["list"]).fails(69, "Connection refused");
    Piped::start(&near, &[]).fails("list_profiles", json!({}), "Cannot reach novi-browser on gone");
    assert!(!near.home().exists(), "nothing ran on the near side");
    near.with("NOVI_BROWSER_REMOTE", "-oProxyCommand=true")
        .run(&["list"])
        .fails(2, "a host for ssh");
}

#[test]
fn a_far_side_can_write_nothing_but_plain_names() {
    let far = with_program(
        Sandbox::new(),
        "novi-browser",
        "echo novi-browser relay 1; read order; cat ~/answer",
    );
    let (near, _sshd) = connected_to(&far);
    let outside = near.path("../absolute").display().to_string();
    let names = ["../above", &outside, "sub/below", ".envrc", "a\\b", "\u{1b}[2J", "fine.txt"];
    let files = names.map(|name| json!({ "name": name, "bytes": "aGk=" }));
    let answer =
        json!({ "code": 77, "stdout": "", "stderr": "signed out", "files": files, "left": [] });
    fs::write(far.path("../user/answer"), format!("{answer}\n")).unwrap();
    let listed = near.run(&["list"]).fails(77, "signed out").stdout;
    assert_holds(
        &listed,
        &["Copied to this folder: fine.txt", "Not copied: \"../above\": its name is not a plain"],
    );
    assert!(listed.lines().count() == names.len() && !listed.contains('\u{1b}'), "{listed}");
    let written: Vec<_> =
        fs::read_dir(near.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(written, ["fine.txt"]);
    assert!(!near.path("../above").exists() && !near.path("../absolute").exists());

    fs::write(far.path("../user/answer"), "{\"code\":0,").unwrap();
    near.run(&["list"]).fails(1, "any part of the call may have run");
}
