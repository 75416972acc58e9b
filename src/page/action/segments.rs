//! Dates and times that are typed segment by segment.

use super::field::NamedField;
use super::{dispatch, field};
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::input::keyboard;
use crate::page::runtime::operations::NO_ARGS;
use crate::snapshot::{Key, NodeId};
use crate::{bail, refuse};
use serde::Deserialize;

/// Some segments lose one digit to each Backspace.
const MOST_DIGITS: usize = 4;

#[derive(Deserialize)]
pub struct SegmentStep {
    id: NodeId,
    /// Empty to clear the segment.
    keys: String,
    /// The keys that would give it what it held.
    before: String,
}

pub fn fill_segments(
    page: &mut Page,
    control: &NamedField,
    steps: &[SegmentStep],
    secret: bool,
) -> Result<()> {
    let NamedField { key, name } = control;
    if secret {
        refuse!("{name} shows what it holds, so it takes no secret.");
    }
    let wanted: Vec<_> = steps.iter().map(|step| (step.id, step.keys.as_str())).collect();
    match type_segments(page, *key, &wanted)? {
        Some(true) => return Ok(()),
        Some(false) => {}
        None => {
            field::note_unread(page, name);
            return Ok(());
        }
    }
    let failure = format!("{name} did not keep the value: it may not exist, or be out of range.");
    let before: Vec<_> = steps.iter().map(|step| (step.id, step.before.as_str())).collect();
    if type_segments(page, *key, &before)? == Some(true) {
        bail!(Failed, "{failure} What it held was put back.");
    }
    Err(field::with_changes(page, ErrorKind::Failed.error(failure)))
}

/// Says whether each segment then holds what it was given.
fn type_segments(page: &mut Page, group: Key, values: &[(NodeId, &str)]) -> Result<Option<bool>> {
    dispatch::send_input(page, Some(group), |page| {
        for (node, keys) in values {
            type_segment(page, Key::new(group.document, *node), keys)?;
        }
        Ok(())
    })?;
    let nodes: Vec<NodeId> = values.iter().map(|(node, _)| *node).collect();
    let held: Option<Vec<Option<String>>> = field::look(page, group, "readSegments", [nodes])?;
    let held: Option<Vec<String>> = held.and_then(|held| held.into_iter().collect());
    Ok(held.map(|held| held.iter().zip(values).all(|(held, (_, keys))| is_same(held, keys))))
}

fn type_segment(page: &mut Page, segment: Key, keys: &str) -> Attempt<()> {
    let document = segment.document;
    page.js::<()>(document, "focusOn", (segment.node, "keep"))?;
    page.js::<()>(document, "nextFrame", NO_ARGS)?;
    for c in keys.chars() {
        keyboard::type_char(page, c)?;
    }
    for _ in 0..MOST_DIGITS {
        let held: Vec<Option<String>> = page.js(document, "readSegments", [[segment.node]])?;
        if !keys.is_empty() || held.iter().flatten().all(String::is_empty) {
            break;
        }
        field::press_key(page, "Backspace")?;
        page.js::<()>(document, "nextFrame", NO_ARGS)?;
    }
    Ok(())
}

fn is_same(held: &str, keys: &str) -> bool {
    held == keys || held.parse::<u32>().is_ok_and(|number| keys.parse() == Ok(number))
}
