//! Making Chrome's user data folder ready for a start. The caller holds the profile's lock.

use super::flags::OURS;
use super::import::{COOKIE_FILES, LOCAL_STATE};
use super::installed;
use crate::bail;
use crate::base::Result;
use crate::store;
use crate::sys::process;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A browser whose pipe has closed needs about 0.1 s to save its state and go.
const ORPHAN_PATIENCE: Duration = Duration::from_secs(3);

fn wanted_preferences() -> [(&'static str, Value); 6] {
    [
        // "Continue where you left off". Without it Chrome deletes session-only cookies when its
        // last tab closes.
        ("session.restore_on_startup", 1.into()),
        // Chrome's own bubbles would cover a page or take its keys.
        ("credentials_enable_service", false.into()),
        ("profile.password_manager_leak_detection", false.into()),
        ("autofill.profile_enabled", false.into()),
        ("autofill.credit_card_enabled", false.into()),
        ("translate.enabled", false.into()),
    ]
}

pub fn prepare(folder: &Path) -> Result<()> {
    store::create_dir(folder)?;
    clear_lock(folder)?;
    let profile = profile_in_use(folder);
    // Chrome would reopen these tabs by itself, and could repeat a POST.
    for tabs in ["Sessions", "Sessions_Encrypted"] {
        let _ = fs::remove_dir_all(profile.join(tabs));
    }
    set_preferences(&profile.join("Preferences"))
}

/// Chrome opens the profile that was used last, which in someone's own folder need not be the
/// first.
fn profile_in_use(folder: &Path) -> PathBuf {
    let state =
        store::read_json::<Value>(&folder.join(LOCAL_STATE)).ok().flatten().unwrap_or_default();
    let last_used =
        state["profile"]["last_used"].as_str().and_then(|name| Path::new(name).file_name());
    folder.join(last_used.unwrap_or("Default".as_ref()))
}

/// For a folder that is not the profile's own, whose lock the profile's says nothing about.
pub fn require_free(folder: &Path) -> Result<()> {
    // One of ours that lost its worker is on its way out.
    if let Some(ours) =
        installed::lock_holder(folder).filter(|holder| holder.arguments.concat().contains(OURS))
    {
        process::wait_until_gone(ours.pid, ORPHAN_PATIENCE);
    }
    if installed::is_in_use(folder) {
        bail!(Busy, "Another browser has {} open. Close it, then try again.", folder.display());
    }
    Ok(())
}

/// Nothing in a folder says which browser and keychain made it, and any other throws its cookies
/// away. So the first start keeps a copy, in each of its profiles.
pub fn back_up_cookies(folder: &Path) -> Result<()> {
    let profiles = fs::read_dir(folder).into_iter().flatten().flatten();
    for store in profiles.flat_map(|profile| COOKIE_FILES.map(|name| profile.path().join(name))) {
        let copy = store.with_extension("before-novi-browser");
        if store.is_file() && !copy.exists() {
            store::write_atomic(
                &copy,
                &fs::read(&store).map_err(|cause| store::file_error("read", &store, &cause))?,
            )?;
        }
    }
    Ok(())
}

/// Chrome's lock is removed only when its holder is not a browser in this folder.
pub fn clear_lock(folder: &Path) -> Result<()> {
    // Another host's name is that of an earlier container: a live worker there would hold the
    // profile's lock.
    if let Some(holder) = installed::lock_holder(folder) {
        let (pid, line) = (holder.pid, holder.arguments.join(" "));
        if line.is_empty() {
            // It is on its way out, and has no command line any more.
            process::wait_until_gone(pid, ORPHAN_PATIENCE);
        } else if line.contains("--user-data-dir") && uses_folder(&line, folder) {
            end_orphan(pid, &line, folder)?;
        }
    }
    // A browser that was killed leaves the temporary folder of its socket behind.
    if let Some(litter) =
        fs::read_link(folder.join("SingletonSocket")).ok().as_deref().and_then(Path::parent)
    {
        let _ =
            ["SingletonSocket", "SingletonCookie"].map(|name| fs::remove_file(litter.join(name)));
        let _ = fs::remove_dir(litter);
    }
    for name in ["SingletonLock", "SingletonSocket", "SingletonCookie"] {
        let _ = fs::remove_file(folder.join(name));
    }
    Ok(())
}

fn end_orphan(pid: u32, command_line: &str, folder: &Path) -> Result<()> {
    if !command_line.contains(OURS) {
        bail!(
            Busy,
            "Another browser (process {pid}) has {} open. Close it, then try again.",
            folder.display()
        );
    }
    if !process::wait_until_gone(pid, ORPHAN_PATIENCE) {
        process::kill_group(pid);
        process::kill(pid);
    }
    if !process::wait_until_gone(pid, ORPHAN_PATIENCE) {
        bail!(
            Busy,
            "The profile's last browser (process {pid}) does not end. Try again when it has."
        );
    }
    Ok(())
}

/// By the last two names of the path, because the home may have been reached through a link.
fn uses_folder(command_line: &str, folder: &Path) -> bool {
    let tail =
        folder.ancestors().nth(2).and_then(|home| folder.strip_prefix(home).ok()).unwrap_or(folder);
    command_line.contains(&*tail.to_string_lossy())
}

fn set_preferences(path: &Path) -> Result<()> {
    // Chrome, too, would replace a broken file.
    let before = store::read_json::<Value>(path).ok().flatten();
    let mut preferences = before.clone().unwrap_or_else(|| json!({}));
    for (name, value) in wanted_preferences() {
        let place = name.split('.').try_fold(&mut preferences, |parent, key| {
            Some(parent.as_object_mut()?.entry(key).or_insert_with(|| json!({})))
        });
        if let Some(place) = place {
            *place = value;
        }
    }
    if before.as_ref() == Some(&preferences) {
        return Ok(());
    }
    store::write_unsynced(path, preferences.to_string().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_that_chrome_will_open_is_prepared_and_backed_up() {
        let folder = std::env::temp_dir()
            .join(format!("novi-folder-{}", crate::base::id::random_hex(8).unwrap()));
        let profile = folder.join("Profile 1");
        fs::create_dir_all(profile.join("Sessions")).unwrap();
        fs::write(profile.join("Cookies"), "logins").unwrap();
        fs::write(folder.join(LOCAL_STATE), r#"{"profile": {"last_used": "Profile 1"}}"#).unwrap();
        back_up_cookies(&folder).and_then(|()| prepare(&folder)).unwrap();
        assert_eq!(
            fs::read_to_string(profile.join("Cookies.before-novi-browser")).unwrap(),
            "logins"
        );
        assert!(profile.join("Preferences").is_file());
        assert!(!profile.join("Sessions").exists() && !folder.join("Default").exists());
        fs::remove_dir_all(folder).unwrap();
    }
}
