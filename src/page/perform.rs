//! Everything that can be done to a page, and the one function that does it.

use super::form::{FieldValue, Submit};
use super::{
    Choice, Chooser, Click, Gesture, Holding, Page, Scroll, Tabs, Target, Text, after_input,
};
use crate::base::Result;
use crate::cdp::TargetId;
use std::path::PathBuf;
use std::time::Duration;

/// One thing to do to the current tab. Helpers, Playwright's objects and MCP all build these.
#[derive(Debug, Clone)]
pub enum Action<'a> {
    Click {
        target: Target,
        options: Click,
    },
    /// With a mouse button held, this is part of a drag.
    Hover {
        target: Target,
    },
    Drag {
        source: Target,
        destination: Target,
    },
    /// Mouse input at a position, with no target to check.
    Mouse(Gesture),
    /// Replaces what a field or an editor holds.
    Fill {
        target: Target,
        text: Text<'a>,
    },
    FillForm {
        fields: Vec<(Target, FieldValue<'a>)>,
        submit: Option<Submit>,
    },
    /// Types key by key, into the target or else the focused element.
    Type {
        target: Option<Target>,
        text: Text<'a>,
        pace: Pace,
    },
    /// Inserts text whole into the focused element.
    InsertText {
        text: Text<'a>,
    },
    /// Presses a key or a chord such as `Control+a`.
    Press {
        target: Option<Target>,
        keys: String,
    },
    KeyDown {
        key: String,
    },
    KeyUp {
        key: String,
    },
    Select {
        target: Target,
        choices: Vec<Choice>,
    },
    /// With `notice_if_unchanged`, a box that needed no click gets a notice.
    SetChecked {
        target: Target,
        checked: bool,
        notice_if_unchanged: bool,
    },
    Focus {
        target: Target,
    },
    Blur {
        target: Target,
    },
    /// With no distance, a box moves one screen down and anything else is brought into view.
    Scroll {
        target: Option<Target>,
        distance: Option<Scroll>,
    },
    ScrollIntoView {
        target: Target,
    },
    /// The paths are absolute, and have passed [`Page::file`].
    Upload {
        target: Target,
        paths: Vec<PathBuf>,
    },
    /// Answers a file chooser that a script was waiting for.
    ChooseFiles {
        chooser: Chooser,
        paths: Vec<PathBuf>,
    },
    /// Answers the open JavaScript dialog. `text` is for a prompt.
    AnswerDialog {
        accept: bool,
        text: Option<String>,
    },
    /// Closes the banner or modal in front.
    Dismiss,
    SetViewport {
        width: u32,
        height: u32,
    },
}

/// The pause after each typed key.
#[derive(Debug, Clone, Copy)]
pub enum Pace {
    Fixed(Duration),
    /// From 40 to about 170 ms, at random.
    Human,
}

impl Pace {
    pub const FASTEST: Self = Self::Fixed(Duration::ZERO);

    pub(super) fn next_pause(self) -> Duration {
        match self {
            Self::Fixed(pause) => pause,
            Self::Human => {
                Duration::from_millis(40 + u64::from(getrandom::u32().unwrap_or(64) % 128))
            }
        }
    }
}

/// What an action gives back, apart from its notices.
#[derive(Debug, Clone, Default)]
pub struct Performed {
    /// The values of the options that [`Action::Select`] chose.
    pub selected: Vec<String>,
}

impl Tabs {
    pub fn held_input(&self, tab: &TargetId) -> Holding {
        self.tab(tab).map(|tab| tab.held.clone()).unwrap_or_default()
    }
}

impl Page<'_> {
    pub fn perform(&mut self, action: &Action) -> Result<Performed> {
        let mut performed = Performed::default();
        match action {
            Action::Click { target, options } => self
                .with_held(|page, held| page.click(target, options).map(|()| held.button = None))?,
            Action::Hover { target } => self.with_held(|page, held| match held.button {
                Some(_) => {
                    let to = page.reveal(target)?;
                    page.gesture(Gesture::Move { to, steps: 5 }, held)
                }
                None => page.hover(target),
            })?,
            Action::Drag { source, destination } => self.drag(source, destination)?,
            Action::Mouse(gesture) => self.with_held(|page, held| page.gesture(*gesture, held))?,
            Action::Fill { target, text } => self.fill(target, *text)?,
            Action::FillForm { fields, submit } => self.fill_form(fields, submit.as_ref())?,
            Action::Type { target, text, pace } => {
                self.type_text(*text, target.as_ref(), || pace.next_pause())?
            }
            Action::InsertText { text } => self.insert(*text)?,
            Action::Press { target, keys } => self.press(keys, target.as_ref())?,
            Action::KeyDown { key } => {
                self.with_held(|page, held| page.set_key(key, true, held))?
            }
            Action::KeyUp { key } => self.with_held(|page, held| page.set_key(key, false, held))?,
            Action::Select { target, choices } => {
                performed.selected = self.select(target, choices)?
            }
            Action::SetChecked { target, checked, notice_if_unchanged: true } => {
                self.set_checked_aloud(target, *checked)?
            }
            Action::SetChecked { target, checked, .. } => self.set_checked(target, *checked)?,
            Action::Focus { target } => self.set_focus(target, true)?,
            Action::Blur { target } => self.set_focus(target, false)?,
            Action::Scroll { target, distance } => self.scroll_box(target.as_ref(), *distance)?,
            Action::ScrollIntoView { target } => _ = self.reveal(target)?,
            Action::Upload { target, paths } => self.upload(target, paths)?,
            Action::ChooseFiles { chooser, paths } => self.answer_chooser(chooser, paths)?,
            Action::AnswerDialog { accept, text } => self.dialog(*accept, text.as_deref())?,
            Action::Dismiss => self.dismiss()?,
            Action::SetViewport { width, height } => self.viewport(*width, *height)?,
        }
        Ok(performed)
    }

    /// The answer to an action that was just performed: what changed, or what a scroll revealed.
    pub fn changes_after(&mut self, action: &Action) -> Result<String> {
        match action {
            Action::Scroll { .. } => self.view_after_scroll(),
            _ => self.outcome().map_err(after_input),
        }
    }

    fn with_held(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Holding) -> Result<()>,
    ) -> Result<()> {
        let id = self.current_tab()?;
        let mut held = self.tabs.held_input(&id);
        let done = work(self, &mut held);
        if let Some(tab) = self.tabs.tab_mut(&id) {
            tab.held = held;
        }
        done
    }
}
