//! `setup`, `install` and `completions`.

use super::{Context, Report};
use crate::api::settings;
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
use crate::browser::{self, Brand};
use crate::commands;
use crate::setup;
use crate::setup::clients::{self, Client, Entry};
use crate::setup::guide::{self, State};
use crate::store::Home;
use crate::sys::spawn;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// When `setup` downloads Chrome for Testing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Download {
    Never,
    IfNoBrowser,
    Always,
}

#[derive(Debug, Default, Serialize)]
pub struct SetUp {
    pub guides: Vec<Guide>,
    /// The program that a new profile would use.
    pub browser: Option<PathBuf>,
    pub preferred: Option<String>,
    /// The version of Chrome for Testing that was installed.
    pub downloaded: Option<String>,
    #[serde(skip)]
    remarks: Vec<String>,
    #[serde(skip)]
    failure: Option<Error>,
}

#[derive(Debug, Serialize)]
pub struct Guide {
    pub path: PathBuf,
    /// As it was before `setup`.
    pub found: State,
}

/// A part that fails does not keep the other from being done.
pub fn setup(context: &Context, preferred: Option<&str>, download: Download) -> Result<SetUp> {
    let read = |name: &str| {
        let brand = Brand::parse(&name.to_lowercase()).filter(|brand| *brand != Brand::Shell);
        brand.ok_or_else(|| {
            ErrorKind::Usage
                .error(format!("--browser takes chrome, chromium or edge, not {name:?}."))
        })
    };
    let (home, wants_guides) = (&context.home, !settings::NO_GUIDE_INSTALL.is_on()?);
    home.record_setup(preferred.map(read).transpose()?.map(Brand::name))?;
    let mut done = SetUp { preferred: home.setup()?.browser, ..SetUp::default() };
    let places = if wants_guides { guide::places() } else { Vec::new() };
    if places.is_empty() {
        let turned_off = format!("{} is set", settings::NO_GUIDE_INSTALL.variable);
        let why = if wants_guides { "there is no ~/.claude or ~/.codex" } else { &turned_off };
        done.remarks.push(format!("No guide was installed: {why}."));
    }
    for path in places {
        match guide::refresh(&path) {
            Ok(found) => done.guides.push(Guide { path, found }),
            Err(error) => done.failure = Some(error),
        }
    }
    if let Err(error) = done.provide_browser(home, download) {
        done.failure = Some(error);
    }
    Ok(done)
}

impl SetUp {
    fn provide_browser(&mut self, home: &Home, download: Download) -> Result<()> {
        // A browser that the user named and that is missing is not made up for by another.
        let is_named = settings::CHROME.text().or(settings::ENGINE.text()).is_some();
        if download == Download::Always
            || download == Download::IfNoBrowser && !is_named && browser::find(home, None).is_err()
        {
            self.downloaded = Some(setup::download_chrome(home)?.version);
        }
        let found = match browser::find(home, None) {
            Err(_) if download == Download::Never => return Ok(()),
            found => found?,
        };
        let is_used = |name: &&str| found.brand == Brand::parse(name);
        if let Some(preferred) =
            self.preferred.as_deref().filter(|name| !is_named && !is_used(name))
        {
            self.remarks.push(format!(
                "{preferred} is not installed. New profiles will use it once it is."
            ));
        }
        self.browser = Some(found.path);
        Ok(())
    }
}

impl Report for SetUp {
    fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }
}

impl fmt::Display for SetUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guides = self.guides.iter().map(|Guide { path, found }| match found {
            State::Missing | State::Outdated => format!("Wrote the guide to {}.", path.display()),
            State::Current => format!("The guide at {} is current.", path.display()),
            State::Edited => {
                format!("Left your edited guide at {}. Delete it to get ours.", path.display())
            }
        });
        let mut lines: Vec<String> = guides.chain(self.remarks.iter().cloned()).collect();
        lines.extend(
            self.downloaded
                .iter()
                .map(|version| format!("Installed Chrome for Testing {version}.")),
        );
        lines.extend(
            self.browser.iter().map(|program| format!("The browser is {}.", program.display())),
        );
        f.write_str(&lines.join("\n"))
    }
}

#[derive(Debug, Serialize)]
pub struct Installed {
    /// The client's configuration. `generic` has none.
    pub file: Option<PathBuf>,
    /// Whether the file had to change. With `dry_run` it has not.
    pub changed: bool,
    pub dry_run: bool,
    /// The entry, as a file with nothing else would hold it.
    pub entry: String,
    /// How many tools the server listed in the handshake.
    pub tools: usize,
    /// What the client's user must know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

/// The flags of `install`.
#[derive(Debug, Clone, Copy)]
pub struct InstallOptions {
    pub dry_run: bool,
    pub stateless: bool,
    pub approve_tools: bool,
}

const CODEX_ASKS: &str = "Codex asks before each tool that acts, and `codex exec`, which cannot \
     ask, cancels it. To allow them all: novi-browser install codex --approve-tools";
const CODEX_DOES_NOT_ASK: &str = "Codex runs these tools without asking. To have paying, deleting \
     and uploading wait for you: novi-browser policy --preset strict";
const GEMINI_NEEDS_TRUST: &str = "Gemini CLI starts servers only in a folder that you have trusted. \
     Elsewhere `gemini mcp list` shows this one as disabled.";

pub fn install(context: &Context, name: &str, options: InstallOptions) -> Result<Installed> {
    let InstallOptions { dry_run, stateless, approve_tools } = options;
    let Some(client) = Client::parse(name) else {
        bail!(
            Usage,
            "There is no client {name:?}. Choose claude, codex, cursor, gemini, opencode, vscode, \
             or generic for any other."
        );
    };
    if stateless && client != Client::Codex {
        bail!(
            Usage,
            "--stateless is for codex alone. Other clients choose their protocol version \
             themselves."
        );
    }
    if approve_tools && client != Client::Codex {
        bail!(
            Usage,
            "--approve-tools is for codex alone. Allow the tools in {name}'s own settings."
        );
    }
    let Some(program) =
        spawn::own_program().ok().and_then(|path| path.into_os_string().into_string().ok())
    else {
        bail!(
            Failed,
            "This program's path cannot be written as text. Move it to a folder with a plain name."
        );
    };
    // A client does not start its servers from this shell, and must still find the same logins.
    let home = settings::HOME
        .text()
        .map(|_| (settings::HOME.variable, context.home.root().display().to_string()));
    let variables = home.into_iter().collect();
    let entry = Entry { program, variables, stateless, approves_tools: approve_tools };
    let tools = setup::handshake(&entry)?;
    let alone = client.with_entry("", &entry).map_err(|cause| ErrorKind::Failed.error(cause))?;
    let mut installed =
        Installed { file: client.file(), changed: false, dry_run, entry: alone, tools, note: None };
    let Some(path) = &installed.file else { return Ok(installed) };
    let before = clients::read(path)?;
    let after = client.with_entry(&before, &entry).map_err(|cause| {
        ErrorKind::File.error(format!(
            "Cannot add to {}: {cause}. It was left as it is; fix that first.",
            path.display()
        ))
    })?;
    installed.changed = after != before;
    installed.note = match client {
        Client::Codex if clients::codex_asks(&after) => Some(CODEX_ASKS),
        Client::Codex => Some(CODEX_DOES_NOT_ASK),
        Client::Gemini => Some(GEMINI_NEEDS_TRUST),
        _ => None,
    };
    if installed.changed && !dry_run {
        clients::write(path, &after)?;
    }
    Ok(installed)
}

impl Report for Installed {}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (entry, tools) = (self.entry.trim_end(), self.tools);
        let Some(file) = self.file.as_ref().map(|file| file.display()) else {
            return f.write_str(entry);
        };
        write!(f, "The server answered with {tools} tools. ")?;
        match (self.changed, self.dry_run) {
            (false, _) => write!(f, "{file} already has its entry."),
            (true, true) => write!(f, "Without --dry-run, this is merged into {file}:\n{entry}"),
            (true, false) => write!(f, "Its entry is now in {file}. Restart the client to use it."),
        }?;
        self.note.map_or(Ok(()), |note| write!(f, "\n{note}"))
    }
}

#[derive(Debug, Serialize)]
pub struct Completions {
    pub script: String,
}

pub fn completions(shell: &str) -> Result<Completions> {
    let Some(script) = commands::completions(shell) else {
        bail!(
            Usage,
            "There are no completions for {shell:?}. Choose bash, zsh, fish or powershell."
        );
    };
    Ok(Completions { script })
}

impl Report for Completions {}

impl fmt::Display for Completions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.script.trim_end())
    }
}
