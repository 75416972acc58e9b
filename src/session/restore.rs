//! Carrying a session from one worker to the next: remembering its page, loading that again, and
//! saying what came back.

use super::request::Request;
use super::settings::{self, SavedSettings};
use crate::base::{Origin, Result};
use crate::store::{Place, Site};

/// What a session has still to get back from an earlier worker. Its page is loaded only when it is
/// needed, so that a call which goes elsewhere neither waits for it nor requests it again.
#[derive(Default)]
pub struct Restoration {
    /// An earlier worker served the session, and no answer has said so yet.
    is_unreported: bool,
    page: EarlierPage,
    /// The tab that a dropped connection may have left open in a borrowed browser.
    tab: Option<String>,
    has_cookies: bool,
    /// Until a request has got far enough to restore them.
    waiting_settings: SavedSettings,
    /// Each setting's name, and whether it came back.
    settings: Vec<(&'static str, bool)>,
}

#[derive(Default)]
enum EarlierPage {
    /// There was none, or the call went elsewhere.
    #[default]
    Unwanted,
    NotYetLoaded(String),
    /// Loading it might repeat what led to it.
    OneTime(String),
    Loaded(String),
    StillOpen,
    Failed(String),
}

impl Restoration {
    /// `place` is `None` for a new session.
    pub fn new(place: Option<&Place>, has_cookies: bool) -> Self {
        let Some(place) = place else { return Self::default() };
        let page = if let Some(url) = &place.one_time_url {
            EarlierPage::OneTime(url.clone())
        } else if place.url.is_empty() {
            EarlierPage::Unwanted
        } else {
            EarlierPage::NotYetLoaded(place.url.clone())
        };
        Self {
            is_unreported: true,
            page,
            tab: place.tab.clone(),
            has_cookies,
            waiting_settings: place.settings.clone(),
            settings: Vec::new(),
        }
    }

    fn notice(&self) -> String {
        let is_still_open = matches!(self.page, EarlierPage::StillOpen);
        let mut restored = Vec::new();
        let mut lost = Vec::new();
        if is_still_open {
            restored.push("the session's tab, as it was".to_owned());
        } else if self.has_cookies {
            restored.push("cookies".to_owned());
        } else {
            lost.push("cookies".to_owned());
        }
        match &self.page {
            EarlierPage::Loaded(url) => restored.push(format!("{url}, loaded afresh")),
            EarlierPage::NotYetLoaded(url) | EarlierPage::Failed(url) => {
                lost.push(format!("the page {url}"));
            }
            EarlierPage::OneTime(_) | EarlierPage::StillOpen | EarlierPage::Unwanted => {}
        }
        for (name, is_back) in &self.settings {
            if *is_back { &mut restored } else { &mut lost }.push((*name).to_owned());
        }
        let (cause, always_lost) = if is_still_open {
            (
                "The connection to the browser had ended and was made again.",
                "variables and refs; `tabs` lists any other tab that it had",
            )
        } else {
            (
                "This session had closed and was started again.",
                "variables, refs, other tabs and unsent input",
            )
        };
        lost.push(always_lost.to_owned());
        let mut notice = String::from(cause);
        if !restored.is_empty() {
            notice += &format!(" Restored: {}.", restored.join("; "));
        }
        notice += &format!(" Lost: {}.", lost.join(", "));
        if let EarlierPage::OneTime(url) = &self.page {
            notice += &format!(
                " The session was at {url}, which was not loaded: a form or a guarded click led \
                 there, and that is never sent twice. Go on with goto()."
            );
        }
        notice
    }
}

/// Call first in each request, so that the settings hold before any page is loaded, and no second
/// tab is opened beside the one that is left.
pub fn find_left_tab(request: &mut Request) -> Result<()> {
    let waiting = std::mem::take(&mut request.session.restoration.waiting_settings);
    request.session.restoration.settings = settings::restore_all(request, waiting);
    if let EarlierPage::OneTime(url) = &request.session.restoration.page {
        request.session.tabs.note_skipped_page(url);
    }
    if let Some(tab) = request.session.restoration.tab.take()
        && request.page().find_tab_again(&tab)?
    {
        request.session.restoration.page = EarlierPage::StillOpen;
    }
    Ok(())
}

/// Call before anything that looks at the current tab. Loading is always a GET.
pub fn reopen_page(request: &mut Request) -> Result<()> {
    let EarlierPage::NotYetLoaded(url) = &request.session.restoration.page else { return Ok(()) };
    let url = url.clone();
    let Err(error) = request.page().goto(&url) else {
        request.session.restoration.page = EarlierPage::Loaded(url);
        return Ok(());
    };
    request.session.restoration.page = EarlierPage::Failed(url);
    if error.kind.ends_request() {
        return Err(error);
    }
    request.notice(error.to_string());
    Ok(())
}

/// Call before sending the current tab elsewhere.
pub fn skip_reopening(request: &mut Request) {
    let restoration = &mut request.session.restoration;
    if matches!(restoration.page, EarlierPage::NotYetLoaded(_)) {
        restoration.page = EarlierPage::Unwanted;
    }
}

/// Makes a restored session's first answer say what came back and what was lost.
pub fn report(request: &mut Request) {
    // The request failed before it began, and the page must not be loaded without its settings.
    if !request.session.restoration.waiting_settings.is_empty() {
        return;
    }
    // The request's own work is over, so running out of time here fails nothing: the notice says
    // what is lost.
    let _ = reopen_page(request);
    let restoration = std::mem::take(&mut request.session.restoration);
    if restoration.is_unreported {
        request.outcome.restored.push(restoration.notice());
    }
}

/// With no `url`, the tab could not be asked, and the address that was remembered stands.
pub fn remember_place(request: &mut Request, url: Option<&str>) {
    let can_reopen = |url: &str| {
        let holds_secret = request.worker.redacted(url) != url;
        (Origin::of(url).is_some() || url.starts_with("file:")) && !holds_secret
    };
    let is_one_time = url.is_some_and(|url| is_one_time(request, url));
    let are_waiting = !request.session.restoration.waiting_settings.is_empty();
    let settings = (!are_waiting).then(|| settings::save_all(request));
    let profile = &request.worker.profile;
    let session = &request.session;
    let saved = profile.home().edit_session_memory(&request.run.session, |memory| {
        memory.profile = Some(profile.name().clone());
        memory.highest_ref = memory.highest_ref.max(session.tabs.highest_ref());
        let place = memory.places.entry(profile.name().clone()).or_default();
        place.isolated = session.isolated;
        place.tab = session.tabs.tab_to_find_again();
        if let Some(settings) = &settings {
            place.settings.clone_from(settings);
        }
        if let Some(url) = url {
            place.url.clear();
            place.one_time_url = None;
            match (can_reopen(url), is_one_time) {
                (true, true) => place.one_time_url = Some(url.into()),
                (true, false) => place.url = url.into(),
                (false, _) => {}
            }
        }
    });
    if let Err(error) = saved {
        request.notice(format!("The session's profile and page will not be remembered. {error}"));
    }
}

/// A site's check and home pages are safe to load, whatever led to them. A sign-in often does.
fn is_one_time(request: &Request, url: &str) -> bool {
    let is_sites_own = |site: &Site| site.check_url == url || site.home_url() == url;
    request.session.tabs.is_one_time(url)
        && !request.account().is_ok_and(|account| account.sites.iter().any(is_sites_own))
}
