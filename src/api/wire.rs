//! What a caller and a worker say to each other, one JSON line at a time.
//!
//! A connection carries `Hello`, `Welcome`, one `Request`, any number of `Interim`s with their
//! `Answer`s, and one `Reply`. The caller cancels by closing it. `Hello`, `Welcome` and
//! `Request::Stop` must keep their form for good: they are how a new program replaces an old
//! worker.

use super::Call;
use crate::base::{Error, Result, Secret};
use crate::store::{Auth, Cookie, Recipe};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

/// Goes up whenever an older worker could not serve a newer caller.
pub const PROTOCOL: u32 = 4;

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub token: Secret,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Welcome {
    pub protocol: u32,
    pub window: Window,
    /// The mark of the provider that the worker was started with.
    #[serde(default)]
    pub provider: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Window {
    Headless,
    Headed,
    /// A window with no debugging channel: only a person can use it.
    Plain,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Run(Box<Run>),
    Status,
    /// Ends one session, and the worker if no other is left.
    Release {
        session: String,
    },
    Stop(StopWhen),
    Tabs,
    GetCookies,
    AddCookies(Vec<Cookie>),
    /// The local storage of these origins.
    GetStorage(Vec<String>),
    AddStorage(Vec<crate::store::OriginStorage>),
    /// Empties each of these origins first.
    ReplaceStorage(Vec<crate::store::OriginStorage>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopWhen {
    Now,
    /// No command is running.
    Idle,
    /// No session is left.
    Unused,
    /// No session but this one has run a command lately.
    OnlyUsedBy(String),
}

/// Work for one session.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub session: String,
    pub isolated: bool,
    /// Bring the session's tab to the front.
    pub focus: bool,
    /// The exact name of the site that the caller named.
    pub site: Option<String>,
    /// The caller's folder, which relative paths start from.
    pub folder: PathBuf,
    /// The caller's folder for temporary files.
    pub temporary: PathBuf,
    pub audit_log: PathBuf,
    pub timeout: Duration,
    pub wants_progress: bool,
    /// What `arg()` gives.
    #[serde(default)]
    pub arguments: Vec<(String, String)>,
    pub work: Work,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Script(String),
    Python(PythonScript),
    Recipe(RecipeRun),
    /// Gives the session's address for CDP clients, as the output.
    CdpUrl,
    Helper(Call),
    /// Checks the login, leaves the site on show for a person if that fails, then makes the call,
    /// if any.
    Open(Option<Call>),
    /// Takes a tab that no session owns, and shows it.
    Adopt(String),
    Check,
    Login,
    Resume(Resume),
    Share(Handover),
}

/// A script for the caller's own Python.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PythonScript {
    pub code: String,
    /// Where it was read from.
    pub file: Option<PathBuf>,
    pub program: PathBuf,
    pub environment: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecipeRun {
    pub recipe: Recipe,
    /// The name or path that the caller gave, for advice.
    pub word: String,
    /// The line to start at.
    pub from: Option<u32>,
    pub checks_login: bool,
    /// For one row of many.
    pub row: Option<RowKeys>,
}

/// The ledger keys that say what became of a row.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowKeys {
    /// Those that the recipe opens itself.
    Own(Vec<String>),
    /// One that is opened for it, before anything that may be irreversible.
    Claim(String),
}

impl RowKeys {
    pub fn all(&self) -> &[String] {
        match self {
            Self::Own(keys) => keys,
            Self::Claim(key) => std::slice::from_ref(key),
        }
    }
}

/// How a session is shared with a person.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Handover {
    pub note: Option<String>,
    /// The person has control as soon as they come. Otherwise they watch first.
    pub asks_for_help: bool,
    /// Show the site's sign-in page.
    pub to_sign_in: bool,
    /// Without the live view's link, the share only keeps the browser open for longer.
    pub wants_link: bool,
}

/// Carries on the work that waits for a person's yes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resume {
    pub id: String,
    pub consent: Consent,
    /// The agent never saw the answer that asked for the yes.
    pub repeats_output: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    /// Whatever the approval's file says.
    Recorded,
    /// The agent says that the person agreed.
    Confirmed,
    Declined,
}

impl Work {
    /// For logs, which hold no arguments.
    pub fn name(&self) -> &str {
        match self {
            Self::Script(_) => "exec",
            Self::Helper(call) => &call.helper,
            Self::Python(_) => "exec --python",
            Self::Recipe(_) => "run",
            Self::CdpUrl => "cdp-url",
            Self::Open(_) => "open",
            Self::Adopt(_) => "adopt",
            Self::Check => "check",
            Self::Login => "login",
            Self::Share(_) => "view",
            Self::Resume(_) => "resume",
        }
    }

    /// The size of the script, or of the call as JSON.
    pub fn chars(&self) -> usize {
        match self {
            Self::Script(code) | Self::Python(PythonScript { code, .. }) => code.chars().count(),
            Self::Recipe(run) => run.word.chars().count(),
            Self::Helper(call) | Self::Open(Some(call)) => {
                serde_json::to_string(call).map_or(0, |it| it.chars().count())
            }
            _ => 0,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromWorker {
    Interim(Interim),
    Reply(Reply),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Interim {
    /// The step that is starting.
    Progress(String),
    /// Secrets come from the caller's own environment and keyring. Answered by `Answer::Secret`.
    SecretWanted(String),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Secret(Result<Secret>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Ran(Box<Outcome>),
    Status(WorkerStatus),
    Released {
        was_live: bool,
        stopped: bool,
    },
    Stopped,
    Tabs(Vec<LooseTab>),
    Cookies(Vec<Cookie>),
    /// With the names of those that the browser refused.
    CookiesAdded(Vec<String>),
    Storage(Vec<crate::store::OriginStorage>),
    /// With a sentence for each origin that the browser refused.
    StorageAdded(Vec<String>),
    /// The worker is ending and has not touched the request, so it may go to the next worker.
    Closing,
    Failed(Error),
}

/// What a session's work came to. A failure keeps what was printed before it.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// What had to be rebuilt first, and what was lost.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restored: Vec<String>,
    pub output: String,
    /// What a script wrote to `sys.stderr`, and what it logged.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    pub notices: Vec<String>,
    /// Site notes that this session has not seen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
    /// The result of `Open`, `Check` or `Login`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub login: Option<LoginState>,
    /// The live view's link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<String>,
    /// Files that the work wrote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoginState {
    pub site: String,
    pub auth: Auth,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    pub url: String,
    pub title: String,
}

/// A tab that no session owns.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LooseTab {
    pub id: String,
    pub url: String,
    pub title: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorkerStatus {
    pub pid: u32,
    /// Without credentials. `None` for the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// We did not start the browser, so it outlives the worker.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub borrowed: bool,
    pub window: Window,
    pub sessions: Vec<SessionStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SessionStatus {
    pub session: String,
    pub isolated: bool,
    pub busy: bool,
    pub idle_seconds: u64,
    /// Their URLs.
    pub tabs: Vec<String>,
}

/// Writes one message in a single call, so that it leaves as one packet.
pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)
}

/// Reads one message of at most `most` bytes.
pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead, most: u64) -> io::Result<T> {
    Ok(serde_json::from_slice(&read_line(from, most)?)?)
}

fn read_line(from: &mut dyn BufRead, most: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    from.take(most).read_until(b'\n', &mut line)?;
    if line.last() == Some(&b'\n') {
        Ok(line)
    } else if line.len() as u64 == most {
        Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("a message is longer than {most} bytes"),
        ))
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
