//! The members that wait. They look again and again, so that a script's dialog handlers can run in
//! between.

use super::given::Given;
use super::{Locator, Thing};
use crate::bail;
use crate::base::{Error, ErrorKind, Result, after};
use crate::cdp::TargetId;
use crate::page::{Filter, LoadState, Property};
use crate::script::{self, Outcome, Value};
use crate::session::job::Job;
use serde_json::Value as Json;
use std::time::{Duration, Instant};

const DEFAULT_WAIT: Duration = Duration::from_secs(30);
const SHORTEST_NAP: Duration = Duration::from_millis(10);
const LONGEST_NAP: Duration = Duration::from_millis(80);
/// Playwright waits for 500 ms, but here the action before has already waited for what it caused.
const NETWORK_QUIET: Duration = Duration::from_millis(100);

impl Job<'_> {
    /// `None` if `look` has found nothing when the time is up.
    pub(in crate::session) fn poll<T>(
        &mut self,
        allowed: Duration,
        mut look: impl FnMut(&mut Self) -> Outcome<Option<T>>,
    ) -> Outcome<Option<T>> {
        let mut found = None;
        self.poll_until(allowed, &mut |job| {
            found = look(job)?;
            Ok(found.is_some())
        })?;
        Ok(found)
    }

    fn poll_until(
        &mut self,
        allowed: Duration,
        look: &mut dyn FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<()> {
        let (deadline, mut nap) = (after(allowed), SHORTEST_NAP);
        self.has_waited = true;
        loop {
            let seen = look(self);
            let was_frozen = self.desk.tabs.open_dialog().is_some();
            let thawed = self.answer_dialogs()? && was_frozen;
            match seen {
                Ok(true) => return Ok(()),
                // A page that is between documents may yet arrive.
                Err(raise)
                    if !thawed
                        && !matches!(
                            Error::from(raise.clone()).kind,
                            ErrorKind::Timeout | ErrorKind::Uncertain
                        ) =>
                {
                    return Err(raise);
                }
                _ if Instant::now() >= deadline => return Ok(()),
                _ => self
                    .page()
                    .sleep(nap.min(deadline.saturating_duration_since(Instant::now())))?,
            }
            nap = LONGEST_NAP.min(2 * nap);
        }
    }

    pub(super) fn patience(&self, given: &Given) -> Result<Duration> {
        Ok(given.timeout()?.or(self.desk.objects.default_timeout).unwrap_or(DEFAULT_WAIT))
    }

    /// As `poll`, ending in a `TimeoutError` that names `what` was missing and shows what is there.
    pub(super) fn wait_for<T>(
        &mut self,
        allowed: Duration,
        what: &str,
        look: impl FnMut(&mut Self) -> Outcome<Option<T>>,
    ) -> Outcome<T> {
        self.poll(allowed, look)?.ok_or_else(|| self.timed_out(allowed, what).into())
    }

    fn timed_out(&mut self, allowed: Duration, what: &str) -> Error {
        let ms = allowed.as_millis();
        match self.page().outcome() {
            Ok(shown) => ErrorKind::Timeout.error(format!(
                "Timeout {ms}ms exceeded, waiting for {what}. Since you last looked:\n{shown}"
            )),
            Err(error) => error,
        }
    }

    /// Gives the element, for the states in which there is one.
    pub(super) fn wait_for_state(
        &mut self,
        this: &Locator,
        given: &Given,
    ) -> Outcome<Option<Thing>> {
        let state = given.maybe_text("state")?.unwrap_or("visible");
        if !["visible", "attached", "hidden", "detached"].contains(&state) {
            return Err(given
                .misfit("state", "'visible', 'attached', 'hidden' or 'detached'")
                .into());
        }
        let visible =
            this.with(this.target.clone().then(Filter::Visible { wanted: true }, "visible=true"));
        self.wait_for(self.patience(given)?, &format!("{} to be {state}", this.target), |job| {
            let seen = job.present(this, Property::Visible)?;
            Ok(match state {
                "hidden" => (!seen.contains(&true.into())).then_some(None),
                "detached" => seen.is_empty().then_some(None),
                _ if seen.is_empty() => None,
                "attached" => job.elements(&this.nth(0))?.pop().map(Some),
                _ => job.elements(&visible.nth(0))?.pop().map(Some),
            })
        })
    }

    pub(super) fn wait_for_load(
        &mut self,
        tab: &TargetId,
        wanted: LoadState,
        given: &Given,
    ) -> Outcome<()> {
        self.wait_until_loaded(tab, wanted, self.patience(given)?)
    }

    pub(super) fn wait_until_loaded(
        &mut self,
        tab: &TargetId,
        wanted: LoadState,
        allowed: Duration,
    ) -> Outcome<()> {
        let (what, quiet) = match wanted {
            LoadState::Idle => ("the page's requests to end", NETWORK_QUIET),
            _ => ("the page to load", Duration::ZERO),
        };
        let (mut since, was_settled) = (None, self.just_settled);
        self.wait_for(allowed, what, |job| {
            let has_come = job.on_tab(tab, |page| page.load_state())? >= wanted;
            since = has_come.then(|| since.unwrap_or_else(Instant::now));
            Ok(since.filter(|since| since.elapsed() >= quiet).map(drop))
        })?;
        self.just_settled = was_settled;
        Ok(())
    }

    pub(super) fn wait_for_url(&mut self, tab: &TargetId, given: &Given) -> Outcome<Value> {
        let (wanted, state) =
            (given.value("url"), load_state(given, "wait_until")?.unwrap_or(LoadState::Parsed));
        self.wait_for(
            self.patience(given)?,
            &format!("the whole address to fit {wanted} (`**` is any part)"),
            |job| {
                let url = job.url_in(tab)?;
                Ok(fits_url(job, &wanted, &url)?.then_some(()))
            },
        )?;
        self.wait_for_load(tab, state, given)?;
        self.acted(given, ())
    }

    pub(super) fn wait_for_function(
        &mut self,
        document: &Locator,
        given: &Given,
    ) -> Outcome<Value> {
        let (source, patience) = (given.text("expression")?, self.patience(given)?);
        self.page().allow_javascript(source, &given.value("arg").to_json().unwrap_or_default())?;
        self.gate.polled_source = Some(source.into());
        let value = self.wait_for(patience, "the JavaScript to give a true value", |job| {
            let is_true = |value: &Json| {
                !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
            };
            Ok(Some(job.evaluate_in(document, given)?).filter(is_true))
        });
        self.gate.polled_source = None;
        self.acted(given, value?)
    }
}

pub fn load_state(given: &Given, param: &str) -> Result<Option<LoadState>> {
    given.read(param, "'commit', 'domcontentloaded', 'load' or 'networkidle'", |value| match value
        .as_str(
    )? {
        "commit" => Some(LoadState::Loading),
        "domcontentloaded" => Some(LoadState::Parsed),
        "load" => Some(LoadState::Loaded),
        "networkidle" => Some(LoadState::Idle),
        _ => None,
    })
}

/// `wanted` is a glob of the whole address, a pattern to search it with, or a function of it.
pub fn fits_url(job: &mut Job, wanted: &Value, url: &str) -> Outcome<bool> {
    match (wanted.as_str(), wanted.as_pattern()) {
        (Some(glob), _) => Ok(fits_glob(glob, url)),
        (_, Some(pattern)) => pattern.is_match(url),
        _ if wanted.is_callable() => Ok(script::call(wanted, vec![url.into()], job)?.is_truthy()),
        _ => bail!(
            Usage,
            "An address is matched by a glob, a compiled pattern or a function, not a {}.",
            wanted.type_name()
        ),
    }
}

/// `*` stops at a slash and `**` does not; `{a,b}` is either. A path by itself is on any site.
fn fits_glob(glob: &str, url: &str) -> bool {
    let mut regex = String::from(if glob.starts_with('/') { "^[a-z]+://[^/]*" } else { "^" });
    let (mut letters, mut in_group) = (glob.chars().peekable(), false);
    while let Some(letter) = letters.next() {
        in_group = letter == '{' || (in_group && letter != '}');
        match letter {
            '*' if letters.next_if_eq(&'*').is_some() => regex += ".*",
            '*' => regex += "[^/]*",
            '{' => regex += "(?:",
            '}' => regex += ")",
            ',' if in_group => regex += "|",
            _ => regex += &fancy_regex::escape(&letter.to_string()),
        }
    }
    // Chrome ends a bare origin with a slash.
    url.strip_suffix('/') == Some(glob) && glob.matches('/').count() == 2
        || fancy_regex::Regex::new(&(regex + "$"))
            .is_ok_and(|regex| regex.is_match(url).unwrap_or(false))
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
