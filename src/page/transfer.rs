//! Files to and from a borrowed browser, which may not share our disk. They travel as bytes.

use super::fault::Attempt;
use super::image::from_base64;
use super::world::raw;
use super::{Page, Tabs};
use crate::base::{Budget, ErrorKind, Result};
use crate::cdp::browser::{DownloadProgress, SetDownloadBehavior};
use crate::cdp::dom::SetFilesOfObject;
use crate::cdp::runtime::{Argument, CallFunctionOn, EvaluateInPage, Returns};
use crate::cdp::target::{AttachToTarget, CloseTarget, CreateHiddenTarget};
use crate::cdp::{Link, TargetId};
use crate::snapshot::DocumentId;
use crate::store::{self, ProviderKind};
use crate::sys::files;
use crate::{bail, refuse};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const CHUNK_BYTES: u64 = 3 << 19;
/// The page holds all of an upload in memory.
const LARGEST_UPLOAD_MB: u64 = 512;
const STEP_PATIENCE: Duration = Duration::from_secs(60);

const READ_CHUNK: &str = include_str!("js/chunk.js");

/// A download that the browser has finished, on its way into our folder.
pub(super) struct Arrival {
    guid: String,
    done: Receiver<Result<()>>,
}

impl Tabs {
    /// Where a borrowed browser saves the downloads of a cookie jar of ours. The browser makes the
    /// folder.
    fn far_folder(&self) -> PathBuf {
        format!("/tmp/novi-browser-{}", self.channel).into()
    }

    pub(super) fn direct_downloads(&self) {
        let folder =
            if self.is_borrowed() { self.far_folder() } else { self.options.downloads.clone() };
        let downloads = SetDownloadBehavior {
            // The owner's own downloads must go on landing where they always do.
            behavior: if self.is_borrowed() && self.options.context.is_none() {
                "default"
            } else {
                "allowAndName"
            },
            browser_context_id: self.options.context.as_ref(),
            download_path: &folder.to_string_lossy(),
            events_enabled: true,
        };
        self.link.notify(None, &downloads);
    }

    /// Brings a finished download to `to`, while the session goes on.
    pub(super) fn collect(&mut self, progress: &DownloadProgress, to: PathBuf) {
        if self.arrivals.iter().any(|arrival| arrival.guid == progress.guid) {
            return;
        }
        let own = self.far_folder().join(to.file_name().unwrap_or_default());
        let (reported, provider) = (progress.file_path.clone(), self.options.provider);
        let (link, waker, (sender, done)) =
            (self.link.connection().link(), self.link.waker(), mpsc::channel());
        let bring = move || {
            to.parent().map_or(Ok(()), store::create_dir)?;
            match reported {
                _ if own.is_file() => {
                    move_file(&own, &to).map(|()| _ = own.parent().map(fs::remove_dir))
                }
                // Only the extension is known to be on this machine. To any other, a path here
                // means nothing.
                Some(path) if provider == ProviderKind::Extension => {
                    move_file(Path::new(&path), &to)
                }
                Some(path) => {
                    read_through(link, &path, &to).inspect_err(|_| _ = fs::remove_file(&to))
                }
                None => bail!(Failed, "the browser does not say where it saved it"),
            }
        };
        // A thread that cannot start drops the sender, which reads as a failure.
        let _ = std::thread::Builder::new().name("download".into()).spawn(move || {
            let _ = sender.send(bring());
            waker.wake();
        });
        self.arrivals.push(Arrival { guid: progress.guid.clone(), done });
    }

    pub(super) fn land_arrivals(&mut self) {
        for arrival in std::mem::take(&mut self.arrivals) {
            match arrival.done.try_recv() {
                Err(mpsc::TryRecvError::Empty) => self.arrivals.push(arrival),
                Err(_) => self.download_ended(&arrival.guid, Err("it could not be fetched".into())),
                Ok(brought) => {
                    let why =
                        |error: crate::base::Error| error.message.trim_end_matches('.').to_owned();
                    self.download_ended(&arrival.guid, brought.map_err(why));
                }
            }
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
fn read_through(mut link: Link, path: &str, to: &Path) -> Result<()> {
    let page = CreateHiddenTarget { url: super::frame::BLANK, hidden: true, background: true };
    let target_id = link.call(None, &page, &Budget::new(STEP_PATIENCE))?.target_id;
    let read = read_in(&mut link, &target_id, path, to);
    link.notify(None, &CloseTarget { target_id: &target_id });
    read
}

fn read_in(link: &mut Link, target_id: &TargetId, path: &str, to: &Path) -> Result<()> {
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

impl Page<'_> {
    /// Builds the files in our world of the document, for `giveFiles` or `dropFiles` to hand on.
    pub(super) fn send_files(&mut self, document: DocumentId, paths: &[String]) -> Attempt<()> {
        let bytes: u64 = paths.iter().filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum();
        if bytes > LARGEST_UPLOAD_MB << 20 {
            refuse!(
                "a browser that we did not start takes uploads of at most \
                 {LARGEST_UPLOAD_MB} MB."
            );
        }
        for (index, path) in paths.iter().map(Path::new).enumerate() {
            let unread = |cause| store::file_error("read", path, &cause);
            let mut file = File::open(path).map_err(unread)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            self.js::<()>(document, "beginFile", (index, &name, media_type(&name)))?;
            let mut chunk = Vec::new();
            while (&mut file).take(CHUNK_BYTES).read_to_end(&mut chunk).map_err(unread)? > 0 {
                self.js::<()>(document, "extendFile", [data_encoding::BASE64.encode(&chunk)])?;
                chunk.clear();
            }
        }
        Ok(())
    }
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
