//! A browser for AI agents. `docs/architecture.md` is the map of these modules.
//!
//! The library serves the binary, the tests and `xtask`; it is not a stable API.

pub mod api;
pub mod base;
pub mod browser;
pub mod cdp;
pub mod cli;
pub mod client;
pub mod commands;
pub mod http;
pub mod mcp;
pub mod ops;
pub mod page;
pub mod proxy;
pub mod python;
pub mod script;
pub mod session;
pub mod setup;
pub mod snapshot;
pub mod store;
pub mod sys;
pub mod viewer;
pub mod worker;
