//! Events that are kept for the scripts that wait for them: dialogs, responses, downloads, file
//! choosers and navigations.

use crate::cdp::dom::BackendNodeId;
use crate::cdp::page::FrameId;
use crate::cdp::{Event, SessionId, TargetId};
use crate::page::dialog::Dialog;
use crate::page::network::response::Response;
use crate::page::targets::Targets;
use std::collections::VecDeque;

const MOST_DIALOGS: usize = 50;
const MOST_ENTRIES: usize = 5000;

#[derive(Debug, Clone)]
pub enum PageEvent {
    Response(Response),
    Download(Download),
    Chooser(FileChooser),
    /// A tab's top frame went to another address.
    Navigation(TargetId),
}

#[derive(Debug, Clone)]
pub struct Download {
    pub url: String,
    pub guid: String,
}

#[derive(Debug, Clone)]
pub struct FileChooser {
    pub tab: TargetId,
    pub multiple: bool,
    pub(in crate::page) frame: FrameId,
    pub(in crate::page) input: Option<BackendNodeId>,
}

#[derive(Default)]
pub struct EventLog {
    dialogs: VecDeque<(TargetId, Dialog)>,
    /// Events other than dialogs are kept only while somebody listens.
    listeners: usize,
    entries: Vec<PageEvent>,
}

impl EventLog {
    pub fn has_listeners(&self) -> bool {
        self.listeners > 0
    }

    /// Gives the position of the next event.
    pub fn listen(&mut self) -> usize {
        self.listeners += 1;
        self.entries.len()
    }

    pub fn stop_listening(&mut self) {
        self.listeners = self.listeners.saturating_sub(1);
        if !self.has_listeners() {
            self.entries = Vec::new();
        }
    }

    pub fn get(&self, position: usize) -> Option<&PageEvent> {
        self.entries.get(position)
    }

    pub fn take_dialogs(&mut self) -> VecDeque<(TargetId, Dialog)> {
        std::mem::take(&mut self.dialogs)
    }

    pub fn on_event(&mut self, targets: &mut Targets, session: Option<&SessionId>, event: &Event) {
        let tab = session.and_then(|session| targets.tab_id_of(session));
        if let (Event::DialogOpening(opening), Some(tab)) = (event, tab) {
            if self.dialogs.len() > MOST_DIALOGS {
                self.dialogs.pop_front();
            }
            let dialog = Dialog {
                kind: opening.r#type,
                message: opening.message.clone(),
                default_text: opening.default_prompt.clone(),
            };
            self.dialogs.push_back((tab.clone(), dialog));
        } else if self.has_listeners() && self.entries.len() < MOST_ENTRIES {
            self.entries.extend(page_event(targets, session, event));
        }
    }
}

/// `None` for an event that no script can wait for.
pub(super) fn page_event(
    targets: &mut Targets,
    session: Option<&SessionId>,
    event: &Event,
) -> Option<PageEvent> {
    if let Event::DownloadWillBegin(began) = event {
        let download = Download { url: began.url.clone(), guid: began.guid.clone() };
        return Some(PageEvent::Download(download));
    }
    let session = session?;
    let tab = targets.tab_id_of(session)?.clone();
    Some(match event {
        Event::ResponseReceived(got) if !got.response.url.starts_with("data:") => {
            let method = targets.tab_mut(&tab).and_then(|tab| tab.log.method_of(&got.request_id));
            let headers = got.response.headers.iter();
            PageEvent::Response(Response {
                tab,
                url: got.response.url.clone(),
                method: method.unwrap_or_default(),
                status: got.response.status,
                headers: headers
                    .map(|(name, value)| (name.to_lowercase(), value.clone()))
                    .collect(),
                session: session.clone(),
                id: got.request_id.clone(),
            })
        }
        Event::FileChooserOpened(opened) => PageEvent::Chooser(FileChooser {
            tab,
            multiple: opened.mode == "selectMultiple",
            frame: opened.frame_id.clone(),
            input: opened.backend_node_id,
        }),
        Event::FrameNavigated(went) if went.frame.id.0 == tab.0 => PageEvent::Navigation(tab),
        Event::NavigatedWithinDocument(went) if went.frame_id.0 == tab.0 => {
            PageEvent::Navigation(tab)
        }
        _ => return None,
    })
}
