//! Finding an option: among those on show, by typing, and by going through the whole list.

use super::state::{OptionMark, PickerOption, Picking, SearchField, ShownOptions, read_list};
use crate::bail;
use crate::base::{ErrorKind, Result, after};
use crate::page::Page;
use crate::page::action::field::{self, FieldKind, NamedField, quote};
use crate::page::action::select::IfMissing;
use crate::page::action::text::{self, TextEntry};
use crate::page::action::{click, dispatch, popup};
use crate::page::guard::permit::{self, Delivery, Keystroke};
use crate::page::input::Text;
use crate::snapshot::NodeId;
use crate::store::Action as PolicyAction;
use std::time::{Duration, Instant};

/// How long a list is scrolled through, or a tree opened, in search of an option.
const LONGEST_SEARCH: Duration = Duration::from_secs(20);

/// Looks in what is on show, then types a search, and then goes through the whole list.
pub fn find_option(
    page: &mut Page,
    picking: &mut Picking,
    text: &str,
) -> Result<Option<PickerOption>> {
    let mut listing = open_list(page, picking, text)?;
    if listing.matches.is_empty()
        && !picking.is_on_path
        && let Some(search) = listing.search.clone()
    {
        listing = search_list(page, picking, &search, text)?;
        if listing.matches.is_empty() && picking.if_missing == IfMissing::Create {
            return Ok(None);
        }
        if listing.matches.is_empty() && listing.part_matches.is_empty() {
            clear_search(page, picking)?;
            listing = open_list(page, picking, text)?;
        }
    }
    if listing.matches.is_empty() && listing.is_open {
        listing = go_through_list(page, picking, text)?;
    }
    let name = &picking.name;
    if listing.matches.len() > 1 {
        bail!(
            Failed,
            "{name} has several options named {}. click() it, and then the one you mean.",
            quote(text)
        );
    }
    if !listing.matches.is_empty() || picking.if_missing == IfMissing::Create {
        return Ok(listing.matches.pop());
    }
    match &listing.part_matches[..] {
        [] => Ok(None),
        [label] => {
            let mut listing = read_list(page, picking, label)?;
            if listing.matches.is_empty() {
                listing = go_through_list(page, picking, label)?;
            }
            Ok(listing.matches.pop().filter(|_| listing.matches.is_empty()))
        }
        _ if picking.if_missing == IfMissing::Type && listing.search.is_some() => Ok(None),
        labels => {
            let labels: Vec<String> = labels.iter().take(30).map(|label| quote(label)).collect();
            bail!(Failed, "{} fits several options of {name}: {}.", quote(text), labels.join(", "))
        }
    }
}

fn open_list(page: &mut Page, picking: &mut Picking, text: &str) -> Result<ShownOptions> {
    let mut listing = read_list(page, picking, text)?;
    if !listing.is_open {
        let had_sent_input = picking.has_sent_input;
        let clicked = popup::click_to_open(page, picking.key);
        picking.has_sent_input = had_sent_input
            || !clicked.as_ref().is_err_and(|error| error.kind == ErrorKind::Refused);
        clicked?;
        listing = read_list(page, picking, text)?;
    }
    // A field opens its list when it is typed into.
    let will_type = listing.search.is_some() && picking.search.is_none();
    if !listing.is_open && !will_type {
        popup::press_to_open(page, picking.key)?;
        listing = read_list(page, picking, text)?;
    }
    Ok(listing)
}

/// The text is typed without its last letter first. A real option shows up for that already,
/// while an entry that only repeats the search gives itself away.
fn search_list(
    page: &mut Page,
    picking: &mut Picking,
    search: &SearchField,
    text: &str,
) -> Result<ShownOptions> {
    let text = text.trim();
    let all_but_last =
        text.char_indices().next_back().map_or("", |(end, _)| text[..end].trim_end());
    if !all_but_last.is_empty() {
        type_query(page, picking, search, all_but_last)?;
        let listing = read_list(page, picking, text)?;
        if !listing.matches.is_empty() {
            return Ok(listing);
        }
    }
    type_query(page, picking, search, text)?;
    read_list(page, picking, text)
}

pub fn type_query(
    page: &mut Page,
    picking: &mut Picking,
    search: &SearchField,
    query: &str,
) -> Result<()> {
    let field = NamedField { key: picking.node(search.id), name: picking.name.clone() };
    let keys = Delivery::Keys(Keystroke::inserting(Text::Plain(query)));
    permit::until_permitted(page, |page| {
        permit::check_input(page, PolicyAction::Fill, field.key, keys)
    })?;
    picking.has_sent_input = true;
    if picking.search.is_none() {
        picking.search = Some(search.clone());
        let held = read_list(page, picking, &search.text)?.matches.pop();
        picking.chosen_before =
            held.filter(|option| option.mark != OptionMark::None).map(|option| option.label);
    }
    picking.query = query.into();
    text::enter_text(page, &field, FieldKind::Text, query, TextEntry::Whole, false)
}

/// Puts back what the search field held. Emptying it would clear many a picker's value.
pub fn clear_search(page: &mut Page, picking: &mut Picking) -> Result<()> {
    let query = std::mem::take(&mut picking.query);
    let Some(search) = picking.search.as_ref().filter(|_| !query.is_empty()) else {
        return Ok(());
    };
    let field = NamedField { key: picking.node(search.id), name: picking.name.clone() };
    let is_left: Option<bool> = field::look(page, field.key, "holdsQuery", (search.id, &query))?;
    if is_left == Some(true) {
        text::enter_text(page, &field, FieldKind::Text, &search.text, TextEntry::Whole, false)?;
        page.js::<()>(field.key.document, "forgetTyping", [search.id])?;
    }
    Ok(())
}

/// Scrolls a list from its top, and opens a tree's branches, until the text is on show.
fn go_through_list(page: &mut Page, picking: &mut Picking, text: &str) -> Result<ShownOptions> {
    let key = picking.key;
    let deadline = after(LONGEST_SEARCH);
    let mut to_top = true;
    loop {
        let branch: Option<NodeId> = page.js(key.document, "closedBranch", [key.node])?;
        let mut may_have_more = true;
        match branch {
            Some(expander) => {
                picking.has_sent_input = true;
                click::click_when_ready(page, picking.node(expander))?;
            }
            None => {
                let moved = dispatch::send_input(page, Some(key), |page| {
                    page.js::<bool>(key.document, "scrollOptions", (key.node, to_top))
                })?;
                may_have_more = to_top || moved == Some(true);
                to_top = false;
            }
        }
        let listing = read_list(page, picking, text)?;
        picking.gave_up = may_have_more && Instant::now() >= deadline;
        if !listing.matches.is_empty() || !may_have_more || picking.gave_up {
            return Ok(listing);
        }
    }
}
