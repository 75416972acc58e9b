//! Running an agent's JavaScript, where it sees the page's globals.

use super::fault::{Attempt, Fault};
use super::locate::Pick;
use super::world::{NO_ARGS, SCRATCH, raw};
use super::{Page, Step, Target};
use crate::bail;
use crate::base::Result;
use crate::base::text::clip;
use crate::cdp::dom::ResolveNode;
use crate::cdp::runtime::{Argument, CallFunctionOn, ObjectId, Returns};
use crate::snapshot::{Key, clean};
use serde_json::Value;

impl Page<'_> {
    /// Evaluates `source`. If that gives a function, it is called: with the target's element, if any, and `argument`.
    pub fn evaluate(&mut self, source: &str, argument: &Value, on: Option<&Target>) -> Result<Value> {
        self.guard.before(&Step::JavaScript)?;
        let (key, handle) = match on {
            Some(target) => self.with_target(target, Pick::Only, |page, key| Ok((key, page.handle_in_page(key)?)))?,
            None => self.reading(|page, top| Ok((Key::new(top, 0), page.handle_in_page(Key::new(top, 0))?)))?,
        };
        let session = self.world(key.document)?.session.clone();
        let values = [raw(&source), raw(argument), raw(&if on.is_some() { "one" } else { "page" })];
        let mut arguments: Vec<Argument> = values.iter().map(|value| Argument::Value(value)).collect();
        arguments.push(Argument::ObjectId(&handle));
        let function_declaration =
            &format!("function (...all) {{\n{}\nreturn evaluateSource(...all);\n}}", include_str!("js/evaluate.js"));
        let call = CallFunctionOn {
            function_declaration,
            object_id: &handle,
            arguments: &arguments,
            await_promise: true,
            object_group: SCRATCH,
            returns: Returns::JSON,
        };
        self.tabs.touched = true;
        let evaluated = self.call(&session, &call);
        self.release_scratch(key.document);
        let evaluated = match evaluated {
            Err(Fault::Gone(why)) => bail!(Uncertain, "The JavaScript ran, but gave no result: {}.", clean(&why)),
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

    /// An element, or the document for node 0, in the page's own world.
    fn handle_in_page(&mut self, key: Key) -> Attempt<ObjectId> {
        self.refuse_near_secrets()?;
        self.js::<serde::de::IgnoredAny>(key.document, "check", [key.node])?;
        let backend_node_id = self.summary(key)?.backend_node_id;
        let session = self.world(key.document)?.session.clone();
        let resolved =
            self.call(&session, &ResolveNode { backend_node_id, execution_context_id: None, object_group: SCRATCH })?;
        resolved.object.object_id.ok_or_else(Fault::gone)
    }

    /// A script can reach into the other frames of its origin, so a secret anywhere in the tab counts.
    pub(super) fn refuse_near_secrets(&mut self) -> Attempt<()> {
        let tab = self.current_tab()?;
        for frame in self.tabs.frames_of(&tab) {
            let document = self.tabs.frames.get(&frame).and_then(|frame| frame.document);
            let Some(document) =
                document.filter(|document| self.tabs.worlds.get(document).is_some_and(|world| world.given_secret))
            else {
                continue;
            };
            if self.js::<bool>(document, "holdsSecret", NO_ARGS)? {
                bail!(
                    Refused,
                    "Refused: a field on this page holds a secret. Submit the form or empty the field first."
                );
            }
        }
        Ok(())
    }
}
