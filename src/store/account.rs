//! `account.json`: who a profile is, and its sites.

use super::lenient::{filled, null_as_default};
use super::site::update;
use super::{FileLock, Profile, ProfileName, Provider, Site, SiteChange, disk};
use crate::bail;
use crate::base::{Origin, Result};
use crate::sys::clock;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// In the order in which they were added.
    #[serde(skip_deserializing, serialize_with = "by_name")]
    pub sites: Vec<Site>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    added_at: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    identity: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    pub provider: Provider,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

fn by_name<S: Serializer>(sites: &[Site], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(sites.iter().map(|site| (&site.name, site)))
}

/// The keys that the older form, with its one site, keeps at the top.
const SITE_KEYS: [&str; 8] =
    ["check_url", "signed_out", "signed_in_text", "user", "secret", "home", "login", "window"];

impl Account {
    fn parse(mut top: Map<String, Value>, profile: &ProfileName) -> Result<Self, String> {
        let sites: Map<String, Value> = match top.shift_remove("sites") {
            Some(sites) => {
                null_as_default(sites).map_err(|cause| format!("in \"sites\", {cause}"))?
            }
            None if top.contains_key("check_url") => {
                let name =
                    top.shift_remove("site").and_then(|name| name.as_str().map(String::from));
                let site =
                    SITE_KEYS.iter().filter_map(|key| top.shift_remove_entry(*key)).collect();
                Map::from_iter([(name.unwrap_or_else(|| profile.to_string()), Value::Object(site))])
            }
            None => Map::new(),
        };
        let mut account =
            Self::deserialize(Value::Object(top)).map_err(|cause| cause.to_string())?;
        for (name, site) in sites {
            let mut site = Site::deserialize(site)
                .map_err(|cause| format!("in the site {name:?}, {cause}"))?;
            site.name = name;
            account.sites.push(site);
        }
        Ok(account)
    }

    /// The one that was given, else the first site's user.
    pub fn identity(&self) -> Option<&str> {
        self.identities().next()
    }

    fn identities(&self) -> impl Iterator<Item = &str> {
        self.identity
            .iter()
            .chain(self.sites.iter().filter_map(|site| site.user.as_ref()))
            .map(String::as_str)
    }

    pub fn default_site(&self) -> Option<&Site> {
        self.default.as_deref().and_then(|name| self.named(name)).or(self.sites.first())
    }

    /// The site of exactly this name, else of this name in another case.
    pub fn named(&self, name: &str) -> Option<&Site> {
        let exact = self.sites.iter().find(|site| site.name == name);
        exact.or_else(|| self.sites.iter().find(|site| caseless(&site.name) == caseless(name)))
    }

    pub(super) fn has_origin(&self, origin: &Origin) -> bool {
        self.sites.iter().flat_map(Site::own_origins).any(|own| own == *origin)
    }

    /// What `--site` means: the default; else the name; else a unique part of a name or check URL;
    /// else a URL of the site's origin. `NotFound` if that is none or several.
    pub fn site(&self, query: Option<&str>) -> Result<&Site> {
        let Some(query) = query.filter(|query| !query.trim().is_empty()) else {
            let Some(site) = self.default_site() else {
                bail!(NotFound, "The profile has no site. `add` gives it one.")
            };
            return Ok(site);
        };
        if let Some(site) = self.named(query) {
            return Ok(site);
        }
        let (part, origin) = (caseless(query), Origin::of(query));
        let may_be =
            |site: &&Site| origin.is_none() || site.own_origins().any(|own| Some(own) == origin);
        let holds_part = |site: &&Site| {
            [&site.name, &site.check_url].iter().any(|text| caseless(text).contains(&part))
        };
        let mut found: Vec<_> = self.sites.iter().filter(may_be).filter(holds_part).collect();
        if found.is_empty() && origin.is_some() {
            found = self.sites.iter().filter(may_be).collect();
        }
        match found[..] {
            [site] => Ok(site),
            [] if self.sites.is_empty() => {
                bail!(NotFound, "There is no site {query:?}: the profile has none.")
            }
            [] => bail!(
                NotFound,
                "There is no site {query:?}. The profile has {}.",
                names(&self.sites)
            ),
            _ => bail!(
                NotFound,
                "{query:?} fits several sites: {}. Give the whole name.",
                names(found)
            ),
        }
    }

    /// The name in `change` that would be a second identity, with the first.
    fn second_identity<'a>(&'a self, change: &'a SiteChange) -> Option<(&'a str, &'a str)> {
        let given = || {
            [&change.identity, &change.user]
                .into_iter()
                .flatten()
                .filter(|name| !name.trim().is_empty())
        };
        let first = self.identity().or(given().next().map(String::as_str))?;
        let is_known = |name: &str| {
            self.identities().chain([first]).any(|known| caseless(known) == caseless(name))
        };
        given().find(|name| !is_known(name)).map(|second| (second.as_str(), first))
    }

    fn apply(&mut self, change: &SiteChange) -> Result<Added> {
        let name = change.site.trim();
        if name.is_empty() || name.chars().any(char::is_control) || name.chars().count() > 100 {
            bail!(Usage, "--site needs a name of 1 to 100 characters on one line, such as Shop.");
        }
        let earlier = self.named(name).cloned();
        let mut site = earlier.clone().unwrap_or_else(|| Site::new(name));
        site.apply(change)?;
        match self.sites.iter_mut().find(|other| other.name == site.name) {
            Some(place) => *place = site.clone(),
            None => self.sites.push(site.clone()),
        }
        self.default = self.default_site().map(|site| site.name.clone());
        update(&mut self.identity, change.identity.as_ref());
        update(&mut self.label, change.label.as_ref());
        update(&mut self.note, change.note.as_ref());
        let check = |site: &Site| {
            (site.check_url.clone(), site.signed_out.clone(), site.signed_in_text.clone())
        };
        let check_changed = earlier.as_ref().is_some_and(|earlier| check(earlier) != check(&site));
        Ok(Added { site, is_new: earlier.is_none(), check_changed })
    }
}

fn caseless(text: &str) -> String {
    text.trim().to_lowercase()
}

fn names<'a>(sites: impl IntoIterator<Item = &'a Site>) -> String {
    sites.into_iter().map(|site| format!("{:?}", site.name)).collect::<Vec<_>>().join(", ")
}

#[derive(Debug, Clone, PartialEq)]
pub struct Added {
    pub site: Site,
    pub is_new: bool,
    /// The site is checked in another way now, so its last result was dropped.
    check_changed: bool,
}

impl Profile {
    /// The guest's is empty. `NotFound` if the profile is not registered.
    pub fn account(&self) -> Result<Account> {
        if self.name().is_guest() {
            return Ok(Account::default());
        }
        self.stored_account()?.ok_or_else(|| self.not_registered())
    }

    pub(super) fn stored_account(&self) -> Result<Option<Account>> {
        let path = self.account_path();
        let parse =
            |top| Account::parse(top, self.name()).map_err(|cause| disk::broken(&path, cause));
        disk::read_json(&path)?.map(parse).transpose()
    }

    /// The site as the change would leave it, for a person who is asked about it.
    pub fn registering(&self, change: &SiteChange) -> Result<String> {
        let (account, Added { mut site, .. }) = self.account_after(change)?;
        site.unapproved = false;
        let mut settings = serde_json::to_value(&site).unwrap_or_default();
        account.identity.into_iter().for_each(|identity| settings["identity"] = identity.into());
        Ok(format!(
            "register the site {:?}, where secrets may then be typed: {settings}",
            site.name
        ))
    }

    /// Adds or updates a site, registering the profile if it is new.
    pub fn add_site(&self, change: &SiteChange) -> Result<Added> {
        if self.name().is_guest() {
            bail!(
                Usage,
                "The guest keeps no sites. Name a profile, such as {}.",
                self.home().next_free_name(self.name())
            );
        }
        // Tried first without the lock, whose file would leave a folder behind for a refused
        // change.
        self.account_after(change)?;
        let lock = FileLock::for_edit(self.dir())?;
        let (account, added) = self.account_after(change)?;
        if added.check_changed {
            self.edit_state(&lock, &|state| {
                state.forget_check(&added.site.name);
                Ok(())
            })?;
        }
        disk::write_json(&self.account_path(), &account)?;
        Ok(added)
    }

    fn account_after(&self, change: &SiteChange) -> Result<(Account, Added)> {
        let mut account = self.stored_account()?.unwrap_or_default();
        if let Some((second, first)) = account.second_identity(change) {
            bail!(
                Usage,
                "A profile holds one identity, and {} would have both {first:?} and {second:?}. \
                 Use {} for {second:?}.",
                self.name(),
                self.home().next_free_name(self.name())
            );
        }
        account.added_at.get_or_insert_with(|| clock::stamp(clock::now()));
        let added = account.apply(change)?;
        Ok((account, added))
    }

    /// Registers the profile if it is new. Another browser has other logins, so past checks no
    /// longer count.
    pub fn set_provider(&self, provider: &Provider) -> Result<()> {
        let lock = FileLock::for_edit(self.dir())?;
        let mut account = self.stored_account()?.unwrap_or_default();
        if account.provider != *provider {
            self.edit_state(&lock, &|state| {
                account.sites.iter().for_each(|site| state.forget_check(&site.name));
                Ok(())
            })?;
        }
        account.added_at.get_or_insert_with(|| clock::stamp(clock::now()));
        account.provider = provider.clone();
        disk::write_json(&self.account_path(), &account)
    }

    /// Removes the site that `query` means, with its state.
    pub fn remove_site(&self, query: &str) -> Result<Site> {
        self.account()?.site(Some(query))?;
        let lock = FileLock::for_edit(self.dir())?;
        let mut account = self.account()?;
        let site = account.site(Some(query))?.clone();
        self.edit_state(&lock, &|state| {
            state.forget_site(&site.name);
            Ok(())
        })?;
        account.sites.retain(|other| other.name != site.name);
        account.default = account.default_site().map(|site| site.name.clone());
        disk::write_json(&self.account_path(), &account)?;
        Ok(site)
    }
}
