//! The command line itself: output, exit codes, and which profile and session a call means.

use crate::harness::{BINARY, Sandbox, Server, Shop, Started, assert_holds};
use novi_browser::commands::Syntax;
use novi_browser::session::bindings::helpers;
use serde_json::{Value, json};
use std::fs;

#[test]
fn a_script_prints_its_output_then_its_value_then_the_page() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    assert_eq!(sandbox.exec("print(1+1)"), "2\n");
    let url = server.page("/", "<title>Start</title>hello");
    assert_eq!(
        sandbox.exec(&format!("x = goto({url:?}); print('a', end=''); [x]")),
        format!("a\n['{url}']\n[{url}] Start\n")
    );
    let page = json!({"url": url, "title": "Start"});
    let expected =
        json!({"profile": "-", "session": "main", "output": url, "notices": [], "page": page});
    assert_eq!(sandbox.json(&["exec", "-c", "x"]), expected);
}

#[test]
fn a_failing_script_keeps_what_it_printed_and_names_its_line() {
    let sandbox = Sandbox::new();
    let code = "print('step 1')\n1 / 0\nprint('step 3')";
    assert_eq!(
        sandbox.run(&["exec", "-c", code]).fails(1, "Line 2: ZeroDivisionError").stdout,
        "step 1\n"
    );
    let ran = sandbox.run(&["exec", "--json", "-c", code]);
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, ran.stderr.as_str(), &answer["ok"]), (Some(1), "", &json!(false)));
    assert_eq!(
        (&answer["error"]["kind"], &answer["partial"]["output"]),
        (&json!("SCRIPT"), &json!("step 1"))
    );
    sandbox.run(&["exec", "-c", "print('never')\nclass A: pass"]).fails(1, "Nothing ran. Line 2");
    sandbox.run(&["exec", "-c", "goto()"]).fails(2, "goto() needs url");
    sandbox.run(&["goto", "two words"]).fails(2, "not an address");
    sandbox.run(&["exec", "-c", "a = []; a.append(a); goto(a)"]).fails(2, "nested so deeply");
}

#[test]
fn a_malformed_call_gets_its_code_and_starts_nothing() {
    let (_, sandbox) = Shop::registered();
    for (line, code, words) in [
        (&["frobnicate"][..], 2, "no command"),
        (&["exec", "--bogus"], 2, "no option --bogus"),
        (&["exec", "Bad Name", "-c", "1"], 2, "not a profile name"),
        (&["exec", "No2", "-c", "1"], 78, "There is no profile No2"),
        (&["exec", "--site", "Nowhere", "-c", "1"], 78, "No profile has the site"),
        (&["exec", "No1", "--site", "Nowhere", "-c", "1"], 78, "The profile has \"Shop\""),
        (&["exec", "-c", "1", "--timeout", "3601"], 2, "at most 3600"),
        (&["exec", "-c", "1", "--timeout", "nan"], 2, "above 0"),
        (&["exec", "-c", "1", "--session", ""], 2, "session's id"),
        (&["exec", "-f", "missing.py"], 2, "Cannot read missing.py"),
        (&["exec"], 2, "script is empty"),
        (&["check"], 78, "The guest has no sites"),
        (&["add", "No1", "--site", "Other"], 2, "needs --check"),
        (&["close", "No1", "--all"], 2, "--all alone"),
        (&["open", "No1", "--plain"], 2, "--headed --plain"),
        (&["resolve", "No1", "--key", "k", "--state", "maybe"], 2, "done or failed"),
    ] {
        assert_eq!(sandbox.run(line).fails(code, words).stdout, "");
        let answer: Value =
            serde_json::from_str(&sandbox.run(&[line, &["--json"]].concat()).stdout).unwrap();
        assert!(answer["ok"] == false && answer["error"]["kind"].is_string(), "{answer}");
    }
    sandbox.run_with_input(&["exec"], &b"x = 1\n".repeat(200_000)).fails(2, "limit of 1 MB");
    assert_eq!(sandbox.processes(), []);
}

#[test]
fn every_command_has_help_with_an_example() {
    let sandbox = Sandbox::new();
    let overview = sandbox.ok(&["--help"]);
    for name in Syntax::all().map(|syntax| syntax.name) {
        assert_holds(
            &sandbox.ok(&[name, "--help"]),
            &["Usage:", "--json", &format!("Example: novi-browser {name}")],
        );
        assert_holds(&overview, &[&format!("\n  {name} ")]);
    }
    assert_holds(&sandbox.ok(&["help", "variables"]), &["NOVI_BROWSER_IDLE_SECONDS"]);
}

#[test]
fn help_lists_every_helper_and_explains_one() {
    let sandbox = Sandbox::new();
    let listed = sandbox.exec("help()");
    helpers::all().for_each(|helper| assert_holds(&listed, &[&helper.to_string()]));
    assert_holds(
        &sandbox.exec("help(intent)"),
        &["intent(key, what='', site=None)", "irreversible", "Example:"],
    );
    sandbox.run(&["exec", "-c", "help('intnet')"]).fails(2, "Did you mean intent?");
}

#[test]
fn long_output_shows_its_ends_and_more_gives_the_rest() {
    let sandbox = Sandbox::new();
    let shown = sandbox.output("for n in range(7000): print('line', n)");
    assert!(
        shown.chars().count() < 20_200
            && shown.starts_with("line 0\n")
            && shown.ends_with("line 6999")
    );
    let (head, tail) = shown.split_once("more() shows them.]").unwrap();
    let parts: Vec<_> = (0..3).map(|_| sandbox.output("more()")).collect();
    let whole = format!("{head}\n{}\n{tail}", parts.join("\n"));
    let numbers: Vec<u32> =
        whole.lines().filter_map(|line| line.strip_prefix("line ")?.parse().ok()).collect();
    assert_eq!(numbers, (0..7000).collect::<Vec<_>>());
    assert_eq!(sandbox.output("more()"), "(nothing more)");
    let url = Server::new().page("/", &"word ".repeat(10_000));
    assert_eq!(
        sandbox.output(&format!("goto({url:?}); text(limit=0)")).matches("word").count(),
        10_000
    );
}

#[test]
fn a_script_uses_files_in_the_callers_folder_but_not_in_the_data_home() {
    let sandbox = Sandbox::new();
    sandbox.exec("1");
    fs::create_dir(sandbox.path("other")).unwrap();
    let mut elsewhere = sandbox.command(&["exec", "-c", "open('out.txt', 'w').write('가')"]);
    Started::new(elsewhere.current_dir(sandbox.path("other"))).finish().ok();
    assert_eq!(fs::read_to_string(sandbox.path("other/out.txt")).unwrap(), "가");
    sandbox.run(&["exec", "-c", "open('../home/-/lock.json').read()"]).fails(1, "data home");
}

#[test]
fn the_profile_is_found_by_site_then_memory_then_variable_then_origin() {
    let (shop, sandbox) = Shop::registered();
    sandbox.ok(&[
        "add",
        "no002",
        "--site",
        "Blog",
        "--check",
        "http://blog.test/me",
        "--signed-out",
        "/in",
    ]);
    let profile_of = |session: &str, variable: &str, line: &[&str]| {
        let mut command = sandbox.command(&[line, &["--json", "--session", session]].concat());
        Started::new(command.env("NOVI_BROWSER_PROFILE", variable)).finish().result()["profile"]
            .take()
    };
    assert_eq!(profile_of("a", "No2", &["exec", "--site", "shop", "-c", "1"]), "No1");
    assert_eq!(profile_of("a", "No2", &["exec", "-c", "1"]), "No1");
    assert_eq!(profile_of("b", "No2", &["goto", &shop.url("/login")]), "No2");
    assert_eq!(profile_of("c", "", &["goto", &shop.url("/login")]), "No1");
    assert_eq!(profile_of("d", "", &["goto", &shop.server.url_on("localhost", "/login")]), "-");
    assert_holds(
        &sandbox.ok(&["goto", &shop.url("/login"), "--session", "d"]),
        &["This is the guest", "No1"],
    );

    sandbox.ok(&["close", "--all"]);
    assert_holds(&sandbox.ok(&["exec", "--session", "a", "-c", "1"]), &["(profile No1)"]);
    assert!(!sandbox.ok(&["exec", "No1", "--session", "a", "-c", "1"]).contains("profile"));
    shop.add_to(&sandbox, "third");
    sandbox.run(&["exec", "--site", &shop.url("/x"), "-c", "1"]).fails(78, "No1, third");
}

#[test]
fn a_new_shell_for_each_call_still_gets_its_session_back() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_SESSION", "");
    // The trailing command keeps the shell from replacing itself with ours.
    let through_shell = |code: &str, variables: &[(&str, &str)]| {
        let mut shell = sandbox.program("sh");
        shell
            .args(["-c", "timeout 100 \"$0\" exec --json -c \"$1\"; true", BINARY, code])
            .envs(variables.to_vec());
        Started::new(&mut shell).finish().result()
    };
    let first = through_shell("kept = 41", &[]);
    assert!(
        first["session"].as_str().unwrap().starts_with(&format!("{}-", std::process::id())),
        "{first}"
    );
    assert_eq!(through_shell("kept + 1", &[])["output"], "42");
    assert_eq!(through_shell("1", &[("CODEX_THREAD_ID", "t1")])["session"], "t1");
    assert_eq!(
        through_shell("1", &[("CODEX_THREAD_ID", "t1"), ("NOVI_CARD_ID", "c1")])["session"],
        "c1"
    );
}

#[test]
fn the_browser_does_not_say_that_it_is_automated() {
    let (sandbox, server) = (Sandbox::new(), Server::new());
    server.route("/worker.js", |_| {
        crate::harness::Response::new("text/javascript", "postMessage(navigator.userAgent)")
    });
    let url = server.page(
        "/",
        "<script>new Worker('worker.js').onmessage = ({data}) => document.body.append(JSON.stringify(
            {end: 'ready', webdriver: navigator.webdriver, own: navigator.userAgent, brands: navigator.userAgentData.brands,
             worker: data, size: [innerWidth, innerHeight], hover: matchMedia('(hover: hover)').matches}))</script><body>",
    );
    let seen = sandbox.output(&format!("goto({url:?}); wait(text='ready'); text()"));
    let facts: Value = serde_json::from_str(&seen).unwrap();
    let request = &server.requests("GET", "/")[0];
    assert!(!format!("{seen} {:?}", request.headers).contains("Headless"), "{seen} {request:?}");
    assert_eq!(
        (&facts["webdriver"], &facts["size"], &facts["hover"]),
        (&json!(false), &json!([1440, 900]), &json!(true))
    );
    let major = facts["brands"]
        .as_array()
        .unwrap()
        .iter()
        .find(|brand| brand["brand"] == "Chromium")
        .unwrap();
    assert_holds(
        request.header("user-agent"),
        &[&format!(" Chrome/{}.0.0.0 ", major["version"].as_str().unwrap())],
    );
    assert_eq!([&facts["own"], &facts["worker"]], [request.header("user-agent"); 2]);
}
