//! The session of a caller that named none. Agents start a new shell for each call, and must get
//! their tab back.

use crate::api::settings;
use crate::sys::process::{self, Process};

/// Ids that calling agents export.
const AGENT_VARIABLES: &[&str] = &["NOVI_CARD_ID", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];
const SHELLS: &[&str] = &[
    "sh",
    "bash",
    "dash",
    "ash",
    "zsh",
    "ksh",
    "fish",
    "csh",
    "tcsh",
    "nu",
    "pwsh",
    "powershell",
    "cmd",
];
/// Programs that run one command for somebody else.
const WRAPPERS: &[&str] = &[
    "env",
    "timeout",
    "time",
    "nice",
    "nohup",
    "setsid",
    "stdbuf",
    "sudo",
    "doas",
    "xargs",
    "flock",
    "strace",
    "bwrap",
    "sandbox-exec",
    "xvfb-run",
];

pub fn default_session() -> String {
    let exported = || {
        AGENT_VARIABLES.iter().find_map(|name| std::env::var(name).ok().filter(|id| !id.is_empty()))
    };
    settings::SESSION.text().or_else(exported).unwrap_or_else(session_of_process)
}

fn session_of_process() -> String {
    let parent = process::parent_pid();
    match lasting_ancestor(parent, process::inspect) {
        Some(ancestor) => format!("{}-{}", ancestor.pid, ancestor.started),
        None => format!("{parent}-0"),
    }
}

/// For a session's first answer, when it found nothing there. `None` if the caller named the
/// session.
pub(super) fn new_session_notice(session: &str) -> Option<String> {
    (session == session_of_process()).then(|| {
        format!(
            "This session ({session}) is new, so it has no page, refs or variables. It is named \
             after the calling process, so a wrapper script gets a new one on each run. To keep \
             one, set {} or pass --session, with the same name each time.",
            settings::SESSION.variable
        )
    })
}

fn lasting_ancestor(parent: u32, inspect: impl Fn(u32) -> Option<Process>) -> Option<Process> {
    let mut current = inspect(parent)?;
    while may_be_fleeting(&current)
        && let Some(above) = inspect(current.parent)
        && is_fleeting(&current, &above)
    {
        current = above;
    }
    Some(current)
}

fn program(process: &Process, place: usize) -> &str {
    let path = process.arguments.get(place).map_or("", String::as_str);
    // A login shell's name starts with a dash.
    path.rsplit(['/', '\\']).next().unwrap_or(path).trim_start_matches('-').trim_end_matches(".exe")
}

fn may_be_fleeting(process: &Process) -> bool {
    SHELLS.iter().chain(WRAPPERS).any(|name| *name == program(process, 0))
}

fn is_fleeting(process: &Process, parent: &Process) -> bool {
    let is_command_flag = |word: &String| {
        let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
        letters.is_some_and(|letters| letters.contains('c'))
            || ["--command", "-Command", "/c", "/C"].contains(&word.as_str())
    };
    let takes_value = |word: &str| ["-o", "-O", "+o", "+O", "-ExecutionPolicy"].contains(&word);
    let is_cmd_switch = |word: &str| word.len() == 2 && word.starts_with('/');
    let options = process.arguments.windows(2).take_while(|pair| {
        pair[1].starts_with(['-', '+']) || is_cmd_switch(&pair[1]) || takes_value(&pair[0])
    });
    // A wrapper may itself be a shell script, and a subshell is a copy of its parent.
    WRAPPERS.iter().any(|name| [program(process, 0), program(process, 1)].contains(name))
        || options.map(|pair| &pair[1]).any(is_command_flag)
        || process.arguments == parent.arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `chain` runs from the caller's parent upwards.
    fn check(chain: &[&str], lasting: &str) {
        let inspect = |pid: u32| {
            let arguments = chain.get(pid as usize)?.split(' ').map(String::from).collect();
            Some(Process { pid, parent: pid + 1, started: 0, arguments })
        };
        assert_eq!(lasting_ancestor(0, inspect).unwrap().arguments.join(" "), lasting);
    }

    #[test]
    fn one_shot_shells_and_wrappers_are_passed_over() {
        check(
            &["timeout 5 x", "/bin/bash -o pipefail -lc x", "sudo sh", "node agent", "-bash"],
            "node agent",
        );
        check(&["/bin/sh /usr/bin/xvfb-run x", "python job.py"], "python job.py");
        check(
            &[r"C:\Windows\cmd.exe /d /c x", "powershell.exe -NoLogo -Command x", "node.exe a"],
            "node.exe a",
        );
        check(&["sh -c x"], "sh -c x");
    }

    #[test]
    fn a_persons_shell_or_script_is_the_session() {
        check(&["-zsh", "tmux"], "-zsh");
        check(&["bash job.sh -c", "-zsh"], "bash job.sh -c");
        check(&["bash --norc", "bash --norc", "tmux"], "bash --norc");
    }
}
