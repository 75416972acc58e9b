//! An element of the shared tab, on which the operations of `in-tab.js` run in a world that the
//! page cannot see.

use super::tab_link::TabLink;
use crate::cdp::SessionId;
use crate::cdp::dom::{BackendNodeId, DescribeObject, ResolveNode};
use crate::cdp::page::{CreateIsolatedWorld, FrameId};
use crate::cdp::runtime::{
    Argument, CallFunctionOn, ContextId, Evaluate, ObjectId, RemoteObject, Returns,
};
use crate::page::{FileRequest, ViewState};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::to_raw_value;

const OPERATIONS: &str = concat!(
    "function (name, argument) {\n",
    include_str!("in-tab.js"),
    "return operationsOn(this)[name](argument);\n}"
);
/// Frames and shadow roots are nested no deeper in a page that a person could use.
const DEEPEST: usize = 32;

pub struct Element {
    session: SessionId,
    world: ContextId,
    handle: ObjectId,
}

impl Element {
    /// What has the focus, through frames and shadow roots. That may be the body.
    pub fn focused(link: &mut TabLink, scene: &ViewState) -> Option<Self> {
        let mut frame = scene.top_frame.clone()?;
        let mut element = Self::focused_in(link, scene, &frame)?;
        for _ in 0..DEEPEST {
            let describe = DescribeObject { object_id: &element.handle };
            let node = link.ask_page(&element.session, &describe)?.node;
            let mut roots = node.shadow_roots.iter();
            let root = roots.find(|root| root.shadow_root_type.as_deref() != Some("user-agent"));
            let inner = match (node.frame_id.filter(|inner| *inner != frame), root) {
                (Some(inner), _) => {
                    frame = inner;
                    Self::focused_in(link, scene, &frame)
                }
                (None, Some(root)) => element.focused_below(link, root.backend_node_id),
                (None, None) => None,
            };
            let Some(inner) = inner else { break };
            element = inner;
        }
        Some(element)
    }

    /// The field of this element's document whose list or calendar has been opened.
    pub fn open_field_nearby(&self, link: &mut TabLink, channel: &str) -> Option<Self> {
        let handle =
            self.run(link, "openField", &channel, Returns::ReturnByValue(false))?.object_id?;
        Some(Self { session: self.session.clone(), world: self.world, handle })
    }

    pub fn of_chooser(link: &mut TabLink, request: &FileRequest) -> Option<Self> {
        let world = world_in(link, &request.session, &request.frame)?;
        Self::resolve(link, &request.session, world, request.input?)
    }

    pub fn call<T: DeserializeOwned>(
        &self,
        link: &mut TabLink,
        operation: &str,
        argument: &impl Serialize,
    ) -> Option<T> {
        let result = self.run(link, operation, argument, Returns::JSON)?;
        serde_json::from_str(result.value?.get()).ok()
    }

    pub fn focused_in(link: &mut TabLink, scene: &ViewState, frame: &FrameId) -> Option<Self> {
        let session = scene.frames.get(frame)?;
        let world = world_in(link, session, frame)?;
        let active = Evaluate { expression: "document.activeElement", context_id: world };
        let handle = link.ask_page(session, &active)?.result.object_id?;
        Some(Self { session: session.clone(), world, handle })
    }

    fn focused_below(&self, link: &mut TabLink, shadow_root: BackendNodeId) -> Option<Self> {
        let root = Self::resolve(link, &self.session, self.world, shadow_root)?;
        let active = root.run(link, "activeElement", &(), Returns::ReturnByValue(false))?;
        Some(Self { handle: active.object_id?, ..root })
    }

    fn resolve(
        link: &mut TabLink,
        session: &SessionId,
        world: ContextId,
        backend_node_id: BackendNodeId,
    ) -> Option<Self> {
        let resolve =
            ResolveNode { backend_node_id, execution_context_id: Some(world), object_group: "" };
        let handle = link.ask_page(session, &resolve)?.object.object_id?;
        Some(Self { session: session.clone(), world, handle })
    }

    fn run(
        &self,
        link: &mut TabLink,
        operation: &str,
        argument: &impl Serialize,
        returns: Returns,
    ) -> Option<RemoteObject> {
        let (operation, argument) = (to_raw_value(operation).ok()?, to_raw_value(argument).ok()?);
        let call = CallFunctionOn {
            function_declaration: OPERATIONS,
            object_id: &self.handle,
            arguments: &[Argument::Value(&operation), Argument::Value(&argument)],
            await_promise: false,
            object_group: "",
            returns,
        };
        let evaluated = link.ask_page(&self.session, &call)?;
        evaluated.exception_details.is_none().then_some(evaluated.result)
    }
}

/// Chrome makes a world of one name only once in each document.
fn world_in(link: &mut TabLink, session: &SessionId, frame_id: &FrameId) -> Option<ContextId> {
    let world_name = &format!("live view {}", frame_id.0);
    let world = link.ask_page(session, &CreateIsolatedWorld { frame_id, world_name })?;
    Some(world.execution_context_id)
}
