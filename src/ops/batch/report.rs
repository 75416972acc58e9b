//! What became of each row, as an answer and as the file of `--out`.

use crate::base::{Error, ErrorKind, Result, text};
use crate::ops::{Report, counted};
use crate::page::Table;
use crate::store::{self, ProfileName};
use serde::Serialize;
use serde_json::{Map, Value};
use std::fmt;
use std::path::Path;

/// The text names this many failed rows, and every unknown one. `--json` and `--out` have them all.
const FAILURES_SHOWN: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RowState {
    Done,
    /// It may have been sent, so it is not sent again.
    Unknown,
    Failed,
    /// It has not been tried.
    Waiting,
    /// It is the same as an earlier row in every column.
    Repeat,
}

#[derive(Debug, Clone, Serialize)]
pub struct RowReport {
    pub line: usize,
    pub arguments: Map<String, Value>,
    pub outcome: RowState,
    /// An earlier command did it.
    pub skipped: bool,
    pub result: String,
    pub error: String,
    /// For an unknown row, the one to resolve.
    pub key: String,
}

/// How many rows are in each state.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Tally {
    pub total: usize,
    pub done: usize,
    /// Those of the done that an earlier command did.
    pub skipped: usize,
    pub unknown: usize,
    pub failed: usize,
    pub waiting: usize,
    pub repeats: usize,
}

impl Tally {
    pub(super) fn of(rows: &[RowReport]) -> Self {
        let count = |state| rows.iter().filter(|row| row.outcome == state).count();
        Self {
            total: rows.len(),
            done: count(RowState::Done),
            skipped: rows.iter().filter(|row| row.skipped).count(),
            unknown: count(RowState::Unknown),
            failed: count(RowState::Failed),
            waiting: count(RowState::Waiting),
            repeats: count(RowState::Repeat),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} done", self.done, counted(self.total, "row"))?;
        if self.skipped > 0 {
            write!(f, " ({} before this run)", self.skipped)?;
        }
        let others = [
            (self.unknown, "unknown"),
            (self.failed, "failed"),
            (self.waiting, "to do"),
            (self.repeats, "repeated"),
        ];
        let mut others = others.into_iter().filter(|(count, _)| *count > 0);
        others.try_for_each(|(count, words)| write!(f, ", {count} {words}"))
    }
}

#[derive(Debug, Serialize)]
pub struct BatchReport {
    pub profile: ProfileName,
    #[serde(flatten)]
    pub tally: Tally,
    pub rows: Vec<RowReport>,
    pub notices: Vec<String>,
    #[serde(skip)]
    failure: Option<Error>,
}

impl BatchReport {
    /// `halt` is why the run ended early.
    pub(super) fn new(
        profile: ProfileName,
        rows: Vec<RowReport>,
        notices: Vec<String>,
        halt: Option<Error>,
    ) -> Self {
        let tally = Tally::of(&rows);
        let failure = halt.or_else(|| match tally {
            Tally { unknown: 0, failed: 0, waiting: 0, .. } => None,
            Tally { failed: 0, waiting: 0, .. } => Some(
                ErrorKind::UnknownOutcome
                    .error(format!("The outcome of {} is unknown.", counted(tally.unknown, "row"))),
            ),
            _ => Some(ErrorKind::Failed.error(
                "Not every row is done. The same command tries again those that sent nothing, and \
                 `run` with one row's --arg values shows the page where it stops.",
            )),
        });
        Self { profile, tally, rows, notices, failure }
    }
}

impl Report for BatchReport {
    fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }
}

impl fmt::Display for BatchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.tally)?;
        let in_state = |state| self.rows.iter().filter(move |row| row.outcome == state);
        for (state, word) in [(RowState::Failed, "Failed"), (RowState::Repeat, "Not run")] {
            for row in in_state(state).take(FAILURES_SHOWN) {
                write!(f, "\n{word}: {row}")?;
            }
            if let more @ 1.. = in_state(state).count().saturating_sub(FAILURES_SHOWN) {
                write!(f, "\n{word}: {more} more, which --out FILE lists.")?;
            }
        }
        for row in in_state(RowState::Unknown) {
            write!(f, "\nUnknown, with the key {}: {row}", row.key)?;
        }
        if self.tally.unknown > 0 {
            write!(
                f,
                "\nAn unknown row may have been sent, and is not sent again. Look on the site, \
                 then: resolve {} --key KEY --state done|failed",
                self.profile
            )?;
        }
        self.notices.iter().try_for_each(|notice| write!(f, "\n! {notice}"))
    }
}

impl fmt::Display for RowReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> =
            self.arguments.iter().map(|(name, it)| format!("{name}={it}")).collect();
        write!(f, "the row at line {} ({})", self.line, text::clip(&values.join(", "), 100))?;
        if !self.error.is_empty() {
            write!(f, ": {}", text::clip(&text::one_line(&self.error), 400))?;
        }
        Ok(())
    }
}

/// JSON lines if the name says so, and else CSV.
pub fn write(path: &Path, rows: &[RowReport]) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let bytes = match extension.to_str() {
        Some("jsonl" | "ndjson") => rows
            .iter()
            .map(|row| format!("{}\n", serde_json::json!(row)))
            .collect::<String>()
            .into(),
        Some("json") => format!("{:#}\n", serde_json::json!(rows)).into(),
        _ => table_of(rows).to_csv(str::to_owned)?,
    };
    store::write_atomic(path, &bytes)
}

fn table_of(rows: &[RowReport]) -> Table {
    let mut names: Vec<&str> = Vec::new();
    for name in rows.iter().flat_map(|row| row.arguments.keys()) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let cells = |row: &RowReport| {
        let text = |value: Option<&Value>| value.and_then(Value::as_str).unwrap_or_default().into();
        let outcome = text(Some(&serde_json::json!(row.outcome)));
        let own =
            [outcome, row.result.clone(), row.error.clone(), row.line.to_string(), row.key.clone()];
        names.iter().map(|name| text(row.arguments.get(*name))).chain(own).collect()
    };
    let own = ["outcome", "result", "error", "line", "key"];
    // The file can be run again only if the arguments keep their names.
    let own = own.map(|it| if names.contains(&it) { format!("row_{it}") } else { it.into() });
    let columns = names.iter().map(ToString::to_string).chain(own).collect();
    Table { columns, rows: rows.iter().map(cells).collect() }
}
