//! One request, from its first step to its answer. Every helper is given it, and reaches the page,
//! the policy and the output through it.

use super::bindings::playwright::ScriptObjects;
use super::identity::signed_out;
use super::output::{self, CutOutput, Output};
use super::policy::{BoundSecret, PolicyGuard};
use super::queue::RequestQueue;
use super::state::SessionState;
use super::{Caller, WorkerState, network, notes, restore, sharing, video};
use crate::api::wire::{self, Interim, Outcome, Run};
use crate::base::{Budget, Origin, Result};
use crate::page::{self, Page};
use crate::script::{Access, Value};
use crate::store::{Account, Site};
use std::path::PathBuf;
use std::time::Duration;

/// For reading where the tab is, which a request that ran out of time still reports.
const LOCATION_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Request<'a> {
    pub worker: &'a WorkerState,
    pub session: &'a mut SessionState,
    pub run: &'a Run,
    pub caller: &'a Caller,
    pub guard: PolicyGuard<'a>,
    pub playwright: ScriptObjects,
    pub output: Output,
    pub error_output: Output,
    /// The answer so far, without the output.
    pub outcome: Outcome,
    /// In seconds since 1970.
    pub started_at: f64,
    /// The last helper was an action, and left the page with nothing to do.
    pub just_settled: bool,
    /// What `arg()` gives: the caller's, or those of the recipe that is running.
    pub arguments: Vec<(String, Value)>,
    /// How many recipes are running, one inside the other.
    pub recipe_depth: usize,
    has_waited: bool,
}

impl<'a> Request<'a> {
    /// Without a `queue`, nothing could resume a step, so one that needs approval is refused.
    pub fn new(
        worker: &'a WorkerState,
        session: &'a mut SessionState,
        queue: Option<&'a RequestQueue>,
        run: &'a Run,
        caller: &'a Caller,
    ) -> Self {
        session.tabs.begin_request();
        let output = Output::default();
        let intents = session.unspent_intents.clone();
        Self {
            worker,
            session,
            run,
            caller,
            guard: PolicyGuard::new(worker, queue, run, caller, output.clone(), intents),
            playwright: ScriptObjects::default(),
            output,
            error_output: Output::default(),
            outcome: Outcome { restored: worker.take_start_notices(), ..Outcome::default() },
            started_at: crate::sys::clock::now(),
            just_settled: false,
            arguments: Vec::from_iter(
                run.arguments.iter().map(|(name, it)| (name.clone(), it.as_str().into())),
            ),
            recipe_depth: 0,
            has_waited: false,
        }
    }

    /// The steps that come before any kind of work.
    pub fn begin(&mut self) -> Result<()> {
        let undelivered = std::mem::take(&mut self.session.undelivered);
        self.outcome.restored.extend(undelivered.restored);
        self.outcome.notices = undelivered.notices;
        self.outcome.notes = undelivered.notes;
        self.guard.read_policy(&mut self.session.tabs)?;
        restore::find_left_tab(self)?;
        network::begin_request(self)?;
        self.focus_if_asked();
        Ok(())
    }

    /// The session's tabs, under this request's time limit and policy. A helper that works in the
    /// current tab uses [`Request::browse`] instead.
    pub fn page(&mut self) -> Page<'_> {
        self.session.tabs.page(&self.caller.budget, &mut self.guard)
    }

    /// Does `work` in the current tab, whose page is first loaded again if the session was
    /// restored. Then shows the notes of the site that the tab is on.
    pub fn browse<T>(&mut self, work: impl FnOnce(&mut Page) -> Result<T>) -> Result<T> {
        self.browse_to(None, work)
    }

    /// As [`Request::browse`], for work that sends the tab to `destination`.
    pub fn browse_to<T>(
        &mut self,
        destination: Option<&str>,
        work: impl FnOnce(&mut Page) -> Result<T>,
    ) -> Result<T> {
        self.prepare_to_browse(destination)?;
        let result = work(&mut self.page());
        self.just_settled = self.session.tabs.take_settled();
        let value = result?;
        notes::show_for_current_tab(self);
        Ok(value)
    }

    pub fn prepare_to_browse(&mut self, destination: Option<&str>) -> Result<()> {
        self.learn_passwords(destination);
        // A path by itself is on the site where the tab was, so that page is still needed.
        if destination.is_some_and(|url| !url.starts_with('/')) {
            restore::skip_reopening(self);
        }
        let destination = destination.and_then(|url| page::complete_url(url).ok());
        let origin = destination.as_deref().or(self.session.tabs.url()).and_then(Origin::of);
        self.choose_settling(origin.as_ref());
        self.session.sign_in_pages.visit(origin);
        restore::reopen_page(self)
    }

    /// Keeps out of answers the passwords in addresses, and those that were typed.
    fn learn_passwords(&mut self, destination: Option<&str>) {
        for url in self.session.tabs.urls().iter().map(String::as_str).chain(destination) {
            self.worker.learn_password_in(url);
        }
        for typed in self.session.tabs.take_typed_secrets() {
            self.worker.learn_typed_password(&typed);
        }
    }

    /// On a site that was added with `--untracked`, actions wait for quiet.
    fn choose_settling(&mut self, origin: Option<&Origin>) {
        let sites = self.account().map(|account| account.sites).unwrap_or_default();
        let mut untracked = sites.iter().filter(|site| site.untracked).flat_map(Site::origins);
        self.session.tabs.set_untracked(untracked.any(|own| Some(&own) == origin));
    }

    pub fn is_tab_blank(&self) -> bool {
        self.session.tabs.url().is_none_or(|url| url == "about:blank")
    }

    pub fn account(&self) -> Result<Account> {
        self.worker.profile.account()
    }

    /// The site that `query` means; else the one that the caller named; else the profile's default.
    pub fn site(&self, query: Option<&str>) -> Result<Site> {
        self.account()?.site(query.or(self.run.site.as_deref())).cloned()
    }

    /// Asks the caller for the secret's value, once in each request.
    pub fn secret(&mut self, name: &str) -> Result<BoundSecret> {
        self.guard.secret(name, &mut self.session.tabs)
    }

    /// Resolves a path and checks it against the policy. The answer lists the files to be written.
    pub fn allowed_path(&mut self, path: &str, access: Access) -> Result<PathBuf> {
        let verb = if access == Access::Read { "read" } else { "write" };
        let path = self.page().file(verb, path)?;
        if access == Access::Write && !self.outcome.files.contains(&path) {
            self.outcome.files.push(path.clone());
        }
        Ok(path)
    }

    /// Adds a line to the output.
    pub fn say(&mut self, line: &str) {
        self.output.start_line();
        self.output.push(line);
    }

    /// Adds a notice to the answer, after those that the page has raised so far.
    pub fn notice(&mut self, notice: impl Into<String>) {
        self.session.tabs.remark(notice.into());
    }

    pub fn progress(&self, step: &str) {
        if self.run.wants_progress {
            self.caller.tell(Interim::Progress(step.to_owned()));
        }
    }

    /// A sign-in that an earlier request began may finish during a wait, so a request that has
    /// waited saves the cookies.
    pub fn mark_waited(&mut self) {
        self.has_waited = true;
    }

    /// Saves what must outlive the worker, and only then gives the answer, with secrets taken out.
    pub fn finish(mut self, worked: Result<()>) -> Outcome {
        self.outcome.error = worked.err();
        self.learn_passwords(None);
        restore::report(&mut self);
        sharing::report_visit(&mut self);
        self.focus_if_asked();
        let url = self.read_location();
        if let Some(url) = &url {
            signed_out::report(&mut self, url);
            notes::show_for_url(&mut self, url);
        }
        self.save_login();
        network::end_request(&mut self);
        video::save_so_far(&mut self);
        restore::remember_place(&mut self, url.as_deref());
        // Any step above may have added a notice.
        self.outcome.notices.extend(self.session.tabs.take_notices());
        self.outcome.notices.extend(self.worker.unowned_tabs.take_notices(&self.session.tabs));
        self.worker.count_request(self.run, self.outcome.error.is_some());
        self.session.unspent_intents = self.guard.unspent_intents().clone();
        self.finish_output();
        self.worker.redact_outcome(&mut self.outcome);
        output::clip_outcome(&mut self.outcome);
        if self.caller.has_left() {
            self.keep_for_next_answer();
            return Outcome::default();
        }
        self.guard.audit().write(self.outcome)
    }

    fn focus_if_asked(&self) {
        if self.run.focus {
            self.session.tabs.bring_to_front();
        }
    }

    /// Puts the tab's address and title in the answer, and gives the address.
    fn read_location(&mut self) -> Option<String> {
        let budget = Budget::new(LOCATION_TIMEOUT);
        let location = self.session.tabs.page(&budget, &mut self.guard).location()?;
        self.outcome.page = Some(wire::Page { url: location.url.clone(), title: location.title });
        Some(location.url)
    }

    fn save_login(&mut self) {
        let may_have_changed = self.session.tabs.take_touched() || self.has_waited;
        if !may_have_changed || self.session.isolated {
            return;
        }
        let open = self.session.tabs.urls();
        let shown = self.session.tabs.visited_origins().take_shown(&open);
        if let Err(error) = self.worker.save_storage(&shown) {
            self.notice(format!("The local storage was not saved. {error}"));
        }
        if let Err(error) = self.worker.cookies.save() {
            self.notice(format!(
                "The cookies were not saved, so a login made in this call could be lost. {error}"
            ));
        }
    }

    fn finish_output(&mut self) {
        let output = std::mem::take(&mut self.output);
        let (shown, cut) = output.finish(|text| self.worker.redact(text));
        self.session.tabs.mark_shown(&shown);
        if let Some(error) = &self.outcome.error {
            self.session.tabs.mark_shown(&error.message);
        }
        let errors = std::mem::take(&mut self.error_output);
        let (stderr, cut_errors) = errors.finish(|text| self.worker.redact(text));
        self.outcome.stderr = stderr;
        if let Some(cut) = cut.into_iter().chain(cut_errors).reduce(CutOutput::followed_by) {
            self.session.cut_output = cut;
        }
        self.outcome.output = shown;
    }

    /// The caller already had its reply when a step paused for approval, and nobody resumed it.
    fn keep_for_next_answer(self) {
        let Outcome { restored, mut notices, notes, .. } = self.outcome;
        notices.push(
            "The step that waited for a person's yes was dropped, with the rest of its script."
                .into(),
        );
        self.session.undelivered = Outcome { restored, notices, notes, ..Outcome::default() };
    }
}
