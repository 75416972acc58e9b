//! `exec --python`: hands a script to the session's Python process, and serves it until it ends.

mod questions;
mod values;

use super::host::ScriptHost;
use super::{helpers, playwright};
use crate::api::wire::PythonScript;
use crate::base::{Error, ErrorKind, Result, after, text};
use crate::python::{
    self, Ending, Event, FromPython, MOST_OUTPUT_BYTES, Process, Script, Stream, ToPython,
};
use crate::script::Host;
use crate::session::request::Request;
use crate::session::{clients, sharing};
use std::process::ExitStatus;
use std::time::{Duration, Instant};
use values::KeptObjects;

/// How long an interrupted script may take to stop.
const GRACE: Duration = Duration::from_secs(2);
/// A process that has died wakes nobody while a child of it holds its streams.
const RECHECK: Duration = Duration::from_millis(100);
const WHAT_STAYS: &str = "Its variables are gone; the tabs and logins stay.";

/// A session's Python process, from its first script on.
pub struct Python {
    process: Process,
    objects: KeptObjects,
}

pub(in crate::session) fn run(request: &mut Request, script: &PythonScript) -> Result<()> {
    request.guard.policy().allow_python("--python")?;
    let (mut python, is_new) = match take_running(request, script) {
        Some(python) => (python, false),
        None => (start(request, script)?, true),
    };
    python.process.send(&ToPython::Run(Script {
        code: &script.code,
        file: script.file.as_deref(),
        folder: &request.run.folder,
        environment: &script.environment,
    }));
    let mut run = ScriptRun { has_started: !is_new, ..ScriptRun::default() };
    let served = run.serve(request, &mut python);
    if request.session.clients.take_used() {
        request.mark_waited();
    }
    playwright::report_held_input(request);
    let ending = served?;
    request.session.python = Some(python);
    report(request, ending, run.stop.map(|stop| stop.error))
}

/// The process of the last script, if it can run this one.
fn take_running(request: &mut Request, script: &PythonScript) -> Option<Python> {
    let mut python = request.session.python.take()?;
    let loss = match python.process.exit_status() {
        Some(status) => format!("Python ended after the last script ({status})."),
        None if python.process.program() == script.program => return Some(python),
        None => format!("The last script ran in {}.", python.process.program().display()),
    };
    request.notice(format!("{loss} This one runs in a new process, without its variables."));
    None
}

fn start(request: &Request, script: &PythonScript) -> Result<Python> {
    let names: Vec<&str> = helpers::all().map(|helper| helper.name).collect();
    let waker = request.session.clients.waker();
    let process =
        Process::start(&script.program, &request.run.folder, &script.environment, &names, waker)?;
    Ok(Python { process, objects: KeptObjects::default() })
}

/// One script, from being sent until its process has reported its end.
#[derive(Default)]
struct ScriptRun {
    /// Our module runs in the process, so the interpreter is a fit one.
    has_started: bool,
    /// What it wrote to standard error before that.
    complaint: String,
    stop: Option<Stop>,
    ending: Option<Ending>,
    is_flushed: bool,
    closed_streams: usize,
}

struct Stop {
    error: Error,
    kill_at: Instant,
}

impl ScriptRun {
    /// An error means that the process is lost.
    fn serve(&mut self, request: &mut Request, python: &mut Python) -> Result<Ending> {
        loop {
            if self.is_flushed
                && let Some(ending) = self.ending.take()
            {
                return Ok(ending);
            }
            if let Err(error) = request.caller.budget.check() {
                self.interrupt(python, error);
            }
            if let Some(stop) = self.stop.take_if(|stop| stop.kill_at <= Instant::now()) {
                let Stop { error, .. } = stop;
                return Err(error.kind.error(format!(
                    "{error} The script did not stop when interrupted, so Python was ended. \
                     {WHAT_STAYS}"
                )));
            }
            if request.session.tabs.browser_is_gone() {
                return Err(request.worker.connection.link().browser_gone());
            }
            clients::serve(request);
            match python.process.next_event() {
                Some(event) => self.take_event(request, python, event)?,
                None => self.wait(request, python)?,
            }
        }
    }

    fn wait(&mut self, request: &mut Request, python: &mut Python) -> Result<()> {
        if let Some(status) = python.process.exit_status()
            && self.closed_streams == 2
        {
            return Err(self.explain_exit(python, status));
        }
        sharing::attend_to_person(request.worker, request.session);
        let due = request.session.clients.next_attendance();
        let recheck = after(if self.closed_streams > 0 { RECHECK / 20 } else { RECHECK });
        request.session.tabs.idle(if due > Instant::now() { due.min(recheck) } else { recheck });
        Ok(())
    }

    fn take_event(
        &mut self,
        request: &mut Request,
        python: &mut Python,
        event: Event,
    ) -> Result<()> {
        match event {
            Event::Printed(Stream::Output, text) => ScriptHost(request).print(&text),
            Event::Printed(Stream::Errors, text) if self.has_started => {
                ScriptHost(request).print_error(&text);
            }
            Event::Printed(Stream::Errors, text) => self.complaint.push_str(&text),
            Event::Message(FromPython::Started) => {
                self.has_started = true;
                ScriptHost(request).print_error(&self.complaint);
            }
            Event::Message(FromPython::Question(question)) => {
                let answer = match &self.stop {
                    Some(stop) => Err(stop.error.clone().into()),
                    None => questions::answer(request, &mut python.objects, question),
                };
                let reply = questions::reply(answer, self.stop.is_some());
                if let ToPython::Error(error) = &reply
                    && error.kind.ends_request()
                {
                    // The reply itself raises KeyboardInterrupt.
                    let error = error.kind.error(&error.message);
                    self.stop.get_or_insert(Stop { error, kill_at: after(GRACE) });
                }
                python.process.send(&reply);
            }
            Event::Message(FromPython::Done(ending)) => self.ending = Some(ending),
            Event::Message(FromPython::Flushed) => self.is_flushed = true,
            Event::Garbled(cause) => {
                return Err(ErrorKind::Script.error(format!(
                    "Python sent a message that cannot be read ({cause}), and was ended. \
                     {WHAT_STAYS}"
                )));
            }
            Event::Flooded => {
                let error = ErrorKind::Script.error(format!(
                    "The script was stopped: its output is over the limit of {} MB. Write to a \
                     file instead.",
                    MOST_OUTPUT_BYTES >> 20
                ));
                self.interrupt(python, error);
            }
            Event::Closed => self.closed_streams += 1,
        }
        Ok(())
    }

    fn interrupt(&mut self, python: &Python, error: Error) {
        if self.stop.is_none() {
            python.process.send(&ToPython::Interrupt);
            self.stop = Some(Stop { error, kill_at: after(GRACE) });
        }
    }

    fn explain_exit(&self, python: &Python, status: ExitStatus) -> Error {
        if self.has_started {
            return ErrorKind::Script.error(format!(
                "Python ended in the middle of the script ({status}). {WHAT_STAYS}"
            ));
        }
        let cause = match self.complaint.lines().rfind(|line| !line.trim().is_empty()) {
            Some(line) => text::clip(line.trim_end_matches('.'), 300),
            None => format!("it ended at once ({status})"),
        };
        python::cannot_start(python.process.program(), cause)
    }
}

fn report(request: &mut Request, ending: Ending, stop: Option<Error>) -> Result<()> {
    if let Some(value) = &ending.value {
        request.say(value);
    }
    if ending.has_disconnected {
        request.notice(
            "Playwright was disconnected, so that the call that was cut off cannot act later. page \
             and ctx connect again; its other objects, routes and handlers are gone.",
        );
    }
    match (ending.failure, stop) {
        (None, None) => Ok(()),
        (failure, Some(stop)) => {
            let traceback = failure.map(|failure| failure.traceback).unwrap_or_default();
            Err(stop.kind.error(traceback + &stop.message))
        }
        (Some(failure), None) => {
            let kind = failure.kind.unwrap_or(ErrorKind::Script);
            Err(kind.error(failure.traceback + &failure.summary))
        }
    }
}
