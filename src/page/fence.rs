//! Where a tab may go. An agent's own navigations are checked before they start; redirects, links,
//! popups and what a `file:` page embeds are held back by Chrome until they have been checked here.

use super::events::brief_url;
use super::frame::{BLANK, main_frame_of};
use super::{Page, Tabs};
use crate::base::{Error, Origin, Result};
use crate::cdp::browser::{DownloadProgress, DownloadState, DownloadWillBegin};
use crate::cdp::fetch::{self, ContinueRequest, FailRequest, RequestPattern, RequestPaused};
use crate::cdp::page::Navigate;
use crate::cdp::{SessionId, TargetId};
use crate::refuse;
use crate::store::{Checked, FileAccess};
use std::path::{Path, PathBuf};

pub(super) const DOCUMENTS: RequestPattern =
    RequestPattern { url_pattern: "*", resource_type: Some("Document") };

#[derive(Default)]
pub(super) struct Fence {
    /// `None` for any.
    hosts: Option<Vec<String>>,
    files: Option<FileAccess>,
    /// The file that a person last agreed to have shown.
    approved_file: Option<PathBuf>,
    /// Only a `file:` page can ask for a file, so none is watched for until there has been one.
    has_shown_file: bool,
    held_back: Vec<RequestPattern>,
    /// Downloads of files that are not open to the session.
    unwanted: Vec<String>,
    /// Why a tab's last navigation was stopped.
    pub stopped: Option<Error>,
}

impl Fence {
    fn check_file(&self, path: &Path) -> Result<Checked> {
        let Some(files) = &self.files else { refuse!("no file is open to this session.") };
        files.check(path)
    }

    /// For what the page asks for, where nobody can be asked.
    fn check_unasked(&self, url: &str, is_top: bool) -> Result<()> {
        let Some(path) = path_in(url)? else {
            return if is_top { check_host(self.hosts.as_deref(), url) } else { Ok(()) };
        };
        let file = self.check_file(&path)?;
        if file.needs_yes && self.approved_file.as_ref() != Some(&file.target) {
            refuse!("{} is not in a free folder. goto() it, which asks a person.", brief_url(url));
        }
        Ok(())
    }
}

/// `None` allows any host.
pub(super) fn check_host(hosts: Option<&[String]>, url: &str) -> Result<()> {
    let Some(hosts) = hosts.filter(|_| !url.starts_with("about:")) else { return Ok(()) };
    let origin = Origin::of(url.strip_prefix("blob:").unwrap_or(url));
    if origin.is_some_and(|origin| hosts.iter().any(|host| is_within(origin.host(), host))) {
        return Ok(());
    }
    let listed = if hosts.is_empty() {
        "none here; name a profile with that site".into()
    } else {
        hosts.join(", ")
    };
    refuse!("{} is outside the policy's domains ({listed}), so it was not opened.", brief_url(url))
}

pub(super) fn blocked(refusal: &Error) -> String {
    format!("Blocked by the policy: {}", refusal.reason())
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

fn has_scheme(url: &str, scheme: &str) -> bool {
    url.split_once(':').is_some_and(|(own, _)| own.eq_ignore_ascii_case(scheme))
}

/// `None` unless it is a `file:` URL.
fn path_in(url: &str) -> Result<Option<PathBuf>> {
    if !has_scheme(url, "file") {
        return Ok(None);
    }
    let address = url["file:".len()..].split(['?', '#']).next().unwrap_or_default();
    let local =
        address.strip_prefix("//localhost").or(address.strip_prefix("//")).unwrap_or(address);
    let (mut bytes, mut rest) = (Vec::new(), local.as_bytes());
    while let [first, after @ ..] = rest {
        let digits = after.get(..2).filter(|_| *first == b'%');
        let escaped =
            digits.and_then(|digits| data_encoding::HEXLOWER_PERMISSIVE.decode(digits).ok());
        rest = &after[if escaped.is_some() { 2 } else { 0 }..];
        bytes.extend(escaped.unwrap_or(vec![*first]));
    }
    match String::from_utf8(bytes) {
        Ok(path) if path.starts_with('/') && !path.starts_with("//") => {
            // On Windows the drive follows the slash.
            Ok(Some(if Path::new(&path[1..]).is_absolute() {
                path[1..].into()
            } else {
                path.into()
            }))
        }
        _ => refuse!("{} is not a file of this machine. Write file:///PATH.", brief_url(url)),
    }
}

impl Tabs {
    /// Holds until it is set again, between requests too.
    pub fn set_fence(&mut self, hosts: Option<Vec<String>>, files: FileAccess) {
        (self.fence.hosts, self.fence.files) = (hosts, Some(files));
        self.update_interception();
    }

    /// With any domain allowed and no file shown, Chrome holds nothing back.
    fn update_interception(&mut self) {
        let files = RequestPattern { url_pattern: "file:*", resource_type: None };
        let wanted = [
            self.fence.hosts.is_some().then_some(DOCUMENTS),
            self.fence.has_shown_file.then_some(files),
        ];
        let wanted: Vec<_> = wanted.into_iter().flatten().collect();
        if std::mem::replace(&mut self.fence.held_back, wanted) == self.fence.held_back {
            return;
        }
        for session in self.sessions.keys() {
            if self.fence.held_back.is_empty() {
                self.link.notify(Some(session), &fetch::Disable {});
            }
            self.intercept(session);
        }
    }

    pub(super) fn intercept(&self, session: &SessionId) {
        if !self.fence.held_back.is_empty() {
            self.link.notify(Some(session), &fetch::Enable { patterns: &self.fence.held_back });
        }
    }

    fn watch_files(&mut self) {
        self.fence.has_shown_file = true;
        self.update_interception();
    }

    pub(super) fn request_paused(
        &mut self,
        tab: &TargetId,
        session: &SessionId,
        paused: &RequestPaused,
    ) {
        let request_id = &paused.request_id;
        let is_top =
            paused.resource_type == "Document" && paused.frame_id == Some(main_frame_of(tab));
        let Err(refusal) = self.fence.check_unasked(&paused.request.url, is_top) else {
            return self.link.notify(Some(session), &ContinueRequest { request_id });
        };
        // With any other reason an error page would replace the present one.
        self.link.notify(Some(session), &FailRequest { request_id, error_reason: "Aborted" });
        if is_top && self.tab(tab).is_some_and(|tab| tab.arriving.is_some()) {
            self.close(tab);
        }
        self.report_stopped(refusal, is_top && self.current.as_ref() == Some(tab));
    }

    /// A page can arrive with no request: from a service worker, a prefetch or the back-forward
    /// cache.
    pub(super) fn check_arrival(&mut self, session: &SessionId, url: &str) {
        if has_scheme(url, "file") {
            self.watch_files();
        }
        if let Err(refusal) = self.fence.check_unasked(url, true) {
            self.link.notify(Some(session), &Navigate { url: BLANK });
            self.report_stopped(refusal, self.sessions.get(session) == self.current.as_ref());
        }
    }

    /// Chrome copies a file that is downloaded without holding anything back, so the copy is
    /// removed instead.
    pub(super) fn refuses_download(&mut self, began: &DownloadWillBegin) -> bool {
        let checked =
            self.fence.has_shown_file.then(|| self.fence.check_unasked(&began.url, false));
        let Some(Err(refusal)) = checked else { return false };
        self.fence.unwanted.push(began.guid.clone());
        self.report_stopped(refusal, false);
        true
    }

    pub(super) fn discard_if_refused(&mut self, progress: &DownloadProgress) {
        let has_ended = |guid: &mut String| {
            *guid == progress.guid && progress.state != DownloadState::InProgress
        };
        for guid in self.fence.unwanted.extract_if(.., has_ended) {
            // A download that was cut off has left nothing.
            let _ = std::fs::remove_file(self.options.downloads.join(guid));
        }
    }

    /// For a tab that was not watched while it loaded: a `file:` page may have embedded any file by
    /// now.
    pub(super) fn check_taking(&self, url: &str) -> Result<()> {
        if has_scheme(url, "file") {
            refuse!(
                "a tab that shows a file cannot be taken. goto({:?}) shows it here.",
                brief_url(url)
            );
        }
        check_host(self.fence.hosts.as_deref(), url)
    }

    fn report_stopped(&mut self, refusal: Error, is_current_page: bool) {
        if is_current_page && self.is_leaving() {
            self.fence.stopped = Some(refusal);
        } else {
            self.notice(blocked(&refusal));
        }
    }
}

impl Page<'_> {
    /// A path that an agent named, from the caller's folder, once the `files` policy allows it.
    /// `verb` says what for.
    pub fn file(&mut self, verb: &str, name: &str) -> Result<PathBuf> {
        self.allow_file(verb, Path::new(name)).map(|file| file.path)
    }

    fn allow_file(&mut self, verb: &str, path: &Path) -> Result<Checked> {
        let file = self.tabs.fence.check_file(path)?;
        if file.needs_yes {
            self.wait_for_yes(&format!("{verb} the file {:?}", file.target))?;
            if self.tabs.fence.check_file(path)? != file {
                refuse!("{} now leads to another file than the approved one.", path.display());
            }
        }
        Ok(file)
    }

    pub(super) fn allow_address(&mut self, url: &str) -> Result<()> {
        if let Some(path) = path_in(url)? {
            let file = self.allow_file("show", &path)?;
            self.tabs.fence.approved_file = file.needs_yes.then_some(file.target);
            self.tabs.watch_files();
            return Ok(());
        }
        check_host(self.tabs.fence.hosts.as_deref(), url)?;
        // The agent wrote that page, scripts and all.
        if has_scheme(url, "data") {
            self.allow_javascript(url, &serde_json::Value::Null)
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_covers_its_subdomains_and_no_lookalike() {
        let check = |url| check_host(Some(&["shop.test".into()]), url);
        for url in [
            "https://shop.test/",
            "http://a.b.SHOP.test:81/x",
            "blob:https://shop.test/1",
            "about:blank",
        ] {
            assert_eq!(check(url), Ok(()), "{url}");
        }
        for url in [
            "https://myshop.test/",
            "https://shop.test.other.test/",
            "https://shop.test@other.test/",
            "data:,",
        ] {
            assert!(check(url).is_err(), "{url}");
        }
    }

    #[test]
    fn file_addresses_give_their_paths() {
        for url in ["file:///a%20b/%ED%95%9C%?q#f", "FILE://localhost/a b/한%", "file:/a b/한%25"]
        {
            assert_eq!(path_in(url), Ok(Some("/a b/한%".into())), "{url}");
        }
        for url in [
            "file://other/a",
            "file:a",
            "file:////other/a",
            "file:///%ff",
            "file://localhost.test/a",
        ] {
            assert!(path_in(url).is_err(), "{url}");
        }
    }
}
