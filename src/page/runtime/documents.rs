//! Getting at documents: the current tab's own, those of its frames, and the `iframe` elements
//! between them.

use super::{calls, operations, world};
use crate::base::{Result, after};
use crate::cdp::dom::GetFrameOwner;
use crate::cdp::page::FrameId;
use crate::page::fault::{Attempt, Fault, optional};
use crate::page::input::mouse::Point;
use crate::page::notices::brief_url;
use crate::page::targets::frame::main_frame_of;
use crate::page::targets::{lifecycle, switch};
use crate::page::{Page, Tabs};
use crate::snapshot::{DocumentId, Key, NodeId};
use serde::Deserialize;
use std::time::{Duration, Instant};

/// A frame that is busy for longer is shown as such, so that an advert cannot hold up the page.
pub const FRAME_PATIENCE: Duration = Duration::from_secs(2);

/// What the `pageState` operation says.
#[derive(Deserialize)]
pub struct DocumentState {
    pub url: String,
    pub title: String,
    pub generation: u64,
    pub empty: bool,
}

/// How long a child frame may take to answer. A network or an extension lies between us and a
/// borrowed browser, and its delay must not pass for a frame that hangs.
pub fn frame_patience(tabs: &Tabs) -> Duration {
    if tabs.is_borrowed() { FRAME_PATIENCE * 4 } else { FRAME_PATIENCE }
}

/// The current tab's own document, once Chrome lets us at it.
pub fn top_document(page: &mut Page) -> Attempt<DocumentId> {
    let tab = switch::current_tab(page)?;
    page.tabs.dialogs.check_none_open()?;
    let session = page.tabs.targets.tab(&tab).ok_or_else(Fault::gone)?.session.clone();
    if page.tabs.targets.awaited_url(&session).is_some() {
        let_document_arrive(page)?;
    }
    match page.tabs.targets.awaited_url(&session) {
        Some(url) => Err(Fault::Loading(brief_url(url))),
        None => world::document_in(page, &main_frame_of(&tab), None),
    }
}

/// Waits, for the settle timeout at most, while the current tab is between documents.
pub fn let_document_arrive(page: &mut Page) -> Result<()> {
    let deadline = after(page.tabs.options.settle_timeout);
    calls::pause(page, deadline)?;
    let is_loading = |tabs: &Tabs| tabs.targets.top_frame().is_some_and(|top| top.is_loading());
    calls::wait_until(page, deadline, |tabs| tabs.is_frozen() || !is_loading(tabs))?;
    Ok(())
}

/// Reads the current tab, again if its document is replaced meanwhile.
pub fn with_document<T>(
    page: &mut Page,
    mut read: impl FnMut(&mut Page, DocumentId) -> Attempt<T>,
) -> Result<T> {
    let mut tries = 0;
    loop {
        tries += 1;
        match top_document(page).and_then(|top| read(page, top)) {
            Err(Fault::Again) => {}
            Err(Fault::Gone(_)) if tries < 6 => let_document_arrive(page)?,
            outcome => return Ok(outcome?),
        }
    }
}

/// The documents of the current tab's child frames that answer and can be seen.
pub fn shown_frames(page: &mut Page) -> Attempt<Vec<DocumentId>> {
    let tab = page.tabs.current_id().ok_or_else(Fault::gone)?;
    let mut shown = Vec::new();
    for frame in page.tabs.targets.frames_of(&tab).into_iter().skip(1) {
        let Some(document) = frame_document(page, &frame)? else { continue };
        if optional(is_frame_shown(page, document))? == Some(true) {
            shown.push(document);
        }
    }
    Ok(shown)
}

fn is_frame_shown(page: &mut Page, document: DocumentId) -> Attempt<bool> {
    for owner in owners_of(page, document)? {
        if !page.js::<bool>(owner.document, "isShown", [owner.node])? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A child frame's document, unless the frame is not answering.
pub fn frame_document(page: &mut Page, frame: &FrameId) -> Result<Option<DocumentId>> {
    if page
        .tabs
        .targets
        .frame(frame)
        .is_none_or(|frame| frame.stalled || frame.navigating().is_some())
    {
        return Ok(None);
    }
    let document = world::document_in(page, frame, Some(after(frame_patience(page.tabs))));
    if matches!(document, Err(Fault::Slow))
        && let Some(frame) = page.tabs.targets.frame_mut(frame)
    {
        frame.stalled = true;
    }
    optional(document)
}

/// The `iframe` element that holds a document, or `None` for a tab's own.
pub fn owner_of(page: &mut Page, document: DocumentId) -> Attempt<Option<Key>> {
    let id = page.world(document)?.frame.clone();
    let frame = page.tabs.targets.frame(&id).ok_or_else(Fault::gone)?;
    let Some(parent) = frame.parent.clone() else { return Ok(None) };
    if let Some(owner) = frame.owner.filter(|owner| page.tabs.worlds.contains(owner.document)) {
        return Ok(Some(owner));
    }
    let outer = world::document_in(page, &parent, None)?;
    let session = page.world(outer)?.session.clone();
    let element = page.call(&session, &GetFrameOwner { frame_id: &id })?.backend_node_id;
    let owner = operations::js_on_nodes::<Option<NodeId>>(page, outer, "adopt", &[element])?
        .map(|node| Key::new(outer, node));
    page.tabs.targets.frame_mut(&id).ok_or_else(Fault::gone)?.owner =
        Some(owner.ok_or_else(Fault::gone)?);
    Ok(owner)
}

/// The `iframe` elements around a document, the nearest first.
pub fn owners_of(page: &mut Page, mut document: DocumentId) -> Attempt<Vec<Key>> {
    let mut owners = Vec::new();
    while let Some(owner) = owner_of(page, document)? {
        owners.push(owner);
        document = owner.document;
    }
    Ok(owners)
}

/// The document inside an element, if it is a frame.
pub fn document_inside(page: &mut Page, element: Key) -> Attempt<Option<DocumentId>> {
    let Some(frame) = operations::summary(page, element)?.frame_id else { return Ok(None) };
    // The root element is reported with the id of its own frame.
    if frame == page.world(element.document)?.frame {
        return Ok(None);
    }
    enter_frame(page, element, &frame, None).map(Some)
}

pub fn enter_frame(
    page: &mut Page,
    owner: Key,
    frame: &FrameId,
    patience: Option<Instant>,
) -> Attempt<DocumentId> {
    if page.tabs.targets.frame(frame).is_none() {
        // A page that comes back from Chrome's cache, or from another session, does not
        // announce its frames.
        let world = page.world(owner.document)?;
        let (parent, session) = (world.frame.clone(), world.session.clone());
        let tab = page.tabs.targets.tab_id_of(&session).cloned().ok_or_else(Fault::gone)?;
        lifecycle::place_frame(page.tabs, frame, Some(parent), tab, session);
    }
    if let Some(frame) = page.tabs.targets.frame_mut(frame) {
        frame.owner = Some(owner);
    }
    world::document_in(page, frame, patience)
}

pub fn points_in_tab(
    page: &mut Page,
    document: DocumentId,
    mut points: Vec<Point>,
) -> Attempt<Vec<Point>> {
    for owner in owners_of(page, document)? {
        points = page.js(owner.document, "pointsFromFrame", (owner.node, points))?;
    }
    Ok(points)
}
