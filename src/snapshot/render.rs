//! Prunes a tree and lays it out as lines.

use super::flow::Flow;
use super::line::{append, clean, escaped, quoted};
use super::{Element, Item, Key, Line, Mark, Node, Piece, Tree};
use crate::base::text::clip;

/// Indentation stops here; it would cost more than it says.
const MAX_INDENT: usize = 24;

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
    let lines = layout.lines_of(&tree.nodes).into_iter().map(Draft::into_line);
    lines.map(|line| Line { depth: line.depth.min(MAX_INDENT), ..line }).collect()
}

/// The line of a row that takes just one, and that reads the same whatever is around it.
pub(super) fn line_of_row(row: &Element, style: Style) -> Option<Line> {
    let Item { inline, on_hover, resumed, .. } = row.item;
    if row.role() != "row" || style.interactive || inline || on_hover || resumed {
        return None;
    }
    let [draft] = <[Draft; 1]>::try_from(Layout { style, start: None }.block(row)).ok()?;
    // A clone has no spare capacity.
    (!draft.bare).then(|| draft.line.clone())
}

/// An element in a sentence: `button "Save" [ref=e4]`.
pub fn describe(key: Key, item: &Item) -> Vec<Piece> {
    let mut pieces = vec![Piece::Text(format!("{} ", title(item))), Piece::Ref(key)];
    if let Some(context) = &item.context {
        pieces.push(Piece::Context(quoted(context)));
    }
    pieces
}

/// A line whose place among its neighbours is not settled yet.
pub(super) struct Draft {
    pub line: Line,
    /// Running text, which its parent may take onto its own line.
    pub bare: bool,
}

impl Draft {
    fn into_line(mut self) -> Line {
        if self.bare {
            self.line.pieces = joined(vec![Piece::Text("text: ".into())], self.line.pieces);
        }
        self.line
    }
}

pub(super) struct Layout {
    pub style: Style,
    start: Option<Key>,
}

impl Layout {
    fn lines_of(&self, nodes: &[Node]) -> Vec<Draft> {
        let mut flow = Flow::new(self, false);
        flow.add_all(nodes);
        flow.finish()
    }

    fn key_of(&self, element: &Element) -> Key {
        match self.start {
            Some(start) if element.item.resumed => start,
            _ => element.key,
        }
    }

    /// The element's own line, then those of its children.
    pub fn block(&self, element: &Element) -> Vec<Draft> {
        let mut head = self.head(element, true);
        // A heading with a link in it is given once, as running text.
        if element.role() == "heading" && !self.style.interactive && is_heading_with_links(element)
        {
            head = vec![Piece::Text(format!("heading [level={}]", element.item.states.level))];
        }
        let mut below = if let Some(pieces) = self.row_on_one_line(element) {
            vec![Draft { line: Line { key: element.key, depth: 0, pieces }, bare: true }]
        } else if says_only_its_name(element) {
            Vec::new()
        } else if element.item.is_message() || element.item.is_control() || is_small_target(element)
        {
            Layout { style: Style { interactive: false, ..self.style }, start: self.start }
                .lines_of(content_of(element))
        } else {
            self.lines_of(content_of(element))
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
    pub fn head(&self, element: &Element, with_context: bool) -> Vec<Piece> {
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
        pieces = joined(pieces, vec![Piece::Text(self.url(item))]);
        if with_context && let Some(context) = &item.context {
            pieces.push(Piece::Context(quoted(context)));
        }
        let mut tail = String::new();
        if let Some(value) = item.value.as_ref().filter(|value| !value.is_empty()) {
            tail += &format!(": {}", escaped(value));
        }
        if let Some(options) = &item.options {
            tail += &format!(" (options: {})", clean(options));
        }
        joined(pieces, vec![Piece::Text(tail)])
    }

    pub fn url(&self, item: &Item) -> String {
        match &item.url {
            Some(url) if self.style.urls => format!(" <{}>", clip(&clean(url), 500)),
            _ => String::new(),
        }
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
            let is_cell = matches!(child, Node::Element(cell) if !cell.role().is_empty());
            if pieces.is_some() || is_cell {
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

pub(super) fn joined(mut left: Vec<Piece>, right: Vec<Piece>) -> Vec<Piece> {
    for piece in right {
        if piece.width() > 0 {
            append(&mut left, piece);
        }
    }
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
        || matches!(element.role(), "iframe" | "table" | "grid" | "treegrid")
}

pub(super) fn is_interactive(element: &Element) -> bool {
    let item = &element.item;
    let operable = item.clickable && element.role() != "img";
    operable
        || item.is_control()
        || item.is_dialog()
        || item.is_message()
        || matches!(element.role(), "heading" | "iframe")
}

pub(super) fn is_featureless(element: &Element) -> bool {
    let item = &element.item;
    item.name.is_empty()
        && !has_ref(element)
        && item.notes.is_empty()
        && item.value.is_none()
        && item.states.words().next().is_none()
}

/// Says nothing that its children do not.
pub(super) fn is_wrapper(element: &Element) -> bool {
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
    // The name of a tool bar is not shown to a person, and its buttons say what it is for.
    if matches!(element.role(), "toolbar" | "feed") && !has_ref(element) {
        return true;
    }
    is_featureless(element)
        && (meaningless
            || element.item.resumed && element.role() != "row"
            || element.item.inline && !element.item.is_message())
}

/// An element's children, past a sole container that only repeats it: the tab list of a side bar.
fn content_of(element: &Element) -> &[Node] {
    let mut shown = element.children.iter().filter(|child| !matches!(child, Node::Break { .. }));
    let (Some(Node::Element(only)), None) = (shown.next(), shown.next()) else {
        return &element.children;
    };
    // Something to click that has no name is known by its text.
    if element.role().is_empty() && only.role() == "paragraph" && is_featureless(only) {
        return &only.children;
    }
    let item = &only.item;
    let is_container = matches!(only.role(), "menubar" | "tablist" | "group");
    let adds_nothing = (item.name.is_empty() || item.name == element.item.name)
        && item.notes.is_empty()
        && item.states.words().next().is_none()
        && !has_ref(only);
    if element.item.is_landmark() && is_container && adds_nothing {
        &only.children
    } else {
        &element.children
    }
}

/// Something to click that has no name, so that only its text says what it is.
fn is_small_target(element: &Element) -> bool {
    element.item.clickable
        && !element.item.scrollable
        && !element.holds(&|inner| inner.item.is_control())
}

/// The text of something to click that has no role, and holds a few words and nothing else.
pub(super) fn bare_words(element: &Element) -> Option<String> {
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

fn is_heading_with_links(element: &Element) -> bool {
    !element.item.ask && !has_ref(element) && !says_only_its_name(element)
}

/// Whether the children are only the text that the name already gives.
pub(super) fn says_only_its_name(element: &Element) -> bool {
    fn is_within(nodes: &[Node], name: &str) -> bool {
        nodes.iter().all(|node| match node {
            Node::Text { text, mark, .. } => *mark == Mark::None && name.contains(&squeezed(text)),
            Node::Break { .. } => true,
            Node::Row(_) => false,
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
