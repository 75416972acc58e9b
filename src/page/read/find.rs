//! Searching a whole page for text.

use super::view::DEFAULT_LIMIT;
use super::{capture, changes};
use crate::base::Result;
use crate::page::fault::Attempt;
use crate::page::locate::selector::{Filter, Pattern, Target};
use crate::page::runtime::documents;
use crate::page::{Page, locate};
use crate::snapshot::{Key, Line, NodeId, Style};

const MOST_FOUND: usize = 20;

/// The parts of the whole page, frames included, that show the text: as snapshot lines, with
/// refs.
pub fn find(page: &mut Page, pattern: Pattern, role: Option<&str>) -> Result<String> {
    if let Some(found) = blocks_with(page, pattern.clone(), role)? {
        return Ok(found);
    }
    if let Some(role) = role
        && let Some(others) = blocks_with(page, pattern.clone(), None)?
    {
        return Ok(format!(
            "(Nothing visible matches {pattern} as a {role}. With any role:)\n{others}"
        ));
    }
    Ok(format!("(Nothing visible matches {pattern}.)"))
}

fn blocks_with(page: &mut Page, pattern: Pattern, role: Option<&str>) -> Result<Option<String>> {
    let source = pattern.to_string();
    let step = match role {
        Some(role) => Filter::Role {
            role: role.to_lowercase(),
            name: Some(pattern),
            states: Default::default(),
        },
        None => Filter::Named { pattern },
    };
    let target = Target::of(step, source);
    documents::with_document(page, |page, top| {
        let (mut blocks, mut total) = search(page, &target, role.is_some())?;
        if total == 0 {
            capture::discover_closed_roots(page)?;
            (blocks, total) = search(page, &target, role.is_some())?;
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
