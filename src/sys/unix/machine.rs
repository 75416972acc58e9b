//! Facts about this machine that decide how a browser is started.

use crate::sys::machine::InstallPaths;
use std::path::{Path, PathBuf};

/// Flags that a browser needs on this system.
pub const BROWSER_FLAGS: &[&str] = &[];

pub fn is_root() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

/// Whether the program is root's and has the setuid bit.
pub(in crate::sys) fn runs_as_root(program: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    program.metadata().is_ok_and(|file| file.uid() == 0 && file.mode() & 0o4000 != 0)
}

/// Tried in a child, because a container's refusal shows nowhere else.
pub(in crate::sys) fn allows_user_namespaces() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: the child makes only async-signal-safe calls, and `status` is a live local.
    unsafe {
        let (child, mut status) = (libc::fork(), 1);
        if child == 0 {
            libc::_exit(libc::unshare(libc::CLONE_NEWUSER));
        }
        child > 0 && libc::waitpid(child, &mut status, 0) == child && status == 0
    }
    #[cfg(not(target_os = "linux"))]
    false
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
    let space = unsafe {
        (libc::statvfs(c"/dev/shm".as_ptr(), space.as_mut_ptr()) == 0)
            .then(|| space.assume_init())?
    };
    u64::try_from((u128::from(space.f_bavail) * u128::from(space.f_frsize)) >> 20).ok()
}

/// The system as Chrome's user agent gives it. Chrome froze these strings, whatever the real
/// version or processor.
pub fn user_agent_platform() -> &'static str {
    if cfg!(target_os = "macos") {
        "Macintosh; Intel Mac OS X 10_15_7"
    } else {
        "X11; Linux x86_64"
    }
}

pub fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The folders that [`INSTALL_PATHS`] start from.
pub fn install_roots() -> Vec<PathBuf> {
    [Some("/".into()), std::env::home_dir().filter(|_| cfg!(target_os = "macos"))]
        .into_iter()
        .flatten()
        .collect()
}

/// The browser's name and version, where running it with `--version` is not the way to learn them.
pub fn version_on_disk(_browser: &Path) -> Option<String> {
    None
}

/// A static glibc would load the system's name service modules, which crash it unless they are of
/// its own version. Call this before any thread starts.
pub fn use_built_in_name_lookup() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(
                database: *const libc::c_char,
                services: *const libc::c_char,
            ) -> libc::c_int;
        }
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: both strings end in a zero, and no lookup is under way.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}

#[cfg(target_os = "macos")]
pub const INSTALL_PATHS: InstallPaths = InstallPaths {
    chrome: &["Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
    chromium: &["Applications/Chromium.app/Contents/MacOS/Chromium"],
    edge: &["Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"],
    shell: &[],
};

#[cfg(not(target_os = "macos"))]
pub const INSTALL_PATHS: InstallPaths = InstallPaths {
    chrome: &["opt/google/chrome/chrome"],
    chromium: &[
        "usr/lib/chromium/chromium",
        "usr/lib/chromium/chrome",
        "usr/lib64/chromium-browser/chromium-browser",
    ],
    edge: &["opt/microsoft/msedge/msedge"],
    shell: &[
        "usr/lib/chromium/chromium-headless-shell",
        "usr/lib64/chromium-browser/headless_shell",
    ],
};
