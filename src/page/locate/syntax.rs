//! The syntax of one part of a selector: roles, texts, and CSS with Playwright's extensions.

use super::selector::{Filter, Pattern};
use crate::bail;
use crate::base::Result;
use std::collections::BTreeMap;

const MOST_BRACKETS: usize = 30;

pub fn parse_part(part: &str, steps: &mut Vec<Filter>) -> Result<()> {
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
pub fn unquote(text: &str) -> Option<String> {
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
pub fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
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
