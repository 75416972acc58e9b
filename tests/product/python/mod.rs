//! `exec --python` and `cdp-url`, with real Python, real Playwright and real Puppeteer.

mod clients;
mod failures;
mod habits;

use crate::harness::shop::{PASSWORD, USER};
use crate::harness::{Ran, Response, Sandbox, Server, Shop, assert_holds, ref_of, tool};
use serde_json::json;
use std::fs;

/// Its `--python` has Playwright and pandas.
fn sandbox() -> Sandbox {
    Sandbox::new().with("NOVI_BROWSER_PYTHON", tool("venv/bin/python"))
}

fn run(sandbox: &Sandbox, code: &str) -> Ran {
    sandbox.run(&["exec", "--python", "-c", code])
}

/// The script's own output. It must succeed.
#[track_caller]
fn output(sandbox: &Sandbox, code: &str) -> String {
    sandbox.json(&["exec", "--python", "-c", code])["output"].as_str().unwrap().to_owned()
}

#[test]
fn one_script_mixes_helpers_playwright_the_ledger_and_pandas() {
    let (shop, sandbox) = (Shop::new(), sandbox());
    shop.add_to(&sandbox, "No1");
    shop.save_login(&sandbox);
    sandbox.run_with_input(&["secret", "set", "shop"], PASSWORD.as_bytes()).ok();
    shop.server.route("/orders", |_| {
        Response::html(
            "<title>Orders</title><button onclick='load()'>Load</button><table id=t></table>\
             <form method=post action=/send><button>Send</button></form><script>\
             async function load() { const rows = await (await fetch('/api')).json();\
             t.innerHTML = '<tr><th>Item<th>Price' + rows.map(r => `<tr><td>${r[0]}<td>${r[1]}`)\
             .join('') }</script>",
        )
    });
    shop.server.route("/send", |_| Response::html("<title>Sent</title>Sent"));
    let script = format!(
        r#"
import pandas
login()
goto({orders:?})
refs = dict(re.findall(r'button "(\w+)" \[ref=(\w+)\]', snap()))
page.route("**/api", lambda route: route.fulfill(json=[["Tea", 3], ["Cup", 4]]))
print("Tea" in click(refs["Load"]), ref(refs["Send"]).inner_text(), text(page.locator("th").first))
frame = pandas.DataFrame(table("table"))
frame.to_csv("orders.csv", index=False)
key = fingerprint("Shop", "orders")
commit(refs["Send"], key, "Send the orders")
done(key)
try:
    commit(refs["Send"], key, "Send the orders")
except BrowserError:
    print("once")
page.title(), int(frame.Price.astype(int).sum())
"#,
        orders = shop.url("/orders")
    );
    let answer = sandbox.json(&["exec", "No1", "--python", "-c", &script]);
    assert_eq!(answer["output"], "True Send Item\nonce\n('Sent', 7)");
    let table = fs::read_to_string(sandbox.path("orders.csv")).unwrap();
    assert_eq!(table, "Item,Price\nTea,3\nCup,4\n");
    let sent = shop.server.requests("POST", "/send");
    assert!(sent.len() == 1 && sent[0].cookie("sid").is_some(), "{sent:?}");
    assert!(shop.server.requests("GET", "/api").is_empty());
    assert_holds(&sandbox.ok(&["ledger", "No1"]), &["done"]);

    // The route goes on working while no script runs.
    let view = sandbox.ok(&["goto", &shop.url("/orders")]);
    assert_holds(&sandbox.ok(&["click", &ref_of(&view, "\"Load\"")]), &["Tea"]);

    // A secret is typed, and never given out.
    let sign_in = format!(
        "goto({:?}); fill('#user', {USER:?}); fill('#password', secret('shop'))\n\
         print(secret('shop'), page.input_value('#password'))",
        shop.url("/login")
    );
    assert!(!output(&sandbox, &sign_in).contains("battery"));

    // Whole programs are signed in, and their `close` leaves the browser and the last tab.
    let account = shop.url("/account");
    let sync = format!(
        r#"
from playwright.sync_api import sync_playwright
with sync_playwright() as p:
    browser = p.chromium.launch(headless=True)
    tab = browser.new_context(viewport={{"width": 500, "height": 400}}, locale="ko-KR").new_page()
    tab.goto({account:?})
    print(tab.inner_text("h1"), tab.evaluate("[innerWidth, navigator.language]"))
    browser.close()
"#
    );
    let asynchronous = format!(
        r#"
import asyncio
from playwright.async_api import async_playwright
async def main():
    async with async_playwright() as p:
        browser = await p.chromium.launch()
        tabs = [await browser.new_page() for _ in range(2)]
        await asyncio.gather(*(tab.goto({account:?}) for tab in tabs))
        print([await tab.title() for tab in tabs])
        await browser.close()
asyncio.run(main())
"#
    );
    let browser = sandbox.browser_pid("No1");
    assert_eq!(output(&sandbox, &sync), "Hello, ann [500, 'ko-KR']");
    assert_eq!(output(&sandbox, &asynchronous), "['Account', 'Account']");
    assert_eq!(output(&sandbox, &sync), "Hello, ann [500, 'ko-KR']");
    let left = "len(pages()), page.title(), page.evaluate('innerWidth')";
    assert_eq!(sandbox.output(left), "(2, 'Account', 1440)");
    assert_eq!(sandbox.browser_pid("No1"), browser);
    run(&sandbox, "ctx.clear_cookies()").fails(1, "would sign this profile out");
}

#[test]
fn scripts_keep_their_variables_and_take_each_callers_place() {
    let (server, sandbox) = (Server::new(), sandbox());
    server.route("/", |_| {
        Response::html(
            "<title>Home</title><button onclick='this.innerText = \
             confirm(`Sure?`)'>Ask</button><a href=/popup target=_blank>Open</a><input type=button \
             value=Tell onclick='alert(1)'>",
        )
    });
    assert_eq!(
        output(&sandbox, "class A: n = 1\nimport os, sys\n'playwright' in sys.modules"),
        "False"
    );
    fs::create_dir(sandbox.path("sub")).unwrap();
    fs::write(sandbox.path("sub/near.py"), "WORD = '가'").unwrap();
    let script = "import near\nprint('warned', file=sys.stderr)\nos.system('echo child')\n\
        print(A.n, os.environ['COLOUR'], os.path.basename(os.getcwd()), near.WORD, end='')";
    let mut elsewhere = sandbox.command(&["exec", "--python", "-c", script]);
    let ran = elsewhere.current_dir(sandbox.path("sub")).env("COLOUR", "red").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&ran.stdout), "child\n1 red sub 가\n");
    assert_eq!(String::from_utf8_lossy(&ran.stderr), "warned\n");
    assert_eq!(output(&sandbox, "'COLOUR' in os.environ"), "False");

    let failed = run(&sandbox, "def f():\n    json.loads('{')\nprint('before')\nf()");
    let failed = failed.fails(1, "JSONDecodeError");
    assert_eq!(failed.stdout, "before\n");
    assert_holds(&failed.stderr, &["line 4, in <module>", "f()", "line 2, in f"]);
    assert!(!failed.stderr.contains("novi_") && !failed.stderr.contains("decoder.py"));
    run(&sandbox, "print(1)\nf(").fails(1, "SyntaxError");
    assert_eq!(output(&sandbox, "print(1); sys.exit(0); print(2)"), "1");

    // Helpers answer and fail as in the built-in interpreter.
    let home = format!("goto({:?})", server.url("/"));
    for code in ["click('#none')", "click('e999')", "click()", "wait(text='x', timeout=0.1)"] {
        let code = format!("{home}\n{code}");
        let [real, built_in] = [&["--python"][..], &[]].map(|flags| {
            let ran = sandbox.run(&[&["--json", "exec", "-c", &code], flags].concat());
            let answer: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
            (ran.code, answer["error"]["kind"].clone())
        });
        assert!(real == built_in && real.0 != Some(0), "{code}: {real:?} {built_in:?}");
    }
    let caught =
        "try: wait(text=re.compile('^x$'), timeout=0.1)\nexcept TimeoutError: print('late')";
    assert_eq!(output(&sandbox, caught), "late");

    // With Playwright connected, a dialog is a helper's to answer, or else Playwright's.
    let dialogs = "page.click('button'); print(text('button'))\n\
        click('button'); dialog(True); print(text('button'))\n\
        page.once('dialog', lambda d: d.dismiss()); page.click('button'); print(text('button'))\n\
        page.once('dialog', lambda d: (print(d.message), d.accept())); page.click('input')\n\
        page.wait_for_timeout(100)";
    assert_eq!(output(&sandbox, dialogs), "false\ntrue\nfalse\n1");

    // A route reaches a popup's first request, and `page` follows a helper to another tab.
    let popup = "ctx.route('**/popup', lambda route: route.fulfill(body='<title>Mock</title>', \
        content_type='text/html'))\n\
        with page.expect_popup() as info: page.click('a')\n\
        info.value.wait_for_load_state(); print(info.value.title(), page.title())\n\
        info.value.close(); new_tab(); print(page.url, len(ctx.pages))";
    assert_eq!(output(&sandbox, popup), "Mock Home\nabout:blank 2");
    assert!(server.requests("GET", "/popup").is_empty());
}

#[test]
fn the_policy_and_the_server_must_both_allow_python() {
    let sandbox = sandbox().with("NOVI_BROWSER_EXEC", "python");
    let which = "import sys; hasattr(sys, 'executable')";
    assert_eq!(sandbox.output(which), "True");
    let exec = |flags: &[&str], arguments| {
        let mut server = crate::mcp::Piped::start(&sandbox, flags);
        server.ask(crate::mcp::initialize("2025-06-18"));
        let list = server.ask(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }));
        let reply = server.ask(crate::mcp::tool_call(2, "exec", arguments));
        let text = reply["result"]["content"][0]["text"].as_str().unwrap().to_owned();
        (list.to_string().contains("\"python\""), text)
    };
    let asking = json!({ "code": which, "python": true });
    let (is_offered, refusal) = exec(&[], asking.clone());
    assert!(!is_offered && refusal.contains("mcp --allow-python"), "{refusal}");
    assert_eq!(exec(&[], json!({ "code": which })), (false, "False".into()));
    assert_eq!(exec(&["--allow-python"], asking), (true, "True".into()));

    let policy = sandbox.home().join("policy.json");
    for keys in [r#"{"javascript": "deny"}"#, r#"{"python": "confirm"}"#] {
        fs::write(&policy, keys).unwrap();
        run(&sandbox, "open('ran', 'w')").fails(1, "python: allow");
        sandbox.run(&["cdp-url"]).fails(1, "python: allow");
    }
    fs::write(&policy, r#"{"python": "allow", "javascript": "deny"}"#).unwrap();
    assert_eq!(output(&sandbox, "1"), "1");
    sandbox.ok(&["policy", "--preset", "strict"]);
    run(&sandbox, "open('ran', 'w')").fails(1, "python: allow");
    assert!(!sandbox.path("ran").exists());
}
