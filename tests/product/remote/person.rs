//! The person at the live view, in a browser of their own, and the page that they work on.

use crate::data_home::browser_program;
use crate::harness::{Sandbox, Shop, Started, tool, wait_until};
use novi_browser::sys::machine;
use serde_json::json;
use std::io::Write;
use std::process::{Command, Stdio};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/fixtures");
pub const GREEN: &str = "sees_tab_in([200, 255, 200])";
/// Two columns of cells, 150 by 50 pixels each. It tells the server what happens to it.
pub const FORM: &str = include_str!("../fixtures/view_form.html");

pub struct Person(Started);

impl Person {
    /// In Chromium. They are told what to do in Python.
    pub fn new(sandbox: &Sandbox) -> Self {
        let mut python = sandbox.program(tool("venv/bin/python"));
        Self::start(python.arg(format!("{FIXTURES}/person.py")).arg(browser_program(sandbox)))
    }

    /// They are told what to do in JavaScript.
    pub fn in_firefox(sandbox: &Sandbox) -> Self {
        let firefox = ["firefox-esr", "firefox"].into_iter().find_map(machine::find_program);
        let mut node = sandbox.program(tool("node_modules/node/bin/node"));
        node.arg(format!("{FIXTURES}/person_in_firefox.cjs"))
            .arg(firefox.expect("Firefox is missing: run `cargo xtask view`"))
            // The sandbox ends the processes that name its data home.
            .arg(sandbox.home().join("_firefox"));
        Self::start(node.env("NODE_PATH", tool("node_modules")))
    }

    fn start(command: &mut Command) -> Self {
        Self(Started::new(command.stdin(Stdio::piped()).stderr(Stdio::inherit())))
    }

    #[track_caller]
    pub fn does(&mut self, code: &str) {
        println!("person: {code}");
        writeln!(self.0.child().stdin.as_ref().unwrap(), "{}", json!(code)).unwrap();
        assert_eq!(self.0.first_line(), "ok");
    }
}

pub fn times_seen(shop: &Shop, what: &str) -> usize {
    shop.server.requests("POST", "/saw").iter().filter(|request| request.body == what).count()
}

#[track_caller]
pub fn page_saw(shop: &Shop, what: &str) {
    wait_until(what, || times_seen(shop, what) > 0);
}

#[track_caller]
pub fn link_in(answer: &str) -> String {
    answer
        .lines()
        .find_map(|line| line.strip_prefix("Live view: "))
        .unwrap_or_else(|| panic!("{answer}"))
        .to_owned()
}
