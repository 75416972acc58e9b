//! The lines with which a Playwright program starts and ends. They lead to the session's browser.

use super::environment::{COLOR_SCHEME, FORCED_COLORS, REDUCED_MOTION, option};
use super::members::{Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::params::{self, TIMEOUT};
use crate::base::Result;
use crate::cdp::TargetId;
use crate::page::{Action, Emulation, ViewportSize};
use crate::script::{Access, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::helpers::{grant_to, read_emulation};
use crate::session::bindings::{Kind, Param};
use crate::session::network::storage;
use crate::session::request::Request;
use crate::session::{clients, files};
use crate::store::CookieFile;
use std::path::Path;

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
    option("device_scale_factor", Kind::Number, "Device pixels to a CSS pixel"),
    option("is_mobile", Kind::Bool, "Obey the page's viewport tag"),
    option("has_touch", Kind::Bool, "A touch screen, on which clicks are taps"),
    option("user_agent", Kind::Text, "The whole User-Agent header"),
    option("locale", Kind::Text, "A language and country, such as de-DE"),
    option("timezone_id", Kind::Text, "An IANA name, such as Asia/Seoul"),
    option("geolocation", Kind::Map, "latitude, longitude and accuracy"),
    option("permissions", Kind::Texts, "To grant to every site"),
    option("offline", Kind::Bool, "Fail every request"),
    option("storage_state", Kind::Any, "A file or a dict: cookies and local storage to add"),
    COLOR_SCHEME,
    REDUCED_MOTION,
    FORCED_COLORS,
    ignored("screen"),
    ignored("default_browser_type"),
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
        "The same as ctx. Its options hold for the session until the program closes it.",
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
    viewport: Option<ViewportSize>,
    has_context: bool,
}

/// What the session had set before a program made its context.
pub struct SessionEnvironment {
    emulation: Emulation,
    permissions: usize,
    init_scripts: usize,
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
    let state = args.get::<Option<&Value>>("storage_state")?;
    let state = state.map(|state| read_storage_state(request, state)).transpose()?;
    let viewport = begin_context(request, args)?;
    if let Some(state) = state {
        storage::add_storage_state(request, state)?;
    }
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

fn read_storage_state(request: &mut Request, state: &Value) -> Outcome<CookieFile> {
    if state.entries().is_some() {
        let json = state.to_json()?.to_string();
        return Ok(CookieFile::import(json.as_bytes(), Path::new("storage_state"))?);
    }
    let path = request.allowed_path(&state.to_str()?, Access::Read)?;
    Ok(CookieFile::import(&files::read(&path)?, &path)?)
}

/// Puts the options in place of an earlier context's, and gives the size of the program's tabs.
fn begin_context(request: &mut Request, args: &Arguments) -> Result<Option<ViewportSize>> {
    let earlier = request.session.tabs.emulation().clone();
    end_context(request);
    let tabs = &request.session.tabs;
    let before = SessionEnvironment {
        emulation: tabs.emulation().clone(),
        permissions: tabs.granted_permissions().len(),
        init_scripts: tabs.init_scripts().len(),
    };
    let mut wanted = before.emulation.clone();
    read_emulation(args, &mut wanted)?;
    let viewport = wanted.viewport.filter(|_| args.given("viewport"));
    // A size by itself needs no more than the program's own tabs.
    if !wanted.mobile {
        wanted.viewport = before.emulation.viewport;
    }
    if wanted != earlier && program_tabs(request).is_some_and(|open| !open.is_empty()) {
        request.notice("The new context's options hold for the program's open pages too.");
    }
    let is_changed = wanted != before.emulation;
    request.session.playwright.before_context = Some(before);
    let mut apply = || {
        if is_changed {
            request.page().emulate(wanted.clone())?;
        }
        match args.get::<Vec<String>>("permissions")? {
            names if names.is_empty() => Ok(viewport),
            names => grant_to(request, &names, None).map(|()| viewport),
        }
    };
    apply().inspect_err(|_| end_context(request))
}

fn end_context(request: &mut Request) {
    let Some(before) = request.session.playwright.before_context.take() else { return };
    let tabs = &mut request.session.tabs;
    tabs.resume_emulation(before.emulation);
    tabs.revoke_permissions(before.permissions);
    tabs.remove_init_scripts(before.init_scripts);
}

/// Opens a tab for the running program.
pub fn open_tab(request: &mut Request) -> Outcome<Value> {
    let tab = clients::open_tab(request, None)?;
    if let Some(ViewportSize { width, height }) =
        request.playwright.program.as_ref().and_then(|it| it.viewport)
    {
        request.page().perform(&Action::SetViewport { width, height })?;
    }
    Ok(PlaywrightObject::Page(tab).into())
}

fn close(request: &mut Request, _: &Arguments) -> Outcome<Value> {
    Ok(end_program(request)?.into())
}

pub fn end_program(request: &mut Request) -> Result<()> {
    let Some(tabs) = program_tabs(request) else {
        end_context(request);
        return Ok(());
    };
    if let Some(program) = &mut request.playwright.program {
        program.has_context = false;
    }
    let released = clients::release_tabs(request, tabs);
    end_context(request);
    released
}
