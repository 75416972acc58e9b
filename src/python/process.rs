//! Starting the process, writing to it, and ending it with all that it started.

use super::ToPython;
use super::output::{Event, Reader, Stream};
use crate::base::{Error, ErrorKind, Result, id};
use crate::cdp::Waker;
use crate::sys::{process, spawn};
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

const BOOT: &str = include_str!("py/boot.py");
/// Each imports only those before it.
const MODULES: [(&str, &str); 4] = [
    ("novi_channel", include_str!("py/novi_channel.py")),
    ("novi_playwright", include_str!("py/novi_playwright.py")),
    ("novi_helpers", include_str!("py/novi_helpers.py")),
    ("novi_runner", include_str!("py/novi_runner.py")),
];

/// Dropping it ends the process and its children.
pub struct Process {
    program: PathBuf,
    child: Child,
    /// A thread does the writing, which blocks if the process has stopped reading.
    input: Sender<Vec<u8>>,
    events: Receiver<Event>,
    printed_bytes: Arc<AtomicUsize>,
}

impl Process {
    /// `helpers` become global functions. `waker` is woken for each event.
    pub fn start(
        program: &Path,
        folder: &Path,
        environment: &BTreeMap<String, String>,
        helpers: &[&str],
        waker: &Waker,
    ) -> Result<Self> {
        let mark = id::random_hex(16)?;
        let mut command = Command::new(program);
        command.args(["-u", "-c", BOOT]).current_dir(folder).env_clear().envs(environment);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = spawn::in_group(command).map_err(|cause| cannot_start(program, cause))?;
        let (input, lines) = mpsc::channel();
        let (sender, events) = mpsc::channel();
        let printed_bytes = Arc::default();
        let mut process = Self { program: program.into(), child, input, events, printed_bytes };
        process
            .start_threads(lines, &sender, &mark, waker)
            .map_err(|cause| cannot_start(program, cause))?;
        process.write(&serde_json::json!({ "modules": MODULES, "mark": mark, "helpers": helpers }));
        Ok(process)
    }

    fn start_threads(
        &mut self,
        lines: Receiver<Vec<u8>>,
        events: &Sender<Event>,
        mark: &str,
        waker: &Waker,
    ) -> io::Result<()> {
        let pipes = (self.child.stdin.take(), self.child.stdout.take(), self.child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let write = move || lines.iter().try_for_each(|line| stdin.write_all(&line));
        thread::Builder::new().name("python-input".into()).spawn(write)?;
        let sources: [(Stream, Box<dyn Read + Send>); 2] =
            [(Stream::Output, Box::new(stdout)), (Stream::Errors, Box::new(stderr))];
        for (stream, source) in sources {
            let printed_bytes = self.printed_bytes.clone();
            let reader = Reader { stream, mark: mark.into(), printed_bytes };
            let (events, waker) = (events.clone(), waker.clone());
            let deliver = move |event| {
                if events.send(event).is_ok() {
                    waker.wake();
                }
            };
            let read = move || reader.read(source, deliver);
            thread::Builder::new().name("python-output".into()).spawn(read)?;
        }
        Ok(())
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn send(&self, message: &ToPython) {
        if matches!(message, ToPython::Run(_)) {
            self.printed_bytes.store(0, Ordering::Relaxed);
        }
        self.write(message);
    }

    fn write(&self, message: &impl serde::Serialize) {
        let mut line = serde_json::to_vec(message).unwrap_or_default();
        line.push(b'\n');
        // If the process has gone, its streams say so.
        let _ = self.input.send(line);
    }

    pub fn next_event(&self) -> Option<Event> {
        self.events.try_recv().ok()
    }

    /// `None` while it runs. Once it has exited, its children are ended, which closes its streams.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().ok()??;
        process::kill_group(self.child.id());
        Some(status)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        process::kill_group(self.child.id());
        let _ = self.child.wait();
    }
}

pub fn cannot_start(program: &Path, cause: impl std::fmt::Display) -> Error {
    ErrorKind::Unavailable.error(format!(
        "Cannot run {}: {cause}. Install Python 3.10 or later, or name one in \
         NOVI_BROWSER_PYTHON. Without --python, exec needs none.",
        program.display()
    ))
}
