//! Every `unsafe` block, and everything that differs between operating systems.

pub mod clock;
pub mod files;
pub mod keyring;
