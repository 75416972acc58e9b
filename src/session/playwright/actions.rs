//! The members that send input: a locator's actions, the keyboard and the mouse.

use super::Locator;
use super::given::Given;
use crate::api::Arg;
use crate::bail;
use crate::base::{Result, Secret};
use crate::cdp::TargetId;
use crate::page::{Button, Choice, Click, Gesture, Holding, Page, Point, Text};
use crate::script::{Access, Host, Outcome, Value};
use crate::session::{browse, host, job::Job};
use std::path::PathBuf;
use std::time::Duration;

/// A longer `delay` is a long press, which a click would not be.
const LONGEST_CLICK: Duration = Duration::from_millis(300);

enum Typed {
    Plain(String),
    Secret(String, Secret),
}

impl Typed {
    fn text(&self) -> Text<'_> {
        match self {
            Self::Plain(text) => Text::Plain(text),
            Self::Secret(name, value) => Text::Secret { name, value },
        }
    }
}

impl Job<'_> {
    pub(super) fn perform(
        &mut self,
        tab: &TargetId,
        given: &Given,
        act: &mut dyn FnMut(&mut Page) -> Result<()>,
    ) -> Result<()> {
        self.progress(given.name());
        self.page().turn_to(tab)?;
        self.prepare_to_browse(None)?;
        self.on_element(tab, given, act)
    }

    /// As `perform`, for input that depends on what is held down, or changes that.
    fn perform_holding(
        &mut self,
        tab: &TargetId,
        given: &Given,
        act: &dyn Fn(&mut Page, &mut Holding) -> Result<()>,
    ) -> Result<()> {
        let mut holding = self.desk.objects.holding.clone();
        let done = self.perform(tab, given, &mut |page| act(page, &mut holding));
        self.desk.objects.holding = holding;
        done
    }

    /// What a script leaves held would otherwise change later clicks and keys unseen.
    pub(in crate::session) fn report_holding(&mut self) {
        let Holding { button, modifiers, .. } = self.desk.objects.holding.clone();
        if button.is_some() {
            self.notice("A mouse button is still held. page.mouse.up() lets it go.");
        }
        for key in modifiers {
            self.notice(format!("{key} is still held. page.keyboard.up('{key}') lets it go."));
        }
    }

    pub(super) fn locator_action(
        &mut self,
        Locator { tab, target }: &Locator,
        given: &Given,
    ) -> Outcome<Value> {
        match given.name() {
            "click" | "dblclick" => self.perform_holding(tab, given, &|page, held| {
                page.click(target, &click(given, held)?).map(|()| held.button = None)
            })?,
            "fill" => {
                let typed = self.typed(given, "value")?;
                self.perform(tab, given, &mut |page| page.fill(target, typed.text()))?;
            }
            "clear" => self.perform(tab, given, &mut |page| page.fill(target, Text::Plain("")))?,
            "type" | "press_sequentially" => {
                let (typed, pause) =
                    (self.typed(given, "text")?, given.milliseconds("delay")?.unwrap_or_default());
                self.perform(tab, given, &mut |page| {
                    page.type_text(typed.text(), Some(target), || pause)
                })?;
            }
            "press" => self.perform_holding(tab, given, &|page, held| {
                page.press(&chord(given, held)?, Some(target))
            })?,
            "check" | "uncheck" | "set_checked" => {
                let on = given.name() == "check" || given.flag("checked")?;
                self.perform(tab, given, &mut |page| page.set_checked(target, on))?;
            }
            "select_option" => {
                let mut chosen = Vec::new();
                self.perform(tab, given, &mut |page| {
                    page.select(target, &choices(given)?).map(|values| chosen = values)
                })?;
                return self.acted(given, chosen);
            }
            // With a button held this is part of a drag, and the dragged thing may cover the
            // target.
            "hover" => self.perform_holding(tab, given, &|page, held| match held.button {
                Some(_) => page
                    .reveal(target)
                    .and_then(|to| page.gesture(Gesture::Move { to, steps: 5 }, held)),
                None => page.hover(target),
            })?,
            "focus" | "blur" => self
                .perform(tab, given, &mut |page| page.set_focus(target, given.name() == "focus"))?,
            "drag_to" => {
                self.perform(tab, given, &mut |page| page.drag(target, &given.target("target")?))?
            }
            "set_input_files" => {
                let paths = self.files(given)?;
                self.perform(tab, given, &mut |page| page.upload(target, &paths))?;
            }
            "scroll_into_view_if_needed" => {
                self.perform(tab, given, &mut |page| page.reveal(target).map(drop))?
            }
            _ => return given.unbound(),
        }
        self.acted(given, ())
    }

    pub(super) fn keyboard_member(&mut self, tab: &TargetId, given: &Given) -> Outcome<Value> {
        let typed = self.typed(given, "text")?;
        let pause = given.milliseconds("delay")?.unwrap_or_default();
        self.perform_holding(tab, given, &|page, held| match given.name() {
            "press" => page.press(&chord(given, held)?, None),
            "type" => page.type_text(typed.text(), None, || pause),
            "insert_text" => page.insert(typed.text()),
            "down" | "up" => page.set_key(given.text("key")?, given.name() == "down", held),
            _ => given.unbound(),
        })?;
        self.acted(given, ())
    }

    pub(super) fn mouse_member(&mut self, tab: &TargetId, given: &Given) -> Outcome<Value> {
        let (at, button) = (given.point("x", "y")?, button(given)?);
        let gesture = match given.name() {
            "click" | "dblclick" => Gesture::Click { at, button, count: clicks(given)? },
            "move" => Gesture::Move { to: at, steps: given.times("steps", 1000)? },
            "down" => Gesture::Down(button),
            "up" => Gesture::Up(button),
            "wheel" => Gesture::Wheel(given.point("delta_x", "delta_y")?),
            _ => return given.unbound(),
        };
        self.perform_holding(tab, given, &|page, held| page.gesture(gesture, held))?;
        self.acted(given, ())
    }

    fn typed(&mut self, given: &Given, param: &str) -> Result<Typed> {
        let value = given.value(param);
        match value {
            Value::None => Ok(Typed::Plain(String::new())),
            Value::Str(_) | Value::Int(_) | Value::Float(_) => Ok(Typed::Plain(value.to_string())),
            _ if let Ok(Arg::Secret(name)) = host::to_arg(&value, 0) => {
                Ok(Typed::Secret(name.clone(), self.secret(&name)?.value))
            }
            _ => Err(given.misfit(param, "text or a secret()")),
        }
    }

    pub(super) fn files(&mut self, given: &Given) -> Result<Vec<PathBuf>> {
        given.texts("files")?.iter().map(|path| Host::open(self, path, Access::Read)).collect()
    }
}

fn button(given: &Given) -> Result<Button> {
    let named = |value: &Value| browse::button_named(value.as_str()?);
    Ok(given.read("button", "'left', 'right' or 'middle'", named)?.unwrap_or_default())
}

fn clicks(given: &Given) -> Result<u32> {
    if given.name() == "dblclick" { Ok(2) } else { given.times("click_count", 3) }
}

fn click(given: &Given, held: &Holding) -> Result<Click> {
    let delay = given.milliseconds("delay")?.unwrap_or_default();
    if delay > LONGEST_CLICK {
        bail!(
            Usage,
            "For a long press use hover(), page.mouse.down(), wait(seconds=…) and page.mouse.up()."
        );
    }
    Ok(Click {
        button: button(given)?,
        count: clicks(given)?,
        modifiers: if given.get("modifiers").is_some() {
            given.texts("modifiers")?
        } else {
            held.modifiers.clone()
        },
        position: given.pair("position", ["x", "y"])?.map(|(x, y)| Point { x, y }),
        force: given.flag("force")?,
        by_hand: !delay.is_zero(),
    })
}

fn chord(given: &Given, held: &Holding) -> Result<String> {
    Ok(held
        .modifiers
        .iter()
        .map(String::as_str)
        .chain([given.text("key")?])
        .collect::<Vec<_>>()
        .join("+"))
}

fn choices(given: &Given) -> Result<Vec<Choice>> {
    if ["value", "label", "index"].iter().all(|param| given.get(param).is_none()) {
        bail!(Usage, "select_option() needs a value, label= or index=.");
    }
    let mut choices: Vec<Choice> =
        given.texts("value")?.into_iter().map(|text| Choice::Either { text }).collect();
    choices.extend(given.texts("label")?.into_iter().map(|text| Choice::Label { text }));
    for index in given.each("index") {
        let index = index.as_int().and_then(|index| usize::try_from(index).ok());
        choices.push(Choice::Index {
            index: index.ok_or_else(|| given.misfit("index", "a whole number, 0 or more"))?,
        });
    }
    Ok(choices)
}
