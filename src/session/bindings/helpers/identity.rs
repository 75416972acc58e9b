//! The helpers about the profile's sites, logins and secrets.

use super::{Group, Helper};
use crate::base::Result;
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, values};
use crate::session::identity;
use crate::session::request::Request;

pub const SITE: Param = Param::optional(
    "site",
    Kind::Text,
    "The site's name; by default the caller's, or the profile's",
);

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "sites",
        group: Group::Identity,
        doc: "The profile's sites, each with its last check.",
        params: &[],
        example: "list(sites())",
        command: None,
        run: sites,
    },
    Helper {
        name: "check",
        group: Group::Identity,
        doc: "Whether the site is signed in. If it is not, a saved login is tried once.",
        params: &[SITE],
        example: "if not check('Shop'): print('signed out')",
        command: None,
        run: check,
    },
    Helper {
        name: "login",
        group: Group::Identity,
        doc: "Try the saved login once. True if it signed in.",
        params: &[SITE],
        example: "login('Shop')",
        command: None,
        run: login,
    },
    Helper {
        name: "secret",
        group: Group::Identity,
        doc: "A stored secret. It can be filled or typed on its own sites, and never read.",
        params: &[Param::required("name", Kind::Text, "The name that it was stored under")],
        example: "fill('e5', secret('shop-password'))",
        command: None,
        run: secret,
    },
];

fn sites(request: &mut Request, _: &Arguments) -> Result<Value> {
    let state = request.worker.profile.state()?;
    Ok(Value::dict(request.account()?.sites.into_iter().map(|site| {
        let last = state.site(&site.name);
        let facts = [
            ("check_url", site.check_url.as_str().into()),
            ("home", site.home_url().into()),
            ("user", site.user.clone().into()),
            ("secret", site.secret.clone().into()),
            ("auth", last.auth.to_string().into()),
            ("checked_at", last.checked_at.into()),
        ];
        (site.name, Value::dict(facts))
    })))
}

fn check(request: &mut Request, args: &Arguments) -> Result<Value> {
    let site = request.site(args.get("site")?)?;
    Ok(identity::is_signed_in(request, &site, false)?.into())
}

fn login(request: &mut Request, args: &Arguments) -> Result<Value> {
    let site = request.site(args.get("site")?)?;
    Ok(identity::is_signed_in(request, &site, true)?.into())
}

fn secret(request: &mut Request, args: &Arguments) -> Result<Value> {
    let secret = request.secret(args.get("name")?)?;
    Ok(values::secret(&secret.name))
}
