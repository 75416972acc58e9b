//! Targets: refs and selectors, parsed into the steps that `js/query.js` follows.

use super::syntax::{parse_part, split_outside_brackets, unquote};
use crate::base::Result;
use crate::snapshot::Ref;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// What to act on or read.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// The steps start from this element; with no steps it is the target.
    pub(in crate::page) root: Option<Ref>,
    pub(in crate::page) steps: Vec<Filter>,
    /// With no match in the page itself, look in its frames.
    pub(in crate::page) into_frames: bool,
    pub(in crate::page) source: String,
}

/// One step from a set of elements to the next.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Filter {
    Css {
        selector: String,
    },
    Xpath {
        selector: String,
    },
    Text {
        pattern: Pattern,
    },
    Label {
        pattern: Pattern,
    },
    /// Text, or anything else that a snapshot shows of an element: its label, placeholder or value.
    Named {
        pattern: Pattern,
    },
    Attribute {
        name: String,
        pattern: Pattern,
    },
    Role {
        role: String,
        name: Option<Pattern>,
        states: BTreeMap<String, serde_json::Value>,
    },
    HasText {
        pattern: Pattern,
        wanted: bool,
    },
    Has {
        steps: Vec<Filter>,
        wanted: bool,
    },
    /// What any of these finds.
    Any {
        alternatives: Vec<Vec<Filter>>,
    },
    /// Whether the steps, followed from the document, find the element too.
    Is {
        steps: Vec<Filter>,
        wanted: bool,
    },
    Visible {
        wanted: bool,
    },
    /// From the end, if negative.
    Nth {
        index: i64,
    },
    /// Go on inside the one frame that the steps so far match.
    Frame,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Pattern {
    /// Caseless and by part, unless exact.
    Text { text: String, exact: bool },
    /// In JavaScript's syntax.
    Regex { regex: String, flags: String },
}

impl Pattern {
    pub fn part(text: &str) -> Self {
        Self::Text { text: text.into(), exact: false }
    }

    /// `/pattern/flags` is a regular expression; anything else is a part of the text.
    pub fn part_or_regex(text: &str) -> Self {
        match text.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
            Some((regex, flags))
                if !regex.is_empty() && flags.chars().all(|flag| "imsu".contains(flag)) =>
            {
                Self::Regex { regex: regex.into(), flags: flags.into() }
            }
            _ => Self::part(text),
        }
    }

    /// For text that is in no page. Case never counts.
    pub fn is_found_in(&self, whole: &str) -> bool {
        let plain = |text: &str| crate::base::text::one_line(text).to_lowercase();
        match self {
            Self::Text { text, .. } => plain(whole).contains(&plain(text)),
            Self::Regex { regex, .. } => fancy_regex::Regex::new(&format!("(?i){regex}"))
                .is_ok_and(|regex| regex.is_match(whole).unwrap_or(false)),
        }
    }

    /// As in a selector, where quotes ask for the whole text.
    pub(super) fn parse(text: &str) -> Self {
        unquote(text).map_or_else(
            || Self::part_or_regex(text.trim()),
            |text| Self::Text { text, exact: true },
        )
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { text, .. } => write!(f, "{text:?}"),
            Self::Regex { regex, flags } => write!(f, "/{regex}/{flags}"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::base::text::clip(&self.source, 200))
    }
}

impl Target {
    /// A ref, or a selector: CSS, `text=`, `role=`, `label=` or `xpath=`, in parts joined by `>>`.
    pub fn parse(text: &str) -> Result<Self> {
        let parts = split_outside_brackets(text, ">>");
        let root = parts.first().and_then(|first| Ref::parse(first));
        let mut steps = Vec::new();
        for part in &parts[usize::from(root.is_some())..] {
            parse_part(part.trim(), &mut steps)?;
        }
        Ok(Self { root, steps, into_frames: true, source: text.trim().into() })
    }

    pub(in crate::page) fn of(step: Filter, source: String) -> Self {
        Self { root: None, steps: vec![step], into_frames: true, source }
    }

    pub fn has_ref(&self) -> bool {
        self.root.is_some()
    }

    /// A selector in runs, each with whether it is text between quotes. Such text has its escapes
    /// undone, and the runs around it end and start with double quotes.
    pub fn quoted_runs(selector: &str) -> Vec<(String, bool)> {
        let mut runs = Vec::new();
        for part in split_outside_brackets(selector, ">>").into_iter().map(str::trim) {
            runs.extend((!runs.is_empty()).then(|| (" >> ".to_owned(), false)));
            let is_bare = |text: &str| unquote(text).is_none() && !text.starts_with('/');
            let (open, text, close) = match part.split_once('=') {
                Some(("text", text)) if is_bare(text) => (":text(\"", text, "\")"),
                Some(("label", text)) if is_bare(text) => ("label=\"", text, "\""),
                // XPath has no escapes.
                _ if ["xpath=", "//", "(//"].iter().any(|start| part.starts_with(start)) => {
                    runs.push((part.into(), false));
                    continue;
                }
                _ => {
                    add_quoted_runs(part, &mut runs);
                    continue;
                }
            };
            runs.extend([(open.into(), false), (text.into(), true), (close.into(), false)]);
        }
        runs
    }

    /// The ref, if that is all there is to it.
    pub(in crate::page) fn lone_ref(&self) -> Option<Ref> {
        if self.steps.is_empty() { self.root } else { None }
    }
}

fn add_quoted_runs(part: &str, runs: &mut Vec<(String, bool)>) {
    let mut chars = part.chars();
    let mut run = String::new();
    while let Some(mark) = chars.next() {
        if !matches!(mark, '"' | '\'') || run.ends_with(char::is_alphanumeric) {
            run.push(mark);
            continue;
        }
        let mut text = String::new();
        while let Some(c) = chars.next().filter(|c| *c != mark) {
            text.push(if c == '\\' { chars.next().unwrap_or(c) } else { c });
        }
        runs.extend([(std::mem::replace(&mut run, "\"".into()) + "\"", false), (text, true)]);
    }
    runs.push((run, false));
}

/// For text that goes between a selector's double quotes.
pub fn escape_in_selector(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(selector: &str, steps: &str) {
        let parsed = Target::parse(selector).unwrap();
        assert_eq!(
            serde_json::to_value(parsed.steps).unwrap(),
            serde_json::from_str::<serde_json::Value>(steps).unwrap(),
            "{selector}"
        );
    }

    #[test]
    fn every_spelling_of_a_ref_is_the_same_ref() {
        for text in ["e12", "@e12", "ref=e12", "[ref=e12]", " e12 "] {
            assert_eq!(
                Target::parse(text).unwrap().lone_ref().map(|found| found.to_string()).as_deref(),
                Some("e12")
            );
        }
        assert_eq!(Target::parse("e12x").unwrap().lone_ref(), None);
    }

    #[test]
    fn selectors_become_steps() {
        check(
            "a[href='x:y >> z']:not(.b)",
            r#"[{"step":"css","selector":"a[href='x:y >> z']:not(.b)"}]"#,
        );
        check(
            "text=Don't go >> nth=-1",
            r#"[{"step":"text","pattern":{"text":"Don't go","exact":false}},
                {"step":"nth","index":-1}]"#,
        );
        check(
            r#"text="a \"b\"""#,
            r#"[{"step":"text","pattern":{"text":"a \"b\"","exact":true}}]"#,
        );
        check("text=/^a+$/i", r#"[{"step":"text","pattern":{"regex":"^a+$","flags":"i"}}]"#);
        check(
            r#"role=heading[name="A [b]"][level=2]"#,
            r#"[{"step":"role","role":"heading","name":{"text":"A [b]","exact":false},
                "states":{"level":2}}]"#,
        );
        check(
            r#"tr:has-text("Bo: b").x > td:visible"#,
            r#"[{"step":"css","selector":"tr.x"},
                {"step":"has_text","pattern":{"text":"Bo: b","exact":false},"wanted":true},
                {"step":"css","selector":"> td"},{"step":"visible","wanted":true}]"#,
        );
    }

    #[test]
    fn no_text_makes_the_parser_panic() {
        let pieces = [
            "role=",
            "a",
            "[",
            "]",
            "(",
            ")",
            "\"",
            "'",
            "\\",
            ":",
            ":has-text(",
            ">>",
            " ",
            "=",
            "가",
            "text=",
            "has=",
            ",",
        ];
        let mut seed = 7u64;
        let mut accepted = 0;
        for _ in 0..20_000 {
            let mut piece = || {
                seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                pieces[(seed >> 33) as usize % pieces.len()]
            };
            let text: String = (0..6).map(|_| piece()).collect();
            let quoted = format!("role=row >> has=\"{}\" >> a", escape_in_selector(&text));
            let pattern = Pattern::Text { text: text.clone(), exact: true };
            let has = Filter::Has { steps: vec![Filter::Text { pattern }], wanted: true };
            assert_eq!(Target::parse(&quoted).unwrap().steps[1], has);
            assert!(Target::quoted_runs(&quoted).contains(&(text.clone(), true)));
            Target::quoted_runs(&text);
            match Target::parse(&text) {
                Ok(_) => accepted += 1,
                Err(error) => assert_eq!(error.kind, crate::base::ErrorKind::Usage, "{text}"),
            }
        }
        assert!(accepted > 1000);
    }
}
