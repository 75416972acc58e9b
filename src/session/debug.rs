//! The Debug helpers. A script gets lists and dicts; a value that is only printed comes as lines.

use super::host::CalledAs;
use super::job::Job;
use super::tokens::hide_tokens;
use super::{Shared, files};
use crate::api::{Call, settings};
use crate::bail;
use crate::base::text::{clip, prefix};
use crate::base::{Origin, Result};
use crate::page::{Exchange, KEPT_CHARS, Log, Message, Reading, Response, Shot, Since, Snap};
use crate::script::{Access, Host, Value};
use crate::snapshot::clean;
use std::path::Path;
use std::time::Duration;

const BODY_PATIENCE: Duration = Duration::from_secs(5);
const TEXT_CHARS: usize = 2000;
const URL_CHARS: usize = 300;
const STACK_CALLS: usize = 3;

/// An entry in both its forms.
struct Row {
    seq: u64,
    line: String,
    fields: Vec<(&'static str, Value)>,
}

#[derive(Default)]
struct Listing {
    rows: Vec<Row>,
    /// What is missing from it, and why.
    gaps: Vec<String>,
    earlier: usize,
}

impl Job<'_> {
    pub(super) fn debug_helper(&mut self, call: &Call, called_as: CalledAs) -> Result<Value> {
        self.prepare_to_browse(None)?;
        let as_text = called_as != CalledAs::Step;
        let value = match call.helper().name {
            "body" => {
                self.body_by_number(call.get::<usize>("seq")? as u64, call.get("limit")?)?.into()
            }
            "perf" => self.perf(as_text)?,
            "evidence" => self.evidence(call.get("name")?)?.into(),
            _ => self.list(call, as_text)?,
        };
        if let Some(text) = value.as_str().filter(|_| call.given("limit")) {
            self.output.allow(text);
        }
        Ok(value)
    }

    fn list(&mut self, call: &Call, as_text: bool) -> Result<Value> {
        let name = call.helper().name;
        let filter = if name == "network" { call.get::<Option<&str>>("filter")? } else { None };
        let filter = filter.unwrap_or_default().to_lowercase();
        let since = call
            .get::<Option<usize>>("since")?
            .map_or(Since::LastRead(&filter), |seq| Since::Seq(seq as u64));
        let mut listing = self.listing(name, since);
        // The figures are left out, so that "500" finds a status and not a size.
        let is_wanted = |(name, value): &(&str, Value)| {
            !["ms", "bytes"].contains(name)
                && !value.is_none()
                && value.to_str().is_ok_and(|it| it.to_lowercase().contains(&filter))
        };
        listing.rows.retain(|row| row.fields.iter().any(is_wanted));
        let limit: usize = call.get("limit")?;
        if limit > 0 && listing.rows.len() > limit {
            let (from, over) = (listing.rows[0].seq - 1, listing.rows.len() - limit);
            listing.rows.drain(..over);
            listing.gaps.push(format!(
                "{over} earlier entries are not shown. since={from}, limit=0 shows all."
            ));
        }
        if as_text {
            return Ok(listing.text().into());
        }
        listing.gaps.iter().for_each(|gap| self.notice(format!("{name}(): {gap}")));
        let dict = |row: Row| Value::dict([("seq", row.seq.into())].into_iter().chain(row.fields));
        Ok(Value::list(listing.rows.into_iter().map(dict)))
    }

    fn listing(&mut self, name: &str, since: Since) -> Listing {
        let shared = self.shared;
        let Some((_, log)) = self.desk.tabs.log() else { return Listing::default() };
        let Log { console, errors, network, page_began, .. } = log;
        let message =
            |seq, message: &Message| message_row(shared, seq, message, seq <= *page_began);
        match name {
            "console" => Listing::of(console.read(since), message),
            "errors" => Listing::of(errors.read(since), message),
            _ => Listing::of(network.read(since), |seq, exchange| {
                exchange_row(shared, seq, exchange)
            }),
        }
    }

    fn body_by_number(&mut self, seq: u64, limit: usize) -> Result<String> {
        let Some(response) =
            self.desk.tabs.log().and_then(|(tab, log)| Some(log.request(seq)?.response(tab)))
        else {
            bail!(
                Usage,
                "This tab holds no request numbered {seq}. network(since=0) lists those that it \
                 does."
            );
        };
        let Some(response) = response else {
            bail!(
                Failed,
                "Request {seq} has no body: it was redirected, failed, or has not been answered \
                 yet."
            );
        };
        let text = self.body(&response)?;
        if text.contains('\0') {
            bail!(Failed, "The body of request {seq} is not text. download(url) saves it.");
        }
        let text =
            hide_tokens(&text).replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
        let total = text.chars().count();
        if limit == 0 || total <= limit {
            return Ok(text);
        }
        self.notice(format!("body(): {limit} of {total} characters are shown. limit=0 shows all."));
        Ok(prefix(&text, limit).to_owned())
    }

    /// The one way to a response's body, for `body()` and Playwright's `text()` alike.
    pub(super) fn body(&mut self, response: &Response) -> Result<String> {
        if !is_own_site(&self.url_in(&response.tab)?, &response.url) {
            bail!(Refused, "Refused: a body is given only if it came from the page's own site.");
        }
        self.page().allow_body(&response.url)?;
        let Some(bytes) = self.poll(BODY_PATIENCE, |job| Ok(job.page().body_of(response)?))? else {
            bail!(
                Failed,
                "The browser does not hold this body: it is over 1 MB, has not ended, or its page \
                 is gone."
            );
        };
        Ok(self.shared.redacted(&String::from_utf8_lossy(&bytes)))
    }

    fn perf(&mut self, as_text: bool) -> Result<Value> {
        let it = self.page().performance()?;
        let times = [
            ("ttfb", it.ttfb),
            ("fcp", it.fcp),
            ("lcp", it.lcp),
            ("inp", it.inp),
            ("dom_content_loaded", it.dom_content_loaded),
            ("load", it.load),
        ];
        let times = times.map(|(name, ms)| (name, ms.map(whole)));
        let cls = (it.cls * 1e4).round() / 1e4;
        let slowest = it
            .slowest
            .iter()
            .map(|it| (shown(self.shared, &it.url, URL_CHARS), whole(it.ms), it.bytes));
        if as_text {
            let times = times.map(|(name, ms)| {
                ms.map_or(format!("{name} none yet"), |ms| format!("{name} {ms} ms"))
            });
            let slowest: String =
                slowest.map(|(url, ms, bytes)| format!("\n{ms} ms, {bytes} B: {url}")).collect();
            let heading = if slowest.is_empty() { "" } else { "\nSlowest resources:" };
            return Ok(format!("{}, cls {cls}{heading}{slowest}", times.join(", ")).into());
        }
        let resource = |(url, ms, bytes): (String, u64, u64)| {
            Value::dict([("url", url.into()), ("ms", ms.into()), ("bytes", bytes.into())])
        };
        let rest = [("cls", cls.into()), ("slowest", Value::list(slowest.map(resource)))];
        Ok(Value::dict(times.map(|(name, ms)| (name, ms.into())).into_iter().chain(rest)))
    }

    /// The logs go first: they are there even when the page is past answering.
    fn evidence(&mut self, name: Option<&str>) -> Result<String> {
        let folder = name.map_or_else(
            || format!("evidence-{:.0}", crate::sys::clock::now() * 1000.0),
            String::from,
        );
        for log in ["errors", "console", "network"] {
            let text = self.listing(log, Since::Seq(0)).text() + "\n";
            self.save_evidence(&folder, &format!("{log}.txt"), Ok(text.into_bytes()))?;
        }
        let view = self.page().snap(&Snap { limit: 0, ..Snap::default() });
        let url = shown(self.shared, self.desk.tabs.url().unwrap_or_default(), TEXT_CHARS);
        let view =
            view.map(|view| format!("{url}\n{}\n", self.shared.redacted(&view)).into_bytes());
        self.save_evidence(&folder, "snapshot.txt", view)?;
        let picture = self.page().screenshot(&Shot::default()).map(|picture| picture.png);
        self.save_evidence(&folder, "screenshot.png", picture)?;
        Ok(self.run.folder.join(folder).to_string_lossy().into_owned())
    }

    fn save_evidence(&mut self, folder: &str, name: &str, content: Result<Vec<u8>>) -> Result<()> {
        match content {
            Ok(bytes) => {
                let path = Host::open(
                    self,
                    &Path::new(folder).join(name).to_string_lossy(),
                    Access::Write,
                )?;
                files::write(&path, &bytes)?;
            }
            Err(error) if error.kind.ends_request() => return Err(error),
            Err(error) => self.notice(format!("The evidence has no {name}. {error}")),
        }
        Ok(())
    }
}

impl Listing {
    fn of<T>(reading: Reading<T>, row: impl Fn(u64, &T) -> Row) -> Self {
        let Reading { entries, dropped, earlier } = reading;
        let variable = settings::EVENT_ENTRIES.variable;
        let gap = (dropped > 0)
            .then(|| format!("The oldest {dropped} entries were dropped. {variable} keeps more."));
        Self {
            rows: entries.iter().map(|(seq, entry)| row(*seq, entry)).collect(),
            gaps: Vec::from_iter(gap),
            earlier,
        }
    }

    fn text(self) -> String {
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

fn whole(ms: f64) -> u64 {
    ms.round() as u64
}

/// A page's text on one line, without secrets or tokens.
fn shown(shared: &Shared, text: &str, most: usize) -> String {
    let safe = clean(&hide_tokens(&shared.redacted(text)));
    // Where the log cut the text short, it may end in the first part of a secret.
    let was_cut = text.chars().count() >= KEPT_CHARS;
    clip(&safe, if was_cut { most.min(safe.chars().count() * 2 / 3) } else { most })
}

fn message_row(shared: &Shared, seq: u64, message: &Message, is_old: bool) -> Row {
    let Message { kind, line, repeats, .. } = message;
    let (text, url) =
        (shown(shared, &message.text, TEXT_CHARS), shown(shared, &message.url, URL_CHARS));
    let calls = message.stack.lines().take(STACK_CALLS);
    let stack: Vec<_> = calls.map(|call| shown(shared, call, URL_CHARS)).collect();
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

fn exchange_row(shared: &Shared, seq: u64, exchange: &Exchange) -> Row {
    let Exchange { status, failure, bytes, .. } = exchange;
    let (method, url) = (clean(&exchange.method), shown(shared, &exchange.url, URL_CHARS));
    let (kind, ms) = (format!("{:?}", exchange.kind).to_lowercase(), exchange.ms.map(whole));
    let outcome = status
        .map_or(if failure.is_some() { "failed" } else { "pending" }.into(), |code| {
            code.to_string()
        });
    let facts = [
        Some(kind.clone()),
        failure.clone(),
        ms.map(|ms| format!("{ms} ms")),
        bytes.map(|n| format!("{n} B")),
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
            ("ms", ms.into()),
            ("bytes", (*bytes).into()),
        ],
    }
}

/// The page's host, but for `www.`, and the hosts below it.
fn is_own_site(page: &str, other: &str) -> bool {
    Origin::of(page).zip(Origin::of(other)).is_some_and(|(page, other)| {
        format!(".{}", other.host())
            .ends_with(&format!(".{}", page.host().trim_start_matches("www.")))
    })
}
