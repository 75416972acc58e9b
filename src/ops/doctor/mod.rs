//! `doctor`: what is wrong, and the next step for each thing.

mod home;
mod machine;

use super::{Close, Context, Report, Scope, counted};
use crate::api::settings;
use crate::base::release::{Release, Version};
use crate::base::{Error, ErrorKind, Result, id};
use crate::setup::feed::Feed;
use crate::setup::guide::{self, State};
use crate::store::Home;
use serde::Serialize;
use std::fmt;

const REPAIR: &str = "Run: novi-browser doctor --repair";

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Finding>,
    #[serde(skip)]
    failure: Option<Error>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Status,
    pub detail: String,
    /// The next step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Worth knowing, and nothing is broken.
    Note,
    Problem,
    Repaired,
}

/// One thing that is looked at, by its name.
#[derive(Clone, Copy)]
struct Check(&'static str);

impl Check {
    fn found(self, status: Status, detail: impl fmt::Display, fix: Option<String>) -> Finding {
        Finding { check: self.0, status, detail: detail.to_string(), fix }
    }

    fn ok(self, detail: impl fmt::Display) -> Finding {
        self.found(Status::Ok, detail, None)
    }

    fn note(self, detail: impl fmt::Display, fix: impl Into<String>) -> Finding {
        self.found(Status::Note, detail, Some(fix.into()))
    }

    fn problem(self, detail: impl fmt::Display, fix: impl Into<String>) -> Finding {
        self.found(Status::Problem, detail, Some(fix.into()))
    }

    /// An error's message is its cause and then its next step, which starts at its last line or
    /// sentence.
    fn failed(self, error: &Error) -> Finding {
        let message = &error.message;
        let end = message.rfind('\n').or_else(|| message.rfind(". ").map(|stop| stop + 1));
        let (detail, fix) = message.split_at(end.unwrap_or(message.len()));
        self.found(
            Status::Problem,
            detail,
            Some(fix.trim().to_owned()).filter(|fix| !fix.is_empty()),
        )
    }

    /// A problem that `mend` removes, if `repair` is on.
    fn mendable(
        self,
        detail: impl fmt::Display,
        repair: bool,
        mend: impl FnOnce() -> Result<()>,
    ) -> Finding {
        match repair.then(mend) {
            None => self.problem(detail, REPAIR),
            Some(Ok(())) => self.found(Status::Repaired, detail, None),
            Some(Err(error)) => self.failed(&error),
        }
    }
}

/// Only `live` starts a browser or connects to one.
pub fn doctor(context: &Context, live: bool, repair: bool) -> Diagnosis {
    let home = &context.home;
    let mut checks = vec![program()];
    checks.extend(home::files(home, repair));
    checks.extend(machine::findings(home));
    checks.extend(home::workers(home, repair));
    checks.extend(home::leases(home, repair));
    checks.extend(home::providers(context, live));
    checks.extend(guides(home, repair));
    checks.extend(live.then(|| start_a_browser(context)));
    let problems = checks.iter().filter(|finding| finding.status == Status::Problem).count();
    let failure = (problems > 0).then(|| {
        ErrorKind::Failed.error(format!("doctor found {}.", counted(problems, "problem")))
    });
    Diagnosis { checks, failure }
}

fn program() -> Finding {
    let origin = if Release::own().is_some() { "a release" } else { "built from source" };
    let feed =
        Feed::own().map_or("no update feed".into(), |feed| format!("the update feed {}", feed.url));
    Check("program").ok(format!("novi-browser {}, {origin}, with {feed}", Version::own()))
}

fn guides(home: &Home, repair: bool) -> Vec<Finding> {
    let (check, places) = (Check("guides"), guide::places());
    match settings::NO_GUIDE_INSTALL.is_on() {
        Err(error) => return vec![check.failed(&error)],
        Ok(true) => {
            return vec![
                check.ok(format!("Turned off by {}", settings::NO_GUIDE_INSTALL.variable)),
            ];
        }
        Ok(false) if places.is_empty() => {
            return vec![check.ok("There is no ~/.claude or ~/.codex to put one in")];
        }
        Ok(false) => {}
    }
    let finding = |path: &std::path::PathBuf| {
        let (shown, mend) =
            (path.display(), || guide::refresh(path).and_then(|_| home.record_setup(None)));
        match guide::state(path) {
            Err(error) => check.failed(&error),
            Ok(State::Current) => check.ok(shown),
            Ok(State::Edited) => check.note(
                format!("{shown} was edited, so it is not renewed."),
                "To get the current one, delete it and run: novi-browser setup",
            ),
            Ok(State::Missing) if !home.is_set_up() && !repair => {
                check.note(format!("{shown} is not installed."), "Run: novi-browser setup")
            }
            Ok(State::Missing) => check.mendable(format!("{shown} is missing."), repair, mend),
            Ok(State::Outdated) => check.mendable(format!("{shown} is outdated."), repair, mend),
        }
    };
    places.iter().map(finding).collect()
}

/// In a session of its own in the guest's browser, which stops again unless others use it.
fn start_a_browser(context: &Context) -> Finding {
    let (check, guest) = (Check("live"), || Some("-".to_owned()));
    let attempt = || {
        let session = format!("doctor-{}", id::random_hex(4)?);
        let own = Context { home: context.home.clone(), ..Context::new(session)? };
        let answer =
            super::exec(&own, &Scope { profile: guest(), ..Scope::default() }, "snap()".into());
        super::close(&own, &Close::Session(guest()))?;
        answer?.failure().cloned().map_or(Ok(()), Err)
    };
    attempt().map_or_else(
        |error| check.failed(&error),
        |()| check.ok("A browser started, and its page answered"),
    )
}

impl Report for Diagnosis {
    fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Finding { check, status, detail, fix }: &Finding| {
            let status = match status {
                Status::Ok => "ok",
                Status::Note => "note",
                Status::Problem => "PROBLEM",
                Status::Repaired => "repaired",
            };
            let fix = fix.as_ref().map(|fix| format!("\n-> {fix}")).unwrap_or_default();
            format!("{status:9}{check}: {detail}{fix}").replace('\n', &format!("\n{:9}", ""))
        };
        f.write_str(&self.checks.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
