//! What is known of one tab.

use super::frame::main_frame_of;
use crate::cdp::page::FrameId;
use crate::cdp::{SessionId, TargetId};
use crate::page::emulation::ViewportSize;
use crate::page::input::InputState;
use crate::page::logs::tab_log::TabLog;
use crate::page::read::history::ViewHistory;
use std::time::Instant;

pub struct Tab {
    pub id: TargetId,
    pub session: SessionId,
    pub opener: Option<TargetId>,
    /// Set for a popup until it holds a page and becomes current.
    pub opening_since: Option<Instant>,
    /// Why the tab has to be replaced.
    pub failure: Option<TabFailure>,
    /// Chrome has been told to treat it as focused and visible.
    pub emulates_focus: bool,
    /// The size that it was given, if it does not follow a window.
    pub viewport: Option<ViewportSize>,
    pub input: InputState,
    pub views: ViewHistory,
    pub log: TabLog,
}

impl Tab {
    pub fn main_frame(&self) -> FrameId {
        main_frame_of(&self.id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TabFailure {
    Crashed,
    /// Discarded by Chrome, closed by a person, or taken by another session.
    Lost,
    /// Its script keeps running without a pause.
    Hung,
    /// It opens a new dialog as soon as one is dismissed.
    EndlessDialogs,
    /// It shows a PDF or a certificate warning, where Chrome shuts an extension out.
    Inaccessible,
}

impl TabFailure {
    /// What the tab did, to follow "The tab".
    pub fn what(self) -> &'static str {
        match self {
            Self::Crashed => "crashed",
            Self::Lost => "was closed, discarded or taken by another session,",
            Self::Hung => "kept hanging",
            Self::EndlessDialogs => "kept opening dialogs",
            Self::Inaccessible => "showed a page that Chrome keeps extensions out of",
        }
    }
}
