//! Where a profile's browser comes from: a Chrome that we start and end, borrow or lease.

pub mod extension;
mod find;
mod flags;
mod folder;
mod grid;
mod hints;
pub mod import;
mod installed;
mod launch;
mod provider;
mod proxy_setting;
mod remote;
mod version;

pub use find::{Brand, Program, find};
pub use flags::ENOUGH_SHARED_MB;
pub use folder::clear_lock;
pub use grid::{Waiting, give_back, give_back_abandoned};
pub use launch::PlainWindow;
pub use provider::{Browser, check_provider, complete_provider, describe_provider, probe_provider};
pub use proxy_setting::ProxySetting;
pub use version::Version;
