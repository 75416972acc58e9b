//! Prunes a tree and lays it out as lines.

use super::line::{append, clean, escaped, is_unprintable, quoted};
use super::{Element, Item, Key, Line, Mark, Node, Piece, Tree};
use crate::base::text::clip;

/// Indentation stops here; it would cost more than it says.
const MAX_INDENT: usize = 24;
const LONGEST_SIGN: usize = 20;

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub wrap: usize,
    /// Keep only controls, headings, dialogs and messages.
    pub interactive: bool,
    pub urls: bool,
}

/// `start` is where the walk began, if inside the page: it stands for the elements that were open
/// there.
pub fn render(tree: &Tree, start: Option<Key>, style: Style) -> Vec<Line> {
    let layout = Layout { style, start };
    let mut lines =
        layout.lines_of(&tree.nodes).into_iter().map(Draft::into_line).collect::<Vec<_>>();
    lines.iter_mut().for_each(|line| line.depth = line.depth.min(MAX_INDENT));
    lines
}

/// An element in a sentence: `button "Save" [ref=e4]`.
pub fn describe(key: Key, item: &Item) -> Vec<Piece> {
    let mut pieces = vec![Piece::Text(format!("{} ", title(item))), Piece::Ref(key)];
    pieces.extend(
        item.context.as_ref().map(|context| Piece::Text(format!(" (in {})", quoted(context)))),
    );
    pieces
}

/// A line whose place among its neighbours is not settled yet.
struct Draft {
    line: Line,
    /// Running text, which its parent may take onto its own line.
    bare: bool,
}

impl Draft {
    fn into_line(mut self) -> Line {
        if self.bare {
            self.line.pieces = joined(vec![Piece::Text("text: ".into())], self.line.pieces);
        }
        self.line
    }
}

struct Layout {
    style: Style,
    start: Option<Key>,
}

impl Layout {
    fn lines_of(&self, nodes: &[Node]) -> Vec<Draft> {
        let mut flow = Flow::new(self, false);
        flow.add_all(nodes);
        flow.finish()
    }

    fn key_of(&self, element: &Element) -> Key {
        self.start.filter(|_| element.item.resumed).unwrap_or(element.key)
    }

    /// The element's own line, then those of its children.
    fn block(&self, element: &Element) -> Vec<Draft> {
        let mut head = self.head(element, true);
        // A heading with a link in it is given once, as running text.
        if element.role() == "heading" && !self.style.interactive && is_spelt_out(element) {
            head = vec![Piece::Text(format!("heading [level={}]", element.item.states.level))];
        }
        let mut below = if let Some(pieces) = self.row_on_one_line(element) {
            vec![Draft { line: Line { key: element.key, depth: 0, pieces }, bare: true }]
        } else if says_only_its_name(element) {
            Vec::new()
        } else if element.item.is_message() || element.item.is_control() || is_small_target(element)
        {
            Layout { style: Style { interactive: false, ..self.style }, start: self.start }
                .lines_of(&element.children)
        } else {
            self.lines_of(&element.children)
        };
        let starts_with_text = below.first().is_some_and(|first| first.bare);
        let groups_nothing = below.is_empty() || (below.len() == 1 && !element.item.is_message());
        if is_featureless(element)
            && !starts_with_text
            && (groups_nothing || element.role() == "paragraph")
        {
            return below;
        }
        if starts_with_text && element.item.value.is_none() {
            head =
                joined(joined(head, vec![Piece::Text(": ".into())]), below.remove(0).line.pieces);
        }
        let own =
            Draft { line: Line { key: self.key_of(element), depth: 0, pieces: head }, bare: false };
        let indented = below
            .into_iter()
            .map(Draft::into_line)
            .map(|line| Line { depth: line.depth + 1, ..line });
        std::iter::once(own).chain(indented.map(|line| Draft { line, bare: false })).collect()
    }

    /// `role "name" [states] [ref]: value`. The context is left out where the line shows it anyway.
    fn head(&self, element: &Element, with_context: bool) -> Vec<Piece> {
        let item = &element.item;
        let mut text = title(item);
        if item.role == "heading" && item.states.level > 0 {
            text += &format!(" [level={}]", item.states.level);
        }
        for word in
            item.states.words().map(String::from).chain(item.notes.iter().map(|note| clean(note)))
        {
            text += &format!(" [{word}]");
        }
        let mut pieces = vec![Piece::Text(text)];
        if item.focused {
            pieces.push(Piece::Focused(element.key));
        }
        if has_ref(element) {
            pieces = joined(pieces, vec![Piece::Text(" ".into()), Piece::Ref(element.key)]);
        }
        let mut tail = self.url(item);
        if let Some(context) = item.context.as_ref().filter(|_| with_context) {
            tail += &format!(" (in {})", quoted(context));
        }
        if let Some(value) = item.value.as_ref().filter(|value| !value.is_empty()) {
            tail += &format!(": {}", escaped(value));
        }
        if let Some(options) = &item.options {
            tail += &format!(" (options: {})", clean(options));
        }
        joined(pieces, vec![Piece::Text(tail)])
    }

    fn url(&self, item: &Item) -> String {
        item.url
            .as_ref()
            .filter(|_| self.style.urls)
            .map_or_else(String::new, |url| format!(" <{}>", clip(&clean(url), 500)))
    }

    /// `a | b | c`, unless the row holds more than a line can say.
    fn row_on_one_line(&self, row: &Element) -> Option<Vec<Piece>> {
        let is_structure =
            |inner: &Element| matches!(inner.role(), "row" | "iframe") || inner.item.is_dialog();
        if row.role() != "row" || self.style.interactive || row.holds(&is_structure) {
            return None;
        }
        let mut cells = Vec::new();
        for child in &row.children {
            let mut flow = Flow::new(self, true);
            flow.add(child);
            let pieces = flow.finish().pop().map(|draft| draft.line.pieces);
            if pieces.is_some() || matches!(child, Node::Element(_)) {
                cells.push(pieces.unwrap_or_default());
            }
        }
        if cells.iter().all(Vec::is_empty) {
            return None;
        }
        let pieces = cells
            .into_iter()
            .reduce(|row, cell| joined(joined(row, vec![Piece::Text(" | ".into())]), cell))?;
        (pieces.iter().map(Piece::width).sum::<usize>() <= self.style.wrap).then_some(pieces)
    }
}

/// Gathers running text and links into lines, between the blocks that interrupt them.
struct Flow<'a> {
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
    fn new(layout: &'a Layout, one_line: bool) -> Self {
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

    fn finish(mut self) -> Vec<Draft> {
        self.end_run();
        self.done
    }

    fn add_all(&mut self, nodes: &'a [Node]) {
        nodes.iter().for_each(|node| self.add(node));
    }

    fn add(&mut self, node: &'a Node) {
        match node {
            Node::Text { .. } if self.layout.style.interactive => {}
            Node::Text { key, text, pre, mark } => self.add_text(*key, text, *pre, *mark),
            Node::Break { soft: true } => self.space(),
            Node::Break { soft: false } => self.line_break(),
            Node::Element(element) => self.add_element(element),
        }
    }

    fn add_element(&mut self, element: &'a Element) {
        let item = &element.item;
        let left_out = self.layout.style.interactive && !is_interactive(element);
        if is_wrapper(element) || left_out || (self.one_line && is_featureless(element)) {
            let edge = if item.inline { |_: &mut Self| {} } else { Self::line_break };
            edge(self);
            self.add_all(&element.children);
            edge(self);
        } else if let Some(pieces) = self.in_running_text(element) {
            if !item.inline {
                self.space();
            }
            self.push(element.key, pieces);
            self.wordless.iter_mut().for_each(|elements| elements.push(element));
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

    /// A plain link, or words that work as one, reads `[name][ref=e5]` inside a sentence or a row.
    fn in_running_text(&self, element: &Element) -> Option<Vec<Piece>> {
        let item = &element.item;
        let simple = item.notes.is_empty() && item.states.words().next().is_none();
        if self.layout.style.interactive || !simple || !(item.inline || self.one_line) {
            return None;
        }
        if let Some(words) = bare_words(element).filter(|_| item.inline) {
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
                let word = word.replace(is_unprintable, "");
                if !word.is_empty() {
                    let closing = if !closing.is_empty() && after.trim_start().is_empty() {
                        closing
                    } else {
                        ""
                    };
                    let word = [std::mem::take(&mut opening), &word, closing].concat();
                    self.push(
                        key,
                        vec![Piece::Text(if self.one_line {
                            word.replace('|', "\\|")
                        } else {
                            word
                        })],
                    );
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
        pieces.into_iter().for_each(|piece| append(&mut self.run, piece));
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

fn joined(mut left: Vec<Piece>, right: Vec<Piece>) -> Vec<Piece> {
    right.into_iter().filter(|piece| piece.width() > 0).for_each(|piece| append(&mut left, piece));
    left
}

fn title(item: &Item) -> String {
    let role = clean(if item.role.is_empty() { "generic" } else { &item.role });
    match &item.hint {
        _ if !clean(&item.name).is_empty() => format!("{role} {}", quoted(&clip(&item.name, 500))),
        Some(hint) => format!("{role} [hint={}]", quoted(hint)),
        None => role,
    }
}

fn has_ref(element: &Element) -> bool {
    let item = &element.item;
    item.clickable
        || item.is_control()
        || item.is_dialog()
        || item.is_landmark()
        || matches!(element.role(), "iframe" | "table" | "grid")
}

fn is_interactive(element: &Element) -> bool {
    let item = &element.item;
    let operable = item.clickable && element.role() != "img";
    operable
        || item.is_control()
        || item.is_dialog()
        || item.is_message()
        || matches!(element.role(), "heading" | "iframe")
}

fn is_featureless(element: &Element) -> bool {
    let item = &element.item;
    item.name.is_empty()
        && !has_ref(element)
        && item.notes.is_empty()
        && item.value.is_none()
        && item.states.words().next().is_none()
}

/// Says nothing that its children do not.
fn is_wrapper(element: &Element) -> bool {
    let meaningless = matches!(
        element.role(),
        "" | "list"
            | "rowgroup"
            | "group"
            | "region"
            | "form"
            | "figure"
            | "document"
            | "application"
            | "img"
            | "separator"
    );
    is_featureless(element)
        && (meaningless
            || element.item.resumed && element.role() != "row"
            || element.item.inline && !element.item.is_message())
}

/// Something to click that has no name, so that only its text says what it is.
fn is_small_target(element: &Element) -> bool {
    element.item.clickable
        && !element.item.notes.iter().any(|note| note.starts_with("scrolled"))
        && !element.holds(&|inner| inner.item.is_control())
}

/// The text of something to click that has no role, and holds a few words and nothing else.
fn bare_words(element: &Element) -> Option<String> {
    let is_bare =
        element.item.clickable && element.role().is_empty() && element.item.name.is_empty();
    match &element.children[..] {
        [Node::Text { text, mark: Mark::None, .. }]
            if is_bare && text.trim() == text && text.len() < 200 =>
        {
            Some(clean(text))
        }
        _ => None,
    }
}

fn is_spelt_out(element: &Element) -> bool {
    !element.item.ask && !has_ref(element) && !says_only_its_name(element)
}

/// Whether the children are only the text that the name already gives.
fn says_only_its_name(element: &Element) -> bool {
    fn is_within(nodes: &[Node], name: &str) -> bool {
        nodes.iter().all(|node| match node {
            Node::Text { text, mark, .. } => *mark == Mark::None && name.contains(&squeezed(text)),
            Node::Break { .. } => true,
            Node::Element(inner) => {
                let operable = has_ref(inner) && inner.role() != "img";
                !operable
                    && name.contains(&squeezed(&inner.item.name))
                    && is_within(&inner.children, name)
            }
        })
    }
    fn squeezed(text: &str) -> String {
        text.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
    }
    element.children.is_empty()
        || !element.item.name.is_empty()
            && is_within(&element.children, &squeezed(&clip(&element.item.name, 500)))
}
