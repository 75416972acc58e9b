//! `stats`.

use super::{Context, Report};
use crate::bail;
use crate::base::Result;
use crate::store::Stats;
use serde::Serialize;
use std::fmt;

const DEFAULT_DAYS: f64 = 7.0;

#[derive(Debug, Serialize)]
pub struct Totals {
    pub days: f64,
    pub profiles: Vec<Stats>,
}

pub(super) fn days_back(days: Option<f64>) -> Result<f64> {
    let days = days.unwrap_or(DEFAULT_DAYS);
    if !(days > 0.0 && days.is_finite()) {
        bail!(Usage, "--days must be above 0, not {days}.");
    }
    Ok(days)
}

pub fn stats(context: &Context, days: Option<f64>) -> Result<Totals> {
    let days = days_back(days)?;
    Ok(Totals { days, profiles: context.home.stats(days)? })
}

impl Report for Totals {}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(longest) = self.profiles.iter().map(|stats| stats.profile.len()).max() else {
            return write!(
                f,
                "No runs in the last {} days. A run counts once its browser has closed.",
                self.days
            );
        };
        let width = longest.max("profile".len());
        write!(f, "{:width$}  runs  execs  errors  signed out  mean MB  peak MB", "profile")?;
        for Stats { profile, runs, execs, errors, signed_out, mean_mb, peak_mb } in &self.profiles {
            write!(
                f,
                "\n{profile:width$}  {runs:4}  {execs:5}  {errors:6}  {signed_out:10}  \
                 {mean_mb:7.0}  {peak_mb:7.0}"
            )?;
        }
        Ok(())
    }
}
