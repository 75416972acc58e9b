//! The mouse and the keyboard by themselves: input at a place or to the focus, with no target to
//! check.

use super::fault::Attempt;
use super::keys::{self, KeyPress};
use super::locate::Pick;
use super::permit::{Means, Stroke};
use super::pointer::{AimOrder, Mouse, mouse_event};
use super::world::NO_ARGS;
use super::{Button, Page, Point, Target, Text};
use crate::base::Result;
use crate::cdp::input::{DispatchMouseEvent, SetInterceptDrags};
use crate::refuse;
use crate::snapshot::{Key, NodeId};
use crate::store::Action;
use serde::Deserialize;

/// What a script is holding down.
#[derive(Debug, Clone, Default)]
pub struct Holding {
    pub button: Option<Button>,
    pub modifiers: Vec<String>,
    /// What the button went down on.
    pressed: Option<Key>,
}

#[derive(Debug, Clone, Copy)]
pub enum Gesture {
    Move { to: Point, steps: u32 },
    Down(Button),
    Up(Button),
    Click { at: Point, button: Button, count: u32 },
    Wheel(Point),
}

#[derive(Deserialize)]
struct Hit {
    id: NodeId,
    inner: Point,
}

impl Page<'_> {
    pub fn gesture(&mut self, gesture: Gesture, holding: &mut Holding) -> Result<()> {
        let modifiers = keys::modifiers(&holding.modifiers)?;
        let (action, at) = match gesture {
            Gesture::Move { to, .. } => (Action::Hover, to),
            Gesture::Click { at, .. } => (Action::Click, at),
            Gesture::Down(_) | Gesture::Up(_) => (Action::Click, self.tabs.pointer),
            Gesture::Wheel(_) => (Action::Scroll, self.tabs.pointer),
        };
        let under = self.reading(|page, top| {
            let key = page.control_at(Key::new(top, 0), at)?;
            if key == Key::new(top, 0)
                && matches!(gesture, Gesture::Click { .. } | Gesture::Down(_))
            {
                refuse!(
                    "({}, {}) is outside the view. Scroll there first, or click an \
                     element.",
                    at.x,
                    at.y
                );
            }
            match gesture {
                // The click was allowed when the button went down.
                Gesture::Up(_) if holding.pressed == Some(key) => {
                    page.permit(Action::Hover, key, Means::Direct)
                }
                _ if action == Action::Click => page.permit(action, key, Means::Pointer(at)),
                _ => page.permit(action, key, Means::Direct),
            }?;
            Ok(key)
        })?;
        if action == Action::Click {
            holding.pressed = matches!(gesture, Gesture::Down(_)).then_some(under);
        }
        let moving = Mouse { held: holding.button, modifiers, clicks: 0 };
        let pressing = |button, clicks| Mouse { held: Some(button), modifiers, clicks };
        holding.button = match gesture {
            Gesture::Down(button) => Some(button),
            Gesture::Up(_) | Gesture::Click { .. } => None,
            _ => holding.button,
        };
        self.act(Some(under), |page| {
            let session = page.input_session()?;
            match gesture {
                Gesture::Move { to, steps } => {
                    let from = page.tabs.pointer;
                    (1..=steps).try_for_each(|step| {
                        page.drag_over(from.towards(to, f64::from(step) / f64::from(steps)), moving)
                    })
                }
                Gesture::Down(button) => {
                    page.tabs.dragged = None;
                    page.call(&session, &SetInterceptDrags { enabled: true })?;
                    page.mouse("mousePressed", at, pressing(button, 1))
                }
                Gesture::Up(button) => {
                    page.tabs.link.notify(Some(&session), &SetInterceptDrags { enabled: false });
                    match page.tabs.dragged.take() {
                        Some(data) => page
                            .drag_event("dragOver", at, &data)
                            .and_then(|()| page.drag_event("drop", at, &data)),
                        None => page.mouse("mouseReleased", at, pressing(button, 1)),
                    }
                }
                Gesture::Click { button, count, .. } => {
                    page.mouse("mouseMoved", at, moving)?;
                    (1..=count).try_for_each(|clicks| {
                        if clicks > 1 && page.guard.has_input_rules() {
                            page.spend_clearance();
                            page.until_cleared(|page| {
                                page.permit(action, under, Means::Pointer(at))
                            })?;
                        }
                        let pressed = page.mouse("mousePressed", at, pressing(button, clicks));
                        pressed.and(page.mouse("mouseReleased", at, pressing(button, clicks)))
                    })
                }
                Gesture::Wheel(Point { x, y }) => {
                    let turn = DispatchMouseEvent {
                        delta_x: x,
                        delta_y: y,
                        ..mouse_event("mouseWheel", at, moving)
                    };
                    page.call(&session, &turn)?;
                    // The compositor scrolls first, and tells the page a frame later.
                    (0..2).try_for_each(|_| page.js::<()>(under.document, "nextFrame", NO_ARGS))
                }
            }
        })
        .map(drop)
    }

    /// Through frames. Where there is nothing, it is the document.
    pub(super) fn control_at(&mut self, document: Key, point: Point) -> Attempt<Key> {
        let Some(hit) = self.js::<Option<Hit>>(document.document, "controlAt", [point])? else {
            return Ok(document);
        };
        let key = Key::new(document.document, hit.id);
        self.document_inside(key)?
            .map_or(Ok(key), |inner| self.control_at(Key::new(inner, 0), hit.inner))
    }

    /// Brings the target into view, and gives a point on it, whatever covers it.
    pub fn reveal(&mut self, target: &Target) -> Result<Point> {
        let (key, point) = self.with_target(target, Pick::Only, |page, key| {
            page.js::<Vec<Point>>(key.document, "locate", (key.node, false))?;
            let mut anywhere = AimOrder::default();
            anywhere.force = true;
            let aim = page.act(Some(key), |page| Ok(page.aim(key, anywhere)))?;
            Ok((key, aim.transpose()?.map(|aim| aim.point)))
        })?;
        let Some(point) = point else {
            refuse!("the page left while {} was scrolled to.", self.name_of(key)?)
        };
        Ok(point)
    }

    /// Puts one key down, or lets it up.
    pub fn set_key(&mut self, name: &str, down: bool, holding: &mut Holding) -> Result<()> {
        let key = KeyPress::named(name)?;
        let stroke = if down {
            Stroke::pressing(&key, keys::modifiers(&holding.modifiers)?)
        } else {
            Stroke::default()
        };
        let focused = self.take_focus(None, "keep", &[stroke])?;
        holding.modifiers.retain(|held| *held != key.key);
        holding.modifiers.extend((down && key.bit != 0).then(|| key.key.clone()));
        let modifiers = keys::modifiers(&holding.modifiers)?;
        self.act(focused, |page| page.key_event(down, &key.under(modifiers), modifiers)).map(drop)
    }

    /// Inserts text whole where the focus is.
    pub fn insert(&mut self, text: Text) -> Result<()> {
        let Text::Plain(plain) = text else { return self.type_text(text, None, Default::default) };
        let Some(field) = self.take_focus(None, "keep", &[Stroke::inserting(text)])? else {
            refuse!("nothing has the focus. Use fill() on the field.");
        };
        self.act(Some(field), |page| page.insert_text(plain)).map(drop)
    }

    pub fn set_focus(&mut self, target: &Target, on: bool) -> Result<()> {
        let key = self.prepare(target, |page, key| {
            page.js::<()>(key.document, "checkKeys", (key.node, false))?;
            page.permit(Action::Focus, key, Means::Direct).map(|_| key)
        })?;
        if on {
            self.act(Some(key), |page| page.js::<()>(key.document, "focusOn", (key.node, "keep")))?;
        } else if self.focused_element()? == Some(key) {
            self.act(Some(key), |page| page.js::<()>(key.document, "blurFocused", NO_ARGS))?;
        }
        Ok(())
    }
}
