//! Turns what the documents saw during an action into notices: alerts, invalid fields, and work
//! that is still running.

use super::outstanding::{self, Outstanding};
use super::rounds::Rounds;
use super::tracking;
use crate::base::Result;
use crate::page::runtime::operations;
use crate::page::{Page, Tabs};
use crate::snapshot::{DocumentId, Item, clean};
use serde::Deserialize;
use std::time::Duration;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    alerts: Vec<Alert>,
    invalid: Vec<InvalidField>,
    /// The browser's own validation turned a field down.
    rejected: bool,
    /// The confirmations that it brought up.
    messages: Vec<String>,
    gone_messages: Vec<String>,
    /// Alerts that came and went unseen.
    missed: Vec<String>,
    restyled: bool,
    outstanding: Option<Outstanding>,
    /// Nothing that the action started is left, not even a long timer.
    idle: bool,
    /// The last thing that the action sent, in words.
    sent: Option<String>,
    /// What the page asked of a person and did not get.
    prompt: Option<String>,
}

#[derive(Deserialize)]
struct Alert {
    text: String,
    /// It came before the action.
    earlier: bool,
    /// What its styling says of it.
    tone: Option<Tone>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Tone {
    Error,
    Success,
}

#[derive(Deserialize)]
struct InvalidField {
    field: Item,
    why: String,
}

/// Ends the action in every document, and tells what it left. `timeout` is what the wait was given.
pub fn report(page: &mut Page, rounds: &mut Rounds, timeout: Duration) -> Result<()> {
    if page.tabs.is_frozen() {
        return Ok(());
    }
    rounds.count_events(page.tabs);
    let ran_out = rounds.is_out_of_time().then_some(timeout);
    let navigated = page.tabs.targets.top_frame().is_some_and(|frame| frame.is_new);
    // What a page says on arrival is in its first view. After a click it may be the refusal of
    // a form.
    let visiting = page.tabs.activity.is_leaving();
    let reports = end_in_every_frame(page, rounds)?;
    let mut idle = !reports.is_empty() && rounds.pending.is_empty();
    let mut outstanding = Vec::new();
    let mut sent = None;
    for (index, (document, report)) in reports.into_iter().enumerate() {
        if !visiting {
            report_complaints(page, document, &report);
        }
        note_missed_alerts(page.tabs, &report.missed);
        page.tabs.step_facts.change_messages(report.messages, &report.gone_messages);
        if report.restyled {
            page.tabs.activity.note_restyled();
        }
        if report.rejected && !navigated {
            page.tabs.activity.note_rejected();
        }
        idle &= report.idle;
        // The frames of a page that has just loaded are its adverts and widgets.
        if navigated && index > 0 {
            continue;
        }
        if !visiting && let Some(prompt) = report.prompt {
            page.notice(outstanding::prompt_notice(&prompt));
        }
        outstanding.extend(report.outstanding);
        sent = sent.or(report.sent);
    }
    if !rounds.pending.is_empty() {
        outstanding = vec![Outstanding::Pending { jobs: rounds.pending.clone() }];
    } else if outstanding.is_empty() && rounds.is_shell && ran_out.is_some() {
        outstanding.push(Outstanding::Shell);
    }
    if outstanding.is_empty() && !rounds.has_seen_events() {
        page.tabs.activity.set_sent(sent);
    }
    for work in outstanding {
        page.tabs.notices.add_outstanding(work.notice(ran_out), ran_out.is_some());
    }
    page.tabs.activity.set_settled(idle);
    Ok(())
}

/// The top document's report comes first. A tab that waits for a server gives none.
fn end_in_every_frame(page: &mut Page, rounds: &Rounds) -> Result<Vec<(DocumentId, Report)>> {
    let Some(tab) = page.tabs.targets.current() else { return Ok(Vec::new()) };
    if page.tabs.targets.awaited_url(&tab.session).is_some() {
        return Ok(Vec::new());
    }
    let documents = tracking::tracked_documents(page, rounds.target)?;
    let options = rounds.options(page.tabs, &documents);
    let reports = tracking::in_every_frame::<Report, _>(
        page,
        "endAction",
        options,
        Duration::ZERO,
        rounds.target,
    )?;
    Ok(reports
        .into_iter()
        .filter_map(|(document, report)| Some((document, report.ok()?)))
        .collect())
}

fn report_complaints(page: &mut Page, document: DocumentId, report: &Report) {
    for Alert { text, earlier, tone } in &report.alerts {
        let text = clean(text);
        if !earlier && *tone == Some(Tone::Success) {
            page.notice(format!("Alert: {text}"));
        } else if !earlier {
            page.tabs.notices.add_complaint(format!("Alert: {text}"), tone.is_some());
        } else if !page.tabs.targets.current().is_some_and(|tab| tab.views.has_shown(&text)) {
            page.notice(format!("Alert: {text} (before this action)"));
        }
    }
    for InvalidField { field, why } in &report.invalid {
        let field = operations::mention(page, document, field);
        let colon = if why.is_empty() { "" } else { ": " };
        page.tabs.notices.add_complaint(format!("Invalid: {field}{colon}{}", clean(why)), true);
    }
}

pub fn note_missed_alerts(tabs: &mut Tabs, alerts: &[String]) {
    for alert in alerts {
        tabs.notice(format!("Alert, now gone: {}", clean(alert)));
    }
}
