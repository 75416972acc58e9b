//! What is known of a tab and of each of its frames, kept up by `events`.

use super::view::Views;
use crate::cdp::page::FrameId;
use crate::cdp::{SessionId, TargetId};
use crate::snapshot::{DocumentId, Key};
use std::time::{Duration, Instant};

pub(super) const BLANK: &str = "about:blank";

/// A navigation that the page asked for and Chrome has not begun by then was blocked.
const REQUEST_LAPSES: Duration = Duration::from_millis(500);

pub(super) struct Tab {
    pub id: TargetId,
    pub session: SessionId,
    pub opener: Option<TargetId>,
    /// A popup that has not become current yet, and since when it is waited for.
    pub arriving: Option<Instant>,
    /// Why the tab has to be replaced.
    pub broken: Option<Broken>,
    /// Chrome has been told to treat it as focused and visible.
    pub kept_in_front: bool,
    pub kept_drawing: bool,
    /// The width and height that it was given, if it does not follow a window.
    pub viewport: Option<(u32, u32)>,
    pub held: super::Holding,
    pub views: Views,
    pub log: super::Log,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Broken {
    Crashed,
    /// Discarded by Chrome, closed by a person, or taken by another session.
    Lost,
    Spinning,
    /// It has arrived at a PDF or a certificate warning, where Chrome shuts an extension out.
    Sealed,
}

impl Broken {
    /// What the tab did, to follow "The tab".
    pub fn what(self) -> &'static str {
        match self {
            Self::Crashed => "crashed",
            Self::Lost => "was closed, discarded or taken by another session,",
            Self::Spinning => "kept hanging",
            Self::Sealed => "showed a page that Chrome keeps extensions out of",
        }
    }
}

impl Tab {
    pub fn main_frame(&self) -> FrameId {
        main_frame_of(&self.id)
    }
}

/// Chrome gives a target and its top frame the same id.
pub(super) fn main_frame_of(target: &TargetId) -> FrameId {
    FrameId(target.0.clone())
}

pub(super) struct Frame {
    pub tab: TargetId,
    pub parent: Option<FrameId>,
    pub session: SessionId,
    /// Frames are listed in the order of their arrival.
    pub serial: u64,
    pub name: String,
    pub url: String,
    pub mime_type: String,
    /// How the request for the present document ended.
    pub answer: Answer,
    pub navigation: Option<Navigation>,
    pub parsing: bool,
    /// Counts documents, and history steps within one.
    pub moves: u64,
    /// The document was born while an action was followed, and has not been settled yet.
    pub newborn: bool,
    /// Our world in the present document, once it has been needed.
    pub document: Option<DocumentId>,
    /// The `iframe` element, once it has been needed.
    pub owner: Option<Key>,
    /// It left a call unanswered, so it is not waited for again until it navigates.
    pub stalled: bool,
    pub interrupts: u32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Answer {
    pub status: Option<u16>,
    /// Chrome's name for a network error.
    pub failure: Option<String>,
    pub posted: bool,
}

pub(super) struct Navigation {
    pub url: String,
    /// When the page asked for it; `None` once Chrome is at it.
    pub requested: Option<Instant>,
    pub answer: Answer,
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
            answer: Answer::default(),
            navigation: None,
            parsing: false,
            moves: 0,
            newborn: false,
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
