//! The members of a locator that read.

use super::given::{Given, target_of};
use super::{Locator, Thing};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::page::{Property, Shot, Subject};
use crate::script::{Access, Host, Outcome, Value};
use crate::session::{files, job::Job};
use serde_json::Value as Json;

impl Job<'_> {
    pub(super) fn locator_member(&mut self, this: &Locator, given: &Given) -> Outcome<Value> {
        let Locator { tab, target } = this;
        let property = match given.name() {
            "inner_text" => Property::InnerText,
            "text_content" => Property::TextContent,
            "inner_html" => Property::InnerHtml,
            "input_value" => Property::Value,
            "get_attribute" => Property::Attribute(given.text("name")?),
            "is_enabled" | "is_disabled" => Property::Enabled,
            "is_editable" => Property::Editable,
            "is_checked" => Property::Checked,
            _ => return self.survey(this, given),
        };
        let target = if given.takes_selector() { target.clone().nth(0) } else { target.clone() };
        let value = self.on_element(tab, given, |page| page.property(&target, property))?;
        Ok(if given.name() == "is_disabled" { (value == false).into() } else { value.into() })
    }

    fn survey(&mut self, this: &Locator, given: &Given) -> Outcome<Value> {
        let Locator { tab, target } = this;
        Ok(match given.name() {
            "count" => self.on_tab(tab, |page| page.count(target))?.into(),
            "all" => {
                let count = self.on_tab(tab, |page| page.count(target))?;
                Value::list((0..count as i64).map(|index| Thing::Locator(this.nth(index))))
            }
            "all_inner_texts" => {
                self.on_tab(tab, |page| page.properties(target, Property::InnerText))?.into()
            }
            "all_text_contents" => {
                self.on_tab(tab, |page| page.properties(target, Property::TextContent))?.into()
            }
            "is_visible" => self.present(this, Property::Visible)?.contains(&true.into()).into(),
            "is_hidden" => (!self.present(this, Property::Visible)?.contains(&true.into())).into(),
            "bounding_box" => (self.on_element(tab, given, |page| page.bounding_box(target))?)
                .map(|(from, to)| {
                    let sides = [
                        ("x", from.x),
                        ("y", from.y),
                        ("width", to.x - from.x),
                        ("height", to.y - from.y),
                    ];
                    Value::dict(sides.map(|(name, pixels)| (name, whole_if_possible(pixels))))
                })
                .into(),
            "query_selector" => {
                self.elements(&this.within(given, "selector")?.nth(0))?.pop().into()
            }
            "query_selector_all" => self.elements(&this.within(given, "selector")?)?.into(),
            "evaluate" => self.evaluate_on(this, false, given)?,
            "evaluate_all" => self.evaluate_on(this, true, given)?,
            "eval_on_selector" => {
                self.evaluate_on(&this.within(given, "selector")?.nth(0), false, given)?
            }
            "eval_on_selector_all" => {
                self.evaluate_on(&this.within(given, "selector")?, true, given)?
            }
            "screenshot" => self.screenshot(this, given)?,
            "wait_for" => self.wait_for_state(this, given).and_then(|_| self.acted(given, ()))?,
            "wait_for_selector" => {
                let element = self.wait_for_state(&this.within(given, "selector")?, given)?;
                self.acted(given, element)?
            }
            _ => self.locator_action(this, given)?,
        })
    }

    /// The property of each match. An element that has gone is no match.
    pub(super) fn present(&mut self, this: &Locator, property: Property) -> Result<Vec<Json>> {
        match self.on_tab(&this.tab, |page| page.properties(&this.target, property)) {
            Err(error) if error.kind == ErrorKind::StaleRef => Ok(Vec::new()),
            values => values,
        }
    }

    pub(super) fn elements(&mut self, this: &Locator) -> Result<Vec<Thing>> {
        let elements = self.on_tab(&this.tab, |page| page.elements(&this.target))?;
        Ok(elements.into_iter().map(|element| Thing::Locator(this.with(element))).collect())
    }

    fn evaluate_on(&mut self, this: &Locator, all: bool, given: &Given) -> Outcome<Value> {
        let (source, argument) = (given.text("expression")?, given.value("arg").to_json()?);
        let subject = if all { Subject::All(&this.target) } else { Subject::One(&this.target) };
        let value =
            self.on_element(&this.tab, given, |page| page.evaluate(source, &argument, subject))?;
        self.answer_dialogs()?;
        Ok(value.into())
    }

    /// As a script's last expression it gives the path, since nobody can read the bytes.
    pub(super) fn screenshot(&mut self, this: &Locator, given: &Given) -> Outcome<Value> {
        let name = given.maybe_text("path")?.or(given.is_final.then_some("browser.png"));
        let is_jpeg = name.is_some_and(|name| {
            [".jpg", ".jpeg"].iter().any(|end| name.to_lowercase().ends_with(end))
        });
        if is_jpeg || given.maybe_text("type")?.is_some_and(|kind| kind != "png") {
            bail!(Usage, "Screenshots are PNG only. Give a path that ends in .png.");
        }
        let mask = |zone: &Value| {
            target_of(zone).unwrap_or_else(|| Err(given.misfit("mask", "a list of locators")))
        };
        let shot = Shot {
            full_page: given.flag("full_page")?,
            target: (!this.target.is_page()).then(|| this.target.clone()),
            annotate: false,
            mask: given.each("mask").iter().map(mask).collect::<Result<_>>()?,
            longest_side: None,
        };
        let png = self.on_element(&this.tab, given, |page| page.screenshot(&shot))?.png;
        if let Some(name) = name {
            let path = Host::open(self, name, Access::Write)?;
            files::write(&path, &png)?;
            if given.is_final {
                return Ok(path.to_string_lossy().as_ref().into());
            }
        }
        Ok(Value::bytes(png))
    }
}

/// As a number arrives from JavaScript.
pub fn whole_if_possible(number: f64) -> Value {
    if number.fract() == 0.0 { Value::Int(number as i64) } else { Value::Float(number) }
}
