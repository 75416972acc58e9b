//! The rules of `docs/architecture.md` that a program can check.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A folder of `src/` imports only from the rows above its own.
const ROOMS: &[&[&str]] = &[
    &["base"],
    &["sys"],
    &["script"],
    &["cdp"],
    &["snapshot"],
    &["store"],
    &["api"],
    &["http"],
    &["proxy", "python"],
    &["browser"],
    &["page"],
    &["session"],
    &["commands"],
    &["viewer"],
    &["worker"],
    &["client", "setup"],
    &["ops"],
    &["cli", "mcp"],
];
const TOP_LEVEL: &[&str] = &[
    "AGENTS.md",
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE",
    "README.md",
    "docs",
    "fuzz",
    "src",
    "target",
    "tests",
    "xtask",
];
const LONGEST_FILE: usize = 600;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).flat_map(files_under).collect() } else { vec![path] }
}

/// A Rust file of `src/`.
struct Source {
    /// From `src/`.
    path: PathBuf,
    room: String,
    /// With its comment lines blanked.
    code: String,
}

fn sources() -> Vec<Source> {
    let folder = root().join("src");
    let mut sources = Vec::new();
    for file in files_under(folder.clone()) {
        if file.extension().is_none_or(|kind| kind != "rs") {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let lines: Vec<&str> = text
            .lines()
            .map(|line| if line.trim_start().starts_with("//") { "" } else { line })
            .collect();
        let path = file.strip_prefix(&folder).unwrap().to_owned();
        let room = path.iter().next().unwrap().to_str().unwrap().to_owned();
        sources.push(Source { path, room, code: lines.join("\n") });
    }
    sources
}

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Gives `fault` each file's room and code, and fails with all that it finds.
fn check(fault: impl Fn(&str, &str) -> Option<String>) {
    let mut faults = Vec::new();
    for source in sources() {
        if let Some(fault) = fault(&source.room, &source.code) {
            faults.push(format!("src/{}: {fault}", source.path.display()));
        }
    }
    assert_none(&faults);
}

fn row(room: &str) -> Option<usize> {
    ROOMS.iter().position(|row| row.contains(&room))
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// The first name of each path that starts at `crate::`, also inside `crate::{a::x, b}`.
fn imported_rooms(code: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    for path in code.split("crate::").skip(1) {
        starts.push(path);
        let mut depth = 0;
        for (index, letter) in path.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (..=0, _) => break,
                (1, '{' | ',') => starts.push(path[index + 1..].trim_start()),
                _ => {}
            }
        }
    }
    starts
        .into_iter()
        .filter_map(|path| words(path).next())
        .filter(|name| row(name).is_some())
        .collect()
}

#[test]
fn imports_are_read_in_every_form() {
    let code = "use crate::{bail, page::{cli, Tab},\n store}; crate::ops::run(); crate::bail!(); \
         cdp::x();";
    assert_eq!(imported_rooms(code), ["page", "store", "ops"]);
}

#[test]
fn a_room_imports_only_from_the_rows_above_it() {
    check(|room, code| match row(room) {
        None if ["lib.rs", "main.rs"].contains(&room) => None,
        None => Some("is in no room".into()),
        own => {
            let lower =
                imported_rooms(code).into_iter().find(|other| *other != room && row(other) >= own);
            lower.map(|other| format!("imports {other}, which is not above {room}"))
        }
    });
}

#[test]
fn only_sys_is_unsafe_or_compiled_for_one_system() {
    let systems = ["unix", "windows", "target_os", "target_family", "target_env", "target_vendor"];
    check(|room, code| {
        let is_for_one_system =
            |line: &str| line.contains("cfg") && words(line).any(|word| systems.contains(&word));
        let marks = [
            "unsafe {",
            "unsafe fn",
            "unsafe impl",
            "unsafe extern",
            "unsafe_code",
            "libc::",
            "std::os::",
        ];
        let line = code
            .lines()
            .find(|line| is_for_one_system(line) || marks.iter().any(|mark| line.contains(mark)));
        line.filter(|_| room != "sys").map(|line| format!("belongs in sys: {}", line.trim()))
    });
}

#[test]
fn no_file_grows_past_one_job() {
    check(|_, code| {
        Some(code.lines().count())
            .filter(|&lines| lines > LONGEST_FILE)
            .map(|lines| format!("{lines} lines"))
    });
}

#[test]
fn the_top_level_holds_nothing_stray() {
    let names =
        entries(root()).map(|path| path.file_name().unwrap().to_string_lossy().into_owned());
    let stray: Vec<_> = names
        .filter(|name| !name.starts_with('.') && !TOP_LEVEL.contains(&name.as_str()))
        .collect();
    assert!(stray.is_empty(), "{stray:?}");
}

/// As GitHub makes it from a heading.
fn anchor_of(line: &str) -> Option<String> {
    let words = line.strip_prefix('#')?.trim_start_matches(['#', ' ']).to_lowercase();
    Some(words.replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && it != '-', ""))
}

#[test]
fn the_manuals_links_lead_somewhere() {
    let pages = entries(root()).chain(entries(&root().join("docs")));
    let mut faults = Vec::new();
    for page in pages.filter(|path| path.extension().is_some_and(|kind| kind == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor =
                |text: String| text.lines().filter_map(anchor_of).any(|it| it == anchor);
            if !target.exists()
                || !anchor.is_empty() && !fs::read_to_string(target).is_ok_and(has_anchor)
            {
                faults.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_none(&faults);
}

/// Rust names the page's operations by strings, which no compiler checks.
#[test]
fn the_page_offers_exactly_the_operations_that_are_called() {
    let folder = root().join("src/page");
    let entry = fs::read_to_string(folder.join("js/entry.js")).unwrap();
    let table = entry.split_once("const operations = {").unwrap().1.split_once('}').unwrap().0;
    let offered: Vec<&str> =
        table.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    let in_page = sources().into_iter().filter(|source| source.room == "page");
    let rust: String = in_page.map(|source| source.code).collect();
    for name in &offered {
        assert!(rust.contains(&format!("\"{name}\"")), "nothing calls {name}");
    }
    for callee in [".js(", ".js::<", "start_js(", "js_on_nodes", "in_every_frame"] {
        assert!(rust.contains(callee), "nothing is called by {callee}");
        for call in rust.split(callee).skip(1).filter_map(|rest| rest.split(';').next()) {
            let name =
                call.split('"').nth(1).filter(|name| name.chars().all(|c| c.is_ascii_alphabetic()));
            assert!(
                name.is_none_or(|name| offered.contains(&name)),
                "entry.js does not offer {name:?}"
            );
        }
    }
}

/// The name of the type that a line declares, and whether other files can use it.
fn declared_type(line: &str) -> Option<(&str, bool)> {
    let is_public = line.starts_with("pub");
    let item = match line.strip_prefix("pub(") {
        Some(rest) => rest.split_once(") ")?.1,
        None => line.trim_start_matches("pub "),
    };
    let keywords = ["struct ", "enum ", "trait "];
    let rest = keywords.iter().find_map(|keyword| item.strip_prefix(keyword))?;
    Some((words(rest).next()?, is_public))
}

/// The name of the type that a line begins an inherent `impl` block for.
fn extended_type(line: &str) -> Option<&str> {
    if !(line.starts_with("impl ") || line.starts_with("impl<")) || line.contains(" for ") {
        return None;
    }
    // The type follows the first space that is outside the block's own `<…>`.
    let mut depth = 0;
    let (_, rest) = line.split_once(|letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter == ' '
    })?;
    words(rest.split(['<', ' ']).next()?).last()
}

#[test]
fn declarations_and_impl_blocks_are_read_in_every_form() {
    assert_eq!(declared_type("pub(in crate::page) struct Tab<'a> {"), Some(("Tab", true)));
    assert_eq!(declared_type("pub struct Id(u64) ;"), Some(("Id", true)));
    assert_eq!(declared_type("enum Kind {"), Some(("Kind", false)));
    assert_eq!(declared_type("pub fn structure() {"), None);
    assert_eq!(extended_type("impl<T: Into<Vec<u8>>> super::Ring<T> {"), Some("Ring"));
    assert_eq!(extended_type("impl Page<'_> {"), Some("Page"));
    assert_eq!(extended_type("impl Drop for Page<'_> {"), None);
}

#[test]
fn the_methods_of_a_type_stay_in_its_folder() {
    let sources = sources();
    let mut folders_of: HashMap<&str, Vec<Option<&Path>>> = HashMap::new();
    for source in &sources {
        for (name, _) in source.code.lines().filter_map(declared_type) {
            folders_of.entry(name).or_default().push(source.path.parent());
        }
    }
    let mut faults = Vec::new();
    for source in &sources {
        let folder = source.path.parent();
        for name in source.code.lines().filter_map(extended_type) {
            // A type that a macro declares belongs to the folder of its first `impl` block.
            if !folders_of.entry(name).or_insert(vec![folder]).contains(&folder) {
                faults.push(format!("src/{}: has methods of {name}", source.path.display()));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn no_two_public_types_of_a_room_share_a_name() {
    let sources = sources();
    let mut declared_in = HashMap::new();
    let mut faults = Vec::new();
    for source in &sources {
        for (name, is_public) in source.code.lines().filter_map(declared_type) {
            if is_public && let Some(other) = declared_in.insert((&source.room, name), &source.path)
            {
                faults.push(format!(
                    "{name} is in {} and {}",
                    other.display(),
                    source.path.display()
                ));
            }
        }
    }
    assert_none(&faults);
}
