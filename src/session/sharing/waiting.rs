//! What a request does about a person: it waits while they have control, and a script does not go
//! on in a page that they have changed under it.

use super::Share;
use super::handover::{RECHECK, attend_to_person};
use crate::base::{Error, ErrorKind, Result, after};
use crate::page::WaitCondition;
use crate::session::request::Request;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A helper or a Playwright method at work. The tab keeps its size until this is dropped, because
/// the step may have aimed already.
pub struct StepUnderWay(Option<Arc<Share>>);

impl Drop for StepUnderWay {
    fn drop(&mut self) {
        if let Some(share) = &self.0 {
            share.change(|state| state.is_agent_in_step = false);
        }
    }
}

/// What a step means for a request that was written before a person changed the page.
#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    /// It acts on the page, and is stopped at once.
    Action,
    /// It loads a page of its own choice, so the steps after it know where they are.
    NewPage,
    /// It is stopped only if it comes to give input or run JavaScript.
    Other,
}

impl StepKind {
    /// `name` is a helper's or a Playwright method's.
    pub fn of(name: &str, is_action: bool) -> Self {
        match name {
            "goto" | "new_tab" | "new_page" => Self::NewPage,
            _ if is_action => Self::Action,
            _ => Self::Other,
        }
    }
}

/// Comes before a request's work.
pub fn wait_to_begin(request: &mut Request) -> Result<()> {
    wait_for_person(request, ErrorKind::Busy)?;
    request.session.sharing.accept_inputs();
    Ok(())
}

/// Comes before each helper and Playwright method.
pub fn begin_step(request: &mut Request, kind: StepKind) -> Result<StepUnderWay> {
    wait_for_person(request, ErrorKind::Deadline)?;
    let sharing = &mut request.session.sharing;
    if sharing.is_disturbed() || (sharing.is_blind() && kind == StepKind::Action) {
        return Err(request.page().interruption());
    }
    if kind == StepKind::NewPage {
        sharing.note_page_known();
    }
    sharing.close_errand();
    request.session.tabs.set_page_unseen(sharing.is_blind());
    let share = request.session.sharing.share();
    if let Some(share) = &share {
        share.state().is_agent_in_step = true;
    }
    Ok(StepUnderWay(share))
}

/// Runs a `wait` that says which page the script expects, and so may be meant for a person. If one
/// gave input, the script goes on only once the condition holds in the page as they left it.
pub fn wait_for_condition<T, E: From<Error>>(
    request: &mut Request,
    is_last_step: bool,
    mut wait: impl FnMut(&mut Request) -> Result<T, E>,
) -> Result<T, E> {
    // The condition may be JavaScript.
    request.session.tabs.set_page_unseen(false);
    loop {
        let inputs_before = request.session.sharing.inputs();
        let value = match wait(request) {
            Err(_) if is_person_asked(request) => {
                while is_person_asked(request) {
                    sleep(request, RECHECK)?;
                }
                continue;
            }
            waited => waited?,
        };
        if is_last_step {
            return Ok(value);
        }
        wait_for_person(request, ErrorKind::Deadline)?;
        if request.session.sharing.inputs() == inputs_before {
            request.session.sharing.accept_inputs();
            request.session.sharing.note_page_known();
            return Ok(value);
        }
    }
}

/// A dialog that is the person's to answer keeps the page from being read, and ends no wait.
fn is_person_asked(request: &Request) -> bool {
    let tabs = &request.session.tabs;
    tabs.is_controlled_by_person() && tabs.open_dialog().is_some()
}

/// Waits for the page, and attends to a person meanwhile.
pub fn wait_on_page(request: &mut Request, until: &WaitCondition, timeout: Duration) -> Result<()> {
    let began = Instant::now();
    while !request.page().wait_unless_taken_over(until, began, timeout)? {
        sleep(request, RECHECK)?;
    }
    Ok(())
}

/// Sleeps, and attends to a person meanwhile.
pub fn sleep(request: &mut Request, span: Duration) -> Result<()> {
    let end = after(span);
    let left = || end.saturating_duration_since(Instant::now());
    while request.session.sharing.share().is_some() && !left().is_zero() {
        attend_to_person(request.worker, request.session);
        request.page().sleep(RECHECK.min(left()))?;
    }
    request.page().sleep(left())
}

/// Returns once no person has control. If the request's time runs out first, the error is of
/// `kind`.
fn wait_for_person(request: &mut Request, kind: ErrorKind) -> Result<()> {
    while let Some(share) = request.session.sharing.share() {
        // Read first, so that the last input before a hand-back is heard.
        let has_control = share.state().person_has_control();
        attend_to_person(request.worker, request.session);
        if !has_control || request.session.tabs.browser_is_gone() {
            break;
        }
        if !share.state().person_has_control() {
            continue;
        }
        let budget = &request.caller.budget;
        if budget.remaining().is_zero() {
            return Err(kind.error(
                "A person still had control through the live view when the time limit came, so \
                 this step did not run. Try again: calls go on once they press Done.",
            ));
        }
        budget.check()?;
        request.progress("Waiting for the person");
        request.session.tabs.idle(after(RECHECK).min(budget.deadline()));
    }
    Ok(())
}
