//! Filling a whole form: each field by its kind of control, and then the submit.

use super::click::{self, ClickOptions};
use super::field::{self, FieldKind};
use super::select::{self, Choice};
use super::{fill, toggle, typing, upload};
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
use crate::page::Page;
use crate::page::input::Text;
use crate::page::locate::selector::Target;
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
        let kind = set_field(page, target, value)
            .map_err(|error| stopped_at(target, done, fields.len(), &error))?;
        if kind == FieldKind::Text {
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

/// Gives the kind of control that the field is.
fn set_field(page: &mut Page, target: &Target, value: &FieldValue) -> Result<FieldKind> {
    let kind = field::field_kind(page, target)?;
    let has_options = matches!(kind, FieldKind::Select | FieldKind::Picker);
    match value {
        FieldValue::Checked(checked) => {
            toggle::set_checked(page, target, *checked)?;
        }
        FieldValue::Secret(text) => fill::fill(page, target, *text)?,
        FieldValue::Texts(names) if kind == FieldKind::File => {
            let mut paths = Vec::new();
            for name in names {
                paths.push(url_policy::file(page, "upload", name)?);
            }
            upload::upload(page, target, &paths)?;
        }
        FieldValue::Texts(texts) if texts.len() == 1 && !has_options => {
            fill::fill(page, target, Text::Plain(&texts[0]))?;
        }
        FieldValue::Texts(options) => {
            let choices: Vec<Choice> =
                options.iter().map(|text| Choice::Either { text: text.clone() }).collect();
            select::select(page, target, &choices)?;
        }
    }
    Ok(kind)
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
