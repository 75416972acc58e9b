//! Targets that are built step by step, as a Playwright locator builds them. Unlike a selector, a
//! locator never looks into a frame unless it is told to.

use super::selector::{Filter, Pattern, Target};
use crate::bail;
use crate::base::Result;
use crate::snapshot::Ref;
use serde::{Deserialize, Serialize};

/// Starts the text in which a built target is handed to a helper.
const PACKED: &str = "locator={";

#[derive(Serialize, Deserialize)]
struct Packed {
    root: Option<String>,
    steps: Vec<Filter>,
    into_frames: bool,
    source: String,
}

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

    /// Text from which [`Target::parse`] gives this very target.
    pub fn pack(&self) -> String {
        let Self { root, steps, into_frames, source } = self.clone();
        let packed = Packed { root: root.map(|name| name.to_string()), steps, into_frames, source };
        format!("locator={}", serde_json::to_string(&packed).unwrap_or_default())
    }

    pub fn unpack(text: &str) -> Option<Self> {
        let json = text.starts_with(PACKED).then(|| &text[PACKED.len() - 1..])?;
        let Packed { root, steps, into_frames, source } = serde_json::from_str(json).ok()?;
        Some(Self { root: root.and_then(|name| Ref::parse(&name)), steps, into_frames, source })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_target_parses_to_itself() {
        let rows = Target::page().descend(&Target::parse("e7 >> tr:visible").unwrap()).unwrap();
        let named = Target::parse(r#"role=link[name="a >> 'b"] >> text=/x/i"#).unwrap();
        for target in [
            named.clone(),
            rows.having(&named, false).unwrap().nth(-1).then(Filter::Frame, "frame"),
        ] {
            assert_eq!(Target::parse(&target.pack()), Ok(target));
        }
    }
}
