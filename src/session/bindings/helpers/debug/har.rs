//! A tab's requests as HAR 1.2, with cookies, authorization, tokens and secrets masked.

use super::is_own_site;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::cdp::fetch::Header;
use crate::page::{LoggedRequest, Since, header_value, status_text};
use crate::session::WorkerState;
use crate::session::policy::{HIDDEN, hide_tokens, is_credential_name};
use crate::session::request::Request;
use serde_json::{Value, json};

/// HAR's word for a size or a time that is not known.
const UNKNOWN: i64 = -1;

pub struct Har {
    pub text: String,
    pub entries: usize,
}

/// What was sent and received, where the policy and Chrome gave it.
#[derive(Default)]
struct Bodies {
    sent: Option<Vec<u8>>,
    received: Option<Vec<u8>>,
}

pub fn build(request: &mut Request, with_bodies: bool) -> Result<Har> {
    let page_url = request.session.tabs.url().unwrap_or_default().to_owned();
    if with_bodies {
        request.page().allow_body(&page_url)?;
    }
    let log = request.session.tabs.log();
    let log = log.map(|(tab, log)| (tab.clone(), log.network.read(Since::Seq(0))));
    let (mut entries, mut without_body) = (Vec::new(), 0);
    if let Some((tab, excerpt)) = log {
        for (_, logged) in &excerpt.entries {
            let is_wanted = with_bodies && is_own_site(&page_url, &logged.url);
            let bodies =
                if is_wanted { bodies_of(request, &tab, logged)? } else { Bodies::default() };
            let had_body = logged.bytes.is_some();
            without_body += usize::from(with_bodies && had_body && bodies.received.is_none());
            entries.push(entry(request.worker, logged, &bodies));
        }
        if excerpt.dropped > 0 {
            let variable = crate::api::settings::EVENT_ENTRIES.variable;
            let count = excerpt.dropped;
            request.notice(format!(
                "The HAR lacks the oldest {count} requests. {variable} keeps more."
            ));
        }
    }
    if without_body > 0 {
        request.notice(format!(
            "The HAR lacks the bodies of {without_body} of its responses: they are another \
             site's, an earlier page's, or over 1 MB."
        ));
    }
    let creator = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") });
    let har = json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } });
    Ok(Har { text: format!("{har:#}\n"), entries: entries.len() })
}

fn bodies_of(request: &mut Request, tab: &TargetId, logged: &LoggedRequest) -> Result<Bodies> {
    let Some(response) = logged.response(tab) else { return Ok(Bodies::default()) };
    let mut page = request.page();
    let sent = if logged.has_body { page.sent_body_of(&response)? } else { None };
    Ok(Bodies { sent, received: page.body_of(&response)? })
}

fn masked(worker: &WorkerState, text: &str) -> String {
    hide_tokens(&worker.redacted_log(text))
}

/// A mask's brackets are no part of a valid address, and nor is some of what Chrome leaves as it is.
fn masked_url(worker: &WorkerState, url: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}')
        .add(b'[')
        .add(b']');
    let url = masked(worker, url);
    // The brackets of an IPv6 host stay.
    let (host, rest) = url.split_at(url.match_indices('/').nth(2).map_or(0, |(at, _)| at));
    let host = host.replace(HIDDEN, "hidden");
    format!("{host}{}", percent_encoding::utf8_percent_encode(rest, UNSAFE))
}

fn headers(worker: &WorkerState, headers: &[Header]) -> Vec<Value> {
    let pair = |Header { name, value }: &Header| {
        let value = if is_credential_name(name) { HIDDEN.into() } else { masked(worker, value) };
        json!({ "name": name, "value": value })
    };
    headers.iter().map(pair).collect()
}

fn entry(worker: &WorkerState, logged: &LoggedRequest, bodies: &Bodies) -> Value {
    let head = logged.head.as_deref();
    let version = match head.and_then(|head| head.protocol.as_deref()) {
        Some("h2") => "HTTP/2.0".into(),
        Some("h3") => "HTTP/3.0".into(),
        other => other.unwrap_or_default().to_uppercase(),
    };
    let started = jiff::Timestamp::from_millisecond((logged.started_at * 1000.0) as i64);
    let (time, timings) = timings(logged);
    let mut entry = json!({
        "startedDateTime": format!("{:.3}", started.unwrap_or_default()),
        "time": time,
        "request": request_part(worker, logged, &version, bodies.sent.as_deref()),
        "response": response_part(worker, logged, &version, bodies.received.as_deref()),
        "cache": {},
        "timings": timings,
        "_resourceType": format!("{:?}", logged.kind).to_lowercase(),
    });
    if logged.is_mocked {
        entry["_mocked"] = true.into();
    }
    entry
}

fn request_part(
    worker: &WorkerState,
    logged: &LoggedRequest,
    version: &str,
    body: Option<&[u8]>,
) -> Value {
    let url = masked_url(worker, &logged.url);
    let query = url.split_once('?').map_or("", |(_, query)| query);
    let query = url::form_urlencoded::parse(query.as_bytes());
    let query: Vec<_> =
        query.map(|(name, value)| json!({ "name": name, "value": value })).collect();
    let unread_size = if logged.has_body { UNKNOWN } else { 0 };
    let mut part = json!({
        "method": logged.method,
        "url": url,
        "httpVersion": version,
        "cookies": [],
        "headers": headers(worker, &logged.headers),
        "queryString": query,
        "headersSize": UNKNOWN,
        "bodySize": body.map_or(unread_size, |body| body.len() as i64),
    });
    if let Some(body) = body {
        part["postData"] = json!({
            "mimeType": header_value(&logged.headers, "content-type").unwrap_or_default(),
            "text": masked(worker, &String::from_utf8_lossy(body)),
        });
    }
    part
}

/// A request that failed, or is still open, has the status 0.
fn response_part(
    worker: &WorkerState,
    logged: &LoggedRequest,
    version: &str,
    body: Option<&[u8]>,
) -> Value {
    let head = logged.head.as_deref();
    let received = head.map_or(&[][..], |head| &head.headers);
    // Chrome does not count a body that the page took as a blob, or left unread.
    let is_empty = matches!(logged.status, None | Some(204 | 300..400));
    let counted_size = match logged.decoded_bytes {
        0 if !is_empty => UNKNOWN,
        bytes => bytes as i64,
    };
    let mut content = json!({
        "size": body.map_or(counted_size, |body| body.len() as i64),
        "mimeType": head.map_or("x-unknown", |head| &head.media_type),
    });
    match body.map(|body| (body, str::from_utf8(body))) {
        Some((_, Ok(text))) => content["text"] = masked(worker, text).into(),
        Some((bytes, Err(_))) => {
            let lossy = String::from_utf8_lossy(bytes);
            if worker.redacted(&lossy) == lossy {
                content["text"] = data_encoding::BASE64.encode(bytes).into();
                content["encoding"] = "base64".into();
            }
        }
        None => {}
    }
    let mut part = json!({
        "status": logged.status.unwrap_or(0),
        "statusText": logged.status.map_or("", status_text),
        "httpVersion": version,
        "cookies": [],
        "headers": headers(worker, received),
        "content": content,
        "redirectURL": masked_url(worker, header_value(received, "location").unwrap_or_default()),
        "headersSize": UNKNOWN,
        "bodySize": UNKNOWN,
    });
    if let Some(bytes) = logged.bytes {
        part["_transferSize"] = bytes.into();
    }
    if let Some(failure) = &logged.failure {
        part["_error"] = failure.as_str().into();
    }
    part
}

/// The whole time, and its phases. `ssl` is a part of `connect`.
fn timings(logged: &LoggedRequest) -> (f64, Value) {
    let round = |ms: f64| (ms * 1000.0).round() / 1000.0;
    let whole = round(logged.ms.unwrap_or(0.0));
    let Some(at) = logged.head.as_ref().and_then(|head| head.timing) else {
        return (whole, json!({ "send": 0, "wait": whole, "receive": 0 }));
    };
    let phase =
        |start: f64, end: f64| if start < 0.0 { -1.0 } else { round((end - start).max(0.0)) };
    let queued = ((at.request_time - logged.began) * 1000.0).max(0.0);
    let (dns, connect) = (phase(at.dns_start, at.dns_end), phase(at.connect_start, at.connect_end));
    let send = phase(at.send_start, at.send_end).max(0.0);
    let wait = phase(at.send_end.max(0.0), at.receive_headers_end);
    let active = dns.max(0.0) + connect.max(0.0) + send + wait;
    let blocked = round((queued + at.receive_headers_end - active).max(0.0));
    let receive = round((whole - blocked - active).max(0.0));
    let phases = json!({
        "blocked": blocked,
        "dns": dns,
        "connect": connect,
        "ssl": phase(at.ssl_start, at.ssl_end),
        "send": send,
        "wait": wait,
        "receive": receive,
    });
    (round(blocked + active + receive), phases)
}
