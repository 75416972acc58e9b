//! What was typed into password, code and card fields. A page may log it, so the session takes it
//! out of the logs.

use crate::base::Secret;

/// Shorter text turns up by chance.
const SHORTEST: usize = 4;
const MOST_PREFIXES: usize = 100;

#[derive(Default)]
pub struct TypedSecrets(Vec<Secret>);

impl TypedSecrets {
    pub fn add(&mut self, value: &str) {
        if value.chars().count() >= SHORTEST {
            self.0.push(Secret::new(value));
        }
    }

    /// For a value that was typed key by key: the page may have logged it after each key.
    pub fn add_with_prefixes(&mut self, value: &str) {
        for (end, _) in value.char_indices().take(MOST_PREFIXES) {
            self.add(&value[..end]);
        }
        self.add(value);
    }

    pub fn take(&mut self) -> Vec<Secret> {
        std::mem::take(&mut self.0)
    }
}
