//! Targets: refs and selectors, parsed into the steps that `js/query.js` follows.

use crate::bail;
use crate::base::Result;
use crate::snapshot::Ref;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

const MOST_BRACKETS: usize = 30;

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
    fn parse(text: &str) -> Self {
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

fn parse_part(part: &str, steps: &mut Vec<Filter>) -> Result<()> {
    let (engine, body) =
        part.split_once('=').map_or(("", part), |(engine, body)| (engine.trim(), body.trim()));
    if part.is_empty() || (body.is_empty() && !engine.is_empty()) {
        bail!(
            Usage,
            "The target is empty. Give a ref such as e12, or a selector such as text=Save."
        );
    }
    let attribute = |name: &str, pattern| Filter::Attribute { name: name.into(), pattern };
    steps.push(match engine {
        "text" => Filter::Text { pattern: Pattern::parse(body) },
        "label" => Filter::Label { pattern: Pattern::parse(body) },
        "placeholder" => attribute(engine, Pattern::parse(body)),
        "id" | "data-testid" => attribute(
            engine,
            Pattern::Text { text: unquote(body).unwrap_or(body.into()), exact: true },
        ),
        "xpath" => Filter::Xpath { selector: body.into() },
        "role" => parse_role(body)?,
        "visible" => Filter::Visible { wanted: body != "false" },
        "enter" if body == "frame" => Filter::Frame,
        "has" => {
            let inner_engine = body.split_once('=').map(|(engine, _)| engine.trim());
            if matches!(inner_engine, Some("has" | "enter")) {
                bail!(Usage, "has= takes text in quotes or one selector, as in has=\"Ann\".");
            }
            let mut steps = Vec::new();
            parse_part(body, &mut steps)?;
            Filter::Has { steps, wanted: true }
        }
        "nth" => match body.parse() {
            Ok(index) => Filter::Nth { index },
            Err(_) => bail!(Usage, "nth= takes a whole number, not {body:?}."),
        },
        "css" => return parse_css(body, steps),
        _ if ["//", "(//", ".."].iter().any(|start| part.starts_with(start)) => {
            Filter::Xpath { selector: part.into() }
        }
        _ if unquote(part).is_some() => Filter::Text { pattern: Pattern::parse(part) },
        _ => return parse_css(part, steps),
    });
    Ok(())
}

/// `button[name="Save"][disabled]`, or as a snapshot prints it: `button "Save"`.
fn parse_role(body: &str) -> Result<Filter> {
    let (role, mut rest) = body
        .split_at(body.find(|c: char| !c.is_ascii_alphabetic() && c != '-').unwrap_or(body.len()));
    let (mut name, mut states) = (None, BTreeMap::new());
    if let Some(text) = unquote(rest) {
        name = Some(Pattern::Text { text, exact: true });
        rest = "";
    }
    while let Some(inside) = rest.trim_start().strip_prefix('[') {
        let attribute = split_outside_brackets(inside, "]")[0];
        rest = inside.get(attribute.len() + 1..).unwrap_or("[");
        let (key, value) = attribute
            .split_once('=')
            .map_or((attribute.trim(), "true"), |(key, value)| (key.trim(), value.trim()));
        match (key, serde_json::from_str::<serde_json::Value>(value)) {
            ("name", _) => {
                let exact = value
                    .strip_suffix('s')
                    .and_then(unquote)
                    .map(|text| Pattern::Text { text, exact: true });
                let loose = unquote(value.strip_suffix('i').unwrap_or(value))
                    .map(|text| Pattern::part(&text));
                name = exact.or(loose).or_else(|| Some(Pattern::part_or_regex(value)));
            }
            ("checked" | "disabled" | "expanded" | "level" | "pressed" | "selected", Ok(value)) => {
                states.insert(key.into(), value);
            }
            _ => bail!(
                Usage,
                "role= does not know [{attribute}]. It takes name, checked, disabled, expanded, \
                 level, pressed and selected."
            ),
        }
    }
    if role.is_empty() || !rest.trim().is_empty() {
        bail!(Usage, "Cannot read role={body}. Write it as role=button[name=\"Save\"].");
    }
    Ok(Filter::Role { role: role.to_lowercase(), name, states })
}

/// CSS, with Playwright's `:has-text()`, `:text()`, `:text-is()` and `:visible` made into steps of
/// their own.
fn parse_css(selector: &str, steps: &mut Vec<Filter>) -> Result<()> {
    let listed = split_outside_brackets(selector, ",");
    if listed.len() > 1 && has_extension(selector) {
        let alternatives = listed.into_iter().map(css_steps).collect::<Result<_>>()?;
        steps.push(Filter::Any { alternatives });
        return Ok(());
    }
    let mut css = String::new();
    let mut filters = Vec::new();
    let mut flush = |css: &mut String, filters: &mut Vec<Filter>| {
        let open_ended = css.is_empty() || css.ends_with([' ', '>', '+', '~']);
        steps.push(Filter::Css {
            selector: format!(
                "{}{}",
                std::mem::take(css).trim_start(),
                if open_ended { "*" } else { "" }
            ),
        });
        steps.append(filters);
    };
    for (at, piece) in split_outside_brackets(selector, ":").into_iter().enumerate() {
        let (name, after) = piece.split_at(
            piece.find(|c: char| !c.is_ascii_alphabetic() && c != '-').unwrap_or(piece.len()),
        );
        let argument = after.strip_prefix('(').map(|inside| split_outside_brackets(inside, ")")[0]);
        let text = argument.map(|argument| unquote(argument).unwrap_or(argument.into()));
        let filter = match (name, text) {
            _ if at == 0 => None,
            ("visible", None) => Some(Filter::Visible { wanted: true }),
            ("has-text" | "contains", Some(text)) => {
                Some(Filter::HasText { pattern: Pattern::part(&text), wanted: true })
            }
            ("text" | "text-is", Some(text)) => {
                let pattern = Pattern::Text { text, exact: name == "text-is" };
                let inner = vec![
                    Filter::Css { selector: "*".into() },
                    Filter::HasText { pattern: pattern.clone(), wanted: true },
                ];
                filters.push(Filter::HasText { pattern, wanted: true });
                Some(Filter::Has { steps: inner, wanted: false })
            }
            ("has" | "not" | "is", _)
                if let Some(inner) = argument.filter(|it| has_extension(it)) =>
            {
                let steps = css_steps(inner)?;
                Some(match name {
                    "has" => Filter::Has { steps, wanted: true },
                    _ => Filter::Is { steps, wanted: name == "is" },
                })
            }
            _ => None,
        };
        let rest = match filter {
            Some(filter) => {
                filters.push(filter);
                after
                    .get(argument.map_or(0, |argument| argument.len() + 2)..)
                    .unwrap_or_default()
                    .to_owned()
            }
            None => format!("{}{piece}", if at == 0 { "" } else { ":" }),
        };
        // What follows a combinator starts from the elements that have passed the filters.
        let compound = split_outside_brackets(&rest, " ")[0];
        if filters.is_empty() || compound.len() == rest.len() {
            css += &rest;
        } else {
            css += compound;
            flush(&mut css, &mut filters);
            css = rest[compound.len()..].into();
        }
    }
    flush(&mut css, &mut filters);
    Ok(())
}

fn has_extension(selector: &str) -> bool {
    [":has-text(", ":contains(", ":text(", ":text-is(", ":visible"]
        .iter()
        .any(|it| selector.contains(it))
}

fn css_steps(selector: &str) -> Result<Vec<Filter>> {
    // Each level of brackets is a level of recursion, here and in the page.
    if selector.matches('(').count() > MOST_BRACKETS {
        bail!(Usage, "A selector may hold {MOST_BRACKETS} brackets at most.");
    }
    let mut steps = Vec::new();
    parse_css(selector.trim(), &mut steps)?;
    Ok(steps)
}

/// The text inside a matching pair of quotes, with its escapes undone.
fn unquote(text: &str) -> Option<String> {
    let text = text.trim();
    let inside =
        ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote))?;
    let mut chars = inside.chars();
    Some(
        std::iter::from_fn(|| {
            chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })
        })
        .collect(),
    )
}

/// Splits at each `separator` that is outside quotes and brackets. Never empty.
fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    let mut quote = None;
    let mut escaped = false;
    for (at, c) in text.char_indices() {
        match c {
            _ if at < start || std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            _ if depth == 0 && text[at..].starts_with(separator) => {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
            // An apostrophe within a word opens nothing.
            '"' | '\'' if !text[..at].ends_with(char::is_alphanumeric) => quote = Some(c),
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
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
