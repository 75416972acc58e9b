//! Files that come from a page: downloads, and the page itself as a PDF.

use super::action::after_input;
use super::locate::Pick;
use super::{Click, Page, Tabs, Target};
use crate::bail;
use crate::base::{ErrorKind, Result, after};
use crate::cdp::SessionId;
use crate::cdp::browser::{DownloadProgress, DownloadState, DownloadWillBegin};
use crate::cdp::network::{CloseStream, LoadOptions, LoadResource, ReadStream, StreamHandle};
use crate::cdp::page::{FrameId, PrintToPdf};
use crate::snapshot::DocumentId;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const MOST_REMEMBERED: usize = 100;

pub(super) struct Download {
    pub guid: String,
    pub frame: FrameId,
    pub name: String,
    /// It began while the present action was followed.
    pub caused: bool,
    /// Where it landed, or why it did not.
    pub saved: Option<Result<PathBuf, String>>,
}

/// A page's name for a file, made safe on any system: one plain component that is not hidden.
fn safe_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain = crate::snapshot::clean(last).replace(['<', '>', ':', '"', '|', '?', '*'], "_");
    let plain = plain.trim_matches(['.', ' ']).trim_start_matches('-');
    let (stem, extension) = plain
        .rsplit_once('.')
        .filter(|(_, extension)| extension.len() <= 10)
        .unwrap_or((plain, ""));
    let stem = if stem.is_empty() { "download" } else { &stem[..stem.floor_char_boundary(150)] };
    let base = stem.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let reserved = matches!(
        base.trim_end_matches(|c: char| c.is_ascii_digit()),
        "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT"
    );
    format!(
        "{}{stem}{}{extension}",
        if reserved { "_" } else { "" },
        if extension.is_empty() { "" } else { "." }
    )
}

/// Creates `name` in `folder`, numbered if that name is taken.
fn create_unique(folder: &Path, name: &str) -> io::Result<(PathBuf, File)> {
    crate::sys::files::create_private_dir(folder)?;
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    for number in 1.. {
        let path = folder.join(if number == 1 {
            name.into()
        } else {
            format!("{stem}-{number}{extension}")
        });
        match crate::sys::files::private_options().write(true).create_new(true).open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (path, file)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

fn file_error(path: &Path, cause: &io::Error) -> crate::base::Error {
    ErrorKind::File.error(format!("Cannot write {}: {cause}.", path.display()))
}

impl Tabs {
    pub(super) fn download_began(&mut self, began: DownloadWillBegin) {
        if self.refuses_download(&began) {
            return;
        }
        // Every session hears of every download. A tab that opened only for one may be gone
        // already.
        let passing = [&self.last_closed, &self.late_popups.announced];
        if self.frames.contains_key(&began.frame_id)
            || passing.into_iter().flatten().any(|it| *it == began.frame_id)
        {
            if self.downloads.len() >= MOST_REMEMBERED {
                self.downloads.retain(|download| download.saved.is_none());
            }
            let (name, caused) = (safe_name(&began.suggested_filename), self.following.is_some());
            self.downloads.push(Download {
                guid: began.guid,
                frame: began.frame_id,
                name,
                caused,
                saved: None,
            });
        }
    }

    pub(super) fn download_progressed(&mut self, progress: &DownloadProgress) {
        self.discard_if_refused(progress);
        let is_ours = self
            .downloads
            .iter()
            .any(|download| download.guid == progress.guid && download.saved.is_none());
        match progress.state {
            _ if !is_ours => {}
            DownloadState::InProgress => {}
            DownloadState::Canceled => {
                self.download_ended(&progress.guid, Err("it was cut off or cancelled".into()))
            }
            DownloadState::Completed if self.is_borrowed() => {
                self.collect(progress, self.options.downloads.join(safe_name(&progress.guid)));
            }
            DownloadState::Completed => self.download_ended(&progress.guid, Ok(())),
        }
    }

    /// One that went well lies in our folder, under its id.
    pub(super) fn download_ended(&mut self, guid: &str, outcome: Result<(), String>) {
        let Some(download) = self.downloads.iter_mut().find(|download| download.guid == guid)
        else {
            return;
        };
        let folder = &self.options.downloads;
        let rename = || {
            let (path, _) = create_unique(folder, &download.name)?;
            fs::rename(folder.join(safe_name(guid)), &path).map(|()| path)
        };
        let saved = outcome.and_then(|()| rename().map_err(|cause| cause.to_string()));
        let notice = match download.saved.insert(saved) {
            Ok(path) => downloaded(path),
            Err(why) => format!("The download of {} failed: {why}.", download.name),
        };
        self.notice(notice);
    }
}

fn downloaded(path: &Path) -> String {
    format!(
        "Downloaded {} ({} bytes)",
        path.display(),
        fs::metadata(path).map_or(0, |metadata| metadata.len())
    )
}

impl Page<'_> {
    /// Saves what the target shows or links to, or else clicks it and waits for the download that
    /// follows.
    pub fn download(&mut self, target: &Target) -> Result<PathBuf> {
        let (document, source) = self.with_target(target, Pick::Only, |page, key| {
            Ok((key.document, page.js::<Option<String>>(key.document, "sourceOf", [key.node])?))
        })?;
        match source {
            Some(url) => self.save_address(document, &url),
            None => {
                self.click(target, &Click::default())?;
                self.finished_download(&format!("{target} was clicked"))
            }
        }
    }

    /// Saves an address, absolute or relative to the page, with the page's cookies.
    pub fn download_url(&mut self, address: &str) -> Result<PathBuf> {
        let top = self.top_document()?;
        let Some(url) = self.js::<Option<String>>(top, "absoluteAddress", [address])? else {
            bail!(Usage, "{address:?} is not an address. Give a whole one, or a ref.");
        };
        self.save_address(top, &url)
    }

    fn save_address(&mut self, document: DocumentId, url: &str) -> Result<PathBuf> {
        if url.starts_with("blob:") || url.starts_with("data:") {
            if self.tabs.is_through_extension() {
                return self.read_address(document, url);
            }
            self.act(None, |page| page.js::<()>(document, "saveAddress", [url]))?;
            return self.finished_download("The page was asked for the file");
        }
        if crate::base::Origin::of(url).is_none() {
            bail!(Usage, "Only http, https, blob and data addresses can be downloaded.");
        }
        self.allow_address(url)?;
        let world = self.world(document)?;
        let (session, frame) = (world.session.clone(), world.frame.clone());
        let options = LoadOptions { disable_cache: false, include_credentials: true };
        self.tabs.touched = true;
        let resource = self
            .call_browser(Some(&session), &LoadResource { frame_id: &frame, url, options })?
            .resource;
        let Some(stream) = resource.stream.filter(|_| resource.success) else {
            let why = resource
                .http_status_code
                .filter(|status| *status >= 400)
                .map(|status| format!("HTTP {status}"))
                .or(resource.net_error_name);
            bail!(
                Failed,
                "Could not download {}: {}.",
                super::events::brief_url(url),
                why.unwrap_or_default()
            );
        };
        let disposition = resource
            .headers
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case("content-disposition"));
        let name = safe_name(&name_for(url, disposition.map_or("", |(_, value)| value)));
        let folder = self.tabs.options.downloads.clone();
        let (path, mut file) =
            create_unique(&folder, &name).map_err(|cause| file_error(&folder, &cause))?;
        self.copy_stream(&session, &stream, &mut file, &path)
            .inspect_err(|_| _ = fs::remove_file(&path))?;
        self.tabs.notice(downloaded(&path));
        Ok(path)
    }

    /// An everyday Chrome holds back repeated downloads that no click asked for, so the bytes come
    /// from the page.
    fn read_address(&mut self, document: DocumentId, url: &str) -> Result<PathBuf> {
        let mut bytes = Vec::new();
        let media_type = loop {
            let range = (url, bytes.len(), bytes.len() + (1 << 20));
            let (chunk, media_type): (String, String) = self.js(document, "readAddress", range)?;
            if chunk.is_empty() {
                break media_type;
            }
            bytes.extend(super::image::from_base64(&chunk)?);
        };
        let extension =
            media_type.split(['/', ';', '+']).nth(1).unwrap_or("bin").replace("plain", "txt");
        let (folder, name) =
            (self.tabs.options.downloads.clone(), safe_name(&format!("download.{extension}")));
        let (path, mut file) =
            create_unique(&folder, &name).map_err(|cause| file_error(&folder, &cause))?;
        file.write_all(&bytes).map_err(|cause| file_error(&path, &cause))?;
        self.tabs.notice(downloaded(&path));
        Ok(path)
    }

    /// Waits for the download that the last action started, for as long as the request allows.
    fn finished_download(&mut self, done: &str) -> Result<PathBuf> {
        let earlier = self.tabs.downloads.iter().filter(|download| !download.caused);
        let earlier: Vec<_> = earlier.map(|download| download.guid.clone()).collect();
        let started = |tabs: &Tabs| {
            tabs.downloads.iter().find(|it| !earlier.contains(&it.guid)).map(|it| it.guid.clone())
        };
        self.wait_until(after(self.tabs.options.settle_timeout), |tabs| started(tabs).is_some())
            .map_err(after_input)?;
        let Some(guid) = started(self.tabs) else {
            bail!(Failed, "{done}, but no download began.")
        };
        let saved = |tabs: &Tabs| {
            tabs.downloads.iter().find(|download| download.guid == guid)?.saved.clone()
        };
        self.wait_until(self.budget.deadline(), |tabs| saved(tabs).is_some())
            .map_err(after_input)?;
        saved(self.tabs)
            .unwrap_or(Err("it did not finish".into()))
            .map_err(|why| ErrorKind::Failed.error(format!("The download failed: {why}.")))
    }

    fn copy_stream(
        &mut self,
        session: &SessionId,
        handle: &StreamHandle,
        sink: &mut impl Write,
        path: &Path,
    ) -> Result<()> {
        let mut copy = || loop {
            let chunk = self.call_browser(Some(session), &ReadStream { handle, size: 1 << 20 })?;
            let bytes = if chunk.base64_encoded {
                super::image::from_base64(&chunk.data)?
            } else {
                chunk.data.into_bytes()
            };
            sink.write_all(&bytes).map_err(|cause| file_error(path, &cause))?;
            if chunk.eof {
                return Ok(());
            }
        };
        let copied = copy();
        self.tabs.link.notify(Some(session), &CloseStream { handle });
        copied
    }

    /// The page as it would be printed.
    pub fn pdf(&mut self) -> Result<Vec<u8>> {
        self.top_document()?;
        // Nothing can be painted over in a PDF.
        self.refuse_near_secrets()?;
        let session = self.input_session()?;
        let stream = self
            .call(
                &session,
                &PrintToPdf { print_background: true, transfer_mode: "ReturnAsStream" },
            )?
            .stream;
        let mut bytes = Vec::new();
        self.copy_stream(&session, &stream, &mut bytes, Path::new("the PDF")).map(|()| bytes)
    }
}

/// The name in a `Content-Disposition` header, or else the last part of the address.
fn name_for(url: &str, disposition: &str) -> String {
    let parameter =
        |name: &str| disposition.split(';').find_map(|part| part.trim().strip_prefix(name));
    if let (None, Some(plain)) = (parameter("filename*="), parameter("filename=")) {
        return plain.trim_matches('"').into();
    }
    let encoded = parameter("filename*=").and_then(|value| value.rsplit('\'').next());
    let encoded =
        encoded.or_else(|| url.split(['?', '#']).next()?.rsplit('/').next()).unwrap_or_default();
    String::from_utf8_lossy(&crate::base::text::percent_decode(encoded)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_inside_the_folder() {
        for (given, safe) in [
            ("../../etc/passwd", "passwd"),
            ("..\\a:b?.txt", "a_b_.txt"),
            (".bashrc", "bashrc"),
            ("..", "download"),
            ("-rf\n.sh", "rf .sh"),
            ("con.txt", "_con.txt"),
            ("보고서.tar.gz", "보고서.tar.gz"),
        ] {
            assert_eq!(safe_name(given), safe);
        }
        assert!(safe_name(&"가".repeat(300)).len() < 255);
    }

    #[test]
    fn a_name_comes_from_the_header_or_the_address() {
        assert_eq!(name_for("https://a.test/x/My%20file.csv?y=1", ""), "My file.csv");
        assert_eq!(name_for("https://a.test/x", "attachment; filename=\"r.csv\""), "r.csv");
        assert_eq!(
            name_for("https://a.test/x", "attachment; filename=r; filename*=UTF-8''%EA%B0%80.csv"),
            "가.csv"
        );
    }
}
