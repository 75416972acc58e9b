//! The worker's main thread. It alone launches and closes the browser and starts and ends sessions.

use super::address::ProfileLease;
use super::listener::Listener;
use super::person::PersonWatch;
use super::{dropped, log, report_ready, report_waiting};
use crate::api::limits::SESSIONS_PER_WORKER;
use crate::api::settings;
use crate::api::wire::{Reply, Request, Run, StopWhen, Window, Work, WorkerStatus};
use crate::bail;
use crate::base::{Budget, Result, after};
use crate::browser::{Browser, describe_provider};
use crate::cdp::Link;
use crate::cdp::target::GetTargets;
use crate::page::LocalStorage;
use crate::session::{Caller, PageSettings, Session, WorkerState, without_panic};
use crate::store::{Profile, Provider, RunRecord};
use crate::sys::process;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

const HEADLESS_IDLE: Duration = Duration::from_secs(5 * 60);
const HEADED_IDLE: Duration = Duration::from_secs(30 * 60);
/// While a person has been sent for, whatever the settings say.
const SHARED_IDLE: Duration = Duration::from_secs(60 * 60);
/// A session that ran a command this lately keeps the browser from being restarted by another.
const IN_USE: Duration = Duration::from_secs(2 * 60);
/// How often sessions and memory are looked at.
const ROUND: Duration = Duration::from_secs(30);
/// For the local storage of several hundred origins.
const STORAGE_TIME: Duration = Duration::from_secs(300);
/// How often cookies are saved and signals looked for. Pages renew their cookies between calls, and
/// a person who has signed in may quit the browser at once.
const TICK: Duration = Duration::from_secs(1);
const SESSION_END_PATIENCE: Duration = Duration::from_secs(5);

struct Supervisor {
    shared: Arc<WorkerState>,
    browser: Browser,
    /// How a provider that is not the default is shown.
    provider: Option<String>,
    is_borrowed: bool,
    link: Link,
    requests: Receiver<(Request, Arc<Caller>)>,
    sessions: Vec<Session>,
    /// Only a browser with a window has one.
    person: Option<PersonWatch>,
    idle_limit: Duration,
    /// The last use that no live session accounts for.
    last_used: Instant,
    next_save: Instant,
    next_round: Instant,
    logs_requests: bool,
}

/// Why the worker ends, and who is waiting to hear that it has.
struct Ending {
    why: &'static str,
    waiting: Option<(Arc<Caller>, Reply)>,
}

pub fn serve(
    profile: &Profile,
    provider: &Provider,
    lease: ProfileLease,
    window: Window,
) -> Result<()> {
    let started = Instant::now();
    let idle_limit = settings::IDLE_SECONDS.seconds()?;
    let (logs_requests, page_settings) = (settings::LOG.is_on()?, PageSettings::read(profile)?);
    let capabilities = provider.kind.capabilities();
    if capabilities.is_leased {
        // From the first request on, a signal must not leave a slot taken.
        process::catch_end_signals();
    }
    let browser = Browser::open(profile, provider, window, &report_waiting)?;
    let window = browser.window;
    let idle_limit =
        idle_limit.unwrap_or(if window == Window::Headless { HEADLESS_IDLE } else { HEADED_IDLE });
    let shared = Arc::new(WorkerState::new(profile, &browser, page_settings)?);
    shared.add_start_notices(dropped::take_notice(profile, provider));
    let (link, (sender, requests)) = (browser.connection.link(), mpsc::channel());
    let waker = link.waker();
    let listener = Listener::open(&lease, window, move |request, caller| {
        if let Err(mpsc::SendError((_, caller))) = sender.send((request, caller)) {
            Caller::turn_away(&caller, Reply::Closing);
        }
        waker.wake();
    })?;
    process::catch_end_signals();
    report_ready(profile);
    log(profile, &format!("started {} ({window:?})", browser.engine()));

    let (sessions, last_used, next_round) = (Vec::new(), Instant::now(), after(ROUND));
    let next_save = after(TICK);
    let person = (window == Window::Headed).then(|| PersonWatch::new(&browser.connection));
    let mut supervisor = Supervisor {
        shared,
        browser,
        provider: (!provider.is_default()).then(|| describe_provider(provider)),
        is_borrowed: !capabilities.owns_browser,
        link,
        requests,
        sessions,
        person,
        idle_limit,
        last_used,
        next_save,
        next_round,
        logs_requests,
    };
    let ending = supervisor.run();
    listener.close();
    if supervisor.browser.connection.is_closed() && supervisor.browser.launched.is_none() {
        dropped::remember(profile, provider, &supervisor.link.browser_gone());
    }
    let turned_away = supervisor.close(ending.why, started);
    drop(lease);
    turned_away.try_iter().for_each(|(_, caller)| caller.turn_away(Reply::Closing));
    drop(turned_away);
    if let Some((caller, reply)) = ending.waiting {
        caller.reply(reply);
    }
    listener.await_replies();
    profile.home().forget_old_sessions();
    [profile.dir(), profile.home().root()].into_iter().for_each(crate::store::remove_old_drafts);
    Ok(())
}

impl Supervisor {
    fn run(&mut self) -> Ending {
        loop {
            if process::is_asked_to_end() {
                return Ending { why: "signal", waiting: None };
            }
            if self.browser.connection.is_closed() {
                return Ending { why: "browser exited", waiting: None };
            }
            while let Ok((request, caller)) = self.requests.try_recv() {
                match without_panic(&self.shared.clone(), || self.handle(request, &caller)) {
                    Ok(Some(ending)) => return ending,
                    Ok(None) => {}
                    Err(error) => caller.refuse(error),
                }
            }
            self.browser.keep_alive();
            if Instant::now() >= self.next_save {
                self.save();
            }
            if Instant::now() >= self.next_round {
                self.next_round = after(ROUND);
                self.shared.note_memory(self.browser.used_mb());
                self.save_storage();
                self.end_idle_sessions();
                self.look_for_person();
            }
            let idle = self
                .sessions
                .iter()
                .map(Session::idle_for)
                .fold(self.last_used.elapsed(), Duration::min);
            let is_shared = !self.shared.shares.open().is_empty();
            let limit = if is_shared { self.idle_limit.max(SHARED_IDLE) } else { self.idle_limit };
            if idle < limit {
                self.link.next(self.next_save.min(after(TICK.min(limit - idle))));
            } else if !self.look_for_person() {
                return Ending { why: "idle", waiting: None };
            }
        }
    }

    fn handle(&mut self, request: Request, caller: &Arc<Caller>) -> Result<Option<Ending>> {
        self.sessions.retain(Session::is_alive);
        let end_with = |why, reply| {
            caller.take(None).then(|| Ending { why, waiting: Some((caller.clone(), reply)) })
        };
        match request {
            Request::Run(run) => self.dispatch(*run, caller)?,
            Request::Status => caller.turn_away(Reply::Status(WorkerStatus {
                pid: std::process::id(),
                provider: self.provider.clone(),
                borrowed: self.is_borrowed,
                window: self.shared.window,
                sessions: self.sessions.iter().map(Session::status).collect(),
            })),
            Request::Release { session } => {
                match self.sessions.iter().position(|live| live.id == session) {
                    Some(_) if self.sessions.len() == 1 => {
                        return Ok(end_with(
                            "released",
                            Reply::Released { was_live: true, stopped: true },
                        ));
                    }
                    Some(place) => {
                        self.last_used = Instant::now();
                        self.sessions.remove(place).release(Some(caller.clone()));
                    }
                    None => caller.turn_away(Reply::Released { was_live: false, stopped: false }),
                }
            }
            Request::Stop(when) => return Ok(end_with(self.may_stop(&when)?, Reply::Stopped)),
            Request::Tabs => match self.link.call(None, &GetTargets {}, &Budget::new(ROUND)) {
                Err(_) if self.link.is_closed() => caller.turn_away(Reply::Closing),
                all => caller
                    .turn_away(Reply::Tabs(crate::page::loose_tabs(&self.link, all?.target_infos))),
            },
            Request::GetCookies => caller.turn_away(Reply::Cookies(self.shared.cookies.all()?)),
            Request::AddCookies(cookies) => {
                caller.turn_away(Reply::CookiesAdded(self.shared.add_cookies(&cookies)?))
            }
            Request::GetStorage(origins) => self.use_storage(caller, move |storage, budget| {
                storage.read(&origins, budget).map(Reply::Storage)
            }),
            Request::AddStorage(origins) => {
                let shared = self.shared.clone();
                self.use_storage(caller, move |storage, budget| {
                    let refused = storage.write(&origins, budget)?;
                    shared
                        .save_storage(&Vec::from_iter(origins.into_iter().map(|it| it.origin)))?;
                    Ok(Reply::StorageAdded(refused))
                });
            }
            Request::ReplaceStorage(origins) => self.use_storage(caller, move |storage, budget| {
                storage.replace(&origins, budget).map(Reply::StorageAdded)
            }),
        }
        Ok(None)
    }

    /// On a thread of its own, because each origin takes a page load and sessions must not wait.
    fn use_storage(
        &mut self,
        caller: &Arc<Caller>,
        work: impl FnOnce(&LocalStorage, &Budget) -> Result<Reply> + Send + 'static,
    ) {
        self.last_used = Instant::now();
        let (storage, caller) = (self.shared.local_storage(), caller.clone());
        std::thread::spawn(move || {
            caller
                .turn_away(work(&storage, &Budget::new(STORAGE_TIME)).unwrap_or_else(Reply::Failed))
        });
    }

    fn dispatch(&mut self, run: Run, caller: &Arc<Caller>) -> Result<()> {
        self.end_idle_sessions();
        if self.logs_requests {
            log(&self.shared.profile, &format!("session {:?}: {}", run.session, run.work.name()));
        }
        if matches!(&run.work, Work::Share(handover) if handover.wants_link) {
            crate::viewer::listen(&self.shared)?;
        }
        let place = match self.sessions.iter().position(|live| live.id == run.session) {
            Some(place) => place,
            None if self.sessions.len() >= SESSIONS_PER_WORKER => bail!(
                Busy,
                "{} has {SESSIONS_PER_WORKER} sessions, which is the limit. `sessions` lists \
                 them, and `close --session ID` releases one.",
                self.shared.profile.name()
            ),
            None => {
                self.sessions.push(Session::start(&run, &self.shared)?);
                self.sessions.len() - 1
            }
        };
        self.sessions[place].submit(run, caller.clone())
    }

    /// The reason to record, or `Busy`.
    fn may_stop(&self, when: &StopWhen) -> Result<&'static str> {
        let stands_in_the_way = |session: &&Session| match when {
            StopWhen::Now => false,
            StopWhen::Idle => session.is_busy(),
            StopWhen::Unused => true,
            StopWhen::OnlyUsedBy(own) => {
                session.is_busy() || (session.id != *own && session.idle_for() < IN_USE)
            }
        };
        let name = self.shared.profile.name();
        if let Some(session) = self.sessions.iter().find(stands_in_the_way) {
            let (id, seconds) = (&session.id, session.idle_for().as_secs());
            bail!(
                Busy,
                "{name}'s browser has to restart for this, but the session {id:?} used it \
                 {seconds} s ago. Try again when that has been idle for 2 minutes, or release it: \
                 close {name} --session ID"
            );
        }
        Ok(match when {
            StopWhen::Now => "close",
            StopWhen::Unused => "made room",
            StopWhen::Idle | StopWhen::OnlyUsedBy(_) => "restart",
        })
    }

    /// Frees the tabs of headless sessions that were left for twice the browser's own idle time.
    fn end_idle_sessions(&mut self) {
        if self.shared.window == Window::Headless {
            let limit = self.idle_limit.saturating_mul(2);
            let shares = self.shared.shares.open();
            let is_awaited = |session: &Session| {
                let share = shares.iter().find(|share| share.session == session.id);
                share.is_some_and(|share| {
                    share.state().is_watched || session.idle_for() < SHARED_IDLE
                })
            };
            let is_left =
                |session: &mut Session| session.idle_for() >= limit && !is_awaited(session);
            self.sessions.extract_if(.., is_left).for_each(|idle| idle.release(None));
        }
    }

    fn look_for_person(&mut self) -> bool {
        let is_there = self.person.as_mut().is_some_and(PersonWatch::saw_activity);
        if is_there {
            self.last_used = Instant::now();
        }
        is_there
    }

    fn save(&mut self) {
        self.next_save = after(TICK);
        if !self.browser.connection.is_closed()
            && let Err(error) = self.shared.cookies.save()
        {
            self.next_save = after(ROUND);
            log(&self.shared.profile, &format!("cookies were not saved: {error}"));
        }
    }

    /// Of the pages that are open, which may change it between calls.
    fn save_storage(&self) {
        let statuses = self.sessions.iter().map(Session::status);
        let urls = statuses.filter(|status| !status.isolated).flat_map(|status| status.tabs);
        if !self.browser.connection.is_closed()
            && let Err(error) = self.shared.save_storage(&Vec::from_iter(urls))
        {
            log(&self.shared.profile, &format!("local storage was not saved: {error}"));
        }
    }

    /// Gives back the requests that were never looked at.
    fn close(mut self, why: &str, started: Instant) -> Receiver<(Request, Arc<Caller>)> {
        self.sessions.iter().for_each(Session::interrupt);
        self.save_storage();
        let deadline = after(SESSION_END_PATIENCE);
        self.sessions.drain(..).for_each(|session| session.await_end(deadline));
        self.save();
        self.shared.note_memory(self.browser.used_mb());
        let engine = self.browser.engine();
        let has_flushed = !self.browser.connection.is_closed();
        let leftover = self.browser.close() as u64;
        let (closed, seconds) =
            (why.into(), (started.elapsed().as_secs_f64() * 10.0).round() / 10.0);
        let profile = &self.shared.profile;
        // Another Chrome may use that folder next, and what is done there must not be undone by our
        // older set.
        if profile.is_in_other_folder()
            && has_flushed
            && leftover == 0
            && let Err(error) = profile.discard_saved_cookies()
        {
            log(profile, &error.message);
        }
        let recorded = profile.home().record_run(RunRecord {
            closed,
            seconds,
            engine,
            leftover,
            ..self.shared.tally()
        });
        log(
            profile,
            &format!(
                "closed: {why}{}",
                recorded.err().map(|error| format!(". {error}")).unwrap_or_default()
            ),
        );
        self.requests
    }
}
