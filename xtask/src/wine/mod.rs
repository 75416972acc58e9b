//! Builds the Windows executable and runs it under Wine. Windows has no Chrome here, so pages come
//! from a Linux one through the `cdp` provider or a relay.

mod build;
mod chromium;
mod prefix;
mod relay;
mod tour;

use crate::cross::WINDOWS;
use crate::packages::{self, Need};
use crate::run::{on_path, step};
use build::Build;
use novi_browser::base::Result;
use prefix::Prefix;

const NEEDS: &[Need] = &[
    Need { what: "Wine", is_met: || on_path("wine"), apt: "wine wine64", dnf: "wine-core" },
    Need {
        what: "mingw's compiler",
        is_met: || on_path(build::COMPILER),
        apt: "gcc-mingw-w64-x86-64-win32",
        dnf: "mingw64-gcc",
    },
    Need { what: "LLVM's tools", is_met: || on_path("llvm-dlltool"), apt: "llvm", dnf: "llvm" },
];

/// With no part named, both `tour` and `tests`.
pub fn run(only: Option<&str>) -> Result<()> {
    packages::ensure(NEEDS)?;
    let build = Build::prepare()?;
    let prefix = Prefix::new()?;
    if only != Some("tests") {
        step("Building for Windows", build.cargo("build")?.args(["--bin", "novi-browser"]))?;
        tour::run(&prefix)?;
    }
    if only != Some("tour") {
        let mut tests = build.cargo("test")?;
        tests.args(["--no-fail-fast", "--lib", "--test", "store"]);
        tests.args(["--config", &format!("target.{WINDOWS}.runner='wine'")]);
        step("The unit and store tests, under Wine", tests.envs(prefix.variables()))?;
    }
    Ok(())
}
