//! Chrome for Testing: Google's versioned builds, which need no installer.

use super::archive;
use super::fetch::{Progress, Url, download, fetch};
use super::progress::ProgressBar;
use crate::api::settings::DOWNLOAD_BASE;
use crate::bail;
use crate::base::{ErrorKind, Result, id};
use crate::store::{Home, create_dir, file_error};
use crate::sys::files;
use std::env::consts::{ARCH, OS};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const VERSIONS_FILE: &str = "last-known-good-versions.json";

/// Where the list of versions and the archives are.
pub struct Source {
    versions: Url,
    archives: Url,
}

impl Source {
    /// A mirror holds `last-known-good-versions.json` and `VERSION/PLATFORM/chrome-PLATFORM.zip`.
    pub fn new(mirror: Option<&str>) -> Self {
        let mirror = mirror.map(str::trim).filter(|base| !base.is_empty());
        let versions = mirror.unwrap_or("https://googlechromelabs.github.io/chrome-for-testing");
        let archives = mirror.unwrap_or("https://storage.googleapis.com/chrome-for-testing-public");
        Self { versions: Url(versions.into()).join(VERSIONS_FILE), archives: Url(archives.into()) }
    }

    fn stable_version(&self) -> Result<String> {
        let body = download(&self.versions, 1 << 20, DOWNLOAD_BASE.variable)?;
        let list: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        match list["channels"]["Stable"]["version"].as_str() {
            Some(version) if version.split('.').all(|number| number.parse::<u32>().is_ok()) => {
                Ok(version.into())
            }
            _ => bail!(
                Unavailable,
                "{} names no stable version. Check the proxy or the mirror.",
                self.versions
            ),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installed {
    pub version: String,
    pub program: PathBuf,
}

fn platform() -> Result<&'static str> {
    Ok(match (OS, ARCH) {
        ("linux", "x86_64") => "linux64",
        ("linux", "aarch64") => "linux-arm64",
        ("macos", "aarch64") => "mac-arm64",
        ("macos", "x86_64") => "mac-x64",
        ("windows", "x86") => "win32",
        ("windows", _) => "win64",
        _ => bail!(
            Unavailable,
            "There is no Chrome for Testing for {OS} on {ARCH}. Install the system's Chromium."
        ),
    })
}

/// [`install_chrome`] for a person: from the mirror that the settings name, with progress and a
/// check of its libraries.
pub fn download_chrome(home: &Home) -> Result<Installed> {
    let (source, mut bar) = (Source::new(DOWNLOAD_BASE.text().as_deref()), ProgressBar::default());
    eprintln!("Downloading Chrome for Testing from {}", source.archives);
    let installed = install_chrome(home, &source, &mut |done, total| bar.show(done, total))?;
    let (program, missing) =
        (installed.program.display(), missing_libraries(&installed.program).join(", "));
    if !missing.is_empty() {
        bail!(
            Unavailable,
            "{program} was installed, but needs system libraries: {missing}. Install their \
             packages."
        );
    }
    // Only Windows's archive has this. It lets the sandboxed processes read the folder.
    let (folder, mut configure) =
        (home.downloaded_browser_dir(), OsString::from("--configure-browser-in-directory="));
    configure.push(&folder);
    let _ = Command::new(folder.join("setup.exe")).arg(configure).output();
    Ok(installed)
}

/// Installs the stable version as [`Home::downloaded_browser`]. On an error, whatever was there
/// stays.
pub fn install_chrome(home: &Home, source: &Source, progress: Progress) -> Result<Installed> {
    let (platform, version) = (platform()?, source.stable_version()?);
    let url = source.archives.join(&format!("{version}/{platform}/chrome-{platform}.zip"));
    let (destination, program) = (home.downloaded_browser_dir(), home.downloaded_browser());
    let scratch = Scratch(destination.with_file_name(format!(".download-{}", id::random_hex(8)?)));
    create_dir(&scratch.0)?;

    let path = scratch.0.join("chrome.zip");
    let file = files::private_options().read(true).write(true).create_new(true).open(&path);
    let mut file = file.map_err(|cause| file_error("create", &path, &cause))?;
    fetch(&url, 2 << 30, DOWNLOAD_BASE.variable, &mut file, progress)?;
    archive::unpack(file, &scratch.0.join("new")).map_err(|cause| {
        ErrorKind::Failed.error(format!("Cannot unpack {url}: {cause}. Nothing was installed."))
    })?;
    let unpacked = scratch.0.join(format!("new/chrome-{platform}"));
    if !program.strip_prefix(&destination).is_ok_and(|inner| unpacked.join(inner).is_file()) {
        bail!(Failed, "{url} holds no browser. Nothing was installed.");
    }

    let earlier = scratch.0.join("earlier");
    if destination.exists() {
        fs::rename(&destination, &earlier)
            .map_err(|cause| file_error("replace", &destination, &cause))?;
    }
    fs::rename(&unpacked, &destination).map_err(|cause| {
        let _ = fs::rename(&earlier, &destination);
        file_error("create", &destination, &cause)
    })?;
    Ok(Installed { version, program })
}

struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// The shared libraries that `program` needs and the system lacks, where there is an `ldd` to ask.
pub fn missing_libraries(program: &Path) -> Vec<String> {
    let report = Command::new("ldd").arg(program).output();
    report.map(|report| not_found_in(&String::from_utf8_lossy(&report.stdout))).unwrap_or_default()
}

fn not_found_in(report: &str) -> Vec<String> {
    report
        .lines()
        .filter_map(|line| line.trim().strip_suffix(" => not found"))
        .map(String::from)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_missing_libraries_are_named() {
        let report = "\tlibm.so.6 => /lib/libm.so.6 (0x7f00)\n\tlibnss3.so => not found\n\tlinux-vdso.so.1 \
             (0x7ffc)\n";
        assert_eq!(not_found_in(report), ["libnss3.so"]);
    }
}
