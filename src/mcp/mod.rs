//! The MCP server. `docs/mcp.md` describes it.
//!
//! A transport (`stdio`, `streamable`) hands each packet to `server`, which answers it or makes a
//! `call`. A call runs one of the `catalogue`'s tools, and those are thin: `tools` turns arguments
//! into an operation of `ops`.

mod arguments;
mod call;
mod catalogue;
mod elicitation;
mod job;
mod options;
pub mod remote;
pub mod rpc;
mod server;
mod stdio;
mod streamable;
mod tools;
mod turns;

use crate::base::Result;
use crate::commands::Invocation;
use options::Options;
use std::process::ExitCode;

/// Serves until standard input ends; over HTTP, until the process is ended.
pub fn main(line: &Invocation) -> ExitCode {
    match serve(line) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            error.kind.exit_code().into()
        }
    }
}

fn serve(line: &Invocation) -> Result<()> {
    let server = server::Server::new(Options::read(line)?);
    let home = crate::ops::home()?;
    // Clients keep a server's standard error as its log.
    home.take_update_notice().inspect(|notice| eprintln!("{notice}"));
    crate::ops::upkeep(&home);
    crate::ops::end_with_agent();
    match line.value("http") {
        Some(address) => streamable::serve(&server, address),
        None => stdio::serve(&server),
    }
}
