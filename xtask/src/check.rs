//! What CI runs.

use crate::run::{cargo, step};
use crate::{browser, chaos, tools};
use novi_browser::base::Result;

pub fn everything() -> Result<()> {
    let browser = browser::ensure()?;
    tools::install()?;
    lint()?;
    let mut tests = cargo();
    tests.args(["test", "--workspace", "--locked", "--no-fail-fast"]);
    // Tests use homes of their own, in which a downloaded browser would not be found.
    if browser.is_downloaded {
        tests.env("NOVI_BROWSER_CHROME", browser.path);
    }
    step("Tests", &mut tests)?;
    chaos::run(chaos::Plan::SHORT)
}

pub fn lint() -> Result<()> {
    step("rustfmt", cargo().args(["fmt", "--all", "--check"]))?;
    let prettier = ["--check", "--print-width=120", "--object-wrap=collapse", "--log-level=warn", "src/**/*.js"];
    step("prettier", tools::node("prettier/bin/prettier.cjs").args(prettier))?;
    let eslint = ["--config", "tests/tools/eslint.config.cjs", "--max-warnings=0", "src/**/*.js", "tests/**/*.cjs"];
    step("eslint", tools::node("eslint/bin/eslint.js").args(eslint))?;
    step("tsc", tools::node("typescript/bin/tsc").args(["--project", "tests/tools/tsconfig.json"]))?;
    step("clippy", cargo().args(["clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]))
}
