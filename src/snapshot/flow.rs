//! Running text: words, links and small pictures, gathered into lines.

use super::line::{append, clean, escaped, is_unprintable};
use super::render::{
    Draft, Layout, bare_words, is_featureless, is_interactive, is_wrapper, joined,
    says_only_its_name,
};
use super::{Element, Key, Line, Mark, Node, Piece};

const LONGEST_SIGN: usize = 20;

/// Gathers running text and links into lines, between the blocks that interrupt them.
pub(super) struct Flow<'a> {
    layout: &'a Layout,
    /// Inside a table cell everything joins the one line.
    one_line: bool,
    done: Vec<Draft>,
    run: Vec<Piece>,
    run_key: Option<Key>,
    run_width: usize,
    /// The run's links and images, while it has no words of its own.
    wordless: Option<Vec<&'a Element>>,
    gap: &'static str,
}

impl<'a> Flow<'a> {
    pub fn new(layout: &'a Layout, one_line: bool) -> Self {
        let wordless = Some(Vec::new());
        Self {
            layout,
            one_line,
            done: Vec::new(),
            run: Vec::new(),
            run_key: None,
            run_width: 0,
            wordless,
            gap: "",
        }
    }

    pub fn finish(mut self) -> Vec<Draft> {
        self.end_run();
        self.done
    }

    pub fn add_all(&mut self, nodes: &'a [Node]) {
        for node in nodes {
            self.add(node);
        }
    }

    pub fn add(&mut self, node: &'a Node) {
        match node {
            Node::Text { .. } if self.layout.style.interactive => {}
            Node::Text { key, text, pre, mark } => self.add_text(*key, text, *pre, *mark),
            Node::Break { soft: true } => self.space(),
            Node::Break { soft: false } => self.line_break(),
            Node::Element(element) => self.add_element(element),
            Node::Row(line) => {
                self.end_run();
                self.done.push(Draft { line: Line::clone(line), bare: false });
            }
        }
    }

    fn add_element(&mut self, element: &'a Element) {
        let item = &element.item;
        let left_out = self.layout.style.interactive && !is_interactive(element);
        if is_wrapper(element) || left_out || (self.one_line && is_featureless(element)) {
            if !item.inline {
                self.line_break();
            }
            self.add_all(&element.children);
            if !item.inline {
                self.line_break();
            }
        } else if item.on_hover && !self.one_line && says_only_its_name(element) {
            self.add_hover_button(element);
        } else if let Some(pieces) = self.in_running_text(element) {
            if !item.inline {
                self.space();
            }
            self.push(element.key, pieces);
            if let Some(elements) = &mut self.wordless {
                elements.push(element);
            }
        } else if self.one_line {
            self.space();
            self.push(element.key, self.layout.head(element, false));
            self.space();
            if !says_only_its_name(element) {
                self.add_all(&element.children);
            }
        } else {
            self.end_run();
            self.done.extend(self.layout.block(element));
        }
    }

    /// A button that shows only under the pointer joins the line before it.
    fn add_hover_button(&mut self, button: &Element) {
        self.end_run();
        let style = self.layout.style;
        let has_room = |line: &Line| line.depth == 0 && line.width() < style.wrap;
        match self.done.last_mut() {
            Some(last) if has_room(&last.line) && !style.interactive => {
                let mut pieces = std::mem::take(&mut last.line.pieces);
                pieces = joined(pieces, vec![Piece::Text(" (on hover: ".into())]);
                pieces = joined(pieces, self.layout.head(button, true));
                last.line.pieces = joined(pieces, vec![Piece::Text(")".into())]);
            }
            _ => self.done.extend(self.layout.block(button)),
        }
    }

    /// A plain link, or words that work as one, reads `[name][ref=e5]` inside a sentence or a row.
    fn in_running_text(&self, element: &Element) -> Option<Vec<Piece>> {
        let item = &element.item;
        let simple = item.notes.is_empty() && item.states.words().next().is_none();
        if self.layout.style.interactive || !simple || !(item.inline || self.one_line) {
            return None;
        }
        if item.inline
            && let Some(words) = bare_words(element)
        {
            return Some(vec![Piece::Text(format!("[{words}]")), Piece::Ref(element.key)]);
        }
        let name = match &element.children[..] {
            _ if says_only_its_name(element) => clean(&item.name),
            // A sign that its name explains: `[Jump up: ^]`.
            [Node::Text { text, mark: Mark::None, .. }]
                if text.len() <= LONGEST_SIGN && !item.name.is_empty() =>
            {
                clean(&format!("{}: {text}", item.name))
            }
            _ => return None,
        };
        match element.role() {
            "link" if !name.is_empty() => Some(vec![
                Piece::Text(format!("[{name}]")),
                Piece::Ref(element.key),
                Piece::Text(self.layout.url(item)),
            ]),
            "img" if !item.clickable => Some(vec![Piece::Text(format!("![{name}]"))]),
            _ => None,
        }
    }

    fn add_text(&mut self, mut key: Key, text: &str, pre: bool, mark: Mark) {
        let (mut opening, closing) = mark.signs();
        // Words are split at the wrap width too, for text without spaces.
        let longest = self.layout.style.wrap / 2;
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let blank = first.is_whitespace();
            let same_kind =
                rest.char_indices().take(longest).take_while(|(_, c)| c.is_whitespace() == blank);
            let (word, after) =
                rest.split_at(same_kind.last().map_or(rest.len(), |(at, c)| at + c.len_utf8()));
            if !blank {
                let mut shown = word.replace(is_unprintable, "");
                if !shown.is_empty() {
                    shown.insert_str(0, opening);
                    opening = "";
                    if !closing.is_empty() && after.trim_start().is_empty() {
                        shown.push_str(closing);
                    }
                    if self.one_line {
                        shown = shown.replace('|', "\\|");
                    }
                    self.push(key, vec![Piece::Text(shown)]);
                    self.wordless = None;
                }
            } else if pre && word != " " && self.wordless.is_none() {
                self.push(key, vec![Piece::Text(escaped(word))]);
            } else {
                self.space();
            }
            key.offset = key.offset.saturating_add(word.encode_utf16().count() as u32);
            rest = after;
        }
    }

    fn space(&mut self) {
        if self.gap.is_empty() {
            self.gap = " ";
        }
    }

    fn line_break(&mut self) {
        if self.one_line { self.gap = "; " } else { self.end_run() }
    }

    fn push(&mut self, key: Key, pieces: Vec<Piece>) {
        let width = pieces.iter().map(Piece::width).sum::<usize>();
        if !self.one_line && self.run_width + width > self.layout.style.wrap {
            self.end_run();
        }
        let gap = std::mem::take(&mut self.gap);
        if self.run_key.is_some() {
            append(&mut self.run, Piece::Text(gap.into()));
        }
        self.run_key.get_or_insert(key);
        self.run_width += width + gap.len();
        for piece in pieces {
            append(&mut self.run, piece);
        }
    }

    fn end_run(&mut self) {
        let pieces = std::mem::take(&mut self.run);
        let wordless = self.wordless.replace(Vec::new());
        self.run_width = 0;
        let Some(key) = self.run_key.take() else { return };
        match wordless {
            // Links with no sentence around them are a menu, which reads better as one line each.
            Some(elements) if !self.one_line => {
                self.done.extend(elements.iter().flat_map(|link| self.layout.block(link)))
            }
            _ => self.done.push(Draft { line: Line { key, depth: 0, pieces }, bare: true }),
        }
    }
}
