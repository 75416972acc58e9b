//! `run --each`: one recipe over the rows of a file. The ledger alone says what became of a row, so
//! this process may be killed at any moment.

mod input;
mod jobs;
mod report;

pub use report::{BatchReport, Tally};

use super::recipes::{load, place, with_script_stack};
use super::{Context, Scope, counted};
use crate::api::limits::SESSIONS_PER_WORKER;
use crate::api::wire::RowKeys;
use crate::bail;
use crate::base::{Result, text};
use crate::store::{KeyState, Ledger, Profile};
use crate::{browser, client};
use input::Task;
use jobs::{Jobs, Progress};
use report::{RowReport, RowState};
use std::path::Path;
use std::sync::Mutex;

const MOST_JOBS_IN_ONE_BROWSER: usize = SESSIONS_PER_WORKER / 2;
/// Each is a worker process on this machine.
const MOST_LEASES: usize = 200;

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

pub fn run_batch(context: &Context, scope: &Scope, batch: &Batch) -> Result<BatchReport> {
    scope.timeout()?;
    let (plan, path) = (load(context, batch.recipe)?, context.folder.join(batch.file));
    let (tasks, unused) = with_script_stack(|| input::read(&path, batch, &plan, &scope.arguments))?;
    let (profile, site) = place(context, scope, &plan)?;
    let provider = client::provider_of(&profile, &context.session)?;
    let leases_browsers = provider.kind.capabilities().is_leased;
    let most = if leases_browsers { MOST_LEASES } else { MOST_JOBS_IN_ONE_BROWSER };
    if !(1..=most).contains(&batch.jobs) {
        bail!(Usage, "--jobs must be from 1 to {most}, not {}.", batch.jobs);
    }
    let rows = earlier_outcomes(&profile, &tasks)?;
    let out = batch.out.map(|out| context.folder.join(out));
    if let Some(out) = &out {
        check_out(out, &[&path, &context.folder.join(batch.recipe)])?;
        report::write(out, &rows)?;
    }

    let count = batch.jobs.min(Tally::of(&rows).waiting);
    (batch.on_progress)(&Tally::of(&rows));
    let (recipe, progress) = (&plan.recipe, Mutex::new(Progress::new(rows)));
    let (profile, tasks) = (&profile, &tasks);
    let jobs = Jobs { batch, scope, recipe, profile, site, tasks, leases_browsers, progress };
    let Progress { mut rows, halt, shortages, .. } = jobs.run(&context.session, count);
    if leases_browsers {
        browser::give_back_abandoned(&context.home);
    }

    // The worker may have finished a row of a command that was killed.
    for (row, now) in rows.iter_mut().zip(earlier_outcomes(profile, tasks)?) {
        if row.outcome == RowState::Unknown && now.outcome == RowState::Done {
            *row = now;
        }
    }
    let mut notices = Vec::new();
    if !unused.is_empty() {
        let columns = text::clip(&unused.join(", "), 300);
        notices.push(format!("{} reads none of these columns: {columns}.", recipe.name));
    }
    if let Some(why) = shortages.first().filter(|_| halt.is_none()) {
        notices.push(format!("{} got no browser. {why}", counted(shortages.len(), "job")));
    }
    let has_claims = tasks.iter().any(|task| matches!(task.keys, RowKeys::Claim(_)));
    if has_claims && rows.iter().all(|row| row.skipped) {
        notices.push("Nothing ran. To do the same rows again, add --round with a new word.".into());
    }
    let unwritten = out.and_then(|out| report::write(&out, &rows).err());
    Ok(BatchReport::new(profile.name().clone(), rows, notices, halt.or(unwritten)))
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
