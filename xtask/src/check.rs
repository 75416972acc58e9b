//! What CI runs.

use crate::run::{cargo, step};
use crate::{browser, chaos, grid, tools};
use novi_browser::base::Result;
use std::process::Command;

/// Tests wait for pages about as long as they compute.
const TESTS_PER_CORE: usize = 2;
/// Tests that need files which no registry has, each with the variable that names their folder.
const TESTS_WITH_FILES: [(&str, &str); 2] = [
    ("NOVI_BROWSER_TEST_PAGES", "saved_articles_are_read_whole"),
    ("MCP_SCHEMA_DIR", "every_kind_of_message_fits_the_published_schemas"),
];

pub fn everything() -> Result<()> {
    // Installing waits for the network, so the compiler works meanwhile.
    let browser = std::thread::scope(|scope| {
        let installing = scope.spawn(|| {
            let browser = browser::ensure()?;
            tools::install().and_then(|()| grid::install()).map(|_| browser)
        });
        let compiled =
            lint_rust().and_then(|()| step("Building the tests", tests().arg("--no-run")));
        compiled.and(installing.join().expect("installing does not panic"))
    })?;
    lint_scripts()?;
    let tests = || {
        let mut tests = tests();
        if std::env::var_os("RUST_TEST_THREADS").is_none() {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            tests.env("RUST_TEST_THREADS", (cores * TESTS_PER_CORE).min(8).to_string());
        }
        // Tests use homes of their own, in which a downloaded browser would not be found.
        if browser.is_downloaded {
            tests.env("NOVI_BROWSER_CHROME", &browser.path);
        }
        tests
    };
    step("Tests", &mut tests())?;
    let mut skipped = Vec::new();
    for (variable, test) in TESTS_WITH_FILES {
        match std::env::var_os(variable) {
            Some(_) => step(test, tests().args(["--test", "product", "--", "--ignored", test]))?,
            None => skipped.push(format!("{test}: {variable} names no folder")),
        }
    }
    chaos::run(chaos::Plan::SHORT)?;
    chaos::rows::run(chaos::rows::Plan::SHORT)?;
    grid::short_test()?;
    skipped.iter().for_each(|test| println!("Not run: {test}"));
    Ok(())
}

fn tests() -> Command {
    let mut tests = cargo();
    tests.args(["test", "--workspace", "--locked", "--no-fail-fast"]);
    tests
}

pub fn lint() -> Result<()> {
    lint_scripts().and_then(|()| lint_rust())
}

fn lint_rust() -> Result<()> {
    step("rustfmt", cargo().args(["fmt", "--all", "--check"]))?;
    step(
        "clippy",
        cargo().args([
            "clippy",
            "--workspace",
            "--all-targets",
            "--locked",
            "--",
            "-D",
            "warnings",
        ]),
    )
}

fn lint_python() -> Result<()> {
    let ruff = |arguments: &[&str]| {
        let mut ruff = tools::python();
        ruff.args(["-m", "ruff"]).args(arguments).args(["--config", "tests/tools/ruff.toml"]);
        step("ruff", &mut ruff)
    };
    ruff(&["check", "src", "tests", "xtask"])?;
    ruff(&["format", "--check", "src"])?;
    let mypy = ["-m", "mypy", "--strict", "--python-version=3.10", "--cache-dir=target/mypy"];
    step("mypy", tools::python().args(mypy).arg("src/python/py"))
}

fn lint_scripts() -> Result<()> {
    lint_python()?;
    let prettier = [
        "--check",
        "--print-width=100",
        "--object-wrap=collapse",
        "--log-level=warn",
        "src/**/*.js",
    ];
    step("prettier", tools::node("prettier/bin/prettier.cjs").args(prettier))?;
    let eslint = [
        "--config",
        "tests/tools/eslint.config.cjs",
        "--max-warnings=0",
        "src/**/*.js",
        "tests/**/*.cjs",
    ];
    step("eslint", tools::node("eslint/bin/eslint.js").args(eslint))?;
    step("tsc", tools::node("typescript/bin/tsc").args(["--project", "tests/tools/tsconfig.json"]))
}
