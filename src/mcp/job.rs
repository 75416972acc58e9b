//! One use of a tool: whose session and profile it is for, and the result that it comes to.

use super::Options;
use super::arguments::Arguments;
use super::catalogue::Tool;
use super::server::Client;
use crate::bail;
use crate::base::{Error, Result};
use crate::ops::{Cancel, Context, Report, Scope};
use crate::store::ProfileName;
use serde_json::{Value, json};

pub struct Job {
    tool: &'static Tool,
    arguments: Arguments,
    options: Options,
    session: String,
    tells_session: bool,
}

/// What a tool works with.
pub struct Use<'a> {
    pub arguments: &'a Arguments,
    pub options: &'a Options,
    pub context: Context<'a>,
    pub scope: Scope,
}

impl Job {
    pub fn new(tool: &'static Tool, given: &Value, options: &Options, client: &Client) -> Result<Self> {
        let arguments = Arguments::check(tool, given)?;
        let (profile, session) =
            (arguments.text("profile").map(ProfileName::parse).transpose()?, arguments.text("session"));
        let leaves = profile.is_some_and(|profile| !options.allows(&profile))
            || session.is_some_and(|session| session != client.session)
            || arguments.flag("all") == Some(true);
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
            session: session.unwrap_or(&client.session).to_owned(),
            tells_session: client.is_told_session && session.is_none() && tool.is_in_session,
            arguments,
        })
    }

    /// The session whose earlier calls go first. Stopping a browser waits for nothing.
    pub fn waits_for(&self) -> Option<&str> {
        let stops_browser = self.arguments.text("profile").is_some() || self.arguments.flag("all") == Some(true);
        (self.tool.is_in_session || (self.tool.name == "close" && !stops_browser)).then_some(&self.session)
    }

    pub fn run(&self, cancel: Cancel, progress: Option<&dyn Fn(&str)>) -> Answer {
        let Self { arguments, options, session, .. } = self;
        let answer = Context::new(session.clone()).and_then(|context| {
            let context = Context { cancel, progress, ..context };
            let scope = Scope { profile: self.profile(&context), site: arguments.owned("site"), ..Scope::default() };
            (self.tool.run)(&Use { arguments, options, context, scope })
        });
        let mut answer = answer.unwrap_or_else(Answer::from);
        if self.tells_session {
            answer.text += &format!("\nPass session=\"{session}\" in later calls to stay on this page.");
        }
        answer
    }

    /// Unless it is locked, the server's profile gives way to a site, and to the profile that the session moved to.
    fn profile(&self, context: &Context) -> Option<String> {
        let is_chosen =
            || self.arguments.text("site").is_some() || context.home.session_memory(&self.session).profile.is_some();
        self.arguments
            .owned("profile")
            .or_else(|| self.options.profile.clone().filter(|_| self.options.locked || !is_chosen()))
    }
}

pub struct Answer {
    pub text: String,
    pub png: Option<Vec<u8>>,
    is_error: bool,
}

impl Answer {
    /// What was printed before a failure is kept.
    pub fn of(report: &impl Report) -> Self {
        let failure = report.failure().map(|error| format!("Error: {error}"));
        let parts: Vec<_> = [report.to_string()].into_iter().chain(failure).filter(|part| !part.is_empty()).collect();
        Self { text: parts.join("\n"), png: None, is_error: report.failure().is_some() }
    }

    pub fn into_result(self) -> Value {
        // Model APIs refuse an empty text.
        let text = if self.text.is_empty() { "(no output)".into() } else { self.text };
        let encode = |png: Vec<u8>| data_encoding::BASE64.encode(&png);
        let image = self.png.map(|png| json!({ "type": "image", "data": encode(png), "mimeType": "image/png" }));
        let content: Vec<_> = [json!({ "type": "text", "text": text })].into_iter().chain(image).collect();
        json!({ "content": content, "isError": self.is_error })
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self { text: format!("Error: {error}"), png: None, is_error: true }
    }
}
