//! Scripts as agents write them from habit. Beside each in `habits/` is what it prints under real
//! Playwright with a browser of its own.

use super::sandbox;
use crate::harness::{Sandbox, python};
use serde_json::Value;
use std::fs;
use std::path::Path;

/// The port that the scripts and their outputs name.
const PORT: &str = "8741";

/// Gives the name of each script that did not print what it should, with its whole answer.
fn failures(sandbox: &Sandbox, flags: &[&str], afresh: &str) -> Vec<(String, String)> {
    let mut site = python(sandbox, "habits_site.py", &[]);
    let port = site.first_line();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/python/habits");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|kind| kind == "py"));
    paths.sort();
    assert!(paths.len() >= 20);
    let mut failures = Vec::new();
    for path in paths {
        let read = |path: &Path| fs::read_to_string(path).unwrap().replace(PORT, &port);
        sandbox.ok(&[&["exec", "-c", afresh], flags].concat());
        let ran = sandbox.run(&[&["--json", "exec", "-c", &read(&path)], flags].concat());
        let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
        if answer["result"]["output"] != read(&path.with_extension("out")).trim_end() {
            failures.push((path.file_stem().unwrap().display().to_string(), ran.stdout));
        }
    }
    failures
}

#[test]
fn all_run_in_real_python() {
    let afresh = "old = ctx.pages; ctx.new_page(); [tab.close() for tab in old]; None";
    assert_eq!(failures(&sandbox(), &["--python"], afresh), []);
}

#[test]
fn all_but_those_with_a_class_or_yield_run_in_the_built_in_interpreter() {
    let afresh = "old = ctx.pages; ctx.new_page(); [tab.close() for tab in old]; None";
    let failures = failures(&Sandbox::new(), &[], afresh);
    let names: Vec<_> = failures.iter().map(|(name, _)| name.as_str()).collect();
    let expected = ["a_generator_of_pages", "dataclass_records"];
    assert_eq!(names, expected, "{failures:#?}");
    assert!(failures.iter().all(|(_, answer)| answer.contains("add --python")), "{failures:#?}");
}
