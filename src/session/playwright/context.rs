//! `ctx`: the session's tabs and cookies.

use super::Thing;
use super::given::Given;
use crate::bail;
use crate::base::{ErrorKind, Origin, Result};
use crate::script::{Outcome, Value};
use crate::session::cookies::{for_browser, for_disk};
use crate::session::job::Job;
use crate::store::{Cookie, Permission, SameSite};
use std::collections::BTreeSet;

impl Job<'_> {
    pub(super) fn context_member(&mut self, given: &Given) -> Outcome<Value> {
        Ok(match given.name() {
            "pages" => {
                self.own_tab()?;
                Value::list(self.desk.tabs.ids().into_iter().map(Thing::Page))
            }
            "new_page" => {
                self.own_tab()?;
                self.reopen_page()?;
                self.page().new_tab(None)?;
                Thing::Page(self.page().tab_id()?).into()
            }
            "expect_page" => self.expect_event(None, given)?,
            "cookies" => self.list_cookies(given)?,
            "add_cookies" => {
                let cookies =
                    given.each("cookies").iter().map(read_cookie).collect::<Outcome<Vec<_>>>()?;
                self.page()
                    .set_cookies(&cookies.iter().map(for_browser).collect::<Vec<_>>())?
                    .into()
            }
            "clear_cookies" => self.clear_cookies(given)?.into(),
            _ => return given.unbound(),
        })
    }

    fn list_cookies(&mut self, given: &Given) -> Result<Value> {
        let cookies = self.page().cookies(&given.texts("urls")?)?;
        // In a borrowed browser the guest may be in its owner's tab.
        let is_free = (self.shared.profile.name().is_guest() && self.shared.provider.is_managed())
            || cookies.is_empty();
        let permission = if is_free { Permission::Allow } else { self.gate.policy.cookies };
        match permission {
            Permission::Allow => {}
            Permission::Confirm => {
                let domains: BTreeSet<_> =
                    cookies.iter().map(|cookie| cookie.domain.as_str()).collect();
                self.page().wait_for_yes(&format!(
                    "read the values of the cookies of {domains:?}, and so their logins"
                ))?;
            }
            Permission::Deny => {
                self.notice("The cookies' values are hidden: the policy has cookies: deny.")
            }
        }
        let is_open = permission != Permission::Deny;
        Ok(Value::list(cookies.into_iter().map(for_disk).map(|cookie| {
            Value::dict([
                ("name", cookie.name.into()),
                ("value", if is_open { cookie.value.into() } else { "(hidden)".into() }),
                ("domain", cookie.domain.into()),
                ("path", cookie.path.into()),
                ("expires", super::reading::whole_if_possible(cookie.expires)),
                ("httpOnly", cookie.http_only.into()),
                ("secure", cookie.secure.into()),
                ("sameSite", format!("{:?}", cookie.same_site.unwrap_or(SameSite::Lax)).into()),
            ])
        })))
    }

    fn clear_cookies(&mut self, given: &Given) -> Outcome<()> {
        let filters = ["name", "domain", "path"];
        let holds_logins = !self.desk.isolated && !self.shared.profile.name().is_guest();
        if holds_logins && filters.iter().all(|param| given.get(param).is_none()) {
            bail!(
                Refused,
                "Refused: that would sign this profile out of every site, in every session. Give \
                 domain= or name=, or use an --isolated session."
            );
        }
        let mut doomed = Vec::new();
        for mut cookie in self.page().cookies(&[])? {
            let mut fits = true;
            for (param, actual) in
                filters.into_iter().zip([&cookie.name, &cookie.domain, &cookie.path])
            {
                fits &= match given.get(param).and_then(Value::as_pattern) {
                    Some(pattern) => pattern.is_match(actual)?,
                    None => given.maybe_text(param)?.is_none_or(|wanted| wanted == actual),
                };
            }
            // A cookie is deleted by setting it again, long expired.
            cookie.expires = Some(1.0);
            doomed.extend((fits && !cookie.partition_key_opaque).then_some(cookie));
        }
        Ok(self.page().set_cookies(&doomed)?)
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
