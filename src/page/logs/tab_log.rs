//! What each tab has printed, thrown and requested since it opened, in its frames too.

use super::ring::Ring;
use crate::base::text::{clip, prefix};
use crate::cdp::fetch::Header;
use crate::cdp::network::{
    self, RequestId, RequestWillBeSent, ResourceType, SocketCreated, Timing,
};
use crate::cdp::{Event, SessionId, TargetId};
use crate::page::Tabs;
use crate::page::network::response::Response;
use crate::page::network::routes::Routing;
use crate::snapshot::clean;
use serde::Deserialize;
use std::collections::HashMap;
use std::rc::Rc;

/// No text in a log is longer.
pub const KEPT_CHARS: usize = 3000;
const MOST_HEADERS: usize = 100;
const MOST_ERROR_NOTICES: usize = 5;
const STREAMED_TYPES: [&str; 4] =
    ["text/event-stream", "application/x-ndjson", "application/jsonl", "application/stream+json"];

/// One tab's console, errors and requests. The three share one run of entry numbers.
pub struct TabLog {
    pub console: Ring<ConsoleMessage>,
    /// Apart from the others, so that a chatty page cannot push its errors out.
    pub errors: Ring<ConsoleMessage>,
    pub network: Ring<LoggedRequest>,
    /// Entries up to this number are of earlier pages.
    pub page_began: u64,
    /// The same for the page that is on its way.
    next_page_began: Option<u64>,
    last_seq: u64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ConsoleMessage {
    /// The console's level, `exception` or `request`.
    pub kind: String,
    pub text: String,
    pub stack: String,
    pub url: String,
    pub line: Option<u32>,
    /// How often it came again straight away.
    pub repeats: u64,
    /// The number of the request that failed.
    request: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct LoggedRequest {
    pub method: String,
    pub url: String,
    pub kind: ResourceType,
    pub status: Option<u16>,
    /// Chrome's name for a network error, or `cancelled`.
    pub failure: Option<String>,
    /// Until its latest event.
    pub ms: Option<f64>,
    /// On the wire, once it has ended.
    pub bytes: Option<u64>,
    /// For a socket or a stream.
    pub messages: Option<Messages>,
    /// Of the body so far, uncompressed.
    pub decoded_bytes: u64,
    /// A route answered it, and no server.
    pub is_mocked: bool,
    /// In seconds since 1970.
    pub started_at: f64,
    /// Chrome leaves cookies out, here and in the response.
    pub headers: Rc<[Header]>,
    pub has_body: bool,
    pub head: Option<Rc<ResponseHead>>,
    /// By the clock of Chrome's events.
    pub began: f64,
    id: RequestId,
    /// Where its body can be asked for.
    holder: Option<SessionId>,
}

#[derive(Debug)]
pub struct ResponseHead {
    pub headers: Rc<[Header]>,
    pub media_type: String,
    pub protocol: Option<String>,
    pub timing: Option<Timing>,
}

/// What a socket or a stream has carried. For a response that a script reads, chunks count.
#[derive(Debug, Clone, Copy, Default)]
pub struct Messages {
    pub sent: u64,
    pub received: u64,
    pub closed: bool,
}

impl std::fmt::Display for Messages {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let state = if self.closed { "closed" } else { "open" };
        write!(out, "{state}, {} sent, {} received", self.sent, self.received)
    }
}

/// What `js/main/errors.js` says.
#[derive(Deserialize)]
struct ThrownError {
    text: String,
    calls: String,
    url: String,
    line: u32,
    top: bool,
}

fn truncated(text: &str) -> String {
    prefix(text, KEPT_CHARS).to_owned()
}

/// Chrome joins the values of one name with line breaks.
fn kept_headers(headers: &HashMap<String, String>) -> Rc<[Header]> {
    let lines = headers.iter().flat_map(|(name, values)| {
        values.split('\n').map(|value| Header::new(truncated(name), truncated(value)))
    });
    lines.take(MOST_HEADERS).collect()
}

impl ConsoleMessage {
    fn new(kind: &str, text: &str, url: Option<&str>, line: Option<u32>) -> Self {
        let (text, url) = (truncated(text), truncated(url.unwrap_or_default()));
        Self {
            kind: kind.into(),
            text,
            url,
            line: line.filter(|line| *line > 0),
            ..Self::default()
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.text, &self.kind, &self.url, self.line)
            == (&other.text, &other.kind, &other.url, other.line)
    }
}

impl TabLog {
    pub(in crate::page) fn new(entries: usize) -> Self {
        Self {
            console: Ring::new(entries),
            errors: Ring::new(entries),
            network: Ring::new(entries),
            page_began: 0,
            next_page_began: None,
            last_seq: 0,
        }
    }

    /// The request with this number, or the one that this error is about.
    pub fn request(&self, seq: u64) -> Option<&LoggedRequest> {
        self.network.get(self.errors.get(seq).and_then(|error| error.request).unwrap_or(seq))
    }

    fn add_message(&mut self, message: ConsoleMessage) {
        let is_printed = message.request.is_none();
        let is_error = ["error", "exception", "request"].contains(&message.kind.as_str());
        let seq = self.last_seq + 1;
        let mut rings = Vec::new();
        if is_printed {
            rings.push(&mut self.console);
        }
        if is_error {
            rings.push(&mut self.errors);
        }
        for ring in rings {
            match ring.update(1, true, |last| last.is_like(&message)) {
                Some((at, last)) if at > self.page_began => {
                    last.repeats += 1;
                    last.request = message.request;
                }
                _ => {
                    ring.push(seq, message.clone());
                    self.last_seq = seq;
                }
            }
        }
    }

    fn add_request(&mut self, began: &RequestWillBeSent, tab: &TargetId, routing: &Routing) {
        let kind = began.r#type.unwrap_or(ResourceType::Other);
        if let Some(redirect) = &began.redirect_response {
            self.update_request(&began.request_id, began.timestamp, true, |hop| {
                hop.set_response(redirect, routing)
            });
        } else if kind == ResourceType::Document
            && began.frame_id.as_ref().is_some_and(|frame| frame.0 == tab.0)
        {
            self.next_page_began = Some(self.last_seq);
        }
        // A worker's own script has no loader, and its end is reported to the worker.
        if began.request.url.starts_with("data:") || began.loader_id.is_empty() {
            return;
        }
        self.last_seq += 1;
        let request = LoggedRequest {
            method: clip(&began.request.method, 20),
            url: truncated(&began.request.url),
            kind,
            status: None,
            failure: None,
            ms: None,
            bytes: None,
            messages: None,
            decoded_bytes: 0,
            is_mocked: false,
            started_at: began.wall_time,
            headers: kept_headers(&began.request.headers),
            has_body: began.request.has_post_data,
            head: None,
            began: began.timestamp,
            id: began.request_id.clone(),
            holder: None,
        };
        self.network.push(self.last_seq, request);
    }

    fn add_socket(&mut self, created: &SocketCreated) {
        self.last_seq += 1;
        let socket = LoggedRequest {
            method: "GET".into(),
            url: truncated(&created.url),
            kind: ResourceType::WebSocket,
            status: None,
            failure: None,
            ms: None,
            bytes: None,
            messages: Some(Messages::default()),
            decoded_bytes: 0,
            is_mocked: false,
            started_at: crate::sys::clock::now(),
            headers: Rc::default(),
            has_body: false,
            head: None,
            began: 0.0,
            id: created.request_id.clone(),
            holder: None,
        };
        self.network.push(self.last_seq, socket);
    }

    /// A message is no news: a heartbeat would put its socket into every listing.
    fn entry(&mut self, id: &RequestId, is_news: bool) -> Option<&mut LoggedRequest> {
        Some(self.network.update(usize::MAX, is_news, |it| it.id == *id)?.1)
    }

    fn on_traffic(&mut self, event: &Event) -> Option<()> {
        match event {
            Event::SocketCreated(created) => self.add_socket(created),
            Event::SocketAnswered(it) => {
                self.entry(&it.request_id, true)?.status = Some(it.response.status)
            }
            Event::SocketFailed(it) => {
                self.entry(&it.request_id, true)?.failure =
                    Some(clip(&clean(&it.error_message), 200))
            }
            Event::SocketClosed(it) => {
                self.entry(&it.request_id, true)?.messages.as_mut()?.closed = true
            }
            Event::SocketSent(it) => {
                self.entry(&it.request_id, false)?.messages.as_mut()?.sent += 1
            }
            Event::SocketReceived(it) | Event::MessageReceived(it) => {
                self.entry(&it.request_id, false)?.messages.as_mut()?.received += 1
            }
            Event::DataReceived(it) => {
                let entry = self.entry(&it.request_id, false)?;
                entry.decoded_bytes += it.data_length;
                if entry.kind != ResourceType::EventSource {
                    entry.messages.as_mut()?.received += 1;
                }
            }
            _ => {}
        }
        Some(())
    }

    fn update_request(
        &mut self,
        id: &RequestId,
        now: f64,
        is_news: bool,
        change: impl FnOnce(&mut LoggedRequest),
    ) {
        let Some((seq, exchange)) = self.network.update(usize::MAX, is_news, |it| it.id == *id)
        else {
            return;
        };
        let had_failed = exchange.fault().is_some();
        exchange.ms = Some((now - exchange.began).max(0.0) * 1000.0);
        change(exchange);
        if let Some(fault) = exchange.fault()
            && !had_failed
        {
            let mocked = if exchange.is_mocked { ", mocked" } else { "" };
            let text = format!("{} {} ({fault}{mocked})", exchange.method, exchange.url);
            self.add_message(ConsoleMessage {
                request: Some(seq),
                ..ConsoleMessage::new("request", &text, None, None)
            });
        }
    }

    pub(in crate::page) fn method_of(&mut self, id: &RequestId) -> Option<String> {
        Some(self.network.update(usize::MAX, false, |it| it.id == *id)?.1.method.clone())
    }
}

const CANCELLED: &str = "cancelled";

impl LoggedRequest {
    fn set_response(&mut self, response: &network::Response, routing: &Routing) {
        self.status = Some(response.status);
        self.is_mocked = routing.was_mocked(&self.id, &response.url);
        self.head = Some(Rc::new(ResponseHead {
            headers: kept_headers(&response.headers),
            media_type: truncated(&response.mime_type),
            protocol: response.protocol.clone(),
            timing: response.timing,
        }));
    }

    fn close(&mut self) {
        if let Some(messages) = &mut self.messages {
            messages.closed = true;
        }
    }

    fn fault(&self) -> Option<String> {
        match (self.status, self.failure.as_deref()) {
            // Chrome asks for the icon by itself, and no page misses it.
            _ if self.kind == ResourceType::Other && self.url.ends_with("/favicon.ico") => None,
            (Some(status @ 400..), _) => Some(format!("HTTP {status}")),
            (_, failure) => failure.filter(|failure| *failure != CANCELLED).map(String::from),
        }
    }

    /// `None` for a redirect, and until the server has answered. The headers are not kept.
    pub fn response(&self, tab: &TargetId) -> Option<Response> {
        Some(Response {
            tab: tab.clone(),
            url: self.url.clone(),
            method: self.method.clone(),
            status: self.status?,
            headers: Default::default(),
            session: self.holder.clone()?,
            id: self.id.clone(),
        })
    }
}

pub fn on_event(tabs: &mut Tabs, session: &SessionId, event: &Event) {
    let Some(owner) = tabs.targets.tab_id_of(session).cloned() else { return };
    let Some(tab) = tabs.targets.tab_mut(&owner) else { return };
    let (log, routing) = (&mut tab.log, &tabs.network.routing);
    match event {
        Event::Printed(printed) => {
            let it = &printed.message;
            let Some(report) = it.text.strip_prefix(tabs.worlds.channel()) else {
                return log.add_message(ConsoleMessage::new(
                    &it.level,
                    &it.text,
                    it.url.as_deref(),
                    it.line,
                ));
            };
            let Ok(thrown) = serde_json::from_str::<ThrownError>(report) else { return };
            let message = ConsoleMessage::new(
                "exception",
                &thrown.text,
                Some(&thrown.url),
                Some(thrown.line),
            );
            log.add_message(ConsoleMessage { stack: truncated(&thrown.calls), ..message });
            let tab = tab.id.clone();
            notice_error(tabs, &tab, &thrown);
        }
        // Failed requests are known from their own events.
        Event::Logged(logged) if !logged.entry.text.starts_with("Failed to load resource") => {
            let it = &logged.entry;
            let level = if it.level == "verbose" { "debug" } else { &it.level };
            let line = it.line_number.map(|line| line.saturating_add(1));
            log.add_message(ConsoleMessage::new(level, &it.text, it.url.as_deref(), line));
        }
        Event::RequestWillBeSent(began) => log.add_request(began, &tab.id, routing),
        Event::ResponseReceived(got) => {
            log.update_request(&got.request_id, got.timestamp, true, |it| {
                it.set_response(&got.response, routing);
                it.holder = Some(session.clone());
                if STREAMED_TYPES.contains(&got.response.mime_type.as_str()) {
                    it.messages = Some(Messages::default());
                }
            })
        }
        Event::LoadingFinished(ended) => {
            log.update_request(&ended.request_id, ended.timestamp, false, |it| {
                it.bytes = Some(ended.encoded_data_length as u64);
                it.close();
                it.holder = Some(session.clone());
            })
        }
        Event::LoadingFailed(failed) => {
            log.update_request(&failed.request_id, failed.timestamp, true, |it| {
                it.close();
                it.is_mocked |= routing.was_mocked(&it.id, &it.url);
                it.failure = Some(match &failed.blocked_reason {
                    Some(reason) => format!("blocked: {reason}"),
                    None if failed.canceled => CANCELLED.into(),
                    None => failed.error_text.clone(),
                });
            })
        }
        Event::FrameNavigated(went) if went.frame.id.0 == tab.id.0 => {
            log.page_began = log.next_page_began.take().unwrap_or(log.last_seq);
        }
        _ => _ = log.on_traffic(event),
    }
}

fn notice_error(tabs: &mut Tabs, tab: &TargetId, thrown: &ThrownError) {
    // While a page loads, its frames' errors are those of its adverts.
    let is_loading = tabs.targets.main_frame(tab).is_some_and(|top| top.is_new);
    let matters = tabs.targets.is_current(tab) && (thrown.top || !is_loading);
    if matters && tabs.activity.count_page_error().is_some_and(|count| count <= MOST_ERROR_NOTICES)
    {
        tabs.notice(format!("Page error: {}", clip(&clean(&thrown.text), 300)));
    }
}
