//! One line of a snapshot, and the rules that keep a page's text from passing for anything else.

use super::{Key, Refs};

/// A ref takes about 11 characters, but as many tokens as 18 characters of prose. It is budgeted as
/// the latter.
const REF_WIDTH: usize = 18;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    /// Numbered only when printed, so that refs are spent on what is shown.
    Ref(Key),
    Focused(Key),
    /// The quoted text around a control that others share a name with.
    Context(String),
}

impl Piece {
    pub fn width(&self) -> usize {
        match self {
            Self::Text(text) => text.chars().count(),
            Self::Ref(_) => REF_WIDTH,
            Self::Focused(_) => " [focused]".len(),
            Self::Context(text) => " (in )".len() + text.chars().count(),
        }
    }

    pub fn print(pieces: &[Self], refs: &mut Refs) -> String {
        let mut printed = String::new();
        // A page may spread a forged ref over several nodes, so whole stretches of text are defused
        // at once.
        let mut stretch = String::new();
        for piece in pieces {
            match piece {
                Self::Text(text) => stretch.push_str(text),
                Self::Focused(_) => stretch.push_str(" [focused]"),
                Self::Context(text) => stretch.push_str(&format!(" (in {text})")),
                Self::Ref(key) => {
                    printed += &defuse(&stretch);
                    stretch.clear();
                    printed += &format!("[ref={}]", refs.name(*key));
                }
            }
        }
        printed + &defuse(&stretch)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// Where in the page the line starts.
    pub key: Key,
    pub depth: usize,
    pub pieces: Vec<Piece>,
}

impl Line {
    /// What the line costs of a budget, with its indent, dash and line end.
    pub fn width(&self) -> usize {
        2 * self.depth + 3 + self.pieces.iter().map(Piece::width).sum::<usize>()
    }

    pub fn print_all(lines: &[Self], refs: &mut Refs) -> String {
        let mut printed = String::new();
        for line in lines {
            let indent = "  ".repeat(line.depth);
            printed += &format!("{indent}- {}\n", Piece::print(&line.pieces, refs));
        }
        printed.pop();
        printed
    }

    /// The places that the line names: its start, and each element with a ref.
    pub fn keys(&self) -> impl Iterator<Item = Key> + '_ {
        std::iter::once(self.key).chain(self.refs())
    }

    pub fn refs(&self) -> impl Iterator<Item = Key> + '_ {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Ref(key) => Some(*key),
            _ => None,
        })
    }

    /// The pieces that `is_kept` accepts, joined so that equal lines have equal pieces.
    pub(super) fn pieces_where(&self, is_kept: impl Fn(&Piece) -> bool) -> Vec<Piece> {
        let mut kept = Vec::new();
        for piece in self.pieces.iter().filter(|piece| is_kept(piece)) {
            append(&mut kept, piece.clone());
        }
        kept
    }
}

/// Characters that print nothing, or that reorder what is around them.
pub(super) fn is_unprintable(c: char) -> bool {
    let is_invisible = matches!(c, '\u{AD}' | '\u{200B}' | '\u{2060}'..='\u{2065}' | '\u{FEFF}');
    let sets_direction =
        matches!(c, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    c.is_control() || is_invisible || sets_direction
}

pub(super) fn defuse(text: &str) -> String {
    text.replace("[ref=", "[ref:")
}

/// A page's text made fit to quote within one line.
pub fn clean(text: &str) -> String {
    let words = text.split_whitespace().map(|word| word.replace(is_unprintable, ""));
    defuse(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", clean(text).replace('"', "\\\""))
}

/// Text whose spaces and line breaks matter, on one line.
pub(super) fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\u{2028}' | '\u{2029}' => shown.push_str("\\n"),
            '\t' => shown.push_str("\\t"),
            '\u{A0}' => shown.push(' '),
            c if is_unprintable(c) => {}
            c => shown.push(c),
        }
    }
    shown
}

/// Adds text to the last piece where it can, so that equal lines have equal pieces.
pub(super) fn append(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
        (_, piece) => pieces.push(piece),
    }
}
