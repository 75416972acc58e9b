//! Tabs by their ids, for scripts that hold several pages at once; and the cookies of their jar.

use super::frame::main_frame_of;
use super::{Landing, Page, Tabs};
use crate::base::Result;
use crate::cdp::TargetId;
use crate::cdp::network::{GetAllCookies, GetCookies, SetCookies};
use crate::cdp::storage::Cookie;
use crate::refuse;
use std::time::Duration;

/// A popup that has shown no page by then stays blank.
const BLANK_POPUP_GRACE: Duration = Duration::from_millis(500);

impl Tabs {
    pub fn ids(&self) -> Vec<TargetId> {
        self.list.iter().map(|tab| tab.id.clone()).collect()
    }

    pub fn current_id(&self) -> Option<TargetId> {
        self.current.clone()
    }

    /// `None` once the tab is closed.
    pub fn url_of(&self, tab: &TargetId) -> Option<&str> {
        Some(&self.frames.get(&main_frame_of(tab))?.url)
    }

    pub fn landing_of(&self, tab: &TargetId) -> Option<Landing> {
        let top = self.frames.get(&main_frame_of(tab))?;
        Some(Landing { url: top.url.clone(), status: top.answer.status })
    }

    /// Whether a new tab has got to its first page, or is going nowhere.
    pub fn has_arrived(&self, tab: &TargetId) -> bool {
        let is_going =
            self.frames.get(&main_frame_of(tab)).is_some_and(|top| top.navigating().is_some());
        let since = self.tab(tab).and_then(|tab| tab.arriving);
        since.is_none_or(|since| !is_going && since.elapsed() > BLANK_POPUP_GRACE)
    }

    /// Sets how long an element may take to become ready, and gives the time that held before.
    pub fn replace_action_timeout(&mut self, timeout: Option<Duration>) -> Duration {
        let before = self.options.action_timeout;
        self.options.action_timeout = timeout.unwrap_or(before);
        before
    }
}

impl Page<'_> {
    /// The current tab, opened if there is none.
    pub fn tab_id(&mut self) -> Result<TargetId> {
        self.current_tab()
    }

    /// Makes one of the session's tabs current.
    pub fn turn_to(&mut self, tab: &TargetId) -> Result<()> {
        match self.tabs.index_of(tab) {
            Some(_) if self.tabs.current.as_ref() == Some(tab) => Ok(()),
            Some(index) => self.use_tab(index, false),
            None => {
                refuse!("that page's tab is closed. ctx.pages lists the open ones.")
            }
        }
    }

    pub fn close_by_id(&mut self, tab: &TargetId) -> Result<()> {
        self.tabs.index_of(tab).map_or(Ok(()), |index| self.close_tab(Some(index)))
    }

    /// Those that would be sent to any of `urls`; all of them if there is none.
    pub fn cookies(&mut self, urls: &[String]) -> Result<Vec<Cookie>> {
        self.current_tab()?;
        let session = self.input_session()?;
        Ok(match urls {
            [] => self.call_browser(Some(&session), &GetAllCookies {})?.cookies,
            urls => self.call_browser(Some(&session), &GetCookies { urls })?.cookies,
        })
    }

    pub fn set_cookies(&mut self, cookies: &[Cookie]) -> Result<()> {
        if self.tabs.has_borrowed_cookies() {
            refuse!("the cookies of a browser that we did not start are never overwritten.");
        }
        self.current_tab()?;
        let session = self.input_session()?;
        self.tabs.touched = true;
        self.call_browser(Some(&session), &SetCookies { cookies }).map(drop)
    }
}
