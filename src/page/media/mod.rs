//! Pictures of a tab: screenshots, the screencast, and the live view that subscribes to it.

pub mod image;
pub mod live_view;
pub mod screencast;
pub mod screenshot;
pub mod video;
mod whole_page;
