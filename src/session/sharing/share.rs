//! A session that is shared with a person: what its thread and the live view both see.

use crate::base::{Result, Secret, after, id, lock};
use crate::cdp::Waker;
use crate::cdp::page::ScreencastFrame;
use crate::page::{ChallengeAnswer, FileRequest, LiveViewer, Screen, ViewState, ViewerSettings};
use serde::Serialize;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

/// The shares of one worker. Each lasts as long as its session holds it.
#[derive(Default)]
pub struct Shares {
    /// Where the live view listens, once it does.
    pub port: OnceLock<u16>,
    list: Mutex<Vec<Weak<Share>>>,
}

impl Shares {
    pub(super) fn add(&self, share: &Arc<Share>) {
        let mut list = lock(&self.list);
        list.retain(|earlier| earlier.strong_count() > 0);
        list.push(Arc::downgrade(share));
    }

    pub fn open(&self) -> Vec<Arc<Share>> {
        lock(&self.list)
            .iter()
            .filter_map(Weak::upgrade)
            .filter(|share| share.state().ended.is_none())
            .collect()
    }
}

pub struct Share {
    pub session: String,
    /// The site whose login Done checks.
    pub site: Option<String>,
    pub note: Option<String>,
    pub(super) purpose: LinkPurpose,
    pub(super) token: Secret,
    state: Mutex<ShareState>,
    changed: Condvar,
    session_waker: Waker,
}

/// What the link was made for. A watcher begins without control, and the others with it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum LinkPurpose {
    Watch,
    SignIn,
    /// Anything else that a person is asked to do, such as a captcha.
    Help,
}

/// The most that a person has done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visit {
    #[default]
    None,
    TookControl,
    GaveInput,
}

#[derive(Default)]
pub struct ShareState {
    /// The id that the first browser sent along with the token. No other browser gets in.
    holder: Option<Secret>,
    /// Counts connections. Only the newest is served.
    pub viewer: u64,
    pub is_watched: bool,
    control: Control,
    pub screen: Option<Screen>,
    /// What the session has not heard of.
    pub(super) visit: Visit,
    pub(super) is_agent_in_step: bool,
    pub check: DoneCheck,
    pub ended: Option<EndReason>,
    pub scene: ViewState,
    /// Until the person has answered it.
    pub file_request: Option<FileRequest>,
    pub challenge_answer: Option<ChallengeAnswer>,
    /// The newest picture, until it is sent.
    pub frame: Option<ScreencastFrame>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Control {
    #[default]
    Agent,
    Person,
    /// The person's connection dropped, as it does when a phone switches to another app. They keep
    /// control until then.
    KeptUntil(Instant),
}

/// The progress of the login check that the person's Done button starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DoneCheck {
    #[default]
    None,
    Wanted,
    Running,
    SignedOut,
    /// The site gave an error, which says nothing of the login.
    Unknown,
    TimedOut,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    SignedIn,
    /// Done, with no login to check.
    Finished,
    Replaced,
    Closed,
}

impl ShareState {
    pub fn person_has_control(&self) -> bool {
        self.ended.is_none()
            && match self.control {
                Control::Agent => false,
                Control::Person => true,
                Control::KeptUntil(end) => Instant::now() < end,
            }
    }

    pub fn take_control(&mut self) {
        if !self.person_has_control() {
            self.hand_back();
            self.visit = self.visit.max(Visit::TookControl);
        }
        self.control = Control::Person;
    }

    pub fn note_input(&mut self) {
        self.take_control();
        self.visit = Visit::GaveInput;
    }

    /// The screen is forgotten, or else the next press would resize the tab before its release.
    pub fn hand_back(&mut self) {
        self.control = Control::Agent;
        self.screen = None;
        self.file_request = None;
    }

    /// The person's connection has ended. If they had control, they keep it for `span`.
    pub fn disconnect(&mut self, span: Duration) {
        if self.person_has_control() {
            self.control = Control::KeptUntil(after(span));
        }
        self.is_watched = false;
    }
}

impl Share {
    pub(super) fn new(
        session: String,
        site: Option<String>,
        note: Option<String>,
        purpose: LinkPurpose,
        session_waker: Waker,
    ) -> Result<Self> {
        Ok(Self {
            session,
            site,
            note,
            purpose,
            token: Secret::new(id::random_hex(16)?),
            state: Mutex::default(),
            changed: Condvar::new(),
            session_waker,
        })
    }

    /// The token is good once: from then on it counts only together with the same `holder`.
    pub fn admits(&self, token: &str, holder: &str) -> bool {
        self.token.matches(token)
            && self.state().holder.get_or_insert_with(|| Secret::new(holder)).matches(holder)
    }

    /// A person has connected. Gives the connection's number.
    pub fn connect(&self) -> u64 {
        self.change(|state| {
            if state.person_has_control()
                || (self.purpose != LinkPurpose::Watch && state.viewer == 0)
            {
                state.take_control();
            }
            state.viewer += 1;
            state.is_watched = true;
            state.viewer
        })
    }

    pub fn state(&self) -> MutexGuard<'_, ShareState> {
        lock(&self.state)
    }

    /// Tells both sides of the change.
    pub fn change<T>(&self, change: impl FnOnce(&mut ShareState) -> T) -> T {
        let result = change(&mut self.state());
        self.changed.notify_all();
        self.session_waker.wake();
        result
    }

    /// Waits until `is_news` holds, or for `patience`.
    pub fn wait(
        &self,
        patience: Duration,
        is_news: impl Fn(&ShareState) -> bool,
    ) -> MutexGuard<'_, ShareState> {
        let waited =
            self.changed.wait_timeout_while(self.state(), patience, |state| !is_news(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// The first reason stands.
    pub(super) fn end(&self, why: EndReason) {
        self.change(|state| state.ended = state.ended.or(Some(why)));
    }
}

impl LiveViewer for Share {
    fn settings(&self) -> ViewerSettings {
        let state = self.state();
        let has_control = state.person_has_control();
        ViewerSettings {
            wants_frames: state.is_watched,
            has_control,
            has_new_input: state.visit == Visit::GaveInput,
            screen: if has_control && !state.is_agent_in_step { state.screen } else { None },
            is_paused: state.check == DoneCheck::Running,
        }
    }

    fn show_state(&self, scene: ViewState) {
        self.state().scene = scene;
        self.changed.notify_all();
    }

    fn ask_for_files(&self, request: FileRequest) {
        self.state().file_request = Some(request);
        self.changed.notify_all();
    }

    fn take_challenge_answer(&self) -> Option<ChallengeAnswer> {
        self.state().challenge_answer.take()
    }

    fn show_frame(&self, frame: ScreencastFrame) {
        self.state().frame = Some(frame);
        self.changed.notify_all();
    }
}
