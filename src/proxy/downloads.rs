//! A client's downloads. They land in the profile's folder as always, and the client gets a copy
//! where it asked for them.

use super::Task;
use super::client::Client;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::cdp::browser::DownloadWillBegin;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const BEGIN: &str = "Browser.downloadWillBegin";

/// By context, with `None` for the default one.
#[derive(Default)]
pub struct Downloads(HashMap<Option<String>, Behavior>);

struct Behavior {
    folder: Option<PathBuf>,
    names_by_guid: bool,
}

impl Downloads {
    pub fn set_behavior(&mut self, params: &Value) {
        let behavior = Behavior {
            folder: params["downloadPath"]
                .as_str()
                .map(PathBuf::from)
                .filter(|it| it.is_absolute()),
            names_by_guid: params["behavior"] == "allowAndName",
        };
        self.0.insert(params["browserContextId"].as_str().map(String::from), behavior);
    }
}

impl Client<'_> {
    /// Every session's downloads are heard of here.
    pub(super) fn take_download_event(&mut self, method: &str, params: &str) {
        if method != BEGIN {
            return;
        }
        let Ok(download) = serde_json::from_str::<DownloadWillBegin>(params) else { return };
        let began: Value = serde_json::from_str(params).unwrap_or_default();
        let tab = TargetId(download.frame_id.0);
        let context = self.targets.context_of(&tab).map(String::from);
        let behaviors = &self.downloads.0;
        let Some(behavior) = behaviors.get(&context).or(behaviors.values().next()) else { return };
        let name =
            if behavior.names_by_guid { &download.guid } else { &download.suggested_filename };
        let copy = behavior.folder.as_ref().zip(Path::new(name).file_name());
        let copy = copy.map(|(folder, name)| folder.join(name));
        // Only the session knows the frames inside its tabs, so their downloads are announced late.
        let is_announced = self.targets.has_tab(&tab);
        if is_announced {
            self.emit(&self.root, BEGIN, &began);
        }
        let (guid, path) = (download.guid.clone(), copy.clone());
        let ended = self.promise(move |client, ended: Result<bool>| {
            if !is_announced {
                if ended == Ok(false) {
                    return;
                }
                client.emit(&client.root, BEGIN, &began);
            }
            let size = path.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |it| it.len());
            let state = if ended == Ok(true) { "completed" } else { "canceled" };
            let progress = json!({
                "guid": guid, "state": state, "totalBytes": size, "receivedBytes": size,
                "filePath": path,
            });
            client.emit(&client.root, "Browser.downloadProgress", &progress);
        });
        self.scope.submit(Task::AwaitDownload { guid: download.guid, copy, ended });
    }
}
