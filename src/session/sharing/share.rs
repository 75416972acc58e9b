//! A session that is shared with a person: what its thread and the live view both see.

use crate::base::{Result, Secret, id, lock};
use crate::cdp::Waker;
use crate::cdp::page::ScreencastFrame;
use crate::page::{LiveViewer, ViewState, ViewerSettings, ViewportSize};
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
    /// The person was asked to do something, so they have control as soon as they come. Otherwise
    /// they watch first.
    pub asks_for_help: bool,
    pub(super) token: Secret,
    state: Mutex<ShareState>,
    changed: Condvar,
    session_waker: Waker,
}

#[derive(Default)]
pub struct ShareState {
    /// The id that the first browser sent along with the token. No other browser gets in.
    holder: Option<Secret>,
    /// Counts connections. Only the newest is served.
    pub viewer: u64,
    pub is_watched: bool,
    pub control: Control,
    pub size: Option<ViewportSize>,
    /// There was input that the session has not heard of.
    pub has_input: bool,
    pub check: DoneCheck,
    pub ended: Option<EndReason>,
    pub scene: ViewState,
    /// The newest picture, until it is sent.
    pub frame: Option<ScreencastFrame>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Control {
    #[default]
    Agent,
    Person,
    /// The person's connection dropped, as it does when a phone switches to another app. They keep
    /// control until then.
    KeptUntil(Instant),
}

/// The progress of the login check that the person's Done button starts.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "state", content = "why")]
pub enum DoneCheck {
    #[default]
    None,
    Wanted,
    Running,
    Failed(String),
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
}

impl Share {
    pub(super) fn new(
        session: String,
        site: Option<String>,
        note: Option<String>,
        asks_for_help: bool,
        session_waker: Waker,
    ) -> Result<Self> {
        Ok(Self {
            session,
            site,
            note,
            asks_for_help,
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
            size: if has_control { state.size } else { None },
            is_paused: state.check == DoneCheck::Running,
        }
    }

    fn show_state(&self, scene: ViewState) {
        self.state().scene = scene;
        self.changed.notify_all();
    }

    fn show_frame(&self, frame: ScreencastFrame) {
        self.state().frame = Some(frame);
        self.changed.notify_all();
    }
}
