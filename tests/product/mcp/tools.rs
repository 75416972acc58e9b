//! What each tool does.

use super::*;

fn shop(site: &Server, profile: &str) -> Value {
    site.route("/account", |request| match request.cookie("user") {
        Some(user) => Response::html(&format!(
            "<h1>Hello {user}</h1><button onclick=\"fetch('/order', {{method: \
             'POST'}})\">Order</button>"
        )),
        None => Response::redirect("/login"),
    });
    site.route("/login", |request| match request.field("user") {
        Some(user) => Response::redirect("/account").header("Set-Cookie", &format!("user={user}")),
        None => Response::html(
            "<form method=post><label>User <input name=user></label><input type=password \
             id=pw><button>Go</button></form>",
        ),
    });
    site.page("/order", "");
    json!({ "profile": profile, "site": "Shop", "check": site.url("/account"), "signed_out": ["/login"] })
}

#[track_caller]
fn holds(text: String, words: &str) {
    assert!(text.contains(words), "wanted {words:?} in:\n{text}");
}

#[test]
fn an_agent_registers_signs_in_orders_once_and_leaves_a_note() {
    let (sandbox, site) = (Sandbox::new().with("NOVI_BROWSER_SECRET_PW", "hunter2"), Server::new());
    let mut mcp = Piped::start(&sandbox, &[]);
    mcp.ok("add_site", shop(&site, "No1"));
    mcp.fails("open", json!({ "site": "Shop" }), "/login");
    mcp.fails("exec", json!({ "code": "fill('#pw', secret('pw'))" }), "secret");
    sandbox.ok(&["add", "No1", "--site", "Shop"]);
    mcp.ok("exec", json!({ "code": "fill('#pw', secret('pw'))" }));
    mcp.ok("act", json!({ "action": "fill", "target": "[name=user]", "value": "007" }));
    holds(mcp.ok("act", json!({ "action": "press", "value": "Enter" })), "Hello 007");

    let order = json!({ "code": "commit('text=Order', 'order-1', 'One order')" });
    mcp.ok("exec", order.clone());
    mcp.fails("exec", order.clone(), "UNKNOWN_OUTCOME");
    holds(mcp.ok("ledger", json!({})), "order-1  intent");
    holds(mcp.ok("ledger", json!({ "key": "order-1", "state": "done" })), "order-1  done");
    mcp.fails("exec", order, "ALREADY_DONE");
    assert_eq!(site.requests("POST", "/order").len(), 1);

    mcp.ok("remember", json!({ "text": "Order asks for no confirmation." }));
    mcp.fails("remember", json!({ "text": "It is hunter2." }), "secret");
    holds(mcp.ok("memory", json!({ "search": "CONFIRM" })), "Shop: Order asks");
    holds(mcp.ok("close", json!({ "profile": "No1" })), "Stopped No1");
    holds(mcp.ok("open", json!({ "url": site.url("/account"), "session": "later" })), "Hello 007");
    holds(mcp.ok("list_profiles", json!({})), "Shop: READY");
    holds(mcp.ok("close", json!({ "all": true })), "Stopped No1");
}

#[test]
fn a_page_is_read_acted_on_and_pictured() {
    let (sandbox, site) = (Sandbox::new(), Server::new());
    let mut mcp = Piped::start(&sandbox, &[]);
    let markup = "<title>Form</title><h1>Tall page</h1><input id=a value=old><select><option>Red<option>Blue</select>
        <input type=checkbox><div style='height: 6000px'></div><p>The very end</p><p id=state></p><script>
        oninput = () => state.textContent = JSON.stringify([...document.querySelectorAll('input, select')].map(it => it.checked || it.value));
        onscroll = () => document.title = scrollY > 5000 ? 'At the bottom' : 'Form';
        </script>";
    holds(
        mcp.ok("act", json!({ "action": "goto", "target": site.page("/", markup) })),
        "Tall page",
    );
    assert!(!mcp.ok("snap", json!({})).contains("Tall page"));
    holds(mcp.ok("snap", json!({ "full": true })), "Tall page");
    holds(mcp.ok("snap", json!({ "find": "very end" })), "The very end");
    holds(mcp.ok("inspect", json!({ "kind": "tabs" })), "Form");
    holds(mcp.ok("inspect", json!({ "kind": "sessions" })), "session mcp-");
    mcp.ok("exec", json!({ "code": "page.evaluate('console.log(`one`); console.error(`two`)')" }));
    assert!(!mcp.ok("inspect", json!({ "kind": "console", "limit": 1 })).contains("log: one"));
    holds(mcp.ok("inspect", json!({ "kind": "console", "since": 0, "seq": 0 })), "log: one");
    holds(mcp.ok("inspect", json!({ "kind": "errors" })), "error: two");
    holds(mcp.ok("inspect", json!({ "kind": "network" })), "#1 GET 200");
    holds(mcp.ok("inspect", json!({ "kind": "body", "seq": 1 })), "<h1>Tall page</h1>");
    holds(mcp.ok("inspect", json!({ "kind": "perf" })), "cls 0");
    mcp.fails("inspect", json!({ "kind": "body" }), "seq");

    for (action, target, value) in [
        ("fill", "#a", ""),
        ("select", "select", "Blue"),
        ("set_checked", "[type=checkbox]", "true"),
        ("click", "h1", ""),
    ] {
        mcp.ok("act", json!({ "action": action, "target": target, "value": value }));
    }
    holds(mcp.ok("exec", json!({ "code": "text('#state')" })), r#"["","Blue",true]"#);
    holds(mcp.ok("act", json!({ "action": "scroll", "value": "bottom" })), "At the bottom");
    mcp.fails("act", json!({ "action": "clik" }), "Did you mean click");
    mcp.fails("act", json!({ "action": "done", "value": "key" }), "page helpers only");
    mcp.fails("exec", json!({ "code": "print('before'); 1 / 0" }), "before\n");

    let mut size = |arguments| {
        let reply = mcp.ask(tool_call(1, "screenshot", arguments));
        let data =
            reply["result"]["content"][1]["data"].as_str().unwrap_or_else(|| panic!("{reply}"));
        let png = data_encoding::BASE64.decode(data.as_bytes()).unwrap();
        assert_eq!(&png[1..4], b"PNG");
        (
            [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap())),
            text_of(&reply, false),
        )
    };
    assert_eq!(size(json!({ "annotate": true })).0, [1440, 900]);
    assert!(size(json!({ "target": "#a" })).0[1] < 100);
    let ([_, height], text) = size(json!({ "full_page": true }));
    assert!((1000..=2000).contains(&height) && text.starts_with('!'), "{height}: {text}");
    mcp.fails("screenshot", json!({ "target": "e9999" }), "e9999");
}

#[test]
fn a_locked_server_keeps_to_its_profile_and_session() {
    let (sandbox, site) = (Sandbox::new(), Server::new());
    let mut free = Piped::start(&sandbox, &[]);
    free.ok("add_site", shop(&site, "No1"));
    free.ok(
        "add_site",
        json!({ "profile": "No2", "site": "Bank", "check": "http://bank.test/", "signed_out": ["/in"] }),
    );
    free.ok("exec", json!({ "profile": "No1", "session": "other", "code": "1" }));
    sandbox.run(&["mcp", "--locked"]).fails(2, "--profile");
    sandbox.run(&["mcp", "--profile", "No3"]).fails(78, "No3");

    let mut mcp = Piped::start(&sandbox, &["--profile", "no01", "--session", "mine", "--locked"]);
    for (tool, arguments) in [
        ("snap", json!({ "profile": "No2" })),
        ("snap", json!({ "profile": "-" })),
        ("snap", json!({ "session": "other" })),
        ("add_site", shop(&site, "No2")),
        ("close", json!({ "all": true })),
    ] {
        mcp.fails(tool, arguments, "held to");
    }
    mcp.fails("open", json!({ "site": "Bank" }), "no site");
    mcp.ok("exec", json!({ "profile": "No1", "session": "mine", "code": "1" }));
    let seen =
        mcp.ok("list_profiles", json!({})) + &mcp.ok("inspect", json!({ "kind": "sessions" }));
    assert!(
        seen.contains("session mine") && !seen.contains("No2") && !seen.contains("other"),
        "{seen}"
    );
    mcp.ok("close", json!({ "profile": "No1" }));
    let left = sandbox.ok(&["sessions"]);
    assert!(left.contains("session other") && !left.contains("mine"), "{left}");
}

#[test]
fn a_long_ledger_shows_its_open_keys_and_its_latest() {
    let sandbox = Sandbox::new();
    let line = |number| {
        format!(
            "{}\n",
            json!({ "key": format!("k{number}."), "state": if number == 0 { "intent" } else { "done" } })
        )
    };
    std::fs::create_dir_all(sandbox.home().join("-")).unwrap();
    std::fs::write(sandbox.home().join("-/ledger.jsonl"), (0..100).map(line).collect::<String>())
        .unwrap();
    let mut mcp = Piped::start(&sandbox, &[]);
    let listed = mcp.ok("ledger", json!({}));
    assert_eq!(
        ["k0.", "k1.", "k99.", "49 older"].map(|part| listed.contains(part)),
        [true, false, true, true]
    );
    holds(mcp.ok("ledger", json!({ "key": "k1." })), "k1.  done");
}
