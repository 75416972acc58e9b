//! `expect(locator)` and `expect(page)`.

use super::members::{Handler, Member};
use super::objects::{Locator, ObjectKind};
use super::params::{self, TIMEOUT};
use super::reading::read_present;
use super::tab::url_of_tab;
use super::waiting::poll;
use crate::bail;
use crate::base::text::{clip, one_line};
use crate::page::Property;
use crate::script::{Class, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param};
use crate::session::request::Request;
use serde_json::Value as Json;
use std::time::Duration;

const DEFAULT_WAIT: Duration = Duration::from_secs(5);

const fn expected(name: &'static str) -> Param {
    Param::required(name, Kind::Any, "The text, or a pattern to search it with")
}

const TEXT_IS: &[Param] = &[
    expected("expected"),
    Param::flag("ignore_case", false, "Compare text without its case").keyword_only(),
    Param::flag("use_inner_text", false, "Read the text as it is drawn").keyword_only(),
    TIMEOUT,
];

pub const MEMBERS: &[Member] = &[
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_visible",
        &[TIMEOUT],
        "A match is visible.",
        Handler::Assertion(|request, this, _| matches(request, this, |found| found.visible > 0)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_hidden",
        &[TIMEOUT],
        "No match is visible.",
        Handler::Assertion(|request, this, _| matches(request, this, |found| found.visible == 0)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_attached",
        &[TIMEOUT],
        "Something matches.",
        Handler::Assertion(|request, this, _| matches(request, this, |found| found.all > 0)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_enabled",
        &[TIMEOUT],
        "It is enabled.",
        Handler::Assertion(|request, this, _| state_is(request, this, Property::Enabled, true)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_disabled",
        &[TIMEOUT],
        "It is disabled.",
        Handler::Assertion(|request, this, _| state_is(request, this, Property::Enabled, false)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_editable",
        &[TIMEOUT],
        "It can be typed into.",
        Handler::Assertion(|request, this, _| state_is(request, this, Property::Editable, true)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_checked",
        &[Param::flag("checked", true, "False to expect it unchecked").keyword_only(), TIMEOUT],
        "It is checked.",
        Handler::Assertion(to_be_checked),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_focused",
        &[TIMEOUT],
        "It has the focus.",
        Handler::Assertion(|request, this, _| state_is(request, this, Property::Focused, true)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_empty",
        &[TIMEOUT],
        "It has no text or value.",
        Handler::Assertion(|request, this, _| state_is(request, this, Property::Empty, true)),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_have_count",
        &[Param::required("count", Kind::Integer, "The number of matches"), TIMEOUT],
        "So many elements match.",
        Handler::Assertion(to_have_count),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_have_text",
        TEXT_IS,
        "Its text is this, or matches the pattern. A list has one for each match.",
        Handler::Assertion(|request, this, args| {
            to_have_text(request, this, args, Comparison::Prose)
        }),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_contain_text",
        TEXT_IS,
        "Its text holds this. A list must be found among the matches, in order.",
        Handler::Assertion(|request, this, args| {
            to_have_text(request, this, args, Comparison::PartOfProse)
        }),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_have_value",
        &[expected("value"), TIMEOUT],
        "The field's value is this.",
        Handler::Assertion(to_have_value),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_have_attribute",
        &[Param::required("name", Kind::Text, "The attribute's name"), expected("value"), TIMEOUT],
        "The attribute is this.",
        Handler::Assertion(to_have_attribute),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_have_class",
        &[expected("expected"), TIMEOUT],
        "The whole class attribute is this.",
        Handler::Assertion(to_have_class),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_have_css",
        &[Param::required("name", Kind::Text, "The CSS property"), expected("value"), TIMEOUT],
        "The computed style is this.",
        Handler::Assertion(|request, this, args| {
            let wanted = WantedText::exactly(args.get("value")?);
            text_is(request, this, Property::Style(args.get("name")?), &wanted)
        }),
    ),
    Member::method(
        &[ObjectKind::LocatorAssertions],
        "to_be_in_viewport",
        &[TIMEOUT],
        "Part of it lies in its frame's view, and no scrolling box hides that part.",
        Handler::Assertion(|request, this, _| state_is(request, this, Property::InViewport, true)),
    ),
    Member::method(
        &[ObjectKind::PageAssertions],
        "to_have_url",
        &[expected("url_or_reg_exp"), TIMEOUT],
        "The address is this.",
        Handler::Assertion(to_have_url),
    ),
    Member::method(
        &[ObjectKind::PageAssertions],
        "to_have_title",
        &[expected("title_or_reg_exp"), TIMEOUT],
        "The title is this.",
        Handler::Assertion(to_have_title),
    ),
];

/// The result of one look at the page.
pub struct Observation {
    /// `None` if there is no element to judge, which fails an assertion and its `not_` form alike.
    holds: Option<bool>,
    actual: Json,
}

/// Looks until the assertion holds, and raises an `AssertionError` if it never does.
pub fn assert(
    request: &mut Request,
    about: &Locator,
    args: &Arguments,
    observe: fn(&mut Request, &Locator, &Arguments) -> Outcome<Observation>,
    is_negated: bool,
    message: Option<&str>,
) -> Outcome<Value> {
    let mut last_seen = Json::Null;
    let held = poll(request, params::timeout(args)?.unwrap_or(DEFAULT_WAIT), |request| {
        let observation = observe(request, about, args)?;
        last_seen = observation.actual;
        Ok((observation.holds == Some(!is_negated)).then_some(()))
    })?;
    if held.is_some() {
        return Ok(Value::None);
    }
    let mut text = message.map(|message| format!("{message}. ")).unwrap_or_default();
    let subject = if about.target.is_page() { "the page".into() } else { about.target.to_string() };
    let not = if is_negated { "not " } else { "" };
    text += &format!("Expected {subject} {not}{}", args.name().replace('_', " "));
    // The last positional argument is the one that was expected.
    if let Some((_, wanted)) = args.iter().filter(|(param, _)| !param.is_keyword_only).last() {
        text += &format!(" {}", wanted.repr()?);
    }
    if last_seen.is_null() {
        text += ". Nothing matches.";
    } else {
        text += &format!(". Found: {}", clip(&last_seen.to_string(), 500));
    }
    Err(Class::AssertionError.raise(text))
}

struct MatchCount {
    all: usize,
    visible: usize,
}

fn matches(
    request: &mut Request,
    this: &Locator,
    holds: impl FnOnce(&MatchCount) -> bool,
) -> Outcome<Observation> {
    let seen = read_present(request, this, Property::Visible)?;
    let visible = seen.iter().filter(|is_visible| **is_visible == true).count();
    let found = MatchCount { all: seen.len(), visible };
    let actual = format!("{} matches, {visible} visible", found.all);
    Ok(Observation { holds: Some(holds(&found)), actual: actual.into() })
}

fn to_have_count(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Observation> {
    let count: i64 = args.get("count")?;
    matches(request, this, |found| found.all as i64 == count)
}

fn to_be_checked(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Observation> {
    state_is(request, this, Property::Checked, args.get("checked")?)
}

fn to_have_text(
    request: &mut Request,
    this: &Locator,
    args: &Arguments,
    comparison: Comparison,
) -> Outcome<Observation> {
    let property =
        if args.get("use_inner_text")? { Property::InnerText } else { Property::ShownText };
    let wanted = WantedText {
        value: args.get("expected")?,
        comparison,
        ignores_case: args.get("ignore_case")?,
    };
    text_is(request, this, property, &wanted)
}

fn to_have_value(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Observation> {
    text_is(request, this, Property::Value, &WantedText::exactly(args.get("value")?))
}

fn to_have_attribute(
    request: &mut Request,
    this: &Locator,
    args: &Arguments,
) -> Outcome<Observation> {
    let wanted = WantedText::exactly(args.get("value")?);
    text_is(request, this, Property::Attribute(args.get("name")?), &wanted)
}

fn to_have_class(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Observation> {
    let wanted = WantedText::exactly(args.get("expected")?);
    text_is(request, this, Property::Attribute("class"), &wanted)
}

fn to_have_url(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Observation> {
    let url = url_of_tab(request, &this.tab)?;
    let holds = WantedText::exactly(args.get("url_or_reg_exp")?).fits(&url)?;
    Ok(Observation { holds: Some(holds), actual: url.into() })
}

fn to_have_title(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Observation> {
    let value = args.get("title_or_reg_exp")?;
    let wanted = WantedText { value, comparison: Comparison::Prose, ignores_case: false };
    text_is(request, &this.with(this.root()), Property::Title, &wanted)
}

fn state_is(
    request: &mut Request,
    this: &Locator,
    property: Property,
    wanted: bool,
) -> Outcome<Observation> {
    let found = read_present(request, this, property)?;
    judge_only_match(this, found, |actual| Ok(*actual == wanted))
}

fn text_is(
    request: &mut Request,
    this: &Locator,
    property: Property,
    wanted: &WantedText,
) -> Outcome<Observation> {
    let found = read_present(request, this, property)?;
    let Some(list) = wanted.value.items() else {
        return judge_only_match(this, found, |actual| match actual.as_str() {
            Some(text) => wanted.fits(text),
            None => Ok(false),
        });
    };
    let mut fitted = 0;
    for text in found.iter().filter_map(Json::as_str) {
        if let Some(value) = list.get(fitted)
            && (WantedText { value, ..*wanted }).fits(text)?
        {
            fitted += 1;
        }
    }
    // Only `to_contain_text` may pass over matches.
    let may_skip = wanted.comparison == Comparison::PartOfProse;
    let holds = fitted == list.len() && (may_skip || fitted == found.len());
    let actual = if let [only] = &found[..] { only.clone() } else { found.into() };
    Ok(Observation { holds: Some(holds), actual })
}

fn judge_only_match(
    this: &Locator,
    found: Vec<Json>,
    holds: impl FnOnce(&Json) -> Outcome<bool>,
) -> Outcome<Observation> {
    match &found[..] {
        [] => Ok(Observation { holds: None, actual: Json::Null }),
        [only] => Ok(Observation { holds: Some(holds(only)?), actual: only.clone() }),
        _ => bail!(
            Refused,
            "{} matches {} elements. Narrow it, or take .first.",
            this.target,
            found.len()
        ),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    Exact,
    /// The whole text, whatever its spacing.
    Prose,
    PartOfProse,
}

struct WantedText<'a> {
    /// Text or a compiled pattern.
    value: &'a Value,
    comparison: Comparison,
    ignores_case: bool,
}

impl<'a> WantedText<'a> {
    fn exactly(value: &'a Value) -> Self {
        Self { value, comparison: Comparison::Exact, ignores_case: false }
    }

    fn fits(&self, actual: &str) -> Outcome<bool> {
        if let Some(pattern) = self.value.as_pattern() {
            if self.ignores_case && !pattern.ignores_case() {
                bail!(Usage, "ignore_case does not apply to a pattern here. Compile it with re.I.");
            }
            return pattern.is_match(actual);
        }
        let wanted = self.normalize(self.value.text()?);
        let actual = self.normalize(actual);
        Ok(match self.comparison {
            Comparison::PartOfProse => actual.contains(&wanted),
            Comparison::Exact | Comparison::Prose => actual == wanted,
        })
    }

    fn normalize(&self, text: &str) -> String {
        let text = if self.comparison == Comparison::Exact { text.into() } else { one_line(text) };
        if self.ignores_case { text.to_lowercase() } else { text }
    }
}
