//! An ISO date into a field that has its own format, or that only opens a calendar.

use super::field::{FieldKind, NamedField, quote};
use super::text::{TextEntry, TextPlan};
use super::{click, dispatch, field, fill, popup, text};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::after_input;
use crate::page::guard::permit;
use crate::page::input::Text;
use crate::page::runtime::operations::NO_ARGS;
use crate::snapshot::{Key, NodeId};
use serde::{Deserialize, Serialize};

/// Twenty years, a month at a time.
const MOST_CALENDAR_STEPS: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Day {
    year: i16,
    month: i8,
    day: i8,
}

impl std::fmt::Display for Day {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// The day that a text gives as YYYY-MM-DD, or the two days of a range.
pub fn days_in(text: &str) -> Option<Vec<Day>> {
    let words =
        text.split([' ', '/', '~', '–', ',']).filter(|word| !["", "-", "to"].contains(word));
    let mut days = Vec::new();
    for word in words {
        let date: jiff::civil::Date = word.parse().ok()?;
        if date.to_string() != word {
            return None;
        }
        days.push(Day { year: date.year(), month: date.month(), day: date.day() });
    }
    (1..=2).contains(&days.len()).then_some(days)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DateField {
    text: String,
    shows_day: bool,
    has_calendar: bool,
    may_open_calendar: bool,
    /// Its calendar has the day marked as chosen.
    marks_day: bool,
    /// The other field of a range that this one begins.
    range_end: Option<NodeId>,
}

#[derive(Deserialize)]
#[serde(tag = "step", rename_all = "lowercase")]
enum CalendarStep {
    Day { id: NodeId },
    Turn { id: NodeId },
    Year { id: NodeId, typed: bool },
    Unavailable,
    None,
}

/// Types the day, and goes by the field's calendar if the field does not understand it.
pub fn type_date(
    page: &mut Page,
    control: &NamedField,
    days: &[Day],
    mut plan: TextPlan,
) -> Result<()> {
    let NamedField { key, name } = control;
    let day = days[0];
    let Some(start) = read_date(page, *key, day)? else {
        return text::fill_text(page, control, &plan, false);
    };
    if let [_, last] = days {
        let Some(end) = start.range_end else { return type_range(page, control, days, &plan) };
        type_date(page, control, &[day], plan)?;
        let end = Key::new(key.document, end);
        let text = last.to_string();
        let text = Text::Plain(&text);
        let filling = permit::until_permitted(page, |page| fill::plan_fill(page, end, text));
        return fill::carry_out(page, filling.map_err(|fault| after_input(fault.into()))?, text);
    }
    let own_format: Option<String> = page.js(key.document, "inFieldFormat", (key.node, day))?;
    plan.value = own_format.clone().unwrap_or_else(|| day.to_string());
    let mut typed = None;
    for entry in [TextEntry::Whole, TextEntry::KeyByKey] {
        text::enter_text(page, control, FieldKind::Text, &plan.value, entry, false)?;
        typed = read_date(page, *key, day)?;
        if typed.as_ref().is_none_or(|typed| typed.shows_day) {
            break;
        }
    }
    let Some(typed) = typed else {
        field::note_unread(page, name);
        return Ok(());
    };
    let has_picker = typed.has_calendar || typed.may_open_calendar;
    // A range is judged once it is whole.
    if typed.shows_day && (!has_picker || typed.range_end.is_some()) {
        field::note_filled(page, *key)?;
        note_format(page, name, &typed.text, day);
        return Ok(());
    }
    if has_picker && commit_date(page, control, day, own_format.is_some() || typed.marks_day)? {
        return Ok(());
    }
    match field::note_filled(page, *key)? {
        Some(held) if has_picker && held.value == plan.before => {
            bail!(
                Failed,
                "{name} did not take {day}, typed or from its calendar. It may be out of range."
            )
        }
        Some(held) => text::undo_fill(page, control, &plan, &held),
        None => Ok(()),
    }
}

/// One field for a range: a plain one takes the text, and a calendar takes two clicks.
fn type_range(page: &mut Page, control: &NamedField, days: &[Day], plan: &TextPlan) -> Result<()> {
    popup::click_to_open(page, control.key)?;
    match read_date(page, control.key, days[0])? {
        Some(field) if field.has_calendar => fill_by_calendar(page, control, days),
        _ => text::fill_text(page, control, plan, false),
    }
}

/// Takes the focus away, which is when most pickers read their text, and says whether the
/// field then has the day. `is_understood` means that the text is known to be in its format.
fn commit_date(
    page: &mut Page,
    control: &NamedField,
    day: Day,
    is_understood: bool,
) -> Result<bool> {
    let NamedField { key, name } = control;
    dispatch::send_input(page, Some(*key), |page| {
        page.js::<()>(key.document, "blurFocused", NO_ARGS)
    })?;
    popup::close_popup(page, *key)?;
    let Some(left) = read_date(page, *key, day)? else { return Ok(true) };
    // Text that stays as it was typed may never have been read.
    if !(left.shows_day && (is_understood || left.text != day.to_string())) {
        open_calendar(page, *key, day)?;
        let open = read_date(page, *key, day)?;
        if open.is_some_and(|open| open.has_calendar && !(open.marks_day && open.shows_day)) {
            let is_clicked = click_day(page, *key, day)?;
            popup::confirm_popup(page, *key)?;
            if !is_clicked {
                popup::close_popup(page, *key)?;
                return Ok(false);
            }
        }
    }
    dispatch::send_input(page, Some(*key), |page| {
        page.js::<()>(key.document, "focusOn", (key.node, "keep"))
    })?;
    popup::close_popup(page, *key)?;
    let Some(field) = read_date(page, *key, day)? else { return Ok(true) };
    if field.shows_day {
        field::note_filled(page, *key)?;
        note_format(page, name, &field.text, day);
    }
    Ok(field.shows_day)
}

pub fn fill_by_calendar(page: &mut Page, control: &NamedField, days: &[Day]) -> Result<()> {
    let NamedField { key, name } = control;
    let before = read_date(page, *key, days[0])?;
    if days.len() == 1
        && before.as_ref().is_some_and(|field| field.shows_day && field.range_end.is_none())
    {
        page.notice(format!("{name} held {} already.", days[0]));
        return Ok(());
    }
    let failure = match click_days(page, control, days) {
        Ok(()) => return Ok(()),
        Err(error) if error.kind == ErrorKind::Failed => error,
        Err(error) => return Err(error),
    };
    popup::close_popup(page, *key)?;
    let now = read_date(page, *key, days[0])?;
    if now.map(|field| field.text) == before.map(|field| field.text) {
        return Err(failure);
    }
    Err(field::with_changes(page, failure))
}

fn click_days(page: &mut Page, NamedField { key, name }: &NamedField, days: &[Day]) -> Result<()> {
    if !open_calendar(page, *key, days[0])? {
        bail!(Failed, "{name} is read-only, and a click on it opened no calendar.");
    }
    for day in days {
        if !click_day(page, *key, *day).map_err(after_input)? {
            bail!(Failed, "The calendar of {name} does not offer {day}.");
        }
    }
    let range_end = read_date(page, *key, days[0])?.and_then(|field| field.range_end);
    if range_end.is_some() && days.len() == 1 {
        page.notice(format!("{name} begins a range. Its calendar waits for the end."));
        return Ok(());
    }
    popup::confirm_popup(page, *key)?;
    popup::close_popup(page, *key)?;
    let last = range_end.map_or(*key, |end| Key::new(key.document, end));
    for (field, day) in [*key, last].into_iter().zip(days) {
        match read_date(page, field, *day)? {
            Some(field) if field.shows_day => {}
            Some(field) => {
                bail!(
                    Failed,
                    "{day} was clicked in the calendar, but {name} shows {}.",
                    quote(&field.text)
                )
            }
            None => field::note_unread(page, name),
        }
    }
    Ok(())
}

/// Says whether a calendar is on show.
fn open_calendar(page: &mut Page, field: Key, day: Day) -> Result<bool> {
    let is_open = |page: &mut Page| -> Result<bool> {
        Ok(read_date(page, field, day)?.is_some_and(|field| field.has_calendar))
    };
    if !is_open(page)? {
        popup::click_to_open(page, field)?;
    }
    if !is_open(page)? && !popup::popup_state(page, field)?.shown {
        popup::press_to_open(page, field)?;
    }
    is_open(page)
}

/// Turns the calendar to the day and clicks it. Says whether the calendar offers it.
fn click_day(page: &mut Page, field: Key, day: Day) -> Result<bool> {
    let document = field.document;
    page.js::<()>(document, "beginTurning", NO_ARGS)?;
    for _ in 0..MOST_CALENDAR_STEPS {
        match page.js(document, "calendarStep", (field.node, day))? {
            CalendarStep::Day { id } => {
                click::click_when_ready(page, Key::new(document, id))?;
                return Ok(true);
            }
            CalendarStep::Turn { id } => click::click_when_ready(page, Key::new(document, id))?,
            CalendarStep::Year { id, typed } => {
                let year = NamedField { key: Key::new(document, id), name: "The year".into() };
                let kind = if typed { FieldKind::Text } else { FieldKind::Direct };
                text::enter_text(
                    page,
                    &year,
                    kind,
                    &day.year.to_string(),
                    TextEntry::KeyByKey,
                    false,
                )?;
            }
            CalendarStep::Unavailable | CalendarStep::None => break,
        }
    }
    Ok(false)
}

fn read_date(page: &mut Page, field: Key, day: Day) -> Result<Option<DateField>> {
    field::look(page, field, "readDateField", (field.node, day))
}

fn note_format(page: &mut Page, name: &str, text: &str, day: Day) {
    if text != day.to_string() {
        page.notice(format!("{name} shows {day} as {}.", quote(text)));
    }
}

#[cfg(test)]
mod tests {
    use super::days_in;

    #[test]
    fn only_iso_days_and_ranges_of_them_are_dates() {
        let count = |text| days_in(text).map_or(0, |days| days.len());
        assert_eq!(["2026-03-15", " 2024-02-29 "].map(count), [1, 1]);
        assert_eq!(["2026-03-15 - 2026-03-20", "2026-03-15/2026-03-20"].map(count), [2, 2]);
        for text in ["", "20260315", "2026-02-30", "2026-03-15T09:00", "on 2026-03-15", "3/15/2026"]
        {
            assert_eq!(count(text), 0, "{text}");
        }
    }
}
