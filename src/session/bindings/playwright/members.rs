//! The table of the objects' methods and properties, and how a call reaches its handler.

use super::api::{self, Fetched};
use super::assertions::{self, Observation};
use super::events::{self, ExpectedEvent};
use super::globals::find_global;
use super::objects::{KINDS, Locator, ObjectKind, PlaywrightObject};
use super::params::SELECTOR;
use super::route::{self, ScriptRoute};
use super::routing;
use super::{
    actions, context, devices, dialogs, environment, finding, launch, pages, reading, scripted,
    waiting,
};
use crate::bail;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::page::{self, NavigationResult};
use crate::script::{Args, Class, Object, Outcome, Raise, Value};
use crate::session::bindings::Param;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::params::Signature;
use crate::session::request::Request;
use std::fmt;

const TABLES: &[&[Member]] = &[
    pages::MEMBERS,
    waiting::MEMBERS,
    finding::MEMBERS,
    actions::MEMBERS,
    reading::MEMBERS,
    scripted::MEMBERS,
    context::MEMBERS,
    launch::MEMBERS,
    devices::MEMBERS,
    environment::MEMBERS,
    events::MEMBERS,
    routing::MEMBERS,
    route::MEMBERS,
    api::MEMBERS,
    dialogs::MEMBERS,
    assertions::MEMBERS,
];

const USE_PLAYWRIGHT: &str = "For all of Playwright, add --python to exec.";

pub const DOCUMENTS: &[ObjectKind] = &[ObjectKind::Page, ObjectKind::Frame];
pub const SEARCHABLE: &[ObjectKind] = &[ObjectKind::Page, ObjectKind::Locator, ObjectKind::Frame];

pub struct Member {
    owners: &'static [ObjectKind],
    pub name: &'static str,
    /// `None` for a property.
    params: Option<&'static [Param]>,
    /// Pages and frames have it too, with a selector first.
    by_selector: bool,
    pub doc: &'static str,
    handler: Handler,
}

type Method<This> = fn(&mut Request, &This, &Arguments) -> Outcome<Value>;

/// A member's code, by what it needs of its object.
#[derive(Clone, Copy)]
pub enum Handler {
    /// Makes another object from a scope, without touching the page.
    Describe(fn(&Locator, &Arguments) -> Result<PlaywrightObject>),
    /// Picks one match of a locator or a frame locator, by the index that it gives.
    Nth(fn(&Arguments) -> Result<i64>),
    /// For a page, its keyboard or its mouse.
    Tab(Method<TargetId>),
    /// For a locator, or the document of a page or a frame.
    Locator(Method<Locator>),
    /// For a frame, by its `iframe` element.
    Frame(Method<Locator>),
    Context(fn(&mut Request, &Arguments) -> Outcome<Value>),
    Expected(Method<ExpectedEvent>),
    Dialog(Method<page::Dialog>),
    Download(Method<page::Download>),
    FileChooser(Method<page::FileChooser>),
    /// For a response or its request.
    Response(Method<page::Response>),
    /// Needs only the address and status, which a navigation's response has too.
    Status(fn(&NavigationResult) -> Value),
    /// For a route or its request. This and the next two also work inside a route's handler.
    Route(fn(&ScriptRoute, &Arguments) -> Outcome<Value>),
    Fetched(fn(&Fetched) -> Value),
    /// As `Fetched`, once the policy allows the body to be read.
    Body(fn(&Fetched) -> Outcome<Value>),
    /// Looks once. It is called until the assertion holds.
    Assertion(fn(&mut Request, &Locator, &Arguments) -> Outcome<Observation>),
}

impl Member {
    pub(super) const fn method(
        owners: &'static [ObjectKind],
        name: &'static str,
        params: &'static [Param],
        doc: &'static str,
        handler: Handler,
    ) -> Self {
        Self { owners, name, params: Some(params), by_selector: false, doc, handler }
    }

    pub(super) const fn property(
        owners: &'static [ObjectKind],
        name: &'static str,
        doc: &'static str,
        handler: Handler,
    ) -> Self {
        Self { owners, name, params: None, by_selector: false, doc, handler }
    }

    /// A locator's method that pages and frames have too, with a selector first.
    pub(super) const fn on_element(
        name: &'static str,
        params: &'static [Param],
        doc: &'static str,
        handler: Handler,
    ) -> Self {
        Self {
            by_selector: true,
            ..Self::method(&[ObjectKind::Locator], name, params, doc, handler)
        }
    }
}

pub fn all_members() -> impl Iterator<Item = &'static Member> {
    TABLES.iter().copied().flatten()
}

/// A member as one kind of object has it.
#[derive(Clone, Copy)]
pub struct ObjectMember {
    kind: ObjectKind,
    pub member: &'static Member,
}

impl ObjectMember {
    pub fn all_of(kind: ObjectKind) -> impl Iterator<Item = Self> {
        let is_document = DOCUMENTS.contains(&kind);
        all_members()
            .filter(move |member| {
                member.owners.contains(&kind) || (member.by_selector && is_document)
            })
            .map(move |member| Self { kind, member })
    }

    fn find(kind: ObjectKind, name: &str) -> Option<Self> {
        Self::all_of(kind).find(|found| found.member.name == name)
    }

    /// Whether it is a locator's method, reached through a selector.
    pub fn takes_selector(&self) -> bool {
        self.member.by_selector && self.kind != ObjectKind::Locator
    }

    fn signature(&self) -> Signature {
        let mut signature =
            Signature::new(self.member.name, self.member.params.unwrap_or_default());
        if self.takes_selector() {
            signature.params.insert(0, &SELECTOR);
        }
        signature
    }
}

/// A method's signature, or a property's name.
impl fmt::Display for ObjectMember {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.member.params {
            Some(_) => self.signature().fmt(f),
            None => f.write_str(self.member.name),
        }
    }
}

/// `object.name`, with no call.
pub fn attribute(request: &mut Request, object: &Object, name: &str) -> Outcome<Value> {
    match as_method(object, name)? {
        Some(method) => Ok(method),
        None => call_member(request, object, name, Args::default()),
    }
}

/// `None` for a property.
pub fn as_method(object: &Object, name: &str) -> Outcome<Option<Value>> {
    let (this, found) = look_up(object, name)?;
    Ok(found.member.params.map(|_| Value::method(this.clone().into(), name)))
}

/// For a route's handler. `None` if the member needs the page.
pub fn call_without_page(object: &Object, name: &str, args: Args) -> Outcome<Option<Value>> {
    use PlaywrightObject as This;
    let (this, found) = look_up(object, name)?;
    let args = &Arguments::from_script(found.signature(), args)?;
    Ok(Some(match (found.member.handler, this) {
        (Handler::Route(run), This::Route(route) | This::RouteRequest(route)) => run(route, args)?,
        (Handler::Fetched(read), This::Fetched(fetched)) => read(fetched),
        (Handler::Body(read), This::Fetched(fetched)) => {
            fetched.allow_body(None)?;
            read(fetched)?
        }
        _ => return Ok(None),
    }))
}

/// A property may be called too, as Playwright for JavaScript has it.
pub fn call_member(
    request: &mut Request,
    object: &Object,
    name: &str,
    args: Args,
) -> Outcome<Value> {
    let (this, found) = look_up(object, name)?;
    let args = &Arguments::from_script(found.signature(), args)?;
    let handler = found.member.handler;
    request.caller.budget.check()?;
    if !matches!(handler, Handler::Describe(_) | Handler::Nth(_)) {
        request.guard.audit().add_helper(args.name());
        dialogs::run_dialog_handlers(request)?;
    }
    let work = |request: &mut Request| run_handler(request, this, found, name, args);
    super::recording::record_member(request, this, args, found.takes_selector(), work)
}

fn run_handler(
    request: &mut Request,
    this: &PlaywrightObject,
    found: ObjectMember,
    name: &str,
    args: &Arguments,
) -> Outcome<Value> {
    use PlaywrightObject as This;
    match (found.member.handler, this) {
        (Handler::Describe(run), _) if let Some(scope) = this.scope() => {
            Ok(run(&scope, args)?.into())
        }
        (Handler::Nth(index), This::Locator(all)) => {
            Ok(This::Locator(all.nth(index(args)?)).into())
        }
        (Handler::Nth(index), This::FrameLocator(all)) => {
            Ok(This::FrameLocator(all.nth(index(args)?)).into())
        }
        (Handler::Tab(run), This::Page(tab) | This::Keyboard(tab) | This::Mouse(tab)) => {
            run(request, tab, args)
        }
        (Handler::Locator(run), _) if let Some(mut scope) = this.scope() => {
            if found.takes_selector() {
                scope = scope.within(args, "selector")?;
            }
            run(request, &scope, args)
        }
        (Handler::Frame(run), This::Frame(frame)) => run(request, frame, args),
        (
            Handler::Context(run),
            This::Context | This::Browser | This::BrowserType | This::Playwright | This::ApiClient,
        ) => run(request, args),
        (Handler::Expected(run), This::Expected(expected)) => run(request, expected, args),
        (Handler::Dialog(run), This::Dialog(dialog)) => run(request, dialog, args),
        (Handler::Download(run), This::Download(download)) => run(request, download, args),
        (Handler::FileChooser(run), This::FileChooser(chooser)) => run(request, chooser, args),
        (Handler::Response(run), This::Response(response) | This::Request(response)) => {
            run(request, response, args)
        }
        (Handler::Response(_), This::Navigation(_)) => bail!(
            Usage,
            "A navigation's response has no {name}. Use page.content(), or expect_response() \
             around it."
        ),
        (Handler::Status(read), This::Navigation(result)) => Ok(read(result)),
        (Handler::Status(read), This::Response(response) | This::Request(response)) => {
            Ok(read(&NavigationResult { url: response.url.clone(), status: Some(response.status) }))
        }
        (Handler::Route(run), This::Route(route) | This::RouteRequest(route)) => run(route, args),
        (Handler::Fetched(read), This::Fetched(fetched)) => Ok(read(fetched)),
        (Handler::Body(read), This::Fetched(fetched)) => {
            fetched.allow_body(Some(request))?;
            read(fetched)
        }
        (Handler::Assertion(observe), This::Assertions(about, message)) => {
            let is_negated = name != args.name();
            assertions::assert(request, about, args, observe, is_negated, message.as_deref())
        }
        _ => {
            bail!(Failed, "{}.{name} has a handler for another kind of object.", this.kind().name())
        }
    }
}

fn look_up<'a>(object: &'a Object, name: &str) -> Outcome<(&'a PlaywrightObject, ObjectMember)> {
    let Some(this) = object.payload::<PlaywrightObject>() else {
        return Err(object.lacks(name, []));
    };
    // The table has no rows for the assertions' `not_` forms.
    let listed_name = match this {
        PlaywrightObject::Assertions(..) => name.strip_prefix("not_").unwrap_or(name),
        _ => name,
    };
    match ObjectMember::find(this.kind(), listed_name) {
        Some(found) => Ok((this, found)),
        None => Err(no_such_member(object, this.kind(), name)),
    }
}

fn no_such_member(object: &Object, kind: ObjectKind, name: &str) -> Raise {
    let python_name = snake_case(name);
    let missing = format!("'{}' object has no attribute '{name}'", kind.name());
    let message = if let Some(found) = ObjectMember::find(kind, &python_name) {
        format!("{missing}. Use {found}.")
    } else if let Some(advice) = alternative_to(&python_name) {
        format!("{missing}. {advice} {USE_PLAYWRIGHT}")
    } else {
        let known = ObjectMember::all_of(kind).map(|found| found.member.name);
        format!("{}\n{USE_PLAYWRIGHT}", object.lacks(name, known).message())
    };
    Class::AttributeError.raise(message)
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// Members of Playwright's that are missing here, with what to do instead.
const ALTERNATIVES: &[(&str, &str)] = &[
    ("route_from_har", "Use route(pattern, file=…) for each answer."),
    (
        "wait_for_event expect_event wait_for_response wait_for_request expect_request",
        "Use `with page.expect_response(url):`, or expect_download, expect_popup or \
         expect_file_chooser.",
    ),
    (
        "wait_for_navigation",
        "Actions wait for the navigation that they cause. Otherwise use wait_for_url().",
    ),
    ("firefox webkit", "The session's browser is chromium."),
    (
        "add_script_tag add_style_tag expose_function \
         evaluate_handle get_property select_text",
        "Use evaluate().",
    ),
    (
        "element_handle element_handles",
        "A locator does all that a handle does. query_selector() holds one element.",
    ),
    ("accessibility", "Use snap()."),
    ("touchscreen", "Use a locator's tap()."),
];

fn alternative_to(name: &str) -> Option<&'static str> {
    let is_listed = |names: &str| names.split(' ').any(|missing| missing == name);
    ALTERNATIVES.iter().find(|(names, _)| is_listed(names)).map(|(_, advice)| *advice)
}

/// The answer to `help('Page.goto')`, `help('locator')` or `help('ref')`.
pub fn help(topic: &str) -> Option<String> {
    let (object, name) = match topic.rsplit_once('.') {
        Some((object, name)) => (object, Some(name)),
        None => (topic, None),
    };
    let object = match object.rsplit('.').next()? {
        "ctx" | "context" => ObjectKind::BrowserContext.name(),
        other => other,
    };
    let Some((kind, class, about)) =
        KINDS.iter().find(|(_, class, _)| class.eq_ignore_ascii_case(object))
    else {
        return find_global(topic).map(|global| format!("{}\n{}", global.form(), global.doc));
    };
    if let Some(found) = name.and_then(|name| ObjectMember::find(*kind, name)) {
        let params = found.signature().params_help();
        return Some(format!("{class}.{found}\n{}{params}", found.member.doc));
    }
    let names: Vec<_> = ObjectMember::all_of(*kind).map(|found| found.member.name).collect();
    let lack = name.map(|name| format!("{class} has no {name}. ")).unwrap_or_default();
    Some(format!(
        "{lack}{class}: {about}\n{}\nhelp('{class}.{}') explains one.",
        names.join(" "),
        names[0]
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_object_has_a_name_twice() {
        for (kind, ..) in KINDS {
            let mut seen = std::collections::HashSet::new();
            for found in ObjectMember::all_of(*kind) {
                assert!(seen.insert(found.member.name), "{kind:?}.{found}");
            }
            assert!(!seen.is_empty(), "{kind:?}");
        }
    }
}
