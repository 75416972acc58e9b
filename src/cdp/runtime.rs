//! The Runtime domain. `Runtime.enable` is left out on purpose: pages can detect it.

use super::Empty;
use serde::Serialize;
use serde_json::value::RawValue;

id!(ObjectId);

/// Repeats across renderer processes, unlike an [`ObjectId`].
pub type ContextId = i64;

method!("Runtime.runIfWaitingForDebugger", RunIfWaitingForDebugger {} -> Empty);
method!("Runtime.terminateExecution", TerminateExecution {} -> Empty);
method!("Runtime.releaseObjectGroup", ReleaseObjectGroup { object_group: &'static str } -> Empty);

// Chrome answers this one by interrupting JavaScript, so it tells a spinning script from a long
// layout.
method!("Performance.getMetrics", GetMetrics {} -> Empty);

method!("Runtime.evaluate", Evaluate<'a> { expression: &'a str, context_id: ContextId } -> Evaluated);
method!("Runtime.evaluate", EvaluateInPage<'a> { expression: &'a str } -> Evaluated);
method!("Runtime.evaluate", EvaluateToJson<'a> { expression: &'a str, return_by_value: bool } -> Evaluated);
method!("Runtime.evaluate", EvaluateAwaited<'a> {
    expression: &'a str,
    await_promise: bool,
    return_by_value: bool,
} -> Evaluated);

method!("Runtime.callFunctionOn", CallFunctionOn<'a> {
    function_declaration: &'a str,
    object_id: &'a ObjectId,
    arguments: &'a [Argument<'a>],
    await_promise: bool,
    object_group: &'static str,
    #[serde(flatten)]
    returns: Returns,
} -> Evaluated);

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Argument<'a> {
    Value(&'a RawValue),
    ObjectId(&'a ObjectId),
}

/// The form in which a result comes back.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Returns {
    ReturnByValue(bool),
    SerializationOptions(Serialization),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Serialization {
    serialization: &'static str,
    max_depth: u32,
}

impl Returns {
    pub const JSON: Self = Self::ReturnByValue(true);
    /// For an array of elements: each one's backend id and shadow root, closed ones too, in one
    /// reply.
    pub const NODES: Self =
        Self::SerializationOptions(Serialization { serialization: "deep", max_depth: 2 });
}

received!(Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> });
received!(RemoteObject {
    object_id: Option<ObjectId>,
    value: Option<Box<RawValue>>,
    description: Option<String>,
    deep_serialized_value: Option<Deep<Vec<Deep<NodeSummary>>>>,
});
received!(ExceptionDetails { text: String, exception: Option<RemoteObject> });
received!(NodeSummary {
    backend_node_id: super::dom::BackendNodeId,
    frame_id: Option<super::page::FrameId>,
    local_name: Option<String>,
    mode: Option<String>,
    shadow_root: Option<Box<Deep<NodeSummary>>>,
});

#[derive(Debug, serde::Deserialize)]
pub struct Deep<T> {
    pub value: Option<T>,
}
