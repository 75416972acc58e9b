//! Filling a whole form: each field by its kind of control, and then the submit.

use super::click::{self, ClickOptions};
use super::field::{self, Field, FieldKind};
use super::select::{self, Choice, IfMissing};
use super::{date, fill, toggle, typing, upload};
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
use crate::page::Page;
use crate::page::input::Text;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::network::url_policy;
use std::fmt::Display;

/// What one field of a form is set to.
#[derive(Debug, Clone)]
pub enum FieldValue<'a> {
    Checked(bool),
    /// Filled in, whatever the kind of field.
    Secret(Text<'a>),
    /// The text of a field, the options of a list, or the paths for a file input.
    Texts(Vec<String>),
}

#[derive(Debug, Clone)]
pub enum Submit {
    /// Press Enter in the last one-line text field.
    Enter,
    Button(Target),
}

pub fn fill_form(
    page: &mut Page,
    fields: &[(Target, FieldValue)],
    submit: Option<&Submit>,
) -> Result<()> {
    let mut last_text_field = None;
    for (done, (target, value)) in fields.iter().enumerate() {
        let is_one_line = set_field(page, target, value)
            .map_err(|error| stopped_at(target, done, fields.len(), &error))?;
        if is_one_line {
            last_text_field = Some(target);
        }
    }
    let submitted = match (submit, last_text_field) {
        (None, _) => return Ok(()),
        (Some(Submit::Button(button)), _) => click::click(page, button, &ClickOptions::default()),
        (Some(Submit::Enter), Some(field)) => typing::press(page, "Enter", Some(field)),
        (Some(Submit::Enter), None) => Err(ErrorKind::Refused
            .error("Enter submits only from a one-line text field. Give submit= the button.")),
    };
    submitted.map_err(|error| stopped_at("the submit", fields.len(), fields.len(), &error))?;
    if page.tabs.activity.was_rejected() {
        bail!(
            Failed,
            "The fields were set and the submit was pressed, but the form's validation turned it \
             down."
        );
    }
    Ok(())
}

/// Says whether the field is a one-line text field, from which Enter can submit.
fn set_field(page: &mut Page, target: &Target, value: &FieldValue) -> Result<bool> {
    let chosen = [FieldKind::Toggle, FieldKind::Select, FieldKind::Picker, FieldKind::File];
    let any = [FieldKind::FILLED, &chosen].concat();
    let field = locate::with_target(page, target, MatchRule::Only, |page, key| {
        field::field_of(page, key, &any)
    })?;
    match value {
        FieldValue::Checked(checked) => {
            toggle::set_checked(page, target, *checked)?;
        }
        FieldValue::Secret(text) => fill::fill(page, target, *text)?,
        FieldValue::Texts(names) if field.kind == FieldKind::File => {
            let mut paths = Vec::new();
            for name in names {
                paths.push(url_policy::file(page, "upload", name)?);
            }
            upload::upload(page, target, &paths)?;
        }
        FieldValue::Texts(texts) => set_texts(page, target, &field, texts)?,
    }
    Ok(field.kind == FieldKind::Text && !field.multiline && !field.picks)
}

/// The texts are one value, the two days of a range, options, or tags.
fn set_texts(page: &mut Page, target: &Target, field: &Field, texts: &[String]) -> Result<()> {
    let joined = texts.join(" - ");
    let is_range = date::days_in(&joined).is_some_and(|days| days.len() == 2);
    let has_options = match field.kind {
        _ if field.takes_as_date(&joined) && !field.lists_options => false,
        FieldKind::Select | FieldKind::Picker => true,
        FieldKind::Text => field.picks || (field.readonly && field.declares_popup),
        FieldKind::Other => field.may_open_list,
        _ => false,
    };
    if !has_options && (texts.len() == 1 || is_range) {
        return fill::fill(page, target, Text::Plain(&joined));
    }
    let if_missing = match field.kind {
        FieldKind::Text | FieldKind::Editor if !has_options => IfMissing::Create,
        _ => IfMissing::Type,
    };
    let choices: Vec<Choice> =
        texts.iter().map(|text| Choice::Either { text: text.clone() }).collect();
    select::select(page, target, &choices, if_missing)?;
    Ok(())
}

fn stopped_at(step: impl Display, done: usize, total: usize, error: &Error) -> Error {
    // A refusal says that nothing was sent, which is no longer so once a field has been set.
    let is_refusal = matches!(error.kind, ErrorKind::Refused | ErrorKind::StaleRef);
    let kind = if is_refusal && done > 0 { ErrorKind::Failed } else { error.kind };
    kind.error(format!(
        "fill_form stopped at {step}, with {done} of {total} fields set. That step: {}",
        error.reason()
    ))
}
