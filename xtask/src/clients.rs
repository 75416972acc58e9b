//! Runs the tests that drive real agent clients. Those are large, so CI leaves them out.

use crate::run::{cargo, step};
use crate::{browser, tools};
use novi_browser::base::Result;

pub fn test() -> Result<()> {
    let browser = browser::ensure()?;
    tools::install_clients()?;
    let mut tests = cargo();
    tests.args(["test", "--locked", "--test", "product", "--", "--ignored", "setup::agents::"]);
    step("Real agent clients", tests.env("NOVI_BROWSER_CHROME", browser.path))
}
