//! Calls into Chrome and into the pages: replies, our isolated worlds, an agent's JavaScript, and
//! the watchdog for scripts that never yield.

pub mod calls;
pub mod documents;
pub mod evaluate;
pub mod operations;
pub mod page_scripts;
pub mod watchdog;
pub mod world;
