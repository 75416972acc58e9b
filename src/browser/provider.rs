//! A profile's browser, whichever provider it comes from.

use super::grid::{self, Hub, Lease, Waiting};
use super::launch::Launched;
use super::{extension, installed, remote};
use crate::api::settings;
use crate::api::wire::Window;
use crate::bail;
use crate::base::{Budget, Result, Secret};
use crate::cdp::browser::GetVersion;
use crate::cdp::{Connection, Endpoint};
use crate::store::{Home, Profile, Provider, ProviderKind};
use std::time::{Duration, Instant};

const PARTING_PATIENCE: Duration = Duration::from_secs(5);
/// A Grid ends a session that has sent no command for a while, which may be as little as 10 s.
const KEEP_ALIVE: Duration = Duration::from_secs(3);

pub struct Browser {
    pub connection: Connection,
    pub provider: ProviderKind,
    /// A borrowed browser is as its owner started it.
    pub window: Window,
    /// `None` unless it runs on this machine and is ours.
    pub launched: Option<Launched>,
    lease: Option<Lease>,
    kept_alive: Instant,
}

impl Browser {
    pub fn open(
        profile: &Profile,
        provider: &Provider,
        window: Window,
        waiting: Waiting,
    ) -> Result<Self> {
        match provider.kind {
            ProviderKind::Managed => Self::launch(profile, window),
            ProviderKind::Cdp => {
                let endpoint = remote::endpoint(provider)?;
                let connection = remote::connect(&endpoint)?;
                Self::borrow(connection, provider.kind, endpoint.is_on_this_machine())
            }
            ProviderKind::Extension => {
                Self::borrow(extension::connect(profile.home())?, provider.kind, true)
            }
            ProviderKind::Grid => {
                let (lease, connection) = Lease::take(profile, grid::url(provider)?, waiting)?;
                let browser = Self::new(connection, provider.kind, Window::Headless);
                Ok(Self { lease: Some(lease), ..browser })
            }
        }
    }

    pub(crate) fn new(connection: Connection, provider: ProviderKind, window: Window) -> Self {
        let kept_alive = Instant::now();
        Self { connection, provider, window, launched: None, lease: None, kept_alive }
    }

    pub fn launch(profile: &Profile, window: Window) -> Result<Self> {
        let (launched, connection) = Launched::start(profile, window)?;
        let browser = Self::new(connection, ProviderKind::Managed, window);
        Ok(Self { launched: Some(launched), ..browser })
    }

    fn borrow(connection: Connection, provider: ProviderKind, is_here: bool) -> Result<Self> {
        connection.attach_to_own_popups();
        let window = remote::window(&connection, is_here)?;
        if provider.capabilities().makes_contexts {
            remote::hear_of_downloads(&connection);
        }
        Ok(Self::new(connection, provider, window))
    }

    /// Call about once a second.
    pub fn keep_alive(&mut self) {
        if self.lease.is_some() && self.kept_alive.elapsed() >= KEEP_ALIVE {
            self.kept_alive = Instant::now();
            self.connection.link().notify(None, &GetVersion {});
        }
    }

    /// For logs and statistics: the brand, or else the provider.
    pub fn engine(&self) -> String {
        self.launched
            .as_ref()
            .map_or_else(|| self.provider.to_string(), |launched| launched.brand.name().into())
    }

    /// All of its processes together. `None` where that cannot be measured.
    pub fn used_mb(&self) -> Option<f64> {
        self.launched.as_ref()?.used_mb()
    }

    /// A borrowed browser runs on, and a leased one is given back. For ours, closing the pipe makes
    /// it save its state and exit; this returns how many of its processes had to be killed because
    /// it did not.
    pub fn close(self) -> usize {
        if self.launched.is_none() {
            // Once this is answered, so is all that was sent before it, such as the closing of our
            // tabs.
            let _ =
                self.connection.link().call(None, &GetVersion {}, &Budget::new(PARTING_PATIENCE));
        }
        self.connection.close();
        drop(self.lease);
        self.launched.map_or(0, Launched::await_exit)
    }
}

/// Refuses settings that do not go together or cannot work.
pub fn check_provider(provider: &Provider) -> Result<()> {
    if let Some(url) = &provider.grid {
        if provider.kind != ProviderKind::Grid {
            bail!(Usage, "--grid goes with the grid provider, not with {}.", provider.kind);
        }
        Hub::at(url)?;
    }
    let url = provider.cdp.as_ref().map(Secret::expose);
    match (provider.kind, url, &provider.user_data_dir) {
        (ProviderKind::Cdp, Some(remote::AUTO), _)
        | (ProviderKind::Cdp, None, _)
        | (_, None, None) => Ok(()),
        (ProviderKind::Cdp, Some(url), None) => Endpoint::parse(url).map(drop),
        (ProviderKind::Managed, None, Some(folder))
            if installed::everyday_owner(folder).is_some() =>
        {
            bail!(
                Usage,
                "{} is the everyday browser's own folder, in which it refuses to be controlled. \
                 Use `import` to copy its logins, or --provider extension to work in it.",
                folder.display()
            )
        }
        (ProviderKind::Managed, None, Some(folder)) if !folder.is_dir() => {
            bail!(
                Usage,
                "--user-data-dir needs a folder that exists, and {} is none.",
                folder.display()
            )
        }
        (ProviderKind::Managed, None, Some(_)) => Ok(()),
        (ProviderKind::Managed | ProviderKind::Extension | ProviderKind::Grid, Some(_), _) => {
            bail!(Usage, "--cdp goes with the cdp provider, not with {}.", provider.kind)
        }
        _ => {
            bail!(Usage, "--user-data-dir goes only with the managed provider, or with --cdp auto.")
        }
    }
}

/// With the address that the settings give to a provider which needs one and names none.
pub fn complete_provider(mut provider: Provider) -> Provider {
    let (address, setting) = match provider.kind {
        ProviderKind::Cdp => (&mut provider.cdp, settings::CDP_ENDPOINT),
        ProviderKind::Grid => (&mut provider.grid, settings::GRID_URL),
        ProviderKind::Managed | ProviderKind::Extension => return provider,
    };
    if address.is_none() {
        *address = setting.text().map(Secret::new);
    }
    provider
}

/// Such as `cdp at wss://farm.example:443`, with no credentials, path or query.
pub fn describe_provider(provider: &Provider) -> String {
    let place = provider.cdp.as_ref().or(provider.grid.as_ref()).map(|url| {
        match Endpoint::parse(url.expose()) {
            Ok(endpoint) => format!(" at {endpoint}"),
            Err(_) if url.expose() == remote::AUTO => " auto".into(),
            Err(_) => " at a bad address".into(),
        }
    });
    let folder = provider.user_data_dir.as_ref().map(|folder| format!(" in {}", folder.display()));
    format!("{}{}{}", provider.kind, place.unwrap_or_default(), folder.unwrap_or_default())
}

/// Whether the provider has a browser to offer, with the reason if not. It opens no tab and
/// launches nothing.
pub fn probe_provider(home: &Home, provider: &Provider) -> Result<()> {
    check_provider(provider)?;
    match provider.kind {
        ProviderKind::Managed => super::find(home, None).map(drop),
        ProviderKind::Cdp => remote::connect(&remote::endpoint(provider)?).map(|it| it.close()),
        ProviderKind::Grid => Lease::probe(grid::url(provider)?),
        ProviderKind::Extension => extension::connect(home).map(|it| it.close()),
    }
}
