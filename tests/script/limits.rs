//! A script that goes too far ends in a clear error, and the session goes on.

use crate::support::{Session, with_session};
use novi_browser::base::{Error, ErrorKind};
use std::time::Duration;

fn check(session: &mut Session, source: &str, expected: &str) {
    session.run("kept = [1]").unwrap();
    let shown = session.show(source);
    assert!(shown.contains(expected), "{source:.200}: {shown:.300}");
    let allowed = std::mem::replace(&mut session.allowed, Duration::from_secs(60));
    assert_eq!(session.show("kept + [2]"), "[1, 2]");
    session.allowed = allowed;
    session.interpreter.clear();
}

#[test]
fn endless_work_stops_at_the_deadline() {
    const DOUBLED: &str = "a = b = ()\nfor i in range(90): a, b = (a, a), (b, b)\n";
    with_session(|session| {
        session.allowed = Duration::from_millis(100);
        for source in [
            "while True: pass",
            "while True:\n  try:\n    while True: pass\n  except BaseException: pass",
            "while True:\n  try:\n    while True: pass\n  finally: continue",
            "sum(range(10**18)[:10**9])",
            "any(x < 0 for x in range(10**18))",
            r"re.sub(r'(?<=a)\w*\d', '', 'a' * 300000)",
            r"re.match(r'(?:(?=\w*\d)a|a)*x', 'a' * 300000)",
            "0.5 in range(10**18)",
            "def f(n): return n and f(n - 1) + f(n - 1)\nf(100)",
            &format!("{DOUBLED}a == b"),
            &format!("{DOUBLED}{{a}}"),
            &format!("{DOUBLED}repr(a)"),
            &format!("{DOUBLED}json.dumps(a)"),
        ] {
            check(session, source, "time limit");
        }
    });
}

#[test]
fn patterns_know_unicode_properties() {
    with_session(|session| {
        let found = session.show(r"re.findall(r'\p{Hangul}{2}|[\p{Lu}\d]+', 'ab 가나다 É1')");
        assert_eq!(found, "['가나', 'É1']");
    });
}

#[test]
fn cancelling_passes_by_except_and_finally() {
    with_session(|session| {
        session.host.cancels_on_tick = true;
        let failure = session
            .run("try:\n  while True: pass\nexcept: print('caught')\nfinally: print('finally')");
        assert_eq!(Error::from(failure.unwrap_err()).kind, ErrorKind::Cancelled);
        assert_eq!(session.host.printed, "");
    });
}

#[test]
fn calls_go_200_deep_and_no_further() {
    with_session(|session| {
        check(session, "def f(n): return n and 1 + f(n - 1)\nf(199)", "199");
        check(session, "def f(n): return n and 1 + f(n - 1)\nf(200)", "calls are limited to 200");
        check(session, "def f(e): return page.apply(f)\nf(0)", "RecursionError");
        check(session, "def f(x): return sorted([1], key=f)\nf(0)", "RecursionError");
        check(
            session,
            &format!("def f(): return {}f(){}\nf()", "[".repeat(190), "]".repeat(190)),
            "RecursionError",
        );
        check(
            session,
            &format!("def f(): return f(){}\nf()", " + 1".repeat(900)),
            "RecursionError",
        );
        check(
            session,
            "it = [1]\nfor i in range(200000): it = map(abs, it)\nlist(it)",
            "RecursionError",
        );
    });
}

#[test]
fn deep_or_long_source_is_refused() {
    with_session(|session| {
        check(session, &format!("len({}{})", "[".repeat(190), "]".repeat(190)), "1");
        for opening in [
            "(",
            "[",
            "{",
            "-",
            "not ",
            "lambda: ",
            "1 if 1 else ",
            "2 ** ",
            "f'{",
            "f(",
            "[x for x in ",
        ] {
            check(session, &format!("{}1", opening.repeat(20_000)), "nesting is limited to 200");
        }
        check(
            session,
            &format!("with {}a: pass", "a, ".repeat(20_000)),
            "nesting is limited to 200",
        );
        check(
            session,
            &(0..300).map(|depth| format!("{:depth$}if 1:\n", "")).collect::<String>(),
            "limited to 200",
        );
        for link in ["+1", ".a", "()", "[0]"] {
            check(session, &format!("x{}", link.repeat(20_000)), "chain is limited");
        }
        check(session, &"x = 1\n".repeat(200_000), "scripts are limited to 1 MB");
        check(session, &format!("len([{}])", "1, ".repeat(100_000)), "100000");
    });
}

#[test]
fn deep_and_circular_values_fail_cleanly() {
    with_session(|session| {
        for wrap in [
            "[a]",
            "{1: a}",
            "(a,)",
            "lambda a=a: a",
            "Exception(a)",
            "[a].pop",
            "iter([a])",
            "(lambda b: lambda: b)(a)",
        ] {
            check(
                session,
                &format!("a = 0\nfor i in range(100000): a = {wrap}\ndel a\n'dropped'"),
                "dropped",
            );
        }
        for action in
            ["repr(a)", "a == b", "a < b", "{a}", "json.dumps(a)", "print(a)", "isinstance(1, a)"]
        {
            check(
                session,
                &format!("a, b = (), ()\nfor i in range(5000): a, b = (a,), (b,)\n{action}"),
                "more than 200 deep",
            );
        }
        let circular = "a, b = [], []\na.append(a); b.append(b)\n";
        check(session, &format!("{circular}a"), "[[...]]");
        check(session, &format!("{circular}a == b"), "contains itself");
        check(session, &format!("{circular}json.dumps(a)"), "Circular reference");
        check(session, &format!("{circular}fail(a)"), "contains itself");
        check(session, "json.loads('[' * 100000)", "more than 200 deep");
    });
}

#[test]
fn memory_is_limited_and_given_back() {
    with_session(|session| {
        for source in [
            "'a' * 10**12",
            "[0] * 10**12",
            "list(range(10**12))",
            "'a'.ljust(10**12)",
            "f'{1:999999999999}'",
            "'%999999999999d' % 1",
            "('a' * 10**5).replace('a', 'b' * 10**5)",
            "''.join(['a' * 10**6] * 10**4)",
            "s = 'a'\nwhile True: s += s",
            "s = []\nwhile True: s.append('a' * 10**6)",
            "d = {}\nwhile True:\n  try: d[len(d)] = 'a' * 10**6\n  except BaseException: pass",
            "['a' * 10**6 for i in range(10**6)]",
            "full, s = 'a' * 255 * 2**20, []\nwhile True: s.append({'a': 1})",
            "full, d = 'a' * 255 * 2**20, {}\n[d.keys() for i in range(20000)]",
            "full = 'a' * 255 * 2**20\n[range(i) for i in range(20000)]",
            "[re.compile(str(i)) for i in range(10**6)]",
        ] {
            check(session, source, "limited to 256 MB");
        }
        check(session, "for i in range(8): s = 'a' * 10**8\nlen(s)", "100000000");
        session.run("s = []\nwhile True: s.append('a' * 10**5)").unwrap_err();
        assert_eq!(
            session.show("full = f'{len(s) > 2000}'\ndel s\nfull, len('a' * 10**8)"),
            "('True', 100000000)"
        );
    });
}

#[test]
fn patterns_cannot_run_away() {
    with_session(|session| {
        check(session, r"re.search(r'(a+)+\1b(?=c)', 'a' * 60)", "backtracks too much");
        check(session, "re.search(r'(a+)+b', 'a' * 5000)", "None");
        check(session, "re.compile('(' * 5000 + ')' * 5000)", "PatternError");
        check(session, "re.compile('((a{1000}){1000}){1000}')", "PatternError");
    });
}

/// Were either quadratic, this would move terabytes, and meet the deadline.
#[test]
fn long_strings_grow_and_index_in_linear_time() {
    let source = "s, d = '', {0: ''}\npiece = 'é' * 99 + 'x'\nfor i in range(100000):\n  s += piece\n  \
         d[0] += s[-1] + piece\nfor i in range(100000): s = s + piece\nsum(s[i] == 'x' for i in \
         range(99, len(s), 100))";
    with_session(|session| check(session, source, "200000"));
}
