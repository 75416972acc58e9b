//! The log of CDP traffic that `NOVI_BROWSER_TRACE` asks for: a line for each message.
//!
//! Typed text, cookies, addresses and page content can be in any string, so a parameter is written
//! only if its name is on a list.

use super::SessionId;
use crate::base::text::prefix;
use serde_json::{Map, Value};
use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

/// Parameters that hold only Chrome's own identifiers and keywords, or a position.
const SAFE_PARAMETERS: [&str; 11] = [
    "type",
    "frameId",
    "loaderId",
    "requestId",
    "targetId",
    "reason",
    "errorText",
    "state",
    "button",
    "x",
    "y",
];

static FILE: OnceLock<File> = OnceLock::new();

/// Every connection that this process makes from now on writes to `file`.
pub fn trace_to(file: File) {
    FILE.get_or_init(|| file);
}

/// One connection's part of the log.
pub(super) struct Trace {
    file: &'static File,
    began: Instant,
    /// The method of each call that has no reply yet, and when it was sent.
    unanswered: HashMap<u64, (String, Instant)>,
}

impl Trace {
    /// `None` unless [`trace_to`] was called.
    pub fn new() -> Option<Self> {
        Some(Self { file: FILE.get()?, began: Instant::now(), unanswered: HashMap::new() })
    }

    pub fn call(&mut self, session: Option<&SessionId>, id: u64, method: &str, params: &str) {
        self.unanswered.insert(id, (method.into(), Instant::now()));
        let (operation, safe) = (operation_in(params), safe_parameters(method, params));
        self.write(session, &format!("call  #{id} {method}{operation}{safe}"));
    }

    pub fn reply(&mut self, id: u64, text: &str) {
        let Some((method, sent)) = self.unanswered.remove(&id) else { return };
        let has_failed = prefix(text, 40).contains(r#""error":"#);
        let outcome = if has_failed { "error" } else { "reply" };
        let (took, size) = (milliseconds_since(sent), text.len().div_ceil(1024));
        self.write(None, &format!("{outcome} #{id} {method} {took:.1} ms, {size} KB"));
    }

    pub fn event(&self, session: Option<&SessionId>, method: &str, params: &str) {
        self.write(session, &format!("event {method}{}", safe_parameters(method, params)));
    }

    fn write(&self, session: Option<&SessionId>, what: &str) {
        let session = session.map_or("", |session| prefix(&session.0, 6));
        let line = format!("{:10.1} {session:6} {what}\n", milliseconds_since(self.began));
        // A full disk must not stop the browser.
        let _ = { self.file }.write_all(line.as_bytes());
    }
}

fn milliseconds_since(moment: Instant) -> f64 {
    moment.elapsed().as_secs_f64() * 1000.0
}

/// Such as ` settle`, for a call to one of our own operations in the page.
fn operation_in(params: &str) -> &str {
    let declared = params.strip_prefix(r#"{"functionDeclaration":"function"#);
    declared
        .and_then(|rest| rest.split_once("(...all) { return this.call("))
        .map_or("", |(name, _)| name)
}

/// Such as ` type="mousePressed" x=10`.
fn safe_parameters(method: &str, params: &str) -> String {
    let params: Map<String, Value> = serde_json::from_str(params).unwrap_or_default();
    let is_safe = |name: &str| {
        SAFE_PARAMETERS.contains(&name) || (method, name) == ("Page.lifecycleEvent", "name")
    };
    params
        .iter()
        .filter(|(name, value)| is_safe(name) && (value.is_string() || value.is_number()))
        .map(|(name, value)| format!(" {name}={value}"))
        .collect()
}
