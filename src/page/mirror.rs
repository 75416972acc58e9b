//! Shows the current tab to someone outside the session's thread, and follows it through popups and
//! dialogs.

use super::{Dialog, Tabs};
use crate::base::after;
use crate::cdp::emulation::{
    ClearDeviceMetricsOverride, SetDeviceMetricsOverride, SetFocusEmulationEnabled,
};
use crate::cdp::page::{
    ScreencastFrame, ScreencastFrameAck, StartScreencast, StartUnseenScreencast, StopScreencast,
};
use crate::cdp::{Link, SessionId};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

const JPEG_QUALITY: u8 = 80;
/// A popup that has loaded nothing by then was filled in by its opener.
const BLANK_POPUP: Duration = Duration::from_millis(500);
/// Longer than a caret takes to blink, since a tab that keeps drawing corrects its own picture.
const STILL: Duration = Duration::from_millis(700);

pub trait Audience: Send + Sync {
    fn wishes(&self) -> Wishes;
    fn show(&self, scene: Scene);
    fn paint(&self, frame: ScreencastFrame);
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Wishes {
    pub pictures: bool,
    /// A person works the page, so its dialogs are theirs to answer.
    pub hands_on: bool,
    /// Their screen, which the page is laid out for until they let go.
    pub size: Option<Size>,
    /// The current tab is a scratch one, and not to be followed.
    pub stay: bool,
}

/// In CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub tab: Option<SessionId>,
    pub url: String,
    pub is_loading: bool,
    pub is_popup: bool,
    /// With the tab that asks, which may be another than the current one.
    pub dialog: Option<(SessionId, Dialog)>,
}

pub(super) struct Mirror {
    audience: Arc<dyn Audience>,
    casting: Option<SessionId>,
    /// The tabs that have been given the person's size instead of their own.
    fitted: HashMap<SessionId, Size>,
    last_picture: String,
    /// Chrome drops frames around a resize and when it is busy, so the last one of a tab that then
    /// lies still may be stale. The cast starts over at this time, until that brings the same
    /// picture again.
    recast: Option<Instant>,
    is_recast: bool,
}

impl Mirror {
    pub fn due(&self) -> Option<Instant> {
        self.recast
    }

    fn doubt_picture(&mut self) {
        (self.recast, self.is_recast) = (self.casting.as_ref().map(|_| after(STILL)), false);
    }
}

impl Tabs {
    /// A tab behind another draws once a second, even under focus emulation, unless something
    /// records it. That costs a copy of each frame, so it waits until there is another tab to be
    /// behind.
    pub(super) fn keep_drawing(&mut self) {
        let shares_window = self.options.context.is_none() && self.link.attached_pages() > 1;
        if !(self.is_borrowed() || shares_window || self.list.len() > 1) {
            return;
        }
        let casting = self.mirror.as_ref().and_then(|mirror| mirror.casting.as_ref());
        for tab in self.list.iter_mut().filter(|tab| tab.kept_in_front) {
            let is_cast = casting == Some(&tab.session);
            if !std::mem::replace(&mut tab.kept_drawing, !is_cast) && !is_cast {
                let unseen = StartUnseenScreencast {
                    max_width: 8,
                    max_height: 8,
                    every_nth_frame: i32::MAX,
                };
                self.link.notify(Some(&tab.session), &unseen);
            }
        }
    }

    /// `None` ends the mirroring, and puts the tabs back as they were.
    pub fn mirror_to(&mut self, audience: Option<Arc<dyn Audience>>) {
        self.cast(None);
        self.fit(None);
        self.mirror = audience.map(|audience| Mirror {
            audience,
            casting: None,
            fitted: HashMap::new(),
            last_picture: String::new(),
            recast: None,
            is_recast: false,
        });
        self.reflect();
    }

    pub fn is_in_a_persons_hands(&self) -> bool {
        self.mirror.as_ref().is_some_and(|mirror| mirror.audience.wishes().hands_on)
    }

    /// Brings the tabs and the audience level with each other.
    pub(super) fn reflect(&mut self) {
        let Some(audience) = self.mirror.as_ref().map(|mirror| mirror.audience.clone()) else {
            return;
        };
        let wishes = audience.wishes();
        self.recast_if_still();
        if wishes.stay {
            return;
        }
        if wishes.hands_on {
            self.dialog
                .iter_mut()
                .for_each(|parked| parked.expires = after(self.options.dialog_timeout));
            self.follow_blank_popup();
        }
        let tab =
            self.current.as_ref().and_then(|id| self.tab(id)).filter(|tab| tab.broken.is_none());
        let scene = Scene {
            tab: tab.map(|tab| tab.session.clone()),
            url: self.url().unwrap_or_default().to_owned(),
            is_loading: tab
                .and_then(|tab| self.frames.get(&tab.main_frame()))
                .is_some_and(|top| top.is_loading()),
            is_popup: tab.is_some_and(|tab| tab.opener.is_some()),
            dialog: self
                .dialog
                .as_ref()
                .map(|parked| (parked.session.clone(), parked.dialog.clone())),
        };
        self.cast(scene.tab.clone().filter(|_| wishes.pictures));
        self.fit(wishes.size);
        audience.show(scene);
    }

    pub(super) fn pictured(&mut self, session: SessionId, frame: ScreencastFrame) {
        self.link.notify(Some(&session), &ScreencastFrameAck { session_id: frame.session_id });
        let Some(mirror) = self.mirror.as_mut().filter(|it| it.casting.as_ref() == Some(&session))
        else {
            return;
        };
        if frame.data != mirror.last_picture {
            mirror.last_picture.clone_from(&frame.data);
            mirror.doubt_picture();
        } else if mirror.is_recast {
            mirror.recast = None;
        }
        mirror.audience.paint(frame);
    }

    fn recast_if_still(&mut self) {
        let is_due = |mirror: &&mut Mirror| mirror.recast.is_some_and(|due| due <= Instant::now());
        let Some(mirror) = self.mirror.as_mut().filter(is_due) else { return };
        (mirror.recast, mirror.is_recast) = (Some(after(STILL)), true);
        mirror.casting.iter().for_each(|tab| start_cast(&self.link, tab));
    }

    fn follow_blank_popup(&mut self) {
        let is_idle = |tab| {
            self.frames.get(&super::frame::main_frame_of(tab)).is_some_and(|top| !top.is_loading())
        };
        let mut waited_for = self
            .list
            .iter()
            .filter(|tab| tab.arriving.is_some_and(|at| at.elapsed() >= BLANK_POPUP));
        if let Some(popup) = waited_for.find(|tab| is_idle(&tab.id)).map(|tab| tab.id.clone()) {
            self.arrive(&popup);
        }
    }

    fn cast(&mut self, tab: Option<SessionId>) {
        let Some(mirror) = self.mirror.as_mut().filter(|mirror| mirror.casting != tab) else {
            return;
        };
        let earlier = std::mem::replace(&mut mirror.casting, tab);
        if let Some(earlier) = &earlier {
            self.link.notify(Some(earlier), &StopScreencast {});
        }
        if let Some(tab) = &mirror.casting {
            // A tab that another one hides gets no frames.
            self.link.notify(Some(tab), &SetFocusEmulationEnabled { enabled: true });
            start_cast(&self.link, tab);
        }
        mirror.doubt_picture();
        self.keep_drawing();
    }

    fn fit(&mut self, wanted: Option<Size>) {
        let Some(mirror) = &mut self.mirror else { return };
        let resize = |tab: &SessionId, Size { width, height }| {
            let metrics =
                SetDeviceMetricsOverride { width, height, device_scale_factor: 0.0, mobile: false };
            self.link.notify(Some(tab), &metrics);
        };
        match (wanted, &mirror.casting) {
            (Some(size), Some(tab)) if mirror.fitted.insert(tab.clone(), size) != Some(size) => {
                resize(tab, size);
                mirror.doubt_picture();
            }
            (Some(_), _) => {}
            (None, _) => {
                for tab in
                    self.list.iter().filter(|tab| mirror.fitted.remove(&tab.session).is_some())
                {
                    match tab.viewport {
                        Some((width, height)) => resize(&tab.session, Size { width, height }),
                        None => {
                            self.link.notify(Some(&tab.session), &ClearDeviceMetricsOverride {})
                        }
                    }
                }
            }
        }
    }
}

fn start_cast(link: &Link, tab: &SessionId) {
    link.notify(Some(tab), &StopScreencast {});
    link.notify(Some(tab), &StartScreencast { format: "jpeg", quality: JPEG_QUALITY });
}
