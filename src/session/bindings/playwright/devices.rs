//! `page.keyboard` and `page.mouse`.

use super::members::{Handler, Member};
use super::objects::ObjectKind;
use super::params::{self, BUTTON, CLICK_COUNT, DELAY, KEY, TEXT};
use super::tab::act;
use crate::cdp::TargetId;
use crate::page::{Action, Gesture, Pace, Point};
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::values::TypedText;
use crate::session::bindings::{Kind, Param, values};
use crate::session::request::Request;

const X: Param = Param::required("x", Kind::Number, "CSS pixels from the left of the view");
const Y: Param = Param::required("y", Kind::Number, "CSS pixels from the top of the view");

pub const MEMBERS: &[Member] = &[
    Member::method(
        &[ObjectKind::Keyboard],
        "press",
        &[KEY],
        "Press a key or a chord.",
        Handler::Tab(press),
    ),
    Member::method(
        &[ObjectKind::Keyboard],
        "type",
        &[TEXT, DELAY],
        "Type key by key.",
        Handler::Tab(type_text),
    ),
    Member::method(
        &[ObjectKind::Keyboard],
        "insert_text",
        &[TEXT],
        "Insert text whole.",
        Handler::Tab(insert_text),
    ),
    Member::method(
        &[ObjectKind::Keyboard],
        "down",
        &[KEY],
        "Hold a key. A modifier applies to these objects' later presses and clicks.",
        Handler::Tab(key_down),
    ),
    Member::method(&[ObjectKind::Keyboard], "up", &[KEY], "Let a key go.", Handler::Tab(key_up)),
    Member::method(
        &[ObjectKind::Mouse],
        "click",
        &[X, Y, BUTTON, CLICK_COUNT],
        "Click at a place.",
        Handler::Tab(|request, tab, args| {
            click(request, tab, args, params::times(args, "click_count", 3)?)
        }),
    ),
    Member::method(
        &[ObjectKind::Mouse],
        "dblclick",
        &[X, Y, BUTTON],
        "Click twice at a place.",
        Handler::Tab(|request, tab, args| click(request, tab, args, 2)),
    ),
    Member::method(
        &[ObjectKind::Mouse],
        "move",
        &[X, Y, Param::count("steps", 1, "How many moves to make on the way").keyword_only()],
        "Move the pointer.",
        Handler::Tab(move_pointer),
    ),
    Member::method(
        &[ObjectKind::Mouse],
        "down",
        &[BUTTON],
        "Hold a button.",
        Handler::Tab(button_down),
    ),
    Member::method(
        &[ObjectKind::Mouse],
        "up",
        &[BUTTON],
        "Let a button go.",
        Handler::Tab(button_up),
    ),
    Member::method(
        &[ObjectKind::Mouse],
        "wheel",
        &[
            Param::required("delta_x", Kind::Number, "Pixels to the right"),
            Param::required("delta_y", Kind::Number, "Pixels down"),
        ],
        "Turn the wheel where the pointer is.",
        Handler::Tab(wheel),
    ),
];

pub fn held_modifiers(request: &Request, tab: &TargetId) -> Vec<String> {
    request.session.tabs.held_input(tab).modifiers
}

/// The key together with the modifiers that are held, as in `Shift+a`.
pub fn chord(request: &Request, tab: &TargetId, key: &str) -> String {
    let mut keys = held_modifiers(request, tab);
    keys.push(key.to_owned());
    keys.join("+")
}

/// What a script leaves held would otherwise change later clicks and keys unseen.
pub fn report_held_input(request: &mut Request) {
    for tab in request.session.tabs.ids() {
        let held = request.session.tabs.held_input(&tab);
        if held.button.is_some() {
            request.notice("A mouse button is still held. page.mouse.up() lets it go.");
        }
        for key in held.modifiers {
            request.notice(format!("{key} is still held. page.keyboard.up('{key}') lets it go."));
        }
    }
}

fn press(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let keys = chord(request, tab, args.get("key")?);
    act(request, tab, args, &Action::Press { target: None, keys })
}

fn type_text(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let typed = TypedText::read(request, args.get("text")?)?;
    let pace = Pace::Fixed(args.get("delay")?);
    act(request, tab, args, &Action::Type { target: None, text: typed.text(), pace })
}

fn insert_text(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let typed = TypedText::read(request, args.get("text")?)?;
    act(request, tab, args, &Action::InsertText { text: typed.text() })
}

fn key_down(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    act(request, tab, args, &Action::KeyDown { key: args.get::<&str>("key")?.into() })
}

fn key_up(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    act(request, tab, args, &Action::KeyUp { key: args.get::<&str>("key")?.into() })
}

fn click(request: &mut Request, tab: &TargetId, args: &Arguments, count: u32) -> Outcome<Value> {
    let at = Point { x: args.get("x")?, y: args.get("y")? };
    let button = values::button(args)?;
    act(request, tab, args, &Action::Mouse(Gesture::Click { at, button, count }))
}

fn move_pointer(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let to = Point { x: args.get("x")?, y: args.get("y")? };
    let steps = params::times(args, "steps", 1000)?;
    act(request, tab, args, &Action::Mouse(Gesture::Move { to, steps }))
}

fn button_down(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    act(request, tab, args, &Action::Mouse(Gesture::Down(values::button(args)?)))
}

fn button_up(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    act(request, tab, args, &Action::Mouse(Gesture::Up(values::button(args)?)))
}

fn wheel(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let delta = Point { x: args.get("delta_x")?, y: args.get("delta_y")? };
    act(request, tab, args, &Action::Mouse(Gesture::Wheel(delta)))
}
