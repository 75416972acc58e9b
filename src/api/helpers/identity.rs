//! The helpers that concern the profile and the session, not a page.

use super::{Group, Helper, Kind, Param};

const KEY: Param = Param::required("key", Kind::Text);
const SITE: Param = Param::optional("site", Kind::Text);
const WHAT: Param = Param::text("what", "");

const fn helper(
    group: Group,
    name: &'static str,
    params: &'static [Param],
    doc: &'static str,
    example: &'static str,
) -> Helper {
    Helper { name, group, params, doc, example, command: None }
}

pub const HELPERS: &[Helper] = &[
    helper(
        Group::Identity,
        "sites",
        &[],
        "The profile's sites, each with its last check.",
        "list(sites())",
    ),
    helper(
        Group::Identity,
        "check",
        &[SITE],
        "Whether the site is signed in. If it is not, a saved login is tried once.",
        "if not check('Shop'): print('signed out')",
    ),
    helper(
        Group::Identity,
        "login",
        &[SITE],
        "Try the saved login once. True if it signed in.",
        "login('Shop')",
    ),
    helper(
        Group::Identity,
        "secret",
        &[Param::required("name", Kind::Text)],
        "A stored secret. It can be filled or typed on its own sites, and never read.",
        "fill('e5', secret('shop-password'))",
    ),
    helper(
        Group::Ledger,
        "fingerprint",
        &[Param::rest("parts", Kind::Any)],
        "A ledger key made from the parts, ignoring case and spacing.",
        "key = fingerprint('No1', title, '2026-01-05')",
    ),
    helper(
        Group::Ledger,
        "intent",
        &[KEY, WHAT, SITE],
        "Record that something irreversible is about to be done. Fails if the key is open or done.",
        "intent(key, 'Publish the post')",
    ),
    helper(
        Group::Ledger,
        "done",
        &[KEY, Param::text("url", "")],
        "Record that it happened. The key is blocked for good.",
        "done(key, 'https://blog.example/p/1')",
    ),
    helper(
        Group::Ledger,
        "failed",
        &[KEY, Param::text("why", "")],
        "Record that it did not happen. The key is free again.",
        "failed(key, 'The form was rejected')",
    ),
    helper(
        Group::Ledger,
        "commit",
        &[Param::required("t", Kind::Target), KEY, WHAT, SITE],
        "intent() and click() as one step. Read the result, then call done() or failed().",
        "commit('e9', key, 'Publish the post')",
    ),
    helper(Group::Script, "more", &[], "The next part of the output that was last cut.", "more()"),
    helper(
        Group::Script,
        "help",
        &[Param::optional("name", Kind::Any)],
        "List the helpers, or explain one.",
        "help('click')",
    ),
];
