//! `expect(locator)` and `expect(page)`.

use super::given::Given;
use super::{Locator, Thing};
use crate::bail;
use crate::base::text::clip;
use crate::base::text::one_line;
use crate::page::Property;
use crate::script::{Args, Class, Outcome, Value};
use crate::session::job::Job;
use serde_json::Value as Json;
use std::time::Duration;

const DEFAULT_WAIT: Duration = Duration::from_secs(5);

impl Thing {
    /// The name in the table, which has no rows for the `not_` forms.
    pub(super) fn plain_name<'a>(&self, name: &'a str) -> &'a str {
        name.strip_prefix("not_").filter(|_| matches!(self, Self::Assertions(..))).unwrap_or(name)
    }
}

/// `holds` is `None` where there is no element to judge, which fails an assertion and its `not_`
/// form alike.
struct Finding {
    holds: Option<bool>,
    actual: Json,
}

impl Job<'_> {
    /// `expect(actual)`.
    pub(in crate::session) fn expect_object(&mut self, args: Args) -> Outcome<Value> {
        let ([actual], [message]) = args.take("expect", ["actual"], ["message"])?;
        let about = match actual.payload() {
            Some(Thing::Locator(locator)) => locator.clone(),
            Some(Thing::Page(tab)) => Locator::page(tab),
            _ => bail!(
                Usage,
                "expect() takes a locator or a page, not a {}. Use assert.",
                actual.type_name()
            ),
        };
        Ok(Thing::Assertions(about, message.map(|message| message.to_string())).into())
    }

    pub(super) fn assert(
        &mut self,
        about: &Locator,
        given: &Given,
        negated: bool,
        message: Option<&str>,
    ) -> Outcome<Value> {
        let mut last = Json::Null;
        let held = self.poll(given.timeout()?.unwrap_or(DEFAULT_WAIT), |job| {
            let Finding { holds, actual } = job.examine(about, given)?;
            last = actual;
            Ok(holds.filter(|holds| *holds != negated))
        })?;
        if held.is_some() {
            return Ok(Value::None);
        }
        let subject =
            if about.target.is_page() { "the page".into() } else { about.target.to_string() };
        let wanted = wanted(given)
            .map(|wanted| format!(" {}", Value::list([wanted.clone()])))
            .unwrap_or_default();
        let wanted = wanted.replacen('[', "", 1);
        let found = if last.is_null() {
            "Nothing matches.".into()
        } else {
            format!("Found: {}", clip(&last.to_string(), 500))
        };
        Err(Class::AssertionError.raise(format!(
            "{}Expected {subject} {}{}{}. {found}",
            message.map(|message| format!("{message}. ")).unwrap_or_default(),
            if negated { "not " } else { "" },
            given.name().replace('_', " "),
            wanted.strip_suffix(']').unwrap_or(&wanted),
        )))
    }

    fn examine(&mut self, about: &Locator, given: &Given) -> Outcome<Finding> {
        let wanted = wanted(given).cloned().unwrap_or_default();
        let property = match given.name() {
            "to_have_url" => {
                let url = self.url_in(&about.tab)?;
                return Ok(Finding {
                    holds: Some(fits(given, &wanted, &url)?),
                    actual: url.into(),
                });
            }
            "to_be_visible" | "to_be_hidden" | "to_be_attached" | "to_have_count" => {
                let seen = self.present(about, Property::Visible)?;
                let visible = seen.iter().filter(|visible| **visible == true).count();
                let holds = match given.name() {
                    "to_be_visible" => visible > 0,
                    "to_be_hidden" => visible == 0,
                    "to_be_attached" => !seen.is_empty(),
                    _ => wanted.int()? == seen.len() as i64,
                };
                return Ok(Finding {
                    holds: Some(holds),
                    actual: format!("{} matches, {visible} visible", seen.len()).into(),
                });
            }
            "to_have_title" => Property::Title,
            "to_be_enabled" | "to_be_disabled" => Property::Enabled,
            "to_be_editable" => Property::Editable,
            "to_be_checked" => Property::Checked,
            "to_be_focused" => Property::Focused,
            "to_be_empty" => Property::Empty,
            "to_have_text" | "to_contain_text" if given.flag("use_inner_text")? => {
                Property::InnerText
            }
            "to_have_text" | "to_contain_text" => Property::ShownText,
            "to_have_value" => Property::Value,
            "to_have_attribute" => Property::Attribute(given.text("name")?),
            "to_have_class" => Property::Attribute("class"),
            _ => return given.unbound(),
        };
        let about = if about.target.is_page() { about.with(about.root()) } else { about.clone() };
        let values = self.present(&about, property)?;
        let holds = match (wanted.items(), &values[..]) {
            (Some(list), _) => Some(fit_in_order(given, &list, &values)?),
            (None, []) => return Ok(Finding { holds: None, actual: Json::Null }),
            (None, [Json::Bool(on)]) => Some(
                *on == (given.name() != "to_be_disabled"
                    && given.maybe_flag("checked")? != Some(false)),
            ),
            (None, [value]) => {
                Some(value.as_str().map_or(Ok(false), |text| fits(given, &wanted, text))?)
            }
            (None, _) => {
                bail!(
                    Refused,
                    "{} matches {} elements. Narrow it, or take .first.",
                    about.target,
                    values.len()
                )
            }
        };
        Ok(Finding {
            holds,
            actual: if let [only] = &values[..] { only.clone() } else { values.into() },
        })
    }
}

fn wanted(given: &Given) -> Option<&Value> {
    ["expected", "value", "count", "url_or_reg_exp", "title_or_reg_exp"]
        .iter()
        .find_map(|param| given.get(param))
}

fn fits(given: &Given, wanted: &Value, actual: &str) -> Outcome<bool> {
    let ignores_case = given.flag("ignore_case")?;
    if let Some(pattern) = wanted.as_pattern() {
        if ignores_case && !pattern.ignores_case() {
            bail!(Usage, "ignore_case does not apply to a pattern here. Compile it with re.I.");
        }
        return pattern.is_match(actual);
    }
    let is_prose = matches!(given.name(), "to_have_text" | "to_contain_text" | "to_have_title");
    let plain = |text: &str| {
        let text = if is_prose { one_line(text) } else { text.to_owned() };
        if ignores_case { text.to_lowercase() } else { text }
    };
    let (wanted, actual) = (plain(wanted.text()?), plain(actual));
    Ok(if given.name() == "to_contain_text" { actual.contains(&wanted) } else { actual == wanted })
}

/// Only `to_contain_text` may pass over matches.
fn fit_in_order(given: &Given, wanted: &[Value], actual: &[Json]) -> Outcome<bool> {
    let mut found = 0;
    for text in actual.iter().filter_map(Json::as_str) {
        found += usize::from(wanted.get(found).map_or(Ok(false), |next| fits(given, next, text))?);
    }
    Ok(found == wanted.len() && (given.name() == "to_contain_text" || found == actual.len()))
}
