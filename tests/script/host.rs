//! What passes between a script and its host.

use crate::support::with_session;
use novi_browser::base::{Error, ErrorKind};
use novi_browser::script::Value;
use serde_json::json;

/// Runs the scripts in one session, and compares the final value or error of each.
fn check(cases: &[(&str, &str)]) {
    with_session(|session| {
        cases
            .iter()
            .for_each(|(source, shown)| assert_eq!(session.show(source), *shown, "{source}"))
    });
}

#[test]
fn variables_and_functions_persist_until_cleared() {
    with_session(|session| {
        session.run("def f(): return later + 1").unwrap();
        session.interpreter.set("later", 1.into());
        assert_eq!(session.show("f()"), "2");
        assert_eq!(
            format!("{:?}", session.interpreter.variables()),
            r#"[("f", <function f>), ("later", 1)]"#
        );
        session.interpreter.clear();
        assert!(session.show("later").contains("NameError"));
    });
}

#[test]
fn helpers_learn_their_arguments_and_place() {
    check(&[
        (
            "await click('e1', *[2], force=True)",
            r#"'click [\'e1\', 2] [("force", True)] loop=false final=true'"#,
        ),
        ("[click() for i in [1]]", "['click [] [] loop=true final=false']"),
        (
            "def f(): return click()\nfor i in [1]: x = f()\nx",
            "'click [] [] loop=true final=false'",
        ),
        ("click = 3\nclick", "3"),
        ("del click\nclick", "<built-in function click>"),
    ]);
}

#[test]
fn objects_answer_through_the_host() {
    check(&[
        ("page, page.url, type(page).__name__, page == page", "(<Page>, 'page 7', 'Page', True)"),
        (
            "len(page), page[-1], page[:1], list(page), 'a' in page",
            "(2, 'b', ['a'], ['a', 'b'], True)",
        ),
        ("apply = page.apply\napply(lambda event: event.upper())", "'EVENT'"),
        (
            "s = snap()\ns.tree, s.upper(), s == 'view', hasattr(s + '!', 'tree')",
            "('the tree', 'VIEW', True, False)",
        ),
        ("seen = []\npage.on_tick(lambda: seen.append(1))\nwhile not seen: pass\nseen", "[1]"),
    ]);
}

#[test]
fn with_sleep_help_and_open_reach_the_host() {
    with_session(|session| {
        session
            .run(
                "with page as x: print(x)\nhelp(); help(click); help(page.apply)\nwith page: 1 / 0",
            )
            .unwrap_err();
        let printed =
            "entered\nhelp on None\nhelp on Some(\"click\")\nhelp on Some(\"Page.apply\")\n";
        assert_eq!(session.host.printed, printed);
        session.run("for i in [1]: time.sleep(0.25)").unwrap();
        assert_eq!(
            session.host.log,
            ["exit failed=false", "exit failed=true", "sleep 250ms loop=true"]
        );
        assert_eq!(
            session.show("open('../x', 'w')"),
            "Line 1: Refused: No Write outside the folder."
        );
        for saved in [&b"\xEF\xBB\xBFa\r\nb"[..], b"\xFF\xFEa\0\r\0\n\0b\0"] {
            std::fs::write(session.host.folder.0.join("saved.txt"), saved).unwrap();
            assert_eq!(session.show("open('saved.txt').read()"), r"'a\nb'");
        }
    });
}

#[test]
fn host_errors_are_catchable_and_keep_their_kind() {
    with_session(|session| {
        for (kind, class) in [
            (ErrorKind::StaleRef, "StaleRef"),
            (ErrorKind::Refused, "Refused"),
            (ErrorKind::Uncertain, "Uncertain"),
            (ErrorKind::Timeout, "TimeoutError"),
            (ErrorKind::AuthExpired, "BrowserError"),
            (ErrorKind::Usage, "TypeError"),
        ] {
            let failure = session.run(&format!(
                "try:\n  fail({})\nexcept {class} as e:\n  print(e)\n  raise",
                json!(kind)
            ));
            assert_eq!(session.host.printed, "It failed.\n");
            assert_eq!(
                Error::from(failure.unwrap_err()),
                kind.error(format!("Line 2: {class}: It failed."))
            );
        }
        assert_eq!(
            session.show("try: fail('DEADLINE')\nexcept BaseException: pass"),
            "Line 1: It failed."
        );
    });
}

#[test]
fn an_error_names_its_lines() {
    check(&[
        (
            "def f():\n  return {}['k']\n\nx = [\n  f(),\n]",
            "Line 5, in f() at line 2: KeyError: 'k'",
        ),
        ("if 0: pass\nelif 1 / 0: pass", "Line 2: ZeroDivisionError: division by zero"),
    ]);
}

#[test]
fn habits_from_elsewhere_just_work() {
    check(&[
        (
            "from playwright.sync_api import TimeoutError as Late, Error, expect, Page\ntry: \
             fail('TIMEOUT')\nexcept Error as e: x = isinstance(e, Late), e.message\nx, expect",
            "((True, 'It failed.'), <built-in function expect>)",
        ),
        ("async def f():\n  async with page as p: return p\nawait f()", "'entered'"),
        ("\u{FEFF}    x = 1\r\n    if x:\r\n\t    x = 2\r\n    x", "2"),
        ("d = {'k': 1}\nf'{d['k']}{'\\n'.join('ab')}'", r"'1a\nb'"),
    ]);
}

#[test]
fn values_convert_to_and_from_rust() {
    let data = json!({"b": [1, 2.5, null], "a": {"é": true}});
    assert_eq!(Value::from(&data).repr().unwrap(), "{'b': [1, 2.5, None], 'a': {'é': True}}");
    assert_eq!(Value::from(&data).to_json().unwrap(), data);
    with_session(|session| {
        let value = session.run("re.compile('^sign in', re.I)").unwrap();
        let pattern = value.as_pattern().unwrap();
        assert_eq!(
            (pattern.source(), pattern.ignores_case(), &*pattern.portable()),
            ("^sign in", true, "(?i)^sign in")
        );
        assert!(pattern.is_match("Sign In now").unwrap());
    });
}

#[test]
fn the_system_modules_reach_only_what_the_host_offers() {
    with_session(|session| {
        assert_eq!(session.show("import os\nos.environ"), "{'CITY': 'Seoul'}");
        session.run("from pathlib import Path\nopen('a', 'w'); os.mkdir('d')").unwrap();
        let outside = [
            "os.listdir('..')",
            "os.path.exists('../a')",
            "os.makedirs('../d')",
            "os.remove('../a')",
            "os.rename('a', '../a')",
            "os.rename('../a', 'a')",
            "Path('../a').read_bytes()",
            "Path('..').glob('*')",
            "import logging; logging.FileHandler('../a')",
        ];
        for source in outside {
            assert!(session.show(source).contains("outside the folder"), "{source}");
        }
        assert!(session.show("os.rename('d', 'e')").contains("only files can be renamed"));
        let call = session.show("click([Path('a')], path=Path('d') / 'b')");
        assert!(call.contains("d/b") && !call.contains("Path"), "{call}");
    });
}

#[test]
fn logs_go_to_standard_error_and_a_clean_exit_is_no_failure() {
    with_session(|session| {
        let script = "import logging, sys\nlogging.warning('w')\nprint(1)\nsys.exit(0)\nprint(2)";
        assert_eq!(session.show(script), "None");
        assert_eq!(session.host.printed, "1\n");
        assert_eq!(session.host.log, ["stderr WARNING:root:w\n"]);
        assert_eq!(session.show("exit(2)"), "Line 1: SystemExit: 2");
        let batches = "from itertools import batched\nlist(batched('abc', 2))";
        assert_eq!(session.show(batches), "[('a', 'b'), ('c',)]");
    });
}
