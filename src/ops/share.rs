//! Handing a session to a person: `view`, what follows `open --view` and `open --headed`, and the
//! share hook.

use super::browse::{Answer, Open, run};
use super::{Context, Scope};
use crate::api::settings;
use crate::api::wire::{Handover, Work};
use crate::base::{Result, text};
use crate::store::{Auth, Profile, Site};
use crate::sys::{process, spawn};
use crate::worker::Address;
use std::process::Command;
use std::time::Duration;

const HOOK_TIME: Duration = Duration::from_secs(60);
const HOOK_OUTPUT_CHARS: usize = 500;

pub fn view(context: &Context, scope: &Scope, note: Option<String>) -> Result<Answer> {
    let profile = scope.profile(context, None)?;
    let handover =
        Handover { asks_for_help: note.is_some(), note, to_sign_in: false, wants_link: true };
    run(context, scope, &profile, scope.named_site(&profile)?, Work::Share(handover))
}

pub(super) fn invitation(link: &str) -> String {
    let port = link.split([':', '/']).nth(4).unwrap_or_default();
    format!(
        "Live view: {link}\nIt opens once, and calls wait while the person has control. From \
         another machine they first run: ssh -NL {port}:127.0.0.1:{port} HOST"
    )
}

/// The words of `NOVI_BROWSER_SHARE_CMD`.
pub(super) struct Hook(Vec<String>);

impl Hook {
    /// `None` if this `open` runs none.
    pub fn read(scope: &Scope, open: &Open) -> Result<Option<Self>> {
        let is_wanted = (scope.headed || open.view) && !open.no_remote;
        if !is_wanted {
            return Ok(None);
        }
        let Some(line) = settings::SHARE_CMD.text() else {
            return Ok(None);
        };
        let words = text::split_words(&line).filter(|words| !words.is_empty());
        Ok(Some(Self(
            words.ok_or_else(|| settings::SHARE_CMD.invalid("a command with its quotes closed"))?,
        )))
    }

    /// What there is to tell the caller. A hook that fails leaves the sharing as it is.
    fn run(&self, values: &[(&str, &str)]) -> Option<String> {
        let mut command = Command::new(&self.0[0]);
        command.args(self.0[1..].iter().map(|word| fill(word, values)));
        let brief = |output: &str| text::clip(&text::one_line(output), HOOK_OUTPUT_CHARS);
        let said = match spawn::ask(&mut command, "", HOOK_TIME) {
            Err(cause) => format!("{:?} failed: {cause}.", self.0[0]),
            Ok(ran) if ran.code != Some(0) => {
                format!("{:?} failed. {}", self.0[0], brief(&ran.stderr))
            }
            Ok(ran) if ran.stdout.trim().is_empty() => return None,
            Ok(ran) => format!("said: {}", brief(&ran.stdout)),
        };
        Some(format!("The share command {said}").trim_end().to_owned())
    }
}

/// Adds the link and the hook's word to what `open` answered.
pub(super) fn after_open(
    context: &Context,
    scope: &Scope,
    (profile, site): (&Profile, Option<Site>),
    open: &Open,
    hook: Option<Hook>,
    answer: &mut Answer,
) -> Result<()> {
    let wants_link = open.view
        || hook.as_ref().is_some_and(|hook| hook.0.iter().any(|word| word.contains("{url}")));
    if !open.plain && (open.view || hook.is_some()) {
        let is_signed_out =
            answer.outcome.login.as_ref().is_some_and(|login| login.auth == Auth::AuthExpired);
        let to_sign_in = is_signed_out && open.url.is_none();
        let handover =
            Handover { note: open.note.clone(), asks_for_help: true, to_sign_in, wants_link };
        answer.extend(run(context, scope, profile, site, Work::Share(handover))?);
    }
    let Some(hook) = hook else { return Ok(()) };
    let window = Address::of(profile)
        .and_then(|worker| process::window_of_child(worker.pid))
        .unwrap_or(0)
        .to_string();
    let outcome = &mut answer.outcome;
    let values = [
        ("{hwnd}", window.as_str()),
        ("{title}", outcome.page.as_ref().map_or("", |page| &page.title)),
        ("{account}", profile.name().as_str()),
        ("{session}", &context.session),
        ("{note}", open.note.as_deref().unwrap_or_default()),
        ("{url}", outcome.view.as_deref().unwrap_or_default()),
    ];
    let said = hook.run(&values);
    outcome.notices.extend(said);
    Ok(())
}

/// In one pass, so that a title which holds `{url}` does not get the link.
fn fill(word: &str, values: &[(&str, &str)]) -> String {
    let (mut filled, mut rest) = (String::new(), word);
    while let Some(next) = rest.chars().next() {
        let own = &rest[..next.len_utf8()];
        let (written, value) =
            values.iter().copied().find(|(name, _)| rest.starts_with(name)).unwrap_or((own, own));
        filled += value;
        rest = &rest[written.len()..];
    }
    filled
}
