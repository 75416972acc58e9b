//! Requests: which are open, which may go out, what is done to them, and their cookies and bodies.

pub mod api_client;
pub mod auth;
pub mod certificates;
pub mod cookies;
pub mod headers;
mod hidden_page;
pub mod interceptor;
pub mod local_storage;
pub mod one_time;
pub mod requests;
pub mod response;
pub mod routed;
pub mod routes;
pub mod settings;
pub mod unowned_tabs;
pub mod url_pattern;
pub mod url_policy;

use crate::cdp::{Event, SessionId};
use crate::page::Tabs;

/// What a session has set for its requests, and the work that this has in hand.
#[derive(Default)]
pub struct NetworkState {
    pub(super) settings: settings::NetworkSettings,
    pub(super) routing: routes::Routing,
    pub(super) visited: local_storage::VisitedOrigins,
    challenges: auth::Challenges,
    spare_page: api_client::SparePage,
}

impl NetworkState {
    /// Whether the session has a route, a header, a login or an accepted certificate.
    pub fn changes_requests(&self) -> bool {
        !self.settings.patterns().is_empty() || self.settings.access.has_insecure()
    }

    /// For when a call is over: a hidden page holds a renderer process.
    pub fn close_spare_page(&self) {
        self.spare_page.take();
    }
}

pub fn on_event(tabs: &mut Tabs, session: &SessionId, event: &Event) {
    match event {
        Event::AuthRequired(asked) => auth::on_challenge(tabs, session, asked),
        Event::CertificateError(bad) => certificates::on_error(tabs, session, bad),
        Event::LoadingFailed(failed) => routes::on_failed(tabs, &failed.request_id),
        Event::FrameNavigated(went) => {
            let tab = tabs.targets.tab_id_of(session).filter(|_| went.frame.parent_id.is_some());
            let top = tab.and_then(|tab| tabs.targets.main_frame(tab));
            tabs.network.visited.note(&went.frame.url, top.map(|top| top.url.as_str()));
        }
        _ => {}
    }
}
