//! The ledger keys that a session has opened, each of which allows one irreversible action.

use crate::base::Result;
use crate::refuse;
use crate::store::Profile;

/// The keys that cover no action yet; the newest is last.
#[derive(Clone, Default)]
pub struct UnspentIntents(Vec<String>);

impl UnspentIntents {
    pub fn add(&mut self, key: &str) {
        self.0.retain(|earlier| earlier != key);
        self.0.push(key.into());
    }

    pub(super) fn spend_newest(&mut self) {
        self.0.pop();
    }

    /// Whether one of the keys is still open in the ledger, or may be.
    pub(super) fn has_open(&mut self, profile: &Profile) -> bool {
        self.drop_settled(profile).is_err() || !self.0.is_empty()
    }

    fn drop_settled(&mut self, profile: &Profile) -> Result<()> {
        if !self.0.is_empty() {
            let open = profile.ledger().open_intents()?;
            self.0.retain(|key| open.iter().any(|entry| entry.key == *key));
        }
        Ok(())
    }

    /// Refuses to do `what` unless one of the keys is still open in the ledger.
    pub(super) fn require_one(&mut self, profile: &Profile, what: &str) -> Result<()> {
        self.drop_settled(profile)?;
        if self.0.is_empty() {
            refuse!(
                "the policy says that it cannot be undone to {what}, so that needs an \
                 open intent of its own. Use commit(target, key, what), or intent(key, what) \
                 first."
            );
        }
        Ok(())
    }
}
