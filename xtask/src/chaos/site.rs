//! The site that the sessions work on. It counts what arrives, and judges the cookies of every
//! request.
//!
//! A profile's login is a session-only cookie. Each session also has a token that rotates, so that
//! the saves of one profile race. Half of the tokens are lasting cookies, of which Chrome keeps a
//! stale copy of its own. The page also renews a cookie and a token in local storage by a timer.

use super::verdict::{Check, Verdict};
use super::{PROFILES, SESSIONS, lock, profile_of};
use crate::serve::{self, Request, Response};
use novi_browser::base::Result;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

/// Between a POST taking effect and its answer, so that kills land there.
const THINKING: Duration = Duration::from_millis(40);

pub struct Site {
    address: String,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
pub struct Record {
    pub tokens: [Token; SESSIONS],
    /// How often each visit, note and order arrived.
    pub arrivals: BTreeMap<String, usize>,
}

#[derive(Default)]
pub struct Token {
    pub issued: usize,
    /// Issued during a call that then succeeded. Older ones are revoked.
    pub confirmed: usize,
    /// The newest of the timer's renewals that must outlast a kill.
    lasting: u64,
}

impl Site {
    pub fn start(verdict: Arc<Verdict>) -> Result<Self> {
        let record = Arc::<Mutex<Record>>::default();
        let kept = record.clone();
        let address = serve::start(move |request| {
            let response = answer(request, &mut lock(&kept), &verdict);
            if request.method == "POST" {
                std::thread::sleep(THINKING);
            }
            response
        })?;
        Ok(Self { address, record })
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.address)
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        lock(&self.record)
    }

    pub fn has(&self, arrival: &str) -> bool {
        self.record().arrivals.contains_key(arrival)
    }
}

fn answer(request: &Request, record: &mut Record, verdict: &Verdict) -> Response {
    let cookie = |name: &str| {
        request.cookies.split("; ").find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    };
    let Request { method, path, query, body, cookies, .. } = request;
    let seen = format!("{method} {path}?{query} {body:?} with {cookies:?}");
    verdict.log(&format!("site: {seen}"));
    let session = request
        .field("session")
        .and_then(|number| number.parse::<usize>().ok())
        .filter(|number| *number < SESSIONS);
    let session = match (path.as_str(), session) {
        ("/enter", _) => {
            let login = format!("login={}; HttpOnly", request.field("profile").unwrap_or_default());
            return Response::redirect("/account").header("Set-Cookie", &login);
        }
        ("/account", _) if cookie("login").is_some_and(|login| PROFILES.contains(&login)) => {
            return Response::html("Signed in");
        }
        ("/account", _) => return Response::redirect("/signed-out"),
        (_, None) => return Response::html("Nothing here"),
        (_, Some(session)) => session,
    };

    let number = |name| request.field(name).and_then(|it| it.parse::<u64>().ok()).unwrap_or(0);
    if path == "/found" {
        if number("least") > 0 {
            let is_kept = number("cookie").min(number("stored")) >= number("least");
            verdict.require(Check::TimerTokensKept, is_kept, || seen.clone());
        }
        return Response::html("");
    }
    let token = &mut record.tokens[session];
    token.lasting = token.lasting.max(number("lasting"));
    let least = token.lasting.to_string();
    let lifetime = if session < SESSIONS / 2 { "Max-Age=86400" } else { "" };
    let held =
        cookie(&format!("token{session}")).and_then(|number| number.parse().ok()).unwrap_or(0);
    let is_signed_in = cookie("login") == Some(profile_of(session)) && held >= token.confirmed;
    verdict.require(Check::LoginKept, is_signed_in, || {
        format!("{seen}, after token {}", token.confirmed)
    });
    let desk = |said: &str| {
        Response::html(
            include_str!("desk.html")
                .replace("SESSION", &session.to_string())
                .replace("LEAST", &least)
                .replace("LIFETIME", lifetime)
                .replace("SAID", said),
        )
    };
    match (method.as_str(), path.as_str()) {
        ("POST", "/renew") => {
            token.issued += 1;
            let renewed = format!("token{session}={}; HttpOnly; {lifetime}", token.issued);
            Response::html(format!("Token {}", token.issued)).header("Set-Cookie", &renewed)
        }
        ("POST", _) => {
            let what = body.trim_start_matches("order=");
            let times = record.arrive(what);
            // Every session fills a field before it sends it, and a page that was loaded afresh has
            // forgotten that.
            verdict.require(Check::AnswersTrue, !what.is_empty(), || {
                format!("{seen}: its field was empty")
            });
            verdict.require(Check::NothingRepeated, what.is_empty() || times == 1, || {
                format!("{seen} came again")
            });
            verdict.count(format!("POST {path}"));
            // No redirect follows a payment, so whoever reloads its page pays again.
            if path == "/pay" {
                desk(&format!("Paid {what}"))
            } else {
                Response::html(format!("Saved {what}"))
            }
        }
        _ => {
            request.field("visit").map(|visit| record.arrive(visit));
            desk("")
        }
    }
}

impl Record {
    fn arrive(&mut self, what: &str) -> usize {
        let times = self.arrivals.entry(what.into()).or_default();
        *times += 1;
        *times
    }
}
