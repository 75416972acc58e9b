//! Running an agent's JavaScript, where it sees the page's globals.

use super::fault::{Attempt, Fault};
use super::locate::Pick;
use super::world::{NO_ARGS, SCRATCH, raw};
use super::{Page, Property, Target};
use crate::base::Result;
use crate::base::text::clip;
use crate::cdp::dom::ResolveNode;
use crate::cdp::runtime::{Argument, CallFunctionOn, ObjectId, Returns};
use crate::snapshot::{DocumentId, NodeId, clean};
use crate::{bail, refuse};
use serde_json::Value;

/// Where JavaScript runs, and what a function is given before its argument.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    Page,
    /// The frame that holds this element. A function is given only its argument.
    Beside(&'a Target),
    One(&'a Target),
    /// The array of the present matches.
    All(&'a Target),
}

impl Page<'_> {
    /// Evaluates `source`. If that gives a function, it is called with the subject and `argument`.
    pub fn evaluate(&mut self, source: &str, argument: &Value, subject: Subject) -> Result<Value> {
        self.allow_javascript(source, argument)?;
        let (document, handles) = match subject {
            Subject::Page => self.reading(|page, top| page.handles_in_page(top, &[]))?,
            Subject::Beside(target) => self.with_target(target, Pick::Only, |page, key| {
                page.handles_in_page(key.document, &[])
            })?,
            Subject::One(target) => self.with_target(target, Pick::Only, |page, key| {
                page.js::<Value>(key.document, "propertiesOf", ([key.node], Property::Visible))?;
                page.handles_in_page(key.document, &[key.node])
            })?,
            Subject::All(target) => self.with_matches(target, |page, found| {
                let matches = found
                    .iter()
                    .find(|it| !it.all.is_empty())
                    .or(found.first())
                    .ok_or_else(Fault::gone)?;
                page.handles_in_page(matches.document, &matches.all)
            })?,
        };
        let (handle, elements) = handles.split_first().ok_or_else(Fault::gone)?;
        let session = self.world(document)?.session.clone();
        let leading = match subject {
            Subject::Page | Subject::Beside(_) => "page",
            Subject::One(_) => "one",
            Subject::All(_) => "all",
        };
        let values = [raw(&source), raw(argument), raw(&leading)];
        let mut arguments: Vec<Argument> =
            values.iter().map(|value| Argument::Value(value)).collect();
        arguments.extend(elements.iter().map(Argument::ObjectId));
        let function_declaration = &format!(
            "function (...all) {{\n{}\nreturn evaluateSource(...all);\n}}",
            include_str!("js/evaluate.js")
        );
        let call = CallFunctionOn {
            function_declaration,
            object_id: handle,
            arguments: &arguments,
            await_promise: true,
            object_group: SCRATCH,
            returns: Returns::JSON,
        };
        self.tabs.touched = true;
        let evaluated = self.call(&session, &call);
        self.release_scratch(document);
        let evaluated = match evaluated {
            Err(Fault::Gone(why)) => {
                bail!(Uncertain, "The JavaScript ran, but gave no result: {}.", clean(&why))
            }
            Err(Fault::Dialog(_) | Fault::Loading(_)) => return Ok(Value::Null),
            evaluated => evaluated?,
        };
        if let Some(details) = evaluated.exception_details {
            let thrown = details.exception.and_then(|thrown| {
                thrown.description.or(thrown.value.map(|value| value.get().into()))
            });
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
        &mut self,
        document: DocumentId,
        elements: &[NodeId],
    ) -> Attempt<(DocumentId, Vec<ObjectId>)> {
        self.refuse_near_secrets()?;
        let nodes = self.summaries(
            document,
            "function (ids) { return this.nodes(ids) }",
            [&[0], elements].concat(),
        )?;
        let replaced = || Fault::Stale("the element is no longer on the page".into());
        let nodes: Vec<_> = nodes.into_iter().collect::<Option<_>>().ok_or_else(replaced)?;
        let session = self.world(document)?.session.clone();
        let resolve = |backend_node_id| ResolveNode {
            backend_node_id,
            execution_context_id: None,
            object_group: SCRATCH,
        };
        let resolving =
            nodes.iter().map(|node| self.send(&session, &resolve(node.backend_node_id))).collect();
        let handles = self
            .receive_all(resolving, None)
            .into_iter()
            .map(|it| it?.object.object_id.ok_or_else(Fault::gone));
        Ok((document, handles.collect::<Attempt<_>>()?))
    }

    /// A script can reach into the other frames of its origin, so a secret anywhere in the tab
    /// counts.
    pub(super) fn refuse_near_secrets(&mut self) -> Attempt<()> {
        let tab = self.current_tab()?;
        for frame in self.tabs.frames_of(&tab) {
            let document = self.tabs.frames.get(&frame).and_then(|frame| frame.document);
            let Some(document) = document.filter(|document| {
                self.tabs.worlds.get(document).is_some_and(|world| world.given_secret)
            }) else {
                continue;
            };
            if self.js::<bool>(document, "holdsSecret", NO_ARGS)? {
                refuse!(
                    "a field on this page holds a secret. Submit the form or empty the \
                     field first."
                );
            }
        }
        Ok(())
    }
}
