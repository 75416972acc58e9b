//! The official SDK clients do a real task, over both transports and in both eras.

use super::*;
use crate::harness::BINARY;

/// `client` makes the command, and `eras` are its names for them, the stateless one last.
fn check(client: impl Fn(&Sandbox) -> Command, eras: &[&str]) {
    let (sandbox, site) = (Sandbox::new().with("NOVI_BROWSER_HTTP_TOKEN", TOKEN), Server::new());
    let (page, (_server, host, _)) = (search_page(&site), listen(&mut sandbox.program(BINARY)));
    crate::policy::set_policy(
        &sandbox,
        json!({ "confirm": [{ "action": "click", "name_pattern": "search" }] }),
    );
    // Another session keeps the one browser running.
    sandbox.ok(&["exec", "--session", "keeper", "-c", "1"]);
    for server in [BINARY, &format!("http://{host}/mcp")] {
        for era in eras {
            let seen = Started::new(client(&sandbox).args([era, server, &page])).finish().ok();
            let seen: Value = serde_json::from_str(&seen).unwrap();
            assert!(
                seen["diff"].as_str().unwrap().contains(&format!("3 books on {era}")),
                "{seen}"
            );
            assert_eq!(
                (&seen["tools"][0], &seen["image"], &seen["failed"]),
                (&json!("list_profiles"), &json!("image/png"), &json!(true))
            );
            assert_eq!(
                seen["asked"],
                json!([format!(
                    "The agent wants novi-browser to click button \"Search\" on {page}, where the \
                     page shows \"Title [{era}] [here]\"."
                )])
            );
            assert_eq!(
                seen["handed"],
                server != BINARY && Some(era) == eras.last(),
                "{era} at {server}"
            );
        }
    }
    assert_eq!(site.requests("GET", "/results").len(), 2 * eras.len());
}

#[test]
fn the_typescript_clients_search_a_page() {
    check(|sandbox| node(sandbox, "sdk_client.cjs"), &["v1", "legacy", STATELESS]);
}

#[test]
fn the_python_client_searches_a_page() {
    let python = |sandbox: &Sandbox| {
        let mut python = sandbox.program(tool("venv/bin/python"));
        python.arg(script("sdk_client.py"));
        python
    };
    check(python, &["legacy", "auto"]);
}

#[test]
fn the_conformance_suites_general_scenarios_pass() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_HTTP_TOKEN", TOKEN);
    let (_server, host, shown_token) = listen(&mut sandbox.program(BINARY));
    assert_ne!(shown_token, TOKEN);
    let report = Started::new(node(&sandbox, "conformance.cjs").arg(format!("http://{host}/mcp")))
        .finish()
        .ok();
    assert!(
        report.matches(", 0 failed, 0 warnings").count() == 5 && !report.contains("Passed: 0"),
        "{report}"
    );
}
