//! Lets a script's time limit end a regular expression's search.
//!
//! A search with a lookaround can take quadratic time, and fancy-regex has no way to stop one. It
//! does ask for the text's bytes at every step, so the limit is checked there.

use crate::script::{Outcome, limits};
use fancy_regex::Input;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The text that is searched.
pub struct Haystack<'a>(&'a str);

/// What unwinds out of the engine.
struct OverLimit;

/// Runs `search` over `text`, or fails when the script's time is up.
pub fn search_within_limits<T>(text: &str, search: impl FnOnce(&Haystack) -> T) -> Outcome<T> {
    match catch_unwind(AssertUnwindSafe(|| search(&Haystack(text)))) {
        Ok(found) => Ok(found),
        Err(cause) => {
            if cause.is::<OverLimit>() {
                limits::check()?;
            }
            resume_unwind(cause)
        }
    }
}

impl Input for Haystack<'_> {
    type Match<'t>
        = Range<usize>
    where
        Self: 't;

    fn as_bytes(&self) -> &[u8] {
        // A step may pass over the whole text, though few do.
        limits::work(self.0.len() / 64);
        if limits::step().is_err() {
            resume_unwind(Box::new(OverLimit));
        }
        self.0.as_bytes()
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn is_char_boundary(&self, index: usize) -> bool {
        self.0.is_char_boundary(index)
    }

    fn is_ascii(&self) -> bool {
        self.0.is_ascii()
    }

    fn prev_codepoint_ix(&self, index: usize) -> usize {
        self.0.prev_codepoint_ix(index)
    }

    fn make_match(&self, start: usize, end: usize) -> Range<usize> {
        start..end
    }

    fn advance_position(&self, index: usize) -> usize {
        self.0.advance_position(index)
    }
}
