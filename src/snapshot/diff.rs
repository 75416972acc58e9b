//! What changed between two renderings of the same part of a page.

use super::{Key, Line, Piece, Ref, Refs};
use crate::base::text::clip;
use std::collections::HashMap;
use std::ops::Range;

/// A longer stretch of removed lines is counted instead of listed.
const MOST_REMOVED_LINES: usize = 12;
const CONTEXT_WIDTH: usize = 70;

/// One step of the edit that turns the old lines into the new. The numbers index them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    Same {
        old: usize,
        new: usize,
    },
    Altered {
        old: usize,
        new: usize,
    },
    /// It reads the same, but the page has replaced its elements, so its refs are new.
    Redrawn {
        old: usize,
        new: usize,
    },
    Removed {
        old: usize,
    },
    Added {
        new: usize,
    },
}

/// Every old and every new line appears in exactly one step, in order. The focus and a control's
/// context are no part of a line here.
pub fn compare(old: &[Line], new: &[Line]) -> Vec<Change> {
    let mut changes = Vec::new();
    let same = equal_lines(old, new, |piece| matches!(piece, Piece::Text(_) | Piece::Ref(_)));
    let (mut old_at, mut new_at) = (0, 0);
    for (old_end, new_end) in same.into_iter().chain([(old.len(), new.len())]) {
        compare_stretch(old, old_at..old_end, new, new_at..new_end, &mut changes);
        if old_end < old.len() {
            changes.push(Change::Same { old: old_end, new: new_end });
        }
        old_at = old_end + 1;
        new_at = new_end + 1;
    }
    changes
}

/// Within a stretch that differs, finds the lines that differ only in their refs.
fn compare_stretch(
    old: &[Line],
    mut gone: Range<usize>,
    new: &[Line],
    mut come: Range<usize>,
    changes: &mut Vec<Change>,
) {
    if !gone.is_empty() && !come.is_empty() {
        let is_wording = |piece: &Piece| matches!(piece, Piece::Text(_) | Piece::Context(_));
        let (old_start, new_start) = (gone.start, come.start);
        for (was, now) in equal_lines(&old[gone.clone()], &new[come.clone()], is_wording) {
            let (was, now) = (old_start + was, new_start + now);
            let ref_count = new[now].refs().count();
            // A control that others are told from only by the lines around it may be another's.
            let is_in_changed_part = was > gone.start || now > come.start;
            if ref_count == 0 || ref_count != old[was].refs().count() || is_in_changed_part {
                continue;
            }
            changes.push(Change::Redrawn { old: was, new: now });
            gone.start = was + 1;
            come.start = now + 1;
        }
    }
    pair_up(old, gone, new, come, changes);
}

/// The places of lines that are equal in their depth and in the pieces that count.
fn equal_lines(old: &[Line], new: &[Line], counts: impl Fn(&Piece) -> bool) -> Vec<(usize, usize)> {
    let mut numbers = HashMap::new();
    let mut number = |line: &Line| {
        let next = numbers.len();
        *numbers.entry((line.depth, line.pieces_where(&counts))).or_insert(next)
    };
    let before: Vec<usize> = old.iter().map(&mut number).collect();
    let after: Vec<usize> = new.iter().map(&mut number).collect();
    common(&before, &after)
}

/// Pairs of equal lines, rising on both sides. Lines that occur once on each side anchor the match
/// (patience diff), which keeps repeated lines with their own rows.
fn common(before: &[usize], after: &[usize]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let mut gaps = vec![(0..before.len(), 0..after.len())];
    while let Some((mut old, mut new)) = gaps.pop() {
        while !old.is_empty() && !new.is_empty() && before[old.start] == after[new.start] {
            pairs.extend(old.next().zip(new.next()));
        }
        while !old.is_empty() && !new.is_empty() && before[old.end - 1] == after[new.end - 1] {
            pairs.extend(old.next_back().zip(new.next_back()));
        }
        let (in_old, in_new) = (sole_places(before, old.clone()), sole_places(after, new.clone()));
        let shared =
            old.clone().filter_map(|at| in_old[&before[at]].zip(*in_new.get(&before[at])?));
        let anchors = longest_rising(shared.collect());
        if !anchors.is_empty() {
            for &(old_at, new_at) in &anchors {
                gaps.push((old.start..old_at, new.start..new_at));
                old.start = old_at + 1;
                new.start = new_at + 1;
            }
            gaps.push((old, new));
            pairs.extend(anchors);
        }
    }
    pairs.sort_unstable();
    pairs
}

/// Where each value stands, or `None` if it stands in several places.
fn sole_places(values: &[usize], range: Range<usize>) -> HashMap<usize, Option<usize>> {
    let mut places = HashMap::new();
    for at in range {
        places.entry(values[at]).and_modify(|place| *place = None).or_insert(Some(at));
    }
    places
}

/// The longest run of pairs whose second halves rise.
fn longest_rising(pairs: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|tail| pairs[*tail].1 < pair.1);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        if length == tails.len() { tails.push(index) } else { tails[length] = index }
    }
    let mut run: Vec<_> = std::iter::successors(tails.last().copied(), |index| previous[*index])
        .map(|index| pairs[index])
        .collect();
    run.reverse();
    run
}

/// Within a stretch that differs, lines that start at the same node are one line, altered.
fn pair_up(
    old: &[Line],
    mut gone: Range<usize>,
    new: &[Line],
    come: Range<usize>,
    changes: &mut Vec<Change>,
) {
    let places: HashMap<Key, usize> = gone.clone().map(|at| (old[at].key, at)).collect();
    let only_text = |line: &Line| line.keys().count() == 1;
    let one_for_one = gone.len() == 1
        && come.len() == 1
        && only_text(&old[gone.start])
        && only_text(&new[come.start]);
    let mut added = Vec::new();
    for at in come {
        let twin = match places.get(&new[at].key) {
            Some(was) if gone.contains(was) => Some(*was),
            _ if one_for_one => Some(gone.start),
            _ => None,
        };
        match twin {
            Some(was) => {
                changes.extend(
                    (gone.start..was).map(|old| Change::Removed { old }).chain(added.drain(..)),
                );
                changes.push(Change::Altered { old: was, new: at });
                gone.start = was + 1;
            }
            None => added.push(Change::Added { new: at }),
        }
    }
    changes.extend(gone.map(|old| Change::Removed { old }).chain(added));
}

/// The changes as `+`, `-` and `~` lines, each stretch after the line that places it. Empty if
/// there are none.
///
/// That the focus moved is news only when it went to something other than `acted_on`.
pub fn print_changes(
    old: &[Line],
    new: &[Line],
    acted_on: Option<Key>,
    refs: &mut Refs,
) -> Vec<String> {
    let gained_focus = |was: &Line, now: &Line| {
        let mut focused = now
            .pieces
            .iter()
            .filter(|piece| matches!(piece, Piece::Focused(key) if Some(*key) != acted_on));
        focused.any(|piece| !was.pieces.contains(piece))
    };
    let changes = compare(old, new);
    let mut printed = Vec::new();
    let mut unprinted_before = None;
    let mut replaced = Vec::new();
    for stretch in
        changes.chunk_by(|a, b| matches!((a, b), (Change::Removed { .. }, Change::Removed { .. })))
    {
        let (mark, line) = match stretch[0] {
            Change::Same { old: was, new: now } if !gained_focus(&old[was], &new[now]) => {
                unprinted_before = Some(&new[now]);
                continue;
            }
            Change::Redrawn { old: was, new: now } if !gained_focus(&old[was], &new[now]) => {
                replaced.extend(old[was].refs().zip(new[now].refs()));
                unprinted_before = Some(&new[now]);
                continue;
            }
            Change::Same { new: now, .. }
            | Change::Altered { new: now, .. }
            | Change::Redrawn { new: now, .. } => ('~', &new[now]),
            Change::Added { new: now } => ('+', &new[now]),
            Change::Removed { old: was } => ('-', &old[was]),
        };
        let placed_by_its_ref = mark == '~' && line.keys().count() > 1;
        if let Some(before) = unprinted_before.take()
            && !placed_by_its_ref
        {
            printed.push(marked(' ', before, &brief(before, refs)));
        }
        if let Change::Removed { old: first } = stretch[0] {
            let listed = if stretch.len() > MOST_REMOVED_LINES { 3 } else { stretch.len() };
            printed.extend(
                old[first..first + listed].iter().map(|line| marked('-', line, &brief(line, refs))),
            );
            if listed < stretch.len() {
                printed.push(format!("- … and the {} lines after these", stretch.len() - listed));
            }
        } else {
            printed.push(marked(mark, line, &Piece::print(&line.pieces, refs)));
        }
    }
    replaced.retain(|(was, now)| was != now);
    if !replaced.is_empty() {
        printed.push(format!("(Drawn again, with new refs: {}.)", ref_changes(&replaced, refs)));
    }
    printed
}

/// `e3 is now e9, e5-e7 are now e10-e12`.
fn ref_changes(replaced: &[(Key, Key)], refs: &mut Refs) -> String {
    let pairs: Vec<(Ref, Ref)> =
        replaced.iter().map(|(was, now)| (refs.name(*was), refs.name(*now))).collect();
    let runs = pairs.chunk_by(|a, b| a.0.is_followed_by(b.0) && a.1.is_followed_by(b.1));
    let described = runs.map(|run| match run {
        [(first, first_now), .., (last, last_now)] => {
            format!("{first}-{last} are now {first_now}-{last_now}")
        }
        _ => format!("{} is now {}", run[0].0, run[0].1),
    });
    described.collect::<Vec<_>>().join(", ")
}

fn marked(mark: char, line: &Line, text: &str) -> String {
    format!("{mark} {}{text}", "  ".repeat(line.depth))
}

/// Enough of a line that was shown before to recognise it. A ref is never cut in two.
fn brief(line: &Line, refs: &mut Refs) -> String {
    let mut pieces = Vec::new();
    let mut room = CONTEXT_WIDTH;
    for piece in line.pieces_where(|piece| !matches!(piece, Piece::Focused(_))) {
        match piece {
            Piece::Text(text) if text.chars().count() > room => {
                pieces.push(Piece::Text(clip(&text, room)));
                break;
            }
            piece => {
                room = room.saturating_sub(piece.width());
                pieces.push(piece);
            }
        }
    }
    Piece::print(&pieces, refs)
}
