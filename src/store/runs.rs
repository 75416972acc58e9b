//! `runs.jsonl`: a line for each life of a worker, and the totals that `stats` shows.

use super::lines::{self, Appender};
use super::{Home, Profile};
use crate::base::Result;
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    /// The profile.
    pub account: String,
    /// The session that started the worker.
    pub card: Option<String>,
    pub headed: bool,
    pub seconds: f64,
    pub execs: u64,
    pub errors: u64,
    /// Sites whose check passed.
    pub signed_in: Vec<String>,
    /// Checks that found a site signed out.
    pub signed_out: u64,
    /// `None` where memory cannot be measured.
    pub peak_mb: Option<f64>,
    /// Browser processes that outlived the close.
    pub leftover: u64,
    /// Why it closed, such as `idle`.
    pub closed: String,
    pub engine: String,
    /// Filled in by [`Home::record_run`].
    pub at: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Stats {
    pub profile: String,
    pub runs: u64,
    pub execs: u64,
    pub errors: u64,
    pub signed_out: u64,
    /// The mean of the runs' peaks.
    pub mean_mb: f64,
    pub peak_mb: f64,
}

impl Stats {
    fn of(runs: &[RunRecord]) -> Self {
        let total =
            |count: fn(&RunRecord) -> u64| runs.iter().map(count).fold(0, u64::saturating_add);
        let peaks: Vec<f64> =
            runs.iter().filter_map(|run| run.peak_mb).filter(|peak| *peak > 0.0).collect();
        Self {
            profile: runs[0].account.clone(),
            runs: runs.len() as u64,
            execs: total(|run| run.execs),
            errors: total(|run| run.errors),
            signed_out: total(|run| run.signed_out),
            mean_mb: peaks.iter().fold(0.0, |sum, peak| sum + peak) / peaks.len().max(1) as f64,
            peak_mb: peaks.iter().copied().fold(0.0, f64::max),
        }
    }
}

impl Home {
    fn runs_path(&self) -> PathBuf {
        self.root().join("runs.jsonl")
    }

    pub fn record_run(&self, run: RunRecord) -> Result<()> {
        Appender::open(&self.runs_path())?
            .append(&RunRecord { at: clock::stamp(clock::now()), ..run })
    }

    fn runs(&self) -> Result<Vec<RunRecord>> {
        Ok(lines::split(&lines::read(&self.runs_path())?)
            .flat_map(|(_, line)| serde_json::from_slice(line))
            .collect())
    }

    /// Totals for each profile that ran in the last `days`.
    pub fn stats(&self, days: f64) -> Result<Vec<Stats>> {
        let since = clock::now() - days * 86_400.0;
        let mut runs = self.runs()?;
        runs.retain(|run| clock::parse_stamp(&run.at).is_some_and(|at| at >= since));
        runs.sort_by_cached_key(|run| {
            (super::ProfileName::parse(&run.account).ok(), run.account.clone())
        });
        Ok(runs.chunk_by(|a, b| a.account == b.account).map(Stats::of).collect())
    }
}

impl Profile {
    pub(super) fn last_engine(&self) -> Option<String> {
        let last = self
            .home()
            .runs()
            .ok()?
            .into_iter()
            .rfind(|run| run.account == self.name().as_str())?;
        Some(last.engine).filter(|engine| !engine.is_empty())
    }
}
