//! What every other room needs: errors, budgets, secrets, ids, origins, text, JSON, and which release this is.

mod budget;
pub mod channel;
pub mod decode;
mod error;
pub mod id;
pub mod json;
mod lock;
mod origin;
mod packed;
pub mod regex;
pub mod release;
mod secret;
pub mod sort;
pub mod text;

pub use budget::{Budget, after};
pub use error::{Error, ErrorKind, Pending, Result};
pub use lock::lock;
pub use origin::Origin;
pub use packed::Packed;
pub(crate) use packed::packed;
pub use secret::Secret;
