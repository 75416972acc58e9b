//! What the agent has been shown of a tab, which is what its next diff starts from.

use super::capture::{Extent, Scope};
use super::changes::NO_CHANGES;
use super::view::SnapshotOptions;
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::snapshot::{DocumentId, Key, Line, Piece, Style};
use std::collections::{HashMap, VecDeque};

const MOST_UNPRINTED: usize = 8;
pub const UNCHANGED: &str = "(unchanged since your last snapshot; full=True shows it again)";

#[derive(Default)]
pub struct ViewHistory {
    /// The last view or diff that was printed.
    pub(super) baseline: Option<ShownView>,
    /// Views and diffs that a script holds and may yet print.
    unprinted: VecDeque<UnprintedView>,
    last_snapshot: Option<String>,
    /// The Markdown that `read_on` last saw.
    pub(super) last_markdown: String,
    /// Where each page of the last snapshot starts.
    pub(super) paging: Option<(SnapshotOptions, Vec<Scope>)>,
}

impl ViewHistory {
    pub fn baseline(&self) -> Option<&ShownView> {
        self.baseline.as_ref()
    }

    /// The top document of each view that is kept.
    pub fn documents(&self) -> impl Iterator<Item = DocumentId> {
        let unprinted = self.unprinted.iter().map(|view| &view.seen);
        self.baseline.iter().chain(unprinted).map(|view| view.top)
    }

    /// Whether this very snapshot was the last one printed, with no change shown since.
    pub fn is_last_snapshot(&self, text: &str) -> bool {
        self.last_snapshot.as_deref() == Some(text)
    }

    /// Whether the last view or diff that was printed had all of these words on show.
    pub fn has_shown(&self, words: &str) -> bool {
        let Some(view) = &self.baseline else { return false };
        let mut shown = String::new();
        for piece in view.lines.iter().flat_map(|line| &line.pieces) {
            if let Piece::Text(text) = piece {
                shown.push_str(text);
            }
        }
        words.trim_end_matches('…').split(' ').all(|word| shown.contains(word))
    }

    pub fn add_unprinted(&mut self, view: UnprintedView) {
        self.unprinted.push_back(view);
        if self.unprinted.len() > MOST_UNPRINTED {
            self.unprinted.pop_front();
        }
    }

    /// Makes the newest view or diff that `printed` contains the baseline.
    pub fn mark_shown(&mut self, printed: &str) {
        let newest = self.unprinted.iter().rposition(|view| printed.contains(&view.text));
        let Some(view) = newest.and_then(|at| self.unprinted.drain(..=at).next_back()) else {
            return;
        };
        if !view.is_diff && view.text != UNCHANGED {
            self.last_snapshot = Some(view.text);
        } else if view.is_diff && !view.text.starts_with(NO_CHANGES) {
            self.last_snapshot = None;
        }
        self.baseline = Some(view.seen);
    }
}

pub fn current_views<'a>(page: &'a mut Page) -> Attempt<&'a mut ViewHistory> {
    Ok(&mut page.tabs.targets.current_mut().ok_or_else(Fault::gone)?.views)
}

/// A part of a page as it stood, with all its text even where only the controls were printed.
pub struct ShownView {
    pub top: DocumentId,
    pub url: String,
    pub scope: Scope,
    pub extent: Extent,
    pub style: Style,
    pub limit: usize,
    pub lines: Vec<Line>,
    /// The first places that were left out; empty if the view ran to the end.
    pub after: Vec<Key>,
    pub generations: HashMap<DocumentId, u64>,
}

impl ShownView {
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

/// A view or diff that has been made, and becomes the baseline only if it is printed.
pub struct UnprintedView {
    pub text: String,
    pub seen: ShownView,
    pub is_diff: bool,
}
