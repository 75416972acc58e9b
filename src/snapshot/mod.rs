//! From what a page holds to the text that an agent reads. Nothing here does I/O.
//!
//! The passes, in order: [`Item`]s from the page become a [`Node`] tree, the tree becomes
//! [`Line`]s, lines are cut to a budget or compared with earlier ones, and printing gives out the
//! refs.

mod budget;
mod diff;
mod flow;
mod item;
mod landmarks;
mod line;
mod prose;
mod refs;
mod render;
mod tree;

pub use budget::{fitting, wrap_width};
pub use diff::{Change, compare, print_changes};
pub use item::{Item, Mark, NodeId, States};
pub use landmarks::fold_repeated_landmarks;
pub use line::{Line, Piece, clean};
pub use prose::{Prose, prose};
pub use refs::{DocumentId, Key, Ref, Refs};
pub use render::{Style, describe, render};
pub use tree::{Element, Node, Tree, TreeBuilder};

#[cfg(test)]
mod tests;
