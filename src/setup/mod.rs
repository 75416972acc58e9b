//! Getting a machine ready: downloading Chrome for Testing.

mod archive;
mod chrome;
mod fetch;
mod progress;

pub use chrome::{Installed, Source, install_chrome, missing_libraries};
pub use progress::ProgressBar;
