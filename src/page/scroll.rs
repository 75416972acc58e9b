//! Getting things out of the way and into view: scrolling, and closing banners.

use super::capture::Scope;
use super::fault::{Attempt, optional};
use super::locate::Pick;
use super::view::Attention;
use super::world::NO_ARGS;
use super::{Page, Snap, Target};
use crate::bail;
use crate::base::Result;
use crate::snapshot::{Key, NodeId};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "unit", rename_all = "lowercase")]
pub enum Scroll {
    Pixels {
        x: f64,
        y: f64,
    },
    Screens {
        x: f64,
        y: f64,
    },
    /// To this distance from the top, or as far as it goes.
    Place {
        to: f64,
    },
}

#[derive(Deserialize)]
struct Scrolled {
    /// It was asked to move, and did not.
    stuck: bool,
    position: f64,
    range: f64,
}

#[derive(Deserialize)]
struct Dismisser {
    overlay: Option<NodeId>,
    button: Option<NodeId>,
}

impl Page<'_> {
    /// Scrolls the target's box, or else the page's main one, and gives what that brought into view.
    /// With no distance, a box moves one screen down and anything else is brought into view.
    pub fn scroll(&mut self, target: Option<&Target>, how: Option<Scroll>) -> Result<String> {
        let key = match target {
            Some(target) => self.with_target(target, Pick::Only, |page, key| {
                page.js::<serde::de::IgnoredAny>(key.document, "locate", (key.node, false))?;
                // A frame that is out of sight is not drawn, and gets no scroll events.
                for owner in page.owners_of(key.document)? {
                    page.js::<serde::de::IgnoredAny>(owner.document, "locate", (owner.node, true))?;
                    page.js::<()>(owner.document, "nextFrame", NO_ARGS)?;
                }
                Ok(page.document_inside(key)?.map_or(key, |inner| Key::new(inner, 0)))
            })?,
            None => Key::new(self.top_document()?, 0),
        };
        let scrolled = self.act(Some(key), |page| page.js::<Scrolled>(key.document, "scrollBox", (key.node, how)))?;
        if let Some(Scrolled { position, range, .. }) = scrolled.filter(|scrolled| scrolled.stuck) {
            self.tabs.notice(match position {
                _ if range <= 0.0 => "Nothing moved: there is nothing to scroll here.",
                0.0 => "Nothing moved: it is at the start already.",
                _ => "Nothing moved: it is at the end already.",
            });
        }
        // On a page too long to show whole, the view goes where the eye would.
        let partial =
            self.views()?.baseline.as_ref().filter(|seen| seen.scope.start.is_some() || !seen.after.is_empty());
        let Some((limit, shown_from)) = partial.map(|seen| (seen.limit, seen.scope)) else { return self.outcome() };
        let attention = self.top_document().and_then(|top| Ok((top, self.js::<Attention>(top, "attention", NO_ARGS)?)));
        match optional(attention)? {
            Some((top, now))
                if (Scope { root: shown_from.root, start: now.start.map(|node| Key::new(top, node)) })
                    != shown_from =>
            {
                self.snap(&Snap { limit, ..Snap::default() })
            }
            _ => self.outcome(),
        }
    }

    /// Closes the banner or dialog in front, declining where it offers a choice.
    pub fn dismiss(&mut self) -> Result<()> {
        let Some((overlay, button)) = self.reading(|page, top| page.find_dismisser(top))? else {
            bail!(
                Refused,
                "Refused: there is no banner or dialog to dismiss. Click its button by ref, if you see one."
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
            bail!(Failed, "{name} is still there after {how}. Look at it with snap(), and click its button by ref.");
        }
        self.tabs.notice(format!("Dismissed with {how}."));
        Ok(())
    }

    fn find_dismisser(&mut self, top: crate::snapshot::DocumentId) -> Attempt<Option<(Key, Option<Key>)>> {
        let mut without_button = None;
        for document in std::iter::once(top).chain(self.shown_frames()?) {
            self.mark_listeners(document)?;
            let Some(found) = self.js::<Option<Dismisser>>(document, "dismisser", NO_ARGS)? else { continue };
            // A frame that is all banner goes away as a whole.
            let Some(overlay) = found.overlay.map(|node| Key::new(document, node)).or(self.owner_of(document)?) else {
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
