//! `audit.jsonl`.

use super::*;
use std::path::Path;

fn lines(path: &Path) -> Vec<Value> {
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_call_has_one_line_and_none_has_a_typed_value() {
    let (till, sandbox) = Till::guarded();
    let script = "fill('#note', 'typed-one'); page.locator('#note').press_sequentially('typed-two'); \
         click('#pay')\n'ok'";
    allow(&sandbox, &asks(&sandbox, script, "Pay"));
    sandbox.run(&["fill", "#pay", "typed-three"]).fails(1, "not a text field");
    sandbox.run(&["exec", "No9", "-c", "'typed-four'"]).fails(78, "No9");
    let killed = sandbox.start(&["exec", "-c", "click('#step')\nwhile True: pass"]);
    wait_until("the script runs", || till.steps() == 1);
    drop(killed);
    sandbox.exec("1");

    let path = sandbox.home().join("audit.jsonl");
    let log = lines(&path);
    let brief: Vec<_> = log
        .iter()
        .map(|it| json!([it["call"], it["profile"], it["helpers"], it["outcome"]]))
        .collect();
    let wanted = json!([
        ["goto", "-", ["goto"], "ok"],
        ["exec", "-", ["fill", "press_sequentially", "click"], ASKS],
        ["approve", null, [], "ok"],
        ["resume", "-", [], "ok"],
        ["fill", "-", ["fill"], "REFUSED"],
        ["exec", "No9", [], "NOT_FOUND"],
        ["exec", "-", ["click"], "CANCELLED"],
        ["exec", "-", [], "ok"],
    ]);
    assert_eq!(json!(brief), wanted);
    assert!(log.iter().all(|line| line["session"] == "main"
        && line["at"].is_string()
        && line["duration_ms"].is_u64()));
    assert_eq!([&log[1]["chars_in"], &log[7]["chars_out"]], [script.len(), 1]);
    assert!(!fs::read_to_string(&path).unwrap().contains("typed-"));
    assert_holds(
        &sandbox.ok(&["audit"]),
        &["8 calls", "4 failed", "Outcomes: ok 4", "Helpers: click 2, fill 2"],
    );

    let moved = sandbox.path("calls.jsonl");
    let sandbox = sandbox.with("NOVI_BROWSER_AUDIT_PATH", &moved);
    refused(&sandbox, "open('calls.jsonl', 'w')", "data home");
    assert_eq!(lines(&moved).len(), 1);
    let sandbox = sandbox.with("NOVI_BROWSER_AUDIT_PATH", moved.join("below-a-file"));
    assert_holds(&sandbox.exec("6 * 7"), &["42", "missing from the audit log"]);
}

#[test]
fn a_full_log_is_rotated_and_still_summarised() {
    let sandbox = Sandbox::new();
    set_policy(&sandbox, json!({}));
    let path = sandbox.home().join("audit.jsonl");
    sandbox.ok(&["sessions"]);
    let mut old = lines(&path).remove(0);
    old["at"] = "2001-01-01 00:00:00".into();
    let recent = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("{old}\n{recent}{{\"torn{}", " ".repeat(5 << 20))).unwrap();
    sandbox.ok(&["ledger"]);
    assert_eq!(lines(&path).len(), 1);
    assert_eq!(sandbox.json(&["audit"])["commands"], json!({ "ledger": 1, "sessions": 1 }));
    assert_eq!(sandbox.json(&["audit", "--days", "36500"])["commands"]["sessions"], 2);
}
