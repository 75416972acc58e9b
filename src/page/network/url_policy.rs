//! Which hosts and files a tab may show. An agent's own navigations are checked before they start.
//! Redirects, links, popups and what a `file:` page embeds come here through the interceptor.

use super::interceptor::{self, DOCUMENT_REQUESTS, FILE_REQUESTS};
use crate::base::{Error, Origin, Result};
use crate::cdp::fetch::RequestPattern;
use crate::cdp::page::Navigate;
use crate::cdp::{SessionId, TargetId};
use crate::page::guard::permit;
use crate::page::notices::brief_url;
use crate::page::targets::frame::BLANK;
use crate::page::targets::lifecycle;
use crate::page::{Page, Tabs};
use crate::refuse;
use crate::store::{Checked, FileAccess};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct UrlPolicy {
    /// `None` allows any host.
    hosts: Option<Vec<String>>,
    files: Option<FileAccess>,
    /// The file that a person last agreed to have shown.
    approved_file: Option<PathBuf>,
    /// Only a `file:` page can ask for a file, so none is watched for until there has been one.
    has_shown_file: bool,
    /// Why the navigation that we asked for was blocked.
    blocked_navigation: Option<Error>,
}

impl UrlPolicy {
    pub fn set(&mut self, hosts: Option<Vec<String>>, files: FileAccess) {
        self.hosts = hosts;
        self.files = Some(files);
    }

    /// `None` allows any host.
    pub fn hosts(&self) -> Option<&[String]> {
        self.hosts.as_deref()
    }

    /// A file that takes no person's yes.
    pub fn free_file(&self, name: &str) -> Result<PathBuf> {
        let file = self.check_file(Path::new(name))?;
        if file.needs_yes {
            refuse!("{name} is not in a free folder. Read it before you set the route.");
        }
        Ok(file.path)
    }

    /// The requests that have to be paused for [`UrlPolicy::check_request`].
    pub fn patterns(&self) -> Vec<RequestPattern> {
        let mut patterns = Vec::new();
        if self.hosts.is_some() {
            patterns.push(DOCUMENT_REQUESTS);
        }
        if self.has_shown_file {
            patterns.push(FILE_REQUESTS);
        }
        patterns
    }

    pub fn take_blocked_navigation(&mut self) -> Option<Error> {
        self.blocked_navigation.take()
    }

    /// For what the page itself asks for, where no person can be asked.
    pub fn check_request(&self, url: &str, is_top: bool) -> Result<()> {
        let Some(path) = path_in(url)? else {
            return if is_top { check_host(self.hosts.as_deref(), url) } else { Ok(()) };
        };
        let file = self.check_file(&path)?;
        if file.needs_yes && self.approved_file.as_ref() != Some(&file.target) {
            refuse!("{} is not in a free folder. goto() it, which asks a person.", brief_url(url));
        }
        Ok(())
    }

    pub fn check_download(&self, url: &str) -> Result<()> {
        if self.has_shown_file { self.check_request(url, false) } else { Ok(()) }
    }

    /// For a tab that was not watched while it loaded: a `file:` page may have embedded any file by
    /// now.
    pub fn check_takeover(&self, url: &str) -> Result<()> {
        if has_scheme(url, "file") {
            refuse!(
                "a tab that shows a file cannot be taken. goto({:?}) shows it here.",
                brief_url(url)
            );
        }
        check_host(self.hosts.as_deref(), url)
    }

    fn check_file(&self, path: &Path) -> Result<Checked> {
        let Some(files) = &self.files else { refuse!("no file is open to this session.") };
        files.check(path)
    }
}

fn watch_files(tabs: &mut Tabs) {
    tabs.url_policy.has_shown_file = true;
    interceptor::refresh(tabs);
}

/// A page can load with no request: from a service worker, a prefetch or the back-forward cache.
pub fn check_committed(tabs: &mut Tabs, session: &SessionId, url: &str) {
    if has_scheme(url, "file") {
        watch_files(tabs);
    }
    if let Err(refusal) = tabs.url_policy.check_request(url, true) {
        tabs.link.notify(Some(session), &Navigate { url: BLANK });
        let is_current_page = tabs.targets.tab_id_of(session) == tabs.targets.current_id();
        report_blocked(tabs, refusal, is_current_page);
    }
}

/// A popup whose first page is blocked is closed.
pub fn on_blocked(tabs: &mut Tabs, tab: &TargetId, is_top: bool, refusal: Error) {
    if is_top && tabs.targets.opening_popups().any(|popup| popup.id == *tab) {
        lifecycle::close(tabs, tab);
    }
    let is_current_page = is_top && tabs.targets.is_current(tab);
    report_blocked(tabs, refusal, is_current_page);
}

/// For the navigation that we asked for, and then stopped ourselves.
pub fn fail_navigation(tabs: &mut Tabs, error: Error) {
    tabs.url_policy.blocked_navigation = Some(error);
}

/// A navigation that we asked for fails with the refusal. Anything else gets a notice.
fn report_blocked(tabs: &mut Tabs, refusal: Error, is_current_page: bool) {
    if is_current_page && tabs.activity.is_leaving() {
        fail_navigation(tabs, refusal);
    } else {
        tabs.notice(blocked_notice(&refusal));
    }
}

/// A path that an agent named, from the caller's folder, once the `files` policy allows it.
/// `verb` says what for.
pub fn file(page: &mut Page, verb: &str, name: &str) -> Result<PathBuf> {
    allow_file(page, verb, Path::new(name)).map(|file| file.path)
}

fn allow_file(page: &mut Page, verb: &str, path: &Path) -> Result<Checked> {
    let file = page.tabs.url_policy.check_file(path)?;
    if file.needs_yes {
        permit::wait_for_yes(page, &format!("{verb} the file {:?}", file.target))?;
        if page.tabs.url_policy.check_file(path)? != file {
            refuse!("{} now leads to another file than the approved one.", path.display());
        }
    }
    Ok(file)
}

pub fn allow_address(page: &mut Page, url: &str) -> Result<()> {
    if let Some(path) = path_in(url)? {
        let file = allow_file(page, "show", &path)?;
        page.tabs.url_policy.approved_file = file.needs_yes.then_some(file.target);
        watch_files(page.tabs);
        return Ok(());
    }
    check_host(page.tabs.url_policy.hosts.as_deref(), url)?;
    // The agent wrote that page, scripts and all.
    if has_scheme(url, "data") {
        permit::allow_javascript(page, url, &serde_json::Value::Null)
    } else {
        Ok(())
    }
}

/// `None` allows any host.
pub fn check_host(hosts: Option<&[String]>, url: &str) -> Result<()> {
    let Some(hosts) = hosts else { return Ok(()) };
    if url.starts_with("about:") {
        return Ok(());
    }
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

pub fn blocked_notice(refusal: &Error) -> String {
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
    match String::from_utf8(percent_encoding::percent_decode_str(local).collect()) {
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
