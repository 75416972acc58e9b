//! Reads part of a page into a tree: a walk of each frame, with Chrome's accessibility tree as the
//! authority on what the elements are.

use super::pdf;
use crate::base::text::clip;
use crate::cdp::accessibility::GetPartialTree;
use crate::cdp::dom::GetEventListeners;
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::page::runtime::calls;
use crate::page::runtime::documents::{self, FRAME_PATIENCE};
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::runtime::world::{self, NodeInfo};
use crate::snapshot::{DocumentId, Item, Key, NodeId, Style, Tree, TreeBuilder, clean, wrap_width};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::time::Instant;

const PRESS_EVENTS: [&str; 8] = [
    "click",
    "dblclick",
    "mousedown",
    "mouseup",
    "pointerdown",
    "pointerup",
    "contextmenu",
    "drop",
];
/// More listeners than this are marked over several reads.
const MOST_NEW_LISTENERS: usize = 2000;
/// Each round finds the closed shadow roots one level further in.
const MOST_ROUNDS: usize = 12;
/// Chrome answers these on the page's own thread, so a long queue would pass for a hung page.
const QUESTIONS_AT_ONCE: usize = 500;

/// The part of a page to read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Scope {
    pub root: Option<Key>,
    pub start: Option<Key>,
}

/// How much to read, and for what.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Extent {
    pub budget: f64,
    pub text_weight: f64,
    pub urls: bool,
    pub prose: bool,
    /// Leave out what the `mainContent` operation found beside the article.
    pub article_only: bool,
    /// Changes will be placed against this reading.
    #[serde(skip)]
    pub is_view: bool,
    /// A PDF gives its text, which takes a wait for its viewer.
    #[serde(skip)]
    pub reads_pdfs: bool,
    /// The only style in which the tree will be rendered, if that is known.
    #[serde(skip)]
    pub only_style: Option<Style>,
}

impl Extent {
    /// Enough to fill `limit` characters and know the line that follows; everything for 0.
    pub fn filling(limit: usize) -> Self {
        let budget = if limit == 0 { f64::MAX } else { limit as f64 + wrap_width(limit) as f64 };
        Self {
            budget,
            text_weight: 1.0,
            urls: false,
            prose: false,
            article_only: false,
            is_view: false,
            reads_pdfs: false,
            only_style: None,
        }
    }
}

pub struct Capture {
    pub tree: Tree,
    /// Each document's change count when it was read.
    pub generations: HashMap<DocumentId, u64>,
}

#[derive(Serialize)]
struct WalkOptions {
    root: Option<NodeId>,
    start: Option<NodeId>,
    offset: u32,
    #[serde(flatten)]
    extent: Extent,
}

/// What one slice of a walk gives.
#[derive(Deserialize)]
struct WalkSlice {
    /// `None` until the last slice.
    batch: Option<Batch>,
    generation: u64,
    /// Elements that the protocol has not described yet.
    unidentified: Vec<NodeId>,
    forgotten: HashSet<NodeId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Batch {
    items: Vec<Item>,
    is_last: bool,
}

struct WalkResult {
    batch: Batch,
    generation: u64,
}

/// A role and a name that a snapshot takes from Chrome, for `role=` selectors to match.
#[derive(Serialize)]
struct PrintedName {
    id: NodeId,
    role: String,
    name: String,
}

struct CaptureState {
    /// The start, and the `iframe` elements that lead to it.
    path: Vec<Key>,
    builder: TreeBuilder,
    generations: HashMap<DocumentId, u64>,
}

/// `top` is the tab's own document. Fails as stale if the scope's root or start is gone.
pub fn capture(page: &mut Page, top: DocumentId, scope: Scope, extent: Extent) -> Attempt<Capture> {
    let mut reading = CaptureState {
        path: path_to(page, scope.start)?,
        builder: extent.only_style.map(TreeBuilder::for_lines).unwrap_or_default(),
        generations: HashMap::new(),
    };
    let document = scope.root.map_or(top, |root| root.document);
    read_document(page, &mut reading, document, scope.root.map(|root| root.node), extent, 0, None)?;
    Ok(Capture { tree: reading.builder.finish(), generations: reading.generations })
}

pub fn path_to(page: &mut Page, place: Option<Key>) -> Attempt<Vec<Key>> {
    let Some(place) = place else { return Ok(Vec::new()) };
    if !page.tabs.worlds.contains(place.document) {
        return Err(Fault::Stale("its frame was replaced".into()));
    }
    Ok([vec![place], documents::owners_of(page, place.document)?].concat())
}

fn read_document(
    page: &mut Page,
    reading: &mut CaptureState,
    document: DocumentId,
    root: Option<NodeId>,
    extent: Extent,
    depth: usize,
    patience: Option<Instant>,
) -> Attempt<()> {
    let start = reading.path.iter().find(|key| key.document == document);
    let options = WalkOptions {
        root,
        start: start.map(|key| key.node),
        offset: start.map_or(0, |key| key.offset),
        extent,
    };
    let walked = walk(page, document, &options, patience)?;
    reading.generations.insert(document, walked.generation);
    let own_frame = page.world(document)?.frame.clone();
    if page.tabs.targets.frame(&own_frame).is_some_and(|frame| frame.is_pdf()) {
        let pre = extent.reads_pdfs;
        let text = if pre { pdf::text(page, &own_frame)? } else { Err(pdf::PLACEHOLDER.into()) };
        let text = Some(text.unwrap_or_else(|remark| remark));
        reading.builder.push(document, depth, Item { text, pre, ..Item::default() });
        return Ok(());
    }
    let mut batch = walked.batch;
    loop {
        ask_accessibility(page, document, &mut batch.items)?;
        for item in batch.items {
            add_item(page, reading, document, item, extent, depth)?;
        }
        if batch.is_last {
            return Ok(());
        }
        batch = page.js(document, "nextItems", NO_ARGS)?;
    }
}

/// Adds an item to the tree, and after a frame what that shows.
fn add_item(
    page: &mut Page,
    reading: &mut CaptureState,
    document: DocumentId,
    mut item: Item,
    extent: Extent,
    depth: usize,
) -> Attempt<()> {
    let known = page.world(document)?.nodes.get(&item.id);
    let is_entered = matches!(&*item.role, "iframe" | "embed") && !reading.builder.is_cut();
    let frame = if is_entered { known.and_then(|known| known.frame.clone()) } else { None };
    let Some(frame) = frame else {
        reading.builder.push(document, depth, item);
        return Ok(());
    };
    let (owner, inner_depth) = (Key::new(document, item.id), depth + item.depth + 1);
    let inner_extent = Extent { budget: (extent.budget - item.spent).max(1.0), ..extent };
    let state = page
        .tabs
        .targets
        .frame(&frame)
        .map(|frame| (frame.stalled, frame.is_loading(), frame.load.failure.is_some()));
    let (stalled, loading, failed) = state.unwrap_or_default();
    let patience = Some(
        Instant::now()
            + if stalled { FRAME_PATIENCE / 20 } else { documents::frame_patience(page.tabs) },
    );
    let inner = match documents::enter_frame(page, owner, &frame, patience) {
        Err(Fault::Gone(_) | Fault::Slow) => None,
        entered => Some(entered?),
    };
    if let Some(frame) = page.tabs.targets.frame_mut(&frame) {
        frame.stalled = inner.is_none();
    }
    if loading {
        item.notes.push("still loading".into());
    }
    if failed {
        item.notes.push("failed to load".into());
    }
    if inner.is_none() && !loading {
        item.notes.push("not answering".into());
    }
    reading.builder.push(document, depth, item);
    let (Some(inner), false) = (inner, failed) else { return Ok(()) };
    match read_document(page, reading, inner, None, inner_extent, inner_depth, patience) {
        Err(Fault::Gone(_) | Fault::Slow) => {
            let text = Some("(this frame is busy or loading, and could not be read)".into());
            reading.builder.push(
                document,
                inner_depth,
                Item { id: owner.node, text, ..Item::default() },
            );
        }
        read => read?,
    }
    Ok(())
}

fn walk(
    page: &mut Page,
    document: DocumentId,
    options: &WalkOptions,
    patience: Option<Instant>,
) -> Attempt<WalkResult> {
    if patience.is_some() {
        let ping = operations::start_js(page, document, "pageState", NO_ARGS)?;
        operations::finish_js::<IgnoredAny>(page, ping, patience)?;
    }
    if !options.extent.prose {
        mark_listeners(page, document)?;
    }
    let mut rounds = 1;
    let mut found_closed_root = false;
    let mut slice: WalkSlice = page.js(document, "walk", (options, options.extent.is_view))?;
    loop {
        if !slice.forgotten.is_empty() {
            page.world(document)?.nodes.retain(|node, _| !slice.forgotten.contains(node));
            let is_gone =
                |key: &Key| key.document == document && slice.forgotten.contains(&key.node);
            page.tabs.refs.forget(is_gone);
        }
        found_closed_root |= identify_elements(page, document, &slice.unidentified)?;
        slice = match slice.batch {
            None => page.js(document, "walkOn", NO_ARGS)?,
            Some(_) if found_closed_root && rounds < MOST_ROUNDS => {
                rounds += 1;
                found_closed_root = false;
                page.js(document, "walk", (options, options.extent.is_view))?
            }
            Some(batch) => return Ok(WalkResult { batch, generation: slice.generation }),
        };
    }
}

/// Tells the walk which elements listen for a press.
pub fn mark_listeners(page: &mut Page, document: DocumentId) -> Attempt<()> {
    let handle = world::document_handle(page, document)?;
    let session = page.world(document)?.session.clone();
    let listeners = page
        .call(&session, &GetEventListeners { object_id: &handle, depth: -1, pierce: true })?
        .listeners;
    let pressed =
        listeners.into_iter().filter(|listener| PRESS_EVENTS.contains(&listener.r#type.as_str()));
    let world = page.world(document)?;
    let marked = std::mem::take(&mut world.listening);
    let mut fresh = Vec::new();
    for node in pressed.filter_map(|listener| listener.backend_node_id) {
        let is_new = !marked.contains(&node);
        let has_room = !is_new || fresh.len() < MOST_NEW_LISTENERS;
        if has_room && world.listening.insert(node) && is_new {
            fresh.push(node);
        }
    }
    if fresh.is_empty() {
        Ok(())
    } else {
        operations::js_on_nodes(page, document, "markListening", &fresh)
    }
}

/// Learns the protocol's ids for elements, and says whether any turned out to hide a closed
/// shadow root.
fn identify_elements(
    page: &mut Page,
    document: DocumentId,
    unidentified: &[NodeId],
) -> Attempt<bool> {
    if unidentified.is_empty() {
        return Ok(false);
    }
    let summaries =
        operations::summaries(page, document, "function () { return this.strangers() }", ())?;
    let world = page.world(document)?;
    let mut roots = Vec::new();
    for (node, summary) in
        unidentified.iter().zip(summaries).filter_map(|(node, summary)| Some((*node, summary?)))
    {
        let new = NodeInfo {
            backend: summary.backend_node_id,
            frame: None,
            closed_root_adopted: false,
            role_and_name: None,
        };
        let known = world.nodes.entry(node).or_insert(new);
        known.frame = summary.frame_id;
        // Chrome reports the insides of its own controls as closed roots too.
        let tag = summary.local_name.unwrap_or_default();
        let is_built_in = !tag.contains('-') && !may_host_shadow_root(&tag);
        let root = summary
            .shadow_root
            .and_then(|root| root.value)
            .filter(|root| root.mode.as_deref() == Some("closed"));
        if let Some(root) = root
            && !is_built_in
            && !known.closed_root_adopted
        {
            known.closed_root_adopted = true;
            roots.push(root.backend_node_id);
        }
    }
    if !roots.is_empty() {
        operations::js_on_nodes::<()>(page, document, "adoptClosedRoots", &roots)?;
    }
    Ok(!roots.is_empty())
}

fn ask_accessibility(page: &mut Page, document: DocumentId, items: &mut [Item]) -> Attempt<()> {
    let mut asked: Vec<&mut Item> = items.iter_mut().filter(|item| item.ask).collect();
    let mut printed = Vec::new();
    for batch in asked.chunks_mut(QUESTIONS_AT_ONCE) {
        ask_about_batch(page, document, batch, &mut printed)?;
    }
    if printed.is_empty() { Ok(()) } else { page.js(document, "rememberNames", [printed]) }
}

fn ask_about_batch(
    page: &mut Page,
    document: DocumentId,
    items: &mut [&mut Item],
    printed: &mut Vec<PrintedName>,
) -> Attempt<()> {
    let session = page.world(document)?.session.clone();
    let (mut asked, mut pending) = (Vec::new(), Vec::new());
    for item in items {
        let Some(known) = page.world(document)?.nodes.get(&item.id) else { continue };
        let question = GetPartialTree { backend_node_id: known.backend, fetch_relatives: false };
        pending.push(calls::send(page, &session, &question));
        asked.push(item);
    }
    for (item, answer) in asked.into_iter().zip(calls::receive_all(page, pending, None)) {
        let node = match answer {
            Err(Fault::Gone(_)) => None,
            answer => answer?.nodes.into_iter().next().filter(|node| !node.ignored),
        };
        let Some(known) = page.world(document)?.nodes.get_mut(&item.id) else { continue };
        let Some(node) = node else {
            if let Some((role, name)) = &known.role_and_name
                && !item.own_name
            {
                item.role.clone_from(role);
                item.name.clone_from(name);
            }
            continue;
        };
        let from_markup = (item.role.clone(), clean(&item.name));
        item.adopt(&node);
        let (role, name) = (item.role.clone(), clean(&item.name));
        known.role_and_name = None;
        if (&role, &name) != (&from_markup.0, &from_markup.1) {
            known.role_and_name = Some((role.clone(), name.clone()));
            printed.push(PrintedName { id: item.id, role, name: clip(&name, 500) });
        }
    }
    Ok(())
}

/// The built-in elements that `attachShadow` accepts.
fn may_host_shadow_root(tag: &str) -> bool {
    "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span"
        .split(' ')
        .any(|host| host == tag)
}

/// How much of a page is searched for closed shadow roots when a selector finds nothing.
const DISCOVERY_CHARS: usize = 100_000;

/// Only a walk finds closed shadow roots, and selectors see into those that are known.
pub fn discover_closed_roots(page: &mut Page) -> Attempt<()> {
    let top = documents::top_document(page)?;
    capture(
        page,
        top,
        Scope::default(),
        Extent { prose: true, ..Extent::filling(DISCOVERY_CHARS) },
    )?;
    Ok(())
}
