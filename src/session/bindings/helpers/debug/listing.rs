//! Entries of a tab's logs, as lines of text and as dicts, without secrets or tokens.

use crate::api::settings;
use crate::base::text::clip;
use crate::page::{ConsoleMessage, KEPT_CHARS, LogExcerpt, LoggedRequest, Since, TabLog};
use crate::script::Value;
use crate::session::WorkerState;
use crate::session::policy::hide_tokens;
use crate::session::request::Request;
use crate::snapshot::clean;

pub const TEXT_CHARS: usize = 2000;
pub const URL_CHARS: usize = 300;
const STACK_CALLS: usize = 3;

#[derive(Clone, Copy)]
pub enum LogKind {
    Console,
    Errors,
    Network,
}

/// An entry in both its forms.
struct Row {
    seq: u64,
    line: String,
    fields: Vec<(&'static str, Value)>,
}

#[derive(Default)]
pub struct Listing {
    rows: Vec<Row>,
    /// Sentences that say which entries are missing, and why.
    gaps: Vec<String>,
    /// How many entries the log holds before these.
    earlier: usize,
}

impl Listing {
    pub fn read(request: &mut Request, kind: LogKind, since: Since) -> Self {
        let worker = request.worker;
        let Some((_, log)) = request.session.tabs.log() else { return Self::default() };
        let TabLog { console, errors, network, page_began, .. } = log;
        let message =
            |seq, message: &ConsoleMessage| message_row(worker, seq, message, seq <= *page_began);
        match kind {
            LogKind::Console => Self::of(console.read(since), message),
            LogKind::Errors => Self::of(errors.read(since), message),
            LogKind::Network => {
                Self::of(network.read(since), |seq, logged| request_row(worker, seq, logged))
            }
        }
    }

    /// `filter` is in lower case. Times and sizes are not searched, so that "500" finds a status.
    pub fn keep_matching(&mut self, filter: &str) {
        let matches = |(name, value): &(&str, Value)| {
            if *name == "mocked" {
                return filter == "mocked" && value.is_truthy();
            }
            !["ms", "bytes", "sent", "received"].contains(name)
                && !value.is_none()
                && value.to_str().is_ok_and(|text| text.to_lowercase().contains(filter))
        };
        self.rows.retain(|row| row.fields.iter().any(matches));
    }

    /// A `limit` of 0 keeps all.
    pub fn keep_newest(&mut self, limit: usize) {
        if limit == 0 || self.rows.len() <= limit {
            return;
        }
        let from = self.rows[0].seq - 1;
        let over = self.rows.len() - limit;
        self.rows.drain(..over);
        self.gaps.push(format!(
            "{over} earlier entries are not shown. since={from}, limit=0 shows all."
        ));
    }

    pub fn gaps(&self) -> &[String] {
        &self.gaps
    }

    pub fn dicts(self) -> Value {
        let dict = |row: Row| Value::dict([("seq", row.seq.into())].into_iter().chain(row.fields));
        Value::list(self.rows.into_iter().map(dict))
    }

    fn of<T>(excerpt: LogExcerpt<T>, row: impl Fn(u64, &T) -> Row) -> Self {
        let LogExcerpt { entries, dropped, earlier } = excerpt;
        let variable = settings::EVENT_ENTRIES.variable;
        let gap = (dropped > 0)
            .then(|| format!("The oldest {dropped} entries were dropped. {variable} keeps more."));
        Self {
            rows: entries.iter().map(|(seq, entry)| row(*seq, entry)).collect(),
            gaps: Vec::from_iter(gap),
            earlier,
        }
    }

    pub fn text(self) -> String {
        let nothing = match (self.rows.len(), self.earlier) {
            (0, 0) => Some("(none)".to_owned()),
            (0, _) => Some("(nothing new; since=0 shows earlier entries)".to_owned()),
            _ => None,
        };
        let gaps = self.gaps.into_iter().map(|gap| format!("[{gap}]"));
        let rows = self.rows.into_iter().map(|row| format!("#{} {}", row.seq, row.line));
        gaps.chain(rows).chain(nothing).collect::<Vec<_>>().join("\n")
    }
}

pub fn whole(ms: f64) -> u64 {
    ms.round() as u64
}

/// A page's text on one line, without secrets or tokens.
pub fn safe_line(worker: &WorkerState, text: &str, most: usize) -> String {
    let safe = clean(&hide_tokens(&worker.redacted_log(text)));
    // Where the log cut the text short, it may end in the first part of a secret.
    let was_cut = text.chars().count() >= KEPT_CHARS;
    clip(&safe, if was_cut { most.min(safe.chars().count() * 2 / 3) } else { most })
}

fn message_row(worker: &WorkerState, seq: u64, message: &ConsoleMessage, is_old: bool) -> Row {
    let ConsoleMessage { kind, line, repeats, .. } = message;
    let text = safe_line(worker, &message.text, TEXT_CHARS);
    let url = safe_line(worker, &message.url, URL_CHARS);
    let calls = message.stack.lines().take(STACK_CALLS);
    let stack: Vec<_> = calls.map(|call| safe_line(worker, call, URL_CHARS)).collect();
    let place = match line {
        _ if !stack.is_empty() => stack.iter().map(|call| format!("\n    {call}")).collect(),
        _ if url.is_empty() => String::new(),
        Some(line) => format!(" ({url}:{line})"),
        None => format!(" ({url})"),
    };
    let times = if *repeats > 0 { format!(" x{}", repeats + 1) } else { String::new() };
    let age = if is_old { " (earlier page)" } else { "" };
    Row {
        seq,
        line: format!("{kind}{times}{age}: {text}{place}"),
        fields: vec![
            ("kind", kind.as_str().into()),
            ("text", text.into()),
            ("url", url.into()),
            ("line", (*line).into()),
            ("stack", stack.into()),
            ("count", (repeats + 1).into()),
        ],
    }
}

fn request_row(worker: &WorkerState, seq: u64, logged: &LoggedRequest) -> Row {
    let LoggedRequest { status, failure, bytes, .. } = logged;
    let method = clean(&logged.method);
    let url = safe_line(worker, &logged.url, URL_CHARS);
    let kind = format!("{:?}", logged.kind).to_lowercase();
    let ms = logged.ms.map(whole);
    let outcome = match (status, failure) {
        (Some(code), _) => code.to_string(),
        (None, Some(_)) => "failed".into(),
        (None, None) => "pending".into(),
    };
    let facts = [
        Some(kind.clone()),
        logged.is_mocked.then(|| "mocked".into()),
        failure.clone(),
        ms.map(|ms| format!("{ms} ms")),
        bytes.map(|n| format!("{n} B")),
        logged.messages.map(|it| it.to_string()),
    ];
    Row {
        seq,
        line: format!(
            "{method} {outcome} {url} ({})",
            Vec::from_iter(facts.into_iter().flatten()).join(", ")
        ),
        fields: vec![
            ("method", method.into()),
            ("url", url.into()),
            ("status", status.map(u32::from).into()),
            ("failure", failure.clone().into()),
            ("type", kind.into()),
            ("mocked", logged.is_mocked.into()),
            ("ms", ms.into()),
            ("bytes", (*bytes).into()),
            ("sent", logged.messages.map(|it| it.sent).into()),
            ("received", logged.messages.map(|it| it.received).into()),
        ],
    }
}
