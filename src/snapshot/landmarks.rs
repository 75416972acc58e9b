//! Folds the parts of a site that every page repeats, such as its menu and its footer.

use super::line::append;
use super::{Line, Piece};
use std::collections::HashSet;

/// A shorter landmark costs less to read again than to open.
const FEWEST_LINES: usize = 5;
const REPEATED_ROLES: [&str; 5] =
    ["navigation", "banner", "contentinfo", "complementary", "search"];
const CURRENT_MARKS: [&str; 2] = [" [current]", " [active]"];

/// Gives each landmark that reads as it did in `previous` as one line. Only the link that is
/// marked as the current one stays below it.
pub fn fold_repeated_landmarks(lines: Vec<Line>, previous: &[Line]) -> Vec<Line> {
    let known: HashSet<String> =
        (0..previous.len()).filter_map(|at| landmark_at(previous, at)).map(wording).collect();
    let mut folded = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let mut head = lines[at].clone();
        match landmark_at(&lines, at) {
            Some(landmark) if known.contains(&wording(landmark)) => {
                append(&mut head.pieces, Piece::Text(" (as on the last page)".into()));
                let depth = head.depth + 1;
                folded.push(head);
                let current = landmark[1..].iter().filter(|line| is_current(line));
                folded.extend(current.map(|line| Line { depth, ..line.clone() }));
                at += landmark.len();
            }
            _ => {
                folded.push(head);
                at += 1;
            }
        }
    }
    folded
}

/// The line at `at` with those below it, if it is a landmark that is worth folding.
fn landmark_at(lines: &[Line], at: usize) -> Option<&[Line]> {
    let head = &lines[at];
    let Some(Piece::Text(title)) = head.pieces.first() else { return None };
    if !REPEATED_ROLES.contains(&title.split(' ').next()?) {
        return None;
    }
    let below = lines[at + 1..].iter().take_while(|line| line.depth > head.depth).count();
    if below < FEWEST_LINES {
        return None;
    }
    Some(&lines[at..=at + below])
}

fn text_of(line: &Line) -> String {
    let texts = line.pieces.iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

fn is_current(line: &Line) -> bool {
    let text = text_of(line);
    CURRENT_MARKS.iter().any(|mark| text.contains(mark))
}

fn wording(landmark: &[Line]) -> String {
    let mut wording = landmark.iter().map(text_of).collect::<Vec<_>>().join("\n");
    for mark in CURRENT_MARKS {
        wording = wording.replace(mark, "");
    }
    wording
}
