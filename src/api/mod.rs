//! What callers and workers agree on: the worker's messages, the settings and the limits.

mod call;
pub mod limits;
pub mod settings;
pub mod wire;

pub use call::{Arg, Call};
