//! What makes a type a CDP method, and the macros that keep each one to a few lines.

use crate::base::{Error, ErrorKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub trait Method: Serialize {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

/// A reply whose fields we do not need.
#[derive(Debug, Deserialize)]
pub struct Empty {}

/// Chrome's answer to a call that it would not or could not carry out.
#[derive(Debug, Clone, Deserialize)]
pub struct Rejected {
    pub message: String,
}

impl Rejected {
    pub fn error(self, method: &str) -> Error {
        ErrorKind::Failed
            .error(format!("The browser refused {method}: {}.", self.message.trim_end_matches('.')))
    }
}

/// Declares a method's parameters: `method!("Page.reload", Reload { ignore_cache: bool } ->
/// Empty);`
macro_rules! method {
    (
        $name:literal,
        $(#[$outer:meta])*
        $type:ident $(<$life:lifetime>)? { $($(#[$meta:meta])* $field:ident: $kind:ty),* $(,)? } -> $reply:ty
    ) => {
        $(#[$outer])*
        #[derive(Debug, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $type $(<$life>)? { $($(#[$meta])* pub $field: $kind),* }

        impl $(<$life>)? $crate::cdp::Method for $type $(<$life>)? {
            const NAME: &'static str = $name;
            type Reply = $reply;
        }
    };
}

/// Declares something that Chrome sends: a reply, an event's parameters or a part of either.
macro_rules! received {
    ($(#[$doc:meta])* $type:ident { $($(#[$meta:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $type { $($(#[$meta])* pub $field: $kind),* }
    };
}

/// Declares one of Chrome's string ids, so that two kinds cannot be mixed up.
macro_rules! id {
    ($(#[$doc:meta])* $type:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $type(pub String);
    };
}
