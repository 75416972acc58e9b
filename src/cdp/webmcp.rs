//! The WebMCP domain: tools that a page offers to agents.

use super::Empty;
use super::dom::BackendNodeId;
use super::page::FrameId;
use super::runtime::RemoteObject;
use serde_json::Value;

method!("WebMCP.enable", Enable {} -> Empty);
method!("WebMCP.invokeTool", InvokeTool<'a> {
    frame_id: &'a FrameId,
    tool_name: &'a str,
    input: &'a Value,
} -> Invocation);
received!(Invocation { invocation_id: String });

received!(
    #[derive(Clone)]
    Tool {
        name: String,
        description: String,
        input_schema: Option<Value>,
        annotations: Option<Annotations>,
        frame_id: FrameId,
        /// Set for a tool that is a form.
        backend_node_id: Option<BackendNodeId>,
    }
);
received!(
    #[derive(Clone)]
    Annotations {
        #[serde(default)]
        autosubmit: bool,
    }
);
received!(ToolsAdded { tools: Vec<Tool> });
received!(ToolsRemoved { tools: Vec<RemovedTool> });
received!(RemovedTool { name: String, frame_id: FrameId });
received!(ToolResponded {
    invocation_id: String,
    status: String,
    output: Option<Value>,
    error_text: Option<String>,
    exception: Option<RemoteObject>,
});
