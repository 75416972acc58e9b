//! The steps that every action shares: find the target, send the input, wait for what it caused,
//! and end as done, refused or uncertain.

use super::field::quote;
use super::formats::is_reformatted;
use crate::base::{Error, Result};
use crate::cdp::TargetId;
use crate::page::Page;
use crate::page::fault::{Attempt, Fault, after_input, optional};
use crate::page::guard::permit;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::media::live_view;
use crate::page::runtime::calls;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::settle::{self, tracking};
use crate::page::targets::switch;
use crate::snapshot::{Item, Key};
use crate::{bail, refuse};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BlurredField {
    field: Item,
    before: String,
    now: String,
    sensitive: bool,
    is_same_day: bool,
    /// It is a combobox, which has emptied itself.
    is_dropped: bool,
}

/// Like [`locate::with_target`], for an action: the field that the last fill left focused is first
/// blurred, so that what it derives is in place before the target is checked.
pub fn with_action_target<T>(
    page: &mut Page,
    target: &Target,
    mut check: impl FnMut(&mut Page, Key) -> Attempt<T>,
) -> Result<T> {
    locate::with_target(page, target, MatchRule::Only, |page, key| {
        leave_filled_field(page, key)?;
        check(page, key)
    })
}

fn leave_filled_field(page: &mut Page, next: Key) -> Attempt<()> {
    let Some(field) = page.tabs.activity.filled_field() else { return Ok(()) };
    if !page.tabs.worlds.contains(field.document) {
        return Ok(());
    }
    let next = (next.document == field.document).then_some(next.node);
    if !page.js::<bool>(field.document, "needsBlur", [next])? {
        return Ok(());
    }
    page.tabs.activity.set_filled_field(None);
    send_input(page, Some(field), |page| page.js::<()>(field.document, "blurFilled", NO_ARGS))?;
    let blurred = optional(page.js::<Option<BlurredField>>(field.document, "afterBlur", [next]))?;
    let Some(blurred) = blurred.flatten() else { return Ok(()) };
    let name = operations::mention(page, field.document, &blurred.field);
    let now = if blurred.sensitive { "something else".into() } else { quote(&blurred.now) };
    if blurred.is_dropped {
        page.notice(format!(
            "When it lost the focus, {name} dropped its text, which was no choice."
        ));
        return Ok(());
    }
    if !blurred.is_same_day && !is_reformatted(&blurred.before, &blurred.now) {
        refuse!(
            "when it lost the focus, {name} changed to {now}. Fill it again, or repeat this \
             action to go on anyway."
        );
    }
    page.notice(format!("When it lost the focus, {name} was reformatted to {now}."));
    Ok(())
}

/// Sends input and waits for what it causes. `None` if the page cut the input short by
/// navigating or opening a dialog, which is how many actions succeed. No error from here is a
/// refusal.
pub fn send_input<T>(
    page: &mut Page,
    target: Option<Key>,
    input: impl FnOnce(&mut Page) -> Attempt<T>,
) -> Result<Option<T>> {
    let tab = before_input(page, target)?;
    let (value, fault) = match input(page) {
        Ok(value) => (Some(value), None),
        Err(fault) => (None, Some(fault)),
    };
    finish_input(page, &tab, target, fault)?;
    Ok(value)
}

/// Gives the tab that takes the input.
fn before_input(page: &mut Page, target: Option<Key>) -> Result<TargetId> {
    calls::check_alive(page)?;
    live_view::check_undisturbed(page).inspect_err(|_| {
        // The watch for a press that goes astray would swallow the person's own clicks.
        if let Some(key) = target {
            let _ = page.js::<bool>(key.document, "endGesture", NO_ARGS);
        }
    })?;
    let tab = switch::current_tab(page)?;
    tracking::begin_tracking(page, target)?;
    // That may have waited out a navigation, and the target was checked in the old page.
    if target.is_some_and(|key| !page.tabs.worlds.contains(key.document)) || page.tabs.is_frozen() {
        page.tabs.activity.end();
        refuse!(
            "the page navigated or opened a dialog just before the input. Look again with snap()."
        );
    }
    page.tabs.activity.note_input(&tab, target);
    Ok(tab)
}

/// Settles, and fails if the outcome is unknown. `fault` is what cut the input short, if any.
fn finish_input(
    page: &mut Page,
    tab: &TargetId,
    target: Option<Key>,
    fault: Option<Fault>,
) -> Result<()> {
    let sent = match fault {
        None | Some(Fault::Gone(_) | Fault::Dialog(_) | Fault::Loading(_)) => Ok(()),
        Some(fault) => Err(Error::from(fault)),
    };
    permit::spend_grant(page);
    let settled = if sent.as_ref().is_err_and(|error| error.kind.ends_request()) {
        Ok(())
    } else {
        settle::settle(page, target)
    };
    let interrupted = page.tabs.activity.was_interrupted();
    page.tabs.activity.end();
    sent.and(settled).map_err(after_input)?;
    if let Some(what) = page.tabs.targets.failure_of(tab) {
        bail!(
            Uncertain,
            "The input was sent, and then the tab {what}. Whether it took effect is unknown: \
             check before you repeat it."
        );
    }
    page.tabs.requests.require_answers()?;
    if interrupted {
        bail!(
            Uncertain,
            "The input was sent, and the page's script had to be interrupted. Check what took \
             effect before you repeat it."
        );
    }
    Ok(())
}
