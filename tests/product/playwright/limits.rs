//! A script that runs away ends in a clear error, and costs nobody anything else.

use super::site;

#[test]
fn a_runaway_script_leaves_variables_and_other_sessions_intact() {
    let (sandbox, server) = site();
    let in_other = |code: &str| {
        sandbox.json(&["exec", "--session", "other", "-c", code])["output"].to_string()
    };
    in_other(&format!(
        "goto({:?}); fill('#nick', 'typed'); theirs = 'too'",
        server.url("/form.html")
    ));
    sandbox.exec("kept = [1, 2]");
    let huge = format!("kept = 0\n{}", "x = 1\n".repeat(200_000));
    for (code, timeout, words) in [
        ("while True:\n    try: pass\n    except: pass", "1", "time limit"),
        ("def down(n): return down(n + 1)\ndown(0)", "60", "RecursionError"),
        ("'a' * 10**12", "60", "MemoryError"),
        ("ring = []\nring.append(ring)\njson.dumps(ring)", "60", "Line 3"),
        ("page.evaluate('x => x', ring)", "60", "RecursionError"),
        ("fill_form({'e1': ring})", "60", "nested so deeply"),
        (&huge, "60", "1 MB"),
    ] {
        let ran = sandbox.run_with_input(&["exec", "--timeout", timeout], code.as_bytes());
        assert!(
            matches!(ran.code, Some(1 | 2)) && ran.stderr.contains(words),
            "wanted {words:?}: {ran:#?}"
        );
        assert_eq!(sandbox.output("kept").trim(), "[1, 2]");
        assert!(in_other("page.input_value('#nick') + ' ' + theirs").contains("typed too"));
    }
}
