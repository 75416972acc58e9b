//! Going to an address, back, forward and again.

use super::fault::{Fault, optional};
use super::network::{auth, certificates, url_policy};
use super::notices::brief_url;
use super::runtime::calls;
use super::settle::activity::{self, Cause};
use super::settle::{self, tracking};
use super::targets::frame::BLANK;
use super::targets::switch;
use super::targets::tab::TabFailure;
use super::{Page, Tabs, input};
use crate::base::text::clip;
use crate::base::{Origin, Result, after};
use crate::cdp::page::{
    GetFrameTree, GetNavigationHistory, Navigate, NavigateToHistoryEntry, Reload, StopLoading,
};
use crate::cdp::{SessionId, TargetId};
use crate::{bail, refuse};
use std::time::{Duration, Instant};

/// How long a server may take to begin its answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

/// A page that opens more dialogs than this, one after another, will not let its tab go.
const MOST_DISMISSALS: usize = 5;

/// Where a navigation ended.
#[derive(Debug, Clone, PartialEq)]
pub struct NavigationResult {
    pub url: String,
    pub status: Option<u16>,
}

/// An address as an agent gives it, made whole: with no scheme it is https, or http on this
/// machine.
pub fn complete_url(address: &str) -> Result<String> {
    let address = address.trim();
    let scheme = address.split_once(':').map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest));
    let is_scheme = |scheme: &str, rest: &str| {
        !scheme.contains(['/', '[', '?', '#']) && !rest.starts_with(|c: char| c.is_ascii_digit())
    };
    match scheme.filter(|(scheme, rest)| is_scheme(scheme, rest)) {
        Some((scheme, _)) if matches!(scheme.as_str(), "about" | "blob" | "data" | "file") => {
            Ok(address.into())
        }
        Some(_) if Origin::of(address).is_some() => Ok(address.into()),
        None if let Some(origin) = Origin::of(&format!("https://{address}")) => {
            let host = origin.host();
            let local = host == "localhost"
                || host.ends_with(".localhost")
                || host == "[::1]"
                || host.parse().is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback());
            Ok(format!("{}://{address}", if local { "http" } else { "https" }))
        }
        _ => bail!(
            Usage,
            "{:?} is not an address that can be opened. Give one such as https://example.com/page.",
            clip(address, 200)
        ),
    }
}

pub fn advice_on(failure: &str, url: &str) -> String {
    let advice = match failure.trim_start_matches("net::ERR_") {
        "NAME_NOT_RESOLVED" => "Check the host's name and the network.",
        "CONNECTION_REFUSED" => "Nothing is listening there.",
        "UNSAFE_PORT" => "Chrome does not connect to that port.",
        code if code.starts_with("CERT_") => return certificates::advice_on_certificate(url),
        code if code.starts_with("SSL_") => "The server does not speak HTTPS there; try http://.",
        _ => "Check the address, or try again.",
    };
    advice.into()
}

/// As [`complete_url`], and a path is on the current site.
pub fn whole_url(tabs: &Tabs, address: &str) -> Result<String> {
    let is_path = address.starts_with('/') && !address.starts_with("//");
    match tabs.url().and_then(Origin::of).or_else(|| tabs.one_time.skipped_origin()) {
        Some(origin) if is_path => Ok(format!("{origin}{address}")),
        _ => complete_url(address),
    }
}

/// A network error is an error; an HTTP error status is a notice, and is in the result.
pub fn goto(page: &mut Page, address: &str) -> Result<NavigationResult> {
    let url = whole_url(page.tabs, address)?;
    url_policy::allow_address(page, &url)?;
    let url = auth::prepare_for(page.tabs, url);
    page.tabs.one_time.forget(&url);
    navigate(page, &url, |page, session| {
        let ticket = page.tabs.link.send(Some(session), &Navigate { url: &url });
        let reply =
            calls::reply_of_browser(page, ticket.id(), Some(session), after(ANSWER_TIMEOUT))?;
        match reply.map(|reply| ticket.read(&reply)) {
            Some(Err(rejected)) => {
                bail!(
                    Usage,
                    "{url:?} cannot be opened: {}.",
                    rejected.message.trim_end_matches('.')
                )
            }
            Some(Ok(navigated)) if navigated.is_download => {
                calls::wait_until(page, after(Duration::from_secs(2)), |tabs| {
                    tabs.downloads.iter().any(|download| download.caused)
                })?;
                page.notice(format!(
                    "{} is a download, so the page stays as it was.",
                    brief_url(&url)
                ));
                Ok(false)
            }
            Some(Ok(navigated)) => {
                Ok(navigated.error_text.is_none_or(|failure| failure != "net::ERR_ABORTED"))
            }
            None => Ok(true),
        }
    })
}

pub fn reload(page: &mut Page) -> Result<NavigationResult> {
    switch::current_tab(page)?;
    let url = page.tabs.url().unwrap_or(BLANK).to_owned();
    if page.tabs.targets.was_posted() {
        refuse!(
            "this page is the answer to a form, and reloading would send the form again. \
             goto({url:?}) loads it afresh."
        );
    }
    url_policy::allow_address(page, &url)?;
    navigate(page, &url, |page, session| {
        page.tabs.link.notify(Some(session), &Reload {});
        Ok(true)
    })
}

/// Goes back, if `steps` is negative, or forward.
pub fn go_in_history(page: &mut Page, steps: i64) -> Result<NavigationResult> {
    let Some(entry) = history_entry(page, steps)? else {
        refuse!("this tab has no page to go {} to.", if steps < 0 { "back" } else { "forward" });
    };
    url_policy::allow_address(page, &entry.url)?;
    navigate(page, &entry.url, |page, session| {
        // The step may lie within a frame's document.
        tracking::begin_in_every_frame(page, None)?;
        calls::call_browser(page, Some(session), &NavigateToHistoryEntry { entry_id: entry.id })?;
        Ok(true)
    })
}

/// The page that lies `steps` away in the tab's history.
pub fn history_entry(
    page: &mut Page,
    steps: i64,
) -> Result<Option<crate::cdp::page::HistoryEntry>> {
    switch::current_tab(page)?;
    let session = input::input_session(page)?;
    let history = calls::call_browser(page, Some(&session), &GetNavigationHistory {})?;
    let Ok(at) = usize::try_from(history.current_index + steps) else { return Ok(None) };
    Ok(history.entries.into_iter().nth(at).filter(|entry| entry.url != BLANK))
}

/// `start` says whether the tab is going anywhere.
fn navigate(
    page: &mut Page,
    url: &str,
    start: impl FnOnce(&mut Page, &SessionId) -> Result<bool>,
) -> Result<NavigationResult> {
    let tab = prepare_to_leave(page)?;
    let session = input::input_session(page)?;
    let moves = |tabs: &Tabs| {
        tabs.targets
            .frames()
            .filter(|frame| frame.tab == tab)
            .map(|frame| (frame.serial, frame.moves))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let before = moves(page.tabs);
    activity::begin(page.tabs, Cause::Leaving);
    if page.guard.has_open_intent() {
        page.tabs.one_time.start_collecting();
    } else {
        page.tabs.one_time.stop_collecting();
    }
    page.tabs.url_policy.take_blocked_navigation();
    page.tabs.activity.touch();
    page.tabs.activity.set_last_target(None);
    page.tabs.activity.set_filled_field(None);
    let landed = start(page, &session).and_then(|going| {
        let began = Instant::now();
        let arrived = |tabs: &Tabs| {
            let stopped = tabs.targets.awaited_url(&session).is_none()
                && began.elapsed() > Duration::from_secs(1);
            !going
                || stopped
                || tabs.is_frozen()
                || (moves(tabs) != before && tabs.targets.awaited_url(&session).is_none())
        };
        if !calls::wait_until(page, after(ANSWER_TIMEOUT), arrived)? {
            page.tabs.link.notify(Some(&session), &StopLoading {});
            bail!(
                Timeout,
                "{} did not answer within {} s, and was given up.",
                brief_url(url),
                ANSWER_TIMEOUT.as_secs()
            );
        }
        if going && moves(page.tabs) == before && page.tabs.dialogs.is_open() {
            bail!(
                Uncertain,
                "A dialog opened before the tab had left its page for {}. Answer it with \
                 dialog(), then look at where the tab is.",
                brief_url(url)
            );
        }
        settle::settle(page, None)
    });
    page.tabs.activity.end();
    if let Some(refusal) = page.tabs.url_policy.take_blocked_navigation() {
        return Err(refusal);
    }
    landed?;
    let frame = page.tabs.targets.main_frame(&tab).ok_or_else(Fault::closed)?;
    if let Some(what) = page.tabs.targets.failure_of(&tab) {
        bail!(Failed, "The tab {what} while it loaded {}.", brief_url(url));
    }
    match (&frame.load.failure, frame.load.status) {
        (Some(failure), _) if failure == "net::ERR_INVALID_AUTH_CREDENTIALS" => {
            Ok(NavigationResult { url: frame.url.clone(), status: Some(401) })
        }
        (Some(failure), None | Some(..400)) if frame.is_new => {
            bail!(
                Failed,
                "Could not load {}: {failure}. {}",
                brief_url(&frame.url),
                advice_on(failure, &frame.url)
            )
        }
        (_, status) => Ok(NavigationResult { url: frame.url.clone(), status }),
    }
}

/// Clears what would keep the current tab from leaving its page.
fn prepare_to_leave(page: &mut Page) -> Result<TargetId> {
    switch::replace_broken_tab(page, false)?;
    let tab = switch::current_tab(page)?;
    let session = input::input_session(page)?;
    for dismissals in 1.. {
        stop_page(page, &tab, &session)?;
        if page.tabs.dialogs.open().is_none_or(|open| open.session != session) {
            break;
        }
        if dismissals == MOST_DISMISSALS {
            // Unanswered, the dialog holds the page still until its tab is closed.
            page.tabs.dialogs.forget_in(&session);
            page.tabs.targets.mark_failed(&tab, TabFailure::EndlessDialogs);
            break;
        }
    }
    switch::replace_broken_tab(page, false)?;
    switch::current_tab(page)
}

/// Dismisses the tab's dialog, and ends its navigation or its running script.
fn stop_page(page: &mut Page, tab: &TargetId, session: &SessionId) -> Result<()> {
    page.tabs.dialogs.dismiss_in(session, &page.tabs.link, &mut page.tabs.notices);
    if page.tabs.targets.awaited_url(session).is_some() {
        // Chrome turns this down if the page is committing just now; either way the navigation
        // is about to end.
        page.tabs.link.notify(Some(session), &StopLoading {});
        calls::wait_until(page, after(Duration::from_secs(1)), |tabs| {
            tabs.targets.awaited_url(session).is_none()
        })?;
    } else if let Some(top) = page.tabs.targets.main_frame(tab).filter(|top| top.url != BLANK) {
        // A page that spins would never let go. A history step within it must be followed like
        // a click.
        if let Some(document) = top.document {
            optional(page.js::<()>(document, "beginAction", [()]))?;
        } else {
            optional(page.call(session, &GetFrameTree {}))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_completed() {
        for (given, whole) in [
            ("example.com/a?b=c:d", "https://example.com/a?b=c:d"),
            ("example.com?next=https://x.test", "https://example.com?next=https://x.test"),
            ("example.com#a:b", "https://example.com#a:b"),
            ("उदाहरण.भारत", "https://उदाहरण.भारत"),
            ("ตัวอย่าง.ไทย/ก", "https://ตัวอย่าง.ไทย/ก"),
            ("example.com:8443", "https://example.com:8443"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("127.0.0.1:8000", "http://127.0.0.1:8000"),
            ("[::1]:80/", "http://[::1]:80/"),
            (" HTTP://a.test ", "HTTP://a.test"),
            ("about:blank", "about:blank"),
        ] {
            assert_eq!(complete_url(given).as_deref(), Ok(whole));
        }
        for bad in
            ["", "two words", "http://", "javascript:alert(1)", "chrome://settings", "ftp://a.test"]
        {
            assert_eq!(complete_url(bad).unwrap_err().kind, crate::base::ErrorKind::Usage, "{bad}");
        }
    }
}
