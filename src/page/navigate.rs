//! Going to an address, back, forward and again.

use super::events::brief_url;
use super::fault::{Attempt, Fault, optional};
use super::frame::{BLANK, main_frame_of};
use super::{Page, Tabs};
use crate::base::text::clip;
use crate::base::{Origin, Result, after};
use crate::cdp::page::{
    GetFrameTree, GetNavigationHistory, Navigate, NavigateToHistoryEntry, Reload, StopLoading,
};
use crate::cdp::{SessionId, TargetId};
use crate::snapshot::DocumentId;
use crate::{bail, refuse};
use serde::Deserialize;
use std::time::Duration;

/// How long a server may take to begin its answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a navigation ended.
#[derive(Debug, Clone, PartialEq)]
pub struct Landing {
    pub url: String,
    pub status: Option<u16>,
}

#[derive(Deserialize)]
pub(super) struct State {
    pub url: String,
    pub title: String,
    pub generation: u64,
    pub empty: bool,
}

/// An address as an agent gives it, made whole: with no scheme it is https, or http on this
/// machine.
pub fn complete_url(address: &str) -> Result<String> {
    let address = address.trim();
    let scheme = address.split_once(':').map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest));
    let is_scheme = |scheme: &str, rest: &str| {
        !scheme.contains(['/', '[']) && !rest.starts_with(|c: char| c.is_ascii_digit())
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

fn advice_on(failure: &str) -> &'static str {
    match failure.trim_start_matches("net::ERR_") {
        "NAME_NOT_RESOLVED" => "Check the host's name and the network.",
        "CONNECTION_REFUSED" => "Nothing is listening there.",
        "UNSAFE_PORT" => "Chrome does not connect to that port.",
        code if code.starts_with("CERT_") => {
            "The site's certificate is not trusted, so the page was not opened."
        }
        code if code.starts_with("SSL_") => "The server does not speak HTTPS there; try http://.",
        _ => "Check the address, or try again.",
    }
}

impl Page<'_> {
    /// A network error is an error; an HTTP error status is a notice, and is in the landing.
    pub fn goto(&mut self, address: &str) -> Result<Landing> {
        let base = self
            .tabs
            .url()
            .and_then(Origin::of)
            .filter(|_| address.starts_with('/') && !address.starts_with("//"));
        let url =
            base.map_or_else(|| complete_url(address), |origin| Ok(format!("{origin}{address}")))?;
        self.allow_address(&url)?;
        self.navigate(&url, |page, session| {
            let ticket = page.tabs.link.send(Some(session), &Navigate { url: &url });
            let reply = page.reply_of_browser(ticket.id(), Some(session), after(ANSWER_TIMEOUT))?;
            match reply.map(|reply| ticket.read(&reply)) {
                Some(Err(rejected)) => {
                    bail!(
                        Usage,
                        "{url:?} cannot be opened: {}.",
                        rejected.message.trim_end_matches('.')
                    )
                }
                Some(Ok(navigated)) if navigated.is_download => {
                    page.wait_until(after(Duration::from_secs(2)), |tabs| {
                        tabs.downloads.iter().any(|download| download.caused)
                    })?;
                    page.tabs.notice(format!(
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

    pub fn reload(&mut self) -> Result<Landing> {
        self.current_tab()?;
        let url = self.tabs.url().unwrap_or(BLANK).to_owned();
        if self.tabs.was_posted() {
            refuse!(
                "this page is the answer to a form, and reloading would send the form \
                 again. goto({url:?}) loads it afresh."
            );
        }
        self.allow_address(&url)?;
        self.navigate(&url, |page, session| {
            page.tabs.link.notify(Some(session), &Reload {});
            Ok(true)
        })
    }

    /// Goes back, if `steps` is negative, or forward.
    pub fn go(&mut self, steps: i64) -> Result<Landing> {
        self.current_tab()?;
        let session = self.input_session()?;
        let history = self.call_browser(Some(&session), &GetNavigationHistory {})?;
        let entry = usize::try_from(history.current_index + steps)
            .ok()
            .and_then(|at| history.entries.get(at));
        let Some(entry) = entry.filter(|entry| entry.url != BLANK) else {
            refuse!(
                "this tab has no page to go {} to.",
                if steps < 0 { "back" } else { "forward" }
            );
        };
        self.allow_address(&entry.url)?;
        self.navigate(&entry.url, |page, session| {
            // The step may lie within a frame's document.
            page.begin_in_every_frame(None)?;
            page.call_browser(Some(session), &NavigateToHistoryEntry { entry_id: entry.id })
                .map(|_| true)
        })
    }

    /// `start` says whether the tab is going anywhere.
    fn navigate(
        &mut self,
        url: &str,
        start: impl FnOnce(&mut Self, &SessionId) -> Result<bool>,
    ) -> Result<Landing> {
        let tab = self.make_way()?;
        let session = self.input_session()?;
        let moves = |tabs: &Tabs| {
            tabs.frames
                .values()
                .filter(|frame| frame.tab == tab)
                .map(|frame| (frame.serial, frame.moves))
                .collect::<std::collections::BTreeSet<_>>()
        };
        let before = moves(self.tabs);
        self.tabs.follow(true);
        self.tabs.fence.stopped = None;
        (self.tabs.touched, self.tabs.acted_on, self.tabs.filled) = (true, None, None);
        let landed = start(self, &session).and_then(|going| {
            let began = std::time::Instant::now();
            let arrived = |tabs: &Tabs| {
                let stopped = tabs.awaited_url(&session).is_none()
                    && began.elapsed() > Duration::from_secs(1);
                !going
                    || stopped
                    || tabs.is_frozen()
                    || (moves(tabs) != before && tabs.awaited_url(&session).is_none())
            };
            if !self.wait_until(after(ANSWER_TIMEOUT), arrived)? {
                self.tabs.link.notify(Some(&session), &StopLoading {});
                bail!(
                    Timeout,
                    "{} did not answer within {} s, and was given up.",
                    brief_url(url),
                    ANSWER_TIMEOUT.as_secs()
                );
            }
            self.settle(None)
        });
        self.tabs.following = None;
        self.tabs.fence.stopped.take().map_or(landed, Err)?;
        let frame = self.tabs.frames.get(&main_frame_of(&tab)).ok_or_else(Fault::closed)?;
        if let Some(what) = self.tabs.mishap_of(&tab) {
            bail!(Failed, "The tab {what} while it loaded {}.", brief_url(url));
        }
        match (&frame.answer.failure, frame.answer.status) {
            (Some(failure), _) if failure == "net::ERR_INVALID_AUTH_CREDENTIALS" => {
                Ok(Landing { url: frame.url.clone(), status: Some(401) })
            }
            (Some(failure), None | Some(..400)) if frame.newborn => {
                bail!(
                    Failed,
                    "Could not load {}: {failure}. {}",
                    brief_url(&frame.url),
                    advice_on(failure)
                )
            }
            (_, status) => Ok(Landing { url: frame.url.clone(), status }),
        }
    }

    /// Clears what would keep the current tab from leaving its page.
    fn make_way(&mut self) -> Result<TargetId> {
        self.replace_broken_tab(false)?;
        let tab = self.current_tab()?;
        let session = self.input_session()?;
        if let Some(parked) = self.tabs.dialog.take_if(|parked| parked.session == session) {
            self.tabs.link.notify(
                Some(&session),
                &crate::cdp::page::HandleDialog { accept: false, prompt_text: "" },
            );
            self.tabs.notice(format!("The open dialog was dismissed: {}", parked.dialog));
        }
        if self.tabs.awaited_url(&session).is_some() {
            // Chrome turns this down if the page is committing just now; either way the navigation
            // is about to end.
            self.tabs.link.notify(Some(&session), &StopLoading {});
            self.wait_until(after(Duration::from_secs(1)), |tabs| {
                tabs.awaited_url(&session).is_none()
            })?;
        } else if let Some(top) =
            self.tabs.frames.get(&main_frame_of(&tab)).filter(|top| top.url != BLANK)
        {
            // A page that spins would never let go. A history step within it must be followed like
            // a click.
            match top.document {
                Some(document) => optional(self.js::<()>(document, "beginAction", [()]))?,
                None => optional(self.call(&session, &GetFrameTree {}).map(drop))?,
            };
            self.replace_broken_tab(false)?;
        }
        self.current_tab()
    }

    /// The current tab's own document, once Chrome lets us at it.
    pub(super) fn top_document(&mut self) -> Attempt<DocumentId> {
        let tab = self.current_tab()?;
        if let Some(parked) = &self.tabs.dialog {
            return Err(Fault::Dialog(parked.dialog.to_string().into()));
        }
        let session = self.tabs.tab(&tab).ok_or_else(Fault::gone)?.session.clone();
        if self.tabs.awaited_url(&session).is_some() {
            self.let_document_arrive()?;
        }
        match self.tabs.awaited_url(&session) {
            Some(url) => Err(Fault::Loading(brief_url(url).into())),
            None => self.document_in(&main_frame_of(&tab), None),
        }
    }

    /// Waits, for the settle timeout at most, while the current tab is between documents.
    pub(super) fn let_document_arrive(&mut self) -> Result<()> {
        let deadline = after(self.tabs.options.settle_timeout);
        self.pause(deadline)?;
        let is_loading = |tabs: &Tabs| tabs.top_frame().is_some_and(|top| top.is_loading());
        self.wait_until(deadline, |tabs| tabs.is_frozen() || !is_loading(tabs)).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_completed() {
        for (given, whole) in [
            ("example.com/a?b=c:d", "https://example.com/a?b=c:d"),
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
