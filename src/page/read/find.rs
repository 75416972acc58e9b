//! Searching a whole page for text.

use super::view::DEFAULT_LIMIT;
use super::{capture, changes, pdf, scrolling};
use crate::base::Result;
use crate::base::text::clip;
use crate::page::fault::{Attempt, optional};
use crate::page::locate::selector::{Filter, Pattern, Target};
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, locate};
use crate::snapshot::{DocumentId, Key, Line, NodeId, Style};
use serde::Deserialize;

const MOST_FOUND: usize = 20;

/// How a search through virtual lists ended.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListSearch {
    is_found: bool,
    is_complete: bool,
}

/// The parts of the whole page, frames included, that show the text: as snapshot lines, with
/// refs. With `scroll`, lists that draw only the part in view are scrolled through.
pub fn find(page: &mut Page, pattern: Pattern, role: Option<&str>, scroll: bool) -> Result<String> {
    let target = target_of(pattern.clone(), role);
    let in_pdfs = if role.is_none() { lines_in_pdfs(page, &pattern)? } else { None };
    let is_pdf = page.tabs.targets.top_frame().is_some_and(|frame| frame.is_pdf());
    let in_page = if is_pdf { None } else { blocks_with(page, &target, role.is_some())? };
    if is_pdf || in_page.is_some() || in_pdfs.is_some() {
        let found = Vec::from_iter(in_page.into_iter().chain(in_pdfs)).join("\n");
        return Ok(if found.is_empty() { format!("(Nothing matches {pattern}.)") } else { found });
    }
    let mut caveat = "";
    for document in documents_with_virtual_lists(page)? {
        if !scroll {
            caveat = " A list on this page draws only the part in view: find(…, scroll=True) \
                searches all of it.";
            break;
        }
        page.js::<()>(document, "beginListSearch", [&target.steps])?;
        let search: ListSearch = scrolling::run(page, document)?;
        if search.is_found
            && let Some(found) = blocks_with(page, &target, role.is_some())?
        {
            return Ok(format!("(Scrolled to it.)\n{found}"));
        }
        if !search.is_complete {
            caveat = " A list was searched only in part: it drew too slowly, or time ran out.";
        }
    }
    if let Some(role) = role
        && let Some(others) = blocks_with(page, &target_of(pattern.clone(), None), false)?
    {
        return Ok(format!(
            "(Nothing visible matches {pattern} as a {role}.{caveat} With any role:)\n{others}"
        ));
    }
    Ok(format!("(Nothing visible matches {pattern}.{caveat})"))
}

/// A PDF with no text gives the remark that says so.
fn lines_in_pdfs(page: &mut Page, pattern: &Pattern) -> Result<Option<String>> {
    let mut found = Vec::new();
    for frame in pdf::frames(page.tabs) {
        match optional(pdf::text(page, &frame))? {
            Some(Ok(text)) => {
                let lines = text.lines().filter(|line| pattern.is_found_in(line));
                found.extend(lines.map(|line| format!("- in the PDF: {:?}", clip(line, 500))));
            }
            Some(Err(remark)) => found.push(remark),
            None => {}
        }
    }
    let total = found.len();
    if total > MOST_FOUND {
        found.truncate(MOST_FOUND);
        found.push(format!("(The first of {total} matches. Ask for more exact text.)"));
    }
    Ok((total > 0).then(|| found.join("\n")))
}

fn documents_with_virtual_lists(page: &mut Page) -> Result<Vec<DocumentId>> {
    documents::with_document(page, |page, top| {
        let mut found = Vec::new();
        for document in std::iter::once(top).chain(documents::shown_frames(page)?) {
            if optional(page.js(document, "hasVirtualList", NO_ARGS))? == Some(true) {
                found.push(document);
            }
        }
        Ok(found)
    })
}

fn target_of(pattern: Pattern, role: Option<&str>) -> Target {
    let source = pattern.to_string();
    let step = match role {
        Some(role) => Filter::Role {
            role: role.to_lowercase(),
            name: Some(pattern),
            states: Default::default(),
        },
        None => Filter::Named { pattern },
    };
    Target::of(step, source)
}

/// With `bare`, the matches themselves are shown, and not the blocks around them.
fn blocks_with(page: &mut Page, target: &Target, bare: bool) -> Result<Option<String>> {
    documents::with_document(page, |page, top| {
        let (mut blocks, mut total) = search(page, target, bare)?;
        if total == 0 {
            capture::discover_closed_roots(page)?;
            (blocks, total) = search(page, target, bare)?;
        }
        if total == 0 {
            return Ok(None);
        }
        let style = Style { wrap: 1500, interactive: false, urls: false };
        let (lines, cut) =
            changes::render_blocks(page, top, &blocks, style, DEFAULT_LIMIT, &Default::default())?;
        let text = Line::print_all(&lines, &mut page.tabs.refs);
        Ok(Some(if total > MOST_FOUND || cut > 0 {
            format!("{text}\n(The first of {total} matches. Ask for more exact text.)")
        } else {
            text
        }))
    })
}

fn search(page: &mut Page, target: &Target, bare: bool) -> Attempt<(Vec<Key>, usize)> {
    let in_page = vec![locate::matches_in_place(page, target, MOST_FOUND)?];
    let (mut blocks, mut total) = (Vec::new(), 0);
    for matches in locate::add_matches_in_frames(page, target, MOST_FOUND, in_page)? {
        total += matches.visible_count;
        let nodes: Vec<NodeId> = if bare {
            matches.visible
        } else {
            page.js(matches.document, "blocksAround", [&matches.visible])?
        };
        blocks.extend(nodes.into_iter().map(|node| Key::new(matches.document, node)));
    }
    blocks.truncate(MOST_FOUND);
    Ok((blocks, total))
}
