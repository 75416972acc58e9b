//! Our isolated world in each document, where the scripts of `js/` run unseen by the page.

use super::Page;
use super::calls::Pending;
use super::fault::{Attempt, Fault};
use crate::base::{Error, ErrorKind};
use crate::cdp::dom::{BackendNodeId, GetFrameOwner, ResolveNode};
use crate::cdp::page::{CreateIsolatedWorld, FrameId};
use crate::cdp::runtime::{
    Argument, CallFunctionOn, ContextId, Evaluate, Evaluated, NodeSummary, ObjectId,
    ReleaseObjectGroup, Returns,
};
use crate::cdp::{SessionId, framing};
use crate::snapshot::{DocumentId, Item, Key, NodeId, Piece, clean, describe};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use std::collections::{HashMap, HashSet};
use std::time::Instant;

const LIBRARY: &str = concat!(
    include_str!("js/dom.js"),
    include_str!("js/roles.js"),
    include_str!("js/identity.js"),
    include_str!("js/items.js"),
    include_str!("js/walk.js"),
    include_str!("js/view.js"),
    include_str!("js/query.js"),
    include_str!("js/aim.js"),
    include_str!("js/scroll.js"),
    include_str!("js/dismiss.js"),
    include_str!("js/fields.js"),
    include_str!("js/pickers.js"),
    include_str!("js/files.js"),
    include_str!("js/settle.js"),
    include_str!("js/capture.js"),
    include_str!("js/inspect.js"),
    include_str!("js/reach.js"),
    include_str!("js/perf.js"),
    include_str!("js/entry.js"),
);

/// Handles in this group are released as soon as they have been used.
pub(super) const SCRATCH: &str = "scratch";

/// What runs in the page's own world, before its scripts.
pub(super) fn early_source(channel: &str, untracked: bool) -> String {
    let (errors, tracker) = (include_str!("js/errors.js"), include_str!("js/tracker.js"));
    let tracking =
        if untracked { String::new() } else { format!("{tracker}\ninstallTracker({channel:?});") };
    format!("(() => {{\n{errors}\nreportErrors({channel:?});\n{tracking}\n}})()")
}

pub(super) struct World {
    pub frame: FrameId,
    pub session: SessionId,
    pub context: ContextId,
    /// Calls go through this handle: unlike the context's id, it cannot come to mean another
    /// document.
    entry: ObjectId,
    pub document_handle: Option<ObjectId>,
    pub nodes: HashMap<NodeId, Known>,
    pub listening: HashSet<BackendNodeId>,
    pub given_secret: bool,
}

/// What the protocol has said of an element.
pub(super) struct Known {
    pub backend: BackendNodeId,
    /// The frame that it holds.
    pub frame: Option<FrameId>,
    pub closed_root_adopted: bool,
    /// Chrome says nothing of what lies behind a modal, so its last word is kept.
    pub role_and_name: Option<(String, String)>,
}

/// An operation of `js/entry.js` in flight.
#[must_use]
pub(super) struct Running {
    pub document: DocumentId,
    pending: Pending<Evaluated>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Value(Box<RawValue>),
    Problem(Problem),
}

#[derive(Deserialize)]
struct Problem {
    kind: ProblemKind,
    message: String,
    nodes: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ProblemKind {
    Stale,
    NotYet,
    Refused,
    Usage,
}

/// For operations that take no arguments.
pub(super) const NO_ARGS: [(); 0] = [];

pub(super) fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).unwrap_or_default()
}

impl Page<'_> {
    /// The frame's present document, with our world installed in it.
    pub(super) fn document_in(
        &mut self,
        frame: &FrameId,
        patience: Option<Instant>,
    ) -> Attempt<DocumentId> {
        let known = self.tabs.frames.get(frame).ok_or_else(Fault::gone)?;
        if let Some(document) = known.document {
            return Ok(document);
        }
        let (session, moves) = (known.session.clone(), known.moves);
        let creating =
            self.send(&session, &CreateIsolatedWorld { frame_id: frame, world_name: "reader" });
        let context = self.receive(creating, patience)?.execution_context_id;
        let expression = format!(
            "((channel) => {{\n\"use strict\";\n{LIBRARY}\nreturn entry;\n}})({:?})",
            self.tabs.channel
        );
        let installing =
            self.send(&session, &Evaluate { expression: &expression, context_id: context });
        let entry =
            finished(self.receive(installing, patience)?)?.object_id.ok_or_else(Fault::gone)?;
        self.keep_in_front(&session)?;
        let document = self.tabs.next_serial();
        // A history step within the document is harmless here, but is not told apart from a new
        // document.
        let known = self
            .tabs
            .frames
            .get_mut(frame)
            .filter(|known| known.moves == moves)
            .ok_or_else(Fault::gone)?;
        known.document = Some(document);
        let unannounced = known.moves == 0;
        let (nodes, listening, given_secret) = Default::default();
        self.tabs.worlds.insert(
            document,
            World {
                frame: frame.clone(),
                session,
                context,
                entry,
                document_handle: None,
                nodes,
                listening,
                given_secret,
            },
        );
        if unannounced {
            // The document was there before our set-up, so no event has given its address.
            let url = self.js::<super::navigate::State>(document, "pageState", NO_ARGS)?.url;
            self.tabs
                .frames
                .get_mut(frame)
                .into_iter()
                .for_each(|known| known.url.clone_from(&url));
        }
        Ok(document)
    }

    /// A tab behind another gets no frames without this. It is sent only to a renderer that has
    /// just answered: one that gets it before its first document crashes.
    pub(super) fn keep_in_front(&mut self, session: &SessionId) -> Attempt<()> {
        let Some(tab) =
            self.tabs.list.iter_mut().find(|tab| tab.session == *session && !tab.kept_in_front)
        else {
            return Ok(());
        };
        tab.kept_in_front = true;
        self.tabs.keep_drawing();
        self.call(session, &crate::cdp::emulation::SetFocusEmulationEnabled { enabled: true })
            .map(drop)
    }

    pub(super) fn world(&mut self, document: DocumentId) -> Attempt<&mut World> {
        self.tabs.worlds.get_mut(&document).ok_or_else(Fault::gone)
    }

    /// Runs an operation. `args` must serialise as an array.
    pub(super) fn js<T: DeserializeOwned>(
        &mut self,
        document: DocumentId,
        operation: &str,
        args: impl Serialize,
    ) -> Attempt<T> {
        read_answer(self.run_operation(document, operation, raw(&args)))
    }

    /// Not generic, because `js` is compiled once for each pair of types.
    fn run_operation(
        &mut self,
        document: DocumentId,
        operation: &str,
        args: Box<RawValue>,
    ) -> Attempt<Box<RawValue>> {
        let running = self.start_operation(document, operation, &args, &[])?;
        self.finish_operation(running, None)
    }

    pub(super) fn start_js(
        &mut self,
        document: DocumentId,
        operation: &str,
        args: impl Serialize,
    ) -> Attempt<Running> {
        self.start_operation(document, operation, &raw(&args), &[])
    }

    fn start_operation(
        &mut self,
        document: DocumentId,
        operation: &str,
        args: &RawValue,
        handles: &[ObjectId],
    ) -> Attempt<Running> {
        let name = raw(&operation);
        let mut arguments = vec![Argument::Value(&name), Argument::Value(args)];
        arguments.extend(handles.iter().map(Argument::ObjectId));
        let pending = self.start_on_entry(
            document,
            "function (...all) { return this.call(...all) }",
            &arguments,
            Returns::JSON,
        )?;
        Ok(Running { document, pending })
    }

    fn start_on_entry(
        &mut self,
        document: DocumentId,
        function_declaration: &str,
        arguments: &[Argument],
        returns: Returns,
    ) -> Attempt<Pending<Evaluated>> {
        let world = self.world(document)?;
        let (session, entry) = (world.session.clone(), world.entry.clone());
        let call = CallFunctionOn {
            function_declaration,
            object_id: &entry,
            arguments,
            await_promise: true,
            object_group: SCRATCH,
            returns,
        };
        Ok(self.send(&session, &call))
    }

    pub(super) fn finish_js<T: DeserializeOwned>(
        &mut self,
        running: Running,
        patience: Option<Instant>,
    ) -> Attempt<T> {
        read_answer(self.finish_operation(running, patience))
    }

    fn finish_operation(
        &mut self,
        running: Running,
        patience: Option<Instant>,
    ) -> Attempt<Box<RawValue>> {
        let evaluated = self.receive(running.pending, patience)?;
        let quoted = finished(evaluated)?.value.ok_or_else(Fault::gone)?;
        let json: String = serde_json::from_str(quoted.get()).map_err(unreadable)?;
        match serde_json::from_str(&framing::repair(json.into_bytes())).map_err(unreadable)? {
            Answer::Value(value) => Ok(value),
            Answer::Problem(problem) => Err(self.fault_of(running.document, problem)),
        }
    }

    fn fault_of(&mut self, document: DocumentId, problem: Problem) -> Fault {
        let mut nodes = problem.nodes.iter();
        let mut parts = problem.message.split("{}");
        let mut message = clean(parts.next().unwrap_or_default());
        for part in parts {
            let node = nodes.next().map(|item| self.mention(document, item)).unwrap_or_default();
            let gap = if part.starts_with(' ') { " " } else { "" };
            message = format!("{message} {node}{gap}{}", clean(part)).trim_start().into();
        }
        match problem.kind {
            ProblemKind::Stale => Fault::Stale(message.into()),
            ProblemKind::NotYet => Fault::NotYet(message.into()),
            ProblemKind::Refused => Error::refusal(format!("{message}.")).into(),
            ProblemKind::Usage => {
                ErrorKind::Usage.error(format!("Bad selector or pattern: {message}.")).into()
            }
        }
    }

    /// An element as it is named in a message, with its ref.
    pub(super) fn mention(&mut self, document: DocumentId, item: &Item) -> String {
        Piece::print(&describe(Key::new(document, item.id), item), &mut self.tabs.refs)
    }

    /// What the protocol says of the elements that `function` lists.
    pub(super) fn summaries(
        &mut self,
        document: DocumentId,
        function: &str,
        args: impl Serialize,
    ) -> Attempt<Vec<Option<NodeSummary>>> {
        let pending = self.start_on_entry(
            document,
            function,
            &[Argument::Value(&raw(&args))],
            Returns::NODES,
        )?;
        let list = finished(self.receive(pending, None)?)?
            .deep_serialized_value
            .and_then(|deep| deep.value);
        self.release_scratch(document);
        Ok(list.unwrap_or_default().into_iter().map(|node| node.value).collect())
    }

    /// The protocol's view of one element, or of the document for node 0.
    pub(super) fn summary(&mut self, key: Key) -> Attempt<NodeSummary> {
        let found =
            self.summaries(key.document, "function (ids) { return this.nodes(ids) }", [key.node])?;
        found
            .into_iter()
            .flatten()
            .next()
            .ok_or_else(|| Fault::Stale("the element is no longer on the page".into()))
    }

    /// The document in the page's own world. Listing listeners from ours makes Chrome give our
    /// world elements that belong to the page's, and can crash the renderer.
    pub(super) fn document_handle(&mut self, document: DocumentId) -> Attempt<ObjectId> {
        if let Some(handle) = &self.world(document)?.document_handle {
            return Ok(handle.clone());
        }
        let backend_node_id = self.summary(Key::new(document, 0))?.backend_node_id;
        let session = self.world(document)?.session.clone();
        // With no group, Chrome makes no handle for each listener that it finds below this one.
        let resolved = self.call(
            &session,
            &ResolveNode { backend_node_id, execution_context_id: None, object_group: "" },
        )?;
        let handle = resolved.object.object_id.ok_or_else(Fault::gone)?;
        Ok(self.world(document)?.document_handle.insert(handle).clone())
    }

    /// Runs an operation on nodes that are known only by their protocol ids. Those that are gone
    /// are left out.
    pub(super) fn js_on_nodes<T: DeserializeOwned>(
        &mut self,
        document: DocumentId,
        operation: &str,
        nodes: &[BackendNodeId],
    ) -> Attempt<T> {
        let world = self.world(document)?;
        let (session, execution_context_id) = (world.session.clone(), Some(world.context));
        let resolve = |node: &BackendNodeId| ResolveNode {
            backend_node_id: *node,
            execution_context_id,
            object_group: SCRATCH,
        };
        let resolving = nodes.iter().map(|node| self.send(&session, &resolve(node))).collect();
        let handles: Vec<_> = self
            .receive_all(resolving, None)
            .into_iter()
            .filter_map(|found| found.ok()?.object.object_id)
            .collect();
        let running = self.start_operation(document, operation, &raw(&NO_ARGS), &handles)?;
        let result = self.finish_js(running, None);
        self.release_scratch(document);
        result
    }

    pub(super) fn release_scratch(&mut self, document: DocumentId) {
        if let Some(world) = self.tabs.worlds.get(&document) {
            self.tabs
                .link
                .notify(Some(&world.session), &ReleaseObjectGroup { object_group: SCRATCH });
        }
    }

    /// The `iframe` element that holds a document, or `None` for a tab's own.
    pub(super) fn owner_of(&mut self, document: DocumentId) -> Attempt<Option<Key>> {
        let id = self.world(document)?.frame.clone();
        let frame = self.tabs.frames.get(&id).ok_or_else(Fault::gone)?;
        let Some(parent) = frame.parent.clone() else { return Ok(None) };
        if let Some(owner) =
            frame.owner.filter(|owner| self.tabs.worlds.contains_key(&owner.document))
        {
            return Ok(Some(owner));
        }
        let outer = self.document_in(&parent, None)?;
        let session = self.world(outer)?.session.clone();
        let element = self.call(&session, &GetFrameOwner { frame_id: &id })?.backend_node_id;
        let owner = self
            .js_on_nodes::<Option<NodeId>>(outer, "adopt", &[element])?
            .map(|node| Key::new(outer, node));
        self.tabs.frames.get_mut(&id).ok_or_else(Fault::gone)?.owner =
            Some(owner.ok_or_else(Fault::gone)?);
        Ok(owner)
    }

    /// The `iframe` elements around a document, the nearest first.
    pub(super) fn owners_of(&mut self, mut document: DocumentId) -> Attempt<Vec<Key>> {
        let mut owners = Vec::new();
        while let Some(owner) = self.owner_of(document)? {
            owners.push(owner);
            document = owner.document;
        }
        Ok(owners)
    }

    /// The document inside an element, if it is a frame.
    pub(super) fn document_inside(&mut self, element: Key) -> Attempt<Option<DocumentId>> {
        let Some(frame) = self.summary(element)?.frame_id else { return Ok(None) };
        // The root element is reported with the id of its own frame.
        if frame == self.world(element.document)?.frame {
            return Ok(None);
        }
        self.enter_frame(element, &frame, None).map(Some)
    }

    pub(super) fn enter_frame(
        &mut self,
        owner: Key,
        frame: &FrameId,
        patience: Option<Instant>,
    ) -> Attempt<DocumentId> {
        if !self.tabs.frames.contains_key(frame) {
            // A page that comes back from Chrome's cache, or from another session, does not
            // announce its frames.
            let world = self.world(owner.document)?;
            let (parent, session) = (world.frame.clone(), world.session.clone());
            let tab = self.tabs.sessions.get(&session).cloned().ok_or_else(Fault::gone)?;
            self.tabs.place_frame(frame, Some(parent), tab, session);
        }
        self.tabs.frames.get_mut(frame).into_iter().for_each(|frame| frame.owner = Some(owner));
        self.document_in(frame, patience)
    }
}

fn read_answer<T: DeserializeOwned>(answer: Attempt<Box<RawValue>>) -> Attempt<T> {
    serde_json::from_str(answer?.get()).map_err(unreadable)
}

fn unreadable(cause: serde_json::Error) -> Fault {
    ErrorKind::Failed.error(format!("The page's answer cannot be read: {cause}.")).into()
}

/// An exception here is a fault of our own scripts, or a page that broke the DOM under them.
fn finished(evaluated: Evaluated) -> Attempt<crate::cdp::runtime::RemoteObject> {
    let Some(details) = evaluated.exception_details else { return Ok(evaluated.result) };
    let why = details.exception.and_then(|exception| exception.description).unwrap_or(details.text);
    Err(ErrorKind::Failed
        .error(format!("Could not read the page: {}", crate::base::text::clip(&clean(&why), 400)))
        .into())
}
