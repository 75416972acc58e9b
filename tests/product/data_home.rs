//! What is kept on disk, through the commands: homes of the Python tool, edited files, cookies,
//! notes and statistics.

use crate::harness::{BINARY, Response, Sandbox, Server, Shop, Started, assert_holds, python};
use serde_json::{Value, json};
use std::fs;

pub fn browser_program(sandbox: &Sandbox) -> String {
    sandbox.json(&["list"])["browser"].as_str().unwrap().to_owned()
}

/// The same text as Windows and its editors save it.
fn saved_forms(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    [text.into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

#[test]
fn a_home_of_the_python_tool_opens_whole() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/store/python-home");
    assert!(
        sandbox.program("cp").args(["-R", fixture]).arg(sandbox.home()).status().unwrap().success()
    );
    let account = sandbox.home().join("No3/account.json");
    let check_url = server.url_on("www.wiki.test", "/settings");
    fs::write(
        &account,
        fs::read_to_string(&account).unwrap().replace("https://wiki.test/settings", &check_url),
    )
    .unwrap();
    server.route("/settings", |request| {
        Response::html(if request.cookie("lang") == Some("ko") { "Log out" } else { "Who?" })
    });

    let listed = [
        "No3  Mina@library.test  도서관",
        "Wiki: ",
        "Catalogue: ",
        "open intent 주문",
        "corner-cafe  jo",
        "Till: READY",
    ];
    assert_holds(&sandbox.ok(&["list"]), &listed);
    let totals = json!({"profile": "No3", "runs": 2, "execs": 6, "errors": 1, "signed_out": 0, "mean_mb": 450.0, "peak_mb": 500.0});
    assert_eq!(sandbox.json(&["stats", "--days", "36500"])["profiles"], json!([totals]));
    assert_holds(
        &sandbox.ok(&["memory", "--search", "mail"]),
        &["Mail the readers", "The code comes by MAIL."],
    );
    assert_holds(&sandbox.ok(&["secret", "list"]), &["wiki-key"]);

    assert_holds(
        &sandbox.ok(&["open", "no3"]),
        &["Wiki is READY", "Note on Wiki: Preview before saving."],
    );
    let shown = fs::read_to_string(sandbox.home().join("memory-shown.json")).unwrap();
    assert!(shown.contains("main|No3|Wiki"), "{shown}");
    sandbox.run(&["exec", "-c", "intent('notice-1')"]).fails(1, "ALREADY_DONE");
    sandbox.run(&["exec", "-c", "intent('주문')"]).fails(1, "UNKNOWN_OUTCOME");
    sandbox.exec("intent('reminder')");
    sandbox.ok(&["cookies", "export", "No3", "out.json"]);
    let exported: Value =
        serde_json::from_slice(&fs::read(sandbox.path("out.json")).unwrap()).unwrap();
    assert_eq!(
        exported["cookies"].as_array().unwrap().iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["lang", "staff"]
    );
}

#[test]
fn a_chrome_folder_that_playwright_signed_in_to_stays_signed_in() {
    let (shop, sandbox) = Shop::registered();
    let lasting = shop.clone();
    shop.server.route("/remember-me", move |_| {
        lasting.admit(
            Response::html("<title>In</title><script>localStorage.token = 'from before'</script>"),
            "; Max-Age=86400",
        )
    });
    let folder = sandbox.home().join("No1/profile");
    let arguments =
        [&browser_program(&sandbox), &shop.url("/remember-me"), "folder", folder.to_str().unwrap()];
    assert_eq!(python(&sandbox, "playwright_visit.py", &arguments).finish().ok(), "In\n");

    assert_holds(&sandbox.ok(&["open", "No1"]), &["Shop is READY"]);
    let stored = shop
        .server
        .page("/stored", "<body><script>document.body.append(localStorage.token)</script>");
    assert_eq!(sandbox.output(&format!("goto({stored:?}); text()")), "from before");
    assert_eq!(shop.server.requests("GET", "/remember-me").len(), 1);
}

#[test]
fn exported_cookies_sign_in_playwright_and_another_profile() {
    let (shop, sandbox) = Shop::signed_in();
    shop.server.route("/other", |_| Response::html("").header("Set-Cookie", "other=1"));
    sandbox.ok(&["goto", &shop.server.url_on("other.test", "/other")]);
    assert_holds(&sandbox.ok(&["cookies", "export", "No1", "all.json"]), &["2 cookies"]);
    assert_holds(
        &sandbox.ok(&["cookies", "export", "No1", "state.json", "--domain", "127.0.0.1"]),
        &["1 cookie "],
    );
    let arguments = [&browser_program(&sandbox), &shop.url("/account"), "state", "state.json"];
    assert_eq!(python(&sandbox, "playwright_visit.py", &arguments).finish().ok(), "Account\n");

    shop.add_to(&sandbox, "No2");
    sandbox.ok(&["cookies", "import", "No2", "all.json", "--domain", "other.test"]);
    sandbox.run(&["check", "No2"]).fails(77, "AUTH_EXPIRED");
    sandbox.ok(&["cookies", "import", "No2", "state.json"]);
    novi_browser::sys::process::kill_group(sandbox.browser_pid("No2"));
    assert_holds(&sandbox.ok(&["check", "No2"]), &["READY"]);
}

#[test]
fn edited_and_piped_files_read_as_clean_ones_do() {
    let (shop, sandbox) = Shop::registered();
    for script in saved_forms("text = '''가\n😀'''\nif text:\n    print(repr(text))\n") {
        fs::write(sandbox.path("script.py"), &script).unwrap();
        assert_eq!(sandbox.ok(&["exec", "No1", "-f", "script.py"]), "'가\\n😀'\n");
        assert_eq!(sandbox.run_with_input(&["exec", "No1"], &script).ok(), "'가\\n😀'\n");
    }
    let (account, secrets) =
        (sandbox.home().join("No1/account.json"), sandbox.home().join("secrets.json"));
    let (accounts, listed) =
        (saved_forms(&fs::read_to_string(&account).unwrap()), sandbox.ok(&["list"]));
    for (form, account_bytes) in accounts.iter().enumerate() {
        fs::write(&account, account_bytes).unwrap();
        assert_eq!(sandbox.ok(&["list"]).lines().nth(1), listed.lines().nth(1));

        let (stored, piped, cookie) =
            (format!("stored 값 {form}"), format!("piped 값 {form}"), format!("c{form}"));
        fs::write(&secrets, &saved_forms(&format!("{{\n\"stored\": \"{stored}\"\n}}\n"))[form])
            .unwrap();
        sandbox
            .run_with_input(&["secret", "set", "piped"], &saved_forms(&format!("{piped}\n"))[form])
            .ok();
        let cookies = format!(
            "# Netscape HTTP Cookie File\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tjar\t{cookie}\n"
        );
        fs::write(sandbox.path("cookies.txt"), &saved_forms(&cookies)[form]).unwrap();
        sandbox.ok(&["cookies", "import", "No1", "cookies.txt"]);
        let fill =
            "fill('#user', secret('stored')); fill('#password', secret('piped')); click('#go')";
        sandbox.exec(&format!("goto({:?}); {fill}", shop.url("/login")));
        let sent = &shop.server.requests("POST", "/login")[form];
        assert_eq!(
            (sent.field("user"), sent.field("password"), sent.cookie("jar")),
            (Some(stored), Some(piped), Some(&*cookie))
        );
    }
}

#[test]
fn a_broken_file_is_named_and_left_untouched_and_hides_no_other_profile() {
    let (shop, sandbox) = Shop::registered();
    shop.add_to(&sandbox, "No2");
    for name in ["No1/account.json", "No2/ledger.jsonl", "secrets.json"] {
        fs::write(sandbox.home().join(name), "{\"half\" of it}\n").unwrap();
    }
    fs::write(sandbox.path("cookies.txt"), "not cookies").unwrap();
    sandbox.run(&["secret", "list"]).fails(1, "secrets.json is broken");
    let kept = || {
        sandbox
            .files()
            .into_iter()
            .filter(|(path, bytes)| !bytes.is_empty() && !path.ends_with("audit.jsonl"))
            .collect::<Vec<_>>()
    };
    let before = kept();
    sandbox
        .run(&["add", "No1", "--site", "X", "--check", "http://x.test", "--signed-out", "/in"])
        .fails(1, "No1/account.json is broken");
    sandbox.run(&["check", "No1"]).fails(1, "No1/account.json is broken");
    sandbox
        .run(&["resolve", "No2", "--key", "k", "--state", "done"])
        .fails(1, "No2/ledger.jsonl is broken");
    sandbox.run_with_input(&["secret", "set", "a"], b"b").fails(1, "secrets.json is broken");
    sandbox
        .run(&["cookies", "import", "No2", "cookies.txt"])
        .fails(1, "cookies.txt cannot be imported");
    sandbox.run_with_input(&["exec"], b"print('caf\xE9')").fails(2, "save it as UTF-8");
    assert_holds(
        &sandbox.ok(&["list"]),
        &["No1", "BROKEN", "account.json", "No2", "BROKEN", "ledger.jsonl", "Shop: UNKNOWN"],
    );
    assert_eq!(kept(), before);
}

#[test]
fn remove_needs_a_yes_and_a_stopped_profile() {
    let (shop, sandbox) = Shop::signed_in();
    sandbox.ok(&[
        "add",
        "No1",
        "--site",
        "Blog",
        "--check",
        "http://blog.test/me",
        "--signed-in-text",
        "Hi",
        "--user",
        "ann",
    ]);
    sandbox.run(&["add", "No1", "--site", "Blog", "--user", "bo"]).fails(2, "Use No2");
    sandbox.run(&["remove", "No1", "--site", "blo"]).fails(2, "--yes");
    sandbox.run(&["remove", "No1", "--site", "", "--yes"]).fails(2, "--site is empty");
    sandbox.ok(&["remove", "No1", "--site", "blo", "--yes"]);
    assert_eq!(sandbox.output("list(sites())"), "['Shop']");
    sandbox.run(&["remove", "No1", "--yes"]).fails(73, "close No1");
    sandbox.ok(&["close", "No1"]);
    sandbox.run(&["remove", "No1"]).fails(2, "--yes");
    sandbox.ok(&["remove", "No1", "--yes"]);
    assert!(!sandbox.home().join("No1").exists());
    assert_eq!(sandbox.json(&["exec", "-c", "1"])["profile"], "-");
    shop.add_to(&sandbox, "No1");
    sandbox.run(&["check", "No1"]).fails(77, "AUTH_EXPIRED");
}

#[test]
fn stats_count_what_a_run_did() {
    let (_shop, sandbox) = Shop::registered();
    assert_holds(&sandbox.ok(&["stats"]), &["No runs"]);
    sandbox.run(&["check", "No1"]).fails(77, "AUTH_EXPIRED");
    sandbox.exec("1");
    sandbox.run(&["exec", "-c", "1 / 0"]).fails(1, "ZeroDivisionError");
    sandbox.ok(&["close", "No1"]);
    let stats = &sandbox.json(&["stats"])["profiles"][0];
    assert_eq!(["runs", "execs", "errors", "signed_out"].map(|count| &stats[count]), [1, 2, 1, 1]);
    assert!(stats["peak_mb"].as_f64().unwrap() > 20.0, "{stats}");
    assert_holds(
        &sandbox.ok(&["stats"]),
        &["profile  runs", "No1         1      2       1           1"],
    );
}

#[test]
fn a_sites_eight_newest_notes_are_shown_once_to_each_session() {
    let (shop, sandbox) = Shop::signed_in();
    for number in 1..=9 {
        sandbox.ok(&["remember", "--site", "Shop", &format!("Tip {number}")]);
    }
    let elsewhere = shop.server.url_on("news.test", "/login");
    let long = format!("Mind the banner. {}End.", "More words. ".repeat(40));
    let key = sandbox.json(&["remember", "--url", &elsewhere, &long])["note"]["key"].take();
    let notes = |session: &str, line: &[&str]| {
        sandbox.json(&[line, &["--session", session]].concat())["notes"].take()
    };
    let tips = json!((2..=9).rev().map(|number| format!("Shop: Tip {number}")).collect::<Vec<_>>());

    assert_eq!(notes("a", &["open", "No1"]), tips);
    assert_eq!(notes("b", &["exec", "--site", "Shop", "-c", "1"]), tips);
    assert_eq!(notes("c", &["goto", &shop.url("/account")]), tips);
    sandbox.ok(&["restart", "No1"]);
    assert_eq!(notes("a", &["exec", "--site", "Shop", "-c", "reload()"]), Value::Null);
    assert_holds(
        notes("a", &["goto", &elsewhere])[0].as_str().unwrap(),
        &["news.test: Mind the banner.", key.as_str().unwrap()],
    );
    assert_eq!(notes("a", &["goto", &elsewhere]), Value::Null);
    assert_eq!(notes("d", &["goto", &Server::new().page("/", ""), "-p", "No1"]), Value::Null);

    assert_holds(
        &sandbox.ok(&["remember", "--session", "a", "About this page"]),
        &["Noted for news.test"],
    );
    assert_holds(&sandbox.ok(&["memory", "No1"]), &["Tip 9", "Tip 1"]);
    assert_holds(&sandbox.ok(&["memory", "--read", key.as_str().unwrap()]), &[&long]);
    assert_eq!(sandbox.ok(&["memory", "--search", "BANNER", "--kind", "episodic"]), "No notes.\n");
}

#[test]
fn an_extensions_export_signs_in_and_a_lost_live_cookie_fails_the_import() {
    let (shop, sandbox) = Shop::registered();
    let cookie = |name: &str, value: &str, expires: u64, same_site: &str| {
        json!({
            "name": name, "value": value, "domain": "127.0.0.1", "hostOnly": true,
            "expirationDate": expires, "sameSite": same_site,
        })
    };
    let import = |cookies: Value| {
        fs::write(sandbox.path("jar.json"), cookies.to_string()).unwrap();
        sandbox.run(&["cookies", "import", "No1", "jar.json", "--domain", "127.0.0.1"])
    };
    let (live, past) = (4_000_000_000, 1_500_000_000);
    let whole = json!([
        cookie("sid", &shop.new_session(), live, "lax"),
        cookie("old", "1", past, "lax"),
        cookie("old-and-odd", "1", past, "odd"),
        {"name": "elsewhere", "domain": "other.test"},
    ]);
    assert_holds(&import(whole).ok(), &["Imported 1 cookie ", "2 that had expired"]);
    assert_holds(&sandbox.ok(&["check", "No1"]), &["READY"]);
    assert_eq!(shop.server.requests("GET", "/account")[0].cookie("old"), None);

    let flawed = json!([
        cookie("fine", "1", live, "strict"),
        cookie("odd", "1", live, "odd"),
        cookie("split", "a;b", live, "lax"),
    ]);
    assert_holds(
        &import(flawed).fails(1, "lacks 2 live cookies").stdout,
        &["Imported 1 cookie ", "\"odd\"", "\"sameSite\"", "\"split\"", "\"value\""],
    );
}

#[test]
fn a_marker_that_git_bash_rewrote_is_refused_and_never_passes_a_check() {
    let sandbox = Sandbox::new();
    let add = ["add", "No1", "--site", "Shop", "--check", "http://shop.test/me", "--signed-out"];
    sandbox.run(&[&add[..], &["C:/Program Files/Git/login"]].concat()).fails(2, "MSYS_NO_PATHCONV");
    let account = sandbox.home().join("No1/account.json");
    assert!(!account.exists());

    Shop::new().add_to(&sandbox, "No1");
    let rewritten = fs::read_to_string(&account).unwrap().replace("\"/login", "\"C:/Git/login");
    fs::write(&account, rewritten).unwrap();
    assert_holds(&sandbox.run(&["check", "No1"]).fails(69, "UNKNOWN").stderr, &["Git Bash"]);
}

#[test]
fn a_long_ledger_prints_its_newest_keys_and_its_open_ones() {
    let (_shop, sandbox) = Shop::registered();
    let line = |key: &str, state, what: &str| {
        format!("{}\n", json!({"key": key, "state": state, "what": what}))
    };
    let mut lines = line("forgotten", "intent", &"long ".repeat(100_000));
    lines.extend((1..100_000).map(|number| line(&format!("k{number}"), "done", "")));
    fs::write(sandbox.home().join("No1/ledger.jsonl"), lines).unwrap();
    let shown = sandbox.ok(&["ledger", "No1"]);
    assert!(shown.len() < 5000, "{}", shown.len());
    assert_holds(
        &shown,
        &["forgotten  intent", "k99950 ", "k99999 ", "not shown: 99949", "--json"],
    );
    assert_eq!(sandbox.json(&["ledger", "No1"])["entries"].as_array().unwrap().len(), 100_000);
}

#[test]
fn a_wrapper_script_is_told_that_its_session_is_new_and_how_to_keep_one() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    let url = server.page("/", "kept");
    fs::write(sandbox.path("wrap.sh"), format!("'{BINARY}' \"$@\"\nexit $?\n")).unwrap();
    let wrapped = |session: &str, arguments: &[&str]| {
        let mut command = sandbox.program("sh");
        Started::new(command.env("NOVI_BROWSER_SESSION", session).arg("wrap.sh").args(arguments))
            .finish()
    };
    assert!(!wrapped("", &["goto", &url]).ok().contains("is new"));
    assert_holds(&wrapped("", &["snap"]).ok(), &["is new", "set NOVI_BROWSER_SESSION"]);
    assert_holds(&wrapped("", &["exec", "-c", "draft"]).fails(1, "NameError").stdout, &["is new"]);
    wrapped("mine", &["goto", &url]).ok();
    assert_holds(&wrapped("mine", &["text"]).ok(), &["kept"]);
}
