//! A value that must not be printed.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Has no `Display`, and its `Debug` hides the value. It serialises in the clear, for the worker's
/// private socket and for `secrets.json`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Compares in a time that does not depend on where the two differ.
    pub fn matches(&self, offered: &str) -> bool {
        let difference = self.0.bytes().zip(offered.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        self.0.len() == offered.len() && std::hint::black_box(difference) == 0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}
