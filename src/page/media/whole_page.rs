//! Getting a page ready for a picture of all of it, and putting it back.

use super::screenshot::{LARGEST_SIDE, Metrics};
use crate::cdp::page::GetFrameTree;
use crate::page::emulation::{self, ViewportSize};
use crate::page::fault::{Attempt, optional};
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, input};
use crate::snapshot::DocumentId;

/// A box that has grown may lay its content out anew.
const RESIZES: usize = 3;

/// Runs `take` while the page draws all that it has.
pub fn while_unfolded<T>(
    page: &mut Page,
    top: DocumentId,
    take: impl FnOnce(&mut Page) -> Attempt<T>,
) -> Attempt<T> {
    page.js::<()>(top, "beginWholePage", NO_ARGS)?;
    let mut is_resized = false;
    let taken = unfold(page, top, &mut is_resized).and_then(|()| take(page));
    if is_resized {
        optional(resize(page, top, None))?;
    }
    optional(page.js::<()>(top, "endWholePage", NO_ARGS))?;
    taken
}

fn unfold(page: &mut Page, top: DocumentId, is_resized: &mut bool) -> Attempt<()> {
    let Metrics { width, mut height, full_height, pixel_ratio, .. } =
        page.js(top, "pageMetrics", NO_ARGS)?;
    let tallest = (LARGEST_SIDE / pixel_ratio).floor();
    let mut hidden: f64 = page.js(top, "hiddenInBox", NO_ARGS)?;
    // A page that does not scroll itself has fitted its box to the window, so a taller window
    // shows more of it.
    let is_fitted = full_height <= height + 1.0;
    let width = input::input_tab(page)?.viewport.map_or(width as u32, |size| size.width);
    for round in 0..RESIZES {
        if !is_fitted || hidden < 1.0 || height >= tallest {
            break;
        }
        height = tallest.min(height + hidden);
        *is_resized = true;
        resize(page, top, Some(ViewportSize { width, height: height as u32 }))?;
        let before = std::mem::replace(&mut hidden, page.js(top, "hiddenInBox", NO_ARGS)?);
        if hidden >= before {
            if round == 0 {
                resize(page, top, None)?;
            }
            break;
        }
    }
    if hidden >= 1.0 {
        page.notice(format!(
            "A box on the page scrolls, and {hidden:.0} px of it are not in the screenshot. \
             scroll() it for the rest."
        ));
    }
    let missing: usize = page.js(top, "loadLazyContent", [tallest])?;
    if missing > 0 {
        page.notice(format!("The screenshot lacks pictures that were still loading: {missing}."));
    }
    Ok(())
}

/// With no size, back to the tab's own.
fn resize(page: &mut Page, top: DocumentId, size: Option<ViewportSize>) -> Attempt<()> {
    let tab = input::input_tab(page)?;
    let (session, size) = (tab.session.clone(), size.or(tab.viewport));
    emulation::apply_viewport(page.tabs, &session, size);
    page.call(&session, &GetFrameTree {})?;
    for _ in 0..2 {
        page.js::<()>(top, "nextFrame", NO_ARGS)?;
    }
    Ok(())
}
