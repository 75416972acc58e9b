//! A queue of the tabs' events, kept while a script has handlers for them.

use super::event_log::{self, Download, PageEvent};
use crate::cdp::network::{RequestId, ResourceType};
use crate::cdp::{Event, SessionId, TargetId};
use crate::page::Tabs;
use crate::page::network::response::Response;
use std::collections::HashMap;

const MOST_EVENTS: usize = 20_000;

pub enum TabEvent {
    Console {
        level: String,
        text: String,
    },
    /// An uncaught error, in Chrome's words.
    Error(String),
    Request(RequestInfo),
    /// With Chrome's name for the error.
    RequestFailed(RequestInfo, String),
    Response(Response),
    Download(Download),
    Popup(TargetId),
}

#[derive(Clone)]
pub struct RequestInfo {
    pub url: String,
    pub method: String,
    pub kind: ResourceType,
}

#[derive(Default)]
pub struct EventFeed {
    is_on: bool,
    has_overflowed: bool,
    events: Vec<(TargetId, TabEvent)>,
    open_requests: HashMap<RequestId, RequestInfo>,
}

impl EventFeed {
    pub fn start(&mut self) {
        self.is_on = true;
    }

    /// Says whether events were lost.
    pub fn stop(&mut self) -> bool {
        std::mem::take(self).has_overflowed
    }

    /// Each with its tab, oldest first.
    pub fn take(&mut self) -> Vec<(TargetId, TabEvent)> {
        std::mem::take(&mut self.events)
    }
}

pub fn on_event(tabs: &mut Tabs, session: Option<&SessionId>, event: &Event) {
    if !tabs.event_feed.is_on {
        return;
    }
    let Some(entry) = entry_for(tabs, session, event) else { return };
    let feed = &mut tabs.event_feed;
    if feed.events.len() < MOST_EVENTS {
        feed.events.push(entry);
    } else {
        feed.has_overflowed = true;
    }
}

fn entry_for(
    tabs: &mut Tabs,
    session: Option<&SessionId>,
    event: &Event,
) -> Option<(TargetId, TabEvent)> {
    match event {
        Event::Attached(new) if new.target_info.r#type == "page" => {
            let popup = TabEvent::Popup(new.target_info.target_id.clone());
            return Some((new.target_info.opener_id.clone()?, popup));
        }
        Event::DownloadWillBegin(began) => {
            // Another session's has no frame here.
            let tab = tabs.targets.frame(&began.frame_id)?.tab.clone();
            let download = Download { url: began.url.clone(), guid: began.guid.clone() };
            return Some((tab, TabEvent::Download(download)));
        }
        _ => {}
    }
    let tab = tabs.targets.tab_id_of(session?)?.clone();
    let open_requests = &mut tabs.event_feed.open_requests;
    let event = match event {
        Event::Printed(printed) => match printed.message.text.strip_prefix(tabs.worlds.channel()) {
            Some(report) => {
                let thrown: serde_json::Value = serde_json::from_str(report).ok()?;
                TabEvent::Error(thrown["text"].as_str()?.into())
            }
            None => {
                let message = &printed.message;
                TabEvent::Console { level: message.level.clone(), text: message.text.clone() }
            }
        },
        Event::Logged(logged) => {
            TabEvent::Console { level: logged.entry.level.clone(), text: logged.entry.text.clone() }
        }
        // Playwright leaves out Chrome's own request for the icon, too.
        Event::RequestWillBeSent(began) if is_reported(&began.request.url) => {
            let sent = RequestInfo {
                url: began.request.url.clone(),
                method: began.request.method.clone(),
                kind: began.r#type.unwrap_or(ResourceType::Other),
            };
            open_requests.insert(began.request_id.clone(), sent.clone());
            TabEvent::Request(sent)
        }
        Event::LoadingFailed(failed) => {
            let sent = open_requests.remove(&failed.request_id)?;
            TabEvent::RequestFailed(sent, failed.error_text.clone())
        }
        Event::LoadingFinished(finished) => {
            open_requests.remove(&finished.request_id);
            return None;
        }
        _ => match event_log::page_event(&mut tabs.targets, session, event)? {
            PageEvent::Response(response) if is_reported(&response.url) => {
                TabEvent::Response(response)
            }
            _ => return None,
        },
    };
    Some((tab, event))
}

fn is_reported(url: &str) -> bool {
    !url.starts_with("data:") && !url.ends_with("/favicon.ico")
}
