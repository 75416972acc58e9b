//! The events that we act on.

use super::{Empty, browser, console, fetch, input, network, page, security, target, webmcp};

macro_rules! events {
    ($($name:literal => $variant:ident($params:ty),)*) => {
        #[derive(Debug)]
        pub enum Event { $($variant($params),)* }

        impl Event {
            pub(super) fn parse(method: &str, params: &str) -> Option<Self> {
                match method {
                    $($name => serde_json::from_str(params).ok().map(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

events! {
    "Browser.downloadProgress" => DownloadProgress(browser::DownloadProgress),
    "Browser.downloadWillBegin" => DownloadWillBegin(browser::DownloadWillBegin),
    "Console.messageAdded" => Printed(console::MessageAdded),
    "Fetch.authRequired" => AuthRequired(fetch::AuthRequired),
    "Fetch.requestPaused" => RequestPaused(fetch::RequestPaused),
    "Input.dragIntercepted" => DragIntercepted(input::DragIntercepted),
    "Inspector.targetCrashed" => Crashed(Empty),
    "Log.entryAdded" => Logged(console::EntryAdded),
    "Network.dataReceived" => DataReceived(network::DataReceived),
    "Network.eventSourceMessageReceived" => MessageReceived(network::Traffic),
    "Network.loadingFailed" => LoadingFailed(network::LoadingFailed),
    "Network.loadingFinished" => LoadingFinished(network::LoadingFinished),
    "Network.requestWillBeSent" => RequestWillBeSent(network::RequestWillBeSent),
    "Network.responseReceived" => ResponseReceived(network::ResponseReceived),
    "Network.webSocketClosed" => SocketClosed(network::Traffic),
    "Network.webSocketCreated" => SocketCreated(network::SocketCreated),
    "Network.webSocketFrameError" => SocketFailed(network::SocketFailed),
    "Network.webSocketFrameReceived" => SocketReceived(network::Traffic),
    "Network.webSocketFrameSent" => SocketSent(network::Traffic),
    "Network.webSocketHandshakeResponseReceived" => SocketAnswered(network::SocketAnswered),
    "Page.documentOpened" => DocumentOpened(page::DocumentOpened),
    "Page.fileChooserOpened" => FileChooserOpened(page::FileChooserOpened),
    "Page.frameAttached" => FrameAttached(page::FrameAttached),
    "Page.frameDetached" => FrameDetached(page::FrameDetached),
    "Page.frameNavigated" => FrameNavigated(page::FrameNavigated),
    "Page.frameRequestedNavigation" => FrameRequestedNavigation(page::FrameRequestedNavigation),
    "Page.frameStartedNavigating" => FrameStartedNavigating(page::FrameStartedNavigating),
    "Page.frameStoppedLoading" => FrameStoppedLoading(page::FrameStoppedLoading),
    "Page.javascriptDialogClosed" => DialogClosed(Empty),
    "Page.javascriptDialogOpening" => DialogOpening(page::DialogOpening),
    "Page.lifecycleEvent" => Lifecycle(page::Lifecycle),
    "Page.navigatedWithinDocument" => NavigatedWithinDocument(page::NavigatedWithinDocument),
    "Page.screencastFrame" => ScreencastFrame(page::ScreencastFrame),
    "Page.windowOpen" => WindowOpen(page::WindowOpen),
    "Security.certificateError" => CertificateError(security::CertificateError),
    "Target.attachedToTarget" => Attached(target::AttachedToTarget),
    "Target.detachedFromTarget" => Detached(target::DetachedFromTarget),
    "Target.targetCreated" => TargetCreated(target::OneTarget),
    "WebMCP.toolResponded" => ToolResponded(webmcp::ToolResponded),
    "WebMCP.toolsAdded" => ToolsAdded(webmcp::ToolsAdded),
    "WebMCP.toolsRemoved" => ToolsRemoved(webmcp::ToolsRemoved),
}
