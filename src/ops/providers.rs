//! Choosing a provider, and the commands for a browser that is someone else's: `tabs`, `adopt` and
//! `extension`.

use super::{Answer, Context, Report, Scope, browse, carry, lines_or};
use crate::api::wire::{LooseTab, Reply, Request, Work};
use crate::bail;
use crate::base::{Result, Secret};
use crate::browser::{self, extension};
use crate::client::{self, Launch};
use crate::store::{Profile, ProfileName, Provider, ProviderKind, SiteChange};
use serde::Serialize;
use std::fmt;

/// `--provider`, `--cdp`, `--grid` and `--user-data-dir`. `None` keeps a setting, and an empty
/// string clears it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProviderChange {
    pub kind: Option<String>,
    pub cdp: Option<Secret>,
    pub grid: Option<Secret>,
    pub user_data_dir: Option<String>,
}

impl ProviderChange {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    fn applied_to(&self, before: Provider, context: &Context) -> Result<Provider> {
        let cdp = self.cdp.as_ref().map(|url| url.expose().trim());
        let grid = self.grid.as_ref().map(|url| url.expose().trim());
        let implies = |url: Option<&str>, kind| url.filter(|url| !url.is_empty()).map(|_| kind);
        let implied = implies(cdp, ProviderKind::Cdp).or(implies(grid, ProviderKind::Grid));
        let kind = self
            .kind
            .as_deref()
            .map(ProviderKind::parse)
            .transpose()?
            .or(implied)
            .unwrap_or(before.kind);
        let mut provider =
            if kind == before.kind { before } else { Provider { kind, ..Provider::default() } };
        if let Some(url) = cdp {
            provider.cdp = (!url.is_empty()).then(|| Secret::new(url));
            provider.user_data_dir = None;
        }
        if let Some(url) = grid {
            provider.grid = (!url.is_empty()).then(|| Secret::new(url));
        }
        if let Some(folder) = &self.user_data_dir {
            let path = context.folder.join(folder);
            provider.user_data_dir =
                (!folder.is_empty()).then(|| path.canonicalize().unwrap_or(path));
        }
        browser::check_provider(&provider).map(|()| provider)
    }

    /// The guest's provider stays with the session, so that a later call without the flag never
    /// lands elsewhere.
    pub(super) fn choose_for_guest(&self, context: &Context, profile: &Profile) -> Result<()> {
        let name = profile.name();
        if !name.is_guest() {
            bail!(
                Usage,
                "Only the guest's provider is chosen in a call. Set {name}'s with: add {name} \
                 --provider …"
            );
        }
        let provider = self.applied_to(Provider::default(), context)?;
        if provider.kind.is_managed() && provider.user_data_dir.is_some() {
            bail!(
                Usage,
                "The guest keeps no logins. To use that folder, make a profile: add NAME \
                 --user-data-dir DIR"
            );
        }
        context.home.edit_session_memory(&context.session, |memory| {
            memory.profile = Some(name.clone());
            memory.guest_provider = Some(provider.clone());
        })
    }
}

#[derive(Debug, Serialize)]
pub struct ProviderSet {
    /// The site that was added with it.
    #[serde(flatten)]
    pub registered: Option<super::profiles::Registered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<ProfileName>,
    pub provider: String,
    /// Why the profile's local storage did not move with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

/// `add` with a provider's flags, which need no site.
pub fn add_provider(
    context: &Context,
    name: &str,
    change: &ProviderChange,
    site: Option<&SiteChange>,
) -> Result<ProviderSet> {
    let profile = context.home.profile(&ProfileName::parse(name)?);
    if profile.name().is_guest() {
        bail!(
            Usage,
            "The guest is not registered. Give --provider to the command itself, as in: tabs \
             --provider cdp"
        );
    }
    let before =
        if profile.is_registered() { profile.account()?.provider } else { Provider::default() };
    let provider = change.applied_to(before.clone(), context)?;
    let registered = site.map(|site| super::add(context, name, site)).transpose()?;
    let mut carried = Ok(());
    if before.is_default() && provider.kind.capabilities().is_leased {
        carried = carry::out_of_own_chrome(context, &profile);
    }
    profile.set_provider(&provider)?;
    if provider.is_default() {
        carried = carry::into_own_chrome(context, &profile);
    }
    let notice = carried.err().map(|error| {
        format!(
            "Its local storage was not carried over, so a site may be signed out. {error} To try \
             again, run `add {name} --provider managed` and then this command."
        )
    });
    let profile = registered.is_none().then(|| profile.name().clone());
    let provider = browser::describe_provider(&provider);
    Ok(ProviderSet { registered, profile, provider, notice })
}

impl Report for ProviderSet {}

impl fmt::Display for ProviderSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.registered, &self.profile) {
            (None, Some(profile)) => write!(f, "The provider of {profile} is {}.", self.provider)?,
            (site, _) => {
                site.iter().try_for_each(|site| writeln!(f, "{site}"))?;
                write!(f, "Its provider is {}.", self.provider)?;
            }
        }
        self.notice.iter().try_for_each(|notice| write!(f, "\n! {notice}"))
    }
}

#[derive(Debug, Serialize)]
pub struct LooseTabs {
    pub profile: ProfileName,
    pub tabs: Vec<LooseTab>,
}

pub fn tabs(context: &Context, scope: &Scope) -> Result<LooseTabs> {
    let profile = scope.profile(context, None)?;
    let launch = Launch { session: &context.session, ..Launch::default() };
    // A browser of ours that is not running has no tabs, and is not started to show that.
    let provider = client::provider_of(&profile, &context.session)?;
    let reply = if provider.kind.capabilities().owns_browser && !crate::worker::is_running(&profile)
    {
        Reply::Tabs(Vec::new())
    } else {
        client::ask(&profile, &Request::Tabs, &launch, &context.conversation())?
    };
    let Reply::Tabs(tabs) = reply else { return Err(client::unexpected_reply()) };
    Ok(LooseTabs { profile: profile.name().clone(), tabs })
}

impl Report for LooseTabs {}

impl fmt::Display for LooseTabs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.tabs.iter().map(|tab| format!("{} [{}] {}", tab.id, tab.url, tab.title));
        let none =
            format!("{} has no tab that is not a session's.", super::workers::title(&self.profile));
        f.write_str(&lines_or(lines, &none))
    }
}

/// `consent` is asked about the tab first, and refuses by failing.
pub fn adopt(
    context: &Context,
    scope: &Scope,
    id: &str,
    consent: impl FnOnce(&ProfileName, &LooseTab) -> Result<()>,
) -> Result<Answer> {
    let loose = tabs(context, scope)?;
    let Some(tab) = loose.tabs.iter().find(|tab| tab.id.eq_ignore_ascii_case(id.trim())) else {
        bail!(Failed, "There is no free tab {id:?}. `tabs` lists those that no session owns.");
    };
    consent(&loose.profile, tab)?;
    browse::run(
        context,
        scope,
        &context.home.profile(&loose.profile),
        None,
        Work::Adopt(tab.id.clone()),
    )
}

pub fn install_extension(
    context: &Context,
    user_data_dir: Option<&str>,
) -> Result<extension::Installed> {
    extension::install(
        &context.home,
        user_data_dir.map(|folder| context.folder.join(folder)).as_deref(),
    )
}

impl Report for extension::Installed {}
