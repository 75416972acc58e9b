//! Shows that the browser scripts of the tests print the same here and under real Playwright for
//! Python.

use crate::run::{cargo, step};
use crate::{browser, tools};
use novi_browser::base::Result;

/// With `--bless` among the flags, Playwright's results become the expected ones.
pub fn compare(flags: &[&str]) -> Result<()> {
    let browser = browser::ensure()?;
    tools::install_python_packages()?;
    let mut oracle = tools::python();
    step(
        "Real Playwright",
        oracle.arg("tests/product/playwright/oracle.py").arg(&browser.path).args(flags),
    )?;
    let mut tests = cargo();
    tests.args(["test", "--locked", "--test", "product", "playwright::scripts_"]);
    step("The same scripts here", tests.env("NOVI_BROWSER_CHROME", browser.path))
}
