//! A profile's browser, whichever provider it comes from.

use super::launch::Launched;
use super::{extension, installed, remote};
use crate::api::settings;
use crate::api::wire::Window;
use crate::bail;
use crate::base::{Budget, Result, Secret};
use crate::cdp::browser::GetVersion;
use crate::cdp::{Connection, Endpoint};
use crate::store::{Home, Profile, Provider, ProviderKind};
use std::time::Duration;

const GREETING_PATIENCE: Duration = Duration::from_secs(20);
const PARTING_PATIENCE: Duration = Duration::from_secs(5);

pub struct Browser {
    pub connection: Connection,
    pub provider: ProviderKind,
    /// A borrowed browser is as its owner started it.
    pub window: Window,
    /// `None` if it is borrowed.
    pub launched: Option<Launched>,
}

impl Browser {
    pub fn open(profile: &Profile, provider: &Provider, window: Window) -> Result<Self> {
        let connection = match provider.kind {
            ProviderKind::Managed => return Self::launch(profile, window),
            ProviderKind::Cdp => Connection::over_websocket(&remote::endpoint(provider)?)?,
            ProviderKind::Extension => extension::connect(profile.home())?,
        };
        connection.attach_to_own_popups();
        let version =
            connection.link().call(None, &GetVersion {}, &Budget::new(GREETING_PATIENCE))?;
        let window =
            if version.user_agent.contains("Headless") { Window::Headless } else { Window::Headed };
        Ok(Self { connection, provider: provider.kind, window, launched: None })
    }

    pub fn launch(profile: &Profile, window: Window) -> Result<Self> {
        let (launched, connection) = Launched::start(profile, window)?;
        Ok(Self { connection, provider: ProviderKind::Managed, window, launched: Some(launched) })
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

    /// A borrowed browser runs on. For ours, closing the pipe makes it save its state and exit;
    /// this returns how many of its processes had to be killed because it did not.
    pub fn close(self) -> usize {
        if self.launched.is_none() {
            // Once this is answered, so is all that was sent before it, such as the closing of our
            // tabs.
            let _ =
                self.connection.link().call(None, &GetVersion {}, &Budget::new(PARTING_PATIENCE));
        }
        self.connection.close();
        self.launched.map_or(0, Launched::await_exit)
    }
}

/// Refuses settings that do not go together or cannot work.
pub fn check_provider(provider: &Provider) -> Result<()> {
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
        (ProviderKind::Managed | ProviderKind::Extension, Some(_), _) => {
            bail!(Usage, "--cdp goes with the cdp provider, not with {}.", provider.kind)
        }
        _ => {
            bail!(Usage, "--user-data-dir goes only with the managed provider, or with --cdp auto.")
        }
    }
}

/// With the endpoint that the settings give to a `cdp` provider which names none.
pub fn complete_provider(provider: Provider) -> Provider {
    if provider.kind != ProviderKind::Cdp || provider.cdp.is_some() {
        return provider;
    }
    Provider { cdp: settings::CDP_ENDPOINT.text().map(Secret::new), ..provider }
}

/// Such as `cdp at wss://farm.example:443`, with no credentials, path or query.
pub fn describe_provider(provider: &Provider) -> String {
    let place = provider.cdp.as_ref().map(|url| match Endpoint::parse(url.expose()) {
        Ok(endpoint) => format!(" at {endpoint}"),
        Err(_) if url.expose() == remote::AUTO => " auto".into(),
        Err(_) => " at a bad address".into(),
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
        ProviderKind::Cdp => {
            Connection::over_websocket(&remote::endpoint(provider)?).map(|it| it.close())
        }
        ProviderKind::Extension => extension::connect(home).map(|it| it.close()),
    }
}
