//! Carrying a session's settings, such as its emulation, from one worker to the next.
//!
//! While a worker lives, each setting is held by its part of `Tabs`, and `lifecycle::set_up` gives
//! it to each new tab, popup and cross-site frame. A row of [`KEPT`] makes it outlive the worker.

use super::request::Request;
use crate::base::{ErrorKind, Result};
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

const KEPT: &[Kept] = &[];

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
