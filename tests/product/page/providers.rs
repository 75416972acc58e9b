//! A short tour of page work over each way to a browser that we did not start, and what must stay
//! as it was there. `cargo xtask providers` runs all the other page tests on those browsers.

use super::files::Pixels;
use super::{Bench, Place, has, lacks};
use crate::harness::{Gateway, Outside, Response, Sandbox, wait_until};
use serde_json::json;
use std::fs;

/// The tab in which the browser's owner works. It counts each time that it is put behind another.
const OWNERS_PAGE: &str =
    "<title>Mine</title><input id=draft aria-label=Draft value=unsent><a id=file href=/big>File</a>
    <script>document.cookie = 'owner=ann'; var hidden = 0;
    document.onvisibilitychange = () => hidden += document.hidden; note('ready')</script>";

/// Longer than a native message, and than a chunk of a transfer.
fn big() -> Vec<u8> {
    (0..2_500_000_u32).map(|at| (at % 251) as u8).collect()
}

/// Gives the browser, and the address of its owner's tab.
fn borrow(bench: &Bench, start: fn(&Sandbox, &[&str]) -> Outside) -> (Outside, String) {
    bench.server.route("/big", |_| {
        Response::new("application/octet-stream", big())
            .header("Content-Disposition", "attachment; filename=big.bin")
    });
    let mine = bench.server.url(&bench.serve(OWNERS_PAGE));
    let outside = start(&bench.sandbox, &[&mine]);
    wait_until("the owner's page has loaded", || bench.notes() == ["ready"]);
    (outside, mine)
}

/// Typing and clicking in a cross-site frame, with the outcome in the click's own answer.
fn act(bench: &Bench) {
    let markup = "<input aria-label=Name><button onclick=\"setTimeout(() => note(this.textContent = 'Hi ' \
         + $('input').value), 50)\">Go</button>";
    // On a busy machine a frame's new process may be too slow for the first view.
    wait_until("the frame is shown", || {
        bench.open_in(Place::CrossSiteFrame, markup, "").contains("Name")
    });
    has(&bench.exec("fill('<Name>', '가😀'); click('<Go>')"), &["Hi 가😀"]);
    bench.noted(&["Hi 가😀"]);
}

fn move_files(bench: &Bench) {
    fs::write(bench.sandbox.path("가.png"), big()).unwrap();
    bench.open(
        "<input type=file aria-label=File onchange=take(this.files[0])><a href=/big>Save</a>
        <div style='background:#00f;width:100px;height:50px'></div>
        <script>async function take(file) { const bytes = new Uint8Array(await file.arrayBuffer());
            note([file.name, file.type, bytes.length, bytes.every((byte, at) => byte === at % 251)]); }</script>",
    );
    bench.exec("upload('<File>', '가.png')");
    wait_until("the page has read the file", || bench.notes() == ["가.png,image/png,2500000,true"]);
    bench.exec("download('<Save>', 'got.bin'); shot('seen.png')");
    assert!(fs::read(bench.sandbox.path("got.bin")).unwrap() == big());
    assert_eq!(Pixels::of(bench, "seen.png").count([0, 0, 255]), 100 * 50);
}

fn follow_popup(bench: &Bench, outside: &Outside, mine: &str) {
    let popup = bench.serve(
        "<h1>Consent</h1><button onclick=\"note('allowed'); window.close()\">Allow</button>",
    );
    bench.open(&format!(
        "<button onclick=\"window.open('{}')\">Sign in</button>",
        bench.server.url_on("other.test", &popup)
    ));
    let opened = bench.exec("route('/api', status=500); click('<Sign in>')");
    has(&opened, &["new tab opened", "heading \"Consent\"", "a popup begins to load before"]);
    bench.exec("unroute()");
    wait_until("the owner's tab is in front again", || {
        outside.evaluate(mine, "document.hidden") == false
    });
    has(&bench.exec("click('<Allow>')"), &["The tab closed"]);
    bench.noted(&["allowed"]);
}

/// The owner's tab is out of a script's reach, its downloads stay the owner's, and it has not been
/// covered.
fn leave_the_owner_alone(bench: &Bench, outside: &Outside, mine: &str) {
    lacks(&bench.ok(&["pages"]), &["Mine"]);
    bench.try_exec("use(1, force=True)").fails(2, "no tab 1");
    assert_eq!(outside.tabs().iter().find(|tab| tab["url"] == mine).unwrap()["attached"], false);
    let downloads = bench.sandbox.path("../user/Downloads");
    let _ = fs::remove_file(downloads.join("big.bin"));
    let state = outside.evaluate(mine, "file.click(); [hidden, document.cookie, draft.value]");
    assert_eq!(state, json!([0, "owner=ann", "unsent"]));
    wait_until("the owner's download has landed", || {
        fs::read(downloads.join("big.bin")).is_ok_and(|it| it == big())
    });
}

fn adopt_and_give_back(
    bench: &Bench,
    outside: &Outside,
    mine: &str,
    adopt: fn(&Bench, &str) -> String,
) {
    let listed = bench.sandbox.json(&["tabs"])["tabs"].take();
    assert_eq!(listed, json!([{ "id": listed[0]["id"], "url": mine, "title": "Mine" }]));
    let id = listed[0]["id"].as_str().unwrap();
    bench.run(&["adopt", id]).fails(2, "Add --yes");
    bench.run(&["adopt", "0", "--yes"]).fails(1, "no free tab");
    has(&adopt(bench, id), &["textbox \"Draft\"", "unsent"]);
    bench.exec("fill('#draft', 'finished')");
    assert_eq!(bench.sandbox.json(&["tabs"])["tabs"], json!([]));
    bench.ok(&["close"]);
    wait_until("only the owner's tab is left", || outside.urls() == [mine]);
    assert_eq!(
        outside.evaluate(mine, "[draft.value, document.cookie]"),
        json!(["finished", "owner=ann"])
    );
}

/// `cut` drops the connection in the middle of a call.
fn survive_a_drop(bench: &Bench, cut: impl FnOnce(), error: &str) -> String {
    bench.open("<input aria-label=Text>");
    let running = bench.sandbox.start(&[
        "exec",
        "-c",
        "fill('input', 'kept'); page.evaluate('note(1)'); wait(text='never')",
    ]);
    wait_until("the call is under way", || bench.notes() == ["1"]);
    cut();
    let dropped = running.finish().fails(69, error).stderr;
    has(&bench.ok(&["snap"]), &["was made again", "textbox \"Text\"", "kept"]);
    dropped
}

#[test]
fn over_http_ws_and_wss() {
    let sandbox = Sandbox::new();
    let certificate = sandbox.path("gateway.pem");
    let bench = Bench::as_it_is(sandbox.with("SSL_CERT_FILE", certificate));
    let (outside, mine) = borrow(&bench, Outside::start);

    bench.ok(&["add", "farm", "--cdp", &outside.http()]);
    let stale = r#"[{"name": "owner", "value": "stale", "domain": "127.0.0.1", "path": "/"}]"#;
    fs::write(bench.sandbox.home().join("farm/session.json"), stale).unwrap();
    bench.ok(&["open", "farm"]);
    act(&bench);
    move_files(&bench);
    leave_the_owner_alone(&bench, &outside, &mine);
    bench.run(&["cookies", "export", "farm", "out.json"]).fails(2, "never saved");
    follow_popup(&bench, &outside, &mine);
    adopt_and_give_back(&bench, &outside, &mine, |bench, id| bench.ok(&["adopt", id, "--yes"]));
    assert_eq!(fs::read_to_string(bench.sandbox.home().join("farm/session.json")).unwrap(), stale);

    // The guest has cookies of its own, and its session keeps the provider.
    let socket = format!("ws://127.0.0.1:{}{}", outside.port(), outside.socket_path());
    has(&bench.ok(&["tabs", "--cdp", &socket]), &["Mine"]);
    act(&bench);
    assert_eq!(
        (bench.sandbox.output("page.evaluate('document.cookie')").as_str(), outside.urls().len()),
        ("", 2)
    );
    bench.run(&["snap", "--session", "other"]).fails(73, "has to restart");
    has(
        &bench.ok(&["tabs", "--cdp", "auto", "--user-data-dir", outside.folder.to_str().unwrap()]),
        &["Mine"],
    );
    bench.ok(&["adopt", bench.sandbox.json(&["tabs"])["tabs"][0]["id"].as_str().unwrap(), "--yes"]);
    outside.evaluate(&mine, "draft.onclick = () => { open('/after?ms=0&say=Popup') }; 1");
    has(&bench.exec("click('#draft')"), &["new tab opened"]);
    bench.fails("ctx.clear_cookies()", "never overwritten");
    has(&bench.exec("close_tab(); close_tab()"), &["given back"]);
    assert_eq!(outside.evaluate(&mine, "document.cookie"), "owner=ann");
    bench.ok(&["close", "--all"]);
    assert_eq!(bench.sandbox.json(&["tabs"])["tabs"], json!([]), "the guest is managed again");
    wait_until("only the owner's tab is left", || outside.urls() == [mine.as_str()]);

    let gateway = Gateway::start(&bench.sandbox, outside.port(), "X-Key: s3cret-header");
    let url = format!(
        "wss://ann:s3cret-word@localhost:{}{}?token=s3cret-query",
        gateway.port,
        outside.socket_path()
    );
    let mut shown = bench.ok(&["add", "farm", "--cdp", &url]);
    shown += &bench.run(&["open", "farm"]).fails(69, "HTTP 401").stderr;
    shown += &bench
        .sandbox
        .command(&["open", "farm"])
        .env_remove("SSL_CERT_FILE")
        // The system may have a certificate of its own for localhost.
        .env("SSL_CERT_DIR", bench.sandbox.home())
        .output()
        .map(|it| String::from_utf8(it.stderr).unwrap())
        .unwrap();
    has(&shown, &["UnknownIssuer"]);
    let sandbox = bench.sandbox.with("NOVI_BROWSER_CDP_HEADERS", r#"{"X-Key": "s3cret-header"}"#);
    let bench = Bench { sandbox, ..bench };
    bench.ok(&["open", "farm"]);
    act(&bench);
    move_files(&bench);
    shown += &survive_a_drop(
        &bench,
        || gateway.cut(),
        &format!("at wss://localhost:{} dropped", gateway.port),
    );
    shown.extend(
        [&["list"][..], &["list", "--json"], &["sessions"]].map(|command| bench.ok(command)),
    );
    shown.extend(bench.sandbox.processes().into_iter().map(|(_, line)| line));
    shown += &fs::read_to_string(bench.sandbox.home().join("worker.log")).unwrap();
    lacks(&shown, &["s3cret", "devtools/browser"]);

    bench.ok(&["add", "farm", "--cdp", &format!("https://localhost:{}?token=1", gateway.port)]);
    has(&bench.ok(&["restart", "farm"]), &["Connected farm"]);
    has(&bench.ok(&["close", "--all"]), &["Disconnected from farm"]);
    wait_until("only the owner's tab is left", || outside.urls() == [mine.as_str()]);
}

#[test]
fn a_hosted_farm_keeps_its_settings_and_its_limits_are_explained() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_CDP_DEFAULT_CONTEXT", "1");
    let certificate = sandbox.path("gateway.pem");
    let bench = Bench::as_it_is(sandbox.with("SSL_CERT_FILE", certificate));
    let (outside, mine) = borrow(&bench, |sandbox, arguments| {
        Outside::start(sandbox, &[&["--user-agent=Mozilla/5.0 Chrome/150"], arguments].concat())
    });
    let folder = bench.sandbox.path("farm");
    let _farm = outside.save_downloads_in(&folder);
    let query = "token=T&launch=%7B%22args%22:%5B%22--a%22%5D%7D HTTP/1.1";
    let line = format!("GET {}?{query}", outside.socket_path());
    let gateway = Gateway::start(&bench.sandbox, outside.port(), line.leak());
    let (port, path) = (gateway.port, outside.socket_path());
    let url = format!(r#"wss://localhost:{port}{path}?token=T&launch={{"args":["--a"]}}"#);

    let page = bench.server.url(&bench.serve("<a href=/big>File</a>"));
    bench.ok(&["goto", &page, "--cdp", &url]);
    has(&bench.ok(&["sessions"]), &["running headless"]);
    assert_eq!(bench.sandbox.output("page.evaluate('document.cookie')"), "owner=ann");
    assert!(fs::read(bench.sandbox.output("download('a')")).unwrap() == big());

    // The farm ends the session between two calls.
    gateway.cut();
    wait_until("the worker has ended", || !bench.sandbox.home().join("-/lock.json").exists());
    has(&bench.ok(&["snap"]), &["dropped after", "timeout="]);
    bench.ok(&["close"]);
    fs::remove_dir_all(&folder).unwrap();
    outside.evaluate(&mine, "file.click()");
    wait_until("the owner's download has landed in the farm's folder", || {
        fs::read(folder.join("big.bin")).is_ok_and(|it| it == big())
    });
}

#[test]
fn through_the_extension_in_a_browser_with_a_window() {
    let (sandbox, _display) = crate::harness::with_display(Sandbox::new());
    let bench = Bench::as_it_is(sandbox);
    bench.run(&["open", "--provider", "extension"]).fails(69, "extension install");
    let (outside, mine) = borrow(&bench, Outside::with_extension);
    bench.run(&["open", "--isolated"]).fails(2, "--isolated needs");
    act(&bench);
    move_files(&bench);
    bench.server.route("/paper", |_| Response::new("application/pdf", "%PDF-1.1"));
    has(&bench.ok(&["goto", &bench.server.url("/paper")]), &["is a PDF", "keeps extensions out"]);
    bench.open("<a href=/paper>Paper</a>");
    bench.fails("click('<Paper>'); wait(gone='Paper')", "so the call stopped");
    wait_until("the PDF's tab is closed", || {
        !outside.urls().iter().any(|url| url.ends_with("/paper"))
    });
    assert_eq!(
        bench.sandbox.output(
            "text = page.evaluate('\"a😀\".repeat(500000)'); print(text == 'a😀' * 500000)"
        ),
        "True"
    );
    leave_the_owner_alone(&bench, &outside, &mine);
    follow_popup(&bench, &outside, &mine);
    let end_host = || novi_browser::sys::process::kill(outside.host_pid());
    survive_a_drop(&bench, end_host, "connection to the extension dropped");
    bench.ok(&["snap", "--focus"]);
    wait_until("our tab is in front", || outside.evaluate(&mine, "document.hidden") == true);
    adopt_and_give_back(&bench, &outside, &mine, |bench, id| {
        crate::mcp::adopt_tab(&bench.sandbox, id)
    });
}

#[test]
fn a_bad_provider_is_an_error_and_never_another_provider() {
    let sandbox = Sandbox::new();
    let everyday = sandbox.path("../user/.config/chromium");
    fs::create_dir_all(&everyday).unwrap();
    for (flags, words) in [
        (&["--provider", "firefox"][..], "managed, cdp, extension or grid"),
        (&["--cdp", "localhost:9222"], "starts with http://"),
        (&["--provider", "extension", "--cdp", "auto"], "--cdp goes with"),
        (&["--user-data-dir", "absent"], "a folder that exists"),
        (&["--user-data-dir", everyday.to_str().unwrap()], "everyday browser's own"),
    ] {
        sandbox.run(&[&["add", "No1"], flags].concat()).fails(2, words);
    }
    sandbox.run(&["open", "No1"]).fails(78, "no profile");
    sandbox.ok(&["add", "No1", "--provider", "cdp"]);
    sandbox.run(&["open", "No1"]).fails(2, "needs an endpoint");
    sandbox.run(&["open", "No1", "--provider", "managed"]).fails(2, "Only the guest's");
    sandbox.run(&["open", "--cdp", "auto"]).fails(69, "No running browser has a debug port");
    sandbox.run(&["snap"]).fails(69, "No running browser has a debug port");

    // As Chrome answers when its debugging was turned on at chrome://inspect.
    let server = crate::harness::Server::new();
    sandbox.run(&["open", "--cdp", &server.url("")]).fails(69, "use --cdp auto");
    server.page("/json/version", "Not a browser");
    let sandbox = sandbox.with("NOVI_BROWSER_CDP_ENDPOINT", server.url(""));
    sandbox.run(&["open", "No1"]).fails(69, "does not answer as a browser's");
    sandbox.run(&["open", "--session", "new"]).fails(69, "does not answer as a browser's");
    let sandbox = sandbox.with("NOVI_BROWSER_CDP_HEADERS", "X-Key: s3cret");
    lacks(&sandbox.run(&["open", "No1"]).fails(2, "JSON object").stderr, &["s3cret"]);
    assert!(
        !sandbox.home().join("No1/profile").exists() && !sandbox.home().join("-/profile").exists()
    );
}

#[test]
fn a_guests_downloads_go_to_a_folder_of_the_browsers_own_system() {
    let bench = Bench::as_it_is(Sandbox::new());
    const AS_WINDOWS: &str = "--user-agent=Mozilla/5.0 (Windows NT 10.0; Win64; x64)";
    let (outside, mine) = borrow(&bench, |sandbox, arguments| {
        Outside::start(sandbox, &[&[AS_WINDOWS], arguments].concat())
    });
    bench.ok(&["goto", &mine, "--cdp", &outside.http()]);
    assert_eq!(fs::read(bench.sandbox.output("download('#file')")).unwrap(), big());
    bench.ok(&["close", "--all"]);
    outside.quit();

    // Its command line is now like one of Windows too.
    let outside = Outside::start(&bench.sandbox, &[AS_WINDOWS, "--as=chrome.exe"]);
    bench.ok(&["goto", &mine, "--cdp", &outside.http()]);
    bench.run(&["download", "#file"]);
    // Linux takes such a path for the name of one folder, where the browser was started.
    let made = fs::read_dir(bench.sandbox.path("")).unwrap().flatten();
    let names: Vec<_> = made.map(|entry| entry.file_name().into_string().unwrap()).collect();
    has(&names.join(" "), &[r"C:\Windows\Temp\novi-browser-"]);
}
