//! How a session's tabs are set up, and how long they are waited for.

use crate::cdp::target::BrowserContextId;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Clone)]
pub struct Options {
    pub provider: crate::store::ProviderKind,
    /// The cookie jar, if not the profile's own.
    pub context: Option<BrowserContextId>,
    /// Refs up to this number were given out by an earlier worker.
    pub highest_ref: u64,
    pub downloads: PathBuf,
    pub headed: bool,
    /// Leave the page's functions alone, and wait for quiet instead.
    pub untracked: bool,
    /// Hear of the tools that pages offer.
    pub webmcp: bool,
    /// How long an element may take to become ready.
    pub action_timeout: Duration,
    pub settle_timeout: Duration,
    pub dialog_timeout: Duration,
    /// How many entries each of a tab's logs keeps.
    pub event_entries: usize,
}
