//! [`Tabs`]: the parts that make up one session's state, and the loop that feeds them Chrome's
//! events.

use super::Page;
use super::action::tool::PageTools;
use super::dialog::Dialogs;
use super::emulation::Emulation;
use super::emulation::init_scripts::InitScripts;
use super::emulation::permissions::Permissions;
use super::files::downloads::{self, Downloads};
use super::guard::Guard;
use super::guard::permit::Grant;
use super::locate::lasting::StepFacts;
use super::logs::event_feed::{self, EventFeed};
use super::logs::event_log::EventLog;
use super::logs::tab_log::{self};
use super::logs::typed_secrets::TypedSecrets;
use super::media::live_view::{self, LiveView};
use super::media::screencast::{self, Screencast};
use super::network::interceptor::Interceptor;
use super::network::one_time::OneTimeAddresses;
use super::network::requests::OpenRequests;
use super::network::url_policy::UrlPolicy;
use super::network::{self, NetworkState, routes};
use super::notices::Notices;
use super::options::Options;
use super::runtime::calls::Replies;
use super::runtime::watchdog::{self, Watchdog};
use super::runtime::world::Worlds;
use super::settle::activity::Activity;
use super::targets::borrowed::{self, BorrowedBrowser};
use super::targets::front_tab::{self, FrontTab};
use super::targets::title::TitleCache;
use super::targets::{Targets, events};
use crate::base::Budget;
use crate::cdp::{Incoming, Link};
use crate::snapshot::Refs;
use crate::store::Capabilities;
use std::time::Instant;

/// One session's tabs, between requests too. Each part keeps its own state private.
pub struct Tabs {
    pub(super) link: Link,
    pub(super) options: Options,
    pub(super) capabilities: Capabilities,
    pub(super) notices: Notices,
    pub(super) dialogs: Dialogs,
    pub(super) refs: Refs,
    pub(super) page_tools: PageTools,
    pub step_facts: StepFacts,
    // targets/
    pub(super) targets: Targets,
    pub(super) borrowed: BorrowedBrowser,
    pub(super) front_tab: FrontTab,
    pub(super) title: TitleCache,
    // emulation/
    pub(super) emulation: Emulation,
    pub(super) permissions: Permissions,
    pub(super) init_scripts: InitScripts,
    // runtime/
    pub(super) replies: Replies,
    pub(super) worlds: Worlds,
    pub(super) watchdog: Watchdog,
    // network/
    pub(super) requests: OpenRequests,
    pub(super) one_time: OneTimeAddresses,
    pub(super) interceptor: Interceptor,
    pub(super) url_policy: UrlPolicy,
    pub(super) network: NetworkState,
    // settle/, files/, logs/ and media/
    pub(super) activity: Activity,
    pub(super) downloads: Downloads,
    pub(super) event_log: EventLog,
    pub(super) event_feed: EventFeed,
    pub(super) typed_secrets: TypedSecrets,
    pub(super) screencast: Screencast,
    pub(super) live_view: Option<LiveView>,
    pub(super) is_page_unseen: bool,
}

impl Tabs {
    /// Opens no tab until one is needed.
    pub fn new(link: Link, options: Options) -> Self {
        link.listen_to_browser();
        Self {
            link,
            capabilities: options.provider.capabilities(),
            notices: Notices::default(),
            dialogs: Dialogs::new(options.dialog_timeout),
            refs: Refs::after(options.highest_ref),
            step_facts: StepFacts::default(),
            page_tools: PageTools::default(),
            targets: Targets::default(),
            borrowed: BorrowedBrowser::default(),
            front_tab: FrontTab::default(),
            title: TitleCache::default(),
            emulation: Emulation::default(),
            permissions: Permissions::default(),
            init_scripts: InitScripts::default(),
            replies: Replies::default(),
            worlds: Worlds::new(),
            watchdog: Watchdog::default(),
            requests: OpenRequests::default(),
            one_time: OneTimeAddresses::default(),
            interceptor: Interceptor::default(),
            url_policy: UrlPolicy::default(),
            network: NetworkState::default(),
            activity: Activity::default(),
            downloads: Downloads::default(),
            event_log: EventLog::default(),
            event_feed: EventFeed::default(),
            typed_secrets: TypedSecrets::default(),
            screencast: Screencast::default(),
            live_view: None,
            is_page_unseen: false,
            options,
        }
    }

    pub fn page<'a>(&'a mut self, budget: &'a Budget, guard: &'a mut dyn Guard) -> Page<'a> {
        self.drain();
        screencast::keep_tabs_drawing(self);
        self.activity.end();
        self.activity.set_settled(false);
        Page { tabs: self, budget, guard, grant: Grant::default() }
    }

    // The event loop.

    /// Applies events until the thread is woken, the browser goes, or `until`.
    pub fn idle(&mut self, until: Instant) {
        self.network.close_spare_page();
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
        self.run_due_work();
    }

    /// Waits for one message and applies it. Says whether it was a wake-up.
    pub(super) fn pump(&mut self, until: Instant) -> bool {
        let timers = [
            self.watchdog.due(),
            self.dialogs.due(),
            self.screencast.due(),
            self.network.routing.due(),
        ];
        let incoming = self.link.next(timers.into_iter().flatten().fold(until, Instant::min));
        let woken = matches!(incoming, Some(Incoming::Wake));
        if let Some(incoming) = incoming {
            self.receive(incoming);
        }
        self.run_due_work();
        woken
    }

    fn receive(&mut self, incoming: Incoming) {
        if !matches!(incoming, Incoming::Wake) {
            self.title.invalidate();
        }
        match incoming {
            Incoming::Reply(reply) if self.borrowed.awaits(&reply) => {
                borrowed::on_reply(self, &reply)
            }
            Incoming::Reply(reply) if self.front_tab.awaits(&reply) => {
                front_tab::on_reply(self, &reply)
            }
            Incoming::Reply(reply) => self.replies.add(reply),
            Incoming::Event(session, event) => {
                if self.is_borrowed() {
                    self.borrowed.on_event(&event);
                }
                if let Some(session) = &session {
                    tab_log::on_event(self, session, &event);
                    network::on_event(self, session, &event);
                }
                event_feed::on_event(self, session.as_ref(), &event);
                self.event_log.on_event(&mut self.targets, session.as_ref(), &event);
                events::apply(self, session, event);
            }
            Incoming::Wake | Incoming::Closed => {}
        }
    }

    fn run_due_work(&mut self) {
        self.screencast.restart_if_still(&self.link);
        routes::release_due(self);
        live_view::update(self);
        downloads::finish_transfers(self);
        self.dialogs.dismiss_if_expired(&self.link, &mut self.notices);
        watchdog::run_if_due(self);
    }
}
