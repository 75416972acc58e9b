//! Judges what a run leaves: files, ledgers, tabs and processes.

use super::verdict::Check;
use super::{PROFILES, Run, processes};
use novi_browser::store::{Home, KeyState, ProfileName};
use novi_browser::sys::process;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::time::Duration;

const EXIT_PATIENCE: Duration = Duration::from_secs(20);

pub fn examine(run: &Run) {
    count_tabs(run);
    close(run);
    for profile in PROFILES {
        let checked = run.ask(&["check", profile]);
        run.verdict.require(Check::LoginKept, checked.is_ok(), || {
            format!("{profile} at the end: {checked:?}")
        });
        compare_ledger(run, profile);
    }
    close(run);
    // No fault: a browser that is killed as it starts or ends has one, and no link to say so.
    for _ in fs::read_dir(run.temporary_folder()).into_iter().flatten() {
        run.verdict.count("temporary folders left by Chrome");
    }
    read_files(run, &run.home);
}

/// Every JSON file but Chrome's own must parse at any moment.
pub fn read_files(run: &Run, folder: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let parses = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).is_ok();
        let is_sound = match (path.extension().and_then(|kind| kind.to_str()), fs::read(&path)) {
            (Some("json"), Ok(bytes)) => parses(&bytes),
            // What follows the last line end is being written.
            (Some("jsonl"), Ok(bytes)) => bytes.rsplit(|byte| *byte == b'\n').skip(1).all(parses),
            _ if path.is_dir() && !path.ends_with("profile") => {
                read_files(run, &path);
                continue;
            }
            _ => continue,
        };
        run.verdict.require(Check::FilesReadable, is_sound, || {
            format!("{} does not parse", path.display())
        });
    }
}

fn count_tabs(run: &Run) {
    let listed = run.ask(&["sessions"]).unwrap_or_default().to_string();
    let tabs = listed.matches(&run.site.url("/")).count() + listed.matches("about:blank").count();
    run.verdict.require(Check::NoOrphan, tabs == super::SESSIONS, || {
        format!("not one tab to a session: {listed}")
    });
}

fn close(run: &Run) {
    let closed = run.ask(&["close", "--all"]);
    run.verdict
        .require(Check::OnlyKillsFail, closed.is_ok(), || format!("close --all: {closed:?}"));
    let mut left = processes::of_home(&run.home);
    left.retain(|it| !process::wait_until_gone(it.pid, EXIT_PATIENCE));
    left.iter().for_each(|orphan| process::kill(orphan.pid));
    run.verdict.require(Check::NoOrphan, left.is_empty(), || {
        format!("still running: {}", left[0].command)
    });
}

/// What is done has arrived, and what has arrived is blocked.
fn compare_ledger(run: &Run, profile: &str) {
    let read =
        || Home::locate(Some(&run.home))?.profile(&ProfileName::parse(profile)?).ledger().entries();
    let entries = read();
    run.verdict.require(Check::FilesReadable, entries.is_ok(), || format!("{entries:?}"));
    let entries = entries.unwrap_or_default();
    for entry in &entries {
        run.verdict.count(format!("ledger keys left as {}", entry.state));
        let is_true = entry.state != KeyState::Done || run.site.has(&entry.key);
        run.verdict.require(Check::AnswersTrue, is_true, || {
            format!("{} is done, and was never paid", entry.key)
        });
    }
    for order in run
        .site
        .record()
        .arrivals
        .keys()
        .filter(|what| what.starts_with(&format!("order-{profile}")))
    {
        let is_blocked =
            entries.iter().any(|entry| entry.key == *order && entry.state != KeyState::Failed);
        run.verdict.require(Check::NothingRepeated, is_blocked, || {
            format!("{order} was paid, and its key is free")
        });
    }
}
