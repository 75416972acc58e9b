//! How fast the current page loaded and answered. `js/perf.js` does the measuring.

use crate::base::Result;
use crate::page::Page;
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use serde::Deserialize;

/// Times are in milliseconds, and `None` until the thing has happened.
#[derive(Debug, Deserialize)]
pub struct Performance {
    pub ttfb: Option<f64>,
    pub fcp: Option<f64>,
    pub lcp: Option<f64>,
    pub cls: f64,
    pub inp: Option<f64>,
    pub dom_content_loaded: Option<f64>,
    pub load: Option<f64>,
    pub slowest: Vec<Resource>,
}

#[derive(Debug, Deserialize)]
pub struct Resource {
    pub url: String,
    pub ms: f64,
    pub bytes: u64,
}

pub fn performance(page: &mut Page) -> Result<Performance> {
    documents::with_document(page, |page, top| page.js(top, "measurePerformance", NO_ARGS))
}
