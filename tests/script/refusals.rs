//! What is not supported is refused, with its place and a way round.

use crate::support::with_session;
use novi_browser::script::{Failure, Rejection};

#[test]
fn syntax_and_imports_are_refused_before_anything_runs() {
    let cases = [
        ("class A:\n  pass", 2, 1, "use dicts and functions"),
        ("def f():\n  yield 1", 3, 3, "append to a list"),
        ("@cache\ndef f(): pass", 2, 1, "f = decorator(f)"),
        ("match x:\n  case 1: pass", 2, 1, "use if and elif"),
        ("import shutil", 2, 8, "open()"),
        ("if False:\n  import json, requests", 3, 16, "page.evaluate"),
        ("from dataclasses import dataclass", 2, 6, "add --python"),
        ("from collections import ChainMap", 2, 25, "add --python"),
        ("class A: pass", 2, 1, "add --python"),
        ("def f(): yield", 2, 10, "add --python"),
        ("@cache\ndef f(): pass", 2, 1, "add --python"),
        ("from json import lods", 2, 18, "Did you mean 'loads'?"),
        ("from math import *", 2, 18, "name what you need"),
        ("from playwright.sync_api import CDPSession", 2, 33, "add --python"),
        ("x = 99999999999999999999", 2, 5, "limited to 64 bits"),
        ("x = 2j", 2, 5, "pair of floats"),
        ("page.title = 'x'", 2, 1, "in a dict"),
        ("const x = 1", 2, 1, "page.evaluate"),
        ("a && b", 2, 3, "use `and`"),
        ("f(x => x)", 2, 5, "lambda"),
        ("// note", 2, 1, "start with #"),
        ("print 'x'", 2, 1, "print(...)"),
        ("return 1", 2, 1, "end the script with the value"),
        ("x = 1; for i in y: pass", 2, 8, "a line of its own"),
        ("if x = 1: pass", 2, 6, "use =="),
        ("'가나' + “x”", 2, 8, "curly quote"),
        ("x = (1,\n2", 2, 5, "never closed"),
        ("x = 'a\nb'", 2, 5, "use '''"),
        ("f'{a'", 2, 5, "never closed"),
        ("if x:\n    a\n  b", 4, 3, "matches no outer level"),
    ];
    with_session(|session| {
        for (source, line, column, advice) in cases {
            let Err(Failure::Rejected(Rejection { line: at, column: across, message })) =
                session.run(&format!("print(1)\n{source}"))
            else {
                panic!("{source} was not refused");
            };
            assert_eq!((at, across), (line, column), "{source}: {message}");
            assert!(message.contains(advice), "{source}: {message}");
            assert_eq!(session.host.printed, "");
        }
    });
}

#[test]
fn a_missing_name_or_method_suggests_another() {
    let cases = [
        ("clcik('e1')", "Line 1: NameError: name 'clcik' is not defined. Did you mean 'click'?"),
        ("total = 1\ntotl", "Line 2: NameError: name 'totl' is not defined. Did you mean 'total'?"),
        ("true", "Python writes True"),
        ("random.random()", "import random"),
        (
            "'a'.startsWith('a')",
            "'str' object has no attribute 'startsWith'. Did you mean 'startswith'?",
        ),
        ("[].push(1)", "It has: append"),
        ("[].length", "Use len(value)"),
        ("page.ulr", "'Page' object has no attribute 'ulr'. Did you mean 'url'?"),
        ("json.parse('1')", "It has: dumps loads"),
        ("open('a', 'r+')", "use 'r', 'w', 'a' or 'x'"),
        ("2 ** 63", "OverflowError: integers are limited to 64 bits"),
    ];
    with_session(|session| {
        for (source, expected) in cases {
            let shown = session.show(source);
            assert!(shown.contains(expected), "{source}: {shown}");
        }
    });
}
