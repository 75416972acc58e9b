//! What a session may ask of [`Tabs`] between steps. None of it waits for a page.

use super::Tabs;
use super::dialog::Dialog;
use super::emulation::init_scripts::{self};
use super::emulation::permissions::{self, GrantedPermission};
use super::emulation::{self, Emulation};
use super::input::HeldInput;
use super::logs::event_feed::EventFeed;
use super::logs::event_log::{Download, PageEvent};
use super::logs::tab_log::TabLog;
use super::media::live_view::{self, LiveView, LiveViewer};
use super::navigate::NavigationResult;
use super::network::interceptor::{self};
use super::network::settings::NetworkSettings;
use super::network::{self};
use super::targets::borrowed::{self};
use super::targets::lifecycle;
use crate::base::{Budget, Result, Secret};
use crate::cdp::page::SetInterceptFileChooserDialog;
use crate::cdp::target::ActivateTarget;
use crate::cdp::{Link, TargetId};
use crate::store::FileAccess;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

impl Tabs {
    // The browser.

    pub fn browser_is_gone(&self) -> bool {
        self.link.is_closed()
    }

    /// Fails unless the browser answers.
    pub fn check_browser(&mut self, control: &mut Link, budget: &Budget) -> Result<()> {
        self.title.confirm(self.targets.current_id(), control, budget)
    }

    /// Whether the browser is someone else's, so that only our own tabs may be touched.
    pub(super) fn is_borrowed(&self) -> bool {
        !self.capabilities.owns_browser
    }

    /// Whether the browser has a person's own clipboard and devices.
    pub fn is_persons_browser(&self) -> bool {
        self.is_borrowed() || self.options.headed
    }

    /// Whether the session may reach the cookies of the browser's owner. An adopted tab's popups
    /// have them too.
    pub fn has_borrowed_cookies(&self) -> bool {
        self.is_borrowed() && (self.options.context.is_none() || self.borrowed.has_adopted())
    }

    // The tabs. None of these asks a page anything.

    pub fn ids(&self) -> Vec<TargetId> {
        self.targets.tabs().map(|tab| tab.id.clone()).collect()
    }

    pub fn current_id(&self) -> Option<TargetId> {
        self.targets.current_id().cloned()
    }

    /// The address of the current tab.
    pub fn url(&self) -> Option<&str> {
        Some(&self.targets.top_frame()?.url)
    }

    /// `None` once the tab is closed.
    pub fn url_of(&self, tab: &TargetId) -> Option<&str> {
        Some(&self.targets.main_frame(tab)?.url)
    }

    pub fn urls(&self) -> Vec<String> {
        self.targets.tabs().filter_map(|tab| self.url_of(&tab.id)).map(String::from).collect()
    }

    pub fn navigation_result(&self, tab: &TargetId) -> Option<NavigationResult> {
        let top = self.targets.main_frame(tab)?;
        Some(NavigationResult { url: top.url.clone(), status: top.load.status })
    }

    /// Whether a new tab has got to its first page, or is going nowhere.
    pub fn has_arrived(&self, tab: &TargetId) -> bool {
        self.targets.has_opened(tab)
    }

    /// Whether the current tab cannot answer: it is gone or broken, or a dialog is open.
    pub(super) fn is_frozen(&self) -> bool {
        self.dialogs.is_open() || self.targets.current().is_none_or(|tab| tab.failure.is_some())
    }

    /// What has been typed into password, code and card fields since this was last asked.
    pub fn take_typed_secrets(&mut self) -> Vec<Secret> {
        self.typed_secrets.take()
    }

    /// Whether one of the session's pages has lately asked for `url` in a new tab or window.
    pub fn asked_for_new_tab(&self, url: &str) -> bool {
        self.targets.asked_for_new_tab(url)
    }

    /// The JavaScript dialog that has frozen the page, if any.
    pub fn open_dialog(&self) -> Option<&Dialog> {
        self.dialogs.open().map(|open| &open.dialog)
    }

    /// The keys and the mouse button that a script has left down in a tab.
    pub fn held_input(&self, tab: &TargetId) -> HeldInput {
        self.targets.tab(tab).map(|tab| tab.input.held().clone()).unwrap_or_default()
    }

    /// Whether a POST or guarded input led to the address, so that loading it may repeat that.
    pub fn is_one_time(&self, url: &str) -> bool {
        self.one_time.contains(url)
    }

    /// The session was on this one-time page, and goes on without it.
    pub fn note_skipped_page(&mut self, url: &str) {
        self.one_time.note_skipped(url);
    }

    pub fn tab_to_find_again(&self) -> Option<String> {
        borrowed::tab_to_find_again(self)
    }

    pub fn bring_to_front(&self) {
        if let Some(target_id) = self.targets.current_id() {
            self.link.notify(None, &ActivateTarget { target_id });
        }
    }

    pub fn close_all(&mut self) {
        for tab in self.ids().iter().rev() {
            lifecycle::close(self, tab);
        }
        permissions::revoke_all(self);
    }

    // Settings.

    /// Holds until it is set again, between requests too. With no `hosts`, any host is allowed.
    pub fn set_url_policy(&mut self, hosts: Option<Vec<String>>, files: FileAccess) {
        self.url_policy.set(hosts, files);
        interceptor::refresh(self);
    }

    /// [`Page::change_network`] changes them.
    pub fn network_settings(&self) -> &NetworkSettings {
        &self.network.settings
    }

    /// Whether the session's cookies, storage and HTTP logins are apart from the profile's.
    pub fn has_own_jar(&self) -> bool {
        network::api_client::cookie_jar(self).is_some()
    }

    pub fn local_storage(&self) -> super::LocalStorage {
        let context = network::api_client::cookie_jar(self);
        super::LocalStorage { connection: self.link.connection().clone(), context }
    }

    pub fn visited_origins(&mut self) -> &mut super::VisitedOrigins {
        &mut self.network.visited
    }

    /// Applies to tabs that are opened from now on, and to how every action is settled.
    pub fn set_untracked(&mut self, untracked: bool) {
        self.options.untracked = untracked;
    }

    /// Sets how long an element may take to become ready, and gives the time that held before.
    pub fn replace_action_timeout(&mut self, timeout: Option<Duration>) -> Duration {
        let before = self.options.action_timeout;
        self.options.action_timeout = timeout.unwrap_or(before);
        before
    }

    /// For after another CDP session has left the tab, and has taken its own emulation with it.
    pub fn restore_emulation(&mut self, tab: &TargetId) {
        emulation::restore(self, tab);
    }

    pub fn emulation(&self) -> &Emulation {
        &self.emulation
    }

    /// Goes back to an emulation that the session once had.
    pub fn resume_emulation(&mut self, earlier: Emulation) {
        emulation::replace(self, earlier);
    }

    pub fn granted_permissions(&self) -> &[GrantedPermission] {
        self.permissions.granted()
    }

    /// All but the first `kept`.
    pub fn revoke_permissions(&mut self, kept: usize) {
        permissions::revoke_from(self, kept);
    }

    pub fn init_scripts(&self) -> &[String] {
        self.init_scripts.sources()
    }

    /// For a script that the policy has allowed before.
    pub fn resume_init_script(&mut self, source: String) {
        init_scripts::install(self, source);
    }

    /// All but the first `kept`.
    pub fn remove_init_scripts(&mut self, kept: usize) {
        init_scripts::remove_from(self, kept);
    }

    /// `None` ends the live view, and puts the tabs back as they were.
    pub fn set_live_viewer(&mut self, viewer: Option<Arc<dyn LiveViewer>>) {
        live_view::set_viewer(self, viewer);
    }

    /// While it is set, input and the agent's JavaScript are stopped: a person has changed the page
    /// since the request was written.
    pub fn set_page_unseen(&mut self, is_unseen: bool) {
        self.is_page_unseen = is_unseen;
    }

    pub fn is_controlled_by_person(&self) -> bool {
        self.live_view.as_ref().is_some_and(LiveView::is_controlled_by_person)
    }

    // What a request's answer is made from.

    pub fn begin_request(&mut self) {
        self.drain();
        self.notices.begin_call();
        self.activity.begin_request();
    }

    /// The script is at this line, which notices name if later lines act too.
    pub fn set_script_line(&mut self, line: u32) {
        self.notices.set_line(line);
    }

    /// Whether input was sent, a page loaded or JavaScript run since this was last asked.
    pub fn take_touched(&mut self) -> bool {
        self.activity.take_touched()
    }

    /// Whether an action has just ended with nothing left running: no request, no loop, no timer
    /// however long.
    pub fn take_settled(&mut self) -> bool {
        self.activity.take_settled()
    }

    pub fn notice(&mut self, text: impl Into<String>) {
        self.notices.add(text);
    }

    /// How many complaints this call has had, for [`Tabs::complaints_since`].
    pub fn complaint_count(&self) -> usize {
        self.notices.complaints.count()
    }

    pub fn complaints_since(&self, count: usize) -> Vec<super::Complaint> {
        self.notices.complaints.since(count)
    }

    pub fn withdraw_alerts(&mut self) {
        self.notices.withdraw_alerts();
    }

    pub fn writes_begun(&self) -> u64 {
        self.requests.writes_begun()
    }

    /// Whether the last action left work running that no wait has taken over.
    pub fn has_outstanding_work(&self) -> bool {
        self.notices.has_outstanding()
    }

    pub fn has_overdue_work(&self) -> bool {
        self.notices.has_overdue()
    }

    /// A notice about the session's own work.
    pub fn remark(&mut self, text: String) {
        self.notices.add_remark(text);
    }

    /// What the agent must be told, each thing once. It ends the call.
    pub fn take_notices(&mut self) -> Vec<String> {
        let mut notices = self.notices.take();
        notices.extend(self.dialogs.announce());
        notices
    }

    /// Give this everything that is printed. A view or diff in it becomes what later diffs start
    /// from.
    pub fn mark_shown(&mut self, printed: &str) {
        for tab in self.targets.tabs_mut() {
            tab.views.mark_shown(printed);
        }
    }

    pub fn highest_ref(&self) -> u64 {
        self.refs.highest()
    }

    /// The current tab's log. It asks the page nothing, so it works behind a dialog and after a
    /// crash.
    pub fn log(&mut self) -> Option<(&TargetId, &mut TabLog)> {
        self.drain();
        let tab = self.targets.current_mut()?;
        Some((&tab.id, &mut tab.log))
    }

    // Events that scripts wait for.

    /// The dialogs that opened since this was last asked, each with its tab.
    pub fn take_dialogs(&mut self) -> VecDeque<(TargetId, Dialog)> {
        self.drain();
        self.event_log.take_dialogs()
    }

    /// Gives the position of the next event. Every call needs a [`Tabs::stop_listening`].
    pub fn listen(&mut self) -> usize {
        self.drain();
        self.event_log.listen()
    }

    pub fn event_feed(&mut self) -> &mut EventFeed {
        &mut self.event_feed
    }

    pub fn stop_listening(&mut self) {
        self.event_log.stop_listening();
    }

    pub fn event_at(&self, position: usize) -> Option<PageEvent> {
        self.event_log.get(position).cloned()
    }

    /// A download's name and, once it has ended, its path or why it failed. `None` for another
    /// session's.
    pub fn download_status(
        &self,
        download: &Download,
    ) -> Option<(String, Option<Result<PathBuf, String>>)> {
        let own = self.downloads.get(&download.guid)?;
        Some((own.name.clone(), own.saved.clone()))
    }

    /// With a window, a file chooser is left to the person unless a script expects it.
    pub fn expect_chooser(&mut self, expected: bool) {
        let enabled = expected || !self.options.headed;
        for session in self.targets.sessions() {
            self.link.notify(Some(session), &SetInterceptFileChooserDialog { enabled });
        }
    }
}
