//! What is recorded about the tabs: console and network logs, events for scripts, and timings.

pub mod event_feed;
pub mod event_log;
pub mod performance;
pub mod ring;
pub mod tab_log;
pub mod typed_secrets;
