//! Installing Chrome for Testing into a home, from a mirror on loopback.
#![cfg(all(feature = "tls", target_os = "linux"))]

use crate::Scratch;
use novi_browser::base::Result;
use novi_browser::setup::{Installed, Source, install_chrome};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use zip::write::SimpleFileOptions;

const PLATFORM: &str = if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux64" };
const PROGRAM: (&str, &str) = ("TOP/chrome", "#!/bin/sh\necho first\n");

/// `TOP` stands for the archive's own folder, and a text that starts with `->` makes a link.
fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let (mut zip, options) =
        (zip::ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    for (name, text) in entries {
        let name = name.replace("TOP", &format!("chrome-{PLATFORM}"));
        if let Some(target) = text.strip_prefix("->") {
            zip.add_symlink(name, target, options).unwrap();
        } else {
            zip.start_file(name, options.unix_permissions(0o755)).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// The mirror promises `missing` bytes more than it sends.
fn install(home: &Scratch, archive: Vec<u8>, missing: usize) -> Result<Installed> {
    let (listener, size) = (TcpListener::bind("127.0.0.1:0").unwrap(), Some(archive.len() as u64));
    let source = Source::new(Some(&format!("http://{}/cft/", listener.local_addr().unwrap())));
    let files = [
        (
            "last-known-good-versions.json".into(),
            br#"{"channels": {"Stable": {"version": "9.0.1.2"}}}"#.to_vec(),
            0,
        ),
        (format!("9.0.1.2/{PLATFORM}/chrome-{PLATFORM}.zip"), archive, missing),
    ];
    let mirror = std::thread::spawn(move || {
        for (path, body, missing) in files {
            let mut peer = listener.accept().unwrap().0;
            let head: Vec<_> = BufReader::new(&peer)
                .lines()
                .map(Result::unwrap)
                .take_while(|it| !it.is_empty())
                .collect();
            assert_eq!(head[0], format!("GET /cft/{path} HTTP/1.1"));
            write!(
                peer,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                body.len() + missing
            )
            .unwrap();
            peer.write_all(&body).unwrap();
        }
    });
    let mut last = (None, None);
    let outcome = install_chrome(&home.0, &source, &mut |done, total| last = (Some(done), total));
    assert!(outcome.is_err() || last == (size, size));
    mirror.join().unwrap();
    outcome
}

fn run(home: &Scratch) -> String {
    let program = home.0.downloaded_browser();
    assert!(std::process::Command::new("test").arg("-x").arg(&program).status().unwrap().success());
    String::from_utf8(std::process::Command::new("sh").arg(program).output().unwrap().stdout)
        .unwrap()
}

#[test]
fn the_stable_version_is_installed_and_replaces_an_earlier_one() {
    let home = Scratch::empty();
    // As in macOS's framework: a link that leads through another, both before their targets.
    let framework = [
        ("TOP/Resources", "->Versions/Current/Resources"),
        ("TOP/Versions/Current", "->9.0.1.2"),
        ("TOP/Versions/9.0.1.2/Resources/data", "x"),
    ];
    let installed = install(&home, archive(&[&[PROGRAM], &framework[..]].concat()), 0).unwrap();
    assert_eq!((installed.version.as_str(), run(&home).as_str()), ("9.0.1.2", "first\n"));
    assert!(home.path("_browsers/chrome/Resources/data").is_file());
    install(&home, archive(&[("TOP/chrome", "echo second")]), 0).unwrap();
    assert_eq!(run(&home), "second\n");
    assert!(!home.path("_browsers/chrome/Versions").exists());
}

#[test]
fn a_cut_corrupt_or_escaping_archive_installs_nothing() {
    let home = Scratch::empty();
    install(&home, archive(&[PROGRAM]), 0).unwrap();
    let other = ("TOP/chrome", "echo 0123456789 the other one, which must never be installed");
    let (good, outside) = (archive(&[other]), home.path("outside"));
    let mut flipped = good.clone();
    flipped[70] ^= 1;
    for (bytes, missing, cause) in [
        (good.clone(), 10, "broke off"),
        (good[..good.len() - 30].to_vec(), 0, "Cannot unpack"),
        (flipped, 0, "Cannot unpack"),
        (archive(&[("TOP/readme", "")]), 0, "holds no browser"),
        (archive(&[other, ("TOP/../../../../outside", "")]), 0, "leads out"),
        (archive(&[other, (outside.to_str().unwrap(), "")]), 0, "leads out"),
        (archive(&[other, ("TOP/up", "->../../../.."), ("TOP/up/outside", "")]), 0, "lead out"),
    ] {
        let error = install(&home, bytes, missing).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(run(&home), "first\n");
        assert_eq!(
            [home.0.root(), &home.path("_browsers")]
                .map(|folder| folder.read_dir().unwrap().count()),
            [1, 1]
        );
    }
}
