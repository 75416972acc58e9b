//! The members that only describe elements, and do not touch the page.

use super::given::Given;
use super::{Locator, Thing};
use crate::base::Result;
use crate::page::{Filter, Pattern, Target};
use std::collections::BTreeMap;

impl Locator {
    pub fn page(tab: &crate::cdp::TargetId) -> Self {
        Self { tab: tab.clone(), target: Target::page() }
    }

    pub fn with(&self, target: Target) -> Self {
        Self { tab: self.tab.clone(), target }
    }

    /// The document that this `iframe` shows; the page is its own.
    pub fn inside(&self) -> Self {
        if self.target.is_page() {
            self.clone()
        } else {
            self.with(self.target.clone().then(Filter::Frame, "frame"))
        }
    }

    /// What the selector in `param` matches within this.
    pub fn within(&self, given: &Given, param: &str) -> Result<Self> {
        Ok(self.with(self.target.clone().descend(&given.target(param)?)?))
    }

    pub fn nth(&self, index: i64) -> Self {
        self.with(self.target.clone().nth(index))
    }

    /// The root element of the document that this stands for.
    pub fn root(&self) -> Target {
        self.target.clone().then(Filter::Css { selector: ":root".into() }, "html")
    }
}

/// `None` if the member is of another kind.
pub fn narrow(thing: &Thing, given: &Given) -> Result<Option<Thing>> {
    let (this, scope) = match thing {
        Thing::Page(tab) => (Locator::page(tab), Locator::page(tab)),
        Thing::Locator(locator) => (locator.clone(), locator.clone()),
        Thing::Frame(frame) | Thing::FrameLocator(frame) => (frame.clone(), frame.inside()),
        _ => return Ok(None),
    };
    let one = |index| match thing {
        Thing::FrameLocator(_) => Thing::FrameLocator(this.nth(index)),
        _ => Thing::Locator(this.nth(index)),
    };
    let by = |label: &str,
              param: &str,
              exact: bool,
              step: &dyn Fn(Pattern) -> Filter|
     -> Result<Thing> {
        let pattern = given.pattern(param, exact)?.unwrap_or_else(|| Pattern::part(""));
        let words = format!("{label}={pattern}");
        Ok(Thing::Locator(scope.with(scope.target.clone().then(step(pattern), &words))))
    };
    let exact = given.flag("exact")?;
    let attribute =
        |name: &'static str| move |pattern| Filter::Attribute { name: name.into(), pattern };
    Ok(Some(match given.name() {
        "locator" => Thing::Locator(filtered(scope.within(given, "selector")?, given)?),
        "filter" => Thing::Locator(filtered(scope, given)?),
        "get_by_role" => Thing::Locator(by_role(&scope, given)?),
        "get_by_text" => by("text", "text", exact, &|pattern| Filter::Text { pattern })?,
        "get_by_label" => by("label", "text", exact, &|pattern| Filter::Label { pattern })?,
        "get_by_placeholder" => by("placeholder", "text", exact, &attribute("placeholder"))?,
        "get_by_title" => by("title", "text", exact, &attribute("title"))?,
        "get_by_alt_text" => by("alt", "text", exact, &attribute("alt"))?,
        "get_by_test_id" => by("data-testid", "test_id", true, &attribute("data-testid"))?,
        "frame_locator" => Thing::FrameLocator(scope.within(given, "selector")?),
        "content_frame" => Thing::FrameLocator(this),
        "first" => one(0),
        "last" => one(-1),
        "nth" => {
            one(given.read("index", "a whole number", |value| value.as_int())?.unwrap_or_default())
        }
        "page" => Thing::Page(this.tab),
        "main_frame" => Thing::Frame(this),
        "keyboard" => Thing::Keyboard(this.tab),
        "mouse" => Thing::Mouse(this.tab),
        "context" => Thing::Context,
        _ => return Ok(None),
    }))
}

fn filtered(Locator { tab, mut target }: Locator, given: &Given) -> Result<Locator> {
    for (param, wanted) in [("has_text", true), ("has_not_text", false)] {
        if let Some(pattern) = given.pattern(param, false)? {
            let words = format!("{param}={pattern}");
            target = target.then(Filter::HasText { pattern, wanted }, &words);
        }
    }
    for (param, wanted) in [("has", true), ("has_not", false)] {
        if given.get(param).is_some() {
            target = target.having(&given.target(param)?, wanted)?;
        }
    }
    if let Some(wanted) = given.maybe_flag("visible")? {
        target = target.then(Filter::Visible { wanted }, &format!("visible={wanted}"));
    }
    Ok(Locator { tab, target })
}

fn by_role(scope: &Locator, given: &Given) -> Result<Locator> {
    let (role, name) =
        (given.text("role")?.to_lowercase(), given.pattern("name", given.flag("exact")?)?);
    let mut states = BTreeMap::<String, serde_json::Value>::new();
    for state in ["checked", "disabled", "expanded", "pressed", "selected"] {
        states.extend(given.maybe_flag(state)?.map(|on| (state.into(), on.into())));
    }
    states.extend(
        given
            .read("level", "a whole number", |value| value.as_int())?
            .map(|it| ("level".into(), it.into())),
    );
    let mut words = format!(
        "role={role}{}",
        name.as_ref().map(|name| format!("[name={name}]")).unwrap_or_default()
    );
    words.extend(states.iter().map(|(state, value)| format!("[{state}={value}]")));
    Ok(scope.with(scope.target.clone().then(Filter::Role { role, name, states }, &words)))
}
