//! The Target domain: pages, out-of-process frames and cookie jars.

use super::Empty;
use serde::Serialize;

id!(SessionId);
id!(TargetId);
id!(
    /// A cookie jar apart from the profile's own.
    BrowserContextId
);

method!("Target.setAutoAttach", SetAutoAttach {
    auto_attach: bool,
    wait_for_debugger_on_start: bool,
    flatten: bool,
    filter: Vec<Filter>,
} -> Empty);

#[derive(Debug, Serialize)]
pub struct Filter {
    r#type: &'static str,
}

impl SetAutoAttach {
    /// Attach to new targets of these types before they run anything.
    pub fn paused(types: &[&'static str]) -> Self {
        let filter = types.iter().map(|r#type| Filter { r#type }).collect();
        Self { auto_attach: true, wait_for_debugger_on_start: true, flatten: true, filter }
    }
}

method!("Target.setDiscoverTargets", SetDiscoverTargets { discover: bool, filter: [Filter; 1] } -> Empty);

impl SetDiscoverTargets {
    pub fn pages() -> Self {
        Self { discover: true, filter: [Filter { r#type: "page" }] }
    }
}

method!("Target.createTarget", CreateHiddenTarget<'a> {
    url: &'static str,
    hidden: bool,
    background: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    browser_context_id: Option<&'a BrowserContextId>,
} -> CreatedTarget);
method!("Target.createTarget", CreateTarget<'a> {
    url: &'a str,
    background: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    browser_context_id: Option<&'a BrowserContextId>,
} -> CreatedTarget);
received!(CreatedTarget { target_id: TargetId });

method!("Target.closeTarget", CloseTarget<'a> { target_id: &'a TargetId } -> Empty);
method!("Target.detachFromTarget", DetachFromTarget<'a> { session_id: &'a SessionId } -> Empty);
method!("Target.attachToTarget", AttachToTarget<'a> { target_id: &'a TargetId, flatten: bool } -> Attachment);
method!("Target.attachToBrowserTarget", AttachToBrowserTarget {} -> Attachment);
received!(Attachment { session_id: SessionId });
method!("Target.activateTarget", ActivateTarget<'a> { target_id: &'a TargetId } -> Empty);

method!("Target.getTargets", GetTargets {} -> Targets);
received!(Targets { target_infos: Vec<TargetInfo> });

method!("Target.getTargets", GetTabStrip { filter: [Filter; 1] } -> TabStrip);
received!(TabStrip { target_infos: Vec<StripTab> });
received!(StripTab { target_id: TargetId, url: String, embedder_data: Option<StripPlace> });
received!(StripPlace { tab_active: Option<bool> });

impl GetTabStrip {
    pub fn all() -> Self {
        Self { filter: [Filter { r#type: "tab" }] }
    }
}

impl StripTab {
    pub fn is_in_front(&self) -> bool {
        self.embedder_data.as_ref().is_some_and(|place| place.tab_active == Some(true))
    }
}

method!("Target.getTargetInfo", GetTargetInfo<'a> { target_id: &'a TargetId } -> OneTarget);
received!(OneTarget { target_info: TargetInfo });

received!(TargetInfo {
    target_id: TargetId,
    r#type: String,
    title: String,
    url: String,
    opener_id: Option<TargetId>,
    parent_frame_id: Option<super::page::FrameId>,
    browser_context_id: Option<BrowserContextId>,
});
received!(AttachedToTarget { session_id: SessionId, target_info: TargetInfo });
received!(DetachedFromTarget { session_id: SessionId });

method!("Target.createBrowserContext", CreateBrowserContext { dispose_on_detach: bool } -> CreatedContext);
received!(CreatedContext { browser_context_id: BrowserContextId });
method!("Target.disposeBrowserContext", DisposeBrowserContext<'a> {
    browser_context_id: &'a BrowserContextId,
} -> Empty);
