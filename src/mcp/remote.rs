//! A tool that runs on another machine. The protocol, turns and questions stay here; the job alone
//! travels.

use super::elicitation::Decided;
use super::job::{Answer, Job};
use super::server::Client;
use super::{Options, catalogue};
use crate::api::wire;
use crate::bail;
use crate::base::{ErrorKind, Result, text};
use crate::client::relay::payload::{LINE_BYTES, RelayRequest};
use crate::client::relay::{Relayed, Remote};
use crate::ops::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io;
use std::process::ExitCode;

/// The argument that makes the program run one [`RemoteToolCall`] from standard input, and print its
/// [`Answer`].
pub const COMMAND: &str = "_tool";

#[derive(Serialize, Deserialize)]
pub(super) struct RemoteToolCall {
    pub tool: String,
    pub arguments: Value,
    pub options: Options,
    pub session: String,
    pub decided: Option<Decided>,
}

impl RemoteToolCall {
    pub fn send(&self, remote: &Remote, context: &Context) -> Result<Answer> {
        let Relayed { stdout, stderr, files, .. } =
            relay(remote, context, COMMAND, format!("{}\n", json!(self)))?;
        let Ok(mut answer) = serde_json::from_str::<Answer>(&stdout) else {
            let said = text::clip(stderr.trim(), 400);
            bail!(Uncertain, "The remote machine gave no answer to the tool, and said {said:?}.");
        };
        answer.text = files.notices() + &answer.text;
        Ok(answer)
    }

    fn run(self) -> Result<Answer> {
        let Some(tool) = catalogue::TOOLS.iter().find(|tool| tool.name == self.tool) else {
            bail!(
                Usage,
                "The remote machine has no tool {:?}. Update novi-browser there.",
                self.tool
            );
        };
        let job = Job::new(
            tool,
            &json!({ "arguments": self.arguments }),
            &self.options,
            &Client::new(self.session),
        )?;
        Ok(job.run(Default::default(), None, self.decided.as_ref()))
    }
}

pub(super) fn release(remote: &Remote, context: &Context) -> Result<()> {
    relay(remote, context, "close", String::new()).map(drop)
}

fn relay(remote: &Remote, context: &Context, command: &str, stdin: String) -> Result<Relayed> {
    let order = RelayRequest {
        arguments: vec![command.into()],
        stdin,
        session: context.session.clone(),
        files: Vec::new(),
    };
    remote.run(&order, &context.folder, &context.cancel)
}

pub fn main() -> ExitCode {
    let call = wire::receive(&mut io::stdin().lock(), LINE_BYTES).map_err(|cause| {
        ErrorKind::Usage.error(format!("{COMMAND} cannot read the call: {cause}."))
    });
    let answer = call.and_then(RemoteToolCall::run).unwrap_or_else(Answer::from);
    wire::send(io::stdout(), &answer).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
