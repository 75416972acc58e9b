//! Facts about this machine that decide how a browser is started.

use crate::sys::machine::InstallPaths;
use std::path::{Path, PathBuf};

/// Flags that a browser needs on this system. An elevated Chrome, and Edge under a compatibility
/// layer, would start anew without our pipe.
pub const BROWSER_FLAGS: &[&str] = &["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"];

pub const INSTALL_PATHS: InstallPaths = InstallPaths {
    chrome: &[r"Google\Chrome\Application\chrome.exe"],
    chromium: &[r"Chromium\Application\chrome.exe"],
    edge: &[r"Microsoft\Edge\Application\msedge.exe"],
    shell: &[],
};

/// The folders that [`INSTALL_PATHS`] start from. An MCP client may pass us only some of these
/// variables.
pub fn install_roots() -> Vec<PathBuf> {
    let named = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(std::env::var_os);
    named
        .map(PathBuf::from)
        .chain([r"C:\Program Files".into(), r"C:\Program Files (x86)".into()])
        .collect()
}

/// Chrome's sandbox works for an administrator too.
pub fn is_root() -> bool {
    false
}

pub(in crate::sys) fn runs_as_root(_program: &Path) -> bool {
    false
}

pub(in crate::sys) fn allows_user_namespaces() -> bool {
    false
}

pub fn has_display() -> bool {
    true
}

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

/// Shared memory is not a file system here.
pub fn shared_memory_mb() -> Option<u64> {
    None
}

/// The system as Chrome's user agent gives it, whatever the real version or processor.
pub fn user_agent_platform() -> &'static str {
    "Windows NT 10.0; Win64; x64"
}

pub fn is_program(path: &Path) -> bool {
    path.is_file() && path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("exe"))
}

/// The browser's name and version. `--version` would open a window, but a folder or a manifest
/// beside the program is named after the version.
pub fn version_on_disk(browser: &Path) -> Option<String> {
    let numbers = |name: String| {
        let numbers =
            name.trim_end_matches(".manifest").split('.').map(|number| number.parse().ok());
        <[u32; 4]>::try_from(numbers.collect::<Option<Vec<_>>>()?).ok()
    };
    let beside =
        browser.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let newest = beside.filter_map(|entry| numbers(entry.file_name().into_string().ok()?)).max();
    let is = |paths: &[&str]| paths.iter().any(|path| browser.ends_with(path));
    let product = match (is(INSTALL_PATHS.chrome), is(INSTALL_PATHS.edge)) {
        (true, _) => "Google Chrome",
        (_, true) => "Microsoft Edge",
        _ => "Chromium",
    };
    Some(newest.map_or(product.into(), |[major, minor, build, patch]| {
        format!("{product} {major}.{minor}.{build}.{patch}")
    }))
}

/// Only a static glibc has to be told.
pub fn use_built_in_name_lookup() {}
