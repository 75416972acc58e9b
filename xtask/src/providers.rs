//! Runs every page test on the browsers that we do not start. CI has only a short tour of them.

use crate::run::{cargo, step};
use crate::{browser, tools};
use novi_browser::base::Result;

/// `docs/browsers.md` gives the reason for each.
const LEFT_OUT: [(&str, &[&str]); 2] = [
    ("cdp", &["chromes_own_bubbles_never_cover_the_page"]),
    ("extension", &["chromes_own_bubbles_never_cover_the_page", "a_discarded_tab_is_rebuilt_with_a_notice"]),
];

/// A failure on one provider does not keep the other from running.
pub fn test(only: Option<&str>) -> Result<()> {
    let browser = browser::ensure()?;
    tools::install()?;
    let run = |(provider, left_out): &(&str, &[&str])| {
        let mut tests = cargo();
        tests.args(["test", "--locked", "--test", "product", "--", "page::", "--skip", "page::providers"]);
        tests.args(left_out.iter().flat_map(|name| ["--skip", name]));
        tests.env("NOVI_BROWSER_CHROME", &browser.path).env("NOVI_BROWSER_TEST_PROVIDER", provider);
        step(&format!("Page tests on {provider}"), &mut tests)
    };
    let chosen = LEFT_OUT.iter().filter(|(provider, _)| only.is_none_or(|only| only == *provider));
    chosen.map(run).fold(Ok(()), Result::and)
}
