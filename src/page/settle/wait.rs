//! Waiting for something that no action of ours is bringing about.

use crate::bail;
use crate::base::{ErrorKind, Result, after};
use crate::page::fault::{Attempt, Fault, optional};
use crate::page::locate::selector::{Pattern, Target};
use crate::page::read::{capture, changes};
use crate::page::runtime::calls;
use crate::page::runtime::documents::{self, DocumentState};
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, Tabs, locate};
use std::time::{Duration, Instant};

/// Style and shadow roots can change with no event to tell, so the conditions are checked at least
/// this often.
const LONGEST_NAP: Duration = Duration::from_millis(250);

/// All that is given must hold at once.
#[derive(Debug, Clone, Default)]
pub struct WaitCondition {
    pub text: Option<Pattern>,
    pub visible: Option<Target>,
    pub gone: Option<Target>,
    /// A part of the address, a glob with `*`, or a regular expression.
    pub url: Option<Pattern>,
    /// The page has not changed for this long.
    pub stable: Option<Duration>,
}

/// Ends in a timeout that says what was missing and shows what is there.
pub fn wait(page: &mut Page, until: &WaitCondition, timeout: Duration) -> Result<()> {
    wait_unless(page, until, Instant::now(), timeout, |_| false)?;
    Ok(())
}

/// As [`wait`], with a timeout that counts from `began`. Gives `false` if it left off early because
/// `is_called_away` held.
pub fn wait_unless(
    page: &mut Page,
    until: &WaitCondition,
    began: Instant,
    timeout: Duration,
    is_called_away: fn(&Tabs) -> bool,
) -> Result<bool> {
    let deadline = after(timeout.saturating_sub(began.elapsed()));
    let mut last_seen = None;
    let mut changed_at = Instant::now();
    let mut may_be_in_closed_root = until.text.is_some() || until.visible.is_some();
    loop {
        let checking = Instant::now();
        let state = documents::top_document(page).and_then(|top| {
            Ok((top, page.js::<DocumentState>(top, "pageState", NO_ARGS)?.generation))
        });
        let unmet = state.and_then(|now| {
            if last_seen.replace(now) != Some(now) {
                changed_at = Instant::now();
            }
            unmet_condition(page, until, changed_at)
        });
        let missing = match unmet {
            Ok(None) => {
                page.tabs.notices.withdraw_outstanding();
                return Ok(true);
            }
            Ok(Some(missing)) => missing,
            Err(Fault::Gone(_) | Fault::Loading(_) | Fault::NotYet(_)) => "the page to load".into(),
            Err(fault) => return Err(fault.into()),
        };
        if is_called_away(page.tabs) && Instant::now() < deadline {
            return Ok(false);
        }
        if may_be_in_closed_root {
            may_be_in_closed_root = false;
            optional(capture::discover_closed_roots(page))?;
        } else if Instant::now() >= deadline {
            let shown = changes::changes(page)?;
            let message = format!(
                "Waited {} s for {missing}. Since you last looked:\n{shown}",
                timeout.as_secs_f64()
            );
            return Err(ErrorKind::Timeout.error(message));
        } else {
            // A page that changes all the time must not be kept busy with our checks.
            calls::sleep(page, checking.elapsed().min(LONGEST_NAP))?;
            let still_needed = until
                .stable
                .map(|stable| stable.saturating_sub(changed_at.elapsed()))
                .filter(|left| !left.is_zero());
            let nap = still_needed
                .unwrap_or(LONGEST_NAP)
                .min(LONGEST_NAP)
                .min(deadline.saturating_duration_since(Instant::now()));
            let changed = last_seen
                .ok_or_else(Fault::gone)
                .and_then(|(top, seen)| page.js::<u64>(top, "nextChange", (seen, nap.as_millis())));
            if optional(changed)?.is_none() {
                calls::pause(page, deadline)?;
            }
        }
    }
}

/// The first condition that does not hold, in words.
fn unmet_condition(
    page: &mut Page,
    until: &WaitCondition,
    changed_at: Instant,
) -> Attempt<Option<String>> {
    if let Some(pattern) = &until.url {
        let url = page.tabs.url().unwrap_or_default();
        let loading = page.tabs.targets.top_frame().is_some_and(|top| top.parsing);
        if !url_matches(pattern, url)? || loading {
            return Ok(Some(format!("the address {pattern}")));
        }
    }
    let text = until.text.clone().map(Target::text);
    for (target, wanted) in [(&text, true), (&until.visible, true), (&until.gone, false)] {
        let Some(target) = target else { continue };
        let visible = match locate::find_matches(page, target, 1) {
            Err(Fault::Stale(_)) if !wanted => false,
            found => found?.iter().any(|matches| matches.visible_count > 0),
        };
        if visible != wanted {
            return Ok(Some(format!("{target} to {}", if wanted { "appear" } else { "go" })));
        }
    }
    let is_changing = until.stable.is_some_and(|stable| changed_at.elapsed() < stable);
    Ok(is_changing.then(|| "the page to stop changing".into()))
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
