//! Tables, as rows of named cells.

use crate::base::Result;
use crate::page::Page;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::snapshot::clean;
use serde::Deserialize;

#[derive(Deserialize)]
struct Grid {
    headers: usize,
    rows: Vec<Vec<String>>,
}

/// The rows of a table, each as its cells under their columns' names.
pub fn table(page: &mut Page, target: &Target) -> Result<Vec<Vec<(String, String)>>> {
    let Grid { headers, rows } =
        locate::with_target(page, target, MatchRule::Only, |page, key| {
            page.js(key.document, "tableOf", [key.node])
        })?;
    let mut names: Vec<String> = Vec::new();
    for column in 0..rows.iter().map(Vec::len).max().unwrap_or(0) {
        let mut parts: Vec<String> = rows
            .iter()
            .take(headers)
            .filter_map(|row| row.get(column))
            .map(|text| clean(text))
            .collect();
        parts.dedup();
        let name = Some(clean(&parts.join(" ")))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("column {}", column + 1));
        names.push(if names.contains(&name) { format!("{name} {}", column + 1) } else { name });
    }
    let named = |row: Vec<String>| {
        names
            .iter()
            .cloned()
            .zip(row.iter().map(|text| clean(text)).chain(std::iter::repeat(String::new())))
            .collect()
    };
    Ok(rows.into_iter().skip(headers).map(named).collect())
}
