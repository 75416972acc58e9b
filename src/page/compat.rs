//! Second names, while callers move from one to the other.

use super::{Download, Page, Tabs};
use crate::base::Result;
use crate::cdp::TargetId;
use crate::store::FileAccess;
use std::path::PathBuf;
use std::sync::Arc;

pub use super::{
    Audience as LiveViewer, Chooser as FileChooser, Click as ClickOptions,
    Exchange as LoggedRequest, Happening as PageEvent, Holding as HeldInput, Input as PlannedInput,
    Landing as NavigationResult, Log as TabLog, Message as ConsoleMessage, Picture as Screenshot,
    Reading as LogExcerpt, Scene as ViewState, Shot as ScreenshotOptions, Size as ViewportSize,
    Snap as SnapshotOptions, Step as GuardedStep, Strays as UnownedTabFilter,
    Subject as EvaluateOn, Until as WaitCondition, Wishes as ViewerSettings,
};

impl Tabs {
    pub fn set_url_policy(&mut self, hosts: Option<Vec<String>>, files: FileAccess) {
        self.set_fence(hosts, files)
    }
    pub fn set_live_viewer(&mut self, viewer: Option<Arc<dyn LiveViewer>>) {
        self.mirror_to(viewer)
    }
    pub fn is_controlled_by_person(&self) -> bool {
        self.is_in_a_persons_hands()
    }
    pub fn event_at(&self, position: usize) -> Option<PageEvent> {
        self.happening(position)
    }
    pub fn download_status(
        &self,
        download: &Download,
    ) -> Option<(String, Option<Result<PathBuf, String>>)> {
        self.fate_of(download)
    }
    pub fn navigation_result(&self, tab: &TargetId) -> Option<NavigationResult> {
        self.landing_of(tab)
    }
}

impl Page<'_> {
    pub fn first_view(&mut self) -> Result<String> {
        self.arrival()
    }
    pub fn changes(&mut self) -> Result<String> {
        self.outcome()
    }
    pub fn switch_to(&mut self, tab: &TargetId) -> Result<()> {
        self.turn_to(tab)
    }
    pub fn go_in_history(&mut self, steps: i64) -> Result<NavigationResult> {
        self.go(steps)
    }
    pub fn is_inaccessible(&self) -> bool {
        self.is_sealed()
    }
}
