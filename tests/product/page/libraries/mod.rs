//! Real component libraries, driven as an agent would drive them. A case is the calls that an agent
//! would make from what it was shown, and what the application must then hold.
//!
//! Each library is a test, and its pages are in `apps/`. To run some of its cases:
//!
//! ```sh
//! CASES='slider,select below' cargo test --test product libraries::antd -- --nocapture
//! ```

mod aggrid;
mod antd;
mod aria;
mod editors;
mod element;
mod headless;
mod mui;
mod plain;
mod replay;
mod shoelace;
mod small;

use super::Bench;
use crate::harness::{Response, tool};
use fancy_regex::Regex;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Cases that do not pass yet. One that passes must be taken off the list.
const KNOWN_FAILURES: &str = include_str!("known-failures.txt");

const APPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/page/libraries/apps");

struct Case {
    /// `APP/PAGE`, and after a space whatever tells it from other cases on that page.
    name: &'static str,
    /// Scripts, run one by one. `<<pattern>>` stands for the first ref after that regular
    /// expression, in the newest answer that has one.
    steps: Vec<String>,
    /// What `window.state` must be in the end.
    state: Option<Value>,
    /// What the last answer must contain.
    words: &'static [&'static str],
    /// The last call asks for something that cannot be done, and has to fail.
    is_impossible: bool,
}

fn case(name: &'static str, step: impl Into<String>) -> Case {
    Case { name, steps: vec![step.into()], state: None, words: &[], is_impossible: false }
}

impl Case {
    fn then(mut self, step: impl Into<String>) -> Self {
        self.steps.push(step.into());
        self
    }

    fn holds(self, state: impl Into<Value>) -> Self {
        Self { state: Some(state.into()), ..self }
    }

    fn says(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    fn fails(self) -> Self {
        Self { is_impossible: true, ..self }
    }

    /// The application and its page.
    fn place(&self) -> (&'static str, &'static str) {
        self.name.split(' ').next().unwrap().split_once('/').unwrap()
    }

    /// Says what went wrong, if anything did.
    fn play(&self, bench: &Bench) -> Result<(), String> {
        assert!(self.state.is_some() || !self.words.is_empty(), "{} checks nothing", self.name);
        let (app, page) = self.place();
        let url = bench.server.url(&format!("/{app}?{page}"));
        let mut answers = vec![bench.ok(&["exec", "-c", &format!("goto('{url}'); snap()")])];
        for (index, step) in self.steps.iter().enumerate() {
            let ran = bench.run(&["exec", "-c", &with_refs(step, &answers)?]);
            let must_fail = self.is_impossible && index + 1 == self.steps.len();
            match (ran.code == Some(0), must_fail) {
                (true, true) => return Err("it claimed to have done the impossible".into()),
                (false, false) => return Err(ran.stderr.trim().into()),
                _ => answers.push(ran.stdout + &ran.stderr),
            }
        }
        let acts = self.state.is_some() && !self.is_impossible;
        let outcomes = replay::outcomes_file().filter(|_| acts);
        let to_replay = outcomes.map(|outcomes| (replay::save(bench), outcomes));
        let state = state_of(bench);
        if self.state.as_ref().is_some_and(|wanted| *wanted != state) {
            return Err(format!("the application holds {state}"));
        }
        let answer = answers.last().unwrap();
        if let Some(words) = self.words.iter().find(|words| !answer.contains(**words)) {
            return Err(format!("the answer lacks {words:?}"));
        }
        if let Some((saved, outcomes)) = to_replay {
            replay::run(bench, self, saved, outcomes);
        }
        Ok(())
    }
}

fn state_of(bench: &Bench) -> Value {
    let state = bench.sandbox.output("print(page.evaluate('JSON.stringify(state ?? null)'))");
    serde_json::from_str(&state).unwrap()
}

/// A `select` on the combobox named "Country".
fn choose(labels: &[&str]) -> String {
    format!("select(<<combobox \"Country>>, {labels:?})")
}

const SAVE: &str = r#"click(<<button "(?i:Save)">>)"#;
/// The tasks of `common.js`, after Alpha was dragged onto Delta.
const MOVED: [&str; 5] = ["Bravo", "Charlie", "Delta", "Alpha", "Echo"];

fn with_refs(step: &str, answers: &[String]) -> Result<String, String> {
    let mut parts = step.split("<<");
    let mut script = parts.next().unwrap().to_owned();
    for part in parts {
        let (pattern, rest) = part.split_once(">>").unwrap();
        let regex = Regex::new(&format!(r"(?:{pattern}).*?\[ref=(?<ref>e\d+)\]")).unwrap();
        let found =
            answers.iter().rev().find_map(|answer| regex.captures(answer.as_str()).unwrap());
        let found = found.ok_or_else(|| format!("no ref was shown after /{pattern}/"))?;
        script += &format!("'{}'{rest}", &found["ref"]);
    }
    Ok(script)
}

fn play(cases: &[Case]) {
    let filter = std::env::var("CASES").unwrap_or_default();
    let is_wanted = |case: &&Case| filter.split(',').any(|part| case.name.contains(part));
    let cases: Vec<&Case> = cases.iter().filter(is_wanted).collect();
    let bench = Bench::new();
    fs::write(bench.sandbox.path("note.txt"), "hello").unwrap();
    let mut apps: Vec<&str> = cases.iter().map(|case| case.place().0).collect();
    apps.sort_unstable();
    apps.dedup();
    for app in apps {
        serve(&bench, app);
    }
    let mut faults = Vec::new();
    for case in cases {
        println!("--- {}", case.name);
        let is_known = KNOWN_FAILURES.lines().any(|name| name == case.name);
        match case.play(&bench) {
            Ok(()) if is_known => {
                faults.push(format!("{}: passes; take it off known-failures.txt", case.name));
            }
            Err(why) if is_known => println!("Known failure, {}: {why}", case.name),
            Err(why) => faults.push(format!("{}: {why}", case.name)),
            Ok(()) => {}
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn serve(bench: &Bench, app: &str) {
    let mut head = "<html lang=en><meta charset=utf-8><title>Case</title>".to_owned();
    for file in bundle(app).read_dir().unwrap() {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_style = name.ends_with(".css");
        if is_style {
            head += &format!("<link rel=stylesheet href={name}>");
        }
        let kind = if is_style { "text/css" } else { "text/javascript" };
        let response = Response::new(kind, fs::read(&path).unwrap());
        bench.server.route(&format!("/{name}"), move |_| response.clone());
    }
    let body = "<main style='margin:24px;width:760px'><h1>Case</h1><div id=root></div></main>";
    bench.server.page(&format!("/{app}"), &format!("{head}{body}<script src={app}.js></script>"));
}

/// Gives the folder of an application's bundle, which is built unless it is up to date. The
/// application is `apps/APP.js` or `.jsx`, with any `apps/APP-*.js` beside it.
fn bundle(app: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libraries").join(app);
    let modules = tool("libraries/node_modules");
    let sources: Vec<PathBuf> =
        Path::new(APPS).read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    let changed = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
    let newest = sources.iter().chain([&modules]).map(changed).max().flatten();
    if changed(&folder.join(format!("{app}.js"))) > newest {
        return folder;
    }
    let entries = sources
        .iter()
        .filter(|path| path.file_stem().unwrap().to_str().unwrap().split('-').next() == Some(app));
    let built = Command::new(tool("node_modules/node/bin/node"))
        .arg(tool("node_modules/esbuild/bin/esbuild"))
        .args(entries)
        .args(["--bundle", "--minify", "--jsx=automatic", "--loader:.ttf=dataurl"])
        .arg(format!("--outdir={}", folder.display()))
        .env("NODE_PATH", modules)
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    folder
}
