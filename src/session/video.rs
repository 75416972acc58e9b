//! A session's video: its file grows after each call, so a crash loses only the last of it.

use super::network::allow_as_javascript;
use super::request::Request;
use super::{files, settings};
use crate::bail;
use crate::base::{Budget, Result};
use crate::page::Recording;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

/// A request that has run out of time still saves its part.
const SAVE_TIME: Duration = Duration::from_secs(5);

pub struct Video {
    recording: Recording,
    file: File,
    path: PathBuf,
    has_left_its_tab: bool,
}

pub fn start(request: &mut Request, name: &str) -> Result<PathBuf> {
    if let Some(video) = &request.session.video {
        let path = video.path.display();
        bail!(Usage, "{path} is being recorded already. video(stop=True) ends it.");
    }
    if !name.to_lowercase().ends_with(".mp4") {
        bail!(Usage, "Video is MP4, so its name must end in .mp4.");
    }
    allow_as_javascript(request, "record a video, in which nothing is masked")?;
    let path = request.page().file("write", name)?;
    let recording = request.browse(Recording::start)?;
    match files::create(&path) {
        Ok(file) => {
            let video = Video { recording, file, path: path.clone(), has_left_its_tab: false };
            request.session.video = Some(video);
            Ok(path)
        }
        Err(error) => recording.stop(&request.page(), &mut std::io::sink()).and(Err(error)),
    }
}

pub fn stop(request: &mut Request) -> Result<PathBuf> {
    let Some(Video { recording, mut file, path, .. }) = request.session.video.take() else {
        bail!(Usage, "No video is being recorded. video('session.mp4') starts one.");
    };
    if recording.is_running(&request.page()) {
        recording.stop(&request.page(), &mut file)?;
    } else {
        request.notice("The video's tab has closed, so it may lack its last seconds.");
    }
    Ok(path)
}

/// Call at the end of each request.
pub fn save_so_far(request: &mut Request) {
    let Some(mut video) = request.session.video.take() else { return };
    let budget = Budget::new(SAVE_TIME);
    let page = &request.session.tabs.page(&budget, &mut request.guard);
    let is_running = video.recording.is_running(page);
    let is_elsewhere = !video.recording.is_of_current_tab(page);
    let copied = is_running.then(|| video.recording.copy_so_far(page, &mut video.file));
    if let Some(Err(error)) = copied {
        request.notice(format!("The video may have a gap. {error}"));
    }
    if is_elsewhere && !std::mem::replace(&mut video.has_left_its_tab, true) {
        request.notice("The video shows only the tab in which it began, and not this one.");
    }
    request.session.video = Some(video);
}

pub fn save_name(request: &Request) -> Option<serde_json::Value> {
    settings::saved(&request.session.video.as_ref()?.path)
}

/// A recording ends with its browser.
pub fn report_ended(_: &mut Request, saved: serde_json::Value) -> Result<()> {
    let path: PathBuf = settings::read(saved)?;
    bail!(Failed, "{} holds what was recorded before. video() starts another.", path.display())
}
