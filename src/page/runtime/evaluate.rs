//! Running an agent's JavaScript, where it sees the page's globals.

use super::operations::{self, SCRATCH, raw};
use super::page_scripts;
use super::{calls, documents};
use crate::bail;
use crate::base::Result;
use crate::base::text::clip;
use crate::cdp::dom::ResolveNode;
use crate::cdp::runtime::{Argument, CallFunctionOn, ObjectId, Returns};
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::page::guard::permit;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::read::inspect::Property;
use crate::snapshot::{DocumentId, NodeId, clean};
use serde_json::Value;

/// Where JavaScript runs, and what a function is given before its argument.
#[derive(Debug, Clone, Copy)]
pub enum EvaluateOn<'a> {
    Page,
    /// The frame that holds this element. A function is given only its argument.
    Beside(&'a Target),
    One(&'a Target),
    /// The array of the present matches.
    All(&'a Target),
    /// The array of these elements, which are in one frame.
    Each(&'a [Target]),
}

/// Evaluates `source`. If that gives a function, it is called with the subject and `argument`.
pub fn evaluate(
    page: &mut Page,
    source: &str,
    argument: &Value,
    subject: EvaluateOn,
) -> Result<Value> {
    crate::page::media::live_view::check_seen(page)?;
    permit::allow_javascript(page, source, argument)?;
    let (document, handles) = match subject {
        EvaluateOn::Page => {
            documents::with_document(page, |page, top| handles_in_page(page, top, &[]))?
        }
        EvaluateOn::Beside(target) => {
            locate::with_target(page, target, MatchRule::Only, |page, key| {
                handles_in_page(page, key.document, &[])
            })?
        }
        EvaluateOn::One(target) => {
            locate::with_target(page, target, MatchRule::Only, |page, key| {
                page.js::<Value>(key.document, "propertiesOf", ([key.node], Property::Visible))?;
                handles_in_page(page, key.document, &[key.node])
            })?
        }
        EvaluateOn::Each(targets) => {
            let mut keys = Vec::new();
            for target in targets {
                keys.push(locate::with_target(page, target, MatchRule::Only, |_, key| Ok(key))?);
            }
            let document = keys.first().ok_or_else(Fault::gone)?.document;
            if keys.iter().any(|key| key.document != document) {
                bail!(Usage, "The elements that JavaScript is given must be in one frame.");
            }
            // Chrome describes a repeated element only once.
            let mut nodes: Vec<_> = keys.iter().map(|key| key.node).collect();
            nodes.sort();
            nodes.dedup();
            let unique = handles_in_page(page, document, &nodes)?.1;
            let places = keys.iter().map(|key| 1 + nodes.partition_point(|node| *node < key.node));
            let handles = [0].into_iter().chain(places).filter_map(|at| unique.get(at).cloned());
            (document, handles.collect())
        }
        EvaluateOn::All(target) => locate::with_matches(page, target, |page, found| {
            let matches = found
                .iter()
                .find(|it| !it.all.is_empty())
                .or(found.first())
                .ok_or_else(Fault::gone)?;
            handles_in_page(page, matches.document, &matches.all)
        })?,
    };
    let (handle, elements) = handles.split_first().ok_or_else(Fault::gone)?;
    let session = page.world(document)?.session.clone();
    let leading = match subject {
        EvaluateOn::Page | EvaluateOn::Beside(_) => "page",
        EvaluateOn::One(_) => "one",
        EvaluateOn::All(_) | EvaluateOn::Each(_) => "all",
    };
    let values = [raw(&source), raw(argument), raw(&leading)];
    let mut arguments: Vec<Argument> = values.iter().map(|value| Argument::Value(value)).collect();
    arguments.extend(elements.iter().map(Argument::ObjectId));
    let function_declaration = &page_scripts::evaluator_source(page.tabs.worlds.channel());
    let call = CallFunctionOn {
        function_declaration,
        object_id: handle,
        arguments: &arguments,
        await_promise: true,
        object_group: SCRATCH,
        returns: Returns::JSON,
    };
    page.tabs.activity.touch();
    let evaluated = page.call(&session, &call);
    operations::release_scratch(page, document);
    let evaluated = match evaluated {
        Err(Fault::Gone(why)) => {
            bail!(Uncertain, "The JavaScript ran, but gave no result: {}.", clean(&why))
        }
        Err(Fault::Dialog(_) | Fault::Loading(_)) => return Ok(Value::Null),
        evaluated => evaluated?,
    };
    if let Some(details) = evaluated.exception_details {
        let thrown = details
            .exception
            .and_then(|thrown| thrown.description.or(thrown.value.map(|value| value.get().into())));
        let why = thrown.unwrap_or(details.text);
        bail!(
            Failed,
            "The JavaScript threw {}",
            clip(&clean(why.split("\n    at ").next().unwrap_or_default()), 500)
        );
    }
    match evaluated.result.value.map(|value| serde_json::from_str(value.get())) {
        Some(Err(cause)) => bail!(Failed, "The JavaScript's result cannot be read: {cause}."),
        Some(Ok(value)) => Ok(value),
        None => Ok(Value::Null),
    }
}

/// The document and then the elements, in the page's own world.
fn handles_in_page(
    page: &mut Page,
    document: DocumentId,
    elements: &[NodeId],
) -> Attempt<(DocumentId, Vec<ObjectId>)> {
    permit::refuse_near_secrets(page)?;
    let nodes = operations::summaries(
        page,
        document,
        "function (ids) { return this.nodes(ids) }",
        [&[0], elements].concat(),
    )?;
    let replaced = || Fault::Stale("the element is no longer on the page".into());
    let nodes: Vec<_> = nodes.into_iter().collect::<Option<_>>().ok_or_else(replaced)?;
    let session = page.world(document)?.session.clone();
    let resolve = |backend_node_id| ResolveNode {
        backend_node_id,
        execution_context_id: None,
        object_group: SCRATCH,
    };
    let resolving = nodes
        .iter()
        .map(|node| calls::send(page, &session, &resolve(node.backend_node_id)))
        .collect();
    let handles = calls::receive_all(page, resolving, None)
        .into_iter()
        .map(|it| it?.object.object_id.ok_or_else(Fault::gone));
    Ok((document, handles.collect::<Attempt<_>>()?))
}
