//! The state of one session's tabs, and how a tab is set up and forgotten.

use super::Guard;
use super::dialog::Parked;
use super::download::Download;
use super::events::Request;
use super::frame::{Broken, Frame, Tab, main_frame_of};
use super::mirror::Mirror;
use super::pointer::Point;
use super::watchdog::Watch;
use super::world::{World, early_source};
use crate::base::{Budget, id};
use crate::cdp::input::DragData;
use crate::cdp::network::RequestId;
use crate::cdp::page::{FileChooserOpened, FrameId};
use crate::cdp::target::{BrowserContextId, CloseTarget, DetachFromTarget, SetAutoAttach};
use crate::cdp::{
    Incoming, Link, Reply, SessionId, TargetId, console, emulation, network, page, runtime,
};
use crate::snapshot::{DocumentId, Key, Refs};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const DEFAULT_VIEWPORT: (u32, u32) = (1440, 900);
const MOST_NOTICES: usize = 30;

#[derive(Debug, Clone)]
pub struct Options {
    pub provider: crate::store::ProviderKind,
    /// The cookie jar, if not the profile's own.
    pub context: Option<BrowserContextId>,
    /// Refs up to this number were given out by an earlier worker.
    pub highest_ref: u64,
    pub downloads: PathBuf,
    pub headed: bool,
    /// Leave the page's functions alone, and wait for quiet instead.
    pub untracked: bool,
    /// How long an element may take to become ready.
    pub action_timeout: Duration,
    pub settle_timeout: Duration,
    pub dialog_timeout: Duration,
    /// How many entries each of a tab's logs keeps.
    pub event_entries: usize,
}

pub struct Tabs {
    pub(super) link: Link,
    pub(super) options: Options,
    /// The name of the events by which the tracker and our world talk.
    pub(super) channel: String,
    pub(super) list: Vec<Tab>,
    pub(super) current: Option<TargetId>,
    pub(super) sessions: HashMap<SessionId, TargetId>,
    pub(super) frames: HashMap<FrameId, Frame>,
    pub(super) worlds: HashMap<DocumentId, World>,
    pub(super) requests: HashMap<RequestId, Request>,
    pub(super) downloads: Vec<Download>,
    pub(super) arrivals: Vec<super::transfer::Arrival>,
    pub(super) has_adopted: bool,
    pub(super) late_popups: super::borrowed::LatePopups,
    /// The top frame of the tab that closed last.
    pub(super) last_closed: Option<FrameId>,
    pub(super) replies: HashMap<u64, Reply>,
    pub(super) refs: Refs,
    pub(super) dialog: Option<Parked>,
    pub(super) front: super::front::Front,
    pub(super) mirror: Option<Mirror>,
    pub(super) watch: Option<Watch>,
    pub(super) following: Option<Following>,
    pub(super) chooser: Option<FileChooserOpened>,
    pub(super) dragged: Option<DragData>,
    /// The page has been told that the drag has come.
    pub(super) drag_entered: bool,
    pub(super) pointer: Point,
    /// The target of the last action, and the field that a fill left focused.
    pub(super) acted_on: Option<Key>,
    pub(super) filled: Option<Key>,
    pub(super) fence: super::fence::Fence,
    pub(super) journal: super::journal::Journal,
    /// The last action changed how its target looks.
    pub(super) restyled: bool,
    pub(super) rejected: bool,
    pub(super) last_title: super::location::LastTitle,
    pub(super) touched: bool,
    /// The tabs that the current request has sent input to.
    pub(super) given_input: HashSet<TargetId>,
    pub(super) settled: bool,
    notices: Vec<String>,
    serial: u64,
}

/// What is going on while an action's effects are followed.
#[derive(Debug, Default)]
pub(super) struct Following {
    /// A navigation that we asked for: `beforeunload` yields to it.
    pub leaving: bool,
    /// The tab that takes the input, whichever becomes current meanwhile.
    pub tab: Option<TargetId>,
    /// The documents are not following it, so every request that begins is waited for here.
    pub blind: bool,
    pub interrupted: bool,
    pub failed_requests: usize,
    pub errors: usize,
}

/// [`Tabs`] at work under one request.
pub struct Page<'a> {
    pub(super) tabs: &'a mut Tabs,
    pub(super) budget: &'a Budget,
    pub(super) guard: &'a mut dyn Guard,
    pub(super) clearance: super::permit::Clearance,
}

impl Tabs {
    /// Opens no tab until one is needed.
    pub fn new(link: Link, options: Options) -> Self {
        link.listen_to_browser();
        Self {
            link,
            // The name only has to differ from the page's own events.
            channel: id::random_hex(12).unwrap_or_else(|_| format!("{:?}", Instant::now())),
            list: Vec::new(),
            current: None,
            sessions: HashMap::new(),
            frames: HashMap::new(),
            worlds: HashMap::new(),
            requests: HashMap::new(),
            downloads: Vec::new(),
            arrivals: Vec::new(),
            has_adopted: false,
            late_popups: Default::default(),
            last_closed: None,
            replies: HashMap::new(),
            refs: Refs::after(options.highest_ref),
            dialog: None,
            front: Default::default(),
            mirror: None,
            watch: None,
            following: None,
            chooser: None,
            dragged: None,
            drag_entered: false,
            pointer: Point::default(),
            acted_on: None,
            filled: None,
            fence: Default::default(),
            journal: Default::default(),
            restyled: false,
            rejected: false,
            last_title: Default::default(),
            touched: false,
            given_input: HashSet::new(),
            settled: false,
            notices: Vec::new(),
            serial: 0,
            options,
        }
    }

    pub fn page<'a>(&'a mut self, budget: &'a Budget, guard: &'a mut dyn Guard) -> Page<'a> {
        self.drain();
        self.keep_drawing();
        (self.following, self.settled) = (None, false);
        Page { tabs: self, budget, guard, clearance: Default::default() }
    }

    /// Applies events until the thread is woken, the browser goes, or `until`.
    pub fn idle(&mut self, until: Instant) {
        while !self.link.is_closed() && Instant::now() < until {
            if self.pump(until) {
                return;
            }
        }
    }

    /// Applies the events that have arrived, without waiting.
    pub fn drain(&mut self) {
        while let Some(incoming) = self.link.next(Instant::now()) {
            self.receive(incoming);
        }
        self.attend();
    }

    /// Waits for one message and applies it. Says whether it was a wake-up.
    pub(super) fn pump(&mut self, until: Instant) -> bool {
        let due = [
            self.watch.as_ref().map(|watch| watch.due),
            self.dialog.as_ref().map(|parked| parked.expires),
            self.mirror.as_ref().and_then(Mirror::due),
        ];
        let incoming = self.link.next(due.into_iter().flatten().fold(until, Instant::min));
        let woken = matches!(incoming, Some(Incoming::Wake));
        incoming.into_iter().for_each(|incoming| self.receive(incoming));
        self.attend();
        woken
    }

    fn receive(&mut self, incoming: Incoming) {
        self.last_title.confirmed.take_if(|_| !matches!(incoming, Incoming::Wake));
        match incoming {
            Incoming::Reply(reply) => {
                let unread = self.caught_up(reply).and_then(|reply| self.read_front(reply));
                self.replies.extend(unread.map(|reply| (reply.id(), reply)));
            }
            Incoming::Event(session, event) => {
                self.watch_for_popups(&event);
                session.iter().for_each(|session| self.write_log(session, &event));
                self.record(session.as_ref(), &event);
                self.apply(session, event);
            }
            Incoming::Wake | Incoming::Closed => {}
        }
    }

    fn attend(&mut self) {
        self.reflect();
        self.land_arrivals();
        self.expire_dialog();
        self.run_watchdog();
    }

    pub fn browser_is_gone(&self) -> bool {
        self.link.is_closed()
    }

    pub fn highest_ref(&self) -> u64 {
        self.refs.highest()
    }

    pub fn begin_request(&mut self) {
        self.given_input.clear();
    }

    /// Whether input was sent, a page loaded or JavaScript run since this was last asked.
    pub fn take_touched(&mut self) -> bool {
        std::mem::take(&mut self.touched)
    }

    /// Whether an action has just ended with nothing left running: no request, no loop, no timer
    /// however long.
    pub fn take_settled(&mut self) -> bool {
        std::mem::take(&mut self.settled)
    }

    /// What the agent must be told, each thing once.
    pub fn take_notices(&mut self) -> Vec<String> {
        let mut notices = std::mem::take(&mut self.notices);
        if notices.len() > MOST_NOTICES {
            notices[MOST_NOTICES] = "More happened than is listed here.".into();
        }
        notices.extend(self.dialog.as_mut().and_then(Parked::announce));
        notices
    }

    pub fn notice(&mut self, text: impl Into<String>) {
        let text = text.into();
        if self.notices.len() <= MOST_NOTICES && !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    /// Applies to tabs that are opened from now on, and to how every action is settled.
    pub fn set_untracked(&mut self, untracked: bool) {
        self.options.untracked = untracked;
    }

    /// The address of the current tab, without asking the page.
    pub fn url(&self) -> Option<&str> {
        Some(&self.top_frame()?.url)
    }

    /// Whether showing the current tab's address again would repeat a POST.
    pub(super) fn was_posted(&self) -> bool {
        self.top_frame().is_some_and(|top| top.answer.posted)
    }

    pub fn close_all(&mut self) {
        while let Some(tab) = self.list.last().map(|tab| tab.id.clone()) {
            self.close(&tab);
        }
    }

    pub(super) fn close(&mut self, tab: &TargetId) {
        // One that was lost may be another session's by now.
        match self.tab(tab).filter(|tab| tab.broken != Some(Broken::Lost)) {
            Some(lent) if self.link.is_lent(tab) => {
                self.link.notify(None, &DetachFromTarget { session_id: &lent.session })
            }
            Some(_) => self.link.notify(None, &CloseTarget { target_id: tab }),
            None => {}
        }
        self.forget_tab(tab);
    }

    pub(super) fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    pub(super) fn tab(&self, id: &TargetId) -> Option<&Tab> {
        self.list.iter().find(|tab| tab.id == *id)
    }

    pub(super) fn current(&self) -> Option<&Tab> {
        self.tab(self.current.as_ref()?)
    }

    /// The current tab's own frame.
    pub(super) fn top_frame(&self) -> Option<&Frame> {
        self.frames.get(&main_frame_of(self.current.as_ref()?))
    }

    /// Whether a navigation or a closing that we asked for is being followed.
    pub(super) fn is_leaving(&self) -> bool {
        self.following.as_ref().is_some_and(|following| following.leaving)
    }

    /// What has cut a tab's work short. One that is sealed did arrive.
    pub(super) fn mishap_of(&self, id: &TargetId) -> Option<&'static str> {
        self.tab(id)?.broken.filter(|broken| *broken != Broken::Sealed).map(Broken::what)
    }

    pub(super) fn tab_mut(&mut self, id: &TargetId) -> Option<&mut Tab> {
        self.list.iter_mut().find(|tab| tab.id == *id)
    }

    pub(super) fn index_of(&self, id: &TargetId) -> Option<usize> {
        self.list.iter().position(|tab| tab.id == *id)
    }

    /// A tab's frames, the top one first.
    pub(super) fn frames_of(&self, tab: &TargetId) -> Vec<FrameId> {
        let mut frames: Vec<_> =
            self.frames.iter().filter(|(_, frame)| frame.tab == *tab).collect();
        frames.sort_by_key(|(_, frame)| frame.serial);
        frames.into_iter().map(|(id, _)| id.clone()).collect()
    }

    pub(super) fn add_tab(&mut self, id: TargetId, session: SessionId, opener: Option<TargetId>) {
        let frame = Frame::new(id.clone(), None, session.clone(), self.next_serial());
        self.frames.insert(main_frame_of(&id), frame);
        // A window has the size that a person gave it.
        let viewport = (!self.options.headed).then_some(DEFAULT_VIEWPORT);
        if let Some((width, height)) = viewport {
            let metrics = emulation::SetDeviceMetricsOverride {
                width,
                height,
                device_scale_factor: 0.0,
                mobile: false,
            };
            self.link.notify(Some(&session), &metrics);
        }
        self.set_up(&session, &id);
        let arriving = opener.is_some().then(Instant::now);
        self.list.push(Tab {
            id,
            session,
            opener,
            arriving,
            broken: None,
            kept_in_front: false,
            kept_drawing: false,
            viewport,
            held: Default::default(),
            views: Default::default(),
            log: super::Log::new(self.options.event_entries),
        });
    }

    /// Prepares a page or an out-of-process frame, and lets it run. A paused target answers
    /// nothing, so nothing is awaited.
    pub(super) fn set_up(&mut self, session: &SessionId, tab: &TargetId) {
        self.sessions.insert(session.clone(), tab.clone());
        self.intercept(session);
        let (link, to) = (&self.link, Some(session));
        link.notify(to, &page::Enable {});
        link.notify(to, &page::SetLifecycleEventsEnabled { enabled: true });
        link.notify(
            to,
            &network::Enable {
                max_total_buffer_size: 8 << 20,
                max_resource_buffer_size: 1 << 20,
                max_post_data_size: 1,
            },
        );
        link.notify(to, &console::Enable {});
        link.notify(to, &console::EnableLog {});
        link.notify(
            to,
            &page::AddScriptOnNewDocument {
                source: &early_source(&self.channel, self.options.untracked),
            },
        );
        if !self.options.headed {
            link.notify(to, &page::SetInterceptFileChooserDialog { enabled: true });
        }
        // Chrome pauses workers whether or not the filter names them, so they are attached in order
        // to be let go.
        link.notify(
            to,
            &SetAutoAttach::paused(&[
                "iframe",
                "worker",
                "worklet",
                "service_worker",
                "shared_worker",
            ]),
        );
        link.notify(to, &runtime::RunIfWaitingForDebugger {});
    }

    /// Its opener becomes current again, or else the newest tab.
    pub(super) fn forget_tab(&mut self, id: &TargetId) {
        let Some(index) = self.index_of(id) else { return };
        let tab = self.list.remove(index);
        self.forget_frame(&tab.main_frame());
        self.last_closed = Some(tab.main_frame());
        self.sessions.retain(|_, owner| owner != id);
        self.dialog.take_if(|parked| parked.session == tab.session);
        if self.current.as_ref() == Some(id) {
            let opener = tab.opener.filter(|opener| self.tab(opener).is_some());
            self.current = opener.or_else(|| self.list.last().map(|tab| tab.id.clone()));
        }
    }

    pub(super) fn forget_frame(&mut self, id: &FrameId) {
        self.forget_document(id);
        self.frames.remove(id);
    }

    /// Drops all that belonged to a frame's document: its frames, its world and its refs.
    pub(super) fn forget_document(&mut self, id: &FrameId) {
        let children = self.frames.iter().filter(|(_, frame)| frame.parent.as_ref() == Some(id));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.forget_frame(&child);
        }
        self.requests.retain(|_, request| request.frame != *id || request.is_document());
        self.forget_world(id);
    }

    pub(super) fn forget_world(&mut self, id: &FrameId) {
        if let Some(document) = self.frames.get_mut(id).and_then(|frame| frame.document.take()) {
            self.worlds.remove(&document);
            self.refs.forget(|key| key.document == document);
        }
    }
}
