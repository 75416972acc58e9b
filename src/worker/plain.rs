//! A worker whose browser has no debugging channel. It only holds the profile until the person
//! closes the window.

use super::address::ProfileLease;
use super::listener::Listener;
use super::{log, report_ready};
use crate::api::wire::{Reply, Request, StopWhen, Window, WorkerStatus};
use crate::base::{ErrorKind, Result};
use crate::browser::{Browser, PlainWindow};
use crate::session::CookieKeeper;
use crate::store::{Profile, RunRecord};
use crate::sys::process;
use std::sync::mpsc;
use std::time::{Duration, Instant};

pub fn serve(profile: &Profile, lease: ProfileLease, page: &str) -> Result<()> {
    let started = Instant::now();
    hand_cookies_to_chrome(profile)?;
    let window = PlainWindow::launch(profile, page)?;
    let (pid, (closed, ending)) = (window.pid(), mpsc::channel());
    let (stop, name) = (closed.clone(), profile.name().clone());
    let listener = Listener::open(&lease, Window::Plain, move |request, caller| match request {
        Request::Stop(StopWhen::Now) => drop(stop.send(Some(caller))),
        Request::Release { .. } => {
            caller.turn_away(Reply::Released { was_live: false, stopped: false })
        }
        Request::Status => {
            let status = WorkerStatus {
                pid: std::process::id(),
                provider: None,
                borrowed: false,
                window: Window::Plain,
                sessions: Vec::new(),
            };
            caller.turn_away(Reply::Status(status));
        }
        _ => caller.refuse(ErrorKind::Busy.error(format!(
            "A person has {name} open in a plain window. Control resumes when they close it, or \
             after `close {name}`."
        ))),
    })?;
    std::thread::spawn(move || {
        let second = Duration::from_secs(1);
        while !process::wait_until_gone(pid, second) && !process::is_asked_to_end() {}
        closed.send(None).is_ok()
    });
    process::catch_end_signals();
    report_ready(profile);
    log(profile, "started a plain window");

    let waiting = ending.recv().ok().flatten();
    listener.close();
    let engine = window.brand.name().into();
    let leftover = window.close() as u64;
    let (account, closed) = (profile.name().to_string(), "window closed".into());
    let seconds = started.elapsed().as_secs_f64().round();
    let run = RunRecord {
        account,
        headed: true,
        seconds,
        leftover,
        closed,
        engine,
        ..RunRecord::default()
    };
    if let Err(error) = profile.home().record_run(run) {
        log(profile, &error.message);
    }
    drop(lease);
    waiting
        .into_iter()
        .chain(ending.try_iter().flatten())
        .for_each(|caller| caller.turn_away(Reply::Stopped));
    listener.await_replies();
    Ok(())
}

/// Nothing can read the cookies that the person makes, so Chrome's own store has to be the one that
/// counts: it is brought up to date, and the saved set, which would overwrite it at the next start,
/// is dropped.
fn hand_cookies_to_chrome(profile: &Profile) -> Result<()> {
    if !profile.saved_cookies().is_ok_and(|saved| saved.is_some()) {
        return Ok(());
    }
    let browser = Browser::launch(profile, Window::Headless)?;
    CookieKeeper::restore(profile, &browser)?;
    if browser.close() > 0 {
        return Err(ErrorKind::Failed
            .error("The browser did not close cleanly, so no window was opened. Try again."));
    }
    profile.discard_saved_cookies()
}
