//! ARIA sliders, ratings and spin buttons: moved by keys, and read from `aria-valuenow`.

use super::field::NamedField;
use super::{dispatch, field};
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::runtime::operations;
use crate::snapshot::Key;
use crate::{bail, refuse};
use serde::Deserialize;

const MOST_PRESSES: usize = 3000;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StepperState {
    now: Option<f64>,
    min: Option<f64>,
    max: Option<f64>,
    is_upright: bool,
}

#[derive(Clone, Copy)]
pub struct StepPlan {
    wanted: f64,
    before: StepperState,
}

/// Two keys that move a stepper in opposite ways, and what the first was seen to add to it.
struct KeyPair {
    keys: [&'static str; 2],
    step: Option<f64>,
}

fn is_same(one: f64, other: f64) -> bool {
    (one - other).abs() < 1e-9 * one.abs().max(1.0)
}

pub fn plan_steps(page: &mut Page, key: Key, text: &str) -> Attempt<StepPlan> {
    page.js::<()>(key.document, "checkKeys", (key.node, true))?;
    let before: StepperState = page.js(key.document, "readStepper", (key.node, None::<f64>))?;
    let range = before.min.unwrap_or(f64::MIN)..=before.max.unwrap_or(f64::MAX);
    match text.trim().parse() {
        Ok(wanted) if range.contains(&wanted) => Ok(StepPlan { wanted, before }),
        _ => match before.min.zip(before.max) {
            Some((min, max)) => {
                refuse!("{} takes a number from {min} to {max}.", operations::name_of(page, key)?)
            }
            None => refuse!("{} takes a number.", operations::name_of(page, key)?),
        },
    }
}

pub fn fill_stepper(page: &mut Page, control: &NamedField, plan: &StepPlan) -> Result<()> {
    let NamedField { key, name } = control;
    let StepPlan { wanted, before } = *plan;
    if before.now.is_some_and(|now| is_same(now, wanted)) {
        page.notice(format!("{name} was at {wanted} already."));
        return Ok(());
    }
    let Some(reached) = move_stepper(page, *key, wanted)? else {
        field::note_unread(page, name);
        return Ok(());
    };
    if is_same(reached, wanted) {
        return Ok(());
    }
    let start = before.now.unwrap_or(reached);
    if is_same(reached, start) {
        bail!(Failed, "{name} did not go to {wanted} by its keys: it holds {reached}.");
    }
    let failure = format!("{name} did not go to {wanted}: its keys got it to {reached}.");
    if move_stepper(page, *key, start)?.is_some_and(|now| is_same(now, start)) {
        bail!(Failed, "{failure} It was put back to {start}.");
    }
    Err(field::with_changes(page, ErrorKind::Failed.error(failure)))
}

/// Gives what the stepper holds once the page has settled.
fn move_stepper(page: &mut Page, key: Key, wanted: f64) -> Result<Option<f64>> {
    dispatch::send_input(page, Some(key), |page| press_towards(page, key, wanted))?;
    let reading: Option<StepperState> =
        field::look(page, key, "readStepper", (key.node, None::<f64>))?;
    Ok(reading.and_then(|reading| reading.now))
}

/// Takes large steps while they bring the stepper nearer, and then small ones.
fn press_towards(page: &mut Page, key: Key, wanted: f64) -> Attempt<()> {
    let reading: StepperState = page.js(key.document, "readStepper", (key.node, None::<f64>))?;
    let mut now = reading.now.or(reading.min).unwrap_or_default();
    for (end, name) in [(reading.min, "Home"), (reading.max, "End")] {
        if end == Some(wanted) {
            now = press_once(page, key, name, now)?;
        }
    }
    let mut arrows = [["ArrowRight", "ArrowLeft"], ["ArrowUp", "ArrowDown"]];
    if reading.is_upright {
        arrows.reverse();
    }
    for keys in arrows {
        let mut small = KeyPair { keys, step: None };
        now = press_while_nearer(page, key, &mut small, now, wanted, 1)?;
        let Some(step) = small.step else { continue };
        if (wanted - now).abs() > 10.0 * step.abs() {
            let mut large = KeyPair { keys: ["PageUp", "PageDown"], step: None };
            now = press_while_nearer(page, key, &mut large, now, wanted, MOST_PRESSES)?;
        }
        press_while_nearer(page, key, &mut small, now, wanted, MOST_PRESSES)?;
        break;
    }
    Ok(())
}

fn press_while_nearer(
    page: &mut Page,
    key: Key,
    pair: &mut KeyPair,
    mut now: f64,
    wanted: f64,
    most: usize,
) -> Attempt<f64> {
    for _ in 0..most {
        let distance = wanted - now;
        let step = pair.step.unwrap_or(f64::MIN_POSITIVE);
        if is_same(now, wanted) || distance.abs() <= step.abs() / 2.0 {
            break;
        }
        let takes_first = (distance > 0.0) == (step > 0.0);
        let next = press_once(page, key, pair.keys[usize::from(!takes_first)], now)?;
        if next == now {
            break;
        }
        pair.step = Some(if takes_first { next - now } else { now - next });
        now = next;
    }
    Ok(now)
}

fn press_once(page: &mut Page, key: Key, name: &str, before: f64) -> Attempt<f64> {
    // A slider of two thumbs may hand the focus to the other.
    page.js::<()>(key.document, "focusOn", (key.node, "keep"))?;
    field::press_key(page, name)?;
    let reading: StepperState = page.js(key.document, "readStepper", (key.node, before))?;
    Ok(reading.now.unwrap_or(before))
}
