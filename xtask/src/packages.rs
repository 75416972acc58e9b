//! Packages of the system, which are installed only by root and never through sudo, and of
//! conda-forge.

use crate::run::{command, on_path, step};
use novi_browser::bail;
use novi_browser::base::Result;
use novi_browser::sys::machine;
use std::path::Path;
use std::process::Command;

/// Something that the tests need, with the packages that provide it.
pub struct Need {
    pub what: &'static str,
    pub is_met: fn() -> bool,
    pub apt: &'static str,
    pub dnf: &'static str,
}

pub fn can_install() -> bool {
    machine::is_root() && (on_path("apt-get") || on_path("dnf"))
}

/// Makes `folder` an environment with these packages.
pub fn from_conda_forge(folder: &Path, names: &[String]) -> Result<()> {
    let mut create = command("micromamba");
    create.args(["create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]);
    let what = format!("{} from conda-forge", names.join(" "));
    step(&what, create.arg("--prefix").arg(folder).args(names))
}

/// Installs whichever of `needs` are not met.
pub fn ensure(needs: &[Need]) -> Result<()> {
    let missing: Vec<&Need> = needs.iter().filter(|need| !(need.is_met)()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let what = missing.iter().map(|need| need.what).collect::<Vec<_>>().join(", ");
    let uses_dnf = on_path("dnf") && !on_path("apt-get");
    let names: Vec<&str> = missing
        .iter()
        .flat_map(|need| if uses_dnf { need.dnf } else { need.apt }.split(' '))
        .collect();
    if !can_install() {
        let manager = if uses_dnf { "dnf" } else { "apt-get" };
        bail!(
            Unavailable,
            "The tests need {what}. Install that, as with: {manager} install {}",
            names.join(" ")
        );
    }
    let title = format!(
        "Running as root, so installing {what} from the system's packages: {}",
        names.join(" ")
    );
    if uses_dnf {
        return step(
            &title,
            command("dnf").args(["install", "--assumeyes", "--quiet"]).args(names),
        );
    }
    eprintln!("{title}");
    // One unreachable source fails the update, and the install may still work.
    if let Err(error) = step("apt-get update", apt().arg("update")) {
        eprintln!("{error}");
    }
    step("apt-get install", apt().args(["install", "--yes", "--no-install-recommends"]).args(names))
}

fn apt() -> Command {
    let mut apt = command("apt-get");
    apt.args(["-qq", "-o", "DPkg::Lock::Timeout=300", "-o", "Dpkg::Use-Pty=0"])
        .env("DEBIAN_FRONTEND", "noninteractive");
    apt
}
