//! Where a profile's browser comes from: finding Chrome, starting it, and seeing it gone.

mod find;
mod flags;
mod folder;
mod launch;
mod version;

pub use find::{Brand, Program, find};
pub use launch::{Browser, PlainWindow};
