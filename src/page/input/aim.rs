//! Finding a point at which the pointer reaches an element, through every frame around it.

use super::mouse::{self, MouseState, Point};
use crate::page::fault::{Attempt, Fault};
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, input};
use crate::snapshot::{DocumentId, Key, NodeId};
use serde::{Deserialize, Serialize};

/// A point at which the pointer reaches an element. Only `aim` makes one.
#[derive(Debug, Clone, Copy)]
pub struct Aim {
    pub key: Key,
    /// In the element's own frame.
    pub local: Point,
    /// In the tab.
    pub point: Point,
    /// A frame would show nothing new.
    is_at_rest: bool,
    /// The pointer lies on the element already.
    is_hovered: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AimOptions {
    pub position: Option<Point>,
    pub force: bool,
    pub needs_enabled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReachedPoint {
    point: Point,
    scrolled: bool,
    #[serde(default)]
    is_at_rest: bool,
    #[serde(default)]
    is_hovered: bool,
}

/// Scrolls the element into view, and finds a point where it is on top in every frame.
pub fn aim_at(page: &mut Page, key: Key, options: AimOptions) -> Attempt<Aim> {
    if page.tabs.emulation.mobile {
        page.js::<()>(key.document, "panTo", [key.node])?;
    }
    let reached: ReachedPoint = page.js(key.document, "aim", (key.node, options))?;
    let point = through_frames(page, key.document, reached.point, reached.scrolled)?;
    let ReachedPoint { point: local, is_at_rest, is_hovered, .. } = reached;
    Ok(Aim { key, local, point, is_at_rest, is_hovered })
}

pub fn through_frames(
    page: &mut Page,
    document: DocumentId,
    mut point: Point,
    has_scrolled: bool,
) -> Attempt<Point> {
    let owners = documents::owners_of(page, document)?;
    // A scroll reaches the frames of other processes, and Chrome's routing of input, only with
    // the next drawn frame.
    if has_scrolled {
        for owner in &owners {
            page.js::<()>(owner.document, "nextFrame", NO_ARGS)?;
        }
    }
    let mut scrolled = false;
    for owner in &owners {
        let reached: ReachedPoint = page.js(owner.document, "throughFrame", (owner.node, point))?;
        point = reached.point;
        scrolled |= reached.scrolled;
    }
    if scrolled { Err(Fault::NotYet("its frame keeps moving".into())) } else { Ok(point) }
}

/// Moves the pointer to the aim, and checks that the element has stayed there, on top.
pub fn approach(page: &mut Page, aim: Aim, options: AimOptions, steps: u32) -> Attempt<()> {
    move_pointer(page, aim, steps)?;
    if options.force {
        return Ok(());
    }
    page.js::<()>(
        aim.key.document,
        "confirmAim",
        (aim.key.node, aim.local, options.position.is_some(), true),
    )?;
    let point = through_frames(page, aim.key.document, aim.local, false)?;
    if (point.x - aim.point.x).abs() + (point.y - aim.point.y).abs() > 1.0 {
        return Err(Fault::NotYet("its frame is still moving".into()));
    }
    Ok(())
}

fn move_pointer(page: &mut Page, aim: Aim, steps: u32) -> Attempt<()> {
    let from = input::input_state(page)?.pointer();
    if aim.is_at_rest && aim.is_hovered && from == aim.point {
        return Ok(());
    }
    if aim.is_at_rest && steps == 1 {
        return mouse::move_at_once(page, aim.point);
    }
    (1..=steps).try_for_each(|step| {
        let eased = 1.0 - (1.0 - f64::from(step) / f64::from(steps)).powi(2);
        mouse::send_mouse(page, "mouseMoved", from.towards(aim.point, eased), MouseState::default())
    })
}

/// For input that needs no pointer: the element's frames must still be in view, and not
/// covered.
pub fn require_frame_on_top(page: &mut Page, key: Key) -> Attempt<()> {
    if documents::owner_of(page, key.document)?.is_some() {
        aim_at(page, key, AimOptions { force: true, ..AimOptions::default() })?;
    }
    Ok(())
}

#[derive(Deserialize)]
struct HitTest {
    id: NodeId,
    inner: Point,
}

/// The control at a point, looking into frames. Where there is none, it is the document.
pub fn control_at(page: &mut Page, document: Key, point: Point) -> Attempt<Key> {
    let Some(hit) = page.js::<Option<HitTest>>(document.document, "controlAt", [point])? else {
        return Ok(document);
    };
    let key = Key::new(document.document, hit.id);
    match documents::document_inside(page, key)? {
        Some(inner) => control_at(page, Key::new(inner, 0), hit.inner),
        None => Ok(key),
    }
}
