//! What is known of one frame. `events.rs` keeps it up to date.

use crate::cdp::page::FrameId;
use crate::cdp::{SessionId, TargetId};
use crate::snapshot::{DocumentId, Key};
use std::time::{Duration, Instant};

pub const BLANK: &str = "about:blank";
/// A navigation that the page asked for and Chrome has not begun by then was blocked.
const REQUEST_LAPSES: Duration = Duration::from_millis(500);

/// Chrome gives a target and its top frame the same id.
pub fn main_frame_of(target: &TargetId) -> FrameId {
    FrameId(target.0.clone())
}

pub struct Frame {
    pub tab: TargetId,
    pub parent: Option<FrameId>,
    pub session: SessionId,
    /// Frames are listed in the order of their arrival.
    pub serial: u64,
    pub name: String,
    pub url: String,
    pub mime_type: String,

    pub load: LoadResult,
    pub navigation: Option<Navigation>,
    pub parsing: bool,
    /// Counts documents, and history steps within one.
    pub moves: u64,
    /// The document was loaded during the latest action.
    pub is_new: bool,
    /// Our world in the present document, once it has been needed.
    pub document: Option<DocumentId>,
    /// The `iframe` element, once it has been needed.
    pub owner: Option<Key>,
    /// It left a call unanswered, so it is not waited for again until it navigates.
    pub stalled: bool,
    /// How often the watchdog has stopped a script in it.
    pub interrupts: u32,
}

/// How the request for a document ended.
#[derive(Debug, Clone, Default)]
pub struct LoadResult {
    pub status: Option<u16>,
    /// Chrome's name for a network error.
    pub failure: Option<String>,
    pub posted: bool,
}

pub struct Navigation {
    pub url: String,
    /// When the page asked for it; `None` once Chrome is at it.
    pub requested: Option<Instant>,
    pub load: LoadResult,
    /// It began during the latest action.
    pub caused: bool,
}

impl Frame {
    pub fn new(tab: TargetId, parent: Option<FrameId>, session: SessionId, serial: u64) -> Self {
        Self {
            tab,
            parent,
            session,
            serial,
            name: String::new(),
            url: BLANK.into(),
            mime_type: String::new(),
            load: LoadResult::default(),
            navigation: None,
            parsing: false,
            moves: 0,
            is_new: false,
            document: None,
            owner: None,
            stalled: false,
            interrupts: 0,
        }
    }

    pub fn navigating(&self) -> Option<&Navigation> {
        self.navigation.as_ref().filter(|navigation| {
            navigation.requested.is_none_or(|at| at.elapsed() < REQUEST_LAPSES)
        })
    }

    pub fn is_pdf(&self) -> bool {
        self.mime_type == "application/pdf"
    }

    pub fn is_loading(&self) -> bool {
        self.parsing || self.navigating().is_some()
    }
}
