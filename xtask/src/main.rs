//! The project's own chores: `cargo xtask COMMAND`.

mod apps;
mod bench;
mod browser;
mod chaos;
mod check;
mod chromes;
mod clients;
mod cross;
mod demo;
mod dist;
mod grid;
mod miniwob;
mod packages;
mod playwright;
mod providers;
mod replay;
mod run;
mod serve;
mod tools;
mod trial;
mod view;
mod wine;

use novi_browser::base::{ErrorKind, Result};
use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo       Find or install a browser, then sign in, post and come back on a small bundled site
  test       Install what is missing, then check format, lints and types, and run every test
  lint       Only the checks of format, lints and types
  tools      Only install the browser and the test tools
  playwright Run the tests' browser scripts under real Playwright too; --bless takes its results as expected
  providers  Run all page tests on the cdp and extension providers, or on the one that is named
  chromes    Run the page tests on another of Debian's Chromiums: oldest|shell [FILTER...]
  grid       Test the grid provider on a real Selenium hub and two nodes: [leases|pages|jobs [FILTER]]
  clients    Drive real Codex and Claude Code through a click, with a mock model
  view       Test the live view through a real ssh -L, and with Firefox as the person's browser
  wine       Build for Windows and run it under Wine: [tour|tests]; needs micromamba
  cross      Type-check and lint for Windows and macOS; needs micromamba
  bench      Measure calls, tokens, time and memory beside four other tools; --help has the options
  dist       Build a release into target/dist; to publish it, give --feed URL --public-key HEX
  rehearse   Install from the archive, git and the package (or one of them), and run the demo as an ordinary user
  apps       Drive small Streamlit, Gradio, NiceGUI and JupyterLab applications, or those that are named
  miniwob    Solve MiniWoB++ tasks from snapshots and refs: [TASK...] [--seeds N]
  chaos      Kill processes under working sessions; --seed N, --actions N, --kills N
  rows       Kill processes under `run --each --jobs 4`: [plain] [--seed N] [--rows N] [--kills N]
  replay     Record a task in Django, Gitea and Wagtail, or those named, and replay it; needs micromamba.
             `replay widgets` and `replay miniwob [--seeds N]` replay those cases
  chromium   Download Chrome for Testing into the data home";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match dispatch(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(error.kind.exit_code())
        }
    }
}

fn dispatch(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["demo"] => demo::run(),
        ["bench", options @ ..] => bench::run(options),
        ["test"] => check::everything(),
        ["lint"] => tools::install_node_packages().and_then(|()| check::lint()),
        ["tools"] => browser::ensure().and_then(|_| tools::install()),
        ["playwright", flags @ ..] if matches!(flags, [] | ["--bless"]) => {
            playwright::compare(flags)
        }
        ["providers", only @ ..] if matches!(only, [] | ["cdp" | "extension"]) => {
            providers::test(only.first().copied())
        }
        ["chromes", which, filters @ ..] => chromes::test(which, filters),
        ["grid", arguments @ ..] => grid::test(arguments),
        ["clients"] => clients::test(),
        ["view"] => view::test(),
        ["wine", only @ ..] if matches!(only, [] | ["tour" | "tests"]) => {
            wine::run(only.first().copied())
        }
        ["cross"] => cross::check(),
        ["dist"] => dist::run(None),
        ["dist", "--feed", folder, "--public-key", public_key] => {
            dist::run(Some(dist::Publication { folder, public_key }))
        }
        ["rehearse", way @ ..] if way.len() < 2 => dist::rehearse(way.first().copied()),
        ["apps", names @ ..] => apps::run(names),
        ["miniwob", arguments @ ..] => miniwob::run(arguments),
        ["chaos", flags @ ..] => chaos::run(chaos::Plan::parse(flags)?),
        ["rows", flags @ ..] => chaos::rows::run(chaos::rows::Plan::parse(flags)?),
        ["replay", names @ ..] => replay::run(names),
        ["chromium"] => browser::download().map(drop),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(ErrorKind::Usage.error(USAGE)),
    }
}
