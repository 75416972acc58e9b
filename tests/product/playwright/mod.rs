//! Scripts as agents write them for Playwright. In `scripts/`, `##` starts one and its `#>` lines
//! are what it prints. `cargo xtask playwright` holds real Playwright to the same lines, and with
//! `--bless` takes them from it.

mod limits;
mod own_ways;

use crate::harness::{Response, Sandbox, Server};
use novi_browser::session::bindings::playwright::all_members;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Leaves one new tab and no cookies, without the cost of a new browser.
const AFRESH: &str = "fresh = ctx.new_page()\nfor tab in ctx.pages:\n    if tab != fresh: \
     tab.close()\nctx.clear_cookies()";

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/playwright").join(name)
}

/// A sandbox in whose scripts `base` is the address of `pages/`.
fn site() -> (Sandbox, Server) {
    let server = Server::new();
    for path in folder("pages").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let kind = match path.extension().unwrap().to_str().unwrap() {
            "json" => "application/json",
            "csv" => "text/csv",
            _ => "text/html",
        };
        let response = Response::new(kind, fs::read(&path).unwrap());
        server.route(&format!("/{}", path.file_name().unwrap().display()), move |request| {
            std::thread::sleep(Duration::from_millis(if request.query == "slow" {
                100
            } else {
                0
            }));
            response.clone()
        });
    }
    let sandbox = Sandbox::new();
    sandbox.exec(&format!("base = {:?}", server.url("")));
    (sandbox, server)
}

fn check(file: &str) {
    let (sandbox, _server) = site();
    let text = fs::read_to_string(folder("scripts").join(file)).unwrap();
    let mut faults = Vec::new();
    for script in format!("\n{text}").split("\n## ").skip(1) {
        let (name, code) = script.split_once('\n').unwrap();
        let expected: Vec<&str> =
            code.lines().filter_map(|line| line.strip_prefix("#> ")).collect();
        sandbox.exec(AFRESH);
        let ran = sandbox.run(&["--json", "exec", "-c", code]);
        let answer: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        let printed: Vec<&str> =
            answer["result"]["output"].as_str().unwrap_or_default().lines().collect();
        if ran.code != Some(0) || expected.is_empty() || printed != expected {
            faults.push(format!(
                "{name}\nexpected {expected:#?}\ngot {printed:#?}\n{}{}",
                ran.stdout, ran.stderr
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn scripts_that_read() {
    check("reading.py");
}

#[test]
fn scripts_that_act() {
    check("acting.py");
}

#[test]
fn scripts_with_events_and_frames() {
    check("events.py");
}

#[test]
fn scripts_that_make_their_own_pages() {
    check("content.py");
}

#[test]
fn scripts_that_route_and_call() {
    check("routing.py");
}

#[test]
fn scripts_that_change_the_environment() {
    check("environment.py");
}

#[test]
fn the_scripts_use_every_member() {
    let files = folder("scripts").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let text: String = files
        .chain([folder("own_ways.rs"), folder("../page/environment.rs")])
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let words: Vec<&str> = text
        .split('.')
        .filter_map(|rest| rest.split(|c: char| !c.is_alphabetic() && c != '_').next())
        .collect();
    let is_used = |name: &str| words.iter().any(|word| word.trim_start_matches("not_") == name);
    let unused: Vec<_> =
        all_members().map(|member| member.name).filter(|name| !is_used(name)).collect();
    assert!(unused.is_empty(), "{unused:?}");
    assert!(text.matches("\n## ").count() >= 40);
}
