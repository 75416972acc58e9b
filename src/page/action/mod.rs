//! Everything that can be done to a page, and the one function that does it.
//!
//! Each kind of action has a file. All of them find their target with
//! [`dispatch::with_action_target`], ask the guard with [`check_input`], send their input
//! inside [`dispatch::send_input`], which settles, and then read the result back.
//!
//! [`check_input`]: crate::page::guard::permit::check_input

pub mod cell;
pub mod click;
pub mod code;
pub mod date;
pub mod dismiss;
pub mod dispatch;
pub mod drag;
pub mod field;
pub mod fill;
pub mod form;
pub mod formats;
pub mod gesture;
pub mod picker;
pub mod popup;
pub mod scroll;
pub mod segments;
pub mod select;
pub mod stepper;
pub mod tap;
pub mod text;
pub mod toggle;
pub mod tool;
pub mod typing;
pub mod upload;
pub mod wheel;

use self::click::ClickOptions;
use self::form::{FieldValue, Submit};
use self::gesture::Gesture;
use self::scroll::Scroll;
use self::select::{Choice, IfMissing};
use super::fault::after_input;
use super::input::Text;
use super::locate::selector::Target;
use super::logs::event_log::FileChooser;
use super::read::changes;
use super::{dialog, emulation};
use crate::base::Result;
use crate::page::Page;
use std::path::PathBuf;
use std::time::Duration;

/// One thing to do to the current tab. Helpers, Playwright's objects and MCP all build these.
#[derive(Debug, Clone)]
pub enum Action<'a> {
    Click {
        target: Target,
        options: ClickOptions,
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
        if_missing: IfMissing,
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
        chooser: FileChooser,
        paths: Vec<PathBuf>,
    },
    /// Answers the open JavaScript dialog. `text` is for a prompt.
    AnswerDialog {
        accept: bool,
        text: Option<String>,
    },
    /// Calls a WebMCP tool of the page.
    CallTool {
        name: String,
        input: serde_json::Value,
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

    pub(in crate::page) fn next_pause(self) -> Duration {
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
    pub tool_output: serde_json::Value,
}

/// Does the action in the current tab, and waits for what it caused.
pub fn perform(page: &mut Page, action: &Action) -> Result<Performed> {
    let mut performed = Performed::default();
    match action {
        Action::Click { target, options } => click::click(page, target, options)?,
        Action::Hover { target } => click::hover(page, target)?,
        Action::Drag { source, destination } => drag::drag(page, source, destination)?,
        Action::Mouse(gesture) => gesture::perform_gesture(page, *gesture)?,
        Action::Fill { target, text } => fill::fill(page, target, *text)?,
        Action::FillForm { fields, submit } => form::fill_form(page, fields, submit.as_ref())?,
        Action::Type { target, text, pace } => {
            typing::type_text(page, *text, target.as_ref(), *pace)?
        }
        Action::InsertText { text } => typing::insert(page, *text)?,
        Action::Press { target, keys } => typing::press(page, keys, target.as_ref())?,
        Action::KeyDown { key } => typing::set_key(page, key, true)?,
        Action::KeyUp { key } => typing::set_key(page, key, false)?,
        Action::Select { target, choices, if_missing } => {
            performed.selected = select::select(page, target, choices, *if_missing)?
        }
        Action::SetChecked { target, checked, notice_if_unchanged } => {
            let clicked = toggle::set_checked(page, target, *checked)?;
            if !clicked && *notice_if_unchanged {
                page.notice(format!("{target} was {} already.", toggle::state_name(*checked)));
            }
        }
        Action::Focus { target } => typing::set_focus(page, target, true)?,
        Action::Blur { target } => typing::set_focus(page, target, false)?,
        Action::Scroll { target, distance } => {
            scroll::scroll_box(page, target.as_ref(), *distance)?
        }
        Action::ScrollIntoView { target } => {
            scroll::scroll_into_view(page, target)?;
        }
        Action::Upload { target, paths } => upload::upload(page, target, paths)?,
        Action::ChooseFiles { chooser, paths } => upload::answer_chooser(page, chooser, paths)?,
        Action::AnswerDialog { accept, text } => dialog::answer(page, *accept, text.as_deref())?,
        Action::CallTool { name, input } => performed.tool_output = tool::call(page, name, input)?,
        Action::Dismiss => dismiss::dismiss(page)?,
        Action::SetViewport { width, height } => emulation::set_viewport(page, *width, *height)?,
    }
    Ok(performed)
}

/// The answer to an action that was just performed: what changed, or what a scroll revealed.
pub fn changes_after(page: &mut Page, action: &Action) -> Result<String> {
    match action {
        Action::Scroll { .. } => scroll::view_after_scroll(page),
        _ => changes::changes(page).map_err(after_input),
    }
}
