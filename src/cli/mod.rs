//! The command line: it parses, calls one operation and prints.

mod input;
mod print;
mod providers;
mod recipes;
mod remote;
mod script;

use crate::api::limits::{DEFAULT_TIMEOUT, LONGEST_TIMEOUT};
use crate::api::wire::{Consent, Resume};
use crate::base::Result;
use crate::client;
use crate::commands::{self, Invocation, Parsed};
use crate::ops::{self, Close, Context, Download, Ended, Open, Recall, Scope};
use crate::session::bindings::helpers::Helper;
use crate::store::{SecretKind, SiteChange};
use print::Printer;
use std::cell::RefCell;
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Instant;

/// `Err` when there is nothing left to do: help or a usage error has been printed.
pub fn parse(arguments: Vec<OsString>) -> Result<Invocation, ExitCode> {
    let json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    match commands::parse(arguments) {
        Ok(Parsed::Run(invocation)) => Ok(invocation),
        Ok(Parsed::Text(text)) => Err(print::text(&text)),
        Err(error) => Err(Printer { json, printed: &RefCell::default() }.error(&error)),
    }
}

pub fn run(line: &Invocation) -> ExitCode {
    let (printed, began) = (&RefCell::default(), Instant::now());
    let printer = Printer { json: line.is_on("json"), printed };
    let context =
        match Context::new(line.value("session").map_or_else(ops::default_session, String::from)) {
            Ok(context) => context,
            Err(error) => return printer.error(&error),
        };
    let code = dispatch(line, &context, printer).unwrap_or_else(|error| printer.error(&error));
    if let Some(warning) = client::sandbox::lifetime_warning(&context.home) {
        print::remark(&format!("warning: {warning}"));
    }
    let printed = printed.take();
    let chars_in =
        std::env::args_os().skip(2).map(|word| word.to_string_lossy().chars().count()).sum();
    let (call, profile, error) = (line.syntax.name, line.value("profile"), printed.error.as_ref());
    if let Err(error) =
        context.audit(&Ended { call, profile, began, chars_in, chars_out: printed.chars, error })
    {
        print::warning(&error);
    }
    // These change nothing unasked, or run at a shell's start, where a notice would be lost.
    if !["doctor", "completions", "update"].contains(&call) && !line.is_on("dry-run") {
        context.home.take_update_notice().inspect(|notice| print::remark(notice));
        ops::upkeep(&context.home);
    }
    code
}

fn dispatch(line: &Invocation, context: &Context, out: Printer) -> Result<ExitCode> {
    if let Some(machine) = remote::destination(line)? {
        return remote::run(&machine, line, context);
    }
    let scope = &Scope {
        profile: text(line, "profile"),
        site: text(line, "site"),
        isolated: line.is_on("isolated"),
        headed: line.is_on("headed"),
        focus: line.is_on("focus"),
        provider: providers::change(line),
        timeout: timeout(line)?,
        arguments: recipes::arguments(line)?,
    };
    if let Some(helper) = line.syntax.helper {
        return Ok(out.report(&ops::call(
            context,
            &for_helper(helper, scope),
            line.call(helper)?,
        )?));
    }
    Ok(match line.syntax.name {
        "list" => out.report(&ops::list(context)?),
        "add" if scope.provider.is_given() => providers::add(line, context, scope, out)?,
        "add" => out.report(&ops::add(context, line.required("profile")?, &site_change(line)?)?),
        "remove" => out.report(&ops::remove(
            context,
            line.required("profile")?,
            line.value("site"),
            line.is_on("yes"),
        )?),
        "open" if line.is_on("plain") && line.value("url").is_some() => {
            return Err(line.mistake("takes no URL with --plain, which opens the site's sign-in"));
        }
        "open" => out.report(&ops::open(
            context,
            scope,
            Open {
                url: text(line, "url"),
                plain: line.is_on("plain"),
                by_agent: false,
                view: line.is_on("view"),
                note: text(line, "note"),
                no_remote: line.is_on("no-remote"),
            },
        )?),
        "view" => out.report(&ops::view(context, scope, text(line, "note"))?),
        "agent" => {
            let task = input::task(line)?;
            let delegation =
                ops::Delegation { task, model: text(line, "model"), resume: text(line, "resume") };
            out.report(&ops::agent(context, scope, delegation)?)
        }
        "check" => out.report(&ops::check(context, scope)?),
        "login" => out.report(&ops::login(context, scope)?),
        "exec" if let Some(resume) = resumption(line)? => {
            script::report(ops::resume(context, scope, resume)?, out)
        }
        "policy" => out.report(&ops::policy(context, line.value("profile"), line.value("preset"))?),
        "approve" => out.report(&ops::approve(context, line.value("id"))?),
        "deny" => out.report(&ops::deny(context, line.required("id")?)?),
        "audit" => out.report(&ops::audit(context, number(line, "days")?)?),
        "exec" => script::report(script::exec(line, context, scope)?, out),
        "recipe" => recipes::recipe(line, context, scope, out)?,
        "run" => recipes::run(line, context, scope, out)?,
        "cdp-url" => script::cdp_url(context, scope, out)?,
        "restart" => out.report(&ops::restart(context, scope)?),
        "close" => out.report(&ops::close(context, &what_to_close(line)?)?),
        "sessions" => out.report(&ops::sessions(context)?),
        "import" => providers::import(line, context, out)?,
        "tabs" => out.report(&ops::tabs(context, scope)?),
        "adopt" => providers::adopt(line, context, scope, out)?,
        "extension" => providers::extension(line, context, out)?,
        "ledger" => out.report(&ops::ledger(context, scope)?),
        "resolve" => out.report(&ops::resolve(
            context,
            scope,
            line.required("key")?,
            line.required("state")?,
            line.value("url"),
        )?),
        "remember" => {
            out.report(&ops::remember(context, scope, line.value("url"), line.required("text")?)?)
        }
        "memory" => out.report(&ops::memory(context, scope, recall(line)?, out.json)?),
        "stats" => out.report(&ops::stats(context, number(line, "days")?)?),
        "cookies" => cookies(line, context, scope, out)?,
        "secret" => secret(line, context, out)?,
        "setup" => out.report(&ops::setup(context, line.value("browser"), download(line)?)?),
        "doctor" => out.report(&ops::doctor(context, line.is_on("live"), line.is_on("repair"))),
        "install" => {
            let client = line.required(line.syntax.operands[0].name)?;
            let options = ops::InstallOptions {
                dry_run: line.is_on("dry-run"),
                stateless: line.is_on("stateless"),
                approve_tools: line.is_on("approve-tools"),
            };
            out.report(&ops::install(context, client, options)?)
        }
        "update" => out.report(&ops::update(context)?),
        "completions" => {
            out.report(&ops::completions(line.required(line.syntax.operands[0].name)?)?)
        }
        _ => return Err(line.mistake("cannot be run from here")),
    })
}

fn cookies(line: &Invocation, context: &Context, scope: &Scope, out: Printer) -> Result<ExitCode> {
    let (file, domain) = (line.required("file")?, line.value("domain"));
    match line.required("export|import")? {
        "export" => Ok(out.report(&ops::export_cookies(context, scope, file, domain)?)),
        "import" => Ok(out.report(&ops::import_cookies(context, scope, file, domain)?)),
        other => Err(line.mistake(&format!("can export or import, not {other:?}"))),
    }
}

fn secret(line: &Invocation, context: &Context, out: Printer) -> Result<ExitCode> {
    let origins: Vec<_> = line.values("origin").collect();
    match (line.required("set|list|remove")?, line.value("name")) {
        ("set", Some(name)) => {
            let kind = if line.is_on("totp") { SecretKind::Totp } else { SecretKind::Text };
            Ok(out.report(&ops::set_secret(context, name, kind, &origins, || input::secret(name))?))
        }
        ("remove", Some(name)) => Ok(out.report(&ops::remove_secret(context, name)?)),
        ("list", None) => Ok(out.report(&ops::list_secrets(context)?)),
        _ => Err(line.mistake("takes set NAME, remove NAME or list")),
    }
}

/// Where the helper has a timeout of its own, `--timeout` is that one, and the request must outlast
/// it.
fn for_helper(helper: &Helper, scope: &Scope) -> Scope {
    if helper.params.iter().all(|param| param.name != "timeout") {
        return scope.clone();
    }
    let outlasting =
        |own: f64| (own + DEFAULT_TIMEOUT.as_secs_f64()).clamp(1.0, LONGEST_TIMEOUT.as_secs_f64());
    Scope { timeout: scope.timeout.map(outlasting), ..scope.clone() }
}

fn resumption(line: &Invocation) -> Result<Option<Resume>> {
    let consent = if line.is_on("confirmed") { Consent::Confirmed } else { Consent::Recorded };
    match (text(line, "resume"), line.value("code").or(line.value("file"))) {
        (Some(_), Some(_)) => {
            Err(line.mistake("takes no script with --resume: the one that waits goes on"))
        }
        (None, _) if consent == Consent::Confirmed => {
            Err(line.mistake("takes --confirmed only with --resume ID"))
        }
        (id, _) => Ok(id.map(|id| Resume { id, consent, repeats_output: false })),
    }
}

fn site_change(line: &Invocation) -> Result<SiteChange> {
    let switch = |name| line.value(name).map(|_| line.is_on(name));
    Ok(SiteChange {
        site: line.required("site")?.into(),
        check_url: text(line, "check"),
        signed_out: line.values("signed-out").map(String::from).collect(),
        signed_in_text: text(line, "signed-in-text"),
        user: text(line, "user"),
        secret: text(line, "secret"),
        home: text(line, "home"),
        window: switch("window"),
        untracked: switch("untracked"),
        http_auth: switch("http-auth"),
        insecure: switch("insecure"),
        login_url: text(line, "login-url"),
        user_field: text(line, "user-field"),
        password_field: text(line, "password-field"),
        submit: text(line, "submit"),
        code_field: text(line, "code-field"),
        code_secret: text(line, "code-secret"),
        identity: text(line, "identity"),
        label: text(line, "label"),
        note: text(line, "note"),
        by_agent: false,
    })
}

fn what_to_close(line: &Invocation) -> Result<Close> {
    match (line.is_on("all"), text(line, "profile"), line.value("session")) {
        (true, None, None) => Ok(Close::All),
        (true, ..) => Err(line.mistake("takes --all alone, with no profile or session")),
        (false, Some(profile), None) => Ok(Close::Profile(profile)),
        (false, profile, _) => Ok(Close::Session(profile)),
    }
}

fn download(line: &Invocation) -> Result<Download> {
    match (line.is_on("no-browser"), line.is_on("download")) {
        (true, true) => Err(line.mistake("takes --no-browser or --download, not both")),
        (true, false) => Ok(Download::Never),
        (false, true) => Ok(Download::Always),
        (false, false) => Ok(Download::IfNoBrowser),
    }
}

fn recall(line: &Invocation) -> Result<Recall<'_>> {
    match (line.value("read"), line.value("search"), line.value("kind")) {
        (None, None, None) => Ok(Recall::About { url: line.value("url") }),
        (None, query, kind) => Ok(Recall::Search { query: query.unwrap_or_default(), kind }),
        (Some(key), None, None) => Ok(Recall::Read { key }),
        _ => Err(line.mistake("takes --read or --search, not both")),
    }
}

fn text(line: &Invocation, name: &str) -> Option<String> {
    line.value(name).map(String::from)
}

/// In seconds.
fn timeout(line: &Invocation) -> Result<Option<f64>> {
    let Some(word) = line.value("timeout") else { return Ok(None) };
    let with_unit = crate::base::parse_duration(word).map(|span| span.as_secs_f64());
    match word.parse().ok().or(with_unit) {
        Some(seconds) => Ok(Some(seconds)),
        None => Err(line.mistake(&format!(
            "needs a number after --timeout, or a time such as 30m, not {word:?}"
        ))),
    }
}

fn number(line: &Invocation, name: &str) -> Result<Option<f64>> {
    let read = |word: &str| {
        word.parse()
            .map_err(|_| line.mistake(&format!("needs a number after --{name}, not {word:?}")))
    };
    line.value(name).map(read).transpose()
}
