//! Every `unsafe` block, and everything that differs between operating systems.
//!
//! `unix/` and `windows/` offer the same names, and the modules here pass them on.

pub mod clock;
pub mod confinement;
pub mod files;
pub mod machine;
pub mod memory;
pub mod process;
pub mod spawn;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;

pub use os::{keyring, terminal};
