//! Starting the worker, the browser and other programs.

pub use super::os::spawn::*;

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Our ends of a browser's debugging pipe.
pub struct DebugPipe {
    pub from_browser: PipeReader,
    pub to_browser: PipeWriter,
}

/// The program to start workers from. Once an update has replaced this one, that is the new file.
pub fn own_program() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    // Linux marks the link to a replaced executable in this way.
    Ok(path
        .to_str()
        .and_then(|text| text.strip_suffix(" (deleted)"))
        .map_or_else(|| path.clone(), PathBuf::from))
}

/// How a program ended, and what it printed.
#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program on `input` to its end. One that takes longer than `patience` is killed, and that
/// is `TimedOut`.
pub fn ask(command: &mut Command, input: &str, patience: Duration) -> io::Result<Finished> {
    let deadline = Instant::now() + patience;
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, input) = (child.stdin.take(), input.to_owned());
    std::thread::spawn(move || stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
    let outputs = [read_aside(child.stdout.take()), read_aside(child.stderr.take())];
    let [stdout, stderr] =
        outputs.map(|text| text.recv_timeout(deadline.saturating_duration_since(Instant::now())));
    while Instant::now() < deadline && matches!(child.try_wait(), Ok(None)) {
        std::thread::sleep(Duration::from_millis(1));
    }
    let _ = child.kill();
    match (child.wait()?.code(), stdout, stderr) {
        (code, Ok(stdout), Ok(stderr)) => Ok(Finished { code, stdout, stderr }),
        _ => Err(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("no answer in {} s", patience.as_secs()),
        )),
    }
}

/// Reads to the end on a thread of its own.
pub fn read_aside(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_ended() {
        let error =
            ask(Command::new("sleep").arg("600"), "", Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
        assert_eq!(
            ask(&mut Command::new("cat"), "가\n", Duration::from_secs(60)).unwrap().stdout,
            "가\n"
        );
    }
}
