//! The tree that the walks of a page's frames make together.

use super::{DocumentId, Item, Key, Mark};

/// Deeper elements join their ancestor at this depth, so that every later pass may recurse.
const MAX_DEPTH: usize = 150;

#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Where reading stopped, if before the end.
    pub rest: Option<Key>,
}

#[derive(Debug)]
pub enum Node {
    Text { key: Key, text: String, pre: bool, mark: Mark },
    Break { soft: bool },
    Element(Box<Element>),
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
}

impl TreeBuilder {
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
            self.siblings().push(Node::Element(Box::new(element)));
        }
    }

    fn siblings(&mut self) -> &mut Vec<Node> {
        self.open.last_mut().map_or(&mut self.tree.nodes, |parent| &mut parent.children)
    }
}
