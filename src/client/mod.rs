//! The caller's side of a worker: finding it, starting it, and one exchange with it.

mod admission;
mod connection;
pub mod relay;
pub mod sandbox;
mod start;

pub use admission::BROWSER_MB;
pub use connection::{Cancel, Conversation};
pub use start::Launch;

use crate::api::settings;
use crate::api::wire::{PROTOCOL, Reply, Request, StopWhen};
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
use crate::browser;
use crate::store::{Home, Profile, ProfileName, Provider, ProviderKind};
use crate::worker::is_running;
use connection::WorkerConnection;
use std::time::{Duration, Instant};

/// Longer than a browser may take to start or to close.
const WORKER_PATIENCE: Duration = Duration::from_secs(60);
/// How often a request may find its worker closing before something is plainly wrong.
const ATTEMPTS: usize = 5;

/// Sends the request to the profile's worker, which is started or restarted as `launch` needs.
pub fn ask(
    profile: &Profile,
    request: &Request,
    launch: &Launch,
    conversation: &Conversation,
) -> Result<Reply> {
    let provider = provider_of(profile, launch.session)?;
    let launch = &launch.under(&provider)?;
    for _ in 0..ATTEMPTS {
        let connection = match WorkerConnection::open(profile, WORKER_PATIENCE) {
            Some(connection) => connection,
            None => start::start(profile, &provider, launch, conversation)?,
        };
        let replace = if connection.welcome.protocol < PROTOCOL {
            Some(StopWhen::Idle)
        } else if connection.welcome.provider != provider.mark()
            || launch.window.is_some_and(|wanted| wanted != connection.welcome.window)
        {
            launch.check()?;
            Some(StopWhen::OnlyUsedBy(launch.session.into()))
        } else {
            None
        };
        match replace {
            Some(when) => {
                connection.ask(&Request::Stop(when), &Conversation::silent(profile.home()))?;
            }
            None => match connection.ask(request, conversation)? {
                Reply::Closing => {}
                reply => return Ok(reply),
            },
        }
    }
    bail!(
        Unavailable,
        "The browser of {} keeps closing. See {}.",
        profile.name(),
        profile.home().worker_log_path().display()
    )
}

/// The profile's provider, or the one that this session chose for the guest.
pub fn provider_of(profile: &Profile, session: &str) -> Result<Provider> {
    let by_settings = || {
        let kind = match (settings::CDP_ENDPOINT.text(), settings::GRID_URL.text()) {
            (Some(_), _) => ProviderKind::Cdp,
            (None, Some(_)) => ProviderKind::Grid,
            (None, None) => ProviderKind::Managed,
        };
        Provider { kind, ..Provider::default() }
    };
    let provider = browser::complete_provider(match profile.name().is_guest() {
        true => profile.home().session_memory(session).guest_provider.unwrap_or_else(by_settings),
        false => profile.account()?.provider,
    });
    browser::check_provider(&provider).map(|()| provider)
}

/// Sends the request to the profile's worker, if it has one.
pub fn ask_if_running(profile: &Profile, request: &Request) -> Result<Option<Reply>> {
    converse_if_running(profile, request, &Conversation::silent(profile.home()))
}

pub fn converse_if_running(
    profile: &Profile,
    request: &Request,
    conversation: &Conversation,
) -> Result<Option<Reply>> {
    let patience =
        if matches!(request, Request::Status) { Duration::from_secs(5) } else { WORKER_PATIENCE };
    for _ in 0..ATTEMPTS {
        let Some(connection) = reach(profile, patience)? else { break };
        match connection.ask(request, conversation)? {
            Reply::Closing => {}
            reply => return Ok(Some(reply)),
        }
    }
    Ok(None)
}

/// The profiles that have a worker, the guest among them, once for each worker.
pub fn running(home: &Home) -> Result<Vec<Profile>> {
    let guest = home.profile(&ProfileName::guest());
    let profiles = home.profiles()?.into_iter().chain([guest]);
    Ok(profiles.flat_map(|profile| profile.with_each_worker()).filter(is_running).collect())
}

/// A connection to the worker, or `None` once there is none. Only one that is closing or dying makes this
/// wait.
fn reach(profile: &Profile, patience: Duration) -> Result<Option<WorkerConnection>> {
    let deadline = Instant::now() + patience;
    while is_running(profile) {
        if let Some(connection) = WorkerConnection::open(profile, patience) {
            return Ok(Some(connection));
        }
        sandbox::check_sockets()?;
        if Instant::now() >= deadline {
            let pid = crate::worker::Address::of(profile)
                .map(|it| format!(" (process {})", it.pid))
                .unwrap_or_default();
            bail!(
                Busy,
                "The worker of {}{pid} does not answer. End that process, then try again.",
                profile.name()
            );
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(None)
}

/// Does `work` while the profile has no worker and none can start. `Busy` if it has one.
pub fn while_stopped<T>(profile: &Profile, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _turn = start::take_turn(profile.dir())?;
    if profile.with_each_worker().iter().any(is_running) {
        bail!(Busy, "The browser of {0} is running. Stop it first: close {0}", profile.name());
    }
    work()
}

/// Deletes a profile that has no worker. `Busy` if it has one.
pub fn delete_stopped(profile: &Profile) -> Result<()> {
    // Windows renames no folder in which a file is open, so the profile's own lock is given up for
    // the data home's, which also keeps workers from starting.
    let _place = while_stopped(profile, || start::take_turn(profile.home().root()))?;
    profile.delete()
}

/// Waits, however long, until no profile has a worker, and does `work` while none can start.
pub fn once_none_runs<T>(home: &Home, work: impl FnOnce() -> Result<T>) -> Result<T> {
    loop {
        while !running(home)?.is_empty() {
            std::thread::sleep(Duration::from_millis(500));
        }
        let _place = start::take_turn(home.root())?;
        if running(home)?.is_empty() {
            return work();
        }
    }
}

/// For a reply that does not belong to its request.
pub fn unexpected_reply() -> Error {
    ErrorKind::Failed
        .error("The worker's reply does not fit the request. Run `close --all`, then try again.")
}
