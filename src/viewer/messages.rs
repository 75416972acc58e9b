//! What the page and the worker say to each other, as JSON. `js/` has the other half.

use crate::base::Secret;
use crate::cdp::page::DialogKind;
use crate::session::{DoneCheck, EndReason, Share, ShareState};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromPerson {
    /// The last picture is on the screen, and another may come.
    Drawn,
    /// Asks for a `Pong` with the same number, once all that came before has been passed on.
    Ping(u64),
    Screen {
        width: u32,
        height: u32,
        density: f64,
    },
    Control {
        take: bool,
    },
    Done,
    /// Asks whether Chrome has opened something that no picture shows.
    Look {
        has_clicked: bool,
    },
    /// The tab has become shorter, as under a phone's keyboard, and may hide the field in use.
    Reveal,
    /// Asks for the selected text, or with `or_all` for all of the page's if none is selected.
    Copy {
        or_all: bool,
    },
    Input(Input),
}

/// Places are in the picture's own units, distances in CSS pixels, and `modifiers` are CDP's bits.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Mouse {
        action: MouseAction,
        x: f64,
        y: f64,
        button: u8,
        buttons: u8,
        clicks: u32,
        modifiers: u8,
    },
    Wheel {
        x: f64,
        y: f64,
        dx: f64,
        dy: f64,
        modifiers: u8,
    },
    Key {
        down: bool,
        key: String,
        code: String,
        number: u32,
        text: String,
        modifiers: u8,
    },
    /// What an input method holds so far.
    Composing {
        text: String,
    },
    /// Finished by an input method, or from a keyboard on a screen.
    Text {
        text: String,
    },
    Paste {
        text: String,
    },
    /// Answers a `Picker`: an option's index, or a field's value.
    Pick {
        value: String,
    },
    /// Answers a file chooser. With none, it is cancelled.
    Files(Vec<File>),
    /// Answers an HTTP challenge with a user and a password, or cancels it.
    Login {
        id: u64,
        typed: Option<(String, Secret)>,
    },
    Back,
    Dialog {
        accept: bool,
        text: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct File {
    name: String,
    r#type: String,
    base64: String,
}

impl Input {
    /// A move, a release or a key that comes up only follows earlier input. It may still be under
    /// way when the person hands back, and so does not take control.
    pub fn is_deliberate(&self) -> bool {
        match self {
            Self::Mouse { action, .. } => *action == MouseAction::Down,
            Self::Key { down, .. } => *down,
            _ => true,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MouseAction {
    Down,
    Move,
    Up,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case", tag = "type")]
pub enum ToPerson<'a> {
    Welcome {
        profile: &'a str,
        site: Option<&'a str>,
        note: Option<&'a str>,
    },
    Status(&'a Status),
    /// `jpeg` is in base64, and the size is the tab's.
    Picture {
        jpeg: &'a str,
        width: f64,
        height: f64,
    },
    /// The same browser opened the view again, in another tab.
    Moved,
    Pong {
        number: u64,
    },
    /// A field has opened its list or calendar. `in-tab.js` describes it.
    Picker {
        field: Box<RawValue>,
    },
    /// A field that takes text was pressed. `suggestions` are the first of its `<datalist>`.
    TextField {
        suggestions: Vec<String>,
    },
    /// Answers a `Copy`.
    Copied {
        text: String,
    },
    /// The page itself has written to the clipboard, as a Copy button does.
    PageCopied {
        text: String,
    },
    Problem {
        which: Problem,
    },
}

/// The page has the words for each.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    PasskeyCancelled,
    CannotPrint,
    NoCamera,
    /// A paste, a choice or a file did not reach the page.
    NotTaken,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Status {
    url: String,
    has_tab: bool,
    is_loading: bool,
    has_control: bool,
    question: Option<Question>,
    /// The latest one's id and file name.
    download: Option<(String, String)>,
    check: DoneCheck,
    pub ended: Option<EndReason>,
}

/// What the tab asks of the person.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "type")]
enum Question {
    Dialog { kind: DialogKind, message: String, default: String },
    Files { takes_several: bool, is_possible: bool },
    Login { id: u64, origin: String, realm: String, is_proxy: bool },
}

impl Question {
    fn of(state: &ShareState) -> Option<Self> {
        if let Some((_, dialog)) = &state.scene.dialog {
            let (message, default) = (dialog.message.clone(), dialog.default_text.clone());
            return Some(Self::Dialog { kind: dialog.kind, message, default });
        }
        if let Some(asked) = &state.scene.challenge {
            let (origin, realm) = (asked.origin.clone(), asked.realm.clone());
            return Some(Self::Login { id: asked.id, origin, realm, is_proxy: asked.is_proxy });
        }
        let files = state.file_request.as_ref()?;
        Some(Self::Files { takes_several: files.takes_several, is_possible: files.input.is_some() })
    }
}

impl<'a> ToPerson<'a> {
    pub fn welcome(profile: &'a str, share: &'a Share) -> Self {
        Self::Welcome { profile, site: share.site.as_deref(), note: share.note.as_deref() }
    }
}

impl Status {
    pub fn of(state: &ShareState) -> Self {
        let scene = &state.scene;
        Self {
            url: scene.url.clone(),
            has_tab: scene.tab.is_some(),
            is_loading: scene.is_loading,
            has_control: state.person_has_control(),
            question: Question::of(state),
            download: scene.download.clone(),
            check: state.check,
            ended: state.ended,
        }
    }
}
