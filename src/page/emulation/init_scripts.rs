//! A session's own JavaScript, which runs before the page's in every later document.

use crate::bail;
use crate::base::{Result, text};
use crate::cdp::page::{AddInitScript, AddedScript, GetFrameTree, RemoveInitScript};
use crate::cdp::runtime::Evaluate;
use crate::cdp::{SessionId, Ticket};
use crate::page::fault::optional;
use crate::page::runtime::{calls, documents};
use crate::page::{Page, Tabs};
use std::collections::HashMap;

/// They are sent to every new frame, and saved with the session.
const MOST_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct InitScripts {
    sources: Vec<String>,
    /// For each tab and cross-site frame, the calls that added them. Only removing needs a reply.
    added: HashMap<SessionId, Vec<Ticket<AddedScript>>>,
}

impl InitScripts {
    pub fn sources(&self) -> &[String] {
        &self.sources
    }
}

/// Its own names stay out of the page's way. A bare function can only be meant to be called.
fn wrapped(source: &str) -> String {
    let start: String = text::prefix(source.trim_start(), 20).split_whitespace().collect();
    let start = start.strip_prefix("async").unwrap_or(&start);
    if start.starts_with("()=>") || start.starts_with("function()") {
        format!("({}\n)();", source.trim_end().trim_end_matches(';'))
    } else {
        format!("(() => {{{source}\n}})();")
    }
}

/// A script that is there already is not added again.
pub fn add(page: &mut Page, source: &str) -> Result<()> {
    let sources = &page.tabs.init_scripts.sources;
    if sources.iter().any(|known| known == source) {
        return Ok(());
    }
    if sources.iter().map(String::len).sum::<usize>() + source.len() > MOST_BYTES {
        bail!(Usage, "A session's init scripts may have {} MB in all.", MOST_BYTES >> 20);
    }
    if page.tabs.current_id().is_some() {
        check_syntax(page, source)?;
    } else {
        page.in_scratch_tab(|page| check_syntax(page, source))?;
    }
    page.allow_javascript(source, &serde_json::Value::Null)?;
    install(page.tabs, source.into());
    // A navigation that overtook the script would leave for a renderer that never had it.
    if let Some(session) = page.tabs.targets.current().map(|tab| tab.session.clone()) {
        optional(page.call(&session, &GetFrameTree {}))?;
    }
    Ok(())
}

fn check_syntax(page: &mut Page, source: &str) -> Result<()> {
    let expression = &format!("void new Function({})", serde_json::json!(wrapped(source)));
    let parsed = documents::with_document(page, |page, top| {
        let world = page.world(top)?;
        let (session, context_id) = (world.session.clone(), world.context);
        let parsing = calls::send(page, &session, &Evaluate { expression, context_id });
        calls::receive(page, parsing, None)
    })?;
    let thrown = parsed.exception_details.and_then(|details| details.exception?.description);
    match thrown.as_deref().and_then(|why| why.lines().next()) {
        Some(why) if why.starts_with("SyntaxError") => {
            bail!(Usage, "The script was not added. {}.", text::clip(why, 200))
        }
        _ => Ok(()),
    }
}

pub fn install(tabs: &mut Tabs, source: String) {
    let call = AddInitScript { source: &wrapped(&source) };
    for session in tabs.targets.sessions() {
        let tickets = tabs.init_scripts.added.entry(session.clone()).or_default();
        tickets.push(tabs.link.send(Some(session), &call));
    }
    tabs.init_scripts.sources.push(source);
}

/// For a new tab or cross-site frame, while it is paused.
pub fn attach(tabs: &mut Tabs, session: &SessionId) {
    for source in &tabs.init_scripts.sources {
        let ticket = tabs.link.send(Some(session), &AddInitScript { source: &wrapped(source) });
        tabs.init_scripts.added.entry(session.clone()).or_default().push(ticket);
    }
}

/// Drops what was kept for the tabs and frames that have gone.
pub fn forget_closed(tabs: &mut Tabs) {
    let closed = tabs.init_scripts.added.extract_if(|it, _| tabs.targets.tab_id_of(it).is_none());
    for ticket in closed.flat_map(|(_, tickets)| tickets) {
        tabs.link.forget(ticket.id());
        tabs.replies.take(ticket.id());
    }
}

/// Removes all but the first `kept`. What they have done to the present documents stays.
pub fn remove_from(tabs: &mut Tabs, kept: usize) {
    tabs.drain();
    tabs.init_scripts.sources.truncate(kept);
    for (session, tickets) in &mut tabs.init_scripts.added {
        for ticket in tickets.split_off(kept.min(tickets.len())) {
            let reply = tabs.replies.take(ticket.id());
            if let Some(AddedScript { identifier }) = reply.and_then(|it| ticket.read(&it).ok()) {
                tabs.link.notify(Some(session), &RemoveInitScript { identifier });
            }
        }
    }
}
