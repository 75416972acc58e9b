//! The downloads that Chrome runs for the session's tabs, from their start until they are in our
//! folder.

use super::names::{create_unique, safe_name};
use super::transfer::{self, Transfer};
use crate::base::Result;
use crate::cdp::browser::{
    DownloadProgress, DownloadState, DownloadWillBegin, SetDownloadBehavior,
};
use crate::cdp::page::FrameId;
use crate::page::Tabs;
use crate::page::network::url_policy;
use std::fs;
use std::path::{Path, PathBuf};

const MOST_REMEMBERED: usize = 100;

pub struct TrackedDownload {
    pub guid: String,
    pub frame: FrameId,
    pub name: String,
    /// It began during the latest action.
    pub caused: bool,
    /// Where it landed, or why it did not.
    pub saved: Option<Result<PathBuf, String>>,
}

#[derive(Default)]
pub struct Downloads {
    list: Vec<TrackedDownload>,
    /// Finished in a browser that does not share our disk, and on their way here.
    transfers: Vec<Transfer>,
    /// The ids of downloads of files that are not open to the session.
    blocked: Vec<String>,
}

impl Downloads {
    pub fn iter(&self) -> impl Iterator<Item = &TrackedDownload> {
        self.list.iter()
    }

    pub fn get(&self, guid: &str) -> Option<&TrackedDownload> {
        self.list.iter().find(|download| download.guid == guid)
    }

    /// For the start of an action: no download so far is its doing.
    pub fn clear_causes(&mut self) {
        for download in &mut self.list {
            download.caused = false;
        }
    }
}

/// Tells Chrome where the downloads of our cookie jar go, and to report them.
pub fn set_download_folder(tabs: &Tabs) {
    // The owner's own downloads must go on landing where they always do.
    if tabs.is_borrowed() && tabs.options.context.is_none() {
        return;
    }
    let folder = if tabs.capabilities.shares_files {
        tabs.options.downloads.clone()
    } else {
        transfer::remote_folder(tabs)
    };
    let behavior = SetDownloadBehavior {
        behavior: "allowAndName",
        browser_context_id: tabs.options.context.as_ref(),
        download_path: &folder.to_string_lossy(),
        events_enabled: true,
    };
    tabs.link.notify(None, &behavior);
}

pub fn on_begin(tabs: &mut Tabs, began: DownloadWillBegin) {
    // Chrome copies a `file:` address without pausing any request, so the copy is removed instead.
    if let Err(refusal) = tabs.url_policy.check_download(&began.url) {
        tabs.downloads.blocked.push(began.guid);
        tabs.notice(url_policy::blocked_notice(&refusal));
        return;
    }
    // Every session hears of every download. A tab that opened only for one may be gone already.
    let frame = began.frame_id;
    if !tabs.targets.is_recent_frame(&frame) && !tabs.borrowed.is_newest_popup(&frame) {
        return;
    }
    let list = &mut tabs.downloads.list;
    if list.len() >= MOST_REMEMBERED {
        list.retain(|download| download.saved.is_none());
    }
    list.push(TrackedDownload {
        guid: began.guid,
        frame,
        name: safe_name(&began.suggested_filename),
        caused: tabs.activity.is_in_progress(),
        saved: None,
    });
}

pub fn on_progress(tabs: &mut Tabs, progress: &DownloadProgress) {
    if progress.state == DownloadState::InProgress {
        return;
    }
    let guid = &progress.guid;
    for blocked in tabs.downloads.blocked.extract_if(.., |blocked| blocked == guid) {
        // A download that was cut off has left nothing to remove.
        let _ = fs::remove_file(tabs.options.downloads.join(blocked));
    }
    if tabs.downloads.get(guid).is_none_or(|download| download.saved.is_some()) {
        return;
    }
    if progress.state == DownloadState::Canceled {
        finish(tabs, guid, Err("it was cut off or cancelled".into()));
    } else if tabs.capabilities.shares_files {
        finish(tabs, guid, Ok(()));
    } else if !tabs.downloads.transfers.iter().any(|transfer| transfer.guid() == guid) {
        let transfer =
            Transfer::start(tabs, progress, tabs.options.downloads.join(safe_name(guid)));
        tabs.downloads.transfers.push(transfer);
    }
}

pub fn finish_transfers(tabs: &mut Tabs) {
    for transfer in std::mem::take(&mut tabs.downloads.transfers) {
        match transfer.outcome() {
            Some(outcome) => finish(tabs, transfer.guid(), outcome),
            None => tabs.downloads.transfers.push(transfer),
        }
    }
}

/// A download that went well lies in our folder under its id, and gets its name here.
fn finish(tabs: &mut Tabs, guid: &str, outcome: Result<(), String>) {
    let Some(download) = tabs.downloads.list.iter_mut().find(|download| download.guid == guid)
    else {
        return;
    };
    let folder = &tabs.options.downloads;
    let rename = || -> std::io::Result<PathBuf> {
        let (path, _) = create_unique(folder, &download.name)?;
        fs::rename(folder.join(safe_name(guid)), &path)?;
        Ok(path)
    };
    let saved = outcome.and_then(|()| rename().map_err(|cause| cause.to_string()));
    let notice = match &saved {
        Ok(path) => downloaded_notice(path),
        Err(why) => format!("The download of {} failed: {why}.", download.name),
    };
    download.saved = Some(saved);
    tabs.notice(notice);
}

pub fn downloaded_notice(path: &Path) -> String {
    format!(
        "Downloaded {} ({} bytes)",
        path.display(),
        fs::metadata(path).map_or(0, |metadata| metadata.len())
    )
}
