//! The Page domain: frames, navigation, dialogs and captures.

use super::Empty;
use super::dom::BackendNodeId;
use super::network::StreamHandle;
use super::runtime::ContextId;
use serde::{Deserialize, Serialize};

id!(FrameId);

method!("Page.enable", Enable {} -> Empty);
method!("Page.setLifecycleEventsEnabled", SetLifecycleEventsEnabled { enabled: bool } -> Empty);
method!("Page.setInterceptFileChooserDialog", SetInterceptFileChooserDialog { enabled: bool } -> Empty);
method!("Page.addScriptToEvaluateOnNewDocument", AddScriptOnNewDocument<'a> { source: &'a str } -> Empty);
method!("Page.addScriptToEvaluateOnNewDocument", AddScriptToWorld<'a> {
    source: &'a str,
    world_name: &'a str,
} -> Empty);

method!("Page.addScriptToEvaluateOnNewDocument", AddInitScript<'a> { source: &'a str } -> AddedScript);
received!(AddedScript { identifier: String });
method!("Page.removeScriptToEvaluateOnNewDocument", RemoveInitScript { identifier: String } -> Empty);

method!("Page.getLayoutMetrics", GetLayoutMetrics {} -> LayoutMetrics);
received!(LayoutMetrics { css_visual_viewport: VisualViewport });
received!(VisualViewport { offset_x: f64, offset_y: f64 });

method!("Page.createIsolatedWorld", CreateIsolatedWorld<'a> {
    frame_id: &'a FrameId,
    world_name: &'a str,
} -> IsolatedWorld);
received!(IsolatedWorld { execution_context_id: ContextId });

method!("Page.getFrameTree", GetFrameTree {} -> Frames);
received!(Frames { frame_tree: FrameTree });
received!(FrameTree { frame: Frame });
received!(Frame {
    id: FrameId,
    parent_id: Option<FrameId>,
    name: Option<String>,
    url: String,
    url_fragment: Option<String>,
    mime_type: String,
    /// Set when the frame shows Chrome's error page in place of this address.
    unreachable_url: Option<String>,
});

method!("Page.navigate", Navigate<'a> { url: &'a str } -> Navigated);
received!(Navigated {
    error_text: Option<String>,
    #[serde(default)]
    is_download: bool,
});
method!("Page.reload", Reload {} -> Empty);
method!("Page.bringToFront", BringToFront {} -> Empty);
method!("Page.close", Close {} -> Empty);
method!("Page.stopLoading", StopLoading {} -> Empty);

method!("Page.getNavigationHistory", GetNavigationHistory {} -> History);
received!(History { current_index: i64, entries: Vec<HistoryEntry> });
received!(HistoryEntry { id: i64, url: String, transition_type: String });
method!("Page.navigateToHistoryEntry", NavigateToHistoryEntry { entry_id: i64 } -> Empty);

method!("Page.handleJavaScriptDialog", HandleDialog<'a> { accept: bool, prompt_text: &'a str } -> Empty);

method!("Page.captureScreenshot", CaptureScreenshot {
    clip: Clip,
    capture_beyond_viewport: bool,
} -> Screenshot);
received!(Screenshot { data: String });

/// In CSS pixels from the document's corner.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub scale: f64,
}

method!("Page.startScreencast", StartScreencast { format: &'static str, quality: u8 } -> Empty);
method!("Page.startScreencast", StartUnseenScreencast {
    max_width: u32,
    max_height: u32,
    every_nth_frame: i32,
} -> Empty);
method!("Page.stopScreencast", StopScreencast {} -> Empty);
method!("Page.screencastFrameAck", ScreencastFrameAck { session_id: i64 } -> Empty);
received!(
    #[derive(Clone)]
    ScreencastFrame { data: String, metadata: ScreencastMetadata, session_id: i64 }
);
received!(
    #[derive(Clone)]
    ScreencastMetadata { device_width: f64, device_height: f64 }
);

method!("Page.printToPDF", PrintToPdf {
    paper_width: f64,
    paper_height: f64,
    landscape: bool,
    print_background: bool,
    transfer_mode: &'static str,
} -> Streamed);
method!("Page.startScreenRecording", StartScreenRecording {} -> Streamed);
method!("Page.stopScreenRecording", StopScreenRecording {} -> Empty);
received!(Streamed { stream: StreamHandle });

received!(DocumentOpened { frame: Frame });
received!(FrameAttached { frame_id: FrameId, parent_frame_id: FrameId });
received!(FrameDetached { frame_id: FrameId, reason: String });
received!(FrameNavigated { frame: Frame, r#type: String });
received!(FrameRequestedNavigation { frame_id: FrameId, url: String, disposition: String });
received!(FrameStartedNavigating { frame_id: FrameId, url: String });
received!(FrameStoppedLoading { frame_id: FrameId });
received!(NavigatedWithinDocument { frame_id: FrameId, url: String });
received!(WindowOpen { user_gesture: bool });
received!(Lifecycle { frame_id: FrameId, name: String });
received!(FileChooserOpened { frame_id: FrameId, mode: String, backend_node_id: Option<BackendNodeId> });
received!(DialogOpening {
    r#type: DialogKind,
    message: String,
    #[serde(default)]
    default_prompt: String,
});

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}
