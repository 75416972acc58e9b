//! The address and title that end every answer.

use super::frame::main_frame_of;
use super::navigate::State;
use super::world::NO_ARGS;
use super::{Page, Tabs};
use crate::base::text::clip;
use crate::base::{Budget, ErrorKind, Result, after};
use crate::cdp::browser::GetVersion;
use crate::cdp::target::GetTargetInfo;
use crate::cdp::{Link, TargetId};
use crate::snapshot::clean;
use std::time::{Duration, Instant};

/// How long a title that the browser has confirmed is believed, if nothing happens meanwhile.
const FRESH: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    pub url: String,
    pub title: String,
}

/// What a page last gave as its title.
#[derive(Default)]
pub(super) struct LastTitle {
    text: String,
    pub confirmed: Option<(TargetId, Instant)>,
}

impl Tabs {
    /// Fails unless the browser answers. The question is the current tab's title, so that a request
    /// which leaves the page alone needs no second round trip.
    pub fn check_browser(&mut self, control: &mut Link, budget: &Budget) -> Result<()> {
        let Some(tab) = self.current.clone() else {
            return control.call(None, &GetVersion {}, budget).map(drop);
        };
        let title = match control.call(None, &GetTargetInfo { target_id: &tab }, budget) {
            Err(error) if error.kind == ErrorKind::Failed => None,
            answer => Some(answer?.target_info.title),
        };
        self.last_title.confirmed =
            title.filter(|title| *title == self.last_title.text).map(|_| (tab, Instant::now()));
        Ok(())
    }
}

impl Page<'_> {
    /// The current tab's address and title, or `None` if no tab is open. It never waits for the
    /// page.
    pub fn location(&mut self) -> Option<Location> {
        let tab = self.tabs.current.clone()?;
        if self
            .tabs
            .last_title
            .confirmed
            .take()
            .is_none_or(|(of, at)| of != tab || at.elapsed() > FRESH)
        {
            self.tabs.last_title.text = self.title_of(&tab);
        }
        Some(Location { url: self.tabs.url()?.into(), title: self.tabs.last_title.text.clone() })
    }

    /// Asks the page if it is free, since the browser's copy lags behind it.
    pub(super) fn title_of(&mut self, tab: &TargetId) -> String {
        let top = self.tabs.frames.get(&main_frame_of(tab));
        let top = top.filter(|top| top.navigation.is_none() && self.tabs.watch.is_none());
        let asked = top.and_then(|top| top.document).and_then(|document| {
            let running = self.start_js(document, "pageState", NO_ARGS).ok()?;
            self.finish_js::<State>(running, Some(after(Duration::from_millis(200)))).ok()
        });
        let title = asked.map(|state| state.title).or_else(|| {
            let info = self.call_browser(None, &GetTargetInfo { target_id: tab }).ok()?.target_info;
            Some(info.title).filter(|title| !info.url.contains(title.as_str()))
        });
        clip(&clean(&title.unwrap_or_default()), 200)
    }
}
