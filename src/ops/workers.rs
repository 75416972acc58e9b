//! `sessions`, `close` and `restart`.

use super::{Context, Report, Scope, counted, lines_or};
use crate::api::wire::{Reply, Request, SessionStatus, StopWhen, Window, WorkerStatus};
use crate::base::{Error, Result};
use crate::browser;
use crate::client::{self, Launch};
use crate::store::{Profile, ProfileName};
use serde::Serialize;
use std::fmt;

#[derive(Debug, Serialize)]
pub struct Sessions {
    pub browsers: Vec<RunningBrowser>,
}

#[derive(Debug, Serialize)]
pub struct RunningBrowser {
    pub profile: ProfileName,
    #[serde(flatten)]
    pub status: Option<WorkerStatus>,
    /// Why there is no status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

pub fn sessions(context: &Context) -> Result<Sessions> {
    Ok(Sessions {
        browsers: client::running(&context.home)?.iter().filter_map(running_browser).collect(),
    })
}

pub(super) fn running_browser(profile: &Profile) -> Option<RunningBrowser> {
    let (status, error) = match client::ask_if_running(profile, &Request::Status).transpose()? {
        Ok(Reply::Status(status)) => (Some(status), None),
        Ok(_) => (None, Some(client::unexpected_reply().to_string())),
        Err(error) => (None, Some(error.to_string())),
    };
    Some(RunningBrowser { profile: profile.name().clone(), status, error })
}

impl RunningBrowser {
    /// Such as "running headless, 2 sessions".
    pub(super) fn summary(&self) -> String {
        match &self.status {
            None => self.error.clone().unwrap_or_default(),
            Some(WorkerStatus { window: Window::Plain, .. }) => "open in a plain window".to_owned(),
            Some(WorkerStatus { window, sessions, provider, .. }) => {
                let how = if *window == Window::Headed { "with a window" } else { "headless" };
                let provider =
                    provider.as_ref().map(|provider| format!(", {provider}")).unwrap_or_default();
                format!("running {how}{provider}, {}", counted(sessions.len(), "session"))
            }
        }
    }

    pub(super) fn sessions(&self) -> &[SessionStatus] {
        self.status.as_ref().map_or(&[], |status| &status.sessions)
    }
}

pub(super) fn session_line(session: &SessionStatus) -> String {
    let doing =
        if session.busy { "busy".to_owned() } else { format!("idle {} s", session.idle_seconds) };
    let jar = if session.isolated { ", isolated" } else { "" };
    format!("  session {}: {doing}, {}{jar}", session.session, counted(session.tabs.len(), "tab"))
}

pub(super) fn title(profile: &ProfileName) -> &str {
    if profile.is_guest() { "- (guest)" } else { profile.as_str() }
}

/// As `close` names it.
fn browser_of(profile: &ProfileName) -> &str {
    if profile.is_guest() { "the guest's browser" } else { profile.as_str() }
}

impl Report for Sessions {}

impl fmt::Display for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for browser in &self.browsers {
            lines.push(format!("{}: {}", title(&browser.profile), browser.summary()));
            for session in browser.sessions() {
                lines.push(session_line(session));
                lines.extend(session.tabs.iter().map(|url| format!("    {url}")));
            }
        }
        f.write_str(&lines_or(lines, "No browser is running."))
    }
}

#[derive(Debug, Clone)]
pub enum Close {
    All,
    Profile(String),
    /// The context's session, in this profile or in all.
    Session(Option<String>),
}

#[derive(Debug, Default, Serialize)]
pub struct Closed {
    /// Profiles whose browser was stopped.
    pub stopped: Vec<ProfileName>,
    /// Profiles in which the session was released.
    pub released: Vec<ProfileName>,
    /// Profiles whose browser is borrowed, and so stays open.
    #[serde(skip)]
    borrowed: Vec<ProfileName>,
    /// How many leased browsers of killed workers were given back.
    #[serde(skip)]
    abandoned: usize,
    #[serde(skip)]
    nothing_to_do: String,
    #[serde(skip)]
    failure: Option<Error>,
}

/// One worker that fails to close does not keep the others open.
pub fn close(context: &Context, what: &Close) -> Result<Closed> {
    let (home, session) = (&context.home, &context.session);
    let profiles = match what {
        Close::Profile(name) | Close::Session(Some(name)) => {
            home.existing(&ProfileName::parse(name)?)?.with_each_worker()
        }
        Close::All | Close::Session(None) => client::running(home)?,
    };
    let (request, nothing_to_do) = match what {
        Close::All => (Request::Stop(StopWhen::Now), "No browser is running.".into()),
        Close::Profile(_) if profiles[0].name().is_guest() => {
            (Request::Stop(StopWhen::Now), "The guest's browser is not running.".into())
        }
        Close::Profile(name) => (Request::Stop(StopWhen::Now), format!("{name} is not running.")),
        Close::Session(_) => (
            Request::Release { session: session.clone() },
            format!("The session {session} has nothing open."),
        ),
    };
    let mut closed = Closed { nothing_to_do, ..Closed::default() };
    for profile in &profiles {
        let is_borrowed =
            running_browser(profile).and_then(|it| it.status).is_some_and(|status| status.borrowed);
        let (released, stopped) = match client::ask_if_running(profile, &request) {
            Ok(Some(Reply::Released { was_live, stopped })) => (was_live, stopped),
            Ok(reply) => (false, reply.is_some()),
            Err(error) => {
                closed.failure = Some(error);
                continue;
            }
        };
        closed.borrowed.extend(is_borrowed.then(|| profile.name().clone()));
        closed.released.extend(released.then(|| profile.name().clone()));
        closed.stopped.extend(stopped.then(|| profile.name().clone()));
    }
    // A profile on a Grid may have had several workers.
    closed.released.dedup();
    closed.stopped.dedup();
    closed.abandoned = browser::give_back_abandoned(home);
    let closes_guest = match what {
        Close::All | Close::Session(None) => true,
        Close::Profile(_) | Close::Session(Some(_)) => {
            profiles.iter().any(|profile| profile.name().is_guest())
        }
    };
    if closes_guest && home.session_memory(session).guest_provider.is_some() {
        home.edit_session_memory(session, |memory| memory.guest_provider = None)?;
    }
    if let Close::Session(only) = what
        && !home.session_memory(session).places.is_empty()
    {
        let is_kept = |name: &ProfileName| {
            only.is_some() && profiles.iter().all(|closed| closed.name() != name)
        };
        home.edit_session_memory(session, |memory| memory.places.retain(|name, _| is_kept(name)))?;
    }
    Ok(closed)
}

impl Report for Closed {
    fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }
}

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let released = self
            .released
            .iter()
            .map(|name| format!("Released the session in {}.", browser_of(name)));
        let stopped = self.stopped.iter().map(|name| match self.borrowed.contains(name) {
            true => format!("Disconnected from {}. The browser stays open.", browser_of(name)),
            false => format!("Stopped {}.", browser_of(name)),
        });
        let abandoned = (self.abandoned > 0).then(|| {
            format!(
                "Gave back {} whose worker had ended.",
                counted(self.abandoned, "leased browser")
            )
        });
        f.write_str(&lines_or(
            released.chain(stopped).chain(abandoned),
            if self.failure.is_some() { "" } else { &self.nothing_to_do },
        ))
    }
}

#[derive(Debug, Serialize)]
pub struct Restarted {
    pub profile: ProfileName,
    pub was_running: bool,
    /// Set if the browser is borrowed: then only the connection to it is new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    pub window: Window,
}

pub fn restart(context: &Context, scope: &Scope) -> Result<Restarted> {
    let profile = scope.profile(context, None)?;
    let needs_window =
        scope.headed || profile.account()?.default_site().is_some_and(|site| site.window);
    let launch = Launch {
        session: &context.session,
        window: needs_window.then_some(Window::Headed),
        page: None,
    };
    let provider = client::provider_of(&profile, &context.session)?;
    launch.under(&provider)?.check()?;
    let was_running = client::ask_if_running(&profile, &Request::Stop(StopWhen::Now))?.is_some();
    match client::ask(&profile, &Request::Status, &launch, &context.conversation())? {
        Reply::Status(status) => Ok(Restarted {
            profile: profile.name().clone(),
            was_running,
            provider: if provider.kind.is_managed() { None } else { status.provider },
            window: status.window,
        }),
        _ => Err(client::unexpected_reply()),
    }
}

impl Report for Restarted {}

impl fmt::Display for Restarted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(provider) = &self.provider {
            return write!(f, "Connected {} afresh, by {provider}.", title(&self.profile));
        }
        let verb = if self.was_running { "Restarted" } else { "Started" };
        let how = if self.window == Window::Headless { "headless" } else { "with a window" };
        write!(f, "{verb} {} {how}.", title(&self.profile))
    }
}
