//! The helpers that send input. Each builds an [`Action`], and answers with what changed.

use super::{Group, Helper};
use crate::bail;
use crate::base::Result;
use crate::page::{
    Action, Choice, ClickOptions, FieldValue, IfMissing, Pace, Point, Scroll, Submit, Target,
};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::values::TypedText;
use crate::session::bindings::{Kind, Param, values};
use crate::session::request::Request;
use crate::snapshot::Ref;

const TARGET: Param =
    Param::required("t", Kind::Target, "The element: a ref such as e12, or a selector");
const TEXT: Param = Param::required("text", Kind::Typed, "The text to type, or a secret()");

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "click",
        group: Group::Act,
        doc: "Click once the target is visible, enabled, still and on top. Returns what changed.",
        params: &[
            TARGET,
            Param::text("button", "left", "The mouse button: left, right or middle"),
            Param::count("count", 1, "How many clicks; 2 is a double click"),
            Param::optional("modifiers", Kind::Texts, "Keys to hold meanwhile, such as Shift"),
            Param::optional("position", Kind::Any, "Where to click, as [x, y] from its top left"),
            Param::flag("force", false, "Click even if the target is covered, disabled or moving"),
        ],
        example: "click('e12')",
        command: Some("e12"),
        run: click,
    },
    Helper {
        name: "fill",
        group: Group::Act,
        doc: "Replace the text of a field or editor, and check that it was kept. The focus stays \
             in it.",
        params: &[TARGET, Param::required("value", Kind::Typed, "The new text, or a secret()")],
        example: "fill('e3', 'hello')",
        command: Some("e3 hello"),
        run: fill,
    },
    Helper {
        name: "fill_form",
        group: Group::Act,
        doc: "Set several controls, each by its kind. submit is a target to click, or True for \
             Enter.",
        params: &[
            Param::required("fields", Kind::Map, "The value for each ref or selector"),
            Param::optional(
                "submit",
                Kind::Any,
                "The button to click afterwards, or true for Enter",
            ),
        ],
        example: "fill_form({'e3': 'Ann', 'e4': True, 'e5': ['a', 'b']}, submit='e9')",
        command: Some(r#"'{"e3": "Ann", "e4": true}' --submit e9"#),
        run: fill_form,
    },
    Helper {
        name: "type_text",
        group: Group::Act,
        doc: "Type key by key at the end of the target, or where the focus is. A line break is \
             Enter.",
        params: &[
            TEXT,
            Param::optional("t", Kind::Target, "The field; by default the one with the focus"),
        ],
        example: "type_text('4111', 'e3')",
        command: Some("4111 e3"),
        run: type_text,
    },
    Helper {
        name: "press",
        group: Group::Act,
        doc: "Press a key or a chord, such as Enter or ControlOrMeta+a.",
        params: &[
            Param::required(
                "key",
                Kind::Text,
                "A key such as Enter, or a chord such as ControlOrMeta+a, which is Meta on a Mac",
            ),
            Param::optional("target", Kind::Target, "The element to focus first"),
        ],
        example: "press('Enter')",
        command: Some("Enter"),
        run: press,
    },
    Helper {
        name: "select",
        group: Group::Act,
        doc: "Choose options of a list, combobox or menu by label or value, or a path through a \
              tree. label= and by_value settle an ambiguity.",
        params: &[
            TARGET,
            Param::rest("value", Kind::Texts, "The labels or values of the options to choose"),
            Param::optional("label", Kind::Texts, "Choose the option with this label"),
            Param::flag("by_value", false, "Match the options' values only, not their labels"),
            Param::flag("create", false, "Add a value that is no option, where the list can"),
        ],
        example: "select('e5', 'Korea')",
        command: Some("e5 Korea"),
        run: select,
    },
    Helper {
        name: "set_checked",
        group: Group::Act,
        doc: "Check or uncheck a box, switch or radio button, and check that it took.",
        params: &[TARGET, Param::flag("on", true, "True to check it, false to uncheck it")],
        example: "set_checked('e4', True)",
        command: Some("e4 true"),
        run: set_checked,
    },
    Helper {
        name: "hover",
        group: Group::Act,
        doc: "Move the pointer onto the target.",
        params: &[TARGET],
        example: "hover('e7')",
        command: Some("e7"),
        run: hover,
    },
    Helper {
        name: "drag",
        group: Group::Act,
        doc: "Drag a onto b.",
        params: &[
            Param::required("a", Kind::Target, "The element to drag"),
            Param::required("b", Kind::Target, "The element to drop it on"),
        ],
        example: "drag('e3', 'e8')",
        command: Some("e3 e8"),
        run: drag,
    },
    Helper {
        name: "scroll",
        group: Group::Act,
        doc: "Scroll the page or t's box: by pixels or 'up', 'down', 'left', 'right'; to 'top', \
             'bottom' or a pixel. t alone is brought into view.",
        params: &[
            Param::optional(
                "t",
                Kind::Target,
                "The box to scroll, or the element to bring into view",
            ),
            Param::optional("by", Kind::Any, "Pixels, [x, y], or a screen up, down, left or right"),
            Param::optional("to", Kind::Any, "top, bottom, or a pixel from the top")
                .own_words(&["top", "bottom"]),
        ],
        example: "scroll(to='bottom')",
        command: Some("--to bottom"),
        run: scroll,
    },
    Helper {
        name: "upload",
        group: Group::Act,
        doc: "Give files to a file input, a button that opens a chooser, or a drop zone.",
        params: &[TARGET, Param::rest("paths", Kind::Texts, "The files to give")],
        example: "upload('e6', 'photo.png')",
        command: Some("e6 photo.png"),
        run: upload,
    },
    Helper {
        name: "dialog",
        group: Group::Act,
        doc: "Answer the open confirm or prompt.",
        params: &[
            Param::required("accept", Kind::Bool, "True for OK, false for Cancel"),
            Param::optional("text", Kind::Text, "The answer to a prompt"),
        ],
        example: "dialog(True)",
        command: Some("true"),
        run: dialog,
    },
    Helper {
        name: "dismiss",
        group: Group::Act,
        doc: "Close the banner or modal in front, choosing reject over accept.",
        params: &[],
        example: "dismiss()",
        command: Some(""),
        run: dismiss,
    },
    Helper {
        name: "human_click",
        group: Group::Act,
        doc: "Click after moving the pointer along a path.",
        params: &[TARGET],
        example: "human_click('e12')",
        command: Some("e12"),
        run: human_click,
    },
    Helper {
        name: "human_type",
        group: Group::Act,
        doc: "Type where the focus is, with uneven pauses between the keys.",
        params: &[TEXT],
        example: "human_type('hello')",
        command: Some("hello"),
        run: human_type,
    },
];

fn perform(request: &mut Request, args: &Arguments, action: &Action) -> Result<Value> {
    request.browse(|page| {
        page.perform(action)?;
        super::changes_if_needed(page, args, |page| page.changes_after(action))
    })
}

fn click(request: &mut Request, args: &Arguments) -> Result<Value> {
    let target = args.target("t")?;
    let options = ClickOptions {
        button: values::button(args)?,
        count: u32::try_from(args.get::<usize>("count")?).unwrap_or(u32::MAX),
        modifiers: args.get("modifiers")?,
        position: args.get::<Option<&Value>>("position")?.map(values::point).transpose()?,
        force: args.get("force")?,
        by_hand: false,
    };
    perform(request, args, &Action::Click { target, options })
}

fn fill(request: &mut Request, args: &Arguments) -> Result<Value> {
    let typed = TypedText::read(request, args.get("value")?)?;
    perform(request, args, &Action::Fill { target: args.target("t")?, text: typed.text() })
}

fn fill_form(request: &mut Request, args: &Arguments) -> Result<Value> {
    let entries = args.get::<&Value>("fields")?.entries().unwrap_or_default();
    // The action borrows the secrets, so they are all fetched first.
    let mut secrets = Vec::new();
    for (_, value) in &entries {
        let is_secret = values::secret_name(value).is_some();
        secrets.push(is_secret.then(|| TypedText::read(request, value)).transpose()?);
    }
    let mut fields = Vec::new();
    for ((key, value), secret) in entries.iter().zip(&secrets) {
        if !matches!(key, Value::Str(_) | Value::Object(_)) {
            let key = values::describe(key);
            bail!(Usage, "fill_form(): each key is a ref or a selector, not {key}.");
        }
        let target = values::target(key)?;
        let value = match secret {
            Some(secret) => FieldValue::Secret(secret.text()),
            None => field_value(&target, value)?,
        };
        fields.push((target, value));
    }
    let submit = match args.get::<&Value>("submit")? {
        Value::None | Value::Bool(false) => None,
        Value::Bool(true) => Some(Submit::Enter),
        Value::Str(_) | Value::Object(_) => Some(Submit::Button(args.target("submit")?)),
        other => bail!(
            Usage,
            "fill_form(): submit is a target or True, not {}.",
            values::describe(other)
        ),
    };
    perform(request, args, &Action::FillForm { fields, submit })
}

fn field_value(target: &Target, value: &Value) -> Result<FieldValue<'static>> {
    if let Value::Bool(checked) = value {
        return Ok(FieldValue::Checked(*checked));
    }
    let Ok(texts) = Kind::Texts.admit(value.clone()) else {
        bail!(
            Usage,
            "fill_form() set no field, because of {target}. Its value is text, a number, True, \
             False or a list of texts, not {}.",
            values::describe(value)
        )
    };
    Ok(FieldValue::Texts(values::one_or_many(&texts).iter().map(Value::to_string).collect()))
}

fn type_text(request: &mut Request, args: &Arguments) -> Result<Value> {
    let typed = TypedText::read(request, args.get("text")?)?;
    let target = args.optional_target("t")?;
    perform(request, args, &Action::Type { target, text: typed.text(), pace: Pace::FASTEST })
}

fn press(request: &mut Request, args: &Arguments) -> Result<Value> {
    let key: &str = args.get("key")?;
    let action = match args.get::<&Value>("target")?.as_str() {
        // Every other action takes its target first, so press('e3', 'Enter') is read as meant.
        Some(keys) if Ref::parse(key).is_some() => {
            Action::Press { target: Some(Target::parse(key)?), keys: keys.into() }
        }
        _ => Action::Press { target: args.optional_target("target")?, keys: key.into() },
    };
    perform(request, args, &action)
}

fn select(request: &mut Request, args: &Arguments) -> Result<Value> {
    if !args.given("value") && !args.given("label") {
        bail!(Usage, "select() needs the option to choose, as in select('e5', 'Korea').");
    }
    let by_value = args.get("by_value")?;
    let mut choices = Vec::new();
    for text in args.get::<Vec<String>>("value")? {
        choices.push(if by_value { Choice::Value { text } } else { Choice::Either { text } });
    }
    for text in args.get::<Vec<String>>("label")? {
        choices.push(Choice::Label { text });
    }
    let if_missing = if args.get("create")? { IfMissing::Create } else { IfMissing::Fail };
    perform(request, args, &Action::Select { target: args.target("t")?, choices, if_missing })
}

fn set_checked(request: &mut Request, args: &Arguments) -> Result<Value> {
    let target = args.target("t")?;
    let checked = args.get("on")?;
    perform(request, args, &Action::SetChecked { target, checked, notice_if_unchanged: true })
}

fn hover(request: &mut Request, args: &Arguments) -> Result<Value> {
    perform(request, args, &Action::Hover { target: args.target("t")? })
}

fn drag(request: &mut Request, args: &Arguments) -> Result<Value> {
    perform(
        request,
        args,
        &Action::Drag { source: args.target("a")?, destination: args.target("b")? },
    )
}

fn scroll(request: &mut Request, args: &Arguments) -> Result<Value> {
    let target = args.optional_target("t")?;
    let distance = match (args.get("by")?, args.get("to")?) {
        (None, None) => return perform(request, args, &Action::Scroll { target, distance: None }),
        (Some(by), None) => scroll_by(by),
        (None, Some(to)) => scroll_to(to),
        (Some(_), Some(_)) => None,
    };
    if distance.is_none() {
        bail!(
            Usage,
            "scroll() takes by= (pixels, (x, y), 'up', 'down', 'left' or 'right') or to= ('top', \
             'bottom' or a pixel)."
        );
    }
    perform(request, args, &Action::Scroll { target, distance })
}

fn scroll_by(by: &Value) -> Option<Scroll> {
    Some(match by.as_str() {
        Some("down") => Scroll::Screens { x: 0.0, y: 1.0 },
        Some("up") => Scroll::Screens { x: 0.0, y: -1.0 },
        Some("right") => Scroll::Screens { x: 1.0, y: 0.0 },
        Some("left") => Scroll::Screens { x: -1.0, y: 0.0 },
        _ if let Some(y) = values::number(by) => Scroll::Pixels { x: 0.0, y },
        _ => {
            let Point { x, y } = values::point(by).ok()?;
            Scroll::Pixels { x, y }
        }
    })
}

fn scroll_to(place: &Value) -> Option<Scroll> {
    let to = match place.as_str() {
        Some("top") => 0.0,
        Some("bottom") => f64::MAX,
        _ => values::number(place)?,
    };
    Some(Scroll::Place { to })
}

fn upload(request: &mut Request, args: &Arguments) -> Result<Value> {
    let mut paths = Vec::new();
    for path in args.get::<Vec<String>>("paths")? {
        paths.push(request.page().file("upload", &path)?);
    }
    perform(request, args, &Action::Upload { target: args.target("t")?, paths })
}

fn dialog(request: &mut Request, args: &Arguments) -> Result<Value> {
    let text = args.get::<Option<&str>>("text")?.map(String::from);
    perform(request, args, &Action::AnswerDialog { accept: args.get("accept")?, text })
}

fn dismiss(request: &mut Request, args: &Arguments) -> Result<Value> {
    perform(request, args, &Action::Dismiss)
}

fn human_click(request: &mut Request, args: &Arguments) -> Result<Value> {
    let options = ClickOptions { by_hand: true, ..ClickOptions::default() };
    perform(request, args, &Action::Click { target: args.target("t")?, options })
}

fn human_type(request: &mut Request, args: &Arguments) -> Result<Value> {
    let typed = TypedText::read(request, args.get("text")?)?;
    perform(request, args, &Action::Type { target: None, text: typed.text(), pace: Pace::Human })
}
