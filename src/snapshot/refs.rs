//! Refs: the short names by which an agent points at elements.

use super::NodeId;
use std::collections::HashMap;
use std::fmt;

/// Names one document of one frame, for a whole session.
pub type DocumentId = u64;

/// A place in a page: a node, and for text how far into it, in UTF-16 units.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub document: DocumentId,
    pub node: NodeId,
    pub offset: u32,
}

impl Key {
    pub fn new(document: DocumentId, node: NodeId) -> Self {
        Self { document, node, offset: 0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ref(u64);

impl Ref {
    pub(super) fn is_followed_by(self, other: Self) -> bool {
        self.0 + 1 == other.0
    }

    /// Reads `e12`, `@e12`, `ref=e12` and `[ref=e12]`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text
            .strip_prefix('[')
            .and_then(|inner| inner.strip_suffix(']'))
            .filter(|inner| inner.starts_with("ref="))
            .unwrap_or(text);
        let bare = ["@", "ref=", "aria-ref="]
            .iter()
            .find_map(|prefix| text.strip_prefix(prefix))
            .unwrap_or(text);
        let digits = bare
            .strip_prefix('e')
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        digits.parse().ok().map(Self)
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

/// One session's refs. A number is never used for a second node.
#[derive(Debug)]
pub struct Refs {
    highest: u64,
    by_key: HashMap<Key, Ref>,
    by_ref: HashMap<Ref, Key>,
}

impl Refs {
    /// Numbers up to `highest` are spent already.
    pub fn after(highest: u64) -> Self {
        Self { highest, by_key: HashMap::new(), by_ref: HashMap::new() }
    }

    pub fn highest(&self) -> u64 {
        self.highest
    }

    pub fn name(&mut self, key: Key) -> Ref {
        *self.by_key.entry(key).or_insert_with(|| {
            self.highest += 1;
            self.by_ref.insert(Ref(self.highest), key);
            Ref(self.highest)
        })
    }

    pub fn key(&self, name: Ref) -> Option<Key> {
        self.by_ref.get(&name).copied()
    }

    pub fn was_given(&self, name: Ref) -> bool {
        (1..=self.highest).contains(&name.0)
    }

    /// Drops the refs of nodes that no longer exist. Their numbers stay spent.
    pub fn forget(&mut self, is_gone: impl Fn(&Key) -> bool) {
        self.by_key.retain(|key, _| !is_gone(key));
        self.by_ref.retain(|_, key| !is_gone(key));
    }
}
