//! Telling the guard what input would do, however it is made, and holding a person's yes to that
//! one input.

use super::events::brief_url;
use super::fault::{Attempt, Fault};
use super::frame::BLANK;
use super::guard::{Control, Input, Reach};
use super::keys::{CONTROL, KeyPress, META};
use super::world::NO_ARGS;
use super::{Page, Point, Step, Text};
use crate::bail;
use crate::base::{ErrorKind, Result, after};
use crate::snapshot::{Item, Key};
use crate::store::Action;
use serde::Serialize;
use serde_json::Value;
use std::time::Duration;

/// What the input that is being prepared has been granted. It ends when input goes out, or with the
/// helper.
#[derive(Default)]
pub(super) struct Clearance {
    approved: Vec<Input>,
    uses_intent: bool,
}

/// How input reaches its element.
#[derive(Clone, Copy)]
pub(super) enum Means<'a> {
    /// It sets off nothing else.
    Direct,
    /// A press at this point of the tab.
    Pointer(Point),
    Keys(Stroke<'a>),
    Files(&'a [String]),
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Stroke<'a> {
    #[serde(skip)]
    text: Option<Text<'a>>,
    enter: bool,
    space: bool,
    /// Control or Meta is down.
    command: bool,
    #[serde(skip)]
    copies: bool,
}

impl<'a> Stroke<'a> {
    /// Text that is inserted whole. Chrome takes a line break in a one-line field for Enter.
    pub fn inserting(text: Text<'a>) -> Self {
        Self { text: Some(text), enter: text.expose().contains(['\n', '\r']), ..Self::default() }
    }

    /// One character of `text`.
    pub fn typing(c: char, text: Text<'a>) -> Self {
        let enter = matches!(c, '\n' | '\r');
        Self {
            text: (!enter && c != '\t').then_some(text),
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
            enter,
            space: key.text == " ",
            command,
            copies,
        }
    }

    pub fn action(self) -> Action {
        if self.text.is_some() { Action::Fill } else { Action::Press }
    }
}

impl Page<'_> {
    /// Asks the guard about input to an element, and says whether it clicks anything. After a wait
    /// for a person the answer is `Fault::Again`: the element has to be found and checked anew.
    pub(super) fn permit(&mut self, action: Action, key: Key, means: Means) -> Attempt<bool> {
        let item: Item = self.js(key.document, "check", [key.node])?;
        if matches!(means, Means::Keys(Stroke { copies: true, .. })) {
            self.refuse_near_secrets()?;
        }
        let text = if let Means::Keys(stroke) = means { stroke.text } else { None };
        let mut input =
            self.input(action, Control { role: item.role, name: item.name, ..Control::default() });
        input.element = Some(key);
        input.is_plain_text = matches!(text, Some(Text::Plain(text)) if !text.is_empty());
        if let Some(name) = text.and_then(Text::secret_name) {
            self.world(key.document)?.given_secret = true;
            // Only the document knows its origin: an about:blank frame inherits one, and a
            // sandboxed one has none.
            input.secret = Some((name.into(), self.js(key.document, "ownOrigin", NO_ARGS)?));
        }
        match means {
            Means::Files(files) => input.files = files.into(),
            _ if !self.guard.has_input_rules() => {}
            Means::Keys(stroke) => {
                input.reach = self.js(key.document, "reachOfKeys", (key.node, stroke))?
            }
            Means::Pointer(point) => input.reach = self.reach_of_press(key, point)?,
            Means::Direct => {}
        }
        let clicks = !input.reach.clicks.is_empty();
        self.clear(input).map(|()| clicks)
    }

    /// For the middle of an action, where only `ask` is done again after a wait.
    pub(super) fn until_cleared<T>(
        &mut self,
        mut ask: impl FnMut(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        loop {
            match ask(self) {
                Err(Fault::Again) => {}
                outcome => return outcome,
            }
        }
    }

    /// The target may be a box around a button, or be covered by one.
    fn reach_of_press(&mut self, key: Key, point: Point) -> Attempt<Reach> {
        let top = self.top_document()?;
        let hit = self.control_at(Key::new(top, 0), point)?;
        let mut reach: Reach = self.js(hit.document, "reachOfPress", [hit.node])?;
        if hit != key {
            reach.clicks.extend(self.js::<Reach>(key.document, "reachOfPress", [key.node])?.clicks);
        }
        Ok(reach)
    }

    pub(super) fn input(&self, action: Action, target: Control) -> Input {
        let page = brief_url(self.tabs.url().unwrap_or_default());
        let (element, secret, is_plain_text, files, reach) = Default::default();
        Input { action, element, target, page, secret, is_plain_text, files, reach }
    }

    pub(super) fn clear(&mut self, input: Input) -> Attempt<()> {
        let approved =
            self.clearance.approved.iter().find(|approved| approved.action == input.action);
        if approved.is_some_and(|approved| *approved != input) {
            let now = input.reach.clicks.first().unwrap_or(&input.target);
            let what = format!(
                "The target is not the one that was approved: it is now {now} on {}.",
                input.page
            );
            return Err(ErrorKind::StaleRef.before_input(&what, "Look again with snap().").into());
        }
        let verdict =
            self.guard.before(&Step::Input { input: &input, is_approved: approved.is_some() })?;
        let Some(question) = verdict.question else {
            self.clearance.uses_intent |= verdict.uses_intent;
            return Ok(());
        };
        self.wait_for_yes(&question)?;
        self.clearance.approved.push(input);
        Err(Fault::Again)
    }

    pub(super) fn spend_clearance(&mut self) {
        if std::mem::take(&mut self.clearance).uses_intent {
            self.guard.spend_intent();
        }
    }

    /// Asks the guard about a step that is not input.
    pub fn allow(&mut self, step: &Step) -> Result<()> {
        self.guard.before(step)?.question.map_or(Ok(()), |question| self.wait_for_yes(&question))
    }

    /// A yes holds only for the page that it was asked about.
    pub fn allow_javascript(&mut self, source: &str, argument: &Value) -> Result<()> {
        let url = self.tabs.url().map(String::from);
        self.allow(&Step::JavaScript {
            source,
            argument,
            page: &brief_url(url.as_deref().unwrap_or(BLANK)),
        })?;
        if self.tabs.url() != url.as_deref() {
            bail!(
                StaleRef,
                "The page is not the one that was approved. Nothing was run. Look again with \
                 snap()."
            );
        }
        Ok(())
    }

    /// Call before a response's body is given out.
    pub fn allow_body(&mut self, url: &str) -> Result<()> {
        self.allow(&Step::Body { url: &brief_url(url) })
    }

    /// `what` completes "The agent wants to". An open dialog waits for as long as the person takes.
    pub fn wait_for_yes(&mut self, what: &str) -> Result<()> {
        self.tabs.dialog.iter_mut().for_each(|parked| parked.expires = after(Duration::MAX));
        let answered = self.guard.wait_for_yes(what, self.tabs);
        let expires = after(self.tabs.options.dialog_timeout);
        self.tabs.dialog.iter_mut().for_each(|parked| parked.expires = expires);
        answered
    }
}
