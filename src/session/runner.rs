//! A session's thread: it takes requests from the queue, in order, and answers each.

use super::queue::{Next, RequestQueue};
use super::request::Request;
use super::state::SessionState;
use super::{Caller, WorkerState, bindings, clients, identity, notes, restore, sharing};
use crate::api::wire::{Outcome, Reply, Run, Work};
use crate::base::{Budget, Error, ErrorKind, Result};
use crate::cdp::target::{BrowserContextId, CreateBrowserContext, DisposeBrowserContext};
use crate::cdp::{Link, Waker};
use crate::script::Interpreter;
use crate::store::{self, SessionMemory};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

const BROWSER_TIMEOUT: Duration = Duration::from_secs(20);

struct Runner<'a> {
    worker: &'a WorkerState,
    queue: &'a RequestQueue,
    session: SessionState,
    /// For calls to the browser itself, apart from the tabs' own link.
    control: Link,
    waker: Waker,
}

/// The whole life of the thread.
pub fn run(
    worker: &WorkerState,
    queue: &RequestQueue,
    link: Link,
    isolated: bool,
    memory: &SessionMemory,
) {
    let mut control = worker.connection.link();
    match create_context(worker, &mut control, isolated) {
        Ok(context) => {
            let waker = link.waker();
            let session = SessionState::new(worker, link, context.clone(), isolated, memory);
            let mut runner = Runner { worker, queue, session, control, waker };
            // The page engine also runs between requests, where a panic must not leave callers
            // waiting.
            let _ = catch_unwind(AssertUnwindSafe(|| runner.serve_all()));
            runner.close_tabs(context.as_ref());
        }
        Err(_) if control.is_closed() => {}
        Err(error) => queue.refuse_waiting(&error),
    }
    queue.confirm_ended();
}

/// An isolated session and each of the guest's get a cookie jar of their own.
fn create_context(
    worker: &WorkerState,
    control: &mut Link,
    isolated: bool,
) -> Result<Option<BrowserContextId>> {
    let has_own_jar = isolated || (worker.profile.name().is_guest() && worker.makes_contexts());
    if !has_own_jar {
        return Ok(None);
    }
    let create = CreateBrowserContext { dispose_on_detach: true };
    let created = control.call(None, &create, &Budget::new(BROWSER_TIMEOUT))?;
    Ok(Some(created.browser_context_id))
}

impl Runner<'_> {
    fn serve_all(&mut self) {
        let mut interpreter = Interpreter::new();
        while !self.session.tabs.browser_is_gone() {
            let person_gave_input = sharing::attend_to_person(self.worker, &mut self.session);
            let client_was_at_work = clients::attend(self.worker, &mut self.session);
            if person_gave_input || client_was_at_work {
                self.queue.mark_used();
            }
            match self.queue.begin_next() {
                Next::Serve(run, caller) => self.serve(&run, &caller, &mut interpreter),
                Next::Wait => {
                    let SessionState { tabs, sharing, clients, .. } = &mut self.session;
                    tabs.idle(sharing.next_attendance().min(clients.next_attendance()));
                }
                Next::Stop => return,
            }
        }
    }

    fn serve(&mut self, run: &Run, caller: &Caller, interpreter: &mut Interpreter) {
        let outcome = self.admit(caller).then(|| self.answer(run, caller, interpreter));
        self.queue.finish_current(self.worker.redacted_urls(&self.session.tabs));
        let Some(mut outcome) = outcome else { return };
        if let Some(error) = &mut outcome.error
            && error.kind == ErrorKind::Cancelled
            && !self.queue.is_open()
        {
            self.explain_cancellation(error);
        }
        caller.reply(Reply::Ran(Box::new(outcome)));
    }

    /// A browser that was just killed takes a moment to look dead. Asking it first means that the
    /// request goes to its successor untouched, instead of failing half-way.
    fn admit(&mut self, caller: &Caller) -> bool {
        match self.session.tabs.check_browser(&mut self.control, &Budget::new(BROWSER_TIMEOUT)) {
            Ok(_) => return caller.take(Some(self.waker.clone())),
            Err(_) if self.control.is_closed() => caller.turn_away(Reply::Closing),
            Err(_) => caller.refuse(
                ErrorKind::Unavailable.error("The browser does not answer. Use `restart`."),
            ),
        }
        false
    }

    fn answer(&mut self, run: &Run, caller: &Caller, interpreter: &mut Interpreter) -> Outcome {
        let worker = self.worker;
        let mut request = Request::new(worker, &mut self.session, Some(self.queue), run, caller);
        let worked = without_panic(worker, || do_work(&mut request, interpreter));
        without_panic(worker, || Ok(request.finish(worked)))
            .unwrap_or_else(|error| Outcome { error: Some(error), ..Outcome::default() })
    }

    /// The request was cancelled because its session ended, not by its caller.
    fn explain_cancellation(&self, error: &mut Error) {
        if self.worker.connection.is_closed() {
            *error = self.control.browser_gone();
        } else {
            error.message += " Its session was released, or its browser closed.";
        }
    }

    fn close_tabs(&mut self, context: Option<&BrowserContextId>) {
        self.session.python = None;
        if self.queue.ends_with_browser() && self.worker.owns_browser() {
            return;
        }
        self.session.tabs.close_all();
        if let Some(browser_context_id) = context {
            self.control.notify(None, &DisposeBrowserContext { browser_context_id });
        }
    }
}

/// Hands each kind of work to the part that does it.
fn do_work(request: &mut Request, interpreter: &mut Interpreter) -> Result<()> {
    let run = request.run;
    request.begin()?;
    clients::begin_request(request);
    if !matches!(run.work, Work::Share(_)) {
        sharing::wait_to_begin(request)?;
    }
    let named_site = run.site.is_some().then(|| request.site(None)).transpose()?;
    if let Some(site) = &named_site {
        if !matches!(run.work, Work::Check | Work::Login) {
            notes::show_for_site(request, site);
        }
        if matches!(run.work, Work::Script(_) | Work::Python(_) | Work::CdpUrl | Work::Helper(_)) {
            identity::check_once(request, site)?;
        }
    }
    match &run.work {
        Work::Script(code) => bindings::run_script(request, interpreter, code),
        Work::Python(script) => bindings::python::run(request, script),
        Work::Recipe(recipe) => bindings::recipe::run_command(request, recipe),
        Work::CdpUrl => clients::address(request).map(|url| request.say(&url)),
        Work::Helper(call) => bindings::run_command(request, call),
        Work::Open(then) => identity::open(request, named_site.as_ref(), then.as_ref()),
        Work::Share(handover) => sharing::hand_over(request, named_site, handover),
        Work::Adopt(id) => {
            request.page().adopt(id)?;
            restore::skip_reopening(request);
            bindings::run_command(request, &bindings::helpers::named("snap")?.call(Vec::new())?)
        }
        Work::Check => identity::report_login(request, &request.site(None)?, false),
        Work::Login => identity::report_login(request, &request.site(None)?, true),
        Work::Resume(resume) => Err(store::nothing_waits(&resume.id)),
    }
}

pub fn without_panic<T>(worker: &WorkerState, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(ErrorKind::Uncertain.error(format!(
            "A fault in novi-browser stopped the call part-way. Look at the page before repeating \
             it. {} has the details.",
            worker.profile.home().worker_log_path().display()
        )))
    })
}
