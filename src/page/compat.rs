//! Earlier names, while callers move to the present ones.

pub use super::fault::after_input;
