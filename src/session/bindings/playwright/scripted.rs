//! The members that work by running JavaScript in the page, and so fall under that policy.

use super::members::{DOCUMENTS, Handler, Member};
use super::objects::{Locator, locator_in};
use super::params::{self, TIMEOUT, WAIT_UNTIL};
use super::tab::{changes_or, on_element, on_tab};
use super::waiting::{wait_for_load, wait_limit};
use crate::base::Result;
use crate::page::{EvaluateOn, LoadState, Page, Target};
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param};
use crate::session::request::Request;
use serde_json::{Value as Json, json};

/// Stands in an argument for the element with this index.
const ELEMENT_KEY: &str = "$novi-element";
/// Looking for locators stops here. Deeper data is plain.
const DEEPEST_ELEMENT: usize = 4;

const SET_CONTENT: &str = "html => { document.open(); document.write(html); document.close() }";
const DISPATCH_EVENT: &str = "(element, [type, init]) => {
  const kinds = [[/^(aux|dbl)?click$|^mouse|^contextmenu$/, MouseEvent], [/^key/, KeyboardEvent],
    [/^pointer/, PointerEvent], [/^focus|^blur$/, FocusEvent], [/^drag|^drop$/, DragEvent],
    [/^wheel$/, WheelEvent]];
  const Kind = kinds.find(([pattern]) => pattern.test(type))?.[1] ?? Event;
  element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, ...init }));
}";
const CLEAR_FILES: &str = "element => {
  const input = element.control ?? element;
  if (input.type !== 'file') throw new Error('it is not a file input');
  input.value = '';
  for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true }));
}";

pub const MEMBERS: &[Member] = &[
    Member::method(
        DOCUMENTS,
        "set_content",
        &[Param::required("html", Kind::Text, "The new document"), WAIT_UNTIL, TIMEOUT],
        "Replace the document, and wait for it to load.",
        Handler::Locator(set_content),
    ),
    Member::on_element(
        "dispatch_event",
        &[
            Param::required("type", Kind::Text, "The event's type, such as click"),
            Param::optional("event_init", Kind::Map, "Its further properties"),
            TIMEOUT,
        ],
        "Send it a synthetic event. Nothing waits for what that causes.",
        Handler::Locator(dispatch_event),
    ),
];

fn set_content(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let html = json!(args.get::<&str>("html")?);
    let root = this.root();
    on_tab(request, &this.tab, |page| {
        page.evaluate(SET_CONTENT, &html, EvaluateOn::Beside(&root))
    })?;
    let state = params::load_state(args, "wait_until")?.unwrap_or(LoadState::Loaded);
    wait_for_load(request, &this.tab, state, wait_limit(request, args)?)?;
    changes_or(request, args, Value::None)
}

fn dispatch_event(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let event = json!([args.get::<&str>("type")?, args.get::<&Value>("event_init")?.to_json()?]);
    let subject = EvaluateOn::One(&this.target);
    on_element(request, &this.tab, args, |page| page.evaluate(DISPATCH_EVENT, &event, subject))?;
    changes_or(request, args, Value::None)
}

pub fn clear_files(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let subject = EvaluateOn::One(&this.target);
    on_element(request, &this.tab, args, |page| page.evaluate(CLEAR_FILES, &Json::Null, subject))?;
    changes_or(request, args, Value::None)
}

/// The argument of `evaluate`, which may hold locators at any place.
pub struct Argument {
    data: Json,
    elements: Vec<Target>,
}

impl Argument {
    pub fn read(value: &Value) -> Outcome<Self> {
        let mut elements = Vec::new();
        let data = take_elements(value, &mut elements, 0)?.to_json()?;
        Ok(Self { data, elements })
    }

    pub fn evaluate(&self, page: &mut Page, source: &str, subject: EvaluateOn) -> Result<Json> {
        let (first, leading) = match subject {
            _ if self.elements.is_empty() => return page.evaluate(source, &self.data, subject),
            EvaluateOn::One(target) => (vec![target.clone()], "all.pop(), "),
            EvaluateOn::All(target) => (page.elements(target)?, "all.splice(count), "),
            _ => (Vec::new(), ""),
        };
        let wrapped = format!(
            "(all, data) => {{ const count = {}; return (\n{}\n)({leading}JSON.parse(\
             JSON.stringify(data), (_, value) => all[value?.['{ELEMENT_KEY}']] ?? value)) }}",
            self.elements.len(),
            source.trim().trim_end_matches(';')
        );
        let targets = [&self.elements[..], &first].concat();
        page.evaluate(&wrapped, &self.data, EvaluateOn::Each(&targets))
    }
}

fn take_elements(value: &Value, elements: &mut Vec<Target>, depth: usize) -> Outcome<Value> {
    if let Some(locator) = locator_in(value) {
        elements.push(locator.target.clone());
        return Ok(Value::dict([(ELEMENT_KEY, (elements.len() - 1).into())]));
    }
    let mut inner = |item: &Value| take_elements(item, elements, depth + 1);
    Ok(match value {
        _ if depth == DEEPEST_ELEMENT => value.clone(),
        Value::List(_) | Value::Tuple(_) => {
            let items = value.items().unwrap_or_default();
            items.iter().map(inner).collect::<Outcome<Vec<_>>>()?.into()
        }
        _ if let Some(entries) = value.entries()
            && entries.iter().all(|(key, _)| key.as_str().is_some()) =>
        {
            let pairs = entries.iter().map(|(key, item)| Ok((key.to_string(), inner(item)?)));
            Value::dict(pairs.collect::<Outcome<Vec<_>>>()?)
        }
        _ => value.clone(),
    })
}
