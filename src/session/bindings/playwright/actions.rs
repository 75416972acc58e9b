//! The members that send input to an element.

use super::devices::{chord, held_modifiers};
use super::members::{DOCUMENTS, Handler, Member};
use super::objects::{Locator, ObjectKind};
use super::params::{self, BUTTON, CLICK_COUNT, DELAY, FILES, KEY, NO_WAIT_AFTER, TEXT, TIMEOUT};
use super::tab::{act, changes_or, perform};
use crate::bail;
use crate::base::Result;
use crate::page::{Action, Choice, ClickOptions, IfMissing, Pace, Text};
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::values::TypedText;
use crate::session::bindings::{Kind, Param, values};
use crate::session::request::Request;
use std::time::Duration;

/// A longer `delay` is a long press, which a click would not be.
const LONGEST_CLICK: Duration = Duration::from_millis(300);

const FORCE: Param =
    Param::flag("force", false, "Skip the checks of a click; other actions ignore it")
        .keyword_only();
const MODIFIERS: Param =
    Param::optional("modifiers", Kind::Texts, "Keys to hold meanwhile, such as Shift")
        .keyword_only();
const POSITION: Param =
    Param::optional("position", Kind::Map, "x and y from the element's top left").keyword_only();

pub const MEMBERS: &[Member] = &[
    Member::on_element(
        "click",
        &[BUTTON, CLICK_COUNT, MODIFIERS, POSITION, DELAY, FORCE, NO_WAIT_AFTER, TIMEOUT],
        "As the helper click.",
        Handler::Locator(click),
    ),
    Member::on_element(
        "dblclick",
        &[BUTTON, MODIFIERS, POSITION, DELAY, FORCE, NO_WAIT_AFTER, TIMEOUT],
        "Click twice.",
        Handler::Locator(dblclick),
    ),
    Member::on_element(
        "fill",
        &[
            Param::required("value", Kind::Typed, "The new text, or a secret()"),
            FORCE,
            NO_WAIT_AFTER,
            TIMEOUT,
        ],
        "As the helper fill. It takes a secret() too.",
        Handler::Locator(fill),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "clear",
        &[FORCE, NO_WAIT_AFTER, TIMEOUT],
        "Empty the field.",
        Handler::Locator(clear),
    ),
    Member::on_element(
        "type",
        &[TEXT, DELAY, NO_WAIT_AFTER, TIMEOUT],
        "Type key by key, after what the field holds.",
        Handler::Locator(type_text),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "press_sequentially",
        &[TEXT, DELAY, NO_WAIT_AFTER, TIMEOUT],
        "The same as type.",
        Handler::Locator(type_text),
    ),
    Member::on_element(
        "press",
        &[KEY, NO_WAIT_AFTER, TIMEOUT],
        "Focus it, and press a key or a chord.",
        Handler::Locator(press),
    ),
    Member::on_element(
        "check",
        &[FORCE, NO_WAIT_AFTER, TIMEOUT],
        "Check a box, switch or radio button.",
        Handler::Locator(|request, this, args| set_checked(request, this, args, true)),
    ),
    Member::on_element(
        "uncheck",
        &[FORCE, NO_WAIT_AFTER, TIMEOUT],
        "Uncheck it.",
        Handler::Locator(|request, this, args| set_checked(request, this, args, false)),
    ),
    Member::on_element(
        "set_checked",
        &[
            Param::required("checked", Kind::Bool, "Whether it should be checked"),
            FORCE,
            NO_WAIT_AFTER,
            TIMEOUT,
        ],
        "Check or uncheck it.",
        Handler::Locator(|request, this, args| {
            set_checked(request, this, args, args.get("checked")?)
        }),
    ),
    Member::on_element(
        "select_option",
        &[
            Param::optional("value", Kind::Texts, "The options' values or labels"),
            Param::optional("label", Kind::Texts, "The options' labels").keyword_only(),
            Param::optional("index", Kind::Any, "The options' places, from 0").keyword_only(),
            FORCE,
            NO_WAIT_AFTER,
            TIMEOUT,
        ],
        "Choose one option or a list of them. Returns their values.",
        Handler::Locator(select_option),
    ),
    Member::on_element(
        "hover",
        &[FORCE, NO_WAIT_AFTER, TIMEOUT],
        "Move the pointer onto it.",
        Handler::Locator(hover),
    ),
    Member::on_element("focus", &[TIMEOUT], "Give it the focus.", Handler::Locator(focus)),
    Member::method(
        &[ObjectKind::Locator],
        "blur",
        &[TIMEOUT],
        "Take the focus from it.",
        Handler::Locator(blur),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "drag_to",
        &[
            Param::required("target", Kind::Selector, "Where to drop it"),
            FORCE,
            NO_WAIT_AFTER,
            TIMEOUT,
        ],
        "Drag it onto another locator.",
        Handler::Locator(drag_to),
    ),
    Member::method(
        DOCUMENTS,
        "drag_and_drop",
        &[
            Param::required("source", Kind::Selector, "The element to drag"),
            Param::required("target", Kind::Selector, "Where to drop it"),
            TIMEOUT,
        ],
        "Drag one selector's element onto another's.",
        Handler::Locator(drag_and_drop),
    ),
    Member::on_element(
        "set_input_files",
        &[FILES, NO_WAIT_AFTER, TIMEOUT],
        "As the helper upload. An empty list clears it. A file's type follows from its name.",
        Handler::Locator(set_input_files),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "scroll_into_view_if_needed",
        &[TIMEOUT],
        "Bring it into view.",
        Handler::Locator(scroll_into_view),
    ),
];

fn click(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    click_times(request, this, args, params::times(args, "click_count", 3)?)
}

fn dblclick(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    click_times(request, this, args, 2)
}

fn click_times(
    request: &mut Request,
    this: &Locator,
    args: &Arguments,
    count: u32,
) -> Outcome<Value> {
    let delay: Duration = args.get("delay")?;
    if delay > LONGEST_CLICK {
        bail!(
            Usage,
            "For a long press use hover(), page.mouse.down(), wait(seconds=…) and \
             page.mouse.up()."
        );
    }
    let modifiers: Option<Vec<String>> = args.get("modifiers")?;
    let options = ClickOptions {
        button: values::button(args)?,
        count,
        modifiers: modifiers.unwrap_or_else(|| held_modifiers(request, &this.tab)),
        position: args.get::<Option<&Value>>("position")?.map(values::point).transpose()?,
        force: args.get("force")?,
        by_hand: !delay.is_zero(),
    };
    act(request, &this.tab, args, &Action::Click { target: this.target.clone(), options })
}

fn fill(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let typed = TypedText::read(request, args.get("value")?)?;
    act(request, &this.tab, args, &Action::Fill { target: this.target.clone(), text: typed.text() })
}

fn clear(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let action = Action::Fill { target: this.target.clone(), text: Text::Plain("") };
    act(request, &this.tab, args, &action)
}

fn type_text(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let typed = TypedText::read(request, args.get("text")?)?;
    let pace = Pace::Fixed(args.get("delay")?);
    let action = Action::Type { target: Some(this.target.clone()), text: typed.text(), pace };
    act(request, &this.tab, args, &action)
}

fn press(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let keys = chord(request, &this.tab, args.get("key")?);
    act(request, &this.tab, args, &Action::Press { target: Some(this.target.clone()), keys })
}

fn set_checked(
    request: &mut Request,
    this: &Locator,
    args: &Arguments,
    checked: bool,
) -> Outcome<Value> {
    let target = this.target.clone();
    let action = Action::SetChecked { target, checked, notice_if_unchanged: false };
    act(request, &this.tab, args, &action)
}

fn select_option(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let action = Action::Select {
        target: this.target.clone(),
        choices: choices(args)?,
        if_missing: IfMissing::Fail,
    };
    let performed = perform(request, &this.tab, args, &action)?;
    changes_or(request, args, performed.selected)
}

fn choices(args: &Arguments) -> Result<Vec<Choice>> {
    if !args.given("value") && !args.given("label") && !args.given("index") {
        bail!(Usage, "select_option() needs a value, label= or index=.");
    }
    let mut choices = Vec::new();
    for text in args.get::<Vec<String>>("value")? {
        choices.push(Choice::Either { text });
    }
    for text in args.get::<Vec<String>>("label")? {
        choices.push(Choice::Label { text });
    }
    for index in args.get::<Vec<Value>>("index")? {
        let Some(Ok(index)) = index.as_int().map(usize::try_from) else {
            return Err(args.misfit("index", Kind::Count.describe()));
        };
        choices.push(Choice::Index { index });
    }
    Ok(choices)
}

fn hover(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    act(request, &this.tab, args, &Action::Hover { target: this.target.clone() })
}

fn focus(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    act(request, &this.tab, args, &Action::Focus { target: this.target.clone() })
}

fn blur(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    act(request, &this.tab, args, &Action::Blur { target: this.target.clone() })
}

fn drag_to(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let action = Action::Drag { source: this.target.clone(), destination: args.target("target")? };
    act(request, &this.tab, args, &action)
}

fn drag_and_drop(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let source = this.within(args, "source")?.target;
    let destination = this.within(args, "target")?.target;
    act(request, &this.tab, args, &Action::Drag { source, destination })
}

fn set_input_files(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let paths = params::files(request, args)?;
    if paths.is_empty() {
        return super::scripted::clear_files(request, this, args);
    }
    act(request, &this.tab, args, &Action::Upload { target: this.target.clone(), paths })
}

fn scroll_into_view(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    act(request, &this.tab, args, &Action::ScrollIntoView { target: this.target.clone() })
}
