//! A page that nobody sees, in a session's cookie jar, on a link of its own. Every request that it
//! makes is paused. A browser that cannot hide a page opens a tab in the background.

use super::interceptor::ALL_REQUESTS;
use crate::base::{Budget, ErrorKind, Result, after};
use crate::cdp::fetch;
use crate::cdp::network::{self, SetBypassServiceWorker, SetCacheDisabled};
use crate::cdp::target::{AttachToTarget, BrowserContextId, CloseTarget, CreateHiddenTarget};
use crate::cdp::{Connection, Event, Incoming, Link, Method, SessionId, TargetId};
use crate::page::targets::frame::BLANK;
use std::time::Duration;

const TURN: Duration = Duration::from_millis(10);

pub struct HiddenPage {
    pub link: Link,
    pub session: SessionId,
    target_id: TargetId,
}

impl HiddenPage {
    pub fn open(
        connection: &Connection,
        browser_context_id: Option<&BrowserContextId>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut link = connection.link();
        let mut create = |hidden| {
            let create =
                CreateHiddenTarget { url: BLANK, hidden, background: true, browser_context_id };
            link.call(None, &create, budget)
        };
        // Chrome hides a page only while it has another.
        let target_id = create(true).or_else(|_| create(false))?.target_id;
        // From here on, dropping it closes the page.
        let mut page = Self { link, session: SessionId(String::new()), target_id };
        if page.link.session_of(&page.target_id).is_none() {
            let attach = AttachToTarget { target_id: &page.target_id, flatten: true };
            page.link.call(None, &attach, budget)?;
        }
        page.session = page.link.claim(&page.target_id).ok_or_else(closed)?;
        page.link.mark_hidden(&page.session);
        page.notify(&network::Enable {
            max_total_buffer_size: 1,
            max_resource_buffer_size: 1,
            max_post_data_size: 1,
        });
        page.notify(&SetBypassServiceWorker { bypass: true });
        page.notify(&SetCacheDisabled { cache_disabled: true });
        page.call(
            &fetch::Enable { patterns: &[ALL_REQUESTS], handle_auth_requests: true },
            budget,
        )?;
        Ok(page)
    }

    pub fn notify(&self, method: &impl Method) {
        self.link.notify(Some(&self.session), method);
    }

    /// Events that arrive meanwhile are dropped.
    pub fn call<M: Method>(&mut self, method: &M, budget: &Budget) -> Result<M::Reply> {
        self.link.call(Some(&self.session), method, budget)
    }

    /// The next reply or event. `meanwhile` is called often, to keep the session's tabs going.
    pub fn next(&mut self, budget: &Budget, meanwhile: &mut dyn FnMut()) -> Result<Incoming> {
        loop {
            budget.check()?;
            match self.link.next(after(TURN)) {
                Some(Incoming::Closed) => return Err(self.link.browser_gone()),
                Some(Incoming::Event(_, Event::Detached(_) | Event::Crashed(_))) => {
                    return Err(closed());
                }
                Some(incoming) => return Ok(incoming),
                None => meanwhile(),
            }
        }
    }
}

impl Drop for HiddenPage {
    fn drop(&mut self) {
        self.link.notify(None, &CloseTarget { target_id: &self.target_id });
    }
}

fn closed() -> crate::base::Error {
    ErrorKind::Failed.error("The browser closed the hidden page that was doing this work.")
}
