//! `run --each`: one recipe over the rows of a file. The ledger alone says what became of a row, so
//! this process may be killed at any moment.

mod input;
mod report;

pub use report::{BatchReport, Tally};

use super::recipes::{load, place, with_script_stack};
use super::{Context, Report, Scope, browse};
use crate::api::limits::SESSIONS_PER_WORKER;
use crate::api::wire::{RecipeRun, Request, RowKeys, Work};
use crate::bail;
use crate::base::{Error, ErrorKind, Result, lock, text};
use crate::client;
use crate::store::{KeyState, Ledger, Profile, Recipe, Site};
use input::Task;
use report::{RowReport, RowState};
use std::path::Path;
use std::sync::Mutex;
use std::thread;

const MOST_JOBS: usize = SESSIONS_PER_WORKER / 2;
const MOST_FAILURES_IN_A_ROW: usize = 5;
/// For a row that had sent nothing when its browser or its login was lost.
const ATTEMPTS: usize = 3;

pub struct Batch<'a> {
    /// A saved recipe's name, or a path.
    pub recipe: &'a str,
    pub file: &'a str,
    pub encoding: Option<&'a str>,
    pub jobs: usize,
    pub out: Option<&'a str>,
    /// Makes rows new that an earlier command did.
    pub round: Option<&'a str>,
    pub on_progress: &'a (dyn Fn(&Tally) + Sync),
}

/// What the jobs share.
struct BatchRun<'a> {
    batch: &'a Batch<'a>,
    scope: &'a Scope,
    recipe: Recipe,
    profile: Profile,
    site: Option<Site>,
    tasks: Vec<Task>,
    progress: Mutex<Progress>,
}

struct Progress {
    /// One for each task.
    rows: Vec<RowReport>,
    next: usize,
    failures_in_a_row: usize,
    halt: Option<Error>,
}

pub fn run_batch(context: &Context, scope: &Scope, batch: &Batch) -> Result<BatchReport> {
    if !(1..=MOST_JOBS).contains(&batch.jobs) {
        bail!(Usage, "--jobs must be from 1 to {MOST_JOBS}, not {}.", batch.jobs);
    }
    scope.timeout()?;
    let (plan, path) = (load(context, batch.recipe)?, context.folder.join(batch.file));
    let (tasks, unused) = with_script_stack(|| input::read(&path, batch, &plan, &scope.arguments))?;
    let (profile, site) = place(context, scope, &plan)?;
    let rows = earlier_outcomes(&profile, &tasks)?;
    let out = batch.out.map(|out| context.folder.join(out));
    if let Some(out) = &out {
        check_out(out, &[&path, &context.folder.join(batch.recipe)])?;
        report::write(out, &rows)?;
    }

    let jobs = batch.jobs.min(Tally::of(&rows).waiting);
    (batch.on_progress)(&Tally::of(&rows));
    let progress = Mutex::new(Progress { rows, next: 0, failures_in_a_row: 0, halt: None });
    let batch_run = BatchRun { batch, scope, recipe: plan.recipe, profile, site, tasks, progress };
    let own_session = context.session.as_str();
    thread::scope(|threads| {
        for job in 1..=jobs {
            let batch_run = &batch_run;
            threads.spawn(move || {
                if let Err(error) = batch_run.work(own_session, job) {
                    lock(&batch_run.progress).halt.get_or_insert(error);
                }
            });
        }
    });

    let mut progress = lock(&batch_run.progress);
    let mut rows = std::mem::take(&mut progress.rows);
    // The worker may have finished a row of a command that was killed.
    for (row, now) in rows.iter_mut().zip(earlier_outcomes(&batch_run.profile, &batch_run.tasks)?) {
        if row.outcome == RowState::Unknown && now.outcome == RowState::Done {
            *row = now;
        }
    }
    let mut notices = Vec::new();
    if !unused.is_empty() {
        let columns = text::clip(&unused.join(", "), 300);
        notices.push(format!("{} reads none of these columns: {columns}.", batch_run.recipe.name));
    }
    let has_claims = batch_run.tasks.iter().any(|task| matches!(task.keys, RowKeys::Claim(_)));
    if has_claims && rows.iter().all(|row| row.skipped) {
        notices.push("Nothing ran. To do the same rows again, add --round with a new word.".into());
    }
    let unwritten = out.and_then(|out| report::write(&out, &rows).err());
    Ok(BatchReport::new(
        batch_run.profile.name().clone(),
        rows,
        notices,
        progress.halt.take().or(unwritten),
    ))
}

fn check_out(out: &Path, inputs: &[&Path]) -> Result<()> {
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        bail!(Usage, "--out would overwrite the input {}. Name another file.", out.display());
    }
    if !target.is_file() {
        bail!(
            Usage,
            "--out needs a plain file, which {} is not. --json prints the rows.",
            out.display()
        );
    }
    Ok(())
}

fn earlier_outcomes(profile: &Profile, tasks: &[Task]) -> Result<Vec<RowReport>> {
    let (ledger, results) = (profile.ledger(), profile.row_results()?);
    let report = |task: &Task| {
        let (mut outcome, key) = standing(&ledger, &task.keys)?;
        let mut error = String::new();
        if let Some(twin) = &task.twin {
            (outcome, error) = match twin.is_identical {
                true => (RowState::Repeat, format!("It repeats line {}.", twin.line)),
                false => (
                    RowState::Failed,
                    format!(
                        "It has the same ledger key as line {}, so it did not run. Make what tells \
                         them apart an arg() of the recipe, and a part of its fingerprint().",
                        twin.line
                    ),
                ),
            };
        }
        let skipped = outcome == RowState::Done;
        let result = results.get(&key).filter(|_| skipped).cloned().unwrap_or_default();
        let arguments = task.arguments.iter().map(|(name, it)| (name.clone(), it.as_str().into()));
        let (line, arguments) = (task.line, arguments.collect());
        Ok(RowReport { line, arguments, outcome, skipped, result, error, key })
    };
    tasks.iter().map(report).collect()
}

/// What the ledger says of a row, and the key that says so. A row that is done in part is unknown.
fn standing(ledger: &Ledger, keys: &RowKeys) -> Result<(RowState, String)> {
    let (keys, mut done) = (keys.all(), 0);
    for key in keys {
        match ledger.latest(key)?.map(|entry| entry.state) {
            Some(KeyState::Intent) => return Ok((RowState::Unknown, key.clone())),
            Some(KeyState::Done) => done += 1,
            Some(KeyState::Failed) | None => {}
        }
    }
    let state = match done {
        0 => RowState::Waiting,
        _ if done == keys.len() => RowState::Done,
        _ => RowState::Unknown,
    };
    Ok((state, keys.first().cloned().unwrap_or_default()))
}

impl BatchRun<'_> {
    /// The first job works in the caller's session, and each other in one that ends with it.
    fn work(&self, own_session: &str, job: usize) -> Result<()> {
        if job == 1 {
            return self.take_rows(&Context::new(own_session.into())?).map(drop);
        }
        let context = Context::new(format!("{}-job{job}", text::prefix(own_session, 180)))?;
        let provider = context.home.session_memory(own_session).guest_provider;
        context.home.edit_session_memory(&context.session, |memory| {
            memory.guest_provider = provider.clone();
            memory.places.clear();
        })?;
        if self.take_rows(&context)? != Some(ErrorKind::ConfirmationRequired) {
            // A session that cannot be released ends with its worker, or when it is idle.
            let _ = client::ask_if_running(
                &self.profile,
                &Request::Release { session: context.session },
            );
        }
        Ok(())
    }

    /// Gives the kind of the last row's error.
    fn take_rows(&self, context: &Context) -> Result<Option<ErrorKind>> {
        let (mut checks_login, mut last_error) = (true, None);
        while let Some(place) = self.next_row() {
            let (result, error) = self.run_row(context, &self.tasks[place], checks_login)?;
            last_error = error.as_ref().map(|error| error.kind);
            checks_login = error.is_some();
            self.record(place, result, error)?;
        }
        Ok(last_error)
    }

    fn next_row(&self) -> Option<usize> {
        let mut progress = lock(&self.progress);
        let is_waiting = |place: &usize| progress.rows[*place].outcome == RowState::Waiting;
        let place = (progress.next..progress.rows.len())
            .find(is_waiting)
            .filter(|_| progress.halt.is_none())?;
        progress.next = place + 1;
        Some(place)
    }

    /// Gives what the row printed, and why it stopped.
    fn run_row(
        &self,
        context: &Context,
        task: &Task,
        mut checks_login: bool,
    ) -> Result<(String, Option<Error>)> {
        let scope = Scope { arguments: task.arguments.clone(), ..self.scope.clone() };
        let mut attempts_left = ATTEMPTS;
        loop {
            let work = Work::Recipe(RecipeRun {
                recipe: self.recipe.clone(),
                word: self.batch.recipe.into(),
                from: None,
                checks_login,
                row: Some(task.keys.clone()),
            });
            let (result, error) =
                match browse::run(context, &scope, &self.profile, self.site.clone(), work) {
                    Ok(answer) => (answer.outcome.output.clone(), answer.failure().cloned()),
                    Err(error) => (String::new(), Some(error)),
                };
            attempts_left -= 1;
            let may_pass_now = error.as_ref().is_some_and(|error| {
                was_cut_off(error) || (error.kind == ErrorKind::AuthExpired && !checks_login)
            });
            if !may_pass_now
                || attempts_left == 0
                || standing(&self.profile.ledger(), &task.keys)?.0 != RowState::Waiting
            {
                return Ok((result, error));
            }
            checks_login = true;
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
    const GO_ON: &str = "the same command goes on with the rows that are left.";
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
