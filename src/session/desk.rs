//! A session's thread: it keeps what lasts between requests, and takes them in order.

use super::gate::Gate;
use super::job::Job;
use super::restore::Reopening;
use super::{Board, Caller, End, Shared};
use crate::api::wire::{Outcome, Reply, Window};
use crate::base::{Budget, ErrorKind, Result, lock};
use crate::cdp::target::{BrowserContextId, CreateBrowserContext, DisposeBrowserContext};
use crate::cdp::{Link, Waker};
use crate::page::{Options, Tabs};
use crate::script::Interpreter;
use crate::store::{ProviderKind, SessionMemory};
use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const BROWSER_PATIENCE: Duration = Duration::from_secs(20);

/// All of a session but its variables.
pub(super) struct Desk {
    pub tabs: Tabs,
    pub waker: Waker,
    pub sharing: Option<super::handover::Sharing>,
    pub isolated: bool,
    /// Set until the first answer has said what came back from an earlier worker.
    pub reopening: Option<Reopening>,
    /// What `more()` shows next.
    pub cut_output: String,
    /// Sites and hosts whose notes have been looked up.
    pub noted: HashSet<String>,
    /// When each site's check passed in an isolated session. The profile's record is of other
    /// cookies.
    pub passed: HashMap<String, Instant>,
    pub objects: super::playwright::Lasting,
    pub unspent_intents: Vec<String>,
    /// The notices of work that was dropped, for the next answer.
    pub untold: Outcome,
}

pub(super) fn serve(
    shared: &Shared,
    board: &Mutex<Board>,
    link: Link,
    isolated: bool,
    memory: &SessionMemory,
) {
    let mut control = shared.connection.link();
    let has_own_jar = isolated
        || (shared.profile.name().is_guest() && shared.provider != ProviderKind::Extension);
    let create = CreateBrowserContext { dispose_on_detach: true };
    let jar = has_own_jar.then(|| control.call(None, &create, &Budget::new(BROWSER_PATIENCE)));
    let jar = jar.transpose().map(|created| created.map(|created| created.browser_context_id));
    match &jar {
        Ok(jar) => {
            let mut desk = Desk::new(shared, link, jar.clone(), isolated, memory);
            // The page engine also runs between requests, where a panic must not leave callers
            // waiting.
            let _ =
                catch_unwind(AssertUnwindSafe(|| desk.take_requests(shared, board, &mut control)));
            if !matches!(lock(board).end, Some(End::WithBrowser)) || !shared.provider.is_managed() {
                desk.tabs.close_all();
                jar.iter().for_each(|id| {
                    control.notify(None, &DisposeBrowserContext { browser_context_id: id })
                });
            }
        }
        Err(_) if control.is_closed() => {}
        Err(error) => {
            lock(board).queue.drain(..).for_each(|(_, caller)| caller.refuse(error.clone()))
        }
    }
    let mut board = lock(board);
    if let Some(End::Release(Some(waiting))) = board.end.take() {
        waiting.turn_away(Reply::Released { was_live: true, stopped: false });
    }
    board.finish(End::WithBrowser);
}

impl Desk {
    fn new(
        shared: &Shared,
        link: Link,
        jar: Option<BrowserContextId>,
        isolated: bool,
        memory: &SessionMemory,
    ) -> Self {
        let settings = &shared.settings;
        let reopening = memory
            .places
            .get(shared.profile.name())
            .map(|place| Reopening::new(place, jar.is_none()));
        let options = Options {
            provider: shared.provider,
            context: jar,
            highest_ref: memory.highest_ref,
            downloads: settings.downloads.clone(),
            headed: shared.window != Window::Headless,
            untracked: false,
            action_timeout: settings.action_timeout,
            settle_timeout: settings.settle_timeout,
            dialog_timeout: settings.dialog_timeout,
            event_entries: settings.event_entries,
        };
        let (cut_output, noted, passed) = Default::default();
        Self {
            waker: link.waker(),
            sharing: None,
            tabs: Tabs::new(link, options),
            isolated,
            reopening,
            cut_output,
            noted,
            passed,
            objects: Default::default(),
            unspent_intents: Vec::new(),
            untold: Outcome::default(),
        }
    }

    fn take_requests(&mut self, shared: &Shared, board: &Mutex<Board>, control: &mut Link) {
        let mut interpreter = Interpreter::new();
        while !self.tabs.browser_is_gone() {
            let was_used = self.attend_to_person(shared);
            let mut posted = lock(board);
            if was_used {
                posted.last_used = Instant::now();
            }
            if posted.end.is_some() {
                return;
            }
            let Some((run, caller)) = posted.queue.pop_front() else {
                drop(posted);
                self.tabs.idle(self.next_attendance());
                continue;
            };
            posted.serving = Some(caller.clone());
            drop(posted);
            let outcome = self.admit(&caller, control).then(|| {
                self.perform(Gate::new(shared, Some(board), &run, &caller), &mut interpreter)
            });
            let tabs = self.tabs.urls().iter().map(|url| shared.redacted(url)).collect();
            let mut posted = lock(board);
            (posted.serving, posted.last_used, posted.tabs) = (None, Instant::now(), tabs);
            let was_ended = posted.end.is_some();
            drop(posted);
            if let Some(mut outcome) = outcome {
                if let Some(error) =
                    outcome.error.as_mut().filter(|it| was_ended && it.kind == ErrorKind::Cancelled)
                {
                    match shared.connection.is_closed() {
                        true => *error = control.browser_gone(),
                        false => {
                            error.message += " Its session was released, or its browser closed."
                        }
                    }
                }
                caller.reply(Reply::Ran(Box::new(outcome)));
            }
        }
    }

    /// A browser that was just killed takes a moment to look dead. Asking it first means that the
    /// request goes to its successor untouched, instead of failing half-way.
    fn admit(&mut self, caller: &Caller, control: &mut Link) -> bool {
        match self.tabs.check_browser(control, &Budget::new(BROWSER_PATIENCE)) {
            Ok(_) => return caller.take(Some(self.waker.clone())),
            Err(_) if control.is_closed() => caller.turn_away(Reply::Closing),
            Err(_) => caller.refuse(
                ErrorKind::Unavailable.error("The browser does not answer. Use `restart`."),
            ),
        }
        false
    }

    fn perform(&mut self, gate: Gate, interpreter: &mut Interpreter) -> Outcome {
        let shared = gate.shared;
        let mut job = Job::new(self, gate);
        let worked = without_panic(shared, || job.work(interpreter));
        without_panic(shared, || Ok(job.finish(worked)))
            .unwrap_or_else(|error| Outcome { error: Some(error), ..Outcome::default() })
    }
}

pub fn without_panic<T>(shared: &Shared, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(ErrorKind::Uncertain.error(format!(
            "A fault in novi-browser stopped the call part-way. Look at the page before repeating \
             it. {} has the details.",
            shared.profile.home().worker_log_path().display()
        )))
    })
}
