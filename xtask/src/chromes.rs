//! Runs the page tests on other builds of Chromium: the oldest that is supported, and the headless
//! shell. Both are Debian's packages, unpacked under `target/` and never installed.

use crate::run::{cargo, command, output, step};
use crate::tools;
use novi_browser::bail;
use novi_browser::base::Result;
use novi_browser::browser::Version;
use novi_browser::store::{create_dir, file_error};
use std::path::PathBuf;

/// The tests that need a window, an extension or the PDF viewer. The shell has none of those.
const NOT_FOR_SHELL: &[&str] = &[
    "page::providers",
    "page::tabs::a_discarded_tab",
    "page::tabs::chromes_own_bubbles",
    "page::documents::a_pdf_",
];

/// `filters` choose among the page tests, as those of `cargo test` do.
pub fn test(which: &str, filters: &[&str]) -> Result<()> {
    let (program, skipped) = match which {
        "oldest" => (unpack("chromium", Some(Version::OLDEST_SUPPORTED))?, &[][..]),
        "shell" => (unpack("chromium-headless-shell", None)?, NOT_FOR_SHELL),
        _ => bail!(Usage, "The other Chromes are oldest and shell."),
    };
    tools::install()?;
    let mut tests = cargo();
    tests.args(["test", "--locked", "--test", "product", "--"]);
    tests.args(if filters.is_empty() { &["page::"] } else { filters });
    tests.args(skipped.iter().flat_map(|name| ["--skip", name]));
    tests.env("NOVI_BROWSER_CHROME", &program).env_remove("NOVI_BROWSER_ENGINE");
    step(&format!("Page tests on {}", program.display()), &mut tests)
}

/// Gives the package's program, of this major version or else of the newest.
fn unpack(package: &str, major: Option<u32>) -> Result<PathBuf> {
    let start = major.map_or(String::new(), |major| format!("{major}."));
    let offered = output(command("apt-cache").args(["madison", package]))?;
    let mut versions = offered.lines().filter_map(|line| line.split('|').nth(1)).map(str::trim);
    let Some(version) = versions.find(|version| version.starts_with(&start)) else {
        bail!(
            Unavailable,
            "apt offers no {package} {start}*. Run `apt-get update`, or add snapshot.debian.org \
             to its sources."
        );
    };
    let folder = tools::dir().join(format!("{package}-{version}"));
    if !folder.exists() {
        let draft = tools::dir().join("chromium-draft");
        let _ = std::fs::remove_dir_all(&draft);
        create_dir(&draft)?;
        let packages = [package, "chromium-common"].map(|name| format!("{name}={version}"));
        let mut download = command("apt-get");
        step(
            "apt-get download",
            download.args(["-qq", "download"]).args(packages).current_dir(&draft),
        )?;
        let archives = draft.read_dir().map_err(|cause| file_error("read", &draft, &cause))?;
        for archive in archives.flatten().collect::<Vec<_>>() {
            step("dpkg -x", command("dpkg").arg("-x").arg(archive.path()).arg(&draft))?;
        }
        std::fs::rename(&draft, &folder).map_err(|cause| file_error("make", &folder, &cause))?;
    }
    Ok(folder.join("usr/lib/chromium").join(package))
}
