//! Snapshots: which part of a page is shown, and how it is paged.

use super::capture::{self, Extent, Scope};
use super::history::{self, ShownView, UNCHANGED, UnprintedView};
use crate::bail;
use crate::base::text::clip;
use crate::base::{Origin, Result, after};
use crate::page::Page;
use crate::page::fault::{Attempt, Fault, optional};
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::runtime::documents;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::settle::report;
use crate::snapshot::{
    DocumentId, Item, Key, Line, NodeId, Piece, Style, TreeBuilder, fitting,
    fold_repeated_landmarks, render, wrap_width,
};
use serde::Deserialize;
use std::collections::HashSet;

pub const DEFAULT_LIMIT: usize = 10_000;
const LEAST_LIMIT: usize = 300;
/// Kept free for the line on how to read on.
const FOOTER_ROOM: usize = 170;
/// In the interactive view plain text is passed over, but it still has to be walked.
const UNSHOWN_TEXT_WEIGHT: f64 = 0.05;

#[derive(Debug, Clone, PartialEq)]
pub struct SnapshotOptions {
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
    /// Give a landmark in one line if it reads as it did on the site's last page.
    pub fold_landmarks: bool,
}

impl Default for SnapshotOptions {
    fn default() -> Self {
        Self {
            target: None,
            interactive: false,
            limit: DEFAULT_LIMIT,
            page: 1,
            urls: false,
            skip_unchanged: false,
            fold_landmarks: false,
        }
    }
}

/// One page's worth of lines, before it is cut to size.
struct Draft {
    seen: ShownView,
    shown: Vec<Line>,
    rest: Option<Key>,
}

/// Where a person would be looking: an open modal, or the place that is scrolled to.
#[derive(Deserialize)]
pub struct VisiblePlace {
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

pub fn snap(page: &mut Page, snap: &SnapshotOptions) -> Result<String> {
    if snap.page == 0 {
        bail!(Usage, "Pages are counted from 1.");
    }
    let snap = SnapshotOptions {
        limit: if snap.limit == 0 { 0 } else { snap.limit.max(LEAST_LIMIT) },
        ..snap.clone()
    };
    let scope = match &snap.target {
        Some(target) => {
            Some(locate::with_target(page, target, MatchRule::LastVisible, |page, key| {
                scope_of(page, key)
            })?)
        }
        None => None,
    };
    let (mut text, seen) =
        documents::with_document(page, |page, top| render_view(page, top, &snap, scope))?;
    let missed = optional(page.js::<Vec<String>>(seen.top, "missedAlerts", NO_ARGS))?;
    report::note_missed_alerts(page.tabs, &missed.unwrap_or_default());
    if snap.skip_unchanged && history::current_views(page)?.is_last_snapshot(&text) {
        text = UNCHANGED.into();
    }
    history::current_views(page)?.add_unprinted(UnprintedView {
        text: text.clone(),
        seen,
        is_diff: false,
    });
    Ok(text)
}

fn scope_of(page: &mut Page, key: Key) -> Attempt<Scope> {
    let item: Item = page.js(key.document, "check", [key.node])?;
    Ok(if item.role == "heading" {
        Scope { root: None, start: Some(key) }
    } else {
        Scope { root: Some(key), start: None }
    })
}

pub fn render_view(
    page: &mut Page,
    top: DocumentId,
    snap: &SnapshotOptions,
    scope: Option<Scope>,
) -> Attempt<(String, ShownView)> {
    let series =
        SnapshotOptions { page: 1, skip_unchanged: false, fold_landmarks: false, ..snap.clone() };
    let paging = history::current_views(page)?
        .paging
        .take()
        .filter(|(last, _)| *last == series && snap.page > 1);
    let mut starts = paging.map(|(_, starts)| starts).unwrap_or_default();
    starts.truncate(snap.page);
    loop {
        let number = starts.len().max(1);
        let draft = match starts.last() {
            Some(start) if number > 1 => match draft_of(page, top, snap, *start) {
                Err(Fault::Stale(_)) => {
                    starts.pop();
                    continue;
                }
                draft => draft?,
            },
            _ => first_draft(page, top, snap, scope)?,
        };
        starts.resize(number, draft.seen.scope);
        let (text, seen) = finish_draft(page, draft, snap, number)?;
        starts.extend(seen.after.first().map(|next| Scope { start: Some(*next), ..seen.scope }));
        if number == snap.page {
            history::current_views(page)?.paging = Some((series, starts));
            return Ok((text, seen));
        }
        if seen.after.is_empty() {
            bail!(Usage, "There is no page {}: this view ends on page {number}.", snap.page);
        }
    }
}

/// The whole page if it fits; else an open modal, or what is in view and onward.
fn first_draft(
    page: &mut Page,
    top: DocumentId,
    snap: &SnapshotOptions,
    scope: Option<Scope>,
) -> Attempt<Draft> {
    let draft = draft_of(page, top, snap, scope.unwrap_or_default())?;
    if scope.is_some() || draft.fits(snap.limit) {
        return Ok(draft);
    }
    let VisiblePlace { modal, start, frame } = page.js(top, "attention", NO_ARGS)?;
    let key = |node| Key::new(top, node);
    let inner = match frame {
        Some(frame) => optional(attention_inside(page, key(frame)))?.flatten(),
        None => None,
    };
    let scope = Scope { root: modal.map(key), start: inner.or(start.map(key)) };
    if scope == Scope::default() { Ok(draft) } else { draft_of(page, top, snap, scope) }
}

/// Where a frame is scrolled to, or its open modal.
fn attention_inside(page: &mut Page, frame: Key) -> Attempt<Option<Key>> {
    let id = operations::summary(page, frame)?.frame_id.ok_or_else(Fault::gone)?;
    let Some(document) = documents::frame_document(page, &id)? else { return Ok(None) };
    let asked = operations::start_js(page, document, "attention", NO_ARGS)?;
    let VisiblePlace { modal, start, frame } =
        operations::finish_js(page, asked, Some(after(documents::frame_patience(page.tabs))))?;
    let inner = frame.map(|frame| attention_inside(page, Key::new(document, frame))).transpose()?;
    Ok(inner.flatten().or(modal.or(start).map(|node| Key::new(document, node))))
}

fn draft_of(
    page: &mut Page,
    top: DocumentId,
    snap: &SnapshotOptions,
    scope: Scope,
) -> Attempt<Draft> {
    let text_weight = if snap.interactive { UNSHOWN_TEXT_WEIGHT } else { 1.0 };
    let style = Style { wrap: wrap_width(snap.limit), interactive: false, urls: snap.urls };
    let extent = Extent {
        text_weight,
        urls: snap.urls,
        is_view: true,
        only_style: (!snap.interactive).then_some(style),
        ..Extent::filling(snap.limit)
    };
    let capture = capture::capture(page, top, scope, extent)?;
    let lines = render(&capture.tree, scope.start, style);
    let controls = snap
        .interactive
        .then(|| render(&capture.tree, scope.start, Style { interactive: true, ..style }));
    let rest = capture.tree.rest;
    // The tree of a huge page is the largest thing that we hold.
    drop(capture.tree);
    let shown = controls.unwrap_or_else(|| lines.clone());
    let seen = ShownView {
        top,
        url: page.tabs.targets.top_frame().map(|frame| frame.url.clone()).unwrap_or_default(),
        scope,
        extent,
        style,
        limit: snap.limit,
        lines,
        after: Vec::new(),
        generations: capture.generations,
    };
    Ok(Draft { seen, shown, rest })
}

fn finish_draft(
    page: &mut Page,
    draft: Draft,
    snap: &SnapshotOptions,
    number: usize,
) -> Attempt<(String, ShownView)> {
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
            let on_show = shown.clone();
            shown = folded(page, shown, &seen, snap)?;
            Line::print_all(&shown, &mut page.tabs.refs);
            outline = outline_of_rest(page, seen.top, &on_show, outline_room)?;
        }
    } else {
        shown = folded(page, shown, &seen, snap)?;
    }
    let mut parts = vec![Line::print_all(&shown, &mut page.tabs.refs), outline];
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
    parts.extend(remark_on_state(page, shown.is_empty(), snap));
    parts.retain(|part| !part.is_empty());
    Ok((parts.join("\n"), seen))
}

/// Folds the landmarks that the agent has just seen on another page of the same site.
fn folded(
    page: &mut Page,
    lines: Vec<Line>,
    view: &ShownView,
    snap: &SnapshotOptions,
) -> Attempt<Vec<Line>> {
    let Some(last) = history::current_views(page)?.baseline() else { return Ok(lines) };
    let origin = Origin::of(&view.url);
    let is_same_site = origin.is_some() && Origin::of(&last.url) == origin;
    if snap.fold_landmarks && is_same_site && last.url != view.url {
        return Ok(fold_repeated_landmarks(lines, &last.lines));
    }
    Ok(lines)
}

fn remark_on_state(page: &Page, empty: bool, snap: &SnapshotOptions) -> Option<String> {
    let frame = page.tabs.targets.top_frame()?;
    let remark = match (frame.is_loading(), empty) {
        (true, _) => "Still loading: more may come. wait(text=…) waits for it.",
        (false, false) => return None,
        _ if snap.interactive => "No controls here.",
        _ if snap.target.is_some() => "The element shows nothing.",
        _ if page.tabs.requests.iter().any(|request| request.caused) => {
            "Still loading: nothing is shown yet."
        }
        _ => "The page shows nothing.",
    };
    Some(format!("({remark})"))
}

/// The landmarks and headings that `shown` lacks, down to the deepest level that fits in
/// `room`.
fn outline_of_rest(
    page: &mut Page,
    top: DocumentId,
    shown: &[Line],
    room: usize,
) -> Attempt<String> {
    let Outline { items, unlisted } = page.js(top, "outline", NO_ARGS)?;
    let on_show: HashSet<Key> = shown.iter().flat_map(Line::keys).collect();
    let items = items.into_iter().filter(|item| !on_show.contains(&Key::new(top, item.id)));
    let entries: Vec<(u8, Line)> = items
        .filter_map(|mut item| {
            let level = item.states.level;
            item.clickable = true;
            item.name = clip(&item.name, 60);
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
    Ok(format!("Outline of the rest:\n{}", Line::print_all(&lines, &mut page.tabs.refs)))
}

impl Draft {
    fn fits(&self, limit: usize) -> bool {
        self.rest.is_none()
            && (limit == 0 || self.shown.iter().map(Line::width).sum::<usize>() <= limit)
    }
}
