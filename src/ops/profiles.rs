//! `list`, `add` and `remove`.

use super::workers::{RunningBrowser, running_browser, session_line, title};
use super::{Context, Report};
use crate::base::Result;
use crate::store::{Auth, Entry, Profile, ProfileName, ProviderKind, SiteChange};
use crate::sys::memory;
use crate::{bail, browser, client};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

const INTENTS_SHOWN: usize = 10;

#[derive(Debug, Serialize)]
pub struct Listing {
    pub profiles: Vec<Listed>,
    pub free_mb: Option<u64>,
    /// The program that a new profile would use.
    pub browser: Option<PathBuf>,
    /// Why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser_error: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub profile: ProfileName,
    pub identity: Option<String>,
    pub label: Option<String>,
    pub note: Option<String>,
    /// Without credentials.
    pub provider: String,
    pub sites: Vec<ListedSite>,
    pub running: Option<RunningBrowser>,
    pub open_intents: Vec<Entry>,
    /// Files of the profile that cannot be read.
    pub errors: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ListedSite {
    pub site: String,
    pub default: bool,
    pub check_url: String,
    pub user: Option<String>,
    pub auth: Auth,
    pub checked_at: Option<String>,
    pub saved_login: bool,
    pub window: bool,
    pub unapproved: bool,
}

pub fn list(context: &Context) -> Result<Listing> {
    let home = &context.home;
    let mut profiles: Vec<_> = home.profiles()?.iter().map(describe).collect();
    let guest = describe(&home.profile(&ProfileName::guest()));
    if guest.running.is_some() || !guest.open_intents.is_empty() || !guest.errors.is_empty() {
        profiles.push(guest);
    }
    let found = browser::find(home, None);
    Ok(Listing {
        profiles,
        free_mb: memory::measure().map(|memory| memory.available_mb),
        browser_error: found.as_ref().err().map(ToString::to_string),
        browser: found.ok().map(|program| program.path),
    })
}

pub(super) fn describe(profile: &Profile) -> Listed {
    fn or_flag<T: Default>(read: Result<T>, errors: &mut Vec<String>) -> T {
        read.map_err(|error| errors.push(error.to_string())).unwrap_or_default()
    }
    let mut errors = Vec::new();
    let (account, state) =
        (or_flag(profile.account(), &mut errors), or_flag(profile.state(), &mut errors));
    let open_intents = or_flag(profile.ledger().open_intents(), &mut errors);
    or_flag(profile.saved_cookies(), &mut errors);
    errors.dedup();
    let sites = account.sites.iter().map(|site| ListedSite {
        site: site.name.clone(),
        default: account.default_site() == Some(site),
        check_url: site.check_url.clone(),
        user: site.user.clone(),
        auth: state.site(&site.name).auth,
        checked_at: state.site(&site.name).checked_at,
        saved_login: site.login.is_some(),
        window: site.window,
        unapproved: site.unapproved,
    });
    Listed {
        profile: profile.name().clone(),
        identity: account.identity().map(String::from),
        label: account.label.clone(),
        note: account.note.clone(),
        provider: browser::describe_provider(&account.provider),
        sites: sites.collect(),
        running: running_browser(profile),
        open_intents,
        errors,
    }
}

impl Report for Listing {}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.profiles.iter().all(|listed| listed.profile.is_guest()) {
            writeln!(
                f,
                "No profiles. The guest needs none; to keep a login, add a site to a profile such \
                 as No1."
            )?;
        }
        self.profiles.iter().try_for_each(|listed| write!(f, "{listed}"))?;
        self.free_mb.iter().try_for_each(|free| write!(f, "Free memory: {free} MB. "))?;
        self.browser.iter().try_for_each(|program| write!(f, "Browser: {}", program.display()))?;
        self.browser_error.iter().try_for_each(|error| f.write_str(error))
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let running = self.running.as_ref().map(|running| format!("({})", running.summary()));
        let is_worth_saying =
            running.is_none() && self.provider != ProviderKind::Managed.to_string();
        let provider = is_worth_saying.then(|| format!("({})", self.provider));
        let about =
            [&self.identity, &self.label, &self.note, &provider, &running].into_iter().flatten();
        writeln!(
            f,
            "{}{}",
            title(&self.profile),
            about.map(|part| format!("  {part}")).collect::<String>()
        )?;
        self.errors.iter().try_for_each(|error| writeln!(f, "  BROKEN: {error}"))?;
        for site in &self.sites {
            let when = site
                .checked_at
                .as_ref()
                .map_or("never checked".into(), |at| format!("checked {at}"));
            let marks = [
                (site.default && self.sites.len() > 1, ", default"),
                (site.saved_login, ", saved login"),
                (site.window, ", needs a window"),
                (site.unapproved, ", not approved for secrets"),
            ];
            let marks: String =
                marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark).collect();
            writeln!(f, "  {}: {} ({when}{marks}) {}", site.site, site.auth, site.check_url)?;
        }
        let sessions = self.running.iter().flat_map(RunningBrowser::sessions);
        sessions.map(session_line).try_for_each(|line| writeln!(f, "{line}"))?;
        for intent in self.open_intents.iter().rev().take(INTENTS_SHOWN) {
            writeln!(f, "  open intent {} ({}) {}", intent.key, intent.at, intent.what)?;
        }
        match self.open_intents.len().saturating_sub(INTENTS_SHOWN) {
            0 => Ok(()),
            older => writeln!(f, "  and {older} older open intents: see the ledger"),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Registered {
    pub profile: ProfileName,
    pub site: String,
    pub is_new: bool,
    /// It came over MCP, so no secret can be typed there yet.
    pub unapproved: bool,
}

pub fn add(context: &Context, profile: &str, change: &SiteChange) -> Result<Registered> {
    let profile = ProfileName::parse(profile)?;
    let place = context.home.profile(&profile);
    let is_approved = change.by_agent
        && super::policy::may_manage(context, &profile, &place.registering(change)?)?;
    let added = place
        .add_site(&SiteChange { by_agent: change.by_agent && !is_approved, ..change.clone() })?;
    Ok(Registered {
        profile,
        site: added.site.name,
        is_new: added.is_new,
        unapproved: added.site.unapproved,
    })
}

impl Report for Registered {}

impl fmt::Display for Registered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { profile, site, .. } = self;
        if self.is_new {
            write!(
                f,
                "Added {site} to {profile}. `open` checks its login; a person can sign in with it \
                 headed."
            )?;
        } else {
            write!(f, "Updated {site} in {profile}.")?;
        }
        if self.unapproved {
            write!(
                f,
                " A person is asked before a secret is first typed there, unless they run: \
                 novi-browser add {profile} --site {site:?}"
            )?;
        }
        Ok(())
    }
}

#[derive(Debug, Serialize)]
pub struct Removed {
    pub profile: ProfileName,
    /// `None` if the whole profile went.
    pub site: Option<String>,
}

pub fn remove(
    context: &Context,
    profile: &str,
    site: Option<&str>,
    confirmed: bool,
) -> Result<Removed> {
    let profile = context.home.existing(&ProfileName::parse(profile)?)?;
    let name = profile.name().clone();
    if name.is_guest() {
        bail!(
            Usage,
            "The guest is not registered, so it cannot be removed. `close -` stops its browser."
        );
    }
    if site.is_some_and(|site| site.trim().is_empty()) {
        bail!(
            Usage,
            "--site is empty. Name the site, or leave --site out to remove the whole profile."
        );
    }
    let site = site
        .map(|query| profile.account()?.site(Some(query)).map(|site| site.name.clone()))
        .transpose()?;
    match &site {
        Some(site) if !confirmed => {
            bail!(Usage, "This deletes the site {site:?} from {name}. Add --yes to do it.")
        }
        None if !confirmed => {
            bail!(
                Usage,
                "This deletes {name} with its logins, ledger and downloads. Add --yes to do it."
            )
        }
        Some(site) => {
            profile.remove_site(site)?;
        }
        None => client::delete_stopped(&profile)?,
    }
    Ok(Removed { profile: name, site })
}

impl Report for Removed {}

impl fmt::Display for Removed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.site {
            Some(site) => {
                write!(f, "Removed {site} from {}. The browser keeps its cookies.", self.profile)
            }
            None => write!(f, "Removed {}.", self.profile),
        }
    }
}
