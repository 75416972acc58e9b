//! `cargo xtask grid`: tests of the `grid` provider on a real hub and two nodes.

mod servers;

pub use servers::{Grid, install};

use crate::run::{cargo, step};
use crate::{providers, tools};
use novi_browser::bail;
use novi_browser::base::Result;
use std::process::Command;

const PARTS: [&str; 3] = ["leases", "pages", "jobs"];
/// The Grid has four slots, and a page test may take two.
const PAGE_TESTS_AT_ONCE: &str = "--test-threads=2";
/// It kills the renderers of its own data home, and a Grid's belong to none.
const LEFT_OUT: &str = "page::tabs::a_crashed_tab_is_rebuilt";

/// `arguments` are a part and the filters of its tests, or nothing for all parts. A failure in one
/// part does not keep the others from running.
pub fn test(arguments: &[&str]) -> Result<()> {
    let (parts, filters) = match arguments {
        [] => (&PARTS[..], arguments),
        [part, ..] if PARTS.contains(part) => arguments.split_at(1),
        _ => bail!(Usage, "Usage: cargo xtask grid [{} [FILTER...]]", PARTS.join("|")),
    };
    tools::install()?;
    let grid = Grid::start()?;
    let run = |part: &&str| {
        let mut tests = tests_on(&grid);
        let all = match *part {
            "pages" => {
                tests.env("NOVI_BROWSER_TEST_PROVIDER", "grid").arg(PAGE_TESTS_AT_ONCE);
                tests.args(providers::LEFT_OUT.iter().flat_map(|name| ["--skip", name]));
                tests.args(["--skip", LEFT_OUT]);
                "page::".to_owned()
            }
            _ => {
                tests.args(["--ignored", "--test-threads=1"]);
                format!("grid::{part}::")
            }
        };
        tests.args(filters).args(filters.is_empty().then_some(all));
        step(&format!("On the Grid: {part}"), &mut tests)
    };
    parts.iter().map(run).fold(Ok(()), Result::and)
}

/// What CI runs: rows on four leases with a login, while one node is killed.
pub fn short_test() -> Result<()> {
    let grid = Grid::start()?;
    step("On a Grid", tests_on(&grid).args(["--ignored", "grid::jobs::when_a_node_dies"]))
}

fn tests_on(grid: &Grid) -> Command {
    let mut tests = cargo();
    tests.args(["test", "--workspace", "--locked", "--test", "product", "--"]);
    tests.env("NOVI_BROWSER_CHROME", &grid.browser).env("NOVI_BROWSER_TEST_GRID", &grid.url);
    tests.env("NOVI_BROWSER_TEST_GRID_NODE", grid.last_node().to_string());
    tests
}
