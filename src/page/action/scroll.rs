//! Scrolling, and the view that follows it.

use super::{dispatch, wheel};
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::optional;
use crate::page::input::aim::{self, AimOptions};
use crate::page::input::mouse::Point;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::read::capture::Scope;
use crate::page::read::view::{self, SnapshotOptions, VisiblePlace};
use crate::page::read::{changes, history};
use crate::page::runtime::documents;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::refuse;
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

/// Scrolls the target's box, or else the page's main one.
pub fn scroll_box(page: &mut Page, target: Option<&Target>, how: Option<Scroll>) -> Result<()> {
    let key = match target {
        Some(target) => locate::with_target(page, target, MatchRule::Only, |page, key| {
            page.js::<serde::de::IgnoredAny>(key.document, "locate", (key.node, false))?;
            // A frame that is out of sight is not drawn, and gets no scroll events.
            for owner in documents::owners_of(page, key.document)? {
                page.js::<serde::de::IgnoredAny>(owner.document, "locate", (owner.node, true))?;
                page.js::<()>(owner.document, "nextFrame", NO_ARGS)?;
            }
            Ok(documents::document_inside(page, key)?.map_or(key, |inner| Key::new(inner, 0)))
        })?,
        None => Key::new(documents::top_document(page)?, 0),
    };
    if wheel::scroll_by_wheel(page, key, how)? {
        return Ok(());
    }
    let scrolled = dispatch::send_input(page, Some(key), |page| {
        page.js::<Scrolled>(key.document, "scrollBox", (key.node, how))
    })?;
    if let Some(Scrolled { position, range, .. }) = scrolled.filter(|scrolled| scrolled.stuck) {
        page.notice(match position {
            _ if range <= 0.0 => "Nothing moved: there is nothing to scroll here.",
            0.0 => "Nothing moved: it is at the start already.",
            _ => "Nothing moved: it is at the end already.",
        });
    }
    Ok(())
}

/// Brings the target into view, and gives a point on it, whatever covers it.
pub fn scroll_into_view(page: &mut Page, target: &Target) -> Result<Point> {
    let (key, point) = locate::with_target(page, target, MatchRule::Only, |page, key| {
        page.js::<Vec<Point>>(key.document, "locate", (key.node, false))?;
        let anywhere = AimOptions { force: true, ..AimOptions::default() };
        let aim =
            dispatch::send_input(page, Some(key), |page| Ok(aim::aim_at(page, key, anywhere)))?;
        Ok((key, aim.transpose()?.map(|aim| aim.point)))
    })?;
    let Some(point) = point else {
        refuse!("the page left while {} was scrolled to.", operations::name_of(page, key)?)
    };
    Ok(point)
}

/// On a page too long to show whole, the view moves to where the page is now scrolled.
pub fn view_after_scroll(page: &mut Page) -> Result<String> {
    let partial = history::current_views(page)?
        .baseline()
        .filter(|seen| seen.scope.start.is_some() || !seen.after.is_empty());
    let Some((limit, shown_from)) = partial.map(|seen| (seen.limit, seen.scope)) else {
        return changes::changes(page);
    };
    let attention = documents::top_document(page)
        .and_then(|top| Ok((top, page.js::<VisiblePlace>(top, "attention", NO_ARGS)?)));
    match optional(attention)? {
        Some((top, now))
            if (Scope {
                root: shown_from.root,
                start: now.start.map(|node| Key::new(top, node)),
            }) != shown_from =>
        {
            view::snap(page, &SnapshotOptions { limit, ..SnapshotOptions::default() })
        }
        _ => changes::changes(page),
    }
}
