//! `setup`, the guide, `doctor`, `install`, `update` and completions. The user's folder is the
//! sandbox's.

mod agents;
mod clients;
mod completions;
mod doctor;
mod networks;
mod update;
mod workflow;

use crate::harness::{Ran, Response, Sandbox, Server, Started, assert_holds};
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use zip::write::SimpleFileOptions;

const CLAUDE_GUIDE: &str = ".claude/skills/novi-browser/SKILL.md";

fn user(sandbox: &Sandbox, path: &str) -> PathBuf {
    sandbox.home().with_file_name("user").join(path)
}

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Copied into place by another process: a file that any thread of ours has had open for writing
/// may be busy.
fn write_program(sandbox: &Sandbox, path: &Path, content: impl AsRef<[u8]>) {
    write(&sandbox.path("draft"), content);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    Started::new(sandbox.program("install").args(["-m", "755", "draft"]).arg(path)).finish().ok();
}

fn zip_of(name: &str, program: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file(name, options.unix_permissions(0o755)).unwrap();
    zip.write_all(program).unwrap();
    zip.finish().unwrap().into_inner()
}

fn serve(server: &Server, path: &str, body: impl Into<Vec<u8>>) {
    let response = Response::new("application/octet-stream", body);
    server.route(path, move |_| response.clone());
}

fn run_with(sandbox: &Sandbox, variable: &str, value: &str, arguments: &[&str]) -> Ran {
    Started::new(sandbox.command(arguments).env(format!("NOVI_BROWSER_{variable}"), value)).finish()
}

#[test]
fn the_guide_is_installed_then_renewed_until_it_is_edited() {
    let sandbox = Sandbox::new();
    let guide = user(&sandbox, CLAUDE_GUIDE);
    fs::create_dir(user(&sandbox, ".claude")).unwrap();
    sandbox.ok(&["list"]);
    assert!(!guide.exists(), "nothing is written before setup");
    assert_holds(&sandbox.ok(&["setup"]), &["Wrote the guide", CLAUDE_GUIDE, "The browser is /"]);
    let current = fs::read_to_string(&guide).unwrap();
    assert!(current.starts_with("---\nname: novi-browser\ndescription: "));
    assert!(
        current.contains(include_str!("../../../AGENTS.md")) && !user(&sandbox, ".codex").exists()
    );

    let older = |body: &str| {
        let digest = novi_browser::store::short_digest("Old.");
        format!("{body}\n<!-- Renewed until you edit it, by novi-browser 0.0.1 {digest} -->\n")
    };
    write(&guide, older("Old."));
    run_with(&sandbox, "NO_GUIDE_INSTALL", "1", &["list"]).ok();
    assert_eq!(fs::read_to_string(&guide).unwrap(), older("Old."));
    fs::create_dir(user(&sandbox, ".codex")).unwrap();
    sandbox.ok(&["list"]);
    for copy in [&guide, &user(&sandbox, ".codex/skills/novi-browser/SKILL.md")] {
        assert_eq!(fs::read_to_string(copy).unwrap(), current);
    }

    write(&guide, older("Mine."));
    assert_holds(
        &sandbox.ok(&["setup", "--no-browser"]),
        &["Left your edited guide", "is current"],
    );
    assert_holds(&sandbox.ok(&["doctor", "--repair"]), &["was edited", "delete it"]);
    assert_eq!(fs::read_to_string(&guide).unwrap(), older("Mine."));
}

#[test]
fn the_preferred_browser_is_taken_once_it_is_installed() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_CHROME", "").with("NOVI_BROWSER_ENGINE", "");
    sandbox.run(&["setup", "--browser", "firefox"]).fails(2, "chrome, chromium or edge");
    for name in ["microsoft-edge", "chromium"] {
        write_program(&sandbox, &sandbox.path(name), "#!/bin/sh");
    }
    let folder = sandbox.path("");
    let sandbox = sandbox.with("PATH", folder);
    let is_edge = || sandbox.json(&["list"])["browser"].as_str().unwrap().ends_with("edge");
    assert!(!is_edge());
    sandbox.ok(&["setup", "--browser", "edge"]);
    assert_eq!(sandbox.json(&["setup"])["preferred"], "edge");
    assert!(is_edge());
}

#[test]
fn chrome_for_testing_comes_from_a_mirror_with_progress() {
    let (sandbox, mirror) = (Sandbox::new(), Server::new());
    let download =
        || run_with(&sandbox, "DOWNLOAD_BASE", &mirror.url("/cft"), &["setup", "--download"]);
    download().fails(69, "404");
    let platform = if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux64" };
    let (path, archive) = (
        format!("/cft/9.0.1.2/{platform}/chrome-{platform}.zip"),
        format!("chrome-{platform}/chrome"),
    );
    let archive = zip_of(&archive, &vec![b'#'; 2 << 20]);
    serve(
        &mirror,
        "/cft/last-known-good-versions.json",
        r#"{"channels": {"Stable": {"version": "9.0.1.2"}}}"#,
    );
    serve(&mirror, &path, &archive[..1 << 20]);
    download().fails(1, "Nothing was installed");
    assert_eq!(sandbox.home().join("_browsers").read_dir().unwrap().count(), 0);
    serve(&mirror, &path, archive);
    assert_holds(
        &download().fails(0, "#] 2 of 2 MB").stdout,
        &["Installed Chrome for Testing 9.0.1.2"],
    );
    assert_eq!(sandbox.home().join("_browsers/chrome/chrome").metadata().unwrap().len(), 2 << 20);
}
