//! The product's surface as data: commands, helpers, Playwright's objects, settings and the
//! worker's messages.

pub mod commands;
pub mod helpers;
pub mod limits;
pub mod objects;
pub mod reference;
pub mod settings;
pub mod wire;

pub use helpers::{Arg, Call};
