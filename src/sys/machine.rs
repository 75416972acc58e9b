//! Facts about this machine that decide how a browser is started.
#![allow(unsafe_code)]

use std::path::{Path, PathBuf};

pub fn is_root() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

/// Whether this process could open a window.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

pub fn host_name() -> String {
    let mut name = [0u8; 256];
    // SAFETY: the length given leaves the buffer's last zero in place.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    String::from_utf8_lossy(name.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

/// Free space where Chrome keeps shared memory, on systems where that is a file system.
pub fn shared_memory_mb() -> Option<u64> {
    let mut space = std::mem::MaybeUninit::<libc::statvfs>::uninit();
    // SAFETY: the path ends in a zero, and `space` is read only after `statvfs` has filled it.
    let space = unsafe { (libc::statvfs(c"/dev/shm".as_ptr(), space.as_mut_ptr()) == 0).then(|| space.assume_init())? };
    u64::try_from((u128::from(space.f_bavail) * u128::from(space.f_frsize)) >> 20).ok()
}

/// The system as Chrome's user agent gives it. Chrome froze these strings, whatever the real version or processor.
pub fn user_agent_platform() -> &'static str {
    if cfg!(target_os = "macos") { "Macintosh; Intel Mac OS X 10_15_7" } else { "X11; Linux x86_64" }
}

pub fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The first program of this name on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| is_program(path))
}

/// Where each browser's installer puts the program itself. What is on `PATH` is often a slow shell script.
pub struct InstallPaths {
    pub chrome: &'static [&'static str],
    pub chromium: &'static [&'static str],
    pub edge: &'static [&'static str],
    pub shell: &'static [&'static str],
}

#[cfg(target_os = "macos")]
pub const INSTALL_PATHS: InstallPaths = InstallPaths {
    chrome: &["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
    chromium: &["/Applications/Chromium.app/Contents/MacOS/Chromium"],
    edge: &["/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"],
    shell: &[],
};

#[cfg(not(target_os = "macos"))]
pub const INSTALL_PATHS: InstallPaths = InstallPaths {
    chrome: &["/opt/google/chrome/chrome"],
    chromium: &[
        "/usr/lib/chromium/chromium",
        "/usr/lib/chromium/chrome",
        "/usr/lib64/chromium-browser/chromium-browser",
    ],
    edge: &["/opt/microsoft/msedge/msedge"],
    shell: &["/usr/lib/chromium/chromium-headless-shell", "/usr/lib64/chromium-browser/headless_shell"],
};
