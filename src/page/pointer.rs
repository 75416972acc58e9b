//! Clicks, hovers and drags: real mouse events, sent only at a point that has been checked.

use super::fault::{Attempt, Fault, optional};
use super::locate::Pick;
use super::permit::Means;
use super::world::NO_ARGS;
use super::{Page, Target, keys};
use crate::bail;
use crate::base::{Result, after};
use crate::cdp::input::{DispatchDragEvent, DispatchMouseEvent, DragData, SetInterceptDrags};
use crate::snapshot::Key;
use crate::store::Action;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// In CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub(super) fn towards(self, end: Self, share: f64) -> Self {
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

#[derive(Debug, Clone)]
pub struct Click {
    pub button: Button,
    pub count: u32,
    pub modifiers: Vec<String>,
    /// From the target's top left corner.
    pub position: Option<Point>,
    /// Click at the target's place even if it is disabled or covered.
    pub force: bool,
    /// Move there along a path and hold the button for a moment, as a hand does.
    pub by_hand: bool,
}

impl Default for Click {
    fn default() -> Self {
        Self {
            button: Button::Left,
            count: 1,
            modifiers: Vec::new(),
            position: None,
            force: false,
            by_hand: false,
        }
    }
}

/// A point at which the pointer reaches an element. Only `aim` makes one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Aim {
    pub key: Key,
    /// In the element's own frame.
    local: Point,
    /// In the tab.
    pub point: Point,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AimOrder {
    position: Option<Point>,
    pub force: bool,
    needs_enabled: bool,
}

#[derive(Deserialize)]
struct Reached {
    point: Point,
    scrolled: bool,
}

#[derive(Deserialize)]
struct AfterPress {
    outcome: Pressed,
    point: Point,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pressed {
    Held,
    /// Something else had taken the target's place, and the press was swallowed, though not before
    /// the page's own listeners on the window had seen it.
    Diverted,
    /// The target's frame never saw the press.
    Missed,
    /// The page answered the press by removing or hiding the target.
    Replaced,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Mouse {
    pub held: Option<Button>,
    pub modifiers: u8,
    pub clicks: u32,
}

impl Page<'_> {
    pub fn click(&mut self, target: &Target, click: &Click) -> Result<()> {
        if !(1..=3).contains(&click.count) {
            bail!(Usage, "count is 1, 2 or 3, not {}.", click.count);
        }
        keys::modifiers(&click.modifiers)?;
        self.prepare(target, |page, key| page.click_on(key, click))?;
        if self.tabs.chooser.is_some() && !self.tabs.journal.is_heard() {
            self.tabs
                .notice("A file chooser opened. upload(target, path) on the same target fills it.");
        }
        Ok(())
    }

    /// Says "not yet" only if no press reached the page.
    pub(super) fn click_on(&mut self, key: Key, click: &Click) -> Attempt<()> {
        let order = AimOrder { position: click.position, force: click.force, needs_enabled: true };
        let mouse = Mouse {
            held: Some(click.button),
            modifiers: keys::modifiers(&click.modifiers)?,
            clicks: 1,
        };
        let aim = self.aim(key, order)?;
        self.permit(Action::Click, key, Means::Pointer(aim.point))?;
        self.approach(aim, order, if click.by_hand { 12 } else { 1 })?;
        let mut pressed = 0;
        let finished = self.act(Some(key), |page| {
            let mut aim = aim;
            for clicks in 1..=click.count {
                if clicks > 1 {
                    // The first click may have moved the target.
                    page.spend_clearance();
                    aim = page.until_cleared(|page| {
                        let aim = page.aim(key, order)?;
                        page.permit(Action::Click, key, Means::Pointer(aim.point)).map(|_| aim)
                    })?;
                    page.approach(aim, order, 1)?;
                }
                pressed = clicks;
                match page.press_and_release(aim, Mouse { clicks, ..mouse }, click.by_hand)? {
                    Pressed::Held => {}
                    Pressed::Replaced if clicks == click.count => {}
                    _ => bail!(
                        Uncertain,
                        "Click {clicks} of {} did not reach its target, as the page changed under \
                         it. Check with snap().",
                        click.count
                    ),
                }
            }
            Ok(())
        })?;
        if finished.is_none() && pressed < click.count {
            bail!(
                Uncertain,
                "Only {pressed} of {} clicks were sent before the page navigated or opened a \
                 dialog.",
                click.count
            );
        }
        Ok(())
    }

    fn press_and_release(&mut self, aim: Aim, mouse: Mouse, by_hand: bool) -> Attempt<Pressed> {
        self.check_alive()?;
        let document = aim.key.document;
        let pressed = self.mouse("mousePressed", aim.point, mouse).and_then(|()| {
            if by_hand {
                self.sleep(Duration::from_millis(70))?;
            }
            let after: AfterPress = self.js(document, "afterPress", [aim.local])?;
            let point = if after.outcome == Pressed::Held {
                self.through_frames(document, after.point, false)?
            } else {
                aim.point
            };
            Ok((after.outcome, point))
        });
        let (outcome, point) = pressed.inspect_err(|_| self.let_go(mouse))?;
        self.mouse("mouseReleased", point, mouse).inspect_err(|_| self.let_go(mouse))?;
        // A click that navigates takes this answer with it.
        let asking = self.start_js(document, "endGesture", NO_ARGS)?;
        let released =
            optional(self.finish_js::<bool>(asking, Some(after(Duration::from_millis(250)))))?;
        if released == Some(false)
            && matches!(outcome, Pressed::Held | Pressed::Replaced)
            && mouse.held == Some(Button::Left)
        {
            self.tabs.notice(
                "The press reached the target, but the page then covered or replaced it, so it \
                 got no click event.",
            );
        }
        Ok(outcome)
    }

    /// Releases the button without waiting, for when the page cannot answer.
    fn let_go(&mut self, mouse: Mouse) {
        if let Ok(session) = self.input_session() {
            self.tabs.link.notify(
                Some(&session),
                &mouse_event("mouseReleased", self.tabs.pointer, Mouse { clicks: 0, ..mouse }),
            );
        }
    }

    pub fn hover(&mut self, target: &Target) -> Result<()> {
        let order = AimOrder::default();
        self.with_target(target, Pick::Only, |page, key| {
            let aim = page.aim(key, order)?;
            page.js::<()>(key.document, "confirmAim", (key.node, aim.local, false, false))?;
            page.permit(Action::Hover, key, Means::Direct)?;
            Ok(page.act(Some(key), |page| page.mouse("mouseMoved", aim.point, Mouse::default()))?)
        })
        .map(drop)
    }

    /// For input that needs no pointer: the element's frames must still be in view, and not
    /// covered.
    pub(super) fn require_frame_on_top(&mut self, key: Key) -> Attempt<()> {
        if self.owner_of(key.document)?.is_some() {
            self.aim(key, AimOrder { force: true, ..AimOrder::default() })?;
        }
        Ok(())
    }

    /// Scrolls the element into view, and finds a point where it is on top in every frame.
    pub(super) fn aim(&mut self, key: Key, order: AimOrder) -> Attempt<Aim> {
        let reached: Reached = self.js(key.document, "aim", (key.node, order))?;
        let point = self.through_frames(key.document, reached.point, reached.scrolled)?;
        Ok(Aim { key, local: reached.point, point })
    }

    fn through_frames(
        &mut self,
        document: crate::snapshot::DocumentId,
        mut point: Point,
        mut scrolled: bool,
    ) -> Attempt<Point> {
        let owners = self.owners_of(document)?;
        // A scroll reaches the frames of other processes, and Chrome's routing of input, only with
        // the next drawn frame.
        for owner in owners.iter().filter(|_| scrolled) {
            self.js::<()>(owner.document, "nextFrame", NO_ARGS)?;
        }
        scrolled = false;
        for owner in &owners {
            let reached: Reached = self.js(owner.document, "throughFrame", (owner.node, point))?;
            (point, scrolled) = (reached.point, scrolled || reached.scrolled);
        }
        if scrolled { Err(Fault::NotYet("its frame keeps moving".into())) } else { Ok(point) }
    }

    /// Moves the pointer to the aim, and checks that the element has stayed there, on top.
    fn approach(&mut self, aim: Aim, order: AimOrder, steps: u32) -> Attempt<()> {
        let from = self.tabs.pointer;
        for step in 1..=steps {
            let eased = 1.0 - (1.0 - f64::from(step) / f64::from(steps)).powi(2);
            self.mouse("mouseMoved", from.towards(aim.point, eased), Mouse::default())?;
        }
        if order.force {
            return Ok(());
        }
        self.js::<()>(
            aim.key.document,
            "confirmAim",
            (aim.key.node, aim.local, order.position.is_some(), true),
        )?;
        let point = self.through_frames(aim.key.document, aim.local, false)?;
        if (point.x - aim.point.x).abs() + (point.y - aim.point.y).abs() > 1.0 {
            return Err(Fault::NotYet("its frame is still moving".into()));
        }
        Ok(())
    }

    pub(super) fn mouse(&mut self, kind: &'static str, point: Point, mouse: Mouse) -> Attempt<()> {
        let session = self.input_session()?;
        self.tabs.pointer = point;
        self.call(&session, &mouse_event(kind, point, mouse)).map(drop)
    }

    /// Drags with the pointer. If the page answers with an HTML5 drag, that is carried through
    /// instead.
    pub fn drag(&mut self, source: &Target, destination: &Target) -> Result<()> {
        let anywhere = AimOrder { force: true, ..AimOrder::default() };
        let end = self.with_target(destination, Pick::Only, |page, key| {
            page.aim(key, anywhere).map(|_| key)
        })?;
        let order = AimOrder { needs_enabled: true, ..AimOrder::default() };
        let start = self.prepare(source, |page, key| {
            let aim = page.aim(key, order)?;
            // A drag that ends where it began is a click.
            page.permit(Action::Drag, key, Means::Pointer(aim.point))?;
            page.approach(aim, order, 1).map(|()| aim)
        })?;
        let session = self.input_session()?;
        let held = Mouse { held: Some(Button::Left), modifiers: 0, clicks: 1 };
        self.tabs.dragged = None;
        self.call(&session, &SetInterceptDrags { enabled: true })?;
        let mut arrived = false;
        let finished = self.act(Some(start.key), |page| {
            let carried = page.carry(start, end, held, &mut arrived);
            if let Some(data) = page.tabs.dragged.take().filter(|_| carried.is_err()) {
                let Point { x, y } = page.tabs.pointer;
                page.tabs.link.notify(
                    Some(&session),
                    &DispatchDragEvent { r#type: "dragCancel", x, y, data: &data },
                );
            }
            carried.inspect_err(|_| page.let_go(held))
        });
        self.tabs.link.notify(Some(&session), &SetInterceptDrags { enabled: false });
        match finished? {
            Some(false) => {
                bail!(Failed, "{destination} did not accept the drop, so the drag was cancelled.")
            }
            None if !arrived => {
                bail!(
                    Uncertain,
                    "The page navigated or opened a dialog before the drag reached {destination}."
                )
            }
            _ => Ok(()),
        }
    }

    /// Says whether the destination took the drop, as far as that can be told.
    fn carry(&mut self, start: Aim, end: Key, held: Mouse, arrived: &mut bool) -> Attempt<bool> {
        /// The end of the way, in pixels before the goal. Sortable lists swap items as they are
        /// passed, so the rest is not walked; and they swap only once the pointer is beyond an
        /// item's middle.
        const LAST_STEPS: [f64; 6] = [4.0, 2.0, -1.0, -3.0, 0.0, 0.0];
        self.mouse("mousePressed", start.point, held)?;
        let diverted =
            self.js::<AfterPress>(start.key.document, "afterPress", [start.local])?.outcome
                == Pressed::Diverted;
        if diverted {
            bail!(
                Uncertain,
                "The page moved the thing to drag from under the pointer. Look with snap(), and \
                 try again."
            );
        }
        self.js::<bool>(start.key.document, "endGesture", NO_ARGS)?;
        // Pages start a drag only after the pointer has gone a few pixels, and set it up in a later
        // task.
        for nudge in [3.0, 8.0] {
            self.drag_over(
                Point { x: start.point.x + nudge, y: start.point.y + nudge / 2.0 },
                held,
            )?;
            self.js::<()>(start.key.document, "nextFrame", NO_ARGS)?;
        }
        if self.tabs.dragged.is_none()
            && self.js(start.key.document, "expectsNativeDrag", [start.key.node])?
        {
            self.wait_until(after(self.tabs.options.action_timeout), |tabs| {
                tabs.dragged.is_some()
            })?;
            if self.tabs.dragged.is_none()
                && self.js(start.key.document, "expectsNativeDrag", [start.key.node])?
            {
                bail!(
                    Failed,
                    "The element is draggable, but no drag began. Nothing was dropped; try again."
                );
            }
        }
        // The dragged thing itself may be what covers the destination.
        let goal = self.aim(end, AimOrder { force: true, ..AimOrder::default() })?.point;
        let distance = (goal.x - start.point.x).hypot(goal.y - start.point.y).max(LAST_STEPS[0]);
        for short in LAST_STEPS {
            self.drag_over(goal.towards(start.point, short / distance), held)?;
            self.js::<()>(end.document, "nextFrame", NO_ARGS)?;
        }
        *arrived = true;
        let Some(data) = self.tabs.dragged.take() else {
            return self.mouse("mouseReleased", goal, held).map(|()| true);
        };
        let accepted = self.js::<bool>(end.document, "acceptsDrop", NO_ARGS)?;
        self.drag_event(if accepted { "drop" } else { "dragCancel" }, goal, &data)?;
        Ok(accepted)
    }

    /// Moves the pointer, or the HTML5 drag once Chrome has handed one over.
    pub(super) fn drag_over(&mut self, point: Point, held: Mouse) -> Attempt<()> {
        if self.tabs.dragged.is_none() {
            self.mouse("mouseMoved", point, Mouse { clicks: 0, ..held })?;
            self.tabs.drain();
        }
        let Some(data) = self.tabs.dragged.take() else { return Ok(()) };
        let kind = if std::mem::replace(&mut self.tabs.drag_entered, true) {
            "dragOver"
        } else {
            "dragEnter"
        };
        let moved = self.drag_event(kind, point, &data);
        self.tabs.dragged = Some(data);
        moved
    }

    pub(super) fn drag_event(
        &mut self,
        kind: &'static str,
        point: Point,
        data: &DragData,
    ) -> Attempt<()> {
        let session = self.input_session()?;
        self.tabs.pointer = point;
        self.call(&session, &DispatchDragEvent { r#type: kind, x: point.x, y: point.y, data })
            .map(drop)
    }
}

pub(super) fn mouse_event(kind: &'static str, point: Point, mouse: Mouse) -> DispatchMouseEvent {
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
