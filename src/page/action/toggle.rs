//! Checkboxes, switches and radio buttons.

use super::click::{self, ClickOptions};
use super::dispatch;
use super::field::{self, FieldKind};
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::after_input;
use crate::page::locate::selector::Target;
use crate::{bail, refuse};

/// Clicks a checkbox, switch or radio button if it is not as wanted. Says whether it clicked.
pub fn set_checked(page: &mut Page, target: &Target, on: bool) -> Result<bool> {
    let clicked = dispatch::with_action_target(page, target, |page, key| {
        let field = field::field_of(page, key, &[FieldKind::Toggle])?;
        let key = field.key(key);
        if field.kind != FieldKind::Toggle {
            return field::wrong_kind(page, key, &field, "a checkbox, switch or radio button");
        }
        let name = field.named(page, key).name;
        if field.checked == Some(on) {
            return Ok(None);
        }
        if field.role == "radio" && !on {
            refuse!("{name} cannot be unchecked. Check another button of its group.");
        }
        click::click_on(page, key, &ClickOptions::default())?;
        Ok(Some((key, name, field.checked.is_none())))
    })?;
    let Some((key, name, was_mixed)) = clicked else { return Ok(false) };
    let state = state_name(on);
    match field::read_back(page, key)? {
        Some(held) if held.checked == Some(on) => {}
        // A mixed box is checked by its first click, and unchecked by its second.
        Some(held) if was_mixed && held.checked.is_some() => {
            set_checked(page, target, on).map_err(after_input)?;
        }
        Some(_) => bail!(
            Failed,
            "{name} was clicked, but it is not {state}: the page undid or ignored the click."
        ),
        None => field::note_unread(page, &name),
    }
    Ok(true)
}

pub fn state_name(checked: bool) -> &'static str {
    if checked { "checked" } else { "unchecked" }
}
