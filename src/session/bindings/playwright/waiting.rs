//! The members that wait. They look again and again, so that a script's dialog handlers can run in
//! between.

use super::members::{DOCUMENTS, Handler, Member, SEARCHABLE};
use super::objects::{Locator, ObjectKind};
use super::pages::evaluate_in;
use super::params::{self, ARG, EXPRESSION, SELECTOR, TIMEOUT, WAIT_UNTIL};
use super::reading::{elements, read_present};
use super::tab::{changes_or, on_tab, url_of_tab};
use crate::bail;
use crate::base::{Error, ErrorKind, Result, after};
use crate::cdp::TargetId;
use crate::page::{Filter, LoadState, Property};
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, host};
use crate::session::request::Request;
use crate::session::sharing;
use serde_json::Value as Json;
use std::time::{Duration, Instant};

const DEFAULT_WAIT: Duration = Duration::from_secs(30);
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(80);
/// Playwright waits for 500 ms, but here the action before has already waited for what it caused.
const NETWORK_QUIET: Duration = Duration::from_millis(100);

const STATE: Param =
    Param::text("state", "visible", "visible, attached, hidden or detached").keyword_only();

pub const MEMBERS: &[Member] = &[
    Member::method(
        &[ObjectKind::Locator],
        "wait_for",
        &[STATE, TIMEOUT],
        "Wait for it to be visible, attached, hidden or detached.",
        Handler::Locator(wait_for),
    ),
    Member::method(
        SEARCHABLE,
        "wait_for_selector",
        &[SELECTOR, STATE, TIMEOUT],
        "Wait for a match to be visible, attached, hidden or detached. Returns the element, if \
         there is one.",
        Handler::Locator(wait_for_selector),
    ),
    Member::method(
        &[ObjectKind::Page],
        "wait_for_url",
        &[
            Param::required("url", Kind::Any, "A glob, a pattern or a function"),
            WAIT_UNTIL,
            TIMEOUT,
        ],
        "Wait for the address to fit a glob, a pattern or a function.",
        Handler::Tab(wait_for_url),
    ),
    Member::method(
        DOCUMENTS,
        "wait_for_load_state",
        &[Param::text("state", "load", "domcontentloaded, load or networkidle"), TIMEOUT],
        "Wait for the page's domcontentloaded, load or networkidle (100 ms with no request).",
        Handler::Locator(wait_for_load_state),
    ),
    Member::method(
        DOCUMENTS,
        "wait_for_function",
        &[
            EXPRESSION,
            ARG.keyword_only(),
            Param::optional("polling", Kind::Any, "Ignored: it looks often").keyword_only(),
            TIMEOUT,
        ],
        "Wait for JavaScript to give a true value, and return that.",
        Handler::Locator(wait_for_function),
    ),
    Member::method(
        DOCUMENTS,
        "wait_for_timeout",
        &[Param::required("timeout", Kind::Milliseconds, "How long to sleep")],
        "Sleep, as time.sleep does, but in milliseconds.",
        Handler::Locator(wait_for_timeout),
    ),
];

/// Calls `look` until it finds something. `None` if it has not when the time is up.
pub fn poll<T>(
    request: &mut Request,
    limit: Duration,
    mut look: impl FnMut(&mut Request) -> Outcome<Option<T>>,
) -> Outcome<Option<T>> {
    let deadline = after(limit);
    let mut pause = SHORTEST_PAUSE;
    request.mark_waited();
    loop {
        let seen = look(request);
        let had_dialog = request.session.tabs.open_dialog().is_some();
        let answered_dialog = super::run_dialog_handlers(request)? && had_dialog;
        match seen {
            Ok(Some(found)) => return Ok(Some(found)),
            Ok(None) => {}
            Err(raise) => {
                // A page that is between documents may yet arrive.
                let kind = Error::from(raise.clone()).kind;
                if !answered_dialog && !matches!(kind, ErrorKind::Timeout | ErrorKind::Uncertain) {
                    return Err(raise);
                }
            }
        }
        let left = deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Ok(None);
        }
        sharing::sleep(request, pause.min(left))?;
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

/// As `poll`, ending in a `TimeoutError` that names `what` was missing and shows what is there.
pub fn wait_until<T>(
    request: &mut Request,
    limit: Duration,
    what: &str,
    look: impl FnMut(&mut Request) -> Outcome<Option<T>>,
) -> Outcome<T> {
    if let Some(found) = poll(request, limit, look)? {
        return Ok(found);
    }
    let changes = request.page().changes()?;
    let ms = limit.as_millis();
    bail!(Timeout, "Timeout {ms}ms exceeded, waiting for {what}. Since you last looked:\n{changes}")
}

/// As `wait_until`, for a condition that a person in the live view may bring about.
fn wait_for_condition<T>(
    request: &mut Request,
    args: &Arguments,
    limit: Duration,
    what: &str,
    mut look: impl FnMut(&mut Request) -> Outcome<Option<T>>,
) -> Outcome<T> {
    sharing::wait_for_condition(request, args.is_printed(), |request| {
        wait_until(request, limit, what, &mut look)
    })
}

pub fn wait_limit(request: &Request, args: &Arguments) -> Result<Duration> {
    let default = request.session.playwright.default_timeout.unwrap_or(DEFAULT_WAIT);
    Ok(params::timeout(args)?.unwrap_or(default))
}

fn wait_for(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    wait_for_state(request, this, args)?;
    changes_or(request, args, Value::None)
}

fn wait_for_selector(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let element = wait_for_state(request, &this.within(args, "selector")?, args)?;
    changes_or(request, args, element)
}

/// Gives the element, or `None` for the states in which there is none.
fn wait_for_state(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let state: &str = args.get("state")?;
    if !["visible", "attached", "hidden", "detached"].contains(&state) {
        return Err(args.misfit("state", "'visible', 'attached', 'hidden' or 'detached'").into());
    }
    let visible = this.then(Filter::Visible { wanted: true }, "visible=true");
    let what = format!("{} to be {state}", this.target);
    wait_for_condition(request, args, wait_limit(request, args)?, &what, |request| {
        let seen = read_present(request, this, Property::Visible)?;
        Ok(match state {
            "hidden" => (!seen.contains(&Json::Bool(true))).then_some(Value::None),
            "detached" => seen.is_empty().then_some(Value::None),
            _ if seen.is_empty() => None,
            "attached" => elements(request, &this.nth(0))?.pop().map(Value::from),
            _ => elements(request, &visible.nth(0))?.pop().map(Value::from),
        })
    })
}

fn wait_for_load_state(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let state = params::load_state(args, "state")?.unwrap_or(LoadState::Loaded);
    wait_for_load(request, &this.tab, state, wait_limit(request, args)?)?;
    changes_or(request, args, Value::None)
}

pub fn wait_for_load(
    request: &mut Request,
    tab: &TargetId,
    wanted: LoadState,
    limit: Duration,
) -> Outcome<()> {
    let (what, quiet) = match wanted {
        LoadState::Idle => ("the page's requests to end", NETWORK_QUIET),
        _ => ("the page to load", Duration::ZERO),
    };
    let was_settled = request.just_settled;
    let mut reached_at = None;
    wait_until(request, limit, what, |request| {
        if on_tab(request, tab, |page| page.load_state())? < wanted {
            reached_at = None;
            return Ok(None);
        }
        let has_lasted = reached_at.get_or_insert_with(Instant::now).elapsed() >= quiet;
        Ok(has_lasted.then_some(()))
    })?;
    request.just_settled = was_settled;
    Ok(())
}

fn wait_for_url(request: &mut Request, tab: &TargetId, args: &Arguments) -> Outcome<Value> {
    let wanted: &Value = args.get("url")?;
    let state = params::load_state(args, "wait_until")?.unwrap_or(LoadState::Parsed);
    let limit = wait_limit(request, args)?;
    let what = format!("the whole address to fit {wanted} (`**` is any part)");
    wait_for_condition(request, args, limit, &what, |request| {
        let url = url_of_tab(request, tab)?;
        Ok(fits_url(request, wanted, &url)?.then_some(()))
    })?;
    wait_for_load(request, tab, state, limit)?;
    changes_or(request, args, Value::None)
}

fn wait_for_function(request: &mut Request, this: &Locator, args: &Arguments) -> Outcome<Value> {
    let source = args.get("expression")?;
    let limit = wait_limit(request, args)?;
    let argument = args.get::<&Value>("arg")?.to_json().unwrap_or_default();
    request.page().allow_javascript(source, &argument)?;
    request.guard.set_polled_source(Some(source));
    let value = wait_for_condition(
        request,
        args,
        limit,
        "the JavaScript to give a true value",
        |request| {
            let value = evaluate_in(request, this, args)?;
            Ok(is_true_in_javascript(&value).then_some(value))
        },
    );
    request.guard.set_polled_source(None);
    changes_or(request, args, value?)
}

fn is_true_in_javascript(value: &Json) -> bool {
    !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
}

fn wait_for_timeout(request: &mut Request, _: &Locator, args: &Arguments) -> Outcome<Value> {
    host::sleep_if_needed(request, args.get("timeout")?, args.in_loop())?;
    changes_or(request, args, Value::None)
}

/// `wanted` is a glob of the whole address, a pattern to search it with, or a function of it.
pub fn fits_url(request: &mut Request, wanted: &Value, url: &str) -> Outcome<bool> {
    match (wanted.as_str(), wanted.as_pattern()) {
        (Some(glob), _) => Ok(fits_glob(glob, url)),
        (_, Some(pattern)) => pattern.is_match(url),
        _ if wanted.is_callable() => {
            Ok(host::call_function(request, wanted, url.into())?.is_truthy())
        }
        _ => bail!(
            Usage,
            "An address is matched by a glob, a compiled pattern or a function, not a {}.",
            wanted.type_name()
        ),
    }
}

fn fits_glob(glob: &str, url: &str) -> bool {
    let pattern = crate::page::UrlPattern::new(crate::page::PatternSource::Glob(glob.into()));
    glob == url || pattern.is_ok_and(|pattern| pattern.matches(url))
}

#[cfg(test)]
mod tests {
    use super::fits_glob;

    #[test]
    fn globs_match_the_whole_address() {
        let url = "https://a.test/shop/cart.html?x=1";
        for glob in [
            url,
            "**/cart.html?x=1",
            "**/shop/**",
            "**/*.{php,html}*",
            "https://*/shop/*",
            "/shop/*",
        ] {
            assert!(fits_glob(glob, url), "{glob}");
        }
        for glob in [
            "cart",
            "**/cart.html",
            "https://*",
            "**/cart.htm??x=1",
            "/cart*",
            "**/{",
            "**/cart,**",
        ] {
            assert!(!fits_glob(glob, url), "{glob}");
        }
        assert!(fits_glob("https://a.test", "https://a.test/"));
    }
}
