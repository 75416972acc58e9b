//! Describes planned input to the guard, and ties a person's approval to exactly that input.

use super::clocks::is_same_but_for_clocks;
use super::{Control, GuardedStep, PlannedInput, Reach};
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::page::input::keys::{CONTROL, KeyPress, META};
use crate::page::input::mouse::Point;
use crate::page::input::{Text, aim};
use crate::page::notices::brief_url;
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::targets::frame::BLANK;
use crate::page::targets::switch;
use crate::snapshot::{Item, Key};
use crate::store::Action as PolicyAction;
use crate::{bail, refuse};
use serde::Serialize;
use serde_json::Value;
use std::time::Instant;

/// What the guard and a person have granted to the input that is being prepared. It is spent when
/// that input goes out, and lapses with the `Page`.
#[derive(Default)]
pub struct Grant {
    approved: Vec<Approved>,
    uses_intent: bool,
}

struct Approved {
    input: PlannedInput,
    /// When the page was read for the question.
    asked_at: Instant,
    /// The text was found unchanged after the wait. From then on the action itself changes it, as
    /// by typing before its Enter.
    is_text_verified: bool,
}

impl Approved {
    fn require_same(&mut self, input: &PlannedInput) -> Result<()> {
        let mut approved = self.input.clone();
        let shown = std::mem::replace(&mut approved.reach.around, input.reach.around.clone());
        let what = if approved != *input {
            let now = input.reach.clicks.first().unwrap_or(&input.target);
            format!(
                "The target is not the one that was approved: it is now {now} on {}.",
                input.page
            )
        } else if !self.is_text_verified
            && !is_same_but_for_clocks(&shown, &input.reach.around, self.asked_at.elapsed())
        {
            format!(
                "The page has changed since the approval: it now shows {:?}.",
                input.reach.around
            )
        } else {
            self.is_text_verified = true;
            return Ok(());
        };
        Err(ErrorKind::StaleRef.before_input(&what, "Look again with snap()."))
    }
}

/// How input reaches its element.
#[derive(Clone, Copy)]
pub enum Delivery<'a> {
    /// It sets off nothing else.
    Direct,
    /// A press at this point of the tab.
    Pointer(Point),
    Keys(Keystroke<'a>),
    Files(&'a [String]),
}

/// What a key or a piece of text does, as far as the guard cares.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Keystroke<'a> {
    #[serde(skip)]
    text: Option<Text<'a>>,
    /// All the text that this keystroke is a part of.
    #[serde(skip)]
    whole: Option<Text<'a>>,
    enter: bool,
    space: bool,
    /// Control or Meta is down.
    command: bool,
    #[serde(skip)]
    copies: bool,
}

impl<'a> Keystroke<'a> {
    /// Text that is inserted whole. Chrome takes a line break in a one-line field for Enter.
    pub fn inserting(text: Text<'a>) -> Self {
        Self {
            text: Some(text),
            whole: Some(text),
            enter: text.expose().contains(['\n', '\r']),
            ..Self::default()
        }
    }

    /// One character of `text`.
    pub fn typing(c: char, text: Text<'a>) -> Self {
        let enter = matches!(c, '\n' | '\r');
        Self {
            text: (!enter && c != '\t').then_some(text),
            whole: Some(text),
            enter,
            space: c == ' ',
            ..Self::default()
        }
    }

    pub fn pressing(key: &'a KeyPress, modifiers: u8) -> Self {
        let (enter, command) = (key.key == "Enter", modifiers & (CONTROL | META) != 0);
        let pastes = if command { key.key.eq_ignore_ascii_case("v") } else { key.key == "Insert" };
        let types = !command && !enter && !key.text.is_empty();
        let copies = match key.key.to_lowercase().as_str() {
            "c" | "x" | "insert" => command,
            "delete" => modifiers != 0,
            _ => false,
        };
        Self {
            text: (pastes || types).then_some(Text::Plain(&key.key)),
            whole: None,
            enter,
            space: key.text == " ",
            command,
            copies,
        }
    }

    pub fn action(self) -> PolicyAction {
        if self.text.is_some() { PolicyAction::Fill } else { PolicyAction::Press }
    }
}

/// Asks the guard about input to an element, and says whether it clicks anything. After a wait
/// for a person the answer is `Fault::Again`: the element has to be found and checked anew.
pub fn check_input(
    page: &mut Page,
    action: PolicyAction,
    key: Key,
    delivery: Delivery,
) -> Attempt<bool> {
    let item: Item = page.js(key.document, "check", [key.node])?;
    check_input_to(page, action, key, &item, delivery)
}

/// As [`check_input`], for an element that has just been read as `item`.
pub fn check_input_to(
    page: &mut Page,
    action: PolicyAction,
    key: Key,
    item: &Item,
    delivery: Delivery,
) -> Attempt<bool> {
    if matches!(delivery, Delivery::Keys(Keystroke { copies: true, .. })) {
        refuse_near_secrets(page)?;
    }
    let text = if let Delivery::Keys(stroke) = delivery { stroke.text } else { None };
    let mut input = plan_input(
        page,
        action,
        Control { role: item.role.clone(), name: item.name.clone(), ..Control::default() },
    );
    input.element = Some(key);
    input.is_plain_text = matches!(text, Some(Text::Plain(text)) if !text.is_empty());
    if let Some(name) = text.and_then(Text::secret_name) {
        page.world(key.document)?.given_secret = true;
        // Only the document knows its origin: an about:blank frame inherits one, and a
        // sandboxed one has none.
        input.secret = Some((name.into(), page.js(key.document, "ownOrigin", NO_ARGS)?));
    }
    match delivery {
        Delivery::Files(files) => input.files = files.into(),
        _ if !page.guard.has_input_rules() => {}
        Delivery::Keys(stroke) => {
            input.reach = page.js(key.document, "reachOfKeys", (key.node, stroke))?
        }
        Delivery::Pointer(point) => input.reach = reach_of_press(page, key, point)?,
        Delivery::Direct => {}
    }
    let clicks = !input.reach.clicks.is_empty();
    if clicks {
        if let Delivery::Keys(Keystroke { whole: Some(Text::Plain(typed)), .. }) = delivery
            && !input.reach.is_sensitive
        {
            input.typed = Some(typed.into());
        }
        add_text_around_frames(page, key, &mut input.reach)?;
    }
    check_planned_input(page, input)?;
    Ok(clicks)
}

/// A payment button is often alone in its frame, and the total is on the page around that.
fn add_text_around_frames(page: &mut Page, key: Key, reach: &mut Reach) -> Attempt<()> {
    for owner in documents::owners_of(page, key.document)? {
        let outer: Reach = page.js(owner.document, "reachOfPress", [owner.node])?;
        reach.around = outer.around.replacen("[here]", &reach.around, 1);
    }
    Ok(())
}

/// For the middle of an action, where only `ask` is done again after a wait.
pub fn until_permitted<T>(
    page: &mut Page,
    mut ask: impl FnMut(&mut Page) -> Attempt<T>,
) -> Attempt<T> {
    loop {
        match ask(page) {
            Err(Fault::Again) => {}
            outcome => return outcome,
        }
    }
}

/// The target may be a box around a button, or be covered by one.
fn reach_of_press(page: &mut Page, key: Key, point: Point) -> Attempt<Reach> {
    let top = documents::top_document(page)?;
    let hit = aim::control_at(page, Key::new(top, 0), point)?;
    let mut reach: Reach = page.js(hit.document, "reachOfPress", [hit.node])?;
    if hit != key {
        reach.clicks.extend(page.js::<Reach>(key.document, "reachOfPress", [key.node])?.clicks);
    }
    Ok(reach)
}

pub fn plan_input(page: &Page, action: PolicyAction, target: Control) -> PlannedInput {
    let address = brief_url(page.tabs.url().unwrap_or_default());
    PlannedInput {
        action,
        element: None,
        target,
        page: address,
        secret: None,
        is_plain_text: false,
        typed: None,
        files: Vec::new(),
        reach: Reach::default(),
    }
}

/// Fails with `Fault::Again` after a person has approved, so that the caller checks once more.
pub fn check_planned_input(page: &mut Page, input: PlannedInput) -> Attempt<()> {
    let approved = page.grant.approved.iter_mut().find(|it| it.input.action == input.action);
    let is_approved = approved.is_some();
    if let Some(approved) = approved {
        approved.require_same(&input)?;
    }
    let verdict = page.guard.before(&GuardedStep::Input { input: &input, is_approved })?;
    let Some(question) = verdict.question else {
        page.grant.uses_intent |= verdict.uses_intent;
        let is_guarded = is_approved || page.guard.has_open_intent();
        note_cause(page, input.action, is_guarded);
        return Ok(());
    };
    let asked_at = Instant::now();
    wait_for_yes(page, &question)?;
    page.grant.approved.push(Approved { input, asked_at, is_text_verified: false });
    Err(Fault::Again)
}

/// Where a tab goes from here on is the doing of this input, unless it is of a kind that leads
/// nowhere or only carries on the last one.
fn note_cause(page: &mut Page, action: PolicyAction, is_guarded: bool) {
    use PolicyAction::{Dialog, Focus, Hover, Scroll};
    if is_guarded {
        page.tabs.one_time.start_collecting();
    } else if !matches!(action, Dialog | Focus | Hover | Scroll) {
        page.tabs.one_time.stop_collecting();
    }
}

pub fn spend_grant(page: &mut Page) {
    if std::mem::take(&mut page.grant).uses_intent {
        page.guard.spend_intent();
    }
}

/// Asks the guard about a step that is not input.
pub fn allow(page: &mut Page, step: &GuardedStep) -> Result<()> {
    match page.guard.before(step)?.question {
        Some(question) => wait_for_yes(page, &question),
        None => Ok(()),
    }
}

/// A yes holds only for the page that it was asked about.
pub fn allow_javascript(page: &mut Page, source: &str, argument: &Value) -> Result<()> {
    let url = page.tabs.url().map(String::from);
    allow(
        page,
        &GuardedStep::JavaScript {
            source,
            argument,
            page: &brief_url(url.as_deref().unwrap_or(BLANK)),
        },
    )?;
    if page.tabs.url() != url.as_deref() {
        bail!(
            StaleRef,
            "The page is not the one that was approved. Nothing was run. Look again with snap()."
        );
    }
    Ok(())
}

/// Call before a response's body is given out.
pub fn allow_body(page: &mut Page, url: &str) -> Result<()> {
    allow(page, &GuardedStep::Body { url: &brief_url(url) })
}

/// `what` completes "The agent wants to". An open dialog waits for as long as the person takes.
pub fn wait_for_yes(page: &mut Page, what: &str) -> Result<()> {
    page.tabs.dialogs.suspend_timeout();
    let answered = page.guard.wait_for_yes(what, page.tabs);
    page.tabs.dialogs.restart_timeout();
    answered
}

/// A script can reach into the other frames of its origin, so a secret anywhere in the tab
/// counts.
pub fn refuse_near_secrets(page: &mut Page) -> Attempt<()> {
    let tab = switch::current_tab(page)?;
    for frame in page.tabs.targets.frames_of(&tab) {
        let document = page.tabs.targets.frame(&frame).and_then(|frame| frame.document);
        let Some(document) = document.filter(|document| {
            page.tabs.worlds.get(*document).is_some_and(|world| world.given_secret)
        }) else {
            continue;
        };
        if page.js::<bool>(document, "holdsSecret", NO_ARGS)? {
            refuse!(
                "a field on this page holds a secret. Submit the form or empty the field first."
            );
        }
    }
    Ok(())
}
