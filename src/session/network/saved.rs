//! The network settings in the form in which they go from one worker to the next.

use super::access::{self, Credential};
use super::fixed_route::FixedRoute;
use crate::bail;
use crate::base::Result;
use crate::page::{FixedAnswer, LoginSource, OriginScope, Route};
use crate::session::request::Request;
use crate::session::settings::{read, saved};
use serde::Serialize;
use serde_json::Value;

fn unless_empty<T: Serialize>(items: impl Iterator<Item = T>) -> Option<Value> {
    saved(&Some(Vec::from_iter(items)).filter(|items| !items.is_empty())?)
}

/// What a person agreed to is not asked again, but a policy that now forbids it holds.
fn check_policy(request: &Request, what: &str) -> Result<()> {
    request.guard.policy().javascript.needs_yes("javascript", what).map(drop)
}

fn routes<'a>(request: &'a Request) -> impl Iterator<Item = &'a Route> {
    request.session.tabs.network_settings().routes.iter()
}

pub fn save_routes(request: &Request) -> Option<Value> {
    unless_empty(
        routes(request).filter_map(|route| {
            Some((&route.answer_as::<FixedAnswer>()?.saved, route.times_left()))
        }),
    )
}

/// One that fails leaves the others in force.
pub fn restore_routes(request: &mut Request, saved: Value) -> Result<()> {
    check_policy(request, "route requests")?;
    let mut outcome = Ok(());
    for (route, times) in read::<Vec<(FixedRoute, Option<u32>)>>(saved)? {
        match (FixedRoute { times, ..route }).build(request) {
            Ok(route) => request.page().change_network(|it| it.routes.push(route))?,
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

/// Only their patterns, to say what was lost.
pub fn save_handlers(request: &Request) -> Option<Value> {
    let handlers = routes(request).filter(|route| route.answer_as::<FixedAnswer>().is_none());
    unless_empty(handlers.map(|route| route.pattern.source().to_string()))
}

pub fn restore_handlers(_: &mut Request, saved: Value) -> Result<()> {
    bail!(
        Failed,
        "A script's functions end with its variables, so requests for {} now reach their \
         servers. Set them again, or use route(), which comes back.",
        read::<Vec<String>>(saved)?.join(", ")
    )
}

pub fn save_headers(request: &Request) -> Option<Value> {
    let headers = &request.session.tabs.network_settings().access.headers;
    unless_empty(headers.iter().map(|header| {
        let plain = Credential::Plain(header.value.clone());
        (&header.scope, &header.name, header.secret_name.clone().map_or(plain, Credential::Secret))
    }))
}

pub fn restore_headers(request: &mut Request, saved: Value) -> Result<()> {
    check_policy(request, "add headers")?;
    let mut headers = Vec::new();
    for (scope, name, value) in read::<Vec<(OriginScope, String, Credential)>>(saved)? {
        headers.extend(access::resolve_headers(request, &scope, vec![(name, value)])?);
    }
    request.page().change_network(|settings| settings.access.headers = headers)
}

pub fn save_logins(request: &Request) -> Option<Value> {
    let logins = &request.session.tabs.network_settings().access.logins;
    unless_empty(logins.iter().filter_map(|(scope, login)| {
        let password = match &login.source {
            LoginSource::Plain => Credential::Plain(login.password.clone()),
            LoginSource::Secret(name) => Credential::Secret(name.clone()),
            LoginSource::Site(_) => return None,
        };
        Some((scope, &login.user, password))
    }))
}

pub fn restore_logins(request: &mut Request, saved: Value) -> Result<()> {
    let logins = read::<Vec<(OriginScope, String, Credential)>>(saved)?.into_iter();
    let set = |(scope, user, password)| access::set_login(request, scope, user, &password);
    // One that fails leaves the others in force.
    Vec::from_iter(logins.map(set)).into_iter().collect()
}

pub fn save_certificates(request: &Request) -> Option<Value> {
    unless_empty(request.session.tabs.network_settings().access.insecure.iter())
}

pub fn restore_certificates(request: &mut Request, saved: Value) -> Result<()> {
    read::<Vec<String>>(saved)?.iter().try_for_each(|it| access::accept_certificate(request, it))
}
