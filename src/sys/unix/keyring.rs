//! The system's keyring, through `secret-tool` or macOS's `security`. Values travel by pipe, never
//! as arguments.

use crate::bail;
use crate::base::{ErrorKind, Result, Secret};
use crate::sys::spawn::{self, Finished};
use std::io;
use std::process::Command;
use std::time::Duration;

const SERVICE: &str = "novi-browser";
/// A locked keyring waits for a person, who may not be there.
const PATIENCE: Duration = Duration::from_secs(10);
const MACOS: bool = cfg!(target_os = "macos");
/// How `security` exits when there is no such item.
const MACOS_NOT_FOUND: i32 = 44;

/// `None` if the keyring has no such secret; `Unavailable` if there is no keyring to ask.
pub fn get(name: &str) -> Result<Option<Secret>> {
    let answer = if MACOS {
        run("security", &["find-generic-password", "-s", SERVICE, "-a", name, "-g"], "")?
    } else {
        run("secret-tool", &["lookup", "--", "service", SERVICE, "username", name], "")?
    };
    if is_not_found(&answer) {
        return Ok(None);
    }
    check_success(&answer)?;
    Ok(if MACOS { macos_password(&answer.stderr) } else { Some(answer.stdout) }.map(Secret::new))
}

pub fn set(name: &str, value: &Secret) -> Result<()> {
    if MACOS {
        let account = name.replace('\\', "\\\\").replace('"', "\\\"");
        let hex = data_encoding::HEXLOWER.encode(value.expose().as_bytes());
        let line = format!("add-generic-password -U -s {SERVICE} -a \"{account}\" -X {hex}\n");
        check_success(&run("security", &["-i"], &line)?)?;
    } else {
        let label = format!("--label={SERVICE}: {name}");
        let arguments = ["store", &label, "--", "service", SERVICE, "username", name];
        check_success(&run("secret-tool", &arguments, value.expose())?)?;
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
        run("security", &["delete-generic-password", "-s", SERVICE, "-a", name], "")?
    } else {
        run("secret-tool", &["clear", "--", "service", SERVICE, "username", name], "")?
    };
    if is_not_found(&answer) {
        return Ok(false);
    }
    check_success(&answer)?;
    Ok(true)
}

/// `security -g` prints `password: "text"`, or `password: 0xHEX  "escaped"` when the text is not
/// plain ASCII.
fn macos_password(report: &str) -> Option<String> {
    let value = report.lines().find_map(|line| line.strip_prefix("password: "))?;
    match value.strip_prefix("0x") {
        Some(rest) => {
            let hex = rest.split(' ').next()?;
            String::from_utf8(data_encoding::HEXUPPER_PERMISSIVE.decode(hex.as_bytes()).ok()?).ok()
        }
        None => Some(
            value
                .trim_matches(' ')
                .strip_prefix('"')
                .and_then(|v| v.strip_suffix('"'))
                .unwrap_or("")
                .into(),
        ),
    }
}

fn is_not_found(answer: &Finished) -> bool {
    if MACOS {
        answer.code == Some(MACOS_NOT_FOUND)
    } else {
        answer.code == Some(1) && answer.stderr.is_empty()
    }
}

fn check_success(answer: &Finished) -> Result<()> {
    if answer.code != Some(0) {
        bail!(
            Unavailable,
            "The keyring cannot be used: {}.",
            answer.stderr.trim().trim_end_matches('.')
        );
    }
    Ok(())
}

fn run(program: &str, arguments: &[&str], input: &str) -> Result<Finished> {
    spawn::ask(Command::new(program).args(arguments), input, PATIENCE).map_err(|cause| {
        ErrorKind::Unavailable.error(match cause.kind() {
            io::ErrorKind::TimedOut => format!("The keyring gave {cause}. Unlock it."),
            _ => format!("The keyring needs {program}: {cause}."),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_of_macos_spellings_are_read() {
        assert_eq!(macos_password("password: \"a \"b\"\"\n").as_deref(), Some("a \"b\""));
        assert_eq!(
            macos_password("password: 0xEAB080  \"\\352\\260\\200\"\n").as_deref(),
            Some("가")
        );
        assert_eq!(macos_password("password: \n").as_deref(), Some(""));
    }
}
