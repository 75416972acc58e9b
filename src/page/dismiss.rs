//! Closing the banner or dialog that stands in the way.

use super::Page;
use super::fault::{Attempt, optional};
use super::world::NO_ARGS;
use crate::base::Result;
use crate::snapshot::{DocumentId, Key, NodeId};
use crate::{bail, refuse};
use serde::Deserialize;

#[derive(Deserialize)]
struct Dismisser {
    overlay: Option<NodeId>,
    button: Option<NodeId>,
}

impl Page<'_> {
    /// Closes the banner or dialog in front, declining where it offers a choice.
    pub fn dismiss(&mut self) -> Result<()> {
        let Some((overlay, button)) = self.reading(|page, top| page.find_dismisser(top))? else {
            refuse!(
                "there is no banner or dialog to dismiss. Click its button by ref, if \
                 you see one."
            );
        };
        let name = self.name_of(overlay)?;
        let how = match button {
            Some(button) => {
                let how = self.name_of(button)?;
                self.click_when_ready(button)?;
                how
            }
            None => self.press("Escape", None).map(|()| "Escape".into())?,
        };
        if optional(self.js::<bool>(overlay.document, "isShown", [overlay.node]))? == Some(true) {
            bail!(
                Failed,
                "{name} is still there after {how}. Look at it with snap(), and click its button \
                 by ref."
            );
        }
        self.tabs.notice(format!("Dismissed with {how}."));
        Ok(())
    }

    fn find_dismisser(&mut self, top: DocumentId) -> Attempt<Option<(Key, Option<Key>)>> {
        let mut without_button = None;
        for document in std::iter::once(top).chain(self.shown_frames()?) {
            self.mark_listeners(document)?;
            let Some(found) = self.js::<Option<Dismisser>>(document, "dismisser", NO_ARGS)? else {
                continue;
            };
            // A frame that is all banner goes away as a whole.
            let Some(overlay) =
                found.overlay.map(|node| Key::new(document, node)).or(self.owner_of(document)?)
            else {
                continue;
            };
            match found.button {
                Some(button) => return Ok(Some((overlay, Some(Key::new(document, button))))),
                None => without_button = without_button.or(Some((overlay, None))),
            }
        }
        Ok(without_button)
    }
}
