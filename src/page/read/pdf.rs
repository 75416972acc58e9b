//! The text and the bytes of a PDF that a frame shows. Both come from Chrome's viewer, so nothing
//! is asked of the server again.

use crate::bail;
use crate::base::{Error, ErrorKind, Result, after};
use crate::cdp::SessionId;
use crate::cdp::page::FrameId;
use crate::cdp::runtime::EvaluateAwaited;
use crate::page::fault::{Attempt, Fault, optional};
use crate::page::media::image::from_base64;
use crate::page::runtime::{calls, documents};
use crate::page::{Page, Tabs};
use crate::snapshot::Key;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::time::Duration;

const SCRIPT: &str = include_str!("../js/main/pdf-viewer.js");
const LOAD_TIME: Duration = Duration::from_secs(30);

/// What a snapshot shows in place of the viewer.
pub const PLACEHOLDER: &str = "(A PDF. read() gives its text, and download() saves it.)";

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ViewerState {
    Loading,
    Success,
    Failed,
    Locked,
    Unknown,
}

/// The frames of the current tab that show a PDF. The viewer has one of its own inside each.
pub fn frames(tabs: &Tabs) -> Vec<FrameId> {
    let all = tabs.current_id().map(|tab| tabs.targets.frames_of(&tab)).unwrap_or_default();
    let is_outermost = |id: &FrameId| {
        let frame = tabs.targets.frame(id).filter(|frame| frame.is_pdf());
        frame.is_some_and(|frame| {
            let parent = frame.parent.as_ref().and_then(|parent| tabs.targets.frame(parent));
            parent.is_none_or(|parent| !parent.url.starts_with("chrome-extension:"))
        })
    };
    all.into_iter().filter(is_outermost).collect()
}

/// For an element of the viewer's own frames, which hold no text, the one in the PDF's frame. A
/// selector leads there where the PDF's `body` has no size, as in Chromium 150.
pub fn outside_viewer(page: &mut Page, key: Key) -> Attempt<Key> {
    let pdfs = frames(page.tabs);
    if pdfs.is_empty() {
        return Ok(key);
    }
    for owner in documents::owners_of(page, key.document)? {
        if pdfs.contains(&page.world(owner.document)?.frame) {
            return Ok(owner);
        }
    }
    Ok(key)
}

/// The inner error is a remark, in brackets, on why there is none.
pub fn text(page: &mut Page, frame: &FrameId) -> Attempt<Result<String, String>> {
    let viewer = match loaded_viewer(page, frame)? {
        Ok(viewer) => viewer,
        Err(why) => return Ok(Err(format!("(This PDF cannot be read: {why}.)"))),
    };
    let text: String = ask(page, &viewer, "text", 0)?;
    if text.trim().is_empty() {
        let remark = "(This PDF has no text: it is a scan, or forbids copying. shot() shows it.)";
        return Ok(Err(remark.into()));
    }
    Ok(Ok(text.replace("\r\n", "\n")))
}

/// The file as it arrived.
pub fn bytes(page: &mut Page, frame: &FrameId) -> Result<Vec<u8>> {
    let viewer = match loaded_viewer(page, frame)? {
        Ok(viewer) => viewer,
        Err(why) => bail!(Failed, "The PDF on show cannot be saved: {why}."),
    };
    let mut bytes = Vec::new();
    loop {
        let (block, size): (String, usize) = ask(page, &viewer, "bytes", bytes.len())?;
        if block.is_empty() {
            return Err(unknown_viewer());
        }
        bytes.extend(from_base64(&block)?);
        if bytes.len() >= size {
            return Ok(bytes);
        }
    }
}

/// The viewer's session, or why the file does not open.
fn loaded_viewer(page: &mut Page, frame: &FrameId) -> Attempt<Result<SessionId, &'static str>> {
    let deadline = after(LOAD_TIME);
    while std::time::Instant::now() < deadline {
        if let Some(viewer) = viewer_of(page.tabs, frame)? {
            match optional(ask(page, &viewer, "state", 0))? {
                Some(ViewerState::Success) => return Ok(Ok(viewer)),
                Some(ViewerState::Failed) => return Ok(Err("the file is damaged")),
                Some(ViewerState::Locked) => return Ok(Err("it needs a password")),
                Some(ViewerState::Unknown) => return Err(unknown_viewer().into()),
                Some(ViewerState::Loading) | None => {}
            }
        }
        calls::pause(page, deadline)?;
    }
    bail!(
        Failed,
        "Chrome's viewer has not opened the PDF within {} s. Try again, or save it with \
         download(url).",
        LOAD_TIME.as_secs()
    )
}

/// The viewer runs in a process of its own, in the one frame below the PDF's.
fn viewer_of(tabs: &Tabs, id: &FrameId) -> Attempt<Option<SessionId>> {
    let outer = tabs.targets.frame(id).filter(|frame| frame.is_pdf()).ok_or_else(Fault::gone)?;
    let frames = tabs.targets.frames_of(&outer.tab);
    let mut frames = frames.iter().filter_map(|inner| tabs.targets.frame(inner));
    let viewer = frames.find(|it| it.parent.as_ref() == Some(id) && it.session != outer.session);
    Ok(viewer.map(|viewer| viewer.session.clone()))
}

fn ask<T: DeserializeOwned>(
    page: &mut Page,
    viewer: &SessionId,
    wanted: &str,
    offset: usize,
) -> Attempt<T> {
    let expression = &format!("({SCRIPT})({wanted:?}, {offset})");
    let call = EvaluateAwaited { expression, await_promise: true, return_by_value: true };
    let answer = page.call(viewer, &call)?;
    let value = answer.result.value.filter(|_| answer.exception_details.is_none());
    let value = value.and_then(|json| serde_json::from_str(json.get()).ok());
    value.ok_or_else(|| unknown_viewer().into())
}

fn unknown_viewer() -> Error {
    ErrorKind::Failed.error(
        "This Chrome's PDF viewer does not answer as the ones that novi-browser knows. shot() shows \
         the PDF, and `update` may bring a version that reads it.",
    )
}
