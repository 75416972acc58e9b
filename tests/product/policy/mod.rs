//! What a person lets an agent do. The policy is read for each call, so one browser serves many
//! policies.

mod approvals;
mod audit;
mod input;
mod places;
mod reading;
mod settings;

use crate::harness::{Response, Sandbox, Server, assert_holds, wait_until};
use serde_json::{Value, json};
use std::fs;

const ASKS: &str = "CONFIRMATION_REQUIRED";

pub fn set_policy(sandbox: &Sandbox, policy: Value) {
    fs::create_dir_all(sandbox.home()).unwrap();
    fs::write(sandbox.home().join("policy.json"), policy.to_string()).unwrap();
}

/// The whole `--json` answer of a command that must fail with this kind of error.
#[track_caller]
fn failure(sandbox: &Sandbox, arguments: &[&str], kind: &str) -> Value {
    let ran = sandbox.run(&[&["--json"], arguments].concat());
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(
        ran.code == Some(1) && answer["error"]["kind"] == kind,
        "wanted {kind} of {arguments:?}: {answer:#}"
    );
    answer
}

#[track_caller]
fn refused(sandbox: &Sandbox, code: &str, words: &str) {
    let message = failure(sandbox, &["exec", "-c", code], "REFUSED")["error"]["message"].take();
    assert_holds(message.as_str().unwrap(), &[words]);
}

/// The id of the question that the command stops at, which must hold these words.
#[track_caller]
fn question(sandbox: &Sandbox, arguments: &[&str], words: &str) -> String {
    let approval = failure(sandbox, arguments, ASKS)["error"]["approval"].take();
    assert_holds(approval["what"].as_str().unwrap(), &[words]);
    approval["id"].as_str().unwrap().into()
}

#[track_caller]
fn asks(sandbox: &Sandbox, code: &str, words: &str) -> String {
    question(sandbox, &["exec", "-c", code], words)
}

/// Approves, resumes, and gives what the rest of the script printed.
#[track_caller]
fn allow(sandbox: &Sandbox, id: &str) -> String {
    sandbox.ok(&["approve", id]);
    sandbox.json(&["exec", "--resume", id])["output"].as_str().unwrap().into()
}

/// A checkout that stays in place. Each payment is a POST to `/paid`, and each step before it one
/// to `/step`.
pub struct Till {
    pub server: Server,
    pub url: String,
}

impl Till {
    pub fn new() -> Self {
        let server = Server::new();
        server
            .route("/paid", |_| Response::html("").status(204))
            .route("/step", |_| Response::html(""));
        let frame = server.page(
            "/frame",
            "<form method=post action=/paid><button id=inner>Pay in frame</button></form>",
        );
        let frame = frame.replace("127.0.0.1", "localhost");
        let url = server.page(
            "/till",
            &format!(
                "<form method=post action=/paid><input id=note name=note aria-label=Note>
                <button id=pay style='position: fixed; left: 600px; top: 300px; width: 200px; height: 50px'>
                <span id=word>Pay</span> now</button><button id=other>Pay</button>
                <input id=city role=combobox aria-label=City></form>
                <select id=size aria-label=Size><option>Small<option>Large</select>
                <label id=label for=other>Finish</label>
                <button id=step onclick=\"fetch('/step', {{method: 'POST'}})\">Next</button>
                <span id=box style='display: inline-block' aria-label=Actions role=group><span style='cursor: pointer'
                  onclick=\"fetch('/paid', {{method: 'POST'}})\">Pay <b id=icon>later</b></span></span>
                <iframe src={frame}></iframe>"
            ),
        );
        Self { server, url }
    }

    pub fn payments(&self) -> usize {
        self.server.requests("POST", "/paid").len()
    }

    pub fn steps(&self) -> usize {
        self.server.requests("POST", "/step").len()
    }

    /// A sandbox whose guest is at the till, where paying needs a yes.
    pub fn guarded() -> (Self, Sandbox) {
        let (till, sandbox) = (Self::new(), Sandbox::new());
        set_policy(&sandbox, json!({ "confirm": pay_rule() }));
        sandbox.ok(&["goto", &till.url]);
        (till, sandbox)
    }
}

pub fn pay_rule() -> Value {
    json!([{ "action": "click", "name_pattern": "pay|buy" }])
}
