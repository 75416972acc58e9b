//! What each tool does, in terms of `ops`.

use super::job::{Answer, ToolInput};
use crate::api::wire::{Consent, Resume, WorkerStatus};
use crate::api::{Arg, Call};
use crate::bail;
use crate::base::{Result, id};
use crate::ops::{self, Close, Open, Recall, Report, Scope};
use crate::session::bindings::Kind;
use crate::session::bindings::helpers::{self, Helper};
use crate::store::{self, KeyState, SiteChange};

/// Model APIs refuse larger images once a conversation holds many.
const LONGEST_IMAGE_SIDE: i64 = 2000;
const SETTLED_KEYS_SHOWN: usize = 50;

pub fn list_profiles(it: &ToolInput) -> Result<Answer> {
    let mut listing = ops::list(&it.context)?;
    listing.profiles.retain(|listed| it.options.allows(&listed.profile));
    listing
        .profiles
        .iter_mut()
        .filter_map(|listed| listed.running.as_mut()?.status.as_mut())
        .for_each(|status| hide_others(it, status));
    Ok(Answer::of(&listing))
}

fn hide_others(it: &ToolInput, worker: &mut WorkerStatus) {
    worker.sessions.retain(|status| !it.options.locked || status.session == it.context.session);
}

pub fn add_site(ToolInput { arguments, context, .. }: &ToolInput) -> Result<Answer> {
    let change = SiteChange {
        site: arguments.required("site").into(),
        check_url: arguments.owned("check"),
        signed_out: arguments.texts("signed_out"),
        signed_in_text: arguments.owned("signed_in_text"),
        user: arguments.owned("user"),
        secret: arguments.owned("secret"),
        identity: arguments.owned("identity"),
        window: arguments.flag("window"),
        by_agent: true,
        ..SiteChange::default()
    };
    Ok(Answer::of(&ops::add(context, arguments.required("profile"), &change)?))
}

pub fn open(it: &ToolInput) -> Result<Answer> {
    let scope = Scope { headed: it.arguments.is_on("headed"), ..it.scope.clone() };
    let (view, note) = (it.arguments.is_on("view"), it.arguments.owned("note"));
    let open =
        Open { url: it.arguments.owned("url"), view, note, by_agent: true, ..Open::default() };
    match it.arguments.text("tab") {
        Some(_) if open.url.is_some() || open.view => {
            bail!(Usage, "tab goes alone: adopt the tab first, then go on.")
        }
        Some("?") => return Ok(Answer::of(&ops::tabs(&it.context, &scope)?)),
        Some(id) => {
            return Ok(Answer::of(&ops::adopt(&it.context, &scope, id, |profile, tab| {
                let what = format!(
                    "hand the tab {} ({:?} at {:?}) to the agent",
                    tab.id, tab.title, tab.url
                );
                ops::require_yes(&it.context, profile, &what)
            })?));
        }
        None => {}
    }
    Ok(Answer::of(&ops::open(&it.context, &scope, open)?))
}

fn call(it: &ToolInput, helper: &str, arguments: Vec<(String, Arg)>) -> Result<ops::Answer> {
    ops::call(&it.context, &it.scope, helpers::named(helper)?.call(arguments)?)
}

pub fn snap(it: &ToolInput) -> Result<Answer> {
    let view = it.arguments.keywords(&["selector", "ref", "interactive", "limit", "page", "full"]);
    Ok(Answer::of(&match it.arguments.text("find") {
        Some(_) if it.arguments.text("selector").or(it.arguments.text("ref")).is_some() => {
            bail!(Usage, "find searches the whole page. Leave out selector and ref.")
        }
        Some(text) => call(it, "find", vec![("text".into(), text.into())])?,
        None => call(it, "snap", view)?,
    }))
}

pub fn act(it: &ToolInput) -> Result<Answer> {
    let helper = helpers::named(it.arguments.required("action"))?;
    if !helper.group.works_on_page() {
        bail!(Usage, "act runs page helpers only. Call {}() in exec.", helper.name);
    }
    let call = bind_action(helper, it.arguments.text("target"), it.arguments.text("value"))?;
    Ok(Answer::of(&ops::call(&it.context, &it.scope, call)?))
}

/// `target` is the helper's first target, and `value` the first other parameter that takes it.
fn bind_action(helper: &'static Helper, target: Option<&str>, value: Option<&str>) -> Result<Call> {
    let aimed = helper.params.iter().find(|param| param.kind == Kind::Target);
    let (aim, value) = match (aimed, target, value) {
        (Some(param), Some(target), _) => (Some((param.name.to_owned(), Arg::from(target))), value),
        (None, Some(_), Some(_)) => bail!(Usage, "{helper} takes no target."),
        // What `goto` goes to is a target in all but name.
        _ => (None, value.or(target)),
    };
    let bind =
        |other: Option<(String, Arg)>| helper.call(aim.iter().cloned().chain(other).collect());
    let Some(value) = value else { return bind(None) };
    // A client that fills in every argument sends an empty value along with a click.
    if value.is_empty()
        && let Ok(call) = bind(None)
    {
        return Ok(call);
    }
    let mut others: Vec<_> = helper
        .params
        .iter()
        .filter(|param| aimed.is_none_or(|aimed| aimed.name != param.name))
        .collect();
    others.sort_by_key(|param| !param.own_words.contains(&value));
    let mut first_error = None;
    for param in others {
        match bind(Some((param.name.to_owned(), param.kind.parse(value)))) {
            Ok(call) => return Ok(call),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    match first_error {
        Some(error) => Err(error),
        None => bail!(Usage, "{helper} takes no value."),
    }
}

pub fn exec(it: &ToolInput) -> Result<Answer> {
    let consent =
        if it.arguments.is_on("confirmed") { Consent::Confirmed } else { Consent::Recorded };
    match (it.arguments.text("code"), it.arguments.owned("resume")) {
        (None | Some(""), Some(id)) => it.resume(Resume { id, consent, repeats_output: false }),
        (Some(_), Some(_)) => {
            bail!(Usage, "Give resume without code: the script that waits goes on.")
        }
        (None, None) => bail!(Usage, "exec needs the argument code."),
        (Some(code), None) => {
            let scope = Scope { timeout: it.arguments.number("timeout"), ..it.scope.clone() };
            let wants_python = match it.arguments.flag("python") {
                Some(wanted) => wanted,
                None => it.options.allows_python && ops::is_python_the_default()?,
            };
            if !wants_python {
                return Ok(Answer::of(&ops::exec(&it.context, &scope, code.into())?));
            }
            if !it.options.allows_python {
                bail!(Refused, "python needs a server that was started with `mcp --allow-python`.");
            }
            Ok(Answer::of(&ops::exec_python(&it.context, &scope, code.into(), None)?))
        }
    }
}

pub fn screenshot(it: &ToolInput) -> Result<Answer> {
    let folder = std::env::temp_dir().join(format!("novi-browser-{}", id::random_hex(8)?));
    store::create_dir(&folder)?;
    let path = folder.join("screenshot.png");
    let mut keywords = it.arguments.keywords(&["target", "full_page", "annotate"]);
    keywords.push(("max_side".into(), Arg::Int(LONGEST_IMAGE_SIDE)));
    keywords.push(("name".into(), path.to_string_lossy().as_ref().into()));
    let taken = call(it, "shot", keywords);
    let png = std::fs::read(&path).map_err(|cause| store::file_error("read", &path, &cause));
    let _ = std::fs::remove_dir_all(folder);
    let mut taken = taken?;
    // It names the file, which is gone.
    taken.outcome.output.clear();
    let mut answer = Answer::of(&taken);
    answer.png = taken.failure().is_none().then_some(png).transpose()?;
    Ok(answer)
}

pub fn inspect(it: &ToolInput) -> Result<Answer> {
    let kind = it.arguments.required("kind");
    if kind != "sessions" {
        let helper = helpers::named(if kind == "tabs" { "pages" } else { kind })?;
        // Clients that fill in every argument also send those of the other kinds.
        let names: Vec<_> = helper.params.iter().map(|param| param.name).collect();
        return Ok(Answer::of(&call(it, helper.name, it.arguments.keywords(&names))?));
    }
    let mut running = ops::sessions(&it.context)?;
    running.browsers.retain(|browser| it.options.allows(&browser.profile));
    running
        .browsers
        .iter_mut()
        .filter_map(|browser| browser.status.as_mut())
        .for_each(|status| hide_others(it, status));
    Ok(Answer::of(&running))
}

pub fn close(ToolInput { arguments, options, context, .. }: &ToolInput) -> Result<Answer> {
    let what = match (arguments.owned("profile"), arguments.text("session")) {
        _ if options.locked => Close::Session(options.profile.clone()),
        (None, None) if arguments.is_on("all") => Close::All,
        _ if arguments.is_on("all") => {
            bail!(Usage, "all stops every browser. Name no profile or session.")
        }
        (Some(profile), None) => Close::Profile(profile),
        (profile, _) => Close::Session(profile),
    };
    Ok(Answer::of(&ops::close(context, &what)?))
}

pub fn remember(it: &ToolInput) -> Result<Answer> {
    Ok(Answer::of(&ops::remember(&it.context, &it.scope, None, it.arguments.required("text"))?))
}

pub fn memory(it: &ToolInput) -> Result<Answer> {
    let search = it.arguments.text("search").map(|query| Recall::Search { query, kind: None });
    let recall = search.unwrap_or(Recall::About { url: None });
    Ok(Answer::of(&ops::memory(&it.context, &it.scope, recall, false)?))
}

pub fn ledger(it: &ToolInput) -> Result<Answer> {
    let mut keys = match (it.arguments.text("key"), it.arguments.text("state")) {
        (Some(key), Some(state)) => ops::resolve(&it.context, &it.scope, key, state, None)?,
        (None, Some(_)) => bail!(Usage, "Say which key to settle."),
        (_, None) => ops::ledger(&it.context, &it.scope)?,
    };
    if let Some(key) = it.arguments.text("key") {
        keys.entries.retain(|entry| entry.key == key);
        if keys.entries.is_empty() {
            bail!(Failed, "The ledger of {} has no key {key:?}.", keys.profile);
        }
    }
    let older = keys.entries.len().saturating_sub(SETTLED_KEYS_SHOWN);
    let hidden = keys.entries.extract_if(..older, |entry| entry.state != KeyState::Intent).count();
    let mut answer = Answer::of(&keys);
    if hidden > 0 {
        answer.text +=
            &format!("\n{hidden} older settled keys are not shown. Give a key to see its state.");
    }
    Ok(answer)
}
