//! What every other room needs: errors, budgets, secrets, ids and text.

mod budget;
mod error;
pub mod id;
mod secret;
pub mod text;

pub use budget::{Budget, after};
pub use error::{Error, ErrorKind, Result};
pub use secret::Secret;
