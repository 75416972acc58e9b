//! Saving what an element shows, what an address serves, or the page itself as a PDF.

use super::downloads::downloaded_notice;
use super::names::{create_unique, name_for, safe_name};
use crate::bail;
use crate::base::{Error, ErrorKind, Origin, Result, after};
use crate::cdp::SessionId;
use crate::cdp::network::{CloseStream, LoadOptions, LoadResource, ReadStream, StreamHandle};
use crate::cdp::page::{FrameId, PrintToPdf};
use crate::page::action::click::{self, ClickOptions};
use crate::page::action::dispatch;
use crate::page::fault::{Fault, after_input};
use crate::page::guard::permit;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::media::image::from_base64;
use crate::page::network::url_policy;
use crate::page::notices::brief_url;
use crate::page::read::pdf;
use crate::page::runtime::{calls, documents, operations};
use crate::page::{Page, Tabs, input};
use crate::snapshot::DocumentId;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Saves what the target shows or links to, or else clicks it and waits for the download that
/// follows.
pub fn download(page: &mut Page, target: &Target) -> Result<PathBuf> {
    let (document, source, inner) =
        locate::with_target(page, target, MatchRule::Only, |page, key| {
            let source: Option<String> = page.js(key.document, "sourceOf", [key.node])?;
            Ok((key.document, source, operations::summary(page, key)?.frame_id))
        })?;
    if let Some(frame) = inner.filter(|frame| pdf::frames(page.tabs).contains(frame)) {
        return save_shown_pdf(page, &frame);
    }
    match source {
        Some(url) => save_address(page, document, &url),
        None => {
            click::click(page, target, &ClickOptions::default())?;
            finished_download(page, &format!("{target} was clicked"))
        }
    }
}

/// Saves an address, absolute or relative to the page, with the page's cookies.
pub fn download_url(page: &mut Page, address: &str) -> Result<PathBuf> {
    let top = documents::top_document(page)?;
    let Some(url) = page.js::<Option<String>>(top, "absoluteAddress", [address])? else {
        bail!(Usage, "{address:?} is not an address. Give a whole one, or a ref.");
    };
    // A notice names an address without its query.
    let is_answer_to_post = |id: &FrameId| {
        let frame = page.tabs.targets.frame(id).filter(|frame| frame.load.posted);
        frame.is_some_and(|frame| frame.url == url || brief_url(&frame.url) == url)
    };
    match pdf::frames(page.tabs).into_iter().find(is_answer_to_post) {
        Some(frame) => save_shown_pdf(page, &frame),
        None => save_address(page, top, &url),
    }
}

pub fn download_shown_pdf(page: &mut Page) -> Result<PathBuf> {
    documents::top_document(page)?;
    match &pdf::frames(page.tabs)[..] {
        [frame] => save_shown_pdf(page, frame),
        [] => bail!(Usage, "No PDF is on show. Give download() a URL or a ref."),
        _ => bail!(Usage, "Several PDFs are on show. Give download() the ref of one."),
    }
}

/// A file that the viewer cannot open is asked for again, unless that would repeat a POST.
fn save_shown_pdf(page: &mut Page, id: &FrameId) -> Result<PathBuf> {
    let frame = page.tabs.targets.frame(id).ok_or_else(Fault::gone)?;
    let (url, was_posted) = (frame.url.clone(), frame.load.posted);
    let bytes = match pdf::bytes(page, id) {
        Err(error) if !was_posted && !error.kind.ends_request() => {
            let top = documents::top_document(page)?;
            return save_address(page, top, &url);
        }
        bytes => bytes?,
    };
    let name = name_for(&url, "");
    let ending = if name.to_lowercase().ends_with(".pdf") { "" } else { ".pdf" };
    save_bytes(page, &format!("{name}{ending}"), &bytes)
}

fn save_bytes(page: &mut Page, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let folder = page.tabs.options.downloads.clone();
    let (path, mut file) =
        create_unique(&folder, &safe_name(name)).map_err(|cause| file_error(&folder, &cause))?;
    file.write_all(bytes).map_err(|cause| file_error(&path, &cause))?;
    page.notice(downloaded_notice(&path));
    Ok(path)
}

fn save_address(page: &mut Page, document: DocumentId, url: &str) -> Result<PathBuf> {
    if url.starts_with("blob:") || url.starts_with("data:") {
        if !page.tabs.capabilities.allows_scripted_downloads {
            return read_address(page, document, url);
        }
        dispatch::send_input(page, None, |page| page.js::<()>(document, "saveAddress", [url]))?;
        return finished_download(page, "The page was asked for the file");
    }
    if Origin::of(url).is_none() {
        bail!(Usage, "Only http, https, blob and data addresses can be downloaded.");
    }
    url_policy::allow_address(page, url)?;
    let world = page.world(document)?;
    let (session, frame) = (world.session.clone(), world.frame.clone());
    let options = LoadOptions { disable_cache: false, include_credentials: true };
    page.tabs.activity.touch();
    let resource = calls::call_browser(
        page,
        Some(&session),
        &LoadResource { frame_id: &frame, url, options },
    )?
    .resource;
    let stream = if resource.success { resource.stream } else { None };
    let Some(stream) = stream else {
        let why = resource
            .http_status_code
            .filter(|status| *status >= 400)
            .map(|status| format!("HTTP {status}"))
            .or(resource.net_error_name);
        bail!(Failed, "Could not download {}: {}.", brief_url(url), why.unwrap_or_default());
    };
    let disposition =
        resource.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-disposition"));
    let name = safe_name(&name_for(url, disposition.map_or("", |(_, value)| value)));
    let folder = page.tabs.options.downloads.clone();
    let (path, mut file) =
        create_unique(&folder, &name).map_err(|cause| file_error(&folder, &cause))?;
    if let Err(error) = copy_stream(page, &session, &stream, &mut file, &path) {
        // Half a file must not pass for the download.
        let _ = fs::remove_file(&path);
        return Err(error);
    }
    page.notice(downloaded_notice(&path));
    Ok(path)
}

/// An everyday Chrome holds back repeated downloads that no click asked for, so the bytes come
/// from the page.
fn read_address(page: &mut Page, document: DocumentId, url: &str) -> Result<PathBuf> {
    let mut bytes = Vec::new();
    let media_type = loop {
        let range = (url, bytes.len(), bytes.len() + (1 << 20));
        let (chunk, media_type): (String, String) = page.js(document, "readAddress", range)?;
        if chunk.is_empty() {
            break media_type;
        }
        bytes.extend(from_base64(&chunk)?);
    };
    let extension =
        media_type.split(['/', ';', '+']).nth(1).unwrap_or("bin").replace("plain", "txt");
    save_bytes(page, &format!("download.{extension}"), &bytes)
}

/// Waits for the download that the last action started, for as long as the request allows.
pub fn finished_download(page: &mut Page, done: &str) -> Result<PathBuf> {
    let earlier = page.tabs.downloads.iter().filter(|download| !download.caused);
    let earlier: Vec<_> = earlier.map(|download| download.guid.clone()).collect();
    let started = |tabs: &Tabs| {
        tabs.downloads.iter().find(|it| !earlier.contains(&it.guid)).map(|it| it.guid.clone())
    };
    calls::wait_until(page, after(page.tabs.options.settle_timeout), |tabs| {
        started(tabs).is_some()
    })
    .map_err(after_input)?;
    let Some(guid) = started(page.tabs) else { bail!(Failed, "{done}, but no download began.") };
    let saved = |tabs: &Tabs| tabs.downloads.get(&guid)?.saved.clone();
    calls::wait_until(page, page.budget.deadline(), |tabs| saved(tabs).is_some())
        .map_err(after_input)?;
    saved(page.tabs)
        .unwrap_or(Err("it did not finish".into()))
        .map_err(|why| ErrorKind::Failed.error(format!("The download failed: {why}.")))
}

fn copy_stream(
    page: &mut Page,
    session: &SessionId,
    handle: &StreamHandle,
    sink: &mut impl Write,
    path: &Path,
) -> Result<()> {
    let mut copy = || loop {
        let chunk =
            calls::call_browser(page, Some(session), &ReadStream { handle, size: 1 << 20 })?;
        let bytes =
            if chunk.base64_encoded { from_base64(&chunk.data)? } else { chunk.data.into_bytes() };
        sink.write_all(&bytes).map_err(|cause| file_error(path, &cause))?;
        if chunk.eof {
            return Ok(());
        }
    };
    let copied = copy();
    page.tabs.link.notify(Some(session), &CloseStream { handle });
    copied
}

/// Its sides are in inches.
#[derive(Clone, Copy)]
pub struct Paper {
    pub width: f64,
    pub height: f64,
    pub landscape: bool,
    pub background: bool,
}

impl Default for Paper {
    fn default() -> Self {
        Self { width: 8.5, height: 11.0, landscape: false, background: true }
    }
}

/// The page as it would be printed.
pub fn pdf(page: &mut Page, paper: Paper) -> Result<Vec<u8>> {
    documents::top_document(page)?;
    // Nothing can be painted over in a PDF.
    permit::refuse_near_secrets(page)?;
    let session = input::input_session(page)?;
    let print = PrintToPdf {
        paper_width: paper.width,
        paper_height: paper.height,
        landscape: paper.landscape,
        print_background: paper.background,
        transfer_mode: "ReturnAsStream",
    };
    let stream = page.call(&session, &print)?.stream;
    let mut bytes = Vec::new();
    copy_stream(page, &session, &stream, &mut bytes, Path::new("the PDF"))?;
    Ok(bytes)
}

fn file_error(path: &Path, cause: &io::Error) -> Error {
    ErrorKind::File.error(format!("Cannot write {}: {cause}.", path.display()))
}
