//! Pickers that pages build of other elements: comboboxes, menus, trees and cascades.

mod search;
mod state;

use self::search::{clear_search, find_option, type_query};
use self::state::{OptionMark, PickerOption, Picking, ShownValue, read_display, read_list};
use super::field::{self, NamedField, quote};
use super::select::IfMissing;
use super::{click, dispatch, popup};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::{after_input, optional};
use crate::page::input::aim::{self, AimOptions};
use crate::page::input::mouse::{self, MouseState};
use crate::page::runtime::operations::NO_ARGS;
use crate::snapshot::clean;

/// Adds the options to those that the picker holds, or follows them as a path. Gives their
/// labels.
pub fn pick_all(
    page: &mut Page,
    NamedField { key, name }: NamedField,
    texts: &[String],
    if_missing: IfMissing,
) -> Result<Vec<String>> {
    page.js::<()>(key.document, "beginPicking", [key.node])?;
    let mut picking = Picking {
        key,
        name,
        if_missing,
        search: None,
        chosen_before: None,
        query: String::new(),
        is_on_path: false,
        has_sent_input: false,
        gave_up: false,
        shown: Vec::new(),
    };
    let before = read_display(page, &picking, "")?.map(|display| display.texts);
    let mut labels = Vec::new();
    let picked = texts.iter().enumerate().try_for_each(|(index, text)| {
        labels.push(pick(page, &mut picking, text, texts.get(index + 1))?);
        Ok(())
    });
    let error = match picked.and_then(|()| finish_picking(page, &mut picking)) {
        Ok(()) => return Ok(labels),
        Err(error) if !picking.has_sent_input => return Err(error),
        Err(error) => after_input(error),
    };
    if error.kind.ends_request() {
        return Err(error);
    }
    let undone = restore_value(page, &mut picking).and_then(|()| popup::close_popup(page, key));
    let now = read_display(page, &picking, "")?.map(|display| display.texts);
    if undone.is_ok() && labels.is_empty() && now == before {
        return Err(error);
    }
    Err(field::with_changes(page, error))
}

/// Some pickers drop their value as soon as something else is typed. It is then chosen again.
fn restore_value(page: &mut Page, picking: &mut Picking) -> Result<()> {
    clear_search(page, picking)?;
    let Some(label) = picking.chosen_before.take() else { return Ok(()) };
    if let Some(option) = read_list(page, picking, &label)?.matches.pop()
        && option.mark == OptionMark::None
    {
        click_option(page, picking, &option)?;
    }
    Ok(())
}

fn finish_picking(page: &mut Page, picking: &mut Picking) -> Result<()> {
    if !picking.has_sent_input {
        return Ok(());
    }
    clear_search(page, picking)?;
    popup::confirm_popup(page, picking.key)?;
    popup::close_popup(page, picking.key)?;
    for label in &picking.shown {
        let Some(ShownValue { texts, shows: false, .. }) = read_display(page, picking, label)?
        else {
            continue;
        };
        // A count may stand for the chips that do not fit.
        if !texts.concat().contains(|c: char| c.is_ascii_digit()) {
            bail!(
                Failed,
                "{} did not keep {}: it shows {}.",
                picking.name,
                quote(label),
                quote(&texts.join(", "))
            );
        }
    }
    Ok(())
}

/// Gives the label of the option. `next` is the value after this one.
fn pick(
    page: &mut Page,
    picking: &mut Picking,
    text: &str,
    next: Option<&String>,
) -> Result<String> {
    let is_held = read_display(page, picking, text)?.is_some_and(|display| display.is_exactly);
    if is_held && !picking.is_on_path {
        note_held(page, picking, text);
        return Ok(text.into());
    }
    let Some(option) = find_option(page, picking, text)? else {
        return pick_missing(page, picking, text).map(|()| text.into());
    };
    let label = option.label.clone();
    if option.disabled {
        bail!(Failed, "The option {} of {} is disabled.", quote(&label), picking.name);
    }
    if let Some(next) = next
        && open_branch(page, picking, &option, next)?
    {
        return Ok(label);
    }
    if is_chosen(page, picking, &option)? {
        note_held(page, picking, &label);
        return Ok(label);
    }
    if !label.eq_ignore_ascii_case(text.trim()) {
        let notice = format!("{} was taken to mean the option {}.", quote(text), quote(&label));
        page.notice(notice);
    }
    let before = click_option(page, picking, &option)?;
    if let Some(next) = next
        && has_below(page, picking, &option, next)?
    {
        return Ok(label);
    }
    check_choice(page, picking, &option, &before).map(|()| label)
}

fn note_held(page: &mut Page, picking: &Picking, label: &str) {
    page.notice(format!("{} held {} already.", picking.name, quote(label)));
}

/// Creates or types a text that names no option, if that was asked for.
fn pick_missing(page: &mut Page, picking: &mut Picking, text: &str) -> Result<()> {
    let listing = read_list(page, picking, text)?;
    let name = picking.name.clone();
    match (picking.if_missing, &listing.search) {
        (IfMissing::Create, Some(search)) if !picking.query.is_empty() => {
            page.js::<Vec<String>>(picking.key.document, "beforeChoice", [picking.key.node])?;
            match &listing.creates {
                Some(entry) => click::click_when_ready(page, picking.node(entry.target))?,
                None => field::press_enter_in(page, picking.node(search.id))?,
            }
            if is_kept_without_focus(page, picking, text)? {
                return Ok(());
            }
            bail!(Failed, "{name} has no option {}, and did not create one.", quote(text));
        }
        (IfMissing::Type, Some(search)) if search.id == picking.key.node => {
            page.js::<Vec<String>>(picking.key.document, "beforeChoice", [picking.key.node])?;
            type_query(page, picking, search, text)?;
            if is_kept_without_focus(page, picking, text)? {
                page.notice(format!(
                    "{name} has no option {}, and holds it as free text.",
                    quote(text)
                ));
                return Ok(());
            }
        }
        _ => {}
    }
    let offers = match clean(&listing.offered) {
        labels if labels.is_empty() => "It showed no options".into(),
        labels => format!("It offers {labels}"),
    };
    let scope = if picking.gave_up { " in the part of its list that was searched" } else { "" };
    let could_create: Option<bool> = field::look(page, picking.key, "offeredToCreate", NO_ARGS)?;
    let advice =
        if could_create == Some(true) { " With create=True, select() adds it." } else { "" };
    bail!(Failed, "{name} has no option {}{scope}. {offers}.{advice}", quote(text))
}

/// Text that is no value is dropped when its field is left.
fn is_kept_without_focus(page: &mut Page, picking: &mut Picking, text: &str) -> Result<bool> {
    let key = picking.key;
    dispatch::send_input(page, Some(key), |page| {
        page.js::<()>(key.document, "blurFocused", NO_ARGS)
    })?;
    popup::close_popup(page, key)?;
    let is_kept = read_display(page, picking, text)?.is_none_or(|display| display.shows);
    if is_kept {
        picking.query.clear();
    }
    Ok(is_kept)
}

/// Opens an option that has others below it, and says whether `next` is among those.
fn open_branch(
    page: &mut Page,
    picking: &mut Picking,
    option: &PickerOption,
    next: &str,
) -> Result<bool> {
    match (option.expanded, option.expander) {
        (Some(false), Some(expander)) => {
            picking.has_sent_input = true;
            click::click_when_ready(page, picking.node(expander))?;
        }
        (Some(true), _) => {}
        _ => return Ok(false),
    }
    has_below(page, picking, option, next)
}

/// Whether `next` is on show after the option, which makes that a step of a path.
fn has_below(
    page: &mut Page,
    picking: &mut Picking,
    option: &PickerOption,
    next: &str,
) -> Result<bool> {
    let is_step =
        page.js(picking.key.document, "enterBranch", (picking.key.node, option.id, next))?;
    picking.is_on_path |= is_step;
    Ok(is_step)
}

/// In a list of many, a second click would undo the choice.
fn is_chosen(page: &mut Page, picking: &Picking, option: &PickerOption) -> Result<bool> {
    Ok(option.is_listed
        || option.mark == OptionMark::Checked
        || (option.takes_many && is_marked(page, picking, option)? == Some(true)))
}

/// Whether an option is marked as chosen. `None` if its mark may be only a highlight, which
/// follows the pointer to another option.
fn is_marked(page: &mut Page, picking: &Picking, option: &PickerOption) -> Result<Option<bool>> {
    if option.mark != OptionMark::Selected {
        return Ok(Some(option.mark == OptionMark::Checked));
    }
    let Some(neighbour) = option.neighbour.map(|node| picking.node(node)) else {
        return Ok(None);
    };
    let Some(aim) = optional(aim::aim_at(page, neighbour, AimOptions::default()))? else {
        return Ok(None);
    };
    dispatch::send_input(page, Some(neighbour), |page| {
        mouse::send_mouse(page, "mouseMoved", aim.point, MouseState::default())
    })?;
    let mark: Option<OptionMark> = field::look(page, picking.key, "optionMark", [option.id])?;
    Ok(Some(mark == Some(OptionMark::Selected)))
}

/// Gives what the picker showed before.
fn click_option(
    page: &mut Page,
    picking: &mut Picking,
    option: &PickerOption,
) -> Result<Vec<String>> {
    let key = picking.key;
    let before = page.js(key.document, "beforeChoice", [key.node])?;
    let clicked = click::click_when_ready(page, picking.node(option.target));
    picking.has_sent_input |=
        !clicked.as_ref().is_err_and(|error| error.kind == ErrorKind::Refused);
    clicked?;
    let is_search_over: Option<bool> =
        field::look(page, key, "afterChoice", (key.node, &picking.query, &option.label))?;
    if is_search_over != Some(false) {
        picking.query.clear();
        picking.search = None;
        picking.chosen_before = None;
    }
    Ok(before)
}

/// Goes by what the picker shows, and else by the mark on the option.
fn check_choice(
    page: &mut Page,
    picking: &mut Picking,
    option: &PickerOption,
    before: &[String],
) -> Result<()> {
    let (name, label) = (picking.name.clone(), &option.label);
    let Some(display) = read_display(page, picking, label)? else {
        field::note_unread(page, &name);
        return Ok(());
    };
    let opened: Option<String> =
        field::look(page, picking.key, "openedByChoice", [picking.key.node])?;
    if let Some(labels) = opened.filter(|_| !display.shows) {
        bail!(
            Failed,
            "{} in {name} is no choice, but leads on to {}. Give select() the whole path.",
            quote(label),
            clean(&labels)
        );
    }
    picking.is_on_path = false;
    if display.is_exactly {
        picking.shown.push(label.clone());
    }
    if display.shows || option.is_command {
        return Ok(());
    }
    let again = if display.shows_other { None } else { find_option(page, picking, label)? };
    let is_marked = match &again {
        Some(again) => is_marked(page, picking, again)?,
        None => None,
    };
    match again {
        _ if is_marked == Some(true) => return Ok(()),
        // It was chosen already, and the click has undone that.
        Some(again)
            if option.mark == OptionMark::Selected
                && again.mark == OptionMark::None
                && display.texts != before =>
        {
            let before = click_option(page, picking, &again)?;
            return check_choice(page, picking, &again, &before);
        }
        _ => {}
    }
    if display.texts == before || display.texts.is_empty() || display.shows_other {
        bail!(
            Failed,
            "The option {} was clicked, but {name} does not show it as chosen.",
            quote(label)
        );
    }
    let shown = quote(&display.texts.join(", "));
    page.notice(format!("After the click on {}, {name} shows {shown}.", quote(label)));
    Ok(())
}
