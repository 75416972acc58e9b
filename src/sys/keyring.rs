//! The system's keyring, through `secret-tool` or macOS's `security`. Values travel by pipe, never as arguments.

use crate::bail;
use crate::base::{ErrorKind, Result, Secret};
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const SERVICE: &str = "novi-browser";
/// A locked keyring waits for a person, who may not be there.
const PATIENCE: Duration = Duration::from_secs(10);
const MACOS: bool = cfg!(target_os = "macos");
/// How `security` exits when there is no such item.
const MACOS_NOT_FOUND: i32 = 44;

/// `None` if the keyring has no such secret; `Unavailable` if there is no keyring to ask.
pub fn get(name: &str) -> Result<Option<Secret>> {
    let answer = if MACOS {
        run("security", &["find-generic-password", "-s", SERVICE, "-a", name, "-g"], "", PATIENCE)?
    } else {
        run("secret-tool", &["lookup", "--", "service", SERVICE, "username", name], "", PATIENCE)?
    };
    if answer.is_not_found() {
        return Ok(None);
    }
    let answer = answer.success()?;
    Ok(if MACOS { macos_password(&answer.stderr) } else { Some(answer.stdout) }.map(Secret::new))
}

pub fn set(name: &str, value: &Secret) -> Result<()> {
    if MACOS {
        let account = name.replace('\\', "\\\\").replace('"', "\\\"");
        let hex = data_encoding::HEXLOWER.encode(value.expose().as_bytes());
        let line = format!("add-generic-password -U -s {SERVICE} -a \"{account}\" -X {hex}\n");
        run("security", &["-i"], &line, PATIENCE)?.success()?;
    } else {
        let label = format!("--label={SERVICE}: {name}");
        let arguments = ["store", &label, "--", "service", SERVICE, "username", name];
        run("secret-tool", &arguments, value.expose(), PATIENCE)?.success()?;
    }
    // Both programs can cut a long value short and still exit with 0.
    if get(name)?.as_ref() != Some(value) {
        remove(name)?;
        bail!(Unavailable, "The keyring did not keep the value whole.");
    }
    Ok(())
}

/// Whether there was such a secret.
pub fn remove(name: &str) -> Result<bool> {
    let answer = if MACOS {
        run("security", &["delete-generic-password", "-s", SERVICE, "-a", name], "", PATIENCE)?
    } else {
        run("secret-tool", &["clear", "--", "service", SERVICE, "username", name], "", PATIENCE)?
    };
    if answer.is_not_found() { Ok(false) } else { answer.success().map(|_| true) }
}

/// `security -g` prints `password: "text"`, or `password: 0xHEX  "escaped"` when the text is not plain ASCII.
fn macos_password(report: &str) -> Option<String> {
    let value = report.lines().find_map(|line| line.strip_prefix("password: "))?;
    match value.strip_prefix("0x") {
        Some(rest) => {
            let hex = rest.split(' ').next()?;
            String::from_utf8(data_encoding::HEXUPPER_PERMISSIVE.decode(hex.as_bytes()).ok()?).ok()
        }
        None => Some(value.trim_matches(' ').strip_prefix('"').and_then(|v| v.strip_suffix('"')).unwrap_or("").into()),
    }
}

struct Answer {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Answer {
    fn is_not_found(&self) -> bool {
        if MACOS { self.code == Some(MACOS_NOT_FOUND) } else { self.code == Some(1) && self.stderr.is_empty() }
    }

    fn success(self) -> Result<Self> {
        if self.code != Some(0) {
            bail!(Unavailable, "The keyring cannot be used: {}.", self.stderr.trim().trim_end_matches('.'));
        }
        Ok(self)
    }
}

fn run(program: &str, arguments: &[&str], input: &str, patience: Duration) -> Result<Answer> {
    let deadline = Instant::now() + patience;
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|cause| ErrorKind::Unavailable.error(format!("The keyring needs {program}: {cause}.")))?;
    let (stdin, input) = (child.stdin.take(), input.to_owned());
    std::thread::spawn(move || stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
    let outputs = [read_aside(child.stdout.take()), read_aside(child.stderr.take())];
    let [stdout, stderr] = outputs.map(|text| text.recv_timeout(deadline.saturating_duration_since(Instant::now())));
    while Instant::now() < deadline && matches!(child.try_wait(), Ok(None)) {
        std::thread::sleep(Duration::from_millis(1));
    }
    let _ = child.kill();
    match (child.wait().map(|status| status.code()), stdout, stderr) {
        (Ok(code), Ok(stdout), Ok(stderr)) => Ok(Answer { code, stdout, stderr }),
        _ => bail!(Unavailable, "The keyring gave no answer in {} s. Unlock it.", patience.as_secs()),
    }
}

fn read_aside(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_of_macos_spellings_are_read() {
        assert_eq!(macos_password("password: \"a \"b\"\"\n").as_deref(), Some("a \"b\""));
        assert_eq!(macos_password("password: 0xEAB080  \"\\352\\260\\200\"\n").as_deref(), Some("가"));
        assert_eq!(macos_password("password: \n").as_deref(), Some(""));
    }

    #[test]
    #[cfg(unix)]
    fn a_program_that_hangs_is_ended() {
        let error = run("sleep", &["600"], "", Duration::from_millis(50)).err().unwrap();
        assert!(error.message.contains("no answer"), "{error}");
        assert_eq!(run("cat", &[], "가\n", PATIENCE).unwrap().stdout, "가\n");
    }
}
