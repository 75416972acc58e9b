//! From the file to each row's arguments and ledger keys. Any fault here refuses the whole file.

use super::Batch;
use crate::api::wire::RowKeys;
use crate::bail;
use crate::base::{ErrorKind, Result, text};
use crate::script::Value;
use crate::session::bindings::recipe::Plan;
use crate::store::{self, Row, RowFile};
use std::collections::HashMap;
use std::path::Path;

pub struct Task {
    pub line: usize,
    pub arguments: Vec<(String, String)>,
    pub keys: RowKeys,
    /// The earlier row that has one of its keys.
    pub twin: Option<Twin>,
}

pub struct Twin {
    pub line: usize,
    pub is_identical: bool,
}

/// Also gives the columns that the recipe has no use for. `shared` are the `--arg` values.
pub fn read(
    path: &Path,
    batch: &Batch,
    plan: &Plan,
    shared: &[(String, String)],
) -> Result<(Vec<Task>, Vec<String>)> {
    plan.refuse_unknown(shared.iter().map(|(name, _)| name.as_str()))?;
    let refusal = |cause: &dyn std::fmt::Display| {
        ErrorKind::Usage.error(format!("Cannot read {}: {cause}. No row ran.", batch.file))
    };
    let bytes = std::fs::read(path).map_err(|cause| refusal(&cause))?;
    let names: Vec<&str> =
        plan.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    let file = RowFile::parse(&bytes, batch.encoding, &names).map_err(|cause| refusal(&cause))?;
    let is_used = |column: &str| names.contains(&column) || plan.takes_any_argument();
    let mut unused = file.columns.clone();
    unused.retain(|column| !column.is_empty() && !is_used(column));
    check_columns(&file, &unused, plan, shared).map_err(|cause| refusal(&cause))?;

    let (mut tasks, mut owners) = (Vec::new(), HashMap::<String, &Row>::new());
    for row in &file.rows {
        let cells = file.columns.iter().zip(&row.cells).filter(|(column, _)| is_used(column));
        let cells = cells.filter_map(|(column, cell)| Some((column.clone(), cell.clone()?)));
        let mut arguments: Vec<_> = cells.chain(shared.iter().cloned()).collect();
        // A row keeps its key when the columns are moved.
        arguments.sort();
        let is_given = |name: &str| arguments.iter().any(|(given, _)| given == name);
        if let Some(lacking) = plan.parameters.iter().find(|it| it.required && !is_given(&it.name))
        {
            return Err(refusal(&format!("line {} has no value for {}", row.line, lacking.name)));
        }
        let keys = keys_of(plan, &arguments, batch.round)?;
        let twin = keys.all().iter().find_map(|key| owners.get(key));
        let twin =
            twin.map(|first| Twin { line: first.line, is_identical: first.cells == row.cells });
        if twin.is_none() {
            owners.extend(keys.all().iter().map(|key| (key.clone(), row)));
        }
        tasks.push(Task { line: row.line, arguments, keys, twin });
    }
    Ok((tasks, unused))
}

fn check_columns(
    file: &RowFile,
    unused: &[String],
    plan: &Plan,
    shared: &[(String, String)],
) -> Result<(), String> {
    if file.columns.is_empty() {
        return Err("it is empty".into());
    }
    let found = text::clip(&file.columns.join(", "), 300);
    let recipe = &plan.recipe.name;
    let mut is_any_used = plan.takes_any_argument();
    for parameter in &plan.parameters {
        let name = &parameter.name;
        let is_shared = shared.iter().any(|(given, _)| given == name);
        let misspelled = text::nearest(name, unused.iter().map(String::as_str));
        match (file.columns.contains(name), is_shared, misspelled) {
            (true, true, _) => {
                return Err(format!("{name} is both a column and an --arg. Drop one"));
            }
            (true, false, _) => is_any_used = true,
            (false, false, Some(near)) => {
                return Err(format!(
                    "it has no column {name}, but one named {near:?}. Rename that"
                ));
            }
            (false, false, None) if parameter.required => {
                return Err(format!(
                    "it has no column {name}, which {recipe} needs. Its columns are: {found}. Add \
                     one, or give every row the same --arg {name}=VALUE"
                ));
            }
            (false, ..) => {}
        }
    }
    if !is_any_used {
        return Err(format!("none of its columns ({found}) is an arg() of {recipe}"));
    }
    if file.rows.is_empty() {
        return Err("it has no rows below its header".into());
    }
    Ok(())
}

fn keys_of(plan: &Plan, arguments: &[(String, String)], round: Option<&str>) -> Result<RowKeys> {
    let values = arguments.iter().map(|(name, value)| (name.clone(), Value::from(value.as_str())));
    let forecast = plan.forecast(&Vec::from_iter(values));
    if !forecast.is_complete {
        // Unlike a fingerprint, this tells rows apart that differ only in case.
        let parts = serde_json::json!(["row", plan.recipe.name, round, arguments]);
        return Ok(RowKeys::Claim(store::short_digest(&parts.to_string())));
    }
    if round.is_some() {
        bail!(
            Usage,
            "--round cannot change the keys of {}, which its commit() makes. To do a row again, add \
             an argument such as a date to its fingerprint().",
            plan.recipe.name
        );
    }
    Ok(RowKeys::Own(forecast.keys.into_iter().map(|(_, key)| key).collect()))
}
