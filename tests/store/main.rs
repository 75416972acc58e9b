//! The data home, through the store's own API. `python-home/` is an invented home as the Python
//! tool leaves one.

mod accounts;
mod cookies;
mod download;
mod ledger;
mod notes;
mod records;

use novi_browser::base::id::random_hex;
use novi_browser::store::{Home, Profile, ProfileName};
use std::fs;
use std::path::{Path, PathBuf};

/// A home that is deleted with the test.
struct Scratch(Home);

impl Scratch {
    fn empty() -> Self {
        let root = std::env::temp_dir().join(format!("novi-store-{}", random_hex(6).unwrap()));
        Self(Home::locate(Some(&root)).unwrap())
    }

    fn python() -> Self {
        let scratch = Self::empty();
        copy(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/store/python-home"),
            scratch.0.root(),
        );
        scratch
    }

    fn profile(&self, name: &str) -> Profile {
        self.0.profile(&ProfileName::parse(name).unwrap())
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.root().join(file)
    }

    fn json(&self, file: &str) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.path(file)).unwrap()).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.root());
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// The text as editors on other systems save it.
fn saved_forms(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    [
        text.trim_end_matches('\n').into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

/// Seeded, so that a failure repeats.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn text(&mut self) -> String {
        let pieces = [
            "a", "Z", " ", "\n", "\r", "\"", "\\", "가", "😀", "\u{2028}", "\u{85}", "\0", "{", "}",
        ];
        (0..self.below(8)).map(|_| pieces[self.below(pieces.len())]).collect()
    }
}
