//! One use of a tool: whose session and profile it is for, and the result that it comes to.

use super::Options;
use super::arguments::Arguments;
use super::catalogue::Tool;
use super::elicitation::{self, Decided, Decision};
use super::remote::RemoteToolCall;
use super::server::Client;
use crate::api::wire::{Consent, Resume};
use crate::bail;
use crate::base::{Error, Pending, Result};
use crate::ops::{self, Cancel, Context, Ended, Report, Scope};
use crate::store::{Approval, ProfileName, nothing_waits};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt::Display;
use std::time::Instant;

pub struct Job {
    tool: &'static Tool,
    arguments: Arguments,
    options: Options,
    pub session: String,
    tells_session: bool,
    /// The call is made again, with the answer to the question that it brought up.
    pub decided: Option<Decided>,
    chars_in: usize,
}

/// What a tool works with.
pub struct ToolInput<'a> {
    pub arguments: &'a Arguments,
    pub options: &'a Options,
    pub context: Context<'a>,
    pub scope: Scope,
}

impl ToolInput<'_> {
    /// A locked server knows of no other session's.
    fn approval(&self, id: &str) -> Result<Approval> {
        let approval = self.context.home.approvals().get(id)?;
        let is_own =
            self.options.allows(&approval.profile) && approval.session == self.context.session;
        if self.options.locked && !is_own { Err(nothing_waits(id)) } else { Ok(approval) }
    }

    pub fn resume(&self, resume: Resume) -> Result<Answer> {
        self.approval(&resume.id)?;
        let scope = Scope { timeout: self.arguments.number("timeout"), ..self.scope.clone() };
        Ok(Answer::of(&ops::resume(&self.context, &scope, resume)?))
    }
}

impl Job {
    pub fn new(
        tool: &'static Tool,
        params: &Value,
        options: &Options,
        client: &Client,
    ) -> Result<Self> {
        let given = &params["arguments"];
        let arguments = Arguments::check(tool, given)?;
        let (decided, earlier_session) = elicitation::retried(params).unzip();
        let (profile, session) = (
            arguments.text("profile").map(ProfileName::parse).transpose()?,
            arguments.text("session"),
        );
        let leaves = profile.is_some_and(|profile| !options.allows(&profile))
            || session.or(earlier_session).is_some_and(|session| session != client.session)
            || arguments.is_on("all");
        if options.locked && leaves {
            bail!(
                Refused,
                "This server is held to one session of {}. Name no other.",
                options.profile.as_deref().unwrap_or("-")
            );
        }
        Ok(Self {
            tool,
            options: options.clone(),
            session: session.or(earlier_session).unwrap_or(&client.session).to_owned(),
            tells_session: client.is_told_session && session.is_none() && tool.is_in_session,
            arguments,
            decided,
            chars_in: given.to_string().chars().count(),
        })
    }

    /// The session whose earlier calls go first. Stopping a browser waits for nothing.
    pub fn waits_for(&self) -> Option<&str> {
        let names = |what| self.arguments.text(what).is_some();
        let stops_browser = (names("profile") && !names("session")) || self.arguments.is_on("all");
        (self.tool.is_in_session || (self.tool.name == "close" && !stops_browser))
            .then_some(&self.session)
    }

    pub fn run(
        &self,
        cancel: Cancel,
        progress: Option<&dyn Fn(&str)>,
        decided: Option<&Decided>,
    ) -> Answer {
        let Self { arguments, options, session, .. } = self;
        let began = Instant::now();
        let answer = Context::new(session.clone()).map(|context| {
            let context = Context { cancel, progress, ..context };
            if let Some(remote) = &options.remote {
                let (tool, options, session) =
                    (self.tool.name.into(), options.clone(), session.clone());
                let call = RemoteToolCall {
                    tool,
                    arguments: json!(arguments),
                    options,
                    session,
                    decided: decided.cloned(),
                };
                return call.send(remote, &context).unwrap_or_else(Answer::from);
            }
            let scope = Scope {
                profile: self.profile(&context),
                site: arguments.owned("site"),
                ..Scope::default()
            };
            let it = &ToolInput { arguments, options, context, scope };
            let answer =
                decided.map_or_else(|| (self.tool.run)(it), |decided| self.go_on(it, decided));
            let mut answer = answer.unwrap_or_else(Answer::from);
            let (profile, error) = (it.scope.profile.as_deref(), answer.error.as_ref());
            let (call, chars_in, chars_out) =
                (self.tool.name, self.chars_in, answer.text.chars().count());
            if let Err(error) =
                it.context.audit(&Ended { call, profile, began, chars_in, chars_out, error })
            {
                answer.text += &format!("\n! {error}");
            }
            answer
        });
        let mut answer = answer.unwrap_or_else(Answer::from);
        if self.tells_session {
            answer.text +=
                &format!("\nPass session=\"{session}\" in later calls to stay on this page.");
        }
        answer
    }

    fn go_on(&self, it: &ToolInput, Decided { id, decision }: &Decided) -> Result<Answer> {
        let (approval, approvals) = (it.approval(id)?, it.context.home.approvals());
        if *decision == Decision::Yes {
            approvals.approve(id)?;
        }
        let consent = if *decision == Decision::No { Consent::Declined } else { Consent::Recorded };
        if approval.is_parked || *decision == Decision::No {
            return it.resume(Resume { id: id.clone(), consent, repeats_output: true });
        }
        (self.tool.run)(it)
    }

    /// `None` while the question is open.
    pub fn decided_elsewhere(&self, id: &str) -> Option<Decision> {
        if self.options.remote.is_some() {
            // The approval is on the other machine, so only the client can answer.
            return None;
        }
        match Context::new(self.session.clone())
            .and_then(|context| context.home.approvals().get(id))
        {
            Ok(approval) if approval.denied => Some(Decision::No),
            Ok(approval) => approval.approved.then_some(Decision::Yes),
            Err(_) => Some(Decision::Dismissed),
        }
    }

    /// Unless it is locked, the server's profile gives way to a site, and to the profile that the
    /// session moved to.
    fn profile(&self, context: &Context) -> Option<String> {
        let is_chosen = || {
            self.arguments.text("site").is_some()
                || context.home.session_memory(&self.session).profile.is_some()
        };
        self.arguments.owned("profile").or_else(|| {
            let default = self.options.profile.clone()?;
            (self.options.locked || !is_chosen()).then_some(default)
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    pub png: Option<Vec<u8>>,
    error: Option<Error>,
}

impl Answer {
    pub fn of(report: &impl Report) -> Self {
        Self::new(report, report.failure())
    }

    /// What was printed before a failure is kept.
    fn new(report: &dyn Display, error: Option<&Error>) -> Self {
        let failure = error.map(|error| format!("Error: {error}"));
        let parts: Vec<_> = [report.to_string()]
            .into_iter()
            .chain(failure)
            .filter(|part| !part.is_empty())
            .collect();
        Self { text: parts.join("\n"), png: None, error: error.cloned() }
    }

    /// The question that stopped the tool, if one did.
    pub fn pending(&self) -> Option<&Pending> {
        self.error.as_ref()?.approval.as_ref()
    }

    pub fn into_result(self) -> Value {
        // Model APIs refuse an empty text.
        let text = if self.text.is_empty() { "(no output)".into() } else { self.text };
        let encode = |png: Vec<u8>| data_encoding::BASE64.encode(&png);
        let image = self
            .png
            .map(|png| json!({ "type": "image", "data": encode(png), "mimeType": "image/png" }));
        let content: Vec<_> =
            [json!({ "type": "text", "text": text })].into_iter().chain(image).collect();
        json!({ "content": content, "isError": self.error.is_some() })
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self { text: format!("Error: {error}"), png: None, error: Some(error) }
    }
}
