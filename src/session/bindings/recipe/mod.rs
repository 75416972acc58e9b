//! Running a recipe: a script with variables of its own, which stops at the first step that does
//! not hold.

mod doubts;
mod plan;
mod strict;

pub use plan::{Forecast, Parameter, Plan, Summary, summaries};

use crate::api::wire::{RecipeRun, RowKeys};
use crate::bail;
use crate::base::{Error, ErrorKind, Origin, Result, text};
use crate::script::{Failure, Interpreter, Value};
use crate::session::identity;
use crate::session::policy::RowClaim;
use crate::session::request::Request;
use crate::store::{Auth, KeyState, Recipe};
use strict::StrictHost;

const DEEPEST_NESTING: usize = 8;
/// What follows it in an error is a part of the view that a stop shows anyway.
const CHANGES_HEADING: &str = " Since you last looked:";

/// Why a recipe did not get to its end.
struct Stop {
    /// `None` if no line is at fault.
    line: Option<u32>,
    error: Error,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self { line: None, error }
    }
}

/// The `run` command, or one row of it.
pub(in crate::session) fn run_command(request: &mut Request, run: &RecipeRun) -> Result<()> {
    let value = run_to_end(request, run)?;
    if !value.is_none() {
        let result = value.to_str()?;
        if run.row.is_some() {
            request.output.allow(&result);
        }
        request.say(&result);
    }
    if let Some(key) = run.row.as_ref().and_then(|row| row.all().first()) {
        let result = request.output.so_far(|text| request.worker.redact(text));
        if !result.is_empty()
            && let Err(error) = request.worker.profile.keep_row_result(key, result)
        {
            request.notice(format!("The row's result was not kept. {error}"));
        }
    }
    Ok(())
}

/// `run_recipe()`.
pub(super) fn run_nested(
    request: &mut Request,
    recipe: Recipe,
    word: &str,
    arguments: Vec<(String, Value)>,
) -> Result<Value> {
    if request.recipe_depth == DEEPEST_NESTING {
        bail!(
            Usage,
            "Recipes run each other more than {DEEPEST_NESTING} deep. Does one run itself?"
        );
    }
    let checks_login = request.recipe_depth == 0;
    let run = RecipeRun { recipe, word: word.into(), from: None, checks_login, row: None };
    let outer = std::mem::replace(&mut request.arguments, arguments);
    let value = run_to_end(request, &run);
    request.arguments = outer;
    value
}

fn run_to_end(request: &mut Request, run: &RecipeRun) -> Result<Value> {
    let plan = Plan::new(run.recipe.clone())?;
    plan.check_arguments(&Vec::from_iter(request.arguments.iter().map(|(name, _)| name.as_str())))?;
    let forecast = plan.forecast(&request.arguments);
    let (skipped, ahead): (Vec<_>, Vec<_>) =
        forecast.keys.iter().partition(|(line, _)| *line < run.from.unwrap_or(0));
    let row_keys = run.row.iter().flat_map(RowKeys::all);
    let ledger = request.worker.profile.ledger();
    for key in ahead.iter().map(|(_, key)| key).chain(row_keys) {
        ledger.require_free(key).map_err(|error| {
            error.kind.error(format!("{error} No step of {} ran.", run.recipe.name))
        })?;
    }
    if run.from.is_some() && request.is_tab_blank() {
        bail!(
            Usage,
            "--from goes on in the page that the session is on, and it has none open. Run {} from \
             its start, or do the earlier steps by hand first.",
            run.recipe.name
        );
    }
    if run.checks_login {
        check_login(request, &plan)?;
    }
    if let Some(RowKeys::Claim(key)) = &run.row {
        let (what, session) = (describe(request, run), &request.run.session);
        let claim = RowClaim::new(ledger.clone(), key, what, session, !plan.marks_commits());
        request.guard.set_row_claim(claim);
    }

    request.recipe_depth += 1;
    let mut host = StrictHost::new(request);
    let ended = play(&mut host, run, skipped.iter().map(|(_, key)| key.clone()).collect());
    let StrictHost { keys, writes_before_claim, .. } = host;
    request.recipe_depth -= 1;
    match ended.and_then(|value| Ok(settle_keys(request, run, &keys).map(|()| value)?)) {
        Ok(value) => {
            request.session.tabs.withdraw_alerts();
            Ok(value)
        }
        Err(stop) => {
            if run.row.is_some() {
                free_claim(request, writes_before_claim)?;
            }
            let known = keys.iter().chain(forecast.keys.iter().map(|(_, key)| key));
            Err(explain(request, run, &plan, stop, known))
        }
    }
}

/// `done_by_hand` are the keys of the lines before `--from`.
fn play(host: &mut StrictHost, run: &RecipeRun, done_by_hand: Vec<String>) -> Result<Value, Stop> {
    let (mut interpreter, code) = (Interpreter::new(), &run.recipe.code);
    for key in done_by_hand {
        open_unless_blocked(host.request, run, &key)?;
        host.keys.push(key);
    }
    if let Some(line) = run.from {
        host.is_rehearsing = true;
        interpreter.rehearse(code, line, host);
        host.is_rehearsing = false;
    }
    let ran = interpreter.run_from(code, run.from.unwrap_or(0), host);
    let tidied = super::end_script(host.request, ran.is_ok());
    let ended = ran.map_err(stop_of).and_then(|value| {
        tidied?;
        host.confirm_last_step()?;
        Ok(value)
    });
    ended.map_err(|stop| match host.blamed.take() {
        Some((line, error)) if error == stop.error => Stop { line: Some(line), error },
        _ => stop,
    })
}

fn stop_of(failure: Failure) -> Stop {
    match failure {
        Failure::Stopped { error, line } => Stop { line: Some(line), error },
        Failure::Uncaught(uncaught) => {
            let own =
                || ErrorKind::Script.error(format!("{}: {}", uncaught.type_name, uncaught.message));
            Stop { line: Some(uncaught.line), error: uncaught.source.clone().unwrap_or_else(own) }
        }
        rejected => Error::from(rejected).into(),
    }
}

/// A recipe that starts on the sign-in page signs in by itself.
fn check_login(request: &mut Request, plan: &Plan) -> Result<()> {
    let (account, url) = (request.account()?, plan.url());
    let origin = url.as_deref().and_then(Origin::of);
    let named = request.run.site.as_deref().and_then(|name| account.named(name));
    let own = account.sites.iter().find(|site| site.own_origins().any(|it| Some(it) == origin));
    let Some(site) = own.filter(|_| request.recipe_depth > 0).or(named).or(own) else {
        return Ok(());
    };
    if url.is_some_and(|url| site.marker_in(&url).is_some())
        || identity::is_signed_in(request, site, false)?
    {
        return Ok(());
    }
    // A check that could tell nothing has left its notice, and the steps are watched anyway.
    let last = request.worker.profile.state()?.site(&site.name);
    if request.session.isolated || last.auth != Auth::Unknown {
        bail!(AuthExpired, "{} is signed out, so no step of {} ran.", site.name, plan.recipe.name);
    }
    Ok(())
}

/// Every check has held, so what the recipe opened has happened.
fn settle_keys(request: &Request, run: &RecipeRun, opened: &[String]) -> Result<()> {
    let ledger = request.worker.profile.ledger();
    for key in opened {
        if let Some(entry) = ledger.latest(key)?.filter(|entry| entry.state == KeyState::Failed) {
            bail!(Failed, "It marked its key {key:?} as failed. {}", entry.why);
        }
    }
    for key in opened.iter().chain(run.row.iter().flat_map(RowKeys::all)) {
        open_unless_blocked(request, run, key)?;
        ledger.done(key, "", &request.run.session)?;
    }
    Ok(())
}

fn open_unless_blocked(request: &Request, run: &RecipeRun, key: &str) -> Result<()> {
    let ledger = request.worker.profile.ledger();
    if ledger.latest(key)?.is_none_or(|entry| entry.state == KeyState::Failed) {
        ledger.intent(key, &describe(request, run), &request.run.session)?;
    }
    Ok(())
}

/// A browser that has died may not have told of its last request.
fn free_claim(request: &mut Request, writes_before: u64) -> Result<()> {
    let tabs = &mut request.session.tabs;
    tabs.drain();
    let has_sent_nothing = tabs.writes_begun() == writes_before && !tabs.browser_is_gone();
    match request.guard.row_claim() {
        Some(claim) if has_sent_nothing => claim.free_if_harmless(),
        _ => Ok(()),
    }
}

/// For whoever reads the ledger.
fn describe(request: &Request, run: &RecipeRun) -> String {
    let arguments = request.arguments.iter().map(|(name, value)| format!(" {name}={value}"));
    let what = format!("{}{}", run.recipe.name, arguments.collect::<String>());
    text::clip(&request.worker.redacted(&what), 200)
}

/// The line, what was expected, the page and the way on. A row gets only the first two.
fn explain<'a>(
    request: &mut Request,
    run: &RecipeRun,
    plan: &Plan,
    Stop { line, error }: Stop,
    mut keys: impl Iterator<Item = &'a String>,
) -> Error {
    let Recipe { name, code } = &run.recipe;
    let cause = error.message.split(CHANGES_HEADING).next().unwrap_or_default();
    let Some(line) = line else { return error.kind.error(format!("{name} stopped. {cause}")) };
    let source = code.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
    let mut message =
        format!("{name} stopped at line {line}: {}\n{cause}", text::clip(source.trim(), 300));
    // The outermost recipe says the rest.
    if run.row.is_some() || request.recipe_depth > 0 {
        return error.kind.error(message);
    }
    let profile = &request.worker.profile;
    let is_open = |key: &&String| {
        profile.ledger().latest(key).ok().flatten().is_some_and(|it| it.state == KeyState::Intent)
    };
    if let Some(key) = keys.find(is_open) {
        message += &format!(
            "\nIts commit may have been sent, so its key stays open. Look on the site, then: \
             resolve {} --key {key} --state done|failed",
            profile.name()
        );
    }
    let lines = plan.statement_lines();
    if let Some(next) = lines.iter().find(|next| **next > line).filter(|_| lines.contains(&line)) {
        message += &format!(
            "\nAfter doing that step by hand, go on with the same arguments: run {} --from {next}",
            run.word
        );
    }
    if !error.kind.ends_request()
        && let Ok(view) = request.page().snap(&Default::default())
    {
        message += &format!("\nThe page now:\n{view}");
    }
    error.kind.error(message)
}
