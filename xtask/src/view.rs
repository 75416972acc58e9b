//! Runs the live view's tests through `ssh -L` and in Firefox, for which CI has no time.

use crate::packages::{self, Need};
use crate::run::{cargo, on_path, step};
use crate::{browser, tools};
use novi_browser::base::Result;

const FIREFOX: Need = Need {
    what: "Firefox",
    is_met: || on_path("firefox-esr") || on_path("firefox"),
    apt: "firefox-esr",
    dnf: "firefox",
};

pub fn test() -> Result<()> {
    let browser = browser::ensure()?;
    tools::install()?;
    packages::ensure(&[FIREFOX])?;
    let mut tests = cargo();
    tests.args(["test", "--locked", "--test", "product", "--", "--ignored", "remote::view_afar::"]);
    step("The live view from afar", tests.env("NOVI_BROWSER_CHROME", browser.path))
}
