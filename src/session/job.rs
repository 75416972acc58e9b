//! One request, from its first step to its answer.

use super::desk::Desk;
use super::gate::Gate;
use super::output::Output;
use super::{Caller, Shared};
use crate::api::Call;
use crate::api::wire::{Interim, Outcome, Page, Run, Work};
use crate::base::{Budget, ErrorKind, Result, lock};
use crate::page;
use crate::script::{Interpreter, Value};
use crate::store::{Account, Site};
use std::time::Duration;

/// For reading where the tab is, which a request that ran out of time still reports.
const LOCATION_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Job<'a> {
    pub shared: &'a Shared,
    pub desk: &'a mut Desk,
    pub run: &'a Run,
    pub caller: &'a Caller,
    /// In seconds since 1970.
    pub started_at: f64,
    /// A sign-in that an earlier request began may have finished meanwhile.
    pub has_waited: bool,
    /// The last helper was an action, and left the page with nothing to do.
    pub just_settled: bool,
    pub gate: Gate<'a>,
    pub objects: super::playwright::Passing,
    pub output: Output,
    pub outcome: Outcome,
}

impl<'a> Job<'a> {
    pub fn new(desk: &'a mut Desk, gate: Gate<'a>) -> Self {
        let Gate { shared, run, caller, .. } = gate;
        desk.tabs.begin_request();
        let restored = std::mem::take(&mut *lock(&shared.start_notices));
        let outcome = Outcome { restored, ..Outcome::default() };
        Self {
            shared,
            desk,
            run,
            caller,
            started_at: crate::sys::clock::now(),
            has_waited: false,
            just_settled: false,
            objects: Default::default(),
            output: gate.output.clone(),
            gate,
            outcome,
        }
    }

    pub fn page(&mut self) -> page::Page<'_> {
        self.desk.tabs.page(&self.caller.budget, &mut self.gate)
    }

    pub fn account(&self) -> Result<Account> {
        self.shared.profile.account()
    }

    /// The site that `query` means; else the one that the caller named; else the profile's default.
    pub fn site(&self, query: Option<&str>) -> Result<Site> {
        self.account()?.site(query.or(self.run.site.as_deref())).cloned()
    }

    pub fn notice(&mut self, notice: impl Into<String>) {
        self.outcome.notices.extend(self.desk.tabs.take_notices());
        self.outcome.notices.push(notice.into());
    }

    pub fn progress(&self, step: &str) {
        if self.run.wants_progress {
            self.caller.tell(Interim::Progress(step.to_owned()));
        }
    }

    pub fn work(&mut self, interpreter: &mut Interpreter) -> Result<()> {
        let run = self.run;
        let Outcome { restored, notices, notes, .. } = std::mem::take(&mut self.desk.untold);
        self.outcome.restored.extend(restored);
        (self.outcome.notices, self.outcome.notes) = (notices, notes);
        self.gate.unspent_intents = std::mem::take(&mut self.desk.unspent_intents);
        self.gate.read_policy(&mut self.desk.tabs)?;
        self.find_left_tab()?;
        self.show_tab();
        if !matches!(run.work, Work::Share(_)) {
            self.wait_for_person(ErrorKind::Busy)?;
        }
        let site = run.site.is_some().then(|| self.site(None)).transpose()?;
        if let Some(site) = site.as_ref().filter(|_| !matches!(run.work, Work::Check | Work::Login))
        {
            self.show_notes_of(site);
        }
        match &run.work {
            Work::Script(code) => {
                site.iter().try_for_each(|site| self.check_once(site))?;
                let value = interpreter.run(code, self);
                self.report_holding();
                self.show(&value?)
            }
            Work::Helper(call) => {
                site.iter().try_for_each(|site| self.check_once(site))?;
                self.command(call)
            }
            Work::Open(then) => self.open(site.as_ref(), then.as_ref()),
            Work::Share(handover) => self.hand_over(site, handover),
            Work::Adopt(id) => {
                self.page().adopt(id)?;
                self.skip_reopening();
                self.command(&Call::bind(
                    crate::api::helpers::named("snap")?,
                    Vec::new(),
                    Vec::new(),
                )?)
            }
            Work::Check => self.report_login(&self.site(None)?, false),
            Work::Login => self.report_login(&self.site(None)?, true),
            Work::Resume(resume) => Err(crate::store::nothing_waits(&resume.id)),
        }
    }

    fn show_tab(&self) {
        if self.run.focus {
            self.desk.tabs.bring_to_front();
        }
    }

    /// A helper called by itself, not from a script.
    pub fn command(&mut self, call: &Call) -> Result<()> {
        let value = self.helper(call, super::host::CalledAs::Command)?;
        self.show(&value)
    }

    fn show(&mut self, value: &Value) -> Result<()> {
        if !matches!(value, Value::None) {
            self.say(&value.to_str()?);
        }
        Ok(())
    }

    pub fn say(&mut self, line: &str) {
        self.output.start_line();
        self.output.push(line);
    }

    /// Saves what must outlive the worker, and only then gives the answer. This is the one way out
    /// for its text.
    pub fn finish(mut self, worked: Result<()>) -> Outcome {
        self.outcome.error = worked.err();
        self.finish_reopening();
        self.show_tab();
        let patience = Budget::new(LOCATION_PATIENCE);
        let location = self.desk.tabs.page(&patience, &mut self.gate).location();
        self.outcome.page = location.map(|at| Page { url: at.url, title: at.title });
        let url = self.outcome.page.as_ref().map(|page| page.url.clone());
        url.iter().for_each(|url| self.show_notes_at(url));
        self.outcome.notices.extend(self.desk.tabs.take_notices());
        self.outcome.notices.extend(self.shared.strays.take_notices());
        self.save_cookies();
        self.remember_place(url);
        self.count();

        let Self { shared, desk, caller, gate, output, mut outcome, .. } = self;
        desk.unspent_intents = gate.unspent_intents;
        let (shown, cut) = output.finish(|text| shared.redact(text));
        desk.tabs.mark_shown(&shown);
        outcome.error.iter().for_each(|error| desk.tabs.mark_shown(&error.message));
        desk.cut_output = cut.unwrap_or(std::mem::take(&mut desk.cut_output));
        outcome.output = shown;
        let Outcome {
            restored,
            notices,
            notes,
            page,
            error,
            output: _,
            login: _,
            view: _,
            files: _,
        } = &mut outcome;
        let page = page.iter_mut().flat_map(|page| [&mut page.url, &mut page.title]);
        let error = error.iter_mut().map(|error| &mut error.message);
        restored
            .iter_mut()
            .chain(notices)
            .chain(notes)
            .chain(page)
            .chain(error)
            .for_each(|text| shared.redact(text));
        if caller.has_left() {
            let Outcome { restored, mut notices, notes, .. } = outcome;
            notices.push(
                "The step that waited for a person's yes was dropped, with the rest of its script."
                    .into(),
            );
            desk.untold = Outcome { restored, notices, notes, ..Outcome::default() };
            return Outcome::default();
        }
        gate.trail.record(outcome)
    }

    fn save_cookies(&mut self) {
        let may_have_changed = self.desk.tabs.take_touched() || self.has_waited;
        if may_have_changed
            && !self.desk.isolated
            && let Err(error) = self.shared.cookies.save()
        {
            self.notice(format!(
                "The cookies were not saved, so a login made in this call could be lost. {error}"
            ));
        }
    }

    fn count(&self) {
        let mut tally = lock(&self.shared.tally);
        tally.card.get_or_insert_with(|| self.run.session.clone());
        if matches!(self.run.work, Work::Script(_) | Work::Helper(_)) {
            tally.execs += 1;
            tally.errors += u64::from(self.outcome.error.is_some());
        }
    }
}
