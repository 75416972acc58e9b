//! Answering the Basic and Digest challenges of servers and proxies, each request's once.

use super::interceptor;
use super::settings::{OriginAccess, OriginScope, origin_of};
use crate::base::text::{clip, percent_decode};
use crate::base::{Origin, Secret};
use crate::cdp::SessionId;
use crate::cdp::fetch::{AuthAnswer, AuthChallenge, AuthRequired, ContinueWithAuth, Header};
use crate::page::Tabs;
use crate::snapshot::clean;
use std::collections::VecDeque;
use url::Url;

const MOST_REMEMBERED: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct HttpLogin {
    pub user: String,
    pub password: Secret,
    pub source: LoginSource,
}

#[derive(Debug, Clone, PartialEq)]
pub enum LoginSource {
    /// Written out, in a call, an address or a setting.
    Plain,
    /// The password is the stored secret of this name.
    Secret(String),
    /// A site of the profile has `--http-auth` and this secret.
    Site(String),
}

impl HttpLogin {
    /// Takes `user:password@` out of an address.
    pub fn split_from(address: &str) -> Option<(String, Self)> {
        let mut url = Url::parse(address).ok().filter(|_| address.contains('@'))?;
        if url.username().is_empty() && url.password().is_none() {
            return None;
        }
        let decode = |part| String::from_utf8_lossy(&percent_decode(part)).into_owned();
        let login = Self {
            user: decode(url.username()),
            password: Secret::new(decode(url.password().unwrap_or_default())),
            source: LoginSource::Plain,
        };
        url.set_username("").and(url.set_password(None)).ok()?;
        Some((url.into(), login))
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        (&self.user, &self.password) == (&other.user, &other.password)
    }

    pub(super) fn basic_header(&self) -> Header {
        let pair = format!("{}:{}", self.user, self.password.expose());
        let encoded = data_encoding::BASE64.encode(pair.as_bytes());
        Header::new("Authorization", format!("Basic {encoded}"))
    }

    pub(super) fn answer(&self) -> AuthAnswer<'_> {
        AuthAnswer::ProvideCredentials { username: &self.user, password: &self.password }
    }
}

/// A challenge that waits for a person.
#[derive(Debug, Clone, PartialEq)]
pub struct Challenge {
    pub id: u64,
    pub origin: String,
    pub realm: String,
    pub is_proxy: bool,
    session: SessionId,
    request_id: String,
}

/// A person's answer to a [`Challenge`]. With no user and password, they cancelled.
pub struct ChallengeAnswer {
    pub id: u64,
    pub typed: Option<(String, Secret)>,
}

#[derive(Default)]
pub struct Challenges {
    /// The requests that were given a login, each with whether it went to the proxy.
    answered: VecDeque<(String, bool)>,
    is_holding: bool,
    held: VecDeque<Challenge>,
    last_id: u64,
}

impl Challenges {
    pub fn is_holding(&self) -> bool {
        self.is_holding
    }
}

/// While it is on, a challenge that no stored login answers waits for [`answer_challenge`].
pub fn hold_challenges(tabs: &mut Tabs, is_on: bool) {
    if tabs.network.challenges.is_holding == is_on {
        return;
    }
    while let Some(id) = tabs.network.challenges.held.front().map(|held| held.id) {
        answer_challenge(tabs, &ChallengeAnswer { id, typed: None });
    }
    tabs.network.challenges.is_holding = is_on;
    interceptor::refresh(tabs);
    // The page on show was refused before the person came, and asks only when it is loaded.
    if let Some(tab) = tabs.targets.current().filter(|_| is_on && !tabs.targets.was_posted())
        && tabs.targets.main_frame(&tab.id).is_some_and(|top| top.load.status == Some(401))
    {
        tabs.link.notify(Some(&tab.session), &crate::cdp::page::Reload {});
    }
}

/// The oldest one whose tab is still open.
pub fn held_challenge(tabs: &Tabs) -> Option<&Challenge> {
    tabs.network.challenges.held.iter().find(|it| tabs.targets.tab_id_of(&it.session).is_some())
}

/// Gives a user and a password, or cancels. That goes for all that wait for the same realm.
pub fn answer_challenge(tabs: &mut Tabs, ChallengeAnswer { id, typed }: &ChallengeAnswer) {
    let held = &mut tabs.network.challenges.held;
    let Some(asked) = held.iter().find(|challenge| challenge.id == *id).cloned() else { return };
    held.retain(|it| {
        let is_same = (&it.origin, &it.realm) == (&asked.origin, &asked.realm);
        if is_same {
            let answer = typed.as_ref().map_or(AuthAnswer::CancelAuth, |(username, password)| {
                AuthAnswer::ProvideCredentials { username, password }
            });
            let request_id = &it.request_id;
            let call = ContinueWithAuth { request_id, auth_challenge_response: answer };
            tabs.link.notify(Some(&it.session), &call);
        }
        !is_same
    });
}

pub(super) fn login_against<'a>(
    access: &'a OriginAccess,
    challenge: &AuthChallenge,
) -> Option<&'a HttpLogin> {
    if challenge.is_from_proxy() {
        access.proxy_login.as_ref()
    } else {
        access.login_for(&origin_of(&challenge.origin))
    }
}

/// Chrome remembers the login if it is accepted.
pub(super) fn note_given(access: &mut OriginAccess, challenge: &AuthChallenge, login: HttpLogin) {
    if !challenge.is_from_proxy() && challenge.scheme.eq_ignore_ascii_case("basic") {
        let origin = origin_of(&challenge.origin);
        access.basic_logins_given.retain(|(known, _)| *known != origin);
        access.basic_logins_given.push((origin, login));
    }
}

pub fn on_challenge(tabs: &mut Tabs, session: &SessionId, asked: &AuthRequired) {
    let (request_id, challenge) = (&asked.request_id, &asked.auth_challenge);
    let is_proxy = challenge.is_from_proxy();
    let login = login_against(&tabs.network.settings.access, challenge).cloned();
    let attempt = (request_id.clone(), is_proxy);
    let challenges = &mut tabs.network.challenges;
    let answer = match &login {
        Some(login) if !challenges.answered.contains(&attempt) => {
            challenges.answered.push_front(attempt);
            challenges.answered.truncate(MOST_REMEMBERED);
            note_given(&mut tabs.network.settings.access, challenge, login.clone());
            login.answer()
        }
        _ if challenges.is_holding && challenges.held.len() < MOST_REMEMBERED => {
            challenges.last_id += 1;
            return challenges.held.push_back(Challenge {
                id: challenges.last_id,
                origin: challenge.origin.clone(),
                realm: clip(&clean(&challenge.realm), 200),
                is_proxy,
                session: session.clone(),
                request_id: request_id.clone(),
            });
        }
        Some(login) => {
            on_refused(tabs, challenge, login);
            AuthAnswer::CancelAuth
        }
        None if tabs.options.headed => AuthAnswer::Default,
        // Chrome's own prompt would hold the request, with nobody to see it.
        None => AuthAnswer::CancelAuth,
    };
    let call = ContinueWithAuth { request_id, auth_challenge_response: answer };
    tabs.link.notify(Some(session), &call);
}

/// A server's refused login is dropped, because trying it again may lock the account.
fn on_refused(tabs: &mut Tabs, challenge: &AuthChallenge, login: &HttpLogin) {
    if challenge.is_from_proxy() {
        return tabs.notice("The proxy refused the user and password in NOVI_BROWSER_PROXY.");
    }
    let origin = origin_of(&challenge.origin);
    tabs.network.settings.access.logins.retain(|(scope, _)| !scope.is(&origin));
    let advice = match &login.source {
        LoginSource::Plain => "Call http_auth() with the right ones.".to_owned(),
        LoginSource::Secret(name) | LoginSource::Site(name) => {
            format!("A person can correct the password with `secret set {name}`.")
        }
    };
    let user = clip(&login.user, 60);
    tabs.notice(format!("{origin} refused the user {user:?} and its password. {advice}"));
}

/// Before the tab is sent to `url`: keeps its user and password, and gives it back without them.
pub fn prepare_for(tabs: &mut Tabs, url: String) -> String {
    let Some(origin) = Origin::of(&url) else { return url };
    let access = &mut tabs.network.settings.access;
    let was_waiting = access.bind_to_next_page(&origin);
    let bare = HttpLogin::split_from(&url).map(|(bare, login)| {
        access.set_login(OriginScope::One(origin.to_string()), login);
        bare
    });
    if was_waiting || bare.is_some() {
        interceptor::refresh(tabs);
    }
    bare.unwrap_or(url)
}
