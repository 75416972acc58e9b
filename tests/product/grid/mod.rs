//! The `grid` provider. Tests that need a real Selenium Grid are ignored, and `cargo xtask grid`
//! runs them one at a time on a Grid with two nodes of two slots each.

mod jobs;
mod leases;
mod refusals;

use crate::harness::{Sandbox, wait_until};
use novi_browser::sys::process;
use serde_json::Value;

/// The Grid's address, with its credentials.
pub fn url() -> String {
    std::env::var("NOVI_BROWSER_TEST_GRID").expect("run this test with `cargo xtask grid`")
}

/// The hub's own word on its nodes that are up.
fn nodes() -> Vec<Value> {
    let url = url::Url::parse(&url()).unwrap();
    let request = minreq::get(format!("{}/status", url.origin().ascii_serialization()))
        .with_header(
            "Authorization",
            novi_browser::base::https::basic_authorization(&url).unwrap(),
        );
    let status: Value = serde_json::from_slice(request.send().unwrap().as_bytes()).unwrap();
    let nodes = status["value"]["nodes"].as_array().unwrap().iter();
    nodes.filter(|node| node["availability"] == "UP").cloned().collect()
}

/// The ids of the sessions in a node's slots.
fn sessions_of(node: &Value) -> Vec<String> {
    let slots = node["slots"].as_array().unwrap().iter();
    slots.filter_map(|slot| slot["session"]["sessionId"].as_str().map(String::from)).collect()
}

fn sessions() -> Vec<String> {
    nodes().iter().flat_map(sessions_of).collect()
}

/// It is the product that must have freed them: the Grid's own timeout would take longer.
#[track_caller]
fn assert_every_slot_is_free(sandbox: &Sandbox) {
    let began = std::time::Instant::now();
    wait_until("every slot is free", || sessions().is_empty());
    assert!(began.elapsed() < SESSION_TIMEOUT / 2, "the Grid had to end a session itself");
    let records = sandbox.home().join("_leases").read_dir().unwrap();
    assert_eq!(records.count(), 0, "a lease is still recorded");
}

/// The nodes' `--session-timeout`.
const SESSION_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);

fn kill_worker(sandbox: &Sandbox, profile: &str) {
    let worker = sandbox.worker_pid(profile);
    process::kill(worker);
    assert!(process::wait_until_gone(worker, crate::harness::PATIENCE));
}
