//! What the sessions of one worker have in common.

use super::{CookieKeeper, lock};
use crate::api::settings;
use crate::api::wire::Window;
use crate::base::Result;
use crate::browser::Browser;
use crate::cdp::Connection;
use crate::store::{Cookie, Profile, Run};
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

pub struct PageSettings {
    pub downloads: PathBuf,
    pub action_timeout: Duration,
    pub settle_timeout: Duration,
    pub dialog_timeout: Duration,
}

impl PageSettings {
    pub fn read(profile: &Profile) -> Result<Self> {
        Ok(Self {
            downloads: settings::DOWNLOAD_DIR.path().unwrap_or_else(|| profile.downloads_dir()),
            action_timeout: settings::ACTION_TIMEOUT_MS.milliseconds()?.unwrap_or(Duration::from_secs(3)),
            settle_timeout: settings::SETTLE_TIMEOUT_MS.milliseconds()?.unwrap_or(Duration::from_secs(5)),
            dialog_timeout: settings::DIALOG_TIMEOUT_MS.milliseconds()?.unwrap_or(Duration::from_secs(120)),
        })
    }
}

pub struct Shared {
    pub profile: Profile,
    pub window: Window,
    pub cookies: CookieKeeper,
    pub connection: Connection,
    pub settings: PageSettings,
    /// The sites that have been checked since the browser started.
    pub checked: Mutex<HashSet<String>>,
    /// Held through a saved login, so that sessions which find a site signed out together sign in once.
    pub signing_in: Mutex<()>,
    /// About the start, for the first answer.
    pub start_notices: Mutex<Vec<String>>,
    pub tally: Mutex<Run>,
}

impl Shared {
    /// Restores the profile's cookies, before any session can run.
    pub fn new(profile: &Profile, browser: &Browser, window: Window, settings: PageSettings) -> Result<Self> {
        let (cookies, mut notices) = CookieKeeper::restore(profile, &browser.connection)?;
        notices.extend(browser.earlier_brand.map(|earlier| {
            let (earlier, now) = (earlier.name(), browser.brand.name());
            format!("The settings moved this profile from {earlier} to {now}, which may sign it out. Run `check`.")
        }));
        let tally = Run { account: profile.name().to_string(), headed: window != Window::Headless, ..Run::default() };
        Ok(Self {
            profile: profile.clone(),
            window,
            cookies,
            connection: browser.connection.clone(),
            settings,
            checked: Mutex::default(),
            signing_in: Mutex::default(),
            start_notices: Mutex::new(notices),
            tally: Mutex::new(tally),
        })
    }

    /// Returns the names of those that the browser refused. They may change who is signed in.
    pub fn add_cookies(&self, cookies: &[Cookie]) -> Result<Vec<String>> {
        lock(&self.checked).clear();
        self.cookies.add(cookies)
    }

    pub fn note_memory(&self, used_mb: Option<f64>) {
        let mut tally = lock(&self.tally);
        tally.peak_mb = tally.peak_mb.into_iter().chain(used_mb.map(f64::round)).reduce(f64::max);
    }

    pub fn tally(&self) -> Run {
        lock(&self.tally).clone()
    }
}
