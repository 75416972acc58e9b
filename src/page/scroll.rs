//! Scrolling, and the view that follows it.

use super::capture::Scope;
use super::fault::optional;
use super::locate::Pick;
use super::view::Attention;
use super::world::NO_ARGS;
use super::{Page, Snap, Target};
use crate::base::Result;
use crate::snapshot::Key;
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

impl Page<'_> {
    /// Scrolls the target's box, or else the page's main one, and gives what that brought into
    /// view. With no distance, a box moves one screen down and anything else is brought into view.
    pub fn scroll(&mut self, target: Option<&Target>, how: Option<Scroll>) -> Result<String> {
        self.scroll_box(target, how)?;
        self.view_after_scroll()
    }

    pub(super) fn scroll_box(
        &mut self,
        target: Option<&Target>,
        how: Option<Scroll>,
    ) -> Result<()> {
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
        let scrolled = self.act(Some(key), |page| {
            page.js::<Scrolled>(key.document, "scrollBox", (key.node, how))
        })?;
        if let Some(Scrolled { position, range, .. }) = scrolled.filter(|scrolled| scrolled.stuck) {
            self.tabs.notice(match position {
                _ if range <= 0.0 => "Nothing moved: there is nothing to scroll here.",
                0.0 => "Nothing moved: it is at the start already.",
                _ => "Nothing moved: it is at the end already.",
            });
        }
        Ok(())
    }

    /// On a page too long to show whole, the view moves to where the page is now scrolled.
    pub(super) fn view_after_scroll(&mut self) -> Result<String> {
        let partial = self
            .views()?
            .baseline
            .as_ref()
            .filter(|seen| seen.scope.start.is_some() || !seen.after.is_empty());
        let Some((limit, shown_from)) = partial.map(|seen| (seen.limit, seen.scope)) else {
            return self.outcome();
        };
        let attention = self
            .top_document()
            .and_then(|top| Ok((top, self.js::<Attention>(top, "attention", NO_ARGS)?)));
        match optional(attention)? {
            Some((top, now))
                if (Scope {
                    root: shown_from.root,
                    start: now.start.map(|node| Key::new(top, node)),
                }) != shown_from =>
            {
                self.snap(&Snap { limit, ..Snap::default() })
            }
            _ => self.outcome(),
        }
    }
}
