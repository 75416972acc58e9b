//! Drives a reading that scrolls through a virtual list or grid, one step at a time.

use crate::base::after;
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::runtime::calls;
use crate::page::runtime::operations::NO_ARGS;
use crate::snapshot::DocumentId;
use serde::de::DeserializeOwned;
use std::time::{Duration, Instant};

/// Kept from the time limit, to put the page back and to answer with what has been read.
const TIME_TO_FINISH: Duration = Duration::from_secs(4);
const LONGEST_REQUEST: Duration = Duration::from_secs(5);

/// Runs the reading that an operation has begun in `document`, and gives its result. The result
/// says whether it got to the end.
pub fn run<T: DeserializeOwned>(page: &mut Page, document: DocumentId) -> Attempt<T> {
    let reserve = TIME_TO_FINISH.min(page.budget.remaining() / 4);
    let mut background_requests = page.tabs.requests.iter().count();
    while page.js(document, "readOn", NO_ARGS)? && page.budget.remaining() > reserve {
        // The scrolling may have made the page ask its server for more rows.
        let deadline = after(LONGEST_REQUEST.min(page.budget.remaining().saturating_sub(reserve)));
        while page.tabs.requests.iter().count() > background_requests && Instant::now() < deadline {
            calls::pause(page, deadline)?;
        }
        background_requests = page.tabs.requests.iter().count();
    }
    page.js(document, "endReading", NO_ARGS)
}
