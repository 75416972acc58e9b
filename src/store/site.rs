//! One site of a profile, and what `add` does to it.

use super::lenient::{filled, null_as_default};
use super::marker;
use crate::bail;
use crate::base::{Origin, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// Its key in `account.json`.
    #[serde(skip)]
    pub name: String,
    pub check_url: String,
    /// Parts of a URL that mean signed out.
    #[serde(default, deserialize_with = "null_as_default")]
    pub signed_out: Vec<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub signed_in_text: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The name of a secret, never its value.
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub login: Option<SavedLogin>,
    /// The site needs a browser with a window.
    #[serde(
        default,
        deserialize_with = "null_as_default",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub window: bool,
    /// Actions here settle when the page is quiet, not by tracing what they caused.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untracked: bool,
    /// Its Basic and Digest challenges are answered with `user` and `secret`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub http_auth: bool,
    /// The bad certificates of its origins are accepted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub insecure: bool,
    /// An agent added or changed the site, so no secret is bound to it yet.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unapproved: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedLogin {
    pub url: String,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub user_field: Option<String>,
    pub password_field: String,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub submit: Option<String>,
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub code_field: Option<String>,
    /// The name of the secret that gives the one-time code.
    #[serde(default, deserialize_with = "filled", skip_serializing_if = "Option::is_none")]
    pub code_secret: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The arguments of `add`. `None` keeps a field, and an empty string clears it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SiteChange {
    pub site: String,
    pub check_url: Option<String>,
    /// Replaces the markers, unless it is empty.
    pub signed_out: Vec<String>,
    pub signed_in_text: Option<String>,
    pub user: Option<String>,
    pub secret: Option<String>,
    pub home: Option<String>,
    pub window: Option<bool>,
    pub untracked: Option<bool>,
    pub http_auth: Option<bool>,
    pub insecure: Option<bool>,
    pub login_url: Option<String>,
    pub user_field: Option<String>,
    pub password_field: Option<String>,
    pub submit: Option<String>,
    pub code_field: Option<String>,
    pub code_secret: Option<String>,
    pub identity: Option<String>,
    pub label: Option<String>,
    pub note: Option<String>,
    /// The change came over MCP. One from the command line approves the site.
    pub by_agent: bool,
}

pub(super) fn update(field: &mut Option<String>, change: Option<&String>) {
    if let Some(text) = change {
        *field = Some(text.clone()).filter(|text| !text.trim().is_empty());
    }
}

impl Site {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn home_url(&self) -> &str {
        self.home.as_deref().unwrap_or(&self.check_url)
    }

    /// Where the site itself lives: the origins of its check and home URLs.
    pub fn own_origins(&self) -> impl Iterator<Item = Origin> {
        [self.check_url.as_str(), self.home_url()].into_iter().filter_map(Origin::of)
    }

    /// Those, and its login page's, which other sites may share.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.own_origins().chain(self.login.as_ref().and_then(|login| Origin::of(&login.url)))
    }

    pub(super) fn secret_names(&self) -> impl Iterator<Item = &String> {
        self.secret.iter().chain(self.login.iter().flat_map(|login| &login.code_secret))
    }

    /// The signed-out marker that the URL holds.
    pub fn marker_in(&self, url: &str) -> Option<&str> {
        self.signed_out.iter().map(String::as_str).find(|it| marker::is_in(it, url))
    }

    /// Why no check of this site can ever fail. `add` refuses such a site, but a file may hold one.
    pub fn why_always_ready(&self) -> Option<String> {
        let has_good_marker = self.signed_out.iter().any(|it| marker::flaw(it).is_none());
        if has_good_marker || self.signed_in_text.is_some() {
            return None;
        }
        marker::flaw(self.signed_out.first()?)
    }

    pub(super) fn apply(&mut self, change: &SiteChange) -> Result<()> {
        let before = self.clone();
        for (flag, url) in [
            ("--check", &change.check_url),
            ("--home", &change.home),
            ("--login-url", &change.login_url),
        ] {
            if let Some(url) =
                url.as_ref().filter(|url| !url.is_empty() && Origin::of(url).is_none())
            {
                bail!(
                    Usage,
                    "{flag} needs a whole address that starts with http:// or https://, not \
                     {url:?}."
                );
            }
        }
        if let Some(url) = &change.check_url {
            // A home that only mirrored the check URL follows it.
            self.home.take_if(|home| *home == self.check_url);
            self.check_url = url.trim().into();
        }
        if let Some(flaw) = change.signed_out.iter().find_map(|it| marker::flaw(it)) {
            bail!(Usage, "{flaw}");
        }
        if !change.signed_out.is_empty() {
            self.signed_out =
                change.signed_out.iter().filter(|marker| !marker.is_empty()).cloned().collect();
        }
        update(&mut self.signed_in_text, change.signed_in_text.as_ref());
        update(&mut self.user, change.user.as_ref());
        update(&mut self.secret, change.secret.as_ref());
        // A secret that no site names may be typed on any of the profile's.
        if change.by_agent && before.secret.is_some() && self.secret != before.secret {
            bail!(
                Refused,
                "Only a person can give {} another secret, with `add --secret NAME`.",
                self.name
            );
        }
        update(&mut self.home, change.home.as_ref());
        self.home.get_or_insert_with(|| self.check_url.clone());
        self.window = change.window.unwrap_or(self.window);
        self.untracked = change.untracked.unwrap_or(self.untracked);
        self.http_auth = change.http_auth.unwrap_or(self.http_auth);
        self.insecure = change.insecure.unwrap_or(self.insecure);
        self.apply_login(change)?;
        self.unapproved = change.by_agent && (self.unapproved || !self.binds_secrets_as(&before));
        self.validate()
    }

    fn binds_secrets_as(&self, other: &Self) -> bool {
        self.secret == other.secret && self.origins().eq(other.origins())
    }

    fn apply_login(&mut self, change: &SiteChange) -> Result<()> {
        if change.login_url.as_deref() == Some("") {
            self.login = None;
            return Ok(());
        }
        let fields = [
            &change.login_url,
            &change.user_field,
            &change.password_field,
            &change.submit,
            &change.code_field,
            &change.code_secret,
        ];
        if fields.iter().all(|field| field.is_none()) {
            return Ok(());
        }
        let login = self.login.get_or_insert_default();
        login.url = change.login_url.as_ref().unwrap_or(&login.url).clone();
        login.password_field =
            change.password_field.as_ref().unwrap_or(&login.password_field).clone();
        update(&mut login.user_field, change.user_field.as_ref());
        update(&mut login.submit, change.submit.as_ref());
        update(&mut login.code_field, change.code_field.as_ref());
        update(&mut login.code_secret, change.code_secret.as_ref());
        if login.code_field.is_some() != login.code_secret.is_some() {
            bail!(Usage, "A one-time code needs both --code-field and --code-secret.");
        }
        if login.url.is_empty() || login.password_field.is_empty() {
            bail!(Usage, "A saved login needs both --login-url and --password-field.");
        }
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        if self.check_url.is_empty() {
            bail!(
                Usage,
                "The site {:?} needs --check URL: a page that only a signed-in user can see.",
                self.name
            );
        }
        if self.http_auth && (self.user.is_none() || self.secret.is_none()) {
            bail!(Usage, "--http-auth needs the site's --user NAME and --secret NAME.");
        }
        // Such a site says that it is signed out with a 401.
        if self.signed_out.is_empty() && self.signed_in_text.is_none() && !self.http_auth {
            bail!(
                Usage,
                "The site {:?} needs a way to tell that it is signed in: --signed-out with a part \
                 of its login page's URL, or --signed-in-text with text that only a signed-in user \
                 sees.",
                self.name
            );
        }
        Ok(())
    }
}
