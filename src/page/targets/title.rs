//! The address and title that end every answer.

use crate::base::text::clip;
use crate::base::{Budget, ErrorKind, Result, after};
use crate::cdp::browser::GetVersion;
use crate::cdp::target::GetTargetInfo;
use crate::cdp::{Link, TargetId};
use crate::page::Page;
use crate::page::runtime::calls;
use crate::page::runtime::documents::DocumentState;
use crate::page::runtime::operations::{self, NO_ARGS};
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
pub struct TitleCache {
    text: String,
    /// The tab that the browser said has this title, and when.
    confirmed: Option<(TargetId, Instant)>,
}

impl TitleCache {
    pub fn invalidate(&mut self) {
        self.confirmed = None;
    }

    /// Fails unless the browser answers. The question is the current tab's title, so that a request
    /// which leaves the page alone needs no second round trip.
    pub fn confirm(
        &mut self,
        current: Option<&TargetId>,
        control: &mut Link,
        budget: &Budget,
    ) -> Result<()> {
        let Some(target_id) = current else {
            control.call(None, &GetVersion {}, budget)?;
            return Ok(());
        };
        let is_same = match control.call(None, &GetTargetInfo { target_id }, budget) {
            Err(error) if error.kind == ErrorKind::Failed => false,
            answer => answer?.target_info.title == self.text,
        };
        self.confirmed = is_same.then(|| (target_id.clone(), Instant::now()));
        Ok(())
    }
}

/// The current tab's address and title, or `None` if no tab is open. It never waits for the page.
pub fn location(page: &mut Page) -> Option<Location> {
    let tab = page.tabs.current_id()?;
    let confirmed = page.tabs.title.confirmed.take();
    let is_fresh = confirmed.is_some_and(|(of, at)| of == tab && at.elapsed() <= FRESH);
    if !is_fresh {
        page.tabs.title.text = title_of(page, &tab);
    }
    Some(Location { url: page.tabs.url()?.into(), title: page.tabs.title.text.clone() })
}

/// Asks the page, unless it is busy, since the browser's copy of the title lags behind.
pub fn title_of(page: &mut Page, tab: &TargetId) -> String {
    let top = page.tabs.targets.main_frame(tab);
    let top = top.filter(|top| top.navigation.is_none() && !page.tabs.watchdog.is_watching());
    let asked = top.and_then(|top| top.document).and_then(|document| {
        let running = operations::start_js(page, document, "pageState", NO_ARGS).ok()?;
        operations::finish_js::<DocumentState>(
            page,
            running,
            Some(after(Duration::from_millis(200))),
        )
        .ok()
    });
    let title = asked.map(|state| state.title).or_else(|| {
        let info =
            calls::call_browser(page, None, &GetTargetInfo { target_id: tab }).ok()?.target_info;
        Some(info.title).filter(|title| !info.url.contains(title.as_str()))
    });
    clip(&clean(&title.unwrap_or_default()), 200)
}
