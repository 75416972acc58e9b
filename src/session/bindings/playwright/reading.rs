//! The members that read elements.

use super::members::{Handler, Member, SEARCHABLE};
use super::objects::{Locator, ObjectKind, PlaywrightObject};
use super::params::{ARG, EXPRESSION, SELECTOR, TIMEOUT};
use super::scripted::Argument;
use super::tab::{on_element, on_tab};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::TargetId;
use crate::page::{EvaluateOn, Property, Screenshot, ScreenshotOptions};
use crate::script::{Access, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::files;
use crate::session::request::Request;
use serde_json::Value as Json;

const PATH: Param = Param::optional("path", Kind::Text, "The file to write").keyword_only();
const MASK: Param =
    Param::optional("mask", Kind::Targets, "More elements to cover up").keyword_only();
const TYPE: Param =
    Param::optional("type", Kind::Text, "png or jpeg; by default as the path ends").keyword_only();
const QUALITY: Param = Param::count("quality", 80, "For a JPEG, from 1 to 100").keyword_only();

pub const MEMBERS: &[Member] = &[
    Member::method(
        &[ObjectKind::Locator],
        "count",
        &[],
        "How many elements match now.",
        Handler::Locator(count),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "all",
        &[],
        "A locator for each present match.",
        Handler::Locator(all),
    ),
    Member::method(
        SEARCHABLE,
        "query_selector",
        &[SELECTOR],
        "The first present match, held by a ref; or None.",
        Handler::Locator(query_selector),
    ),
    Member::method(
        SEARCHABLE,
        "query_selector_all",
        &[SELECTOR],
        "Every present match, each held by a ref.",
        Handler::Locator(query_selector_all),
    ),
    Member::method(
        SEARCHABLE,
        "eval_on_selector",
        &[SELECTOR, EXPRESSION, ARG],
        "Call a JavaScript function with the first match.",
        Handler::Locator(eval_on_selector),
    ),
    Member::method(
        SEARCHABLE,
        "eval_on_selector_all",
        &[SELECTOR, EXPRESSION, ARG],
        "Call a JavaScript function with the array of matches.",
        Handler::Locator(eval_on_selector_all),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "evaluate",
        &[EXPRESSION, ARG, TIMEOUT],
        "Call a JavaScript function with the element and arg.",
        Handler::Locator(evaluate),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "evaluate_all",
        &[EXPRESSION, ARG],
        "Call a JavaScript function with the array of matches and arg.",
        Handler::Locator(evaluate_all),
    ),
    Member::method(
        &[ObjectKind::Page],
        "screenshot",
        &[
            PATH,
            Param::flag("full_page", false, "The whole page, not only the view").keyword_only(),
            MASK,
            TYPE,
            QUALITY,
            TIMEOUT,
        ],
        "A picture's bytes, also saved to path. Password and payment fields are masked.",
        Handler::Locator(screenshot),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "screenshot",
        &[PATH, MASK, TYPE, QUALITY, TIMEOUT],
        "A picture of the element.",
        Handler::Locator(screenshot),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "aria_snapshot",
        &[TIMEOUT],
        "As the helper snap, whose lines have refs and are not quite Playwright's.",
        Handler::Locator(aria_snapshot),
    ),
    Member::on_element(
        "inner_text",
        &[TIMEOUT],
        "Its text as it is drawn.",
        Handler::Locator(|request, this, args| read(request, this, args, Property::InnerText)),
    ),
    Member::on_element(
        "text_content",
        &[TIMEOUT],
        "All its text, hidden parts too.",
        Handler::Locator(|request, this, args| read(request, this, args, Property::TextContent)),
    ),
    Member::on_element(
        "inner_html",
        &[TIMEOUT],
        "Its markup, without the values of password fields.",
        Handler::Locator(|request, this, args| read(request, this, args, Property::InnerHtml)),
    ),
    Member::on_element(
        "input_value",
        &[TIMEOUT],
        "A field's value. Refused for a password or payment field, and while a field holds a \
         secret.",
        Handler::Locator(|request, this, args| read(request, this, args, Property::Value)),
    ),
    Member::on_element(
        "get_attribute",
        &[Param::required("name", Kind::Text, "The attribute's name"), TIMEOUT],
        "An attribute, or None.",
        Handler::Locator(get_attribute),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "all_inner_texts",
        &[],
        "inner_text of each present match.",
        Handler::Locator(|request, this, _| read_all(request, this, Property::InnerText)),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "all_text_contents",
        &[],
        "text_content of each present match.",
        Handler::Locator(|request, this, _| read_all(request, this, Property::TextContent)),
    ),
    Member::method(
        &[ObjectKind::Locator],
        "bounding_box",
        &[TIMEOUT],
        "x, y, width and height in the view; None if it is not drawn.",
        Handler::Locator(bounding_box),
    ),
    Member::on_element(
        "is_visible",
        &[TIMEOUT],
        "Whether a match is visible now; with a selector, the first match. It never waits.",
        Handler::Locator(|request, this, args| Ok(is_visible(request, this, args)?.into())),
    ),
    Member::on_element(
        "is_hidden",
        &[TIMEOUT],
        "The opposite of is_visible.",
        Handler::Locator(|request, this, args| Ok((!is_visible(request, this, args)?).into())),
    ),
    Member::on_element(
        "is_enabled",
        &[TIMEOUT],
        "Whether it is enabled.",
        Handler::Locator(|request, this, args| read(request, this, args, Property::Enabled)),
    ),
    Member::on_element(
        "is_disabled",
        &[TIMEOUT],
        "Whether it is disabled.",
        Handler::Locator(is_disabled),
    ),
    Member::on_element(
        "is_editable",
        &[TIMEOUT],
        "Whether it is a field that is neither disabled nor read-only.",
        Handler::Locator(|request, this, args| read(request, this, args, Property::Editable)),
    ),
    Member::on_element(
        "is_checked",
        &[TIMEOUT],
        "Whether it is checked.",
        Handler::Locator(|request, this, args| read(request, this, args, Property::Checked)),
    ),
];

/// `page.inner_text(selector)` and its kin read the first match; a locator must have only one.
fn read(
    request: &mut Request,
    this: &Locator,
    args: &Arguments,
    property: Property,
) -> Outcome<Value> {
    let target = if args.given("selector") { this.nth(0).target } else { this.target.clone() };
    Ok(on_element(request, &this.tab, args, |page| page.property(&target, property))?.into())
}

fn read_all(request: &mut Request, this: &Locator, property: Property) -> Outcome<Value> {
    Ok(on_tab(request, &this.tab, |page| page.properties(&this.target, property))?.into())
}

/// The property of each match. An element that has gone is no match.
pub fn read_present(
    request: &mut Request,
    this: &Locator,
    property: Property,
) -> Result<Vec<Json>> {
    match on_tab(request, &this.tab, |page| page.properties(&this.target, property)) {
        Err(error) if error.kind == ErrorKind::StaleRef => Ok(Vec::new()),
        values => values,
    }
}

/// A locator for each match, held by its ref.
pub fn elements(request: &mut Request, this: &Locator) -> Result<Vec<PlaywrightObject>> {
    let elements = on_tab(request, &this.tab, |page| page.elements(&this.target))?;
    Ok(elements.into_iter().map(|element| PlaywrightObject::Locator(this.with(element))).collect())
}

fn aria_snapshot(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let target = Some(this.target.clone());
    let options = crate::page::SnapshotOptions { target, limit: 0, ..Default::default() };
    Ok(on_element(request, &this.tab, args, |page| page.snap(&options))?.into())
}

fn is_visible(request: &mut Request, this: &Locator, args: &Arguments) -> Result<bool> {
    let first = this.nth(0);
    let this = if args.given("selector") { &first } else { this };
    Ok(read_present(request, this, Property::Visible)?.contains(&Json::Bool(true)))
}

fn get_attribute(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    read(request, this, args, Property::Attribute(args.get("name")?))
}

fn is_disabled(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let enabled = read(request, this, args, Property::Enabled)?;
    Ok(matches!(enabled, Value::Bool(false)).into())
}

fn count(request: &mut Request, this: &Locator, _: &Arguments) -> Outcome<Value> {
    Ok(on_tab(request, &this.tab, |page| page.count(&this.target))?.into())
}

fn all(request: &mut Request, this: &Locator, _: &Arguments) -> Outcome<Value> {
    let count = on_tab(request, &this.tab, |page| page.count(&this.target))?;
    Ok(Value::list((0..count as i64).map(|index| PlaywrightObject::Locator(this.nth(index)))))
}

fn bounding_box(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let corners = on_element(request, &this.tab, args, |page| page.bounding_box(&this.target))?;
    let Some((from, to)) = corners else { return Ok(Value::None) };
    let sides = [("x", from.x), ("y", from.y), ("width", to.x - from.x), ("height", to.y - from.y)];
    Ok(Value::dict(sides.map(|(name, pixels)| (name, values::whole_if_possible(pixels)))))
}

fn query_selector(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    Ok(elements(request, &this.within(args, "selector")?.nth(0))?.pop().into())
}

fn query_selector_all(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    Ok(elements(request, &this.within(args, "selector")?)?.into())
}

fn eval_on_selector(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    evaluate(request, &this.within(args, "selector")?.nth(0), args)
}

fn eval_on_selector_all(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    evaluate_all(request, &this.within(args, "selector")?, args)
}

fn evaluate(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    evaluate_on(request, &this.tab, args, EvaluateOn::One(&this.target))
}

fn evaluate_all(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    evaluate_on(request, &this.tab, args, EvaluateOn::All(&this.target))
}

fn evaluate_on(
    request: &mut Request,
    tab: &TargetId,
    args: &Arguments,
    subject: EvaluateOn,
) -> Outcome<Value> {
    let source = args.get("expression")?;
    let argument = Argument::read(args.get("arg")?)?;
    let value = on_element(request, tab, args, |page| argument.evaluate(page, source, subject))?;
    super::run_dialog_handlers(request)?;
    Ok(value.into())
}

/// As a script's last expression it gives the path, since nobody can read the bytes.
fn screenshot(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let name = args.get::<Option<&str>>("path")?.or(args.is_printed().then_some("browser.png"));
    let is_jpeg = match args.get::<Option<&str>>("type")? {
        None => name.is_some_and(Screenshot::is_jpeg_name),
        Some("png") => false,
        Some("jpeg") => true,
        Some(other) => bail!(Usage, "A screenshot's type is png or jpeg, not {other:?}."),
    };
    let quality = args.get::<usize>("quality")?.clamp(1, 100) as u8;
    let options = ScreenshotOptions {
        full_page: args.get_if_declared("full_page")?.unwrap_or(false),
        unfolds: false,
        target: (!this.target.is_page()).then(|| this.target.clone()),
        annotate: false,
        mask: args.targets("mask")?,
        longest_side: None,
    };
    let picture = on_element(request, &this.tab, args, |page| page.screenshot(&options))?;
    let bytes = if is_jpeg { picture.to_jpeg(quality)? } else { picture.png };
    if let Some(name) = name {
        let path = request.allowed_path(name, Access::Write)?;
        files::write(&path, &bytes)?;
        if args.is_printed() {
            return Ok(path.to_string_lossy().as_ref().into());
        }
    }
    Ok(Value::bytes(bytes))
}
