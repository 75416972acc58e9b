//! Waiting for something that no action of ours is bringing about.

use super::fault::{Attempt, Fault};
use super::navigate::State;
use super::world::NO_ARGS;
use super::{Filter, Page, Pattern, Target};
use crate::bail;
use crate::base::{ErrorKind, Result, after};
use std::time::{Duration, Instant};

/// Style and shadow roots can change with no event to tell, so the conditions are checked at least
/// this often.
const LONGEST_NAP: Duration = Duration::from_millis(250);

/// All that is given must hold at once.
#[derive(Debug, Clone, Default)]
pub struct Until {
    pub text: Option<Pattern>,
    pub visible: Option<Target>,
    pub gone: Option<Target>,
    /// A part of the address, a glob with `*`, or a regular expression.
    pub url: Option<Pattern>,
    /// The page has not changed for this long.
    pub stable: Option<Duration>,
}

impl Target {
    /// Whatever shows the text.
    pub fn text(pattern: Pattern) -> Self {
        let source = pattern.to_string();
        Self::of(Filter::Text { pattern }, source)
    }
}

impl Page<'_> {
    /// Ends in a timeout that says what was missing and shows what is there.
    pub fn wait(&mut self, until: &Until, timeout: Duration) -> Result<()> {
        let deadline = after(timeout);
        let (mut last_seen, mut changed_at, mut searched) = (None, Instant::now(), false);
        loop {
            let checking = Instant::now();
            let state = self
                .top_document()
                .and_then(|top| Ok((top, self.js::<State>(top, "pageState", NO_ARGS)?.generation)));
            let unmet = state.and_then(|now| {
                if last_seen.replace(now) != Some(now) {
                    changed_at = Instant::now();
                }
                self.unmet(until, changed_at)
            });
            let missing = match unmet {
                Ok(None) => return Ok(()),
                Ok(Some(missing)) => missing,
                Err(Fault::Gone(_) | Fault::Loading(_) | Fault::NotYet(_)) => {
                    "the page to load".into()
                }
                Err(fault) => return Err(fault.into()),
            };
            if !std::mem::replace(&mut searched, true)
                && (until.text.is_some() || until.visible.is_some())
            {
                super::fault::optional(self.discover_closed_roots())?;
            } else if Instant::now() >= deadline {
                let shown = self.outcome()?;
                let message = format!(
                    "Waited {} s for {missing}. Since you last looked:\n{shown}",
                    timeout.as_secs_f64()
                );
                return Err(ErrorKind::Timeout.error(message));
            } else {
                // A page that changes all the time must not be kept busy with our checks.
                self.sleep(checking.elapsed().min(LONGEST_NAP))?;
                let still_needed = until
                    .stable
                    .map(|stable| stable.saturating_sub(changed_at.elapsed()))
                    .filter(|left| !left.is_zero());
                let nap = still_needed
                    .unwrap_or(LONGEST_NAP)
                    .min(LONGEST_NAP)
                    .min(deadline.saturating_duration_since(Instant::now()));
                let changed = last_seen.ok_or_else(Fault::gone).and_then(|(top, seen)| {
                    self.js::<u64>(top, "nextChange", (seen, nap.as_millis()))
                });
                if super::fault::optional(changed)?.is_none() {
                    self.pause(deadline)?;
                }
            }
        }
    }

    /// The first condition that does not hold, in words.
    fn unmet(&mut self, until: &Until, changed_at: Instant) -> Attempt<Option<String>> {
        if let Some(pattern) = &until.url {
            let url = self.tabs.url().unwrap_or_default();
            let loading = self.tabs.top_frame().is_some_and(|top| top.parsing);
            if !url_matches(pattern, url)? || loading {
                return Ok(Some(format!("the address {pattern}")));
            }
        }
        let text = until.text.clone().map(Target::text);
        for (target, wanted) in [(&text, true), (&until.visible, true), (&until.gone, false)] {
            let Some(target) = target else { continue };
            let visible = match self.matches(target, 1) {
                Err(Fault::Stale(_)) if !wanted => false,
                found => found?.iter().any(|matches| matches.visible_count > 0),
            };
            if visible != wanted {
                return Ok(Some(format!("{target} to {}", if wanted { "appear" } else { "go" })));
            }
        }
        Ok(until
            .stable
            .filter(|stable| changed_at.elapsed() < *stable)
            .map(|_| "the page to stop changing".into()))
    }
}

fn url_matches(pattern: &Pattern, url: &str) -> Result<bool> {
    let source = match pattern {
        Pattern::Text { text, .. } if !text.contains('*') => return Ok(url.contains(text)),
        Pattern::Text { text, .. } => {
            format!(
                "{}$",
                text.split('*')
                    .map(|part| fancy_regex::escape(part).into_owned())
                    .collect::<Vec<_>>()
                    .join(".*")
                    .replace(".*.*", ".*")
            )
        }
        Pattern::Regex { regex, flags } => {
            format!("{}{regex}", if flags.contains('i') { "(?i)" } else { "" })
        }
    };
    match fancy_regex::Regex::new(&source) {
        Ok(regex) => Ok(regex.is_match(url).unwrap_or(false)),
        Err(cause) => bail!(Usage, "Bad pattern for url=: {cause}."),
    }
}
