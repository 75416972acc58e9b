//! What the page and the worker say to each other, as JSON. `page.js` has the other half.

use crate::cdp::page::DialogKind;
use crate::session::{DoneCheck, EndReason, Share, ShareState};
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromPerson {
    /// The last picture is on the screen, and another may come.
    Drawn,
    Size {
        width: u32,
        height: u32,
    },
    Control {
        take: bool,
    },
    Done,
    Input(Input),
}

/// Places are in the tab's CSS pixels, and `modifiers` are CDP's bits.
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
    /// Pasted, or finished by an input method.
    Text {
        text: String,
    },
    Back,
    Dialog {
        accept: bool,
        text: String,
    },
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
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Status {
    url: String,
    has_tab: bool,
    is_loading: bool,
    has_control: bool,
    dialog: Option<Question>,
    check: DoneCheck,
    pub ended: Option<EndReason>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Question {
    kind: DialogKind,
    message: String,
    default: String,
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
            dialog: scene.dialog.as_ref().map(|(_, dialog)| Question {
                kind: dialog.kind,
                message: dialog.message.clone(),
                default: dialog.default_text.clone(),
            }),
            check: state.check.clone(),
            ended: state.ended,
        }
    }
}
