//! What Playwright's objects remember.

use super::dialogs::DialogHandler;
use super::launch::{Program, SessionEnvironment};
use super::listeners::Listener;
use crate::cdp::TargetId;
use std::time::Duration;

/// What lasts for the session.
#[derive(Default)]
pub struct ObjectSettings {
    pub(super) default_timeout: Option<Duration>,
    pub(super) dialog_handlers: Vec<DialogHandler>,
    /// What comes back when a program closes its context.
    pub(super) before_context: Option<SessionEnvironment>,
}

/// What lasts for one request.
#[derive(Default)]
pub struct ScriptObjects {
    /// The tab that `page` stands for. It stays while popups come and become current.
    pub(super) page_tab: Option<TargetId>,
    pub(super) in_dialog_handler: bool,
    pub(super) listeners: Vec<Listener>,
    pub(super) program: Option<Program>,
}

impl ScriptObjects {
    pub fn has_listeners(&self) -> bool {
        !self.listeners.is_empty()
    }

    /// Makes `page` stand for whichever tab is current when it is next used.
    pub fn follow_current_tab(&mut self) {
        self.page_tab = None;
    }
}
