//! The user's everyday browsers: where they keep their data, and whether they are running.

use super::Brand;
use crate::sys::{machine, process};
use std::fs;
use std::path::{Path, PathBuf};

/// The one folder that was named, or else the default ones.
pub(super) fn named_or_everyday(named: Option<&Path>) -> Vec<PathBuf> {
    named.map_or_else(
        || everyday_folders().into_iter().map(|(_, folder)| folder).collect(),
        |one| vec![one.into()],
    )
}

/// The default user data folders of this system, whether they exist or not.
pub fn everyday_folders() -> Vec<(Brand, PathBuf)> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user = std::env::home_dir();
    let (base, names) = match std::env::consts::OS {
        "macos" => (
            user.map(|it| it.join("Library/Application Support")),
            ["Google/Chrome", "Chromium", "Microsoft Edge"],
        ),
        "windows" => (
            variable("LOCALAPPDATA"),
            [r"Google\Chrome\User Data", r"Chromium\User Data", r"Microsoft\Edge\User Data"],
        ),
        _ => (
            variable("XDG_CONFIG_HOME").or(user.map(|it| it.join(".config"))),
            ["google-chrome", "chromium", "microsoft-edge"],
        ),
    };
    let brands = [Brand::Chrome, Brand::Chromium, Brand::Edge];
    brands
        .into_iter()
        .zip(names)
        .filter_map(|(brand, name)| Some((brand, base.as_ref()?.join(name))))
        .collect()
}

/// The browser whose default folder this is.
pub(super) fn everyday_owner(folder: &Path) -> Option<Brand> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    everyday_folders()
        .into_iter()
        .find(|(_, known)| real(known) == real(folder))
        .map(|(brand, _)| brand)
}

/// The process of this machine that Chrome's lock, a link to `host-pid`, names.
pub(super) fn lock_holder(folder: &Path) -> Option<process::Process> {
    let holder = fs::read_link(folder.join("SingletonLock")).ok()?;
    process::inspect(
        holder.to_str()?.strip_prefix(&format!("{}-", machine::host_name()))?.parse().ok()?,
    )
}

/// Whether a browser has the folder open. A lock of another machine's counts, since it cannot be
/// shown to be stale.
pub(super) fn is_in_use(folder: &Path) -> bool {
    match fs::read_link(folder.join("SingletonLock")) {
        Ok(holder)
            if !holder.to_string_lossy().starts_with(&format!("{}-", machine::host_name())) =>
        {
            true
        }
        Ok(_) => lock_holder(folder).is_some_and(|holder| !holder.arguments.concat().is_empty()),
        // Windows removes this file when the browser that holds it ends.
        Err(_) => folder.join("lockfile").exists(),
    }
}
