//! Earlier names, while callers move to the present ones.

use super::action::{
    click, dismiss, drag, field, fill, gesture, scroll, select, toggle, typing, upload,
};
use super::*;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::store::FileAccess;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use super::action::field::FieldKind;
pub use super::fault::after_input;
pub use super::{
    ClickOptions as Click, ConsoleMessage as Message, EvaluateOn as Subject,
    FileChooser as Chooser, GuardedStep as Step, HeldInput as Holding, LiveViewer as Audience,
    LogExcerpt as Reading, LoggedRequest as Exchange, NavigationResult as Landing,
    PageEvent as Happening, PlannedInput as Input, Screenshot as Picture,
    ScreenshotOptions as Shot, SnapshotOptions as Snap, TabLog as Log, UnownedTabFilter as Strays,
    ViewState as Scene, ViewerSettings as Wishes, ViewportSize as Size, WaitCondition as Until,
};

impl Tabs {
    pub fn set_fence(&mut self, hosts: Option<Vec<String>>, files: FileAccess) {
        self.set_url_policy(hosts, files)
    }
    pub fn mirror_to(&mut self, viewer: Option<Arc<dyn LiveViewer>>) {
        self.set_live_viewer(viewer)
    }
    pub fn is_in_a_persons_hands(&self) -> bool {
        self.is_controlled_by_person()
    }
    pub fn happening(&self, position: usize) -> Option<PageEvent> {
        self.event_at(position)
    }
    pub fn fate_of(
        &self,
        download: &Download,
    ) -> Option<(String, Option<Result<PathBuf, String>>)> {
        self.download_status(download)
    }
    pub fn landing_of(&self, tab: &TargetId) -> Option<NavigationResult> {
        self.navigation_result(tab)
    }
}

impl Page<'_> {
    pub fn arrival(&mut self) -> Result<String> {
        self.first_view()
    }
    pub fn outcome(&mut self) -> Result<String> {
        self.changes()
    }
    pub fn turn_to(&mut self, tab: &TargetId) -> Result<()> {
        self.switch_to(tab)
    }
    pub fn go(&mut self, steps: i64) -> Result<NavigationResult> {
        self.go_in_history(steps)
    }
    pub fn is_sealed(&self) -> bool {
        self.is_inaccessible()
    }
    pub fn click(&mut self, t: &Target, o: &ClickOptions) -> Result<()> {
        click::click(self, t, o)
    }
    pub fn hover(&mut self, t: &Target) -> Result<()> {
        click::hover(self, t)
    }
    pub fn drag(&mut self, a: &Target, b: &Target) -> Result<()> {
        drag::drag(self, a, b)
    }
    pub fn reveal(&mut self, t: &Target) -> Result<Point> {
        scroll::scroll_into_view(self, t)
    }
    pub fn fill(&mut self, t: &Target, x: Text) -> Result<()> {
        fill::fill(self, t, x)
    }
    pub fn field_kind(&mut self, t: &Target) -> Result<FieldKind> {
        field::field_kind(self, t)
    }
    pub fn was_rejected(&self) -> bool {
        self.tabs.activity.was_rejected()
    }
    pub fn type_text(
        &mut self,
        x: Text,
        t: Option<&Target>,
        pause: impl Fn() -> Duration,
    ) -> Result<()> {
        typing::type_text(self, x, t, Pace::Fixed(pause()))
    }
    pub fn insert(&mut self, x: Text) -> Result<()> {
        typing::insert(self, x)
    }
    pub fn press(&mut self, k: &str, t: Option<&Target>) -> Result<()> {
        typing::press(self, k, t)
    }
    pub fn gesture(&mut self, g: Gesture, held: &mut HeldInput) -> Result<()> {
        let done = gesture::perform_gesture(self, g);
        self.copy_held(held);
        done
    }
    pub fn set_key(&mut self, k: &str, down: bool, held: &mut HeldInput) -> Result<()> {
        let done = typing::set_key(self, k, down);
        self.copy_held(held);
        done
    }
    fn copy_held(&self, held: &mut HeldInput) {
        if let Some(tab) = self.tabs.current_id() {
            *held = self.tabs.held_input(&tab);
        }
    }
    pub fn select(&mut self, t: &Target, c: &[Choice]) -> Result<Vec<String>> {
        select::select(self, t, c)
    }
    pub fn set_checked(&mut self, t: &Target, on: bool) -> Result<()> {
        toggle::set_checked(self, t, on).map(drop)
    }
    pub fn set_checked_aloud(&mut self, t: &Target, checked: bool) -> Result<()> {
        self.perform(&Action::SetChecked { target: t.clone(), checked, notice_if_unchanged: true })
            .map(drop)
    }
    pub fn set_focus(&mut self, t: &Target, on: bool) -> Result<()> {
        typing::set_focus(self, t, on)
    }
    pub fn scroll(&mut self, t: Option<&Target>, how: Option<Scroll>) -> Result<String> {
        scroll::scroll_box(self, t, how)?;
        scroll::view_after_scroll(self)
    }
    pub fn upload(&mut self, t: &Target, p: &[PathBuf]) -> Result<()> {
        upload::upload(self, t, p)
    }
    pub fn answer_chooser(&mut self, c: &FileChooser, p: &[PathBuf]) -> Result<()> {
        upload::answer_chooser(self, c, p)
    }
    pub fn dialog(&mut self, accept: bool, text: Option<&str>) -> Result<()> {
        dialog::answer(self, accept, text)
    }
    pub fn dismiss(&mut self) -> Result<()> {
        dismiss::dismiss(self)
    }
    pub fn viewport(&mut self, w: u32, h: u32) -> Result<()> {
        emulation::set_viewport(self, w, h)
    }
}
