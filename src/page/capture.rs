//! Reads part of a page into a tree: a walk of each frame, with Chrome's accessibility tree as the
//! authority on what the elements are.

use super::Page;
use super::fault::{Attempt, Fault};
use super::world::Known;
use crate::cdp::accessibility::GetPartialTree;
use crate::cdp::dom::GetEventListeners;
use crate::snapshot::{DocumentId, Item, Key, NodeId, Tree, TreeBuilder};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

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
/// A frame that is busy for longer is shown as such, so that an advert cannot hold up the page.
pub(super) const FRAME_PATIENCE: Duration = Duration::from_secs(2);
/// Each round finds the closed shadow roots one level further in.
const MOST_ROUNDS: usize = 12;

/// The part of a page to read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Scope {
    pub root: Option<Key>,
    pub start: Option<Key>,
}

/// How much to read, and for what.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Extent {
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
        let budget = if limit == 0 {
            f64::MAX
        } else {
            limit as f64 + crate::snapshot::wrap_width(limit) as f64
        };
        Self { budget, text_weight: 1.0, urls: false, prose: false, is_view: false }
    }
}

pub(super) struct Capture {
    pub tree: Tree,
    /// Each document's change count when it was read.
    pub generations: HashMap<DocumentId, u64>,
}

#[derive(Serialize)]
struct WalkOrder {
    root: Option<NodeId>,
    start: Option<NodeId>,
    offset: u32,
    #[serde(flatten)]
    extent: Extent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Walked {
    items: Vec<Item>,
    lost_start: bool,
    generation: u64,
    /// Elements that the protocol has not described yet.
    strangers: Vec<NodeId>,
    forgotten: HashSet<NodeId>,
}

struct Reading {
    /// The start, and the `iframe` elements that lead to it.
    path: Vec<Key>,
    builder: TreeBuilder,
    generations: HashMap<DocumentId, u64>,
}

impl Page<'_> {
    /// `top` is the tab's own document. Fails as stale if the scope's root or start is gone.
    pub(super) fn capture(
        &mut self,
        top: DocumentId,
        scope: Scope,
        extent: Extent,
    ) -> Attempt<Capture> {
        let mut reading = Reading {
            path: self.path_to(scope.start)?,
            builder: TreeBuilder::default(),
            generations: HashMap::new(),
        };
        let document = scope.root.map_or(top, |root| root.document);
        self.read_document(
            &mut reading,
            document,
            scope.root.map(|root| root.node),
            extent,
            0,
            None,
        )?;
        Ok(Capture { tree: reading.builder.finish(), generations: reading.generations })
    }

    pub(super) fn path_to(&mut self, place: Option<Key>) -> Attempt<Vec<Key>> {
        let Some(place) = place else { return Ok(Vec::new()) };
        if !self.tabs.worlds.contains_key(&place.document) {
            return Err(Fault::Stale("its frame was replaced".into()));
        }
        Ok([vec![place], self.owners_of(place.document)?].concat())
    }

    fn read_document(
        &mut self,
        reading: &mut Reading,
        document: DocumentId,
        root: Option<NodeId>,
        extent: Extent,
        depth: usize,
        patience: Option<Instant>,
    ) -> Attempt<()> {
        let start = reading.path.iter().find(|key| key.document == document);
        let order = WalkOrder {
            root,
            start: start.map(|key| key.node),
            offset: start.map_or(0, |key| key.offset),
            extent,
        };
        let mut walked = self.walk(document, &order, patience)?;
        if walked.lost_start {
            return Err(Fault::Stale("the place to read on from is no longer on the page".into()));
        }
        reading.generations.insert(document, walked.generation);
        self.ask_accessibility(document, &mut walked.items)?;
        for mut item in walked.items {
            let known = self.world(document)?.nodes.get(&item.id);
            let frame =
                known.and_then(|known| known.frame.clone()).filter(|_| item.role == "iframe");
            let Some(frame) = frame.filter(|_| !reading.builder.is_cut()) else {
                reading.builder.push(document, depth, item);
                continue;
            };
            let (owner, inner_depth) = (Key::new(document, item.id), depth + item.depth + 1);
            let inner_extent = Extent { budget: (extent.budget - item.spent).max(1.0), ..extent };
            let state =
                self.tabs.frames.get(&frame).map(|frame| {
                    (frame.stalled, frame.is_loading(), frame.answer.failure.is_some())
                });
            let (stalled, loading, failed) = state.unwrap_or_default();
            let patience = Some(
                Instant::now()
                    + if stalled { FRAME_PATIENCE / 20 } else { self.tabs.frame_patience() },
            );
            let inner = match self.enter_frame(owner, &frame, patience) {
                Err(Fault::Gone(_) | Fault::Slow) => None,
                entered => Some(entered?),
            };
            self.tabs
                .frames
                .get_mut(&frame)
                .into_iter()
                .for_each(|frame| frame.stalled = inner.is_none());
            let notes = [
                (loading, "still loading"),
                (failed, "failed to load"),
                (inner.is_none() && !loading, "not answering"),
            ];
            item.notes
                .extend(notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.into()));
            reading.builder.push(document, depth, item);
            match inner.filter(|_| !failed).map(|inner| {
                self.read_document(reading, inner, None, inner_extent, inner_depth, patience)
            }) {
                Some(Err(Fault::Gone(_) | Fault::Slow)) => {
                    let text =
                        Some("(this frame is busy or loading, and could not be read)".into());
                    reading.builder.push(
                        document,
                        inner_depth,
                        Item { id: owner.node, text, ..Item::default() },
                    );
                }
                Some(read) => read?,
                None => {}
            }
        }
        Ok(())
    }

    fn walk(
        &mut self,
        document: DocumentId,
        order: &WalkOrder,
        patience: Option<Instant>,
    ) -> Attempt<Walked> {
        if patience.is_some() {
            let ping = self.start_js(document, "pageState", super::world::NO_ARGS)?;
            self.finish_js::<IgnoredAny>(ping, patience)?;
        }
        if !order.extent.prose {
            self.mark_listeners(document)?;
        }
        let mut rounds = 0;
        loop {
            let walked: Walked = self.js(document, "walk", (order, order.extent.is_view))?;
            if !walked.forgotten.is_empty() {
                self.world(document)?.nodes.retain(|node, _| !walked.forgotten.contains(node));
                self.tabs
                    .refs
                    .forget(|key| key.document == document && walked.forgotten.contains(&key.node));
            }
            rounds += 1;
            if !self.meet(document, &walked.strangers)? || rounds == MOST_ROUNDS {
                return Ok(walked);
            }
        }
    }

    /// Tells the walk which elements listen for a press.
    pub(super) fn mark_listeners(&mut self, document: DocumentId) -> Attempt<()> {
        let handle = self.document_handle(document)?;
        let session = self.world(document)?.session.clone();
        let listeners = self
            .call(&session, &GetEventListeners { object_id: &handle, depth: -1, pierce: true })?
            .listeners;
        let pressed = listeners
            .into_iter()
            .filter(|listener| PRESS_EVENTS.contains(&listener.r#type.as_str()));
        let world = self.world(document)?;
        let marked = std::mem::take(&mut world.listening);
        let mut fresh = Vec::new();
        for node in pressed.filter_map(|listener| listener.backend_node_id) {
            let is_new = !marked.contains(&node);
            let has_room = !is_new || fresh.len() < MOST_NEW_LISTENERS;
            if has_room && world.listening.insert(node) && is_new {
                fresh.push(node);
            }
        }
        if fresh.is_empty() { Ok(()) } else { self.js_on_nodes(document, "markListening", &fresh) }
    }

    /// Learns the protocol's ids for elements, and says whether any turned out to hide a closed
    /// shadow root.
    fn meet(&mut self, document: DocumentId, strangers: &[NodeId]) -> Attempt<bool> {
        if strangers.is_empty() {
            return Ok(false);
        }
        let summaries = self.summaries(document, "function () { return this.strangers() }", ())?;
        let world = self.world(document)?;
        let mut roots = Vec::new();
        for (node, summary) in
            strangers.iter().zip(summaries).filter_map(|(node, summary)| Some((*node, summary?)))
        {
            let new = Known {
                backend: summary.backend_node_id,
                frame: None,
                closed_root_adopted: false,
                role_and_name: None,
            };
            let known = world.nodes.entry(node).or_insert(new);
            known.frame = summary.frame_id;
            // Chrome reports the insides of its own controls as closed roots too.
            let tag = summary.local_name.unwrap_or_default();
            let is_chromes = !tag.contains('-') && !may_host_shadow_root(&tag);
            let root = summary
                .shadow_root
                .and_then(|root| root.value)
                .filter(|root| root.mode.as_deref() == Some("closed"));
            if let Some(root) = root.filter(|_| !is_chromes && !known.closed_root_adopted) {
                known.closed_root_adopted = true;
                roots.push(root.backend_node_id);
            }
        }
        if !roots.is_empty() {
            self.js_on_nodes::<()>(document, "adoptClosedRoots", &roots)?;
        }
        Ok(!roots.is_empty())
    }

    fn ask_accessibility(&mut self, document: DocumentId, items: &mut [Item]) -> Attempt<()> {
        let world = self.world(document)?;
        let session = world.session.clone();
        let asked = items.iter_mut().filter(|item| item.ask);
        let asked: Vec<_> =
            asked.filter_map(|item| Some((world.nodes.get(&item.id)?.backend, item))).collect();
        let ask = |(node, _): &(_, _)| {
            self.send(&session, &GetPartialTree { backend_node_id: *node, fetch_relatives: false })
        };
        let pending = asked.iter().map(ask).collect();
        for ((_, item), answer) in asked.into_iter().zip(self.receive_all(pending, None)) {
            let node = match answer {
                Err(Fault::Gone(_)) => None,
                answer => answer?.nodes.into_iter().next().filter(|node| !node.ignored),
            };
            let Some(known) = self.world(document)?.nodes.get_mut(&item.id) else { continue };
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
}

/// The built-in elements that `attachShadow` accepts.
fn may_host_shadow_root(tag: &str) -> bool {
    "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span"
        .split(' ')
        .any(|host| host == tag)
}
