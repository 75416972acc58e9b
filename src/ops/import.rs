//! `import`: a new profile with the logins of a closed Chrome profile.

use super::{Context, Report, counted, lines_or};
use crate::api::wire::Window;
use crate::bail;
use crate::base::Result;
use crate::browser::import::{ChromeProfile, LoginFiles, chrome_profiles};
use crate::browser::{self, Brand, Browser};
use crate::session::CookieKeeper;
use crate::store::{self, Keychain, Profile, ProfileName, Provider};
use serde::Serialize;
use std::fmt;

#[derive(Debug, Serialize)]
pub struct ChromeProfiles {
    pub profiles: Vec<ChromeProfile>,
}

pub fn list_chrome_profiles(context: &Context, from: Option<&str>) -> ChromeProfiles {
    ChromeProfiles { profiles: chrome_profiles(from.map(|folder| context.folder.join(folder))) }
}

impl Report for ChromeProfiles {}

impl fmt::Display for ChromeProfiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |it: &ChromeProfile| {
            let running = if it.running { " (running: quit it first)" } else { "" };
            let (name, folder, directory) =
                (&it.name, it.user_data_dir.display(), &it.profile_directory);
            format!("{name}{running}: --from \"{folder}\" --profile-directory \"{directory}\"")
        };
        f.write_str(&lines_or(
            self.profiles.iter().map(line),
            "No profile of Chrome, Chromium or Edge was found.",
        ))
    }
}

#[derive(Debug, Serialize)]
pub struct Seeded {
    pub profile: ProfileName,
    pub cookies: usize,
    /// Whether local storage and IndexedDB came along.
    pub storage: bool,
}

/// With a `domain`, only its cookies are kept, and no storage: that cannot be taken apart by site.
pub fn import_profile(
    context: &Context,
    name: &str,
    from: &str,
    directory: Option<&str>,
    domain: Option<&str>,
) -> Result<Seeded> {
    let profile = context.home.profile(&ProfileName::parse(name)?);
    if profile.name().is_guest() || profile.dir().exists() {
        bail!(
            Usage,
            "import makes a new profile, and the name {} is taken. Choose another.",
            profile.name()
        );
    }
    let storage = domain.is_none();
    let source =
        LoginFiles::survey(&context.folder.join(from), directory.unwrap_or("Default"), storage)?;
    let cookies = profile.create_whole(|draft| seed(draft, &source, domain))?;
    Ok(Seeded { profile: profile.name().clone(), cookies, storage })
}

/// Only a browser can tell whether the copy is of any use, so one is started on it. Returns the
/// number of cookies.
fn seed(draft: &Profile, source: &LoginFiles, domain: Option<&str>) -> Result<usize> {
    source.copy_to(&draft.chrome_dir())?;
    let brand = browser::find(draft.home(), source.brand())?.brand.unwrap_or(Brand::Chromium);
    draft.record_browser(brand.name(), Keychain::System)?;
    let browser = Browser::launch(draft, Window::Headless)?;
    let read = CookieKeeper::restore(draft, &browser).and_then(|(keeper, _)| keeper.all());
    browser.close();
    let mut cookies = read?;
    if cookies.is_empty() && source.holds_cookies() {
        bail!(
            Failed,
            "Nothing was imported: the browser can read none of the copy's cookies. Unless they \
             have all expired, the system's encryption ties them to their own browser, folder or \
             keyring. Use --provider extension to work in that browser, or sign in afresh."
        );
    }
    if let Some(domain) = domain {
        super::cookies::keep_domain(&mut cookies, Some(domain));
        if cookies.is_empty() {
            bail!(Failed, "Nothing was imported: that profile has no live cookie of {domain:?}.");
        }
        // Deleted rows would linger in Chrome's own store.
        let folder = draft.chrome_dir();
        std::fs::remove_dir_all(&folder)
            .map_err(|cause| store::file_error("remove", &folder, &cause))?;
    }
    draft.save_cookies(&cookies)?;
    draft.set_provider(&Provider::default()).map(|()| cookies.len())
}

impl Report for Seeded {}

impl fmt::Display for Seeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let storage = if self.storage { ", local storage and IndexedDB" } else { "" };
        write!(
            f,
            "Made {0} with {1}{storage}. To see whether a site is signed in, add it (add {0} \
             --site NAME --check URL --signed-out /login) and run: check {0}",
            self.profile,
            counted(self.cookies, "cookie")
        )
    }
}
