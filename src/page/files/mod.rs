//! Files that come from a page, and files that cross to and from a browser on another disk.

pub mod downloads;
pub mod names;
pub mod save;
pub mod transfer;
