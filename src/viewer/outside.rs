//! Looks out for what a page does outside its picture: a passkey prompt, a copy, printing and a
//! camera. Any frame may, at any time.

use super::element::Element;
use super::messages::{Problem, ToPerson};
use super::tab_link::TabLink;
use crate::cdp::page::FrameId;
use crate::page::ViewState;
use serde::Deserialize;

/// What the `outsideCall` operation says.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
enum OutsideCall {
    Passkey,
    Print,
    Camera,
    Copy { text: String },
}

/// The top frame comes first, because another may be too busy to answer.
pub fn frames(scene: &ViewState) -> impl Iterator<Item = &FrameId> {
    let inner = scene.frames.keys().filter(|frame| Some(*frame) != scene.top_frame.as_ref());
    scene.top_frame.iter().chain(inner)
}

/// Cancels the frame's passkey prompt, if it has one. Gives what to tell the person.
pub fn look_at(
    link: &mut TabLink,
    scene: &ViewState,
    frame: &FrameId,
) -> Option<ToPerson<'static>> {
    let inside = Element::focused_in(link, scene, frame)?;
    let which = match inside.call(link, "outsideCall", &scene.channel)? {
        OutsideCall::Copy { text } => return Some(ToPerson::PageCopied { text }),
        OutsideCall::Passkey => Problem::PasskeyCancelled,
        OutsideCall::Print => Problem::CannotPrint,
        OutsideCall::Camera => Problem::NoCamera,
    };
    Some(ToPerson::Problem { which })
}
