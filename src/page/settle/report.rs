//! Turns what the documents saw during an action into notices: alerts, invalid fields, and work
//! that is still running.

use super::tracking;
use crate::base::Result;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::{Page, Tabs};
use crate::snapshot::{DocumentId, Item, Key, clean};
use serde::Deserialize;
use std::time::Duration;

/// Timers beyond this are session limits and the like, not outcomes on their way.
const LONGEST_NOTED_TIMER_MS: f64 = 30_000.0;

#[derive(Deserialize)]
struct Report {
    alerts: Vec<String>,
    invalid: Vec<InvalidField>,
    /// The browser's own validation turned a field down.
    rejected: bool,
    /// Whether the action changed anything in the document.
    changed: bool,
    /// Alerts that came and went unseen.
    missed: Vec<String>,
    restyled: bool,
    streaming: bool,
    looping: bool,
    /// The shortest timer that was too long to wait for, in milliseconds.
    later: f64,
}

#[derive(Deserialize)]
struct InvalidField {
    field: Item,
    why: String,
}

/// Ends the action in every document, and says whether it left nothing running.
pub fn report(page: &mut Page, target: Option<Key>) -> Result<bool> {
    let Some(tab) = page.tabs.targets.current() else { return Ok(false) };
    if page.tabs.targets.awaited_url(&tab.session).is_some() {
        return Ok(false);
    }
    let navigated = page.tabs.targets.frame(&tab.main_frame()).is_some_and(|frame| frame.is_new);
    // What a page says on arrival is in its first view. After a click it may be the refusal of
    // a form.
    let visiting = page.tabs.activity.is_leaving();
    let reports = tracking::in_every_frame::<Report, _>(
        page,
        "endAction",
        |_| NO_ARGS,
        Duration::ZERO,
        target,
    )?;
    let reports: Vec<_> = reports
        .into_iter()
        .filter_map(|(document, report)| Some((document, report.ok()?)))
        .collect();
    let changed = navigated || reports.iter().any(|(_, report)| report.changed);
    let idle = reports
        .iter()
        .all(|(_, report)| !report.looping && !report.streaming && report.later == 0.0);
    for (document, report) in reports {
        if !visiting {
            report_complaints(page, document, &report);
        }
        note_missed_alerts(page.tabs, &report.missed);
        if report.restyled {
            page.tabs.activity.note_restyled();
        }
        if report.rejected && !navigated {
            page.tabs.activity.note_rejected();
        }
        if report.streaming && changed && !navigated {
            page.notice(
                "What the action started is still changing the page. wait(stable=1) waits for its \
                 end.",
            );
        } else if report.looping && !changed {
            page.notice(
                "The action started a poll or loop that is still running. wait(text=…) waits for \
                 its outcome.",
            );
        } else if !changed && report.later > 0.0 && report.later <= LONGEST_NOTED_TIMER_MS {
            page.notice(format!(
                "The action set a {:.1} s timer, which was not waited for.",
                report.later / 1000.0
            ));
        }
    }
    Ok(idle)
}

fn report_complaints(page: &mut Page, document: DocumentId, report: &Report) {
    for alert in &report.alerts {
        page.notice(format!("Alert: {}", clean(alert)));
    }
    for InvalidField { field, why } in &report.invalid {
        let field = operations::mention(page, document, field);
        let colon = if why.is_empty() { "" } else { ": " };
        page.notice(format!("Invalid: {field}{colon}{}", clean(why)));
    }
}

pub fn note_missed_alerts(tabs: &mut Tabs, alerts: &[String]) {
    for alert in alerts {
        tabs.notice(format!("Alert, now gone: {}", clean(alert)));
    }
}
