//! Carrying a session's settings, such as its emulation, from one worker to the next.
//!
//! While a worker lives, each setting is held by its part of `Tabs`, and `lifecycle::set_up` gives
//! it to each new tab, popup and cross-site frame. A row of [`KEPT`] makes it outlive the worker.

use super::network::saved as network;
use super::request::Request;
use super::video;
use crate::base::{ErrorKind, Result};
use crate::page::GrantedPermission;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeMap;

/// By the keys of [`KEPT`].
pub type SavedSettings = BTreeMap<String, Value>;

struct Kept {
    /// Names it in the session's file, and in the notice of what was restored.
    key: &'static str,
    /// Runs after every request. `None` while it is not set. It must give no secret's value.
    save: fn(&Request) -> Option<Value>,
    /// Runs once, after the policy has been read and before any tab opens.
    restore: fn(&mut Request, Value) -> Result<()>,
}

const KEPT: &[Kept] = &[
    Kept { key: "emulation", save: save_emulation, restore: restore_emulation },
    Kept { key: "permissions", save: save_permissions, restore: restore_permissions },
    Kept { key: "init scripts", save: save_init_scripts, restore: restore_init_scripts },
    Kept { key: "routes", save: network::save_routes, restore: network::restore_routes },
    Kept {
        key: "route handlers",
        save: network::save_handlers,
        restore: network::restore_handlers,
    },
    Kept { key: "headers", save: network::save_headers, restore: network::restore_headers },
    Kept { key: "HTTP logins", save: network::save_logins, restore: network::restore_logins },
    Kept {
        key: "accepted certificates",
        save: network::save_certificates,
        restore: network::restore_certificates,
    },
    Kept { key: "video", save: video::save_name, restore: video::report_ended },
];

pub fn save_all(request: &Request) -> SavedSettings {
    KEPT.iter().filter_map(|kept| Some((kept.key.into(), (kept.save)(request)?))).collect()
}

/// Gives each setting's key, and whether it came back. A notice says why one did not.
pub fn restore_all(request: &mut Request, mut saved: SavedSettings) -> Vec<(&'static str, bool)> {
    let mut outcomes = Vec::new();
    for kept in KEPT {
        let Some(value) = saved.remove(kept.key) else { continue };
        let restored = (kept.restore)(request, value);
        if let Err(error) = &restored {
            request.notice(format!("The session's {} could not be restored. {error}", kept.key));
        }
        outcomes.push((kept.key, restored.is_ok()));
    }
    outcomes
}

pub fn saved(setting: &impl Serialize) -> Option<Value> {
    serde_json::to_value(setting).ok()
}

pub fn read<T: DeserializeOwned>(saved: Value) -> Result<T> {
    serde_json::from_value(saved)
        .map_err(|cause| ErrorKind::File.error(format!("What was saved is unreadable: {cause}.")))
}

fn save_emulation(request: &Request) -> Option<Value> {
    Some(request.session.tabs.emulation()).filter(|it| !it.is_default()).and_then(saved)
}

fn restore_emulation(request: &mut Request, saved: Value) -> Result<()> {
    request.session.tabs.resume_emulation(read(saved)?);
    Ok(())
}

fn save_permissions(request: &Request) -> Option<Value> {
    let granted = request.session.tabs.granted_permissions();
    if granted.is_empty() { None } else { saved(&granted) }
}

fn restore_permissions(request: &mut Request, saved: Value) -> Result<()> {
    if request.session.tabs.is_persons_browser() {
        request.guard.policy().javascript.needs_yes("javascript", "grant permissions")?;
    }
    request.page().grant(&read::<Vec<GrantedPermission>>(saved)?)
}

fn save_init_scripts(request: &Request) -> Option<Value> {
    let sources = request.session.tabs.init_scripts();
    if sources.is_empty() { None } else { saved(&sources) }
}

/// A person's yes to a script still holds, but the policy may have come to deny it.
fn restore_init_scripts(request: &mut Request, saved: Value) -> Result<()> {
    request.guard.policy().javascript.needs_yes("javascript", "run JavaScript")?;
    for source in read::<Vec<String>>(saved)? {
        request.session.tabs.resume_init_script(source);
    }
    Ok(())
}
