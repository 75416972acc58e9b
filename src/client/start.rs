//! Starting a worker. Of callers that want one at the same moment, one starts it and the rest wait
//! their turn.

use super::connection::{Cancel, Conversation, WorkerConnection};
use super::{WORKER_PATIENCE, admission, reach, sandbox};
use crate::api::settings;
use crate::api::wire::{self, Window};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::browser;
use crate::store::{FileLock, Profile, Provider};
use crate::sys::{machine, spawn};
use crate::worker::{self, StartReport, WorkerOptions};
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::Command;

/// What a request needs of the worker that takes it.
#[derive(Debug, Default)]
pub struct Launch<'a> {
    /// The session that asks. Its own use of a worker does not stand in the way of a restart.
    pub session: &'a str,
    /// `Headed` or `Plain`. With `None`, any worker will do.
    pub window: Option<Window>,
    /// What a plain window opens at.
    pub page: Option<&'a str>,
}

impl Launch<'_> {
    /// Fails if this cannot be had, so that no running browser is stopped in vain.
    pub fn check(&self) -> Result<()> {
        self.window.map_or(Ok(()), |_| require_display())
    }

    /// A borrowed browser has a window or not, as its owner chose.
    pub fn under(&self, provider: &Provider) -> Result<Self> {
        if self.window == Some(Window::Plain) && !provider.kind.is_managed() {
            bail!(
                Usage,
                "--plain needs a browser that we start, and this profile's provider is {}.",
                provider.kind
            );
        }
        let window = if provider.kind.is_managed() { self.window } else { None };
        Ok(Self { window, ..*self })
    }
}

pub(super) fn start(
    profile: &Profile,
    provider: &Provider,
    launch: &Launch,
    conversation: &Conversation,
) -> Result<WorkerConnection> {
    let _turn = take_turn(&profile.worker_dir())?;
    if let Some(connection) = reach(profile, WORKER_PATIENCE)? {
        return Ok(connection);
    }
    sandbox::check_sockets()?;
    let by_default = if settings::HEADED.is_on()? { Window::Headed } else { Window::Headless };
    let window = launch.window.unwrap_or(by_default);
    if window != Window::Headless && provider.kind.is_managed() {
        require_display()?;
    }
    browser::give_back_abandoned(profile.home());
    // Held until the worker is there to be counted.
    let place = take_turn(profile.home().root())?;
    if profile.worker() == 0 {
        admission::admit(profile, provider.kind.is_managed())?;
    }
    // A slow endpoint must not hold up other profiles, and its browser takes none of our memory.
    let _place = provider.kind.is_managed().then_some(place);
    let home = profile.home().root().to_owned();
    let (provider, page) = (provider.clone(), launch.page.map(String::from));
    let (name, number) = (profile.name().clone(), profile.worker());
    let options = WorkerOptions { home, profile: name, number, provider, window, page };
    run(profile, options, conversation)?;
    reach(profile, WORKER_PATIENCE)?.ok_or_else(|| ended(profile))
}

fn require_display() -> Result<()> {
    if !machine::has_display() {
        bail!(
            Unavailable,
            "A window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. `open \
             --view` needs none: it prints a link at which a person can see the page and sign in."
        );
    }
    Ok(())
}

pub(super) fn take_turn(folder: &Path) -> Result<FileLock> {
    FileLock::take(&folder.join(".start.lock"), 2 * WORKER_PATIENCE)?.ok_or_else(|| {
        ErrorKind::Busy
            .error("Another command is stuck while starting a browser. End it, then try again.")
    })
}

/// Returns when the worker's browser has started.
fn run(profile: &Profile, mut options: WorkerOptions, conversation: &Conversation) -> Result<()> {
    let not_run = |cause: &dyn std::fmt::Display| {
        ErrorKind::Unavailable.error(format!("Cannot start a worker: {cause}."))
    };
    let mut command = Command::new(spawn::own_program().map_err(|cause| not_run(&cause))?);
    let Provider { cdp, grid, .. } = &mut options.provider;
    for (setting, url) in [(settings::CDP_ENDPOINT, cdp.take()), (settings::GRID_URL, grid.take())]
    {
        command.envs(url.map(|url| (setting.variable, url.expose().to_owned())));
    }
    command
        .arg(worker::COMMAND)
        .arg(serde_json::to_string(&options).map_err(|cause| not_run(&cause))?);
    command.stderr(profile.home().worker_log()?);
    // The worker asks each caller for a secret when it needs one, so neither it nor the browser
    // holds the rest.
    for (name, _) in std::env::vars_os()
        .filter(|(name, _)| name.to_string_lossy().starts_with(settings::SECRET_PREFIX))
    {
        command.env_remove(name);
    }
    let mut reports = BufReader::new(spawn::detached(command).map_err(|cause| not_run(&cause))?);
    loop {
        match wire::receive(&mut reports, 1 << 20).map_err(|_| ended(profile))? {
            StartReport::Finished(outcome) => return outcome,
            // The worker gives up when it finds that nobody reads its reports.
            StartReport::Waiting(_) if conversation.cancel.is_some_and(Cancel::is_cancelled) => {
                bail!(Cancelled, "The call was cancelled before it began.")
            }
            StartReport::Waiting(None) => {}
            StartReport::Waiting(Some(words)) => match conversation.progress {
                Some(tell) => tell(&words),
                None => drop(writeln!(std::io::stderr(), "{words}")),
            },
        }
    }
}

fn ended(profile: &Profile) -> crate::base::Error {
    let log = profile.home().worker_log_path();
    ErrorKind::Unavailable
        .error(format!("The worker ended as it started. {} may say why.", log.display()))
}
