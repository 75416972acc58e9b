//! The same programs give the same output and exception types here and in CPython.
//!
//! In `programs/`, a blank line ends a program. One that should end in an exception says
//! `# raises`, so that a slip cannot hide the lines after it.

use crate::support::{Folder, Session, with_session};
use novi_browser::script::Failure;
use std::io::Write;
use std::process::{Command, Stdio};

/// What a program printed, and the type of the exception that ended it.
pub type Behaviour = (String, Option<String>);

pub fn programs() -> Vec<String> {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/script/programs")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let texts =
        paths.iter().map(|path| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"));
    texts.flat_map(|text| text.split("\n\n").map(str::to_owned).collect::<Vec<_>>()).collect()
}

pub fn in_cpython(programs: &[String]) -> Vec<Behaviour> {
    let folder = Folder::new();
    let mut python = Command::new("python3")
        .args(["-X", "utf8", "-I", "-c", include_str!("cpython.py")])
        .current_dir(&folder.0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("these tests need python3, 3.11 or later");
    python.stdin.take().unwrap().write_all(&serde_json::to_vec(programs).unwrap()).unwrap();
    let results: Vec<Behaviour> =
        serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(results.len(), programs.len());
    results
}

pub fn here(session: &mut Session, program: &str) -> (Behaviour, String) {
    session.interpreter.clear();
    let failure = session.run(program).err();
    let raised = failure.as_ref().map(|failure| match failure {
        Failure::Uncaught(uncaught) => uncaught.type_name.to_owned(),
        Failure::Rejected(_) => "SyntaxError".to_owned(),
        Failure::Stopped { .. } => "a stop".to_owned(),
    });
    (
        (session.host.printed.clone(), raised),
        failure.map(|failure| failure.to_string()).unwrap_or_default(),
    )
}

pub fn assert_no_differences(differences: &[String]) {
    assert!(
        differences.is_empty(),
        "{} differ:\n\n{}",
        differences.len(),
        differences[..differences.len().min(40)].join("\n")
    );
}

#[test]
fn written_programs_behave_as_in_cpython() {
    let programs = programs();
    assert!(programs.len() >= 300, "only {} programs", programs.len());
    let expected = in_cpython(&programs);
    with_session(|session| {
        let mut differences = Vec::new();
        for (program, expected) in programs.iter().zip(expected) {
            let (actual, error) = here(session, program);
            let is_sound = if program.contains("# raises") {
                expected.1.is_some()
            } else {
                expected.1.is_none() && !expected.0.is_empty()
            };
            if actual != expected || !is_sound {
                differences.push(format!(
                    "{program}\nCPython: {expected:?}\n   here: {actual:?} {error}\n"
                ));
            }
        }
        assert_no_differences(&differences);
    });
}
