//! The members that only describe elements, and do not touch the page.

use super::members::{Handler, Member};
use super::objects::{Locator, ObjectKind, PlaywrightObject};
use super::params::{self, SELECTOR};
use crate::base::Result;
use crate::page::{Filter, Pattern};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param};
use std::collections::BTreeMap;

const SCOPES: &[ObjectKind] =
    &[ObjectKind::Page, ObjectKind::Locator, ObjectKind::Frame, ObjectKind::FrameLocator];
const LISTS: &[ObjectKind] = &[ObjectKind::Locator, ObjectKind::FrameLocator];

const EXACT: Param =
    Param::flag("exact", false, "Match the whole text, and its case").keyword_only();
const BY_TEXT: &[Param] =
    &[Param::required("text", Kind::Pattern, "A part of the text, or a pattern"), EXACT];
const HAS_TEXT: Param =
    Param::optional("has_text", Kind::Pattern, "Keep matches that hold this text").keyword_only();
const HAS_NOT_TEXT: Param =
    Param::optional("has_not_text", Kind::Pattern, "Drop matches that hold this text")
        .keyword_only();
const HAS: Param =
    Param::optional("has", Kind::Selector, "Keep matches that hold this element").keyword_only();
const HAS_NOT: Param =
    Param::optional("has_not", Kind::Selector, "Drop matches that hold this element")
        .keyword_only();

const fn state(name: &'static str) -> Param {
    Param::optional(name, Kind::Bool, "Only elements that are, or are not, in this state")
        .keyword_only()
}

const OTHER: &[Param] = &[Param::required("locator", Kind::Selector, "Another in the same frame")];

pub const MEMBERS: &[Member] = &[
    Member::method(
        SCOPES,
        "locator",
        &[SELECTOR, HAS_TEXT, HAS_NOT_TEXT, HAS, HAS_NOT],
        "What a selector matches: CSS, text=, role= or XPath.",
        Handler::Describe(|scope, args| filter(&scope.within(args, "selector")?, args)),
    ),
    Member::method(
        SCOPES,
        "get_by_role",
        &[
            Param::required("role", Kind::Text, "An ARIA role, such as button"),
            Param::optional("name", Kind::Pattern, "A part of the accessible name").keyword_only(),
            EXACT,
            state("checked"),
            state("disabled"),
            state("expanded"),
            Param::optional("level", Kind::Integer, "A heading's level").keyword_only(),
            state("pressed"),
            state("selected"),
        ],
        "Elements by role, name and state.",
        Handler::Describe(by_role),
    ),
    Member::method(
        SCOPES,
        "get_by_text",
        BY_TEXT,
        "The smallest elements that hold the text or match the pattern.",
        Handler::Describe(by_text),
    ),
    Member::method(
        SCOPES,
        "get_by_label",
        BY_TEXT,
        "Controls by their label.",
        Handler::Describe(by_label),
    ),
    Member::method(
        SCOPES,
        "get_by_placeholder",
        BY_TEXT,
        "Fields by their placeholder.",
        Handler::Describe(|scope, args| {
            Ok(by_attribute(scope, "placeholder", text_pattern(args)?))
        }),
    ),
    Member::method(
        SCOPES,
        "get_by_title",
        BY_TEXT,
        "Elements by their title attribute.",
        Handler::Describe(|scope, args| Ok(by_attribute(scope, "title", text_pattern(args)?))),
    ),
    Member::method(
        SCOPES,
        "get_by_alt_text",
        BY_TEXT,
        "Pictures by their alt text.",
        Handler::Describe(|scope, args| Ok(by_attribute(scope, "alt", text_pattern(args)?))),
    ),
    Member::method(
        SCOPES,
        "get_by_test_id",
        &[Param::required("test_id", Kind::Pattern, "The whole id, or a pattern")],
        "Elements by data-testid.",
        Handler::Describe(by_test_id),
    ),
    Member::method(
        SCOPES,
        "frame_locator",
        &[SELECTOR],
        "The inside of the iframe that the selector matches.",
        Handler::Describe(frame_locator),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "filter",
        &[HAS_TEXT, HAS_NOT_TEXT, HAS, HAS_NOT, state("visible")],
        "The matches that pass every test.",
        Handler::Describe(filter),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "or_",
        OTHER,
        "The matches of either, in the document's order.",
        Handler::Describe(|this, args| {
            Ok(PlaywrightObject::Locator(this.with(this.target.or(&args.target("locator")?)?)))
        }),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "and_",
        OTHER,
        "The matches of both.",
        Handler::Describe(|this, args| {
            Ok(PlaywrightObject::Locator(this.with(this.target.and(&args.target("locator")?)?)))
        }),
    ),
    Member::property(LISTS, "first", "The first match.", Handler::Nth(|_| Ok(0))),
    Member::property(LISTS, "last", "The last match.", Handler::Nth(|_| Ok(-1))),
    Member::method(
        LISTS,
        "nth",
        &[Param::required("index", Kind::Integer, "The match's place")],
        "One match, from 0; from the end if negative.",
        Handler::Nth(|args| args.get("index")),
    ),
    Member::property(
        &[ObjectKind::Locator],
        "content_frame",
        "The inside of this iframe.",
        Handler::Describe(|this, _| Ok(PlaywrightObject::FrameLocator(this.clone()))),
    ),
    Member::property(
        &[ObjectKind::Locator],
        "page",
        "The Page that it belongs to.",
        Handler::Describe(|this, _| Ok(PlaywrightObject::Page(this.tab.clone()))),
    ),
];

fn filter(scope: &Locator, args: &Arguments) -> Result<PlaywrightObject> {
    let mut target = scope.target.clone();
    for (param, wanted) in [("has_text", true), ("has_not_text", false)] {
        if let Some(pattern) = params::pattern(args, param, false)? {
            let words = format!("{param}={pattern}");
            target = target.then(Filter::HasText { pattern, wanted }, &words);
        }
    }
    for (param, wanted) in [("has", true), ("has_not", false)] {
        if let Some(inner) = args.optional_target(param)? {
            target = target.having(&inner, wanted)?;
        }
    }
    if let Some(wanted) = args.get_if_declared("visible")? {
        target = target.then(Filter::Visible { wanted }, &format!("visible={wanted}"));
    }
    Ok(PlaywrightObject::Locator(scope.with(target)))
}

fn by_role(scope: &Locator, args: &Arguments) -> Result<PlaywrightObject> {
    let role = args.get::<&str>("role")?.to_lowercase();
    let name = params::pattern(args, "name", args.get("exact")?)?;
    let mut states = BTreeMap::<String, serde_json::Value>::new();
    for state in ["checked", "disabled", "expanded", "pressed", "selected"] {
        if let Some(on) = args.get::<Option<bool>>(state)? {
            states.insert(state.into(), on.into());
        }
    }
    if let Some(level) = args.get::<Option<i64>>("level")? {
        states.insert("level".into(), level.into());
    }
    let mut words = format!("role={role}");
    if let Some(name) = &name {
        words += &format!("[name={name}]");
    }
    words.extend(states.iter().map(|(state, value)| format!("[{state}={value}]")));
    Ok(PlaywrightObject::Locator(scope.then(Filter::Role { role, name, states }, &words)))
}

fn text_pattern(args: &Arguments) -> Result<Pattern> {
    Ok(params::pattern(args, "text", args.get("exact")?)?.unwrap_or_else(|| Pattern::part("")))
}

fn by_text(scope: &Locator, args: &Arguments) -> Result<PlaywrightObject> {
    let pattern = text_pattern(args)?;
    let words = format!("text={pattern}");
    Ok(PlaywrightObject::Locator(scope.then(Filter::Text { pattern }, &words)))
}

fn by_label(scope: &Locator, args: &Arguments) -> Result<PlaywrightObject> {
    let pattern = text_pattern(args)?;
    let words = format!("label={pattern}");
    Ok(PlaywrightObject::Locator(scope.then(Filter::Label { pattern }, &words)))
}

fn by_test_id(scope: &Locator, args: &Arguments) -> Result<PlaywrightObject> {
    let pattern = params::pattern(args, "test_id", true)?.unwrap_or_else(|| Pattern::part(""));
    Ok(by_attribute(scope, "data-testid", pattern))
}

fn by_attribute(scope: &Locator, name: &str, pattern: Pattern) -> PlaywrightObject {
    let words = format!("{name}={pattern}");
    PlaywrightObject::Locator(scope.then(Filter::Attribute { name: name.into(), pattern }, &words))
}

fn frame_locator(scope: &Locator, args: &Arguments) -> Result<PlaywrightObject> {
    Ok(PlaywrightObject::FrameLocator(scope.within(args, "selector")?))
}
