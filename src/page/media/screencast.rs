//! The only user of CDP's screencast. Chrome runs one for each tab, so all who want frames share
//! it.

use crate::base::after;
use crate::cdp::emulation::SetFocusEmulationEnabled;
use crate::cdp::page::{
    ScreencastFrame, ScreencastFrameAck, StartScreencast, StartUnseenScreencast, StopScreencast,
};
use crate::cdp::{Link, SessionId};
use crate::page::Tabs;
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

const JPEG_QUALITY: u8 = 80;
/// Longer than a caret takes to blink, since a tab that keeps drawing corrects its own picture.
const STILL: Duration = Duration::from_millis(700);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Subscription(u64);

type FrameHandler = Box<dyn Fn(&ScreencastFrame) + Send>;

#[derive(Default)]
pub struct Screencast {
    /// The tabs that have subscribers.
    casts: HashMap<SessionId, Cast>,
    /// The tabs that are recorded, with no subscriber, only so that they keep drawing.
    kept_drawing: HashSet<SessionId>,
    last_subscription: u64,
}

#[derive(Default)]
struct Cast {
    subscribers: Vec<(Subscription, FrameHandler)>,
    last_picture: String,
    /// Chrome drops frames around a resize and when it is busy, so the last one of a tab that then
    /// lies still may be stale. The cast restarts at this time, until that brings the same picture.
    restart_at: Option<Instant>,
    was_restarted: bool,
}

impl Cast {
    fn verify_later(&mut self) {
        self.restart_at = Some(after(STILL));
        self.was_restarted = false;
    }
}

impl Screencast {
    /// Calls `handler` with each JPEG frame of the tab, beginning with the present one.
    pub fn subscribe(
        &mut self,
        link: &Link,
        tab: &SessionId,
        handler: FrameHandler,
    ) -> Subscription {
        self.last_subscription += 1;
        let subscription = Subscription(self.last_subscription);
        // A tab that another one hides gets no frames.
        link.notify(Some(tab), &SetFocusEmulationEnabled { enabled: true });
        restart(link, tab);
        self.kept_drawing.remove(tab);
        let cast = self.casts.entry(tab.clone()).or_default();
        cast.subscribers.push((subscription, handler));
        cast.verify_later();
        subscription
    }

    /// A tab's cast stops with its last subscriber. Call [`keep_tabs_drawing`] afterwards.
    pub fn unsubscribe(&mut self, link: &Link, subscription: Subscription) {
        for cast in self.casts.values_mut() {
            cast.subscribers.retain(|(own, _)| *own != subscription);
        }
        for (tab, _) in self.casts.extract_if(|_, cast| cast.subscribers.is_empty()) {
            link.notify(Some(&tab), &StopScreencast {});
        }
    }

    pub fn forget_tab(&mut self, tab: &SessionId) {
        self.casts.remove(tab);
        self.kept_drawing.remove(tab);
    }

    pub fn note_resize(&mut self, tab: &SessionId) {
        if let Some(cast) = self.casts.get_mut(tab) {
            cast.verify_later();
        }
    }

    pub fn on_frame(&mut self, link: &Link, tab: &SessionId, frame: &ScreencastFrame) {
        link.notify(Some(tab), &ScreencastFrameAck { session_id: frame.session_id });
        let Some(cast) = self.casts.get_mut(tab) else { return };
        if frame.data != cast.last_picture {
            cast.last_picture.clone_from(&frame.data);
            cast.verify_later();
        } else if cast.was_restarted {
            cast.restart_at = None;
        }
        for (_, handler) in &cast.subscribers {
            handler(frame);
        }
    }

    /// When [`Screencast::restart_if_still`] next has work.
    pub fn due(&self) -> Option<Instant> {
        self.casts.values().filter_map(|cast| cast.restart_at).min()
    }

    pub fn restart_if_still(&mut self, link: &Link) {
        for (tab, cast) in &mut self.casts {
            if cast.restart_at.is_some_and(|due| due <= Instant::now()) {
                cast.restart_at = Some(after(STILL));
                cast.was_restarted = true;
                restart(link, tab);
            }
        }
    }

    fn keep_drawing(&mut self, link: &Link, tab: &SessionId) {
        if self.casts.contains_key(tab) || self.kept_drawing.contains(tab) {
            return;
        }
        self.kept_drawing.insert(tab.clone());
        let unseen =
            StartUnseenScreencast { max_width: 8, max_height: 8, every_nth_frame: i32::MAX };
        link.notify(Some(tab), &unseen);
    }
}

/// A tab behind another draws once a second, even under focus emulation, unless something records
/// it. Recording costs a copy of each frame, so it begins only once there is another tab.
pub fn keep_tabs_drawing(tabs: &mut Tabs) {
    let shares_window = tabs.options.context.is_none() && tabs.link.attached_pages() > 1;
    if tabs.is_borrowed() || shares_window || tabs.targets.tabs().len() > 1 {
        for tab in tabs.targets.tabs().filter(|tab| tab.emulates_focus) {
            tabs.screencast.keep_drawing(&tabs.link, &tab.session);
        }
    }
}

fn restart(link: &Link, tab: &SessionId) {
    link.notify(Some(tab), &StopScreencast {});
    link.notify(Some(tab), &StartScreencast { format: "jpeg", quality: JPEG_QUALITY });
}
