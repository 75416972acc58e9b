//! Closing the banner or modal that stands in the way.

use super::{click, typing};
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::{Attempt, optional};
use crate::page::read::capture;
use crate::page::runtime::documents;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::snapshot::{DocumentId, Key, NodeId};
use crate::{bail, refuse};
use serde::Deserialize;

#[derive(Deserialize)]
struct DismissControls {
    overlay: Option<NodeId>,
    button: Option<NodeId>,
}

/// Closes the banner or dialog in front, declining where it offers a choice.
pub fn dismiss(page: &mut Page) -> Result<()> {
    let Some((overlay, button)) = documents::with_document(page, find_dismisser)? else {
        refuse!(
            "there is no banner or dialog to dismiss. Click its button by ref, if you see one."
        );
    };
    let name = operations::name_of(page, overlay)?;
    let how = match button {
        Some(button) => {
            let how = operations::name_of(page, button)?;
            click::click_when_ready(page, button)?;
            how
        }
        None => {
            typing::press(page, "Escape", None)?;
            "Escape".into()
        }
    };
    if optional(page.js::<bool>(overlay.document, "isShown", [overlay.node]))? == Some(true) {
        bail!(
            Failed,
            "{name} is still there after {how}. Look at it with snap(), and click its button by \
             ref."
        );
    }
    page.notice(format!("Dismissed with {how}."));
    Ok(())
}

fn find_dismisser(page: &mut Page, top: DocumentId) -> Attempt<Option<(Key, Option<Key>)>> {
    let mut without_button = None;
    for document in std::iter::once(top).chain(documents::shown_frames(page)?) {
        capture::mark_listeners(page, document)?;
        let Some(found) = page.js::<Option<DismissControls>>(document, "dismisser", NO_ARGS)?
        else {
            continue;
        };
        // A frame that is all banner goes away as a whole.
        let Some(overlay) = found
            .overlay
            .map(|node| Key::new(document, node))
            .or(documents::owner_of(page, document)?)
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
