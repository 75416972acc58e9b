//! The SSH relay: with `NOVI_BROWSER_REMOTE` set, a call runs on that machine, and the files that
//! it wrote come back.

pub mod far;
pub mod payload;

use super::Cancel;
use crate::api::{settings, wire};
use crate::bail;
use crate::base::{ErrorKind, Result, after, id, text};
use crate::store::file_error;
use crate::sys::spawn::read_aside;
use payload::{
    FILES_BYTES, GREETING, LINE_BYTES, RelayRequest, RelayResponse, RelayedFile, UnsentFile,
};
use serde::Serialize;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// The argument that makes the program the relay's far end.
pub const COMMAND: &str = "_remote";
const CONNECT_PATIENCE: Duration = Duration::from_secs(60);
const LOGIN_OUTPUT_BYTES: u64 = 1 << 20;
const TICK: Duration = Duration::from_millis(50);

/// The machine that calls run on.
#[derive(Debug, Clone)]
pub struct Remote(String);

/// What a call came to there.
#[derive(Debug)]
pub struct Relayed {
    pub code: u8,
    pub stdout: String,
    pub stderr: String,
    pub files: Files,
}

/// Its fields are `--json` output.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Files {
    /// Now in the caller's folder.
    pub copied: Vec<String>,
    pub not_copied: Vec<UnsentFile>,
}

impl Files {
    pub fn notices(&self) -> String {
        let copied = self.copied.iter().map(|name| format!("! Copied to this folder: {name}\n"));
        let left = self.not_copied.iter().map(|UnsentFile { name, why }| {
            format!(
                "! Not copied: {:?}: {}.\n",
                text::clip(name, 100),
                brief(why).trim_end_matches('.')
            )
        });
        copied.chain(left).collect()
    }
}

/// The files that `--put` names. The far side knows each by the last part of its path.
pub fn parcels<'a>(paths: impl Iterator<Item = &'a str>) -> Result<Vec<RelayedFile>> {
    let (mut parcels, mut total) = (Vec::<RelayedFile>::new(), 0);
    for path in paths.map(Path::new) {
        let unreadable =
            |cause| ErrorKind::Usage.error(format!("Cannot put {}: {cause}.", path.display()));
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut bytes = Vec::new();
        let file = fs::File::open(path).map_err(unreadable)?;
        total +=
            file.take(payload::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64;
        let objection = payload::objection(&name, bytes.len() as u64)
            .or(parcels
                .iter()
                .any(|other| other.name == name)
                .then_some("another file has the same name"))
            .or((total > FILES_BYTES).then_some("the files are over the limit of 100 MB in all"));
        if let Some(why) = objection {
            bail!(Usage, "Cannot put {}: {why}.", path.display());
        }
        parcels.push(RelayedFile { name, bytes });
    }
    Ok(parcels)
}

impl Remote {
    pub fn configured() -> Result<Option<Self>> {
        match settings::REMOTE.text() {
            // ssh would read it as an option.
            Some(host) if host.starts_with('-') || host.contains(char::is_whitespace) => {
                Err(settings::REMOTE.invalid("a host for ssh, such as user@host"))
            }
            host => Ok(host.map(Self)),
        }
    }

    /// Carries out the order, and copies what it wrote into `folder`. An order is never sent twice.
    pub fn run(&self, order: &RelayRequest, folder: &Path, cancel: &Cancel) -> Result<Relayed> {
        let mut ssh = Command::new("ssh")
            .args(["-o", "BatchMode=yes", &self.0, "novi-browser", COMMAND])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| {
                ErrorKind::Unavailable.error(format!("Cannot run ssh: {cause}. Install OpenSSH."))
            })?;
        let answered = self.converse(&mut ssh, order, cancel);
        let _ = ssh.kill();
        let _ = ssh.wait();
        let RelayResponse { code, stdout, mut stderr, files: parcels, left } = answered?;
        let Some(mut code) = code else {
            bail!(
                Uncertain,
                "The command was killed on {}, so any part of it may have run.",
                self.0
            );
        };
        let mut files = Files { copied: Vec::new(), not_copied: left };
        for parcel in parcels {
            match place(folder, &parcel) {
                Ok(()) => files.copied.push(parcel.name),
                Err(error) => {
                    code = code.max(1);
                    stderr += &format!(
                        "error: The command ran, but a file of its was not copied. {error}\n"
                    );
                    files.not_copied.push(UnsentFile { name: parcel.name, why: error.to_string() });
                }
            }
        }
        Ok(Relayed { code, stdout, stderr, files })
    }

    fn converse(
        &self,
        ssh: &mut Child,
        order: &RelayRequest,
        cancel: &Cancel,
    ) -> Result<RelayResponse> {
        let (host, complaints) = (&self.0, read_aside(ssh.stderr.take()));
        let complaint =
            || brief(&complaints.recv_timeout(Duration::from_secs(2)).unwrap_or_default());
        let ((sender, lines), stdout) = (mpsc::channel(), ssh.stdout.take());
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout?);
            let mut login =
                stdout.by_ref().take(LOGIN_OUTPUT_BYTES).split(b'\n').map_while(|line| line.ok());
            sender.send(login.find(|line| line.trim_ascii() == GREETING.as_bytes())?).ok()?;
            sender.send(read_line(&mut stdout, LINE_BYTES)).ok()
        });
        if next_line(&lines, after(CONNECT_PATIENCE), cancel)?.is_none() {
            bail!(
                Unavailable,
                "Cannot reach novi-browser on {host}, so nothing ran. {} This must work with no \
                 prompt: ssh {host} novi-browser --version",
                complaint()
            );
        }
        // A failure shows as a missing answer. The pipe stays open, because its end stops the
        // command.
        let _ = ssh.stdin.as_ref().map(|pipe| wire::send(pipe, order));
        match next_line(&lines, after(Duration::MAX), cancel)? {
            Some(line) if line.ends_with(b"\n") => RelayResponse::parse(&line),
            _ => bail!(
                Uncertain,
                "The connection to {host} ended before it answered, so any part of the call may \
                 have run. It was not sent again. {}",
                complaint()
            ),
        }
    }
}

fn next_line(
    lines: &Receiver<Vec<u8>>,
    until: Instant,
    cancel: &Cancel,
) -> Result<Option<Vec<u8>>> {
    loop {
        if cancel.is_cancelled() {
            bail!(Cancelled, "The call was cancelled.");
        }
        match lines.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) if Instant::now() < until => {}
            received => return Ok(received.ok()),
        }
    }
}

/// As much of a line as came. It is whole if it ends in a line feed.
fn read_line(from: &mut impl BufRead, most: u64) -> Vec<u8> {
    let mut line = Vec::new();
    let _ = from.take(most).read_until(b'\n', &mut line);
    line
}

/// Replaces whatever has the name. A link is replaced too, and never written through.
fn place(folder: &Path, file: &RelayedFile) -> Result<()> {
    let (draft, path) =
        (folder.join(format!(".{}.tmp", id::random_hex(8)?)), folder.join(&file.name));
    fs::write(&draft, &file.bytes).and_then(|()| fs::rename(&draft, &path)).map_err(|cause| {
        let _ = fs::remove_file(&draft);
        file_error("write", &path, &cause)
    })
}

/// Another machine's words, on one line.
fn brief(said: &str) -> String {
    let words =
        said.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    text::clip(&words.collect::<Vec<_>>().join(" "), 400)
}
