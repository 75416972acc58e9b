//! The objects that scripts hold.

use super::api::Fetched;
use super::events::ExpectedEvent;
use super::route::ScriptRoute;
use crate::bail;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::page::{self, Filter, Target};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use std::rc::Rc;

/// The payload of every one of Playwright's objects.
#[derive(Clone)]
pub enum PlaywrightObject {
    Page(TargetId),
    Locator(Locator),
    /// By its `iframe` element. The main frame has the page itself as its target.
    Frame(Locator),
    FrameLocator(Locator),
    Playwright,
    BrowserType,
    Browser,
    Context,
    Keyboard(TargetId),
    Mouse(TargetId),
    Expected(Rc<ExpectedEvent>),
    Dialog(page::Dialog),
    Download(page::Download),
    FileChooser(page::FileChooser),
    Response(page::Response),
    /// The response of `goto`, of which only the address and status are known.
    Navigation(page::NavigationResult),
    Request(page::Response),
    Route(ScriptRoute),
    RouteRequest(ScriptRoute),
    ApiClient,
    Fetched(Rc<Fetched>),
    /// With the script's own message for a failure.
    Assertions(Locator, Option<String>),
}

/// An object's class, named as in scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObjectKind {
    Page,
    Locator,
    Frame,
    FrameLocator,
    Playwright,
    BrowserType,
    Browser,
    BrowserContext,
    Keyboard,
    Mouse,
    EventInfo,
    Dialog,
    Download,
    FileChooser,
    Response,
    Request,
    Route,
    RouteRequest,
    ApiRequestContext,
    ApiResponse,
    LocatorAssertions,
    PageAssertions,
}

/// Each kind with its name in scripts, and where it comes from.
pub const KINDS: &[(ObjectKind, &str, &str)] = &[
    (ObjectKind::Page, "Page", "`page`, a popup, or one of `ctx.pages`."),
    (
        ObjectKind::Locator,
        "Locator",
        "From `locator`, `get_by_*`, `query_selector` or `ref(t)`. Any helper takes one as its \
         target.",
    ),
    (ObjectKind::Frame, "Frame", "From `page.frames` or `page.frame()`."),
    (
        ObjectKind::FrameLocator,
        "FrameLocator",
        "From `frame_locator` or a locator's `content_frame`.",
    ),
    (ObjectKind::BrowserContext, "BrowserContext", "`ctx`: the session's tabs and cookies."),
    (ObjectKind::Playwright, "Playwright", "What `with sync_playwright() as p:` gives."),
    (ObjectKind::BrowserType, "BrowserType", "`p.chromium`."),
    (ObjectKind::Browser, "Browser", "What `launch` gives."),
    (ObjectKind::Keyboard, "Keyboard", "`page.keyboard`. Keys go where the focus is."),
    (
        ObjectKind::Mouse,
        "Mouse",
        "`page.mouse`. Places are CSS pixels from the top left of the view, and nothing checks \
         what is there.",
    ),
    (
        ObjectKind::EventInfo,
        "EventInfo",
        "What `with page.expect_download() as info:` and its kin give.",
    ),
    (ObjectKind::Dialog, "Dialog", "What a handler of `page.on('dialog', handler)` is given."),
    (ObjectKind::Download, "Download", "The value of `expect_download`."),
    (ObjectKind::FileChooser, "FileChooser", "The value of `expect_file_chooser`."),
    (
        ObjectKind::Response,
        "Response",
        "From `expect_response`. `page.goto` gives one too, with only `url`, `status` and `ok`.",
    ),
    (ObjectKind::Request, "Request", "A response's `request`."),
    (ObjectKind::Route, "Route", "What a handler of `page.route` or `ctx.route` is given."),
    (ObjectKind::RouteRequest, "RouteRequest", "A route's `request`."),
    (
        ObjectKind::ApiRequestContext,
        "APIRequestContext",
        "`page.request`: requests with the session's cookies and headers, and no CORS.",
    ),
    (ObjectKind::ApiResponse, "APIResponse", "From `fetch`, `page.request` or `route.fetch`."),
    (
        ObjectKind::LocatorAssertions,
        "LocatorAssertions",
        "`expect(locator)`. Each waits 5 s at most, then raises `AssertionError`, and has a \
         `not_` form.",
    ),
    (ObjectKind::PageAssertions, "PageAssertions", "`expect(page)`. Each has a `not_` form."),
];

impl ObjectKind {
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|(kind, ..)| *kind == self).map_or("", |(_, name, _)| name)
    }
}

impl PlaywrightObject {
    pub fn kind(&self) -> ObjectKind {
        match self {
            Self::Page(_) => ObjectKind::Page,
            Self::Locator(_) => ObjectKind::Locator,
            Self::Frame(_) => ObjectKind::Frame,
            Self::FrameLocator(_) => ObjectKind::FrameLocator,
            Self::Playwright => ObjectKind::Playwright,
            Self::BrowserType => ObjectKind::BrowserType,
            Self::Browser => ObjectKind::Browser,
            Self::Context => ObjectKind::BrowserContext,
            Self::Keyboard(_) => ObjectKind::Keyboard,
            Self::Mouse(_) => ObjectKind::Mouse,
            Self::Expected(_) => ObjectKind::EventInfo,
            Self::Dialog(_) => ObjectKind::Dialog,
            Self::Download(_) => ObjectKind::Download,
            Self::FileChooser(_) => ObjectKind::FileChooser,
            Self::Response(_) | Self::Navigation(_) => ObjectKind::Response,
            Self::Request(_) => ObjectKind::Request,
            Self::Route(_) => ObjectKind::Route,
            Self::RouteRequest(_) => ObjectKind::RouteRequest,
            Self::ApiClient => ObjectKind::ApiRequestContext,
            Self::Fetched(_) => ObjectKind::ApiResponse,
            Self::Assertions(about, _) if about.target.is_page() => ObjectKind::PageAssertions,
            Self::Assertions(..) => ObjectKind::LocatorAssertions,
        }
    }

    /// What a search from this object looks inside.
    pub fn scope(&self) -> Option<Locator> {
        match self {
            Self::Page(tab) => Some(Locator::page(tab)),
            Self::Locator(locator) => Some(locator.clone()),
            Self::Frame(frame) | Self::FrameLocator(frame) => Some(frame.inside()),
            _ => None,
        }
    }
}

/// Objects are equal when they print alike, so a page prints what never changes.
impl From<PlaywrightObject> for Value {
    fn from(object: PlaywrightObject) -> Self {
        let detail = match &object {
            PlaywrightObject::Page(tab) => crate::base::text::prefix(&tab.0, 8).to_owned(),
            PlaywrightObject::Locator(locator)
            | PlaywrightObject::Frame(locator)
            | PlaywrightObject::FrameLocator(locator) => locator.target.source().to_owned(),
            PlaywrightObject::Dialog(dialog) => dialog.to_string(),
            PlaywrightObject::Download(download) => download.url.clone(),
            PlaywrightObject::Response(response) => format!("{} {}", response.status, response.url),
            PlaywrightObject::Navigation(result) => {
                format!("{} {}", result.status.unwrap_or(200), result.url)
            }
            PlaywrightObject::Request(response) => format!("{} {}", response.method, response.url),
            PlaywrightObject::Route(route) | PlaywrightObject::RouteRequest(route) => route.url(),
            PlaywrightObject::Fetched(fetched) => fetched.to_string(),
            _ => String::new(),
        };
        let name = object.kind().name();
        let repr = if detail.is_empty() {
            format!("<{name}>")
        } else {
            format!("<{name} {}>", detail.trim_end())
        };
        Self::object(name, repr, object)
    }
}

/// A target in one tab.
#[derive(Clone)]
pub struct Locator {
    pub tab: TargetId,
    pub target: Target,
}

impl Locator {
    pub fn page(tab: &TargetId) -> Self {
        Self { tab: tab.clone(), target: Target::page() }
    }

    /// Another target in the same tab.
    pub fn with(&self, target: Target) -> Self {
        Self { tab: self.tab.clone(), target }
    }

    /// One step further. `words` name the step in messages.
    pub fn then(&self, step: Filter, words: &str) -> Self {
        self.with(self.target.clone().then(step, words))
    }

    /// The document that this `iframe` shows; the page is its own.
    pub fn inside(&self) -> Self {
        if self.target.is_page() { self.clone() } else { self.then(Filter::Frame, "frame") }
    }

    /// What the selector in `param` matches within this.
    pub fn within(&self, args: &Arguments, param: &str) -> Result<Self> {
        Ok(self.with(self.target.clone().descend(&args.target(param)?)?))
    }

    pub fn nth(&self, index: i64) -> Self {
        self.with(self.target.clone().nth(index))
    }

    /// The root element of the document that this stands for.
    pub fn root(&self) -> Target {
        self.target.clone().then(Filter::Css { selector: ":root".into() }, "html")
    }
}

pub fn locator_in(value: &Value) -> Option<&Locator> {
    match value.payload()? {
        PlaywrightObject::Locator(locator) => Some(locator),
        _ => None,
    }
}

/// The tab of the locators among a helper's arguments and their dicts' keys, if there are any.
pub fn tab_of_locators(args: &Arguments) -> Result<Option<TargetId>> {
    let mut passed = Vec::new();
    for (_, value) in args.iter() {
        passed.push(value.clone());
        passed.extend(value.entries().unwrap_or_default().into_iter().map(|(key, _)| key));
    }
    let mut tabs = passed.iter().filter_map(locator_in).map(|locator| &locator.tab);
    let first = tabs.next();
    if tabs.any(|tab| Some(tab) != first) {
        bail!(Usage, "{}() was given locators of different tabs.", args.name());
    }
    Ok(first.cloned())
}
