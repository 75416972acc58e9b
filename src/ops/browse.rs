//! The operations that run in a session: `exec` and its resuming, helpers as commands, `open`,
//! `check` and `login`.

use super::default_session::new_session_notice;
use super::{Context, Report, Scope, share};
use crate::api::limits::SCRIPT_BYTES;
use crate::api::wire::{Consent, Outcome, Reply, Request, Resume, Run, Window, Work};
use crate::api::{Arg, Call};
use crate::bail;
use crate::base::{Error, ErrorKind, Origin, Result};
use crate::client::{self, Launch};
use crate::session::bindings::helpers;
use crate::store::{Profile, ProfileName, Site};
use serde::Serialize;
use std::fmt;

/// What a session did.
#[derive(Debug, Serialize)]
pub struct Answer {
    pub profile: ProfileName,
    pub session: String,
    /// Its `error` has moved to [`Report::failure`].
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(skip)]
    failure: Option<Error>,
    /// The caller did not name the profile, so the text does.
    #[serde(skip)]
    shows_profile: bool,
}

impl Answer {
    fn new(context: &Context, scope: &Scope, profile: &Profile, mut outcome: Outcome) -> Self {
        let (profile, session, failure) =
            (profile.name().clone(), context.session.clone(), outcome.error.take());
        Self {
            shows_profile: scope.profile.is_none() && !profile.is_guest(),
            profile,
            session,
            outcome,
            failure,
        }
    }

    /// The call looked at a blank tab, or missed a ref or a variable.
    fn found_nothing(&self) -> bool {
        let is_blank = self.outcome.page.as_ref().map(|page| page.url == "about:blank");
        let has_missed = self.failure.as_ref().is_some_and(|error| {
            matches!(error.kind, ErrorKind::StaleRef | ErrorKind::Script | ErrorKind::Refused)
        });
        is_blank.unwrap_or(has_missed)
    }

    /// Adds the sharing that followed. A failed check is what the person is for, so its error says
    /// so.
    pub(super) fn extend(&mut self, shared: Self) {
        let Outcome { notices, page, view, .. } = shared.outcome;
        self.outcome.notices.extend(notices);
        if let (Some(error), Some(login), Some(_)) = (&mut self.failure, &self.outcome.login, &view)
            && error.kind == ErrorKind::AuthExpired
        {
            error.message =
                format!("{} is {}. Give the live view's link to a person.", login.site, login.auth);
        }
        self.outcome.page = page;
        self.outcome.view = view;
        self.failure = shared.failure.or(self.failure.take());
    }
}

impl Report for Answer {
    fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcome { restored, output, stderr, notices, notes, page, view, .. } = &self.outcome;
        let mut lines: Vec<String> = restored.iter().map(|notice| format!("! {notice}")).collect();
        lines.extend([output, stderr].into_iter().filter(|text| !text.is_empty()).cloned());
        lines.extend(view.as_deref().map(share::invitation));
        lines.extend(notices.iter().map(|notice| format!("! {notice}")));
        lines.extend(notes.iter().map(|note| format!("Note on {note}")));
        lines.extend(self.shows_profile.then(|| format!("(profile {})", self.profile)));
        if let Some(page) = page {
            let url = crate::base::text::clip(&page.url, crate::api::limits::SHOWN_URL_CHARS);
            lines.push(format!("[{url}] {}", page.title).trim_end().to_owned());
        }
        f.write_str(&lines.join("\n"))
    }
}

pub(super) fn check_script(code: &str) -> Result<()> {
    if code.len() > SCRIPT_BYTES {
        bail!(
            Usage,
            "The script is longer than the limit of 1 MB. Keep data in a file, and read it with \
             open()."
        );
    }
    if code.trim().is_empty() {
        bail!(Usage, "The script is empty. For a start, try help().");
    }
    Ok(())
}

pub fn exec(context: &Context, scope: &Scope, code: String) -> Result<Answer> {
    check_script(&code)?;
    let profile = scope.profile(context, None)?;
    run(context, scope, &profile, scope.named_site(&profile)?, Work::Script(code))
}

/// Goes on from the step that waited for a person, in whichever profile and session that was.
pub fn resume(context: &Context, scope: &Scope, resume: Resume) -> Result<Answer> {
    let approvals = context.home.approvals();
    let approval = approvals.get(&resume.id)?;
    let consent = if approval.denied { Consent::Declined } else { resume.consent };
    let resume = Resume { consent, ..resume };
    let profile = context.home.profile(&approval.profile);
    if !approval.is_parked {
        let trusts_agent = profile.policy()?.trust_confirmed;
        match resume.consent {
            Consent::Declined => {
                approvals.withdraw(&approval.id);
                return Err(approval.declined());
            }
            _ if approval.approved => {}
            Consent::Confirmed if trusts_agent => {
                approvals.approve(&approval.id)?;
            }
            Consent::Confirmed => return Err(approval.untrusted()),
            Consent::Recorded => return Err(approval.required(trusts_agent)),
        }
        let output =
            format!("It is approved to {}. Repeat the call that asked for it.", approval.what);
        return Ok(Answer::new(context, scope, &profile, Outcome { output, ..Outcome::default() }));
    }
    let run = Run {
        session: approval.session.clone(),
        ..plan(context, scope, None, Work::Resume(resume))?
    };
    // A job of `run --each` may have a worker of its own.
    let has_session = |worker: &Profile| {
        let running = super::workers::running_browser(worker);
        running.is_some_and(|it| it.sessions().iter().any(|live| live.session == approval.session))
    };
    let further = profile.with_each_worker().into_iter().skip(1).find(has_session);
    let Some(reply) = client::converse_if_running(
        further.as_ref().unwrap_or(&profile),
        &Request::Run(Box::new(run)),
        &context.conversation(),
    )?
    else {
        approvals.withdraw(&approval.id);
        return Err(crate::store::nothing_waits(&approval.id));
    };
    Ok(Answer { session: approval.session, ..answer(context, scope, &profile, reply)? })
}

/// One helper, as a command or an MCP tool makes it.
pub fn call(context: &Context, scope: &Scope, call: Call) -> Result<Answer> {
    let going_to = helpers::destination(&call).and_then(origin_of);
    let profile = scope.profile(context, going_to.as_ref())?;
    let mut answer =
        run(context, scope, &profile, scope.named_site(&profile)?, Work::Helper(call))?;
    answer.outcome.notices.extend(missed_login(context, scope, &profile, going_to.as_ref()));
    Ok(answer)
}

pub fn check(context: &Context, scope: &Scope) -> Result<Answer> {
    let profile = scope.profile(context, None)?;
    run(context, scope, &profile, Some(scope.site_or_default(&profile)?), Work::Check)
}

pub fn login(context: &Context, scope: &Scope) -> Result<Answer> {
    let profile = scope.profile(context, None)?;
    run(context, scope, &profile, Some(scope.site_or_default(&profile)?), Work::Login)
}

#[derive(Debug, Default)]
pub struct Open {
    /// Go there afterwards, and answer with its first view.
    pub url: Option<String>,
    pub plain: bool,
    /// Over MCP.
    pub by_agent: bool,
    pub view: bool,
    /// What the person should do.
    pub note: Option<String>,
    /// Do not run the share hook.
    pub no_remote: bool,
}

pub fn open(context: &Context, scope: &Scope, open: Open) -> Result<Answer> {
    if open.plain && open.view {
        bail!(
            Usage,
            "A plain window has no debugging channel, so it has no live view. Give --plain or \
             --view."
        );
    }
    let hook = share::Hook::read(scope, &open)?;
    let going_to = open.url.as_deref().and_then(origin_of);
    let profile = scope.profile(context, going_to.as_ref())?;
    if open.view && open.by_agent && profile.policy()?.has_input_rules() {
        super::require_yes(
            context,
            profile.name(),
            "have a live view's link, whose holder is bound by no rule",
        )?;
    }
    let account = profile.account()?;
    let site = match (scope.named_site(&profile)?, &open.url) {
        (Some(site), _) => Some(site),
        (None, None) => account.default_site().cloned(),
        (None, Some(_)) => {
            account.sites.into_iter().find(|site| site.own_origins().any(|it| Some(it) == going_to))
        }
    };
    let mut answer = if open.plain {
        open_plain(context, scope, &profile, site.as_ref())?
    } else {
        let goto = open
            .url
            .clone()
            .map(|url| helpers::named("goto")?.call(vec![("url".into(), Arg::Text(url))]));
        run(context, scope, &profile, site.clone(), Work::Open(goto.transpose()?))?
    };
    answer.outcome.notices.extend(missed_login(context, scope, &profile, going_to.as_ref()));
    if answer.failure().is_none_or(|error| {
        !error.kind.ends_request() && error.kind != ErrorKind::ConfirmationRequired
    }) {
        // Any other call would drop a step that waits for its approval.
        share::after_open(context, scope, (&profile, site), &open, hook, &mut answer)?;
    }
    if !open.view
        && let Some(note) = open.note
    {
        answer.outcome.notices.push(format!("For the person at the window: {note}"));
    }
    Ok(answer)
}

fn open_plain(
    context: &Context,
    scope: &Scope,
    profile: &Profile,
    site: Option<&Site>,
) -> Result<Answer> {
    if !scope.headed || scope.isolated || profile.name().is_guest() {
        bail!(
            Usage,
            "--plain is for signing a profile in by hand, as in: open No1 --headed --plain"
        );
    }
    let page =
        site.map(|site| site.login.as_ref().map_or(site.check_url.as_str(), |login| &login.url));
    let launch = Launch { session: &context.session, window: Some(Window::Plain), page };
    client::ask(profile, &Request::Status, &launch, &context.conversation())?;
    let output = format!(
        "A plain window of {0} is open, and nothing controls it or has checked the login. Sign in \
         there, close the window, then run `check {0}`.",
        profile.name()
    );
    Ok(Answer::new(context, scope, profile, Outcome { output, ..Outcome::default() }))
}

pub(super) fn run(
    context: &Context,
    scope: &Scope,
    profile: &Profile,
    site: Option<Site>,
    work: Work,
) -> Result<Answer> {
    let needs_window = scope.headed || site.as_ref().is_some_and(|site| site.window);
    let launch = Launch {
        session: &context.session,
        window: needs_window.then_some(Window::Headed),
        page: None,
    };
    let request = Request::Run(Box::new(plan(context, scope, site, work)?));
    let is_new = context.home.session_memory(&context.session).profile.is_none();
    let reply = client::ask(profile, &request, &launch, &context.conversation())?;
    let mut answer = answer(context, scope, profile, reply)?;
    if is_new && answer.found_nothing() {
        answer.outcome.notices.extend(new_session_notice(&context.session));
    }
    Ok(answer)
}

fn plan(context: &Context, scope: &Scope, site: Option<Site>, work: Work) -> Result<Run> {
    let (temporary, audit_log) = (context.folder.join(std::env::temp_dir()), context.audit_log());
    if let Some(path) =
        [&context.folder, &temporary, &audit_log].into_iter().find(|path| path.to_str().is_none())
    {
        bail!(Usage, "The name of the folder {path:?} is not UTF-8. Change to another.");
    }
    Ok(Run {
        session: context.session.clone(),
        isolated: scope.isolated,
        focus: scope.focus,
        site: site.map(|site| site.name),
        folder: context.folder.clone(),
        temporary,
        audit_log,
        timeout: scope.timeout()?,
        wants_progress: context.progress.is_some(),
        arguments: scope.arguments.clone(),
        work,
    })
}

fn answer(context: &Context, scope: &Scope, profile: &Profile, reply: Reply) -> Result<Answer> {
    let Reply::Ran(outcome) = reply else { return Err(client::unexpected_reply()) };
    context.is_audited.set(true);
    Ok(Answer::new(context, scope, profile, *outcome))
}

/// As `goto` will read it.
fn origin_of(url: &str) -> Option<Origin> {
    Origin::of(&crate::page::complete_url(url).ok()?)
}

/// The guest was not chosen, and it has no login where a profile has one.
fn missed_login(
    context: &Context,
    scope: &Scope,
    profile: &Profile,
    going_to: Option<&Origin>,
) -> Option<String> {
    if scope.profile.is_some() || !profile.name().is_guest() {
        return None;
    }
    let origin = going_to?;
    client::provider_of(profile, &context.session)
        .ok()
        .filter(|provider| provider.kind.capabilities().owns_browser)?;
    let owners =
        context.home.profiles_with_origin(origin).ok().filter(|owners| !owners.is_empty())?;
    let names: Vec<_> = owners.iter().map(|owner| owner.name().as_str()).collect();
    Some(format!(
        "This is the guest, which has no logins. For this site's, name the profile {}.",
        names.join(" or ")
    ))
}
