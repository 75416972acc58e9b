//! The helpers that show a tab's console, errors, requests and timings. A script gets lists and
//! dicts; a value that is only printed comes as lines.

mod evidence;
mod har;
mod listing;

use super::{Group, Helper};
use crate::bail;
use crate::base::text::prefix;
use crate::base::{Origin, Result};
use crate::page::{Response, Since};
use crate::refuse;
use crate::script::{Access, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, playwright};
use crate::session::files;
use crate::session::policy::hide_tokens;
use crate::session::request::Request;
use listing::{Listing, LogKind, URL_CHARS, safe_line, whole};
use std::time::Duration;

const BODY_TIMEOUT: Duration = Duration::from_secs(5);

const SINCE: Param =
    Param::optional("since", Kind::Count, "Only entries after this number; 0 gives all");
const NEWEST: Param = Param::count("limit", 50, "Keep so many of the newest entries; 0 keeps all");

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "console",
        group: Group::Debug,
        doc: "What the tab and its frames printed since the last call. since=0 gives all; limit \
             keeps the newest.",
        params: &[SINCE, NEWEST],
        example: "console()",
        command: Some("--since 0"),
        run: console,
    },
    Helper {
        name: "errors",
        group: Group::Debug,
        doc: "Exceptions, console errors and failed requests since the last call, in one list.",
        params: &[SINCE, NEWEST],
        example: "errors()",
        command: Some(""),
        run: errors,
    },
    Helper {
        name: "network",
        group: Group::Debug,
        doc: "Requests since the last call, without headers or tokens. filter is text in the \
             method, status, URL or type.",
        params: &[
            Param::optional("filter", Kind::Text, "Text in the method, status, URL or type"),
            SINCE,
            NEWEST,
        ],
        example: "network('/api/')",
        command: Some("/api/"),
        run: network,
    },
    Helper {
        name: "body",
        group: Group::Debug,
        doc: "The text of a response from the page's own site, by its number in network() or \
             errors().",
        params: &[
            Param::required("seq", Kind::Count, "The request's number"),
            Param::count("limit", 10_000, "The most characters to give; 0 gives all"),
        ],
        example: "body(12)",
        command: Some("12"),
        run: body,
    },
    Helper {
        name: "har",
        group: Group::Debug,
        doc: "Save the tab's requests as HAR, with credentials masked. Returns the path.",
        params: &[
            Param::text("name", "page.har", "The file to write"),
            Param::flag("bodies", false, "Include the bodies of the page's own site"),
        ],
        example: "har('checkout.har')",
        command: Some("checkout.har"),
        run: save_har,
    },
    Helper {
        name: "perf",
        group: Group::Debug,
        doc: "FCP, LCP, CLS, INP, load timings and the five slowest resources.",
        params: &[],
        example: "perf()",
        command: Some(""),
        run: perf,
    },
    Helper {
        name: "evidence",
        group: Group::Debug,
        doc: "Save the steps, the snapshot, a screenshot, the logs and the HAR in one folder, with \
             an index.html. Returns its path.",
        params: &[Param::optional("name", Kind::Text, "The folder to write; by default a new one")],
        example: "evidence('bug-17')",
        command: Some("bug-17"),
        run: evidence::evidence,
    },
];

fn console(request: &mut Request, args: &Arguments) -> Result<Value> {
    list(request, args, LogKind::Console, "")
}

fn errors(request: &mut Request, args: &Arguments) -> Result<Value> {
    list(request, args, LogKind::Errors, "")
}

fn network(request: &mut Request, args: &Arguments) -> Result<Value> {
    let filter = args.get::<Option<&str>>("filter")?.unwrap_or_default();
    list(request, args, LogKind::Network, &filter.to_lowercase())
}

fn list(request: &mut Request, args: &Arguments, log: LogKind, filter: &str) -> Result<Value> {
    request.prepare_to_browse(None)?;
    let since = match args.get::<Option<usize>>("since")? {
        Some(seq) => Since::Seq(seq as u64),
        None => Since::LastRead(filter),
    };
    let mut listing = Listing::read(request, log, since);
    listing.keep_matching(filter);
    listing.keep_newest(args.get("limit")?);
    if args.is_printed() {
        return Ok(listing.text().into());
    }
    for gap in listing.gaps() {
        request.notice(format!("{}(): {gap}", args.name()));
    }
    Ok(listing.dicts())
}

fn body(request: &mut Request, args: &Arguments) -> Result<Value> {
    request.prepare_to_browse(None)?;
    let seq = args.get::<usize>("seq")? as u64;
    let limit: usize = args.get("limit")?;
    let Some(response) =
        request.session.tabs.log().and_then(|(tab, log)| Some(log.request(seq)?.response(tab)))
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
    let text = response_body(request, &response)?;
    if text.contains('\0') {
        bail!(Failed, "The body of request {seq} is not text. download(url) saves it.");
    }
    let text =
        hide_tokens(&text).replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
    let total = text.chars().count();
    if limit == 0 || total <= limit {
        return Ok(text.into());
    }
    request.notice(format!("body(): {limit} of {total} characters are shown. limit=0 shows all."));
    Ok(prefix(&text, limit).into())
}

/// The one way to a response's body, for `body()` and Playwright's `text()` alike.
pub fn response_body(request: &mut Request, response: &Response) -> Result<String> {
    if !is_own_site(&playwright::url_of_tab(request, &response.tab)?, &response.url) {
        refuse!("a body is given only if it came from the page's own site.");
    }
    request.page().allow_body(&response.url)?;
    let read = |request: &mut Request| Ok(request.page().body_of(response)?);
    let mut body = playwright::poll(request, BODY_TIMEOUT, read)?;
    if body.is_none() {
        body = request.page().body_so_far(response)?;
        if body.is_some() {
            request.notice("The page has not read this body to its end. This is what has arrived.");
        }
    }
    let Some(bytes) = body else {
        bail!(
            Failed,
            "The browser does not hold this body: it is over 1 MB, has not ended, or its page is \
             gone."
        );
    };
    Ok(request.worker.redacted(&String::from_utf8_lossy(&bytes)))
}

/// The page's host, but for `www.`, and the hosts below it.
fn is_own_site(page: &str, other: &str) -> bool {
    let (Some(page), Some(other)) = (Origin::of(page), Origin::of(other)) else { return false };
    format!(".{}", other.host()).ends_with(&format!(".{}", page.host().trim_start_matches("www.")))
}

fn save_har(request: &mut Request, args: &Arguments) -> Result<Value> {
    request.prepare_to_browse(None)?;
    let path = request.allowed_path(args.get("name")?, Access::Write)?;
    let har = har::build(request, args.get("bodies")?)?;
    files::write(&path, har.text.as_bytes())?;
    if har.entries == 0 {
        request.notice("The HAR is empty: this tab has made no request.");
    }
    Ok(path.to_string_lossy().as_ref().into())
}

fn perf(request: &mut Request, args: &Arguments) -> Result<Value> {
    request.prepare_to_browse(None)?;
    let timings = request.page().performance()?;
    let times = [
        ("ttfb", timings.ttfb),
        ("fcp", timings.fcp),
        ("lcp", timings.lcp),
        ("inp", timings.inp),
        ("dom_content_loaded", timings.dom_content_loaded),
        ("load", timings.load),
    ];
    let times = times.map(|(name, ms)| (name, ms.map(whole)));
    let cls = (timings.cls * 1e4).round() / 1e4;
    let slowest = timings.slowest.iter().map(|resource| {
        (safe_line(request.worker, &resource.url, URL_CHARS), whole(resource.ms), resource.bytes)
    });
    if args.is_printed() {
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
