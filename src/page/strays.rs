//! `domains` for tabs that no session owns. A Control-click or a middle click opens one: Chrome
//! names no opener for it.

use super::fence::{DOCUMENTS, blocked, check_host};
use crate::base::{ErrorKind, Result, after, lock};
use crate::cdp::fetch::{self, ContinueRequest, FailRequest, RequestPaused};
use crate::cdp::target::CloseTarget;
use crate::cdp::{Connection, Event, Incoming, Link, TargetId};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

const MOST_NOTICES: usize = 5;

/// One for a browser. It does nothing until the domains are first restricted.
#[derive(Clone, Default)]
pub struct Strays(Arc<Mutex<Watch>>);

#[derive(Default)]
struct Watch {
    hosts: Option<Vec<String>>,
    is_running: bool,
    notices: Vec<String>,
}

impl Strays {
    fn watch(&self) -> MutexGuard<'_, Watch> {
        lock(&self.0)
    }

    /// `None` allows any host.
    pub fn confine(&self, connection: &Connection, hosts: Option<Vec<String>>) -> Result<()> {
        let mut watch = self.watch();
        if hosts.is_some() && !watch.is_running {
            let (strays, link) = (self.clone(), connection.link());
            link.listen_to_browser();
            std::thread::Builder::new()
                .name("strays".into())
                .spawn(move || strays.serve(link))
                .map_err(|cause| {
                    ErrorKind::NoRoom.error(format!(
                        "Cannot watch the policy's domains: {cause}. Close other programs."
                    ))
                })?;
            watch.is_running = true;
        }
        match (&watch.hosts, &hosts) {
            (None, Some(_)) => {
                connection.link().notify(None, &fetch::Enable { patterns: &[DOCUMENTS] })
            }
            (Some(_), None) => connection.link().notify(None, &fetch::Disable {}),
            _ => {}
        }
        watch.hosts = hosts;
        Ok(())
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.watch().notices)
    }

    fn serve(&self, mut link: Link) {
        while !link.is_closed() {
            if let Some(Incoming::Event(None, Event::RequestPaused(paused))) =
                link.next(after(Duration::MAX))
            {
                self.judge(&link, paused);
            }
        }
    }

    /// A tab's top frame has the tab's id. A session judges the requests of its own tabs.
    fn judge(&self, link: &Link, paused: RequestPaused) {
        let (request_id, mut watch) = (&paused.request_id, self.watch());
        let tab = paused.frame_id.map(|frame| TargetId(frame.0));
        let stray = tab.filter(|tab| link.session_of(tab).is_some() && !link.is_claimed(tab));
        let (Some(tab), Err(refusal)) =
            (stray, check_host(watch.hosts.as_deref(), &paused.request.url))
        else {
            return link.notify(None, &ContinueRequest { request_id });
        };
        link.notify(None, &FailRequest { request_id, error_reason: "Aborted" });
        link.notify(None, &CloseTarget { target_id: &tab });
        if watch.notices.len() < MOST_NOTICES {
            watch.notices.push(blocked(&refusal));
        }
    }
}
