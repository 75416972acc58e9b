//! `audit`, and the log's line for a call that no worker ran.

use super::{Context, Report, counted};
use crate::api::settings;
use crate::base::{Error, Result};
use crate::store::{AUDIT_OK, AuditLine, ProfileName};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

/// What a front knows of a call that has ended.
pub struct Ended<'a> {
    pub call: &'static str,
    /// As the caller named it.
    pub profile: Option<&'a str>,
    pub began: Instant,
    pub chars_in: usize,
    pub chars_out: usize,
    pub error: Option<&'a Error>,
}

impl Context<'_> {
    pub(super) fn audit_log(&self) -> PathBuf {
        settings::AUDIT_PATH.path().unwrap_or_else(|| self.home.default_audit_path())
    }

    /// Each front calls this once for each call. No data home is made for the log's sake alone.
    pub fn audit(&self, ended: &Ended) -> Result<()> {
        if self.is_audited.take()
            || (settings::AUDIT_PATH.path().is_none() && !self.home.root().exists())
        {
            return Ok(());
        }
        let line = AuditLine {
            profile: ended
                .profile
                .and_then(|name| ProfileName::parse(name).ok())
                .map(|name| name.to_string()),
            session: self.session.clone(),
            call: ended.call.into(),
            chars_in: ended.chars_in as u64,
            chars_out: ended.chars_out as u64,
            ..AuditLine::default()
        };
        line.ended(ended.began, ended.error).append_to(&self.audit_log())
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub days: f64,
    pub file: PathBuf,
    pub calls: usize,
    pub duration_ms: u64,
    pub chars_in: u64,
    pub chars_out: u64,
    /// Each of these counts calls.
    pub outcomes: BTreeMap<String, usize>,
    pub profiles: BTreeMap<String, usize>,
    pub commands: BTreeMap<String, usize>,
    pub helpers: BTreeMap<String, usize>,
}

pub fn audit(context: &Context, days: Option<f64>) -> Result<Summary> {
    let mut summary = Summary {
        days: super::stats::days_back(days)?,
        file: context.audit_log(),
        ..Summary::default()
    };
    let count = |counts: &mut BTreeMap<String, usize>, name| *counts.entry(name).or_default() += 1;
    for line in AuditLine::read(&summary.file, summary.days)? {
        summary.calls += 1;
        summary.duration_ms = summary.duration_ms.saturating_add(line.duration_ms);
        summary.chars_in = summary.chars_in.saturating_add(line.chars_in);
        summary.chars_out = summary.chars_out.saturating_add(line.chars_out);
        count(&mut summary.outcomes, line.outcome);
        count(&mut summary.commands, line.call);
        line.profile.into_iter().for_each(|profile| count(&mut summary.profiles, profile));
        line.helpers.into_iter().for_each(|helper| count(&mut summary.helpers, helper));
    }
    Ok(summary)
}

impl Report for Summary {}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { days, chars_in, chars_out, .. } = self;
        let (calls, file) = (counted(self.calls, "call"), self.file.display());
        write!(f, "{calls} in the last {days} days, in {file}.")?;
        if self.calls > 0 {
            let failed = self.calls - self.outcomes.get(AUDIT_OK).unwrap_or(&0);
            let seconds = self.duration_ms as f64 / 1000.0;
            write!(
                f,
                "\n{failed} failed; {seconds:.1} s; {chars_in} characters in and {chars_out} out."
            )?;
        }
        let tables = [
            ("Outcomes", &self.outcomes),
            ("Profiles", &self.profiles),
            ("Commands", &self.commands),
            ("Helpers", &self.helpers),
        ];
        for (title, counts) in tables.into_iter().filter(|(_, counts)| !counts.is_empty()) {
            let mut counts: Vec<_> = counts.iter().collect();
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            let counts: Vec<_> =
                counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
            write!(f, "\n{title}: {}", counts.join(", "))?;
        }
        Ok(())
    }
}
