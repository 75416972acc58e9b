//! The jobs of `run --each`, each a thread that takes the next row. They share the profile's
//! browser, or on a Grid each leases its own.

use super::input::Task;
use super::report::{RowReport, RowState};
use super::{Batch, Tally, standing};
use crate::api::wire::{RecipeRun, Request, StopWhen, Work};
use crate::base::{Error, ErrorKind, Result, lock, text};
use crate::client::{self, Cancel, Conversation, Launch};
use crate::ops::{Context, Report, Scope, browse};
use crate::store::{Profile, Recipe, Site};
use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread;

const MOST_FAILURES_IN_A_ROW: usize = 5;
/// For a row that had sent nothing when its browser or its login was lost.
const ATTEMPTS: usize = 3;
const GO_ON: &str = "the same command goes on with the rows that are left.";

/// What the jobs share.
pub struct Jobs<'a> {
    pub batch: &'a Batch<'a>,
    pub scope: &'a Scope,
    pub recipe: &'a Recipe,
    pub profile: &'a Profile,
    pub site: Option<Site>,
    pub tasks: &'a [Task],
    pub leases_browsers: bool,
    pub progress: Mutex<Progress>,
}

#[derive(Default)]
pub struct Progress {
    /// One for each task.
    pub rows: Vec<RowReport>,
    /// Why no further row is begun.
    pub halt: Option<Error>,
    /// Why each job that went without a browser got none.
    pub shortages: Vec<Error>,
    queue: VecDeque<Turn>,
    failures_in_a_row: usize,
    /// Of the jobs that have asked a Grid for a browser.
    waits: Vec<Cancel>,
}

/// A row that is to be tried.
struct Turn {
    place: usize,
    attempts_left: usize,
}

impl Progress {
    pub fn new(rows: Vec<RowReport>) -> Self {
        let waiting = (0..rows.len()).filter(|place| rows[*place].outcome == RowState::Waiting);
        let queue = waiting.map(|place| Turn { place, attempts_left: ATTEMPTS }).collect();
        Self { rows, queue, ..Self::default() }
    }

    fn has_work(&self) -> bool {
        self.halt.is_none() && !self.queue.is_empty()
    }

    fn end_needless_waits(&mut self) {
        if !self.has_work() {
            self.waits.drain(..).for_each(|wait| wait.cancel());
        }
    }

    fn take_turn(&mut self) -> Option<Turn> {
        let turn = self.has_work().then(|| self.queue.pop_front()).flatten();
        self.end_needless_waits();
        turn
    }
}

impl Jobs<'_> {
    pub fn run(self, own_session: &str, count: usize) -> Progress {
        thread::scope(|threads| {
            for number in 1..=count {
                let jobs = &self;
                threads.spawn(move || {
                    if let Err(error) = jobs.work(own_session, number) {
                        let mut progress = lock(&jobs.progress);
                        progress.halt.get_or_insert(error);
                        progress.end_needless_waits();
                    }
                });
            }
        });
        let mut progress = std::mem::take(&mut *lock(&self.progress));
        if progress.has_work() {
            progress.halt = progress.shortages.pop().map(|mut error| {
                error.message += &format!(" Once that is mended, {GO_ON}");
                error
            });
        }
        progress
    }

    /// The first job works in the caller's session, and each other in one that ends with it.
    fn work(&self, own_session: &str, number: usize) -> Result<()> {
        if number == 1 {
            return self.take_rows(&Context::new(own_session.into())?, self.profile).map(drop);
        }
        let context = Context::new(format!("{}-job{number}", text::prefix(own_session, 180)))?;
        let provider = context.home.session_memory(own_session).guest_provider;
        context.home.edit_session_memory(&context.session, |memory| {
            memory.guest_provider = provider.clone();
            memory.places.clear();
        })?;
        let worker = if self.leases_browsers { number as u32 - 1 } else { 0 };
        let profile = self.profile.with_worker(worker);
        let last_error = self.take_rows(&context, &profile);
        if last_error != Ok(Some(ErrorKind::ConfirmationRequired)) {
            // A session that cannot be released ends with its worker, or when it is idle.
            let release = Request::Release { session: context.session };
            let _ = client::ask_if_running(&profile, &release);
            if self.leases_browsers {
                let _ = client::ask_if_running(&profile, &Request::Stop(StopWhen::Unused));
            }
        }
        last_error.map(drop)
    }

    /// Gives the kind of the last row's error.
    fn take_rows(&self, context: &Context, profile: &Profile) -> Result<Option<ErrorKind>> {
        let (mut last_error, mut is_doubtful) = (None, true);
        loop {
            // A job that waits for a browser must hold no row that another could do.
            if is_doubtful && self.leases_browsers && !self.lease_browser(context, profile) {
                return Ok(last_error);
            }
            let Some(turn) = lock(&self.progress).take_turn() else { return Ok(last_error) };
            let task = &self.tasks[turn.place];
            let (result, error) = self.run_row(context, profile, task, is_doubtful);
            let may_pass_now = error.as_ref().is_some_and(|error| {
                was_cut_off(error) || (error.kind == ErrorKind::AuthExpired && !is_doubtful)
            });
            last_error = error.as_ref().map(|error| error.kind);
            is_doubtful = error.is_some();
            if may_pass_now
                && turn.attempts_left > 1
                && standing(&profile.ledger(), &task.keys)?.0 == RowState::Waiting
            {
                let again = Turn { attempts_left: turn.attempts_left - 1, ..turn };
                lock(&self.progress).queue.push_front(again);
            } else {
                self.record(turn.place, result, error)?;
            }
        }
    }

    /// False if the job gets none, or no row is left for it.
    fn lease_browser(&self, context: &Context, profile: &Profile) -> bool {
        let launch = Launch { session: &context.session, ..Launch::default() };
        loop {
            let wait = Cancel::default();
            {
                let mut progress = lock(&self.progress);
                if !progress.has_work() {
                    return false;
                }
                progress.waits.push(wait.clone());
            }
            let conversation = Conversation { cancel: Some(&wait), ..context.conversation() };
            match client::ask(profile, &Request::Status, &launch, &conversation) {
                Ok(_) => return true,
                // A row may have come back since.
                Err(_) if wait.is_cancelled() => {}
                Err(error) => {
                    lock(&self.progress).shortages.push(error);
                    return false;
                }
            }
        }
    }

    /// Gives what the row printed, and why it stopped.
    fn run_row(
        &self,
        context: &Context,
        profile: &Profile,
        task: &Task,
        checks_login: bool,
    ) -> (String, Option<Error>) {
        let scope = Scope { arguments: task.arguments.clone(), ..self.scope.clone() };
        let work = Work::Recipe(RecipeRun {
            recipe: self.recipe.clone(),
            word: self.batch.recipe.into(),
            from: None,
            checks_login,
            row: Some(task.keys.clone()),
        });
        match browse::run(context, &scope, profile, self.site.clone(), work) {
            Ok(answer) => (answer.outcome.output.clone(), answer.failure().cloned()),
            Err(error) => (String::new(), Some(error)),
        }
    }

    fn record(&self, place: usize, result: String, error: Option<Error>) -> Result<()> {
        let (standing, key) = standing(&self.profile.ledger(), &self.tasks[place].keys)?;
        let outcome = match (standing, &error) {
            (RowState::Unknown, _) => RowState::Unknown,
            (RowState::Done, None) => RowState::Done,
            (RowState::Done, Some(error)) if was_cut_off(error) || is_blocked(error) => {
                RowState::Done
            }
            _ => RowState::Failed,
        };
        let progress = &mut *lock(&self.progress);
        let row = &mut progress.rows[place];
        (row.outcome, row.result, row.key) = (outcome, result, key);
        row.error = error.as_ref().map(ToString::to_string).unwrap_or_default();
        match error.filter(|_| outcome != RowState::Done) {
            None => progress.failures_in_a_row = 0,
            Some(error) => {
                progress.failures_in_a_row += 1;
                let halt = reason_to_halt(error, progress.failures_in_a_row);
                progress.halt = progress.halt.take().or(halt);
                progress.end_needless_waits();
            }
        }
        (self.batch.on_progress)(&Tally::of(&progress.rows));
        Ok(())
    }
}

/// The worker, the browser or the tab ended under the row.
fn was_cut_off(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Uncertain | ErrorKind::Unavailable | ErrorKind::Cancelled)
}

/// Another command has taken the row.
fn is_blocked(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::AlreadyDone | ErrorKind::UnknownOutcome)
}

fn reason_to_halt(mut error: Error, failures_in_a_row: usize) -> Option<Error> {
    match error.kind {
        ErrorKind::ConfirmationRequired => error.message += &format!(" After that, {GO_ON}"),
        ErrorKind::AuthExpired | ErrorKind::NoRoom | ErrorKind::Busy => {
            error.message += &format!(" Once that is mended, {GO_ON}");
        }
        _ if failures_in_a_row < MOST_FAILURES_IN_A_ROW => return None,
        _ => {
            error = ErrorKind::Failed.error(format!(
                "Stopped after {MOST_FAILURES_IN_A_ROW} failures in a row. `run` with one row's \
                 --arg values shows the page where it stops. Once that is mended, {GO_ON}"
            ));
        }
    }
    Some(error)
}
