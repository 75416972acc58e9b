//! Messages on standard input and output.

use super::*;
use crate::harness::{BINARY, wait_until};

#[test]
fn each_handshake_version_is_agreed_and_no_browser_starts() {
    let sandbox = Sandbox::new();
    let mut mcp = Piped::start(&sandbox, &[]);
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        assert_eq!(mcp.ask(initialize(version))["result"]["protocolVersion"], version);
    }
    assert_eq!(mcp.ask(initialize("2099-01-01"))["result"]["protocolVersion"], "2025-11-25");
    mcp.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    assert_eq!(mcp.ask(request(1, "ping", json!({})))["result"], json!({}));
    assert!(mcp.ok("list_profiles", json!({})).contains("Browser: "));
    assert_eq!(sandbox.processes(), []);
    assert!(mcp.finish().is_empty());
}

#[test]
fn a_stateless_client_needs_no_handshake() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(BINARY, sandbox.path("novi-browser-mcp")).unwrap();
    let mut mcp = Piped::spawn(&mut sandbox.program(sandbox.path("novi-browser-mcp")));
    let list = mcp.ask(stateless(STATELESS, request(1, "tools/list", json!({}))))["result"].take();
    assert_eq!([&list["resultType"], &list["cacheScope"]], ["complete", "private"]);
    assert!(list["ttlMs"].is_u64());
    let versions =
        mcp.ask(stateless(STATELESS, request(2, "server/discover", json!({}))))["result"]["supportedVersions"].take();
    assert_eq!(versions[0], STATELESS);
    let error =
        mcp.ask(stateless("2099-01-01", request(3, "tools/list", json!({}))))["error"].take();
    assert_eq!(
        (&error["code"], &error["data"]),
        (&json!(-32022), &json!({ "supported": versions, "requested": "2099-01-01" }))
    );
}

#[test]
fn a_malformed_line_gets_its_error_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut mcp = Piped::start(&sandbox, &[]);
    for (line, id, code) in [
        ("{not json".to_owned(), Value::Null, -32700),
        ("[".repeat(100_000), Value::Null, -32700),
        (
            r#"{"jsonrpc": "2.0", "id": 4, "method": "ping", "params": {"a": "\ud83d"}}"#.into(),
            json!(4),
            -32700,
        ),
        ("[]".into(), Value::Null, -32600),
        (r#"{"id": 5, "method": "ping"}"#.into(), json!(5), -32600),
        (r#"{"jsonrpc": "2.0", "id": null, "method": "ping"}"#.into(), Value::Null, -32600),
        ("x".repeat((32 << 20) + 1), Value::Null, -32600),
        (request(6, "resources/list", json!({})).to_string(), json!(6), -32601),
        (request(7, "tools/call", json!([])).to_string(), json!(7), -32602),
        (tool_call(8, "teleport", json!({})).to_string(), json!(8), -32602),
    ] {
        mcp.send(line);
        let reply = mcp.next();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)), "{reply}");
    }
    mcp.send_bytes(
        b"{\"jsonrpc\": \"2.0\", \"id\": \"latin\", \"method\": \"ping\", \"params\": {\"a\": \
             \"caf\xE9\"}}\n",
    );
    let reply = mcp.next();
    assert_eq!(
        (&reply["id"], &reply["error"]["code"]),
        (&json!("latin"), &json!(-32700)),
        "{reply}"
    );
    mcp.send(format!(
        "\r\n\u{FEFF}{}\r",
        json!([
            request(9, "ping", json!({})),
            cancellation("none"),
            tool_call(10, "memory", json!({}))
        ])
    ));
    let batch = mcp.next();
    assert_eq!(
        (batch.as_array().unwrap().len(), &batch[0]["id"], text_of(&batch[1], false).as_str()),
        (2, &json!(9), "No notes.")
    );
}

#[test]
fn the_catalogue_is_flat_and_small() {
    let sandbox = Sandbox::new();
    let mut mcp = Piped::start(&sandbox, &[]);
    let instructions = mcp.ask(initialize("2025-11-25"))["result"]["instructions"].take();
    let tools = mcp.ask(request(1, "tools/list", json!({})))["result"]["tools"].take();
    for tool in tools.as_array().unwrap() {
        let schema = tool["inputSchema"].as_object().unwrap();
        assert!(
            schema.keys().all(|key| ["type", "properties", "required"].contains(&key.as_str())),
            "{tool}"
        );
        assert!(
            schema["properties"].as_object().unwrap().values().all(|it| it["type"].is_string()),
            "{tool}"
        );
        assert!(
            tool["annotations"]["readOnlyHint"] == true
                || tool["annotations"]["destructiveHint"].is_boolean()
        );
    }
    let paid_for = format!("{tools}{}", instructions.as_str().unwrap());
    for helper in novi_browser::session::bindings::helpers::all() {
        assert!(paid_for.contains(&format!(" {}(", helper.name)), "{}", helper.name);
    }
    let tokens = super::count_tokens(&sandbox, &paid_for);
    println!("The catalogue and instructions are {tokens} tokens.");
    assert!(tokens <= 1900);
}

#[test]
fn cancelling_stops_the_script_and_drops_the_call_behind_it() {
    let (sandbox, site) = (Sandbox::new(), Server::new());
    let mut mcp = Piped::start(&sandbox, &[]);
    let mut long = tool_call("long", "exec", endless_script(&site));
    long["params"]["_meta"] = json!({ "progressToken": "p" });
    mcp.send(long);
    mcp.send(tool_call("queued", "open", json!({ "url": site.url("/after") })));
    wait_until("the script runs", || !site.requests("GET", "/began").is_empty());
    let [first, second] = [mcp.next(), mcp.next()].map(|mut progress| progress["params"].take());
    assert!(
        first["progressToken"] == "p" && first["progress"].as_f64() < second["progress"].as_f64()
    );

    mcp.send(cancellation("queued"));
    mcp.send(cancellation("long"));
    mcp.send(tool_call("next", "exec", json!({ "code": "6 * 7" })));
    let reply =
        std::iter::repeat_with(|| mcp.next()).find(|message| message["method"].is_null()).unwrap();
    assert!(reply["id"] == "next" && text_of(&reply, false).starts_with("42"), "{reply}");
    assert!(mcp.finish().is_empty() && site.requests("GET", "/after").is_empty());
}

#[test]
fn sessions_run_side_by_side_and_each_in_order() {
    let (sandbox, site) =
        (Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "60000"), Server::new());
    let (mut mcp, release) = (Piped::start(&sandbox, &[]), hold(&site));
    mcp.send(tool_call(
        "slow",
        "exec",
        json!({ "session": "a", "code": format!("seen = []; goto('{}')", site.url("/held")) }),
    ));
    for number in 0..10 {
        mcp.send(tool_call(
            number + 10,
            "exec",
            json!({ "session": "a", "code": format!("seen.append({number}); seen") }),
        ));
    }
    wait_until("the slow call runs", || !site.requests("GET", "/held").is_empty());
    assert!(
        mcp.ok("open", json!({ "session": "b", "url": site.page("/quick", "<h1>Quick</h1>") }))
            .contains("Quick")
    );
    drop(release);
    let replies = [(); 11].map(|()| mcp.next());
    let last = replies.iter().find(|reply| reply["id"] == 19).unwrap();
    assert!(text_of(last, false).starts_with("[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"));
}

#[test]
fn the_end_of_input_stops_calls_and_releases_only_the_servers_own_session() {
    let (sandbox, site) = (Sandbox::new(), Server::new());
    let mut named = Piped::start(&sandbox, &["--session", "kept"]);
    named.ok("exec", json!({ "code": "mark = 'still here'" }));
    named.finish();

    let mut mcp = Piped::start(&sandbox, &[]);
    mcp.send(tool_call("long", "exec", endless_script(&site)));
    wait_until("the script runs", || !site.requests("GET", "/began").is_empty());
    assert!(sandbox.ok(&["sessions"]).contains("mcp-"));
    assert!(text_of(&mcp.finish()[0], true).contains("cancelled"));
    assert!(
        !sandbox.ok(&["sessions"]).contains("mcp-") && site.requests("GET", "/after").is_empty()
    );
    assert!(sandbox.ok(&["exec", "--session", "kept", "-c", "mark"]).starts_with("still here"));
}

#[test]
#[ignore = "needs a folder of MCP's JSON Schemas in MCP_SCHEMA_DIR"]
fn every_kind_of_message_fits_the_published_schemas() {
    let schemas = std::env::var_os("MCP_SCHEMA_DIR").expect("it names no folder");
    let (sandbox, site, mut cases) = (Sandbox::new(), Server::new(), Vec::new());
    let mut mcp = Piped::start(&sandbox, &[]);
    let [old, new] = ["2025-11-25", STATELESS];
    for (version, opening, kind) in [
        (old, initialize(old), "InitializeResult"),
        (new, request(1, "server/discover", json!({})), "DiscoverResult"),
    ] {
        let marked = |request| if version == new { stateless(new, request) } else { request };
        for (request, kind) in [
            (opening, kind),
            (request(1, "tools/list", json!({})), "ListToolsResult"),
            (tool_call(1, "open", json!({ "url": search_page(&site) })), "CallToolResult"),
            (tool_call(1, "screenshot", json!({})), "CallToolResult"),
            (tool_call(1, "snap", json!({ "limit": "all" })), "CallToolResult"),
        ] {
            let reply = mcp.ask(marked(request));
            cases.extend([
                json!([version, kind, reply["result"]]),
                json!([version, "JSONRPCResultResponse", reply]),
            ]);
        }
        cases.push(json!([
            version,
            "JSONRPCErrorResponse",
            mcp.ask(marked(tool_call(1, "teleport", json!({}))))
        ]));
        mcp.send("{");
        cases.push(json!([version, "JSONRPCErrorResponse", mcp.next()]));
    }
    cases.push(json!([old, "EmptyResult", mcp.ask(request(1, "ping", json!({})))["result"]]));
    cases.push(json!([
        new,
        "UnsupportedProtocolVersionError",
        mcp.ask(stateless("1", request(1, "tools/list", json!({}))))
    ]));
    cases.push(json!([new, "HeaderMismatchError", super::http::header_mismatch(&sandbox)]));
    crate::policy::set_policy(&sandbox, json!({ "manage": "confirm" }));
    let gated = tool_call(1, "ledger", json!({ "key": "k", "state": "failed" }));
    let asked = mcp.ask(approvals::eliciting(stateless(new, gated.clone())));
    cases.extend([
        json!([new, "InputRequiredResult", asked["result"]]),
        json!([new, "CallToolResultResponse", asked]),
    ]);
    mcp.ask(approvals::eliciting(initialize(old)));
    mcp.send(gated);
    cases.push(json!([old, "ElicitRequest", mcp.next()]));
    mcp.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    cases.push(json!([old, "CancelledNotification", mcp.next()]));
    let mut long = tool_call("long", "exec", endless_script(&site));
    long["params"]["_meta"] = json!({ "progressToken": 7 });
    mcp.send(long);
    let progress = mcp.next();
    cases.extend([old, new].map(|version| json!([version, "ProgressNotification", progress])));

    std::fs::write(sandbox.path("cases.json"), json!(cases).to_string()).unwrap();
    let schemas = std::path::absolute(schemas).unwrap();
    let checked =
        Started::new(node(&sandbox, "validate.cjs").arg(schemas).arg("cases.json")).finish().ok();
    assert_eq!(checked.lines().count(), cases.len());
}
