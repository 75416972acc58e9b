//! Running the operations of `js/entry.js` in a document, and reading their results.

use super::calls::{self, PendingCall};
use crate::base::text::clip;
use crate::base::{Error, ErrorKind};
use crate::cdp::dom::{BackendNodeId, ResolveNode};
use crate::cdp::framing;
use crate::cdp::runtime::{
    Argument, CallFunctionOn, Evaluated, NodeSummary, ObjectId, ReleaseObjectGroup, RemoteObject,
    Returns,
};
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::snapshot::{DocumentId, Item, Key, Piece, clean, describe};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use std::time::Instant;

/// Handles in this group are released as soon as they have been used.
pub const SCRATCH: &str = "scratch";
/// For operations that take no arguments.
pub const NO_ARGS: [(); 0] = [];

/// An operation of `js/entry.js` in flight.
#[must_use]
pub struct PendingOperation {
    pub document: DocumentId,
    pending: PendingCall<Evaluated>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum OperationResult {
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

pub fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).unwrap_or_default()
}

pub fn start_js(
    page: &mut Page,
    document: DocumentId,
    operation: &str,
    args: impl Serialize,
) -> Attempt<PendingOperation> {
    start_operation(page, document, operation, &raw(&args), &[])
}

fn start_operation(
    page: &mut Page,
    document: DocumentId,
    operation: &str,
    args: &RawValue,
    handles: &[ObjectId],
) -> Attempt<PendingOperation> {
    let mut arguments = vec![Argument::Value(args)];
    arguments.extend(handles.iter().map(Argument::ObjectId));
    // The trace shows the function's name.
    let function =
        format!("function {operation}(...all) {{ return this.call({operation:?}, ...all) }}");
    let pending = start_on_entry(page, document, &function, &arguments, Returns::JSON)?;
    Ok(PendingOperation { document, pending })
}

fn start_on_entry(
    page: &mut Page,
    document: DocumentId,
    function_declaration: &str,
    arguments: &[Argument],
    returns: Returns,
) -> Attempt<PendingCall<Evaluated>> {
    let world = page.world(document)?;
    let (session, entry) = (world.session.clone(), world.entry.clone());
    let call = CallFunctionOn {
        function_declaration,
        object_id: &entry,
        arguments,
        await_promise: true,
        object_group: SCRATCH,
        returns,
    };
    Ok(calls::send(page, &session, &call).of_our_own())
}

pub fn finish_js<T: DeserializeOwned>(
    page: &mut Page,
    running: PendingOperation,
    patience: Option<Instant>,
) -> Attempt<T> {
    let value = finish_operation(page, running, patience)?;
    serde_json::from_str(value.get()).map_err(unreadable)
}

fn finish_operation(
    page: &mut Page,
    running: PendingOperation,
    patience: Option<Instant>,
) -> Attempt<Box<RawValue>> {
    let evaluated = calls::receive(page, running.pending, patience)?;
    let quoted = result_of(evaluated)?.value.ok_or_else(Fault::gone)?;
    let json: String = serde_json::from_str(quoted.get()).map_err(unreadable)?;
    match serde_json::from_str(&framing::repair(json.into_bytes())).map_err(unreadable)? {
        OperationResult::Value(value) => Ok(value),
        OperationResult::Problem(problem) => Err(fault_of(page, running.document, problem)),
    }
}

fn fault_of(page: &mut Page, document: DocumentId, problem: Problem) -> Fault {
    let mut nodes = problem.nodes.iter();
    let mut parts = problem.message.split("{}");
    let mut message = clean(parts.next().unwrap_or_default());
    for part in parts {
        let node = nodes.next().map(|item| mention(page, document, item)).unwrap_or_default();
        let gap = if part.starts_with(' ') { " " } else { "" };
        message = format!("{message} {node}{gap}{}", clean(part)).trim_start().into();
    }
    match problem.kind {
        ProblemKind::Stale => Fault::Stale(message),
        ProblemKind::NotYet => Fault::NotYet(message),
        ProblemKind::Refused => Error::refusal(format!("{message}.")).into(),
        ProblemKind::Usage => {
            ErrorKind::Usage.error(format!("Bad selector or pattern: {message}.")).into()
        }
    }
}

/// An element as it is named in a message, with its ref.
pub fn mention(page: &mut Page, document: DocumentId, item: &Item) -> String {
    Piece::print(&describe(Key::new(document, item.id), item), &mut page.tabs.refs)
}

pub fn name_of(page: &mut Page, key: Key) -> Attempt<String> {
    let item: Item = page.js(key.document, "check", [key.node])?;
    Ok(mention(page, key.document, &item))
}

/// What the protocol says of the elements that `function` lists.
pub fn summaries(
    page: &mut Page,
    document: DocumentId,
    function: &str,
    args: impl Serialize,
) -> Attempt<Vec<Option<NodeSummary>>> {
    let pending =
        start_on_entry(page, document, function, &[Argument::Value(&raw(&args))], Returns::NODES)?;
    let list = result_of(calls::receive(page, pending, None)?)?
        .deep_serialized_value
        .and_then(|deep| deep.value);
    release_scratch(page, document);
    Ok(list.unwrap_or_default().into_iter().map(|node| node.value).collect())
}

/// The protocol's view of one element, or of the document for node 0.
pub fn summary(page: &mut Page, key: Key) -> Attempt<NodeSummary> {
    let found =
        summaries(page, key.document, "function (ids) { return this.nodes(ids) }", [key.node])?;
    found
        .into_iter()
        .flatten()
        .next()
        .ok_or_else(|| Fault::Stale("the element is no longer on the page".into()))
}

/// Runs an operation on nodes that are known only by their protocol ids. Those that are gone
/// are left out.
pub fn js_on_nodes<T: DeserializeOwned>(
    page: &mut Page,
    document: DocumentId,
    operation: &str,
    nodes: &[BackendNodeId],
) -> Attempt<T> {
    let world = page.world(document)?;
    let (session, execution_context_id) = (world.session.clone(), Some(world.context));
    let resolve = |node: &BackendNodeId| ResolveNode {
        backend_node_id: *node,
        execution_context_id,
        object_group: SCRATCH,
    };
    let resolving = nodes.iter().map(|node| calls::send(page, &session, &resolve(node))).collect();
    let handles: Vec<_> = calls::receive_all(page, resolving, None)
        .into_iter()
        .filter_map(|found| found.ok()?.object.object_id)
        .collect();
    let running = start_operation(page, document, operation, &raw(&NO_ARGS), &handles)?;
    let result = finish_js(page, running, None);
    release_scratch(page, document);
    result
}

pub fn release_scratch(page: &mut Page, document: DocumentId) {
    if let Some(world) = page.tabs.worlds.get(document) {
        page.tabs.link.notify(Some(&world.session), &ReleaseObjectGroup { object_group: SCRATCH });
    }
}

fn unreadable(cause: serde_json::Error) -> Fault {
    ErrorKind::Failed.error(format!("The page's answer cannot be read: {cause}.")).into()
}

/// An exception here is a fault of our own scripts, or a page that broke the DOM under them.
pub fn result_of(evaluated: Evaluated) -> Attempt<RemoteObject> {
    let Some(details) = evaluated.exception_details else { return Ok(evaluated.result) };
    let why = details.exception.and_then(|exception| exception.description).unwrap_or(details.text);
    Err(ErrorKind::Failed
        .error(format!("Could not read the page: {}", clip(&clean(&why), 400)))
        .into())
}
