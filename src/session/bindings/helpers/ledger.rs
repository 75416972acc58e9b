//! The helpers that keep anything irreversible from being done twice.

use super::identity::SITE;
use super::{Group, Helper};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param};
use crate::session::identity;
use crate::session::request::Request;
use crate::store;
use std::time::Duration;

/// An intent needs a login check that passed this recently.
const FRESH_CHECK: Duration = Duration::from_secs(10 * 60);

const KEY: Param = Param::required("key", Kind::Text, "The action's key, as from fingerprint()");
const WHAT: Param = Param::text("what", "", "The action in words, for whoever reads the ledger");

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "fingerprint",
        group: Group::Ledger,
        doc: "A ledger key made from the parts, ignoring case and spacing.",
        params: &[Param::rest("parts", Kind::Any, "What makes the action unique, such as a title")],
        example: "key = fingerprint('No1', title, '2026-01-05')",
        command: None,
        run: fingerprint,
    },
    Helper {
        name: "intent",
        group: Group::Ledger,
        doc: "Record that something irreversible is about to be done. Fails if the key is open or \
             done.",
        params: &[KEY, WHAT, SITE],
        example: "intent(key, 'Publish the post')",
        command: None,
        run: intent,
    },
    Helper {
        name: "done",
        group: Group::Ledger,
        doc: "Record that it happened. The key is blocked for good.",
        params: &[KEY, Param::text("url", "", "Where the result can be seen")],
        example: "done(key, 'https://blog.example/p/1')",
        command: None,
        run: done,
    },
    Helper {
        name: "failed",
        group: Group::Ledger,
        doc: "Record that it did not happen. The key is free again.",
        params: &[KEY, Param::text("why", "", "The reason, for whoever reads the ledger")],
        example: "failed(key, 'The form was rejected')",
        command: None,
        run: failed,
    },
    Helper {
        name: "commit",
        group: Group::Ledger,
        doc: "intent() and click() as one step. Read the result, then call done() or failed().",
        params: &[Param::required("t", Kind::Target, "The element to click"), KEY, WHAT, SITE],
        example: "commit('e9', key, 'Publish the post')",
        command: None,
        run: commit,
    },
];

/// The parts count as Python prints them.
fn fingerprint(_: &mut Request, args: &Arguments) -> Result<Value> {
    let mut parts = Vec::new();
    for part in args.get::<Vec<Value>>("parts")? {
        parts.push(part.to_str()?);
    }
    if parts.is_empty() {
        bail!(
            Usage,
            "fingerprint() needs the parts that make this action unique, such as a site, a title \
             and a date."
        );
    }
    Ok(store::fingerprint(&parts).into())
}

fn intent(request: &mut Request, args: &Arguments) -> Result<Value> {
    let profile = &request.worker.profile;
    if !profile.name().is_guest() || args.given("site") {
        let site = request.site(args.get("site")?)?;
        identity::require_signed_in(request, &site, FRESH_CHECK)?;
    }
    request.caller.budget.check()?;
    let key = args.get("key")?;
    let what = request.worker.redacted(args.get("what")?);
    profile.ledger().intent(key, &what, &request.run.session)?;
    request.guard.unspent_intents().add(key);
    Ok(Value::None)
}

fn done(request: &mut Request, args: &Arguments) -> Result<Value> {
    let url = request.worker.redacted(args.get("url")?);
    request.worker.profile.ledger().done(args.get("key")?, &url, &request.run.session)?;
    Ok(Value::None)
}

/// This lets the action be done again, so the policy may want a person's approval.
fn failed(request: &mut Request, args: &Arguments) -> Result<Value> {
    let key = args.get("key")?;
    let what = request.worker.profile.ledger().freeing(key)?;
    if request.guard.policy().manage.needs_yes("manage", &what)? {
        request.page().wait_for_yes(&what)?;
    }
    free_key(request, key, args.get("why")?)?;
    Ok(Value::None)
}

fn free_key(request: &Request, key: &str, why: &str) -> Result<()> {
    let why = request.worker.redacted(why);
    request.worker.profile.ledger().failed(key, &why, &request.run.session)?;
    Ok(())
}

/// The key is freed only when it is certain that no input was sent.
fn commit(request: &mut Request, args: &Arguments) -> Result<Value> {
    let click = super::named("click")?;
    let click_args = args.delegate(click.signature(), vec![args.get::<&Value>("t")?.clone()])?;
    intent(request, args)?;
    let inputs_before = request.guard.inputs_allowed();
    let mut error = match click.invoke(request, &click_args) {
        Ok(changes) => return Ok(changes),
        Err(error) => error,
    };
    let is_refusal = matches!(error.kind, ErrorKind::Refused | ErrorKind::StaleRef);
    if is_refusal || request.guard.inputs_allowed() == inputs_before {
        free_key(request, args.get("key")?, &format!("nothing was sent: {error}"))?;
        error.message += " Nothing was sent, so the key is free again.";
    } else {
        error.message += " The click may have been sent, so the key stays open.";
    }
    Err(error)
}
