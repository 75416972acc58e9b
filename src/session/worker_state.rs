//! What the sessions of one worker have in common.

use super::CookieKeeper;
use super::identity::{LoginChecks, SignInTurn, StorageKeeper};
use super::policy::Redactor;
use super::sharing::Shares;
use crate::api::limits::URL_CHARS;
use crate::api::settings;
use crate::api::wire::{Outcome, Run, Window, Work};
use crate::base::{Origin, Result, Secret, lock, text};
use crate::browser::{Browser, ProxySetting};
use crate::cdp::Connection;
use crate::page::{HttpLogin, LocalStorage, LoginSource, Tabs};
use crate::store::{Auth, Cookie, Profile, ProviderKind, RunRecord, Site};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use url::Url;

const PASSWORD: &str = "<password>";

pub struct PageSettings {
    pub(super) downloads: PathBuf,
    pub(super) action_timeout: Duration,
    pub(super) settle_timeout: Duration,
    pub(super) dialog_timeout: Duration,
    pub(super) event_entries: usize,
    pub(super) webmcp: bool,
    uses_default_context: bool,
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
            webmcp: settings::WEBMCP.is_on()?,
            uses_default_context: settings::CDP_DEFAULT_CONTEXT.is_on()?,
            event_entries: match settings::EVENT_ENTRIES.count()?.unwrap_or(1000) {
                entries @ 1..=100_000 => entries as usize,
                _ => return Err(settings::EVENT_ENTRIES.invalid("from 1 to 100000")),
            },
        })
    }
}

pub struct WorkerState {
    pub profile: Profile,
    pub provider: ProviderKind,
    pub window: Window,
    pub cookies: CookieKeeper,
    /// Only a leased browser has one.
    pub(super) storage_keeper: Option<StorageKeeper>,
    pub shares: Shares,
    pub connection: Connection,
    pub(super) unowned_tabs: crate::page::UnownedTabFilter,
    pub(super) proxy: crate::proxy::Proxy,
    pub(super) settings: PageSettings,
    pub(super) login_checks: LoginChecks,
    pub(super) sign_in_turn: SignInTurn,
    /// From the `PROXY` setting, in a browser that we started.
    pub(super) proxy_login: Option<HttpLogin>,
    redactor: Arc<Mutex<Redactor>>,
    /// For plain text that was typed as a password. It may be an everyday word, so it is taken out
    /// of logs and notices only.
    typed_passwords: Mutex<Redactor>,
    /// What happened at the browser's start, for the first answer.
    start_notices: Mutex<Vec<String>>,
    /// This browser's line in the run statistics.
    tally: Mutex<RunRecord>,
}

impl WorkerState {
    /// Restores the profile's cookies and local storage, before any session can run.
    pub fn new(profile: &Profile, browser: &Browser, settings: PageSettings) -> Result<Self> {
        let window = browser.window;
        let (cookies, mut notices) = CookieKeeper::restore(profile, browser)?;
        let (storage_keeper, refused) = StorageKeeper::restore(profile, browser)?;
        notices.extend(refused);
        if let Some(earlier) = browser.launched.as_ref().and_then(|launched| launched.earlier_brand)
        {
            notices.push(format!(
                "The settings moved this profile from {} to {}, which may sign it out. Run \
                 `check`.",
                earlier.name(),
                browser.engine()
            ));
        }
        let proxy = if browser.launched.is_some() { ProxySetting::read()? } else { None };
        let proxy_login = (proxy.and_then(|proxy| proxy.login)).map(|(user, password)| HttpLogin {
            user,
            password,
            source: LoginSource::Plain,
        });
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
            storage_keeper,
            shares: Default::default(),
            proxy: Default::default(),
            connection: browser.connection.clone(),
            unowned_tabs: Default::default(),
            settings,
            proxy_login,
            redactor: Arc::default(),
            typed_passwords: Mutex::default(),
            login_checks: LoginChecks::default(),
            sign_in_turn: SignInTurn::default(),
            start_notices: Mutex::new(notices),
            tally: Mutex::new(tally),
        })
    }

    /// Returns the names of the cookies that the browser refused. New cookies may change who is
    /// signed in, so every site is checked again.
    pub fn add_cookies(&self, cookies: &[Cookie]) -> Result<Vec<String>> {
        self.login_checks.forget_all();
        self.cookies.add(cookies)
    }

    /// The profile's own.
    pub fn local_storage(&self) -> LocalStorage {
        LocalStorage { connection: self.connection.clone(), context: None }
    }

    /// Saves the local storage of these pages' origins, if the browser does not keep it itself.
    pub fn save_storage(&self, urls: &[String]) -> Result<()> {
        let Some(keeper) = &self.storage_keeper else { return Ok(()) };
        let origins = urls.iter().filter_map(|url| Some(Origin::of(url)?.to_string()));
        keeper.save(&Vec::from_iter(BTreeSet::from_iter(origins)))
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

    /// For what outlives a request.
    pub(super) fn redactor(&self) -> Arc<Mutex<Redactor>> {
        self.redactor.clone()
    }

    pub(super) fn has_secrets(&self) -> bool {
        !lock(&self.redactor).is_empty()
    }

    pub(super) fn redacted(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.redact(&mut text);
        text
    }

    /// For what a page has printed, thrown or requested.
    pub(super) fn redacted_log(&self, text: &str) -> String {
        let mut text = self.redacted(text);
        lock(&self.typed_passwords).redact(&mut text);
        text
    }

    pub(super) fn redacted_urls(&self, tabs: &Tabs) -> Vec<String> {
        let shown = |url: &String| text::clip(&self.redacted(url), URL_CHARS);
        tabs.urls().iter().map(shown).collect()
    }

    /// Redacts all but the output, which is redacted before it is cut.
    pub(super) fn redact_outcome(&self, outcome: &mut Outcome) {
        // Every field is named, so that a new one has to be considered here.
        let Outcome {
            restored,
            notices,
            notes,
            page,
            error,
            output: _,
            stderr: _,
            login: _,
            view: _,
            files: _,
        } = outcome;
        for notice in notices {
            *notice = self.redacted_log(notice);
        }
        for text in restored.iter_mut().chain(notes) {
            self.redact(text);
        }
        if let Some(page) = page {
            self.redact(&mut page.url);
            self.redact(&mut page.title);
        }
        if let Some(error) = error {
            self.redact(&mut error.message);
        }
    }

    /// From now on the secret is taken out of all text.
    pub(super) fn learn_secret(&self, name: &str, value: &Secret) {
        lock(&self.redactor).learn(name, value);
    }

    /// From now on the password of `user:password@host` is taken out of addresses.
    pub(super) fn learn_password_in(&self, url: &str) {
        if url.contains('@')
            && let Some(password) = Url::parse(url).ok().as_ref().and_then(Url::password)
        {
            let password = String::from_utf8_lossy(&text::percent_decode(password)).into_owned();
            lock(&self.redactor).replace(&format!(":{password}@"), &format!(":{PASSWORD}@"));
        }
    }

    pub(super) fn learn_typed_password(&self, password: &Secret) {
        lock(&self.typed_passwords).replace(password.expose(), PASSWORD);
    }

    pub fn add_start_notices(&self, notices: impl IntoIterator<Item = String>) {
        lock(&self.start_notices).extend(notices);
    }

    pub(super) fn take_start_notices(&self) -> Vec<String> {
        std::mem::take(&mut *lock(&self.start_notices))
    }

    pub(super) fn count_request(&self, run: &Run, has_failed: bool) {
        let mut tally = lock(&self.tally);
        tally.card.get_or_insert_with(|| run.session.clone());
        if matches!(run.work, Work::Script(_) | Work::Python(_) | Work::Helper(_)) {
            tally.execs += 1;
            tally.errors += u64::from(has_failed);
        }
    }

    pub(super) fn count_check(&self, site: &Site, auth: Auth) {
        let mut tally = lock(&self.tally);
        match auth {
            Auth::AuthExpired => tally.signed_out += 1,
            Auth::Ready if !tally.signed_in.contains(&site.name) => {
                tally.signed_in.push(site.name.clone())
            }
            _ => {}
        }
    }

    /// Whether the browser is ours alone. In any other, only our own tabs may be touched.
    pub(super) fn owns_browser(&self) -> bool {
        self.provider.capabilities().owns_browser
    }

    /// Whether a session can be given a cookie jar of its own.
    pub(super) fn makes_contexts(&self) -> bool {
        self.provider.capabilities().makes_contexts
            && (self.owns_browser() || !self.settings.uses_default_context)
    }
}
