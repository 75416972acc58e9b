//! `with page.expect_download()` and its kin, and the objects that they give.

use super::members::{Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::params::{self, FILES, NO_WAIT_AFTER, PREDICATE, TIMEOUT, WAIT_UNTIL};
use super::tab::{act, page_tab};
use super::waiting::{fits_url, wait_for_load, wait_limit, wait_until};
use crate::bail;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::page::{
    Action, Download, FileChooser, LoadState, NavigationResult, PageEvent, Response,
};
use crate::script::{Access, Class, Object, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::helpers::response_body;
use crate::session::bindings::{Kind, Param, host};
use crate::session::request::Request;
use crate::session::{files, restore};
use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

pub const MEMBERS: &[Member] = &[
    Member::method(
        &[ObjectKind::Page],
        "expect_download",
        &[PREDICATE, TIMEOUT],
        "For `with`: wait for the download that the block starts.",
        Handler::Tab(expect_download),
    ),
    Member::method(
        &[ObjectKind::Page],
        "expect_popup",
        &[PREDICATE, TIMEOUT],
        "For `with`: wait for the tab that the block opens.",
        Handler::Tab(expect_popup),
    ),
    Member::method(
        &[ObjectKind::Page],
        "expect_file_chooser",
        &[PREDICATE, TIMEOUT],
        "For `with`: wait for the file chooser that the block opens.",
        Handler::Tab(expect_file_chooser),
    ),
    Member::method(
        &[ObjectKind::Page],
        "expect_response",
        &[
            Param::required("url_or_predicate", Kind::Any, "A glob, a pattern or a function"),
            TIMEOUT,
        ],
        "For `with`: wait for a response that fits a glob, a pattern or a function.",
        Handler::Tab(expect_response),
    ),
    Member::method(
        &[ObjectKind::Page],
        "expect_navigation",
        &[
            Param::optional("url", Kind::Any, "A glob, a pattern or a function").keyword_only(),
            WAIT_UNTIL,
            TIMEOUT,
        ],
        "For `with`: wait for the navigation that the block starts.",
        Handler::Tab(expect_navigation),
    ),
    Member::method(
        &[ObjectKind::BrowserContext],
        "expect_page",
        &[PREDICATE, TIMEOUT],
        "For `with`: wait for the tab that the block opens.",
        Handler::Context(|request, args| expect(request, None, args, EventKind::Tab, "predicate")),
    ),
    Member::property(
        &[ObjectKind::EventInfo],
        "value",
        "What was expected.",
        Handler::Expected(|request, expected, _| wait_for_event(request, expected)),
    ),
    Member::property(
        &[ObjectKind::Download],
        "url",
        "Its address.",
        Handler::Download(|_, download, _| Ok(download.url.as_str().into())),
    ),
    Member::property(
        &[ObjectKind::Download],
        "suggested_filename",
        "The page's name for the file, made safe.",
        Handler::Download(suggested_filename),
    ),
    Member::method(
        &[ObjectKind::Download],
        "path",
        &[],
        "Wait for it to end, and give the path where it landed.",
        Handler::Download(download_path),
    ),
    Member::method(
        &[ObjectKind::Download],
        "save_as",
        &[Param::required("path", Kind::Text, "The file to write")],
        "Wait for it to end, and copy it to path.",
        Handler::Download(save_as),
    ),
    Member::method(
        &[ObjectKind::Download],
        "failure",
        &[],
        "Wait for it to end, and give why it failed, or None.",
        Handler::Download(|request, download, _| Ok(wait_for_end(request, download)?.err().into())),
    ),
    Member::method(
        &[ObjectKind::FileChooser],
        "set_files",
        &[FILES, NO_WAIT_AFTER, TIMEOUT],
        "Give it a path or a list of paths.",
        Handler::FileChooser(set_files),
    ),
    Member::method(
        &[ObjectKind::FileChooser],
        "is_multiple",
        &[],
        "Whether it takes several files.",
        Handler::FileChooser(|_, chooser, _| Ok(chooser.multiple.into())),
    ),
    Member::property(
        &[ObjectKind::Response, ObjectKind::Request],
        "url",
        "Its address.",
        Handler::Status(|response| response.url.as_str().into()),
    ),
    Member::property(
        &[ObjectKind::Response],
        "status",
        "The HTTP status.",
        Handler::Status(|response| u32::from(status(response)).into()),
    ),
    Member::property(
        &[ObjectKind::Response],
        "ok",
        "Whether the status is from 200 to 299.",
        Handler::Status(|response| (200..300).contains(&status(response)).into()),
    ),
    Member::property(
        &[ObjectKind::Response],
        "headers",
        "The headers by lower-case name, without cookies.",
        Handler::Response(headers),
    ),
    Member::property(
        &[ObjectKind::Response],
        "request",
        "The Request.",
        Handler::Response(|_, response, _| Ok(PlaywrightObject::Request(response.clone()).into())),
    ),
    Member::method(
        &[ObjectKind::Response],
        "text",
        &[],
        "The body, up to 1 MB, if it came from the page's own site.",
        Handler::Response(|request, response, _| Ok(response_body(request, response)?.into())),
    ),
    Member::method(
        &[ObjectKind::Response],
        "json",
        &[],
        "The same, read as JSON.",
        Handler::Response(json),
    ),
    Member::property(
        &[ObjectKind::Request],
        "method",
        "GET, POST and so on.",
        Handler::Response(|_, response, _| Ok(response.method.as_str().into())),
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum EventKind {
    Download,
    Tab,
    FileChooser,
    Response,
    Navigation(LoadState),
}

/// What a `with` block waits for.
pub struct ExpectedEvent {
    kind: EventKind,
    tab: Option<TargetId>,
    /// A function of the event, or something that its address must fit.
    test: Value,
    limit: Duration,
    /// While the block runs: how many of the page's events have been read.
    position: Cell<Option<usize>>,
    known_tabs: RefCell<Vec<TargetId>>,
    value: RefCell<Option<Value>>,
}

fn expect_download(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    expect(request, Some(tab), args, EventKind::Download, "predicate")
}

fn expect_popup(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    expect(request, Some(tab), args, EventKind::Tab, "predicate")
}

fn expect_file_chooser(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    expect(request, Some(tab), args, EventKind::FileChooser, "predicate")
}

fn expect_response(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    expect(request, Some(tab), args, EventKind::Response, "url_or_predicate")
}

fn expect_navigation(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let state = params::load_state(args, "wait_until")?.unwrap_or(LoadState::Parsed);
    expect(request, Some(tab), args, EventKind::Navigation(state), "url")
}

fn expect(
    request: &Request,
    tab: Option<&TargetId>,
    args: &Arguments,
    kind: EventKind,
    test_param: &str,
) -> Outcome<Value> {
    let expected = ExpectedEvent {
        kind,
        tab: tab.cloned(),
        test: args.get::<&Value>(test_param)?.clone(),
        limit: wait_limit(request, args)?,
        position: Cell::default(),
        known_tabs: RefCell::default(),
        value: RefCell::default(),
    };
    Ok(PlaywrightObject::Expected(Rc::new(expected)).into())
}

pub fn enter_block(request: &mut Request, object: &Object) -> Outcome<Value> {
    let expected = match object.payload() {
        Some(
            it @ (PlaywrightObject::Playwright
            | PlaywrightObject::Browser
            | PlaywrightObject::Context),
        ) => return Ok(it.clone().into()),
        Some(PlaywrightObject::Expected(expected)) if expected.position.get().is_none() => expected,
        _ => bail!(
            Usage,
            "`with` takes a new page.expect_download() or one of its kin, not this {}.",
            object.type_name
        ),
    };
    page_tab(request)?;
    restore::reopen_page(request)?;
    let tabs = &mut request.session.tabs;
    expected.value.take();
    expected.position.set(Some(tabs.listen()));
    expected.known_tabs.replace(tabs.ids());
    if expected.kind == EventKind::FileChooser {
        tabs.expect_chooser(true);
    }
    Ok(PlaywrightObject::Expected(expected.clone()).into())
}

pub fn exit_block(request: &mut Request, object: &Object, failed: bool) -> Outcome<()> {
    let Some(PlaywrightObject::Expected(expected)) = object.payload() else {
        return Ok(super::launch::end_program(request)?);
    };
    let waited = if failed { Ok(Value::None) } else { wait_for_event(request, expected) };
    expected.position.take();
    request.session.tabs.stop_listening();
    if expected.kind == EventKind::FileChooser {
        request.session.tabs.expect_chooser(false);
    }
    waited?;
    Ok(())
}

fn wait_for_event(request: &mut Request, expected: &ExpectedEvent) -> Outcome<Value> {
    if let Some(value) = expected.value.borrow().clone() {
        return Ok(value);
    }
    if expected.position.get().is_none() {
        bail!(
            Usage,
            "Nothing was seen. Do the action inside the block: `with page.expect_download() as \
             info:`."
        );
    }
    let what = match expected.kind {
        EventKind::Download => "a download".into(),
        EventKind::Tab => "a new tab".into(),
        EventKind::FileChooser => "a file chooser".into(),
        EventKind::Response => format!("a response that fits {}", expected.test),
        EventKind::Navigation(_) => "a navigation".into(),
    };
    let value = wait_until(request, expected.limit, &what, |request| {
        while let Some(candidate) = next_candidate(request, expected) {
            if passes(request, &expected.test, &candidate)? {
                return Ok(Some(Value::from(candidate)));
            }
        }
        Ok(None)
    })?;
    if let (EventKind::Navigation(state), Some(tab)) = (expected.kind, &expected.tab) {
        wait_for_load(request, tab, state, expected.limit)?;
    }
    expected.value.replace(Some(value.clone()));
    Ok(value)
}

fn next_candidate(request: &Request, expected: &ExpectedEvent) -> Option<PlaywrightObject> {
    let tabs = &request.session.tabs;
    if expected.kind == EventKind::Tab {
        let mut known = expected.known_tabs.borrow_mut();
        let new =
            tabs.ids().into_iter().find(|tab| !known.contains(tab) && tabs.has_arrived(tab))?;
        known.push(new.clone());
        return Some(PlaywrightObject::Page(new));
    }
    let is_ours = |tab: &TargetId| expected.tab.as_ref() == Some(tab);
    loop {
        let position = expected.position.get()?;
        let event = tabs.event_at(position)?;
        expected.position.set(Some(position + 1));
        return Some(match (expected.kind, event) {
            (EventKind::Download, PageEvent::Download(download))
                if tabs.download_status(&download).is_some() =>
            {
                PlaywrightObject::Download(download)
            }
            (EventKind::FileChooser, PageEvent::Chooser(chooser)) if is_ours(&chooser.tab) => {
                PlaywrightObject::FileChooser(chooser)
            }
            (EventKind::Response, PageEvent::Response(response)) if is_ours(&response.tab) => {
                PlaywrightObject::Response(response)
            }
            (EventKind::Navigation(_), PageEvent::Navigation(tab)) if is_ours(&tab) => {
                PlaywrightObject::Navigation(tabs.navigation_result(&tab)?)
            }
            _ => continue,
        });
    }
}

fn passes(request: &mut Request, test: &Value, candidate: &PlaywrightObject) -> Outcome<bool> {
    match candidate {
        _ if test.is_none() => Ok(true),
        PlaywrightObject::Navigation(result) => fits_url(request, test, &result.url),
        PlaywrightObject::Response(response) if !test.is_callable() => {
            fits_url(request, test, &response.url)
        }
        _ => Ok(host::call_function(request, test, candidate.clone().into())?.is_truthy()),
    }
}

fn suggested_filename(request: &mut Request, download: &Download, _: &Arguments) -> Outcome<Value> {
    Ok(request.session.tabs.download_status(download).map(|(name, _)| name).into())
}

fn download_path(request: &mut Request, download: &Download, _: &Arguments) -> Outcome<Value> {
    Ok(downloaded_file(request, download)?.to_string_lossy().as_ref().into())
}

fn save_as(request: &mut Request, download: &Download, args: &Arguments) -> Outcome<Value> {
    let saved = downloaded_file(request, download)?;
    let wanted = request.allowed_path(args.get("path")?, Access::Write)?;
    files::copy(&saved, &wanted)?;
    Ok(if args.is_printed() { wanted.to_string_lossy().as_ref().into() } else { Value::None })
}

fn downloaded_file(request: &mut Request, download: &Download) -> Outcome<PathBuf> {
    match wait_for_end(request, download)? {
        Ok(path) => Ok(path),
        Err(why) => bail!(Failed, "The download failed: {why}."),
    }
}

/// Waits for as long as the request allows. Gives the file, or why the download failed.
fn wait_for_end(request: &mut Request, download: &Download) -> Outcome<Result<PathBuf, String>> {
    wait_until(request, Duration::MAX, "the download to end", |request| {
        Ok(match request.session.tabs.download_status(download) {
            Some((_, end)) => end,
            None => Some(Err("it is no longer known".into())),
        })
    })
}

fn set_files(request: &mut Request, chooser: &FileChooser, args: &Arguments) -> Outcome<Value> {
    let paths = params::files(request, args)?;
    act(request, &chooser.tab, args, &Action::ChooseFiles { chooser: chooser.clone(), paths })
}

/// Only a page that came from no server has no status.
fn status(response: &NavigationResult) -> u16 {
    response.status.unwrap_or(200)
}

fn headers(_: &mut Request, response: &Response, _: &Arguments) -> Outcome<Value> {
    Ok(Value::dict(response.headers.iter().map(|(name, value)| (name, value.as_str().into()))))
}

fn json(request: &mut Request, response: &Response, _: &Arguments) -> Outcome<Value> {
    match serde_json::from_str::<serde_json::Value>(&response_body(request, response)?) {
        Ok(json) => Ok(json.into()),
        Err(cause) => Err(Class::JSONDecodeError
            .raise(format!("The body is not JSON: {cause}. text() gives it."))),
    }
}
