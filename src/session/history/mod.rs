//! The steps that a session has taken, and the recipes that are written from them.
//!
//! The bindings describe each call as an [`Invocation`] and run it under [`record`]. The page adds
//! lasting selectors and the messages that it showed. Python is written only when it is asked for.

mod blanks;
mod checks;
mod python;
mod recipe;
mod step;
mod tab_names;
mod writer;

pub use blanks::Blanks;
pub use recipe::{own_recipe, write_recipe};
pub use step::{Invocation, Part, Purpose, Receiver};

use super::request::Request;
use crate::bail;
use crate::base::Result;
use crate::cdp::TargetId;
use crate::page::StepFacts;
use std::collections::VecDeque;
use step::{Step, Trouble};
use writer::Writer;

const MOST_STEPS: usize = 2000;

#[derive(Default)]
pub struct History {
    steps: VecDeque<Step>,
    last_number: usize,
    under_way: Option<UnderWay>,
}

struct UnderWay {
    step: Step,
    complaints_before: usize,
    inputs_before: u64,
}

/// One step as a line of Python.
pub struct Entry {
    pub number: usize,
    /// In seconds since 1970.
    pub at: f64,
    pub code: String,
    /// Where the tab was afterwards.
    pub url: String,
}

impl History {
    /// Turns the last click into `name(target, more…)`, which does the click and what followed it.
    pub fn extend_last_click(&mut self, name: &'static str, more: Vec<Part>) {
        let last = self.steps.iter_mut().rfind(|step| step.call.purpose != Purpose::Look);
        if let Some(step) = last.filter(|step| step.call.name == "click")
            && let Some(target) = step.call.first_element().cloned()
        {
            step.call = Invocation::helper(name, [target].into_iter().chain(more));
        }
    }

    /// From `start` to `end`, with no look but a last one.
    fn range(&self, start: Option<usize>, end: Option<usize>) -> Result<Vec<&Step>> {
        let (Some(first), last) = (self.steps.front().map(|step| step.number), self.last_number)
        else {
            bail!(
                Usage,
                "This session has taken no steps since its browser started. Do the task first."
            );
        };
        let (start, end) = (start.unwrap_or(first), end.unwrap_or(last));
        if start < first || end > last || start > end {
            bail!(
                Usage,
                "There are no steps {start} to {end}: the history holds {first} to {last}. \
                 history() lists them."
            );
        }
        let is_wanted = |step: &&Step| (start..=end).contains(&step.number);
        let mut steps: Vec<&Step> = self.steps.iter().filter(is_wanted).collect();
        let result = steps.iter().rposition(|step| step.call.purpose != Purpose::Ledger);
        let result = result.filter(|at| steps[*at].call.purpose == Purpose::Look);
        let result = result.map(|at| steps.remove(at));
        steps.retain(|step| step.call.purpose != Purpose::Look);
        steps.extend(result);
        Ok(steps)
    }

    fn add(&mut self, mut step: Step) {
        if step.call.purpose != Purpose::Look {
            self.last_number += 1;
        } else if self.steps.is_empty() {
            return;
        } else {
            self.steps.pop_back_if(|last| last.call.purpose == Purpose::Look);
        }
        step.number = self.last_number;
        self.steps.push_back(step);
        if self.steps.len() > MOST_STEPS {
            self.steps.pop_front();
        }
    }
}

/// Does `work`, and keeps `call` as its step. It happens in `tab`, or else in the current one.
pub fn record<T, E>(
    request: &mut Request,
    call: Option<Invocation>,
    tab: Option<TargetId>,
    work: impl FnOnce(&mut Request) -> Result<T, E>,
) -> Result<T, E> {
    let outer = request.session.history.under_way.as_ref().map(|outer| outer.step.call.name);
    let Some(call) = call.filter(|call| (outer, call.name) != (Some("commit"), "click")) else {
        return work(request);
    };
    // A dialog's handler runs inside the step that raised the dialog, whose input is over.
    finish(request, true);
    let is_wait = call.purpose == Purpose::Wait;
    begin(request, call, tab);
    if is_wait {
        request.page().describe_present();
    }
    let worked = work(request);
    if is_wait && worked.is_ok() {
        request.page().describe_present();
    }
    finish(request, worked.is_ok());
    worked
}

fn begin(request: &mut Request, mut call: Invocation, tab: Option<TargetId>) {
    let tabs = &mut request.session.tabs;
    tabs.drain();
    tabs.step_facts = StepFacts::of(call.targets(), call.purpose != Purpose::Look);
    let tab = tab.or_else(|| tabs.current_id());
    let step = Step {
        number: 0,
        at: crate::sys::clock::now(),
        call,
        url_before: tab.as_ref().and_then(|tab| tabs.url_of(tab)).unwrap_or_default().into(),
        url_after: String::new(),
        tab,
        tabs_before: tabs.ids(),
        tab_after: None,
        messages: Vec::new(),
        alerts: Vec::new(),
        trouble: None,
    };
    let (complaints_before, inputs_before) =
        (tabs.complaint_count(), request.guard.inputs_allowed());
    request.session.history.under_way = Some(UnderWay { step, complaints_before, inputs_before });
}

fn finish(request: &mut Request, has_succeeded: bool) {
    let Some(under_way) = request.session.history.under_way.take() else { return };
    let UnderWay { mut step, complaints_before, inputs_before } = under_way;
    let tabs = &mut request.session.tabs;
    let step_facts = std::mem::take(&mut tabs.step_facts);
    if has_succeeded {
        let complaints = tabs.complaints_since(complaints_before).into_iter();
        let (errors, alerts): (Vec<_>, Vec<_>) = complaints.partition(|it| it.is_error);
        let errors: Vec<String> = errors.into_iter().map(|error| error.text).collect();
        step.trouble = (!errors.is_empty()).then_some(Trouble::Rejected(errors));
        step.alerts = alerts.into_iter().map(|alert| alert.text).collect();
    } else if request.guard.inputs_allowed() > inputs_before {
        step.trouble = Some(Trouble::Failed);
    } else {
        return;
    }
    step.call.complete(&step_facts, has_succeeded);
    step.tab_after = tabs.current_id();
    step.tab = step.tab.or_else(|| tabs.current_id());
    step.url_after = tabs.url().unwrap_or_default().into();
    // A restored session loads its page only once the step has begun.
    step.url_before = step_facts.url.unwrap_or(step.url_before);
    step.messages = step_facts.messages;
    request.session.history.add(step);
}

/// With passwords and secrets taken out.
pub fn entries(request: &Request, start: Option<usize>, end: Option<usize>) -> Result<Vec<Entry>> {
    let history = &request.session.history;
    if history.steps.is_empty() {
        return Ok(Vec::new());
    }
    let steps = history.range(start, end)?;
    let mut writer = Writer::new(None, Blanks::default(), &steps, history);
    let entry = |step: &&Step| {
        let lines = writer.lines_of(step).join("\n");
        Entry {
            number: step.number,
            at: step.at,
            code: request.worker.redacted(&writer.without_passwords(&lines)),
            url: request.worker.redacted(&writer.without_passwords(&step.url_after)),
        }
    };
    Ok(steps.iter().map(entry).collect())
}

/// The steps as a script, each after its number.
pub fn listing(request: &Request, start: Option<usize>, end: Option<usize>) -> Result<String> {
    let entries = entries(request, start, end)?;
    let width = request.session.history.last_number.to_string().len();
    let mut lines = Vec::new();
    let mut last_number = 0;
    for Entry { number, code, .. } in entries {
        // The result has no number of its own.
        let mut label = if number == last_number { String::new() } else { number.to_string() };
        last_number = number;
        for line in code.lines() {
            lines.push(format!("{:>width$}  {line}", std::mem::take(&mut label)));
        }
    }
    Ok(if lines.is_empty() { "(no steps yet)".into() } else { lines.join("\n") })
}
