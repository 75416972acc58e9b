//! What every other room needs: errors, budgets, secrets, ids, origins, text, and which release
//! this is.

mod budget;
mod error;
pub mod https;
pub mod id;
mod lock;
mod origin;
pub mod release;
mod secret;
pub mod text;

pub use budget::{Budget, after, parse_duration};
pub use error::{Error, ErrorKind, Pending, Result};
pub use lock::lock;
pub use origin::Origin;
pub use secret::Secret;
