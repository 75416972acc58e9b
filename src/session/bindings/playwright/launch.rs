//! The lines with which a Playwright program starts and ends. They lead to the session's browser.

use super::members::{Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::params::{self, TIMEOUT};
use crate::base::Result;
use crate::cdp::TargetId;
use crate::page::Action;
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::clients;
use crate::session::request::Request;

const fn ignored(name: &'static str) -> Param {
    Param::optional(name, Kind::Any, "Ignored: the browser is running already").keyword_only()
}

const LAUNCH_OPTIONS: &[Param] = &[
    ignored("headless"),
    ignored("slow_mo"),
    ignored("args"),
    ignored("channel"),
    ignored("executable_path"),
    ignored("timeout"),
];

const CONTEXT_OPTIONS: &[Param] = &[
    Param::optional("viewport", Kind::Map, "width and height, in CSS pixels").keyword_only(),
    ignored("no_viewport"),
    ignored("accept_downloads"),
];

pub const MEMBERS: &[Member] = &[
    Member::method(
        &[ObjectKind::Playwright],
        "start",
        &[],
        "Itself, for a program without `with`.",
        Handler::Context(|_, _| Ok(PlaywrightObject::Playwright.into())),
    ),
    Member::method(
        &[ObjectKind::Playwright],
        "stop",
        &[],
        "As Browser.close.",
        Handler::Context(close),
    ),
    Member::property(
        &[ObjectKind::Playwright],
        "chromium",
        "The BrowserType.",
        Handler::Context(|_, _| Ok(PlaywrightObject::BrowserType.into())),
    ),
    Member::method(
        &[ObjectKind::BrowserType],
        "launch",
        LAUNCH_OPTIONS,
        "The session's browser, with its logins.",
        Handler::Context(launch),
    ),
    Member::method(
        &[ObjectKind::Browser],
        "new_context",
        CONTEXT_OPTIONS,
        "The same as ctx, with these options for the program's tabs.",
        Handler::Context(new_context),
    ),
    Member::method(
        &[ObjectKind::Browser],
        "new_page",
        CONTEXT_OPTIONS,
        "new_context, then its new_page.",
        Handler::Context(|request, args| {
            new_context(request, args)?;
            open_tab(request)
        }),
    ),
    Member::method(
        &[ObjectKind::Browser, ObjectKind::BrowserContext],
        "close",
        &[],
        "Close the tabs opened since launch. The current one stays until the next program opens \
         one.",
        Handler::Context(close),
    ),
    Member::method(
        &[ObjectKind::BrowserContext],
        "set_default_timeout",
        &[Param::required(TIMEOUT.name, Kind::Milliseconds, "In milliseconds; 0 is no limit")],
        "As the page's.",
        Handler::Context(|request, args| {
            request.session.playwright.default_timeout = params::timeout(args)?;
            Ok(Value::None)
        }),
    ),
];

/// A program that has called `launch`, until the end of its request.
pub struct Program {
    /// These are not the program's, and it neither sees nor closes them.
    earlier_tabs: Vec<TargetId>,
    viewport: Option<(u32, u32)>,
    has_context: bool,
}

/// The tabs that a running program has opened, with their popups.
pub fn program_tabs(request: &Request) -> Option<Vec<TargetId>> {
    let program = request.playwright.program.as_ref()?;
    let mut tabs = request.session.tabs.ids();
    tabs.retain(|tab| !program.earlier_tabs.contains(tab));
    Some(tabs)
}

fn launch(request: &mut Request, _: &Arguments) -> Outcome<Value> {
    let earlier_tabs = request.session.tabs.ids();
    let program = Program { earlier_tabs, viewport: None, has_context: false };
    request.playwright.program.get_or_insert(program);
    Ok(PlaywrightObject::Browser.into())
}

fn new_context(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    launch(request, args)?;
    let viewport = args.get::<Option<&Value>>("viewport")?.map(|size| {
        let sides = values::number_at(size, "width").zip(values::number_at(size, "height"));
        sides.ok_or_else(|| args.misfit("viewport", "a dict with the numbers width and height"))
    });
    let viewport = viewport.transpose()?.map(|(width, height)| (width as u32, height as u32));
    let is_second = request.playwright.program.as_ref().is_some_and(|it| it.has_context);
    if is_second {
        request.notice(crate::proxy::SHARED_COOKIES);
    }
    if let Some(program) = &mut request.playwright.program {
        program.viewport = viewport;
        program.has_context = true;
    }
    Ok(PlaywrightObject::Context.into())
}

/// Opens a tab for the running program.
pub fn open_tab(request: &mut Request) -> Outcome<Value> {
    let tab = clients::open_tab(request, None)?;
    if let Some((width, height)) = request.playwright.program.as_ref().and_then(|it| it.viewport) {
        request.page().perform(&Action::SetViewport { width, height })?;
    }
    Ok(PlaywrightObject::Page(tab).into())
}

fn close(request: &mut Request, _: &Arguments) -> Outcome<Value> {
    Ok(end_program(request)?.into())
}

pub fn end_program(request: &mut Request) -> Result<()> {
    let Some(tabs) = program_tabs(request) else { return Ok(()) };
    if let Some(program) = &mut request.playwright.program {
        program.has_context = false;
    }
    clients::release_tabs(request, tabs)
}
