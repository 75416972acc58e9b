//! The product's surface as data: commands, helpers, settings, and what the worker is asked and answers.

pub mod commands;
pub mod helpers;
pub mod limits;
pub mod objects;
pub mod reference;
pub mod settings;
pub mod wire;

pub use helpers::{Arg, Call};
