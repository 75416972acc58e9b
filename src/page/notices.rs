//! The lines that tell the agent what happened beside the answer, such as a failed request.

use crate::base::text::clip;
use crate::snapshot::clean;

const MOST_NOTICES: usize = 30;

#[derive(Default)]
pub struct Notices {
    lines: Vec<String>,
}

impl Notices {
    /// A notice that is already waiting is not added again.
    pub fn add(&mut self, text: impl Into<String>) {
        let text = text.into();
        if self.lines.len() <= MOST_NOTICES && !self.lines.contains(&text) {
            self.lines.push(text);
        }
    }

    pub fn take(&mut self) -> Vec<String> {
        let mut lines = std::mem::take(&mut self.lines);
        if lines.len() > MOST_NOTICES {
            lines[MOST_NOTICES] = "More happened than is listed here.".into();
        }
        lines
    }
}

/// An address fit for a notice: no query, which may hold tokens.
pub fn brief_url(url: &str) -> String {
    clip(&clean(url.split(['?', '#']).next().unwrap_or(url)), 150)
}
