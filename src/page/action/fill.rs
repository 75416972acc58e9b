//! `fill`: finds out what kind of control the target is, and hands it to the file for that kind.
//!
//! Each kind goes by roles, states, geometry and behaviour, and reads its result back. One that
//! fails puts back what it changed; where it cannot, its error shows the changes.

use super::field::{FieldKind, NamedField};
use super::{cell, code, date, dispatch, field, segments, stepper, text};
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::guard::permit;
use crate::page::guard::permit::{Delivery, Keystroke};
use crate::page::input::{Text, aim};
use crate::page::locate::selector::Target;
use crate::page::runtime::operations;
use crate::refuse;
use crate::snapshot::Key;
use crate::store::Action as PolicyAction;

/// How a control is to be filled.
pub enum Filling {
    Text(text::TextPlan),
    Code(text::TextPlan),
    /// A field that may have a date format of its own, or a calendar.
    TypedDate(Vec<date::Day>, text::TextPlan),
    Calendar(Vec<date::Day>),
    Stepper(stepper::StepPlan),
    Segments(Vec<segments::SegmentStep>),
    Cell,
}

/// Replaces what a control holds, and leaves the focus in it.
pub fn fill(page: &mut Page, target: &Target, text: Text) -> Result<()> {
    let filling =
        dispatch::with_action_target(page, target, |page, key| plan_fill(page, key, text))?;
    carry_out(page, filling, text)
}

/// Checks everything that can be checked before input.
pub fn plan_fill(page: &mut Page, key: Key, text: Text) -> Attempt<(NamedField, Filling)> {
    let wanted = text.expose().replace("\r\n", "\n");
    let field = field::field_of(page, key, FieldKind::FILLED)?;
    let key = field.key(key);
    let days = match text {
        Text::Plain(_) if field.takes_as_date(&wanted) => date::days_in(&wanted),
        _ => None,
    };
    let filling = match (field.kind, days) {
        (FieldKind::Text, Some(days)) if !field.readonly => {
            Filling::TypedDate(days, text::plan_text(page, key, &field, &wanted)?)
        }
        (_, Some(days)) => Filling::Calendar(days),
        (FieldKind::Text, _) if field.readonly && field.declares_popup => refuse!(
            "{} is read-only. Use select() for one of its options, or give a date as \
             YYYY-MM-DD.",
            operations::name_of(page, key)?
        ),
        (FieldKind::Text | FieldKind::Editor | FieldKind::Direct, _) => {
            Filling::Text(text::plan_text(page, key, &field, &wanted)?)
        }
        (FieldKind::Code, _) => Filling::Code(text::plan_text(page, key, &field, &wanted)?),
        (FieldKind::Stepper, _) => Filling::Stepper(stepper::plan_steps(page, key, &wanted)?),
        (FieldKind::Segments, _) => {
            Filling::Segments(page.js(key.document, "planSegments", (key.node, &wanted))?)
        }
        (FieldKind::Cell, _) if field.readonly => {
            refuse!("{} is read-only.", operations::name_of(page, key)?)
        }
        (FieldKind::Cell, _) => Filling::Cell,
        _ => return field::wrong_kind(page, key, &field, "a text field"),
    };
    if matches!(filling, Filling::Calendar(_) | Filling::Segments(_) | Filling::Cell) {
        page.js::<()>(key.document, "checkKeys", (key.node, false))?;
    }
    aim::require_frame_on_top(page, key)?;
    let keys = Delivery::Keys(Keystroke::inserting(text));
    permit::check_input_to(page, PolicyAction::Fill, key, &field.item, keys)?;
    if matches!(filling, Filling::TypedDate(..) | Filling::Calendar(_)) {
        page.js::<()>(key.document, "watchPopups", [key.node])?;
    }
    if matches!(filling, Filling::Text(_) | Filling::Code(_) | Filling::Stepper(_)) {
        page.js::<()>(key.document, "focusOn", (key.node, "keep"))?;
    }
    Ok((field.named(page, key), filling))
}

pub fn carry_out(
    page: &mut Page,
    (control, filling): (NamedField, Filling),
    text: Text,
) -> Result<()> {
    let secret = text.secret_name().is_some();
    match filling {
        Filling::Text(plan) => text::fill_text(page, &control, &plan, secret),
        Filling::Code(plan) => code::fill_code(page, &control, &plan, secret),
        Filling::TypedDate(days, plan) => date::type_date(page, &control, &days, plan),
        Filling::Calendar(days) => date::fill_by_calendar(page, &control, &days),
        Filling::Stepper(plan) => stepper::fill_stepper(page, &control, &plan),
        Filling::Segments(steps) => segments::fill_segments(page, &control, &steps, secret),
        Filling::Cell => cell::fill_cell(page, &control, text),
    }
}
