//! One caller's tabs, refs and variables, on a thread of their own. This is where helpers meet the
//! page and the store.
//!
//! The supervisor submits work through a [`Session`]. The `queue` holds it until the `runner`, on
//! the session's thread, makes a `Request` of it. State has three lifetimes: [`WorkerState`] for
//! all sessions of a browser, `SessionState` for one session, and `Request` for one call. Each is
//! made of parts that keep their own fields private.

mod audit;
pub mod bindings;
mod caller;
mod clients;
mod files;
mod handle;
mod history;
mod identity;
mod network;
mod notes;
mod output;
mod policy;
mod queue;
mod request;
mod restore;
mod runner;
mod settings;
mod sharing;
mod state;
#[cfg(test)]
mod tests;
mod video;
mod worker_state;

pub use caller::Caller;
pub use handle::Session;
pub use history::Blanks;
pub use identity::CookieKeeper;
pub use runner::without_panic;
pub use sharing::{DoneCheck, EndReason, Share, ShareState};
pub use worker_state::{PageSettings, WorkerState};
