//! The Accessibility domain: what Chrome says an element is.

use super::dom::BackendNodeId;

method!("Accessibility.getPartialAXTree", GetPartialTree {
    backend_node_id: BackendNodeId,
    fetch_relatives: bool,
} -> Nodes);
received!(Nodes { nodes: Vec<Node> });

received!(Node {
    ignored: bool,
    role: Option<Value>,
    name: Option<Value>,
    #[serde(default)]
    properties: Vec<Property>,
});
received!(Property { name: String, value: Value });
received!(Value {
    /// A string, a boolean or a number, by the property.
    #[serde(default)]
    value: serde_json::Value,
});
