//! The table of `NOVI_BROWSER_…` variables.

use crate::base::{Error, ErrorKind, Result};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug)]
pub struct Setting {
    pub variable: &'static str,
    pub doc: &'static str,
}

macro_rules! settings {
    ($($name:ident: $doc:literal,)+) => {
        $(pub const $name: Setting = Setting { variable: concat!("NOVI_BROWSER_", stringify!($name)), doc: $doc };)+
        pub const ALL: &[Setting] = &[$($name),+];
    };
}

settings! {
    HOME: "The data home. Default: ~/.novi-browser",
    PROFILE: "The profile to use when none is named and the session has used none",
    SESSION: "The session to use when --session is not given",
    CHROME: "The browser's executable",
    CHROME_ARGS: "More arguments for the browser. Quotes group words",
    ENGINE: "chrome, chromium, edge, or shell for the headless shell",
    PROXY: "A proxy server for the browser, with user:password@ if it needs one, or none to bypass the system's",
    CDP_ENDPOINT: "The cdp provider's browser, where --cdp names none. It also makes cdp the guest's \
         provider",
    CDP_HEADERS: "Headers for that browser, as a JSON object",
    CDP_DEFAULT_CONTEXT: "1 makes the guest use that browser's own cookie jar, as some farms need",
    GRID_URL: "The grid provider's Selenium Grid, where --grid names none. It also makes grid the \
         guest's provider",
    GRID_WAIT_SECONDS: "How long to wait for a browser from a full Grid. Default: 60",
    GRID_CAPABILITIES: "More capabilities to ask the Grid for, as a JSON object",
    WEBMCP: "1 lets pages offer WebMCP tools, in browsers that start from now on",
    HEADED: "1 starts browsers with a window",
    IDLE_SECONDS: "Close an unused browser after this long. Default: 300, or 1800 with a window",
    MAX_WORKERS: "How many browsers may run at once. Default: 4",
    MIN_FREE_MB: "Memory to leave free when starting a second browser. Default: 3072, or a quarter of RAM \
         if less",
    ACTION_TIMEOUT_MS: "How long an action waits for its target to be ready. Default: 3000",
    SETTLE_TIMEOUT_MS: "How long an action waits for the work that it started. Default: 5000",
    DIALOG_TIMEOUT_MS: "How long a confirm or prompt dialog stays open. Default: 120000",
    EVENT_ENTRIES: "How many console messages, errors and requests a tab keeps, of each. Default: 1000",
    DOWNLOAD_DIR: "Where downloads land. Default: the profile's downloads folder",
    PYTHON: "The interpreter of `exec --python`. Default: the virtual environment's, or python3",
    EXEC: "python makes --python the default of `exec`. Default: builtin",
    HTTP_TOKEN: "The bearer token of `mcp --http`. Default: one is made and printed",
    AUDIT_PATH: "The audit log. Default: audit.jsonl in the data home",
    LOG: "1 adds a line for each request to worker.log",
    TRACE: "A file to which a worker that starts now logs its CDP traffic, with timings",
    REMOTE: "user@host: run every command and MCP tool on that machine, through ssh",
    AGENT_MODEL: "The model that `agent` uses. Default: sonnet",
    IN_AGENT: "Set by `agent` for the program that it starts, which then cannot run `agent`",
    SHARE_CMD: "A command that tells a person of `open --headed` or `--view`. It may hold {url}, {note} \
         and more",
    DOWNLOAD_BASE: "A mirror to download Chrome for Testing from",
    NO_GUIDE_INSTALL: "1 keeps the guide from being written under ~/.claude and ~/.codex",
    NO_UPDATE_CHECK: "1 turns off the daily look for a new release",
    AUTO_UPDATE: "0 only announces a new release",
    VERSION_URL: "The URL of the release manifest. Default: the one built into a release",
    UPDATE_SOURCE: "The URL of the folder with the release archives, or of one archive. Default: beside the \
         manifest",
}

/// The start of the name of each variable that holds a secret.
pub const SECRET_PREFIX: &str = "NOVI_BROWSER_SECRET_";

/// A variable that is empty counts as not set.
impl Setting {
    pub fn text(&self) -> Option<String> {
        let value = std::env::var_os(self.variable)?;
        Some(value.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Made absolute, because the worker runs in another folder.
    pub fn path(&self) -> Option<PathBuf> {
        std::path::absolute(std::env::var_os(self.variable)?).ok()
    }

    pub fn is_on(&self) -> Result<bool> {
        match self.text().map(|text| text.to_lowercase()).as_deref() {
            None | Some("0" | "false" | "no" | "off") => Ok(false),
            Some("1" | "true" | "yes" | "on") => Ok(true),
            Some(_) => Err(self.invalid("1 or 0")),
        }
    }

    pub fn count(&self) -> Result<Option<u64>> {
        self.text().map(|text| text.parse().map_err(|_| self.invalid("a whole number"))).transpose()
    }

    pub fn milliseconds(&self) -> Result<Option<Duration>> {
        Ok(self.count()?.map(Duration::from_millis))
    }

    pub fn seconds(&self) -> Result<Option<Duration>> {
        let read = |text: String| {
            Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|span| !span.is_zero())
        };
        self.text()
            .map(|text| read(text).ok_or_else(|| self.invalid("a number of seconds above 0")))
            .transpose()
    }

    pub fn invalid(&self, wanted: &str) -> Error {
        let (variable, value) = (self.variable, self.text().unwrap_or_default());
        ErrorKind::Usage.error(format!("{variable} is {value:?}, but it must be {wanted}."))
    }
}
