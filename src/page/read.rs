//! Reading other than by snapshot: searching, plain text, Markdown, tables and the list of frames.

use super::capture::{Extent, Scope};
use super::fault::Attempt;
use super::locate::Pick;
use super::world::NO_ARGS;
use super::{DEFAULT_LIMIT, Filter, Page, Pattern, Target};
use crate::bail;
use crate::base::Result;
use crate::base::text::prefix;
use crate::snapshot::{DocumentId, Key, Line, NodeId, Prose, Style, clean, prose};
use serde::Deserialize;

const MOST_FOUND: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub struct FrameInfo {
    pub url: String,
    pub name: String,
    /// The `iframe` element; `None` for the page itself.
    pub element: Option<String>,
}

#[derive(Deserialize)]
struct Grid {
    headers: usize,
    rows: Vec<Vec<String>>,
}

impl Page<'_> {
    /// The parts of the whole page, frames included, that show the text: as snapshot lines, with
    /// refs.
    pub fn find(&mut self, pattern: Pattern, role: Option<&str>) -> Result<String> {
        if let Some(found) = self.blocks_with(pattern.clone(), role)? {
            return Ok(found);
        }
        let others = role.map(|_| self.blocks_with(pattern.clone(), None)).transpose()?.flatten();
        Ok(match role.zip(others) {
            Some((role, others)) => {
                format!("(Nothing visible matches {pattern} as a {role}. With any role:)\n{others}")
            }
            None => format!("(Nothing visible matches {pattern}.)"),
        })
    }

    fn blocks_with(&mut self, pattern: Pattern, role: Option<&str>) -> Result<Option<String>> {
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
        self.reading(|page, top| {
            let (mut blocks, mut total) = page.search(&target, role.is_some())?;
            if total == 0 {
                page.discover_closed_roots()?;
                (blocks, total) = page.search(&target, role.is_some())?;
            }
            if total == 0 {
                return Ok(None);
            }
            let style = Style { wrap: 1500, interactive: false, urls: false };
            let (lines, cut) =
                page.render_blocks(top, &blocks, style, DEFAULT_LIMIT, &Default::default())?;
            let text = Line::print_all(&lines, &mut page.tabs.refs);
            Ok(Some(if total > MOST_FOUND || cut > 0 {
                format!("{text}\n(The first of {total} matches. Ask for more exact text.)")
            } else {
                text
            }))
        })
    }

    fn search(&mut self, target: &Target, bare: bool) -> Attempt<(Vec<Key>, usize)> {
        let in_page = vec![self.matches_in_place(target, MOST_FOUND)?];
        let (mut blocks, mut total) = (Vec::new(), 0);
        for matches in self.add_matches_in_frames(target, MOST_FOUND, in_page)? {
            total += matches.visible_count;
            let nodes: Vec<NodeId> = if bare {
                matches.visible
            } else {
                self.js(matches.document, "blocksAround", [&matches.visible])?
            };
            blocks.extend(nodes.into_iter().map(|node| Key::new(matches.document, node)));
        }
        blocks.truncate(MOST_FOUND);
        Ok((blocks, total))
    }

    /// An element's visible text, or a field's value. A `limit` of 0 is none.
    pub fn text(&mut self, target: &Target, limit: usize) -> Result<String> {
        let text = self.with_target(target, Pick::LastVisible, |page, key| {
            match page.js::<Option<String>>(key.document, "fieldText", [key.node])? {
                Some(value) => Ok(value),
                None => page.prose_of(key, Prose::Plain, limit),
            }
        })?;
        let kept = if limit == 0 { &text } else { prefix(&text, limit) };
        Ok(if kept.len() < text.len() {
            format!("{kept}\n(Cut at {limit} characters; limit=0 gives all.)")
        } else {
            text
        })
    }

    /// At least `least` characters, or all there are.
    fn prose_of(&mut self, key: Key, form: Prose, least: usize) -> Attempt<String> {
        let top: DocumentId = self.top_document()?;
        let mut extent =
            Extent { prose: true, urls: form == Prose::Markdown, ..Extent::filling(least) };
        loop {
            let tree = self.capture(top, Scope { root: Some(key), start: None }, extent)?.tree;
            let text = prose(&tree, form);
            if tree.rest.is_none() || text.chars().count() > least {
                return Ok(text);
            }
            extent.budget *= 4.0;
        }
    }

    fn markdown(&mut self, target: Option<&Target>, least: usize) -> Result<String> {
        match target {
            Some(target) => self.with_target(target, Pick::LastVisible, |page, key| {
                page.prose_of(key, Prose::Markdown, least)
            }),
            None => self.reading(|page, top| {
                let main = page.js(top, "mainContent", NO_ARGS)?;
                page.prose_of(Key::new(top, main), Prose::Markdown, least)
            }),
        }
    }

    /// One page of the main content, or of the target, as Markdown.
    pub fn read(&mut self, target: Option<&Target>, number: usize) -> Result<String> {
        if number == 0 {
            bail!(Usage, "Pages are counted from 1.");
        }
        let text = self.markdown(target, number.saturating_mul(DEFAULT_LIMIT))?;
        let mut rest = text.as_str();
        for passed in 1.. {
            let room = prefix(rest, DEFAULT_LIMIT - 50);
            let end = if room.len() == rest.len() {
                None
            } else {
                room.rfind('\n').or(room.rfind(' ')).filter(|at| *at > room.len() / 2)
            };
            let (shown, after) = rest.split_at(end.unwrap_or(room.len()));
            match (passed == number, after.is_empty()) {
                (true, true) => break,
                (true, false) => {
                    return Ok(format!(
                        "{}\n(More follows: page={}.)",
                        shown.trim_end(),
                        number + 1
                    ));
                }
                (false, true) => {
                    bail!(Usage, "There is no page {number}: the text ends on page {passed}.")
                }
                (false, false) => rest = after.trim_start_matches('\n'),
            }
        }
        Ok(rest.into())
    }

    /// What the Markdown has gained since this was last called, as when an answer streams in.
    pub fn read_on(&mut self, target: Option<&Target>) -> Result<String> {
        let text = self.markdown(target, 0)?;
        let before = std::mem::replace(&mut self.views()?.followed, text.clone());
        let (old, new): (Vec<char>, Vec<char>) = (before.chars().collect(), text.chars().collect());
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        // A word or two in common at the end is chance, not the page's unchanged foot.
        let tail = if head + tail == old.len() || tail > 20 { tail } else { 0 };
        Ok(new[head..new.len() - tail].iter().collect())
    }

    /// The rows of a table, each as its cells under their columns' names.
    pub fn table(&mut self, target: &Target) -> Result<Vec<Vec<(String, String)>>> {
        let Grid { headers, rows } = self.with_target(target, Pick::Only, |page, key| {
            page.js(key.document, "tableOf", [key.node])
        })?;
        let mut names: Vec<String> = Vec::new();
        for column in 0..rows.iter().map(Vec::len).max().unwrap_or(0) {
            let mut parts: Vec<String> = rows
                .iter()
                .take(headers)
                .filter_map(|row| row.get(column))
                .map(|text| clean(text))
                .collect();
            parts.dedup();
            let name = Some(clean(&parts.join(" ")))
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| format!("column {}", column + 1));
            names.push(if names.contains(&name) { format!("{name} {}", column + 1) } else { name });
        }
        let named = |row: Vec<String>| {
            names
                .iter()
                .cloned()
                .zip(row.iter().map(|text| clean(text)).chain(std::iter::repeat(String::new())))
                .collect()
        };
        Ok(rows.into_iter().skip(headers).map(named).collect())
    }

    /// The page, then its frames that can be seen.
    pub fn frames(&mut self) -> Result<Vec<FrameInfo>> {
        self.reading(|page, top| {
            let mut frames = Vec::new();
            for document in std::iter::once(top).chain(page.shown_frames()?) {
                let element =
                    page.owner_of(document)?.map(|owner| page.tabs.refs.name(owner).to_string());
                let frame = page
                    .tabs
                    .worlds
                    .get(&document)
                    .and_then(|world| page.tabs.frames.get(&world.frame));
                frames.extend(frame.map(|frame| FrameInfo {
                    url: frame.url.clone(),
                    name: clean(&frame.name),
                    element,
                }));
            }
            Ok(frames)
        })
    }
}
