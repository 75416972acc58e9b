//! Getting a machine ready and keeping it so: Chrome for Testing, the guide, MCP clients' entries
//! and updates.

mod archive;
mod chrome;
pub mod clients;
pub mod feed;
mod fetch;
pub mod guide;
mod handshake;
pub mod jsonc;
mod progress;
pub mod swap;
pub mod toml;

pub use chrome::{Installed, Source, download_chrome, install_chrome, missing_libraries};
pub use handshake::handshake;
