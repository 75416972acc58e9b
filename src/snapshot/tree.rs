//! The tree that the walks of a page's frames make together.

use super::render::line_of_row;
use super::{DocumentId, Item, Key, Line, Mark, Style};

/// Deeper elements join their ancestor at this depth, so that every later pass may recurse.
const MAX_DEPTH: usize = 150;
/// An element with more children than this is a long table, whatever its later rows hold.
const MOST_WHOLE_CHILDREN: usize = 1000;

#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Where reading stopped, if before the end.
    pub rest: Option<Key>,
}

#[derive(Debug)]
pub enum Node {
    Text {
        key: Key,
        text: String,
        pre: bool,
        mark: Mark,
    },
    Break {
        soft: bool,
    },
    Element(Box<Element>),
    /// A row that is laid out already. Only [`TreeBuilder::for_lines`] makes these.
    Row(Box<Line>),
}

#[derive(Debug)]
pub struct Element {
    pub key: Key,
    pub item: Item,
    pub children: Vec<Node>,
}

impl Element {
    pub fn role(&self) -> &str {
        &self.item.role
    }

    /// Whether anything below satisfies `test`.
    pub fn holds(&self, test: &impl Fn(&Element) -> bool) -> bool {
        self.children
            .iter()
            .any(|child| matches!(child, Node::Element(inner) if test(inner) || inner.holds(test)))
    }
}

/// Takes items in document order; a frame's items follow its `iframe`, one level deeper.
#[derive(Default)]
pub struct TreeBuilder {
    tree: Tree,
    open: Vec<Element>,
    style: Option<Style>,
}

impl TreeBuilder {
    /// For a tree that will only be rendered in `style`. The later rows of a long table are laid
    /// out as they end, since a line takes a tenth of the memory of a row's elements.
    pub fn for_lines(style: Style) -> Self {
        Self { style: Some(style), ..Self::default() }
    }

    /// Whether a walk was cut, after which nothing more is taken: what follows would leave a gap.
    pub fn is_cut(&self) -> bool {
        self.tree.rest.is_some()
    }

    pub fn push(&mut self, document: DocumentId, frame_depth: usize, mut item: Item) {
        if self.is_cut() {
            return;
        }
        self.close_to(frame_depth.saturating_add(item.depth).min(MAX_DEPTH));
        let key = Key { document, node: item.id, offset: item.offset };
        if item.cut {
            self.tree.rest = Some(key);
        } else if let Some(text) = item.text.take() {
            self.siblings().push(Node::Text { key, text, pre: item.pre, mark: item.mark });
        } else if item.id == 0 {
            self.siblings().push(Node::Break { soft: item.soft });
        } else {
            self.open.push(Element { key, item, children: Vec::new() });
        }
    }

    pub fn finish(mut self) -> Tree {
        self.close_to(0);
        self.tree
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(mut element) = self.open.pop()
        {
            element.children.shrink_to_fit();
            let node = match self.as_laid_out_row(&element) {
                Some(line) => Node::Row(Box::new(line)),
                None => Node::Element(Box::new(element)),
            };
            self.siblings().push(node);
        }
    }

    fn as_laid_out_row(&self, element: &Element) -> Option<Line> {
        let is_late = self.open.last()?.children.len() > MOST_WHOLE_CHILDREN;
        // An outer row may join all that it holds into one line.
        if !is_late || self.open.iter().any(|outer| outer.role() == "row") {
            return None;
        }
        line_of_row(element, self.style?)
    }

    fn siblings(&mut self) -> &mut Vec<Node> {
        self.open.last_mut().map_or(&mut self.tree.nodes, |parent| &mut parent.children)
    }
}
