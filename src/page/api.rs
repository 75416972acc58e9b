//! [`Page`], and an index of all that a caller can do with one. Each method only names the function
//! that does the work; its documentation is there.

use super::Tabs;
use super::action::{self, Action, Performed};
use super::emulation::permissions::{self, GrantedPermission};
use super::emulation::{self, Emulation, clipboard, init_scripts};
use super::fault::{Attempt, Fault};
use super::files::save;
use super::guard::Guard;
use super::guard::permit::{self, Grant};
use super::input::mouse::Point;
use super::locate::selector::{Pattern, Target};
use super::logs::performance::{self, Performance};
use super::media::live_view;
use super::media::screenshot::{self, Screenshot, ScreenshotOptions};
use super::navigate::{self, NavigationResult};
use super::network::api_client::{self, ApiLimits, ApiRequest, ApiResponse};
use super::network::response::{self, Response};
use super::network::settings::NetworkSettings;
use super::network::{cookies, interceptor, url_policy};
use super::read::inspect::{self, FrameInfo, LoadState, Property};
use super::read::view::{self, SnapshotOptions};
use super::read::{changes, find, table, text};
use super::runtime::evaluate::{self, EvaluateOn};
use super::runtime::world::World;
use super::runtime::{calls, operations};
use super::settle::wait::{self, WaitCondition};
use super::targets::borrowed;
use super::targets::switch::{self, TabInfo};
use super::targets::title::{self, Location};
use crate::base::{Budget, Error, Result};
use crate::cdp::storage::Cookie;
use crate::cdp::{Method, SessionId, TargetId};
use crate::snapshot::DocumentId;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A session's [`Tabs`] at work under one request's time budget and guard.
pub struct Page<'a> {
    pub(super) tabs: &'a mut Tabs,
    pub(super) budget: &'a Budget,
    pub(super) guard: &'a mut dyn Guard,
    pub(super) grant: Grant,
}

impl Page<'_> {
    // Acting.

    pub fn perform(&mut self, action: &Action) -> Result<Performed> {
        action::perform(self, action)
    }

    pub fn changes_after(&mut self, action: &Action) -> Result<String> {
        action::changes_after(self, action)
    }

    pub fn tools(&mut self) -> Result<Vec<crate::cdp::webmcp::Tool>> {
        action::tool::list(self)
    }

    // Navigating.

    pub fn goto(&mut self, address: &str) -> Result<NavigationResult> {
        navigate::goto(self, address)
    }

    pub fn reload(&mut self) -> Result<NavigationResult> {
        navigate::reload(self)
    }

    pub fn go_in_history(&mut self, steps: i64) -> Result<NavigationResult> {
        navigate::go_in_history(self, steps)
    }

    pub fn has_history(&mut self, steps: i64) -> Result<bool> {
        Ok(navigate::history_entry(self, steps)?.is_some())
    }

    pub fn location(&mut self) -> Option<Location> {
        title::location(self)
    }

    pub fn load_state(&mut self) -> Result<LoadState> {
        inspect::load_state(self)
    }

    pub fn is_inaccessible(&self) -> bool {
        borrowed::is_inaccessible(self)
    }

    // Tabs.

    pub fn tab_id(&mut self) -> Result<TargetId> {
        switch::current_tab(self)
    }

    pub fn pages(&mut self) -> Result<Vec<TabInfo>> {
        switch::pages(self)
    }

    pub fn use_tab(&mut self, index: usize, force: bool) -> Result<()> {
        switch::use_tab(self, index, force)
    }

    pub fn switch_to(&mut self, tab: &TargetId) -> Result<()> {
        switch::switch_to(self, tab)
    }

    pub fn new_tab(&mut self, url: Option<&str>) -> Result<()> {
        switch::new_tab(self, url)
    }

    pub fn close_tab(&mut self, index: Option<usize>) -> Result<()> {
        switch::close_tab(self, index)
    }

    pub fn close_by_id(&mut self, tab: &TargetId) -> Result<()> {
        switch::close_by_id(self, tab)
    }

    pub fn in_scratch_tab<T>(&mut self, work: impl FnOnce(&mut Page) -> Result<T>) -> Result<T> {
        switch::in_scratch_tab(self, work)
    }

    pub fn adopt(&mut self, id: &str) -> Result<()> {
        borrowed::adopt(self, id)
    }

    pub fn find_tab_again(&mut self, id: &str) -> Result<bool> {
        borrowed::find_tab_again(self, id)
    }

    // Views of the page.

    pub fn snap(&mut self, snap: &SnapshotOptions) -> Result<String> {
        view::snap(self, snap)
    }

    pub fn diff(&mut self) -> Result<String> {
        changes::diff(self)
    }

    pub fn first_view(&mut self) -> Result<String> {
        changes::first_view(self)
    }

    pub fn changes(&mut self) -> Result<String> {
        changes::changes(self)
    }

    pub fn has_been_read(&mut self) -> bool {
        changes::has_been_read(self)
    }

    pub fn has_been_seen(&mut self) -> bool {
        changes::has_been_seen(self)
    }

    pub fn find(&mut self, pattern: Pattern, role: Option<&str>, scroll: bool) -> Result<String> {
        find::find(self, pattern, role, scroll)
    }

    pub fn text(&mut self, target: &Target, limit: usize) -> Result<String> {
        text::text(self, target, limit)
    }

    pub fn read(&mut self, target: Option<&Target>, number: usize, urls: bool) -> Result<String> {
        text::read(self, target, number, urls)
    }

    pub fn read_address(&mut self, address: &str, number: usize, urls: bool) -> Result<String> {
        text::read_address(self, address, number, urls)
    }

    pub fn read_on(&mut self, target: Option<&Target>, urls: bool) -> Result<String> {
        text::read_on(self, target, urls)
    }

    pub fn table(&mut self, target: &Target, limit: Option<usize>) -> Result<table::Table> {
        table::table(self, target, limit)
    }

    pub fn frames(&mut self) -> Result<Vec<FrameInfo>> {
        inspect::frames(self)
    }

    // Elements.

    pub fn count(&mut self, target: &Target) -> Result<usize> {
        inspect::count(self, target)
    }

    pub fn elements(&mut self, target: &Target) -> Result<Vec<Target>> {
        inspect::elements(self, target)
    }

    pub fn describe_present(&mut self) {
        super::locate::lasting::describe_present(self);
    }

    pub fn is_visible(&mut self, target: &Target) -> Result<bool> {
        inspect::is_visible(self, target)
    }

    /// The number, in the tab's log, of its latest request that was not a GET.
    pub fn last_submission(&mut self) -> Option<u64> {
        let requests = self.tabs.log()?.1.network.read(super::Since::Seq(0)).entries;
        requests.iter().rfind(|(_, request)| request.method != "GET").map(|(seq, _)| *seq)
    }

    pub fn property(&mut self, target: &Target, property: Property) -> Result<Value> {
        inspect::property(self, target, property)
    }

    pub fn properties(&mut self, target: &Target, property: Property) -> Result<Vec<Value>> {
        inspect::properties(self, target, property)
    }

    pub fn bounding_box(&mut self, target: &Target) -> Result<Option<(Point, Point)>> {
        inspect::bounding_box(self, target)
    }

    pub fn evaluate(
        &mut self,
        source: &str,
        argument: &Value,
        subject: EvaluateOn,
    ) -> Result<Value> {
        evaluate::evaluate(self, source, argument, subject)
    }

    // Waiting.

    pub fn wait(&mut self, until: &WaitCondition, timeout: Duration) -> Result<()> {
        wait::wait(self, until, timeout)
    }

    /// As [`Page::wait`], but gives `false` as soon as a person has control in the live view.
    pub fn wait_unless_taken_over(
        &mut self,
        until: &WaitCondition,
        began: Instant,
        timeout: Duration,
    ) -> Result<bool> {
        wait::wait_unless(self, until, began, timeout, Tabs::is_controlled_by_person)
    }

    /// The error for a step that must not run, because a person has changed the page.
    pub fn interruption(&mut self) -> Error {
        live_view::interruption(self)
    }

    /// Goes on waiting for the work that the last action left outstanding.
    pub fn wait_for_last_action(&mut self, timeout: Duration) -> Result<()> {
        super::settle::resume(self, timeout)
    }

    pub fn sleep(&mut self, span: Duration) -> Result<()> {
        calls::sleep(self, span)
    }

    // Pictures, files and the network.

    pub fn screenshot(&mut self, shot: &ScreenshotOptions) -> Result<Screenshot> {
        screenshot::screenshot(self, shot)
    }

    pub fn pdf(&mut self) -> Result<Vec<u8>> {
        save::pdf(self, save::Paper::default())
    }

    pub fn pdf_on(&mut self, paper: save::Paper) -> Result<Vec<u8>> {
        save::pdf(self, paper)
    }

    pub fn download(&mut self, target: &Target) -> Result<PathBuf> {
        save::download(self, target)
    }

    pub fn download_url(&mut self, address: &str) -> Result<PathBuf> {
        save::download_url(self, address)
    }

    pub fn download_shown_pdf(&mut self) -> Result<PathBuf> {
        save::download_shown_pdf(self)
    }

    pub fn cookies(&mut self, urls: &[String]) -> Result<Vec<Cookie>> {
        cookies::cookies(self, urls)
    }

    pub fn set_cookies(&mut self, cookies: &[Cookie]) -> Result<()> {
        cookies::set_cookies(self, cookies)
    }

    pub fn body_of(&mut self, response: &Response) -> Result<Option<Vec<u8>>> {
        response::body_of(self, response)
    }

    pub fn body_so_far(&mut self, response: &Response) -> Result<Option<Vec<u8>>> {
        response::body_so_far(self, response)
    }

    pub fn sent_body_of(&mut self, response: &Response) -> Result<Option<Vec<u8>>> {
        response::sent_body_of(self, response)
    }

    pub fn change_network<T>(
        &mut self,
        change: impl FnOnce(&mut NetworkSettings) -> T,
    ) -> Result<T> {
        interceptor::change_settings(self, change)
    }

    pub fn fetch(&mut self, request: ApiRequest, limits: ApiLimits) -> Result<ApiResponse> {
        api_client::fetch(self, request, limits)
    }

    pub fn whole_url(&self, address: &str) -> Result<String> {
        navigate::whole_url(self.tabs, address)
    }

    pub fn performance(&mut self) -> Result<Performance> {
        performance::performance(self)
    }

    // The page's surroundings.

    pub fn emulate(&mut self, wanted: Emulation) -> Result<()> {
        emulation::emulate(self, wanted)
    }

    pub fn own_user_agent(&mut self) -> Result<String> {
        emulation::own_user_agent(self)
    }

    pub fn grant(&mut self, wanted: &[GrantedPermission]) -> Result<()> {
        permissions::grant(self, wanted)
    }

    pub fn clipboard(&mut self, text: Option<&str>) -> Result<String> {
        clipboard::clipboard(self, text)
    }

    pub fn add_init_script(&mut self, source: &str) -> Result<()> {
        init_scripts::add(self, source)
    }

    // Asking the guard.

    pub fn file(&mut self, verb: &str, name: &str) -> Result<PathBuf> {
        url_policy::file(self, verb, name)
    }

    pub fn check_domain(&self, url: &str) -> Result<()> {
        url_policy::check_host(self.tabs.url_policy.hosts(), url)
    }

    pub fn allow_javascript(&mut self, source: &str, argument: &Value) -> Result<()> {
        permit::allow_javascript(self, source, argument)
    }

    pub fn allow_body(&mut self, url: &str) -> Result<()> {
        permit::allow_body(self, url)
    }

    pub fn wait_for_yes(&mut self, what: &str) -> Result<()> {
        permit::wait_for_yes(self, what)
    }

    // Shorthands for the parts.

    /// Runs an operation of `js/entry.js` in a document. `args` must serialise as an array.
    pub(super) fn js<T: DeserializeOwned>(
        &mut self,
        document: DocumentId,
        operation: &str,
        args: impl Serialize,
    ) -> Attempt<T> {
        let running = operations::start_js(self, document, operation, args)?;
        operations::finish_js(self, running, None)
    }

    /// Sends a CDP call to a page or a frame, and waits for its reply.
    pub(super) fn call<M: Method>(&mut self, session: &SessionId, method: &M) -> Attempt<M::Reply> {
        let pending = calls::send(self, session, method);
        calls::receive(self, pending, None)
    }

    pub(super) fn world(&mut self, document: DocumentId) -> Attempt<&mut World> {
        self.tabs.worlds.get_mut(document).ok_or_else(Fault::gone)
    }

    pub(super) fn notice(&mut self, text: impl Into<String>) {
        self.tabs.notice(text);
    }
}
