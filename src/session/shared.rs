//! What the sessions of one worker have in common.

use super::CookieKeeper;
use super::redact::Redactor;
use crate::api::settings;
use crate::api::wire::Window;
use crate::base::{Result, lock};
use crate::browser::Browser;
use crate::cdp::Connection;
use crate::store::{Cookie, Profile, ProviderKind, RunRecord};
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

pub struct PageSettings {
    pub(super) downloads: PathBuf,
    pub(super) action_timeout: Duration,
    pub(super) settle_timeout: Duration,
    pub(super) dialog_timeout: Duration,
    pub(super) event_entries: usize,
}

impl PageSettings {
    pub fn read(profile: &Profile) -> Result<Self> {
        Ok(Self {
            downloads: settings::DOWNLOAD_DIR.path().unwrap_or_else(|| profile.downloads_dir()),
            action_timeout: settings::ACTION_TIMEOUT_MS
                .milliseconds()?
                .unwrap_or(Duration::from_secs(3)),
            settle_timeout: settings::SETTLE_TIMEOUT_MS
                .milliseconds()?
                .unwrap_or(Duration::from_secs(5)),
            dialog_timeout: settings::DIALOG_TIMEOUT_MS
                .milliseconds()?
                .unwrap_or(Duration::from_secs(120)),
            event_entries: match settings::EVENT_ENTRIES.count()?.unwrap_or(1000) {
                entries @ 1..=100_000 => entries as usize,
                _ => return Err(settings::EVENT_ENTRIES.invalid("from 1 to 100000")),
            },
        })
    }
}

pub struct Shared {
    pub profile: Profile,
    pub provider: ProviderKind,
    pub window: Window,
    pub cookies: CookieKeeper,
    pub shares: super::share::Shares,
    pub connection: Connection,
    pub(super) strays: crate::page::Strays,
    pub(super) settings: PageSettings,
    pub(super) redactor: Mutex<Redactor>,
    /// The sites that have been checked since the browser started.
    pub(super) checked: Mutex<HashSet<String>>,
    /// Held through a saved login, so that sessions which find a site signed out together sign in
    /// once.
    pub(super) signing_in: Mutex<()>,
    /// About the start, for the first answer.
    pub(super) start_notices: Mutex<Vec<String>>,
    pub(super) tally: Mutex<RunRecord>,
}

impl Shared {
    /// Restores the profile's cookies, before any session can run.
    pub fn new(profile: &Profile, browser: &Browser, settings: PageSettings) -> Result<Self> {
        let window = browser.window;
        let (cookies, mut notices) = CookieKeeper::restore(profile, browser)?;
        notices.extend(browser.launched.as_ref().and_then(|launched| launched.earlier_brand).map(|earlier| {
            let (earlier, now) = (earlier.name(), browser.engine());
            format!("The settings moved this profile from {earlier} to {now}, which may sign it out. \
                 Run `check`.")
        }));
        let tally = RunRecord {
            account: profile.name().to_string(),
            headed: window != Window::Headless,
            ..RunRecord::default()
        };
        Ok(Self {
            profile: profile.clone(),
            provider: browser.provider,
            window,
            cookies,
            shares: Default::default(),
            connection: browser.connection.clone(),
            strays: Default::default(),
            settings,
            redactor: Mutex::default(),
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

    pub fn tally(&self) -> RunRecord {
        lock(&self.tally).clone()
    }

    /// For all text that leaves the worker, to a caller or to a file.
    pub(super) fn redact(&self, text: &mut String) {
        lock(&self.redactor).redact(text);
    }

    pub(super) fn redacted(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.redact(&mut text);
        text
    }
}
