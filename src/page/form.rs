//! Filling a whole form: each field by its kind of control, and then the submit.

use super::{Choice, Click, FieldKind, Page, Target, Text};
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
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

impl Page<'_> {
    pub(super) fn fill_form(
        &mut self,
        fields: &[(Target, FieldValue)],
        submit: Option<&Submit>,
    ) -> Result<()> {
        let mut last_text_field = None;
        for (done, (target, value)) in fields.iter().enumerate() {
            let kind = self
                .set_field(target, value)
                .map_err(|error| stopped_at(target, done, fields.len(), &error))?;
            if kind == FieldKind::Text {
                last_text_field = Some(target);
            }
        }
        let submitted = match (submit, last_text_field) {
            (None, _) => return Ok(()),
            (Some(Submit::Button(button)), _) => self.click(button, &Click::default()),
            (Some(Submit::Enter), Some(field)) => self.press("Enter", Some(field)),
            (Some(Submit::Enter), None) => Err(ErrorKind::Refused
                .error("Enter submits only from a one-line text field. Give submit= the button.")),
        };
        submitted.map_err(|error| stopped_at("the submit", fields.len(), fields.len(), &error))?;
        if self.tabs.rejected {
            bail!(
                Failed,
                "The fields were set and the submit was pressed, but the form's validation turned \
                 it down."
            );
        }
        Ok(())
    }

    /// Gives the kind of control that the field is.
    fn set_field(&mut self, target: &Target, value: &FieldValue) -> Result<FieldKind> {
        let kind = self.field_kind(target)?;
        let has_options = matches!(kind, FieldKind::Select | FieldKind::Picker);
        match value {
            FieldValue::Checked(checked) => self.set_checked(target, *checked)?,
            FieldValue::Secret(text) => self.fill(target, *text)?,
            FieldValue::Texts(names) if kind == FieldKind::File => {
                let mut paths = Vec::new();
                for name in names {
                    paths.push(self.file("upload", name)?);
                }
                self.upload(target, &paths)?;
            }
            FieldValue::Texts(texts) if texts.len() == 1 && !has_options => {
                self.fill(target, Text::Plain(&texts[0]))?;
            }
            FieldValue::Texts(options) => {
                let choices: Vec<Choice> =
                    options.iter().map(|text| Choice::Either { text: text.clone() }).collect();
                self.select(target, &choices)?;
            }
        }
        Ok(kind)
    }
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
