//! From a target to the element that it means, waiting briefly for it to be ready.

pub mod lasting;
pub mod locator;
pub mod selector;
mod syntax;

use self::selector::{Filter, Target};
use super::fault::{Attempt, Fault, optional};
use super::read::capture;
use super::read::changes::{self, NO_CHANGES};
use super::read::inspect::Property;
use super::runtime::{calls, documents, operations};
use crate::base::{Error, ErrorKind, Result, after};
use crate::page::Page;
use crate::snapshot::{DocumentId, Item, Key, NodeId, Ref};
use crate::{bail, refuse};
use serde::Deserialize;
use serde_json::Value;
use std::time::Instant;

const MOST_LISTED: usize = 6;

/// Which of a selector's matches is meant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MatchRule {
    /// The only visible one. A hidden one will do if it is alone: the caller says what is wrong
    /// with it.
    Only,
    LastVisible,
}

/// A selector's matches in one document.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Matches {
    #[serde(skip)]
    pub document: DocumentId,
    pub all: Vec<NodeId>,
    pub visible: Vec<NodeId>,
    pub visible_count: usize,
    last_visible: Option<NodeId>,
    /// The one visible match whose whole text was asked for.
    exact: Option<NodeId>,
}

/// Finds the target and runs `work` on it, again while either says "not yet", for the action
/// timeout at most. `work` must send no input before it can no longer say so.
pub fn with_target<T>(
    page: &mut Page,
    target: &Target,
    pick: MatchRule,
    mut work: impl FnMut(&mut Page, Key) -> Attempt<T>,
) -> Result<T> {
    let mut deadline = after(page.tabs.options.action_timeout);
    let mut first_try = true;
    loop {
        let found = locate(page, target, pick, std::mem::take(&mut first_try));
        let work = |key| lasting::describing(page, target, key, &mut work);
        match found.and_then(|key| key.map(work).transpose()) {
            Ok(Some(value)) => return Ok(value),
            failed => before_next_try(page, target, failed.err(), &mut deadline)?,
        }
    }
}

/// Fails unless another try may do better. With no `fault`, nothing matched.
fn before_next_try(
    page: &mut Page,
    target: &Target,
    fault: Option<Fault>,
    deadline: &mut Instant,
) -> Result<()> {
    match fault {
        Some(Fault::Again) => {
            *deadline = after(page.tabs.options.action_timeout);
            Ok(())
        }
        Some(Fault::Stale(why)) if target.lone_ref().is_some() || root_is_stale(page, target)? => {
            Err(stale_error(page, target, &why))
        }
        None | Some(Fault::NotYet(_) | Fault::Stale(_) | Fault::Gone(_))
            if Instant::now() < *deadline =>
        {
            calls::pause(page, *deadline)
        }
        None => Err(no_match_error(page, target)),
        Some(Fault::Stale(_)) => refuse!("the page keeps replacing {target}."),
        Some(fault) => Err(fault.into()),
    }
}

fn root_is_stale(page: &mut Page, target: &Target) -> Result<bool> {
    let Some(root) = target.root else { return Ok(false) };
    let checked =
        key_of(page, root).and_then(|key| page.js::<Item>(key.document, "check", [key.node]));
    Ok(optional(checked)?.is_none())
}

fn stale_error(page: &mut Page, target: &Target, why: &str) -> Error {
    let name = target.root.map_or_else(|| target.to_string(), |root| root.to_string());
    let since = match changes::changes(page) {
        Ok(diff) if diff != NO_CHANGES => {
            format!("Since you last looked:\n{diff}")
        }
        _ => "Use a ref from the latest view, or snap().".into(),
    };
    ErrorKind::StaleRef.before_input(&format!("{name} is stale: {why}."), &since)
}

fn no_match_error(page: &mut Page, target: &Target) -> Error {
    let words = target.to_string();
    let words = ["text=", "label=", "role=", "name="]
        .iter()
        .fold(words, |words, engine| words.replace(engine, " "));
    let near = documents::top_document(page).and_then(|top| {
        let items: Vec<Item> = page.js(top, "nearMisses", [words])?;
        Ok(items
            .iter()
            .map(|item| format!("\n- {}", operations::mention(page, top, item)))
            .collect::<String>())
    });
    let advice = match near {
        Ok(near) if !near.is_empty() => format!("Near misses:{near}"),
        _ => "Look with snap() or find(), or wait(selector=…) if it is still to come.".into(),
    };
    Error::refusal(format!("nothing matches {target}. {advice}"))
}

pub fn key_of(page: &mut Page, name: Ref) -> Attempt<Key> {
    let top = documents::top_document(page)?;
    let Some(key) = page.tabs.refs.key(name) else {
        if page.tabs.refs.was_given(name) {
            return Err(Fault::Stale("its element or its page is gone".into()));
        }
        bail!(StaleRef, "There is no ref {name} in this session. Take refs from snap().");
    };
    let tab_of = |document| page.tabs.targets.tab_id_of(&page.tabs.worlds.get(document)?.session);
    match tab_of(key.document)
        .filter(|tab| Some(*tab) != tab_of(top))
        .and_then(|tab| page.tabs.targets.index_of(tab))
    {
        Some(index) => refuse!(
            "{name} is in tab {index}, which is not the current one. Call use({index}) first."
        ),
        None => Ok(key),
    }
}

fn locate(
    page: &mut Page,
    target: &Target,
    pick: MatchRule,
    discover: bool,
) -> Attempt<Option<Key>> {
    if let Some(name) = target.lone_ref() {
        return key_of(page, name).map(Some);
    }
    let mut found = find_matches(page, target, MOST_LISTED)?;
    if discover && found.iter().all(|matches| matches.all.is_empty()) {
        capture::discover_closed_roots(page)?;
        found = find_matches(page, target, MOST_LISTED)?;
    }
    choose(page, target, &found, pick)
}

fn choose(
    page: &mut Page,
    target: &Target,
    found: &[Matches],
    pick: MatchRule,
) -> Attempt<Option<Key>> {
    let each = |read: fn(&Matches) -> Option<NodeId>| {
        found.iter().filter_map(move |matches| Some(Key::new(matches.document, read(matches)?)))
    };
    let visible: usize = found.iter().map(|matches| matches.visible_count).sum();
    let hidden: usize = found.iter().map(|matches| matches.all.len()).sum();
    if visible == 1 || (visible > 0 && pick == MatchRule::LastVisible) {
        return Ok(each(|matches| matches.last_visible).next_back());
    }
    if visible == 0 && (hidden > 1 || (hidden == 1 && pick == MatchRule::LastVisible)) {
        return Err(Fault::NotYet(format!("what matches {target} is not visible")));
    }
    if visible == 0 {
        return Ok(each(|matches| matches.all.first().copied()).next());
    }
    let exact: Vec<Key> = each(|matches| matches.exact).collect();
    let documents_with_matches = each(|matches| matches.last_visible).count();
    if let [exact] = exact[..]
        && documents_with_matches == 1
    {
        return Ok(Some(exact));
    }
    let mut listed = String::new();
    for matches in found.iter().filter(|matches| matches.visible_count > 0).take(MOST_LISTED) {
        for item in page.js::<Vec<Item>>(matches.document, "mentionAll", [&matches.visible])? {
            listed += &format!("\n- {}", operations::mention(page, matches.document, &item));
        }
    }
    refuse!(
        "{target} matches {visible} visible elements. Use the ref of the one you mean:{listed}"
    );
}

/// The matches in the page; if none is visible there, those in its frames too.
pub fn find_matches(page: &mut Page, target: &Target, most: usize) -> Attempt<Vec<Matches>> {
    let found = vec![matches_in_place(page, target, most)?];
    let stays =
        !target.into_frames || target.root.is_some() || target.steps.contains(&Filter::Frame);
    if stays || found[0].visible_count > 0 {
        return Ok(found);
    }
    add_matches_in_frames(page, target, most, found)
}

pub fn add_matches_in_frames(
    page: &mut Page,
    target: &Target,
    most: usize,
    mut found: Vec<Matches>,
) -> Attempt<Vec<Matches>> {
    for document in documents::shown_frames(page)? {
        let running = operations::start_js(page, document, "query", (&target.steps, (), most));
        let matches = running.and_then(|running| {
            operations::finish_js::<Matches>(
                page,
                running,
                Some(after(documents::frame_patience(page.tabs))),
            )
        });
        found.extend(optional(matches)?.map(|matches| Matches { document, ..matches }));
    }
    Ok(found)
}

pub fn matches_in_place(page: &mut Page, target: &Target, most: usize) -> Attempt<Matches> {
    let mut within = target.root.map(|name| key_of(page, name)).transpose()?;
    let mut document =
        within.map_or_else(|| documents::top_document(page), |key| Ok(key.document))?;
    let mut stages = target.steps.split(|step| *step == Filter::Frame).peekable();
    while let Some(steps) = stages.next() {
        // A ref of a frame stands for what the frame shows.
        if let Some(key) = within
            && !steps.is_empty()
            && let Some(inner) = documents::document_inside(page, key)?
        {
            document = inner;
            within = None;
        }
        let matches = Matches {
            document,
            ..page.js(document, "query", (steps, within.map(|key| key.node), most))?
        };
        if stages.peek().is_none() {
            return Ok(matches);
        }
        let Some(frame) = choose(page, target, &[matches], MatchRule::Only)? else { break };
        let Some(inner) = documents::document_inside(page, frame)? else {
            refuse!("{target} names something that is not a frame.")
        };
        document = inner;
        within = None;
    }
    Ok(Matches { document, ..Matches::default() })
}

impl Matches {
    fn only(key: Key) -> Self {
        Self { document: key.document, all: vec![key.node], ..Self::default() }
    }
}

/// Runs `read` on all the matches, afresh if the page replaces one of them meanwhile.
pub fn with_matches<T>(
    page: &mut Page,
    target: &Target,
    mut read: impl FnMut(&mut Page, &[Matches]) -> Attempt<T>,
) -> Result<T> {
    const TRIES: usize = 5;
    documents::with_document(page, |page, _| {
        let mut once = || {
            let found = match target.lone_ref() {
                Some(name) => {
                    let key = key_of(page, name)?;
                    page.js::<Value>(
                        key.document,
                        "propertiesOf",
                        ([key.node], Property::Visible),
                    )?;
                    vec![Matches::only(key)]
                }
                None => find_matches(page, target, u32::MAX as usize)?,
            };
            read(page, &found)
        };
        for _ in 1..TRIES {
            match once() {
                Err(Fault::Stale(_)) => {}
                attempt => return attempt,
            }
        }
        once()
    })
}
