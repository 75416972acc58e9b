//! The members of a page and of a frame.

use super::members::{DOCUMENTS, Handler, Member};
use super::objects::{Locator, ObjectKind, PlaywrightObject, locator_in};
use super::params::{self, ARG, EXPRESSION, TIMEOUT, WAIT_UNTIL};
use super::scripted::Argument;
use super::tab::{changes_or, on_tab, url_of_tab};
use super::waiting::{fits_url, wait_for_load, wait_limit};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::TargetId;
use crate::page::{Action, EvaluateOn, FrameInfo, NavigationResult, Page, Property, Target};
use crate::page::{LoadState, Paper};
use crate::script::{Access, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::files;
use crate::session::request::Request;

const TITLE_PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);

pub const MEMBERS: &[Member] = &[
    Member::property(
        &[ObjectKind::Page],
        "url",
        "The present address.",
        Handler::Tab(|request, tab, _| Ok(url_of_tab(request, tab)?.into())),
    ),
    Member::property(
        &[ObjectKind::Frame],
        "url",
        "The present address.",
        Handler::Frame(|request, frame, _| Ok(frame_info(request, frame)?.url.into())),
    ),
    Member::method(
        DOCUMENTS,
        "title",
        &[],
        "The document's title. A page that is still loading gets 2 s to finish.",
        Handler::Locator(title),
    ),
    Member::method(
        DOCUMENTS,
        "content",
        &[],
        "The document as HTML, without the values of password fields.",
        Handler::Locator(|request, this, _| root_property(request, this, Property::Markup)),
    ),
    Member::method(
        &[ObjectKind::Page],
        "goto",
        &[
            Param::required("url", Kind::Destination, "An address, or a path on the current site"),
            WAIT_UNTIL,
            TIMEOUT,
        ],
        "Go to a URL and wait for its first content, then for wait_until. Returns a Response.",
        Handler::Tab(goto),
    ),
    Member::method(
        &[ObjectKind::Page],
        "reload",
        &[WAIT_UNTIL, TIMEOUT],
        "Load the page again, unless that would send a form twice.",
        Handler::Tab(reload),
    ),
    Member::method(
        &[ObjectKind::Page],
        "go_back",
        &[WAIT_UNTIL, TIMEOUT],
        "Go back one page.",
        Handler::Tab(go_back),
    ),
    Member::method(
        &[ObjectKind::Page],
        "go_forward",
        &[WAIT_UNTIL, TIMEOUT],
        "Go forward one page.",
        Handler::Tab(go_forward),
    ),
    Member::method(
        DOCUMENTS,
        "evaluate",
        &[EXPRESSION, ARG],
        "Run JavaScript with the page's globals. A function is called with arg: JSON data, which \
         may hold elements.",
        Handler::Locator(evaluate),
    ),
    Member::method(
        &[ObjectKind::Page],
        "pdf",
        &[
            Param::optional("path", Kind::Text, "The file to write").keyword_only(),
            Param::text("format", "Letter", "Letter, Legal, A3, A4 or A5").keyword_only(),
            Param::flag("landscape", false, "Turn the paper").keyword_only(),
            Param::flag("print_background", false, "With backgrounds too").keyword_only(),
        ],
        "A PDF's bytes, also saved to path. It has Chrome's margins of 1 cm.",
        Handler::Tab(pdf),
    ),
    Member::method(
        &[ObjectKind::Page],
        "set_viewport_size",
        &[Param::required("viewport_size", Kind::Map, "width and height, in CSS pixels")],
        "Resize the page to {'width': w, 'height': h}.",
        Handler::Tab(set_viewport_size),
    ),
    Member::property(
        &[ObjectKind::Page],
        "viewport_size",
        "The view's width and height.",
        Handler::Locator(|request, this, _| root_property(request, this, Property::Viewport)),
    ),
    Member::method(
        &[ObjectKind::Page],
        "set_default_timeout",
        &[Param::required("timeout", Kind::Milliseconds, "In milliseconds; 0 is no limit")],
        "The timeout of later actions and waits in this session.",
        Handler::Tab(set_default_timeout),
    ),
    Member::method(
        &[ObjectKind::Page],
        "bring_to_front",
        &[],
        "Make its tab the current one.",
        Handler::Tab(|request, tab, _| Ok(request.page().switch_to(tab)?.into())),
    ),
    Member::method(
        &[ObjectKind::Page],
        "close",
        &[],
        "Close its tab.",
        Handler::Tab(|request, tab, _| Ok(request.page().close_by_id(tab)?.into())),
    ),
    Member::method(
        &[ObjectKind::Page],
        "is_closed",
        &[],
        "Whether its tab is closed.",
        Handler::Tab(|request, tab, _| Ok(request.session.tabs.url_of(tab).is_none().into())),
    ),
    Member::property(
        &[ObjectKind::Page],
        "context",
        "The same as ctx.",
        Handler::Describe(|_, _| Ok(PlaywrightObject::Context)),
    ),
    Member::property(
        &[ObjectKind::Page],
        "keyboard",
        "The Keyboard.",
        Handler::Describe(|page, _| Ok(PlaywrightObject::Keyboard(page.tab.clone()))),
    ),
    Member::property(
        &[ObjectKind::Page],
        "mouse",
        "The Mouse.",
        Handler::Describe(|page, _| Ok(PlaywrightObject::Mouse(page.tab.clone()))),
    ),
    Member::property(
        &[ObjectKind::Page],
        "frames",
        "The main frame, then the frames that can be seen.",
        Handler::Tab(frames),
    ),
    Member::property(
        &[ObjectKind::Page],
        "main_frame",
        "The page itself, as a Frame.",
        Handler::Describe(|page, _| Ok(PlaywrightObject::Frame(page.clone()))),
    ),
    Member::method(
        &[ObjectKind::Page],
        "frame",
        &[
            Param::optional("name", Kind::Text, "The frame's name"),
            Param::optional("url", Kind::Any, "A glob, a pattern or a function").keyword_only(),
        ],
        "The frame with this name or address, or None.",
        Handler::Tab(find_frame),
    ),
    Member::property(
        &[ObjectKind::Frame],
        "name",
        "The frame's name.",
        Handler::Frame(|request, frame, _| Ok(frame_info(request, frame)?.name.into())),
    ),
];

fn root_property(request: &mut Request, document: &Locator, property: Property) -> Outcome<Value> {
    Ok(on_tab(request, &document.tab, |page| page.property(&document.root(), property))?.into())
}

/// Playwright's `goto` waits for the load event, at which some pages set their title.
fn title(request: &mut Request, document: &Locator, _: &Arguments) -> Outcome<Value> {
    let was_settled = request.just_settled;
    super::waiting::poll(request, TITLE_PATIENCE, |request| {
        let state = on_tab(request, &document.tab, |page| page.load_state())?;
        Ok((state >= LoadState::Loaded).then_some(()))
    })?;
    request.just_settled = was_settled;
    root_property(request, document, Property::Title)
}

fn pdf(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let (width, height) = match args.get::<&str>("format")?.to_lowercase().as_str() {
        "letter" => (8.5, 11.0),
        "legal" => (8.5, 14.0),
        "a3" => (11.7, 16.54),
        "a4" => (8.27, 11.7),
        "a5" => (5.83, 8.27),
        _ => return Err(args.misfit("format", "Letter, Legal, A3, A4 or A5").into()),
    };
    let paper = Paper {
        width,
        height,
        landscape: args.get("landscape")?,
        background: args.get("print_background")?,
    };
    let name: Option<&str> = args.get("path")?;
    let path = name.map(|name| request.allowed_path(name, Access::Write)).transpose()?;
    let bytes = on_tab(request, tab, |page| page.pdf_on(paper))?;
    if let Some(path) = path {
        files::write(&path, &bytes)?;
        if args.is_printed() {
            return Ok(path.to_string_lossy().as_ref().into());
        }
    }
    Ok(Value::bytes(bytes))
}

fn goto(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let url = args.get("url")?;
    navigate(request, tab, args, Some(url), |page| page.goto(url))
}

fn reload(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    navigate(request, tab, args, None, |page| page.reload())
}

fn go_back(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    go_in_history(request, tab, args, -1)
}

fn go_forward(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    go_in_history(request, tab, args, 1)
}

fn go_in_history(
    request: &mut Request,
    tab: &TargetId,
    args: &Arguments,
    steps: i64,
) -> Outcome<Value> {
    if !on_tab(request, tab, |page| page.has_history(steps))? {
        request.notice(format!("{}() did nothing: the tab's history ends there.", args.name()));
        return Ok(Value::None);
    }
    navigate(request, tab, args, None, |page| page.go_in_history(steps))
}

fn navigate(
    request: &mut Request,
    tab: &TargetId,
    args: &Arguments,
    destination: Option<&str>,
    go: impl FnOnce(&mut Page) -> Result<NavigationResult>,
) -> Outcome<Value> {
    let until = params::load_state(args, "wait_until")?;
    let timeout = params::timeout(args)?;
    request.progress(args.name());
    request.page().switch_to(tab)?;
    request.prepare_to_browse(destination)?;
    let budget = match timeout {
        Some(timeout) => request.caller.budget.within(timeout),
        None => request.caller.budget.clone(),
    };
    let result = go(&mut request.session.tabs.page(&budget, &mut request.guard));
    request.just_settled = request.session.tabs.take_settled();
    if let (Err(error), Some(timeout)) = (&result, timeout)
        && error.kind == ErrorKind::Deadline
        && request.caller.budget.check().is_ok()
    {
        bail!(Timeout, "Timeout {}ms exceeded. The page is still loading.", timeout.as_millis());
    }
    let result = result?;
    if let Some(state) = until {
        wait_for_load(request, tab, state, wait_limit(request, args)?)?;
    }
    changes_or(request, args, PlaywrightObject::Navigation(result))
}

fn evaluate(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let value = evaluate_in(request, this, args)?;
    super::run_dialog_handlers(request)?;
    Ok(value.into())
}

/// Runs the argument `expression` in a document, with `arg`.
pub fn evaluate_in(
    request: &mut Request,
    document: &Locator,
    args: &Arguments,
) -> Outcome<serde_json::Value> {
    let source = args.get("expression")?;
    let argument: &Value = args.get("arg")?;
    let root = document.root();
    let (argument, subject) = match locator_in(argument) {
        Some(element) => (&Value::None, EvaluateOn::One(&element.target)),
        None if document.target.is_page() => (argument, EvaluateOn::Page),
        None => (argument, EvaluateOn::Beside(&root)),
    };
    let argument = Argument::read(argument)?;
    Ok(on_tab(request, &document.tab, |page| argument.evaluate(page, source, subject))?)
}

fn set_viewport_size(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let size = args.get("viewport_size")?;
    let (Some(width), Some(height)) =
        (values::number_at(size, "width"), values::number_at(size, "height"))
    else {
        return Err(args
            .misfit("viewport_size", "a dict with the numbers width and height")
            .into());
    };
    let action = Action::SetViewport { width: width as u32, height: height as u32 };
    on_tab(request, tab, |page| page.perform(&action))?;
    changes_or(request, args, Value::None)
}

fn set_default_timeout(request: &mut Request, _: &TargetId, args: &Arguments) -> Outcome<Value> {
    request.session.playwright.default_timeout = params::timeout(args)?;
    Ok(Value::None)
}

fn frames(request: &mut Request, tab: &TargetId, _: &Arguments) -> Outcome<Value> {
    let frames = frames_in(request, tab)?;
    Ok(Value::list(frames.into_iter().map(|(frame, _)| PlaywrightObject::Frame(frame))))
}

fn find_frame(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let name: Option<&str> = args.get("name")?;
    let url: Option<&Value> = args.get("url")?;
    if name.is_none() && url.is_none() {
        bail!(Usage, "frame() needs a name or url=.");
    }
    for (frame, info) in frames_in(request, tab)? {
        if name.is_some_and(|name| name != info.name) {
            continue;
        }
        if let Some(url) = url
            && !fits_url(request, url, &info.url)?
        {
            continue;
        }
        return Ok(PlaywrightObject::Frame(frame).into());
    }
    Ok(Value::None)
}

fn frame_info(request: &mut Request, frame: &Locator) -> Result<FrameInfo> {
    let frames = frames_in(request, &frame.tab)?;
    match frames.into_iter().find(|(listed, _)| listed.target == frame.target) {
        Some((_, info)) => Ok(info),
        None => bail!(
            StaleRef,
            "The frame {} is gone or hidden. Take it from page.frames again.",
            frame.target
        ),
    }
}

/// Each frame with the locator of its `iframe` element.
fn frames_in(request: &mut Request, tab: &TargetId) -> Result<Vec<(Locator, FrameInfo)>> {
    let mut frames = Vec::new();
    for info in on_tab(request, tab, |page| page.frames())? {
        let target = match &info.element {
            Some(element) => Target::page().descend(&Target::parse(element)?)?,
            None => Target::page(),
        };
        frames.push((Locator { tab: tab.clone(), target }, info));
    }
    Ok(frames)
}
