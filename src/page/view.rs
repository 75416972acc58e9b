//! Snapshots: which part of a page is shown, how it is paged, and what the agent has seen of it.

use super::capture::{Extent, Scope};
use super::fault::{Attempt, Fault};
use super::locate::Pick;
use super::world::NO_ARGS;
use super::{Page, Tabs, Target};
use crate::bail;
use crate::base::{Result, after};
use crate::snapshot::{
    DocumentId, Item, Key, Line, NodeId, Piece, Style, TreeBuilder, fitting, render, wrap_width,
};
use serde::Deserialize;
use std::collections::{HashMap, HashSet, VecDeque};

pub const DEFAULT_LIMIT: usize = 10_000;
const LEAST_LIMIT: usize = 300;
/// Kept free for the line on how to read on.
const FOOTER_ROOM: usize = 170;
/// In the interactive view plain text is passed over, but it still has to be walked.
const UNSHOWN_TEXT_WEIGHT: f64 = 0.05;
const MOST_OFFERS: usize = 8;
const UNCHANGED: &str = "(unchanged since your last snapshot; full=True shows it again)";

#[derive(Debug, Clone, PartialEq)]
pub struct Snap {
    /// Only this element; from it onward, if it is a heading.
    pub target: Option<Target>,
    pub interactive: bool,
    /// In characters; 0 for none.
    pub limit: usize,
    /// From 1.
    pub page: usize,
    pub urls: bool,
    /// Answer in one line if the agent has seen exactly this view.
    pub skip_unchanged: bool,
}

impl Default for Snap {
    fn default() -> Self {
        Self {
            target: None,
            interactive: false,
            limit: DEFAULT_LIMIT,
            page: 1,
            urls: false,
            skip_unchanged: false,
        }
    }
}

/// What the agent has seen of one tab.
#[derive(Default)]
pub(super) struct Views {
    pub baseline: Option<Seen>,
    /// Views and diffs that a script holds and may yet print.
    offers: VecDeque<Offer>,
    last_printed: Option<String>,
    /// The Markdown that `read_on` last saw.
    pub followed: String,
    /// Where each page of the last snapshot starts.
    paging: Option<(Snap, Vec<Scope>)>,
}

/// A part of a page as it stood, with all its text even where only the controls were printed.
pub(super) struct Seen {
    pub top: DocumentId,
    pub scope: Scope,
    pub extent: Extent,
    pub style: Style,
    pub limit: usize,
    pub lines: Vec<Line>,
    /// The first places that were left out; empty if the view ran to the end.
    pub after: Vec<Key>,
    pub generations: HashMap<DocumentId, u64>,
}

pub(super) struct Offer {
    pub text: String,
    pub seen: Seen,
    pub is_diff: bool,
}

/// One page's worth of lines, before it is cut to size.
struct Draft {
    seen: Seen,
    shown: Vec<Line>,
    rest: Option<Key>,
}

#[derive(Deserialize)]
pub(super) struct Attention {
    pub modal: Option<NodeId>,
    pub start: Option<NodeId>,
    /// The frame in the middle of the view.
    frame: Option<NodeId>,
}

#[derive(Deserialize)]
struct Outline {
    items: Vec<Item>,
    unlisted: usize,
}

impl Tabs {
    /// Give this everything that is printed. A view or diff in it becomes what later diffs start
    /// from.
    pub fn mark_shown(&mut self, printed: &str) {
        for views in self.list.iter_mut().map(|tab| &mut tab.views) {
            let Some(at) = views.offers.iter().rposition(|offer| printed.contains(&offer.text))
            else {
                continue;
            };
            let Some(offer) = views.offers.drain(..=at).next_back() else { continue };
            if !offer.is_diff && offer.text != UNCHANGED {
                views.last_printed = Some(offer.text);
            } else if offer.is_diff && !offer.text.starts_with(super::changes::NO_CHANGES) {
                views.last_printed = None;
            }
            views.baseline = Some(offer.seen);
        }
    }
}

impl Page<'_> {
    pub fn snap(&mut self, snap: &Snap) -> Result<String> {
        if snap.page == 0 {
            bail!(Usage, "Pages are counted from 1.");
        }
        let snap = Snap {
            limit: if snap.limit == 0 { 0 } else { snap.limit.max(LEAST_LIMIT) },
            ..snap.clone()
        };
        let scope = match &snap.target {
            Some(target) => {
                Some(self.with_target(target, Pick::LastVisible, |page, key| page.scope_of(key))?)
            }
            None => None,
        };
        let (mut text, seen) = self.reading(|page, top| page.view(top, &snap, scope))?;
        let missed =
            super::fault::optional(self.js::<Vec<String>>(seen.top, "missedAlerts", NO_ARGS))?;
        self.tabs.note_missed_alerts(&missed.unwrap_or_default());
        if snap.skip_unchanged && self.views()?.last_printed.as_ref() == Some(&text) {
            text = UNCHANGED.into();
        }
        self.offer(Offer { text: text.clone(), seen, is_diff: false })?;
        Ok(text)
    }

    /// Reads the current tab, again if its document is replaced meanwhile.
    pub(super) fn reading<T>(
        &mut self,
        mut read: impl FnMut(&mut Self, DocumentId) -> Attempt<T>,
    ) -> Result<T> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.top_document().and_then(|top| read(self, top)) {
                Err(Fault::Again) => {}
                Err(Fault::Gone(_)) if tries < 6 => self.let_document_arrive()?,
                outcome => return Ok(outcome?),
            }
        }
    }

    pub(super) fn views(&mut self) -> Attempt<&mut Views> {
        let current = self.tabs.current.clone().ok_or_else(Fault::gone)?;
        Ok(&mut self.tabs.tab_mut(&current).ok_or_else(Fault::gone)?.views)
    }

    pub(super) fn offer(&mut self, offer: Offer) -> Result<()> {
        let offers = &mut self.views()?.offers;
        offers.push_back(offer);
        if offers.len() > MOST_OFFERS {
            offers.pop_front();
        }
        Ok(())
    }

    fn scope_of(&mut self, key: Key) -> Attempt<Scope> {
        let item: Item = self.js(key.document, "check", [key.node])?;
        Ok(if item.role == "heading" {
            Scope { root: None, start: Some(key) }
        } else {
            Scope { root: Some(key), start: None }
        })
    }

    pub(super) fn view(
        &mut self,
        top: DocumentId,
        snap: &Snap,
        scope: Option<Scope>,
    ) -> Attempt<(String, Seen)> {
        let series = Snap { page: 1, skip_unchanged: false, ..snap.clone() };
        let paging =
            self.views()?.paging.take().filter(|(last, _)| *last == series && snap.page > 1);
        let mut starts = paging.map(|(_, starts)| starts).unwrap_or_default();
        starts.truncate(snap.page);
        loop {
            let number = starts.len().max(1);
            let draft = match starts.last().filter(|_| number > 1) {
                Some(start) => match self.draft(top, snap, *start) {
                    Err(Fault::Stale(_)) => {
                        starts.pop();
                        continue;
                    }
                    draft => draft?,
                },
                None => self.first_draft(top, snap, scope)?,
            };
            starts.resize(number, draft.seen.scope);
            let (text, seen) = self.finish_draft(draft, snap, number)?;
            starts
                .extend(seen.after.first().map(|next| Scope { start: Some(*next), ..seen.scope }));
            if number == snap.page {
                self.views()?.paging = Some((series, starts));
                return Ok((text, seen));
            }
            if seen.after.is_empty() {
                bail!(Usage, "There is no page {}: this view ends on page {number}.", snap.page);
            }
        }
    }

    /// The whole page if it fits; else an open modal, or what is in view and onward.
    fn first_draft(
        &mut self,
        top: DocumentId,
        snap: &Snap,
        scope: Option<Scope>,
    ) -> Attempt<Draft> {
        let draft = self.draft(top, snap, scope.unwrap_or_default())?;
        if scope.is_some() || draft.fits(snap.limit) {
            return Ok(draft);
        }
        let Attention { modal, start, frame } = self.js(top, "attention", NO_ARGS)?;
        let key = |node| Key::new(top, node);
        let inner = frame
            .map(|frame| super::fault::optional(self.attention_inside(key(frame))))
            .transpose()?;
        let scope =
            Scope { root: modal.map(key), start: inner.flatten().flatten().or(start.map(key)) };
        if scope == Scope::default() { Ok(draft) } else { self.draft(top, snap, scope) }
    }

    /// Where a frame is scrolled to, or its open modal.
    fn attention_inside(&mut self, frame: Key) -> Attempt<Option<Key>> {
        let id = self.summary(frame)?.frame_id.ok_or_else(Fault::gone)?;
        let Some(document) = self.frame_document(&id)? else { return Ok(None) };
        let asked = self.start_js(document, "attention", NO_ARGS)?;
        let Attention { modal, start, frame } =
            self.finish_js(asked, Some(after(self.tabs.frame_patience())))?;
        let inner =
            frame.map(|frame| self.attention_inside(Key::new(document, frame))).transpose()?;
        Ok(inner.flatten().or(modal.or(start).map(|node| Key::new(document, node))))
    }

    fn draft(&mut self, top: DocumentId, snap: &Snap, scope: Scope) -> Attempt<Draft> {
        let text_weight = if snap.interactive { UNSHOWN_TEXT_WEIGHT } else { 1.0 };
        let extent =
            Extent { text_weight, urls: snap.urls, is_view: true, ..Extent::filling(snap.limit) };
        let capture = self.capture(top, scope, extent)?;
        let style = Style { wrap: wrap_width(snap.limit), interactive: false, urls: snap.urls };
        let lines = render(&capture.tree, scope.start, style);
        let shown = if snap.interactive {
            render(&capture.tree, scope.start, Style { interactive: true, ..style })
        } else {
            lines.clone()
        };
        let seen = Seen {
            top,
            scope,
            extent,
            style,
            limit: snap.limit,
            lines,
            after: Vec::new(),
            generations: capture.generations,
        };
        Ok(Draft { seen, shown, rest: capture.tree.rest })
    }

    fn finish_draft(
        &mut self,
        draft: Draft,
        snap: &Snap,
        number: usize,
    ) -> Attempt<(String, Seen)> {
        let whole = draft.fits(snap.limit);
        let Draft { mut seen, mut shown, rest } = draft;
        let displaced = number == 1 && snap.target.is_none() && seen.scope != Scope::default();
        let mut outline = String::new();
        if !whole || displaced {
            let room = snap.limit.saturating_sub(FOOTER_ROOM);
            let wants_outline = number == 1 && snap.target.is_none() && !snap.interactive;
            let outline_room = if wants_outline { room / 7 } else { 0 };
            let next = shown
                .split_off(fitting(&shown, room - outline_room))
                .first()
                .map(|line| line.key)
                .or(rest);
            seen.cut_at(next);
            if wants_outline {
                // Printing first numbers the refs in reading order.
                Line::print_all(&shown, &mut self.tabs.refs);
                outline = self.outline(seen.top, &shown, outline_room)?;
            }
        }
        let mut parts = vec![Line::print_all(&shown, &mut self.tabs.refs), outline];
        if displaced {
            let what = if seen.scope.root.is_some() {
                "Only the open dialog is shown"
            } else {
                "Shown from where the page is scrolled to"
            };
            parts.push(format!("({what}; snap(\"body\") reads from the top.)"));
        }
        if !seen.after.is_empty() {
            let same = if snap.target.is_some()
                || snap.interactive
                || snap.urls
                || snap.limit != DEFAULT_LIMIT
            {
                "…, "
            } else {
                ""
            };
            parts.push(format!(
                "(More follows: snap({same}page={}), snap(ref=…) or find(\"text\").)",
                number + 1
            ));
        }
        parts.extend(self.remark_on_state(shown.is_empty(), snap));
        parts.retain(|part| !part.is_empty());
        Ok((parts.join("\n"), seen))
    }

    fn remark_on_state(&self, empty: bool, snap: &Snap) -> Option<String> {
        let frame = self.tabs.top_frame()?;
        let remark = match (frame.is_loading(), empty) {
            (true, _) => "Still loading: more may come. wait(text=…) waits for it.",
            (false, false) => return None,
            _ if snap.interactive => "No controls here.",
            _ if snap.target.is_some() => "The element shows nothing.",
            _ if self.tabs.requests.values().any(|request| request.caused) => {
                "Still loading: nothing is shown yet."
            }
            _ => "The page shows nothing.",
        };
        Some(format!("({remark})"))
    }

    /// The landmarks and headings that `shown` lacks, down to the deepest level that fits in
    /// `room`.
    fn outline(&mut self, top: DocumentId, shown: &[Line], room: usize) -> Attempt<String> {
        let Outline { items, unlisted } = self.js(top, "outline", NO_ARGS)?;
        let on_show: HashSet<Key> = shown.iter().flat_map(Line::keys).collect();
        let items = items.into_iter().filter(|item| !on_show.contains(&Key::new(top, item.id)));
        let entries: Vec<(u8, Line)> = items
            .filter_map(|mut item| {
                let level = item.states.level;
                (item.clickable, item.name) = (true, crate::base::text::clip(&item.name, 60));
                item.states.level = 0;
                let mut builder = TreeBuilder::default();
                builder.push(top, 0, item);
                let line = render(
                    &builder.finish(),
                    None,
                    Style { wrap: 200, interactive: false, urls: false },
                )
                .pop()?;
                Some((
                    if level == 0 { 2 } else { level },
                    Line { depth: usize::from(level.saturating_sub(2)), ..line },
                ))
            })
            .collect();
        let down_to = |deepest: u8| {
            entries
                .iter()
                .filter(|(level, _)| *level <= deepest)
                .map(|(_, line)| line.clone())
                .collect::<Vec<_>>()
        };
        let room = room.saturating_sub(50);
        let fitting_whole = (3..=4)
            .rev()
            .map(down_to)
            .find(|lines| lines.iter().map(Line::width).sum::<usize>() <= room);
        let mut lines = fitting_whole.unwrap_or_else(|| down_to(2));
        lines.truncate(if room < 100 { 0 } else { fitting(&lines, room) });
        let Some(last) = lines.last().map(|line| line.key) else { return Ok(String::new()) };
        let left_out = entries.len() + unlisted - lines.len();
        if left_out > 0 {
            lines.push(Line {
                key: last,
                depth: 0,
                pieces: vec![Piece::Text(format!("and {left_out} more"))],
            });
        }
        Ok(format!("Outline of the rest:\n{}", Line::print_all(&lines, &mut self.tabs.refs)))
    }
}

impl Draft {
    fn fits(&self, limit: usize) -> bool {
        self.rest.is_none()
            && (limit == 0 || self.shown.iter().map(Line::width).sum::<usize>() <= limit)
    }
}

impl Seen {
    /// Keeps the lines before `next`, and remembers the first few places after them.
    pub fn cut_at(&mut self, next: Option<Key>) {
        let Some(next) = next else { return };
        let end = self
            .lines
            .iter()
            .skip(1)
            .position(|line| line.keys().any(|key| key == next))
            .map_or(self.lines.len(), |at| at + 1);
        let left_out = self.lines.split_off(end);
        self.after = std::iter::once(next)
            .chain(left_out.iter().skip(1).take(8).map(|line| line.key))
            .collect();
    }
}
