//! Every `unsafe` block, and everything that differs between operating systems.

pub mod clock;
pub mod files;
pub mod keyring;
pub mod machine;
pub mod memory;
pub mod process;
pub mod spawn;
pub mod terminal;
