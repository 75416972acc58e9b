//! Linux and macOS.
#![allow(unsafe_code)]

pub mod files;
pub mod keyring;
pub mod machine;
#[cfg_attr(not(target_os = "macos"), path = "linux_memory.rs")]
#[cfg_attr(target_os = "macos", path = "macos_memory.rs")]
pub mod memory;
pub mod process;
pub mod spawn;
pub mod terminal;
