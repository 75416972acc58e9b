//! The Browser and SystemInfo domains.

use super::Empty;
use super::page::FrameId;
use super::target::BrowserContextId;
use serde::Deserialize;

method!("Browser.setDownloadBehavior", SetDownloadBehavior<'a> {
    behavior: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    browser_context_id: Option<&'a BrowserContextId>,
    download_path: &'a str,
    events_enabled: bool,
} -> Empty);

received!(DownloadWillBegin {
    frame_id: FrameId,
    guid: String,
    url: String,
    suggested_filename: String
});
received!(DownloadProgress { guid: String, state: DownloadState, file_path: Option<String> });

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DownloadState {
    InProgress,
    Completed,
    Canceled,
}

method!("Browser.setPermission", SetPermission<'a> {
    permission: PermissionDescriptor<'a>,
    setting: &'static str,
    /// Every origin, if omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    browser_context_id: Option<&'a BrowserContextId>,
} -> Empty);

#[derive(Debug, serde::Serialize)]
pub struct PermissionDescriptor<'a> {
    pub name: &'a str,
    pub sysex: bool,
}

method!("Browser.getVersion", GetVersion {} -> Version);
received!(Version {
    product: String,
    #[serde(default)]
    user_agent: String,
});

method!("SystemInfo.getInfo", GetSystemInfo {} -> SystemInfo);
received!(SystemInfo { command_line: String });
