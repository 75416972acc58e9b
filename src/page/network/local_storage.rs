//! Reading and writing origins' local storage with no request to their servers: a hidden page goes
//! to each origin, and we answer it with an empty document.

use super::hidden_page::HiddenPage;
use super::settings::origin_of;
use crate::bail;
use crate::base::{Budget, Result};
use crate::cdp::fetch::{FulfillRequest, Header};
use crate::cdp::page::Navigate;
use crate::cdp::runtime::EvaluateToJson;
use crate::cdp::target::BrowserContextId;
use crate::cdp::{Connection, Event, Incoming};
use crate::store::{OriginStorage, StorageItem};
use std::collections::BTreeSet;

const MOST_ORIGINS: usize = 500;
/// `Object.entries` would miss an item that is named as a method is.
const READ: &str = "Array.from({length: localStorage.length}, (_, at) => localStorage.key(at))\
    .sort().map((name) => ({name, value: localStorage.getItem(name)}))";

/// The origins that a session's tabs have shown. Chrome cannot list those that have storage.
#[derive(Default)]
pub struct VisitedOrigins {
    all: Vec<String>,
    /// How many at the end have not been taken yet.
    new: usize,
    /// Those shown since `take_shown`, for the first time or not.
    shown: BTreeSet<String>,
}

impl VisitedOrigins {
    /// A frame of another site has storage only under that top page, which no file can carry.
    pub fn note(&mut self, url: &str, top_url: Option<&str>) {
        let site = |url: &str| {
            let origin = crate::base::Origin::of(url)?;
            Some(origin.host().rsplit('.').take(2).collect::<Vec<_>>().join("."))
        };
        let origin = origin_of(url);
        let is_first_party = top_url.is_none_or(|top| site(top) == site(url));
        if !is_first_party || origin.is_empty() {
            return;
        }
        if self.shown.len() < MOST_ORIGINS {
            self.shown.insert(origin.clone());
        }
        if !self.all.contains(&origin) {
            self.all.drain(..(self.all.len() + 1).saturating_sub(MOST_ORIGINS));
            self.all.push(origin);
            self.new = (self.new + 1).min(self.all.len());
        }
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    /// The origins shown since the last call. Those of `open_urls` count for the next one too.
    pub fn take_shown(&mut self, open_urls: &[String]) -> Vec<String> {
        let open = BTreeSet::from_iter(open_urls.iter().map(|url| origin_of(url)));
        let shown = self.shown.union(&open).cloned().collect();
        self.shown = open;
        shown
    }

    pub fn take_new(&mut self) -> &[String] {
        &self.all[self.all.len() - std::mem::take(&mut self.new)..]
    }
}

/// One cookie jar's local storage.
pub struct LocalStorage {
    pub connection: Connection,
    pub context: Option<BrowserContextId>,
}

impl LocalStorage {
    /// Leaves out the origins that have none.
    pub fn read(&self, origins: &[String], budget: &Budget) -> Result<Vec<OriginStorage>> {
        let mut found = Vec::new();
        let Some(mut page) = self.page_for(origins, budget)? else { return Ok(found) };
        for origin in origins {
            let items = run_on(&mut page, origin, READ, budget)?;
            let Ok(local_storage) = serde_json::from_str::<Vec<StorageItem>>(&items) else {
                bail!(Failed, "The local storage of {origin} could not be read.");
            };
            if !local_storage.is_empty() {
                found.push(OriginStorage { origin: origin.clone(), local_storage });
            }
        }
        Ok(found)
    }

    /// Adds to what is there. Says which origins' storage the browser refused, and why.
    pub fn write(&self, storage: &[OriginStorage], budget: &Budget) -> Result<Vec<String>> {
        self.write_after("", storage, budget)
    }

    /// As `write`, but each origin is emptied first.
    pub fn replace(&self, storage: &[OriginStorage], budget: &Budget) -> Result<Vec<String>> {
        self.write_after("localStorage.clear();", storage, budget)
    }

    fn write_after(
        &self,
        preamble: &str,
        storage: &[OriginStorage],
        budget: &Budget,
    ) -> Result<Vec<String>> {
        let mut refused = Vec::new();
        let Some(mut page) = self.page_for(storage, budget)? else { return Ok(refused) };
        for OriginStorage { origin, local_storage } in storage {
            let items = serde_json::json!(local_storage);
            let write = format!(
                "{preamble}{items}.forEach((it) => localStorage.setItem(it.name, it.value))"
            );
            match run_on(&mut page, origin, &write, budget) {
                Err(error) if error.kind.ends_request() => return Err(error),
                written => refused.extend(written.err().map(|error| error.message.clone())),
            }
        }
        Ok(refused)
    }

    fn page_for<T>(&self, work: &[T], budget: &Budget) -> Result<Option<HiddenPage>> {
        let open = || HiddenPage::open(&self.connection, self.context.as_ref(), budget);
        (!work.is_empty()).then(open).transpose()
    }
}

/// Gives the expression's value as JSON.
fn run_on(page: &mut HiddenPage, origin: &str, source: &str, budget: &Budget) -> Result<String> {
    let navigation = page.link.send(Some(&page.session), &Navigate { url: origin });
    loop {
        match page.next(budget, &mut || {})? {
            Incoming::Reply(reply) if reply.id() == navigation.id() => break,
            Incoming::Event(_, Event::RequestPaused(paused)) => page.notify(&FulfillRequest {
                request_id: &paused.request_id,
                response_code: 200,
                response_phrase: "OK",
                response_headers: &[Header::new("Content-Type", "text/html")],
                body: String::new(),
            }),
            _ => {}
        }
    }
    // If the page is not there after all, one origin's items must not become another's.
    let quoted = serde_json::json!(origin);
    let expression = &format!("if (origin !== {quoted}) throw new URIError(); {source}");
    let result = page.call(&EvaluateToJson { expression, return_by_value: true }, budget)?;
    if let Some(thrown) = result.exception_details {
        let why = thrown.exception.and_then(|it| it.description).unwrap_or(thrown.text);
        let why = why.split([':', '\n']).next().unwrap_or_default();
        bail!(Failed, "The browser refused the local storage of {origin} ({why}).");
    }
    Ok(result.result.value.map(|json| json.get().to_owned()).unwrap_or_default())
}
