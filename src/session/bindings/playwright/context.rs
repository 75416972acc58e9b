//! `ctx`: the session's tabs and cookies.

use super::launch;
use super::members::{Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::tab::page_tab;
use crate::bail;
use crate::base::{ErrorKind, Origin};
use crate::refuse;
use crate::script::{Access, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::identity::cookies::{for_browser, for_disk};
use crate::session::network::storage;
use crate::session::request::Request;
use crate::session::restore;
use crate::store::{Cookie, Permission, SameSite};
use std::collections::BTreeSet;

const fn cookie_filter(name: &'static str) -> Param {
    Param::optional(name, Kind::Pattern, "The whole text, or a pattern to search it with")
        .keyword_only()
}

pub const MEMBERS: &[Member] = &[
    Member::property(
        &[ObjectKind::BrowserContext],
        "pages",
        "This session's tabs.",
        Handler::Context(pages),
    ),
    Member::method(
        &[ObjectKind::BrowserContext],
        "new_page",
        &[],
        "Open a tab.",
        Handler::Context(new_page),
    ),
    Member::method(
        &[ObjectKind::BrowserContext],
        "cookies",
        &[Param::optional("urls", Kind::Texts, "Only the cookies for these addresses")],
        "The cookies, as dicts. A profile's values are hidden; the guest's are not.",
        Handler::Context(cookies),
    ),
    Member::method(
        &[ObjectKind::BrowserContext],
        "add_cookies",
        &[Param::required("cookies", Kind::Any, "A list of cookies")],
        "Set cookies: dicts with name, value, and url or domain.",
        Handler::Context(add_cookies),
    ),
    Member::method(
        &[ObjectKind::BrowserContext],
        "clear_cookies",
        &[cookie_filter("name"), cookie_filter("domain"), cookie_filter("path")],
        "Delete the cookies that fit. Where a profile's logins live, one filter is needed.",
        Handler::Context(clear_cookies),
    ),
    Member::method(
        &[ObjectKind::BrowserContext],
        "storage_state",
        &[Param::optional("path", Kind::Any, "A file to write it to").keyword_only()],
        "The cookies and local storage, in Playwright's format. A profile's fall under the \
         cookies policy.",
        Handler::Context(storage_state),
    ),
];

fn pages(request: &mut Request, _: &Arguments) -> Outcome<Value> {
    if let Some(tabs) = launch::program_tabs(request) {
        return Ok(Value::list(tabs.into_iter().map(PlaywrightObject::Page)));
    }
    page_tab(request)?;
    Ok(Value::list(request.session.tabs.ids().into_iter().map(PlaywrightObject::Page)))
}

fn new_page(request: &mut Request, _: &Arguments) -> Outcome<Value> {
    if request.playwright.program.is_some() {
        return launch::open_tab(request);
    }
    page_tab(request)?;
    restore::reopen_page(request)?;
    request.page().new_tab(None)?;
    Ok(PlaywrightObject::Page(request.page().tab_id()?).into())
}

fn cookies(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let cookies = request.page().cookies(&args.get::<Vec<String>>("urls")?)?;
    // In a borrowed browser the guest may be in its owner's tab.
    let holds_no_logins = request.worker.profile.name().is_guest() && request.worker.owns_browser();
    let permission = if holds_no_logins || cookies.is_empty() {
        Permission::Allow
    } else {
        request.guard.policy().cookies
    };
    match permission {
        Permission::Allow => {}
        Permission::Confirm => {
            let domains: BTreeSet<_> =
                cookies.iter().map(|cookie| cookie.domain.as_str()).collect();
            request.page().wait_for_yes(&format!(
                "read the values of the cookies of {domains:?}, and so their logins"
            ))?;
        }
        Permission::Deny => {
            request.notice("The cookies' values are hidden: the policy has cookies: deny.")
        }
    }
    let is_open = permission != Permission::Deny;
    Ok(Value::list(cookies.into_iter().map(for_disk).map(|cookie| {
        Value::dict([
            ("name", cookie.name.into()),
            ("value", if is_open { cookie.value.into() } else { "(hidden)".into() }),
            ("domain", cookie.domain.into()),
            ("path", cookie.path.into()),
            ("expires", values::whole_if_possible(cookie.expires)),
            ("httpOnly", cookie.http_only.into()),
            ("secure", cookie.secure.into()),
            ("sameSite", format!("{:?}", cookie.same_site.unwrap_or(SameSite::Lax)).into()),
        ])
    })))
}

fn storage_state(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let path = args.get::<Option<&Value>>("path")?.map(Value::to_str).transpose()?;
    let path = path.map(|path| request.allowed_path(&path, Access::Write)).transpose()?;
    let state = storage::storage_state(request)?;
    if let Some(path) = path {
        crate::store::write_atomic(&path, state.as_bytes())?;
        if args.is_printed() {
            return Ok(path.to_string_lossy().as_ref().into());
        }
    }
    Ok(serde_json::from_str::<serde_json::Value>(&state).unwrap_or_default().into())
}

fn add_cookies(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let mut cookies = Vec::new();
    for cookie in args.get::<Vec<Value>>("cookies")? {
        cookies.push(for_browser(&read_cookie(&cookie)?));
    }
    request.page().set_cookies(&cookies)?;
    Ok(Value::None)
}

fn clear_cookies(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let holds_logins = !request.session.isolated && !request.worker.profile.name().is_guest();
    if holds_logins && !args.given("name") && !args.given("domain") && !args.given("path") {
        refuse!(
            "that would sign this profile out of every site, in every session. Give domain= or \
             name=, or use an --isolated session."
        );
    }
    let mut expired = Vec::new();
    for mut cookie in request.page().cookies(&[])? {
        if fits(args.get("name")?, &cookie.name)?
            && fits(args.get("domain")?, &cookie.domain)?
            && fits(args.get("path")?, &cookie.path)?
            && !cookie.partition_key_opaque
        {
            // A cookie is deleted by setting it again, long expired.
            cookie.expires = Some(1.0);
            expired.push(cookie);
        }
    }
    request.page().set_cookies(&expired)?;
    Ok(Value::None)
}

/// A filter that was left out lets everything through.
fn fits(filter: &Value, actual: &str) -> Outcome<bool> {
    match filter.as_pattern() {
        Some(pattern) => pattern.is_match(actual),
        None => Ok(filter.as_str().is_none_or(|wanted| wanted == actual)),
    }
}

fn read_cookie(value: &Value) -> Outcome<Cookie> {
    let mut json = value.to_json()?;
    let url = json["url"].as_str().map(String::from);
    if let Some((url, origin)) = url.as_deref().and_then(|url| Some((url, Origin::of(url)?))) {
        let address = url.split(['?', '#']).next().unwrap_or(url);
        let folder = address
            .splitn(4, '/')
            .nth(3)
            .and_then(|path| path.rsplit_once('/'))
            .map(|(folder, _)| folder);
        json["domain"] = origin.host().into();
        json["path"] = folder.map_or("/".into(), |folder| format!("/{folder}/")).into();
        json["secure"] = url.starts_with("https:").into();
    }
    if json["value"] == "(hidden)" {
        bail!(
            Usage,
            "This cookie's value was hidden, so setting it again would replace the real one."
        );
    }
    let advice = "A cookie is a dict with name, value, and url or domain";
    Ok(serde_json::from_value(json)
        .map_err(|cause| ErrorKind::Usage.error(format!("{advice}: {cause}.")))?)
}
