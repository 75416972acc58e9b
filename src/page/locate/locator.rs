//! Targets that are built step by step, as a Playwright locator builds them. Unlike a selector, a
//! locator never looks into a frame unless it is told to.

use super::selector::{Filter, Pattern, Target};
use crate::bail;
use crate::base::Result;
use crate::snapshot::Ref;

impl Target {
    /// The page itself, from which locators start.
    pub fn page() -> Self {
        Self { root: None, steps: Vec::new(), into_frames: false, source: String::new() }
    }

    pub(in crate::page) fn of_ref(name: Ref) -> Self {
        Self { root: Some(name), source: name.to_string(), ..Self::page() }
    }

    /// Whatever shows the text.
    pub fn text(pattern: Pattern) -> Self {
        let source = pattern.to_string();
        Self::of(Filter::Text { pattern }, source)
    }

    pub fn is_page(&self) -> bool {
        self.root.is_none() && self.steps.is_empty()
    }

    /// One step further. `words` name the step in messages.
    pub fn then(self, step: Filter, words: &str) -> Self {
        self.extended(vec![step], words)
    }

    pub fn nth(self, index: i64) -> Self {
        self.then(Filter::Nth { index }, &format!("nth={index}"))
    }

    /// What `inner` matches inside this target's matches.
    pub fn descend(self, inner: &Self) -> Result<Self> {
        match inner.root {
            Some(_) if self.is_page() => Ok(Self { into_frames: false, ..inner.clone() }),
            Some(name) => {
                bail!(
                    Usage,
                    "{name} names one element by itself, so it cannot follow {self}. Use \
                     ref('{name}')."
                )
            }
            None => Ok(self.extended(inner.steps.clone(), &inner.source)),
        }
    }

    /// The matches that hold, or do not hold, a match of `inner`.
    pub fn having(self, inner: &Self, wanted: bool) -> Result<Self> {
        if inner.root.is_some() || inner.steps.contains(&Filter::Frame) {
            bail!(
                Usage,
                "has= takes a locator that starts at the page, with no ref or frame in it; not \
                 {inner}."
            );
        }
        let words = format!("{}=({inner})", if wanted { "has" } else { "has_not" });
        Ok(self.then(Filter::Has { steps: inner.steps.clone(), wanted }, &words))
    }

    /// The matches of either.
    pub fn or(&self, other: &Self) -> Result<Self> {
        let (frame, own, others) = self.beside(other)?;
        let any = Filter::Any { alternatives: vec![own.to_vec(), others.to_vec()] };
        let source = format!("({} or {})", self.source, other.source);
        Ok(Self { steps: [frame, &[any]].concat(), source, ..self.clone() })
    }

    /// The matches of both.
    pub fn and(&self, other: &Self) -> Result<Self> {
        let steps = self.beside(other)?.2.to_vec();
        Ok(self.clone().then(Filter::Is { steps, wanted: true }, &format!("and=({other})")))
    }

    /// The steps that lead both into their frame, then the rest of this one's and of the other's.
    fn beside<'a>(&'a self, other: &'a Self) -> Result<(&'a [Filter], &'a [Filter], &'a [Filter])> {
        let split = |target: &'a Self| {
            let last_frame = target.steps.iter().rposition(|step| *step == Filter::Frame);
            target.steps.split_at(last_frame.map_or(0, |at| at + 1))
        };
        let ((frame, own), (other_frame, others)) = (split(self), split(other));
        let starts_at_ref = frame.is_empty() && self.root.is_some();
        if frame != other_frame || self.root != other.root || starts_at_ref {
            bail!(
                Usage,
                "{self} and {other} must both start at the same page or frame, with no ref."
            );
        }
        Ok((frame, own, others))
    }

    fn extended(mut self, steps: Vec<Filter>, words: &str) -> Self {
        self.steps.extend(steps);
        self.source += if self.source.is_empty() { "" } else { " >> " };
        self.source += words;
        self
    }

    /// The words for it, uncut.
    pub fn source(&self) -> &str {
        &self.source
    }
}
