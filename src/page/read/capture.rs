//! Reads part of a page into a tree: a walk of each frame, with Chrome's accessibility tree as the
//! authority on what the elements are.

use crate::cdp::accessibility::GetPartialTree;
use crate::cdp::dom::GetEventListeners;
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::page::runtime::calls;
use crate::page::runtime::documents::{self, FRAME_PATIENCE};
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::runtime::world::{self, NodeInfo};
use crate::snapshot::{DocumentId, Item, Key, NodeId, Tree, TreeBuilder, wrap_width};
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
    /// Changes will be placed against this reading.
    #[serde(skip)]
    pub is_view: bool,
}

impl Extent {
    /// Enough to fill `limit` characters and know the line that follows; everything for 0.
    pub fn filling(limit: usize) -> Self {
        let budget = if limit == 0 { f64::MAX } else { limit as f64 + wrap_width(limit) as f64 };
        Self { budget, text_weight: 1.0, urls: false, prose: false, is_view: false }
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WalkResult {
    items: Vec<Item>,
    lost_start: bool,
    generation: u64,
    /// Elements that the protocol has not described yet.
    #[serde(rename = "strangers")]
    unidentified: Vec<NodeId>,
    forgotten: HashSet<NodeId>,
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
        builder: TreeBuilder::default(),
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
    let mut walked = walk(page, document, &options, patience)?;
    if walked.lost_start {
        return Err(Fault::Stale("the place to read on from is no longer on the page".into()));
    }
    reading.generations.insert(document, walked.generation);
    ask_accessibility(page, document, &mut walked.items)?;
    for mut item in walked.items {
        let known = page.world(document)?.nodes.get(&item.id);
        let is_entered = item.role == "iframe" && !reading.builder.is_cut();
        let frame = if is_entered { known.and_then(|known| known.frame.clone()) } else { None };
        let Some(frame) = frame else {
            reading.builder.push(document, depth, item);
            continue;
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
        let (Some(inner), false) = (inner, failed) else { continue };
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
    let mut rounds = 0;
    loop {
        let walked: WalkResult = page.js(document, "walk", (options, options.extent.is_view))?;
        if !walked.forgotten.is_empty() {
            page.world(document)?.nodes.retain(|node, _| !walked.forgotten.contains(node));
            page.tabs
                .refs
                .forget(|key| key.document == document && walked.forgotten.contains(&key.node));
        }
        rounds += 1;
        if !identify_elements(page, document, &walked.unidentified)? || rounds == MOST_ROUNDS {
            return Ok(walked);
        }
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
    let world = page.world(document)?;
    let session = world.session.clone();
    let asked = items.iter_mut().filter(|item| item.ask);
    let asked: Vec<_> =
        asked.filter_map(|item| Some((world.nodes.get(&item.id)?.backend, item))).collect();
    let ask = |(node, _): &(_, _)| {
        calls::send(
            page,
            &session,
            &GetPartialTree { backend_node_id: *node, fetch_relatives: false },
        )
    };
    let pending = asked.iter().map(ask).collect();
    for ((_, item), answer) in asked.into_iter().zip(calls::receive_all(page, pending, None)) {
        let node = match answer {
            Err(Fault::Gone(_)) => None,
            answer => answer?.nodes.into_iter().next().filter(|node| !node.ignored),
        };
        let Some(known) = page.world(document)?.nodes.get_mut(&item.id) else { continue };
        match (node, &known.role_and_name) {
            (Some(node), _) => {
                let (role, name, states) =
                    (item.role.clone(), item.name.clone(), item.states.clone());
                item.adopt(&node);
                if item.own_name {
                    item.name.clone_from(&name);
                }
                let differs = item.role != role || item.name != name || item.states != states;
                known.role_and_name = differs.then(|| (item.role.clone(), item.name.clone()));
            }
            (None, Some(last)) => (item.role, item.name) = last.clone(),
            (None, None) => {}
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
