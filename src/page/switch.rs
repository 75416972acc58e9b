//! Opening, choosing, closing and rebuilding tabs.

use super::events::brief_url;
use super::frame::{BLANK, Broken};
use super::{Page, Tabs};
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::cdp::TargetId;
use crate::cdp::emulation::SetDeviceMetricsOverride;
use crate::cdp::target::{AttachToTarget, CreateTarget, DetachFromTarget, GetTargets, TargetInfo};
use crate::snapshot::clean;
use crate::{bail, refuse};

pub(super) const MOST_TABS: usize = 50;

#[derive(Debug, Clone, PartialEq)]
pub struct TabInfo {
    pub url: String,
    pub title: String,
    pub current: bool,
    /// It belongs to another session, or to a person.
    pub foreign: bool,
}

impl Tabs {
    /// The addresses of the session's tabs, without asking them.
    pub fn urls(&self) -> Vec<String> {
        self.list
            .iter()
            .filter_map(|tab| Some(self.frames.get(&tab.main_frame())?.url.clone()))
            .collect()
    }
}

impl Page<'_> {
    /// The current tab, opened or rebuilt if need be.
    pub(super) fn current_tab(&mut self) -> Result<TargetId> {
        self.replace_broken_tab(true)?;
        self.tabs.current.clone().map_or_else(|| self.open_tab(), Ok)
    }

    pub(super) fn replace_broken_tab(&mut self, restore: bool) -> Result<()> {
        let current = self.tabs.current();
        let Some((tab, broken)) = current.and_then(|tab| Some((tab.id.clone(), tab.broken?)))
        else {
            return Ok(());
        };
        let (url, posted) = (self.tabs.url().unwrap_or(BLANK).to_owned(), self.tabs.was_posted());
        let index = self.tabs.index_of(&tab).unwrap_or_default();
        self.open_tab()?;
        self.tabs.list[index..].rotate_right(1);
        self.tabs.close(&tab);
        let what = broken.what();
        let reopen =
            restore && matches!(broken, Broken::Crashed | Broken::Lost) && !posted && url != BLANK;
        let outcome = match (reopen, posted) {
            (true, _) => "was opened again; what was typed into it is gone, and so are its refs",
            (false, true) => {
                "was replaced by a blank one: its page answered a form, which is never sent twice"
            }
            (false, false) => "was replaced by a blank one",
        };
        self.tabs.notice(format!("The tab at {} {what} and {outcome}.", brief_url(&url)));
        if reopen {
            self.goto(&url)?;
        }
        // The script's next step would send an empty form, or find on a blank page that what it
        // waits for has gone.
        if restore && self.tabs.given_input.remove(&tab) {
            bail!(
                Uncertain,
                "The tab {what} after this call had sent it input, so the call stopped. Check \
                 what took effect before you repeat it."
            );
        }
        Ok(())
    }

    fn open_tab(&mut self) -> Result<TargetId> {
        if self.own_pages()?.len() >= MOST_TABS {
            refuse!(
                "the browser has {MOST_TABS} tabs open, which is the limit. Close some \
                 with close_tab()."
            );
        }
        let context = self.tabs.options.context.clone();
        let (browser_context_id, background) = (context.as_ref(), self.tabs.is_borrowed());
        self.tabs.direct_downloads();
        let id = self
            .call_browser(None, &CreateTarget { url: BLANK, background, browser_context_id })?
            .target_id;
        if self.tabs.is_borrowed() {
            self.call_browser(None, &AttachToTarget { target_id: &id, flatten: true })?;
        }
        self.take_tab(id)
    }

    fn take_tab(&mut self, id: TargetId) -> Result<TargetId> {
        let deadline = after(self.tabs.options.settle_timeout);
        let session = loop {
            match self.tabs.link.claim(&id) {
                Some(session) => break session,
                None if std::time::Instant::now() < deadline => self.pause(deadline)?,
                None => {
                    bail!(Failed, "The browser opened a tab but did not attach to it. Try again.")
                }
            }
        };
        // One that a tab of ours once opened has come as a popup.
        match self.tabs.tab_mut(&id) {
            Some(popup) => popup.arriving = None,
            None => self.tabs.add_tab(id.clone(), session.clone(), None),
        }
        self.tabs.current = Some(id.clone());
        // A navigation that overtakes the set-up takes it to a renderer that never had it, and its
        // events are lost.
        self.call(&session, &crate::cdp::page::GetFrameTree {})?;
        self.keep_in_front(&session)?;
        Ok(id)
    }

    pub(super) fn all_pages(&mut self) -> Result<Vec<TargetInfo>> {
        let targets = self.call_browser(None, &GetTargets {})?.target_infos;
        Ok(targets.into_iter().filter(|target| target.r#type == "page").collect())
    }

    /// In a borrowed browser, its owner's tabs are neither counted nor shown.
    fn own_pages(&mut self) -> Result<Vec<TargetInfo>> {
        let mut pages = self.all_pages()?;
        pages.retain(|page| !self.tabs.is_borrowed() || self.tabs.link.is_claimed(&page.target_id));
        Ok(pages)
    }

    /// The tabs of other sessions that share this one's cookies, in a steady order.
    fn foreign_pages(&mut self) -> Result<Vec<TargetInfo>> {
        let own_jar = self.tabs.options.context.clone();
        let mut pages = self.own_pages()?;
        let jar = own_jar.or_else(|| {
            pages
                .iter()
                .find(|page| self.tabs.tab(&page.target_id).is_some())?
                .browser_context_id
                .clone()
        });
        pages.retain(|page| {
            self.tabs.tab(&page.target_id).is_none() && page.browser_context_id == jar
        });
        pages.sort_by(|a, b| a.target_id.0.cmp(&b.target_id.0));
        Ok(pages)
    }

    /// The session's own tabs, then the others'. Indexes into this list name tabs.
    pub fn pages(&mut self) -> Result<Vec<TabInfo>> {
        let current = self.current_tab()?;
        let own = self.tabs.ids();
        let urls = self.tabs.urls();
        let describe = |(id, url): (TargetId, String)| TabInfo {
            url,
            title: self.title_of(&id),
            current: id == current,
            foreign: false,
        };
        let mut pages: Vec<TabInfo> = own.into_iter().zip(urls).map(describe).collect();
        let foreign = |page: TargetInfo| TabInfo {
            url: page.url,
            title: clip(&clean(&page.title), 200),
            current: false,
            foreign: true,
        };
        pages.extend(self.foreign_pages()?.into_iter().map(foreign));
        Ok(pages)
    }

    /// Makes a tab current. Another session's is taken from it only by `force`.
    pub fn use_tab(&mut self, index: usize, force: bool) -> Result<()> {
        self.current_tab()?;
        if let Some(tab) = self.tabs.list.get_mut(index) {
            tab.arriving = None;
            self.tabs.current = Some(tab.id.clone());
            return Ok(());
        }
        let Some(page) = self.foreign_pages()?.into_iter().nth(index - self.tabs.list.len()) else {
            bail!(Usage, "There is no tab {index}. pages() lists them.");
        };
        self.tabs.check_taking(&page.url)?;
        if !force && self.tabs.link.is_claimed(&page.target_id) {
            refuse!(
                "tab {index} belongs to another session. use({index}, force=True) takes \
                 it from them."
            );
        }
        self.take_over(page)
    }

    pub(super) fn take_over(&mut self, page: TargetInfo) -> Result<()> {
        self.tabs.direct_downloads();
        // Attaching afresh tells the old owner that its tab is gone, and has Chrome announce the
        // frames to us.
        if let Some(old) = self.tabs.link.session_of(&page.target_id) {
            self.call_browser(None, &DetachFromTarget { session_id: &old })?;
        }
        self.call_browser(None, &AttachToTarget { target_id: &page.target_id, flatten: true })?;
        let id = self.take_tab(page.target_id)?;
        self.tabs
            .frames
            .get_mut(&super::frame::main_frame_of(&id))
            .into_iter()
            .for_each(|top| top.url.clone_from(&page.url));
        Ok(())
    }

    /// Opens a tab and makes it current.
    pub fn new_tab(&mut self, url: Option<&str>) -> Result<()> {
        self.open_tab()?;
        url.map_or(Ok(()), |url| self.goto(url).map(drop))
    }

    /// Closes one of the session's tabs; by default the current one.
    pub fn close_tab(&mut self, index: Option<usize>) -> Result<()> {
        let tab = index.map_or_else(
            || self.tabs.current.clone(),
            |index| self.tabs.list.get(index).map(|tab| tab.id.clone()),
        );
        let Some(tab) = tab else {
            bail!(Usage, "This session has no such tab to close. pages() lists them.")
        };
        if self.tabs.link.is_lent(&tab) {
            self.tabs.close(&tab);
            self.tabs.notice("The tab was adopted, so it was given back instead of being closed.");
            return Ok(());
        }
        // Asking first lets the page warn of unsaved changes, and run its last handlers.
        self.tabs.follow(true);
        if let Some(open) = self.tabs.tab(&tab).filter(|_| self.tabs.dialog.is_none()) {
            self.tabs.link.notify(Some(&open.session), &crate::cdp::page::Close {});
        }
        let waited = self.wait_until(after(std::time::Duration::from_secs(1)), |tabs| {
            tabs.tab(&tab).is_none() || tabs.is_frozen()
        });
        self.tabs.close(&tab);
        (self.tabs.following, self.tabs.touched) = (None, true);
        waited.map(drop)
    }

    /// Does `work` in a tab of its own, so that what the current one holds survives. Its notices
    /// are dropped.
    pub fn in_scratch_tab<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let kept = self.tabs.ids();
        let before = (
            self.tabs.current.clone(),
            self.tabs.dialog.take(),
            self.tabs.acted_on,
            self.tabs.filled,
        );
        let notices = self.tabs.take_notices();
        let result = self.open_tab().and_then(|_| work(self));
        while let Some(scratch) =
            self.tabs.list.iter().map(|tab| tab.id.clone()).find(|tab| !kept.contains(tab))
        {
            self.tabs.close(&scratch);
        }
        (self.tabs.current, self.tabs.dialog, self.tabs.acted_on, self.tabs.filled) = before;
        self.tabs.current = self.tabs.current.clone().filter(|tab| self.tabs.tab(tab).is_some());
        self.tabs.take_notices();
        notices.into_iter().for_each(|notice| self.tabs.notice(notice));
        result
    }

    pub fn viewport(&mut self, width: u32, height: u32) -> Result<()> {
        if !(100..=10_000).contains(&width) || !(100..=10_000).contains(&height) {
            bail!(Usage, "A viewport is 100 to 10,000 pixels a side, not {width} by {height}.");
        }
        self.act(None, |page| {
            let session = page.input_session()?;
            let resized = page.tabs.list.iter_mut().filter(|tab| tab.session == session);
            resized.for_each(|tab| tab.viewport = Some((width, height)));
            page.call(
                &session,
                &SetDeviceMetricsOverride {
                    width,
                    height,
                    device_scale_factor: 0.0,
                    mobile: false,
                },
            )
        })
        .map(drop)
    }
}
