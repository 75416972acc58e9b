//! Permissions that a session grants. Chrome keeps them for a cookie jar, and not for a tab.

use crate::base::{Origin, Result, text};
use crate::cdp::browser::{PermissionDescriptor, SetPermission};
use crate::cdp::network::{RequestWillBeSent, ResourceType};
use crate::cdp::target::{BrowserContextId, TargetId};
use crate::page::runtime::calls;
use crate::page::targets::frame::main_frame_of;
use crate::page::{Page, Tabs};
use crate::{bail, refuse};
use serde::{Deserialize, Serialize};

const GEOLOCATION: &str = "geolocation";
const MIDI_SYSEX: &str = "midi-sysex";
const NAMES: &[&str] = &[
    "accelerometer",
    "background-sync",
    "camera",
    "clipboard-read",
    "clipboard-write",
    GEOLOCATION,
    "gyroscope",
    "idle-detection",
    "local-fonts",
    "local-network-access",
    "magnetometer",
    "microphone",
    "midi",
    MIDI_SYSEX,
    "notifications",
    "payment-handler",
    "persistent-storage",
    "screen-wake-lock",
    "window-management",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GrantedPermission {
    pub name: String,
    /// `None` for every origin.
    pub origin: Option<String>,
}

#[derive(Default)]
pub struct Permissions {
    granted: Vec<GrantedPermission>,
    /// Those that come with an emulated position, and go with it.
    for_position: Vec<GrantedPermission>,
}

impl Permissions {
    pub fn granted(&self) -> &[GrantedPermission] {
        &self.granted
    }
}

impl GrantedPermission {
    pub fn new(name: &str, origin: Option<&Origin>) -> Result<Self> {
        if !NAMES.contains(&name) {
            let (name, names) = (text::clip(name, 40), NAMES.join(", "));
            bail!(Usage, "There is no permission {name:?}. The permissions are {names}.");
        }
        Ok(Self { name: name.into(), origin: origin.map(Origin::to_string) })
    }

    fn call<'a>(
        &'a self,
        jar: Option<&'a BrowserContextId>,
        is_granted: bool,
    ) -> SetPermission<'a> {
        let sysex = self.name == MIDI_SYSEX;
        SetPermission {
            permission: PermissionDescriptor {
                name: if sysex { "midi" } else { &self.name },
                sysex,
            },
            setting: if is_granted { "granted" } else { "prompt" },
            origin: self.origin.as_deref(),
            browser_context_id: jar,
        }
    }

    fn send(&self, tabs: &Tabs, is_granted: bool) {
        tabs.link.notify(None, &self.call(tabs.options.context.as_ref(), is_granted));
    }
}

/// Grants all of them, or none.
pub fn grant(page: &mut Page, wanted: &[GrantedPermission]) -> Result<()> {
    if !page.tabs.capabilities.grants_permissions {
        refuse!(
            "an extension cannot grant permissions. Ask the user to allow it in Chrome, or use \
             the managed or cdp provider."
        );
    }
    let (jar, before) = (page.tabs.options.context.clone(), page.tabs.permissions.granted.len());
    for permission in wanted {
        if let Err(error) = calls::call_browser(page, None, &permission.call(jar.as_ref(), true)) {
            revoke_from(page.tabs, before);
            return Err(error);
        }
        if !page.tabs.permissions.granted.contains(permission) {
            page.tabs.permissions.granted.push(permission.clone());
        }
    }
    if jar.is_none() && !wanted.is_empty() {
        page.tabs.remark(shared_with_profile("A permission"));
    }
    Ok(())
}

fn shared_with_profile(subject: &str) -> String {
    format!(
        "{subject} holds for every tab of this profile, other sessions' too, until this session \
         ends. An --isolated session has its own."
    )
}

/// Takes back all but the first `kept`.
pub fn revoke_from(tabs: &mut Tabs, kept: usize) {
    let granted = &mut tabs.permissions.granted;
    let revoked = granted.split_off(kept.min(granted.len()));
    withdraw(tabs, &revoked);
}

/// Those that remain are sent again, since they may overlap with these.
fn withdraw(tabs: &Tabs, revoked: &[GrantedPermission]) {
    if revoked.is_empty() {
        return;
    }
    for permission in revoked {
        permission.send(tabs, false);
    }
    for permission in tabs.permissions.granted.iter().chain(&tabs.permissions.for_position) {
        permission.send(tabs, true);
    }
}

pub fn revoke_all(tabs: &mut Tabs) {
    let mut revoked = std::mem::take(&mut tabs.permissions.for_position);
    revoked.append(&mut tabs.permissions.granted);
    withdraw(tabs, &revoked);
}

/// Call when the session begins or ceases to emulate a position.
pub fn follow_position(tabs: &mut Tabs) {
    if tabs.emulation.geolocation.is_none() {
        let revoked = std::mem::take(&mut tabs.permissions.for_position);
        withdraw(tabs, &revoked);
    } else if !tabs.capabilities.grants_permissions {
        tabs.remark("An extension cannot grant geolocation: the user has to allow it.".into());
    } else if tabs.options.context.is_some() {
        allow_position(tabs, None);
    } else {
        tabs.remark(shared_with_profile("The geolocation permission of the sites that you open"));
        for url in tabs.urls() {
            allow_position_at(tabs, &url);
        }
    }
}

pub fn on_request(tabs: &mut Tabs, tab: &TargetId, began: &RequestWillBeSent) {
    if tabs.emulation.geolocation.is_some()
        && began.r#type == Some(ResourceType::Document)
        && began.frame_id == Some(main_frame_of(tab))
    {
        allow_position_at(tabs, &began.request.url);
    }
}

/// In a jar that others share, a site would learn the real position through their tabs. So only
/// the sites that this session opens may ask.
fn allow_position_at(tabs: &mut Tabs, url: &str) {
    if tabs.options.context.is_none()
        && tabs.capabilities.grants_permissions
        && let Some(origin) = Origin::of(url)
    {
        allow_position(tabs, Some(origin.to_string()));
    }
}

fn allow_position(tabs: &mut Tabs, origin: Option<String>) {
    let permission = GrantedPermission { name: GEOLOCATION.into(), origin };
    if !tabs.permissions.for_position.contains(&permission) {
        permission.send(tabs, true);
        tabs.permissions.for_position.push(permission);
    }
}
