//! Tables, as rows of named cells. Whatever is missing from one is said in a notice.

use super::scrolling;
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::snapshot::clean;
use serde::Deserialize;
use std::fmt::Display;

/// A virtual grid is scrolled through no further than this, unless the caller gives a limit.
const MOST_SCROLLED_ROWS: usize = 10_000;

pub struct Table {
    pub columns: Vec<String>,
    /// Each has one text for each column.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A file that a spreadsheet opens, with each text passed through `redact`.
    pub fn to_csv(&self, redact: impl Fn(&str) -> String) -> Result<Vec<u8>> {
        let failed = |cause: &dyn Display| ErrorKind::Failed.error(format!("No CSV: {cause}."));
        // Excel needs the byte order mark to read UTF-8.
        let mut writer = csv::Writer::from_writer("\u{FEFF}".as_bytes().to_vec());
        for row in std::iter::once(&self.columns).chain(&self.rows) {
            let cells = row.iter().map(|text| kept_as_text(redact(text)));
            writer.write_record(cells).map_err(|cause| failed(&cause))?;
        }
        writer.into_inner().map_err(|cause| failed(&cause))
    }
}

/// A spreadsheet would run a cell that begins like a formula. A signed number is none.
fn kept_as_text(text: String) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@']) && !is_number { format!("'{text}") } else { text }
}

/// What `js/table.js` has read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grid {
    headers: Vec<Vec<String>>,
    rows: Vec<Vec<String>>,
    /// How many the table says that it has; 0 if it does not say.
    stated_rows: usize,
    stated_columns: usize,
    /// The reading got to the table's end.
    is_finished: bool,
    /// Some place that was scrolled to showed no rows.
    has_gaps: bool,
    /// Rows that were waited for, and stayed empty.
    blank_rows: usize,
    has_next_page: bool,
}

/// A `limit` of 0 is none.
pub fn table(page: &mut Page, target: &Target, limit: Option<usize>) -> Result<Table> {
    let most = match limit {
        Some(0) => u32::MAX as usize,
        Some(limit) => limit,
        None => MOST_SCROLLED_ROWS,
    };
    let mut grid: Grid = locate::with_target(page, target, MatchRule::Only, |page, key| {
        page.js::<()>(key.document, "beginTable", (key.node, most))?;
        scrolling::run(page, key.document)
    })?;
    let is_limited = grid.rows.len() > most && (limit.is_some() || !grid.is_finished);
    if is_limited {
        page.notice(format!(
            "table() gives the first {most} of {} rows. limit=0 gives all.",
            row_count(&grid)
        ));
        grid.rows.truncate(most);
    } else if let Some(notice) = missing_rows(&grid) {
        page.notice(notice);
    }
    let columns = column_names(&grid);
    if grid.stated_columns > columns.len() {
        page.notice(format!(
            "table() gives {} of {} columns. The others are hidden, or scrolling does not reach \
             them.",
            columns.len(),
            grid.stated_columns
        ));
    }
    let cleaned = |row: &Vec<String>| row.iter().map(|text| clean(text)).collect();
    Ok(Table { columns, rows: grid.rows.iter().map(cleaned).collect() })
}

fn row_count(grid: &Grid) -> String {
    if grid.is_finished || grid.stated_rows > grid.rows.len() {
        grid.stated_rows.max(grid.rows.len()).to_string()
    } else {
        format!("at least {}", grid.rows.len())
    }
}

fn missing_rows(grid: &Grid) -> Option<String> {
    let count = grid.rows.len();
    let is_short = grid.stated_rows > count;
    let share =
        if is_short { format!("{count} of {}", grid.stated_rows) } else { count.to_string() };
    let why = if !grid.is_finished {
        "Time ran out before the rest: allow the call a longer timeout.".into()
    } else if grid.has_next_page {
        "The table goes on at its next page.".into()
    } else if is_short {
        "The others are on other pages or in closed groups, or scrolling does not reach them."
            .into()
    } else if grid.has_gaps && grid.stated_rows == 0 {
        "Some may be missing: a part that was scrolled to stayed empty.".into()
    } else if grid.blank_rows > 0 {
        format!("{} of them are empty, and may not have loaded.", grid.blank_rows)
    } else {
        return None;
    };
    Some(format!("table() gives {share} rows. {why}"))
}

fn column_names(grid: &Grid) -> Vec<String> {
    let width = grid.headers.iter().chain(&grid.rows).map(Vec::len).max().unwrap_or(0);
    let mut names: Vec<String> = Vec::new();
    for column in 0..width {
        let mut parts: Vec<String> =
            grid.headers.iter().filter_map(|row| row.get(column)).map(|text| clean(text)).collect();
        parts.dedup();
        let mut name = clean(&parts.join(" "));
        if name.is_empty() {
            name = format!("column {}", column + 1);
        }
        if names.contains(&name) {
            name = format!("{name} {}", column + 1);
        }
        names.push(name);
    }
    names
}
