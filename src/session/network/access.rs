//! Giving the session headers, HTTP logins and accepted certificates for an origin.

use crate::bail;
use crate::base::{Origin, Result, Secret, text};
use crate::page::{
    ExtraHeader, HttpLogin, LoginSource, OriginScope, check_request_header, complete_url,
};
use crate::refuse;
use crate::session::request::Request;
use crate::session::restore;
use crate::store::Site;
use serde::{Deserialize, Serialize};

/// A header's value or a password, in the form in which it is saved.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    Plain(Secret),
    /// A stored secret's name.
    Secret(String),
}

impl Credential {
    /// A stored secret goes only to the origins that it is bound to.
    pub fn value_for(&self, request: &mut Request, scope: &OriginScope) -> Result<Secret> {
        let name = match self {
            Self::Plain(value) => return Ok(value.clone()),
            Self::Secret(name) => name,
        };
        let bound = request.secret(name)?;
        let origins: Vec<_> = bound.origins.iter().map(Origin::to_string).collect();
        if !origins.iter().any(|origin| scope.is(origin)) {
            let bound_to = if origins.is_empty() { "no site".into() } else { origins.join(", ") };
            refuse!(
                "the secret {name:?} is bound to {bound_to}, so it is not sent to {scope}. Give \
                 one of its origins, or a person can bind it with `secret set NAME --origin \
                 ORIGIN`."
            );
        }
        Ok(bound.value)
    }

    pub fn secret_name(&self) -> Option<&String> {
        if let Self::Secret(name) = self { Some(name) } else { None }
    }
}

/// With no `origin`, the current tab's.
pub fn scope_of(request: &mut Request, origin: Option<&str>) -> Result<OriginScope> {
    let Some(origin) = origin else {
        restore::reopen_page(request)?;
        let current = request.session.tabs.url().and_then(Origin::of);
        return Ok(current.map_or(OriginScope::NextPage, |it| OriginScope::One(it.to_string())));
    };
    if origin == "*" {
        return Ok(OriginScope::All);
    }
    match complete_url(origin).ok().as_deref().and_then(Origin::of) {
        Some(origin) if !origin.host().contains('*') => Ok(OriginScope::One(origin.to_string())),
        _ => bail!(
            Usage,
            "{:?} is not an origin. Give one such as https://shop.example or localhost:3000.",
            text::clip(origin, 100)
        ),
    }
}

/// Checks them all, and fetches their secrets.
pub fn resolve_headers(
    request: &mut Request,
    scope: &OriginScope,
    headers: Vec<(String, Credential)>,
) -> Result<Vec<ExtraHeader>> {
    let mut resolved = Vec::new();
    for (name, given) in headers {
        let value = given.value_for(request, scope)?;
        check_request_header(&name, value.expose())?;
        let secret_name = given.secret_name().cloned();
        resolved.push(ExtraHeader { scope: scope.clone(), name, value, secret_name });
    }
    Ok(resolved)
}

/// In place of those that the scope had.
pub fn set_headers(
    request: &mut Request,
    scope: &OriginScope,
    headers: Vec<(String, Credential)>,
) -> Result<()> {
    let headers = resolve_headers(request, scope, headers)?;
    if !headers.is_empty() {
        let names: Vec<_> = headers.iter().map(|header| header.name.as_str()).collect();
        super::allow_as_javascript(request, &format!("send the headers {names:?} to {scope}"))?;
    }
    request.page().change_network(|settings| {
        settings.access.headers.retain(|header| header.scope != *scope);
        settings.access.headers.extend(headers);
    })
}

pub fn set_login(
    request: &mut Request,
    scope: OriginScope,
    user: String,
    password: &Credential,
) -> Result<()> {
    if scope == OriginScope::All {
        bail!(Usage, "A password is never given to every origin. Name one.");
    }
    if user.contains(':') {
        bail!(Usage, "A user's name cannot hold a colon. Give the password apart from it.");
    }
    let source = password.secret_name().cloned().map_or(LoginSource::Plain, LoginSource::Secret);
    let login = HttpLogin { user, password: password.value_for(request, &scope)?, source };
    request.page().change_network(|settings| settings.access.set_login(scope, login))
}

/// Accepts the bad certificate of the origin of `url`.
pub fn accept_certificate(request: &mut Request, url: &str) -> Result<()> {
    if !request.worker.provider.capabilities().reaches_every_page {
        refuse!("through the extension, only a person can accept a bad certificate.");
    }
    let Some(origin) = Origin::of(&request.page().whole_url(url)?) else { return Ok(()) };
    request.page().change_network(|it| it.access.accept_certificate(origin.to_string()))
}

/// For what Chrome keeps for a whole cookie jar.
pub fn note_if_shared(request: &mut Request, what: &str) {
    if !request.session.tabs.has_own_jar() {
        request.notice(format!(
            "Chrome shares {what} with the profile's other sessions until the browser closes. An \
             --isolated session keeps it to itself."
        ));
    }
}

/// Gives the session what the profile's sites and the proxy setting ask for.
pub fn apply_profile(request: &mut Request) -> Result<()> {
    let sites = request.account().map(|account| account.sites).unwrap_or_default();
    let can_accept = request.worker.provider.capabilities().reaches_every_page;
    let insecure = sites.iter().filter(|site| site.insecure && can_accept).flat_map(Site::origins);
    let insecure: Vec<_> = insecure.map(|origin| origin.to_string()).collect();
    let logins = site_logins(request, &sites)?;
    let proxy_login = &request.worker.proxy_login;
    let access = &request.session.tabs.network_settings().access;
    let is_sites = |(_, login): &(_, HttpLogin)| matches!(login.source, LoginSource::Site(_));
    if access.insecure_sites == insecure
        && access.proxy_login == *proxy_login
        && access.logins.iter().filter(|it| is_sites(it)).eq(&logins)
    {
        return Ok(());
    }
    request.page().change_network(|settings| {
        let access = &mut settings.access;
        access.insecure_sites = insecure;
        access.proxy_login.clone_from(proxy_login);
        access.logins.retain(|it| !is_sites(it));
        // The session's own come later, and win.
        access.logins.splice(..0, logins);
    })
}

/// A secret is fetched once. A login that the server refuses is dropped, and so fetched again.
fn site_logins(request: &mut Request, sites: &[Site]) -> Result<Vec<(OriginScope, HttpLogin)>> {
    let mut logins: Vec<(OriginScope, HttpLogin)> = Vec::new();
    // An isolated session is signed in nowhere.
    let is_wanted = |site: &&Site| site.http_auth && !site.unapproved && !request.session.isolated;
    for site in Vec::from_iter(sites.iter().filter(is_wanted)) {
        let (Some(user), Some(name)) = (&site.user, &site.secret) else { continue };
        let source = LoginSource::Site(name.clone());
        for scope in site.origins().map(|origin| OriginScope::One(origin.to_string())) {
            if logins.iter().any(|(known, _)| *known == scope) {
                continue;
            }
            let held = &request.session.tabs.network_settings().access.logins;
            let held = held.iter().find(|(known, it)| *known == scope && it.source == source);
            let password = match held {
                Some((_, login)) => Ok(login.password.clone()),
                None => Credential::Secret(name.clone()).value_for(request, &scope),
            };
            match password {
                Ok(password) => logins.push((
                    scope,
                    HttpLogin { user: user.clone(), password, source: source.clone() },
                )),
                Err(error) if error.kind.ends_request() => return Err(error),
                Err(error) => {
                    request.notice(format!("{} has no HTTP login. {}", site.name, error.reason()))
                }
            }
        }
    }
    Ok(logins)
}
