//! The ledger key of a row whose recipe has no keys that can be told beforehand.

use crate::base::Result;
use crate::store::{Action, Ledger};

pub struct RowClaim {
    ledger: Ledger,
    key: String,
    what: String,
    session: String,
    /// The recipe does not mark its irreversible step, so any input may be that one.
    opens_at_input: bool,
    is_open: bool,
    has_only_set_fields: bool,
}

impl RowClaim {
    pub fn new(
        ledger: Ledger,
        key: &str,
        what: String,
        session: &str,
        opens_at_input: bool,
    ) -> Self {
        let (key, session) = (key.into(), session.into());
        Self {
            ledger,
            key,
            what,
            session,
            opens_at_input,
            is_open: false,
            has_only_set_fields: true,
        }
    }

    pub fn open(&mut self) -> Result<()> {
        if !self.is_open {
            self.ledger.intent(&self.key, &self.what, &self.session)?;
            self.is_open = true;
        }
        Ok(())
    }

    /// `None` stands for JavaScript.
    pub(super) fn before_input(&mut self, action: Option<Action>) -> Result<()> {
        use Action::{Fill, Focus, Hover, Scroll, Select};
        if self.opens_at_input {
            self.open()?;
        }
        if self.is_open {
            self.has_only_set_fields &=
                matches!(action, Some(Fill | Select | Focus | Hover | Scroll));
        }
        Ok(())
    }

    /// For a row that stopped, and whose pages sent nothing. A click keeps the key open, since a
    /// link or a socket can act too.
    pub fn free_if_harmless(&self) -> Result<()> {
        if self.is_open && self.has_only_set_fields {
            self.ledger.failed(&self.key, "it stopped before anything was sent", &self.session)?;
        }
        Ok(())
    }
}
