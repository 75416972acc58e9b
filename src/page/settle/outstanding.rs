//! The notices for work that an action leaves outstanding, as `js/awaited.js` names it.

use crate::base::text::clip;
use crate::snapshot::clean;
use serde::Deserialize;
use std::time::Duration;

const GO_ON: &str = "Do not repeat it; wait() goes on waiting.";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Outstanding {
    /// Traced work that was not over in time.
    #[serde(skip)]
    Pending {
        jobs: Vec<String>,
    },
    /// A new page that shows nothing of its own yet.
    Shell,
    /// A sign of work, such as a spinner.
    Sign {
        what: String,
    },
    /// A call that answers later.
    Job {
        what: String,
    },
    /// A request was answered with no result, and the page has a way to get one later.
    Push {
        what: String,
    },
    Reply {
        what: String,
        replied: bool,
    },
    Timer {
        ms: f64,
    },
    /// An answer is arriving in parts.
    Changing,
    Stream,
    Poll,
    Loop,
}

impl Outstanding {
    /// `timeout` is given if the wait ran to it.
    pub fn notice(&self, timeout: Option<Duration>) -> String {
        let after = timeout.map(|timeout| format!("{} s", timeout.as_secs_f64()));
        match self {
            Self::Pending { jobs } => pending_notice(jobs),
            Self::Shell => "The page may still be loading. wait() goes on waiting.".into(),
            Self::Sign { what } => {
                format!("The page still shows a sign of work: {}. {GO_ON}", quoted(what))
            }
            Self::Job { what } => pending_notice(std::slice::from_ref(what)),
            Self::Push { what } => {
                format!("{}; its result may still be pushed or polled. {GO_ON}", quoted(what))
            }
            Self::Reply { what, replied: false } => {
                let when = after.map_or("yet".into(), |after| format!("after {after}"));
                format!("{}; no reply {when}. {GO_ON}", quoted(what))
            }
            Self::Reply { what, replied: true } => {
                format!("{}; its reply changed nothing so far. {GO_ON}", quoted(what))
            }
            Self::Timer { ms } => format!(
                "The action set a {:.1} s timer, which was not waited for. {GO_ON}",
                ms / 1000.0
            ),
            Self::Changing => {
                "What the action started is still changing the page. wait() waits for its end."
                    .into()
            }
            Self::Stream => format!("A response is still streaming. {GO_ON}"),
            Self::Poll | Self::Loop => {
                format!("The action started a poll or loop that is still running. {GO_ON}")
            }
        }
    }
}

fn pending_notice(pending: &[String]) -> String {
    let list: Vec<String> = pending.iter().take(3).map(|what| quoted(what)).collect();
    format!("Still pending: {}. The outcome may not be shown yet. {GO_ON}", list.join("; "))
}

/// For an action that sent something and has no outcome to show.
pub fn sent_notice(sent: &str) -> String {
    format!("{}, and the page did not change. Check before you repeat it.", quoted(sent))
}

/// For what the page asked of a person and did not get, as `js/main/calls.js` names it.
pub fn prompt_notice(prompt: &str) -> String {
    const PERSON: &str = "give a person a window with `open P --headed`.";
    match prompt {
        "passkey" => format!(
            "The page asked for a passkey, which only a person can give. Choose another way to \
             sign in, or {PERSON}"
        ),
        "file picker" => format!(
            "The page opened a file picker that upload() cannot answer. Look for a file input or \
             a drop zone, or {PERSON}"
        ),
        permission => format!(
            "The page asked for a permission ({}) and did not get it. Go on without it, or {PERSON}",
            quoted(permission)
        ),
    }
}

/// The words may be the page's.
fn quoted(what: &str) -> String {
    clip(&clean(what), 200)
}
