//! Our isolated world in each document, where the scripts of `js/` run unseen by the page.

use super::calls;
use super::documents::DocumentState;
use super::operations::{self, NO_ARGS, result_of};
use crate::base::id;
use crate::cdp::SessionId;
use crate::cdp::dom::{BackendNodeId, ResolveNode};
use crate::cdp::page::{AddScriptToWorld, CreateIsolatedWorld, FrameId};
use crate::cdp::runtime::{ContextId, Evaluate, ObjectId};
use crate::page::fault::{Attempt, Fault};
use crate::page::{Page, Tabs, emulation};
use crate::snapshot::{DocumentId, Key, NodeId};
use std::collections::{HashMap, HashSet};
use std::time::Instant;

const LIBRARY: &str = concat!(
    include_str!("../js/timers.js"),
    include_str!("../js/dom.js"),
    include_str!("../js/visibility.js"),
    include_str!("../js/roles.js"),
    include_str!("../js/sensitive.js"),
    include_str!("../js/identity.js"),
    include_str!("../js/items.js"),
    include_str!("../js/lean.js"),
    include_str!("../js/grid.js"),
    include_str!("../js/walk.js"),
    include_str!("../js/view.js"),
    include_str!("../js/article.js"),
    include_str!("../js/virtual.js"),
    include_str!("../js/table-parts.js"),
    include_str!("../js/table.js"),
    include_str!("../js/query.js"),
    include_str!("../js/surfaces.js"),
    include_str!("../js/aim.js"),
    include_str!("../js/scroll.js"),
    include_str!("../js/dismiss.js"),
    include_str!("../js/controls/display.js"),
    include_str!("../js/controls/fields.js"),
    include_str!("../js/controls/select.js"),
    include_str!("../js/controls/popups.js"),
    include_str!("../js/controls/options.js"),
    include_str!("../js/controls/pickers.js"),
    include_str!("../js/controls/steppers.js"),
    include_str!("../js/controls/segments.js"),
    include_str!("../js/controls/dates.js"),
    include_str!("../js/controls/editors.js"),
    include_str!("../js/controls/files.js"),
    include_str!("../js/settle.js"),
    include_str!("../js/rest.js"),
    include_str!("../js/results.js"),
    include_str!("../js/signs.js"),
    include_str!("../js/awaited.js"),
    include_str!("../js/problems.js"),
    include_str!("../js/messages.js"),
    include_str!("../js/lasting.js"),
    include_str!("../js/capture.js"),
    include_str!("../js/whole-page.js"),
    include_str!("../js/inspect.js"),
    include_str!("../js/reach.js"),
    include_str!("../js/perf.js"),
    include_str!("../js/environment.js"),
    include_str!("../js/touch.js"),
    include_str!("../js/entry.js"),
);

pub struct World {
    pub frame: FrameId,
    pub session: SessionId,
    pub context: ContextId,
    /// Calls go through this handle: unlike the context's id, it cannot come to mean another
    /// document.
    pub entry: ObjectId,
    pub document_handle: Option<ObjectId>,
    pub nodes: HashMap<NodeId, NodeInfo>,
    pub listening: HashSet<BackendNodeId>,
    pub given_secret: bool,
}

/// What the protocol has said of an element.
pub struct NodeInfo {
    pub backend: BackendNodeId,
    /// The frame that it holds.
    pub frame: Option<FrameId>,
    pub closed_root_adopted: bool,
    /// Chrome says nothing of what lies behind a modal, so what it last said is kept.
    pub role_and_name: Option<(String, String)>,
}

pub struct Worlds {
    by_document: HashMap<DocumentId, World>,
    last_id: DocumentId,
    channel: String,
}

impl Worlds {
    pub fn new() -> Self {
        // The name only has to differ from the page's own events.
        let channel = id::random_hex(12).unwrap_or_else(|_| format!("{:?}", Instant::now()));
        Self { by_document: HashMap::new(), last_id: 0, channel }
    }

    /// The name of the DOM events by which the tracker and our world talk. Each session has its
    /// own.
    pub fn channel(&self) -> &str {
        &self.channel
    }

    /// Whether the document still exists.
    pub fn contains(&self, document: DocumentId) -> bool {
        self.by_document.contains_key(&document)
    }

    pub fn get(&self, document: DocumentId) -> Option<&World> {
        self.by_document.get(&document)
    }

    pub fn get_mut(&mut self, document: DocumentId) -> Option<&mut World> {
        self.by_document.get_mut(&document)
    }

    pub fn remove(&mut self, document: DocumentId) {
        self.by_document.remove(&document);
    }

    fn add(&mut self, world: World) -> DocumentId {
        self.last_id += 1;
        self.by_document.insert(self.last_id, world);
        self.last_id
    }
}

/// Frames of one process share a world of one name, and with it each node's wrapper. A node that the
/// parent's world met first would have the parent's prototypes, and be no `Element` in the frame's.
fn world_name(frame: &FrameId) -> String {
    format!("reader {}", frame.0)
}

/// Defines a function that runs the library. The page cannot guess its name, and so cannot put an
/// element of that name in its place.
fn library_source(channel: &str) -> String {
    format!(
        "var _{channel} = (function (channel) {{\n\"use strict\";\n{LIBRARY}\nreturn entry;\n}});"
    )
}

/// Puts the library into the tab's later documents. A renderer compiles such a script once, but an
/// evaluated one anew for each document.
pub fn preload_library(tabs: &Tabs, session: &SessionId, top: &FrameId) {
    let (source, world_name) = (&library_source(tabs.worlds.channel()), &world_name(top));
    tabs.link.notify(Some(session), &AddScriptToWorld { source, world_name });
}

/// Runs the library in a new world, and sends it first if it was not preloaded.
fn install_library(
    page: &mut Page,
    session: &SessionId,
    context_id: ContextId,
    patience: Option<Instant>,
) -> Attempt<ObjectId> {
    let channel = page.tabs.worlds.channel().to_owned();
    let mut run_after = |source: &str| -> Attempt<Option<ObjectId>> {
        let expression = &format!("{source}this._{channel}?.({channel:?})");
        let running = calls::send(page, session, &Evaluate { expression, context_id });
        Ok(result_of(calls::receive(page, running, patience)?)?.object_id)
    };
    match run_after("")? {
        Some(entry) => Ok(entry),
        None => run_after(&library_source(&channel))?.ok_or_else(Fault::gone),
    }
}

/// The frame's present document, with our world installed in it.
pub fn document_in(
    page: &mut Page,
    frame: &FrameId,
    patience: Option<Instant>,
) -> Attempt<DocumentId> {
    let known = page.tabs.targets.frame(frame).ok_or_else(Fault::gone)?;
    if let Some(document) = known.document {
        return Ok(document);
    }
    let (session, moves) = (known.session.clone(), known.moves);
    let world_name = &world_name(frame);
    let creating =
        calls::send(page, &session, &CreateIsolatedWorld { frame_id: frame, world_name });
    let context = calls::receive(page, creating, patience)?.execution_context_id;
    let entry = install_library(page, &session, context, patience)?;
    emulation::emulate_focus(page, &session)?;

    // A history step within the document is harmless here, but is not told apart from a new
    // document.
    let known = page.tabs.targets.frame_mut(frame).filter(|known| known.moves == moves);
    let known = known.ok_or_else(Fault::gone)?;
    let document = page.tabs.worlds.add(World {
        frame: frame.clone(),
        session,
        context,
        entry,
        document_handle: None,
        nodes: HashMap::new(),
        listening: HashSet::new(),
        given_secret: false,
    });
    known.document = Some(document);
    if moves == 0 {
        // The document was there before our set-up, so no event has given its address.
        let url = page.js::<DocumentState>(document, "pageState", NO_ARGS)?.url;
        if let Some(known) = page.tabs.targets.frame_mut(frame) {
            known.url = url;
        }
    }
    Ok(document)
}

/// The document in the page's own world. Listing listeners from ours makes Chrome give our
/// world elements that belong to the page's, and can crash the renderer.
pub fn document_handle(page: &mut Page, document: DocumentId) -> Attempt<ObjectId> {
    if let Some(handle) = &page.world(document)?.document_handle {
        return Ok(handle.clone());
    }
    let backend_node_id = operations::summary(page, Key::new(document, 0))?.backend_node_id;
    let session = page.world(document)?.session.clone();
    // With no group, Chrome makes no handle for each listener that it finds below this one.
    let resolved = page.call(
        &session,
        &ResolveNode { backend_node_id, execution_context_id: None, object_group: "" },
    )?;
    let handle = resolved.object.object_id.ok_or_else(Fault::gone)?;
    Ok(page.world(document)?.document_handle.insert(handle).clone())
}
