//! Runs every page test on the browsers that we do not start. CI has only a short tour of them.

use crate::run::{cargo, step};
use crate::{browser, tools};
use novi_browser::base::Result;

/// The first choose their providers themselves, and the other needs a window on this machine.
pub const LEFT_OUT: [&str; 2] = ["page::providers", "chromes_own_bubbles_never_cover_the_page"];

/// A failure on one provider does not keep the other from running.
pub fn test(only: Option<&str>) -> Result<()> {
    let browser = browser::ensure()?;
    tools::install()?;
    let run = |provider: &str| {
        let mut tests = cargo();
        tests.args(["test", "--locked", "--test", "product", "--", "page::"]);
        tests.args(LEFT_OUT.iter().flat_map(|name| ["--skip", name]));
        tests.env("NOVI_BROWSER_CHROME", &browser.path).env("NOVI_BROWSER_TEST_PROVIDER", provider);
        step(&format!("Page tests on {provider}"), &mut tests)
    };
    let chosen = ["cdp", "extension"]
        .into_iter()
        .filter(|provider| only.is_none_or(|only| only == *provider));
    chosen.map(run).fold(Ok(()), Result::and)
}
