//! Carrying a session from one worker to the next: where it was, and saying what came back.

use super::job::Job;
use crate::base::{Origin, Result};
use crate::store::Place;

/// A session that an earlier worker served. Its page is loaded only when it is needed, so that a
/// call which goes elsewhere neither waits for it nor requests it again.
pub(super) struct Reopening {
    page: PageFate,
    /// The tab that a dropped connection may have left open in a borrowed browser.
    tab: Option<String>,
    has_cookies: bool,
}

enum PageFate {
    Waiting(String),
    Loaded(String),
    /// Its tab was still open.
    Found,
    Failed(String),
    /// There was none, or the call went elsewhere.
    Unwanted,
}

impl Reopening {
    pub fn new(place: &Place, has_cookies: bool) -> Self {
        let page = if place.url.is_empty() {
            PageFate::Unwanted
        } else {
            PageFate::Waiting(place.url.clone())
        };
        Self { page, tab: place.tab.clone(), has_cookies }
    }

    fn notice(&self) -> String {
        if matches!(self.page, PageFate::Found) {
            return "The connection to the browser had ended and was made again. Restored: the \
                 session's tab, as it was. Lost: variables and refs; `tabs` lists any other tab \
                 that it had."
                .into();
        }
        let (mut back, mut lost) = (Vec::new(), Vec::new());
        if self.has_cookies { &mut back } else { &mut lost }.push("cookies".to_owned());
        match &self.page {
            PageFate::Loaded(url) => back.push(format!("{url}, loaded afresh")),
            PageFate::Waiting(url) | PageFate::Failed(url) => lost.push(format!("the page {url}")),
            PageFate::Found | PageFate::Unwanted => {}
        }
        lost.push("variables, refs, other tabs and unsent input".to_owned());
        let back = if back.is_empty() {
            String::new()
        } else {
            format!(" Restored: {}.", back.join("; "))
        };
        format!("This session had closed and was started again.{back} Lost: {}.", lost.join(", "))
    }
}

impl Job<'_> {
    /// Call first in each request, so that no second tab is opened beside the one that is left.
    pub(super) fn find_left_tab(&mut self) -> Result<()> {
        if let Some(tab) = self.desk.reopening.as_mut().and_then(|reopening| reopening.tab.take())
            && self.page().find_tab_again(&tab)?
        {
            self.set_fate(PageFate::Found);
        }
        Ok(())
    }

    /// Call before anything that looks at the current tab. Loading is always a GET.
    pub(super) fn reopen_page(&mut self) -> Result<()> {
        let Some(Reopening { page: PageFate::Waiting(url), .. }) = &self.desk.reopening else {
            return Ok(());
        };
        let url = url.clone();
        let loaded = self.page().goto(&url);
        self.set_fate(if loaded.is_ok() { PageFate::Loaded(url) } else { PageFate::Failed(url) });
        match loaded {
            Err(error) if error.kind.ends_request() => return Err(error),
            Err(error) => self.notice(error.to_string()),
            Ok(_) => {}
        }
        Ok(())
    }

    /// Call before sending the current tab elsewhere.
    pub(super) fn skip_reopening(&mut self) {
        if let Some(Reopening { page: PageFate::Waiting(_), .. }) = self.desk.reopening {
            self.set_fate(PageFate::Unwanted);
        }
    }

    fn set_fate(&mut self, fate: PageFate) {
        if let Some(reopening) = &mut self.desk.reopening {
            reopening.page = fate;
        }
    }

    pub(super) fn finish_reopening(&mut self) {
        // The request's own work is over, so running out of time here fails nothing: the notice
        // says what is lost.
        let _ = self.reopen_page();
        self.outcome
            .restored
            .extend(self.desk.reopening.take().map(|reopening| reopening.notice()));
    }

    /// With no `url`, the tab could not be asked, and the place that was remembered stands.
    pub(super) fn remember_place(&mut self, url: Option<String>) {
        let can_reopen = |url: &String| Origin::of(url).is_some() || url.starts_with("file:");
        let url = url.map(|url| {
            Some(url).filter(|url| can_reopen(url) && self.shared.redacted(url) == *url)
        });
        let (profile, highest_ref) = (&self.shared.profile, self.desk.tabs.highest_ref());
        let saved = profile.home().edit_session_memory(&self.run.session, |memory| {
            memory.profile = Some(profile.name().clone());
            memory.highest_ref = memory.highest_ref.max(highest_ref);
            let place = memory.places.entry(profile.name().clone()).or_default();
            (place.isolated, place.tab) = (self.desk.isolated, self.desk.tabs.tab_to_find_again());
            if let Some(url) = &url {
                place.url = url.clone().unwrap_or_default();
            }
        });
        if let Err(error) = saved {
            self.notice(format!("The session's profile and page will not be remembered. {error}"));
        }
    }
}
