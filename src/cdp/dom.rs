//! The DOM and DOMDebugger domains: what a script in the page cannot see or do.

use super::Empty;
use super::page::FrameId;
use super::runtime::{ContextId, ObjectId, RemoteObject};

/// Names a node within one renderer process only.
pub type BackendNodeId = u64;

method!("DOM.enable", Enable {} -> Empty);
method!("DOM.disable", Disable {} -> Empty);
method!("Overlay.enable", EnableOverlay {} -> Empty);
method!("Overlay.disable", DisableOverlay {} -> Empty);

method!("DOM.resolveNode", ResolveNode {
    backend_node_id: BackendNodeId,
    /// The page's own world, if omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    execution_context_id: Option<ContextId>,
    object_group: &'static str,
} -> Resolved);
received!(Resolved { object: RemoteObject });

method!("DOM.describeNode", DescribeObject<'a> { object_id: &'a ObjectId } -> Described);
received!(Described { node: Node });
received!(Node {
    backend_node_id: BackendNodeId,
    /// The frame that it holds. The root element has that of its own document.
    frame_id: Option<FrameId>,
    #[serde(default)]
    shadow_roots: Vec<Node>,
    shadow_root_type: Option<String>,
});

method!("DOM.getFrameOwner", GetFrameOwner<'a> { frame_id: &'a FrameId } -> FrameOwner);
received!(FrameOwner { backend_node_id: BackendNodeId });

method!("DOM.setFileInputFiles", SetFileInputFiles<'a> {
    files: &'a [String],
    backend_node_id: BackendNodeId,
} -> Empty);
method!("DOM.setFileInputFiles", SetFilesOfObject<'a> { files: [&'a str; 1], object_id: &'a ObjectId } -> Empty);

method!("DOMDebugger.getEventListeners", GetEventListeners<'a> {
    object_id: &'a ObjectId,
    depth: i32,
    pierce: bool,
} -> Listeners);
received!(Listeners { listeners: Vec<Listener> });
received!(Listener { r#type: String, backend_node_id: Option<BackendNodeId> });
