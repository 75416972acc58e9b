//! Mouse and drag events.

use crate::cdp::dom;
use crate::cdp::input::{DispatchDragEvent, DispatchMouseEvent, DragData};
use crate::cdp::page::GetLayoutMetrics;
use crate::page::fault::{Attempt, Fault, optional};
use crate::page::{Page, input};
use serde::{Deserialize, Serialize};

/// In CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub(in crate::page) fn towards(self, end: Self, share: f64) -> Self {
        Self { x: self.x + (end.x - self.x) * share, y: self.y + (end.y - self.y) * share }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

impl Button {
    /// The protocol's name for it, and its bit among the held buttons.
    fn wire(self) -> (&'static str, u8) {
        match self {
            Self::Left => ("left", 1),
            Self::Right => ("right", 2),
            Self::Middle => ("middle", 4),
        }
    }
}

/// The button, modifiers and click count that go with a mouse event.
#[derive(Debug, Clone, Copy, Default)]
pub struct MouseState {
    pub held: Option<Button>,
    pub modifiers: u8,
    pub clicks: u32,
}

pub fn send_mouse(
    page: &mut Page,
    kind: &'static str,
    point: Point,
    mouse: MouseState,
) -> Attempt<()> {
    let session = input::input_session(page)?;
    input::input_state(page)?.pointer = point;
    let point = on_screen(page, point)?;
    page.call(&session, &mouse_event(kind, point, mouse))?;
    Ok(())
}

/// Chrome holds a move back until its next frame, except while the Overlay domain is on. Drags and
/// paths rely on that pace, so the domain is on for this one move.
pub fn move_at_once(page: &mut Page, point: Point) -> Attempt<()> {
    let session = input::input_session(page)?;
    page.tabs.link.notify(Some(&session), &dom::Enable {});
    let moved = optional(page.call(&session, &dom::EnableOverlay {}))
        .map_err(Fault::from)
        .and_then(|_| send_mouse(page, "mouseMoved", point, MouseState::default()));
    page.tabs.link.notify(Some(&session), &dom::DisableOverlay {});
    page.tabs.link.notify(Some(&session), &dom::Disable {});
    moved
}

/// From the page's coordinates to those of input. A phone may show only a part of the viewport.
pub fn on_screen(page: &mut Page, point: Point) -> Attempt<Point> {
    if !page.tabs.emulation.mobile {
        return Ok(point);
    }
    let session = input::input_session(page)?;
    let shown = page.call(&session, &GetLayoutMetrics {})?.css_visual_viewport;
    Ok(Point { x: point.x - shown.offset_x, y: point.y - shown.offset_y })
}

/// Releases the button without waiting, for when the page cannot answer.
pub fn release_button(page: &mut Page, mouse: MouseState) {
    let Ok(tab) = input::input_tab(page) else { return };
    let session = tab.session.clone();
    let release =
        mouse_event("mouseReleased", tab.input.pointer(), MouseState { clicks: 0, ..mouse });
    page.tabs.link.notify(Some(&session), &release);
}

/// Moves the pointer, or the HTML5 drag once Chrome has handed one over.
pub fn drag_over(page: &mut Page, point: Point, held: MouseState) -> Attempt<()> {
    if !input::input_state(page)?.is_dragging() {
        send_mouse(page, "mouseMoved", point, MouseState { clicks: 0, ..held })?;
        page.tabs.drain();
    }
    let state = input::input_state(page)?;
    let Some(data) = state.drag.take() else { return Ok(()) };
    let kind = if state.drag_entered { "dragOver" } else { "dragEnter" };
    state.drag_entered = true;
    let moved = drag_event(page, kind, point, &data);
    input::input_state(page)?.drag = Some(data);
    moved
}

pub fn drag_event(
    page: &mut Page,
    kind: &'static str,
    point: Point,
    data: &DragData,
) -> Attempt<()> {
    let session = input::input_session(page)?;
    input::input_state(page)?.pointer = point;
    page.call(&session, &DispatchDragEvent { r#type: kind, x: point.x, y: point.y, data })?;
    Ok(())
}

pub fn mouse_event(kind: &'static str, point: Point, mouse: MouseState) -> DispatchMouseEvent {
    let (button, bit) = mouse.held.map_or(("none", 0), Button::wire);
    let buttons = if kind == "mouseReleased" { 0 } else { bit };
    let Point { x, y } = point;
    DispatchMouseEvent {
        r#type: kind,
        x,
        y,
        modifiers: mouse.modifiers,
        button,
        buttons,
        click_count: mouse.clicks,
        delta_x: 0.0,
        delta_y: 0.0,
    }
}
