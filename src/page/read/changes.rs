//! What has changed since the agent last looked: exact for what was shown, and in blocks for the
//! rest.

use super::capture::{self, Extent, Scope};
use super::history::{self, ShownView, UnprintedView};
use super::view::{self, DEFAULT_LIMIT, SnapshotOptions};
use crate::base::{ErrorKind, Result};
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::page::notices::brief_url;
use crate::page::runtime::documents;
use crate::page::settle::outstanding;
use crate::page::targets::borrowed;
use crate::snapshot::{
    DocumentId, Key, Line, NodeId, Piece, Style, fitting, print_changes, render,
};
use serde::Deserialize;
use std::collections::HashSet;

/// For the lines that introduce and count the blocks.
const FRAMING_ROOM: usize = 130;

pub const NO_CHANGES: &str = "(no changes)";
const MOST_BLOCKS: usize = 8;
/// What one block may take when several are shown.
const BLOCK_ROOM: usize = 1500;

#[derive(Deserialize)]
struct ChangesElsewhere {
    blocks: Vec<NodeId>,
    removals: usize,
    generation: u64,
}

/// The diff since the last view or diff that was printed, or a first view if this document has
/// had none.
pub fn diff(page: &mut Page) -> Result<String> {
    let (text, seen, is_diff) = documents::with_document(page, |page, top| {
        // The baseline stays where it is until this is printed.
        let baseline = history::current_views(page)?.baseline.take();
        let limit = match &baseline {
            Some(seen) if seen.limit > 0 => seen.limit,
            _ => DEFAULT_LIMIT,
        };
        let same_document = baseline.as_ref().filter(|seen| seen.top == top);
        let is_same_document = same_document.is_some();
        let changes = match same_document {
            Some(seen) => changes_since(page, seen),
            None => Ok(None),
        };
        history::current_views(page)?.baseline = baseline;
        match changes {
            Ok(Some((text, seen))) => return Ok((text, seen, true)),
            Ok(None) | Err(Fault::Stale(_)) => {}
            Err(fault) => return Err(fault),
        }
        let (mut text, seen) = view::render_view(
            page,
            top,
            &SnapshotOptions { limit, fold_landmarks: true, ..SnapshotOptions::default() },
            None,
        )?;
        if is_same_document {
            text = format!("(Much has changed. The page now:)\n{text}");
        }
        Ok((text, seen, false))
    })?;
    history::current_views(page)?.add_unprinted(UnprintedView {
        text: text.clone(),
        seen,
        is_diff,
    });
    Ok(text)
}

/// Whether the agent has been shown anything of the current document.
pub fn has_been_seen(page: &mut Page) -> bool {
    let top = history::current_views(page)
        .ok()
        .and_then(|views| views.baseline.as_ref())
        .map(|seen| seen.top);
    top.is_some_and(|top| page.tabs.worlds.contains(top))
}

/// Whether the current document has had a view, printed or not.
pub fn has_been_read(page: &mut Page) -> bool {
    let tops: Vec<_> =
        history::current_views(page).map(|views| views.documents().collect()).unwrap_or_default();
    tops.into_iter().any(|top| page.tabs.worlds.contains(top))
}

/// The first view, for the answer to a navigation.
pub fn first_view(page: &mut Page) -> Result<String> {
    let options = SnapshotOptions { fold_landmarks: true, ..SnapshotOptions::default() };
    answer_with(page, |page| view::snap(page, &options))
}

/// The diff, for the answer to an action.
pub fn changes(page: &mut Page) -> Result<String> {
    answer_with(page, diff)
}

/// What was done stays done: where the page cannot be read after it, the answer says why and is
/// no error.
fn answer_with(page: &mut Page, read: impl FnOnce(&mut Page) -> Result<String>) -> Result<String> {
    let Some(tab) = page.tabs.targets.current() else {
        return Ok("(no tab is open)".into());
    };
    if borrowed::is_inaccessible(page) {
        return Ok(
            "(Chrome keeps extensions out of this page. The next call starts from a blank tab.)"
                .into(),
        );
    }
    if page.tabs.dialogs.is_open() {
        return Ok("(the page waits for an answer to its dialog)".into());
    }
    if let Some(url) = page.tabs.targets.awaited_url(&tab.session) {
        return Ok(format!("(Still loading {}: the server has not answered yet.)", brief_url(url)));
    }
    match read(page) {
        Err(error)
            if matches!(
                error.kind,
                ErrorKind::Refused | ErrorKind::Timeout | ErrorKind::StaleRef
            ) =>
        {
            Ok(format!("(The page could not be read. {error})"))
        }
        outcome => outcome,
    }
}

/// `None` where a fresh view would say it better.
fn changes_since(page: &mut Page, old: &ShownView) -> Attempt<Option<(String, ShownView)>> {
    let Some(mut seen) = read_again(page, old)? else { return Ok(None) };
    let mut printed = print_changes(
        &old.lines,
        &seen.lines,
        page.tabs.activity.last_target(),
        &mut page.tabs.refs,
    );
    let room = if old.limit == 0 { usize::MAX } else { old.limit };
    let Some(room) = room.checked_sub(printed.iter().map(|line| line.chars().count() + 1).sum())
    else {
        return Ok(None);
    };
    printed.extend(changes_elsewhere(page, old, &mut seen, room)?);
    if let Some(sent) = page.tabs.activity.take_sent()
        && printed.is_empty()
    {
        page.notice(outstanding::sent_notice(&sent));
    }
    if page.tabs.activity.take_restyled() && printed.is_empty() {
        printed
            .push("(Only the target's class or style changed; shot() shows how it looks.)".into());
    }
    Ok(Some((if printed.is_empty() { NO_CHANGES.into() } else { printed.join("\n") }, seen)))
}

/// The same part of the page as it stands now, if its end can still be found.
fn read_again(page: &mut Page, old: &ShownView) -> Attempt<Option<ShownView>> {
    for factor in [1.0, 4.0] {
        let extent = Extent { budget: (old.extent.budget * factor).min(f64::MAX), ..old.extent };
        let capture = capture::capture(page, old.top, old.scope, extent)?;
        let lines = render(&capture.tree, old.scope.start, old.style);
        let places: HashSet<Key> =
            lines.iter().skip(1).flat_map(Line::keys).chain(capture.tree.rest).collect();
        let next = old.after.iter().copied().find(|key| places.contains(key));
        if next.is_some() || capture.tree.rest.is_none() {
            let mut seen = ShownView {
                lines,
                extent,
                after: Vec::new(),
                url: old.url.clone(),
                generations: capture.generations,
                ..*old
            };
            seen.cut_at(next);
            return Ok(Some(seen));
        }
    }
    Ok(None)
}

fn changes_elsewhere(
    page: &mut Page,
    old: &ShownView,
    seen: &mut ShownView,
    room: usize,
) -> Attempt<Vec<String>> {
    if seen.scope == Scope::default() && seen.after.is_empty() {
        return Ok(Vec::new());
    }
    let ends = capture::path_to(page, seen.after.first().copied())?;
    let on_show: HashSet<Key> = seen.lines.iter().flat_map(Line::keys).collect();
    let (mut blocks, mut unshown) = (Vec::new(), 0);
    let tab = page.tabs.current_id().ok_or_else(Fault::gone)?;
    for frame in page.tabs.targets.frames_of(&tab) {
        let frame = page.tabs.targets.frame(&frame).filter(|frame| !frame.stalled);
        let Some(document) = frame.and_then(|frame| frame.document) else { continue };
        let since = old.generations.get(&document).copied().unwrap_or(0);
        let end = ends.iter().find(|key| key.document == document).map(|key| key.node);
        let shown = on_show.iter().any(|key| key.document == document);
        let found: ChangesElsewhere =
            match page.js(document, "changedElsewhere", (since, shown, end)) {
                Err(Fault::Gone(_)) if document != seen.top => continue,
                found => found?,
            };
        seen.generations.insert(document, found.generation);
        blocks.extend(found.blocks.into_iter().map(|node| Key::new(document, node)));
        unshown += found.removals;
    }
    // Half are taken from the end of the document, where dialogs and toasts are put.
    let wanted = blocks.len().min(MOST_BLOCKS);
    let latest = blocks.split_off(blocks.len() - wanted / 2);
    unshown += blocks.len() + latest.len() - wanted;
    blocks.truncate(wanted - latest.len());
    blocks.extend(latest);
    let (lines, cut) = render_blocks(
        page,
        seen.top,
        &blocks,
        seen.style,
        room.saturating_sub(FRAMING_ROOM),
        &on_show,
    )?;
    let mut printed = Vec::new();
    if !lines.is_empty() {
        printed.extend([
            "Changed elsewhere on the page, and now:".into(),
            Line::print_all(&lines, &mut page.tabs.refs),
        ]);
    }
    if unshown + cut > 0 {
        printed.push(format!(
            "({} more change(s) outside the part that was shown; find(\"text\") looks there.)",
            unshown + cut
        ));
    }
    Ok(printed)
}

/// Each block's present lines, less those in `on_show`, and how many blocks found no room.
pub fn render_blocks(
    page: &mut Page,
    top: DocumentId,
    blocks: &[Key],
    style: Style,
    mut room: usize,
    on_show: &HashSet<Key>,
) -> Attempt<(Vec<Line>, usize)> {
    let mut all = Vec::new();
    for (done, block) in blocks.iter().enumerate() {
        let share = if blocks.len() == 1 { room.min(DEFAULT_LIMIT) } else { room.min(BLOCK_ROOM) };
        if share < 100 {
            return Ok((all, blocks.len() - done));
        }
        let capture = match capture::capture(
            page,
            top,
            Scope { root: Some(*block), start: None },
            Extent::filling(share),
        ) {
            Err(Fault::Stale(_)) => continue,
            capture => capture?,
        };
        let mut lines =
            render(&capture.tree, None, Style { wrap: style.wrap.min(share - 40), ..style });
        lines.retain(|line| !on_show.contains(&line.key));
        let fit = fitting(&lines, share - 40);
        if fit < lines.len() || capture.tree.rest.is_some() {
            lines.truncate(fit);
            let pieces = vec![Piece::Text("more in ".into()), Piece::Ref(*block)];
            lines.push(Line { key: *block, depth: 1, pieces });
        }
        room = room.saturating_sub(lines.iter().map(Line::width).sum());
        all.extend(lines);
    }
    Ok((all, 0))
}
