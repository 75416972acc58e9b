//! Files to and from a browser that may not share our disk. They travel as bytes.

use crate::base::{Budget, ErrorKind, Result};
use crate::cdp::browser::{DownloadProgress, GetSystemInfo, GetVersion};
use crate::cdp::dom::SetFilesOfObject;
use crate::cdp::runtime::{Argument, CallFunctionOn, EvaluateInPage, Returns};
use crate::cdp::target::{AttachToTarget, CloseTarget, CreateHiddenTarget};
use crate::cdp::{Link, TargetId};
use crate::page::fault::Attempt;
use crate::page::media::image::from_base64;
use crate::page::runtime::operations::raw;
use crate::page::targets::frame::BLANK;
use crate::page::{Page, Tabs};
use crate::snapshot::DocumentId;
use crate::sys::files;
use crate::{bail, refuse, store};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const CHUNK_BYTES: u64 = 3 << 19;
/// The page holds all of an upload in memory.
const LARGEST_UPLOAD_MB: u64 = 512;
const STEP_PATIENCE: Duration = Duration::from_secs(60);
const QUESTION_PATIENCE: Duration = Duration::from_secs(10);
const READ_CHUNK: &str = include_str!("../js/chunk.js");

/// Where such a browser saves the downloads of a cookie jar of ours. The browser makes the folder.
pub fn remote_folder(tabs: &Tabs) -> PathBuf {
    let name = format!("novi-browser-{}", tabs.worlds.channel());
    // The owner's cookie jar keeps its own folder, so its browser need not be asked.
    if tabs.options.context.is_some() && runs_on_windows(tabs.link.connection().link()) {
        return format!(r"C:\Windows\Temp\{name}").into();
    }
    format!("/tmp/{name}").into()
}

/// Farms give Linux browsers the user agent of Windows, so the program's name has the last word.
fn runs_on_windows(mut link: Link) -> bool {
    let budget = Budget::new(QUESTION_PATIENCE);
    let version = link.call(None, &GetVersion {}, &budget);
    if !version.is_ok_and(|version| version.user_agent.contains("Windows")) {
        return false;
    }
    let system = link.call(None, &GetSystemInfo {}, &budget);
    system.map_or(true, |system| system.command_line.to_lowercase().contains(".exe"))
}

/// A download that the browser has finished, on its way into our folder.
pub struct Transfer {
    guid: String,
    done: Receiver<Result<()>>,
}

impl Transfer {
    /// Brings the file to `to` on a thread of its own, while the session goes on.
    pub fn start(tabs: &Tabs, progress: &DownloadProgress, to: PathBuf) -> Self {
        let expected = remote_folder(tabs).join(to.file_name().unwrap_or_default());
        let reported = progress.file_path.clone();
        let reported_is_local = tabs.capabilities.reports_local_downloads;
        let link = tabs.link.connection().link();
        let bring = move || {
            if let Some(folder) = to.parent() {
                store::create_dir(folder)?;
            }
            if expected.is_file() {
                move_file(&expected, &to)?;
                // The folder stays if other downloads are still in it.
                let _ = expected.parent().map(fs::remove_dir);
                return Ok(());
            }
            let Some(path) = reported else {
                bail!(Failed, "the browser does not say where it saved it")
            };
            if reported_is_local {
                return move_file(Path::new(&path), &to);
            }
            let read = read_through_page(link, &path, &to);
            if read.is_err() {
                let _ = fs::remove_file(&to);
            }
            read
        };
        let waker = tabs.link.waker();
        let (sender, done) = mpsc::channel();
        // A thread that cannot start drops the sender, which reads as a failure.
        let _ = std::thread::Builder::new().name("download".into()).spawn(move || {
            let _ = sender.send(bring());
            waker.wake();
        });
        Self { guid: progress.guid.clone(), done }
    }

    pub fn guid(&self) -> &str {
        &self.guid
    }

    /// `None` while the file is still on its way. An error completes "The download failed:".
    pub fn outcome(&self) -> Option<Result<(), String>> {
        match self.done.try_recv() {
            Ok(Ok(())) => Some(Ok(())),
            Ok(Err(error)) => Some(Err(error.message.trim_end_matches('.').to_owned())),
            Err(mpsc::TryRecvError::Disconnected) => Some(Err("it could not be fetched".into())),
            Err(mpsc::TryRecvError::Empty) => None,
        }
    }
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    let copy = || {
        io::copy(
            &mut File::open(from)?,
            &mut files::private_options().write(true).create(true).open(to)?,
        )?;
        fs::remove_file(from)
    };
    copy().map_err(|cause| store::file_error("move", from, &cause))
}

/// A blank page of ours, which nobody sees, is given the file as an upload, and reads it out.
fn read_through_page(mut link: Link, path: &str, to: &Path) -> Result<()> {
    let page =
        CreateHiddenTarget { url: BLANK, hidden: true, background: true, browser_context_id: None };
    let target_id = link.call(None, &page, &Budget::new(STEP_PATIENCE))?.target_id;
    let read = read_in_page(&mut link, &target_id, path, to);
    link.notify(None, &CloseTarget { target_id: &target_id });
    read
}

fn read_in_page(link: &mut Link, target_id: &TargetId, path: &str, to: &Path) -> Result<()> {
    let step = || Budget::new(STEP_PATIENCE);
    let unread = || {
        ErrorKind::Failed.error(format!("the browser saved it as {path}, but cannot read it there"))
    };
    let attached = link.call(None, &AttachToTarget { target_id, flatten: true }, &step())?;
    let session = Some(&attached.session_id);
    let expression = "Object.assign(document.createElement('input'), { type: 'file' })";
    let input = link
        .call(session, &EvaluateInPage { expression }, &step())?
        .result
        .object_id
        .ok_or_else(unread)?;
    link.call(session, &SetFilesOfObject { files: [path], object_id: &input }, &step())?;
    let unwritten = |cause| store::file_error("write", to, &cause);
    let mut file = files::private_options().write(true).create(true).open(to).map_err(unwritten)?;
    for start in (0..).step_by(CHUNK_BYTES as usize) {
        let (start, end) = (raw(&start), raw(&(start + CHUNK_BYTES)));
        let call = CallFunctionOn {
            function_declaration: READ_CHUNK,
            object_id: &input,
            arguments: &[Argument::Value(&start), Argument::Value(&end)],
            await_promise: true,
            object_group: "",
            returns: Returns::JSON,
        };
        let chunk = link.call(session, &call, &step())?.result.value;
        let chunk: String =
            chunk.and_then(|json| serde_json::from_str(json.get()).ok()).ok_or_else(unread)?;
        if chunk.is_empty() {
            break;
        }
        file.write_all(&from_base64(&chunk)?).map_err(unwritten)?;
    }
    Ok(())
}

/// Builds the files in our world of the document, for `giveFiles` or `dropFiles` to hand on.
pub fn send_files(page: &mut Page, document: DocumentId, paths: &[String]) -> Attempt<()> {
    let bytes: u64 = paths.iter().filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum();
    if bytes > LARGEST_UPLOAD_MB << 20 {
        refuse!("a browser that we did not start takes uploads of at most {LARGEST_UPLOAD_MB} MB.");
    }
    for (index, path) in paths.iter().map(Path::new).enumerate() {
        let unread = |cause| store::file_error("read", path, &cause);
        let mut file = File::open(path).map_err(unread)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        page.js::<()>(document, "beginFile", (index, &name, media_type(&name)))?;
        let mut chunk = Vec::new();
        while (&mut file).take(CHUNK_BYTES).read_to_end(&mut chunk).map_err(unread)? > 0 {
            page.js::<()>(document, "extendFile", [data_encoding::BASE64.encode(&chunk)])?;
            chunk.clear();
        }
    }
    Ok(())
}

/// What Chrome would give a file of this name. Pages check it.
fn media_type(name: &str) -> String {
    const OFFICE: &str = "application/vnd.openxmlformats-officedocument";
    let extension = name.rsplit_once('.').unwrap_or_default().1.to_lowercase();
    match extension.as_str() {
        "png" | "jpeg" | "gif" | "webp" | "avif" | "bmp" | "tiff" | "heic" => {
            format!("image/{extension}")
        }
        "mp4" | "webm" | "mpeg" => format!("video/{extension}"),
        "wav" | "ogg" | "flac" | "aac" => format!("audio/{extension}"),
        "html" | "css" | "csv" | "xml" => format!("text/{extension}"),
        "pdf" | "json" | "zip" | "rtf" => format!("application/{extension}"),
        "docx" => format!("{OFFICE}.wordprocessingml.document"),
        "xlsx" => format!("{OFFICE}.spreadsheetml.sheet"),
        "pptx" => format!("{OFFICE}.presentationml.presentation"),
        other => String::from(match other {
            "jpg" => "image/jpeg",
            "svg" => "image/svg+xml",
            "tif" => "image/tiff",
            "mov" => "video/quicktime",
            "mp3" => "audio/mpeg",
            "m4a" => "audio/x-m4a",
            "txt" => "text/plain",
            "md" => "text/markdown",
            "htm" => "text/html",
            "js" => "text/javascript",
            "gz" => "application/gzip",
            "doc" => "application/msword",
            "xls" => "application/vnd.ms-excel",
            "ppt" => "application/vnd.ms-powerpoint",
            _ => "",
        }),
    }
}
